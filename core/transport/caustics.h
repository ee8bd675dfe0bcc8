/* Lets light samples find caustics, by widening the lights for a sharp lobe that follows a rough bounce.
 *
 * The path goes on exactly as its lobe sends it. Its vertex's light sample counts if it lies within a cone
 * about that ray, as if the ray had met a light as wide as the cone and of the same power. So a caustic is
 * softer but keeps its light, which a roughened lobe would send elsewhere: rough glass reflects more and
 * traps more. Lights that are wide already are left to the ray, by the power heuristic (after Kaplanyan and
 * Dachsbacher, 2013). */
#pragma once

#include "transport/path_lanes.h"

/* By solid angle. A direction that is denser is sharp, and any other is rough. */
#define PAIL_SHARP_PDF 4.0f

/* One less the cosine of the cone's angle, which is 26 degrees. */
#define PAIL_CAUSTIC_VERSINE 0.1f

/* The lanes that widen their lights. */
PAIL_INLINE PailMask pail_caustic_lanes(const PailWavefront *wave, const PailPaths *paths)
{
    return pail_wide_less(paths->least_pdf, pail_wide(wave->options->widens_lights ? PAIL_SHARP_PDF : 0));
}

PAIL_INLINE PailMask pail_caustic_is_sharp(const PailBsdfSample *sample)
{
    return sample->smooth | pail_wide_less(pail_wide(PAIL_SHARP_PDF), sample->pdf);
}

/* The cone's weight, which falls evenly with the cosine. Its product with the cosine integrates to 1, so a
 * surface gets as much from the widened light as from the light itself. */
PAIL_INLINE PailWide pail_caustic_kernel(PailWide cosine)
{
    const float versine = PAIL_CAUSTIC_VERSINE;
    return pail_wide_max(cosine - (1 - versine), pail_wide(0)) *
           (1 / (PAIL_PI * versine * versine * (1 - versine / 3)));
}
