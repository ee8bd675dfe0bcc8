#include "denoise/guided_filter.h"

#include "base/wide3.h"

#include <stddef.h>

/* How much a squared difference of each guide takes from a neighbour's weight. */
#define ALBEDO_SHARPNESS 4.0f
#define NORMAL_SHARPNESS 4.0f
/* Depths may differ by this share, besides what the slope explains. */
#define DEPTH_TOLERANCE 0.03f
/* Keeps a divisor from zero. */
#define TINY 1e-30f

PAIL_INLINE PailWide3 load_channels(float *const channels[3], ptrdiff_t at)
{
    return (PailWide3){pail_wide_load(channels[0] + at), pail_wide_load(channels[1] + at),
                       pail_wide_load(channels[2] + at)};
}

PAIL_INLINE PailWide brightness_of(PailWide3 light)
{
    return light.x + light.y + light.z;
}

PAIL_INLINE PailWide squared_distance(PailWide3 a, PailWide3 b)
{
    PailWide3 difference = pail_wide3_sub(a, b);
    return pail_wide3_dot(difference, difference);
}

/* The start of row `y`, or of the nearest that there is. */
PAIL_INLINE ptrdiff_t row_at(const PailGuideChannels *guides, int y)
{
    return (ptrdiff_t)CLAMP(y, 0, guides->height - 1) * guides->pitch;
}

/* ---- The estimates */

PAIL_INLINE PailWide second_difference(const PailLightChannels *light, ptrdiff_t at)
{
    return brightness_of(load_channels(light->rgb, at - 1)) +
           brightness_of(load_channels(light->rgb, at + 1)) -
           2 * brightness_of(load_channels(light->rgb, at));
}

/* The smaller step, since the other may cross a silhouette. */
PAIL_INLINE PailWide slope_between(const float *nearness, ptrdiff_t before, ptrdiff_t at, ptrdiff_t after)
{
    PailWide here = pail_wide_load(nearness + at);
    return pail_wide_min(pail_wide_abs(pail_wide_load(nearness + before) - here),
                         pail_wide_abs(pail_wide_load(nearness + after) - here));
}

/* The second difference along both axes is blind to gradients and to level and upright edges, and has 36
 * times the variance of the noise. */
static void measure(const PailGuideChannels *guides, const PailLightChannels *light, int y)
{
    const ptrdiff_t row = row_at(guides, y), above = row_at(guides, y - 1), below = row_at(guides, y + 1);
    for (int x = 0; x < guides->width; x += PAIL_LANES) {
        const ptrdiff_t at = row + x;
        PailWide residue = second_difference(light, above + x) + second_difference(light, below + x) -
                           2 * second_difference(light, at);
        PailMask inside = pail_wide_less_int(PAIL_LANE_NUMBERS + x, pail_wide_int(guides->width));
        pail_wide_store(light->variance + at, pail_wide_keep(inside, residue * residue * (1.0f / 36)));
        PailWide slope = slope_between(guides->nearness, at - 1, at, at + 1) +
                         slope_between(guides->nearness, above + x, at, below + x);
        pail_wide_store(guides->slope + at, pail_wide_min(slope, pail_wide_load(guides->nearness + at)));
    }
}

/* The mean over 5 by 5 pixels. */
static void pool_variance(const PailGuideChannels *guides, const float *from, float *to, int y)
{
    for (int x = 0; x < guides->width; x += PAIL_LANES) {
        PailWide sum = {0};
        for (int down = -2; down <= 2; down++)
            for (int across = -2; across <= 2; across++)
                sum += pail_wide_load(from + row_at(guides, y + down) + x + across);
        pail_wide_store(to + row_at(guides, y) + x, sum * (1.0f / 25));
    }
}

/* ---- One level */

typedef struct {
    PailWide3 light, albedo, normal;
    PailWide variance, nearness;
} Pixels;

PAIL_INLINE Pixels load_pixels(const PailGuideChannels *guides, const PailLightChannels *light, ptrdiff_t at)
{
    return (Pixels){load_channels(light->rgb, at), load_channels(guides->albedo, at),
                    load_channels(guides->normal, at), pail_wide_load(light->variance + at),
                    pail_wide_load(guides->nearness + at)};
}

/* Close to exp(-x), and 0 from 4 on. */
PAIL_INLINE PailWide fall_off(PailWide x)
{
    PailWide weight = pail_wide_max(1 - x * 0.25f, pail_wide(0));
    weight *= weight;
    return weight * weight;
}

/* Both variances count, so a bright speck gives its neighbours as much light as it loses. */
PAIL_INLINE PailWide likeness(const Pixels *a, const Pixels *b, PailWide depth_sharpness,
                              float noise_tolerance)
{
    PailWide contrast = brightness_of(a->light) - brightness_of(b->light);
    return fall_off(contrast * contrast / (noise_tolerance * (a->variance + b->variance) + TINY) +
                    ALBEDO_SHARPNESS * squared_distance(a->albedo, b->albedo) +
                    NORMAL_SHARPNESS * squared_distance(a->normal, b->normal) +
                    depth_sharpness * pail_wide_abs(a->nearness - b->nearness));
}

static void smooth(const PailGuideChannels *guides, const PailLightChannels *from,
                   const PailLightChannels *to, int step, int y)
{
    for (int x = 0; x < guides->width; x += PAIL_LANES) {
        const ptrdiff_t at = row_at(guides, y) + x;
        const Pixels middle = load_pixels(guides, from, at);
        PailWide leeway =
            2 * (float)step * pail_wide_load(guides->slope + at) + DEPTH_TOLERANCE * middle.nearness;
        PailWide depth_sharpness = 1 / pail_wide_max(leeway, pail_wide(TINY));
        PailWide3 light = middle.light;
        PailWide variance = middle.variance, total = pail_wide(1);
        for (int down = y < step ? 0 : -1; down <= (y + step < guides->height); down++) {
            for (int across = -1; across <= 1; across += down == 0 ? 2 : 1) {
                Pixels other =
                    load_pixels(guides, from, at + ((ptrdiff_t)down * guides->pitch + across) * step);
                PailWide weight = likeness(&middle, &other, depth_sharpness, guides->noise_tolerance) *
                                  (down && across ? 0.25f : 0.5f);
                light = pail_wide3_add(light, pail_wide3_scale(other.light, weight));
                variance += other.variance * (weight * weight);
                total += weight;
            }
        }
        PailWide share = 1 / total;
        pail_wide_store(to->rgb[0] + at, light.x * share);
        pail_wide_store(to->rgb[1] + at, light.y * share);
        pail_wide_store(to->rgb[2] + at, light.z * share);
        pail_wide_store(to->variance + at, variance * (share * share));
    }
}

const PailGuidedFilterKernels PAIL_KERNEL(pail_guided_filter_kernels) = {measure, pool_variance, smooth};
