/* Turns resolved samples into pixels.
 *
 * A sample is weighted at the centre of its cell, so every pixel has the same table of weights, and a
 * separable filter runs in two passes. Each pixel adds its samples in one fixed order. */
#pragma once

#include "base/arena.h"
#include "base/cpu.h"
#include "hider/film.h"
#include "scene/frame.h"

typedef struct {
    int samples; /* in a pixel */
    int apron;   /* cells read beyond each side of a pixel */
    int taps;    /* samples + 2 * apron */
    float *weights;
} PailFilterAxis;

typedef struct {
    const PailOptions *options;
    PailFilterAxis x, y;
    float *table; /* y.taps rows of x.taps, in place of the axes' weights, if the filter is not separable */
    float total;
} PailFilter;

PailFilter *pail_filter_new(const PailOptions *options);
/* Reads the same cells as `like`, and gives each pixel the mean of its own. */
PailFilter *pail_filter_new_box(const PailFilter *like);
void pail_filter_free(PailFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailFilter, pail_filter_free)

/* Writes the frame's channels for `bucket`, whose footprint `film` covers. */
void pail_filter_apply(const PailFilter *filter, const PailFilm *film, PailRect bucket, PailArena *scratch,
                       float *pixels);

/* For a picture of such means: the weights of the pixels 0 to pail_filter_reach() away, which together have
 * about the effect of the filter. To be freed. */
int pail_filter_reach(float width);
float *pail_filter_pixel_weights(PailFilterKind kind, float width);

/* One or two rows of `count` pixels. The arrays of vectors are padded to multiples of eight. */
typedef struct {
    const PailFloat4 *cells; /* the first pixel's first tap */
    int stride, count;
    bool has_second;
    PailWide *sums;   /* scratch, for each column of cells */
    PailWide *pixels; /* each with the one below it */
} PailFilterRows;

typedef struct {
    void (*rows)(const PailFilter *filter, const PailFilterRows *rows);
} PailFilterKernels;

PAIL_KERNEL_DECLARE(const PailFilterKernels, pail_filter_kernels);
