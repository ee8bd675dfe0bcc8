/* How a frame is cut into buckets of pixels and tiles of samples.
 *
 * Each sample lies in a cell of its own, and the hider measures in cells. A bucket's filter reads its
 * footprint: its own cells and an apron around them. Its tile is the footprint less what the tiles to
 * its left and above cover, so the tiles cover the crop and its apron exactly once.
 *
 *     buckets      |    0    |    1    |    2    |
 *     tiles      |      0      |    1    |    2    |
 *     footprint 1          |-------------|
 *
 * A bucket and its tile share a number, counted along the rows. */
#pragma once

#include "base/rect.h"

typedef struct {
    PailRect crop;
    int x_samples, y_samples;
    int x_apron, y_apron; /* cells */
    int bucket_size;      /* 0 to choose one */
    PailBucketOrder order;
    float focus_x, focus_y; /* the pixel where a spiral starts */
} PailTilingSettings;

typedef struct {
    PailTilingSettings settings;
    int columns, rows, count;
    int x_reach, y_reach; /* how many tiles a footprint reaches back */
    PailRect cells;       /* all the tiles together */
    int *order;           /* the buckets in the order of work */
    int *rank;            /* each bucket's place in that order */
} PailTiling;

PailTiling *pail_tiling_new(const PailTilingSettings *settings);
void pail_tiling_free(PailTiling *tiling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailTiling, pail_tiling_free)

/* In pixels. */
PailRect pail_tiling_bucket(const PailTiling *tiling, int bucket);

/* In cells. */
PailRect pail_tiling_footprint(const PailTiling *tiling, int bucket);
PailRect pail_tiling_tile(const PailTiling *tiling, int bucket);

/* The pixels of the crop that the tile's cells touch. */
PailRect pail_tiling_tile_pixels(const PailTiling *tiling, int bucket);

/* The columns and rows of the tiles under the bucket's footprint. */
PailRect pail_tiling_tiles_read_by(const PailTiling *tiling, int bucket);

/* Cells as pixels. */
PailArea pail_tiling_area(const PailTiling *tiling, PailRect cells);

/* The rank of the last tile to touch `cells`, which lie within the tiling. */
int pail_tiling_last_rank(const PailTiling *tiling, PailRect cells);
