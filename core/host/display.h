/* One picture on its way through a driver. Buckets may arrive in any order, from several threads at once. */
#pragma once

#include "base/diagnostics.h"
#include "host/driver.h"
#include "host/guard.h"

typedef struct PailOpenDisplay PailOpenDisplay;

typedef enum {
    PAIL_CLOSE_KEEP,
    PAIL_CLOSE_KEEP_PROVISIONAL, /* edits may render it again */
    PAIL_CLOSE_KEEP_PARTIAL,     /* under another name, with nothing where buckets are missing */
    PAIL_CLOSE_DISCARD,
} PailClosing;

/* Keeps no pointer into `frame` or `request`. Faults after this call go to `diagnostics`. `guard` is NULL if
 * the display's name is no file's; `from_scene` says that the scene chose the name. */
PailOpenDisplay *pail_display_open(const PailDriver *driver, const PailFrameInfo *frame,
                                   const PailDisplay *request, PailGuard *guard, bool from_scene,
                                   PailDiagnostics *diagnostics, GError **error);

/* Keeps rows back from a scanline driver until the display is closed. */
void pail_display_hold_rows(PailOpenDisplay *display);

void pail_display_bucket_begin(PailOpenDisplay *display, int index, PailRect rect, int thread);
void pail_display_bucket_done(PailOpenDisplay *display, const PailBucketRecord *record, const float *pixels);
void pail_display_strip_changed(PailOpenDisplay *display, const PailStrip *strip);
void pail_display_frame_end(PailOpenDisplay *display, const PailFrameSummary *summary);

/* Frees the display. */
void pail_display_close(PailOpenDisplay *display, PailClosing closing);
