/* A bounding volume hierarchy over the chords of strands.
 *
 * A hair is long, thin and seldom along an axis, so its upright box is nearly empty and overlaps hundreds of
 * others. Here chords are grouped by both of their ends, which keeps those together that are near and
 * parallel, and each node has axes of its own that follow its chords. The tree is complete: every node has
 * eight children and every leaf eight chords, but for the last of each level. */
#pragma once

#include "base/cpu.h"
#include "base/float4.h"
#include "trace/accelerator.h"

/* A chord runs from a vertex to the next, and has the number of the first. A ray hits it where it passes its
 * axis within its radius, so to every ray it is a ribbon that faces that ray, with round ends. */
typedef struct PailChordMesh {
    PailFloat4 *vertices; /* x, y, z and the radius, step by step as in a PailTriangleMesh */
    int vertex_count, step_count;
    /* Whether a hit counts. It is asked before a walk's own test. */
    bool (*keeps)(const struct PailChordMesh *mesh, const PailRay *ray, const PailCandidateHit *hit);
} PailChordMesh;

/* At one step of the shutter. */
typedef struct {
    float bounds[6][PAIL_LANES]; /* least x, y, z, then greatest, along the axes; empty if unused */
    PailFloat4 to_axes[3];       /* the rows of a rotation */
    int32_t first_child;
} PailChordNode;

/* At one step of the shutter. Spare lanes repeat the last. */
typedef struct {
    float ends[2][4 * PAIL_LANES];
} PailChordLeaf;

typedef union {
    PailChordNode node;
    PailChordLeaf leaf;
} PailChordChild;

typedef struct {
    const PailChordMesh *mesh; /* which outlives it */
    PailChordChild
        *children;    /* the root, the other nodes and then the leaves, with the steps of each together */
    int32_t *numbers; /* of the chords in each leaf */
    int node_count, step_count;
    size_t bytes;
} PailChordBvh;

/* No tree over an int's worth of chords has more levels of nodes. */
enum { PAIL_CHORD_BVH_MAX_DEPTH = 10 };

/* Over the `count` chords with these numbers. */
PailChordBvh *pail_chord_bvh_new(const PailChordMesh *mesh, const int *numbers, int count);
void pail_chord_bvh_free(void *bvh);

/* It builds nothing. A hit's `triangle` is its chord, and `u` its place along that, from 0 to 1. Of hits at
 * one distance the lowest chord wins. */
PAIL_KERNEL_DECLARE(const PailAccelerator, pail_chord_accelerator);

PAIL_INLINE PailFloat4 pail_chord_rotate(const PailFloat4 to_axes[3], PailFloat4 v)
{
    return to_axes[0] * v[0] + to_axes[1] * v[1] + to_axes[2] * v[2];
}
