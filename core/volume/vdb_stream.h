/* What pail-vdb writes to its standard output, in this machine's own layout.
 *
 *     pail-vdb FILE      a PailVdbGrid for each grid
 *     pail-vdb FILE N    that of grid N, and then its nodes
 *
 * On a fault it gives the cause on standard error, and ends with status 1. */
#pragma once

#include <stdint.h>

#define PAIL_VDB_PROGRAM "pail-vdb"

/* A leaf, and the two kinds of node above it, span so many voxels along each axis. */
enum { PAIL_LEAF_SIZE = 8, PAIL_LOWER_NODE_SIZE = 128, PAIL_UPPER_NODE_SIZE = 4096 };
enum { PAIL_LEAF_VOXELS = PAIL_LEAF_SIZE * PAIL_LEAF_SIZE * PAIL_LEAF_SIZE };

typedef struct {
    char name[256];
    char refusal[128];           /* why it cannot be used, or empty */
    double index_to_world[4][4]; /* for rows; voxels are centred on whole numbers */
    int64_t leaf_count, tile_count;
    int32_t min[3], max[3]; /* the first and last voxel that has a value of its own, if there is a node */
    int32_t components;     /* 1 or 3 */
    int32_t is_half;
    float background[3];
} PailVdbGrid;

/* A tile is followed by one value, in floats. A leaf is followed by all of its own, with z running fastest,
 * in floats or halves. */
typedef struct {
    int32_t origin[3];
    int32_t size;
    int32_t is_leaf;
} PailVdbNode;
