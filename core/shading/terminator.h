/* Rays that a smooth normal lets out, but that start below their own face.
 *
 * On the convex side of a mesh such a ray runs within it for a while, and may leave through it unhindered, or
 * the terminator would follow the facets. On the concave side it has passed through the wall instead. There
 * it is put back above its face and skims it, so that it meets the next one. */
#pragma once

#include "trace/tracer.h"

typedef struct {
    const PailPrimitive *primitive;
    PailVec3 normal; /* of unit length, on the side that the ray stands for */
    float offset;    /* of the ray's origin, below it */
    float width;     /* of the ray */
} PailOwnFace;

/* Changes the rays that are `below`, each of which has its face. A ray leaves only through a face whose
 * cosine with its own is above `least_cosine`. Within pail_tracer_begin(). */
void pail_rays_pass_terminator(PailTracer *tracer, const PailRayBatch *batch, const int32_t *below,
                               const PailOwnFace *faces, PailRayKind kind, float least_cosine);

/* The least cosine between a face and another that is part of the same gentle curve. */
#define PAIL_SAME_CURVE 0.25f
