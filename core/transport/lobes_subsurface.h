/* Prepares a subsurface lobe. The channels that are to walk go to the BSDF's PailSubsurface, and the lobe
 * stays behind as a diffuse one for the others. */
#pragma once

#include "transport/lobe_preparation.h"

/* A medium of a darker colour would hardly scatter, and show through thin parts like smoked glass. So it has
 * this colour, and the walk's weight is less. */
#define DARKEST_MEDIUM 0.04f

#define MOST_SUBSURFACE_ANISOTROPY 0.9f
#define MOST_SUBSURFACE_RADIUS 1e9f

/* Of several lobes one is kept, with a chance in proportion to its albedo. Returns the lanes that take this.
 */
PAIL_INLINE PailMask offer_subsurface(PailSubsurface *subsurface, PailWide albedo)
{
    subsurface->chance = subsurface->albedo += albedo;
    PailWide chance = albedo / at_least(subsurface->albedo, FLT_MIN);
    PailMask taken = pail_wide_less(subsurface->random, chance);
    subsurface->random = pail_wide_min(
        pail_wide_select(taken, subsurface->random / chance, (subsurface->random - chance) / (1 - chance)),
        pail_wide(0x1.fffffep-1f));
    return taken;
}

PAIL_INLINE void take_number(Preparation *p, PailMask taken, PailWide *to, PailWide given, float low,
                             float high)
{
    *to = pail_wide_select(taken, read_number(p, given, low, high), *to);
}

/* `share` is the lobe's weight, under its layers and times its colour, in the channels that walk. */
static void keep_subsurface(Preparation *p, PailWide3 share, PailWide3 color, PailWide3 radius)
{
    PailSubsurface *kept = p->bsdf->subsurface;
    const PailLobe *given = p->given;
    PailMask present = pail_wide_less(pail_wide(1e-20f), channel_sum(share));
    PailWide albedo = pail_wide_keep(present, channel_sum(share));
    PailMask taken = offer_subsurface(kept, albedo);
    add_scaled(&p->bsdf->albedo[PAIL_SCATTER_DIFFUSE], keep(present, share), pail_wide(1));
    add_scaled(&p->bsdf->normal, p->lobe->z, albedo);
    kept->tint = pail_wide3_select(taken, pail_wide3_scale(share, 1 / albedo), kept->tint);
    kept->color = pail_wide3_select(taken, clamp3(color, DARKEST_MEDIUM, 1), kept->color);
    kept->radius = pail_wide3_select(taken, radius, kept->radius);
    kept->normal = pail_wide3_select(taken, p->lobe->z, kept->normal);
    take_number(p, taken, &kept->anisotropy, given->anisotropy, -MOST_SUBSURFACE_ANISOTROPY,
                MOST_SUBSURFACE_ANISOTROPY);
    take_number(p, taken, &kept->ior, given->ior, 1, MOST_INDEX);
    take_number(p, taken, &kept->roughness, given->roughness, 0, 1);
    take_number(p, taken, &kept->refraction, given->refraction, 0, 1);
    take_number(p, taken, &kept->uncompensated, given->uncompensated, 0, 1);
}

static void prepare_subsurface(Preparation *p)
{
    PailBsdfLobe *lobe = p->lobe;
    set_frame(p, read_normal(p), NULL, (PailMask){0});
    PailWide3 color = read_color(p, p->given->color, 1);
    PailWide3 radius = read_color(p, p->given->radius, MOST_SUBSURFACE_RADIUS);
    p->reflected = color;
    if (p->bsdf->subsurface) {
        PailWide least = p->bsdf->subsurface->least_radius;
        PailWide3 walking = {pail_wide_keep(pail_wide_less(least, radius.x), color.x),
                             pail_wide_keep(pail_wide_less(least, radius.y), color.y),
                             pail_wide_keep(pail_wide_less(least, radius.z), color.z)};
        keep_subsurface(p, pail_wide3_scale(product(lobe->weight, walking), *p->uncovered), color, radius);
        p->reflected = pail_wide3_sub(color, walking);
    }
    lobe->kind = PAIL_LOBE_DIFFUSE;
    lobe->weight = product(lobe->weight, p->reflected);
    lobe->diffuse.roughness = pail_wide(0);
}
