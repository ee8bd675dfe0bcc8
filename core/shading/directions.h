/* Directions from their angles, eight at a time. */
#pragma once

#include "base/wide3.h"
#include "sl/maths.h"

/* a * x + b * y + c * z. */
PAIL_INLINE PailWide3 pail_wide3_combine(const PailWide3 axes[3], PailWide x, PailWide y, PailWide z)
{
    return pail_wide3_add(pail_wide3_add(pail_wide3_scale(axes[0], x), pail_wide3_scale(axes[1], y)),
                          pail_wide3_scale(axes[2], z));
}

/* The direction at an angle from a unit axis, `turn` of the way round it. */
PAIL_INLINE PailWide3 pail_direction_about(PailWide3 axis, PailWide sine, PailWide cosine, PailWide turn)
{
    PailWide sign = pail_wide_times_sign(pail_wide(1), axis.z);
    PailWide k = -1 / (sign + axis.z), shear = axis.x * axis.y * k;
    const PailWide3 axes[3] = {{1 + sign * axis.x * axis.x * k, sign * shear, -sign * axis.x},
                               {shear, sign + axis.y * axis.y * k, -axis.y},
                               axis};
    PailWide angle = 2 * PAIL_PI * turn;
    return pail_wide3_combine(axes, sine * pail_wide_cos(angle), sine * pail_wide_sin(angle), cosine);
}
