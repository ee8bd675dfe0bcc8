/* Turns a shader's query into rays: a cone of directions from each point, starting clear of its surface. */
#pragma once

#include "base/cpu.h"
#include "shading/rays.h"
#include "trace/sampler.h"
#include "trace/tracer.h"

/* The surface that rays leave, as channels. The normals may have any length, and lie on either side. */
typedef struct {
    const float *point, *face_normal, *smooth_normal;
    float *tolerance; /* an origin this near to its point counts as on the surface */
    float *shift;     /* three channels, added to such an origin */
    float *offset; /* it then moves this far along the face's normal, on the side toward which the ray goes */
    float *min_distance; /* nothing is hit nearer than this */
} PailFanSurface;

/* Eight points' worth of what stays the same from sample to sample. */
typedef struct PailFanVector PailFanVector;

typedef struct {
    const PailRayQuery *query;
    PailSampler sampler;
    int span; /* the points that cast rays, padded */
    int sample_count;
    /* Samples past `sample_count` go the same ways again, at other times. With no rounds, aim() leaves the
     * rays' times alone. */
    int round_count;
    PailTimeSlice slice; /* over which they spread */
    PailFanVector *vectors;
    int32_t *valid; /* running, and made of finite numbers */
} PailFan;

typedef struct {
    /* Fills in `vectors` and `valid`. */
    void (*open)(PailFan *fan, const PailFanSurface *surface, PailArena *scratch);
    /* Aims the first `span` rays. Marks in `below_face` the rays that the face and the smooth normal put on
     * different sides. */
    void (*aim)(const PailFan *fan, int sample, const PailRayBatch *rays, int32_t *below_face);
} PailFanKernels;

PAIL_KERNEL_DECLARE(const PailFanKernels, pail_fan_kernels);
