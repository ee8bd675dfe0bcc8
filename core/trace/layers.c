/* See layers.h. */
#include "trace/layers.h"

/* A ray's walks collect this many times more each time, up to the most. */
enum { GROWTH = 5, MOST_HITS = GROWTH * GROWTH * GROWTH };

static void make_room(PailNearestHits *nearest, PailArena *scratch)
{
    if (nearest->capacity < MOST_HITS) {
        nearest->capacity = GROWTH * MAX(nearest->capacity, 1);
        nearest->hits = pail_arena_array(scratch, PailRayHit, nearest->capacity);
    }
    nearest->count = nearest->used = 0;
}

/* False if the ray has to walk on first. */
static bool take_next(PailLayerWalk *walk, int ray, PailRayHit *hit)
{
    PailNearestHits *nearest = &walk->nearest[ray];
    while (nearest->used < nearest->count) {
        const PailRayHit *next = &nearest->hits[nearest->used++];
        if (next->distance <= walk->batch->near[ray])
            continue;
        pail_ray_batch_pass(walk->batch, ray, next->distance);
        if (!next->instance->is_solid || pail_tracer_bounds_solid(walk->tracer, walk->batch, ray, *next)) {
            *hit = *next;
            return true;
        }
    }
    return nearest->count < nearest->capacity;
}

void pail_layer_walk_next(PailLayerWalk *walk, const int32_t *active, PailRayHit *hits)
{
    const PailRayBatch *batch = walk->batch;
    PailArena *scratch = walk->tracer->scratch;
    if (walk->layer++ == 0) {
        pail_tracer_intersect(walk->tracer, batch, active, walk->filter, hits);
        return;
    }
    if (!walk->nearest) {
        walk->nearest = pail_arena_array0(scratch, PailNearestHits, batch->stride);
        walk->wanting = pail_arena_array(scratch, int32_t, batch->stride);
        for (int ray = 0; ray < batch->stride; ray++)
            if (active[ray])
                pail_ray_batch_pass(batch, ray, hits[ray].distance);
    }
    for (int ray = 0; ray < batch->stride; ray++) {
        hits[ray].instance = NULL;
        walk->wanting[ray] = active[ray];
    }
    for (;;) {
        bool any = false;
        for (int ray = 0; ray < batch->stride; ray++) {
            if (walk->wanting[ray] && take_next(walk, ray, &hits[ray]))
                walk->wanting[ray] = 0;
            if (walk->wanting[ray]) {
                make_room(&walk->nearest[ray], scratch);
                any = true;
            }
        }
        if (!any)
            return;
        pail_tracer_collect(walk->tracer, batch, walk->wanting, walk->filter, walk->nearest);
    }
}
