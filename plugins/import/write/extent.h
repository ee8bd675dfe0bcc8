/* Where in the world a model lies. */
#pragma once

#include "base/bound.h"
#include "model/model.h"

typedef struct {
    double min[3], max[3];
    GArray *samples; /* of ImportVector: some of the vertices */
} ImportExtent;

/* For the present pose. */
ImportExtent import_extent_measure(const ImportModel *model);
void import_extent_clear(ImportExtent *extent);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportExtent, import_extent_clear)

void import_extent_add(ImportExtent *extent, const ImportExtent *other);

/* The RIB's world space. Its `origin` is the model's own, unless the model lies far from that. */
typedef struct {
    ImportVector origin;
    PailBound bound;
    PailVec3 centre;
    float radius; /* above 0 */
} ImportSpace;

bool import_space_choose(const ImportExtent *extent, ImportSpace *space, GError **error);

/* From the model's world to the RIB's. */
PailVec3 import_space_point(const ImportSpace *space, ImportVector point);
ImportAffine import_space_transform(const ImportSpace *space, const ImportAffine *to_world);

/* One of the node's axes in the world, at unit length, or zero if it has none. */
PailVec3 import_node_axis(const ImportNode *node, ImportVector axis);
