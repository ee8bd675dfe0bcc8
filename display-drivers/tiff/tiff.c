/* The TIFF display driver. The thread whose bucket fills a strip compresses it, with no lock held. Strips are
 * written in order, so the file's bytes do not depend on the threads. */
#include <errno.h>
#include <glib.h>
#include <pail/display.h>
#include <string.h>

#include "color_space.h"
#include "common.h"
#include "strip_encoder.h"
#include "tiff_file.h"

/* Small enough to stay in the cache while it is compressed, and to leave little for after the last bucket. */
enum { STRIP_BYTES = 96 * 1024 };

const PailDisplayExtras pail_display_extras = {
    .size = sizeof pail_display_extras,
    .description = "TIFF in 8 bits, 16 bits or floating point",
    .flags = PAIL_DISPLAY_WRITES_FILE | PAIL_DISPLAY_CONCURRENT,
};

typedef struct {
    unsigned char *pixels; /* while it fills */
    size_t missing;        /* bytes */
    GBytes *encoded;       /* until its turn to be written */
} Strip;

typedef struct {
    PailStripFormat format;
    int height, rows_per_strip, strip_count;
    size_t row_size;
    GMutex lock; /* for the rest */
    TIFF *tiff;
    Strip *strips;
    int written_count;
    bool has_data; /* a picture without any is not kept, so it is not worth finishing */
} Image;

static const struct {
    int bits, sample_format;
} sample_types[] = {
    [PkDspyFloat32] = {32, SAMPLEFORMAT_IEEEFP}, [PkDspyUnsigned32] = {32, SAMPLEFORMAT_UINT},
    [PkDspySigned32] = {32, SAMPLEFORMAT_INT},   [PkDspyUnsigned16] = {16, SAMPLEFORMAT_UINT},
    [PkDspySigned16] = {16, SAMPLEFORMAT_INT},   [PkDspyUnsigned8] = {8, SAMPLEFORMAT_UINT},
    [PkDspySigned8] = {8, SAMPLEFORMAT_INT},
};

/* A TIFF has one type for all channels. The types are numbered from the widest. */
static unsigned unify_types(int count, PtDspyDevFormat *format)
{
    unsigned type = PkDspySigned8;
    for (int i = 0; i < count; i++)
        type = MIN(type, format[i].type & PkDspyMaskType);
    for (int i = 0; i < count; i++)
        format[i].type = type;
    return type;
}

static void set_channels(TIFF *tiff, int count, PtDspyDevFormat *format, PailDriverParameters parameters)
{
    static const PtDspyDevFormat rgba[] = {{"r", 0}, {"g", 0}, {"b", 0}, {"a", 0}};
    bool is_rgb = DspyReorderFormatting(count, format, 3, rgba) == PkDspyErrorNone;
    bool has_alpha = is_rgb && DspyReorderFormatting(count, format, 4, rgba) == PkDspyErrorNone;
    int color_count = count >= 3 ? 3 : 1;
    g_autofree uint16_t *extras = g_new0(uint16_t, count);
    extras[0] = has_alpha ? EXTRASAMPLE_ASSOCALPHA : EXTRASAMPLE_UNSPECIFIED;

    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, color_count == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
    if (count > color_count)
        TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, count - color_count, extras);

    PailRgbSpace space =
        pail_driver_color_space(format[0].type == PkDspyFloat32, parameters.count, parameters.items);
    g_autoptr(GBytes) profile = is_rgb ? pail_icc_profile_new(&space) : NULL;
    if (profile)
        TIFFSetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)g_bytes_get_size(profile),
                     g_bytes_get_data(profile, NULL));
}

static int choose_compression(PailDriverParameters parameters)
{
    static const struct {
        const char *name;
        int scheme;
    } schemes[] = {
        {"deflate", COMPRESSION_ADOBE_DEFLATE}, {"zip", COMPRESSION_ADOBE_DEFLATE}, {"lzw", COMPRESSION_LZW},
        {"packbits", COMPRESSION_PACKBITS},     {"none", COMPRESSION_NONE},
    };
    char *name = "deflate";
    DspyFindStringInParamList("compression", &name, parameters.count, parameters.items);
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++)
        if (g_ascii_strcasecmp(name, schemes[i].name) == 0)
            return schemes[i].scheme;
    DspyError("tiff", "unknown compression \"%s\"; using deflate", name);
    return COMPRESSION_ADOBE_DEFLATE;
}

static void set_placement(const Image *image, PailDriverParameters parameters)
{
    const PailDriverPlacement placement =
        pail_driver_placement(image->format.width, image->height, parameters);

    /* Positions are in the resolution's unit, which is here the width of a pixel. */
    TIFF *tiff = image->tiff;
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_NONE);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1.0);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, (double)placement.pixel_aspect);
    TIFFSetField(tiff, TIFFTAG_XPOSITION, (double)placement.origin[0]);
    TIFFSetField(tiff, TIFFTAG_YPOSITION, (double)placement.origin[1] / placement.pixel_aspect);
    TIFFSetField(tiff, TIFFTAG_PIXAR_IMAGEFULLWIDTH, placement.full_size[0]);
    TIFFSetField(tiff, TIFFTAG_PIXAR_IMAGEFULLLENGTH, placement.full_size[1]);
}

static int strip_height(const Image *image, int number)
{
    return MIN(image->rows_per_strip, image->height - number * image->rows_per_strip);
}

PtDspyError DspyImageOpen(PtDspyImageHandle *handle, G_GNUC_UNUSED const char *driver_name,
                          const char *file_name, int width, int height, int parameter_count,
                          const UserParameter *parameters, int format_count, PtDspyDevFormat *format,
                          G_GNUC_UNUSED PtFlagStuff *flags)
{
    if (width < 1 || height < 1 || format_count < 1)
        return PkDspyErrorBadParams;
    unsigned type = unify_types(format_count, format);
    size_t row_size = (size_t)width * format_count * sample_types[type].bits / 8;
    TIFF *tiff = pail_tiff_create(file_name, width, height, row_size * height);
    if (!tiff)
        return PkDspyErrorNoResource;

    PailDriverParameters list = {parameter_count, parameters};
    Image *image = g_new(Image, 1);
    *image = (Image){
        .format = {width, format_count, sample_types[type].bits, sample_types[type].sample_format,
                   choose_compression(list)},
        .height = height,
        .rows_per_strip = CLAMP((int)(STRIP_BYTES / row_size), 1, height),
        .row_size = row_size,
        .tiff = tiff,
    };
    g_mutex_init(&image->lock);
    image->strip_count = (height + image->rows_per_strip - 1) / image->rows_per_strip;
    image->strips = g_new0(Strip, image->strip_count);
    for (int i = 0; i < image->strip_count; i++)
        image->strips[i].missing = row_size * strip_height(image, i);

    errno = 0;
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, image->rows_per_strip);
    pail_strip_format_set_tags(&image->format, tiff);
    set_channels(tiff, format_count, format, list);
    set_placement(image, list);
    if (format_count == 1 && g_str_equal(format[0].name, "z"))
        pail_tiff_set_camera(tiff, parameter_count, parameters);
    *handle = image;
    return PkDspyErrorNone;
}

/* `rect` lies within the strip. Gives the strip's pixels once it is full. */
static unsigned char *add_to_strip(Image *image, int number, PailRect rect, const unsigned char *data)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&image->lock);
    Strip *strip = &image->strips[number];
    if (strip->missing == 0)
        return NULL;
    image->has_data = true;
    if (!strip->pixels)
        strip->pixels = g_malloc0_n(strip_height(image, number), image->row_size);
    size_t pixel_size = image->row_size / image->format.width, size = (rect.x1 - rect.x0) * pixel_size;
    for (int y = rect.y0; y < rect.y1; y++, data += size)
        memcpy(strip->pixels + y % image->rows_per_strip * image->row_size + rect.x0 * pixel_size, data,
               size);
    strip->missing -= MIN(strip->missing, size * (rect.y1 - rect.y0));
    return strip->missing == 0 ? g_steal_pointer(&strip->pixels) : NULL;
}

/* Compresses it, and writes all the strips whose turn has come. */
static bool finish_strip(Image *image, int number, unsigned char *pixels)
{
    GBytes *encoded = pail_strip_encode(&image->format, pixels, strip_height(image, number));
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&image->lock);
    image->strips[number].encoded = encoded;
    bool fine = encoded != NULL;
    while (fine && image->written_count < image->strip_count && image->strips[image->written_count].encoded) {
        gsize size = 0;
        g_autofree void *bytes =
            g_bytes_unref_to_data(g_steal_pointer(&image->strips[image->written_count].encoded), &size);
        errno = 0;
        fine = TIFFWriteRawStrip(image->tiff, image->written_count++, bytes, (tmsize_t)size) >= 0;
    }
    return fine;
}

PtDspyError DspyImageData(PtDspyImageHandle handle, int x_min, int x_end, int y_min, int y_end,
                          int entry_size, const unsigned char *data)
{
    Image *image = handle;
    if ((size_t)image->format.width * entry_size != image->row_size)
        return PkDspyErrorBadParams;
    for (int y = y_min, end; y < y_end; y = end) {
        int number = y / image->rows_per_strip;
        end = MIN((number + 1) * image->rows_per_strip, y_end);
        g_autofree unsigned char *full = add_to_strip(image, number, (PailRect){x_min, y, x_end, end}, data);
        if (full && !finish_strip(image, number, full))
            return PkDspyErrorNoResource;
        data += (size_t)(end - y) * (x_end - x_min) * entry_size;
    }
    return PkDspyErrorNone;
}

/* What a cancelled render has left out is black. */
PtDspyError DspyImageClose(PtDspyImageHandle handle)
{
    g_autofree Image *image = handle;
    bool fine = true;
    for (int i = 0; i < image->strip_count; i++) {
        Strip *strip = &image->strips[i];
        if (fine && image->has_data && strip->missing > 0) {
            if (!strip->pixels)
                strip->pixels = g_malloc0_n(strip_height(image, i), image->row_size);
            fine = finish_strip(image, i, strip->pixels);
        }
        g_free(strip->pixels);
        g_clear_pointer(&strip->encoded, g_bytes_unref);
    }
    PtDspyError status = pail_tiff_close(image->tiff);
    g_mutex_clear(&image->lock);
    g_free(image->strips);
    return fine ? status : PkDspyErrorNoResource;
}
