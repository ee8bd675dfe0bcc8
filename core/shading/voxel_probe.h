/* Makes voxels() answer for whole cells, so that a few runs of a medium's shader find its majorant however
 * many voxels a cell holds. It is in force while a worker points to it. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

/* Each array has an item for each point of the grid. */
typedef struct PailVoxelProbe {
    const float *position;   /* the points' P, as channels */
    const PailVec3 *centres; /* of their cells */
    PailVec3 half_edges[3];  /* of every cell */
    /* A lookup gives a value this far from the least in the cell to the most. The cell moves with the point
     * that the shader looks up. */
    const float *shares;

    bool *is_uneven; /* set where the least was not the most */
    bool has_read_grid;
    float voxels_per_length; /* of the finest grid */
} PailVoxelProbe;
