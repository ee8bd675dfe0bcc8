/* Control points in a pose, and the rules for primitive variables that all kinds of geometry share. */
#pragma once

#include "geometry/class.h"

/* Point `index` of "P" or "Pw", in object space. */
static inline PailVec3 pail_position_point(const PailValue *position, int index)
{
    if (position->type != PAIL_TYPE_HPOINT)
        return pail_vec3_load(position->floats + 3 * (size_t)index);
    const float *point = position->floats + 4 * (size_t)index;
    return pail_vec3_scale(pail_vec3_load(point), 1 / point[3]);
}

/* Control point `index` in object space as x, y, z and w, blended between the pose's shapes. */
static inline void pail_pose_control_point(const PailPose *pose, int index, float point[4])
{
    int width = pail_type_width(pose->shape->position->type);
    const float *from = pose->shape->position->floats + (size_t)width * index;
    memcpy(point, from, 3 * sizeof(float));
    point[3] = width == 4 ? from[3] : 1;
    if (pose->blend == 0 || !pose->next_shape)
        return;
    const float *to = pose->next_shape->position->floats + (size_t)width * index;
    for (int i = 0; i < width; i++)
        point[i] = pail_lerp(from[i], to[i], pose->blend);
}

/* The same point in camera space. */
static inline PailVec3 pail_pose_point(const PailPose *pose, int index)
{
    float point[4];
    pail_pose_control_point(pose, index, point);
    PailVec3 object = pail_vec3_load(point);
    if (point[3] != 1)
        object = pail_vec3_scale(object, 1 / point[3]);
    return pail_matrix_point(&pose->object_to_camera, object);
}

/* What a pose multiplies widths by. */
float pail_pose_scale(const PailPose *pose);
float pail_primitive_largest_scale(const PailPrimitive *primitive);

/* The pose that gives a primitive its form and its normals. It is shutter open, unless the transformation
 * grows from next to nothing there: then it is the largest. */
int pail_primitive_reference_pose(const PailPrimitive *primitive);

/* Holds every control point in every pose. */
PailBound pail_control_points_bound(PailShapeCache *shapes, const PailPrimitive *primitive);

/* The last primvar called `name` if it is `width` floats wide, or NULL. `name` need not be interned. */
const PailValue *pail_shape_primvar(const PailShape *shape, const char *name, int width);

/* Takes a primvar's channels from object to camera space, if its type calls for that. */
void pail_primvar_to_camera(const PailGrid *grid, const PailValue *primvar, float *channels);

/* Gives Cs, Os and dPdtime, and also N, s and t where a primvar sets them. False, with `channels` untouched,
 * for what only the kind of geometry can know. */
bool pail_grid_common_variable(const PailGrid *grid, PailGridVariable which, float *channels);

/* "width", or else "constantwidth", or else a constant 1. */
const PailValue *pail_shape_width(const PailShape *shape);

/* True if a shader measures the surface, with area() or the like, which takes points across the width. */
bool pail_primitive_is_measured(const PailPrimitive *primitive);
