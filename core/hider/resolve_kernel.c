#include "hider/resolve.h"

#include "hider/records.h"

enum { TRIANGLE_MASK = (1 << PAIL_TRIANGLE_BITS) - 1 };

PAIL_INLINE PailWide values_at(const float *values, size_t first, size_t second)
{
    return pail_records_pair(pail_float4_load(values + 4 * first), pail_float4_load(values + 4 * second));
}

/* pail_interpolant_blend() for eight samples of one grid, two to a vector. */
PAIL_INLINE void blend_eight(const PailInterpolant *interpolant, const int32_t *triangles,
                             PailWideInt weights, PailFloat4 *cells)
{
    const uint16_t *corners = (const uint16_t *)interpolant->faces;
    const float *values = (const float *)interpolant->values;
    PailWide second = pail_wide_from_int(weights & 0xffff) * interpolant->weight_scale;
    PailWide third =
        pail_wide_from_int((PailWideInt)((PailWideBits)weights >> 16)) * interpolant->weight_scale;
#pragma GCC unroll 4
    for (int lane = 0; lane < PAIL_LANES; lane += 2) {
        const size_t halves[2] = {triangles[lane] & TRIANGLE_MASK, triangles[lane + 1] & TRIANGLE_MASK};
        const uint16_t *a = corners + 2 * (halves[0] & ~1), *b = corners + 2 * (halves[1] & ~1);
        PailWideInt lanes = (PailWideInt){0, 0, 0, 0, 1, 1, 1, 1} + lane;
        PailWide first = values_at(values, a[0], b[0]);
        PailWide blend = first + (values_at(values, a[2], b[2]) - first) * pail_wide_permute(second, lanes) +
                         (values_at(values, corners[2 * halves[0] + 1], corners[2 * halves[1] + 1]) - first) *
                             pail_wide_permute(third, lanes);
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

/* A hit's colour, which comes already multiplied by its opacity, and then that opacity. */
PAIL_INLINE PailWide look_up_layer(const PailInterpolant *interpolants, const PailHit *hit)
{
    const PailInterpolant *interpolant = &interpolants[(unsigned)pail_triangle_grid(hit->triangle)];
    uint16_t vertices[3];
    pail_triangle_vertices(interpolant->faces, hit->triangle, vertices);
    PailWide at[3];
    for (int i = 0; i < 3; i++)
        at[i] = pail_records_pair(interpolant->values[vertices[i]], interpolant->opacities[vertices[i]]);
    const PailWideBits weights = (PailWideBits)pail_wide_int(hit->weights);
    PailWide second = pail_wide_from_int((PailWideInt)(weights & 0xffff)) * interpolant->weight_scale;
    PailWide third = pail_wide_from_int((PailWideInt)(weights >> 16)) * interpolant->weight_scale;
    return at[0] + (at[1] - at[0]) * second + (at[2] - at[0]) * third;
}

/* `has_mattes` is a constant. */
PAIL_INLINE PailFloat4 composite(const PailInterpolant *interpolants, const PailHit *hits, int count,
                                 bool has_mattes)
{
    PailFloat4 color = {0}, held_out = {0}, clear = pail_float4(1);
    for (const PailHit *hit = hits; hit < hits + count; hit++) {
        const PailWide layer = look_up_layer(interpolants, hit);
        PailFloat4 stopped = clear * pail_records_second(layer);
        color += clear * pail_records_first(layer);
        /* A colour's fourth number is 0 for a matte, and otherwise 1. */
        if (has_mattes)
            held_out += stopped * (1 - layer[3]);
        clear -= stopped;
        clear = (PailFloat4)((PailInt4)clear & (clear >= PAIL_LEAST_TRANSMITTANCE));
    }
    PailFloat4 alpha = 1 - clear - held_out;
    color[3] = pail_max((alpha[0] + alpha[1] + alpha[2]) / 3, 0);
    return color;
}

static void resolve_stacks(const PailVisibility *visibility, const PailInterpolant *interpolants,
                           PailFloat4 *cells, int stride)
{
    bool has_mattes = false;
    for (int grid = 0; grid < visibility->grid_count; grid++)
        has_mattes |= interpolants[grid].is_matte;
    const PailHit *hits = visibility->hits;
    const unsigned tile_stride = visibility->stride;
    for (const PailHitStack *stack = visibility->stacks, *end = stack + visibility->stack_count; stack < end;
         stack++) {
        const unsigned row = stack->sample / tile_stride, column = stack->sample % tile_stride;
        cells[(size_t)row * stride + column] =
            has_mattes ? composite(interpolants, hits + stack->first, stack->count, true)
                       : composite(interpolants, hits + stack->first, stack->count, false);
    }
}

const PailResolveKernels PAIL_KERNEL(pail_resolve_kernels) = {resolve_opaque, resolve_stacks};
