/* The widths of curves and points. */
#include "geometry/width.h"

#include "geometry/primvars.h"

const PailValue *pail_shape_width(const PailShape *shape)
{
    static const float one = 1;
    static const PailValue unit_width = {.storage = PAIL_CLASS_CONSTANT, .count = 1, .floats = &one};
    const PailValue *width = pail_shape_primvar(shape, "width", 1);
    if (!width)
        width = pail_shape_primvar(shape, "constantwidth", 1);
    return width ? width : &unit_width;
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

static bool measures(const PailShaderInstance *instance)
{
    return instance && pail_shader_measures_surface(instance->shader);
}

bool pail_primitive_is_measured(const PailPrimitive *primitive)
{
    return measures(primitive->attributes->surface) || measures(primitive->attributes->displacement);
}
