/* The part of a map that one shading point stands for, as a Gaussian ellipse measured in texels. */
#pragma once

#include "base/wide3.h"
#include "texture/lookup.h"

/* The variance of the filter over a step of 1 between shading points. A box has 1/12, and aliases. */
#define PAIL_STEP_VARIANCE 0.16f

typedef struct {
    PailWide x, y;
} PailWide2;

typedef struct {
    PailWide2 axis; /* the unit direction of the long axis */
    PailWide long_variance, short_variance;
} PailFootprint;

/* `blur` is the standard deviation to add. What is not a number counts as nothing. */
PAIL_INLINE PailFootprint pail_footprint(PailWide2 along_u, PailWide2 along_v, PailWide2 blur)
{
    const PailWide zero = pail_wide(0), huge = pail_wide(1e12f);
    PailWide xx = PAIL_STEP_VARIANCE * (along_u.x * along_u.x + along_v.x * along_v.x) + blur.x * blur.x;
    PailWide yy = PAIL_STEP_VARIANCE * (along_u.y * along_u.y + along_v.y * along_v.y) + blur.y * blur.y;
    PailWide xy = PAIL_STEP_VARIANCE * (along_u.x * along_u.y + along_v.x * along_v.y);
    xx = pail_wide_clamp(xx, zero, huge);
    yy = pail_wide_clamp(yy, zero, huge);
    xy = pail_wide_select(pail_wide_less(pail_wide_abs(xy), huge), xy, zero);

    /* Of the two forms of the eigenvector, take the one whose sum does not cancel. */
    PailWide mean = (xx + yy) * 0.5f, half_difference = (xx - yy) * 0.5f;
    PailWide radius = pail_wide_sqrt(half_difference * half_difference + xy * xy);
    PailWide sum = pail_wide_abs(half_difference) + radius + 1e-10f;
    PailWide scale = 1 / pail_wide_sqrt(sum * sum + xy * xy);
    PailMask upright = pail_wide_less(half_difference, zero);
    PailWide2 axis = {pail_wide_select(upright, xy, sum) * scale, pail_wide_select(upright, sum, xy) * scale};
    return (PailFootprint){axis, mean + radius, pail_wide_max(mean - radius, zero)};
}

/* The step that goes `along` the long axis and `across` it. */
PAIL_INLINE PailWide2 pail_footprint_offset(const PailFootprint *footprint, PailWide along, PailWide across)
{
    return (PailWide2){footprint->axis.x * along - footprint->axis.y * across,
                       footprint->axis.y * along + footprint->axis.x * across};
}

PAIL_INLINE PailWide pail_blur_load(const float *blur, int first)
{
    return blur ? pail_wide_max(pail_wide_load(blur + first), pail_wide(0)) : pail_wide(0);
}

/* A blur of b has a standard deviation of b / 2 of the map, as in other renderers. */
PAIL_INLINE PailWide2 pail_blur_in_texels(const PailTextureQuery *query, int first,
                                          const PailTextureInfo *info)
{
    return (PailWide2){pail_blur_load(query->s_blur, first) * (0.5f * info->width),
                       pail_blur_load(query->t_blur, first) * (0.5f * info->height)};
}
