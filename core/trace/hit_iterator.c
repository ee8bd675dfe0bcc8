/* See hit_iterator.h. */
#include "trace/hit_iterator.h"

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
static bool take_next(PailHitIterator *iterator, int ray, PailRayHit *hit)
{
    PailNearestHits *nearest = &iterator->nearest[ray];
    while (nearest->used < nearest->count) {
        const PailRayHit *next = &nearest->hits[nearest->used++];
        if (next->distance <= iterator->batch->near[ray])
            continue;
        pail_ray_batch_pass(iterator->batch, ray, next->distance);
        if (!next->instance->is_solid ||
            pail_tracer_bounds_solid(iterator->tracer, iterator->batch, ray, *next)) {
            *hit = *next;
            return true;
        }
    }
    return nearest->count < nearest->capacity;
}

void pail_hit_iterator_next(PailHitIterator *iterator, const int32_t *active, PailRayHit *hits)
{
    const PailRayBatch *batch = iterator->batch;
    PailArena *scratch = iterator->tracer->scratch;
    if (iterator->layer++ == 0) {
        pail_tracer_intersect(iterator->tracer, batch, active, iterator->filter, hits);
        return;
    }
    if (!iterator->nearest) {
        iterator->nearest = pail_arena_array0(scratch, PailNearestHits, batch->stride);
        iterator->wanting = pail_arena_array(scratch, int32_t, batch->stride);
        for (int ray = 0; ray < batch->stride; ray++)
            if (active[ray])
                pail_ray_batch_pass(batch, ray, hits[ray].distance);
    }
    for (int ray = 0; ray < batch->stride; ray++) {
        hits[ray].instance = NULL;
        iterator->wanting[ray] = active[ray];
    }
    for (;;) {
        bool any = false;
        for (int ray = 0; ray < batch->stride; ray++) {
            if (iterator->wanting[ray] && take_next(iterator, ray, &hits[ray]))
                iterator->wanting[ray] = 0;
            if (iterator->wanting[ray]) {
                make_room(&iterator->nearest[ray], scratch);
                any = true;
            }
        }
        if (!any)
            return;
        pail_tracer_collect(iterator->tracer, batch, iterator->wanting, iterator->filter, iterator->nearest);
    }
}
