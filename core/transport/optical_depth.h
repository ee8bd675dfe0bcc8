/* Beer's law, eight wide. An optical depth is an extinction times a length. */
#pragma once

#include "sl/maths.h"
#include "transport/lanes.h"
#include "transport/wide_colours.h"

/* Below this, 1 - exp(-x) loses its digits, and a short series has them all. */
#define PAIL_THIN_DEPTH 0.03f

/* Exactly 0 where it is deep, so that nothing shines through an endless medium. */
PAIL_INLINE PailWide decay(PailWide depth)
{
    return pail_wide_keep(pail_wide_less(depth, pail_wide(80)), pail_wide_exp2(depth * -(float)M_LOG2E));
}

/* The share of light that crosses. */
PAIL_INLINE PailWide3 transmittance(PailWide3 depth)
{
    return (PailWide3){decay(depth.x), decay(depth.y), decay(depth.z)};
}

/* The integral of the transmittance over `length`: as much of it as can be seen from one end. */
PAIL_INLINE PailWide visible_length(PailWide extinction, PailWide length)
{
    PailWide depth = extinction * length;
    return pail_wide_select(pail_wide_less(depth, pail_wide(PAIL_THIN_DEPTH)),
                            length * (1 - depth / 2 * (1 - depth / 3 * (1 - depth / 4))),
                            (1 - decay(depth)) / extinction);
}

PAIL_INLINE PailWide3 visible_lengths(PailWide3 extinction, PailWide length)
{
    return (PailWide3){visible_length(extinction.x, length), visible_length(extinction.y, length),
                       visible_length(extinction.z, length)};
}

/* The inverse: the length of which `visible` can be seen. */
PAIL_INLINE PailWide length_for(PailWide extinction, PailWide visible)
{
    PailWide stopped = pail_wide_min(extinction * visible, pail_wide(1 - 0x1p-24f));
    return pail_wide_select(pail_wide_less(stopped, pail_wide(PAIL_THIN_DEPTH)),
                            visible * (1 + stopped * (0.5f + stopped * (1.0f / 3 + stopped / 4))),
                            pail_wide_log2(1 - stopped) * -(float)M_LN2 / extinction);
}
