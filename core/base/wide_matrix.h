/* One matrix applied to eight vectors. */
#pragma once

#include "base/matrix.h"
#include "base/wide3.h"

PAIL_INLINE PailWide3 pail_matrix_vectors(const PailMatrix *matrix, PailWide3 v)
{
    const float(*m)[4] = matrix->m;
    return (PailWide3){v.x * m[0][0] + v.y * m[1][0] + v.z * m[2][0],
                       v.x * m[0][1] + v.y * m[1][1] + v.z * m[2][1],
                       v.x * m[0][2] + v.y * m[1][2] + v.z * m[2][2]};
}
