/* Arithmetic on the colours of eight lanes. The names are short, as only the kernels of light transport
 * include this. */
#pragma once

#include "base/wide3.h"

PAIL_INLINE PailMask positive(PailWide x)
{
    return pail_wide_less(pail_wide(0), x);
}

PAIL_INLINE PailWide3 grey(PailWide x)
{
    return (PailWide3){x, x, x};
}

PAIL_INLINE PailWide3 product(PailWide3 a, PailWide3 b)
{
    return (PailWide3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* Black in the other lanes. */
PAIL_INLINE PailWide3 keep(PailMask mask, PailWide3 a)
{
    return (PailWide3){pail_wide_keep(mask, a.x), pail_wide_keep(mask, a.y), pail_wide_keep(mask, a.z)};
}

/* 0 where the whole is. */
PAIL_INLINE PailWide3 share_of(PailWide3 part, PailWide3 whole)
{
    return (PailWide3){pail_wide_keep(positive(whole.x), part.x / whole.x),
                       pail_wide_keep(positive(whole.y), part.y / whole.y),
                       pail_wide_keep(positive(whole.z), part.z / whole.z)};
}

PAIL_INLINE PailWide largest(PailWide3 a)
{
    return pail_wide_max(pail_wide_max(a.x, a.y), a.z);
}

/* Negative channels count. */
PAIL_INLINE PailMask has_colour(PailWide3 a)
{
    return positive(pail_wide_abs(a.x) + pail_wide_abs(a.y) + pail_wide_abs(a.z));
}

PAIL_INLINE PailWide mean(PailWide3 a)
{
    return (a.x + a.y + a.z) / 3;
}

PAIL_INLINE PailWide3 clamp3(PailWide3 a, float low, float high)
{
    return (PailWide3){pail_wide_clamp(a.x, pail_wide(low), pail_wide(high)),
                       pail_wide_clamp(a.y, pail_wide(low), pail_wide(high)),
                       pail_wide_clamp(a.z, pail_wide(low), pail_wide(high))};
}
