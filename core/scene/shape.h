/* A shape as the scene gave it, in object space, with its counts and indices checked and
 * every number finite. Instances share shapes. */
#pragma once

#include "base/arena.h"
#include "base/bound.h"
#include "base/value.h"

#include <stdint.h>

typedef enum {
    PAIL_SHAPE_SPHERE,
    PAIL_SHAPE_CONE,
    PAIL_SHAPE_CYLINDER,
    PAIL_SHAPE_HYPERBOLOID,
    PAIL_SHAPE_PARABOLOID,
    PAIL_SHAPE_DISK,
    PAIL_SHAPE_TORUS,
    PAIL_SHAPE_POLYGONS, /* all four polygon requests */
    PAIL_SHAPE_PATCHES,  /* Patch and PatchMesh */
    PAIL_SHAPE_NURBS,
    PAIL_SHAPE_SUBDIVISION,
    PAIL_SHAPE_POINTS,
    PAIL_SHAPE_CURVES,
    PAIL_SHAPE_BLOBBY,
    PAIL_SHAPE_PROCEDURAL,
} PailShapeKind;

typedef struct {
    PailMatrix matrix;
    int step;
} PailBasis;

typedef struct {
    int face_count;
    const int *loop_counts; /* for each face; NULL for convex faces of one loop */
    int loop_count;
    const int *vertex_counts; /* for each loop */
    int index_count;
    const int *indices;
    bool single; /* Polygon or GeneralPolygon */
} PailPolygons;

typedef struct {
    bool cubic;
    int counts[2]; /* control points along u and v */
    bool periodic[2];
    PailBasis bases[2];
} PailPatches;

typedef struct {
    int order, count;
    const float *knots; /* order + count */
    float min, max;     /* within the knots */
} PailKnots;

typedef struct {
    PailKnots knots;
    const float *u, *v, *w;
} PailTrimCurve;

typedef struct {
    PailKnots knots[2];
    int loop_count;
    const int *curve_counts; /* for each loop */
    const PailTrimCurve *curves;
    bool keep_outside; /* Attribute "trimcurve" "sense" "outside" */
} PailNurbs;

typedef struct {
    const char *name;
    const int *integers;
    int integer_count;
    const float *floats;
    int float_count;
} PailSubdivisionTag;

typedef struct {
    const char *scheme;
    PailPolygons faces;
    const PailSubdivisionTag *tags; /* geometry checks their contents */
    int tag_count;
} PailSubdivision;

typedef struct {
    bool cubic, periodic;
    int curve_count;
    const int *vertex_counts;
    PailBasis basis;
} PailCurves;

/* Geometry checks the code. */
typedef struct {
    int leaf_count;
    const int *code;
    int code_count;
    const float *floats;
    int float_count;
    PailValues mpoints; /* for the point primvars of the same names: a matrix from each leaf's own space */
} PailBlobby;

typedef struct PailProcedural PailProcedural;

typedef struct {
    uint64_t id; /* unique in the process, and never used again: caches are keyed by it */
    PailShapeKind kind;
    bool is_volume; /* see volume_shape.h */
    /* "P" as three floats or "Pw" as four, or NULL for quadrics and blobbies. "Pz" arrives as "P". */
    const PailValue *position;
    PailValues primvars; /* the position too */
    union {
        float quadric[7]; /* the request's arguments in their order; angles in degrees */
        PailPolygons polygons;
        PailPatches patches;
        PailNurbs nurbs;
        PailSubdivision subdivision;
        PailCurves curves;
        PailBlobby blobby;
        struct {
            PailBound bound;
            const PailProcedural *source;
        } procedural;
    };
} PailShape;

PailShape *pail_shape_new(PailArena *arena, PailShapeKind kind);

/* Whether one can deform into the other: all but their control points must be alike. */
bool pail_shapes_match(const PailShape *a, const PailShape *b);

/* The segments that `count` control points make; 0 if they make no whole number. Linear ones have no basis.
 */
int pail_segment_count(int count, const PailBasis *basis, bool periodic);

/* The type of a primitive variable that the renderer itself reads, such as "N"; NULL for any other. The class
 * is "vertex" where it can be no other. */
const PailValue *pail_standard_primvar(const char *name);

typedef enum {
    PAIL_BASIS_BEZIER,
    PAIL_BASIS_B_SPLINE,
    PAIL_BASIS_CATMULL_ROM,
    PAIL_BASIS_HERMITE,
    PAIL_BASIS_POWER
} PailBasisKind;

/* With their usual steps. */
extern const PailBasis pail_standard_bases[PAIL_BASIS_POWER + 1];

static inline int64_t pail_sum(const int *counts, int length)
{
    int64_t sum = 0;
    for (int i = 0; i < length; i++)
        sum += counts[i];
    return sum;
}
