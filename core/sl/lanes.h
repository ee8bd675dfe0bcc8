/* What each lane operation computes from its operands `x`. A truth value is a mask. Arguments outside a
 * function's domain give a finite result, as shaders expect. */
#pragma once

#include "sl/maths.h"

/* Of a right triangle whose hypotenuse is 1. */
PAIL_INLINE PailWide pail_wide_other_leg(PailWide leg)
{
    return pail_wide_sqrt(pail_wide_max((1 - leg) * (1 + leg), pail_wide(0)));
}

PAIL_INLINE PailWide pail_lane_smoothstep(const PailWide *x)
{
    PailWide t = (x[2] - x[0]) / (x[1] - x[0]);
    PailWide rising = pail_wide_select(x[2] >= x[1], pail_wide(1), t * t * (3 - 2 * t));
    return pail_wide_keep(x[2] >= x[0], rising);
}

/* Replaces `power` where the exponent is small and whole, by the bits of pail_wide_whole_power(). A result
 * then does not tell whether the other points had the same exponent. */
PAIL_INLINE PailWide pail_wide_redo_whole_powers(PailWide power, PailWide base, PailWide exponent)
{
    PailWide rounded = exponent + PAIL_ROUNDER;
    PailMask is_whole = pail_wide_equal(rounded - PAIL_ROUNDER, exponent) &
                        pail_wide_less_equal(pail_wide_abs(exponent - 128), pail_wide(128));
    if (!pail_mask_any(is_whole))
        return power;
    PailWide product = pail_wide(1);
    for (PailWideInt bits = (PailWideInt)rounded & 511 & is_whole; pail_mask_any(bits != 0); bits >>= 1) {
        product = pail_wide_select(-(bits & 1), product * base, product);
        base *= base;
    }
    return pail_wide_select(is_whole, product, power);
}

/* At either end the other value counts for nothing, even if it is not finite. */
PAIL_INLINE PailWide pail_lane_mix(const PailWide *x)
{
    PailWide between = x[0] * (1 - x[2]) + x[1] * x[2];
    return pail_wide_select(pail_wide_equal(x[2], pail_wide(0)), x[0],
                            pail_wide_select(pail_wide_equal(x[2], pail_wide(1)), x[1], between));
}

#define PAIL_LANE(name, result)                                                                              \
    PAIL_INLINE PailWide pail_lane_##name(const PailWide *x)                                                 \
    {                                                                                                        \
        return (result);                                                                                     \
    }

PAIL_LANE(add, x[0] + x[1])
PAIL_LANE(subtract, x[0] - x[1])
PAIL_LANE(multiply, x[0] * x[1])
PAIL_LANE(divide, x[0] / x[1])
PAIL_LANE(negate, -x[0])
PAIL_LANE(multiply_add, x[0] * x[1] + x[2])
PAIL_LANE(dot, pail_wide_dot(x, x + 3))
PAIL_LANE(less, (PailWide)pail_wide_less(x[0], x[1]))
PAIL_LANE(less_equal, (PailWide)pail_wide_less_equal(x[0], x[1]))
PAIL_LANE(equal, (PailWide)pail_wide_equal(x[0], x[1]))
PAIL_LANE(both, (PailWide)((PailMask)x[0] & (PailMask)x[1]))
PAIL_LANE(either, (PailWide)((PailMask)x[0] | (PailMask)x[1]))
PAIL_LANE(opposite, (PailWide)(~(PailMask)x[0]))
PAIL_LANE(select, pail_wide_select((PailMask)x[0], x[1], x[2]))
PAIL_LANE(min, pail_wide_min(x[0], x[1]))
PAIL_LANE(max, pail_wide_max(x[0], x[1]))
/* Where the limits cross, what is below the lower still rises to it: ray marchers end their last step so. */
PAIL_LANE(clamp, pail_wide_select(x[0] >= x[1], pail_wide_min(x[0], x[2]), x[1]))
PAIL_LANE(abs, pail_wide_abs(x[0]))
PAIL_LANE(sign, pail_wide_from_int((x[0] < 0) - (x[0] > 0)))
PAIL_LANE(floor, pail_wide_floor(x[0]))
PAIL_LANE(ceil, 0 - pail_wide_floor(-x[0]))
PAIL_LANE(round, pail_wide_times_sign(pail_wide_floor(pail_wide_abs(x[0]) + 0.49999997f), x[0]))
PAIL_LANE(mod, pail_wide_keep(x[1] != 0, x[0] - x[1] * pail_wide_floor(x[0] / x[1])))
PAIL_LANE(step, pail_wide_keep(x[1] >= x[0], pail_wide(1)))
PAIL_LANE(sqrt, pail_wide_sqrt(pail_wide_max(x[0], pail_wide(0))))
PAIL_LANE(inverse_sqrt, pail_wide_inverse_sqrt(x[0]))
PAIL_LANE(sin, pail_wide_sin(x[0]))
PAIL_LANE(cos, pail_wide_cos(x[0]))
PAIL_LANE(tan, pail_wide_sin(x[0]) / pail_wide_cos(x[0]))
PAIL_LANE(asin, pail_wide_atan2(x[0], pail_wide_other_leg(x[0])))
PAIL_LANE(acos, pail_wide_atan2(pail_wide_other_leg(x[0]), x[0]))
PAIL_LANE(atan, pail_wide_atan2(x[0], x[1]))
PAIL_LANE(exp, pail_wide_exp2(x[0] * (float)M_LOG2E))
PAIL_LANE(log, pail_wide_log2(pail_wide_max(x[0], pail_wide(0))) * (float)M_LN2)
PAIL_LANE(pow, pail_wide_redo_whole_powers(pail_wide_pow(x[0], x[1]), x[0], x[1]))
