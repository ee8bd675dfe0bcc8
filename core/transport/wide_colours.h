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
