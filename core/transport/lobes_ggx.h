/* Prepare, evaluate and sample for the GGX lobes: metal, dielectric, glass and thin glass. */
#pragma once

#include "transport/lobe_preparation.h"

PAIL_INLINE bool is_glass(PailLobeKind kind)
{
    return kind == PAIL_LOBE_GLASS || kind == PAIL_LOBE_THIN_GLASS;
}

PAIL_INLINE PailGgxAlpha ggx_alpha(const PailBsdfLobe *lobe)
{
    return (PailGgxAlpha){lobe->alpha, lobe->ggx.alpha_y};
}

PAIL_INLINE PailMask is_anisotropic(const PailBsdfLobe *lobe)
{
    return pail_wide_less(lobe->ggx.alpha_y, lobe->alpha);
}

PAIL_INLINE PailWide3 metal_reflectance(const PailBsdfLobe *lobe, PailWide rise, PailWide dip)
{
    return saturate(
        pail_wide3_sub(toward_white(lobe->ggx.head_on, rise), pail_wide3_scale(lobe->ggx.dip, dip)));
}

PAIL_INLINE PailMask has_film(const PailBsdfLobe *lobe)
{
    return positive(lobe->ggx.film_thickness);
}

/* Adds the difference that a film makes, which leaves a tint as it is. */
static PailWide3 add_film(const PailBsdfLobe *lobe, PailWide cosine, PailWide3 bare)
{
    PailWide3 filmed = pail_film_fresnel(cosine, lobe->ggx.eta, lobe->ggx.film_eta, lobe->ggx.film_thickness);
    filmed = pail_wide3_add(filmed, pail_wide3_sub(bare, grey(pail_fresnel(cosine, lobe->ggx.eta))));
    return pail_wide3_select(has_film(lobe), saturate(filmed), bare);
}

PAIL_INLINE PailWide3 facet_reflectance(const PailBsdfLobe *lobe, PailWide cosine)
{
    cosine = pail_wide_clamp(cosine, pail_wide(LEAST_COSINE), pail_wide(1));
    if (lobe->kind == PAIL_LOBE_METAL)
        return metal_reflectance(lobe, pail_schlick_rise(cosine), pail_schlick_dip(cosine));
    PailWide3 face = toward_white(lobe->ggx.head_on, pail_fresnel_rise(cosine, lobe->ggx.eta));
    if (pail_mask_any(has_film(lobe)))
        face = add_film(lobe, cosine, face);
    if (pail_mask_any(lobe->ggx.refraction_only))
        face = keep(~lobe->ggx.refraction_only | ~positive(pail_refracted_term(cosine, lobe->ggx.eta)), face);
    if (lobe->kind != PAIL_LOBE_THIN_GLASS)
        return face;
    /* The sum over the reflections between a pane's two faces. */
    return (PailWide3){2 * face.x / (1 + face.x), 2 * face.y / (1 + face.y), 2 * face.z / (1 + face.z)};
}

/* Glass reflects or transmits at each facet in proportion to the light that it sends each way. */
typedef struct {
    PailWide3 color;
    PailWide chance;
} Branch;

PAIL_INLINE PailWide reflection_chance(const PailBsdfLobe *lobe, PailWide3 reflectance)
{
    PailWide reflected = channel_sum(reflectance);
    return reflected /
           at_least(reflected + pail_wide3_dot(complement(reflectance), lobe->ggx.color), FLT_MIN);
}

PAIL_INLINE Branch glass_branch(const PailBsdfLobe *lobe, PailWide3 reflectance, PailMask transmitted)
{
    PailWide chance = reflection_chance(lobe, reflectance);
    return (Branch){pail_wide3_select(transmitted, product(complement(reflectance), lobe->ggx.color),
                                      keep(~lobe->ggx.refraction_only, reflectance)),
                    pail_wide_select(transmitted, 1 - chance, chance)};
}

static void read_ggx_shape(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    PailWide roughness = read_number(p, p->given->roughness, 0, 1), alpha = roughness * roughness;
    PailWide anisotropy = is_glass(lobe->kind) ? pail_wide(0) : read_number(p, p->given->anisotropy, 0, 1);
    set_frame(p, read_glossy_normal(p), &p->given->tangent, positive(anisotropy));
    lobe->smooth = pail_wide_less(alpha, pail_wide(SMOOTH_ALPHA));
    alpha = at_least(alpha, SMOOTH_ALPHA);
    PailWide aspect = pail_wide_sqrt(1 - 0.9f * anisotropy);
    lobe->alpha = pail_wide_min(alpha / aspect, pail_wide(1));
    lobe->ggx.alpha_y = alpha * aspect;
}

PAIL_INLINE void read_film(Preparation *p, PailWide eye_ior)
{
    p->lobe->ggx.film_thickness = read_number(p, p->given->film_thickness, 0, 1e5f) * eye_ior;
    if (pail_mask_any(has_film(p->lobe)))
        p->lobe->ggx.film_eta =
            read_number(p, pail_wide_keep(has_film(p->lobe), p->given->film_ior), 1, MOST_INDEX) / eye_ior;
}

/* Returns the lanes whose index matches that of their surroundings. */
static PailMask read_ggx_fresnel(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    lobe->ggx.refraction_only = is_glass(lobe->kind) ? positive(p->given->refraction_only) : (PailMask){0};
    if (lobe->kind == PAIL_LOBE_METAL) {
        /* The tint is the reflectance at the bottom of the dip, as a share of Schlick's. */
        PailWide bottom = pail_wide(1.0f / 7);
        lobe->ggx.head_on = read_color(p, p->given->color, 1);
        PailWide3 lost = product(toward_white(lobe->ggx.head_on, pail_schlick_rise(bottom)),
                                 complement(read_color(p, p->given->tint, 1)));
        lobe->ggx.dip = pail_wide3_scale(lost, 1 / pail_schlick_dip(bottom));
        return (PailMask){0};
    }
    PailWide ior = read_number(p, p->given->ior, LEAST_INDEX, MOST_INDEX), surrounding = pail_wide(1);
    if (is_glass(lobe->kind)) {
        surrounding =
            pail_wide_clamp(p->view->surrounding_ior, pail_wide(LEAST_INDEX), pail_wide(MOST_INDEX));
        lobe->ggx.color = read_color(p, p->given->color, 1);
    }
    PailWide eta = ior / surrounding;
    /* Only solid glass has an inside, and so total internal reflection. */
    PailMask inverted = lobe->kind == PAIL_LOBE_GLASS ? p->view->inside : pail_wide_less(eta, pail_wide(1));
    lobe->ggx.eta = pail_wide_select(inverted, 1 / eta, eta);
    read_film(p, lobe->kind == PAIL_LOBE_GLASS ? pail_wide_select(inverted, ior, surrounding) : surrounding);
    lobe->ggx.head_on =
        saturate(pail_wide3_scale(read_color(p, p->given->tint, MOST_WEIGHT), pail_fresnel_head_on(eta)));
    return pail_wide_less(pail_wide_abs(eta - 1), pail_wide(MATCHED_INDEX));
}

/* The albedo after one scattering by facets that absorb nothing, and its average over all views. */
typedef struct {
    PailWide here, average;
} SingleScattering;

PAIL_INLINE PailWide index_axis(PailWide eta)
{
    return pail_wide_sqrt(pail_wide_abs(eta - 1) / (eta + 1));
}

static SingleScattering ggx_single_scattering(const PailBsdfLobe *lobe, PailWide roughness)
{
    PailWide3 eye = pail_ggx_stretch(ggx_alpha(lobe), lobe->eye);
    PailWide across_squared = eye.x * eye.x + eye.y * eye.y,
             root = pail_wide_sqrt(pail_wide_sqrt(across_squared) / eye.z);
    PailWide masking = root / (1 + root);
    if (lobe->kind == PAIL_LOBE_GLASS) {
        PailWide index = pail_wide_times_sign(index_axis(lobe->ggx.eta), lobe->ggx.eta - 1);
        PailWide refraction = 0.5f + index * (0.5f / PAIL_REFRACTION_RANGE);
        return (SingleScattering){PAIL_LOOK_UP(pail_glass_albedo, masking, roughness, refraction),
                                  PAIL_LOOK_UP(pail_glass_average, roughness, refraction)};
    }
    PailWide average = PAIL_LOOK_UP(pail_ggx_average, roughness), along = pail_wide_sqrt(lobe->alpha);
    PailMask anisotropic = is_anisotropic(lobe);
    if (!pail_mask_any(anisotropic))
        return (SingleScattering){PAIL_LOOK_UP(pail_ggx_albedo, masking, along), average};
    PailWide aspect = (1 - pail_wide_sqrt(lobe->ggx.alpha_y / lobe->alpha)) / (1 - PAIL_LEAST_ASPECT);
    PailWide azimuth = pail_wide_keep(anisotropic, eye.y * eye.y / across_squared);
    return (SingleScattering){PAIL_LOOK_UP(pail_ggx_albedo, masking, along, aspect, azimuth), average};
}

/* Anisotropy and films are rare, and would each add two axes to the table, so they are integrated on the
 * spot. */
static PailWide3 integrate_reflectance(const PailBsdfLobe *lobe)
{
    enum { FACETS = 55 };
    PailGgxAlpha alpha = ggx_alpha(lobe);
    PailWide eye_term = pail_ggx_masking_term(alpha, lobe->eye), total = {0};
    PailWide3 reflected = {0};
    for (int i = 0; i < FACETS; i++) {
        PailPolarSample sample =
            pail_polar_sample(pail_wide((float)i * 0.618034f), pail_wide(((float)i + 0.5f) / FACETS));
        PailWide3 facet = pail_ggx_sample(alpha, lobe->eye, sample),
                  light = pail_facet_reflect(lobe->eye, facet);
        PailWide share =
            pail_wide_keep(positive(light.z), pail_ggx_unshadowed(alpha, lobe->eye.z, eye_term, light));
        add_scaled(&reflected, facet_reflectance(lobe, pail_wide3_dot(lobe->eye, facet)), share);
        total += share;
    }
    return pail_wide3_scale(reflected, 1 / at_least(total, FLT_MIN));
}

/* Sets what the facets in view reflect and transmit, and returns the colour of each later scattering. */
static PailWide3 average_facets(Preparation *p, PailWide roughness)
{
    const PailBsdfLobe *lobe = p->lobe;
    PailWide view = pail_wide_sqrt(lobe->eye.z);
    if (lobe->kind == PAIL_LOBE_METAL) {
        p->reflected = metal_reflectance(lobe, PAIL_LOOK_UP(pail_metal_rise, view, roughness),
                                         PAIL_LOOK_UP(pail_metal_dip, view, roughness));
        return metal_reflectance(lobe, pail_wide(1.0f / 21), pail_wide(1.0f / 126));
    }
    if (lobe->kind == PAIL_LOBE_DIELECTRIC) {
        PailWide index = index_axis(lobe->ggx.eta);
        PailWide rise = PAIL_LOOK_UP(pail_dielectric_rise, view, roughness, index);
        p->reflected = toward_white(lobe->ggx.head_on, rise);
        PailMask untabulated = is_anisotropic(lobe) | has_film(lobe);
        if (pail_mask_any(untabulated))
            p->reflected = pail_wide3_select(untabulated, integrate_reflectance(lobe), p->reflected);
        return toward_white(lobe->ggx.head_on, PAIL_LOOK_UP(pail_dielectric_average, index));
    }
    /* Nothing lies under glass, so its albedo may be split as if it were smooth. */
    p->reflected = facet_reflectance(lobe, lobe->eye.z);
    p->transmitted = product(complement(p->reflected), lobe->ggx.color);
    return lobe->ggx.color;
}

/* It comes before the compensation and the layering, or a pane of glass would lose a third of its light. */
PAIL_INLINE void blur_ggx(PailBsdfLobe *lobe, PailWide least_alpha)
{
    lobe->smooth &= ~pail_wide_less(pail_wide(SMOOTH_ALPHA), least_alpha);
    lobe->alpha = pail_wide_max(least_alpha, lobe->alpha);
    lobe->ggx.alpha_y = pail_wide_max(least_alpha, lobe->ggx.alpha_y);
}

static void prepare_ggx(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    read_ggx_shape(p);
    blur_ggx(lobe, p->view->least_alpha);
    PailMask matched = read_ggx_fresnel(p), unbent = lobe->kind == PAIL_LOBE_GLASS ? matched : (PailMask){0};

    /* The light that would scatter more than once is put back by scaling the lobe (Turquin, 2019). */
    PailWide roughness = pail_wide_sqrt(pail_wide_sqrt(lobe->alpha * lobe->ggx.alpha_y));
    SingleScattering single = ggx_single_scattering(lobe, roughness);
    PailWide once = pail_wide_select(lobe->smooth | unbent, pail_wide(1), single.here);
    PailWide3 escaping = grey(once);
    PailMask lossy = positive(p->given->single_scatter);
    add_scaled(&escaping, rescattered(average_facets(p, roughness), single.average),
               pail_wide_keep(~lossy, 1 - once));
    if (lobe->kind == PAIL_LOBE_DIELECTRIC)
        p->reflected = keep(~matched | has_film(lobe), p->reflected);
    lobe->weight = product(lobe->weight, pail_wide3_scale(escaping, 1 / once));
    /* The light that a lossy layer loses does not reach the layers below either. */
    p->withheld = pail_wide3_select(lossy, p->reflected, product(p->reflected, escaping));
    p->reflected = product(p->reflected, escaping);
    p->transmitted = product(p->transmitted, escaping);

    lobe->smooth |= unbent;
    lobe->ggx.eye_term = pail_ggx_masking_term(ggx_alpha(lobe), lobe->eye);
}

PAIL_INLINE LobeValue evaluate_ggx(const PailBsdfLobe *lobe, PailWide3 light, PailMask transmitted)
{
    PailWide3 eye = lobe->eye;
    PailWide eta = pail_wide(1);
    if (lobe->kind == PAIL_LOBE_THIN_GLASS)
        light.z = pail_wide_abs(light.z);
    else if (lobe->kind == PAIL_LOBE_GLASS)
        eta = pail_wide_select(transmitted, lobe->ggx.eta, eta);
    PailWide3 halfway = pail_wide3_add(eye, pail_wide3_scale(light, eta));
    PailWide inverse_length = 1 / pail_wide_sqrt(at_least(pail_wide3_dot(halfway, halfway), 1e-20f));
    PailWide3 facet = pail_wide3_scale(halfway, pail_wide_times_sign(inverse_length, halfway.z));
    PailWide cosine = pail_wide3_dot(eye, facet);

    /* The cosine, times the facets' solid angle for each unit of the light's. */
    PailWide jacobian = pail_wide(0.25f);
    if (lobe->kind == PAIL_LOBE_GLASS) {
        PailWide far_cosine = -pail_wide3_dot(light, facet), ratio = eta * inverse_length;
        PailWide refracting =
            pail_wide_keep(positive(cosine) & positive(far_cosine), cosine * far_cosine * ratio * ratio);
        jacobian = pail_wide_select(transmitted, refracting, jacobian);
    }
    PailWide pdf =
        pail_ggx_distribution(ggx_alpha(lobe), facet) * jacobian * 2 / (eye.z + lobe->ggx.eye_term);
    PailWide value = pdf * pail_ggx_unshadowed(ggx_alpha(lobe), eye.z, lobe->ggx.eye_term, light);
    PailWide3 reflectance = facet_reflectance(lobe, cosine);
    if (!is_glass(lobe->kind))
        return (LobeValue){pail_wide3_scale(reflectance, value), pdf};
    Branch branch = glass_branch(lobe, reflectance, transmitted);
    return (LobeValue){pail_wide3_scale(branch.color, value), pdf * branch.chance};
}

PAIL_INLINE LobeSample sample_ggx(const PailBsdfLobe *lobe, PailPolarSample sample, PailWide branching)
{
    PailWide3 facet = pail_wide3_select(lobe->smooth, pail_wide3((PailVec3){0, 0, 1}),
                                        pail_ggx_sample(ggx_alpha(lobe), lobe->eye, sample));
    LobeSample choice = {.direction = pail_facet_reflect(lobe->eye, facet)};
    if (!is_glass(lobe->kind)) {
        if (pail_mask_any(lobe->smooth))
            choice.smooth_weight = facet_reflectance(lobe, lobe->eye.z);
        return choice;
    }
    PailWide3 reflectance = facet_reflectance(lobe, pail_wide3_dot(lobe->eye, facet));
    choice.transmitted = pail_wide_less_equal(reflection_chance(lobe, reflectance), branching);
    Branch branch = glass_branch(lobe, reflectance, choice.transmitted);
    choice.smooth_weight = pail_wide3_scale(branch.color, 1 / at_least(branch.chance, FLT_MIN));
    PailWide3 through = lobe->kind == PAIL_LOBE_GLASS
                            ? pail_facet_refract(lobe->eye, facet, lobe->ggx.eta)
                            : (PailWide3){choice.direction.x, choice.direction.y, -choice.direction.z};
    choice.direction = pail_wide3_select(choice.transmitted, through, choice.direction);
    return choice;
}
