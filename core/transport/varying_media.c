/* See varying_media.h. Each span is taken to be as it is at one random point. */
#include "transport/varying_media.h"

static PailMediumValue value_at(const PailMediaRays *rays, int ray, const PailMedium *medium, float distance)
{
    if (!medium->varies)
        return medium->value;
    const PailRayBatch *batch = &rays->batch;
    float position[3 * PAIL_LANES] = {0}, time[PAIL_LANES] = {batch->time[ray]};
    pail_vec3_set(
        position, PAIL_LANES, 0,
        pail_vec3_add(pail_vec3_get(batch->origin, batch->stride, ray),
                      pail_vec3_scale(pail_vec3_get(batch->direction, batch->stride, ray), distance)));
    PailMediumValue value;
    pail_shade_medium(rays->service->worker, medium->primitive,
                      &(PailMediumPoints){1, PAIL_LANES, position, time}, &value);
    return value;
}

static PailVec3 decay_over(PailVec3 extinction, float length)
{
    return pail_vec3(expf(-extinction.x * length), expf(-extinction.y * length),
                     expf(-extinction.z * length));
}

void pail_varying_transmit(const PailMediaRays *rays, float *light)
{
    for (int ray = 0; ray < rays->batch.stride; ray++) {
        for (int i = 0; rays->active[ray] && i < rays->spans[ray].count; i++) {
            const PailMediumSpan *span = &rays->spans[ray].items[i];
            float length = pail_min(span->end, rays->batch.far[ray]) - span->start;
            if (!span->medium->varies || length <= 0)
                continue;
            PailMediumValue value = value_at(rays, ray, span->medium, span->start + length / 2);
            pail_vec3_set(light, rays->batch.stride, ray,
                          pail_vec3_multiply(pail_vec3_get(light, rays->batch.stride, ray),
                                             decay_over(pail_medium_extinction(&value), length)));
        }
    }
}

void pail_varying_track(const PailMediaRays *rays, const PailStretch *stretches, int count,
                        PailTrackedStretch *tracked)
{
    for (const PailStretch *stretch = stretches; stretch < stretches + count; stretch++, tracked++) {
        float length = stretch->end - stretch->start;
        *tracked = (PailTrackedStretch){.distance = stretch->start + stretch->random * length};
        PailVec3 extinction = stretch->absorption;
        for (int i = 0; i < rays->spans[stretch->ray].count; i++) {
            const PailMediumSpan *span = &rays->spans[stretch->ray].items[i];
            if (span->start > stretch->start || span->end < stretch->end)
                continue;
            PailMediumValue value = value_at(rays, stretch->ray, span->medium, tracked->distance);
            extinction = pail_vec3_add(extinction, pail_medium_extinction(&value));
            tracked->weight = pail_vec3_add(tracked->weight, value.scattering);
            tracked->emission = pail_vec3_add(tracked->emission, value.emission);
            tracked->phase = value.phase;
            tracked->medium = span->medium;
        }
        PailVec3 seen = pail_vec3_scale(decay_over(extinction, stretch->random * length), length);
        tracked->transmittance = decay_over(extinction, length);
        tracked->weight = pail_vec3_multiply(tracked->weight, seen);
        tracked->emission = pail_vec3_multiply(tracked->emission, seen);
    }
}
