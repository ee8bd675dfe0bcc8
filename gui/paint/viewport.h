/* Where a picture lies in a view. "View" coordinates are device pixels from the view's corner. */
#pragma once

#include "model/rect.h"

#define PAIL_MIN_ZOOM (1 / 64.0)
#define PAIL_MAX_ZOOM 256.0

typedef struct {
    double zoom; /* view pixels to a picture pixel */
    double x, y; /* of the picture's origin */
    int width, height;
} PailViewport;

/* The origin is drawn on a whole pixel, so that tiles stay sharp. */
PailArea pail_viewport_to_view(const PailViewport *viewport, PailArea area);
void pail_viewport_to_picture(const PailViewport *viewport, double *x, double *y);
PailRect pail_viewport_visible(const PailViewport *viewport);

/* Centres `rect` and makes it as large as fits, within `margin`. */
void pail_viewport_fit(PailViewport *viewport, PailRect rect, int margin);
void pail_viewport_centre(PailViewport *viewport, double x, double y);
/* What is at the view's (x, y) stays there. */
void pail_viewport_zoom_at(PailViewport *viewport, double zoom, double x, double y);
/* The next power of the square root of two, `steps` away. */
double pail_viewport_step(const PailViewport *viewport, int steps);
/* Keeps some of `rect` in view. */
void pail_viewport_confine(PailViewport *viewport, PailRect rect);
