/* One view of a scene's frame, which can be delivered again and again as the lights change. */
#pragma once

#include "render/schedule.h"

typedef struct {
    const PailRenderScene *scene;
    const PailFrame *frame; /* the scene's, or one that views it more coarsely */
    bool keeps;             /* whether to try to keep what the samples see */
    PailPipeline *pipeline; /* these two while something is kept */
    PailReplay *replay;
    PailFrame *source; /* that the kept grids were diced from */
    double seconds;    /* of the last whole delivery, or 0 */
} PailViewport;

/* Replays the kept hits under the scene's present lights, or renders anew. False if it was not completed. */
bool pail_viewport_deliver(PailViewport *viewport, PailPass pass);

void pail_viewport_clear(PailViewport *viewport);
