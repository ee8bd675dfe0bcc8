/* Affine maps in double precision. A matrix that is composed or inverted here is rounded only once, so its
 * error does not grow with the distance between the spaces that it passes through. */
#pragma once

#include "base/matrix.h"

typedef struct {
    double x, y, z;
} PailDouble3;

/* The images of the three axes, and then of the origin. */
typedef struct {
    PailDouble3 rows[4];
} PailAffine;

static inline PailDouble3 pail_double3(PailVec3 a)
{
    return (PailDouble3){a.x, a.y, a.z};
}

static inline PailVec3 pail_double3_round(PailDouble3 a)
{
    return pail_vec3((float)a.x, (float)a.y, (float)a.z);
}

/* a + k b */
static inline PailDouble3 pail_double3_add(PailDouble3 a, double k, PailDouble3 b)
{
    return (PailDouble3){a.x + k * b.x, a.y + k * b.y, a.z + k * b.z};
}

static inline double pail_double3_dot(PailDouble3 a, PailDouble3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline PailDouble3 pail_double3_cross(PailDouble3 a, PailDouble3 b)
{
    return (PailDouble3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline PailAffine pail_affine(const PailMatrix *matrix)
{
    PailAffine affine;
    for (int i = 0; i < 4; i++)
        affine.rows[i] = pail_double3(pail_vec3_load(matrix->m[i]));
    return affine;
}

static inline PailMatrix pail_affine_round(const PailAffine *affine)
{
    PailMatrix matrix = PAIL_MATRIX_IDENTITY;
    for (int i = 0; i < 4; i++)
        pail_vec3_set(matrix.m[i], 1, 0, pail_double3_round(affine->rows[i]));
    return matrix;
}

static inline PailDouble3 pail_affine_vector(const PailAffine *a, PailDouble3 v)
{
    PailDouble3 x = {v.x * a->rows[0].x, v.x * a->rows[0].y, v.x * a->rows[0].z};
    return pail_double3_add(pail_double3_add(x, v.y, a->rows[1]), v.z, a->rows[2]);
}

static inline PailDouble3 pail_affine_point(const PailAffine *a, PailDouble3 p)
{
    return pail_double3_add(pail_affine_vector(a, p), 1, a->rows[3]);
}

static inline PailAffine pail_affine_multiply(const PailAffine *first, const PailAffine *second)
{
    return (PailAffine){
        {pail_affine_vector(second, first->rows[0]), pail_affine_vector(second, first->rows[1]),
         pail_affine_vector(second, first->rows[2]), pail_affine_point(second, first->rows[3])}};
}

/* Not finite if `a` is singular. */
static inline PailAffine pail_affine_invert(const PailAffine *a)
{
    PailDouble3 x = pail_double3_cross(a->rows[1], a->rows[2]),
                y = pail_double3_cross(a->rows[2], a->rows[0]),
                z = pail_double3_cross(a->rows[0], a->rows[1]);
    double k = 1 / pail_double3_dot(a->rows[0], x);
    PailAffine inverse = {
        {{k * x.x, k * y.x, k * z.x}, {k * x.y, k * y.y, k * z.y}, {k * x.z, k * y.z, k * z.z}}};
    inverse.rows[3] = pail_double3_add((PailDouble3){0}, -1, pail_affine_vector(&inverse, a->rows[3]));
    return inverse;
}
