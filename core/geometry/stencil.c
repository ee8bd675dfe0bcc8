/* Finds each point's neighbours from the faces around it. On a lattice this gives central differences. */
#include "geometry/stencil.h"

#include <stdatomic.h>

enum { STENCILS_ABSENT, STENCILS_BEING_STORED, STENCILS_READY };

struct PailStencilCache {
    atomic_int state;
    PailStencil stencils[];
};

void *pail_stencil_grid_alloc(size_t size, const PailGridClass *class, const PailPiece *piece, int count,
                              size_t extra)
{
    extra = (extra + sizeof(float) - 1) & -sizeof(float);
    PailStencilGrid *grid =
        pail_grid_alloc(size, class, piece, count, extra + sizeof *grid->cache + sizeof(PailStencil) * count);
    grid->cache = (struct PailStencilCache *)((char *)pail_grid_extra(&grid->grid) + extra);
    atomic_init(&grid->cache->state, STENCILS_ABSENT);
    return grid;
}

static PailVec3 difference(const PailStencil *stencil, int which, const float *positions, int stride)
{
    return pail_vec3_sub(pail_vec3_get(positions, stride, stencil->ahead[which]),
                         pail_vec3_get(positions, stride, stencil->behind[which]));
}

/* The squared area between the two differences. */
static float spread(const PailStencil *stencil, const float *positions, int stride)
{
    PailVec3 normal =
        pail_vec3_cross(difference(stencil, 0, positions, stride), difference(stencil, 1, positions, stride));
    return pail_vec3_dot(normal, normal);
}

/* The first face at a point gives the neighbours ahead, and the one most nearly opposite those behind. */
static void choose_neighbours(const PailGrid *grid, const float *positions, PailStencil *stencils)
{
    float spreads[PAIL_GRID_MAX_POINTS];
    for (int i = 0; i < grid->count; i++) {
        stencils[i] = (PailStencil){.ahead = {i, i}, .behind = {i, i}};
        spreads[i] = -1;
    }
    for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
        int count = face->corners[3] == face->corners[2] ? 3 : 4;
        uint16_t points[4];
        for (int i = 0; i < 4; i++)
            points[i] = pail_grid_vertex_point(grid, face->corners[i]);
        for (int previous = count - 2, here = count - 1, next = 0; next < count; next++) {
            int point = points[here];
            PailStencil trial = stencils[point];
            uint16_t *pair = spreads[point] < 0 ? trial.ahead : trial.behind;
            pair[0] = points[next];
            pair[1] = points[previous];
            float trial_spread = spread(&trial, positions, grid->stride);
            if (trial_spread > spreads[point]) {
                spreads[point] = trial_spread;
                stencils[point] = trial;
            }
            previous = here;
            here = next;
        }
    }
}

/* The mix of `a` and `b` that comes closest to `tangent`. Along a thin curve only one of them is any use. */
static void fit(PailVec3 a, PailVec3 b, PailVec3 tangent, float weights[2])
{
    double aa = pail_vec3_dot(a, a), ab = pail_vec3_dot(a, b), bb = pail_vec3_dot(b, b);
    double along_a = pail_vec3_dot(a, tangent), along_b = pail_vec3_dot(b, tangent);
    double determinant = aa * bb - ab * ab;
    if (determinant > 1e-5 * aa * bb) {
        weights[0] = (float)((along_a * bb - along_b * ab) / determinant);
        weights[1] = (float)((along_b * aa - along_a * ab) / determinant);
    } else {
        weights[0] = aa > bb ? (float)(along_a / aa) : 0;
        weights[1] = aa <= bb && bb > 0 ? (float)(along_b / bb) : 0;
    }
}

static void find_stencils(const PailGrid *grid, PailStencil *stencils)
{
    float positions[3 * PAIL_GRID_MAX_POINTS], tangents[3 * PAIL_GRID_MAX_POINTS];
    int stride = grid->stride;
    ((const PailGridClass *)grid->source)->positions(grid, 0, positions);
    choose_neighbours(grid, positions, stencils);
    for (int axis = 0; axis < 2; axis++) {
        grid->source->variable(grid, axis ? PAIL_GRID_DPDV : PAIL_GRID_DPDU, tangents);
        for (int i = 0; i < grid->count; i++)
            fit(difference(&stencils[i], 0, positions, stride),
                difference(&stencils[i], 1, positions, stride), pail_vec3_get(tangents, stride, i),
                stencils[i].weights[axis]);
    }
}

static void apply(const PailGrid *grid, const PailStencil *stencils, int axis, const float *channel,
                  float *out)
{
    for (int i = 0; i < grid->count; i++) {
        const PailStencil *stencil = &stencils[i];
        out[i] = stencil->weights[axis][0] * (channel[stencil->ahead[0]] - channel[stencil->behind[0]]) +
                 stencil->weights[axis][1] * (channel[stencil->ahead[1]] - channel[stencil->behind[1]]);
    }
    pail_grid_pad(grid, out, 1);
}

void pail_stencil_derivative(const PailGrid *grid, int axis, const float *channel, float *out)
{
    struct PailStencilCache *cache = ((const PailStencilGrid *)grid)->cache;
    if (atomic_load(&cache->state) == STENCILS_READY) {
        apply(grid, cache->stencils, axis, channel, out);
        return;
    }
    /* Threads that arrive together each find the same stencils, and the first to finish keeps them. */
    PailStencil stencils[PAIL_GRID_MAX_POINTS];
    find_stencils(grid, stencils);
    apply(grid, stencils, axis, channel, out);
    int expected = STENCILS_ABSENT;
    if (atomic_compare_exchange_strong(&cache->state, &expected, STENCILS_BEING_STORED)) {
        memcpy(cache->stencils, stencils, sizeof *stencils * grid->count);
        atomic_store(&cache->state, STENCILS_READY);
    }
}
