/* Follows rays through surface after surface. It gives what pail_tracer_intersect() would, called again after
 * each pail_ray_batch_pass(), but a ray that keeps going collects more and more hits in one walk. Among long
 * thin things such as hair each walk meets most boxes, so one for each layer would take quadratic time. */
#pragma once

#include "trace/tracer.h"

typedef struct {
    PailTracer *tracer;
    const PailRayBatch *batch;
    PailRayFilter filter;
    int layer;
    /* By ray, from the second layer on, in the tracer's scratch. */
    PailNearestHits *nearest;
    int32_t *wanting;
} PailHitIterator;

static inline PailHitIterator pail_hit_iterator(PailTracer *tracer, const PailRayBatch *batch,
                                                PailRayFilter filter)
{
    return (PailHitIterator){tracer, batch, .filter = filter};
}

/* Replaces the hit of each active ray with its next, and changes its `near`. The others miss, and must stay
 * inactive. */
void pail_hit_iterator_next(PailHitIterator *iterator, const int32_t *active, PailRayHit *hits);
