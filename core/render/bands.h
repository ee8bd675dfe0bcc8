/* Sends the observer a whole rough picture at once, in bands across it. */
#pragma once

#include "render/render_scene.h"

typedef struct {
    /* From any thread. `pixels` has all the frame's channels. */
    void (*paint)(void *user, PailRect band, float *pixels);
    void *user;
    bool is_linear; /* the colours have yet to be exposed, and to pass the imager */
} PailBandPainter;

/* Within a frame that has begun. */
void pail_bands_send(const PailRenderScene *scene, PailBandPainter painter);

/* As a frame of its own, which began at `start`. False if the observer refuses it. */
bool pail_bands_send_frame(const PailRenderScene *scene, PailBandPainter painter, double start);
