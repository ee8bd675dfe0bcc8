/* The lobes of bsdf.h. Each family has its prepare, evaluate and sample side by side, in the lobe's own
 * frame; the sum over lobes comes last. Layering, tints and energy compensation follow the model of Blender
 * 4's Principled BSDF, so that its materials look the same here. */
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
} Scattering;

/* A direction that one lobe chose. */
typedef struct {
    PailWide3 direction;
    PailMask transmitted;
    PailWide3 smooth_weight;
} Choice;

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

PAIL_INLINE Scattering evaluate_diffuse(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide cosine = pail_wide_saturate(lobe->kind == PAIL_LOBE_DIFFUSE ? light.z : -light.z);
    PailWide pdf = cosine * (1 / PAIL_PI), roughness = lobe->diffuse.roughness;
    if (!pail_mask_any(positive(roughness)))
        return (Scattering){grey(pdf), pdf};
    PailWide along = light.x * lobe->eye.x + light.y * lobe->eye.y;
    along = pail_wide_select(positive(along), along / pail_wide_max(cosine, lobe->eye.z), along);
    PailWide3 shape =
        grey(at_least(1 + roughness * along, 0) * PAIL_PI / (PAIL_PI + OREN_NAYAR_LOSS * roughness));
    add_scaled(&shape, lobe->diffuse.returned, oren_nayar_loss(cosine));
    return (Scattering){pail_wide3_select(positive(roughness), pail_wide3_scale(shape, pdf), grey(pdf)), pdf};
}

PAIL_INLINE Choice sample_diffuse(const PailBsdfLobe *lobe, PailPolarSample sample)
{
    PailWide z = pail_wide_sqrt(1 - sample.polar);
    bool through = lobe->kind == PAIL_LOBE_TRANSLUCENT;
    return (Choice){.direction = pail_polar_direction(sample, through ? -z : z),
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

PAIL_INLINE Scattering evaluate_sheen(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide scale = lobe->sheen.scale;
    PailWide3 original = {scale * light.x + lobe->sheen.shift * light.z, scale * light.y, light.z};
    PailWide ratio = scale / pail_wide3_dot(original, original),
             pdf = light.z * ratio * ratio * (1 / PAIL_PI);
    return (Scattering){grey(pdf * lobe->sheen.albedo), pdf};
}

PAIL_INLINE Choice sample_sheen(const PailBsdfLobe *lobe, PailPolarSample sample)
{
    PailWide3 original = pail_polar_direction(sample, pail_wide_sqrt(1 - sample.polar));
    PailWide3 light = {original.x - lobe->sheen.shift * original.z, original.y,
                       lobe->sheen.scale * original.z};
    return (Choice){.direction = pail_wide3_normalize(light)};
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

PAIL_INLINE Scattering evaluate_specular(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide3 halfway = pail_wide3_normalize(pail_wide3_add(lobe->eye, light));
    PailWide exponent = lobe->specular.exponent;
    PailWide power = pail_wide_exp2(pail_wide_log2(pail_wide_saturate(halfway.z)) * exponent);
    PailWide cosine = at_least(pail_wide3_dot(lobe->eye, halfway), LEAST_COSINE);
    return (Scattering){grey(power * lobe->specular.peak), power * (exponent + 1) / (8 * PAIL_PI * cosine)};
}

PAIL_INLINE Choice sample_specular(const PailBsdfLobe *lobe, PailPolarSample sample)
{
    PailWide z = pail_wide_exp2(pail_wide_log2(1 - sample.polar) / (lobe->specular.exponent + 1));
    return (Choice){.direction = pail_facet_reflect(lobe->eye, pail_polar_direction(sample, z))};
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

PAIL_INLINE Scattering evaluate_velvet(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide3 facet = pail_wide3_normalize(pail_wide3_add(lobe->eye, light));
    PailWide sine_squared = at_least(1 - facet.z * facet.z, 1e-5f), tightness = lobe->cone.tightness;
    PailWide falloff = pail_wide_exp2((float)(-1 / G_LN2) * tightness * facet.z * facet.z / sine_squared);
    PailWide distribution = falloff * tightness / (PAIL_PI * sine_squared * sine_squared);
    PailWide unshadowed = pail_wide_saturate(2 * facet.z * pail_wide_min(lobe->eye.z, light.z) /
                                             at_least(pail_wide3_dot(lobe->eye, facet), LEAST_COSINE));
    return (Scattering){grey(distribution * unshadowed / (4 * lobe->eye.z)), pail_wide(1 / (2 * PAIL_PI))};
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

PAIL_INLINE Scattering evaluate_toon(const PailBsdfLobe *lobe, PailWide3 light)
{
    PailWide angle = pail_wide_atan2(pail_wide_sqrt(light.x * light.x + light.y * light.y), light.z);
    PailWide strength = pail_wide_saturate(1 - (angle - lobe->cone.angle) / lobe->cone.softness);
    PailWide pdf = pail_wide_keep(positive(strength), 1 / (2 * PAIL_PI * lobe->cone.versine));
    return (Scattering){grey(pdf * strength), pdf};
}

PAIL_INLINE Choice sample_cone(const PailBsdfLobe *lobe, PailPolarSample sample)
{
    return (Choice){.direction = pail_polar_direction(sample, 1 - sample.polar * lobe->cone.versine)};
}

/* ---- GGX: metal, dielectric, glass and thin glass */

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

PAIL_INLINE Scattering evaluate_ggx(const PailBsdfLobe *lobe, PailWide3 light, PailMask transmitted)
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
        return (Scattering){pail_wide3_scale(reflectance, value), pdf};
    Branch branch = glass_branch(lobe, reflectance, transmitted);
    return (Scattering){pail_wide3_scale(branch.color, value), pdf * branch.chance};
}

PAIL_INLINE Choice sample_ggx(const PailBsdfLobe *lobe, PailPolarSample sample, PailWide branching)
{
    PailWide3 facet = pail_wide3_select(lobe->smooth, pail_wide3((PailVec3){0, 0, 1}),
                                        pail_ggx_sample(ggx_alpha(lobe), lobe->eye, sample));
    Choice choice = {.direction = pail_facet_reflect(lobe->eye, facet)};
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

/* ---- The sum of the lobes */

PAIL_INLINE PailMask can_reflect(PailLobeKind kind)
{
    return pail_wide_int(-(kind != PAIL_LOBE_TRANSLUCENT));
}

PAIL_INLINE PailMask can_transmit(PailLobeKind kind)
{
    return pail_wide_int(-(kind == PAIL_LOBE_TRANSLUCENT || is_glass(kind)));
}

/* Adds a lobe's light to the outputs that it belongs in. */
PAIL_INLINE void sort_light(PailWide3 *sums, PailLobeKind kind, PailWide3 light, PailMask transmitted)
{
    if (is_glass(kind)) {
        sums[PAIL_SCATTER_TRANSMISSION] =
            pail_wide3_add(sums[PAIL_SCATTER_TRANSMISSION], keep(transmitted, light));
        light = keep(~transmitted, light);
    }
    PailWide3 *sum = &sums[pail_lobe_is_diffuse(kind) ? PAIL_SCATTER_DIFFUSE : PAIL_SCATTER_GLOSSY];
    *sum = pail_wide3_add(*sum, light);
}

/* The layers so far. */
typedef struct {
    PailWide number;    /* as in PailLobe */
    PailWide uncovered; /* the share of the light that passes them */
} Stack;

static void add_lobe(PailBsdf *bsdf, const PailLobe *given, const PailBsdfView *view, Stack *stack)
{
    static void (*const prepare_kind[PAIL_LOBE_KINDS])(Preparation *) = {
        [PAIL_LOBE_DIFFUSE] = prepare_diffuse, [PAIL_LOBE_TRANSLUCENT] = prepare_diffuse,
        [PAIL_LOBE_METAL] = prepare_ggx,       [PAIL_LOBE_DIELECTRIC] = prepare_ggx,
        [PAIL_LOBE_GLASS] = prepare_ggx,       [PAIL_LOBE_THIN_GLASS] = prepare_ggx,
        [PAIL_LOBE_SHEEN] = prepare_sheen,     [PAIL_LOBE_SPECULAR] = prepare_specular,
        [PAIL_LOBE_VELVET] = prepare_velvet,   [PAIL_LOBE_TOON] = prepare_toon,
    };
    pail_assert(given->kind < PAIL_LOBE_KINDS);
    PailBsdfLobe *lobe = &bsdf->lobes[bsdf->count];
    Preparation p = {.given = given, .view = view, .bsdf = bsdf, .lobe = lobe};
    lobe->weight = read_weight(&p);
    bsdf->invalid |= p.invalid & view->active;
    PailMask handed_over = positive(channel_sum(lobe->weight));
    if (!pail_mask_any(handed_over))
        return;

    PailMask is_top = handed_over & ~pail_wide_equal(given->stack, stack->number);
    stack->number = pail_wide_select(is_top, given->stack, stack->number);
    stack->uncovered = pail_wide_select(is_top, pail_wide(1), stack->uncovered);
    PailWide3 weight = pail_wide3_scale(lobe->weight, stack->uncovered);
    lobe->kind = given->kind;
    lobe->alpha = pail_wide(1);
    lobe->smooth = (PailMask){0};
    prepare_kind[lobe->kind](&p);
    lobe->weight = pail_wide3_scale(lobe->weight, stack->uncovered);
    if (lobe->kind == PAIL_LOBE_DIELECTRIC || lobe->kind == PAIL_LOBE_SHEEN) {
        PailWide most = pail_wide_max(p.withheld.x, pail_wide_max(p.withheld.y, p.withheld.z));
        stack->uncovered *=
            1 - pail_wide_keep(handed_over, read_number(&p, given->cover, 0, 1) * pail_wide_saturate(most));
    }
    bsdf->invalid |= p.invalid & handed_over;

    PailWide3 reflected = product(weight, p.reflected), transmitted = product(weight, p.transmitted);
    PailWide albedo = channel_sum(pail_wide3_add(reflected, transmitted));
    PailMask present = pail_wide_less(pail_wide(1e-20f), albedo);
    if (!pail_mask_any(present))
        return;
    sort_light(bsdf->albedo, lobe->kind, keep(present, reflected), (PailMask){0});
    sort_light(bsdf->albedo, lobe->kind, keep(present, transmitted), present);
    add_scaled(&bsdf->normal, lobe->z, pail_wide_keep(present, albedo));
    lobe->chance = pail_wide_keep(present, albedo);
    lobe->rough = present & ~lobe->smooth;
    bsdf->reflects |= lobe->rough & can_reflect(lobe->kind);
    bsdf->transmits |= lobe->rough & can_transmit(lobe->kind);
    bsdf->count++;
}

static void normalize_chances(PailBsdf *bsdf)
{
    PailWide total = {0};
    for (int i = 0; i < bsdf->count; i++)
        total += bsdf->lobes[i].chance;
    PailWide before = {0};
    for (PailBsdfLobe *lobe = bsdf->lobes; lobe < bsdf->lobes + bsdf->count; lobe++) {
        lobe->chance /= at_least(total, FLT_MIN);
        lobe->chances_before = before;
        before += lobe->chance;
    }
}

static void split(PailBsdf *bsdf, PailBsdf *diffuse)
{
    int kept = 0;
    for (int i = 0; i < bsdf->count; i++) {
        if (pail_lobe_is_diffuse(bsdf->lobes[i].kind))
            continue;
        if (i > kept) {
            PailBsdfLobe lobe = bsdf->lobes[i];
            bsdf->lobes[i] = bsdf->lobes[kept];
            bsdf->lobes[kept] = lobe;
        }
        kept++;
    }
    diffuse->to_eye = bsdf->to_eye;
    diffuse->geometric_normal = bsdf->geometric_normal;
    diffuse->lobes = bsdf->lobes + kept;
    diffuse->count = bsdf->count - kept;
    bsdf->count = kept;
    normalize_chances(bsdf);
}

static void prepare(PailBsdf *bsdf, const PailLobeSet *lobes, const PailBsdfView *view)
{
    bsdf->lobes = lobes->count <= PAIL_FEW_LOBES ? bsdf->few
                                                 : pail_arena_array(view->arena, PailBsdfLobe, lobes->count);
    PailWide3 up = pail_wide3((PailVec3){0, 0, 1});
    bsdf->to_eye = pail_wide3_select(view->active, view->to_eye, up);
    bsdf->geometric_normal = pail_wide3_select(view->active, view->geometric_normal, up);
    bsdf->normal = pail_wide3_scale(bsdf->geometric_normal, pail_wide(1e-12f));
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        bsdf->albedo[kind] = grey(pail_wide(0));
    bsdf->reflects = bsdf->transmits = bsdf->invalid = (PailMask){0};
    bsdf->count = 0;

    Stack stack = {.uncovered = pail_wide(1)};
    for (int i = 0; i < lobes->count; i++)
        add_lobe(bsdf, &lobes->lobes[i], view, &stack);
    normalize_chances(bsdf);
    bsdf->normal = pail_wide3_normalize(bsdf->normal);
}

/* A direction counts only where the lobe's normal and the geometric one agree about its side. Otherwise light
 * would leak through the surface. */
PAIL_INLINE PailMask on_side(PailWide height, PailMask transmitted)
{
    return pail_wide_select_int(transmitted, pail_wide_less(height, pail_wide(0)), positive(height));
}

static void evaluate(const PailBsdf *bsdf, const PailWide3 *to_light, PailBsdfValue *value)
{
    PailWide height = pail_wide3_dot(*to_light, bsdf->geometric_normal);
    PailMask transmitted = pail_wide_less(height, pail_wide(0));
    PailBsdfValue sum = {0};
    for (int i = 0; i < bsdf->count; i++) {
        const PailBsdfLobe *lobe = &bsdf->lobes[i];
        PailWide3 light = to_local(lobe, *to_light);
        PailMask lit =
            lobe->rough & on_side(light.z, transmitted) &
            ((transmitted & can_transmit(lobe->kind)) | (positive(height) & can_reflect(lobe->kind)));
        if (!pail_mask_any(lit))
            continue;
        Scattering scattering = lobe->kind == PAIL_LOBE_SHEEN      ? evaluate_sheen(lobe, light)
                                : lobe->kind == PAIL_LOBE_SPECULAR ? evaluate_specular(lobe, light)
                                : lobe->kind == PAIL_LOBE_VELVET   ? evaluate_velvet(lobe, light)
                                : lobe->kind == PAIL_LOBE_TOON     ? evaluate_toon(lobe, light)
                                : pail_lobe_is_diffuse(lobe->kind) ? evaluate_diffuse(lobe, light)
                                                                   : evaluate_ggx(lobe, light, transmitted);
        lit &= pail_wide_less_equal(scattering.pdf, pail_wide(FLT_MAX));
        sort_light(sum.value, lobe->kind, keep(lit, product(lobe->weight, scattering.value)), transmitted);
        sum.pdf += pail_wide_keep(lit, lobe->chance * scattering.pdf);
    }
    *value = sum;
}

/* Lets `lobe` choose the direction in the lanes of `picked`. Only smooth lanes get their weights here. */
PAIL_INLINE void sample_lobe(const PailBsdfLobe *lobe, PailMask picked, Choice choice, PailBsdfSample *sample)
{
    picked &= on_side(choice.direction.z, choice.transmitted);
    PailWideInt kind = pail_wide_int(PAIL_SCATTER_DIFFUSE);
    if (!pail_lobe_is_diffuse(lobe->kind))
        kind = pail_wide_select_int(choice.transmitted, pail_wide_int(PAIL_SCATTER_TRANSMISSION),
                                    pail_wide_int(PAIL_SCATTER_GLOSSY));
    sample->direction = pail_wide3_select(picked, from_local(lobe, choice.direction), sample->direction);
    sample->kind = pail_wide_select_int(picked, kind, sample->kind);
    sample->alpha += pail_wide_keep(picked & ~lobe->smooth, lobe->alpha);
    sample->valid |= picked;
    sample->smooth |= picked & lobe->smooth;
    sample->transmitted |= picked & choice.transmitted;
    if (lobe->kind == PAIL_LOBE_GLASS)
        sample->refracted |= picked & choice.transmitted;
    if (pail_mask_any(picked & lobe->smooth)) {
        PailWide3 weight = pail_wide3_scale(product(lobe->weight, choice.smooth_weight), 1 / lobe->chance);
        sort_light(sample->weight, lobe->kind, keep(picked & lobe->smooth, weight), choice.transmitted);
    }
}

static void choose_direction(const PailBsdf *bsdf, const PailWide3 *random, PailBsdfSample *sample)
{
    PailPolarSample polar = pail_polar_sample(random->x, random->y);
    /* The chances may sum to just under 1, so the last lobe that has any takes the rest. */
    PailMask taken = {0};
    for (int i = bsdf->count - 1; i >= 0; i--) {
        const PailBsdfLobe *lobe = &bsdf->lobes[i];
        PailMask picked =
            ~taken & positive(lobe->chance) & pail_wide_less_equal(lobe->chances_before, random->z);
        if (!pail_mask_any(picked))
            continue;
        taken |= picked;
        PailWide branching =
            pail_wide_min((random->z - lobe->chances_before) / lobe->chance, pail_wide(0x1.fffffep-1f));
        Choice choice = lobe->kind == PAIL_LOBE_SHEEN      ? sample_sheen(lobe, polar)
                        : lobe->kind == PAIL_LOBE_SPECULAR ? sample_specular(lobe, polar)
                        : lobe->kind == PAIL_LOBE_VELVET || lobe->kind == PAIL_LOBE_TOON
                            ? sample_cone(lobe, polar)
                        : pail_lobe_is_diffuse(lobe->kind) ? sample_diffuse(lobe, polar)
                                                           : sample_ggx(lobe, polar, branching);
        sample_lobe(lobe, picked, choice, sample);
    }
}

static void sample(const PailBsdf *bsdf, const PailWide3 *random, PailBsdfSample *result)
{
    *result = (PailBsdfSample){.direction = bsdf->geometric_normal};
    choose_direction(bsdf, random, result);
    result->direction = pail_wide3_normalize(result->direction);
    result->valid &= on_side(pail_wide3_dot(result->direction, bsdf->geometric_normal), result->transmitted);

    /* Every rough lobe might have chosen this direction, so all share in it, by the balance heuristic. */
    PailBsdfValue value = {0};
    if (pail_mask_any(result->valid & ~result->smooth))
        evaluate(bsdf, &result->direction, &value);
    PailMask rough = result->valid & ~result->smooth & pail_wide_less(pail_wide(1e-20f), value.pdf);
    result->smooth &= result->valid;
    result->valid = rough | result->smooth;
    result->transmitted &= result->valid;
    result->refracted &= result->valid;
    result->pdf = pail_wide_keep(rough, value.pdf);
    PailWide inverse = pail_wide_keep(rough, 1 / value.pdf);
    for (int kind = 0; kind < PAIL_SCATTER_KINDS; kind++)
        result->weight[kind] = pail_wide3_select(result->smooth, result->weight[kind],
                                                 keep(rough, pail_wide3_scale(value.value[kind], inverse)));
}

const PailBsdfKernels PAIL_KERNEL(pail_bsdf_kernels) = {prepare, evaluate, sample, split};
