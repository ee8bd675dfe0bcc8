/* Shades the hits of a batch of rays. Those of one material become a grid, whatever primitives they are on,
 * and go through the ordinary machine.
 *
 * Hits have no neighbours, so for shaders that take derivatives two more points follow for each, a ray's
 * width away along u and v:
 *
 *     [ hits | a step along u from each | a step along v from each | padding ]
 *
 * The hits' own values are the same with or without these. After a rough bounce, texture() needs none: its
 * footprint comes from the ray's cone. */
#pragma once

#include "shading/ray_service.h"
#include "shading/scattering.h"
#include "trace/hit.h"

typedef struct {
    PailGrid grid; /* its primitive is that of the first hit, or a copy */
    PailRayArrival arrival;
    int hit_count;
    bool displaced, moves;
    /* A cut-out's maps are not filtered, as the tracer has settled other hits by their very place, and since
     * the colour of clear texels would bleed in. */
    bool sharp;
    bool is_coned;           /* texture() takes pail_hit_grid_footprints() in place of derivatives */
    bool *lacked_neighbours; /* set when a derivative is asked of a grid that has only its hits */
    PailSurfacePoint *points;
    const int *rays;            /* each hit's place in its batch */
    int varying_argument_count; /* of the surface's, which come first among the primvars of the grid's shape
                                 */

    /* Three channels each. */
    float *incident;
    float *surface; /* P on the triangles, which differs from the grid's until it is displaced */
    float *face_normal;
    float *motion, *moved_normal; /* at each ray's time */
    float *normal;                /* N; read it through pail_hit_grid_normals() */
    bool *has_normal;

    float *error; /* as in PailHitGeometry */
    float *width; /* of the ray where it hit */
    float *time, *detail;
    float *footprint; /* read it through pail_hit_grid_footprints() */
    bool *has_footprint;
    float *steps[2]; /* du and dv; NULL without neighbours */
} PailHitGrid;

/* NULL for a grid that the camera sees. */
static inline const PailHitGrid *pail_grid_as_hits(const PailGrid *grid)
{
    return grid->arrival ? (const PailHitGrid *)grid : NULL;
}

/* A grid of points that lie on no surface, in `arena`. */
void pail_hit_grid_of_points(PailHitGrid *hits, const PailLightPoints *points, PailArena *arena);

/* N before any shader, found once however often it is asked for. */
const float *pail_hit_grid_normals(const PailHitGrid *hits);

/* One channel: the width of a texture lookup, in s and t. */
const float *pail_hit_grid_footprints(const PailHitGrid *hits);

/* The points of any grid, less the neighbours of hits. */
static inline int pail_grid_own_point_count(const PailGrid *grid)
{
    return grid->arrival ? pail_grid_as_hits(grid)->hit_count : grid->count;
}

/* A batch's hits, and how to shade them. */
typedef struct {
    PailRayGoal wanted;
    const PailRayBatch *batch;
    const PailRayHit *hits;
    int span;                    /* the batch's rays for each sample; they repeat the points that cast them */
    const float *width, *spread; /* for each of those points: a ray is width + spread * distance wide */
    PailRayArrival arrival;      /* but for `incident` */
    uint64_t key;
    const uint32_t *keys;    /* NULL, or for each ray the key of its hit; see PailRayArrival */
    float *colour, *opacity; /* the results: three channels each, of the batch's stride */
    void (*visit)(void *user, const PailRayHitGroup *hits); /* NULL, or as in PailRayQuery */
    /* For PAIL_FIND_LOBES, in place of the results. Each hit comes once, with its ray in `rays`. */
    void (*scatter)(void *user, const PailHitGrid *hits, const PailShadedLobes *lobes, const int *rays);
    void *user;
    /* NULL; or for PAIL_FIND_OPACITY, each ray's distance to the last face of glass that it passed, or 0. A
     * face by which it leaves glass then also holds back what that has absorbed. */
    float *last_glass;
    bool cuts_out; /* as in the PailRayFilter that found the hits */
} PailHitShading;

/* Writes Ci and Oi for each ray with a hit. What the query does not want may be zero. */
void pail_shade_hits(PailRayService *service, const PailHitShading *shading);
