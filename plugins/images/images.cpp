/* Pictures from OpenImageIO, behind the C interface of texture/image_plugin.h. */
#include "texture/image_plugin.h"

#include <OpenImageIO/imageio.h>
#include <png.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

namespace
{

/* A job's threads are its own to give out, and several pictures decode at once on them. */
void keep_to_the_calling_thread()
{
    [[maybe_unused]] static const bool done =
        OIIO::attribute("threads", 1) && OIIO::attribute("exr_threads", -1);
}

/* Readers go on after some faults, and only leave a message: half a JPEG would end in grey. */
void check(bool succeeded, const OIIO::ImageInput &input)
{
    if (succeeded && !input.has_error())
        return;
    std::string message = input.geterror();
    message = message.substr(0, message.find('\n'));
    throw std::runtime_error(std::string("the ") + input.format_name() + " file is damaged or cut short" +
                             (message.empty() ? "" : ": " + message));
}

OIIO::TypeDesc texel_type(const OIIO::ImageSpec &spec)
{
    return spec.format == OIIO::TypeUInt8 || spec.format == OIIO::TypeUInt16 ? spec.format : OIIO::TypeFloat;
}

/* Only OpenEXR has other channels than colour and alpha, and several readers misnumber `alpha_channel`. Its
 * alpha is associated by definition. The readers of WebP and PSD may associate it, whatever they are asked.
 */
PailImageHeader describe(const OIIO::ImageSpec &spec, const std::string &format)
{
    bool is_exr = format == "openexr";
    int color_count = spec.nchannels >= 3 ? 3 : 1;
    PailImageHeader header = {};
    header.width = header.full_width = spec.width;
    header.height = header.full_height = spec.height;
    header.channel_count = spec.nchannels;
    header.channel_size = static_cast<int>(texel_type(spec).size());
    header.has_alpha = is_exr ? spec.alpha_channel == color_count : spec.nchannels > color_count;
    header.associated =
        (is_exr || format == "webp" || format == "psd") && !spec.get_int_attribute("oiio:UnassociatedAlpha");
    header.orientation = spec.get_int_attribute("Orientation", 1);
    if (is_exr) {
        header.x = int64_t{spec.x} - spec.full_x;
        header.y = int64_t{spec.y} - spec.full_y;
        header.full_width = spec.full_width;
        header.full_height = spec.full_height;
    }
    return header;
}

/* OpenImageIO leaves out the chunk of chromaticities. An sRGB chunk counts as both. */
void read_png_chunks(FILE *file, PailImageHeader &header)
{
    png_structp png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp failed, png_const_charp) { png_longjmp(failed, 1); },
        [](png_structp, png_const_charp) {});
    png_infop info = png_create_info_struct(png);
    if (info && setjmp(png_jmpbuf(png)) == 0) {
        png_init_io(png, file);
        png_read_info(png, info);
        double *xy = header.chromaticities, gamma = 0;
        png_get_cHRM(png, info, &xy[6], &xy[7], &xy[0], &xy[1], &xy[2], &xy[3], &xy[4], &xy[5]);
        if (png_get_gAMA(png, info, &gamma) && gamma > 0)
            header.gamma = static_cast<float>(1 / gamma);
    }
    png_destroy_read_struct(&png, &info, nullptr);
}

void describe_color(const char *path, const std::string &format, const OIIO::ImageSpec &spec,
                    PailImageHeader &header)
{
    if (const OIIO::ParamValue *profile = spec.find_attribute("ICCProfile")) {
        header.profile = profile->data();
        header.profile_size = profile->datasize();
    }
    if (const OIIO::ParamValue *xy =
            spec.find_attribute("chromaticities", OIIO::TypeDesc(OIIO::TypeDesc::FLOAT, 8)))
        std::copy_n(static_cast<const float *>(xy->data()), 8, header.chromaticities);
    if (FILE *file = format == "png" ? fopen(path, "rbe") : nullptr) {
        read_png_chunks(file, header);
        fclose(file);
    }
}

/* The reader of GIF allocates a canvas while it opens the file, and the size of that overflows an int. */
void check_gif_size(const char *path)
{
    unsigned char start[10] = {};
    std::ifstream(path).read(reinterpret_cast<char *>(start), sizeof start);
    int64_t width = start[6] | start[7] << 8, height = start[8] | start[9] << 8;
    if (4 * width * height > INT32_MAX)
        throw std::runtime_error("its " + std::to_string(width) + "x" + std::to_string(height) +
                                 " pixels pass the limit of 2048 MB for an untiled picture");
}

void read_or_throw(const char *path, const char *format, const PailImageSink &sink)
{
    keep_to_the_calling_thread();
    if (format == std::string("gif"))
        check_gif_size(path);
    std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create(format);
    if (!input)
        throw std::runtime_error(OIIO::geterror());
    OIIO::ImageSpec hints, spec;
    hints.attribute("oiio:UnassociatedAlpha", 1);
    check(input->open(path, spec, hints), *input);
    if (spec.deep || spec.depth > 1)
        throw std::runtime_error("it holds deep samples or a volume, not a flat picture");
    PailImageHeader header = describe(spec, format);
    describe_color(path, format, spec, header);
    if (void *texels = sink.allocate(sink.user, &header))
        check(input->read_image(0, 0, 0, spec.nchannels, texel_type(spec), texels), *input);
}

void read_picture(const char *path, const char *format, const PailImageSink *sink)
{
    try {
        read_or_throw(path, format, *sink);
    } catch (const std::bad_alloc &) {
        sink->fail(sink->user, "there is no memory to decode it");
    } catch (const std::exception &exception) {
        sink->fail(sink->user, exception.what());
    }
}

} // namespace

extern "C" __attribute__((visibility("default"))) const PailImagePlugin pail_image_plugin_2 = {read_picture};
