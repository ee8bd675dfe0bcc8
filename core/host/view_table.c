#include "host/view_table.h"

#include <pail/host.h>
#include <tiffio.h>

#include "base/const.h"
#include "texture/tiff_file.h"

enum { MAX_SIDE = 129 };

struct PailViewTable {
    int side;
    const uint16_t *colors;
};

static GBytes *read_colors(TIFF *tiff, int *side)
{
    uint32_t width = 0, height = 0;
    uint16_t channels = 0, bits = 0, format = 0;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &channels);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &format);
    size_t row_size = width * sizeof(uint16_t[3]);
    if (width < 2 || width > MAX_SIDE || height != width * width || channels != 3 || bits != 16 ||
        format != SAMPLEFORMAT_UINT || TIFFScanlineSize(tiff) != (tmsize_t)row_size)
        return NULL;
    g_autofree char *colors = g_malloc(row_size * height);
    for (uint32_t y = 0; y < height; y++)
        if (TIFFReadScanline(tiff, colors + y * row_size, y, 0) < 0)
            return NULL;
    *side = (int)width;
    return g_bytes_new_take(g_steal_pointer(&colors), row_size * height);
}

static GBytes *read_file(const char *path, int *side, GError **error)
{
    PailTiffFile file;
    TIFFOpenOptions *options = pail_tiff_file_options(&file);
    bool exists = g_file_test(path, G_FILE_TEST_IS_REGULAR);
    TIFF *tiff = exists ? TIFFOpenExt(path, "rm", options) : NULL;
    TIFFOpenOptionsFree(options);
    GBytes *colors = tiff ? read_colors(tiff, side) : NULL;
    if (tiff)
        TIFFClose(tiff);
    if (!colors)
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_DISPLAY,
                    "cannot read the view transform \"%s\": %s", path,
                    !exists           ? "there is no such file"
                    : file.message[0] ? file.message
                                      : "it is not 16-bit RGB, N wide and N*N high, with N from 2 to 129");
    return colors;
}

/* Tables are few and large, and comparing two is quicker than hashing one. */
static guint hash_size(const void *bytes)
{
    return (guint)g_bytes_get_size(pail_unconst(bytes));
}

const PailViewTable *pail_view_table_open(const char *path, GError **error)
{
    static GMutex lock;
    static GHashTable *by_path, *by_colors;
    int side = 0;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GBytes) colors = read_file(path, &side, &cause);

    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!by_path) {
        by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        by_colors = g_hash_table_new(hash_size, g_bytes_equal);
    }
    if (colors && !g_hash_table_contains(by_colors, colors)) {
        PailViewTable table = {side, g_bytes_get_data(colors, NULL)};
        g_hash_table_insert(by_colors, g_bytes_ref(colors), g_memdup2(&table, sizeof table));
    }
    if (colors)
        g_hash_table_insert(by_path, g_strdup(path), g_hash_table_lookup(by_colors, colors));
    const PailViewTable *table = g_hash_table_lookup(by_path, path);
    if (!table)
        g_propagate_error(error, g_steal_pointer(&cause));
    return table;
}

/* Tetrahedral interpolation, which keeps greys grey: it walks from a cell's darkest corner to its brightest,
 * first along the axis on which the colour lies farthest. */
void pail_view_table_look_up(const PailViewTable *table, float color[3])
{
    const int strides[3] = {3, 3 * table->side, 3 * table->side * table->side};
    const uint16_t *corner = table->colors;
    float fractions[3];
    for (int axis = 0; axis < 3; axis++) {
        float place = color[axis] * (float)(table->side - 1);
        int cell = MIN((int)place, table->side - 2);
        fractions[axis] = place - (float)cell;
        corner += cell * strides[axis];
    }
    int far = fractions[1] > fractions[0], near = !far;
    far = fractions[2] > fractions[far] ? 2 : far;
    near = fractions[2] < fractions[near] ? 2 : near;
    int middle = 3 - far - near;
    const uint16_t *second = corner + strides[far], *third = second + strides[middle],
                   *last = third + strides[near];
    for (int i = 0; i < 3; i++)
        color[i] = ((float)corner[i] + fractions[far] * (float)(second[i] - corner[i]) +
                    fractions[middle] * (float)(third[i] - second[i]) +
                    fractions[near] * (float)(last[i] - third[i])) /
                   UINT16_MAX;
}
