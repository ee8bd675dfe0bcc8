/* The ICC profile of a render: sRGB's primaries and white, with a plain power or sRGB's own for its curve. */
#pragma once

#include <glib.h>

/* For pixels that hold light to the power 1 / `gamma`. NULL if no profile can say that. */
GBytes *pail_icc_profile_new(float gamma);
GBytes *pail_icc_profile_new_srgb(void);
