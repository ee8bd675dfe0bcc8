/* Answers a query: aims each sample's rays, follows them through what is transparent, and reports.
 *
 * Grids are shaded once, at shutter open. Their rays spread over the shutter or a slice of it, and each
 * starts where its point is at that time. Rays from a hit keep the time of the ray that came. */
#include "shading/ray_service.h"

#include "base/hash.h"
#include "shading/hit_grid.h"
#include "shading/ray_origins.h"
#include "shading/terminator.h"
#include "shading/worker.h"
#include "trace/hit_iterator.h"

/* The least that blur a moving shadow or reflection, and the most surfaces that one ray looks through. */
enum { MOTION_SAMPLES = 8, MAX_TRANSPARENT_LAYERS = 256 };

/* A batch holds several samples, up to this many rays, so that even a few points' hits are shaded together.
 */
enum { COLOUR_BATCH = 1024, SHADOW_BATCH = 256 };

/* A ray that carries less than this goes no farther. */
#define NEGLIGIBLE (1.0f / 1024)

PailRayService *pail_ray_service_new(PailRayScene *scene, const PailCamera *camera, PailRayCounts *counts)
{
    PailRayService *service = g_new0(PailRayService, 1);
    PailRayShaders shaders = pail_ray_service_shaders(service);
    service->tracer = pail_tracer_new(scene, &shaders, counts);
    service->frame = scene->frame;
    service->pixel_size = (float)scene->frame->camera.width / (float)camera->width;
    service->counts = counts;
    service->kernels = PAIL_KERNEL_CHOOSE(pail_fan_kernels);
    service->scratch = service->tracer->scratch;
    service->origin_cache = pail_origin_cache_new();
    service->needs_derivatives = g_hash_table_new(NULL, NULL);
    service->slice = PAIL_WHOLE_SHUTTER;
    service->lights_version = -1;
    return service;
}

void pail_ray_service_free(PailRayService *service)
{
    pail_tracer_free(service->tracer);
    pail_origin_cache_free(service->origin_cache);
    g_clear_pointer(&service->trial_dicer, pail_dicer_free);
    g_hash_table_unref(service->needs_derivatives);
    g_free(service);
}

bool pail_shading_worker_set_slice(PailShadingWorker *worker, PailTimeSlice slice)
{
    PailRayService *service = worker->rays;
    if (!service)
        return false;
    bool mattered = service->met_motion;
    service->slice = slice;
    service->met_motion = false;
    return mattered;
}

/* Channels of one stride: three of colour and of opacity, and one of distance. */
typedef struct {
    float *colour, *opacity, *distance;
} RayResults;

typedef struct {
    PailRayService *service;
    const PailRayQuery *query;
    bool escapes;     /* then the rays are only aimed */
    int stride;       /* of the batch: the fan's span for each of its samples */
    int caster_count; /* the points that cast rays; the neighbours of hits copy their results */
    PailFan fan;
    PailRayOrigins origins;
    PailRayBatch batch;
    PailRayHit *hits;
    PailHitShading shading;
    uint32_t *keys; /* of the rays, if the points that cast them have any */
    int32_t *active, *below_face, *undecided;
    RayResults found;
    /* One sample's results, with the grid's stride. */
    RayResults sample;
    float *sample_origin, *sample_direction;
    const char *const *subsets; /* as in PailRayFilter */
} Cast;

static int count_active(const Cast *cast)
{
    int count = 0;
    for (int i = 0; i < cast->stride; i++)
        count -= cast->active[i];
    return count;
}

/* ---- Tracing */

/* A shader's ray may leave through any face of its mesh. */
static void pass_terminator(Cast *cast)
{
    int32_t any = 0;
    for (int i = 0; i < cast->stride; i++)
        any |= cast->below_face[i];
    if (!any)
        return;
    const PailHitGrid *casters = pail_grid_as_hits(cast->query->grid);
    const PailGrid *grid = cast->query->grid;
    const PailFanSurface *surface = &cast->origins.surface;
    PailArenaMark mark = pail_arena_mark(cast->service->scratch);
    PailOwnFace *faces = pail_arena_array(cast->service->scratch, PailOwnFace, cast->stride);
    for (int i = 0; i < cast->stride; i++) {
        if (!cast->below_face[i])
            continue;
        int point = i % cast->fan.span;
        PailVec3 normal = pail_vec3_normalize(pail_vec3_get(surface->face_normal, grid->stride, point));
        float rise = pail_vec3_dot(normal, pail_vec3_get(cast->batch.direction, cast->stride, i));
        faces[i] = (PailOwnFace){casters ? casters->points[point].instance->primitive : grid->primitive,
                                 pail_vec3_scale(normal, rise > 0 ? -1 : 1), surface->offset[point],
                                 cast->origins.width[point]};
    }
    pail_rays_pass_terminator(cast->service->tracer, &cast->batch, cast->below_face, faces, cast->query->kind,
                              -INFINITY);
    pail_arena_rewind(cast->service->scratch, mark);
}

/* Puts a ray's latest hit behind what it has found so far. True if it goes on. */
static bool composite(Cast *cast, int ray)
{
    float most_left = 0;
    for (int i = ray; i < 3 * cast->stride; i += cast->stride) {
        float left = 1 - cast->found.opacity[i];
        cast->found.colour[i] += left * cast->shading.colour[i];
        cast->found.opacity[i] += left * pail_clamp(cast->shading.opacity[i], 0, 1);
        most_left = pail_max(1 - cast->found.opacity[i], most_left);
    }
    return most_left > NEGLIGIBLE;
}

/* Puts the media that the active rays cross between `near` and `far` behind what they have found so far. */
static void cross_media(Cast *cast, float *near, float *far, uint64_t key)
{
    const PailLobeIntegrator *integrator = &cast->service->worker->integrator;
    const PailHitShading *shading = &cast->shading;
    PailMediaQuery query = {.service = cast->service,
                            .batch = cast->batch,
                            .active = cast->active,
                            .arrival = &shading->arrival,
                            .span = shading->span,
                            .width = shading->width,
                            .spread = shading->spread,
                            .key = key,
                            .keys = cast->keys,
                            .subsets = cast->subsets};
    query.batch.near = near;
    query.batch.far = far;
    bool has_colour = cast->query->wanted == PAIL_FIND_COLOUR;
    integrator->cross_media(integrator->user, &query, has_colour ? shading->colour : NULL, shading->opacity);
    for (int i = 0; i < 3 * cast->stride; i++) {
        shading->opacity[i] = 1 - shading->opacity[i];
        shading->colour[i] = has_colour ? shading->colour[i] : 0;
    }
    for (int ray = 0; ray < cast->stride; ray++)
        if (cast->active[ray])
            composite(cast, ray);
}

static bool has_media(const Cast *cast)
{
    const PailLobeIntegrator *integrator = &cast->service->worker->integrator;
    return integrator->has_media && integrator->has_media(integrator->user);
}

/* Crosses the media from the distances `from` to the hits, and moves `from` there. */
static void cross_media_to_hits(Cast *cast, float *from, uint64_t key)
{
    float *to = pail_arena_array(cast->service->scratch, float, cast->stride);
    for (int ray = 0; ray < cast->stride; ray++)
        to[ray] = cast->hits[ray].instance ? cast->hits[ray].distance : cast->batch.far[ray];
    cross_media(cast, from, to, key);
    memcpy(from, to, sizeof(float) * cast->stride);
}

static void follow_rays(Cast *cast, PailRayFilter filter, uint64_t key)
{
    PailArenaMark mark = pail_arena_mark(cast->service->scratch);
    PailHitIterator layers = pail_hit_iterator(cast->service->tracer, &cast->batch, filter);
    float *in_media_from =
        cast->query->wanted == PAIL_FIND_COLOUR && has_media(cast)
            ? pail_arena_copy(cast->service->scratch, cast->batch.near, sizeof(float) * cast->stride)
            : NULL;
    for (int depth = 0; depth < MAX_TRANSPARENT_LAYERS && count_active(cast) > 0; depth++) {
        pail_hit_iterator_next(&layers, cast->active, cast->hits);
        cast->shading.key = pail_hash_child(key, depth);
        if (in_media_from)
            cross_media_to_hits(cast, in_media_from, cast->shading.key);
        cast->shading.visit = depth == 0 ? cast->query->visit : NULL;
        pail_shade_hits(cast->service, &cast->shading);
        for (int ray = 0; ray < cast->stride; ray++) {
            const PailRayHit *hit = &cast->hits[ray];
            if (hit->instance && depth == 0) {
                cast->found.distance[ray] = hit->distance;
                cast->service->counts->hits++;
            }
            cast->active[ray] =
                hit->instance && composite(cast, ray) && cast->query->wanted != PAIL_FIND_DISTANCE ? -1 : 0;
        }
    }
    pail_arena_rewind(cast->service->scratch, mark);
}

static void find_opacity(Cast *cast, uint64_t key)
{
    int before = count_active(cast), stride = cast->stride;
    float *opacity = cast->found.opacity;
    for (int i = 0; i < stride; i++)
        opacity[i] = (float)-cast->active[i];
    pail_tracer_occlude(
        cast->service->tracer, &cast->batch,
        (PailRayFilter){PAIL_MEET_VISIBLE, .kind = cast->query->kind, .subsets = cast->subsets}, cast->active,
        cast->undecided);
    cast->service->counts->hits += before - count_active(cast);
    for (int i = 0; i < stride; i++)
        opacity[i] += (float)cast->active[i];
    for (int channel = 1; channel < 3; channel++)
        memcpy(opacity + channel * stride, opacity, sizeof(float) * stride);
    if (cast->query->kind == PAIL_RAY_TRANSMISSION && has_media(cast))
        cross_media(cast, cast->batch.near, cast->batch.far, key);
    memcpy(cast->active, cast->undecided, sizeof(int32_t) * stride);
    memset(cast->shading.last_glass, 0, sizeof(float) * stride);
    follow_rays(cast,
                (PailRayFilter){PAIL_MEET_TRANSLUCENT, .kind = cast->query->kind, .subsets = cast->subsets},
                key);
}

/* ---- Batches of samples */

/* One sample's part of some of the batch's channels, with the grid's stride. The neighbours of hits copy it.
 */
static const float *part_of(const Cast *cast, const float *channels, int channel_count, int first,
                            float *part)
{
    const PailGrid *grid = cast->query->grid;
    if (cast->stride == cast->fan.span && cast->caster_count == grid->count)
        return channels;
    for (int channel = 0; channel < channel_count; channel++) {
        float *to = memcpy(part + channel * grid->stride, channels + channel * cast->stride + first,
                           sizeof(float) * cast->fan.span);
        for (int i = cast->caster_count; i < grid->stride; i++)
            to[i] = to[i - cast->caster_count];
    }
    return part;
}

static void report(const Cast *cast, int first)
{
    PailRayResults results = {
        .origin = part_of(cast, cast->batch.origin, 3, first, cast->sample_origin),
        .direction = part_of(cast, cast->batch.direction, 3, first, cast->sample_direction),
        .colour = part_of(cast, cast->found.colour, 3, first, cast->sample.colour),
        .opacity = part_of(cast, cast->found.opacity, 3, first, cast->sample.opacity),
        .distance = part_of(cast, cast->found.distance, 1, first, cast->sample.distance),
    };
    cast->query->receive(cast->query->user, &results);
}

static void aim(Cast *cast, int sample, int first)
{
    const PailRayBatch *all = &cast->batch;
    const PailHitGrid *hits = pail_grid_as_hits(cast->query->grid);
    PailRayBatch rays = {cast->stride,     all->origin + first, all->direction + first, all->near + first,
                         all->far + first, all->time + first,   all->detail + first};
    cast->service->kernels->aim(&cast->fan, sample, &rays, cast->below_face + first);
    memcpy(cast->active + first, cast->fan.valid, sizeof(int32_t) * cast->fan.span);
    for (int i = 0; cast->keys && i < cast->fan.span; i++)
        cast->keys[first + i] = pail_hash_pair(pail_grid_point_key(cast->query->grid, i), sample);
    if (hits)
        memcpy(rays.time, hits->time, sizeof(float) * cast->fan.span);
    if (cast->origins.step_count > 0)
        pail_ray_origins_follow(&cast->origins, cast->query, &rays, cast->fan.valid, cast->fan.span);
}

static void cast_batch(Cast *cast, int first_sample, int count)
{
    const PailRayQuery *query = cast->query;
    uint64_t key = pail_hash_child(query->grid->key ^ query->seed, cast->keys ? 0 : first_sample);
    int span = cast->fan.span;
    for (int i = 0; i < count; i++)
        aim(cast, first_sample + i, i * span);
    for (int i = count * span; i < cast->stride; i++)
        cast->active[i] = cast->below_face[i] = 0;
    memset(cast->found.colour, 0, 3 * sizeof(float) * cast->stride);
    memset(cast->found.opacity, 0, 3 * sizeof(float) * cast->stride);
    for (int i = 0; i < cast->stride; i++)
        cast->found.distance[i] = INFINITY;
    if (!cast->escapes) {
        cast->service->counts->count += count_active(cast);
        pass_terminator(cast);
        if (query->wanted == PAIL_FIND_OPACITY)
            find_opacity(cast, key);
        else
            follow_rays(
                cast, (PailRayFilter){PAIL_MEET_VISIBLE, .kind = query->kind, .subsets = cast->subsets}, key);
    }
    for (int i = 0; i < count; i++)
        report(cast, i * span);
}

/* Returns how many it cast, which is at least one. */
static int cast_samples(Cast *cast, int first, int count)
{
    int done = 0;
    do {
        int now = MIN(count - done, cast->stride / cast->fan.span);
        cast_batch(cast, first + done, now);
        done += now;
    } while (done < count && !pail_ray_service_is_cancelled(cast->service));
    return done;
}

/* For a camera grid whose rays have times. Further rounds would find the same as the first, unless its
 * surface moves, or it or a ray from its hits came near anything that does. */
static int cast_rounds(Cast *cast, int first, int count)
{
    PailTracer *tracer = cast->service->tracer;
    tracer->met_motion = cast->origins.step_count > 0;
    int done = cast_samples(cast, first, count);
    cast->service->met_motion |= tracer->met_motion;
    if (tracer->met_motion && cast->fan.round_count > 1)
        done += cast_samples(cast, count, count * (cast->fan.round_count - 1));
    return done;
}

/* ---- Queries */

static PailRayArrival next_arrival(const PailRayQuery *query)
{
    PailRayArrival arrival = query->grid->arrival ? *query->grid->arrival : (PailRayArrival){.fan_out = 1};
    arrival.fan_out *= (float)query->sample_count;
    arrival.kind = query->kind;
    arrival.label = query->label ? query->label : "";
    arrival.history = (PailPathHistory){0};
    arrival.depth++;
    arrival.depths[query->kind]++;
    return arrival;
}

/* Shadows have no limit, so that the last bounce is still lit rightly. Where paths bounce, occlusion has none
 * either, or a dome would shine through the walls of a room. */
static bool is_too_deep(const Cast *cast)
{
    const PailRayArrival *arrival = &cast->shading.arrival;
    const PailAttributes *attributes = cast->query->grid->primitive->attributes;
    if (arrival->kind == PAIL_RAY_TRANSMISSION || (cast->query->wanted == PAIL_FIND_OPACITY &&
                                                   cast->service->frame->options.integrator.bounces_diffuse))
        return false;
    int limit =
        arrival->kind == PAIL_RAY_DIFFUSE ? attributes->max_diffuse_depth : attributes->max_specular_depth;
    return arrival->depths[arrival->kind] > limit ||
           arrival->depth > cast->service->frame->options.max_ray_depth;
}

static void choose_details(Cast *cast)
{
    int span = cast->fan.span;
    for (int i = 0; i < span; i++)
        cast->batch.detail[i] = pail_ray_origin_detail(cast->query->grid, i);
    for (int first = span; first < cast->stride; first += span)
        memcpy(cast->batch.detail + first, cast->batch.detail, sizeof(float) * span);
}

/* Without a scene to meet, a fan still gives directions, such as for an environment map. */
static void open_fan(Cast *cast)
{
    PailRayService *service = cast->service;
    const PailRayQuery *query = cast->query;
    const PailGrid *grid = query->grid;
    PailFan *fan = &cast->fan;
    if (cast->escapes) {
        float *zeros = pail_arena_array0(service->scratch, float, 3 * grid->stride);
        service->kernels->open(fan, &(PailFanSurface){grid->P, zeros, zeros, zeros, zeros, zeros, zeros},
                               service->scratch);
        return;
    }
    fan->sampler =
        service->frame->options.samples_by_rejection ? PAIL_SAMPLER_REJECTION : PAIL_SAMPLER_ANALYTIC;
    cast->origins = pail_ray_origins_find(service, query, fan->sample_count);
    if (!grid->arrival && (cast->origins.step_count > 0 || pail_tracer_may_meet_motion(service->tracer)))
        fan->round_count =
            query->only_sample < 0 ? (MOTION_SAMPLES - 1) / (fan->sample_count * fan->slice.count) + 1 : 1;
    cast->shading.width = cast->origins.width;
    cast->shading.spread = cast->origins.spread;
    service->kernels->open(fan, &cast->origins.surface, service->scratch);
    memset(fan->valid + cast->caster_count, 0, sizeof(int32_t) * (fan->span - cast->caster_count));
    choose_details(cast);
}

/* As nearly the same number in each batch as can be. */
static int samples_per_batch(const PailRayQuery *query, int sample_count, int span)
{
    int most = (query->wanted == PAIL_FIND_OPACITY ? SHADOW_BATCH : COLOUR_BATCH) / span;
    if (query->only_sample >= 0 || most < 2)
        return 1;
    int batch_count = (sample_count + most - 1) / most;
    return (sample_count + batch_count - 1) / batch_count;
}

static RayResults ray_results_new(PailArena *scratch, int stride)
{
    return (RayResults){pail_arena_array(scratch, float, 3 * stride),
                        pail_arena_array(scratch, float, 3 * stride),
                        pail_arena_array(scratch, float, stride)};
}

static const char *const *repeat_subset(PailArena *scratch, const char *subset, int count)
{
    const char **subsets = subset ? pail_arena_array(scratch, const char *, count) : NULL;
    for (int i = 0; subsets && i < count; i++)
        subsets[i] = subset;
    return subsets;
}

static void cast_init(Cast *cast, PailRayService *service, const PailRayQuery *query)
{
    PailArena *scratch = service->scratch;
    int caster_count = pail_grid_own_point_count(query->grid), span = pail_wide_pad(caster_count);
    int sample_count = CLAMP(query->sample_count, 1, PAIL_MAX_RAY_SAMPLES);
    int stride = span * samples_per_batch(query, sample_count, span);
    *cast = (Cast){
        .service = service,
        .query = query,
        .stride = stride,
        .caster_count = caster_count,
        .fan = {.query = query, .span = span, .sample_count = sample_count, .slice = service->slice},
        .batch = pail_ray_batch_new(scratch, stride),
        .subsets = repeat_subset(scratch, query->subset, stride),
        .hits = pail_arena_array(scratch, PailRayHit, stride),
        .keys = pail_grid_point_keys(query->grid) ? pail_arena_array(scratch, uint32_t, stride) : NULL,
        .active = pail_arena_array(scratch, int32_t, stride),
        .below_face = pail_arena_array(scratch, int32_t, stride),
        .undecided = pail_arena_array(scratch, int32_t, stride),
        .found = ray_results_new(scratch, stride),
        .sample = ray_results_new(scratch, query->grid->stride),
        .sample_origin = pail_arena_array(scratch, float, 3 * query->grid->stride),
        .sample_direction = pail_arena_array(scratch, float, 3 * query->grid->stride),
    };
    cast->shading = (PailHitShading){.wanted = query->wanted,
                                     .user = query->user,
                                     .batch = &cast->batch,
                                     .hits = cast->hits,
                                     .span = span,
                                     .keys = cast->keys,
                                     .last_glass = pail_arena_array(scratch, float, stride),
                                     .arrival = next_arrival(query),
                                     .colour = pail_arena_array(scratch, float, 3 * stride),
                                     .opacity = pail_arena_array(scratch, float, 3 * stride)};
}

int pail_ray_service_cast(PailRayService *service, const PailRayQuery *query)
{
    PailArenaMark mark = pail_arena_mark(service->scratch);
    const PailHitGrid *hits = pail_grid_as_hits(query->grid);
    Cast cast;
    cast_init(&cast, service, query);
    pail_assert(query->worker == service->worker);
    /* A grid that lacked neighbours is shaded again, so this pass's rays would be wasted. */
    cast.escapes = query->only_aims || service->mute > 0 || is_too_deep(&cast) ||
                   (hits && *hits->lacked_neighbours) || pail_ray_service_is_cancelled(service) ||
                   !pail_tracer_begin(service->tracer);
    open_fan(&cast);
    int first = MAX(query->only_sample, 0), count = query->only_sample >= 0 ? 1 : cast.fan.sample_count;
    int done = (cast.fan.round_count > 0 ? cast_rounds : cast_samples)(&cast, first, count);
    if (!cast.escapes)
        pail_tracer_end(service->tracer);
    pail_arena_rewind(service->scratch, mark);
    return done;
}
