#include "model/affine.h"

#include <math.h>

ImportAffine import_affine_of_trs(const ImportTrs *trs)
{
    double x = trs->rotation[0], y = trs->rotation[1], z = trs->rotation[2], w = trs->rotation[3];
    /* Dividing by the norm serves quaternions that were rounded or interpolated. */
    double norm = x * x + y * y + z * z + w * w, k = norm > 0 ? 2 / norm : 0;
    ImportAffine affine = {{{1 - k * (y * y + z * z), k * (x * y + z * w), k * (x * z - y * w)},
                            {k * (x * y - z * w), 1 - k * (x * x + z * z), k * (y * z + x * w)},
                            {k * (x * z + y * w), k * (y * z - x * w), 1 - k * (x * x + y * y)},
                            {trs->translation[0], trs->translation[1], trs->translation[2]}}};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            affine.m[row][column] *= trs->scale[row];
    return affine;
}

ImportAffine import_affine_translation(ImportVector offset)
{
    return (ImportAffine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {offset.x, offset.y, offset.z}}};
}

ImportAffine import_affine_multiply(const ImportAffine *first, const ImportAffine *second)
{
    ImportAffine product;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 3; j++)
            product.m[i][j] = first->m[i][0] * second->m[0][j] + first->m[i][1] * second->m[1][j] +
                              first->m[i][2] * second->m[2][j] + (i == 3 ? second->m[3][j] : 0);
    return product;
}

static ImportAffine cofactors(const ImportAffine *a)
{
    ImportAffine result = {0};
    for (int i = 0; i < 3; i++) {
        const double *p = a->m[(i + 1) % 3], *q = a->m[(i + 2) % 3];
        for (int j = 0; j < 3; j++)
            result.m[i][j] = p[(j + 1) % 3] * q[(j + 2) % 3] - p[(j + 2) % 3] * q[(j + 1) % 3];
    }
    return result;
}

double import_affine_determinant(const ImportAffine *affine)
{
    ImportAffine cofactor = cofactors(affine);
    return affine->m[0][0] * cofactor.m[0][0] + affine->m[0][1] * cofactor.m[0][1] +
           affine->m[0][2] * cofactor.m[0][2];
}

ImportAffine import_affine_inverse(const ImportAffine *affine)
{
    double determinant = import_affine_determinant(affine);
    ImportAffine cofactor = cofactors(affine), inverse = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            inverse.m[row][column] = cofactor.m[column][row] / determinant;
            inverse.m[3][column] -= affine->m[3][row] * inverse.m[row][column];
        }
    }
    return inverse;
}

ImportVector import_affine_vector(const ImportAffine *affine, ImportVector vector)
{
    const double(*m)[3] = affine->m;
    return (ImportVector){vector.x * m[0][0] + vector.y * m[1][0] + vector.z * m[2][0],
                          vector.x * m[0][1] + vector.y * m[1][1] + vector.z * m[2][1],
                          vector.x * m[0][2] + vector.y * m[1][2] + vector.z * m[2][2]};
}

ImportVector import_affine_point(const ImportAffine *affine, ImportVector point)
{
    ImportVector turned = import_affine_vector(affine, point);
    return (ImportVector){turned.x + affine->m[3][0], turned.y + affine->m[3][1], turned.z + affine->m[3][2]};
}

ImportVector import_affine_normal(const ImportAffine *affine, ImportVector normal)
{
    ImportAffine cofactor = cofactors(affine);
    double side = copysign(1, import_affine_determinant(affine));
    return import_affine_vector(&cofactor, (ImportVector){side * normal.x, side * normal.y, side * normal.z});
}
