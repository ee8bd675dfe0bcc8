/* The rays of a camera's samples, with its lens, its motion and its clipping.
 *
 * A sample is known by its pixel and its index there. Its place in the pixel, on the lens and in time are
 * Sobol points, so the first n samples of a pixel are the same however many follow. */
#pragma once

#include "base/cpu.h"
#include "scene/frame.h"
#include "transport/integrator.h"

typedef struct {
    const PailCamera *camera;
    uint32_t seed;
    bool jitter;
    int cells; /* along each side of a pixel */
    /* Where the raster's corner lies at a depth of 1, and the steps to the next pixel and the next row. */
    PailVec3 corner, across, down;
    float width, spread;              /* a ray is width + spread * distance wide */
    PailMatrix poses[PAIL_MAX_POSES]; /* from the camera's space in each of its poses to the rays' */
} PailRayCamera;

/* The frame outlives it. */
void pail_ray_camera_init(PailRayCamera *rays, const PailFrame *frame);

/* Channels of the rays' stride. */
typedef struct {
    int32_t *x, *y, *index; /* given: the pixel of the uncropped image, and the sample's index */
    float *within;          /* two: the place in the pixel, in [0, 1) */
    float *lens;            /* two: a point of the unit disk */
    float *depth_scale;     /* the depth that a unit of distance along the ray adds */
    float *width, *spread;  /* as the camera's */
    uint32_t *key;          /* for the random numbers of the path */
    PailRayBatch rays;
    bool is_placed; /* `within`, `lens` and the rays' times are given too */
} PailCameraSamples;

/* Uninitialised. */
PailCameraSamples pail_camera_samples_new(PailArena *arena, int stride);

/* The first `count`, once they are aimed. */
PailCameraRays pail_camera_samples_rays(const PailCameraSamples *samples, int count);

typedef struct {
    /* Fills in all that follows from pixels and indices. A ray that is clipped away has no length. */
    void (*aim)(const PailRayCamera *camera, const PailCameraSamples *samples);
} PailCameraKernels;

PAIL_KERNEL_DECLARE(const PailCameraKernels, pail_camera_kernels);
