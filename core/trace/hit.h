/* The surface where a ray hit it: its place, its normal, and any variable, all interpolated from the grid
 * that the triangle came from. No shader runs.
 *
 * As for the camera, values are those at shutter open. */
#pragma once

#include "trace/affine.h"
#include "trace/tracer.h"

/* A place on a triangle, or in its plane; or one on a strand. */
typedef struct {
    const PailRayInstance *instance;
    PailRayMesh *mesh;
    PailRayGrid *grid; /* NULL on a strand */
    int32_t triangle;  /* or chord */
    union {
        uint16_t points[3]; /* of the grid */
        struct {
            PailVec3 facing;  /* of a strand: its unit normal, toward the ray that hit it */
            PailVec3 tangent; /* by the parameter of its segment */
        };
    };
    float u, v; /* the weights of the second and the third point; or from 0 to 1 across and along the chord */
} PailSurfacePoint;

typedef struct {
    PailSurfacePoint point;
    PailVec3 position; /* on the triangle, to within the rounding of its own coordinates */
    PailVec3 normal;   /* the triangle's, of unit length, on the side of Ng */
    /* How far along the normal a ray must start from `position` not to meet the triangle, leaving aside the
     * rounding of the ray's own origin. */
    float error;
    /* At the ray's time: how far the position has moved, and the normal. */
    PailVec3 motion, moved_normal;
} PailHitGeometry;

PailHitGeometry pail_hit_geometry(const PailRayBatch *batch, int ray, const PailRayHit *hit);

/* A triangle in the rays' space. */
typedef struct {
    PailDouble3 corner, edges[2];
    PailDouble3 normal; /* of unit length, or zero */
    double error;
} PailPlacedTriangle;

/* Neighbouring rays mostly hit the same triangle, which is then placed once. It starts as all zeros. */
typedef struct {
    PailSurfacePoint point;
    PailPlacedTriangle placed;
} PailLastTriangle;

PailHitGeometry pail_hit_geometry_after(PailLastTriangle *last, const PailRayBatch *batch, int ray,
                                        const PailRayHit *hit);

/* Each writes as many floats as the value has, `stride` apart. A variable is that of the undisplaced surface;
 * ask for neither du nor dv, which belong to the ray. */
void pail_surface_point_variable(const PailSurfacePoint *point, PailGridVariable which, float *values,
                                 int stride);
/* `primvar` is one of the shape that was hit. */
void pail_surface_point_primvar(const PailSurfacePoint *point, const PailValue *primvar, float *values,
                                int stride);

/* Zero on a surface that is not displaced. */
PailVec3 pail_surface_point_displacement(const PailSurfacePoint *point);

/* The place in the triangle's undisplaced plane that is nearest to `offset` from the point. */
PailSurfacePoint pail_surface_point_move(const PailSurfacePoint *point, PailVec3 offset);

#define PAIL_ORIGIN_ROUNDING 1.5e-6f

/* What rounding the origin of a ray may move it by, on its way to any mesh. */
static inline float pail_origin_error(PailVec3 origin)
{
    return PAIL_ORIGIN_ROUNDING * pail_max(pail_max(fabsf(origin.x), fabsf(origin.y)), fabsf(origin.z));
}
