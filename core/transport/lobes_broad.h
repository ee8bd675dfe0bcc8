/* Prepare, evaluate and sample for the lobes that are never a mirror: diffuse, sheen, specular(), velvet and
 * toon. */
#pragma once

#include "transport/lobe_preparation.h"

/* ---- Diffuse: Fujii's form of Oren-Nayar, with the light that it loses put back (Portsmouth and others,
 * 2024) */

#define OREN_NAYAR_LOSS (PAIL_PI / 2 - 2.0f / 3)
#define OREN_NAYAR_AVERAGE_LOSS (OREN_NAYAR_LOSS - (2 * PAIL_PI - 5.6f) / 3)

/* One minus the albedo of single scattering, over roughness / (pi + OREN_NAYAR_LOSS roughness). */
PAIL_INLINE PailWide oren_nayar_loss(PailWide cosine)
{
    PailWide sine = pail_sine_from_cosine(cosine), angle = pail_wide_atan2(sine, cosine);
    PailWide tail = cosine * (1 + sine + sine * sine) / (1 + sine);
    return at_least(OREN_NAYAR_LOSS - sine * (angle - sine * cosine + (2.0f / 3) * (tail - 1)), 0);
}

static void prepare_diffuse(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    set_frame(p, read_normal(p), NULL, (PailMask){0});
    PailWide3 *albedo = lobe->kind == PAIL_LOBE_DIFFUSE ? &p->reflected : &p->transmitted;
    *albedo = grey(pail_wide(1));
    PailWide roughness =
        lobe->kind == PAIL_LOBE_DIFFUSE ? read_number(p, p->given->roughness, 0, 1) : pail_wide(0);
    lobe->diffuse.roughness = roughness;
    if (!pail_mask_any(positive(roughness)))
        return;
    PailWide scale = roughness / (PAIL_PI + OREN_NAYAR_LOSS * roughness),
             lost = scale * oren_nayar_loss(lobe->eye.z);
    /* Cycles tints the returned light once more than the paper does. */
    PailWide3 color = read_color(p, keep(positive(roughness), p->given->color), 1);
    PailWide3 returned = product(color, rescattered(color, 1 - scale * OREN_NAYAR_AVERAGE_LOSS));
    lobe->diffuse.returned = pail_wide3_scale(returned, lost * (1 / OREN_NAYAR_AVERAGE_LOSS));
    *albedo = complement(pail_wide3_scale(complement(returned), lost));
}

PAIL_INLINE LobeValue evaluate_diffuse(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide cosine = pail_wide_saturate(lobe->kind == PAIL_LOBE_DIFFUSE ? light.z : -light.z);
    PailWide pdf = cosine * (1 / PAIL_PI), roughness = lobe->diffuse.roughness;
    if (!pail_mask_any(positive(roughness)))
        return (LobeValue){grey(pdf), pdf};
    PailWide along = light.x * lobe->eye.x + light.y * lobe->eye.y;
    along = pail_wide_select(positive(along), along / pail_wide_max(cosine, lobe->eye.z), along);
    PailWide3 shape =
        grey(at_least(1 + roughness * along, 0) * PAIL_PI / (PAIL_PI + OREN_NAYAR_LOSS * roughness));
    add_scaled(&shape, lobe->diffuse.returned, oren_nayar_loss(cosine));
    return (LobeValue){pail_wide3_select(positive(roughness), pail_wide3_scale(shape, pdf), grey(pdf)), pdf};
}

PAIL_INLINE LobeSample sample_diffuse(const PailBsdfLobe *lobe, PailPolarSample sample)
{
    PailWide z = pail_wide_sqrt(1 - sample.polar);
    bool through = lobe->kind == PAIL_LOBE_TRANSLUCENT;
    return (LobeSample){.direction = pail_polar_direction(sample, through ? -z : z),
                        .transmitted = pail_wide_int(-through)};
}

/* ---- Sheen: a linearly transformed cosine */

static void prepare_sheen(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    set_frame(p, read_normal(p), &p->bsdf->to_eye, pail_wide_int(-1));
    PailWide view = pail_wide_sqrt(lobe->eye.z), roughness = read_number(p, p->given->roughness, 0, 1);
    lobe->sheen.scale = PAIL_LOOK_UP(pail_sheen_scale, view, roughness);
    lobe->sheen.shift = PAIL_LOOK_UP(pail_sheen_shift, view, roughness);
    lobe->sheen.albedo = PAIL_LOOK_UP(pail_sheen_albedo, view, roughness);
    p->reflected = p->withheld = grey(lobe->sheen.albedo);
}

PAIL_INLINE LobeValue evaluate_sheen(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide scale = lobe->sheen.scale;
    PailWide3 original = {scale * light.x + lobe->sheen.shift * light.z, scale * light.y, light.z};
    PailWide ratio = scale / pail_wide3_dot(original, original),
             pdf = light.z * ratio * ratio * (1 / PAIL_PI);
    return (LobeValue){grey(pdf * lobe->sheen.albedo), pdf};
}

PAIL_INLINE LobeSample sample_sheen(const PailBsdfLobe *lobe, PailPolarSample sample)
{
    PailWide3 original = pail_polar_direction(sample, pail_wide_sqrt(1 - sample.polar));
    PailWide3 light = {original.x - lobe->sheen.shift * original.z, original.y,
                       lobe->sheen.scale * original.z};
    return (LobeSample){.direction = pail_wide3_normalize(light)};
}

/* ---- RSL's specular(): the cosine of the halfway vector to the power 8 / roughness, with no other cosine */

static void prepare_specular(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    set_frame(p, read_glossy_normal(p), NULL, (PailMask){0});
    PailWide exponent = 8 / read_number(p, p->given->roughness, 1e-3f, 1), least = p->view->least_alpha;
    PailWide blurred = pail_wide_min(2 / (least * least), exponent);
    lobe->specular.exponent = blurred;
    lobe->specular.peak = (blurred + 2) / ((exponent + 2) * PAIL_PI);
    lobe->alpha = pail_wide_sqrt(2 / blurred);
    /* A sharp lobe reflects by the cosine of the view; at a grazing view, by its own width. */
    p->reflected = grey(8 / (exponent + 2) * pail_wide_max(lobe->eye.z, 0.4f * lobe->alpha));
}

PAIL_INLINE LobeValue evaluate_specular(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide3 halfway = pail_wide3_normalize(pail_wide3_add(lobe->eye, light));
    PailWide exponent = lobe->specular.exponent;
    PailWide power = pail_wide_exp2(pail_wide_log2(pail_wide_saturate(halfway.z)) * exponent);
    PailWide cosine = at_least(pail_wide3_dot(lobe->eye, halfway), LEAST_COSINE);
    return (LobeValue){grey(power * lobe->specular.peak), power * (exponent + 1) / (8 * PAIL_PI * cosine)};
}

PAIL_INLINE LobeSample sample_specular(const PailBsdfLobe *lobe, PailPolarSample sample)
{
    PailWide z = pail_wide_exp2(pail_wide_log2(1 - sample.polar) / (lobe->specular.exponent + 1));
    return (LobeSample){.direction = pail_facet_reflect(lobe->eye, pail_polar_direction(sample, z))};
}

/* ---- Velvet (Ashikhmin, Premoze and Shirley, 2000) and toon. Both are sampled evenly, within a cone. */

/* About what velvet of middling roughness reflects. It only sets the lobe's chance and its albedo output. */
#define VELVET_ALBEDO 0.3f

static void prepare_velvet(Preparation *p)
{
    set_frame(p, read_normal(p), NULL, (PailMask){0});
    PailWide roughness = read_number(p, p->given->roughness, 0.01f, 1);
    p->lobe->cone.versine = pail_wide(1);
    p->lobe->cone.tightness = 1 / (roughness * roughness);
    p->reflected = grey(pail_wide(VELVET_ALBEDO));
}

PAIL_INLINE LobeValue evaluate_velvet(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide3 facet = pail_wide3_normalize(pail_wide3_add(lobe->eye, light));
    PailWide sine_squared = at_least(1 - facet.z * facet.z, 1e-5f), tightness = lobe->cone.tightness;
    PailWide falloff = pail_wide_exp2((float)(-1 / G_LN2) * tightness * facet.z * facet.z / sine_squared);
    PailWide distribution = falloff * tightness / (PAIL_PI * sine_squared * sine_squared);
    PailWide unshadowed = pail_wide_saturate(2 * facet.z * pail_wide_min(lobe->eye.z, light.z) /
                                             at_least(pail_wide3_dot(lobe->eye, facet), LEAST_COSINE));
    return (LobeValue){grey(distribution * unshadowed / (4 * lobe->eye.z)), pail_wide(1 / (2 * PAIL_PI))};
}

static void prepare_toon(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    set_frame(p, read_normal(p), NULL, (PailMask){0});
    lobe->cone.angle = read_number(p, p->given->roughness, 0.005f, 1) * (PAIL_PI / 2);
    lobe->cone.softness = read_number(p, p->given->softness, 1e-6f, 1) * (PAIL_PI / 2);
    lobe->alpha = pail_wide_min(lobe->cone.angle + lobe->cone.softness, pail_wide(PAIL_PI / 2));
    PailWide half_chord = pail_wide_sin(lobe->alpha / 2);
    lobe->cone.versine = 2 * half_chord * half_chord;
    lobe->alpha /= PAIL_PI / 2;
    p->reflected = grey(pail_wide(1));
}

PAIL_INLINE LobeValue evaluate_toon(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide angle = pail_wide_atan2(pail_wide_sqrt(light.x * light.x + light.y * light.y), light.z);
    PailWide strength = pail_wide_saturate(1 - (angle - lobe->cone.angle) / lobe->cone.softness);
    PailWide pdf = pail_wide_keep(positive(strength), 1 / (2 * PAIL_PI * lobe->cone.versine));
    return (LobeValue){grey(pdf * strength), pdf};
}

PAIL_INLINE LobeSample sample_cone(const PailBsdfLobe *lobe, PailPolarSample sample)
{
    return (LobeSample){.direction = pail_polar_direction(sample, 1 - sample.polar * lobe->cone.versine)};
}
