/* The kernels that test micropolygons against a tile's samples. */
#pragma once

#include "hider/samples.h"

/* One grid, between two of its poses, against one tile. */
typedef struct {
    PailSampleTile *tile;
    const PailRasterGrid *grid;
    int number;     /* of the grid in the tile */
    PailRect cells; /* the grid's extent, from the tile's corner */
    bool opaque;
    const PailFloat4 *start, *end; /* the vertices; the same for a grid that keeps still */
    float start_time, end_time;
    const PailVertexPath *paths; /* the same vertices, if the grid has paths */
} PailSamplingPass;

typedef struct {
    void (*place)(PailSampleTile *tile);
    void (*clear)(PailSampleTile *tile);
    /* Marks the grids that give a sample its opaque hit. */
    void (*find_grids)(const PailSampleTile *tile, bool *seen);
    /* Writes the listed hits after the last layer, where there is room for a vector more.
     * `face_transmittance` may be NULL. True if it has closed a sample. */
    bool (*link)(PailSampleTile *tile, const float *face_transmittance);
} PailTileKernels;

/* These and the next return the number of micropolygons that they tested. */
typedef struct {
    /* Each scans the bound of one micropolygon at a time, over eight samples at once. */
    int (*sharp)(const PailSamplingPass *pass);
    int (*short_blur)(const PailSamplingPass *pass);
} PailScanKernels;

typedef struct {
    /* Sifts the samples in a micropolygon's swept bound, sixteen at once, before it tests any. */
    int (*moderate_blur)(const PailSamplingPass *pass);
} PailSieveKernels;

typedef struct {
    /* Bounds eight micropolygons at once for each stratum, so the cost hardly grows with the blur. */
    int (*long_blur)(const PailSamplingPass *pass);
    /* The same for the faces that need their vertices' paths, which the other kernels leave out. */
    int (*homogeneous)(const PailSamplingPass *pass);
} PailStratumKernels;

PAIL_KERNEL_DECLARE(const PailTileKernels, pail_tile_kernels);
PAIL_KERNEL_DECLARE(const PailScanKernels, pail_scan_kernels);
PAIL_KERNEL_DECLARE(const PailSieveKernels, pail_sieve_kernels);
PAIL_KERNEL_DECLARE(const PailStratumKernels, pail_stratum_kernels);
