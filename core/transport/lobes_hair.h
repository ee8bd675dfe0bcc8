/* Prepare, evaluate and sample for fibres: the model of Chiang and others, "A Practical and Controllable Hair
 * and Fur Model for Production Path Tracing" (2016), and two plain highlights for stylised hair.
 *
 * A fibre's x runs from root to tip, and z faces the eye. A direction has an inclination, whose sine is x,
 * and an azimuth about x, which is 0 at the eye. Fibres scatter to all sides. */
#pragma once

#include "transport/lobe_preparation.h"

#define LOG2_E ((float)(1 / G_LN2))

/* Below this a float direction no longer resolves a lobe's width. */
#define LEAST_HAIR_ROUGHNESS 0.005f

PAIL_INLINE PailWide exponential(PailWide x)
{
    return pail_wide_exp2(x * LOG2_E);
}

PAIL_INLINE PailWide logarithm(PailWide x)
{
    return pail_wide_log2(x) * (float)G_LN2;
}

PAIL_INLINE PailWide arcsine(PailWide x)
{
    return pail_wide_atan2(x, pail_sine_from_cosine(x));
}

PAIL_INLINE PailWide inclination_cosine(PailWide3 direction)
{
    return pail_wide_sqrt(direction.y * direction.y + direction.z * direction.z);
}

PAIL_INLINE PailWide3 fibre_direction(PailWide sine, PailWide cosine, PailWide azimuth)
{
    return (PailWide3){sine, cosine * pail_wide_sin(azimuth), cosine * pail_wide_cos(azimuth)};
}

/* Any direction stands in for a tangent that has none. */
static void set_fibre_frame(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    PailWide3 tangent = p->given->tangent, eye = p->bsdf->to_eye;
    PailWide square = pail_wide3_dot(tangent, tangent);
    PailMask finite = pail_wide_less_equal(square, pail_wide(FLT_MAX));
    p->invalid |= ~finite;
    lobe->x = pail_wide3_select(finite & pail_wide_less(pail_wide(1e-36f), square),
                                pail_wide3_normalize(tangent), any_tangent(eye));
    PailWide3 across = pail_wide3_cross(eye, lobe->x);
    lobe->y = pail_wide3_select(pail_wide_less(pail_wide(1e-8f), pail_wide3_dot(across, across)),
                                pail_wide3_normalize(across), any_tangent(lobe->x));
    lobe->z = pail_wide3_cross(lobe->x, lobe->y);
    lobe->eye = to_local(lobe, eye);
    lobe->eye.z = pail_wide_clamp(lobe->eye.z, pail_wide(LEAST_COSINE), pail_wide(1));
}

/* ---- Chiang's model. Light leaves the fibre after crossing it no times (R), once (TT), twice (TRT) or more.
 * Each order has a cone of inclinations, and an azimuth that depends on where across the fibre the ray hit.
 *
 * That dependence is only noise where the ray is wider than the fibre. So the model is averaged over a few
 * places that are spread across the ray's width, which costs far less than a ray for each. */

enum { SHARP_ORDERS = 3, ORDERS = 4, PLACES = 4 };

/* A ray that is wider than this share of a fibre stands for all of its width. */
#define FAR_FIELD 0.4f

typedef struct {
    PailWide sine, cosine; /* of the inclination at the peak */
    PailWide sharpness;    /* one over the variance */
    PailWide scale;
} LongitudinalLobe;

typedef struct {
    PailWide azimuth;
    PailWide3 attenuation;
} Exit;

typedef struct PailFibre {
    LongitudinalLobe cones[ORDERS];
    Exit exits[SHARP_ORDERS][PLACES];
    PailWide3 residue;  /* the attenuation of all later orders, which leave at any azimuth */
    PailWide to_chance; /* one over the sum of all attenuations' channels */
    /* The logistic distribution of azimuths: one over its scale, and its mass beyond half a turn. */
    PailWide sharpness, tail;
} PailFibre;

PAIL_INLINE PailWide longitudinal_variance(PailWide roughness)
{
    PailWide deviation =
        (0.726f + 0.812f * roughness) * roughness + 3.7f * pail_wide_whole_power(roughness, 20);
    return deviation * deviation;
}

PAIL_INLINE PailWide azimuthal_scale(PailWide roughness)
{
    const float root_of_eighth_pi = 0.626657f;
    return root_of_eighth_pi *
           ((0.265f + 1.194f * roughness) * roughness + 5.372f * pail_wide_whole_power(roughness, 22));
}

/* About the mirror image of the eye's inclination, after that has been raised by `shift`. */
static LongitudinalLobe cone_of(PailWide3 eye, PailWide shift, PailWide variance)
{
    PailWide sine = pail_wide_sin(shift), cosine = pail_wide_cos(shift), sharpness = 1 / variance;
    return (LongitudinalLobe){-(eye.x * cosine + eye.z * sine), pail_wide_abs(eye.z * cosine - eye.x * sine),
                              sharpness, sharpness / (1 - exponential(-2 * sharpness))};
}

/* Bessel's I0 over the exponential, fitted to 0.011%. */
PAIL_INLINE PailWide scaled_bessel(PailWide x)
{
    static const float coefficients[] = {0.199518959f, 0.101350659f, 0.187588291f, -0.82564577f,
                                         3.88515697f,  -8.09807939f, 8.41306749f,  -2.86309628f};
    PailWide y = 4 / (x + 4);
    return pail_wide_sqrt(y) * PAIL_WIDE_POLYNOMIAL(y, coefficients);
}

/* By the sine of the inclination (d'Eon and others, 2011). The chord to the peak keeps a sharp cone's
 * precision, which the cosine of that angle would not. */
PAIL_INLINE PailWide cone_density(const LongitudinalLobe *cone, PailWide sine, PailWide cosine)
{
    PailWide rise = sine - cone->sine, run = cosine - cone->cosine;
    return cone->scale * exponential(-0.5f * (rise * rise + run * run) * cone->sharpness) *
           scaled_bessel(cosine * cone->cosine * cone->sharpness);
}

PAIL_INLINE PailWide azimuth_density(const PailFibre *fibre, PailWide angle)
{
    angle -= 2 * PAIL_PI * pail_wide_floor(angle * (0.5f / PAIL_PI) + 0.5f);
    PailWide falloff = exponential(-pail_wide_abs(angle) * fibre->sharpness);
    return falloff * fibre->sharpness / ((1 + falloff) * (1 + falloff) * (1 - 2 * fibre->tail));
}

static void read_fibre_roughness(Preparation *p, PailFibre *fibre)
{
    const PailLobe *given = p->given;
    PailWide roughness = read_number(p, given->roughness, LEAST_HAIR_ROUGHNESS, 1);
    PailWide coated = at_least(roughness * (1 - read_number(p, given->coat, 0, 1)), LEAST_HAIR_ROUGHNESS);
    PailWide tilt = read_number(p, given->tilt, -PAIL_PI, PAIL_PI), blur = p->view->least_alpha;
    PailWide variance = pail_wide_max(blur, longitudinal_variance(roughness));
    PailWide3 eye = p->lobe->eye;
    fibre->cones[0] = cone_of(eye, 2 * tilt, pail_wide_max(blur, longitudinal_variance(coated)));
    fibre->cones[1] = cone_of(eye, -tilt, variance / 4);
    fibre->cones[2] = cone_of(eye, -4 * tilt, variance * 4);
    fibre->cones[3] = (LongitudinalLobe){-eye.x, eye.z, fibre->cones[2].sharpness, fibre->cones[2].scale};
    PailWide radial = read_number(p, given->radial_roughness, LEAST_HAIR_ROUGHNESS, 1);
    fibre->sharpness = 1 / pail_wide_max(blur, azimuthal_scale(radial));
    fibre->tail = 1 / (1 + exponential(PAIL_PI * fibre->sharpness));
}

/* Each from -1 to 1 along y. Those beyond an edge are mirrored back, so all of the width counts alike. */
static void find_places(Preparation *p, PailWide places[PLACES])
{
    PailWide3 normal = to_local(p->lobe, read_normal(p));
    PailWide reach = p->view->width / read_number(p, p->given->width, FLT_MIN, FLT_MAX);
    PailMask near_field = pail_wide_less(reach, pail_wide(FAR_FIELD));
    PailWide middle =
        pail_wide_keep(near_field, normal.y / at_least(inclination_cosine(normal), LEAST_COSINE));
    reach = pail_wide_select(near_field, reach, pail_wide(1));
    for (int i = 0; i < PLACES; i++) {
        PailWide place = middle + reach * (((float)i + p->view->jitter) * (2.0f / PLACES) - 1);
        places[i] = 2 * pail_wide_clamp(place, pail_wide(-1), pail_wide(1)) - place;
    }
}

/* Follows the ray that meets the fibre at one place, and returns all that leaves. */
PAIL_INLINE PailWide3 cross_fibre(PailFibre *fibre, int index, PailWide place, PailWide3 eye, PailWide ior,
                                  PailWide3 absorption)
{
    PailWide slant = pail_wide_sqrt(at_least(ior * ior - eye.x * eye.x, LEAST_COSINE));
    PailWide refracted = place * eye.z / slant, length = 2 * pail_sine_from_cosine(refracted) * ior / slant;
    PailWide3 passed = {exponential(-absorption.x * length), exponential(-absorption.y * length),
                        exponential(-absorption.z * length)};
    PailWide reflected = pail_fresnel(at_least(eye.z * pail_sine_from_cosine(place), 1e-4f), ior);
    PailWide3 returned = pail_wide3_scale(passed, reflected);
    PailWide3 through = pail_wide3_scale(passed, (1 - reflected) * (1 - reflected));
    const PailWide3 orders[SHARP_ORDERS] = {grey(reflected), through, product(through, returned)};
    PailWide3 sum = share_of(product(orders[2], returned), complement(returned));
    add_scaled(&fibre->residue, sum, pail_wide(1.0f / PLACES));
    PailWide azimuth = 2 * arcsine(place), turn = PAIL_PI - 2 * arcsine(refracted);
    for (int order = 0; order < SHARP_ORDERS; order++, azimuth += turn) {
        fibre->exits[order][index] =
            (Exit){azimuth, pail_wide3_scale(orders[order], pail_wide(1.0f / PLACES))};
        sum = pail_wide3_add(sum, orders[order]);
    }
    return sum;
}

static void prepare_hair(Preparation *p)
{
    PailFibre *fibre = pail_arena_array(p->view->arena, PailFibre, 1);
    p->lobe->fibre = fibre;
    set_fibre_frame(p);
    read_fibre_roughness(p, fibre);
    PailWide places[PLACES], ior = read_number(p, p->given->ior, 1, MOST_INDEX);
    PailWide3 absorption = read_color(p, p->given->absorption, 1e6f);
    find_places(p, places);
    fibre->residue = grey(pail_wide(0));
    for (int i = 0; i < PLACES; i++)
        add_scaled(&p->reflected, cross_fibre(fibre, i, places[i], p->lobe->eye, ior, absorption),
                   pail_wide(1.0f / PLACES));
    fibre->to_chance = 1 / at_least(channel_sum(p->reflected), 1e-20f);
}

static LobeValue evaluate_hair(const PailBsdfLobe *lobe, PailWide3 light)
{
    const PailFibre *fibre = lobe->fibre;
    PailWide cosine = inclination_cosine(light), azimuth = pail_wide_atan2(light.y, light.z);
    PailWide3 value = pail_wide3_scale(
        fibre->residue, cone_density(&fibre->cones[SHARP_ORDERS], light.x, cosine) * (0.5f / PAIL_PI));
    for (int order = 0; order < SHARP_ORDERS; order++) {
        PailWide3 around = {0};
        for (const Exit *exit = fibre->exits[order]; exit < fibre->exits[order] + PLACES; exit++)
            add_scaled(&around, exit->attenuation, azimuth_density(fibre, azimuth - exit->azimuth));
        add_scaled(&value, around, cone_density(&fibre->cones[order], light.x, cosine));
    }
    return (LobeValue){value, channel_sum(value) * fibre->to_chance};
}

typedef struct {
    LongitudinalLobe cone;
    PailWide azimuth;
    PailWide order_chance;
    PailWide unused; /* what is left of the random number, from 0 to 1 */
    PailMask is_sharp;
} PickedExit;

PAIL_INLINE LongitudinalLobe select_cone(PailMask mask, const LongitudinalLobe *yes,
                                         const LongitudinalLobe *no)
{
    return (LongitudinalLobe){
        pail_wide_select(mask, yes->sine, no->sine), pail_wide_select(mask, yes->cosine, no->cosine),
        pail_wide_select(mask, yes->sharpness, no->sharpness), pail_wide_select(mask, yes->scale, no->scale)};
}

static PickedExit pick_exit(const PailFibre *fibre, PailWide random)
{
    PickedExit picked = {.cone = fibre->cones[SHARP_ORDERS]};
    PailWide chance = channel_sum(fibre->residue) * fibre->to_chance;
    for (int order = 0; order < SHARP_ORDERS; order++) {
        PailMask earlier = picked.is_sharp;
        PailWide order_chance = {0};
        for (const Exit *exit = fibre->exits[order]; exit < fibre->exits[order] + PLACES; exit++) {
            PailWide own = channel_sum(exit->attenuation) * fibre->to_chance;
            PailMask here = ~picked.is_sharp & pail_wide_less(random, own);
            picked.is_sharp |= here;
            picked.azimuth = pail_wide_select(here, exit->azimuth, picked.azimuth);
            chance = pail_wide_select(here, own, chance);
            random -= pail_wide_keep(~picked.is_sharp, own);
            order_chance += own;
        }
        picked.cone = select_cone(picked.is_sharp & ~earlier, &fibre->cones[order], &picked.cone);
        picked.order_chance += pail_wide_keep(picked.is_sharp & ~earlier, order_chance);
    }
    picked.unused = pail_wide_saturate(random / chance);
    return picked;
}

/* The inclination is that of a direction from von Mises and Fisher's distribution about the cone's peak. */
static LobeSample sample_hair(const PailBsdfLobe *lobe, PailWide3 random)
{
    const PailFibre *fibre = lobe->fibre;
    PickedExit exit = pick_exit(fibre, random.z);
    const LongitudinalLobe *cone = &exit.cone;
    PailWide versine = -logarithm(1 - random.y * (1 - exponential(-2 * cone->sharpness))) / cone->sharpness;
    PailWide aside =
        pail_wide_sqrt(at_least(versine * (2 - versine), 0)) * pail_wide_cos(PAIL_PI * exit.unused);
    PailWide sine = (1 - versine) * cone->sine + aside * cone->cosine, cosine = pail_sine_from_cosine(sine);
    PailWide mass = at_least(fibre->tail + random.x * (1 - 2 * fibre->tail), 1e-8f);
    PailWide stray = logarithm(mass / (1 - mass)) / fibre->sharpness;
    PailWide azimuth = pail_wide_select(exit.is_sharp, exit.azimuth + stray, 2 * PAIL_PI * random.x);
    return (LobeSample){.direction = fibre_direction(sine, cosine, azimuth),
                        .near_field_pdf = exit.order_chance * cone_density(cone, sine, cosine) *
                                          azimuth_density(fibre, stray)};
}

/* ---- One highlight, toward the eye or away from it, whose value is its pdf (Ou and others, 2012). The mean
 * of the two inclinations follows Cauchy's distribution, and so does the azimuth of transmitted light. */

static void prepare_hair_highlight(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    set_fibre_frame(p);
    PailWide width = read_number(p, p->given->roughness, 1e-3f, 1);
    lobe->highlight.width = width;
    lobe->highlight.radial_width = read_number(p, p->given->radial_roughness, 1e-3f, 1);
    lobe->highlight.peak = -arcsine(lobe->eye.x) - 2 * read_number(p, p->given->tilt, -PAIL_PI, PAIL_PI);
    lobe->highlight.first = pail_wide_atan2(-PAIL_PI / 2 - lobe->highlight.peak, 2 * width);
    lobe->highlight.range =
        pail_wide_atan2(PAIL_PI / 2 - lobe->highlight.peak, 2 * width) - lobe->highlight.first;
    p->reflected = grey(pail_wide(1));
}

PAIL_INLINE PailWide cauchy(PailWide x, PailWide width)
{
    return width / (x * x + width * width);
}

PAIL_INLINE PailWide tangent_of(PailWide angle)
{
    return pail_wide_sin(angle) / pail_wide_cos(angle);
}

/* What Cauchy's distribution holds within a right angle on either side. */
PAIL_INLINE PailWide transmission_range(const PailBsdfLobe *lobe)
{
    return 2 * pail_wide_atan2(pail_wide(PAIL_PI / 2), lobe->highlight.radial_width);
}

static LobeValue evaluate_hair_highlight(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide cosine = inclination_cosine(light), radial = lobe->highlight.radial_width, around;
    if (lobe->kind == PAIL_LOBE_HAIR_REFLECTION) {
        PailWide half = pail_wide_abs(pail_wide_atan2(light.y, light.z)) / (2 * radial);
        around =
            pail_wide_keep(pail_wide_less(half, pail_wide(PAIL_PI / 2)), pail_wide_cos(half) / (4 * radial));
    } else {
        around = pail_wide_keep(positive(-light.z), cauchy(pail_wide_atan2(light.y, -light.z), radial) /
                                                        transmission_range(lobe));
    }
    PailWide along =
        cauchy(pail_wide_atan2(light.x, cosine) - lobe->highlight.peak, 2 * lobe->highlight.width);
    PailWide pdf = around * along / (lobe->highlight.range * at_least(cosine, 1e-3f));
    return (LobeValue){grey(pdf), pdf};
}

static LobeSample sample_hair_highlight(const PailBsdfLobe *lobe, PailWide3 random)
{
    PailWide radial = lobe->highlight.radial_width;
    PailWide inclination =
        lobe->highlight.peak +
        2 * lobe->highlight.width * tangent_of(lobe->highlight.first + random.y * lobe->highlight.range);
    PailWide azimuth = lobe->kind == PAIL_LOBE_HAIR_REFLECTION
                           ? 2 * radial * arcsine(2 * random.x - 1)
                           : PAIL_PI + radial * tangent_of((random.x - 0.5f) * transmission_range(lobe));
    return (LobeSample){.direction =
                            fibre_direction(pail_wide_sin(inclination), pail_wide_cos(inclination), azimuth)};
}
