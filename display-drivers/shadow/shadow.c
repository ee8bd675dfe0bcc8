/* The shadow display driver: a tiled TIFF of depths that shadow() reads with no MakeShadow in between.
 * It is not compressed, because the next frame reads it at once and depths compress slowly and poorly. */
#include <errno.h>
#include <glib.h>
#include <pail/display.h>
#include <string.h>

#include "common.h"
#include "tiff/tiff_file.h"

enum { TILE_SIZE = 64 };

const PailDisplayExtras pail_display_extras = {
    .size = sizeof pail_display_extras,
    .description = "A shadow map, ready for use",
    .flags = PAIL_DISPLAY_WRITES_FILE,
};

typedef float Tile[TILE_SIZE][TILE_SIZE];

typedef struct {
    TIFF *tiff;
    int height;
    int tile_count;
    Tile tiles[]; /* one row of them */
} Image;

PtDspyError DspyImageOpen(PtDspyImageHandle *handle, const char *driver_name, const char *file_name,
                          int width, int height, int parameter_count, const UserParameter *parameters,
                          int format_count, PtDspyDevFormat *format, PtFlagStuff *flags)
{
    if (!pail_driver_ask_for_depth(driver_name, format_count, format))
        return PkDspyErrorBadParams;
    TIFF *tiff = pail_tiff_create(file_name, width, height, sizeof(float) * width * height);
    if (!tiff)
        return PkDspyErrorNoResource;
    TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 32);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, TILE_SIZE);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, TILE_SIZE);
    TIFFSetField(tiff, TIFFTAG_PIXAR_TEXTUREFORMAT, "Shadow");
    pail_tiff_set_camera(tiff, parameter_count, parameters);

    int tile_count = (width + TILE_SIZE - 1) / TILE_SIZE;
    Image *image = g_malloc0(sizeof *image + tile_count * sizeof(Tile));
    image->tiff = tiff;
    image->height = height;
    image->tile_count = tile_count;
    flags->flags |= PkDspyFlagsWantsScanLineOrder;
    *handle = image;
    return PkDspyErrorNone;
}

static bool write_tiles(Image *image, int y)
{
    errno = 0;
    for (int i = 0; i < image->tile_count; i++)
        if (TIFFWriteTile(image->tiff, image->tiles[i], i * TILE_SIZE, y, 0, 0) < 0)
            return false;
    return true;
}

PtDspyError DspyImageData(PtDspyImageHandle handle, int x_min, int x_end, int y_min, int y_end,
                          int entry_size, const unsigned char *data)
{
    Image *image = handle;
    for (int y = y_min; y < y_end; y++) {
        for (int x = x_min; x < x_end; x++, data += entry_size)
            memcpy(&image->tiles[x / TILE_SIZE][y % TILE_SIZE][x % TILE_SIZE], data, sizeof(float));
        if (((y + 1) % TILE_SIZE == 0 || y + 1 == image->height) && !write_tiles(image, y))
            return PkDspyErrorNoResource;
    }
    return PkDspyErrorNone;
}

PtDspyError DspyImageClose(PtDspyImageHandle handle)
{
    g_autofree Image *image = handle;
    return pail_tiff_close(image->tiff);
}
