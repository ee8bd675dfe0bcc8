#include "hider/resolve.h"

PAIL_INLINE PailWide pair(PailFloat4 first, PailFloat4 second)
{
    return __builtin_shufflevector(first, second, 0, 1, 2, 3, 4, 5, 6, 7);
}

/* pail_interpolant_blend() for eight samples of one grid, two to a vector. */
PAIL_INLINE void blend_eight(const PailInterpolant *interpolant, const int32_t *triangles,
                             PailWideInt weights, PailFloat4 *cells)
{
    /* As pail_triangle_vertices(), with the places in the list of faces found for all eight at once. */
    const uint16_t *corners = (const uint16_t *)interpolant->faces;
    const PailWideInt triangle = pail_wide_load_int(triangles);
    const PailWideInt face = (triangle & ((1 << PAIL_TRIANGLE_BITS) - 2)) << 1;
    uint32_t firsts[PAIL_LANES], seconds[PAIL_LANES];
    pail_wide_store_int((int32_t *)firsts, face);
    pail_wide_store_int((int32_t *)seconds, face + 1 + (triangle & 1));
    const PailFloat4 *values = interpolant->values;
    PailWide second = pail_wide_from_int(weights & 0xffff) * interpolant->weight_scale;
    PailWide third =
        pail_wide_from_int((PailWideInt)((PailWideBits)weights >> 16)) * interpolant->weight_scale;
    for (int lane = 0; lane < PAIL_LANES; lane += 2) {
        const uint16_t *a = corners + seconds[lane], *b = corners + seconds[lane + 1];
        PailWideInt lanes = (PailWideInt){0, 0, 0, 0, 1, 1, 1, 1} + lane;
        PailWide first = pair(values[corners[firsts[lane]]], values[corners[firsts[lane + 1]]]);
        PailWide blend = first +
                         (pair(values[a[0]], values[b[0]]) - first) * pail_wide_permute(second, lanes) +
                         (pair(values[a[1]], values[b[1]]) - first) * pail_wide_permute(third, lanes);
        pail_wide_store((float *)(cells + lane), blend);
    }
}

PAIL_INLINE void blend_each(const PailInterpolant *interpolants, const int32_t *triangles,
                            const int32_t *weights, int count, PailFloat4 *cells)
{
    for (int i = 0; i < count; i++) {
        const PailInterpolant *interpolant = &interpolants[pail_triangle_grid(triangles[i])];
        cells[i] = pail_interpolant_blend(interpolant, interpolant->values, triangles[i], weights[i]);
    }
}

static void resolve_opaque(const PailVisibility *visibility, const PailInterpolant *interpolants,
                           PailFloat4 *cells, int stride)
{
    const int width = pail_rect_width(visibility->cells);
    for (int row = 0; row < pail_rect_height(visibility->cells); row++, cells += stride) {
        const int32_t *triangles = visibility->triangle + row * visibility->stride;
        const int32_t *weights = visibility->weights + row * visibility->stride;
        int column = 0;
        for (; column + PAIL_LANES <= width; column += PAIL_LANES) {
            int grid = pail_triangle_grid(triangles[column]);
            if (pail_mask_any(pail_wide_load_int(triangles + column) >> PAIL_TRIANGLE_BITS != grid))
                blend_each(interpolants, triangles + column, weights + column, PAIL_LANES, cells + column);
            else if (grid == 0)
                memset(cells + column, 0, PAIL_LANES * sizeof *cells);
            else
                blend_eight(&interpolants[grid], triangles + column, pail_wide_load_int(weights + column),
                            cells + column);
        }
        blend_each(interpolants, triangles + column, weights + column, width - column, cells + column);
    }
}

/* A hit's colour, which comes already multiplied by its opacity, and that opacity. */
typedef struct {
    PailFloat4 color, opacity;
} Layer;

enum { BATCH = 256 };

/* Looking up layers waits on memory, and stepping through stacks mispredicts. Apart, they do not hold each
 * other up. */
PAIL_INLINE void look_up_layers(const PailInterpolant *interpolants, const PailHit *hits, int count,
                                Layer *layers)
{
    for (int i = 0; i < count; i++) {
        const PailHit hit = hits[i];
        const PailInterpolant *interpolant = &interpolants[pail_triangle_grid(hit.triangle)];
        Layer layer = {pail_interpolant_blend(interpolant, interpolant->values, hit.triangle, hit.weights),
                       pail_interpolant_opacity(interpolant, hit)};
        layers[i] = layer;
    }
}

static void resolve_stacks(const PailVisibility *visibility, const PailInterpolant *interpolants,
                           PailFloat4 *cells, int stride)
{
    const PailHit *hits = visibility->hits;
    Layer layers[BATCH];
    int batch_start = 0, batch_end = 0, row_start = 0;
    for (int i = 0; i < visibility->stack_count; i++) {
        const PailHitStack stack = visibility->stacks[i];
        PailFloat4 color = {0}, held_out = {0}, clear = pail_float4(1);
        for (int hit = stack.first; hit < stack.first + stack.count; hit++) {
            if (G_UNLIKELY(hit == batch_end)) {
                batch_start = hit;
                batch_end = MIN(hit + BATCH, visibility->hit_count);
                look_up_layers(interpolants, hits + hit, batch_end - hit, layers);
            }
            const Layer *layer = &layers[hit - batch_start];
            PailFloat4 stopped = clear * layer->opacity;
            color += clear * layer->color;
            /* A colour's fourth number is 0 for a matte, and otherwise 1. */
            held_out += stopped * (1 - layer->color[3]);
            clear -= stopped;
            clear = (PailFloat4)((PailInt4)clear & (clear >= PAIL_LEAST_TRANSMITTANCE));
        }
        PailFloat4 alpha = 1 - clear - held_out;
        color[3] = pail_max((alpha[0] + alpha[1] + alpha[2]) / 3, 0);
        for (; stack.sample >= row_start + visibility->stride; row_start += visibility->stride)
            cells += stride;
        cells[stack.sample - row_start] = color;
    }
}

const PailResolveKernels PAIL_KERNEL(pail_resolve_kernels) = {resolve_opaque, resolve_stacks};
