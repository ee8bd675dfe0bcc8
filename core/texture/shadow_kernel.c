/* Percentage-closer filtering: compare first, then blend. Each probe blends 2x2 comparisons.
 *
 * Four fixed probes cover a narrow footprint, with no noise. A wide one takes "samples" probes on a spiral
 * that is turned by a hash of the point. */
#include "base/hash.h"
#include "texture/footprint.h"
#include "texture/texels.h"

enum { DEFAULT_SAMPLES = 16, MAX_SAMPLES = 1024 };

/* In texels squared. Beyond it, four probes would leave gaps between them. */
#define NARROW_VARIANCE 1.6f
#define GOLDEN_ANGLE 2.39996323f

/* Eight points as the light sees them. */
typedef struct {
    PailWide2 centre; /* in texels */
    PailWide depth;   /* less the bias */
    PailFootprint footprint;
    PailWide long_deviation, short_deviation;
} Receivers;

PAIL_INLINE PailWide column_dot(const PailMatrix *matrix, int column, PailWide3 v)
{
    return v.x * matrix->m[0][column] + v.y * matrix->m[1][column] + v.z * matrix->m[2][column];
}

/* How the projection `screen` moves, in texels, when its point moves by `step`. */
PAIL_INLINE PailWide2 project_step(const PailTextureInfo *info, PailWide2 screen, PailWide inverse_w,
                                   PailWide3 step)
{
    const PailMatrix *matrix = &info->world_to_screen;
    PailWide w = column_dot(matrix, 3, step);
    return (PailWide2){(column_dot(matrix, 0, step) - screen.x * w) * inverse_w * (0.5f * info->width),
                       (column_dot(matrix, 1, step) - screen.y * w) * inverse_w * (-0.5f * info->height)};
}

/* Clears `active` for points behind the light. */
PAIL_INLINE Receivers project(const PailTextureInfo *info, const PailTextureQuery *query, int first,
                              PailMask *active)
{
    const PailMatrix *matrix = &info->world_to_screen;
    PailWide3 point = pail_wide3_load(query->at, query->stride, first);
    PailWide w = column_dot(matrix, 3, point) + matrix->m[3][3], inverse_w = 1 / w;
    PailWide2 screen = {(column_dot(matrix, 0, point) + matrix->m[3][0]) * inverse_w,
                        (column_dot(matrix, 1, point) + matrix->m[3][1]) * inverse_w};
    *active &= pail_wide_less(pail_wide(0), w);
    Receivers receivers;
    receivers.centre =
        (PailWide2){(1 + screen.x) * (0.5f * info->width), (1 - screen.y) * (0.5f * info->height)};
    receivers.depth = column_dot(&info->world_to_camera, 2, point) + info->world_to_camera.m[3][2] -
                      pail_wide_load(query->bias + first);
    receivers.footprint = pail_footprint(
        project_step(info, screen, inverse_w, pail_wide3_load(query->along_u, query->stride, first)),
        project_step(info, screen, inverse_w, pail_wide3_load(query->along_v, query->stride, first)),
        pail_blur_in_texels(query, first, info));
    receivers.long_deviation = pail_wide_sqrt(receivers.footprint.long_variance);
    receivers.short_deviation = pail_wide_sqrt(receivers.footprint.short_variance);
    return receivers;
}

/* `along` and `across` are in standard deviations. Nothing outside the map casts a shadow. */
PAIL_INLINE void place_probe(const PailTextureLevel *level, const Receivers *receivers, PailWide along,
                             PailWide across, PailMask wanted, PailProbe *probe)
{
    PailWide2 offset = pail_footprint_offset(&receivers->footprint, along * receivers->long_deviation,
                                             across * receivers->short_deviation);
    probe->pairs[0] = pail_texel_pair((receivers->centre.x + offset.x) * (1.0f / level->width), level->width,
                                      PAIL_WRAP_BLACK);
    probe->pairs[1] = pail_texel_pair((receivers->centre.y + offset.y) * (1.0f / level->height),
                                      level->height, PAIL_WRAP_BLACK);
    pail_probe_locate(probe, level, sizeof(float), wanted);
}

/* Adds to `sum` how much of each probe is nearer than `depth`. */
PAIL_INLINE PailWide add_probes(const PailTexelSource *source, PailProbe *probes, int count, PailWide depth,
                                PailWide sum)
{
    pail_probes_fetch(*source, probes, count);
    for (const PailProbe *probe = probes; probe < probes + count; probe++) {
        PailWide shadow = pail_wide(0);
        for (int corner = 0; corner < 4; corner++)
            shadow +=
                pail_wide_keep(pail_wide_less((PailWide)probe->words[corner][0], depth),
                               probe->pairs[0].weight[corner & 1] * probe->pairs[1].weight[corner >> 1]);
        sum += shadow;
    }
    return sum;
}

PAIL_INLINE PailWide filter_narrow(const PailTexelSource *source, const Receivers *receivers, PailMask wanted)
{
    PailProbe probes[4];
    for (int corner = 0; corner < 4; corner++)
        place_probe(source->texture->levels, receivers, pail_wide(corner & 1 ? 1 : -1),
                    pail_wide(corner & 2 ? 1 : -1), wanted, &probes[corner]);
    return pail_wide_keep(wanted, add_probes(source, probes, 4, receivers->depth, pail_wide(0)) * 0.25f);
}

PAIL_INLINE PailWide filter_wide(const PailTexelSource *source, const Receivers *receivers, int samples,
                                 PailWideBits keys, PailMask wanted)
{
    /* A point on the unit circle from the tangent of half its angle. */
    PailWideBits hash = pail_wide_hash(keys);
    PailWide tangent = pail_wide_from_int((PailWideInt)(hash & 0xffff)) * 0x1p-15f - 1;
    PailWide jitter = pail_wide_from_int((PailWideInt)(hash >> 16)) * 0x1p-16f;
    PailWide scale = 1 / (1 + tangent * tangent);
    PailWide2 turn = {(1 - tangent * tangent) * scale, 2 * tangent * scale};
    const float cosine = cosf(GOLDEN_ANGLE), sine = sinf(GOLDEN_ANGLE);
    PailWide sum = pail_wide(0);
    PailProbe probes[PAIL_PROBE_BATCH];
    for (int i = 0; i < samples; i++) {
        /* Radii for a density that falls as a parabola to nothing at the root of 6, for a variance of 1. */
        PailWide radius =
            pail_wide_sqrt(6 * (1 - pail_wide_sqrt(((float)i + jitter) * (1.0f / samples))) + 1e-5f);
        const int slot = i % PAIL_PROBE_BATCH;
        place_probe(source->texture->levels, receivers, radius * turn.x, radius * turn.y, wanted,
                    &probes[slot]);
        if (slot + 1 == PAIL_PROBE_BATCH || i + 1 == samples)
            sum = add_probes(source, probes, slot + 1, receivers->depth, sum);
        turn = (PailWide2){turn.x * cosine - turn.y * sine, turn.x * sine + turn.y * cosine};
    }
    return pail_wide_keep(wanted, sum / (float)samples);
}

void PAIL_KERNEL(pail_shadow_kernel)(PailTextureReader *reader, const PailTexture *texture,
                                     const PailTextureQuery *query, float *results)
{
    PailTexelSource source = {reader, texture, sizeof(float), 0, 1};
    int samples = query->samples > 0 ? CLAMP(query->samples, 4, MAX_SAMPLES) : DEFAULT_SAMPLES;
    for (int first = 0; first < query->stride; first += PAIL_LANES) {
        PailMask active = pail_wide_load_int(query->active + first);
        Receivers receivers = project(&texture->info, query, first, &active);
        PailMask narrow = pail_wide_less(receivers.footprint.long_variance, pail_wide(NARROW_VARIANCE));
        PailWideInt points = query->keys ? pail_wide_load_int((const int32_t *)query->keys + first)
                                         : PAIL_LANE_NUMBERS + first;
        PailWideBits keys = (PailWideBits)points + pail_hash(query->seed);
        PailWide shadow = pail_wide(0);
        if (pail_mask_any(active & narrow))
            shadow += filter_narrow(&source, &receivers, active & narrow);
        if (pail_mask_any(active & ~narrow))
            shadow += filter_wide(&source, &receivers, samples, keys, active & ~narrow);
        pail_wide_store(results + first, pail_wide_min(shadow, pail_wide(1)));
    }
}
