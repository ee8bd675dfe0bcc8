/* The sum of the lobes of bsdf.h, each of which works in its own frame. Layering, tints and energy
 * compensation follow the model of Blender 4's Principled BSDF, so that its materials look the same here. */
#include "transport/lobes_broad.h"
#include "transport/lobes_ggx.h"
#include "transport/lobes_hair.h"
#include "transport/lobes_subsurface.h"

PAIL_INLINE PailMask can_reflect(PailLobeKind kind)
{
    return pail_wide_int(-(kind != PAIL_LOBE_TRANSLUCENT));
}

PAIL_INLINE PailMask can_transmit(PailLobeKind kind)
{
    return pail_wide_int(-(kind == PAIL_LOBE_TRANSLUCENT || is_glass(kind) || pail_lobe_is_fibre(kind)));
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

static void (*const prepare_kind[PAIL_LOBE_KINDS])(Preparation *) = {
    [PAIL_LOBE_DIFFUSE] = prepare_diffuse,
    [PAIL_LOBE_TRANSLUCENT] = prepare_diffuse,
    [PAIL_LOBE_METAL] = prepare_ggx,
    [PAIL_LOBE_DIELECTRIC] = prepare_ggx,
    [PAIL_LOBE_GLASS] = prepare_ggx,
    [PAIL_LOBE_THIN_GLASS] = prepare_ggx,
    [PAIL_LOBE_SHEEN] = prepare_sheen,
    [PAIL_LOBE_SPECULAR] = prepare_specular,
    [PAIL_LOBE_VELVET] = prepare_velvet,
    [PAIL_LOBE_TOON] = prepare_toon,
    [PAIL_LOBE_SUBSURFACE] = prepare_subsurface,
    [PAIL_LOBE_HAIR] = prepare_hair,
    [PAIL_LOBE_HAIR_REFLECTION] = prepare_hair_highlight,
    [PAIL_LOBE_HAIR_TRANSMISSION] = prepare_hair_highlight,
};

/* Counts the lobe that has just been prepared, unless it scatters nothing in any lane. */
PAIL_INLINE void keep_lobe(PailBsdf *bsdf, PailWide3 reflected, PailWide3 transmitted)
{
    PailBsdfLobe *lobe = &bsdf->lobes[bsdf->count];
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

static void add_lobe(PailBsdf *bsdf, const PailLobe *given, const PailBsdfView *view, Stack *stack)
{
    pail_assert(given->kind < PAIL_LOBE_KINDS);
    PailBsdfLobe *lobe = &bsdf->lobes[bsdf->count];
    Preparation p = {
        .given = given, .view = view, .bsdf = bsdf, .lobe = lobe, .uncovered = &stack->uncovered};
    lobe->weight = read_weight(&p);
    bsdf->invalid |= p.invalid & view->active;
    PailMask has_weight = positive(channel_sum(lobe->weight));
    if (!pail_mask_any(has_weight))
        return;

    PailMask is_top = has_weight & ~pail_wide_equal(given->stack, stack->number);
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
            1 - pail_wide_keep(has_weight, read_number(&p, given->cover, 0, 1) * pail_wide_saturate(most));
    }
    bsdf->invalid |= p.invalid & has_weight;
    keep_lobe(bsdf, product(weight, p.reflected), product(weight, p.transmitted));
}

static void normalize_chances(PailBsdf *bsdf)
{
    PailWide total = {0};
    for (int i = 0; i < bsdf->count; i++)
        total += bsdf->lobes[i].chance;
    if (bsdf->subsurface) {
        total += bsdf->subsurface->chance;
        bsdf->subsurface->chance /= at_least(total, FLT_MIN);
    }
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
    bsdf->subsurface = view->subsurface;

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
        if (pail_lobe_is_fibre(lobe->kind))
            lit = lobe->rough;
        if (!pail_mask_any(lit))
            continue;
        LobeValue scattering = lobe->kind == PAIL_LOBE_SHEEN      ? evaluate_sheen(lobe, light)
                               : lobe->kind == PAIL_LOBE_HAIR     ? evaluate_hair(lobe, light)
                               : pail_lobe_is_fibre(lobe->kind)   ? evaluate_hair_highlight(lobe, light)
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
PAIL_INLINE void sample_lobe(const PailBsdfLobe *lobe, PailMask picked, LobeSample choice,
                             PailBsdfSample *sample)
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

/* A fibre is glossy whichever way the light goes, so each scattering counts toward a path's bounces. */
static void sample_fibre(const PailBsdf *bsdf, const PailBsdfLobe *lobe, PailMask picked, PailWide3 random,
                         PailBsdfSample *sample)
{
    LobeSample choice =
        lobe->kind == PAIL_LOBE_HAIR ? sample_hair(lobe, random) : sample_hair_highlight(lobe, random);
    PailWide3 direction = from_local(lobe, choice.direction);
    sample->direction = pail_wide3_select(picked, direction, sample->direction);
    sample->kind = pail_wide_select_int(picked, pail_wide_int(PAIL_SCATTER_GLOSSY), sample->kind);
    sample->alpha += pail_wide_keep(picked, lobe->alpha);
    sample->near_field_pdf += pail_wide_keep(picked, lobe->chance * choice.near_field_pdf);
    sample->valid |= picked;
    sample->transmitted |= picked & positive(-pail_wide3_dot(direction, bsdf->geometric_normal));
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
        if (pail_lobe_is_fibre(lobe->kind)) {
            sample_fibre(bsdf, lobe, picked, (PailWide3){random->x, random->y, branching}, sample);
            continue;
        }
        LobeSample choice = lobe->kind == PAIL_LOBE_SHEEN      ? sample_sheen(lobe, polar)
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
