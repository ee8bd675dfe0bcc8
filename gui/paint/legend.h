/* The card that explains an overlay's colours. The window and exports draw the same one. */
#pragma once

#include <cairo.h>
#include <glib.h>

#include "paint/palette.h"

typedef enum { PAIL_SWATCH_FILL, PAIL_SWATCH_OUTLINE, PAIL_SWATCH_DOT } PailSwatch;

typedef struct {
    char title[128];
    PailPalette palette;
    char low[32], high[32]; /* the palette's ends; empty for a legend without one */
    struct {
        const char *label;
        PailColor color;
        PailSwatch swatch;
    } keys[4];
    int key_count;
} PailLegend;

/* Shows a palette, with these labels at its ends. */
void pail_legend_set_scale(PailLegend *legend, PailPalette palette, const char *low, const char *high);
void pail_legend_add(PailLegend *legend, const char *label, PailColor color, PailSwatch swatch);
/* For a screen reader. */
char *pail_legend_text(const PailLegend *legend);
void pail_legend_measure(const PailLegend *legend, int *width, int *height);
/* With its top left corner at the origin. */
void pail_legend_draw(const PailLegend *legend, cairo_t *cairo);

/* A few words on a small card of the same kind, whose middle is at (x, y). */
void pail_tag_draw(cairo_t *cairo, double x, double y, const char *text, PailColor color);
