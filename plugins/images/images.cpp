/* Pictures from OpenImageIO, behind the C interface of texture/image_plugin.h. */
#include "texture/image_plugin.h"

#include <OpenImageIO/imageio.h>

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

void read_or_throw(const char *path, const char *format, const PailImageSink &sink)
{
    keep_to_the_calling_thread();
    std::unique_ptr<OIIO::ImageInput> input = OIIO::ImageInput::create(format);
    if (!input)
        throw std::runtime_error(OIIO::geterror());
    OIIO::ImageSpec hints, spec;
    hints.attribute("oiio:UnassociatedAlpha", 1);
    check(input->open(path, spec, hints), *input);
    if (spec.deep || spec.depth > 1)
        throw std::runtime_error("it holds deep samples or a volume, not a flat picture");
    PailImageHeader header = describe(spec, format);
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

extern "C" __attribute__((visibility("default"))) const PailImagePlugin pail_image_plugin_1 = {read_picture};
