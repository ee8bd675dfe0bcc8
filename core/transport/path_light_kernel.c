/* The two ways in which paths find lights: a sample at each vertex, and their own rays. */
#include "base/hash.h"
#include "sl/syntax.h"
#include "transport/caustics.h"
#include "transport/path_media.h"
#include "transport/path_shadows.h"

/* ---- Light samples */

/* Completes the samples that light shaders have to give. */
static void run_light_shaders(const PailWavefront *wave, const ScatteringVertices *at,
                              PailLightSamples *samples, PailWide shares[2])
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
            pail_vec3_set(position, PAIL_LANES, i, pail_wide3_lane(&at->receivers.position, lane));
            pail_vec3_set(normal, PAIL_LANES, i, pail_wide3_lane(&at->bsdf.normal, lane));
            pail_vec3_set(incident, PAIL_LANES, i,
                          pail_vec3_scale(pail_wide3_lane(&at->vertices->to_eye, lane), -1));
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
            pail_wide3_set_lane(&samples->direction, lane, pail_vec3_get(shaded.direction, PAIL_LANES, i));
            pail_wide3_set_lane(&samples->radiance, lane,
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

bool pail_paths_choose_lights(const PailWavefront *wave, const ScatteringVertices *at,
                              PailLightSamples *samples, PailWide shares[2])
{
    PailSobolPoint point = draw(wave, &at->ray, FOR_LIGHT);
    PailWideBits spare =
        pail_wide_hash(pail_wide_hash(at->ray.key + wave->depth) ^ (PailWideBits)at->ray.sample);
    pail_lights_sample(wave->lights, wave->service->worker, &at->receivers,
                       &(PailWide3){point.u, point.v, pail_wide_hash_to_unit(spare)}, samples);
    shares[0] = shares[1] = pail_wide(1);
    if (pail_mask_any(samples->valid & samples->runs_shader))
        run_light_shaders(wave, at, samples, shares);
    return pail_mask_any(samples->valid);
}

/* Takes the sharp part out of the BSDF's value, which has its weight already, and puts the cone in its place.
 */
static void widen_lights(const ScatteringVertices *at, const PailBsdfSample *bounce,
                         const PailLightSamples *samples, PailBsdfValue *value)
{
    PailMask behind = ~positive(pail_wide3_dot(samples->direction, at->bsdf.geometric_normal));
    PailMask counts =
        at->caustic & bounce->valid & pail_caustic_is_sharp(bounce) & ~(behind ^ bounce->transmitted);
    PailWide share = pail_caustic_kernel(pail_wide3_dot(samples->direction, bounce->direction)) *
                     mis_weight(samples->pdf, pail_wide_keep(samples->hittable, pail_wide(PAIL_SHARP_PDF)));
    PailMask replaced = at->caustic & pail_wide_less(pail_wide(PAIL_SHARP_PDF), value->pdf);
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        value->value[kind] = pail_wide3_add(keep(~replaced, value->value[kind]),
                                            keep(counts, pail_wide3_scale(bounce->weight[kind], share)));
}

void pail_paths_sample_lights(PailWavefront *wave, ScatteringVertices *at, const PailBsdfSample *bounce)
{
    PailLightSamples samples;
    PailWide shares[2];
    if (!pail_paths_choose_lights(wave, at, &samples, shares))
        return;
    PailBsdfValue value;
    PailMask below_face = evaluate_bsdf(wave, &at->bsdf, &at->receivers, &samples.direction, &value);
    PailWide weight = mis_weight(samples.pdf, pail_wide_keep(samples.hittable, value.pdf));
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        value.value[kind] = pail_wide3_scale(value.value[kind], weight);
    if (pail_mask_any(at->caustic))
        widen_lights(at, bounce, &samples, &value);
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        value.value[kind] = pail_wide3_scale(value.value[kind], shares[kind != PAIL_SCATTER_DIFFUSE]);
    queue_shadows(wave, at, &samples, &value, 1 / samples.pdf, below_face);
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
    int first; /* their place in its queue */
} LightVisit;

static void add_met_light(void *user, const PailLightHits *hits)
{
    const LightVisit *visit = user;
    const PailPaths *paths = &visit->paths;
    PailWide3 radiance = hits->radiance;
    if (visit->wave->has_glass)
        radiance = product(radiance,
                           transmittance(pail_wide3_scale(
                               absorption_around(visit->wave, paths->ray.slot, hits->found), hits->length)));
    if (visit->wave->media_rays.spans)
        pail_wavefront_attenuate_light_hits(visit->wave, visit->first, hits, &radiance);
    add_light(visit->wave, paths->ray.slot, hits->found,
              pail_wide3_scale(product(paths->throughput, radiance), mis_weight(paths->pdf, hits->pdf)),
              route_of_emission(visit->wave), hits->group);
    if (visit->wave->recorder)
        pail_path_recorder_met_lights(visit->wave, &paths->ray.slot, hits);
}

/* As in PailLightRays. */
PAIL_INLINE PailWideInt scatter_kind_bit(PailWideInt last_bounce)
{
    const PailWideInt zero = pail_wide_int(0);
    PailWideInt specular = pail_wide_select_int(pail_wide_less_int(zero, last_bounce & PAIL_LAST_TRANSMITTED),
                                                pail_wide_int(1 << PAIL_SCATTER_TRANSMISSION),
                                                pail_wide_int(1 << PAIL_SCATTER_GLOSSY));
    PailWideInt of_surface = pail_wide_select_int(pail_wide_less_int(zero, last_bounce & PAIL_LAST_DIFFUSE),
                                                  pail_wide_int(1 << PAIL_SCATTER_DIFFUSE), specular);
    G_STATIC_ASSERT((int)PAIL_HIDDEN_FROM_MEDIA == (int)PAIL_SCATTER_KINDS);
    return pail_wide_select_int(pail_wide_less_int(zero, last_bounce & PAIL_LAST_VOLUME),
                                pail_wide_int(1 << PAIL_HIDDEN_FROM_MEDIA), of_surface);
}

void pail_paths_intersect_lights(PailWavefront *wave)
{
    if (wave->quotas && !wave->quotas->has_shapes)
        return;
    LightVisit visit; /* its paths are too large to clear */
    visit.wave = wave;
    const PailPaths *paths = &visit.paths;
    for (int first = 0; first < wave->paths.count; first += PAIL_LANES) {
        visit.first = first;
        PailMask active;
        PailWideInt indices =
            take_paths(wave, NULL, indices_from(first, wave->paths.count, &active), &visit.paths);
        PailLightReceivers receivers = last_receivers(wave, paths, active);
        PailLightRays rays = {paths->ray.direction, wave->layer == 0 ? pail_wide(0) : paths->ray.near,
                              .sharp = ~positive(paths->pdf), .kind = scatter_kind_bit(paths->last_bounce)};
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            const PailRayHit *hit = &wave->hits[indices[lane]];
            rays.end[lane] = hit->instance ? hit->distance : INFINITY;
        }
        pail_lights_intersect(wave->lights, wave->service->worker, &receivers, &rays, add_met_light, &visit);
    }
}
