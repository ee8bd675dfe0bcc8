/* The overlays: what each draws, its legend, and the figures that go with it. All come from records. */
#pragma once

#include "paint/facts.h"
#include "paint/legend.h"
#include "paint/painter.h"

/* The window draws the filter's footprint around the selected pixel in this colour. */
#define PAIL_FOOTPRINT_COLOR ((PailColor){0.98, 0.85, 0.27})

/* Translated. */
const char *pail_overlay_label(PailOverlayKind kind);
const char *pail_overlay_description(PailOverlayKind kind);

/* Whether the picture's renderer makes the records for it. Samples also need pail_document_can_inspect(). */
bool pail_overlay_is_offered(PailOverlayKind kind, const PailViewPicture *picture);
/* Rounded, so that it seldom changes while buckets arrive. */
PailScale pail_overlay_scale(const PailViewPicture *picture, const PailViewOptions *options);
/* The painter's highlight takes the overlay's place. */
void pail_overlay_draw(const PailPainter *painter, cairo_surface_t *surface, double zoom, PailRect zoomed);
/* False if the overlay has none. */
bool pail_overlay_legend(const PailViewPicture *picture, const PailViewOptions *options, PailLegend *legend);
void pail_overlay_add_facts(GArray *facts, const PailViewPicture *picture, const PailViewOptions *options);

/* What the timing overlay shows of a record: the total, or the chosen stage. */
double pail_overlay_seconds(const PailBucketRecord *record, const PailViewOptions *options);
/* Whether the rays overlay has box and primitive tests to show, or only rays. */
bool pail_overlay_counts_tests(const PailViewPicture *picture);
/* Whether the occlusion overlay shows overdraw, and not the trees. */
bool pail_overlay_shows_overdraw(const PailViewPicture *picture, const PailViewOptions *options);
/* The deepest level of the picture's occlusion trees. */
int pail_overlay_deepest_level(const PailViewPicture *picture);
/* From this zoom on, single samples can be told apart. */
double pail_overlay_sample_zoom(const PailViewPicture *picture);
