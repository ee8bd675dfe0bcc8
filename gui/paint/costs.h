/* A frame's costs in words, and one of them marked in the picture. */
#pragma once

#include <cairo.h>

#include "model/highlight.h"
#include "paint/facts.h"

/* Adds a fact for one of the picture's costs, with the settings that drive it as its note. */
void pail_facts_add_cost(GArray *facts, const PailViewPicture *picture, const PailFrameCost *cost);
/* The time of each object in an inspected bucket. */
void pail_facts_add_bucket_costs(GArray *facts, const PailViewPicture *picture,
                                 const PailInspection *inspection);

/* Tints what is highlighted, and dims the rest, in an ARGB32 image of `zoomed`. */
void pail_highlight_draw(const PailHighlight *highlight, cairo_surface_t *surface, double zoom,
                         PailRect zoomed);
