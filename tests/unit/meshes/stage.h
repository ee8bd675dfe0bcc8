/* A primitive before a camera, diced to the end. The image is 200 pixels square. An orthographic camera has
 * 100 pixels to the unit, and a perspective one has that at a depth of 1. */
#pragma once

#include "geometry/piece.h"

typedef struct Stage Stage;

struct Stage {
    PailCamera camera;
    PailAttributes attributes;
    PailValue primvars[8];
    PailShape shape;
    PailPose poses[2];
    PailPrimitive primitive;
    bool for_rays;
    void (*check)(Stage *stage, const PailGrid *grid); /* called for each grid; may be NULL */

    /* What dicing found. */
    int grid_count, point_count, face_count;
    double area;
    double open_length; /* of the edges that do not meet another, bit for bit, in the last pose */
    PailBound bound;
    int warning_count, error_count;
};

void stage_init(Stage *stage, PailShapeKind kind, bool perspective);

/* The first primvar of a shape with control points is "P". */
PailValue *stage_add_primvar(Stage *stage, const char *name, PailClass storage, PailType type, int count,
                             const float *floats);

/* Adds a second pose. */
void stage_move(Stage *stage, PailMatrix object_to_camera);

/* Also asserts what holds for any grid: its limits, its pieces' bounds and the side that its faces turn to.
 */
void stage_dice(Stage *stage);

/* A variable or a primvar of up to three channels. */
typedef struct {
    float channels[3 * PAIL_GRID_MAX_POINTS];
} Channels;

Channels grid_variable(const PailGrid *grid, PailGridVariable which);
Channels grid_primvar(const PailGrid *grid, const PailValue *primvar);

/* Du(P) or Dv(P). */
Channels grid_tangents(const PailGrid *grid, int axis);

#define assert_near_vector(a, b, tolerance)                                                                  \
    g_assert_cmpfloat(pail_vec3_length(pail_vec3_sub((a), (b))), <=, (tolerance))
