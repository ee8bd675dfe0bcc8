/* Takes a frame through the pipeline bucket by bucket, on all threads, and tells the observer. */
#pragma once

#include "render/preview.h"
#include "render/replay.h"

typedef struct {
    double start; /* of the frame, by pail_clock_seconds() */
    double parse_seconds;
    bool is_draft; /* which does not wait for a radiance cache */
    bool *baked; /* NULL; or point clouds are baked after the picture, and this says whether there were any */
    PailReplay *keep;                /* where to keep what the samples see */
    PailReplay *play;                /* what they see, in place of running the hider */
    const PailPixelSums *pixel_sums; /* for camera rays to add to, or NULL */
    bool omits_bounce;               /* as in PailCameraRays */
    PailPreview *preview;            /* whose colours rough buckets get, or NULL */
    /* NULL; or called before a progressive frame's first round, with 0, and after each rough one. */
    void (*between_rounds)(void *user, int samples);
    /* Takes the buckets; the observer then hears nothing. */
    void (*collect)(void *user, const PailBucketRecord *record, const float *pixels);
    void *user;
} PailPass;

/* False if the observer refused the frame or the render was cancelled. */
bool pail_schedule_frame(PailPipeline *pipeline, const PailPass *pass);
