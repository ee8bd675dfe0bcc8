/* Chooses a point along eight rays through homogeneous media, at which to scatter light.
 *
 * One way follows the transmittance of a channel. Another follows the inverse square of the distance to a
 * light, within its cone; see Kulla and Fajardo, "Importance Sampling Techniques for Path Tracing in
 * Participating Media" (2012). A point is drawn from one of them, and its pdf is that of their mixture, so no
 * channel and no light is left with the noise of another's samples. */
#pragma once

#include "transport/light_guides.h"
#include "transport/optical_depth.h"

typedef struct {
    PailWide3 origin, direction;
    PailWide length;
    PailWide3 extinction;
    PailWide3 importance; /* of each channel: what it scatters, times the path's throughput */
} HomogeneousRays;

typedef struct {
    PailWide distance;
    PailWide pdf; /* 0 where there is none */
} DistanceSample;

/* The part of the rays from `start` to `end`. */
typedef struct {
    PailWide start, end;
} Interval;

/* ---- By transmittance */

typedef struct {
    PailWide3 extinction, visible;
    PailWide3 chances; /* of the channels */
    Interval within;
} Exponential;

PAIL_INLINE Exponential exponential_within(const HomogeneousRays *rays, Interval within)
{
    Exponential along = {.extinction = rays->extinction,
                         .visible = visible_lengths(rays->extinction, within.end - within.start),
                         .within = within};
    PailWide3 weights = product(rays->importance, along.visible);
    along.chances = share_of(weights, grey(weights.x + weights.y + weights.z));
    return along;
}

PAIL_INLINE PailWide sample_exponential(const Exponential *along, PailWide random)
{
    PailWide3 chances = along->chances;
    PailMask blue = pail_wide_less_equal(chances.x + chances.y, random) & positive(chances.z);
    PailMask green = pail_wide_less_equal(chances.x, random) & positive(chances.y) & ~blue;
#define CHOSEN(colour) pail_wide_select(blue, (colour).z, pail_wide_select(green, (colour).y, (colour).x))
    PailWide below = CHOSEN(((PailWide3){pail_wide(0), chances.x, chances.x + chances.y}));
    PailWide share = pail_wide_clamp((random - below) / CHOSEN(chances), pail_wide(0), pail_wide(1));
    PailWide length = length_for(CHOSEN(along->extinction), share * CHOSEN(along->visible));
#undef CHOSEN
    return pail_wide_clamp(along->within.start + length, along->within.start, along->within.end);
}

PAIL_INLINE PailWide exponential_pdf(const Exponential *along, PailWide distance)
{
    PailWide3 left = transmittance(pail_wide3_scale(along->extinction, distance - along->within.start));
    return pail_wide3_dot(along->chances, share_of(left, along->visible));
}

PAIL_INLINE DistanceSample sample_by_transmittance(const HomogeneousRays *rays, PailWide random)
{
    Exponential along = exponential_within(rays, (Interval){pail_wide(0), rays->length});
    PailWide distance = sample_exponential(&along, random);
    return (DistanceSample){distance, exponential_pdf(&along, distance)};
}

/* ---- Toward a light
 *
 *                 * light
 *                 | height
 *     o----[======+==========]---->      equal steps of the angle at the light, over the lit interval
 *                 closest */

typedef struct {
    Interval lit;
    PailWide closest, height, angle;
    PailWide weight; /* about the light that it gives; 0 if the rays miss its cone */
} Equiangular;

/* Keeps the part where `value + slope * distance` is not negative. */
PAIL_INLINE Interval clip_to_plane(Interval part, PailWide value, PailWide slope)
{
    PailWide crossing = -value / slope;
    PailMask rises = positive(slope), falls = positive(-slope);
    part.start = pail_wide_select(rises, pail_wide_max(crossing, part.start), part.start);
    part.end = pail_wide_select(falls, pail_wide_min(crossing, part.end), part.end);
    part.end = pail_wide_select(~rises & ~falls & positive(-value), part.start, part.end);
    return part;
}

/* Distances count from the point that is closest to the apex, where the quadratic keeps its precision. */
PAIL_INLINE Interval clip_to_cone(const HomogeneousRays *rays, const PailLightGuide *guide)
{
    Interval part = {pail_wide(0), rays->length};
    if (guide->cosine < 0)
        return part;
    PailWide3 axis = pail_wide3(guide->axis), away = pail_wide3_sub(rays->origin, pail_wide3(guide->apex));
    PailWide slope = pail_wide3_dot(rays->direction, axis);
    part = clip_to_plane(part, pail_wide3_dot(away, axis), slope);
    if (guide->cosine == 0)
        return part;
    PailWide closest = -pail_wide3_dot(away, rays->direction);
    away = pail_wide3_add(away, pail_wide3_scale(rays->direction, closest));
    float square = guide->cosine * guide->cosine;
    PailWide rise = pail_wide3_dot(away, axis);
    PailWide a = slope * slope - square, b = slope * rise,
             c = rise * rise - square * pail_wide3_dot(away, away);
    PailWide discriminant = b * b - a * c;
    PailWide q = -(b + pail_wide_times_sign(pail_wide_sqrt(pail_wide_max(discriminant, pail_wide(0))), b));
    PailWide roots[2] = {closest + q / a, closest + pail_wide_keep(positive(pail_wide_abs(q)), c / q)};
    PailWide low = pail_wide_min(roots[0], roots[1]), high = pail_wide_max(roots[0], roots[1]);
    /* A ray that is steeper than the cone's side crosses it once, and its twin once. */
    PailMask is_steep = positive(a), rises = positive(slope);
    Interval inside = {pail_wide_select(is_steep, pail_wide_select(rises, high, part.start), low),
                       pail_wide_select(is_steep, pail_wide_select(rises, part.end, low), high)};
    part = (Interval){pail_wide_max(inside.start, part.start), pail_wide_min(inside.end, part.end)};
    part.end = pail_wide_select(is_steep | positive(discriminant), part.end, part.start);
    return part;
}

PAIL_INLINE Equiangular equiangular_toward(const HomogeneousRays *rays, const PailLightGuide *guide,
                                           PailWide extinction)
{
    Equiangular angles = {.lit = clip_to_cone(rays, guide)};
    PailMask is_lit = pail_wide_less(angles.lit.start, angles.lit.end);
    if (!pail_mask_any(is_lit))
        return angles;
    PailWide3 to_light = pail_wide3_sub(pail_wide3(guide->centre), rays->origin);
    angles.closest = pail_wide3_dot(to_light, rays->direction);
    PailWide3 across = pail_wide3_sub(to_light, pail_wide3_scale(rays->direction, angles.closest));
    PailWide square = pail_wide3_dot(across, across) + 0.25f * guide->radius * guide->radius +
                      1e-10f * angles.closest * angles.closest + 1e-24f;
    angles.height = pail_wide_sqrt(square);
    PailWide from = angles.lit.start - angles.closest, to = angles.lit.end - angles.closest;
    angles.angle = pail_wide_atan2(angles.height * (angles.lit.end - angles.lit.start), square + from * to);
    PailWide brightest = pail_wide_clamp(angles.closest, angles.lit.start, angles.lit.end),
             off = brightest - angles.closest;
    PailWide depth = extinction * (brightest + pail_wide_sqrt(square + off * off));
    PailWide weight =
        guide->intensity * angles.angle / angles.height * decay(pail_wide_min(depth, pail_wide(20)));
    angles.weight =
        pail_wide_keep(is_lit & positive(weight) & pail_wide_less(weight, pail_wide(1e35f)), weight);
    return angles;
}

PAIL_INLINE PailWide sample_equiangular(const Equiangular *angles, PailWide random)
{
    PailWide turn = random * angles->angle, sine = pail_wide_sin(turn),
             from = angles->lit.start - angles->closest;
    PailWide run = pail_wide_max(angles->height * pail_wide_cos(turn) - from * sine, pail_wide(1e-30f));
    return pail_wide_clamp(angles->lit.start + (angles->height * angles->height + from * from) * sine / run,
                           angles->lit.start, angles->lit.end);
}

/* Times its weight. */
PAIL_INLINE PailWide equiangular_density(const Equiangular *angles, PailWide distance)
{
    PailWide off = distance - angles->closest;
    return pail_wide_keep(positive(angles->weight) & pail_wide_less_equal(angles->lit.start, distance) &
                              pail_wide_less_equal(distance, angles->lit.end),
                          angles->weight / angles->angle * angles->height /
                              (angles->height * angles->height + off * off));
}

/* ---- Both */

/* Draws from one of the lights by their weights, which sum to `total`. */
PAIL_INLINE PailWide sample_equiangular_mixture(const Equiangular *lights, int count, PailWide total,
                                                PailWide random)
{
    Equiangular chosen = {0};
    PailWide target = random * total, sum = {0}, below = {0};
    for (const Equiangular *angles = lights; angles < lights + count; angles++) {
        PailMask reached = pail_wide_less_equal(sum, target) & positive(angles->weight);
#define TAKE(field) chosen.field = pail_wide_select(reached, angles->field, chosen.field)
        TAKE(lit.start);
        TAKE(lit.end);
        TAKE(closest);
        TAKE(height);
        TAKE(angle);
        TAKE(weight);
#undef TAKE
        below = pail_wide_select(reached, sum, below);
        sum += angles->weight;
    }
    return sample_equiangular(&chosen,
                              pail_wide_clamp((target - below) / chosen.weight, pail_wide(0), pail_wide(1)));
}

/* The share of samples that follow the transmittance: more where that falls, or where distant lights shine.
 */
PAIL_INLINE PailWide share_of_exponential(const PailLightGuides *guides, const Exponential *along,
                                          PailWide positional)
{
    PailWide distant = guides->distant * pail_wide3_dot(along->chances, along->visible);
    PailWide depth =
        pail_wide3_dot(along->chances, along->extinction) * (along->within.end - along->within.start);
    PailWide share = pail_wide_min(0.05f + 0.15f * depth, pail_wide(0.5f));
    share = pail_wide_max(pail_wide_min(distant / (distant + positional), pail_wide(0.9f)), share);
    share = pail_wide_max(share, pail_wide(guides->has_unknown ? 0.5f : 0));
    return pail_wide_select(positive(positional), share, pail_wide(1));
}

/* For a light sample. Where all lights have cones, no point lies before the first or beyond the last. */
static inline DistanceSample sample_toward_lights(const HomogeneousRays *rays, const PailLightGuides *guides,
                                                  PailWide random)
{
    Equiangular lights[PAIL_MOST_GUIDES];
    int count = 0;
    PailWide total = {0}, least_extinction = -largest(pail_wide3_scale(rays->extinction, pail_wide(-1)));
    Interval lit = {rays->length, pail_wide(0)};
    for (int i = 0; i < guides->count; i++) {
        Equiangular *angles = &lights[count];
        *angles = equiangular_toward(rays, &guides->items[i], least_extinction);
        PailMask is_lit = pail_wide_less(angles->lit.start, angles->lit.end);
        lit.start = pail_wide_select(is_lit, pail_wide_min(angles->lit.start, lit.start), lit.start);
        lit.end = pail_wide_select(is_lit, pail_wide_max(angles->lit.end, lit.end), lit.end);
        total += angles->weight;
        count += pail_mask_any(positive(angles->weight));
    }
    if (guides->has_unknown || guides->distant > 0)
        lit = (Interval){pail_wide(0), rays->length};
    PailMask is_lit = pail_wide_less(lit.start, lit.end);
    if (!pail_mask_any(is_lit))
        return (DistanceSample){{0}, {0}};
    Exponential along = exponential_within(rays, lit);
    PailWide share = share_of_exponential(guides, &along, total);
    PailWide distance =
        pail_wide_select(pail_wide_less(random, share), sample_exponential(&along, random / share),
                         sample_equiangular_mixture(lights, count, total, (random - share) / (1 - share)));
    PailWide density = {0};
    for (int i = 0; i < count; i++)
        density += equiangular_density(&lights[i], distance);
    PailWide pdf = share * exponential_pdf(&along, distance) +
                   pail_wide_keep(positive(total), (1 - share) * density / total);
    return (DistanceSample){distance, pail_wide_keep(is_lit, pdf)};
}
