/* The view transform that a picture is shown through: its scene's, with the user's choices. */
#pragma once

#include "host/view_transform.h"
#include "model/settings.h"
#include "paint/palette.h"

/* For a routing's `view_transform`, which then gives a file that looks like the view. */
PailViewSpec pail_view_options_spec(const PailViewOptions *options, const PailFrameInfo *frame);

/* The view that applies. One that is only remembered gives way to a scene's own. */
PailColorView pail_view_options_color_view(const PailViewOptions *options, const PailFrameInfo *frame);

typedef enum {
    PAIL_TONE_OF_PIXELS, /* the frame's colour, which has had the gamma of its Exposure */
    PAIL_TONE_OF_LIGHT,  /* samples and colour outputs, which have not */
    PAIL_TONE_OF_DATA,   /* only the user's exposure and gamma apply */
} PailToneInput;

/* Large; zero it before the first update. */
typedef struct {
    PailViewSpec spec;
    PailViewTransform transform;
    float white; /* the stored value that is exposed to 1 */
} PailTone;

/* Quick if nothing changed. sRGB stands in for a view that cannot be had, which the render has already
 * reported. */
void pail_tone_update(PailTone *tone, const PailViewOptions *options, const PailFrameInfo *frame,
                      PailToneInput input);

PailColor pail_tone_color(const PailTone *tone, const float color[3]);
