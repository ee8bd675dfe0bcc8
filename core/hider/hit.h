/* Where a sample meets a micropolygon. Colours are looked up only when the tile is resolved. */
#pragma once

#include "hider/raster_grid.h"

enum {
    PAIL_TRIANGLE_BITS = 12,
    PAIL_MAX_TILE_GRIDS = 1 << (31 - PAIL_TRIANGLE_BITS),
    PAIL_WEIGHT_ONE = 1 << 15,
    PAIL_NO_TRIANGLE = 0, /* a tile numbers its grids from 1 */
};

G_STATIC_ASSERT(2 * PAIL_GRID_MAX_FACES <= 1 << PAIL_TRIANGLE_BITS);

typedef struct {
    float depth;
    int32_t triangle; /* the grid's number in the tile, then its face, then one bit for which half */
    int32_t weights;  /* of the second and the third vertex, in 16 bits each */
} PailHit;

static inline int32_t pail_triangle_id(int grid, int face)
{
    return grid << PAIL_TRIANGLE_BITS | face << 1;
}

static inline int pail_triangle_grid(int32_t triangle)
{
    return triangle >> PAIL_TRIANGLE_BITS;
}

static inline int pail_triangle_face(int32_t triangle)
{
    return (triangle & ((1 << PAIL_TRIANGLE_BITS) - 1)) >> 1;
}

/* The ends of the diagonal come first. */
static inline void pail_triangle_vertices(const PailFace *faces, int32_t triangle, uint16_t vertices[3])
{
    /* Indices that an address can scale by itself. */
    const size_t half = triangle & ((1 << PAIL_TRIANGLE_BITS) - 1),
                 face = triangle & ((1 << PAIL_TRIANGLE_BITS) - 2);
    const uint16_t *corners = (const uint16_t *)faces;
    vertices[0] = corners[2 * face];
    vertices[1] = corners[2 * face + 2];
    vertices[2] = corners[2 * half + 1];
}

/* Whether `a` lies before `b`. Ties in depth fall to the primitive's number, the split path and the face,
 * never to the order in which the hits were found. */
static inline bool pail_hit_precedes(PailRasterGrid *const *grids, PailHit a, PailHit b)
{
    if (G_LIKELY(a.depth != b.depth) || b.triangle == PAIL_NO_TRIANGLE)
        return a.depth < b.depth;
    const PailRasterGrid *first = grids[pail_triangle_grid(a.triangle)];
    const PailRasterGrid *second = grids[pail_triangle_grid(b.triangle)];
    if (first->primitive->number != second->primitive->number)
        return first->primitive->number < second->primitive->number;
    return first == second ? a.triangle < b.triangle : first->key < second->key;
}
