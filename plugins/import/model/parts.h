/* Puts the parts that a reader has made in order. */
#pragma once

#include "model/model.h"

G_BEGIN_DECLS

static inline size_t import_face_size(const ImportPart *part, size_t face)
{
    return part->face_sizes ? part->face_sizes[face] : (size_t)part->shape;
}

/* Gives the part one corner for each vertex, in order. */
void import_part_count_corners(ImportModel *model, ImportPart *part);

/* Takes `vertex_count` positions, and moves the part's origin among them so that floats can hold them. */
void import_part_set_positions(ImportModel *model, ImportPart *part, const ImportVector *positions);

/* Makes the corners of equal vertices share one, so that their faces can share shading. */
void import_part_weld(ImportModel *model, ImportPart *part);

/* What the writer relies on: positions are finite and near the origin, normals are directions, and each
 * vertex is used. Other faces and vertices go. */
void import_part_finish(ImportModel *model, ImportPart *part);

G_END_DECLS
