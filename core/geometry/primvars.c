/* The rules for primitive variables that all kinds of geometry share. */
#include "geometry/primvars.h"

/* So few points are bounded as quickly as they are looked up, and more tightly. */
enum { MOST_BOUNDED_SINGLY = 64 };

PailBound pail_control_points_bound(PailShapeCache *shapes, const PailPrimitive *primitive)
{
    const PailShape *shape = primitive->poses->shape;
    if (shape->position->count > MOST_BOUNDED_SINGLY && pail_primitive_is_rigid(primitive)) {
        PailCachedShape *entry = pail_shape_cache_acquire(shapes, shape);
        PailBox box = pail_box_from_bound(pail_cached_shape_bound(entry));
        pail_cached_shape_release(entry);
        return pail_box_bound(pail_primitive_place_box(primitive, box));
    }
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int pose = 0; pose < primitive->pose_count; pose++) {
        const PailPose copy = primitive->poses[pose];
        for (int i = 0; i < copy.shape->position->count; i++)
            bound = pail_bound_add(bound, pail_pose_point(&copy, i));
    }
    return bound;
}

/* The root mean square of the axes' lengths, so that flattening an object does not thin its curves away. */
float pail_pose_scale(const PailPose *pose)
{
    float sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        PailVec3 row = pail_vec3_load(pose->object_to_camera.m[axis]);
        sum += pail_vec3_dot(row, row);
    }
    return sqrtf(sum / 3);
}

float pail_primitive_largest_scale(const PailPrimitive *primitive)
{
    float largest = 0;
    for (int pose = 0; pose < primitive->pose_count; pose++)
        largest = pail_max(pail_pose_scale(&primitive->poses[pose]), largest);
    return largest;
}

int pail_primitive_reference_pose(const PailPrimitive *primitive)
{
    const float most_growth = 16;
    if (primitive->pose_count == 1)
        return 0;
    float largest = pail_primitive_largest_scale(primitive);
    if (largest <= most_growth * pail_pose_scale(primitive->poses))
        return 0;
    int pose = primitive->pose_count - 1;
    while (pose > 0 && pail_pose_scale(&primitive->poses[pose]) != largest)
        pose--;
    return pose;
}

const PailValue *pail_shape_primvar(const PailShape *shape, const char *name, int width)
{
    for (int i = shape->primvars.count - 1; i >= 0; i--) {
        const PailValue *primvar = &shape->primvars.items[i];
        if (primvar->name[0] == name[0] && strcmp(primvar->name, name) == 0)
            return primvar->floats && pail_value_width(primvar) == width ? primvar : NULL;
    }
    return NULL;
}

static void transform_points(PailMatrix matrix, int stride, float *channels)
{
    for (int i = 0; i < stride; i++)
        pail_vec3_set(channels, stride, i, pail_matrix_point(&matrix, pail_vec3_get(channels, stride, i)));
}

static void transform_vectors(PailMatrix matrix, int stride, float *channels)
{
    float *restrict x = channels;
    float *restrict y = channels + stride;
    float *restrict z = channels + 2 * stride;
    for (int i = 0; i < stride; i++) {
        PailVec3 turned = pail_matrix_vector(&matrix, pail_vec3(x[i], y[i], z[i]));
        x[i] = turned.x;
        y[i] = turned.y;
        z[i] = turned.z;
    }
}

void pail_primvar_to_camera(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    const PailMatrix *to_camera = &grid->primitive->poses[0].object_to_camera;
    for (int i = 0; i < MAX(primvar->array_length, 1); i++, channels += 3 * grid->stride) {
        if (primvar->type == PAIL_TYPE_POINT)
            transform_points(*to_camera, grid->stride, channels);
        else if (primvar->type == PAIL_TYPE_VECTOR)
            transform_vectors(*to_camera, grid->stride, channels);
        else if (primvar->type == PAIL_TYPE_NORMAL)
            transform_vectors(
                pail_matrix_for_normals(
                    &grid->primitive->poses[pail_primitive_reference_pose(grid->primitive)].object_to_camera),
                grid->stride, channels);
        else
            return;
    }
}

static bool take_primvar(const PailGrid *grid, const char *name, int width, float *channels)
{
    const PailValue *primvar = pail_shape_primvar(grid->primitive->poses[0].shape, name, width);
    if (primvar)
        grid->source->primvar(grid, primvar, channels);
    return primvar != NULL;
}

static bool take_texture_coordinate(const PailGrid *grid, int axis, float *channel)
{
    float both[2 * PAIL_GRID_MAX_POINTS];
    if (take_primvar(grid, axis ? "t" : "s", 1, channel))
        return true;
    if (!take_primvar(grid, "st", 2, both))
        return false;
    memcpy(channel, both + axis * grid->stride, sizeof(float) * grid->stride);
    return true;
}

/* The way that each point goes while the shutter is open. */
static void find_motion(const PailGrid *grid, float *channels)
{
    const PailGridClass *class = (const PailGridClass *)grid->source;
    if (grid->primitive->pose_count == 1) {
        memset(channels, 0, 3 * sizeof(float) * grid->stride);
        return;
    }
    float start[3 * PAIL_GRID_MAX_POINTS];
    class->positions(grid, 0, start);
    class->positions(grid, grid->primitive->pose_count - 1, channels);
    for (int i = 0; i < 3 * grid->stride; i++)
        channels[i] -= start[i];
}

bool pail_grid_common_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    const PailAttributes *attributes = grid->primitive->attributes;
    switch (which) {
    case PAIL_GRID_CS:
        if (!take_primvar(grid, "Cs", 3, channels))
            pail_grid_fill(grid, attributes->color, 3, channels);
        return true;
    case PAIL_GRID_OS:
        if (!take_primvar(grid, "Os", 3, channels))
            pail_grid_fill(grid, attributes->opacity, 3, channels);
        return true;
    case PAIL_GRID_DPDTIME:
        find_motion(grid, channels);
        return true;
    case PAIL_GRID_N:
        return take_primvar(grid, "N", 3, channels);
    case PAIL_GRID_S:
    case PAIL_GRID_T:
        return take_texture_coordinate(grid, which == PAIL_GRID_T, channels);
    default:
        return false;
    }
}

/* ---- Curves and points */

const PailValue *pail_shape_width(const PailShape *shape)
{
    static const float one = 1;
    static const PailValue unit_width = {.storage = PAIL_CLASS_CONSTANT, .count = 1, .floats = &one};
    const PailValue *width = pail_shape_primvar(shape, "width", 1);
    if (!width)
        width = pail_shape_primvar(shape, "constantwidth", 1);
    return width ? width : &unit_width;
}

static bool measures(const PailShaderInstance *instance)
{
    return instance && pail_shader_measures_surface(instance->shader);
}

bool pail_primitive_is_measured(const PailPrimitive *primitive)
{
    return measures(primitive->attributes->surface) || measures(primitive->attributes->displacement);
}
