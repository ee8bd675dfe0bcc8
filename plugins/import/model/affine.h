/* Transforms in double precision, which a model far from the origin needs. As in RenderMan, points are rows.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef struct {
    double x, y, z;
} ImportVector;

typedef struct {
    double m[4][3]; /* three axes and the origin */
} ImportAffine;

/* Applied from last to first. The rotation is a quaternion, with w last. */
typedef struct {
    double translation[3], rotation[4], scale[3];
} ImportTrs;

static const ImportAffine IMPORT_AFFINE_IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};
static const ImportTrs IMPORT_TRS_IDENTITY = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};

ImportAffine import_affine_of_trs(const ImportTrs *trs);
ImportAffine import_affine_translation(ImportVector offset);
ImportAffine import_affine_multiply(const ImportAffine *first, const ImportAffine *second);
double import_affine_determinant(const ImportAffine *affine);
/* The determinant must not be 0. */
ImportAffine import_affine_inverse(const ImportAffine *affine);

ImportVector import_affine_vector(const ImportAffine *affine, ImportVector vector);
ImportVector import_affine_point(const ImportAffine *affine, ImportVector point);
/* Not of unit length. */
ImportVector import_affine_normal(const ImportAffine *affine, ImportVector normal);

G_END_DECLS
