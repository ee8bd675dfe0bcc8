/* The entry points of each kind of geometry: pail_primitive_bound() and pail_piece_new() for that kind. */
#pragma once

#include "geometry/class.h"

PailBound pail_quadric_bound(PailShapeCache *shapes, const PailPrimitive *primitive);
PailPiece *pail_quadric_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch);

/* Patch meshes and NURBS. */
PailBound pail_patches_bound(PailShapeCache *shapes, const PailPrimitive *primitive);
PailPiece *pail_patches_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch);

PailBound pail_subdivision_bound(PailShapeCache *shapes, const PailPrimitive *primitive);
PailPiece *pail_subdivision_piece_new(const PailDicer *dicer, const PailPrimitive *primitive,
                                      PailArena *scratch);

PailBound pail_polygons_bound(PailShapeCache *shapes, const PailPrimitive *primitive);
PailPiece *pail_polygons_piece_new(const PailDicer *dicer, const PailPrimitive *primitive,
                                   PailArena *scratch);

PailBound pail_curves_bound(PailShapeCache *shapes, const PailPrimitive *primitive);
PailPiece *pail_curves_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch);

PailBound pail_points_bound(PailShapeCache *shapes, const PailPrimitive *primitive);
PailPiece *pail_points_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch);

PailBound pail_blobby_bound(PailShapeCache *shapes, const PailPrimitive *primitive);
PailPiece *pail_blobby_piece_new(const PailDicer *dicer, const PailPrimitive *primitive, PailArena *scratch);
