/* The colour space of the pixels that a driver gets. */
#pragma once

#include <pail/display.h>

#include "color/profile.h"

/* Without a view transform or a gamma, floats are linear light and integers are meant for the screen. */
static inline PailRgbSpace pail_driver_color_space(bool takes_floats, int count,
                                                   const UserParameter *parameters)
{
    char *name = "";
    PailRgbSpace exposed = {{PAIL_REC709_PRIMARIES}, 1};
    DspyFindStringInParamList("ColorSpace", &name, count, parameters);
    DspyFindFloatInParamList("ExposureGamma", &exposed.gamma, count, parameters);
    if (exposed.gamma == 1 && !takes_floats)
        exposed.gamma = PAIL_SRGB_CURVE;
    const PailRgbSpace *viewed = takes_floats ? NULL : pail_rgb_space_find(name);
    return viewed ? *viewed : exposed;
}
