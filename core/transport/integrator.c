/* Takes a wavefront from depth to depth. What happens at a vertex is in path_stages.h. */
#include "transport/integrator.h"

#include "base/hash.h"
#include "transport/path_media.h"

struct PailTransport {
    const PailFrame *frame;
    PailDiagnostics *diagnostics;
    PailOnce built;
    PailLights *lights;
    PailLightGuides *guides; /* with those, if there are media */
    PailOnce media_built;    /* they outlast a change of the lights */
    PailMedia *media;
    PailRadianceCache *cache;
    bool cache_is_settled;
};

PailTransport *pail_transport_new(const PailFrame *frame, PailDiagnostics *diagnostics)
{
    PailTransport *transport = g_new(PailTransport, 1);
    *transport = (PailTransport){.frame = frame, .diagnostics = diagnostics};
    return transport;
}

void pail_transport_free(PailTransport *transport)
{
    pail_radiance_cache_free(transport->cache);
    pail_lights_free(transport->lights);
    pail_media_free(transport->media);
    g_free(transport->guides);
    g_free(transport);
}

void pail_transport_relight(PailTransport *transport, const PailFrame *lit)
{
    g_clear_pointer(&transport->lights, pail_lights_free);
    g_clear_pointer(&transport->guides, g_free);
    g_clear_pointer(&transport->cache, pail_radiance_cache_free);
    transport->cache_is_settled = false;
    pail_once_reset(&transport->built);
    transport->frame = lit;
}

bool pail_transport_is_used(const PailTransport *transport)
{
    return transport->lights != NULL;
}

void pail_transport_settle_cache(PailTransport *transport, PailRadianceCache *cache)
{
    pail_assert(!transport->cache_is_settled);
    transport->cache = cache;
    transport->cache_is_settled = true;
}

bool pail_transport_cache_is_settled(const PailTransport *transport)
{
    return transport->cache_is_settled;
}

struct PailIntegrator {
    PailTransport *transport;
    PailRayService *service;
    PailShadingWorker *worker;
    const PailPathKernels *kernels;
    PailPathRecorder *recorder; /* or NULL */
};

PailIntegrator *pail_integrator_new(PailTransport *transport, PailRayService *service,
                                    PailShadingWorker *worker)
{
    PailIntegrator *integrator = g_new(PailIntegrator, 1);
    *integrator = (PailIntegrator){transport, service, worker, PAIL_KERNEL_CHOOSE(pail_path_kernels), NULL};
    return integrator;
}

void pail_integrator_free(PailIntegrator *integrator)
{
    g_free(integrator);
}

void pail_integrator_record(PailIntegrator *integrator, PailPathRecorder *recorder)
{
    integrator->recorder = recorder;
}

const PailMedia *pail_integrator_media(PailIntegrator *integrator)
{
    PailTransport *transport = integrator->transport;
    PailOnceScope scope;
    if (G_LIKELY(pail_once_is_built(&transport->media_built)) ||
        !pail_once_begin(&transport->media_built, &scope))
        return transport->media;
    PailMedia *media = transport->media = pail_media_new(transport->frame, integrator->service);
    pail_once_end(&scope, media || !pail_ray_service_is_cancelled(integrator->service));
    return media;
}

/* Begins the tracer and gives the lights; or NULL, with nothing to end, if the render is cancelled. */
static const PailLights *begin(PailIntegrator *integrator)
{
    PailTransport *transport = integrator->transport;
    PailRayService *service = integrator->service;
    if (!pail_tracer_begin(service->tracer))
        return NULL;
    PailOnceScope scope;
    if (!pail_once_begin(&transport->built, &scope))
        return transport->lights;
    const PailMedia *media = pail_integrator_media(integrator);
    PailLights *lights = pail_lights_new(transport->frame, service->tracer, integrator->worker);
    if (pail_ray_service_is_cancelled(service)) {
        g_clear_pointer(&lights, pail_lights_free);
        pail_tracer_end(service->tracer);
    }
    if (lights)
        pail_path_outputs_check(transport->frame, lights, transport->diagnostics);
    transport->guides = lights && media ? pail_light_guides_new(lights) : NULL;
    transport->lights = lights;
    pail_once_end(&scope, lights != NULL);
    return lights;
}

const PailLights *pail_integrator_lights(PailIntegrator *integrator)
{
    const PailLights *lights = begin(integrator);
    if (lights)
        pail_tracer_end(integrator->service->tracer);
    return lights;
}

int pail_integrator_group_count(PailIntegrator *integrator)
{
    const PailLights *lights = pail_integrator_lights(integrator);
    return lights ? pail_lights_group_count(lights) : 0;
}

/* ---- Wavefronts */

PailCameraResults pail_camera_results_new(PailArena *arena, int stride)
{
    return (PailCameraResults){.colour = pail_arena_array(arena, float, (3 * stride)),
                               .alpha = pail_arena_array(arena, float, stride),
                               .distance = pail_arena_array(arena, float, stride),
                               .primitives = pail_arena_array(arena, const PailPrimitive *, stride)};
}

void pail_camera_results_add_guides(PailCameraResults *results, PailArena *arena, int stride, int light_count)
{
    results->albedo = pail_arena_array0(arena, float, (3 * stride));
    results->normal = pail_arena_array0(arena, float, (3 * stride));
    results->lights = pail_arena_array0(arena, float, (3 * light_count * stride));
    results->light_count = light_count;
}

void pail_wavefront_allocate(PailWavefront *wave)
{
    PailArena *scratch = wave->service->scratch;
    const int stride = wave->stride;
    wave->paths = pail_ray_queue_new(scratch, PAIL_QUEUE_WIDTH(PailPaths), stride);
    wave->passed = pail_ray_queue_new(scratch, PAIL_QUEUE_WIDTH(PailPaths), stride);
    wave->scattered = pail_ray_queue_new(scratch, PAIL_QUEUE_WIDTH(PailPaths), stride);
    wave->shadows = pail_ray_queue_new(scratch, PAIL_QUEUE_WIDTH(PailShadowRays), stride);
    wave->hits = pail_arena_array(scratch, PailRayHit, stride + PAIL_LANES);
    wave->records = pail_arena_array0(scratch, PailPathRecord, stride);
    wave->glass = pail_arena_array(scratch, PailGlassStack, stride);
    wave->in_media = wave->media ? pail_arena_array0(scratch, PailPathInMedia, stride) : NULL;
    wave->walks =
        (PailRandomWalks){.paths = pail_ray_queue_new(scratch, PAIL_QUEUE_WIDTH(PailPaths), stride),
                          .walkers = pail_ray_queue_new(scratch, PAIL_QUEUE_WIDTH(PailWalkers), stride),
                          .items = pail_arena_array(scratch, PailRandomWalk, stride)};
}

/* For paths that start at the eye, or at what it sees. */
static void start_in_glass_at_eye(PailWavefront *wave)
{
    const PailGlassStack *glass = wave->media ? pail_media_glass_at_eye(wave->media) : NULL;
    wave->has_glass = glass && glass->count > 0;
    for (int slot = 0; wave->has_glass && slot < wave->stride; slot++)
        wave->glass[slot] = *glass;
}

/* Clears the colour and the outputs. The wavefront has no lights if the render is cancelled. */
static PailWavefront wavefront_begin(PailIntegrator *integrator, int stride, PailCameraResults results)
{
    const PailOptions *options = &integrator->transport->frame->options;
    PailArena *scratch = integrator->service->scratch;
    const PailLights *lights = begin(integrator);
    memset(results.colour, 0, 3 * sizeof(float) * stride);
    PailWavefront wave = {
        .service = integrator->service,
        .lights = lights,
        .cache = integrator->transport->cache,
        .quotas = lights ? pail_lights_quotas(lights) : NULL,
        .branches = 1,
        .bsdf = PAIL_KERNEL_CHOOSE(pail_bsdf_kernels),
        .options = &options->integrator,
        .diagnostics = integrator->transport->diagnostics,
        .media = lights ? integrator->transport->media : NULL,
        .guides = lights ? integrator->transport->guides : NULL,
        .stride = stride,
        .results = results,
        .outputs = pail_path_outputs_new(scratch, options, lights, results.outputs, stride),
    };
    pail_wavefront_allocate(&wave);
    return wave;
}

int32_t *pail_wavefront_activate(const PailWavefront *wave, const PailRayQueue *queue)
{
    int32_t *active = pail_arena_array(wave->service->scratch, int32_t, queue->stride);
    memset(active, 0xff, sizeof(int32_t) * queue->count);
    memset(active + queue->count, 0, sizeof(int32_t) * (queue->stride - queue->count));
    return active;
}

/* Hits of all kinds of ray share a grid, so shaders are told of one kind for the whole depth. */
PailHitShading pail_wavefront_shading(const PailWavefront *wave, const PailRayQueue *queue,
                                      const PailRayBatch *batch, const PailRayHit *hits)
{
    const uint32_t *path_keys = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, key);
    const uint32_t *samples = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, sample);
    uint32_t *keys = pail_arena_array(wave->service->scratch, uint32_t, queue->stride);
    for (int ray = 0; ray < queue->count; ray++)
        keys[ray] = path_keys[ray] + 0x9e3779b9U * samples[ray];
    PailRayArrival arrival = wave->arrival;
    int depth = wave->depth + (queue == &wave->shadows);
    arrival.kind = wave->options->bounces_diffuse ? PAIL_RAY_DIFFUSE : PAIL_RAY_SPECULAR;
    arrival.label = "";
    arrival.depth += depth;
    arrival.depths[arrival.kind] += depth;
    arrival.history = queue == &wave->paths
                          ? (PailPathHistory){PAIL_QUEUE_CHANNEL(queue, PailPaths, last_bounce),
                                              PAIL_QUEUE_CHANNEL(queue, PailPaths, bounces), wave->layer}
                          : (PailPathHistory){0};
    return (PailHitShading){.batch = batch,
                            .hits = hits,
                            .span = queue->stride,
                            .width = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, width),
                            .spread = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, spread),
                            .arrival = arrival,
                            .key = pail_hash_child(depth, queue == &wave->paths ? wave->layer : -1),
                            .keys = keys,
                            .cuts_out = true};
}

static void pass_obstructions(PailWavefront *wave, const PailPathKernels *kernels, const PailRayBatch *batch)
{
    int *rays = pail_arena_array(wave->service->scratch, int, batch->stride), count = 0;
    for (int ray = 0; ray < wave->paths.count; ray++) {
        const PailRayInstance *instance = wave->hits[ray].instance;
        if (instance && !pail_lights_know_surface(wave->lights, instance->primitive))
            rays[count++] = ray;
    }
    kernels->pass(wave, rays, count);
    for (int i = 0; i < count; i++)
        wave->hits[rays[i]].instance = NULL;
}

/* A ray that will not scatter again only looks for light, so most of their hits need no shading. Where
 * diffuse light does not bounce, shaders must see these rays as they see those of shadows, since each stands
 * in for a light sample, and glass lets those through. */
static void end_last_rays(PailWavefront *wave, PailHitShading shading)
{
    const float *onward = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, onward);
    int stride = wave->paths.stride;
    PailRayHit *as_shadows = NULL;
    for (int ray = 0; ray < wave->paths.count; ray++) {
        PailRayHit *hit = &wave->hits[ray];
        if (!hit->instance || onward[ray] + onward[stride + ray] + onward[2 * stride + ray] > 0)
            continue;
        if (hit->instance->traits.opaque && !hit->instance->traits.may_emit) {
            hit->instance = NULL;
        } else if (!wave->options->bounces_diffuse) {
            as_shadows =
                as_shadows ? as_shadows : pail_arena_array0(wave->service->scratch, PailRayHit, stride);
            as_shadows[ray] = *hit;
        }
    }
    if (!as_shadows)
        return;
    shading.hits = as_shadows;
    shading.arrival.kind = PAIL_RAY_TRANSMISSION;
    shading.arrival.depths[PAIL_RAY_TRANSMISSION]++;
    pail_shade_hits(wave->service, &shading);
    for (int ray = 0; ray < wave->paths.count; ray++)
        if (as_shadows[ray].instance)
            wave->hits[ray].instance = NULL;
}

/* Of the camera's rays that no surface stops. */
static void note_transmittance(const PailWavefront *wave)
{
    const PailRayQueue *queue = &wave->paths;
    const int32_t *slots = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, slot);
    const float *throughput = PAIL_QUEUE_CHANNEL(queue, PailPaths, throughput);
    for (int ray = 0; ray < queue->count; ray++)
        if (!wave->hits[ray].instance)
            pail_vec3_set(wave->results.transmittance, wave->stride, slots[ray],
                          pail_vec3_get(throughput, queue->stride, ray));
}

/* Takes `paths` to their next surfaces. */
static void advance(PailWavefront *wave, const PailPathKernels *kernels)
{
    PailRayService *service = wave->service;
    PailArenaMark mark = pail_arena_mark(service->scratch);
    PailRayBatch batch = pail_ray_queue_batch(&wave->paths);
    PailRayFilter filter = {PAIL_MEET_VISIBLE, .kinds = PAIL_QUEUE_CHANNEL(&wave->paths, PailPaths, kind),
                            .culls_backs = wave->depth == 0, .cuts_out = true};
    pail_tracer_intersect(service->tracer, &batch, pail_wavefront_activate(wave, &wave->paths), filter,
                          wave->hits);
    if (wave->layer == 0) {
        int hit_count = 0;
        for (int ray = 0; ray < wave->paths.count; ray++)
            hit_count += wave->hits[ray].instance != NULL;
        service->counts->count += wave->paths.count;
        service->counts->hits += hit_count;
    }
    if (wave->recorder)
        pail_path_recorder_intersected(wave);
    pail_wavefront_find_media(wave);
    if (wave->depth > 0)
        kernels->intersect_lights(wave);
    pail_wavefront_cross_media(wave);
    if (wave->depth == 0 && wave->results.transmittance)
        note_transmittance(wave);
    if (wave->depth > 0 && wave->camera && wave->camera->unobstructed)
        pass_obstructions(wave, kernels, &batch);
    PailHitShading shading = pail_wavefront_shading(wave, &wave->paths, &batch, wave->hits);
    shading.wanted = PAIL_FIND_LOBES;
    shading.scatter = kernels->scatter;
    shading.user = wave;
    if (wave->depth > 0)
        end_last_rays(wave, shading);
    if (wave->depth > 0 && wave->visits)
        pail_wavefront_note_visits(wave);
    if (wave->depth > 0 && wave->camera && wave->camera->omits_bounce)
        pail_wavefront_omit_bounce(wave);
    else if (wave->depth > 0 && wave->cache)
        pail_wavefront_end_in_cache(wave);
    pail_shade_hits(service, &shading);
    if (wave->recorder)
        pail_path_recorder_shaded(wave);
    pail_arena_rewind(service->scratch, mark);
}

static void swap_queues(PailRayQueue *a, PailRayQueue *b)
{
    PailRayQueue first = *a;
    *a = *b;
    *b = first;
}

void pail_wavefront_light_vertices(PailWavefront *wave)
{
    PailArenaMark mark = pail_arena_mark(wave->service->scratch);
    int32_t *active = pail_wavefront_activate(wave, &wave->shadows);
    pail_wavefront_trace_shadows(wave, active);
    PAIL_KERNEL_CHOOSE(pail_path_kernels)->add_samples(wave, active);
    if (wave->recorder)
        pail_path_recorder_sampled_lights(wave, active);
    wave->shadows.count = 0;
    pail_arena_rewind(wave->service->scratch, mark);
}

void pail_wavefront_follow(PailWavefront *wave)
{
    const PailPathKernels *kernels = PAIL_KERNEL_CHOOSE(pail_path_kernels);
    for (;; wave->depth++) {
        for (wave->layer = 0; wave->paths.count > 0 && wave->layer < PAIL_MAX_PATH_LAYERS; wave->layer++) {
            if (pail_ray_service_is_cancelled(wave->service))
                return;
            pail_ray_queue_reset(&wave->passed, wave->paths.count);
            advance(wave, kernels);
            swap_queues(&wave->paths, &wave->passed);
        }
        if (wave->shadows.count > 0)
            pail_wavefront_light_vertices(wave);
        if (wave->walks.paths.count > 0)
            kernels->walk(wave);
        if (wave->scattered.count == 0)
            return;
        swap_queues(&wave->paths, &wave->scattered);
        pail_ray_queue_reset(&wave->scattered, wave->paths.count);
        pail_ray_queue_reset(&wave->shadows, wave->paths.count);
    }
}

/* For camera rays that meet no surface. */
static void cross_only_media(PailWavefront *wave)
{
    for (int ray = 0; ray < wave->paths.count; ray++)
        wave->hits[ray].instance = NULL;
    pail_wavefront_find_media(wave);
    pail_wavefront_cross_media(wave);
    note_transmittance(wave);
}

/* That of the surfaces behind them is dimmed already. */
static void add_albedo_of_media(const PailWavefront *wave)
{
    float *albedo = wave->outputs ? wave->outputs->by_source[PAIL_OUTPUT_ALBEDO] : NULL,
          *guide = wave->results.albedo;
    for (int slot = 0; slot < wave->stride && (albedo || guide); slot++) {
        const PailPathInMedia *path = &wave->in_media[slot];
        if (albedo)
            pail_vec3_accumulate(albedo, wave->stride, slot, path->albedo);
        if (guide)
            pail_vec3_set(guide, wave->stride, slot,
                          pail_vec3_add(pail_vec3_scale(pail_vec3_get(guide, wave->stride, slot),
                                                        pail_path_in_media_clear(path)),
                                        path->albedo));
    }
}

void pail_integrator_trace_camera(PailIntegrator *integrator, const PailCameraRays *rays,
                                  const PailCameraResults *results)
{
    PailArenaMark mark = pail_arena_mark(integrator->service->scratch);
    PailWavefront wave = wavefront_begin(integrator, rays->batch.stride, *results);
    wave.camera = rays;
    wave.visits = rays->visits;
    wave.depth = rays->have_bounced;
    for (int slot = 0; slot < wave.stride; slot++) {
        wave.records[slot].uncovered = 1;
        results->alpha[slot] = 0;
        results->distance[slot] = INFINITY;
        results->primitives[slot] = NULL;
    }
    for (int i = 0; rays->only_media && i < 3 * wave.stride; i++)
        results->transmittance[i] = 1;
    if (rays->arrival) {
        wave.arrival = *rays->arrival;
        wave.arrival.fan_out = 0;
        wave.cache = NULL;
    } else {
        start_in_glass_at_eye(&wave);
    }
    if (results->coverage)
        memset(results->coverage, 0, sizeof *results->coverage * wave.stride);
    if (wave.lights) {
        wave.recorder = pail_path_recorder_begin(integrator->recorder, &wave, NULL);
        integrator->kernels->start_at_camera(&wave);
        (rays->only_media ? cross_only_media : pail_wavefront_follow)(&wave);
        if (wave.media)
            add_albedo_of_media(&wave);
        if (wave.recorder)
            pail_path_recorder_end(&wave);
        pail_tracer_end(integrator->service->tracer);
    }
    pail_arena_rewind(integrator->service->scratch, mark);
}

void pail_integrator_trace_points(PailIntegrator *integrator, const PailPointPaths *paths, float *colour,
                                  float *outputs)
{
    PailArenaMark mark = pail_arena_mark(integrator->service->scratch);
    PailWavefront wave = wavefront_begin(integrator, PAIL_LANES * paths->count * paths->branches,
                                         (PailCameraResults){.colour = colour, .outputs = outputs});
    wave.arrival = paths->arrival;
    /* The cache's paths have all their bounces before them. */
    if (paths->arrival.depth > 0)
        wave.cache = NULL;
    else
        start_in_glass_at_eye(&wave);
    wave.branches = paths->branches;
    wave.quota_share = paths->quota_share;
    if (wave.lights) {
        wave.recorder = pail_path_recorder_begin(integrator->recorder, &wave, paths);
        integrator->kernels->start_at_points(&wave, paths->starts, paths->count);
        pail_wavefront_follow(&wave);
        if (wave.recorder)
            pail_path_recorder_end(&wave);
        pail_tracer_end(integrator->service->tracer);
    }
    pail_arena_rewind(integrator->service->scratch, mark);
}
