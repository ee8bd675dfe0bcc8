/* What formats with polygons of any size leave to their reader. */
#pragma once

#include "model/model.h"

G_BEGIN_DECLS

/* A normal for each corner. Corners with one key share the mean of their faces'; with a key of 0, a corner
 * has its own face's. */
float *import_part_make_normals(ImportModel *model, const ImportPart *part, const uint64_t *keys);

/* The renderer would take a twisted quadrilateral for a curved patch. Larger polygons it cuts up itself. */
void import_part_split_quadrilaterals(ImportModel *model, ImportPart *part);

G_END_DECLS
