/* The colour spaces of pictures, each of which decodes to Pail's own: linear light with the primaries of
 * Rec. 709. A space lasts as long as the process, and any thread may use it. */
#pragma once

#include "color/profile.h"

typedef struct PailColorSpace PailColorSpace;

/* Any name or profile that means one of these gives this very address. */
extern const PailColorSpace pail_color_space_linear, pail_color_space_srgb;

/* A built-in space, or else one of the OpenColorIO config. Data that is no colour counts as linear. */
const PailColorSpace *pail_color_space_find(const char *name, const char *const *plugin_folders,
                                            GError **error);

/* NULL for a profile that is damaged, or neither grey nor RGB. */
const PailColorSpace *pail_color_space_of_profile(const void *profile, size_t size);
const PailColorSpace *pail_color_space_of_rgb(const PailRgbSpace *rgb);

/* NULL for a space of the config. */
GBytes *pail_color_space_profile_new(const PailColorSpace *space);

void pail_color_space_decode(const PailColorSpace *space, float (*colors)[3], int count);
