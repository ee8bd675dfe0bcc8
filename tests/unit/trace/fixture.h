/* Meshes and batches of rays, for the accelerators' tests and benchmark. */
#pragma once

#include "base/arena.h"
#include "trace/accelerator.h"

/* A surface over the unit square. */
typedef PailVec3 (*Surface)(float u, float v, int copy);

/* A trefoil tube within 3.5 of the origin; and a ball of radius 1 at x = 2.2 * (copy - 1). */
PailVec3 knot_point(float u, float v, int copy);
PailVec3 ball_point(float u, float v, int copy);

/* Two triangles for each cell of each copy. Each step of the shutter lies `drift` beyond the last. */
typedef struct {
    Surface surface;
    int copies, columns, rows;
    int step_count;
    PailVec3 drift;
} MeshRecipe;

PailTriangleMesh mesh_new(PailArena *arena, MeshRecipe recipe);

/* Unlimited rays at time 0 that have hit nothing. The caller aims them. */
PailRay *rays_new(PailArena *arena, int count);
