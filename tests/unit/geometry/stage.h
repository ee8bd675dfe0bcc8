/* A camera and one primitive, and all the grids that it dices to. */
#pragma once

#include "geometry/piece.h"

typedef struct {
    PailCamera camera;
    PailAttributes attributes;
    PailShape shape;
    PailValue primvars[8];
    PailPose poses[2];
    PailPrimitive primitive;
    bool for_rays;

    char *folders[2];
    PailDicer *dicer;
    PailDiagnostics *diagnostics;
    GString *messages;
    GPtrArray *pieces; /* parents before their children */
    GPtrArray *grids;
    int points, faces;
    int faces_culled; /* in pieces that claim to face away */
} Stage;

/* A 200 by 200 view, of 250 pixels to the unit at a depth of 1. The shape is turned at random, 6 units away.
 */
Stage *stage_new(PailShapeKind kind);
void stage_free(Stage *stage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stage, stage_free)

/* "P" and "Pw" become the position. */
const PailValue *stage_add(Stage *stage, const char *name, PailClass storage, PailType type, int count,
                           const float *floats);

/* Refines to the end, and checks that every bound, and every claim to face away, holds for all below it. */
void stage_dice(Stage *stage);

/* The same in steps, for pieces that are made by hand. */
void stage_start(Stage *stage);

/* One shading point, with points and directions in object space. */
typedef struct {
    PailVec3 P, N, dPdu, dPdv;
    float u, v, s, t;
    PailVec3 value; /* of the primvar "value", if there is one */
} StagePoint;

/* All points of all grids. The caller frees them. */
StagePoint *stage_points(const Stage *stage);

/* The edges of micropolygons that no other micropolygon has, bit for bit, in the opposite direction. */
int stage_open_edges(const Stage *stage);

/* In camera space. */
double stage_area(const Stage *stage);

#define assert_near(a, b, tolerance)                                                                         \
    g_assert_cmpfloat(pail_vec3_length(pail_vec3_sub((a), (b))), <=, (tolerance))
