/* A bound in two registers, for the loops that bound every face or particle. The fourth lane is spare. */
#pragma once

#include "base/bound.h"
#include "base/float4.h"

typedef struct {
    PailFloat4 low, high;
} PailBox;

#define PAIL_BOX_EMPTY ((PailBox){pail_float4(INFINITY), pail_float4(-INFINITY)})

/* A NaN in `point` leaves the box as it is. */
PAIL_INLINE PailBox pail_box_add(PailBox box, PailFloat4 point)
{
    return (PailBox){pail_float4_min(point, box.low), pail_float4_max(point, box.high)};
}

PAIL_INLINE PailBox pail_box_union(PailBox a, PailBox b)
{
    return (PailBox){pail_float4_min(b.low, a.low), pail_float4_max(b.high, a.high)};
}

PAIL_INLINE PailFloat4 pail_box_point(PailVec3 point)
{
    return (PailFloat4){point.x, point.y, point.z, 0};
}

PAIL_INLINE PailVec3 pail_box_vector(PailFloat4 point)
{
    return pail_vec3(point[0], point[1], point[2]);
}

PAIL_INLINE PailBound pail_box_bound(PailBox box)
{
    return (PailBound){pail_box_vector(box.low), pail_box_vector(box.high)};
}

PAIL_INLINE PailBox pail_box_from_bound(PailBound bound)
{
    return (PailBox){pail_box_point(bound.min), pail_box_point(bound.max)};
}

/* A point times a matrix. In x, y and z it has the bits of pail_matrix_point() if the matrix is affine. */
PAIL_INLINE PailFloat4 pail_box_transform_point(PailFloat4 point, const PailMatrix *matrix)
{
    return pail_float4_load(matrix->m[0]) * point[0] + pail_float4_load(matrix->m[1]) * point[1] +
           pail_float4_load(matrix->m[2]) * point[2] + pail_float4_load(matrix->m[3]);
}

/* For an affine matrix. It adds in the same order as that, so no point of the box is rounded out of it. */
PAIL_INLINE PailBox pail_box_transform(PailBox box, const PailMatrix *matrix)
{
    PailBox sum = {0};
    for (int axis = 0; axis < 3; axis++) {
        PailFloat4 row = pail_float4_load(matrix->m[axis]);
        sum.low += pail_float4_min(row * box.low[axis], row * box.high[axis]);
        sum.high += pail_float4_max(row * box.low[axis], row * box.high[axis]);
    }
    return (PailBox){sum.low + pail_float4_load(matrix->m[3]), sum.high + pail_float4_load(matrix->m[3])};
}
