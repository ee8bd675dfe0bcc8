/* The loops over a grid's vertices. */
#pragma once

#include "base/cpu.h"
#include "geometry/box.h"
#include "hider/view.h"

/* Three channels of `count` points, padded to whole vectors. */
typedef struct {
    const float *channels;
    int stride, count;
} PailVertexChannels;

/* Both write whole vectors of records. */
typedef struct {
    /* To x, y, depth and defocus; no depth is less than `near`. False, with no `box`, if a point is behind
     * the eye or too far aside. */
    bool (*project)(const PailView *view, PailVertexChannels points, float near, PailFloat4 *vertices,
                    PailBox *box);
    /* The fourth number of each is 1. */
    void (*interleave)(PailVertexChannels values, PailFloat4 *records);
} PailRasterKernels;

/* Products of two coordinates must stay finite. */
#define PAIL_FARTHEST_VERTEX 1e15f

PAIL_KERNEL_DECLARE(const PailRasterKernels, pail_raster_kernels);
