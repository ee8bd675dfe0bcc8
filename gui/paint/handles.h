/* Draws the handles of lights, light on dark so that they show on any picture. */
#pragma once

#include <cairo.h>

#include "model/manipulator.h"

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
