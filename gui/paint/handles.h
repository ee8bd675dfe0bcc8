/* Draws the handles of lights, light on dark so that they show on any picture. */
#pragma once

#include <cairo.h>

#include "model/manipulator.h"
#include "paint/palette.h"

typedef struct {
    PailHandles handles; /* in the units of the drawing */
    const char *name;
    const float *color; /* linear, or NULL */
    bool selected;
    bool dark; /* it does not shine */
} PailHandleLook;

void pail_handles_draw(cairo_t *cairo, const PailHandleLook *look);
/* The ring of side light; in `full`, the chart's middle and rim too. */
void pail_handles_draw_chart(cairo_t *cairo, PailRasterPoint middle, double radius, bool full);
/* Strokes the current path, with a dark edge. */
void pail_handles_stroke(cairo_t *cairo, PailColor color, double width, double opacity);
/* An arrow that ends in a knob, or a knob alone if both points are one. */
void pail_handles_draw_arrow(cairo_t *cairo, PailRasterPoint from, PailRasterPoint to, PailColor color);
