/* The last steps of a pixel, from linear light: the backdrop, Exposure, and the imager. */
#pragma once

#include "render/render_scene.h"

/* Stands in for the powers of a gamma, within 0.4%. They would take as long as a whole draft. To be freed;
 * NULL for a gamma of 1. */
float *pail_gamma_table_new(float gamma);

typedef struct {
    const PailRenderScene *scene;
    const PailFrame *frame; /* that the pixels are of */
    PailShadingWorker *shading;
    const float *gamma_table; /* or NULL for the exact powers */
} PailExposure;

/* `pixels` has the rows of `rect`, with all the frame's channels. */
void pail_exposure_apply(const PailExposure *exposure, PailRect rect, float *pixels);
