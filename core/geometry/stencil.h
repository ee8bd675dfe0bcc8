/* Du() and Dv() for grids that are not lattices.
 *
 * Each point takes two differences between its neighbours, and mixes them as its dPdu and dPdv are mixed
 * from the same differences of position. Few shaders ask, so the stencils are found on first use. */
#pragma once

#include "geometry/class.h"

typedef struct {
    uint16_t ahead[2], behind[2];
    float weights[2][2]; /* by axis, then by difference */
} PailStencil;

/* What the struct of such a grid begins with. */
typedef struct {
    PailGrid grid;
    struct PailStencilCache *cache;
} PailStencilGrid;

/* As pail_grid_alloc(), with room for the stencils behind the `extra` bytes. */
void *pail_stencil_grid_alloc(size_t size, const PailGridClass *class, const PailPiece *piece, int count,
                              size_t extra);

/* The `derivative` of a PailGridSource. */
void pail_stencil_derivative(const PailGrid *grid, int axis, const float *channel, float *out);

/* Copies `size` bytes to `*end`, which moves on past them: for filling pail_grid_extra(). */
static inline void *pail_grid_append(char **end, const void *data, size_t size)
{
    void *start = memcpy(*end, data, size);
    *end += size;
    return start;
}
