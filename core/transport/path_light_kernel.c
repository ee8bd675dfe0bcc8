/* The two ways in which paths find lights: a sample at each vertex, and their own rays. */
#include "base/hash.h"
#include "sl/syntax.h"
#include "transport/path_stages.h"

/* ---- Light samples */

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

void pail_paths_sample_lights(PailWavefront *wave, Scattering *at)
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
        .source = samples.source,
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

void pail_paths_add_samples(PailWavefront *wave, const int32_t *active)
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

/* ---- Lights that rays meet */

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
    if (visit->wave->recorder)
        pail_path_recorder_met_lights(visit->wave, &paths->ray.slot, hits);
}

void pail_paths_meet_lights(PailWavefront *wave)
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
