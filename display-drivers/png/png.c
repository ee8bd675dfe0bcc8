/* The PNG display driver. */
#include <errno.h>
#include <glib.h>
#include <pail/display.h>
#include <png.h>

#include "color_space.h"
#include "common.h"

const PailDisplayExtras pail_display_extras = {
    .size = sizeof pail_display_extras,
    .description = "PNG in 8 or 16 bits",
    .flags = PAIL_DISPLAY_WRITES_FILE | PAIL_DISPLAY_STRAIGHT_ALPHA,
};

typedef struct {
    FILE *file;
    png_structp png;
    png_infop info;
    int rows_left;
    int channel_count;
    int sample_size; /* bytes, with the most significant first */
    size_t row_size;
    bool has_view;
} Image;

static void on_warning(G_GNUC_UNUSED png_structp png, png_const_charp message)
{
    DspyError("png", "%s", errno ? g_strerror(errno) : message);
}

static void on_error(png_structp png, png_const_charp message)
{
    on_warning(png, message);
    png_longjmp(png, 1);
}

static bool choose_format(Image *image, int count, PtDspyDevFormat *format)
{
    static const PtDspyDevFormat rgba[] = {{"r", 0}, {"g", 0}, {"b", 0}, {"a", 0}};
    image->channel_count = count;
    bool has_alpha = DspyReorderFormatting(count, format, 4, rgba) == PkDspyErrorNone;
    if (count != 1 && count != (has_alpha ? 4 : 3)) {
        DspyError("png", "a PNG holds one channel, three, or rgba");
        return false;
    }
    image->sample_size = (format[0].type & PkDspyMaskType) >= PkDspyUnsigned8 ? 1 : 2;
    for (int i = 0; i < count; i++)
        format[i].type = image->sample_size == 1 ? PkDspyUnsigned8 : PkDspyUnsigned16 | PkDspyByteOrderHiLo;
    return true;
}

/* More programs read the short chunks than a profile. With neither a view nor a gamma, a scene's values are
 * meant for the screen, which is what no chunk says. */
static void set_color_space(const Image *image, const PailRgbSpace *space, GBytes *profile)
{
    if (!pail_rgb_space_is_rec709(space) && image->channel_count >= 3)
        png_set_iCCP(image->png, image->info, "ICC profile", PNG_COMPRESSION_TYPE_BASE,
                     g_bytes_get_data(profile, NULL), g_bytes_get_size(profile));
    else if (space->gamma > 0.01f && space->gamma < 100)
        png_set_gAMA(image->png, image->info, 1.0 / space->gamma);
    else if (image->has_view)
        png_set_sRGB(image->png, image->info, PNG_sRGB_INTENT_RELATIVE);
}

static bool write_header(const Image *image, int width, const PailRgbSpace *space, GBytes *profile)
{
    static const int color_types[] = {
        [1] = PNG_COLOR_TYPE_GRAY, [3] = PNG_COLOR_TYPE_RGB, [4] = PNG_COLOR_TYPE_RGBA};
    if (setjmp(png_jmpbuf(image->png)))
        return false;
    png_init_io(image->png, image->file);
    png_set_IHDR(image->png, image->info, width, image->rows_left, 8 * image->sample_size,
                 color_types[image->channel_count], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    set_color_space(image, space, profile);
    png_set_text(image->png, image->info,
                 &(png_text){.compression = PNG_TEXT_COMPRESSION_NONE,
                             .key = "Software",
                             .text = "Pail " PAIL_VERSION},
                 1);
    png_set_compression_level(image->png, 1);
    png_set_filter(image->png, 0, PNG_FILTER_SUB);
    png_write_info(image->png, image->info);
    return true;
}

PtDspyError DspyImageClose(PtDspyImageHandle handle)
{
    g_autofree Image *image = handle;
    png_destroy_write_struct(&image->png, &image->info);
    return fclose(image->file) == 0 ? PkDspyErrorNone : pail_driver_report_errno("png");
}

PtDspyError DspyImageOpen(PtDspyImageHandle *handle, G_GNUC_UNUSED const char *driver_name,
                          const char *file_name, int width, int height, int parameter_count,
                          const UserParameter *parameters, int format_count, PtDspyDevFormat *format,
                          PtFlagStuff *flags)
{
    Image image = {.rows_left = height};
    image.has_view = DspyFindStringInParamList("ColorSpace", &(char *){NULL}, parameter_count, parameters) ==
                     PkDspyErrorNone;
    if (!choose_format(&image, format_count, format))
        return PkDspyErrorBadParams;
    image.file = fopen(file_name, "wbe");
    if (!image.file)
        return pail_driver_report_errno("png");
    image.png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, on_error, on_warning);
    image.info = png_create_info_struct(image.png);
    image.row_size = (size_t)width * format_count * image.sample_size;
    *handle = g_memdup2(&image, sizeof image);

    PailRgbSpace space = pail_driver_color_space(false, parameter_count, parameters);
    g_autoptr(GBytes) profile = pail_icc_profile_new(&space);
    errno = 0;
    if (!image.info || !write_header(&image, width, &space, profile)) {
        DspyImageClose(*handle);
        return PkDspyErrorNoResource;
    }
    flags->flags |= PkDspyFlagsWantsScanLineOrder;
    return PkDspyErrorNone;
}

static bool write_row(Image *image, const unsigned char *row)
{
    errno = 0;
    if (setjmp(png_jmpbuf(image->png)))
        return false;
    png_write_row(image->png, row);
    if (--image->rows_left == 0)
        png_write_end(image->png, image->info);
    return true;
}

PtDspyError DspyImageData(PtDspyImageHandle handle, int x_min, int x_end, int y_min, int y_end,
                          int entry_size, const unsigned char *data)
{
    Image *image = handle;
    if ((size_t)(x_end - x_min) * entry_size != image->row_size)
        return PkDspyErrorBadParams;
    for (int y = y_min; y < y_end; y++, data += image->row_size)
        if (!write_row(image, data))
            return PkDspyErrorNoResource;
    return PkDspyErrorNone;
}
