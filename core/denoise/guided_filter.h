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

/* Filters the picture's colours in place, to the same bits on any number of threads. A pixel with no normal
 * shows no surface, and stays as it is. */
void pail_guided_filter(const PailNoisyPicture *picture, int threads);

/* ---- Kernels. A plane holds one number for each pixel, and points at the first within its margins. */

typedef struct {
    float *rgb[3];
    float *variance; /* of the sum of those */
} PailLightPlanes;

typedef struct {
    int width, height;
    int pitch; /* floats from one row to the next */
    float *albedo[3], *normal[3];
    float *nearness; /* 1 / depth, which is linear across the picture of a plane */
    float *slope;    /* its change from one pixel to the next */
} PailGuidePlanes;

/* Each does one row. */
typedef struct {
    /* Fills in the slope, and the variance that each pixel suggests by itself. */
    void (*measure)(const PailGuidePlanes *guides, const PailLightPlanes *light, int y);
    void (*pool_variance)(const PailGuidePlanes *guides, const float *from, float *to, int y);
    void (*smooth)(const PailGuidePlanes *guides, const PailLightPlanes *from, const PailLightPlanes *to,
                   int step, int y);
} PailGuidedFilterKernels;

PAIL_KERNEL_DECLARE(const PailGuidedFilterKernels, pail_guided_filter_kernels);
