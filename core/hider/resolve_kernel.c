#include "hider/resolve.h"

#include "hider/records.h"

enum { TRIANGLE_MASK = (1 << PAIL_TRIANGLE_BITS) - 1 };

/* For each vertex of the triangles of eight samples, its offset in bytes among the values. */
typedef struct {
    _Alignas(PailWide) uint32_t of[3][PAIL_LANES];
} Offsets;

/* What a lattice's faces have in common. */
typedef struct {
    PailWide inverse_row_length;
    PailWideInt corners[4]; /* offsets from the first */
} LatticeSteps;

PAIL_INLINE LatticeSteps lattice_steps(const PailInterpolant *interpolant)
{
    LatticeSteps steps = {.inverse_row_length =
                              pail_wide(1.0f / (float)(2 * MAX(interpolant->row_length, 1)))};
    for (int i = 1; i < 4; i++)
        steps.corners[i] = pail_wide_int(interpolant->faces[0].corners[i] * (int)sizeof(PailFloat4));
    return steps;
}

/* Both are as pail_triangle_vertices(). A lattice has a vertex more than it has faces in each row. */
PAIL_INLINE void find_in_lattice(const LatticeSteps *steps, PailWideInt triangles, PailWideInt offsets[3])
{
    const PailWideInt halves = triangles & TRIANGLE_MASK;
    const PailWideInt rows = pail_wide_to_int(pail_wide_from_int(halves | 1) * steps->inverse_row_length);
    offsets[0] = ((halves >> 1) + rows) * (int)sizeof(PailFloat4);
    offsets[1] = offsets[0] + steps->corners[2];
    offsets[2] = offsets[0] + pail_wide_select_int(pail_wide_equal_int(halves & 1, pail_wide_int(0)),
                                                   steps->corners[1], steps->corners[3]);
}

PAIL_INLINE void find_in_faces(const PailFace *faces, const int32_t *triangles, PailWideInt offsets[3])
{
    typedef uint64_t Faces __attribute__((vector_size(sizeof(PailWide))));
    uint64_t at[PAIL_LANES];
    for (int lane = 0; lane < PAIL_LANES; lane++)
        memcpy(&at[lane], (const uint32_t *)faces + (triangles[lane] & (TRIANGLE_MASK - 1)), sizeof at[lane]);
    const PailWide a = (PailWide)(Faces){at[0], at[1], at[4], at[5]},
                   b = (PailWide)(Faces){at[2], at[3], at[6], at[7]};
    const PailWideInt low = (PailWideInt)__builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14);
    const PailWideInt high = (PailWideInt)__builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
    const PailMask is_first_half = pail_wide_equal_int(pail_wide_load_int(triangles) & 1, pail_wide_int(0));
    offsets[0] = (low & 0xffff) * (int)sizeof(PailFloat4);
    offsets[1] = (high & 0xffff) * (int)sizeof(PailFloat4);
    offsets[2] = (pail_wide_select_int(is_first_half, low, high) >> 16) * (int)sizeof(PailFloat4);
}

/* The two weights of eight samples, which are blended in pairs. Each half of a vector has one sample of every
 * pair, since a shuffle within halves is much cheaper than one across them. */
typedef struct {
    PailWide second, third;
} PairedWeights;

PAIL_INLINE PairedWeights pair_weights(PailWideInt weights)
{
    weights = __builtin_shufflevector(weights, weights, 0, 2, 4, 6, 1, 3, 5, 7);
    return (PairedWeights){pail_wide_from_int(weights & 0xffff),
                           pail_wide_from_int((PailWideInt)((PailWideBits)weights >> 16))};
}

/* `pair` is a constant. */
PAIL_INLINE PailWide of_pair(PailWide weights, int pair)
{
    return pair == 0   ? __builtin_shufflevector(weights, weights, 0, 0, 0, 0, 4, 4, 4, 4)
           : pair == 1 ? __builtin_shufflevector(weights, weights, 1, 1, 1, 1, 5, 5, 5, 5)
           : pair == 2 ? __builtin_shufflevector(weights, weights, 2, 2, 2, 2, 6, 6, 6, 6)
                       : __builtin_shufflevector(weights, weights, 3, 3, 3, 3, 7, 7, 7, 7);
}

/* pail_interpolant_blend() for eight samples of one grid, two to a vector. */
PAIL_INLINE void blend_eight(const char *values, const Offsets *offsets, PailWideInt weights,
                             float weight_scale, PailFloat4 *cells)
{
    const PairedWeights paired = pair_weights(weights);
    const PailWide second = paired.second * weight_scale, third = paired.third * weight_scale;
#pragma GCC unroll 4
    for (int lane = 0; lane < PAIL_LANES; lane += 2) {
        PailWide at[3];
        for (int i = 0; i < 3; i++)
            at[i] = pail_records_pair(*(const PailFloat4 *)(values + offsets->of[i][lane]),
                                      *(const PailFloat4 *)(values + offsets->of[i][lane + 1]));
        pail_wide_store((float *)(cells + lane), at[0] + (at[1] - at[0]) * of_pair(second, lane / 2) +
                                                     (at[2] - at[0]) * of_pair(third, lane / 2));
    }
}

PAIL_INLINE void blend_each(const PailInterpolant *interpolants, const int32_t *triangles,
                            const int32_t *weights, int count, PailFloat4 *cells)
{
    for (int i = 0; i < count; i++) {
        const PailInterpolant *interpolant = &interpolants[(unsigned)pail_triangle_grid(triangles[i])];
        cells[i] = pail_interpolant_blend(interpolant, interpolant->values, triangles[i], weights[i]);
    }
}

/* The same for eight samples of any grids, two to a vector. */
PAIL_INLINE void blend_mixed(const PailInterpolant *interpolants, const int32_t *triangles,
                             PailWideInt weights, PailFloat4 *cells)
{
    const PairedWeights paired = pair_weights(weights);
#pragma GCC unroll 4
    for (int lane = 0; lane < PAIL_LANES; lane += 2) {
        PailFloat4 values[2][3], scales[2];
        for (int k = 0; k < 2; k++) {
            const uint32_t triangle = triangles[lane + k];
            const PailInterpolant *interpolant = &interpolants[triangle >> PAIL_TRIANGLE_BITS];
            uint16_t vertices[3];
            pail_triangle_vertices(interpolant->faces, (int32_t)triangle, vertices);
            for (int i = 0; i < 3; i++)
                values[k][i] = interpolant->values[vertices[i]];
            scales[k] = pail_float4(interpolant->weight_scale);
        }
        const PailWide first = pail_records_pair(values[0][0], values[1][0]),
                       scale = pail_records_pair(scales[0], scales[1]);
        pail_wide_store((float *)(cells + lane), first +
                                                     (pail_records_pair(values[0][1], values[1][1]) - first) *
                                                         (of_pair(paired.second, lane / 2) * scale) +
                                                     (pail_records_pair(values[0][2], values[1][2]) - first) *
                                                         (of_pair(paired.third, lane / 2) * scale));
    }
}

PAIL_INLINE bool all_see(const int32_t *triangles, int grid)
{
    return pail_mask_bits(pail_wide_equal_int(pail_wide_load_int(triangles) >> PAIL_TRIANGLE_BITS,
                                              pail_wide_int(grid))) == (1 << PAIL_LANES) - 1;
}

/* Goes along a row for as long as its samples see one grid, a vector at a time, and returns the column after.
 * All offsets are found first, so that no load waits for them. */
PAIL_INLINE int blend_run(const PailInterpolant *interpolants, const int32_t *triangles,
                          const int32_t *weights, int column, int end, PailFloat4 *cells)
{
    enum { LONGEST = 16 };
    const int grid = pail_triangle_grid(triangles[column]), first = column;
    if (grid == 0) {
        memset(cells + column, 0, PAIL_LANES * sizeof *cells);
        return column + PAIL_LANES;
    }
    const PailInterpolant interpolant = interpolants[grid];
    const LatticeSteps steps = lattice_steps(&interpolant);
    Offsets offsets[LONGEST], *next = offsets;
    end = MIN(end, first + LONGEST * PAIL_LANES);
    do {
        PailWideInt found[3];
        if (interpolant.row_length > 0)
            find_in_lattice(&steps, pail_wide_load_int(triangles + column), found);
        else
            find_in_faces(interpolant.faces, triangles + column, found);
        for (int i = 0; i < 3; i++)
            pail_wide_store_int((int32_t *)next->of[i], found[i]);
        next++;
    } while ((column += PAIL_LANES) < end && all_see(triangles + column, grid));
    next = offsets;
    for (int at = first; at < column; at += PAIL_LANES)
        blend_eight((const char *)interpolant.values, next++, pail_wide_load_int(weights + at),
                    interpolant.weight_scale, cells + at);
    return column;
}

static void resolve_opaque(const PailVisibility *visibility, const PailInterpolant *interpolants,
                           PailFloat4 *cells, int stride)
{
    const int width = pail_rect_width(visibility->cells), end = width & -PAIL_LANES;
    for (int row = 0; row < pail_rect_height(visibility->cells); row++, cells += stride) {
        const int32_t *triangles = visibility->triangle + row * visibility->stride;
        const int32_t *weights = visibility->weights + row * visibility->stride;
        for (int column = 0; column < end;) {
            if (all_see(triangles + column, pail_triangle_grid(triangles[column]))) {
                column = blend_run(interpolants, triangles, weights, column, end, cells);
            } else {
                blend_mixed(interpolants, triangles + column, pail_wide_load_int(weights + column),
                            cells + column);
                column += PAIL_LANES;
            }
        }
        blend_each(interpolants, triangles + end, weights + end, width - end, cells + end);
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

PAIL_INLINE PailFloat4 composite(const PailInterpolant *interpolants, const PailHit *hits, int count)
{
    PailFloat4 color = {0}, held_out = {0}, clear = pail_float4(1);
    for (const PailHit *hit = hits; hit < hits + count; hit++) {
        const PailWide layer = look_up_layer(interpolants, hit);
        PailFloat4 stopped = clear * pail_records_second(layer);
        color += clear * pail_records_first(layer);
        if (interpolants[(unsigned)pail_triangle_grid(hit->triangle)].is_matte)
            held_out += stopped;
        clear -= stopped;
        clear = (PailFloat4)((PailInt4)clear & (clear >= PAIL_LEAST_TRANSMITTANCE));
    }
    PailFloat4 alpha = 1 - clear - held_out;
    color[3] = pail_max((alpha[0] + alpha[1] + alpha[2]) / 3, 0);
    return color;
}

/* The same bits in half the steps, from layers whose alpha is their opacity. */
PAIL_INLINE PailFloat4 composite_grey(const PailFloat4 *layers, int count)
{
    PailFloat4 color = {0}, clear = pail_float4(1);
    for (int i = 0; i < count; i++) {
        color += clear * layers[i];
        clear -= clear * layers[i][3];
        clear = (PailFloat4)((PailInt4)clear & (clear >= PAIL_LEAST_TRANSMITTANCE));
    }
    const PailFloat4 alpha = 1 - clear;
    return __builtin_shufflevector(color, pail_float4_max((alpha + alpha + alpha) / 3, pail_float4(0)), 0, 1,
                                   2, 7);
}

/* Looks up the layers of many stacks in a loop that has no branch to mispredict, so that the processor waits
 * for many vertices at once. */
PAIL_INLINE void look_up_grey(const PailInterpolant *interpolants, const PailHit *hits, int count,
                              PailFloat4 *layers)
{
    for (const PailHit *hit = hits; hit < hits + count; hit++) {
        const PailInterpolant *interpolant = &interpolants[(unsigned)pail_triangle_grid(hit->triangle)];
        *layers++ = pail_interpolant_blend(interpolant, interpolant->values, hit->triangle, hit->weights);
    }
}

static void resolve_stacks(const PailVisibility *visibility, const PailInterpolant *interpolants,
                           PailFloat4 *cells, int stride)
{
    enum { WINDOW = 512 };
    bool is_grey = true;
    for (int grid = 0; grid < visibility->grid_count; grid++)
        is_grey &= interpolants[grid].alpha_is_opacity;
    const PailHit *hits = visibility->hits;
    const double to_row = 1.0 / visibility->stride;
    const int gap = visibility->stride - stride;
    PailFloat4 layers[WINDOW]; /* of the hits from `start` to `end` */
    int start = 0, end = 0;
    for (int index = 0, count = visibility->stack_count; index < count; index++) {
        const PailHitStack stack = visibility->stacks[index];
        PailFloat4 *cell = cells + (stack.sample - gap * (int)((stack.sample + 0.5) * to_row));
        if (!is_grey || stack.count > WINDOW) {
            *cell = composite(interpolants, hits + stack.first, stack.count);
            continue;
        }
        if (stack.first + stack.count > end) {
            start = stack.first;
            end = MIN(start + WINDOW, visibility->hit_count);
            look_up_grey(interpolants, hits + start, end - start, layers);
        }
        *cell = composite_grey(layers + (stack.first - start), stack.count);
    }
}

const PailResolveKernels PAIL_KERNEL(pail_resolve_kernels) = {resolve_opaque, resolve_stacks};
