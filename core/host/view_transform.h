/* From a frame's pixels to the colours that a screen shows. Files of integers and the viewer both come this
 * way, and so look alike:
 *
 *     undo the gamma of Exposure, divide by alpha, expose, apply the view, clip, apply the view's gamma */
#pragma once

#include "color/ocio_plugin.h"
#include "host/view_spec.h"
#include "host/view_table.h"

/* A function of a positive float, tabulated by its exponent and first mantissa bits. */
enum { PAIL_CURVE_MANTISSA_BITS = 7, PAIL_CURVE_LOWEST_STOP = -40, PAIL_CURVE_STOPS = 64 };

typedef struct {
    float knots[(PAIL_CURVE_STOPS << PAIL_CURVE_MANTISSA_BITS) + 1];
} PailTransferCurve;

/* Large. It owns nothing, and any number of threads may apply it. */
typedef struct {
    enum {
        PAIL_SHOW_CLASSIC,
        PAIL_SHOW_RAW,
        PAIL_SHOW_SRGB,
        PAIL_SHOW_SOFT,
        PAIL_SHOW_TABLE,
        PAIL_SHOW_OCIO
    } kind;
    float stored_gamma, gain, gamma;
    const char *color_space; /* of the result, for pail_rgb_space_find(); NULL if it keeps the stored gamma */
    const PailViewTable *table;
    const PailOcioPlugin *ocio;
    const PailOcioProcessor *processor;
    PailTransferCurve to_light, encode, correct;
} PailViewTransform;

/* For pixels that have had `stored_gamma` from Exposure. An error lists the names to choose from. */
PAIL_EXPORT bool pail_view_transform_init(PailViewTransform *transform, const PailViewSpec *spec,
                                          float stored_gamma, GError **error);

/* Whether that would succeed. */
PAIL_EXPORT bool pail_view_transform_check(const PailViewSpec *spec, GError **error);

/* The same for a routing's, as far as can be told without the scene. */
PAIL_EXPORT bool pail_view_transform_check_overrides(const PailViewSpec *overrides, GError **error);

/* Each pixel starts with r, g, b and a, and the next is `stride` floats on. `colors` get values from 0 to 1,
 * which pail_view_transform_cover() makes associated. */
PAIL_EXPORT void pail_view_transform_apply(const PailViewTransform *transform, const float *pixels,
                                           int stride, int count, float (*colors)[3]);

/* What colour is divided by. Light with no alpha, as of a glow, stays as it is. */
static inline float pail_view_transform_cover(const PailViewTransform *transform, float alpha)
{
    return transform->kind != PAIL_SHOW_CLASSIC && alpha > 0 && alpha < 1 ? alpha : 1;
}

/* Every PailOcioView of the config; none without a config. */
PAIL_EXPORT GArray *pail_view_transform_list(GError **error);
