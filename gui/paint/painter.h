/* Paints any part of a picture, with its overlay, at any zoom. The window's tiles and exports both use it.
 * "Zoomed" coordinates are those of the picture multiplied by the zoom. */
#pragma once

#include <cairo.h>

#include "model/highlight.h"
#include "paint/layers.h"
#include "paint/tone.h"

typedef struct {
    const PailViewPicture *picture;
    PailImageLayer layer;
    PailTone tone;
} PailPaintSide;

/* The values at the two ends of an overlay's colours. */
typedef struct {
    double low, high;
} PailScale;

/* Large; zero it before the first prepare. It borrows the pictures and the inspection. */
typedef struct {
    PailViewOptions options; /* with no comparison or overlay that the pictures cannot give */
    PailPaintSide a, b;
    PailTone sample_tone;
    PailScale scale;
    const PailInspection *inspection; /* for the samples overlay, or NULL */
    const PailHighlight *highlight;   /* or NULL */
} PailPainter;

/* `reference` may be NULL. */
void pail_painter_prepare(PailPainter *painter, const PailViewOptions *options,
                          const PailViewPicture *picture, const PailViewPicture *reference);

/* Returns an ARGB32 image of `zoomed`, transparent outside the picture. */
cairo_surface_t *pail_painter_paint(const PailPainter *painter, double zoom, PailRect zoomed);
