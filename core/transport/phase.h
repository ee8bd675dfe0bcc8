/* Henyey and Greenstein's phase function. Its anisotropy is the mean cosine between a path's directions
 * before and after it scatters, and lies within (-1, 1). */
#pragma once

#include "transport/microfacet.h"

/* By solid angle. It is also the density of pail_phase_sample(). */
PAIL_INLINE PailWide pail_phase_value(PailWide cosine, PailWide anisotropy)
{
    PailWide square = 1 + anisotropy * (anisotropy - 2 * cosine);
    return (1 - anisotropy * anisotropy) / (4 * PAIL_PI * square * pail_wide_sqrt(square));
}

/* `local` in a frame whose z is the unit vector `axis` (Duff and others, 2017). */
PAIL_INLINE PailWide3 pail_about_axis(PailWide3 axis, PailWide3 local)
{
    PailWide sign = pail_wide_times_sign(pail_wide(1), axis.z);
    PailWide across = axis.x * local.x + axis.y * local.y;
    PailWide along = local.z - across / (1 + sign * axis.z);
    return (PailWide3){local.x + along * axis.x, local.y + along * axis.y, local.z * axis.z - sign * across};
}

/* This form of the inverse has no division by the anisotropy. */
PAIL_INLINE PailWide3 pail_phase_sample(PailWide3 direction, PailWide anisotropy, PailWide u, PailWide v)
{
    PailWide even = 2 * v - 1, bent = (even + anisotropy) / (1 + anisotropy * even);
    PailWide cosine = bent + 0.5f * anisotropy * (1 - bent * bent);
    return pail_about_axis(direction, pail_polar_direction(pail_polar_sample(u, v), cosine));
}
