/* See hit.h. */
#include "trace/hit.h"

#include "geometry/primvars.h"
#include "trace/strand_hit.h"

/* Of a triangle's coordinates: what an accelerator's test may be out by. */
#define TRIANGLE_ROUNDING 0x1p-21

/* ---- Geometry */

static inline PailVec3 vertex_at(const PailRayHit *hit, int corner, float time)
{
    const PailTriangleMesh *mesh = &hit->mesh->triangles;
    const PailVec3 *vertex = &mesh->vertices[mesh->triangles[hit->triangle][corner]];
    if (mesh->step_count == 1)
        return *vertex;
    float blend;
    vertex += (size_t)pail_step_at_time(mesh->step_count, time, &blend) * mesh->vertex_count;
    return pail_vec3_lerp(vertex[0], vertex[mesh->vertex_count], blend);
}

/* The error counts each axis of mesh space as far as the normal leans along it. So a floor that is level in
 * its own space has next to none, however wide it is. */
static PailPlacedTriangle place_triangle(const PailRayHit *hit, const PailMatrix *mesh_to_camera, float time)
{
    PailAffine to_camera = pail_affine(mesh_to_camera);
    PailVec3 a = vertex_at(hit, 0, time), b = vertex_at(hit, 1, time), c = vertex_at(hit, 2, time);
    PailPlacedTriangle triangle = {
        .corner = pail_affine_point(&to_camera, pail_double3(a)),
        .edges = {pail_affine_vector(&to_camera, pail_double3_add(pail_double3(b), -1, pail_double3(a))),
                  pail_affine_vector(&to_camera, pail_double3_add(pail_double3(c), -1, pail_double3(a)))},
    };
    PailDouble3 normal = pail_double3_cross(triangle.edges[0], triangle.edges[1]);
    double length = sqrt(pail_double3_dot(normal, normal));
    if (length > 0)
        triangle.normal =
            pail_double3_add(triangle.normal, (hit->instance->mirrors ? -1 : 1) / length, normal);
    PailVec3 high = pail_vec3_max(pail_vec3_max(a, b), c), low = pail_vec3_min(pail_vec3_min(a, b), c);
    PailVec3 reach = pail_vec3_max(high, pail_vec3_scale(low, -1));
    triangle.error =
        TRIANGLE_ROUNDING * (fabs(pail_double3_dot(triangle.normal, to_camera.rows[0])) * reach.x +
                             fabs(pail_double3_dot(triangle.normal, to_camera.rows[1])) * reach.y +
                             fabs(pail_double3_dot(triangle.normal, to_camera.rows[2])) * reach.z);
    return triangle;
}

static PailDouble3 point_by_weights(const PailPlacedTriangle *triangle, const PailRayHit *hit)
{
    return pail_double3_add(pail_double3_add(triangle->corner, hit->u, triangle->edges[0]), hit->v,
                            triangle->edges[1]);
}

/* Weights are precise on a triangle that is smaller than the ray is long, and the distance on a larger one.
 */
static PailDouble3 locate(const PailPlacedTriangle *triangle, const PailRayBatch *batch, int ray,
                          const PailRayHit *hit)
{
    double size = pail_double3_dot(triangle->edges[0], triangle->edges[0]) +
                  pail_double3_dot(triangle->edges[1], triangle->edges[1]);
    if (size < (double)hit->distance * hit->distance)
        return point_by_weights(triangle, hit);
    PailDouble3 point =
        pail_double3_add(pail_double3(pail_vec3_get(batch->origin, batch->stride, ray)), hit->distance,
                         pail_double3(pail_vec3_get(batch->direction, batch->stride, ray)));
    double height = pail_double3_dot(triangle->normal, pail_double3_add(point, -1, triangle->corner));
    return pail_double3_add(point, -height, triangle->normal);
}

static PailSurfacePoint surface_point(const PailRayHit *hit)
{
    PailSurfacePoint point = {hit->instance, hit->mesh, .triangle = hit->triangle, .u = hit->u, .v = hit->v};
    point.grid = pail_ray_mesh_triangle(hit->mesh, hit->triangle, point.points);
    const uint16_t *vertex_points = point.grid->grid->vertex_points;
    for (int corner = 0; corner < 3 && vertex_points; corner++)
        point.points[corner] = vertex_points[point.points[corner]];
    return point;
}

PailHitGeometry pail_hit_geometry(const PailRayBatch *batch, int ray, const PailRayHit *hit)
{
    PailLastTriangle last;
    last.point.instance = NULL;
    return pail_hit_geometry_after(&last, batch, ray, hit);
}

PailHitGeometry pail_hit_geometry_after(PailLastTriangle *last, const PailRayBatch *batch, int ray,
                                        const PailRayHit *hit)
{
    const PailRayInstance *instance = hit->instance;
    if (hit->mesh->strands)
        return pail_strand_hit_geometry(batch, ray, hit);
    if (instance != last->point.instance || hit->mesh != last->point.mesh ||
        hit->triangle != last->point.triangle)
        *last = (PailLastTriangle){surface_point(hit), place_triangle(hit, &instance->mesh_to_camera, 0)};
    const PailPlacedTriangle *open = &last->placed;
    PailHitGeometry geometry = {
        .point = last->point, .normal = pail_double3_round(open->normal), .error = (float)open->error};
    geometry.point.u = hit->u;
    geometry.point.v = hit->v;
    geometry.moved_normal = geometry.normal;
    if (!instance->moves) {
        geometry.position = pail_double3_round(locate(open, batch, ray, hit));
        return geometry;
    }
    PailMatrix to_camera = pail_ray_instance_matrix(instance, batch->time[ray]);
    PailPlacedTriangle moved = place_triangle(hit, &to_camera, batch->time[ray]);
    PailDouble3 motion = pail_double3_add(point_by_weights(&moved, hit), -1, point_by_weights(open, hit));
    PailDouble3 position = locate(&moved, batch, ray, hit);
    geometry.position = pail_double3_round(pail_double3_add(position, -1, motion));
    geometry.motion = pail_double3_round(motion);
    geometry.moved_normal = pail_double3_round(moved.normal);
    /* A moving instance's matrix is blended and inverted for each ray, in floats. */
    geometry.error = (float)(2 * fmax(open->error, moved.error)) +
                     pail_origin_error(pail_double3_round(position)) +
                     pail_origin_error(pail_vec3_load(to_camera.m[3]));
    return geometry;
}

/* ---- Variables */

/* In this form a value that is the same at all three points comes out exactly. */
static inline float blend(const PailSurfacePoint *point, const float *channel)
{
    float first = channel[point->points[0]];
    return first + point->u * (channel[point->points[1]] - first) +
           point->v * (channel[point->points[2]] - first);
}

static inline PailVec3 blend3(const PailSurfacePoint *point, const float *channels)
{
    int stride = point->grid->grid->stride;
    return pail_vec3(blend(point, channels), blend(point, channels + stride),
                     blend(point, channels + 2 * stride));
}

static PailVec3 normal_to_camera(const PailRayInstance *instance, PailVec3 normal)
{
    return pail_matrix_vector(&instance->normal_to_camera, normal);
}

/* The way from shutter open to close. */
static PailVec3 whole_motion(const PailSurfacePoint *point)
{
    const PailRayInstance *instance = point->instance;
    if (instance->step_count == 1)
        return pail_matrix_vector(
            &instance->mesh_to_camera,
            blend3(point, pail_ray_grid_variable(point->mesh, point->grid, PAIL_GRID_DPDTIME)));
    PailVec3 in_mesh = blend3(point, point->grid->grid->P);
    return pail_vec3_sub(
        pail_matrix_point(&instance->mesh_to_camera_steps[instance->step_count - 1], in_mesh),
        pail_matrix_point(&instance->mesh_to_camera, in_mesh));
}

/* The mesh is shared, so where the shape has no colour of its own it is the instance's. */
static PailVec3 find_colour(const PailSurfacePoint *point, PailGridVariable which)
{
    const PailPrimitive *primitive = point->instance->primitive;
    if (which == PAIL_GRID_CS ? point->instance->has_colours
                              : pail_shape_primvar(primitive->poses[0].shape, "Os", 3) != NULL)
        return blend3(point, pail_ray_grid_variable(point->mesh, point->grid, which));
    return pail_vec3_load(which == PAIL_GRID_CS ? primitive->attributes->color
                                                : primitive->attributes->opacity);
}

static PailVec3 find_triple(const PailSurfacePoint *point, PailGridVariable which)
{
    if (which == PAIL_GRID_CS || which == PAIL_GRID_OS)
        return find_colour(point, which);
    if (which == PAIL_GRID_DPDTIME)
        return whole_motion(point);
    PailVec3 value = blend3(point, pail_ray_grid_variable(point->mesh, point->grid, which));
    if (which == PAIL_GRID_DPDU || which == PAIL_GRID_DPDV)
        return pail_matrix_vector(&point->instance->mesh_to_camera, value);
    value = normal_to_camera(point->instance, value);
    if (which == PAIL_GRID_N && point->instance->has_normals)
        return value;
    /* The square of a normal that has come from mesh space may overflow. */
    return pail_vec3_normalize(
        pail_vec3_scale(value, 1 / pail_max(fabsf(value.x) + fabsf(value.y) + fabsf(value.z), 1e-37f)));
}

void pail_surface_point_variable(const PailSurfacePoint *point, PailGridVariable which, float *values,
                                 int stride)
{
    pail_assert(which != PAIL_GRID_DU && which != PAIL_GRID_DV);
    if (!point->grid)
        pail_strand_point_variable(point, which, values, stride);
    else if (pail_grid_variable_width(which) == 3)
        pail_vec3_set(values, stride, 0, find_triple(point, which));
    else
        *values = blend(point, pail_ray_grid_variable(point->mesh, point->grid, which));
}

void pail_surface_point_primvar(const PailSurfacePoint *point, const PailValue *primvar, float *values,
                                int stride)
{
    if (!point->grid) {
        pail_strand_point_primvar(point, primvar, values, stride);
        return;
    }
    const float *channels = pail_ray_grid_primvar(point->mesh, point->grid, primvar);
    const PailMatrix *to_camera = &point->instance->mesh_to_camera;
    int width = pail_value_width(primvar);
    for (int i = 0; i < width; i++)
        values[i * stride] = blend(point, channels + i * point->grid->grid->stride);
    PailType type = primvar->type;
    for (int i = 0;
         i < width && (type == PAIL_TYPE_POINT || type == PAIL_TYPE_VECTOR || type == PAIL_TYPE_NORMAL);
         i += 3) {
        PailVec3 value = pail_vec3_get(values + i * stride, stride, 0);
        pail_vec3_set(values + i * stride, stride, 0,
                      type == PAIL_TYPE_POINT    ? pail_matrix_point(to_camera, value)
                      : type == PAIL_TYPE_VECTOR ? pail_matrix_vector(to_camera, value)
                                                 : normal_to_camera(point->instance, value));
    }
}

PailVec3 pail_surface_point_displacement(const PailSurfacePoint *point)
{
    if (!point->grid)
        return pail_strand_point_displacement(point);
    if (!point->grid->undisplaced)
        return pail_vec3(0, 0, 0);
    return pail_matrix_vector(
        &point->instance->mesh_to_camera,
        pail_vec3_sub(blend3(point, point->grid->grid->P), blend3(point, point->grid->undisplaced)));
}

/* A ribbon's triangle has only two different points, so it is treated as a line. */
PailSurfacePoint pail_surface_point_move(const PailSurfacePoint *point, PailVec3 offset)
{
    if (!point->grid)
        return pail_strand_point_move(point, offset);
    const PailGrid *grid = point->grid->grid;
    const float *rest = point->grid->undisplaced ? point->grid->undisplaced : grid->P;
    PailVec3 corner = pail_vec3_get(rest, grid->stride, point->points[0]);
    PailDouble3 edges[2];
    for (int i = 0; i < 2; i++)
        edges[i] = pail_double3(pail_matrix_vector(
            &point->instance->mesh_to_camera,
            pail_vec3_sub(pail_vec3_get(rest, grid->stride, point->points[i + 1]), corner)));
    double aa = pail_double3_dot(edges[0], edges[0]), ab = pail_double3_dot(edges[0], edges[1]),
           bb = pail_double3_dot(edges[1], edges[1]), determinant = aa * bb - ab * ab;
    double on_a = pail_double3_dot(pail_double3(offset), edges[0]),
           on_b = pail_double3_dot(pail_double3(offset), edges[1]);
    PailSurfacePoint moved = *point;
    if (determinant > 1e-6 * aa * bb) {
        moved.u += (float)((on_a * bb - on_b * ab) / determinant);
        moved.v += (float)((on_b * aa - on_a * ab) / determinant);
    } else if (aa > bb) {
        moved.u += (float)(on_a / aa);
    } else if (bb > 0) {
        moved.v += (float)(on_b / bb);
    }
    return moved;
}
