/* Gives each sample its colour and depth, from what it sees and the colours of the shaded grids. */
#pragma once

#include "hider/film.h"
#include "hider/visibility.h"

/* Writes the layers that `film` has over the tile's cells. Every grid that is seen is shaded, except that a
 * depth pass may leave those that are proven opaque. A tile that sees nothing may leave the film blank. */
void pail_resolve(const PailVisibility *visibility, const PailFrame *frame, const PailPatterns *patterns,
                  PailArena *scratch, PailFilm *film);

/* One layer of one grid, laid out for the inner loops. */
typedef struct {
    const PailFace *faces;
    const PailFloat4 *values;
    const PailFloat4 *opacities;
    float weight_scale; /* 0 for constant shading, which takes a micropolygon's first vertex */
    uint8_t row_length; /* as the grid's */
    bool is_matte;
    bool alpha_is_opacity; /* the fourth number of `values` is every channel's opacity */
} PailInterpolant;

PailInterpolant pail_interpolant_new(const PailRasterGrid *grid, int layer);

/* Which slice of the shutter gives the grid's colours at a time of pail_patterns_time(). */
static inline int pail_raster_grid_slice_at(const PailRasterGrid *grid, int time)
{
    return pail_raster_grid_is_shaded(grid) && grid->later_colors ? time * grid->slice_count >> 16 : 0;
}

/* As pail_interpolant_new(), in one slice. */
PailInterpolant pail_interpolant_for_slice(const PailRasterGrid *grid, const PailOptions *options, int layer,
                                           int slice);

PAIL_INLINE PailFloat4 pail_interpolant_blend(const PailInterpolant *interpolant, const PailFloat4 *values,
                                              int32_t triangle, int32_t weights)
{
    typedef uint16_t Halves __attribute__((vector_size(sizeof(PailInt4))));
    uint16_t vertices[3];
    pail_triangle_vertices(interpolant->faces, triangle, vertices);
    const Halves halves = (Halves)(PailInt4){weights};
    const PailInt4 both = (PailInt4)__builtin_shufflevector(halves, (Halves){0}, 0, 8, 1, 9, 2, 10, 3, 11);
    PailFloat4 parts = __builtin_convertvector(both, PailFloat4) * interpolant->weight_scale;
    PailFloat4 first = values[vertices[0]];
    return first + (values[vertices[1]] - first) * parts[0] + (values[vertices[2]] - first) * parts[1];
}

PAIL_INLINE PailFloat4 pail_interpolant_opacity(const PailInterpolant *interpolant, PailHit hit)
{
    return pail_interpolant_blend(interpolant, interpolant->opacities, hit.triangle, hit.weights);
}

typedef struct {
    /* `interpolants` has one for each of the tile's grids. `cells` is the tile's first, in rows of `stride`.
     */
    void (*opaque)(const PailVisibility *visibility, const PailInterpolant *interpolants, PailFloat4 *cells,
                   int stride);
    void (*stacks)(const PailVisibility *visibility, const PailInterpolant *interpolants, PailFloat4 *cells,
                   int stride);
} PailResolveKernels;

PAIL_KERNEL_DECLARE(const PailResolveKernels, pail_resolve_kernels);
