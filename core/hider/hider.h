/* Finds what each sample of a tile sees, and has it shaded.
 *
 * The split tree is walked front to back, and each node is tested against the occlusion tree before it is
 * split, diced or sampled. Grids that are proven opaque are sampled unshaded; at the end only those that
 * still own a sample are shaded. */
#pragma once

#include "hider/tree.h"
#include "hider/visibility.h"

enum { PAIL_CULLED_KEPT = 48 };

/* What shading keeps in relightable grids, for all the workers. */
typedef struct {
    atomic_size_t bytes;
    size_t limit; /* a memo that grows past it is freed */
} PailMemoBudget;

/* One worker's hider. */
typedef struct {
    const PailFrame *frame;
    PailTree *tree;
    PailHiderWorker *worker;
    const atomic_bool *cancelled;
    PailDiagnostics *diagnostics;
    PailMemoBudget *memos;
    PailSampleTile *tile;
    GArray *queue;      /* a heap of the nodes to visit, nearest first */
    GPtrArray *waiting; /* nodes, and later grids, that other threads are at work on */
    PailNode *transient;
    GArray *transient_grids;            /* that were sampled */
    size_t transient_bytes, next_sweep; /* that those hold, and at which the hidden ones are freed */
    int procedural_count;               /* that the tile has met */
    PailRect culled[PAIL_CULLED_KEPT];  /* the first that the tile culled, for the overlay */
    int culled_count;
} PailHider;

/* Sets up the rest of a hider whose fields as far as `tile` are filled. It takes over the tile. */
void pail_hider_init(PailHider *hider);
void pail_hider_clear(PailHider *hider);

/* The result lasts until pail_hider_finish_tile(), and lies in the worker's scratch. It is incomplete if the
 * render is cancelled. */
PailVisibility pail_hider_see(PailHider *hider, PailRect cells);

/* Returns when every grid that is seen has been shaded, by this thread or another. */
void pail_hider_shade(PailHider *hider, const PailVisibility *visibility);

void pail_hider_finish_tile(PailHider *hider, int bucket);
