/* A view transform as the parameters of a Display request. */
#pragma once

#include <pail/host.h>

#include "color/view_name.h"

enum { PAIL_VIEW_PARAMETER_COUNT = 5 };

/* It borrows the strings of `display`, which may be NULL. Its exposure and gamma are set. */
PAIL_EXPORT PailViewSpec pail_view_spec_of_display(const PailDisplay *display);

/* What `overrides` sets, in place of that of `spec`. Another view does not inherit the display and look. It
 * borrows the strings of both. */
PAIL_EXPORT PailViewSpec pail_view_spec_override(PailViewSpec spec, const PailViewSpec *overrides);

/* True if it asks for nothing, which leaves the pixels to Exposure and Quantize. */
PAIL_EXPORT bool pail_view_spec_is_classic(const PailViewSpec *spec);

/* They point into `spec`. */
PAIL_EXPORT void pail_view_spec_to_parameters(const PailViewSpec *spec,
                                              PailParameter parameters[PAIL_VIEW_PARAMETER_COUNT]);
