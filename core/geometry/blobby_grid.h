/* The grids of a blobby: its surface within one block of a lattice.
 *
 * In perspective the lattice is a frustum, so that its cells look equally large at every depth. It is one
 * lattice for the whole blobby, and so blocks meet without cracks. */
#pragma once

#include "geometry/blobby_field.h"
#include "geometry/class.h"

/* With a cell of overlap, a row of a block's samples is then two vectors. */
enum { PAIL_BLOBBY_BLOCK = 2 * PAIL_LANES - 2 };

typedef struct {
    PailVec3 origin; /* of point 0, 0, 0 */
    float spacing;   /* up to the origin's depth */
    bool is_frustum; /* beyond it, the spacing grows with depth */
} PailBlobbyLattice;

/* The lattice points that share a third index. */
typedef struct {
    float depth, spacing;
} PailBlobbyLayer;

static inline PailBlobbyLayer pail_blobby_layer(const PailBlobbyLattice *lattice, int index)
{
    if (index <= 0 || !lattice->is_frustum)
        return (PailBlobbyLayer){lattice->origin.z + lattice->spacing * (float)index, lattice->spacing};
    float growth = (float)exp((double)index * lattice->spacing / lattice->origin.z);
    return (PailBlobbyLayer){lattice->origin.z * growth, lattice->spacing * growth};
}

/* The lattice's edges that start at the points from `low` up to, but not at, `high`. */
typedef struct {
    PailPiece piece;
    PailBlobbyLattice lattice;
    int low[3], high[3];
    PailBound reach;  /* of the whole field */
    PailField field;  /* pruned to the block and two cells around it */
    PailArena *arena; /* the root's, which holds the leaves; otherwise NULL */
} PailBlobbyPiece;

/* For a piece no larger than a block. False if its surface is too much for one grid. `*grid` is left alone
 * if there is no surface. */
bool pail_blobby_dice(const PailBlobbyPiece *piece, PailArena *scratch, PailGrid **grid);
