/* The paths of a grid's vertices in homogeneous coordinates, for the faces that the screen alone cannot hold:
 * those that reach behind the eye, and those whose depth changes enough to make them speed up or slow down on
 * the screen.
 *
 * A vertex moves in a straight line in space, and so evenly in homogeneous coordinates. Where an even pace on
 * the screen would be within half a pixel of that, it takes that pace, and has a w of 1 throughout. Each
 * vertex decides for itself, so faces meet without cracks whichever kernel samples them. */
#pragma once

#include "base/float4.h"
#include "hider/view.h"
#include "scene/grid.h"

/* From one pose to the next. */
typedef struct {
    PailFloat4 ends[2]; /* x and y times w, depth, and defocus times w */
    float w[2];
} PailVertexPath;

enum { PAIL_TIME_SLICES = 16 };

typedef struct {
    PailRect slices[PAIL_TIME_SLICES]; /* the cells that the faces may cover in each part of the shutter */
    PailVertexPath paths[];            /* each vertex from the first pose, then from the second, and so on */
} PailGridPaths;

/* A grid's vertices in each of its poses, one pose after the other. */
typedef struct {
    const PailPrimitive *primitive;
    int count;                   /* in one pose */
    const PailVec3 *points;      /* in camera space */
    const PailFloat4 *projected; /* as in a PailRasterGrid */
} PailPosedVertices;

/* A primitive that keeps still has one, from its pose to the same. */
static inline int pail_primitive_path_count(const PailPrimitive *primitive)
{
    return MAX(primitive->pose_count - 1, 1);
}

/* How far a vertex that crosses the screen evenly from `start` to `end` may be from its true place, in half
 * pixels. NaN if either is behind the eye. */
static inline float pail_path_error(const PailView *view, PailFloat4 start, PailFloat4 end)
{
    PailFloat4 way = pail_float4_abs(end - start);
    float cells = pail_max(way[0], way[1]) + way[3];
    return cells * way[2] / (pail_min(start[2], end[2]) * (float)(2 * MIN(view->x_samples, view->y_samples)));
}

/* For a perspective view. The slices are left for pail_grid_paths_bound(). Free it with g_free(). */
PailGridPaths *pail_grid_paths_new(const PailView *view, const PailPosedVertices *vertices);

/* Whether a corner of the face leaves the screen or keeps no even pace on it. */
bool pail_grid_paths_are_needed(const PailGridPaths *paths, const PailPosedVertices *vertices, PailFace face);

/* Whether the face is finite, in front of the eye at some time and, unless `front_winding` is 0, turned to it
 * in some pose. */
bool pail_grid_paths_can_show(const PailGridPaths *paths, const PailPosedVertices *vertices, PailFace face,
                              float front_winding);

/* Sets the slices to hold these faces, and returns the extent of them all. */
PailExtent pail_grid_paths_bound(PailGridPaths *paths, const PailView *view,
                                 const PailPosedVertices *vertices, const PailFace *faces, int face_count);
