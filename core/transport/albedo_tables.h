/* How much light the lobes reflect, for energy compensation and layering. make_albedo_tables.c integrates the
 * tables while Pail is built, so they cost a render nothing until it reads them.
 *
 * Each axis runs from 0 to 1 over evenly spaced nodes, and the first axis varies fastest:
 *
 *   masking     m / (1 + m), where m is sqrt(alpha tan(theta)) along the view. GGX loses light by m rather
 *               than by the angle, so this resolves grazing views however sharp the lobe is.
 *   view        sqrt(cos(theta))
 *   roughness   sqrt(alpha), along the tangent
 *   aspect      sqrt(alpha.y / alpha.x), from 1 down to PAIL_LEAST_ASPECT
 *   azimuth     the squared sine of the view's azimuth, once stretched by alpha
 *   index       sqrt((eta - 1) / (eta + 1)), for eta of at least 1
 *   refraction  the same, negative for 1 / eta, from -PAIL_REFRACTION_RANGE to PAIL_REFRACTION_RANGE
 */
#pragma once

#include "base/wide.h"

#define PAIL_LEAST_ASPECT 0.316f
#define PAIL_REFRACTION_RANGE 0.8f

enum {
    PAIL_MASKING_NODES = 32,
    PAIL_GLASS_ROUGHNESS_NODES = 32,
    PAIL_VIEW_NODES = 32,
    PAIL_ROUGHNESS_NODES = 16,
    PAIL_ASPECT_NODES = 6,
    PAIL_AZIMUTH_NODES = 5,
    PAIL_INDEX_NODES = 20,
    PAIL_REFRACTION_NODES = 49,
    PAIL_TABLE_MAX_RANK = 4,
};

typedef struct {
    int rank, nodes[PAIL_TABLE_MAX_RANK];
} PailTableShape;

#define PAIL_TABLE(name, ...)                                                                                \
    static const PailTableShape name##_shape = {sizeof((int[]){__VA_ARGS__}) / sizeof(int), {__VA_ARGS__}};  \
    extern const float name[]

/* The albedo after one scattering, of facets that absorb nothing; and its average over the hemisphere. */
PAIL_TABLE(pail_ggx_albedo, PAIL_MASKING_NODES, PAIL_ROUGHNESS_NODES, PAIL_ASPECT_NODES, PAIL_AZIMUTH_NODES);
PAIL_TABLE(pail_ggx_average, PAIL_ROUGHNESS_NODES);
PAIL_TABLE(pail_glass_albedo, PAIL_MASKING_NODES, PAIL_GLASS_ROUGHNESS_NODES, PAIL_REFRACTION_NODES);
PAIL_TABLE(pail_glass_average, PAIL_ROUGHNESS_NODES, PAIL_REFRACTION_NODES);

/* The Fresnel terms of microfacet.h, averaged over the light that GGX reflects; and the dielectric's over the
 * hemisphere of a smooth surface. */
PAIL_TABLE(pail_metal_rise, PAIL_VIEW_NODES, PAIL_ROUGHNESS_NODES);
PAIL_TABLE(pail_metal_dip, PAIL_VIEW_NODES, PAIL_ROUGHNESS_NODES);
PAIL_TABLE(pail_dielectric_rise, PAIL_VIEW_NODES, PAIL_ROUGHNESS_NODES, PAIL_INDEX_NODES);
PAIL_TABLE(pail_dielectric_average, PAIL_INDEX_NODES);

/* A layer of fibres: its albedo, and the linearly transformed cosine that fits what it reflects. A direction
 * of slope s, with x toward the eye, is as likely as the slope (scale s.x + shift, scale s.y) is under a
 * cosine. */
PAIL_TABLE(pail_sheen_albedo, PAIL_VIEW_NODES, PAIL_ROUGHNESS_NODES);
PAIL_TABLE(pail_sheen_scale, PAIL_VIEW_NODES, PAIL_ROUGHNESS_NODES);
PAIL_TABLE(pail_sheen_shift, PAIL_VIEW_NODES, PAIL_ROUGHNESS_NODES);

/* Interpolates along the first `rank` axes, at the first node of the others. */
PAIL_INLINE PailWide pail_table_lookup(const float *table, const PailTableShape *shape, const PailWide *at,
                                       int rank)
{
    PailWide fractions[PAIL_TABLE_MAX_RANK], corners[1 << PAIL_TABLE_MAX_RANK];
    int offsets[1 << PAIL_TABLE_MAX_RANK] = {0}, stride = 1;
    PailWideInt first = {0};
#pragma GCC unroll 4
    for (int axis = 0; axis < rank; axis++) {
        float last = (float)(shape->nodes[axis] - 1);
        PailWide place = pail_wide_clamp(at[axis] * last, pail_wide(0), pail_wide(last));
        PailWideInt node = pail_wide_to_int(pail_wide_min(place, pail_wide(last - 1)));
        fractions[axis] = place - pail_wide_from_int(node);
        first += node * stride;
        for (int i = 0; i < 1 << axis; i++)
            offsets[i + (1 << axis)] = offsets[i] + stride;
        stride *= shape->nodes[axis];
    }
#pragma GCC unroll 8
    for (int i = 0; i < 1 << rank; i++)
        corners[i] = pail_wide_gather(table + offsets[i], first);
#pragma GCC unroll 4
    for (int axis = rank - 1; axis >= 0; axis--)
        for (int i = 0; i < 1 << axis; i++)
            corners[i] = pail_wide_lerp(corners[i], corners[i + (1 << axis)], fractions[axis]);
    return corners[0];
}

/* Takes a coordinate for each of the table's axes, or for the first few. */
#define PAIL_LOOK_UP(name, ...)                                                                              \
    pail_table_lookup(name, &name##_shape, (PailWide[]){__VA_ARGS__},                                        \
                      sizeof((PailWide[]){__VA_ARGS__}) / sizeof(PailWide))
