/* Where a model's nodes and vertices are, for the values that it holds now. */
#pragma once

#include "model/model.h"

/* Places every node in the world, and finds whether it is shown. */
void import_pose(ImportModel *model);

/* A part as a node shows it, morphed and then skinned. */
typedef struct {
    ImportVertices vertices;
    ImportAffine to_parent; /* for a skin, to the world */
    float *owned[IMPORT_ATTRIBUTE_COUNT];
} ImportPosedPart;

ImportPosedPart import_pose_part(const ImportNode *node, const ImportPart *part);
void import_posed_part_clear(ImportPosedPart *posed);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ImportPosedPart, import_posed_part_clear)

/* False if the node shows its mesh as every other such node does, at all times. */
bool import_node_deforms(const ImportNode *node);

/* How often a node shows its mesh, and the transform from the space that `to_parent` leads to. */
size_t import_node_copy_count(const ImportNode *node);
ImportAffine import_node_copy_to_world(const ImportNode *node, size_t copy);
