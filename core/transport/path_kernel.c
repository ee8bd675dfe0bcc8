/* What happens to eight paths at a surface: they take its light, pass it or stop, sample one light, and go on
 * along one lobe. Limits, clamping and the blur after rough bounces mean what they do in Cycles. */
#include "base/hash.h"
#include "shading/ray_origins.h"
#include "sl/maths.h"
#include "sl/syntax.h"
#include "transport/lanes.h"
#include "transport/light_gloss.h"
#include "transport/sobol.h"
#include "transport/wavefront.h"
#include "transport/wide_colours.h"

/* Each depth has these pairs of Sobol dimensions. The choice of opacity takes one more for each layer. */
enum { FOR_LIGHT, FOR_DIRECTION, FOR_CHOICES, FOR_OPACITY, DIMENSIONS = FOR_OPACITY + PAIL_MAX_PATH_LAYERS };

G_STATIC_ASSERT(PAIL_MAX_BOUNCES + 1 < 1 << PAIL_BOUNCE_BITS);

/* The spread of a ray's cone after a diffuse bounce. */
#define DIFFUSE_SPREAD 0.125f

/* A smooth normal that is farther than this cosine from its face describes no surface near it. */
#define LEAST_SMOOTH_COSINE 0.5f

/* How far below zero a sharp texture filter may take a colour. */
#define UNDERSHOOT 0.05f

/* ---- Colours */

/* 0 where the whole is. */
PAIL_INLINE PailWide3 share_of(PailWide3 part, PailWide3 whole)
{
    return (PailWide3){pail_wide_keep(positive(whole.x), part.x / whole.x),
                       pail_wide_keep(positive(whole.y), part.y / whole.y),
                       pail_wide_keep(positive(whole.z), part.z / whole.z)};
}

PAIL_INLINE PailWide largest(PailWide3 a)
{
    return pail_wide_max(pail_wide_max(a.x, a.y), a.z);
}

PAIL_INLINE PailWide mean(PailWide3 a)
{
    return (a.x + a.y + a.z) / 3;
}

PAIL_INLINE PailWide3 clamp3(PailWide3 a, float low, float high)
{
    return (PailWide3){pail_wide_clamp(a.x, pail_wide(low), pail_wide(high)),
                       pail_wide_clamp(a.y, pail_wide(low), pail_wide(high)),
                       pail_wide_clamp(a.z, pail_wide(low), pail_wide(high))};
}

PAIL_INLINE PailWide3 sum_of_kinds(const PailWide3 kinds[PAIL_SCATTER_KINDS])
{
    return pail_wide3_add(pail_wide3_add(kinds[0], kinds[1]), kinds[2]);
}

PAIL_INLINE PailVec3 get_lane(const PailWide3 *a, unsigned lane)
{
    return pail_vec3(a->x[lane], a->y[lane], a->z[lane]);
}

PAIL_INLINE void set_lane(PailWide3 *a, unsigned lane, PailVec3 value)
{
    a->x[lane] = value.x;
    a->y[lane] = value.y;
    a->z[lane] = value.z;
}

/* ---- Queues and results */

/* Past `count` they repeat the last. */
PAIL_INLINE PailWideInt indices_from(int first, int count, PailMask *active)
{
    *active = pail_wide_less_int(PAIL_LANE_NUMBERS + first, pail_wide_int(count));
    return pail_wide_select_int(*active, PAIL_LANE_NUMBERS + first, pail_wide_int(count - 1));
}

/* Returns their places in the queue. */
static PailWideInt take_paths(const PailWavefront *wave, const int *rays, PailWideInt indices,
                              PailPaths *paths)
{
    for (int lane = 0; lane < PAIL_LANES && rays; lane++)
        indices[lane] = rays[indices[lane]];
    pail_ray_queue_gather(&wave->paths, PAIL_QUEUE_WIDTH(PailPaths), indices, paths);
    return indices;
}

static void push_paths(PailRayQueue *queue, const PailPaths *paths, PailMask mask)
{
    pail_ray_queue_push(queue, PAIL_QUEUE_WIDTH(PailPaths), paths, mask);
}

PAIL_INLINE PailSobolPoint draw(const PailWavefront *wave, const PailQueuedRays *ray, int purpose)
{
    return pail_sobol_point(ray->key, wave->depth * DIMENSIONS + purpose, ray->sample);
}

/* The power heuristic, for the strategy that has `pdf`. */
PAIL_INLINE PailWide mis_weight(PailWide pdf, PailWide other_pdf)
{
    PailWide ratio = other_pdf / pdf;
    return pail_wide_select(positive(pdf) & positive(other_pdf), 1 / (1 + ratio * ratio), pail_wide(1));
}

static void add_light(const PailWavefront *wave, PailWideInt slots, PailMask mask, PailWide3 light,
                      PailLightRoute route, PailWideInt groups)
{
    /* What the camera sees of a shader may be negative, as it may with REYES. */
    if (route != PAIL_LIGHT_SEEN) {
        float limit =
            route == PAIL_LIGHT_INDIRECT ? wave->options->clamp_indirect : wave->options->clamp_direct;
        light = clamp3(light, 0, PAIL_BRIGHTEST_SAMPLE);
        mask &= positive(largest(light));
        if (limit > 0)
            light = pail_wide3_scale(light, limit / pail_wide_max(mean(light), pail_wide(limit)));
    }
    float *colour = wave->results.colour;
    int stride = wave->stride;
    PAIL_FOR_LANES (lane, mask) {
        PailVec3 own = get_lane(&light, lane);
        pail_vec3_set(colour, stride, slots[lane],
                      pail_vec3_add(pail_vec3_get(colour, stride, slots[lane]), own));
        if (wave->outputs)
            pail_path_outputs_add_light(wave->outputs, slots[lane], route, groups[lane], own);
    }
}

/* Of emitted light that a path's own ray finds. */
PAIL_INLINE PailLightRoute route_of_emission(const PailWavefront *wave)
{
    return wave->depth == 0 ? PAIL_LIGHT_SEEN : wave->depth == 1 ? PAIL_LIGHT_MET : PAIL_LIGHT_INDIRECT;
}

static void keep_shares(PailScatterShares *shares, PailWideInt slots, PailMask mask,
                        const PailWide3 kinds[PAIL_SCATTER_KINDS])
{
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++) {
        PailWide3 share = share_of(kinds[kind], sum_of_kinds(kinds));
        PAIL_FOR_LANES (lane, mask)
            shares[slots[lane]].kinds[kind] = get_lane(&share, lane);
    }
}

/* ---- Media */

PAIL_INLINE PailMask is_inside(const PailPathVertices *vertices)
{
    return pail_wide_less(pail_wide3_dot(vertices->to_eye, vertices->face_normal), pail_wide(0));
}

PAIL_INLINE PailMedium medium_of(const PailPathVertices *vertices, unsigned lane)
{
    return (PailMedium){vertices->interior_ior[lane], get_lane(&vertices->absorption, lane)};
}

static PailMedia *media_of(PailWavefront *wave, int slot)
{
    for (int i = 0; i < wave->stride && !wave->has_media; i++)
        wave->media[i].count = 0;
    wave->has_media = true;
    return &wave->media[slot];
}

/* Dims the paths over the `length` that they have come. A path that leaves a solid which it never entered has
 * started in it. Returns the lanes whose surface lies within a later medium, and so is not there. */
static PailMask cross_media(PailWavefront *wave, PailPaths *paths, const PailPathVertices *vertices,
                            PailWide length)
{
    PailMask leaves = vertices->active & positive(vertices->interior_ior) & is_inside(vertices), buried = {0};
    if (!wave->has_media && !pail_mask_any(leaves))
        return buried;
    PailWide3 absorption = {0};
    PAIL_FOR_LANES (lane, vertices->active) {
        PailMedia *media = media_of(wave, paths->ray.slot[lane]);
        int own = leaves[lane] ? pail_media_find(media, medium_of(vertices, lane)) : -1;
        if (leaves[lane] && own < 0)
            set_lane(&absorption, lane, get_lane(&vertices->absorption, lane));
        else if (media->count > 0)
            set_lane(&absorption, lane, media->items[media->count - 1].absorption);
        if (own >= 0 && own < media->count - 1) {
            pail_media_remove(media, own);
            buried[lane] = -1;
        }
    }
    PailWide3 depth = clamp3(pail_wide3_scale(absorption, length * -(float)M_LOG2E), -120, 0);
    PailWide3 left = {pail_wide_exp2(depth.x), pail_wide_exp2(depth.y), pail_wide_exp2(depth.z)};
    paths->throughput =
        pail_wide3_select(positive(largest(absorption)), product(paths->throughput, left), paths->throughput);
    return buried;
}

static PailWide surrounding_ior(const PailWavefront *wave, PailWideInt slots,
                                const PailPathVertices *vertices)
{
    PailWide ior = pail_wide(1);
    if (!wave->has_media)
        return ior;
    PailMask inside = is_inside(vertices);
    PAIL_FOR_LANES (lane, vertices->active)
        ior[lane] = pail_media_ior_around(&wave->media[slots[lane]], medium_of(vertices, lane), inside[lane]);
    return ior;
}

static void change_media(PailWavefront *wave, PailWideInt slots, const PailPathVertices *vertices,
                         PailMask crosses)
{
    PailMask inside = is_inside(vertices);
    PAIL_FOR_LANES (lane, crosses & positive(vertices->interior_ior))
        (inside[lane] ? pail_media_leave : pail_media_enter)(media_of(wave, slots[lane]),
                                                             medium_of(vertices, lane));
}

/* ---- Scattering */

/* Eight paths at the vertices where they scatter. */
typedef struct {
    PailQueuedRays ray; /* what their next rays have in common */
    PailLightReceivers receivers;
    PailWide3 far_origin; /* for rays that go through the surface */
    PailBsdf bsdf;
    PailPaths *paths;
    const PailPathVertices *vertices;
} Scattering;

/* Completes the samples that light shaders have to give. `shares` are what the lights leave of their diffuse
 * and their other light. */
static void run_light_shaders(const PailWavefront *wave, const Scattering *at, PailLightSamples *samples,
                              PailWide shares[2])
{
    PailArena *scratch = wave->service->scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    for (PailMask left = samples->valid & samples->runs_shader; pail_mask_any(left);) {
        int first = pail_mask_first_lane(left), lanes[PAIL_LANES], count = 0;
        const PailLight *light = samples->shaders[first];
        const PailPrimitive *primitive = at->vertices->primitives[first];
        bool any_primitive =
            !pail_lights_read_primitive(wave->service) && !light->instance.shader->asks_surface;
        PAIL_FOR_LANES (lane, left)
            if (samples->shaders[lane] == light &&
                (any_primitive || at->vertices->primitives[lane] == primitive))
                lanes[count++] = (int)lane;
        float position[3 * PAIL_LANES], normal[3 * PAIL_LANES], incident[3 * PAIL_LANES];
        float time[PAIL_LANES], detail[PAIL_LANES];
        uint32_t keys[PAIL_LANES];
        for (int i = 0; i < PAIL_LANES; i++) {
            int lane = lanes[MIN(i, count - 1)];
            pail_vec3_set(position, PAIL_LANES, i, get_lane(&at->receivers.position, lane));
            pail_vec3_set(normal, PAIL_LANES, i, get_lane(&at->bsdf.normal, lane));
            pail_vec3_set(incident, PAIL_LANES, i,
                          pail_vec3_scale(get_lane(&at->vertices->to_eye, lane), -1));
            time[i] = at->ray.time[lane];
            detail[i] = at->ray.detail[lane];
            keys[i] = pail_hash_pair(at->ray.key[lane], at->ray.sample[lane]);
        }
        PailLightPoints points = {count,    PAIL_LANES, primitive, wave->arrival,
                                  position, normal,     time,      detail};
        points.arrival.depth += wave->depth;
        points.arrival.incident = incident;
        points.arrival.keys = keys;
        PailShadedLight shaded = pail_shade_light(wave->service->worker, light, &points, scratch);
        for (int i = 0; i < count; i++) {
            int lane = lanes[i];
            set_lane(&samples->direction, lane, pail_vec3_get(shaded.direction, PAIL_LANES, i));
            set_lane(&samples->radiance, lane,
                     pail_vec3_scale(pail_vec3_get(shaded.Cl, PAIL_LANES, i), PAIL_PI));
            samples->distance[lane] = 0.9999f * shaded.distance[i];
            samples->valid[lane] = shaded.distance[i] > 0 ? -1 : 0;
            shares[0][lane] = shaded.diffuse[i];
            shares[1][lane] = shaded.specular[i];
            left[lane] = 0;
        }
    }
    pail_arena_rewind(scratch, mark);
}

/* A ray to a light behind the surface starts on that side, and still ends at the same place. */
PAIL_INLINE PailQueuedRays aim_at_lights(const Scattering *at, const PailLightSamples *samples)
{
    PailQueuedRays ray = at->ray;
    ray.direction = samples->direction;
    ray.far = pail_wide_min(samples->distance, ray.far);
    PailMask behind = pail_wide_less(pail_wide3_dot(ray.direction, at->bsdf.geometric_normal), pail_wide(0));
    if (pail_mask_any(behind & samples->valid)) {
        PailWide3 way = pail_wide3_add(pail_wide3_scale(ray.direction, ray.far),
                                       pail_wide3_sub(ray.origin, at->far_origin));
        ray.origin = pail_wide3_select(behind, at->far_origin, ray.origin);
        ray.direction = pail_wide3_select(behind, pail_wide3_normalize(way), ray.direction);
        ray.far = pail_wide_select(behind, pail_wide3_dot(way, ray.direction), ray.far);
    }
    return ray;
}

/* Near the terminator of a coarse mesh a light may be above the smooth surface and below the face. It still
 * shines there, or the terminator would follow the facets. No BSDF ray goes that way. Returns those lanes. */
static PailMask evaluate_bsdf(const PailWavefront *wave, Scattering *at, const PailWide3 *to_light,
                              PailBsdfValue *value)
{
    PailWide3 face = at->bsdf.geometric_normal;
    PailMask below_face = ~positive(pail_wide3_dot(*to_light, face)) &
                          positive(pail_wide3_dot(*to_light, at->receivers.normal));
    at->bsdf.geometric_normal = pail_wide3_select(below_face, at->receivers.normal, face);
    wave->bsdf->evaluate(&at->bsdf, to_light, value);
    at->bsdf.geometric_normal = face;
    value->pdf = pail_wide_keep(~below_face, value->pdf);
    return below_face;
}

/* Without diffuse bounces, shadow rays pass glass. A path that heads into it finds the lights at its far
 * face, so a light sample in that direction would count them twice. */
PAIL_INLINE PailMask heads_into_glass(const PailWavefront *wave, const Scattering *at, PailWide3 direction)
{
    if (wave->options->bounces_diffuse)
        return (PailMask){0};
    return positive(at->vertices->interior_ior) &
           positive(-pail_wide3_dot(direction, at->vertices->face_normal));
}

static void sample_lights(PailWavefront *wave, Scattering *at)
{
    PailSobolPoint point = draw(wave, &at->ray, FOR_LIGHT);
    PailWideBits spare =
        pail_wide_hash(pail_wide_hash(at->ray.key + wave->depth) ^ (PailWideBits)at->ray.sample);
    PailLightSamples samples;
    pail_lights_sample(wave->lights, wave->service->worker, &at->receivers,
                       &(PailWide3){point.u, point.v, pail_wide_hash_to_unit(spare)}, &samples);
    if (!pail_mask_any(samples.valid))
        return;
    PailWide shares[2] = {pail_wide(1), pail_wide(1)};
    if (pail_mask_any(samples.runs_shader))
        run_light_shaders(wave, at, &samples, shares);
    PailBsdfValue value;
    PailMask below_face = evaluate_bsdf(wave, at, &samples.direction, &value);
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        value.value[kind] = pail_wide3_scale(value.value[kind], shares[kind != PAIL_SCATTER_DIFFUSE]);

    PailWide scale = mis_weight(samples.pdf, pail_wide_keep(samples.hittable, value.pdf)) / samples.pdf;
    PailShadowRays shadows = {
        .ray = aim_at_lights(at, &samples),
        .weight = pail_wide3_scale(product(at->paths->throughput, sum_of_kinds(value.value)), scale),
        .radiance = samples.radiance,
        .group = samples.group,
        .shades_surface = samples.shades_surface,
    };
    if (!wave->camera || !wave->camera->unobstructed)
        shadows.shadowed = samples.shadowed & pail_wide_less(shadows.ray.near, shadows.ray.far);
    PailMask lit = samples.valid & at->receivers.active & positive(largest(shadows.weight)) &
                   (samples.shades_surface | positive(largest(samples.radiance)));
    lit &= ~(samples.hittable & heads_into_glass(wave, at, samples.direction));
    shadows.below_face = below_face & shadows.shadowed;
    PAIL_FOR_LANES (lane, lit & shadows.below_face) {
        PailPathRecord *record = &wave->records[at->ray.slot[lane]];
        record->own = at->vertices->primitives[lane];
        record->own_normal = get_lane(&at->bsdf.geometric_normal, lane);
    }
    PAIL_FOR_LANES (lane, lit & samples.shades_surface)
        wave->records[at->ray.slot[lane]].emitter = samples.surfaces[lane];
    if (wave->outputs && wave->depth == 0)
        keep_shares(wave->outputs->sampled, at->ray.slot, lit, value.value);
    pail_ray_queue_push(&wave->shadows, PAIL_QUEUE_WIDTH(PailShadowRays), &shadows, lit);
}

/* Counts the bounce, and returns the lanes that may scatter again after it. Passing through glass counts only
 * toward its own limit, or a few panes would be black. */
PAIL_INLINE PailMask count_bounce(const PailWavefront *wave, PailPaths *paths, const PailBsdfSample *sample)
{
    const PailIntegratorOptions *options = wave->options;
    const int limits[PAIL_SCATTER_KINDS] = {[PAIL_SCATTER_DIFFUSE] = options->diffuse_bounces,
                                            [PAIL_SCATTER_GLOSSY] = options->glossy_bounces,
                                            [PAIL_SCATTER_TRANSMISSION] = options->transmission_bounces};
    bool ends = options->bounces == 0 || (wave->camera && wave->camera->unobstructed);
    const int total_shift = PAIL_SCATTER_KINDS * PAIL_BOUNCE_BITS;
    paths->bounces +=
        ~(PailWideBits)pail_wide_equal_int(sample->kind, pail_wide_int(PAIL_SCATTER_TRANSMISSION)) &
        1U << total_shift;
    PailMask within =
        pail_wide_less_int((PailWideInt)(paths->bounces >> total_shift),
                           pail_wide_int(ends ? 0 : options->bounces - wave->arrival.depth + 1));
    PailWideInt kinds =
        pail_wide_select_int(sample->transmitted, pail_wide_int(PAIL_SCATTER_TRANSMISSION), sample->kind);
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++) {
        int shift = kind * PAIL_BOUNCE_BITS;
        paths->bounces += (PailWideBits)pail_wide_equal_int(kinds, pail_wide_int(kind)) & 1U << shift;
        PailWideInt count = (PailWideInt)(paths->bounces >> shift) & ((1 << PAIL_BOUNCE_BITS) - 1);
        within &= pail_wide_less_int(count, pail_wide_int(limits[kind] + 1));
    }
    return within;
}

/* Without a diffuse bounce, a diffuse ray can only find lights. Where light samples find all of those well,
 * rays are better spent on reflections, which the few paths of a scene without an Integrator leave speckled.
 */
static bool favours_gloss(const PailWavefront *wave)
{
    PailLightDemand lights = pail_lights_demand(wave->lights);
    return !wave->options->bounces_diffuse && !wave->options->samples_chosen && !lights.has_domes &&
           !lights.has_surfaces;
}

/* Russian roulette. The first ray is always traced, as direct light needs it, and plays only for what
 * follows. Returns the lanes whose ray is to be traced. */
PAIL_INLINE PailMask play_roulette(const PailWavefront *wave, PailPaths *paths, PailWide random)
{
    PailWide chance = pail_wide(1);
    if (wave->depth > 0) {
        chance = pail_wide_min(pail_wide_sqrt(largest(paths->throughput)), chance);
        paths->throughput = pail_wide3_scale(paths->throughput, 1 / chance);
    }
    if (!wave->options->bounces_diffuse && !favours_gloss(wave)) {
        PailWide onward = largest(paths->onward);
        paths->onward = pail_wide3_select(pail_wide_less(random, chance * onward),
                                          pail_wide3_scale(paths->onward, 1 / onward), grey(pail_wide(0)));
    }
    return pail_wide_less(random, chance) & positive(largest(paths->throughput));
}

static void sample_lobes(PailWavefront *wave, const Scattering *at)
{
    PailPaths *paths = at->paths;
    PailSobolPoint point = draw(wave, &at->ray, FOR_DIRECTION), choices = draw(wave, &at->ray, FOR_CHOICES);
    PailBsdfSample sample;
    wave->bsdf->sample(&at->bsdf, &(PailWide3){point.u, point.v, choices.u}, &sample);
    PailWide3 weight = sum_of_kinds(sample.weight);
    paths->ray = at->ray;
    paths->ray.origin = pail_wide3_select(sample.transmitted, at->far_origin, at->ray.origin);
    paths->ray.direction = sample.direction;
    paths->ray.spread = pail_wide_max(at->ray.spread, DIFFUSE_SPREAD * sample.alpha);
    paths->kind = pail_wide_select_int(pail_wide_equal_int(sample.kind, pail_wide_int(PAIL_SCATTER_DIFFUSE)),
                                       pail_wide_int(PAIL_RAY_DIFFUSE), pail_wide_int(PAIL_RAY_SPECULAR));
    paths->throughput = product(paths->throughput, weight);
    paths->normal = at->receivers.normal;
    paths->gloss = at->receivers.gloss;
    paths->pdf = pail_wide_keep(~heads_into_glass(wave, at, sample.direction), sample.pdf);
    paths->least_pdf =
        pail_wide_select(sample.smooth, paths->least_pdf, pail_wide_min(sample.pdf, paths->least_pdf));

    /* Without diffuse bounces a ray still finds lights for every lobe, but goes on only for the others. */
    PailWide3 onward = grey(pail_wide(1));
    if (!wave->options->bounces_diffuse)
        onward = share_of(
            pail_wide3_add(sample.weight[PAIL_SCATTER_GLOSSY], sample.weight[PAIL_SCATTER_TRANSMISSION]),
            weight);
    paths->onward = pail_wide3_select(count_bounce(wave, paths, &sample), onward, grey(pail_wide(0)));
    PailMask goes = at->vertices->active & sample.valid & play_roulette(wave, paths, choices.v);
    change_media(wave, at->ray.slot, at->vertices, goes & sample.refracted);
    if (wave->outputs && wave->depth == 0)
        keep_shares(wave->outputs->bounced, at->ray.slot, goes, sample.weight);
    push_paths(&wave->scattered, paths, goes);
}

static void warn_of_lobes(const PailWavefront *wave, const PailPathVertices *vertices, PailMask invalid)
{
    PAIL_FOR_LANES (lane, invalid) {
        const PailShaderInstance *surface = vertices->primitives[lane]->attributes->surface;
        pail_warning(
            wave->diagnostics, surface->where,
            "the shader \"%s\" gives NaN, infinity or a negative weight to a lobe at some points, where "
            "it is ignored",
            surface->name);
    }
}

/* After a bounce as rough as this, sharp lobes would make fireflies. */
PAIL_INLINE PailWide least_alpha(const PailWavefront *wave, const PailPaths *paths)
{
    float blur = wave->options->blur_glossy;
    return blur > 0 ? 0.5f * pail_wide_sqrt(pail_wide_max(1 - paths->least_pdf / blur, pail_wide(0)))
                    : pail_wide(0);
}

/* Of unit length, on the side of `face`. */
PAIL_INLINE PailWide3 smooth_normal(const PailPathVertices *vertices, PailWide3 face)
{
    PailWide3 smooth = pail_wide3_normalize(vertices->smooth_normal);
    PailWide cosine = pail_wide3_dot(smooth, face);
    smooth = pail_wide3_scale(smooth, pail_wide_select(positive(cosine), pail_wide(1), pail_wide(-1)));
    return pail_wide3_select(pail_wide_less(pail_wide(LEAST_SMOOTH_COSINE), pail_wide_abs(cosine)), smooth,
                             face);
}

/* Each path's width is that at its vertex. */
static void scatter_paths(PailWavefront *wave, PailPaths *paths, const PailPathVertices *vertices)
{
    PailMask inside = is_inside(vertices);
    PailWide3 normal =
        pail_wide3_scale(vertices->face_normal, pail_wide_select(inside, pail_wide(-1), pail_wide(1)));
    PailWide3 offset = pail_wide3_scale(normal, vertices->offset);
    Scattering at;
    at.paths = paths;
    at.vertices = vertices;
    at.far_origin = pail_wide3_sub(vertices->position, offset);
    at.ray = paths->ray;
    at.ray.origin = pail_wide3_add(vertices->position, offset);
    at.ray.near = vertices->min_distance;
    at.ray.far = pail_wide(PAIL_RAY_FARTHEST);
    wave->bsdf->prepare(&at.bsdf, vertices->lobes,
                        &(PailBsdfView){.to_eye = vertices->to_eye,
                                        .geometric_normal = normal,
                                        .active = vertices->active,
                                        .inside = inside,
                                        .surrounding_ior = surrounding_ior(wave, at.ray.slot, vertices),
                                        .least_alpha = least_alpha(wave, paths)});
    if (pail_mask_any(at.bsdf.invalid))
        warn_of_lobes(wave, vertices, at.bsdf.invalid & vertices->active);

    at.receivers = (PailLightReceivers){
        .active = vertices->active & (at.bsdf.reflects | at.bsdf.transmits),
        .position = at.ray.origin,
        .normal = pail_wide3_select(at.bsdf.transmits, grey(pail_wide(0)), smooth_normal(vertices, normal)),
        .gloss = pail_light_gloss_of(&at.bsdf)};
    if (favours_gloss(wave))
        wave->bsdf->favour_gloss(&at.bsdf);
    bool skips_lights = wave->skips_light_shaders && wave->depth == 0;
    PAIL_FOR_LANES (lane, vertices->active)
        wave->records[at.ray.slot[lane]].lights = at.receivers.sets[lane] =
            skips_lights ? NULL : vertices->primitives[lane]->attributes->lights;
    if (wave->outputs && wave->depth == 0) {
        PailWide3 albedo = product(sum_of_kinds(at.bsdf.albedo), paths->throughput);
        PAIL_FOR_LANES (lane, vertices->active) {
            pail_path_outputs_set(wave->outputs, at.ray.slot[lane], PAIL_OUTPUT_ALBEDO,
                                  get_lane(&albedo, lane));
            pail_path_outputs_set(wave->outputs, at.ray.slot[lane], PAIL_OUTPUT_NORMAL,
                                  get_lane(&at.bsdf.normal, lane));
        }
    }
    if (pail_mask_any(at.receivers.active))
        sample_lights(wave, &at);
    sample_lobes(wave, &at);
}

/* ---- Lights that rays meet */

static PailLightReceivers last_receivers(const PailWavefront *wave, const PailPaths *paths, PailMask active)
{
    PailLightReceivers receivers = {active, paths->ray.origin, paths->normal, paths->gloss, {0}};
    for (int lane = 0; lane < PAIL_LANES; lane++)
        receivers.sets[lane] = wave->records[paths->ray.slot[lane]].lights;
    return receivers;
}

typedef struct {
    PailPaths paths;
    const PailWavefront *wave;
} LightVisit;

static void add_met_light(void *user, const PailLightHits *hits)
{
    const LightVisit *visit = user;
    const PailPaths *paths = &visit->paths;
    add_light(visit->wave, paths->ray.slot, hits->found,
              pail_wide3_scale(product(paths->throughput, hits->radiance), mis_weight(paths->pdf, hits->pdf)),
              route_of_emission(visit->wave), hits->group);
}

static void meet_lights(PailWavefront *wave)
{
    LightVisit visit = {.wave = wave};
    const PailPaths *paths = &visit.paths;
    for (int first = 0; first < wave->paths.count; first += PAIL_LANES) {
        PailMask active;
        PailWideInt indices =
            take_paths(wave, NULL, indices_from(first, wave->paths.count, &active), &visit.paths);
        PailLightReceivers receivers = last_receivers(wave, paths, active);
        PailLightRays rays = {paths->ray.direction, wave->layer == 0 ? pail_wide(0) : paths->ray.near,
                              .sharp = ~positive(paths->pdf)};
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            const PailRayHit *hit = &wave->hits[indices[lane]];
            rays.end[lane] = hit->instance ? hit->distance : INFINITY;
        }
        pail_lights_intersect(wave->lights, wave->service->worker, &receivers, &rays, add_met_light, &visit);
    }
}

static void add_samples(PailWavefront *wave, const int32_t *active)
{
    const PailRayQueue *queue = &wave->shadows;
    const float *weight = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, weight);
    const float *radiance = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, radiance);
    const int32_t *slots = PAIL_QUEUE_CHANNEL(queue, PailQueuedRays, slot);
    const int32_t *groups = PAIL_QUEUE_CHANNEL(queue, PailShadowRays, group);
    for (int first = 0; first < queue->count; first += PAIL_LANES)
        add_light(wave, pail_wide_load_int(slots + first), pail_wide_load_int(active + first),
                  product(pail_wide3_load(weight, queue->stride, first),
                          pail_wide3_load(radiance, queue->stride, first)),
                  wave->depth == 0 ? PAIL_LIGHT_SAMPLED : PAIL_LIGHT_INDIRECT,
                  pail_wide_load_int(groups + first));
}

/* ---- Hits */

/* Eight paths at the points of a shaded grid from `first` on. */
typedef struct {
    PailPaths paths;
    PailPathVertices vertices;
    PailWideInt rays; /* their places in the queue */
    PailWide distance;
    PailWide3 opacity;
    const PailHitGrid *grid;
    const PailShadedLobes *shaded;
    int first;
} Arrival;

PAIL_INLINE PailWide3 load_or(const Arrival *at, const float *channels, float otherwise)
{
    return channels ? pail_wide3_load(channels, at->grid->grid.stride, at->first)
                    : grey(pail_wide(otherwise));
}

static void arrive(const PailWavefront *wave, Arrival *at, const int *rays, const float *min_distance)
{
    const PailHitGrid *grid = at->grid;
    const PailShadedLobes *shaded = at->shaded;
    PailPathVertices *vertices = &at->vertices;
    at->rays =
        take_paths(wave, rays, indices_from(at->first, grid->hit_count, &vertices->active), &at->paths);
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        const PailRayHit *hit = &wave->hits[at->rays[lane]];
        at->distance[lane] = hit->distance;
        vertices->primitives[lane] = hit->instance->primitive;
    }
    at->opacity = clamp3(load_or(at, shaded->opacity, 1), 0, 1);
    PailWide3 position = vertices->position =
        pail_wide3_add(load_or(at, grid->surface, 0), load_or(at, grid->motion, 0));
    PailWide3 normal = load_or(at, grid->moved_normal, 0);
    vertices->smooth_normal =
        load_or(at, shaded->sets && !grid->displaced ? pail_hit_grid_normals(grid) : NULL, 0);
    vertices->to_eye = pail_wide3_scale(at->paths.ray.direction, pail_wide(-1));
    vertices->face_normal =
        pail_wide3_select(positive(pail_wide3_dot(normal, normal)), normal, vertices->to_eye);
    PailWide reach =
        largest((PailWide3){pail_wide_abs(position.x), pail_wide_abs(position.y), pail_wide_abs(position.z)});
    vertices->offset = pail_wide_load(grid->error + at->first) + PAIL_ORIGIN_ROUNDING * reach;
    vertices->min_distance =
        pail_wide_max(min_distance ? pail_wide_load(min_distance + at->first) : pail_wide(0),
                      pail_wide(grid->grid.primitive->attributes->trace_bias));
    vertices->interior_ior =
        shaded->interior_ior ? pail_wide_load(shaded->interior_ior + at->first) : pail_wide(0);
    vertices->absorption = load_or(at, shaded->absorption, 0);
    vertices->lobes = shaded->sets ? &shaded->sets[at->first / PAIL_LANES] : NULL;
}

/* What a surface gives to other surfaces, less what is negative or has overflowed, which gets a warning. */
static PailWide3 spreadable(const PailWavefront *wave, const Arrival *at, const float *channels,
                            PailMask shown)
{
    PailWide3 light = load_or(at, channels, 0);
    if (!channels || (wave->depth == 0 && !wave->options->bounces_diffuse))
        return light;
    PailWide size = pail_wide_abs(light.x) + pail_wide_abs(light.y) + pail_wide_abs(light.z);
    PailMask overflows = ~pail_wide_less(size, pail_wide(PAIL_BRIGHTEST_SAMPLE));
    PailMask negative =
        pail_wide_less(pail_wide(UNDERSHOOT), largest(pail_wide3_scale(light, pail_wide(-1))));
    PAIL_FOR_LANES (lane, shown & (overflows | negative)) {
        const PailShaderInstance *surface = at->vertices.primitives[lane]->attributes->surface;
        pail_warning(wave->diagnostics, surface->where,
                     "the shader \"%s\" gives a negative or boundless colour at some points, which "
                     "lights nothing else",
                     surface->name);
    }
    return wave->depth == 0 ? light : pail_wide3_select(overflows, grey(pail_wide(0)), light);
}

/* Adds what the surface gives by itself, in the `shown` lanes. */
static void add_own_light(const PailWavefront *wave, const Arrival *at, PailMask shown)
{
    const PailPaths *paths = &at->paths;
    PailWide3 emission = spreadable(wave, at, at->shaded->emission, shown);
    PailMask emits = positive(largest(emission));
    for (int lane = 0; lane < PAIL_LANES && wave->depth > 0; lane++)
        emits[lane] |= at->vertices.primitives[lane]->attributes->area_light ? -1 : 0;
    emits &= shown;
    if (pail_mask_any(emits)) {
        PailLightReceivers receivers = last_receivers(wave, paths, emits);
        PailWide3 area_light = {0};
        PailWide pdf = {0};
        PailWideInt groups = {0};
        PAIL_FOR_LANES (lane, emits) {
            if (!pail_lights_know_surface(wave->lights, at->vertices.primitives[lane]))
                continue;
            PailSurfaceLight light =
                pail_lights_weigh_surface(wave->lights, wave->depth > 0 ? &receivers : NULL, (int)lane,
                                          &wave->hits[at->rays[lane]], get_lane(&paths->ray.direction, lane));
            pdf[lane] = light.pdf;
            groups[lane] = light.group;
            /* The camera sees an area light's geometry as its surface shades it, with either hider. */
            if (wave->depth > 0)
                set_lane(&area_light, lane, light.radiance);
        }
        PailWide3 emitted = pail_wide3_add(emission, area_light);
        add_light(wave, paths->ray.slot, emits,
                  pail_wide3_scale(product(paths->throughput, emitted), mis_weight(paths->pdf, pdf)),
                  route_of_emission(wave), groups);
    }
    /* The rest of Ci is light that the shader has scattered itself, so it counts as a bounce. */
    if (at->shaded->colour)
        add_light(wave, paths->ray.slot, shown,
                  product(product(paths->throughput, paths->onward),
                          spreadable(wave, at, at->shaded->colour, shown)),
                  wave->depth == 0 ? PAIL_LIGHT_SEEN : PAIL_LIGHT_INDIRECT, pail_wide_int(0));
}

static void add_coverage(PailRayCoverage *coverage, const PailPrimitive *primitive, float share)
{
    for (int i = 0; i < PAIL_COVERING_SURFACES; i++) {
        if (!coverage->primitives[i] || coverage->primitives[i] == primitive) {
            coverage->primitives[i] = primitive;
            coverage->shares[i] += share;
            return;
        }
    }
}

/* Gives the camera its alpha, and the surface that counts for each path. Returns the lanes that are matte. */
static PailMask show_to_camera(const PailWavefront *wave, const Arrival *at, PailWide coverage,
                               PailMask counts)
{
    const PailCameraResults *results = &wave->results;
    const PailPathVertices *vertices = &at->vertices;
    PailMask matte = {0}, inside = is_inside(vertices);
    PAIL_FOR_LANES (lane, vertices->active) {
        int slot = at->paths.ray.slot[lane];
        float covered = wave->records[slot].uncovered * coverage[lane];
        wave->records[slot].uncovered -= covered;
        matte[lane] = vertices->primitives[lane]->attributes->matte && !wave->camera->shades_mattes ? -1 : 0;
        results->alpha[slot] += matte[lane] ? 0 : covered;
        if (results->coverage && !matte[lane] && covered > 0)
            add_coverage(&results->coverage[slot], vertices->primitives[lane], covered);
        if (!counts[lane] || results->primitives[slot])
            continue;
        results->primitives[slot] = vertices->primitives[lane];
        results->distance[slot] = at->distance[lane];
        if (!wave->outputs || matte[lane])
            continue;
        pail_path_outputs_set(wave->outputs, slot, PAIL_OUTPUT_POSITION, get_lane(&vertices->position, lane));
        pail_path_outputs_set(wave->outputs, slot, PAIL_OUTPUT_NORMAL,
                              pail_vec3_scale(get_lane(&vertices->face_normal, lane), inside[lane] ? -1 : 1));
        /* A surface that lights itself has no lobes to give an albedo. */
        float *albedo = wave->outputs->by_source[PAIL_OUTPUT_ALBEDO];
        if (albedo && !at->shaded->sets && at->shaded->colour)
            pail_surface_point_variable(&at->grid->points[at->first + lane], PAIL_GRID_CS, albedo + slot,
                                        wave->stride);
        if (at->shaded->outputs)
            pail_path_outputs_copy(wave->outputs, slot, at->shaded->outputs, at->grid->grid.stride,
                                   at->first + (int)lane);
    }
    return matte;
}

static void push_beyond(PailWavefront *wave, PailPaths *paths, PailWide distance, PailMask mask)
{
    PailWide from_eye = pail_wide_sqrt(pail_wide3_dot(paths->ray.origin, paths->ray.origin));
    paths->ray.near = distance + PAIL_PASSING_STEP * (from_eye + distance);
    push_paths(&wave->passed, paths, mask);
}

/* A path cannot split, so at a partly opaque surface with lobes it either stops or passes, by chance. At one
 * without lobes it takes the surface's light and passes as well, which adds no noise. Returns the lanes that
 * take the light, and sets the share of alpha that the surface covers and the lanes where chance stops the
 * path. */
static PailMask pass_or_stop(PailWavefront *wave, Arrival *at, PailMask buried, PailWide *coverage,
                             PailMask *stops)
{
    PailPaths *paths = &at->paths;
    PailWide chance = pail_wide_keep(~buried, mean(at->opacity));
    PailMask active = at->vertices.active, partial = pail_wide_less(chance, pail_wide(1));
    PailMask chooses = pail_lanes_with_lobes(at->vertices.lobes) | buried;
    *stops = active & pail_wide_less(draw(wave, &paths->ray, FOR_OPACITY + wave->layer).u, chance);
    *coverage = pail_wide_select(chooses, pail_wide_keep(*stops, pail_wide(1)), chance);

    PailPaths beyond = *paths;
    PailWide3 clear =
        pail_wide3_select(buried, grey(pail_wide(1)), pail_wide3_sub(grey(pail_wide(1)), at->opacity));
    beyond.throughput =
        product(paths->throughput, pail_wide3_select(chooses, share_of(clear, grey(1 - chance)), clear));
    PailMask passes = active & partial & ~(chooses & *stops) &
                      pail_wide_less(pail_wide(PAIL_LEAST_TRANSMITTANCE), largest(beyond.throughput));
    push_beyond(wave, &beyond, at->distance, passes);
    change_media(wave, paths->ray.slot, &at->vertices, passes & ~buried);

    paths->throughput = pail_wide3_select(chooses & *stops, pail_wide3_scale(paths->throughput, 1 / chance),
                                          paths->throughput);
    return active & (~chooses | *stops);
}

static void scatter(void *user, const PailHitGrid *grid, const PailShadedLobes *shaded, const int *rays)
{
    PailWavefront *wave = user;
    const float *min_distance = pail_ray_origins_min_distance(wave->service->scratch, &grid->grid);
    Arrival at = {.grid = grid, .shaded = shaded};
    PailPaths *paths = &at.paths;
    for (; at.first < grid->hit_count; at.first += PAIL_LANES) {
        arrive(wave, &at, rays, min_distance);
        PailMask buried = cross_media(wave, paths, &at.vertices, at.distance - paths->ray.near);
        PailMask shown = at.vertices.active, stops = shown;
        PailWide coverage = pail_wide(1);
        if (shaded->opacity || pail_mask_any(buried))
            shown = pass_or_stop(wave, &at, buried, &coverage, &stops);
        if (wave->depth == 0)
            shown &= ~show_to_camera(wave, &at, coverage, stops);
        add_own_light(wave, &at, shown);

        paths->throughput = product(paths->throughput, paths->onward);
        paths->ray.width += paths->ray.spread * at.distance;
        at.vertices.active =
            shown & stops & pail_lanes_with_lobes(at.vertices.lobes) & positive(largest(paths->throughput));
        if (pail_mask_any(at.vertices.active))
            scatter_paths(wave, paths, &at.vertices);
    }
}

static void pass(PailWavefront *wave, const int *rays, int count)
{
    for (int first = 0; first < count; first += PAIL_LANES) {
        PailPaths paths;
        PailMask active;
        PailWideInt indices = take_paths(wave, rays, indices_from(first, count, &active), &paths);
        PailWide distance = {0};
        for (int lane = 0; lane < PAIL_LANES; lane++)
            distance[lane] = wave->hits[indices[lane]].distance;
        push_beyond(wave, &paths, distance, active);
    }
}

/* ---- Starts */

PAIL_INLINE PailPaths new_paths(int first_slot)
{
    return (PailPaths){.ray.slot = PAIL_LANE_NUMBERS + first_slot,
                       .kind = pail_wide_int(PAIL_RAY_CAMERA),
                       .throughput = grey(pail_wide(1)),
                       .onward = grey(pail_wide(1)),
                       .least_pdf = pail_wide(G_MAXFLOAT)};
}

static void start_at_camera(PailWavefront *wave)
{
    const PailCameraRays *camera = wave->camera;
    const PailRayBatch *batch = &camera->batch;
    for (int first = 0; first < camera->count; first += PAIL_LANES) {
        PailPaths paths = new_paths(first);
        paths.ray = (PailQueuedRays){
            .origin = pail_wide3_load(batch->origin, batch->stride, first),
            .direction = pail_wide3_load(batch->direction, batch->stride, first),
            .near = pail_wide_load(batch->near + first),
            .far = pail_wide_load(batch->far + first),
            .time = pail_wide_load(batch->time + first),
            .detail = pail_wide_load(batch->detail + first),
            .width = pail_wide_load(camera->width + first),
            .spread = pail_wide_load(camera->spread + first),
            .slot = paths.ray.slot,
            .key = (PailWideBits)pail_wide_load_int((const int32_t *)camera->keys + first),
            .sample = pail_wide_load_int(camera->samples + first),
        };
        push_paths(&wave->paths, &paths,
                   pail_wide_less_int(paths.ray.slot, pail_wide_int(camera->count)) &
                       pail_wide_less(paths.ray.near, paths.ray.far));
    }
}

static void start_at_points(PailWavefront *wave, const PailPathStarts *starts, int count)
{
    for (int i = 0; i < count; i++) {
        const PailPathStarts *start = &starts[i];
        if (!start->vertices.lobes || !pail_mask_any(start->vertices.active))
            continue;
        PailPaths paths = new_paths(i * PAIL_LANES);
        paths.ray.time = start->time;
        paths.ray.detail = start->detail;
        paths.ray.width = start->width;
        paths.ray.spread = start->spread;
        paths.ray.key = start->keys;
        paths.ray.sample = start->samples;
        scatter_paths(wave, &paths, &start->vertices);
    }
}

const PailPathKernels PAIL_KERNEL(pail_path_kernels) = {
    start_at_camera, start_at_points, meet_lights, scatter, pass, add_samples};
