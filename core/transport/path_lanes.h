/* Eight paths between their queues and their results: what all the path kernels share. The names are short,
 * as nothing else includes this. */
#pragma once

#include "transport/lanes.h"
#include "transport/sobol.h"
#include "transport/wavefront.h"
#include "transport/wide_colours.h"

/* Each depth has these pairs of Sobol dimensions. The choice of opacity takes one more for each layer. */
enum { FOR_LIGHT, FOR_DIRECTION, FOR_CHOICES, FOR_OPACITY, DIMENSIONS = FOR_OPACITY + PAIL_MAX_PATH_LAYERS };

PAIL_INLINE PailWide3 sum_of_kinds(const PailWide3 kinds[PAIL_SCATTER_KINDS])
{
    return pail_wide3_add(pail_wide3_add(kinds[0], kinds[1]), kinds[2]);
}

/* Past `count` they repeat the last. */
PAIL_INLINE PailWideInt indices_from(int first, int count, PailMask *active)
{
    *active = pail_wide_less_int(PAIL_LANE_NUMBERS + first, pail_wide_int(count));
    return pail_wide_select_int(*active, PAIL_LANE_NUMBERS + first, pail_wide_int(count - 1));
}

/* Returns their places in the queue. */
static inline PailWideInt take_paths(const PailWavefront *wave, const int *rays, PailWideInt indices,
                                     PailPaths *paths)
{
    for (int lane = 0; lane < PAIL_LANES && rays; lane++)
        indices[lane] = rays[indices[lane]];
    pail_ray_queue_gather(&wave->paths, PAIL_QUEUE_WIDTH(PailPaths), indices, paths);
    return indices;
}

static inline void push_paths(PailRayQueue *queue, const PailPaths *paths, PailMask mask)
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

/* Returns the light as it was added. A lane whose group is negative leaves that to the caller. */
static inline PailWide3 add_light(const PailWavefront *wave, PailWideInt slots, PailMask mask,
                                  PailWide3 light, PailLightRoute route, PailWideInt groups)
{
    /* What the camera sees of a shader may be negative, as it may with REYES. So may all light that does not
     * bounce. */
    if (route != PAIL_LIGHT_SEEN) {
        float limit =
            route == PAIL_LIGHT_INDIRECT ? wave->options->clamp_indirect : wave->options->clamp_direct;
        light =
            clamp3(light, wave->options->bounces_diffuse ? 0 : -PAIL_BRIGHTEST_SAMPLE, PAIL_BRIGHTEST_SAMPLE);
        mask &= has_colour(light);
        if (limit > 0)
            light = pail_wide3_scale(light, limit / pail_wide_max(mean(light), pail_wide(limit)));
    }
    float *colour = wave->results.colour;
    int stride = wave->stride;
    PAIL_FOR_LANES (lane, mask) {
        PailVec3 own = pail_wide3_lane(&light, lane);
        pail_vec3_accumulate(colour, stride, slots[lane], own);
        pail_wavefront_add_to_light(wave, slots[lane], groups[lane], own);
        if (wave->visits)
            pail_wavefront_credit_visits(wave, slots[lane], groups[lane], own);
        if (wave->outputs)
            pail_path_outputs_add_kinds(wave->outputs, slots[lane], route, own);
        if (wave->outputs && groups[lane] >= 0)
            pail_path_outputs_add_group(wave->outputs, slots[lane], groups[lane], own);
    }
    return light;
}

/* Of emitted light that a path's own ray finds. */
PAIL_INLINE PailLightRoute route_of_emission(const PailWavefront *wave)
{
    return wave->depth == 0 ? PAIL_LIGHT_SEEN : wave->depth == 1 ? PAIL_LIGHT_MET : PAIL_LIGHT_INDIRECT;
}

static inline void keep_shares(PailScatterShares *shares, PailWideInt slots, PailMask mask,
                               const PailWide3 kinds[PAIL_SCATTER_KINDS])
{
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++) {
        PailWide3 share = share_of(kinds[kind], sum_of_kinds(kinds));
        PAIL_FOR_LANES (lane, mask)
            shares[slots[lane]].kinds[kind] = pail_wide3_lane(&share, lane);
    }
}

static inline PailLightReceivers last_receivers(const PailWavefront *wave, const PailPaths *paths,
                                                PailMask active)
{
    PailLightReceivers receivers = {active, paths->ray.origin, paths->normal, paths->gloss, {0}};
    for (int lane = 0; lane < PAIL_LANES; lane++)
        receivers.sets[lane] = wave->records[paths->ray.slot[lane]].lights;
    return receivers;
}
