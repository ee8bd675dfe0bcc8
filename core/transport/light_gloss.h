/* A BSDF's highlight, as much of it as the choice of a light needs. On a wet street, the lights that matter
 * are the far ones in the mirror direction, and not those overhead. */
#pragma once

#include "transport/bsdf.h"
#include "transport/lights.h"

/* A wider lobe is as good as diffuse. */
#define PAIL_WIDEST_GLOSS 0.3f

/* Several narrow lobes count as one of their mean width. */
PAIL_INLINE PailLightGloss pail_light_gloss_of(const PailBsdf *bsdf)
{
    const PailWide zero = pail_wide(0);
    PailWide share = zero, width = zero;
    for (const PailBsdfLobe *lobe = bsdf->lobes; lobe < bsdf->lobes + bsdf->count; lobe++) {
        if (lobe->kind != PAIL_LOBE_METAL && lobe->kind != PAIL_LOBE_DIELECTRIC &&
            lobe->kind != PAIL_LOBE_SPECULAR)
            continue;
        PailMask narrow = lobe->rough & pail_wide_less(lobe->alpha, pail_wide(PAIL_WIDEST_GLOSS));
        share += pail_wide_keep(narrow, lobe->chance);
        width += pail_wide_keep(narrow, lobe->chance * lobe->alpha);
    }
    PailMask glossy = pail_wide_less(pail_wide(0.01f), share) & bsdf->reflects & ~bsdf->transmits;
    PailWide twice_cosine = 2 * pail_wide3_dot(bsdf->normal, bsdf->to_eye);
    PailWide3 mirror = pail_wide3_sub(pail_wide3_scale(bsdf->normal, twice_cosine), bsdf->to_eye);
    return (PailLightGloss){pail_wide3_select(glossy, mirror, (PailWide3){zero, zero, zero}),
                            pail_wide_keep(glossy, width / share), pail_wide_keep(glossy, share)};
}
