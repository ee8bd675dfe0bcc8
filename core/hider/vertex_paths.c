#include "hider/vertex_paths.h"

#include "base/assert.h"

static PailFloat4 project_homogeneous(const PailView *view, PailVec3 point, float *w)
{
    PailFloat4 cell = pail_view_homogeneous(view, point);
    *w = cell[3];
    return (PailFloat4){cell[0], cell[1], point.z,
                        view->lens_cells * (point.z * view->inverse_focus - 1) * view->to_cells.m[2][3]};
}

/* Beyond an error of 1, motion that is linear on the screen blends into perspective-correct motion, so slowly
 * that a surface does not fold over between neighbours. From this error on, the two are within a hundredth of
 * a pixel. */
#define PERSPECTIVE_ERROR 64.0f

static PailVertexPath find_path(const PailView *view, const PailPosedVertices *vertices, int from, int to)
{
    PailFloat4 start = vertices->projected[from], end = vertices->projected[to];
    float error = pail_path_error(view, start, end);
    if (error <= 1)
        return (PailVertexPath){{start, end}, {1, 1}};
    if (error < PERSPECTIVE_ERROR) {
        float w = powf(end[2] / start[2], 1 - 1 / (error * error));
        return (PailVertexPath){{start, end * (PailFloat4){w, w, 1, w}}, {1, w}};
    }
    PailVertexPath path;
    path.ends[0] = project_homogeneous(view, vertices->points[from], &path.w[0]);
    path.ends[1] = project_homogeneous(view, vertices->points[to], &path.w[1]);
    return path;
}

PailGridPaths *pail_grid_paths_new(const PailView *view, const PailPosedVertices *vertices)
{
    pail_assert(view->perspective);
    int count = vertices->count * pail_primitive_path_count(vertices->primitive);
    int to_next = vertices->primitive->pose_count > 1 ? vertices->count : 0;
    PailGridPaths *paths = g_malloc(sizeof *paths + sizeof(PailVertexPath) * count);
    for (int i = 0; i < count; i++)
        paths->paths[i] = find_path(view, vertices, i, i + to_next);
    return paths;
}

bool pail_grid_paths_are_needed(const PailGridPaths *paths, const PailPosedVertices *vertices, PailFace face)
{
    for (int pose = 0; pose < pail_primitive_path_count(vertices->primitive); pose++) {
        for (int i = 0; i < 4; i++) {
            const PailVertexPath *path = &paths->paths[pose * vertices->count + face.corners[i]];
            if (path->w[0] != 1 || path->w[1] != 1)
                return true;
        }
    }
    return false;
}

/* Has the sign of a triangle's area on the screen, and still tells its sides apart behind the eye. Its terms
 * are far larger than itself, so it takes doubles. */
static double winding(const PailVertexPath *const corners[3], int end)
{
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        PailFloat4 a = corners[(i + 1) % 3]->ends[end], b = corners[(i + 2) % 3]->ends[end];
        sum += corners[i]->w[end] * ((double)a[0] * b[1] - (double)a[1] * b[0]);
    }
    return sum;
}

bool pail_grid_paths_can_show(const PailGridPaths *paths, const PailPosedVertices *vertices, PailFace face,
                              float front_winding)
{
    bool in_front = false, turned = front_winding == 0;
    for (int i = 0; i < 2 * pail_primitive_path_count(vertices->primitive); i++) {
        const PailVertexPath *pose = paths->paths + i / 2 * vertices->count;
        const PailVertexPath *a = pose + face.corners[0], *b = pose + face.corners[1],
                             *c = pose + face.corners[2], *d = pose + face.corners[3];
        int end = i % 2;
        double first = winding((const PailVertexPath *[]){a, b, c}, end);
        double second = winding((const PailVertexPath *[]){a, c, d}, end);
        if (!isfinite(first + second))
            return false;
        in_front = in_front || a->w[end] > 0 || b->w[end] > 0 || c->w[end] > 0 || d->w[end] > 0;
        turned = turned || first * front_winding > 0 || (c != d && second * front_winding > 0);
    }
    return in_front && turned;
}

static PailBound bound_pose(const PailPosedVertices *vertices, int pose, const PailFace *faces,
                            int face_count)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int face = 0; face < face_count; face++)
        for (int i = 0; i < 4; i++)
            bound = pail_bound_add(bound, vertices->points[pose * vertices->count + faces[face].corners[i]]);
    return bound;
}

static PailBound blend_bounds(const PailBound bounds[2], float part)
{
    return (PailBound){pail_vec3_lerp(bounds[0].min, bounds[1].min, part),
                       pail_vec3_lerp(bounds[0].max, bounds[1].max, part)};
}

static PailRect unite(PailRect a, PailRect b)
{
    return pail_rect_is_empty(a) ? b : pail_rect_is_empty(b) ? a : pail_rect_union(a, b);
}

PailExtent pail_grid_paths_bound(PailGridPaths *paths, const PailView *view,
                                 const PailPosedVertices *vertices, const PailFace *faces, int face_count)
{
    const PailPrimitive *primitive = vertices->primitive;
    bool moves = primitive->pose_count > 1;
    /* A vertex that moves linearly on the screen is up to a pixel from its place in space. */
    int margin = MAX(view->x_samples, view->y_samples);
    memset(paths->slices, 0, sizeof paths->slices);
    PailBound bounds[2] = {[1] = bound_pose(vertices, 0, faces, face_count)};
    PailExtent whole = {.near = bounds[1].min.z};
    for (int pose = 0; pose < pail_primitive_path_count(primitive); pose++) {
        bounds[0] = bounds[1];
        bounds[1] = moves ? bound_pose(vertices, pose + 1, faces, face_count) : bounds[0];
        whole.near = pail_min(bounds[1].min.z, whole.near);
        float start = moves ? primitive->poses[pose].time : 0,
              end = moves ? primitive->poses[pose + 1].time : 1;
        for (int slice = (int)(start * PAIL_TIME_SLICES);
             slice < PAIL_TIME_SLICES && (float)slice < end * PAIL_TIME_SLICES; slice++) {
            float from = pail_max(((float)slice / PAIL_TIME_SLICES - start) / (end - start), 0);
            float to = pail_min(((float)(slice + 1) / PAIL_TIME_SLICES - start) / (end - start), 1);
            PailRect cells =
                pail_view_extent(view, pail_bound_union(blend_bounds(bounds, from), blend_bounds(bounds, to)))
                    .cells;
            if (!pail_rect_is_empty(cells))
                cells =
                    (PailRect){cells.x0 - margin, cells.y0 - margin, cells.x1 + margin, cells.y1 + margin};
            paths->slices[slice] = unite(paths->slices[slice], cells);
            whole.cells = unite(whole.cells, cells);
        }
    }
    return whole;
}
