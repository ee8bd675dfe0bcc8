/* Curves without normals, as rays meet them: each segment is followed by a few chords, and no grid is kept.
 * Values come from the curves themselves. All is in mesh space.
 *
 * A strand is cut off square at its ends, is met once at a joint, and lets out the rays that start within it.
 */
#pragma once

#include "geometry/curve_set.h"
#include "trace/chord_bvh.h"

/* Which part of which segment a chord follows. `count` is 0 at the last vertex of a strand. */
typedef struct {
    int32_t segment;
    uint16_t index, count;
} PailChordSpan;

typedef struct {
    PailChordMesh mesh;
    PailCurveSet set;
    PailChordSpan *spans; /* one for each vertex */
    float stray;          /* the farthest that a chord is from its curve; 0 if they are displaced */
    size_t bytes;
} PailStrands;

static inline bool pail_shape_has_strands(const PailShape *shape)
{
    return shape->kind == PAIL_SHAPE_CURVES && !pail_shape_primvar(shape, "N", 3);
}

/* The dicer and the primitive outlive them. */
PailStrands *pail_strands_new(const PailDicer *dicer, const PailPrimitive *primitive);
void pail_strands_free(PailStrands *strands);

/* Moves the vertices as `displace` moves the points of grids along the strands. It returns false to stop. */
void pail_strands_displace(PailStrands *strands, const PailDicer *dicer,
                           bool (*displace)(void *user, PailGrid *grid), void *user);

/* NULL if there is no chord. */
PailChordBvh *pail_strands_bvh_new(const PailStrands *strands);

/* Of one side of their ribbons, at shutter open. */
double pail_strands_area(const PailStrands *strands);

PailFloat4 pail_strands_vertex(const PailStrands *strands, int vertex, float time);

/* The parameter of its segment at a place along a chord. */
static inline float pail_chord_parameter(const PailChordSpan *span, float place)
{
    return ((float)span->index + place) / (float)span->count;
}

static inline PailFloat4 pail_curve_segment_point(const PailCurveSegment *segment, float t)
{
    const PailFloat4 *controls = segment->controls;
    float s = 1 - t;
    return (controls[0] * s + controls[1] * (3 * t)) * (s * s) +
           (controls[2] * (3 * s) + controls[3] * t) * (t * t);
}

/* As in a grid, a trace of the whole segment gives a direction where control points coincide. */
static inline PailFloat4 pail_curve_segment_tangent(const PailCurveSegment *segment, float t)
{
    const PailFloat4 *controls = segment->controls;
    const float trace = 1e-3f, s = 1 - t;
    PailFloat4 slope = (controls[1] - controls[0]) * (s * s) + (controls[2] - controls[1]) * (2 * s * t) +
                       (controls[3] - controls[2]) * (t * t);
    return slope * (3 * (1 - trace)) + (controls[3] - controls[0]) * trace;
}

/* One component of a primvar, in object space. */
float pail_strands_primvar(const PailStrands *strands, int chord, float place, const PailValue *primvar,
                           int component);
