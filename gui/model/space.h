/* What moving lights and cameras needs beyond base/matrix.h: the matrices of renderer.h, which are arrays,
 * and the way between the world and a picture. */
#pragma once

#include <pail/renderer.h>
#include <string.h>

#include "base/bound.h"

/* a + b * scale */
static inline PailVec3 pail_vec3_add_scaled(PailVec3 a, PailVec3 b, float scale)
{
    return pail_vec3_add(a, pail_vec3_scale(b, scale));
}

static inline float pail_vec3_distance(PailVec3 a, PailVec3 b)
{
    return pail_vec3_length(pail_vec3_sub(a, b));
}

/* Less its part along the unit vector `axis`, and of unit length. */
PailVec3 pail_vec3_orthonormalize(PailVec3 a, PailVec3 axis);
/* How far `from` must turn about the unit vector `axis` to point like `to`, seen along it. */
float pail_vec3_angle_about(PailVec3 from, PailVec3 to, PailVec3 axis);

static inline PailMatrix pail_matrix_load(const float floats[16])
{
    PailMatrix matrix;
    memcpy(matrix.m, floats, sizeof matrix.m);
    return matrix;
}

static inline void pail_matrix_store(float floats[16], PailMatrix matrix)
{
    memcpy(floats, matrix.m, sizeof matrix.m);
}

/* The identity if it has no inverse. */
PailMatrix pail_matrix_load_inverse(const float floats[16]);

/* Rows 0 to 2 are the axes, and row 3 is the origin. */
static inline void pail_matrix_set_row(PailMatrix *matrix, int row, PailVec3 vector)
{
    pail_vec3_set(matrix->m[row], 1, 0, vector);
}

/* A camera that `eye`, `ahead` and `up` place in the space of another, and that has its scale and its
 * handedness. */
PailMatrix pail_matrix_look(const PailMatrix *world_to_camera, PailVec3 eye, PailVec3 ahead, PailVec3 up);

/* To four digits of `scale`, which keeps a saved file readable. */
float pail_round_to(double value, double scale);
/* An affine matrix keeps more digits, because each move builds on the last. */
PailMatrix pail_matrix_round(PailMatrix matrix);

/* Neither empty nor without an end. */
static inline bool pail_bound_is_finite(PailBound bound)
{
    return !pail_bound_is_empty(bound) && isfinite(pail_vec3_length(pail_bound_size(bound)));
}

static inline float pail_bound_diagonal(PailBound bound)
{
    return pail_vec3_length(pail_bound_size(bound));
}

/* A place in a picture: pixels of the uncropped image, and z of the camera. */
typedef struct {
    double x, y, depth;
} PailRasterPoint;

PailRasterPoint pail_world_to_raster(const PailFrameInfo *frame, PailVec3 world);
PailVec3 pail_raster_to_world(const PailFrameInfo *frame, PailRasterPoint raster);
/* In the world. Neighbouring pixels stay apart, however far the camera is from the origin. */
PailVec3 pail_raster_vector(const PailFrameInfo *frame, PailRasterPoint from, PailRasterPoint to);
/* A unit vector in the world, away from the camera. */
PailVec3 pail_raster_line_of_sight(const PailFrameInfo *frame, double x, double y);
/* In front of the camera and within the uncropped image. */
bool pail_raster_point_is_visible(const PailFrameInfo *frame, PailRasterPoint raster);
