/* Places the samples of a tile, empties them, and gives them their layers. */
#include "hider/records.h"
#include "hider/sampling.h"

#include <float.h>

enum { PIXEL_RUN = 64 };

/* Up to PIXEL_RUN pixels side by side. */
typedef struct {
    int count;
    int left, top;         /* their first cell */
    int starts[PIXEL_RUN]; /* of their patterns */
} PixelRun;

/* The cells of row `cell_y`. Each pixel writes `groups` of four, and the next overwrites the excess. */
PAIL_INLINE void place_row(const PailSampleTile *tile, const PixelRun *run, int cell_y, int groups)
{
    const PailPatterns *patterns = tile->patterns;
    const int step = patterns->x_samples, count = run->count;
    const int to = (cell_y - tile->cells.y0) * tile->stride + run->left - tile->cells.x0;
    const float *pattern_x = patterns->x + (cell_y - run->top) * patterns->row_stride;
    const float *pattern_y = patterns->y + (cell_y - run->top) * patterns->row_stride;
    float *x = tile->x + to, *y = tile->y + to;
    PailFloat4 left = pail_float4(run->left), top = pail_float4(run->top);
    for (int pixel = 0; pixel < count; pixel++, x += step, y += step, left += (float)step) {
        for (int column = 0; column < 4 * groups; column += 4) {
            pail_float4_store(x + column, pail_float4_load(pattern_x + run->starts[pixel] + column) + left);
            pail_float4_store(y + column, pail_float4_load(pattern_y + run->starts[pixel] + column) + top);
        }
    }
}

static void place_run(PailSampleTile *tile, int first, int count, int pixel_y)
{
    const PailPatterns *patterns = tile->patterns;
    const int groups = (patterns->x_samples + 3) / 4;
    PixelRun run; /* its starts are too many to clear */
    run.count = count;
    run.left = first * patterns->x_samples;
    run.top = pixel_y * patterns->y_samples;
    for (int i = 0; i < count; i++)
        run.starts[i] = pail_pattern_at(first + i, pixel_y) * patterns->y_samples * patterns->row_stride;
    for (int y = MAX(run.top, tile->cells.y0); y < MIN(run.top + patterns->y_samples, tile->cells.y1); y++) {
        /* Constants unroll the usual cases. */
        if (groups == 1)
            place_row(tile, &run, y, 1);
        else if (groups == 2)
            place_row(tile, &run, y, 2);
        else
            place_row(tile, &run, y, groups);
    }
}

static void place_samples(PailSampleTile *tile)
{
    PailRect pixels = pail_rect_blocks(tile->cells, tile->patterns->x_samples, tile->patterns->y_samples);
    for (int y = pixels.y0; y < pixels.y1; y++)
        for (int x = pixels.x0; x < pixels.x1; x += PIXEL_RUN)
            place_run(tile, x, MIN(pixels.x1 - x, PIXEL_RUN), y);
}

static void clear_samples(PailSampleTile *tile)
{
    const int width = pail_rect_width(tile->cells);
    const int height = pail_rect_height(tile->cells);
    for (int row = 0; row < pail_wide_pad(height); row++) {
        float *depth = tile->depth + row * tile->stride;
        PailWide far = pail_wide(row < height ? tile->view->far : -INFINITY);
        for (int column = 0; column < width; column += PAIL_LANES)
            pail_wide_store(depth + column, far);
        pail_wide_store(depth + width, pail_wide(-INFINITY));
    }
    memset(tile->triangle, PAIL_NO_TRIANGLE, sizeof *tile->triangle * height * tile->stride);
}

/* Samples mostly see one of the two grids that were seen last, above them. Grid 0 stands for none. */
static void find_grids(const PailSampleTile *tile, bool *seen)
{
    const int stride = tile->stride, end = stride * pail_rect_height(tile->cells);
    for (int column = 0; column < pail_rect_width(tile->cells); column += PAIL_LANES) {
        PailWideInt known[2] = {{0}};
        for (int sample = column; sample < end; sample += stride) {
            const PailWideInt grids = pail_wide_load_int(tile->triangle + sample) >> PAIL_TRIANGLE_BITS;
            PailMask found = pail_wide_equal_int(grids, known[0]) | pail_wide_equal_int(grids, known[1]);
            while (G_UNLIKELY(pail_mask_bits(found) != (1 << PAIL_LANES) - 1)) {
                const int grid = pail_triangle_grid(tile->triangle[sample + pail_mask_first_lane(~found)]);
                seen[grid] = true;
                known[1] = known[0];
                known[0] = pail_wide_int(grid);
                found |= pail_wide_equal_int(grids, known[0]);
            }
        }
    }
}

/* Just behind the layers, so that a hit which ties with the farthest is still kept. */
PAIL_INLINE void close_sample(PailSampleTile *tile, uint32_t sample)
{
    const float farthest = tile->transmittances[sample].farthest;
    const float limit = farthest + fabsf(farthest) * 4 * FLT_EPSILON + FLT_MIN;
    if (limit < tile->depth[sample]) {
        tile->depth[sample] = limit;
        tile->triangle[sample] = PAIL_NO_TRIANGLE;
    }
    tile->transmittances[sample] = PAIL_CLEAR_SAMPLE;
}

static bool link_layers(PailSampleTile *tile, const float *face_transmittance)
{
    G_STATIC_ASSERT(sizeof(PailLayer) == sizeof(PailFloat4));
    const PailHitBuffer list = tile->list;
    const int first = (int)tile->layer_count + 1;
    PailLayer *layers = tile->layers + first;
    int32_t *first_layer = tile->first_layer;
    for (size_t i = 0; i < list.count; i += PAIL_LANES) {
        const PailWide fields[4] = {pail_wide_load(list.depth + i),
                                    (PailWide)pail_wide_load_int(list.triangle + i),
                                    (PailWide)pail_wide_load_int(list.weights + i)};
        pail_records_store(fields, layers + i);
    }
    PailTransmittance *transmittances = tile->transmittances;
    bool closed = false;
#pragma GCC unroll 2
    for (size_t i = 0; i < list.count; i++) {
        const uint32_t sample = list.sample[i];
        layers[i].next = first_layer[sample];
        first_layer[sample] = first + (int)i;
        if (!face_transmittance)
            continue;
        PailTransmittance *so_far = &transmittances[sample];
        const float passing =
            so_far->transmittance * face_transmittance[(unsigned)pail_triangle_face(list.triangle[i])];
        so_far->transmittance = passing;
        so_far->farthest = pail_max(so_far->farthest, list.depth[i]);
        /* The half allows for rounding. */
        if (G_UNLIKELY(passing < PAIL_LEAST_TRANSMITTANCE / 2)) {
            close_sample(tile, sample);
            closed = true;
        }
    }
    return closed;
}

const PailTileKernels PAIL_KERNEL(pail_tile_kernels) = {place_samples, clear_samples, find_grids,
                                                        link_layers};
