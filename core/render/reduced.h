/* A frame at a fraction of its resolution, and its pixels. */
#pragma once

#include "render/schedule.h"

typedef struct {
    PailFrame frame; /* a shallow copy of the whole one */
    int factor;
    float *pixels; /* of its crop */
} PailReduced;

/* For about that many pixels, within what is worth looking at and what can be quick. */
int pail_reduced_factor(const PailFrame *whole, double pixels);

/* `seconds_per_pixel` is 0 if it is not known. */
double pail_reduced_pixels_within(double seconds, double seconds_per_pixel);

/* `reduced` is zeroed, or has been set before. */
void pail_reduced_set(PailReduced *reduced, const PailFrame *whole, int factor);
void pail_reduced_clear(PailReduced *reduced);

/* One that renders its frame into its pixels. */
PailPass pail_reduced_pass(PailReduced *reduced);

/* Where a pixel of the whole frame falls among the reduced ones along one axis, from the crop's corner. */
typedef struct {
    int first, second;
    float blend;
} PailLinearTaps;

static inline PailLinearTaps pail_reduced_locate(int pixel, int factor, int start, int end)
{
    float position = pail_clamp(((float)pixel + 0.5f) / (float)factor - 0.5f, start, end - 1) - start;
    int first = (int)position;
    return (PailLinearTaps){first, MIN(first + 1, end - start - 1), position - first};
}

/* As in PailBandPainter. */
void pail_reduced_enlarge(void *reduced, PailRect band, float *pixels);
