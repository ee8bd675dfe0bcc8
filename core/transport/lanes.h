/* A loop over the lanes of a mask, for work that does not go eight wide. */
#pragma once

#include "base/wide.h"

#define PAIL_FOR_LANES(lane, mask)                                                                           \
    for (unsigned left_ = pail_mask_bits(mask), (lane); left_ && ((lane) = __builtin_ctz(left_), 1);         \
         left_ &= left_ - 1)
