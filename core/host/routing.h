/* Decides which drivers get a frame: the scene's Display requests, with the user's overrides. */
#pragma once

#include <pail/host.h>

#include "host/display.h"

typedef struct {
    PailHost *host;
    const PailRouting *routing;
    bool allow_programs;
    PailDiagnostics *diagnostics;
    PailGuard *guard;
} PailRouter;

/* A guard that knows the routing's own sources. `job` may be NULL. */
PailGuard *pail_routing_guard_new(const PailRouting *routing, const PailJob *job);

/* Adds a PailOpenDisplay to `displays` for each one that opens. False if any is reported as failed. */
bool pail_router_open_displays(const PailRouter *router, const PailFrameInfo *frame, GPtrArray *displays);
