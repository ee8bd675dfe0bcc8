/* RGB spaces that primaries and a curve define, and their ICC profiles. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PAIL_SRGB_CURVE 0.0f
#define PAIL_REC709_PRIMARIES 0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290

typedef struct {
    double chromaticities[8]; /* x and y of red, green, blue and white */
    float gamma;              /* light is the value to this power; or PAIL_SRGB_CURVE */
} PailRgbSpace;

/* By a name that Blender or the ACES configs give it, in any case. NULL for other names. */
const PailRgbSpace *pail_rgb_space_find(const char *name);

/* Whether it has the primaries and white of Rec. 709, as sRGB has. */
bool pail_rgb_space_is_rec709(const PailRgbSpace *space);

/* The same space always gives the same bytes. NULL if no profile can describe it. */
GBytes *pail_icc_profile_new(const PailRgbSpace *space);
