/* Which lanes have work, and a loop over them for work that does not go eight wide. */
#pragma once

#include "shading/lobes.h"

#define PAIL_FOR_LANES(lane, mask)                                                                           \
    for (unsigned left_ = pail_mask_bits(mask), (lane); left_ && ((lane) = __builtin_ctz(left_), 1);         \
         left_ &= left_ - 1)

/* Faulty weights count, so that they get their warning. `set` may be NULL. */
PAIL_INLINE PailMask pail_lanes_with_lobes(const PailLobeSet *set)
{
    PailMask any = {0};
    for (int i = 0; set && i < set->count; i++) {
        PailWide3 weight = set->lobes[i].weight;
        any |= ~pail_wide_equal(pail_wide_abs(weight.x) + pail_wide_abs(weight.y) + pail_wide_abs(weight.z),
                                pail_wide(0));
    }
    return any;
}
