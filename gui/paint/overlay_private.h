/* What each overlay provides, and the pen that they draw with. */
#pragma once

#include "paint/overlay.h"

/* Takes picture coordinates, and puts edges on whole pixels of the screen so that they are crisp. */
typedef struct {
    cairo_t *cairo; /* in zoomed coordinates */
    double zoom;
    PailArea visible; /* in the picture */
    const PailPainter *painter;
    const PailViewPicture *picture;
} PailPen;

void pail_pen_fill(const PailPen *pen, PailArea area, PailColor color, double alpha);
/* One pixel wide, just inside the area. */
void pail_pen_outline(const PailPen *pen, PailArea area, PailColor color, double alpha);
/* The top and left edges alone, so that neighbours share one line. */
void pail_pen_rule(const PailPen *pen, PailArea area, PailColor color, double alpha);
/* In the middle of the area, if it fits there. */
void pail_pen_label(const PailPen *pen, PailArea area, const char *text, PailColor color);

#define PAIL_WHITE ((PailColor){1, 1, 1})
#define PAIL_BLACK ((PailColor){0, 0, 0})

/* Any function may be NULL. */
typedef struct {
    const char *label, *description;
    uint32_t feature;
    PailScale (*scale)(const PailViewPicture *picture, const PailViewOptions *options);
    void (*draw_record)(const PailPen *pen, const PailBucketRecord *record);
    void (*draw_above)(const PailPen *pen);
    void (*legend)(const PailViewPicture *picture, const PailViewOptions *options, PailLegend *legend);
    void (*add_facts)(GArray *facts, const PailViewPicture *picture, const PailViewOptions *options);
} PailOverlay;

extern const PailOverlay pail_overlap_overlay, pail_occlusion_overlay, pail_timing_overlay,
    pail_samples_overlay, pail_rays_overlay;

/* The value that `fraction` of `values` (doubles) lie below; 0 if there are none. Sorts them. */
double pail_percentile(GArray *values, double fraction);
/* `value` rounded by `rounding` to a multiple of the round number 1, 2 or 5 times a power of ten above
 * `step`. */
double pail_round_scale(double value, double step, double (*rounding)(double));
