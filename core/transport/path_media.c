/* Cuts rays into stretches and runs their rounds. What happens on a stretch is in path_media_kernel.c. */
#include "transport/path_media.h"

#include "base/hash.h"
#include "transport/optical_depth.h"
#include "transport/sobol.h"

void pail_wavefront_attenuate_light_hits(const PailWavefront *wave, int first, const PailLightHits *hits,
                                         PailWide3 *light)
{
    float far[PAIL_LANES], channels[3 * PAIL_LANES], origin[3 * PAIL_LANES], direction[3 * PAIL_LANES];
    int32_t active[PAIL_LANES];
    PailMediaRays rays = wave->media_rays;
    const PailRayBatch *all = &wave->media_rays.batch;
    PailWide start = wave->layer == 0 ? pail_wide(0) : pail_wide_load(all->near + first);
    pail_wide_store(far,
                    pail_wide_select(hits->is_beyond, pail_wide(PAIL_RAY_FARTHEST), start + hits->length));
    pail_wide_store_int(active, hits->found);
    pail_wide3_store(origin, PAIL_LANES, 0, pail_wide3_load(all->origin, all->stride, first));
    pail_wide3_store(direction, PAIL_LANES, 0, pail_wide3_load(all->direction, all->stride, first));
    rays.batch = (PailRayBatch){
        PAIL_LANES, origin, direction, all->near + first, far, all->time + first, all->detail + first};
    rays.active = active;
    rays.kinds += first;
    rays.keys += first;
    rays.samples += first;
    rays.spans += first;
    rays.tracked = rays.tracked ? rays.tracked + first : NULL;
    rays.salt = ~rays.salt;
    pail_wide3_store(channels, PAIL_LANES, 0, *light);
    pail_media_transmit(&rays, channels);
    *light = pail_wide3_load(channels, PAIL_LANES, 0);
}

/* ---- Stretches */

/* A ray that escapes was in no closed glass. */
static PailVec3 absorption_of_glass(const PailWavefront *wave, int ray)
{
    const int32_t *slots = PAIL_QUEUE_CHANNEL(&wave->paths, PailQueuedRays, slot);
    bool ends = wave->hits[ray].instance || (wave->depth == 0 && wave->camera->only_media);
    return wave->has_glass && ends ? pail_glass_stack_absorption(&wave->glass[slots[ray]]) : (PailVec3){0};
}

/* Glass that holds no other medium only absorbs, so it needs no round. */
static void cross_plain_glass(const PailWavefront *wave)
{
    const PailRayQueue *queue = &wave->paths;
    const PailRayBatch batch = pail_ray_queue_batch(queue);
    const PailMediumSpans *spans = wave->media_rays.spans;
    float *throughput = PAIL_QUEUE_CHANNEL(queue, PailPaths, throughput);
    for (int first = 0; first < queue->count; first += PAIL_LANES) {
        PailWide3 depth = {0};
        for (int ray = first; ray < MIN(first + PAIL_LANES, queue->count); ray++) {
            float end = wave->hits[ray].instance ? wave->hits[ray].distance : batch.far[ray];
            if (!spans || spans[ray].count == 0)
                pail_wide3_set_lane(&depth, ray - first,
                                    pail_vec3_scale(absorption_of_glass(wave, ray), end - batch.near[ray]));
        }
        if (pail_mask_any(has_colour(depth)))
            pail_wide3_store(
                throughput, queue->stride, first,
                product(pail_wide3_load(throughput, queue->stride, first), transmittance(depth)));
    }
}

static bool scatters(const PailMedium *medium)
{
    return medium->value.scattering.x + medium->value.scattering.y + medium->value.scattering.z > 0;
}

static bool scatter_alike(const PailMedium *a, const PailMedium *b)
{
    const PailPhase *first = &a->value.phase, *second = &b->value.phase;
    return first->forward == second->forward && first->backward == second->backward &&
           first->backward_share == second->backward_share &&
           a->primitive->attributes->lights == b->primitive->attributes->lights;
}

static void add_medium(PailPathStretch *sum, const PailMedium *medium)
{
    sum->sum.scattering = pail_vec3_add(sum->sum.scattering, medium->value.scattering);
    sum->sum.absorption = pail_vec3_add(sum->sum.absorption, medium->value.absorption);
    sum->sum.emission = pail_vec3_add(sum->sum.emission, medium->value.emission);
    if (!sum->medium || (scatters(medium) && !scatters(sum->medium)))
        sum->medium = medium;
    else if (scatters(medium))
        sum->is_mixed |= !scatter_alike(sum->medium, medium);
}

/* The one that starts at `from`, or after the empty space that does. Returns whether any of its media vary.
 */
static bool find_stretch(const PailWavefront *wave, int ray, float from, PailPathStretch *found)
{
    PailMediumSpans spans = wave->media_rays.spans[ray];
    PailVec3 absorption = absorption_of_glass(wave, ray);
    bool absorbs = absorption.x + absorption.y + absorption.z > 0, varies = false;
    float end = wave->media_rays.batch.far[ray], start = absorbs ? from : end,
          last_end = absorbs ? end : from;
    for (const PailMediumSpan *span = spans.items; span < spans.items + spans.count; span++) {
        if (span->end > from)
            start = pail_min(pail_max(span->start, from), start);
        last_end = pail_max(span->end, last_end);
    }
    for (const PailMediumSpan *span = spans.items; span < spans.items + spans.count; span++)
        if (span->end > start)
            end = pail_min(span->start > start ? span->start : span->end, end);
    *found = (PailPathStretch){.stretch = {.ray = ray, .start = start, .end = end, .absorption = absorption},
                               .sum.absorption = absorption,
                               .is_last = !(end < last_end)};
    for (const PailMediumSpan *span = spans.items; span < spans.items + spans.count; span++) {
        if (pail_span_covers(span, &found->stretch)) {
            add_medium(found, span->medium);
            varies |= span->medium->varies;
        }
    }
    return varies;
}

static void track(const PailWavefront *wave, int round, PailPathStretch *const *varying, int count)
{
    PailArena *scratch = wave->service->scratch;
    const float *throughput = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, throughput);
    PailMediaRays rays = wave->media_rays;
    rays.salt = pail_hash_pair(rays.salt, round);
    PailStretch *stretches = pail_arena_array(scratch, PailStretch, count);
    PailTrackedStretch *tracked = pail_arena_array(scratch, PailTrackedStretch, count);
    for (int first = 0; first < count; first += PAIL_LANES) {
        PailWideBits keys = {0};
        PailWideInt samples = {0};
        for (int lane = 0; lane < MIN(count - first, PAIL_LANES); lane++) {
            keys[lane] = ~rays.keys[varying[first + lane]->stretch.ray];
            samples[lane] = rays.samples[varying[first + lane]->stretch.ray];
        }
        PailWide random = pail_sobol_point(keys, rays.salt, samples).u;
        for (int i = first; i < MIN(count, first + PAIL_LANES); i++) {
            stretches[i] = varying[i]->stretch;
            stretches[i].throughput = pail_vec3_get(throughput, wave->paths.stride, stretches[i].ray);
            stretches[i].random = random[i - first];
            varying[i]->tracked = &tracked[i];
        }
    }
    pail_heterogeneous_track(&rays, stretches, count, tracked);
}

/* Most rays that meet a medium which varies meet no other. The lights beyond it and the first round then
 * share one march. */
static void track_lone_spans(PailWavefront *wave)
{
    PailArena *scratch = wave->service->scratch;
    PailPathStretch **varying = pail_arena_array(scratch, PailPathStretch *, wave->paths.count);
    int count = 0;
    for (int ray = 0; ray < wave->paths.count; ray++) {
        PailMediumSpans spans = wave->media_rays.spans[ray];
        if (spans.count != 1 || !spans.items->medium->varies ||
            pail_vec3_length(absorption_of_glass(wave, ray)) > 0)
            continue;
        varying[count] = pail_arena_array(scratch, PailPathStretch, 1);
        count += find_stretch(wave, ray, wave->media_rays.batch.near[ray], varying[count]);
    }
    if (count == 0)
        return;
    track(wave, 0, varying, count);
    const PailTrackedStretch **tracked =
        pail_arena_array0(scratch, const PailTrackedStretch *, wave->paths.stride);
    for (int i = 0; i < count; i++)
        tracked[varying[i]->stretch.ray] = varying[i]->tracked;
    wave->media_rays.tracked = tracked;
}

void pail_wavefront_find_media(PailWavefront *wave)
{
    const PailRayQueue *queue = &wave->paths;
    PailMediaRays *rays = &wave->media_rays;
    rays->spans = NULL;
    if (!wave->media || (wave->depth > 0 && wave->camera && wave->camera->unobstructed))
        return;
    *rays = (PailMediaRays){.service = wave->service,
                            .batch = pail_ray_queue_batch(queue),
                            .active = pail_wavefront_activate(wave, queue),
                            .kinds = PAIL_QUEUE_CHANNEL(queue, PailPaths, kind),
                            .keys = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, key),
                            .samples = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, sample),
                            .salt = pail_hash_pair(wave->depth, wave->layer)};
    rays->batch.far = pail_arena_copy(wave->service->scratch, rays->batch.far, queue->stride * sizeof(float));
    for (int ray = 0; ray < queue->count; ray++)
        if (wave->hits[ray].instance)
            rays->batch.far[ray] = wave->hits[ray].distance;
    if (!pail_media_find_spans(wave->media, rays))
        rays->spans = NULL;
    else if (wave->depth > 0)
        track_lone_spans(wave);
}

/* ---- Rounds */

/* Takes the `rays` over their next stretches, and returns how many are left in the list. */
static int run_round(PailWavefront *wave, PailMediaRound *round, int *rays)
{
    PailArena *scratch = wave->service->scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    PailPathStretch *stretches = pail_arena_array(scratch, PailPathStretch, round->count);
    PailPathStretch **varying = pail_arena_array(scratch, PailPathStretch *, round->count);
    int varying_count = 0, left = 0;
    for (int i = 0; i < round->count; i++) {
        if (!find_stretch(wave, rays[i], round->crossings[rays[i]].distance, &stretches[i]))
            continue;
        stretches[i].tracked = wave->media_rays.tracked ? wave->media_rays.tracked[rays[i]] : NULL;
        if (!stretches[i].tracked)
            varying[varying_count++] = &stretches[i];
    }
    if (varying_count > 0)
        track(wave, round->number, varying, varying_count);
    round->stretches = stretches;
    PAIL_KERNEL_CHOOSE(pail_path_kernels)->cross_media(wave, round, rays);
    /* A slot has room for only one light sample. */
    if (round->into->shadows.count > 0)
        pail_wavefront_light_vertices(round->into);
    const float *throughput = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, throughput);
    for (int i = 0; i < round->count; i++) {
        PailVec3 light = pail_vec3_get(throughput, wave->paths.stride, rays[i]);
        round->crossings[rays[i]].distance = stretches[i].stretch.end;
        if (!stretches[i].is_last && light.x + light.y + light.z > 0)
            rays[left++] = rays[i];
    }
    pail_arena_rewind(scratch, mark);
    return left;
}

/* The paths that are left stand for those that have scattered too. */
static void settle_survivors(PailWavefront *wave, const PailPathCrossing *crossings)
{
    float *throughput = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, throughput);
    for (int ray = 0; ray < wave->paths.count; ray++) {
        PailVec3 light = pail_vec3_get(throughput, wave->paths.stride, ray);
        if (crossings[ray].has_scattered || !(light.x + light.y + light.z > 0))
            wave->hits[ray].instance = NULL;
        else
            pail_vec3_set(throughput, wave->paths.stride, ray,
                          pail_vec3_scale(light, 1 / crossings[ray].survival));
    }
}

/* It has no paths yet, and adds to the same results. */
static PailWavefront branch_off(const PailWavefront *wave)
{
    PailArena *scratch = wave->service->scratch;
    PailWavefront branch = *wave;
    pail_wavefront_allocate(&branch);
    if (wave->has_glass)
        memcpy(branch.glass, wave->glass, wave->stride * sizeof *wave->glass);
    if (wave->outputs) {
        branch.outputs = pail_arena_copy(scratch, wave->outputs, sizeof *wave->outputs);
        branch.outputs->starts_in_medium = true;
    }
    return branch;
}

static void run_rounds(PailWavefront *wave, PailWavefront *into)
{
    PailArena *scratch = wave->service->scratch;
    PailMediaRound round = {.into = into,
                            .crossings = pail_arena_array(scratch, PailPathCrossing, wave->paths.count)};
    int *rays = pail_arena_array(scratch, int, wave->paths.count);
    for (int ray = 0; ray < wave->paths.count; ray++) {
        round.crossings[ray] =
            (PailPathCrossing){.distance = wave->media_rays.batch.near[ray], .survival = 1};
        if (wave->media_rays.spans[ray].count > 0)
            rays[round.count++] = ray;
    }
    for (; round.count > 0 && !pail_ray_service_is_cancelled(wave->service); round.number++)
        round.count = run_round(wave, &round, rays);
    if (into == wave)
        settle_survivors(wave, round.crossings);
}

void pail_wavefront_cross_media(PailWavefront *wave)
{
    if (wave->has_glass)
        cross_plain_glass(wave);
    if (!wave->media_rays.spans)
        return;
    if (wave->depth > 0) {
        run_rounds(wave, wave);
        return;
    }
    PailArenaMark mark = pail_arena_mark(wave->service->scratch);
    PailWavefront branch = branch_off(wave);
    if (wave->recorder)
        pail_path_recorder_branch_off(wave);
    run_rounds(wave, &branch);
    pail_wavefront_follow(&branch);
    if (wave->recorder)
        pail_path_recorder_end_branch(&branch);
    pail_arena_rewind(wave->service->scratch, mark);
}

/* ---- The rays of shaders */

void pail_integrator_cross_media(void *integrator, const PailMediaQuery *query, float *colour, float *clear)
{
    PailArena *scratch = query->service->scratch;
    const int stride = query->batch.stride;
    PailArenaMark mark = pail_arena_mark(scratch);
    uint32_t *keys = pail_arena_array(scratch, uint32_t, stride);
    int32_t *samples = pail_arena_array0(scratch, int32_t, stride);
    float *width = pail_arena_array(scratch, float, stride),
          *spread = pail_arena_array(scratch, float, stride);
    PailRayBatch batch = query->batch;
    batch.far = pail_arena_array(scratch, float, stride);
    for (int ray = 0; ray < stride; ray++) {
        keys[ray] = (uint32_t)pail_hash_child(query->key, query->keys ? query->keys[ray] : (uint32_t)ray);
        width[ray] = query->width[ray % query->span];
        spread[ray] = query->spread[ray % query->span];
        batch.far[ray] = query->active[ray] ? query->batch.far[ray] : 0;
        pail_vec3_set(clear, stride, ray, pail_vec3(1, 1, 1));
    }
    if (colour) {
        PailCameraResults results = pail_camera_results_new(scratch, stride);
        results.colour = colour;
        results.transmittance = clear;
        pail_integrator_trace_camera(integrator,
                                     &(PailCameraRays){stride, batch, keys, samples, width, spread,
                                                       .only_media = true, .arrival = query->arrival},
                                     &results);
    } else {
        PailMediaRays rays = {query->service,     batch,
                              query->active,      .keys = keys,
                              .samples = samples, .subsets = query->subsets};
        if (pail_media_find_spans(pail_integrator_media(integrator), &rays))
            pail_media_transmit(&rays, clear);
    }
    pail_arena_rewind(scratch, mark);
}
