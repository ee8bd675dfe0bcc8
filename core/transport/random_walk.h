/* Random walks through a uniform medium that fills an object, from just under its surface to where they
 * leave.
 *
 * All the walks of a wavefront take a step together, and those that go on are packed into full vectors again.
 * One channel of each sets the length of its steps, and the others share in it by the balance heuristic over
 * the whole walk (Wilkie and others, 2014). */
#pragma once

#include "shading/ray_service.h"
#include "trace/hit.h"
#include "transport/path_queue.h"

/* Light that spreads under a surface by less than this share of a ray's width is diffuse. */
#define PAIL_LEAST_WALK_RADIUS 0.125f

/* Eight walks. They start like a PailQueuedRays, so the tracer reads their queue as it is. */
typedef struct {
    PailWide3 origin, direction;
    PailWide near, far, time, detail;
    PailWide length;  /* of this step, unless it meets the surface */
    PailWideInt walk; /* the place of its PailRandomWalk */
    PailWideBits random;
    PailWideInt steps;
    PailWideInt channel;  /* that sets the lengths */
    PailWide3 extinction; /* halvings of the light for each unit of length */
    PailWide3 loss;       /* the share that a collision absorbs */
    PailWide anisotropy;
    PailWide3 kept;  /* of the light so far, over the chance of surviving roulette */
    PailWide3 blame; /* the chance that each channel is the one that has led here; they sum to 1 */
} PailWalkers;

G_STATIC_ASSERT(offsetof(PailWalkers, detail) == offsetof(PailQueuedRays, detail));

/* A place on an object's triangles. */
typedef struct {
    PailVec3 position;
    PailVec3 normal; /* of the face, away from the medium */
    float offset;    /* how far off it a ray has to start */
} PailRandomWalkEnd;

typedef struct {
    const PailPrimitive *primitive; /* that it enters by */
    PailRandomWalkEnd entry, exit;
    bool enters_back; /* the medium is on the side of Ng */
    bool shades_exit; /* the caller's */
    PailRayHit hit;   /* of the exit; without an instance if the walk was absorbed */
    PailSurfacePoint point;
    PailVec3 weight; /* to be divided by the first `blame` */
} PailRandomWalk;

#define pail_walkers_snap PAIL_KERNEL(pail_walkers_snap)
#define pail_walkers_run PAIL_KERNEL(pail_walkers_run)

/* For entries that are only within their offset of the rays' triangles: puts the walkers just under those. */
void pail_walkers_snap(PailRayService *service, PailRayQueue *walkers, const PailRandomWalk *walks);

/* Empties the queue, and completes the walks. The `length` of each first step is a random number in [0, 1).
 */
void pail_walkers_run(PailRayService *service, PailRayQueue *walkers, PailRandomWalk *walks);
