/* What all kinds of lobe share: reading a shader's values, frames, and the forms of their results. The names
 * are short, as only the BSDF kernel includes this. */
#pragma once

#include "base/assert.h"
#include "transport/albedo_tables.h"
#include "transport/bsdf.h"
#include "transport/microfacet.h"
#include "transport/wide_colours.h"

#include <float.h>

/* Below this alpha a lobe is a mirror: a float direction no longer resolves its width. */
#define SMOOTH_ALPHA 2e-4f
/* An index this near to 1 bends and reflects nothing. */
#define MATCHED_INDEX 1e-3f
#define LEAST_INDEX 1e-2f
#define MOST_INDEX 1e2f
#define LEAST_COSINE 1e-6f
#define MOST_WEIGHT 1e12f
/* A weight such as 1 - a - b may round to just below zero. */
#define WEIGHT_ROUNDING 1e-4f

/* ---- Colours and frames */

PAIL_INLINE PailWide3 complement(PailWide3 a)
{
    return pail_wide3_sub(grey(pail_wide(1)), a);
}

PAIL_INLINE PailWide3 toward_white(PailWide3 a, PailWide share)
{
    return pail_wide3_add(a, pail_wide3_scale(complement(a), share));
}

PAIL_INLINE PailWide3 saturate(PailWide3 a)
{
    return (PailWide3){pail_wide_saturate(a.x), pail_wide_saturate(a.y), pail_wide_saturate(a.z)};
}

PAIL_INLINE PailWide channel_sum(PailWide3 a)
{
    return a.x + a.y + a.z;
}

PAIL_INLINE void add_scaled(PailWide3 *sum, PailWide3 a, PailWide scale)
{
    *sum = pail_wide3_add(*sum, pail_wide3_scale(a, scale));
}

PAIL_INLINE PailWide at_least(PailWide x, float least)
{
    return pail_wide_max(x, pail_wide(least));
}

PAIL_INLINE PailWide3 to_local(const PailBsdfLobe *lobe, PailWide3 v)
{
    return (PailWide3){pail_wide3_dot(v, lobe->x), pail_wide3_dot(v, lobe->y), pail_wide3_dot(v, lobe->z)};
}

PAIL_INLINE PailWide3 from_local(const PailBsdfLobe *lobe, PailWide3 v)
{
    PailWide3 sum = pail_wide3_scale(lobe->x, v.x);
    add_scaled(&sum, lobe->y, v.y);
    add_scaled(&sum, lobe->z, v.z);
    return sum;
}

/* A unit vector across `z`, with no singular direction (Duff and others, 2017). */
PAIL_INLINE PailWide3 any_tangent(PailWide3 z)
{
    PailWide sign = pail_wide_times_sign(pail_wide(1), z.z), scale = -z.x / (sign + z.z);
    return (PailWide3){1 + sign * z.x * scale, sign * z.y * scale, -sign * z.x};
}

/* ---- Reading a shader's lobe */

typedef struct {
    const PailLobe *given;
    const PailBsdfView *view;
    PailBsdf *bsdf;
    PailBsdfLobe *lobe;
    const PailWide *uncovered; /* The share of the light that the layers above it pass. */
    PailMask invalid;
    /* What the lobe reflects and transmits, for a weight of 1. */
    PailWide3 reflected, transmitted;
    PailWide3 withheld; /* From the lobes that it covers. */
} Preparation;

PAIL_INLINE PailWide read_number(Preparation *p, PailWide x, float low, float high)
{
    p->invalid |= ~pail_wide_less_equal(pail_wide_abs(x), pail_wide(FLT_MAX));
    return pail_wide_clamp(x, pail_wide(low), pail_wide(high));
}

PAIL_INLINE PailWide3 read_color(Preparation *p, PailWide3 c, float high)
{
    return (PailWide3){read_number(p, c.x, 0, high), read_number(p, c.y, 0, high),
                       read_number(p, c.z, 0, high)};
}

PAIL_INLINE PailWide3 read_weight(Preparation *p)
{
    PailWide3 given = p->given->weight, weight = read_color(p, given, MOST_WEIGHT);
    weight = keep(p->view->active & ~p->invalid, weight);
    p->invalid |=
        pail_wide_less(pail_wide_min(given.x, pail_wide_min(given.y, given.z)), pail_wide(-WEIGHT_ROUNDING));
    return weight;
}

/* On the eye's side. The geometric normal stands in for one that has no direction. */
PAIL_INLINE PailWide3 read_normal(Preparation *p)
{
    PailWide3 normal = p->given->normal, geometric = p->bsdf->geometric_normal;
    PailWide square = pail_wide3_dot(normal, normal);
    PailMask finite = pail_wide_less_equal(square, pail_wide(FLT_MAX));
    p->invalid |= ~finite;
    PailWide scale = pail_wide_times_sign(1 / pail_wide_sqrt(square), pail_wide3_dot(normal, geometric));
    return pail_wide3_select(finite & pail_wide_less(pail_wide(FLT_MIN), square),
                             pail_wide3_scale(normal, scale), geometric);
}

/* A shading normal may mirror the eye into the surface, which would leave black rims. It is turned until the
 * mirror direction just clears the surface. */
PAIL_INLINE PailWide3 read_glossy_normal(Preparation *p)
{
    PailWide3 normal = read_normal(p), eye = p->bsdf->to_eye, geometric = p->bsdf->geometric_normal;
    PailWide3 mirrored = pail_facet_reflect(eye, normal);
    PailWide clearance = pail_wide_min(0.9f * pail_wide3_dot(eye, geometric), pail_wide(0.01f));
    PailWide lack = clearance - pail_wide3_dot(mirrored, geometric);
    if (!pail_mask_any(positive(lack)))
        return normal;
    add_scaled(&mirrored, geometric, lack);
    PailWide3 halfway = pail_wide3_add(eye, pail_wide3_normalize(mirrored));
    PailMask turns = positive(lack) & pail_wide_less(pail_wide(1e-10f), pail_wide3_dot(halfway, halfway));
    return pail_wide3_select(turns, pail_wide3_normalize(halfway), normal);
}

/* In the lanes of `aligned`, x follows `toward` unless that is along the normal. */
PAIL_INLINE void set_frame(Preparation *p, PailWide3 normal, const PailWide3 *toward, PailMask aligned)
{
    PailBsdfLobe *lobe = p->lobe;
    lobe->z = normal;
    lobe->x = any_tangent(normal);
    if (pail_mask_any(aligned)) {
        PailWide3 across = pail_wide3_cross(normal, pail_wide3_normalize(*toward));
        aligned &= pail_wide_less(pail_wide(1e-8f), pail_wide3_dot(across, across));
        lobe->x = pail_wide3_select(aligned, pail_wide3_normalize(pail_wide3_cross(across, normal)), lobe->x);
    }
    lobe->y = pail_wide3_cross(normal, lobe->x);
    lobe->eye = to_local(lobe, p->bsdf->to_eye);
    lobe->eye.z = pail_wide_clamp(lobe->eye.z, pail_wide(LEAST_COSINE), pail_wide(1));
}

/* The sum over second and later scatterings, when each keeps `color` of the light and `escaping` of it then
 * leaves (Kulla and Conty, 2017). */
PAIL_INLINE PailWide3 rescattered(PailWide3 color, PailWide escaping)
{
    PailWide3 kept = pail_wide3_scale(color, escaping),
              trapped = complement(pail_wide3_scale(color, 1 - escaping));
    return (PailWide3){kept.x / trapped.x, kept.y / trapped.y, kept.z / trapped.z};
}

/* What one lobe gives for a direction, before its weight and chance. */
typedef struct {
    PailWide3 value;
    PailWide pdf;
} LobeValue;

/* A direction that one lobe chose. */
typedef struct {
    PailWide3 direction;
    PailMask transmitted;
    PailWide3 smooth_weight;
    PailWide near_field_pdf;
} LobeSample;
