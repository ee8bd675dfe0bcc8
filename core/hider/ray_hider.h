/* Hider "raytrace": finds what each sample of a tile sees by sending its ray to the integrator.
 *
 * Nothing is diced for the camera, so geometry far smaller than a pixel costs no more than its rays. */
#pragma once

#include "hider/camera_rays.h"
#include "hider/cell_sums.h"
#include "hider/pixel_sums.h"
#include "hider/worker.h"
#include "trace/tracer.h"
#include "transport/integrator.h"

/* A batch of samples, and what their paths found. The primitives last only as long as the batch. */
typedef struct {
    int count;
    PailCameraSamples samples;
    PailCameraResults results;
} PailSampleBatch;

/* One worker's hider. */
typedef struct {
    const PailFrame *frame;
    const PailRayCamera *camera;
    PailAdaptiveRule adaptive;
    PailHiderWorker *worker;
    PailIntegrator *integrator;
    PailTracer *tracer; /* the integrator's */
    const atomic_bool *cancelled;
    void (*listener)(void *user, const PailSampleBatch *batch); /* or NULL */
    void *user;
    const PailPixelSums *pixel_sums; /* NULL, or it gets the samples of `own_pixels` too */
    PailRect own_pixels;
    bool omits_bounce; /* as in PailCameraRays */
} PailRayHider;

/* Adds samples to `sums` until each pixel has `samples` or has converged. False, with the sums spoilt, if the
 * render is cancelled. */
bool pail_ray_hider_sample(const PailRayHider *hider, PailCellSums *sums, int samples);

/* In camera space, or FLT_MAX if the sample sees nothing. */
float pail_sample_batch_depth(const PailSampleBatch *batch, int sample);
