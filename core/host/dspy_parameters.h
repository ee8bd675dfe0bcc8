/* The parameter list that a driver's Open is given. */
#pragma once

#include <glib.h>
#include <pail/display.h>

/* An array of UserParameter that owns its contents: the facts of the frame, then the scene's own. `gamma` is
 * that of the colour that the driver gets, unless it takes integers and they are in a `color_space`. */
GArray *pail_dspy_parameters_new(const PailFrameInfo *frame, const PailDisplay *display, float gamma,
                                 const char *color_space);
