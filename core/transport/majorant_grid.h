/* A coarse grid over a medium that varies, which tells a ray where it is empty and how short to make its
 * steps.
 *
 * A cell's majorant is the most that the shader gives at a few probes, for which voxels() gives the extremes
 * of the whole cell. Only the length of the steps follows from it, so one that is too low costs noise, and
 * cuts nothing off. A cell of a solid is empty only if the grids that the shader reads prove it.
 *
 * The world has no bound, so it gets nested grids round the camera, each twice as wide as the last:
 *
 *     |-------|---|-|-o-|-|---|-------|
 *
 * Cells are probed a block at a time, by the first thread whose ray enters one. */
#pragma once

#include "shading/medium.h"

typedef struct PailMajorantGrid PailMajorantGrid;

/* `primitive` is as for pail_shade_medium(). `bound` is in the space that `to_bound` leads to from the rays',
 * and is empty for the world. */
PailMajorantGrid *pail_majorant_grid_new(const PailPrimitive *primitive, PailBound bound,
                                         const PailMatrix *to_bound);
void pail_majorant_grid_free(PailMajorantGrid *grid);

typedef struct {
    float exit;
    float rate; /* steps for each unit of length; 0 where it is empty */
} PailMajorantCell;

/* A ray's way from cell to cell. Its distances stay those of the rays' space. */
typedef struct {
    PailMajorantGrid *grid;
    PailShadingWorker *worker;
    float origin[3], direction[3];
    PailMajorantCell cell;
    int level, index[3];
    float walls[3], spacings[3]; /* the distances to the next wall across each axis, and between walls */
} PailMajorantRay;

/* Sets out from `distance`, given the `grid` and the `worker` of `ray`. */
void pail_majorant_ray_begin(PailMajorantRay *ray, PailVec3 origin, PailVec3 direction, float distance);

/* Goes on to the cell that it is about to cross at `distance`, whose exit lies beyond that. */
PailMajorantCell pail_majorant_ray_advance(PailMajorantRay *ray, float distance);
