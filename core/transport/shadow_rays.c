/* Finds how much of each light sample arrives: through what is transparent, from emitters that vary. */
#include "base/hash.h"
#include "shading/terminator.h"
#include "trace/hit_iterator.h"
#include "transport/wavefront.h"

/* A ray from below its face may leave its mesh through a face that looks much the same way, and is blocked
 * otherwise: the far side of a wall is no such face. */
static void leave_own_meshes(PailWavefront *wave, const PailRayBatch *batch)
{
    const PailRayQueue *queue = &wave->shadows;
    const int32_t *below_face = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, below_face);
    if (!memchr(below_face, 0xff, sizeof(int32_t) * queue->count))
        return;
    const int32_t *slots = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, slot);
    const float *width = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, width);
    int32_t *wanted = pail_arena_array0(wave->service->scratch, int32_t, queue->stride);
    PailOwnFace *faces = pail_arena_array(wave->service->scratch, PailOwnFace, queue->stride);
    memcpy(wanted, below_face, sizeof(int32_t) * queue->count);
    for (int ray = 0; ray < queue->count; ray++) {
        const PailPathRecord *record = &wave->records[slots[ray]];
        if (wanted[ray])
            faces[ray] = (PailOwnFace){record->own, record->own_normal, record->own_offset, width[ray]};
    }
    pail_rays_pass_terminator(wave->service->tracer, batch, wanted, faces, PAIL_RAY_TRANSMISSION,
                              PAIL_SAME_CURVE);
}

/* Multiplies a ray's weight by what its hit lets through, and returns the most of that in any channel. */
static inline float attenuate(float *weight, const float *opacity, int stride, int ray)
{
    float most = 0;
    for (int at = ray; at < 3 * stride; at += stride) {
        float passed = 1 - pail_clamp(opacity[at], 0, 1);
        weight[at] *= passed;
        most = pail_max(most, passed);
    }
    return most;
}

/* Attenuates the `undecided` rays layer by layer, and clears `active` for those of which nothing is left. */
static void look_through_layers(PailWavefront *wave, const char *const *subsets, int32_t *undecided,
                                int32_t *active, float *last_glass)
{
    const PailRayQueue *queue = &wave->shadows;
    PailArena *scratch = wave->service->scratch;
    int stride = queue->stride, count = 0;
    int *rays = pail_arena_array(scratch, int, stride);
    for (int ray = 0; ray < queue->count; ray++)
        if (undecided[ray])
            rays[count++] = ray;
    if (count == 0)
        return;
    PailRayBatch batch = pail_ray_queue_batch(queue);
    PailRayHit *hits = pail_arena_array(scratch, PailRayHit, stride);
    PailHitShading shading = pail_wavefront_shading(wave, queue, &batch, hits);
    shading.wanted = PAIL_FIND_OPACITY;
    shading.last_glass = last_glass;
    shading.arrival.kind = PAIL_RAY_TRANSMISSION;
    shading.arrival.depths[PAIL_RAY_TRANSMISSION]++;
    shading.colour = pail_arena_array(scratch, float, 3 * stride);
    shading.opacity = pail_arena_array(scratch, float, 3 * stride);
    float *weight = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, weight);
    float *left = pail_arena_array(scratch, float, stride);
    for (int i = 0; i < count; i++)
        left[rays[i]] = 1;

    PailRayFilter filter = {PAIL_MEET_TRANSLUCENT, .kind = PAIL_RAY_TRANSMISSION, .subsets = subsets,
                            .cuts_out = true};
    PailHitIterator layers = pail_hit_iterator(wave->service->tracer, &batch, filter);
    for (int layer = 0; layer < PAIL_MAX_PATH_LAYERS && count > 0; layer++, shading.key++) {
        pail_hit_iterator_next(&layers, undecided, hits);
        pail_shade_hits(wave->service, &shading);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            int ray = rays[i];
            undecided[ray] = 0;
            if (!hits[ray].instance)
                continue;
            left[ray] *= attenuate(weight, shading.opacity, stride, ray);
            active[ray] = undecided[ray] = left[ray] > PAIL_LEAST_TRANSMITTANCE ? -1 : 0;
            if (undecided[ray])
                rays[kept++] = ray;
        }
        count = kept;
    }
}

/* Dims the rays that end at a light within the glass in which they started. The others have met its face. */
static void absorb(PailWavefront *wave, const float *last_glass)
{
    const PailRayQueue *queue = &wave->shadows;
    const int32_t *slots = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, slot);
    const float *far = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, far);
    float *weight = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, weight);
    /* A sample that has glass is the last of its slot. */
    for (int ray = queue->count - 1; ray >= 0; ray--) {
        PailVec3 *absorption = &wave->records[slots[ray]].absorption;
        bool ends_within = last_glass[ray] == 0 && far[ray] < PAIL_RAY_FARTHEST / 2;
        for (int i = 0; i < 3 && ends_within; i++)
            if (pail_vec3_axis(*absorption, i) > 0)
                weight[i * queue->stride + ray] *= expf(-pail_vec3_axis(*absorption, i) * far[ray]);
        *absorption = pail_vec3(0, 0, 0);
    }
}

static void cross_media(const PailWavefront *wave, const PailRayBatch *batch, const char *const *subsets,
                        const int32_t *unblocked)
{
    const PailRayQueue *queue = &wave->shadows;
    PailMediaRays rays = {wave->service,
                          *batch,
                          unblocked,
                          .keys = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, key),
                          .samples = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, sample),
                          .salt = pail_hash(~(uint32_t)wave->depth),
                          .subsets = subsets};
    if (pail_media_find_spans(wave->media, &rays))
        pail_media_transmit(&rays, PAIL_QUEUE_CHANNEL(queue, PailShadowRays, weight));
}

static void add_emission(void *user, const PailHitGrid *hits, const PailShadedLobes *lobes, const int *rays)
{
    const PailRayQueue *queue = user;
    float *radiance = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, radiance);
    for (int channel = 0; channel < 3 && lobes->emission; channel++)
        for (int i = 0; i < hits->hit_count; i++) {
            float emitted = lobes->emission[channel * hits->grid.stride + i];
            radiance[channel * queue->stride + rays[i]] += emitted < PAIL_BRIGHTEST_SAMPLE ? emitted : 0;
        }
}

static void shade_emitters(PailWavefront *wave, const int32_t *active)
{
    PailRayQueue *queue = &wave->shadows;
    PailArena *scratch = wave->service->scratch;
    const int32_t *shades_surface = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, shades_surface);
    const int32_t *slots = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, slot);
    int32_t *wanted = pail_arena_array0(scratch, int32_t, queue->stride), any = 0;
    for (int ray = 0; ray < queue->count; ray++)
        any |= wanted[ray] = active[ray] & shades_surface[ray];
    if (!any)
        return;
    PailRayBatch batch = pail_ray_queue_batch(queue);
    uint64_t *numbers = pail_arena_array(scratch, uint64_t, queue->stride);
    for (int ray = 0; ray < queue->count; ray++) {
        if (wanted[ray]) {
            numbers[ray] = wave->records[slots[ray]].emitter->number;
            batch.near[ray] = batch.far[ray];
            batch.far[ray] = PAIL_RAY_FARTHEST;
        }
    }
    PailRayHit *hits = pail_arena_array(scratch, PailRayHit, queue->stride);
    pail_tracer_intersect(wave->service->tracer, &batch, wanted,
                          (PailRayFilter){PAIL_MEET_PRIMITIVE, .numbers = numbers}, hits);
    PailHitShading shading = pail_wavefront_shading(wave, queue, &batch, hits);
    shading.wanted = PAIL_FIND_LOBES;
    shading.scatter = add_emission;
    shading.user = queue;
    wave->service->mute++;
    pail_shade_hits(wave->service, &shading);
    wave->service->mute--;
}

/* The samples share the expense evenly. */
static void charge_lights(const PailWavefront *wave, PailProfileScope scope)
{
    PailProfiler *profiler = wave->service->profiler;
    const int32_t *sources = PAIL_QUEUE_CHANNEL(&wave->shadows, PailShadowRays, source);
    const int count = wave->shadows.count;
    PailExpense each =
        pail_expense_add((PailExpense){.points = 1}, pail_profiler_end(profiler, scope), 1.0 / count);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && sources[end] == sources[first])
            end++;
        PailLightSource source = pail_lights_source(wave->lights, sources[first]);
        if (source.light || source.surface)
            pail_profiler_charge(profiler,
                                 source.light ? pail_profiler_light(profiler, source.light)
                                              : pail_profiler_emitter(profiler, source.surface),
                                 PAIL_SPENT_HITS, pail_expense_add((PailExpense){0}, each, end - first));
    }
}

void pail_wavefront_trace_shadows(PailWavefront *wave, int32_t *active)
{
    const PailRayQueue *queue = &wave->shadows;
    PailRayService *service = wave->service;
    PailProfileScope scope = pail_profiler_begin(service->profiler);
    PailRayBatch batch = pail_ray_queue_batch(queue);
    const int32_t *shadowed = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, shadowed);
    int32_t *unblocked = pail_arena_array0(service->scratch, int32_t, queue->stride);
    int32_t *undecided = pail_arena_array(service->scratch, int32_t, queue->stride);
    memcpy(unblocked, shadowed, sizeof(int32_t) * queue->count);
    const char *const *subsets =
        pail_lights_shadow_subsets(wave->lights, PAIL_QUEUE_CHANNEL(queue, PailShadowRays, source),
                                   queue->count, queue->stride, service->scratch);
    leave_own_meshes(wave, &batch);
    pail_tracer_occlude(service->tracer, &batch,
                        (PailRayFilter){PAIL_MEET_VISIBLE, .kind = PAIL_RAY_TRANSMISSION, .subsets = subsets,
                                        .cuts_out = true},
                        unblocked, undecided);
    int cast = 0, blocked = 0;
    for (int ray = 0; ray < queue->count; ray++) {
        active[ray] = unblocked[ray] | ~shadowed[ray];
        cast -= shadowed[ray];
        blocked += !active[ray];
    }
    service->counts->count += cast;
    service->counts->hits += blocked;
    if (wave->media)
        cross_media(wave, &batch, subsets, unblocked);
    float *last_glass = pail_arena_array0(service->scratch, float, queue->stride);
    look_through_layers(wave, subsets, undecided, active, last_glass);
    if (wave->has_glass)
        absorb(wave, last_glass);
    shade_emitters(wave, active);
    if (service->profiler)
        charge_lights(wave, scope);
}
