/* Turns the light samples of eight vertices into shadow rays. */
#pragma once

#include "transport/path_glass.h"
#include "transport/path_stages.h"

/* A ray to a light behind the surface starts on that side, and still ends at the same place. */
PAIL_INLINE void aim_at_lights(const ScatteringVertices *at, const PailLightSamples *samples,
                               PailQueuedRays *ray)
{
    *ray = at->ray;
    ray->direction = samples->direction;
    ray->far = pail_wide_min(samples->distance, ray->far);
    PailMask behind = pail_wide_less(pail_wide3_dot(ray->direction, at->bsdf.geometric_normal), pail_wide(0));
    if (pail_mask_any(behind & samples->valid)) {
        PailWide3 way = pail_wide3_add(pail_wide3_scale(ray->direction, ray->far),
                                       pail_wide3_sub(ray->origin, at->far_origin));
        ray->origin = pail_wide3_select(behind, at->far_origin, ray->origin);
        ray->direction = pail_wide3_select(behind, pail_wide3_normalize(way), ray->direction);
        ray->far = pail_wide_select(behind, pail_wide3_dot(way, ray->direction), ray->far);
    }
}

/* Near the terminator of a coarse mesh a light may be above the smooth surface and below the face. It still
 * shines there, or the terminator would follow the facets. No BSDF ray goes that way. Returns those lanes. */
PAIL_INLINE PailMask evaluate_bsdf(const PailWavefront *wave, PailBsdf *bsdf,
                                   const PailLightReceivers *receivers, const PailWide3 *to_light,
                                   PailBsdfValue *value)
{
    PailWide3 face = bsdf->geometric_normal;
    PailMask below_face =
        ~positive(pail_wide3_dot(*to_light, face)) & positive(pail_wide3_dot(*to_light, receivers->normal));
    bsdf->geometric_normal = pail_wide3_select(below_face, receivers->normal, face);
    wave->bsdf->evaluate(bsdf, to_light, value);
    bsdf->geometric_normal = face;
    value->pdf = pail_wide_keep(~below_face, value->pdf);
    return below_face;
}

/* Notes the glass in which the shadow rays start. False if none absorbs. */
static inline bool note_glass(PailWavefront *wave, const ScatteringVertices *at, PailWide3 direction,
                              PailMask lanes)
{
    const PailPathVertices *vertices = at->vertices;
    PailMask glass = positive(vertices->interior_ior);
    PailMask inward = pail_wide_less(pail_wide3_dot(direction, vertices->face_normal), pail_wide(0));
    PailWide3 around = absorption_around(wave, at->ray.slot, lanes & ~(glass & is_inside(vertices)));
    PailWide3 absorption = pail_wide3_select(glass & inward, vertices->absorption, around);
    lanes &= positive(largest(absorption));
    PAIL_FOR_LANES (lane, lanes) {
        glass_stack_of(wave, at->ray.slot[lane]);
        wave->records[at->ray.slot[lane]].absorption = pail_wide3_lane(&absorption, lane);
    }
    return pail_mask_any(lanes);
}

/* Takes out the kinds of scattering from which the lights are hidden. */
PAIL_INLINE void hide_from_kinds(const PailLightSamples *samples, PailBsdfValue *value)
{
    const PailWideInt zero = pail_wide_int(0);
    if (!pail_mask_any(pail_wide_less_int(zero, samples->hidden_from)))
        return;
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        value->value[kind] =
            keep(pail_wide_equal_int(samples->hidden_from & 1 << kind, zero), value->value[kind]);
}

/* Each sample brings its radiance times `value` and `scale`. True if they have left something in their slots,
 * which have room for only one. */
PAIL_INLINE bool queue_shadows(PailWavefront *wave, const ScatteringVertices *at,
                               const PailLightSamples *samples, PailBsdfValue *value, PailWide scale,
                               PailMask below_face)
{
    hide_from_kinds(samples, value);
    PailShadowRays shadows; /* too large to clear */
    aim_at_lights(at, samples, &shadows.ray);
    shadows.weight = pail_wide3_scale(product(at->paths->throughput, sum_of_kinds(value->value)), scale);
    shadows.radiance = samples->radiance;
    shadows.group = samples->group;
    shadows.source = samples->source;
    shadows.shades_surface = samples->shades_surface;
    shadows.shadowed = samples->shadowed & pail_wide_less(shadows.ray.near, shadows.ray.far) &
                       -(int)(!wave->camera || !wave->camera->unobstructed);
    PailMask lit = samples->valid & at->receivers.active & positive(largest(shadows.weight)) &
                   (samples->shades_surface | has_colour(samples->radiance));
    lit &= ~(samples->has_size & heads_into_glass(wave, at, samples->direction));
    shadows.below_face = below_face & shadows.shadowed;
    PAIL_FOR_LANES (lane, lit & shadows.below_face) {
        PailPathRecord *record = &wave->records[at->ray.slot[lane]];
        record->own = at->vertices->primitives[lane];
        record->own_normal = pail_wide3_lane(&at->bsdf.geometric_normal, lane);
        record->own_offset = at->vertices->offset[lane];
    }
    PAIL_FOR_LANES (lane, lit & samples->shades_surface)
        wave->records[at->ray.slot[lane]].emitter = samples->surfaces[lane];
    if (wave->outputs && wave->depth == 0)
        keep_shares(wave->outputs->sampled, at->ray.slot, lit, value->value);
    pail_ray_queue_push(&wave->shadows, PAIL_QUEUE_WIDTH(PailShadowRays), &shadows, lit);
    bool absorbs = (wave->has_glass || pail_mask_any(positive(at->vertices->interior_ior))) &&
                   note_glass(wave, at, samples->direction, lit & shadows.shadowed);
    return absorbs || (wave->outputs && wave->depth == 0) || pail_mask_any(lit & samples->shades_surface);
}
