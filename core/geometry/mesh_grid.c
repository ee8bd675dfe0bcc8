/* The values over a grid of small polygons. */
#include "geometry/mesh_grid.h"

#include "geometry/primvars.h"

/* A cell as a plane, in which u and v are 0.5 at the centre. */
typedef struct {
    PailVec3 centre, tangents[2], normal;
} Frame;

/* Completes planes that are set at the corners. Inlined, so that the planes share each step's weights. */
PAIL_INLINE void fill_lines(const PailMeshGrid *self, float *planes, int plane_count)
{
    int stride = self->base.grid.stride;
    for (int i = 0; i < self->line_count; i++) {
        PailMeshLine line = self->lines[i];
        float from[3], to[3];
        for (int plane = 0; plane < plane_count; plane++) {
            from[plane] = planes[plane * stride + line.from];
            to[plane] = planes[plane * stride + line.to];
        }
        for (int step = 1; step < line.steps; step++)
            for (int plane = 0; plane < plane_count; plane++)
                planes[plane * stride + line.first + step - 1] =
                    pail_edge_point(from[plane], to[plane], step, line.steps);
    }
    pail_grid_pad(&self->base.grid, planes, plane_count);
}

static void interpolate(const PailMeshGrid *self, float *planes, int plane_count)
{
    int stride = self->base.grid.stride;
    for (; plane_count >= 3; plane_count -= 3, planes += 3 * stride)
        fill_lines(self, planes, 3);
    for (; plane_count > 0; plane_count--, planes += stride)
        fill_lines(self, planes, 1);
}

static void find_positions(const PailGrid *grid, int pose, float *planes)
{
    const PailMeshGrid *self = (const PailMeshGrid *)grid;
    for (const PailMeshCorner *corner = self->corners; corner < self->corners + self->corner_count; corner++)
        pail_vec3_set(planes, grid->stride, corner->point,
                      pail_box_vector(pail_mesh_corner(self->mesh, corner->corner, pose)));
    interpolate(self, planes, 3);
}

static int element_at(const PailMesh *mesh, const PailMeshCorner *corner, PailClass storage)
{
    if (storage == PAIL_CLASS_UNIFORM)
        return corner->face;
    return storage >= PAIL_CLASS_FACEVARYING ? corner->corner : mesh->indices[corner->corner];
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *planes)
{
    const PailMeshGrid *self = (const PailMeshGrid *)grid;
    int width = pail_value_width(primvar);
    if (primvar->storage == PAIL_CLASS_CONSTANT) {
        pail_grid_fill(grid, primvar->floats, width, planes);
    } else {
        for (int i = 0; i < self->corner_count; i++) {
            size_t element = element_at(self->mesh, &self->corners[i], primvar->storage);
            for (int plane = 0; plane < width; plane++)
                planes[plane * grid->stride + self->corners[i].point] =
                    primvar->floats[element * width + plane];
        }
        interpolate(self, planes, width);
    }
    pail_primvar_to_camera(grid, primvar, planes);
}

static void find_object_coordinate(const PailMeshGrid *self, int axis, float *plane)
{
    for (int i = 0; i < self->corner_count; i++) {
        float point[4];
        pail_pose_control_point(self->mesh->primitive->poses, self->mesh->indices[self->corners[i].corner],
                                point);
        plane[self->corners[i].point] = point[axis] / point[3];
    }
    interpolate(self, plane, 1);
}

static void start_at_shortest_edge(PailVec3 triangle[4])
{
    int shortest = 0;
    float least = INFINITY;
    for (int i = 0; i < 3; i++) {
        PailVec3 edge = pail_vec3_sub(triangle[(i + 1) % 3], triangle[i]);
        if (pail_vec3_dot(edge, edge) < least) {
            least = pail_vec3_dot(edge, edge);
            shortest = i;
        }
    }
    const PailVec3 old[3] = {triangle[0], triangle[1], triangle[2]};
    for (int i = 0; i < 4; i++)
        triangle[i] = old[(shortest + MIN(i, 2)) % 3];
}

/* A triangle's tangents lie along and across its shortest edge, as its points roughly do. Otherwise it would
 * filter textures over a sliver. */
static Frame find_frame(const PailMesh *mesh, const PailCell *cell)
{
    PailVec3 points[4];
    pail_mesh_cell_points(mesh, cell, 0, points);
    if (pail_cell_size(cell) == 3)
        start_at_shortest_edge(points);
    PailVec3 along = pail_vec3_sub(points[1], points[0]), across = pail_vec3_sub(points[3], points[0]);
    if (pail_cell_size(cell) == 4) {
        along = pail_vec3_lerp(along, pail_vec3_sub(points[2], points[3]), 0.5f);
        across = pail_vec3_lerp(across, pail_vec3_sub(points[2], points[1]), 0.5f);
    } else if (pail_vec3_dot(along, along) > 0) {
        float overlap = pail_vec3_dot(along, across) / pail_vec3_dot(along, along);
        across = pail_vec3_sub(across, pail_vec3_scale(along, overlap));
    }
    PailVec3 centre = pail_vec3_add(points[0], pail_vec3_lerp(along, across, 0.5f));
    return (Frame){centre, {along, across}, pail_vec3_cross(along, across)};
}

static PailVec3 find_normal(const PailMesh *mesh, const PailCell *cell)
{
    PailVec3 normal = pail_mesh_face_normal(mesh, cell);
    return pail_vec3_scale(pail_vec3_normalize(normal), mesh->primitive->flip_normals ? -1 : 1);
}

static void find_directions(const PailMeshGrid *self, PailGridVariable which, float *planes)
{
    int point = 0;
    for (const PailMeshRun *run = self->runs; run < self->runs + self->run_count; run++) {
        const PailCell *cell = &self->mesh->cells[run->cell];
        PailVec3 direction = which == PAIL_GRID_NG
                                 ? find_normal(self->mesh, cell)
                                 : find_frame(self->mesh, cell).tangents[which == PAIL_GRID_DPDV];
        for (; point < run->end; point++)
            pail_vec3_set(planes, self->base.grid.stride, point, direction);
    }
    pail_grid_pad(&self->base.grid, planes, 3);
}

static void find_parameter(const PailMeshGrid *self, int axis, float *plane)
{
    const PailGrid *grid = &self->base.grid;
    float positions[3 * PAIL_GRID_MAX_POINTS];
    find_positions(grid, 0, positions);
    int point = 0;
    for (const PailMeshRun *run = self->runs; run < self->runs + self->run_count; run++) {
        Frame frame = find_frame(self->mesh, &self->mesh->cells[run->cell]);
        PailVec3 gradient = pail_vec3_cross(frame.tangents[!axis], pail_vec3_normalize(frame.normal));
        float span = pail_vec3_dot(gradient, frame.tangents[axis]);
        for (; point < run->end; point++) {
            PailVec3 offset = pail_vec3_sub(pail_vec3_get(positions, grid->stride, point), frame.centre);
            plane[point] = span != 0 ? 0.5f + pail_vec3_dot(offset, gradient) / span : 0;
        }
    }
    pail_grid_pad(grid, plane, 1);
}

/* From the cell's size rather than its whole number of steps, so that neighbours nearly agree. */
static void find_step(const PailMeshGrid *self, int axis, float *plane)
{
    PailRate rate = pail_dicer_rate(self->dicer, self->mesh->primitive);
    int point = 0;
    for (const PailMeshRun *run = self->runs; run < self->runs + self->run_count; run++) {
        Frame frame = find_frame(self->mesh, &self->mesh->cells[run->cell]);
        PailVec3 half = pail_vec3_scale(frame.tangents[axis], 0.5f);
        PailSighting from = pail_dicer_sight(self->dicer, pail_vec3_sub(frame.centre, half));
        PailSighting to = pail_dicer_sight(self->dicer, pail_vec3_add(frame.centre, half));
        float step = 1 / pail_max(pail_rate_length(rate, &from, &to), 1);
        for (; point < run->end; point++)
            plane[point] = step;
    }
    pail_grid_pad(&self->base.grid, plane, 1);
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *planes)
{
    const PailMeshGrid *self = (const PailMeshGrid *)grid;
    if (pail_grid_common_variable(grid, which, planes))
        return;
    if (which == PAIL_GRID_S || which == PAIL_GRID_T)
        find_object_coordinate(self, which == PAIL_GRID_T, planes);
    else if (which == PAIL_GRID_U || which == PAIL_GRID_V)
        find_parameter(self, which == PAIL_GRID_V, planes);
    else if (which == PAIL_GRID_DU || which == PAIL_GRID_DV)
        find_step(self, which == PAIL_GRID_DV, planes);
    else
        find_directions(self, which == PAIL_GRID_N ? PAIL_GRID_NG : which, planes);
}

const PailGridClass pail_mesh_grid_class = {
    .source = {.variable = find_variable, .primvar = find_primvar, .derivative = pail_stencil_derivative},
    .positions = find_positions,
};
