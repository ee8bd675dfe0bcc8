#include "hider/tiling.h"

#include <math.h>

#include "base/bucket_order.h"

/* A tile of this many cells a side fits a second-level cache. */
enum { USUAL_TILE = 128, LARGEST_TILE = 2048, SMALLEST_USUAL_BUCKET = 8, LARGEST_USUAL_BUCKET = 32 };

static int choose_bucket_size(const PailTilingSettings *settings)
{
    int samples = MAX(settings->x_samples, settings->y_samples);
    if (settings->bucket_size > 0)
        return MIN(settings->bucket_size, MAX(1, LARGEST_TILE / samples));
    return CLAMP(USUAL_TILE / samples, SMALLEST_USUAL_BUCKET, LARGEST_USUAL_BUCKET);
}

static int divide_up(int a, int b)
{
    return (a + b - 1) / b;
}

static double spiral_key(const PailTiling *tiling, int column, int row)
{
    const PailTilingSettings *settings = &tiling->settings;
    double x = column - floor((double)(settings->focus_x - settings->crop.x0) / settings->bucket_size);
    double y = row - floor((double)(settings->focus_y - settings->crop.y0) / settings->bucket_size);
    return pail_spiral_key(x, y);
}

static int compare_keys(const void *a, const void *b, void *user)
{
    const double *keys = user;
    double difference = keys[*(const int *)a] - keys[*(const int *)b];
    return (difference > 0) - (difference < 0);
}

static void sort_buckets(PailTiling *tiling)
{
    g_autofree double *keys = g_new(double, tiling->count);
    for (int bucket = 0; bucket < tiling->count; bucket++) {
        int column = bucket % tiling->columns;
        int row = bucket / tiling->columns;
        keys[bucket] = tiling->settings.order == PAIL_ORDER_SPIRAL
                           ? spiral_key(tiling, column, row)
                           : pail_hilbert_key(MAX(tiling->columns, tiling->rows), column, row);
    }
    g_qsort_with_data(tiling->order, tiling->count, sizeof *tiling->order, compare_keys, keys);
}

static PailRect widen(const PailTilingSettings *settings, PailRect pixels)
{
    return (PailRect){pixels.x0 * settings->x_samples - settings->x_apron,
                      pixels.y0 * settings->y_samples - settings->y_apron,
                      pixels.x1 * settings->x_samples + settings->x_apron,
                      pixels.y1 * settings->y_samples + settings->y_apron};
}

PailTiling *pail_tiling_new(const PailTilingSettings *settings)
{
    PailTiling *tiling = g_new0(PailTiling, 1);
    int size = choose_bucket_size(settings);
    tiling->settings = *settings;
    tiling->settings.bucket_size = size;
    tiling->columns = divide_up(pail_rect_width(settings->crop), size);
    tiling->rows = divide_up(pail_rect_height(settings->crop), size);
    tiling->count = tiling->columns * tiling->rows;
    tiling->x_reach = divide_up(2 * settings->x_apron, size * settings->x_samples);
    tiling->y_reach = divide_up(2 * settings->y_apron, size * settings->y_samples);
    tiling->cells = widen(settings, settings->crop);

    tiling->order = g_new(int, tiling->count);
    tiling->rank = g_new(int, tiling->count);
    for (int bucket = 0; bucket < tiling->count; bucket++)
        tiling->order[bucket] = bucket;
    if (settings->order != PAIL_ORDER_HORIZONTAL)
        sort_buckets(tiling);
    for (int rank = 0; rank < tiling->count; rank++)
        tiling->rank[tiling->order[rank]] = rank;
    return tiling;
}

void pail_tiling_free(PailTiling *tiling)
{
    g_free(tiling->order);
    g_free(tiling->rank);
    g_free(tiling);
}

PailRect pail_tiling_bucket(const PailTiling *tiling, int bucket)
{
    PailRect crop = tiling->settings.crop;
    int size = tiling->settings.bucket_size;
    int x = crop.x0 + bucket % tiling->columns * size;
    int y = crop.y0 + bucket / tiling->columns * size;
    return pail_rect_intersect((PailRect){x, y, x + size, y + size}, crop);
}

PailRect pail_tiling_footprint(const PailTiling *tiling, int bucket)
{
    return widen(&tiling->settings, pail_tiling_bucket(tiling, bucket));
}

PailRect pail_tiling_tile(const PailTiling *tiling, int bucket)
{
    PailRect tile = pail_tiling_footprint(tiling, bucket);
    if (bucket % tiling->columns > 0)
        tile.x0 += 2 * tiling->settings.x_apron;
    if (bucket / tiling->columns > 0)
        tile.y0 += 2 * tiling->settings.y_apron;
    return tile;
}

PailRect pail_tiling_tile_pixels(const PailTiling *tiling, int bucket)
{
    const PailTilingSettings *settings = &tiling->settings;
    return pail_rect_intersect(
        pail_rect_blocks(pail_tiling_tile(tiling, bucket), settings->x_samples, settings->y_samples),
        settings->crop);
}

PailRect pail_tiling_tiles_read_by(const PailTiling *tiling, int bucket)
{
    int column = bucket % tiling->columns;
    int row = bucket / tiling->columns;
    return (PailRect){MAX(0, column - tiling->x_reach), MAX(0, row - tiling->y_reach), column + 1, row + 1};
}

PailArea pail_tiling_area(const PailTiling *tiling, PailRect cells)
{
    float x_samples = tiling->settings.x_samples;
    float y_samples = tiling->settings.y_samples;
    return (PailArea){cells.x0 / x_samples, cells.y0 / y_samples, cells.x1 / x_samples, cells.y1 / y_samples};
}

int pail_tiling_last_rank(const PailTiling *tiling, PailRect cells)
{
    const PailTilingSettings *settings = &tiling->settings;
    PailRect regular = {tiling->cells.x0 + 2 * settings->x_apron, tiling->cells.y0 + 2 * settings->y_apron, 0,
                        0};
    PailRect tiles =
        pail_rect_blocks(pail_rect_within(cells, regular), settings->bucket_size * settings->x_samples,
                         settings->bucket_size * settings->y_samples);
    /* What lies before the regular lattice belongs to the first, wider, tiles. */
    tiles = (PailRect){MAX(tiles.x0, 0), MAX(tiles.y0, 0), MAX(tiles.x1, 1), MAX(tiles.y1, 1)};
    int last = tiling->rank[(tiles.y1 - 1) * tiling->columns + tiles.x1 - 1];
    if (settings->order == PAIL_ORDER_HORIZONTAL)
        return last;
    for (int row = tiles.y0; row < tiles.y1; row++)
        for (int column = tiles.x0; column < tiles.x1; column++)
            last = MAX(last, tiling->rank[row * tiling->columns + column]);
    return last;
}
