/* The harness's pictures: reading and comparing them. */
#include <math.h>
#include <png.h>
#include <string.h>
#include <tiffio.h>

#include "harness.h"

void pail_picture_free(PailPicture *picture)
{
    g_free(picture->pixels);
    g_strfreev(picture->channel_names);
    if (picture->messages)
        g_string_free(picture->messages, true);
    g_free(picture->statistics);
    pail_scratch_free(picture->folder);
    g_free(picture);
}

static int width_of(const PailPicture *picture)
{
    return picture->rect.x1 - picture->rect.x0;
}

static int height_of(const PailPicture *picture)
{
    return picture->rect.y1 - picture->rect.y0;
}

static size_t value_count(const PailPicture *picture)
{
    return (size_t)width_of(picture) * height_of(picture) * picture->channel_count;
}

const float *pail_picture_at(const PailPicture *picture, int x, int y)
{
    PailRect rect = picture->rect;
    g_assert_nonnull(picture->pixels);
    g_assert_true(rect.x0 <= x && x < rect.x1 && rect.y0 <= y && y < rect.y1);
    return picture->pixels +
           ((size_t)(y - rect.y0) * width_of(picture) + x - rect.x0) * picture->channel_count;
}

double pail_picture_mean(const PailPicture *picture, int channel)
{
    g_assert_cmpint(channel, <, picture->channel_count);
    double sum = 0;
    for (size_t i = channel; i < value_count(picture); i += picture->channel_count)
        sum += picture->pixels[i];
    return sum / width_of(picture) / height_of(picture);
}

/* ---- Files */

/* Row by row, since libpng's simple reader would apply the file's gamma. */
static void read_png(PailPicture *picture, const char *path)
{
    FILE *file = fopen(path, "rb");
    g_assert_nonnull(file);
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_read_png(png, info, PNG_TRANSFORM_EXPAND, NULL);
    picture->rect =
        (PailRect){0, 0, (int)png_get_image_width(png, info), (int)png_get_image_height(png, info)};
    picture->channel_count = png_get_channels(png, info);
    picture->pixels = g_new(float, value_count(picture));

    png_bytepp rows = png_get_rows(png, info);
    bool wide = png_get_bit_depth(png, info) == 16;
    float *next = picture->pixels;
    for (int y = 0; y < height_of(picture); y++)
        for (int i = 0; i < width_of(picture) * picture->channel_count; i++)
            *next++ = (float)(wide ? rows[y][2 * i] << 8 | rows[y][2 * i + 1] : rows[y][i]);
    png_destroy_read_struct(&png, &info, NULL);
    fclose(file);
}

static void read_tiff(PailPicture *picture, const char *path)
{
    TIFF *tiff = TIFFOpen(path, "r");
    g_assert_nonnull(tiff);
    uint32_t width = 0, height = 0;
    uint16_t channels = 0, bits = 0;
    float x = 0, y = 0, y_resolution = 1;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetField(tiff, TIFFTAG_XPOSITION, &x);
    TIFFGetField(tiff, TIFFTAG_YPOSITION, &y);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y_resolution);
    int left = (int)lroundf(x), top = (int)lroundf(y * y_resolution);
    picture->rect = (PailRect){left, top, left + (int)width, top + (int)height};
    picture->channel_count = channels;
    picture->pixels = g_new(float, value_count(picture));

    g_autofree void *row = g_malloc(TIFFScanlineSize(tiff));
    float *next = picture->pixels;
    for (uint32_t line = 0; line < height; line++) {
        g_assert_cmpint(TIFFReadScanline(tiff, row, line, 0), ==, 1);
        for (uint32_t i = 0; i < width * channels; i++)
            *next++ = bits == 32 ? ((float *)row)[i]
                                 : (float)(bits == 16 ? ((uint16_t *)row)[i] : ((uint8_t *)row)[i]);
    }
    TIFFClose(tiff);
}

PailPicture *pail_picture_read(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    PailPicture *picture = g_new0(PailPicture, 1);
    (g_str_has_suffix(name, ".png") ? read_png : read_tiff)(picture, path);
    return picture;
}

/* ---- Comparing */

/* Blurs along the axis whose neighbours lie `step` values apart, mirroring at its ends. */
static double *blur(const double *values, size_t count, size_t step, int length)
{
    enum { RADIUS = 4 };
    double weights[2 * RADIUS + 1], total = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++)
        total += weights[offset + RADIUS] = exp(-0.5 * offset * offset);

    double *result = g_new0(double, count);
    for (size_t i = 0; i < count; i++) {
        int here = (int)(i / step % length);
        for (int offset = -RADIUS; offset <= RADIUS; offset++) {
            int there = here + offset;
            while (there < 0 || there >= length)
                there = there < 0 ? -1 - there : 2 * length - 1 - there;
            result[i] += values[i - here * step + there * step] * weights[offset + RADIUS] / total;
        }
    }
    return result;
}

PailDifference pail_picture_difference(const PailPicture *picture, const PailPicture *reference)
{
    g_assert_cmpint(width_of(picture), ==, width_of(reference));
    g_assert_cmpint(height_of(picture), ==, height_of(reference));
    g_assert_cmpint(picture->channel_count, ==, reference->channel_count);
    size_t count = value_count(picture), channels = picture->channel_count;
    g_autofree double *errors = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        errors[i] = (double)picture->pixels[i] - reference->pixels[i];
    g_autofree double *across = blur(errors, count, channels, width_of(picture));
    g_autofree double *soft = blur(across, count, channels * width_of(picture), height_of(picture));

    PailDifference sums = {0};
    for (size_t pixel = 0; pixel < count; pixel += channels) {
        bool far = false;
        for (size_t i = pixel; i < pixel + channels; i++) {
            sums.mean += fabs(soft[i]);
            sums.rms += errors[i] * errors[i];
            far |= fabs(soft[i]) > 16;
        }
        sums.far += far;
    }
    return (PailDifference){sums.mean / count, sums.far * channels / count, sqrt(sums.rms / count)};
}

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* An interactive job has a depth of its own, which moves the channels after it. */
static int shared_channel_count(const PailPicture *a, const PailPicture *b)
{
    int count = MIN(a->channel_count, b->channel_count);
    bool one_has_depth = count > 4 && a->channel_names && b->channel_names &&
                         g_str_equal(a->channel_names[4], "z") != g_str_equal(b->channel_names[4], "z");
    return one_has_depth ? 4 : count;
}

void pail_assert_same_bits(const PailPicture *whole, const PailPicture *part, const char *what)
{
    g_assert_cmpuint(value_count(part), >, 0);
    int channels = shared_channel_count(whole, part);
    int count = 0;
    g_autofree char *first = NULL;
    for (int y = part->rect.y0; y < part->rect.y1; y++) {
        for (int x = part->rect.x0; x < part->rect.x1; x++) {
            const float *wanted = pail_picture_at(whole, x, y), *found = pail_picture_at(part, x, y);
            for (int i = 0; i < channels; i++)
                if (bits_of(wanted[i]) != bits_of(found[i]) && count++ == 0)
                    first = g_strdup_printf("(%d, %d) channel %d is %.9g, not %.9g", x, y, i, found[i],
                                            wanted[i]);
        }
    }
    if (count > 0)
        g_test_fail_printf("%s: %d values differ; %s", what, count, first);
}
