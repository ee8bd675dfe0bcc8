/* A sparse grid of voxels, with OpenVDB's shape: a root table, two levels of nodes, and leaves of 8x8x8.
 * Any entry may be a tile, which has one value throughout. Once it is filled, any thread may read it.
 *
 * Places are in index space, where voxels are centred on whole numbers and the first is at the origin. */
#pragma once

#include "base/bound.h"
#include "volume/vdb_stream.h"

#include <glib.h>

/* Floats still resolve a small part of a voxel at the far end. */
enum { PAIL_MAX_VOXELS_ACROSS = 1 << 18 };

typedef struct PailVoxelGrid PailVoxelGrid;

/* The least and the most of each component. */
typedef struct {
    PailVec3 least, most;
} PailVoxelRange;

/* Why a grid cannot be used, or NULL. */
const char *pail_voxel_grid_refusal(const PailVdbGrid *header);

/* In the file's own space, as far as interpolation reaches. Empty for a grid without nodes. */
PailBound pail_voxel_grid_bound(const PailVdbGrid *header);

/* It holds the background everywhere. NULL if there is no memory for the leaves. */
PailVoxelGrid *pail_voxel_grid_new(const PailVdbGrid *header);
void pail_voxel_grid_free(PailVoxelGrid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailVoxelGrid, pail_voxel_grid_free)

/* The bytes of values that follow `node` in the stream. */
size_t pail_voxel_grid_node_bytes(const PailVoxelGrid *grid, const PailVdbNode *node);

/* Values that are not finite become 0. False if the node does not fit the header or the nodes before it. */
bool pail_voxel_grid_add(PailVoxelGrid *grid, const PailVdbNode *node, const void *values);

bool pail_voxel_grid_was_finite(const PailVoxelGrid *grid);
size_t pail_voxel_grid_bytes(const PailVoxelGrid *grid);

/* From the file's own space. */
const PailMatrix *pail_voxel_grid_to_index(const PailVoxelGrid *grid);

/* Channels of a stride that is whole vectors. */
typedef struct {
    PailMatrix to_index;
    int stride;
    const float *position;
    const int32_t *active;
    float *results;   /* written where active */
    int result_count; /* 3, where a grid of floats gives grey; or 1, where a vector gives its mean */
} PailVoxelQuery;

/* Trilinear. */
void pail_voxel_grid_look_up(const PailVoxelGrid *grid, const PailVoxelQuery *query);

/* It holds all that a lookup within `box` can give, and may be wider. */
PailVoxelRange pail_voxel_grid_range(const PailVoxelGrid *grid, PailBound box);
