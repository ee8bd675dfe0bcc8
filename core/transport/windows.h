/* Finds the openings through which distant light reaches an interior, so that samples can be aimed at them.
 *
 * A fixed set of rays leaves what the uncropped camera sees. Where few of them escape, the walls that the
 * others hit are tried as planes, and a window is the rectangle in which the escaping rays cross one. A wrong
 * guess costs noise, and never bias. */
#pragma once

#include "trace/tracer.h"
#include "transport/emitter.h"

enum { PAIL_MAX_WINDOWS = 4 };

typedef struct {
    PailEmitter rectangles[PAIL_MAX_WINDOWS]; /* of radiance 1, facing in */
    int count;
    float stray_share; /* of the escaping rays, those that pass no window */
} PailWindows;

/* `tracer` has begun. */
PailWindows pail_windows_find(const PailCamera *camera, PailTracer *tracer);
