/* The split tree: groups of primitives, then their pieces, then grids. All workers share it, and it grows
 * only where a tile finds a node that may be visible. A node is freed when the last tile that it touches is
 * done. */
#pragma once

#include "hider/group.h"
#include "hider/raster_grid.h"
#include "hider/tiling.h"
#include "hider/worker.h"
#include "scene/frame.h"

typedef struct PailTree PailTree;

typedef struct PailNode {
    PailExtent extent; /* within its parent's */
    PailOnce opened;
    /* Once open it has children or a grid, or neither. */
    int child_count;
    struct PailNode *children;
    PailRasterGrid *grid;
    bool transient;    /* made for one tile only */
    int pending_count; /* of a transient node: the children that its tile has yet to drop */

    /* The rest is the tree's own. A group of several has no piece; nor has a whole primitive until opened. */
    PailPrimitiveGroup group;
    PailPiece *piece;
    PailExpansion *expansion;
    PailBoundedPrimitive *members; /* of the expansion */
    size_t bytes;
    struct PailNode *parent; /* if that is transient */
    struct PailNode *next;
} PailNode;

typedef struct {
    const PailFrame *frame;
    const PailView *view;
    const PailTiling *tiling;
    const PailDicerSettings *dicing; /* with a shape cache */
    size_t budget;          /* near it, grids and expansions are made again for each tile that needs them */
    bool keep_grids;        /* for shading again: nothing that is shared is freed before the tree */
    const PailFrame *scene; /* the reader's own, which procedurals need; `frame` may be a scaled copy */
} PailTreeSettings;

/* The workers share the bounding of the primitives. */
PailTree *pail_tree_new(const PailTreeSettings *settings, PailHiderWorker *const *workers, int worker_count);
void pail_tree_free(PailTree *tree);

PailNode *pail_tree_root(PailTree *tree);

/* Splits or dices a node unless that is done. Returns it, or a stand-in for it; or NULL while another thread
 * is at work on it. What no other tile can use, or the budget has no room for, is transient, and the tile's
 * list `transient` gets the topmost of those. */
PailNode *pail_tree_open(PailTree *tree, PailNode *node, PailRect tile, PailHiderWorker *worker,
                         PailNode **transient);

/* Frees a transient node before its tile is done, and each node above it that has no other child pending. */
void pail_tree_drop(const PailTree *tree, PailNode *node);

/* Frees the tile's `transient` nodes, and the shared ones that no tile still to be done touches. */
void pail_tree_finish_tile(PailTree *tree, int bucket, PailHiderWorker *worker, PailNode *transient);

/* Takes back `keep_grids`, from any thread. */
void pail_tree_stop_keeping(PailTree *tree);

/* When every tile is done, frees the kept grids that none saw. */
void pail_tree_drop_unshaded(PailTree *tree);

size_t pail_tree_bytes(PailTree *tree);
size_t pail_tree_peak_bytes(PailTree *tree);
