/* What each kind of geometry implements. A kind's piece and grid are structs that begin with a PailPiece
 * and a PailGrid. */
#pragma once

#include "base/hash.h"
#include "base/wide.h"
#include "geometry/box.h"
#include "geometry/piece.h"

typedef struct {
    /* `result` arrives empty, and `scratch` is rewound afterwards. */
    void (*refine)(const PailDicer *dicer, const PailPiece *piece, PailArena *scratch,
                   PailRefinement *result);
    bool (*faces_away)(const PailDicer *dicer, const PailPiece *piece); /* may be NULL */
    void (*clear)(PailPiece *piece); /* frees what the piece owns besides itself; may be NULL */
} PailPieceClass;

struct PailPiece {
    const PailPieceClass *class;
    const PailPrimitive *primitive;
    uint64_t key; /* the primitive's for the whole, pail_hash_child() from there down */
    PailBound bound;
    size_t bytes; /* its own, and what the kind adds for large arrays that it owns */
};

/* Whether every pose is the one shape under an affine transformation, so that boxes in object space serve. */
bool pail_primitive_is_rigid(const PailPrimitive *primitive);

/* Takes a box from the object space of a rigid primitive to camera space, over all poses. */
PailBox pail_primitive_place_box(const PailPrimitive *primitive, PailBox box);

/* A power of two that brings `size` near 1. Scaling by it is exact, and keeps products of lengths within the
 * range of floats in a scene of any scale. */
static inline float pail_unit_scale(float size)
{
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits &= 0x7f800000;
    memcpy(&size, &bits, sizeof size);
    return size > 0x1p-60f && size < 0x1p60f ? 1 / size : 1;
}

/* `size` bytes, of which only the leading PailPiece is set, with an empty bound. */
void *pail_piece_alloc(size_t size, const PailPieceClass *class, const PailPrimitive *primitive,
                       uint64_t key);

typedef struct {
    PailGridSource source;
    /* The undisplaced points in a pose, padding included. Pose 0 gives the bits that dicing gave. */
    void (*positions)(const PailGrid *grid, int pose, float *channels);
    void (*clear)(PailGrid *grid); /* frees what the grid owns besides itself; may be NULL */
} PailGridClass;

/* One allocation: a struct of `size` bytes, of which only the leading PailGrid is set; the channels of P for
 * `count` points; and `extra` bytes at pail_grid_extra(). The caller fills in P and the faces. */
void *pail_grid_alloc(size_t size, const PailGridClass *class, const PailPiece *piece, int count,
                      size_t extra);

static inline void *pail_grid_extra(const PailGrid *grid)
{
    return grid->P + 3 * grid->stride;
}

/* Sets each channel to one of `values`. */
void pail_grid_fill(const PailGrid *grid, const float *values, int channel_count, float *channels);
