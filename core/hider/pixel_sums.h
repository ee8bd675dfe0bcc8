/* What the camera rays of each pixel have found, without a pixel filter. Previews are made from it: the
 * guides let them be smoothed and enlarged, and the lights' parts let them be mixed anew. */
#pragma once

#include "base/float4.h"
#include "base/rect.h"
#include "hider/camera_rays.h"

/* The guides are means of this many samples at most. */
enum { PAIL_GUIDE_SAMPLES = 16 };

typedef struct {
    PailFloat4 sum;  /* of colour and alpha */
    float colour[3]; /* the caller's, for pail_pixel_sums_smooth() */
    float albedo[3], normal[3], depth;
    float coverage;
    int guide_samples;
} PailPixelSum;

typedef struct {
    PailRect rect;
    PailPixelSum *pixels;
    int *counts;
    int light_count;  /* of the frame's first lights, whose parts are kept */
    PailVec3 *lights; /* that many sums for each pixel */
} PailPixelSums;

size_t pail_pixel_sums_bytes(PailRect rect, int light_count);
PailPixelSums pail_pixel_sums_new(PailRect rect, int light_count);
void pail_pixel_sums_clear(PailPixelSums *sums);

static inline size_t pail_pixel_sums_index(const PailPixelSums *sums, int x, int y)
{
    return (size_t)(y - sums->rect.y0) * pail_rect_width(sums->rect) + (x - sums->rect.x0);
}

/* Adds the samples within `own`, which no other thread has. A pixel's first sample replaces its light, and
 * leaves its guides, which lights do not change. */
void pail_pixel_sums_add(const PailPixelSums *sums, PailRect own, const PailCameraSamples *samples,
                         const PailCameraResults *results, int count);

/* Sets each pixel's `colour` to its mean. */
void pail_pixel_sums_average(const PailPixelSums *sums);

/* Runs the guided filter on each pixel's `colour`. */
void pail_pixel_sums_smooth(const PailPixelSums *sums, int threads);
