/* The camera as the hider uses it: from camera space to sample cells. */
#pragma once

#include "base/float4.h"
#include "base/rect.h"
#include "scene/camera.h"

typedef struct {
    PailMatrix to_cells;
    bool perspective;
    float near, far;
    int x_samples, y_samples;
    float front_winding; /* the sign of the area, in cells, of a face that is turned to the camera */
    float lens_cells;    /* the scale of pail_view_defocus(); 0 for a pinhole */
    float lens_aspect;   /* defocus along y over that along x */
    float inverse_focus;
} PailView;

/* Where something may show, and how near it may come. It is drawn nowhere else and no nearer, whatever its
 * real shape. That makes culling by extent exact, even when a scene declares too small a bound. */
typedef struct {
    PailRect cells;
    float near;
} PailExtent;

PailView pail_view_new(const PailCamera *camera, int x_samples, int y_samples);

/* A camera-space point in cells, before the division by w. */
PAIL_INLINE PailFloat4 pail_view_homogeneous(const PailView *view, PailVec3 point)
{
    const float(*m)[4] = view->to_cells.m;
    return pail_float4_load(m[0]) * point.x + pail_float4_load(m[1]) * point.y +
           pail_float4_load(m[2]) * point.z + pail_float4_load(m[3]);
}

/* The signed distance, in cells along x, by which the edge of the lens shifts a point at depth `z`. */
static inline float pail_view_defocus(const PailView *view, float z)
{
    return view->lens_cells * (view->perspective ? view->inverse_focus - 1 / z : 1 - z * view->inverse_focus);
}

/* The extent of a camera-space bound. Its cells are empty when it lies outside the clipping range. */
PailExtent pail_view_extent(const PailView *view, PailBound bound);

/* The cells from `low` to `high`, which may be huge. */
PailRect pail_cells_between(float low_x, float low_y, float high_x, float high_y);

static inline PailExtent pail_extent_intersect(PailExtent a, PailExtent b)
{
    return (PailExtent){pail_rect_intersect(a.cells, b.cells), pail_max(a.near, b.near)};
}

/* Neither is empty. */
static inline PailExtent pail_extent_union(PailExtent a, PailExtent b)
{
    return (PailExtent){pail_rect_union(a.cells, b.cells), pail_min(a.near, b.near)};
}

/* The camera-space point at depth `z` that projects to the cell position `x`, `y`. */
PailVec3 pail_view_unproject(const PailView *view, float x, float y, float z);
