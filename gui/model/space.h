/* The little geometry that moving lights and cameras needs. Matrices are RenderMan's: points are rows. */
#pragma once

#include <math.h>
#include <pail/renderer.h>

typedef struct {
    double x, y, z;
} PailVector;

static inline PailVector pail_vector_load(const float *floats)
{
    return (PailVector){floats[0], floats[1], floats[2]};
}

/* a + b * scale */
static inline PailVector pail_vector_along(PailVector a, PailVector b, double scale)
{
    return (PailVector){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static inline PailVector pail_vector_minus(PailVector a, PailVector b)
{
    return pail_vector_along(a, b, -1);
}

static inline PailVector pail_vector_scale(PailVector a, double scale)
{
    return pail_vector_along((PailVector){0}, a, scale);
}

static inline double pail_vector_dot(PailVector a, PailVector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline PailVector pail_vector_cross(PailVector a, PailVector b)
{
    return (PailVector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double pail_vector_length(PailVector a)
{
    return sqrt(pail_vector_dot(a, a));
}

/* Zero stays zero. */
static inline PailVector pail_vector_unit(PailVector a)
{
    double length = pail_vector_length(a);
    return length > 0 ? pail_vector_scale(a, 1 / length) : a;
}

/* Turned about the unit vector `axis`. */
PailVector pail_vector_turn(PailVector a, PailVector axis, double radians);

/* These take affine matrices. */
PailVector pail_space_point(const float matrix[16], PailVector point);
/* The point that `matrix` takes to `point`. */
PailVector pail_space_point_back(const float matrix[16], PailVector point);
PailVector pail_space_direction(const float matrix[16], PailVector direction);
PailVector pail_space_direction_back(const float matrix[16], PailVector direction);
/* Rows 0 to 2 are the axes, and row 3 is the origin. */
void pail_space_set_row(float matrix[16], int row, PailVector vector);
/* `matrix`, then back through `back`, then through `onward`. */
void pail_space_carry(const float matrix[16], const float back[16], const float onward[16], float result[16]);

/* The two in turn. `result` may be either. */
void pail_space_multiply(const float first[16], const float second[16], float result[16]);
/* The matrix of a camera that `eye`, `ahead` and `up` place in the space of another, and that has its scale
 * and its handedness. */
void pail_space_look(const float world_to_camera[16], PailVector eye, PailVector ahead, PailVector up,
                     float result[16]);
/* How far `from` must turn about the unit vector `axis` to point like `to`, seen along it. */
double pail_vector_angle_about(PailVector from, PailVector to, PailVector axis);
/* Less its part along the unit vector `axis`, and of unit length. */
PailVector pail_vector_across(PailVector a, PailVector axis);

/* To four digits of `scale`, which keeps a saved file readable. */
float pail_round_to(double value, double scale);
/* A matrix keeps more digits, because each move builds on the last. */
void pail_space_round(float matrix[16]);

/* A place in a picture: pixels of the uncropped image, and z of the camera. */
typedef struct {
    double x, y, depth;
} PailRasterPoint;

PailRasterPoint pail_space_project(const PailFrameInfo *frame, PailVector world);
PailVector pail_space_unproject(const PailFrameInfo *frame, PailRasterPoint raster);
/* In front of the camera and within the uncropped image. */
bool pail_raster_point_is_visible(const PailFrameInfo *frame, PailRasterPoint raster);
