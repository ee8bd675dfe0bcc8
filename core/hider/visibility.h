/* What each sample of a finished tile sees, without any colour. Resolving turns it into a film, and
 * relighting keeps it and resolves it again. */
#pragma once

#include "hider/samples.h"

/* The hits of a sample that sees through something, front to back. */
typedef struct {
    int32_t sample;
    int32_t first, count;
} PailHitStack;

typedef struct {
    PailRect cells;
    int stride;
    /* The one opaque hit of each sample that has no stack. */
    const float *depth;
    const int32_t *triangle, *weights;
    /* Down one strip of PAIL_LANES columns after another, so that few micropolygons are in use at a time. */
    const PailHitStack *stacks;
    int stack_count;
    const PailHit *hits; /* of one stack after another, without gaps */
    int hit_count;
    PailRasterGrid **grids; /* NULL for those that no sample sees */
    int grid_count;
} PailVisibility;

/* Sorts the tile's layers. The result lies in the tile and in `scratch`. */
PailVisibility pail_visibility_from_tile(PailSampleTile *tile, PailArena *scratch);

/* NULL if the sample has none. */
const PailHitStack *pail_visibility_find_stack(const PailVisibility *visibility, int sample);

/* Sets `seen` in the grids that have it. Other threads may be doing so for their tiles. */
void pail_visibility_mark_seen(const PailVisibility *visibility);

/* A copy in one block, to be freed with g_free(). It has no `depth`. */
PailVisibility *pail_visibility_copy(const PailVisibility *visibility, size_t *bytes);
