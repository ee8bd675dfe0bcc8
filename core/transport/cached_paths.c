/* Where paths meet the radiance cache: they end in it, or note their visits while it is being filled. */
#include "transport/wavefront.h"

/* By solid angle. A bounce that is denser would show the cells. */
#define DENSEST_ROUGH_BOUNCE 2.0f

typedef struct {
    int ray, slot;
    PailVec3 weight;
} CacheableHit;

/* An emitter has to be weighed against its light samples, and the light within glass is not that outside it.
 */
static bool is_cacheable(const PailWavefront *wave, int ray, CacheableHit *at, PailCacheQuery *query)
{
    const PailRayQueue *queue = &wave->paths;
    const PailRayInstance *instance = wave->hits[ray].instance;
    const float *least_pdf = PAIL_QUEUE_CHANNEL(queue, PailPaths, least_pdf);
    if (!instance || least_pdf[ray] > DENSEST_ROUGH_BOUNCE || !instance->traits.opaque ||
        instance->traits.may_emit || instance->moves)
        return false;
    const int32_t *slots = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, slot);
    const uint32_t *bounces = PAIL_QUEUE_CHANNEL(queue, PailPaths, bounces);
    at->ray = ray;
    at->slot = slots[ray];
    query->bounces = (int)PAIL_BOUNCE_COUNT(bounces[ray], PAIL_ALL_BOUNCES);
    if (query->bounces > PAIL_MOST_CACHED_BOUNCES || (wave->has_glass && wave->glass[at->slot].count > 0))
        return false;
    query->length = wave->hits[ray].distance;
    query->direction =
        pail_vec3_get(PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, direction), queue->stride, ray);
    query->position =
        pail_vec3_add(pail_vec3_get(PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, origin), queue->stride, ray),
                      pail_vec3_scale(query->direction, query->length));
    at->weight = pail_vec3_multiply(
        pail_vec3_get(PAIL_QUEUE_CHANNEL(queue, PailPaths, throughput), queue->stride, ray),
        pail_vec3_get(PAIL_QUEUE_CHANNEL(queue, PailPaths, onward), queue->stride, ray));
    return true;
}

static void add_cached_light(const PailWavefront *wave, const CacheableHit *at, int cell)
{
    float *colour = wave->results.colour;
    PailVec3 light = pail_vec3_multiply(at->weight, pail_radiance_cache_radiance(wave->cache, cell));
    pail_vec3_accumulate(colour, wave->stride, at->slot, light);
    if (wave->outputs)
        pail_path_outputs_add_kinds(wave->outputs, at->slot, PAIL_LIGHT_INDIRECT, light);
    const PailVec3 *groups = pail_radiance_cache_groups(wave->cache, cell);
    for (int group = 0; groups && group < pail_lights_group_count(wave->lights); group++) {
        PailVec3 part = pail_vec3_multiply(at->weight, groups[group]);
        pail_wavefront_add_to_light(wave, at->slot, group, part);
        if (wave->outputs)
            pail_path_outputs_add_group(wave->outputs, at->slot, group, part);
    }
}

void pail_wavefront_end_in_cache(PailWavefront *wave)
{
    PailArena *scratch = wave->service->scratch;
    CacheableHit *cacheable = pail_arena_array(scratch, CacheableHit, wave->paths.count);
    PailCacheQuery *queries = pail_arena_array(scratch, PailCacheQuery, wave->paths.count);
    int *cells = pail_arena_array(scratch, int, wave->paths.count), count = 0;
    for (int ray = 0; ray < wave->paths.count; ray++)
        count += is_cacheable(wave, ray, &cacheable[count], &queries[count]);
    pail_radiance_cache_find(wave->cache, queries, count, cells);
    for (int i = 0; i < count; i++) {
        if (cells[i] < 0)
            continue;
        add_cached_light(wave, &cacheable[i], cells[i]);
        wave->hits[cacheable[i].ray].instance = NULL;
        wave->service->counts->cached++;
    }
}

void pail_wavefront_omit_bounce(PailWavefront *wave)
{
    CacheableHit at;
    PailCacheQuery query;
    for (int ray = 0; ray < wave->paths.count; ray++)
        if (is_cacheable(wave, ray, &at, &query))
            wave->hits[ray].instance = NULL;
}

/* ---- Filling */

/* NULL before the path's first. */
static PailCacheVisit *last_visit(const PailWavefront *wave, int slot)
{
    int count = wave->records[slot].last_visit;
    return count > 0 ? &g_array_index(wave->visits->visits, PailCacheVisit, count - 1) : NULL;
}

static void note_bounces(const PailWavefront *wave)
{
    const int32_t *slots = PAIL_QUEUE_CHANNEL(&wave->paths, PailQueuedRays, slot);
    const float *pdf = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, pdf);
    for (int ray = 0; ray < wave->paths.count; ray++) {
        PailCacheVisit *visit = last_visit(wave, slots[ray]);
        if (visit && visit->bounce == PAIL_VISIT_ENDED)
            visit->bounce =
                pdf[ray] > 0 && pdf[ray] <= DENSEST_ROUGH_BOUNCE ? PAIL_VISIT_ROUGH : PAIL_VISIT_SHARP;
    }
}

void pail_wavefront_note_visits(PailWavefront *wave)
{
    PailCacheVisits *visits = wave->visits;
    PailRayBatch batch = pail_ray_queue_batch(&wave->paths);
    note_bounces(wave);
    for (int ray = 0; ray < wave->paths.count; ray++) {
        CacheableHit at;
        PailCacheQuery query;
        if (!is_cacheable(wave, ray, &at, &query))
            continue;
        PailHitGeometry geometry = pail_hit_geometry(&batch, ray, &wave->hits[ray]);
        float facing = pail_vec3_dot(geometry.normal, query.direction);
        if (facing == 0)
            continue;
        PailCacheVisit visit = {.query = query,
                                .normal = pail_vec3_scale(geometry.normal, facing < 0 ? 1 : -1),
                                .offset = geometry.error + pail_origin_error(geometry.position),
                                .weight = at.weight,
                                .slot = at.slot,
                                .previous = wave->records[at.slot].last_visit - 1,
                                .cell = -1};
        visit.query.position = geometry.position;
        g_array_append_val(visits->visits, visit);
        wave->records[at.slot].last_visit = (int)visits->visits->len;
    }
    g_array_set_size(visits->groups, visits->visits->len * visits->group_count);
}

void pail_wavefront_credit_group(const PailWavefront *wave, int slot, int group, PailVec3 light)
{
    const PailCacheVisits *visits = wave->visits;
    for (int index = wave->records[slot].last_visit - 1; index >= 0 && visits->group_count > 0;) {
        PailVec3 *part = &g_array_index(visits->groups, PailVec3, index * visits->group_count + group);
        *part = pail_vec3_add(*part, light);
        index = g_array_index(visits->visits, PailCacheVisit, index).previous;
    }
}

void pail_wavefront_credit_visits(const PailWavefront *wave, int slot, int group, PailVec3 light)
{
    const PailCacheVisits *visits = wave->visits;
    if (group >= 0)
        pail_wavefront_credit_group(wave, slot, group, light);
    for (int index = wave->records[slot].last_visit - 1; index >= 0;) {
        PailCacheVisit *visit = &g_array_index(visits->visits, PailCacheVisit, index);
        visit->light = pail_vec3_add(visit->light, light);
        index = visit->previous;
    }
}
