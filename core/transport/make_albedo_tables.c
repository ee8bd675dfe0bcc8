/* Integrates the tables of albedo_tables.h, and prints them as C. It uses only arithmetic that rounds alike
 * on every machine, so that pictures do not depend on where Pail was built. */
#include "transport/albedo_tables.h"
#include "transport/microfacet.h"

#include <stdio.h>

enum { FACET_VECTORS = 76, AVERAGE_VIEWS = 24, FIBRE_VECTORS = 1024, FIBRE_BOUNCES = 64, FIT_ROUNDS = 16 };

/* The ends of some axes are singular, so their nodes are integrated this far inside. */
#define MARGIN 1e-3f

static PailPolarSample lattice[FACET_VECTORS];
static PailWide lattice_weights[FACET_VECTORS];

/* A Fibonacci lattice, drawn toward the rim of the cap, whose steep facets lose most of the light. */
static void fill_lattice(void)
{
    for (int i = 0; i < FACET_VECTORS; i++) {
        PailWideInt number = PAIL_LANE_NUMBERS + i * PAIL_LANES;
        PailWide rest = 1 - (pail_wide_from_int(number) + 0.5f) / (FACET_VECTORS * PAIL_LANES);
        PailWide turns = pail_wide_hash_to_unit((PailWideBits)number * 0x9e3779b9U);
        lattice[i] = pail_polar_sample(turns, 1 - rest * rest);
        lattice_weights[i] = 2 * rest / (FACET_VECTORS * PAIL_LANES);
    }
}

static float total(PailWide x)
{
    float sum = 0;
    for (int lane = 0; lane < PAIL_LANES; lane++)
        sum += x[lane];
    return sum;
}

/* ---- Microfacets */

typedef struct {
    PailGgxAlpha alpha;
    PailWide3 eye;
} View;

static View view_at_cosine(float cosine, float roughness)
{
    PailWide alpha = pail_wide(fmaxf(roughness * roughness, MARGIN)),
             z = pail_wide(fmaxf(cosine, MARGIN * MARGIN));
    return (View){{alpha, alpha}, {pail_sine_from_cosine(z), pail_wide(0), z}};
}

static View view_at_masking(float masking, float roughness, float aspect_axis, float azimuth)
{
    float aspect = 1 + (PAIL_LEAST_ASPECT - 1) * aspect_axis;
    float across = masking * masking, up = fmaxf((1 - masking) * (1 - masking), MARGIN * MARGIN);
    float alpha_x = fmaxf(roughness * roughness, MARGIN), alpha_y = alpha_x * aspect * aspect;
    PailVec3 eye = {across * sqrtf(1 - azimuth) / alpha_x, across * sqrtf(azimuth) / alpha_y, up};
    return (View){{pail_wide(alpha_x), pail_wide(alpha_y)}, pail_wide3_normalize(pail_wide3(eye))};
}

static float eta_at_index(float index)
{
    float amplitude = fminf(fmaxf(index * index, MARGIN / 2), 1 - MARGIN);
    return (1 + amplitude) / (1 - amplitude);
}

static float eta_at_refraction(float refraction)
{
    float index = (2 * refraction - 1) * PAIL_REFRACTION_RANGE;
    return index < 0 ? 1 / eta_at_index(index) : eta_at_index(index);
}

typedef enum { MIRROR, GLASS, METAL_RISE, METAL_DIP, DIELECTRIC_RISE } Facets;

static float albedo(View view, Facets facets, float relative_index)
{
    PailWide sum = {0}, eta = pail_wide(relative_index),
             eye_term = pail_ggx_masking_term(view.alpha, view.eye);
    for (int i = 0; i < FACET_VECTORS; i++) {
        PailWide3 facet = pail_ggx_sample(view.alpha, view.eye, lattice[i]);
        PailWide3 light = pail_facet_reflect(view.eye, facet);
        PailWide cosine = pail_wide_max(pail_wide3_dot(view.eye, facet), pail_wide(1e-9f));
        PailWide share = pail_wide_keep(pail_wide_less(pail_wide(0), light.z),
                                        pail_ggx_unshadowed(view.alpha, view.eye.z, eye_term, light));
        if (facets == GLASS) {
            light = pail_facet_refract(view.eye, facet, eta);
            PailWide passed = pail_wide_keep(pail_wide_less(light.z, pail_wide(0)),
                                             pail_ggx_unshadowed(view.alpha, view.eye.z, eye_term, light));
            share = pail_wide_lerp(passed, share, pail_fresnel(cosine, eta));
        } else if (facets == METAL_RISE) {
            share *= pail_schlick_rise(cosine);
        } else if (facets == METAL_DIP) {
            share *= pail_schlick_dip(cosine);
        } else if (facets == DIELECTRIC_RISE) {
            share *= pail_fresnel_rise(cosine, eta);
        }
        sum += share * lattice_weights[i];
    }
    return total(sum);
}

static float average_albedo(float roughness, Facets facets, float eta)
{
    float sum = 0;
    for (int i = 0; i < AVERAGE_VIEWS; i++) {
        float cosine = ((float)i + 0.5f) / AVERAGE_VIEWS;
        sum += 2 * cosine * albedo(view_at_cosine(cosine, roughness), facets, eta);
    }
    return sum / AVERAGE_VIEWS;
}

static float fresnel_term(const float *at, Facets facets, float eta)
{
    View view = view_at_cosine(at[0] * at[0], at[1]);
    return albedo(view, facets, eta) / albedo(view, MIRROR, 1);
}

static float ggx_albedo(const float *at)
{
    return albedo(view_at_masking(at[0], at[1], at[2], at[3]), MIRROR, 1);
}

static float ggx_average(const float *at)
{
    return average_albedo(at[0], MIRROR, 1);
}

static float glass_albedo(const float *at)
{
    return albedo(view_at_masking(at[0], at[1], 0, 0), GLASS, eta_at_refraction(at[2]));
}

static float glass_average(const float *at)
{
    return average_albedo(at[0], GLASS, eta_at_refraction(at[1]));
}

static float metal_rise(const float *at)
{
    return fresnel_term(at, METAL_RISE, 1);
}

static float metal_dip(const float *at)
{
    return fresnel_term(at, METAL_DIP, 1);
}

static float dielectric_rise(const float *at)
{
    return fresnel_term(at, DIELECTRIC_RISE, eta_at_index(at[2]));
}

static float dielectric_average(const float *at)
{
    return average_albedo(0, DIELECTRIC_RISE, eta_at_index(at[0]));
}

/* ---- Sheen, after Zeltner, Burley and Chiang (2022): a slab of unit depth and density, filled with mirror
 * flakes that stand like the sides of upright fibres. Their SGGX matrix is diag(1, 1, roughness^4). */

/* The paths that leave the slab by its top. The others have no weight. */
typedef struct {
    PailWide weight[FIBRE_VECTORS], slope_x[FIBRE_VECTORS], slope_y[FIBRE_VECTORS];
    int count;
} Exits;

/* Every node follows the same numbers, so that the tables are smooth. The first three are a lattice. */
static PailWide path_number(int vector, unsigned dimension)
{
    static const uint32_t steps[] = {0xd1b54a33U, 0xabc98389U, 0x8cb92ba7U};
    PailWideBits path = (PailWideBits)(PAIL_LANE_NUMBERS + vector * PAIL_LANES);
    return pail_wide_hash_to_unit(dimension < 3 ? path * steps[dimension] + 0x80000000U
                                                : pail_wide_hash(pail_wide_hash(path) + dimension));
}

static void follow_fibre_paths(Exits *exits, int vector, View view)
{
    PailWide3 back = view.eye;
    PailWide depth = {0}, weight = pail_wide(1.0f / (FIBRE_VECTORS * PAIL_LANES));
    PailMask walking = pail_wide_int(-1);
    for (unsigned bounce = 0; bounce < FIBRE_BOUNCES && pail_mask_any(walking); bounce++) {
        PailWide3 stretched = {back.x, back.y, back.z * view.alpha.x};
        PailWide extinction = pail_wide_sqrt(pail_wide3_dot(stretched, stretched));
        PailWide chance = path_number(vector, 3 * bounce);
        if (bounce == 0) {
            /* Few paths would meet a sparse layer, so all are made to, and count for less. */
            PailWide met = 1 - pail_wide_exp2(-extinction / back.z * 1.442695f);
            chance *= met;
            weight *= met;
        }
        depth -= back.z * pail_wide_log2(1 - chance) * 0.6931472f / extinction;
        PailMask left = walking & pail_wide_less(depth, pail_wide(0)) & pail_wide_less(back.z, pail_wide(0));
        exits->count += __builtin_popcount(pail_mask_bits(left));
        exits->weight[vector] += pail_wide_keep(left, weight);
        exits->slope_x[vector] += pail_wide_keep(left, back.x / back.z);
        exits->slope_y[vector] += pail_wide_keep(left, back.y / back.z);
        walking &= ~left & pail_wide_less(depth, pail_wide(1));

        PailPolarSample sample =
            pail_polar_sample(path_number(vector, 3 * bounce + 1), path_number(vector, 3 * bounce + 2));
        PailWide3 flake = pail_wide3_add(pail_wide3_scale(stretched, 1 / extinction),
                                         pail_polar_direction(sample, 1 - 2 * sample.polar));
        flake.z *= view.alpha.x;
        back = pail_wide3_scale(pail_facet_reflect(back, pail_wide3_normalize(flake)), pail_wide(-1));
    }
}

typedef struct {
    float albedo, scale, shift;
} Sheen;

/* Under a cosine, slopes follow Student's t with two degrees of freedom. So the likeliest transform is that
 * distribution's centre and spread, which expectation maximisation finds. */
static Sheen fit_sheen(const float *at)
{
    Exits exits = {0};
    View view = view_at_cosine(fmaxf(at[0] * at[0], MARGIN), at[1]);
    PailWide reflected = {0};
    for (int i = 0; i < FIBRE_VECTORS; i++) {
        follow_fibre_paths(&exits, i, view);
        reflected += exits.weight[i];
    }
    float sum = total(reflected), centre = 0, spread = 1;
    for (int round = 0; round < FIT_ROUNDS && sum > 0; round++) {
        PailWide weights = {0}, offsets = {0}, squares = {0};
        for (int i = 0; i < FIBRE_VECTORS; i++) {
            PailWide x = exits.slope_x[i] - centre, square = x * x + exits.slope_y[i] * exits.slope_y[i];
            PailWide weight = exits.weight[i] / (1 + square / spread);
            weights += weight;
            offsets += weight * x;
            squares += weight * square;
        }
        centre += total(offsets) / total(weights);
        spread = fmaxf(total(squares) / total(weights), 1);
    }
    /* A handful of paths says little about the centre. */
    centre *= (float)exits.count / (float)(exits.count + 32);
    return (Sheen){sum, 1 / sqrtf(spread), -centre / sqrtf(spread)};
}

/* Three tables come from each fit. */
static const Sheen *sheen_at(const float *at)
{
    static Sheen fits[PAIL_VIEW_NODES][PAIL_ROUGHNESS_NODES];
    Sheen *fit = &fits[lroundf(at[0] * (PAIL_VIEW_NODES - 1))][lroundf(at[1] * (PAIL_ROUGHNESS_NODES - 1))];
    if (fit->scale == 0)
        *fit = fit_sheen(at);
    return fit;
}

static float sheen_albedo(const float *at)
{
    return sheen_at(at)->albedo;
}

static float sheen_scale(const float *at)
{
    return sheen_at(at)->scale;
}

static float sheen_shift(const float *at)
{
    return sheen_at(at)->shift;
}

/* ---- Printing */

static void print_table(const char *name, const PailTableShape *shape, float (*integrate)(const float *at))
{
    int count = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        count *= shape->nodes[axis];
    printf("\nconst float %s[] = {", name);
    for (int i = 0; i < count; i++) {
        float at[PAIL_TABLE_MAX_RANK] = {0};
        for (int axis = 0, rest = i; axis < shape->rank; rest /= shape->nodes[axis++])
            at[axis] = (float)(rest % shape->nodes[axis]) / (float)(shape->nodes[axis] - 1);
        printf("%s%.5ff,", i % shape->nodes[0] ? " " : "\n    ", integrate(at));
    }
    puts("\n};");
}

#define PRINT_TABLE(name) print_table("pail_" #name, &pail_##name##_shape, name)

int main(void)
{
    fill_lattice();
    puts("/* Written by make_albedo_tables.c. */");
    PRINT_TABLE(ggx_albedo);
    PRINT_TABLE(ggx_average);
    PRINT_TABLE(glass_albedo);
    PRINT_TABLE(glass_average);
    PRINT_TABLE(metal_rise);
    PRINT_TABLE(metal_dip);
    PRINT_TABLE(dielectric_rise);
    PRINT_TABLE(dielectric_average);
    PRINT_TABLE(sheen_albedo);
    PRINT_TABLE(sheen_scale);
    PRINT_TABLE(sheen_shift);
    return fflush(stdout) != 0;
}
