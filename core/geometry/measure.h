/* The dicer's measurements of surfaces, eight points at a time. */
#pragma once

#include "base/cpu.h"
#include "geometry/dicer.h"

/* A region is measured on a small lattice of probes. The stride leaves room to read past the last. */
enum { PAIL_PROBE_SIDE = 5, PAIL_PROBE_COUNT = 25, PAIL_PROBE_STRIDE = 40 };

/* For each axis and each line of probes along it, the steps that the line needs. They depend on that line
 * alone, and not on its direction. */
typedef struct {
    float for_length[2][PAIL_PROBE_SIDE];
    float for_shape[2][PAIL_PROBE_SIDE];
} PailMeasures;

typedef struct {
    /* The padding of `probes` must be set. */
    void (*measure)(const PailDicer *dicer, PailRate rate, const float *probes, PailMeasures *measures);
    /* From planes of points and then of tangents, the parameter step that spans a micropolygon, at most 1. */
    void (*ideal_steps)(const PailDicer *dicer, PailRate rate, const float *planes, int stride, float *steps);
    /* From planes of points, dPdu and dPdv: how many times longer the steps may be, because shear leaves the
     * micropolygons with so little area. */
    void (*slack)(const PailDicer *dicer, const float *planes, int stride, float *slack);
    /* From planes of dPdu and then of dPdv, their cross product times `scale` at unit length, and its
     * squared length. Returns one at or below which a normal has no direction to speak of; or -1 if
     * there is none so short. */
    float (*normals)(const float *tangents, int stride, float scale, float *normals, float *squares);
} PailMeasureKernels;

PAIL_KERNEL_DECLARE(const PailMeasureKernels, pail_measure_kernels);
