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

/* Points of a surface and its tangents there, as three channels each. */
typedef struct {
    const float *P, *dPdu, *dPdv;
    int stride;
} PailSurfaceChannels;

/* What evaluating a net for `parts` wrote to `channels`. The parts that it left out are NULL. */
static inline PailSurfaceChannels pail_surface_channels(const float *channels, int parts, int stride)
{
    const float *found[3] = {0};
    for (int part = 0; part < 3; part++) {
        if (parts & 1 << part) {
            found[part] = channels;
            channels += 3 * stride;
        }
    }
    return (PailSurfaceChannels){found[0], found[1], found[2], stride};
}

typedef struct {
    /* The padding of `probes` must be set. */
    void (*measure)(const PailDicer *dicer, PailRate rate, const float *probes, PailMeasures *measures);
    /* The step of the parameter along `axis` that spans a micropolygon, at most 1. `slack` may be NULL. */
    void (*ideal_steps)(const PailDicer *dicer, PailRate rate, PailSurfaceChannels points, int axis,
                        const float *slack, float *steps);
    /* How many times longer the steps may be, because shear leaves the micropolygons with so little area. */
    void (*slack)(const PailDicer *dicer, PailSurfaceChannels points, float *slack);
    /* The tangents' cross product times `scale` at unit length, and its squared length. Returns one at or
     * below which a normal has no direction to speak of; or -1 if there is none so short. */
    float (*normals)(PailSurfaceChannels points, float scale, float *normals, float *squares);
} PailMeasureKernels;

PAIL_KERNEL_DECLARE(const PailMeasureKernels, pail_measure_kernels);
