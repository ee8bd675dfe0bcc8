/* Pail's own denoiser: an edge-avoiding à-trous wavelet filter.
 *
 * It smooths light divided by albedo, so textures stay sharp. Each level averages 3 by 3 pixels, twice as far
 * apart as those of the level before. A pixel counts for less the more its albedo, normal and depth differ,
 * and the more its light does beyond what noise explains. The noise is estimated from the picture itself, so
 * a clean one stays nearly as it is. See Dammertz and others, "Edge-Avoiding À-Trous Wavelet Transform for
 * fast Global Illumination Filtering" (2010), and Schied and others, "Spatiotemporal Variance-Guided
 * Filtering" (2017). */
#pragma once

#include "base/cpu.h"
#include "denoise/denoiser.h"

/* A filtered pixel depends only on the pixels this near to it. */
enum { PAIL_GUIDED_FILTER_REACH = 36 };

/* Black reflects nothing by which to divide. */
#define PAIL_LEAST_ALBEDO 0.02f

/* Light may differ by about the square root of this many variances. A pixel filter makes neighbours' noise
 * alike, and so hides much of it from the estimate. */
#define PAIL_TOLERANCE_OF_MEANS 20.0f
#define PAIL_TOLERANCE_AFTER_PIXEL_FILTER 64.0f

/* Filters the picture's colours in place, to the same bits on any number of threads. A pixel with no normal
 * shows no surface, and stays as it is. */
void pail_guided_filter(const PailNoisyPicture *picture, float noise_tolerance, int threads);

/* ---- Kernels. A channel holds one number for each pixel, and points at the first within its margins. */

typedef struct {
    float *rgb[3];
    float *variance; /* of the sum of those */
} PailLightChannels;

typedef struct {
    int width, height;
    int pitch; /* floats from one row to the next */
    float *albedo[3], *normal[3];
    float *nearness; /* 1 / depth, which is linear across the picture of a plane */
    float *slope;    /* its change from one pixel to the next */
    float noise_tolerance;
} PailGuideChannels;

/* Each does one row. */
typedef struct {
    /* Fills in the slope, and the variance that each pixel suggests by itself. */
    void (*measure)(const PailGuideChannels *guides, const PailLightChannels *light, int y);
    void (*pool_variance)(const PailGuideChannels *guides, const float *from, float *to, int y);
    void (*smooth)(const PailGuideChannels *guides, const PailLightChannels *from,
                   const PailLightChannels *to, int step, int y);
} PailGuidedFilterKernels;

PAIL_KERNEL_DECLARE(const PailGuidedFilterKernels, pail_guided_filter_kernels);
