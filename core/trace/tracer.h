/* Takes batches of rays through a scene. It finds what they hit, and shades nothing.
 *
 * Rays are in the camera's space at shutter open, and may go any way: those that happen to go alike share
 * their walk. A tracer belongs to one thread:
 *
 *     if (pail_tracer_begin(tracer)) {
 *         pail_tracer_intersect(tracer, &batch, active, filter, hits);
 *         ... trace/hit.h, and further rays ...
 *         pail_tracer_end(tracer);
 *     }
 */
#pragma once

#include "trace/ray_scene.h"

/* Only `time` and `detail` are set, to zero. */
PailRayBatch pail_ray_batch_new(PailArena *arena, int stride);

/* Of a hit's distance from the eye, by way of the ray's origin: far enough not to meet the same surface again
 * in a neighbouring triangle. */
#define PAIL_PASSING_STEP 0x1p-19f

/* Makes a ray go on from just beyond a hit. */
void pail_ray_batch_pass(const PailRayBatch *batch, int ray, float distance);

/* Valid until the outermost pail_tracer_end(). */
typedef struct {
    const PailRayInstance *instance; /* NULL for a miss, and then the rest is not set */
    PailRayMesh *mesh;
    int32_t triangle;
    float u, v;
    float distance;
} PailRayHit;

typedef struct {
    enum {
        PAIL_MEET_VISIBLE,     /* all that rays of `kind` see */
        PAIL_MEET_TRANSLUCENT, /* of those, what pail_tracer_occlude() leaves undecided */
        PAIL_MEET_PRIMITIVE,   /* only the one with this `number` */
        PAIL_MEET_OBJECT,      /* the parts of the object of each ray's `owners`, whoever sees them */
        PAIL_MEET_SOLIDS, /* the boundaries of primitive solids, whatever their operations leave of them */
    } meets;
    PailRayKind kind;
    uint64_t number;
    /* NULL, or one for each ray of the batch, in place of the above. */
    const int32_t *kinds;
    const uint64_t *numbers;
    const PailPrimitive *const *owners;
    /* NULL, or for each ray the groups that it meets, as in scene/categories.h, or NULL for all. */
    const char *const *subsets;
    bool culls_backs;    /* of surfaces that have one side, as the camera does */
    bool cuts_out;       /* settles what it can of cut-outs, for a caller that shades the rest unfiltered */
    PailRayGroup *group; /* NULL; or the rays meet only its primitives, in place of the frame's */
} PailRayFilter;

typedef struct {
    PailRayBuilder builder;
    PailArena *scratch; /* a stack, which callers may use too */
    bool met_motion;    /* set when a ray enters the bound of something that moves */
} PailTracer;

/* It adds what it does to `counts`, but for `count` and `hits`, which are the caller's. */
PailTracer *pail_tracer_new(PailRayScene *scene, const PailRayShaders *shaders, PailRayCounts *counts);
void pail_tracer_free(PailTracer *tracer);

/* These nest. The first builds the top level, and is false, with nothing to end, if that is cancelled. */
bool pail_tracer_begin(PailTracer *tracer);
void pail_tracer_end(PailTracer *tracer);

/* Finds the closest hit of each ray for which `active` is all ones; the others miss. */
void pail_tracer_intersect(PailTracer *tracer, const PailRayBatch *batch, const int32_t *active,
                           PailRayFilter filter, PailRayHit *hits);

/* Clears `active` for the rays that something opaque blocks. Sets `undecided` for those of the rest that may
 * meet something else, and clears it otherwise. */
void pail_tracer_occlude(PailTracer *tracer, const PailRayBatch *batch, PailRayFilter filter, int32_t *active,
                         int32_t *undecided);

/* A ray's first hits, in order. */
typedef struct {
    PailRayHit *hits;
    int count, capacity;
    int used; /* the caller's */
} PailNearestHits;

/* Fills the empty lists of the active rays. Hits on solids are among them, even where the next function
 * rejects them. */
void pail_tracer_collect(PailTracer *tracer, const PailRayBatch *batch, const int32_t *active,
                         PailRayFilter filter, PailNearestHits *nearest);

/* Whether a hit on a primitive solid is on the surface of the whole. */
bool pail_tracer_bounds_solid(PailTracer *tracer, const PailRayBatch *batch, int ray, PailRayHit hit);

/* Whether a ray's time can matter. Only after pail_tracer_begin(). */
static inline bool pail_tracer_may_meet_motion(const PailTracer *tracer)
{
    return tracer->builder.scene->group.top_level->may_move;
}
