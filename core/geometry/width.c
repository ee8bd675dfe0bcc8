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

static bool measures(const PailShaderInstance *instance)
{
    return instance && pail_shader_measures_surface(instance->shader);
}

bool pail_primitive_is_measured(const PailPrimitive *primitive)
{
    return measures(primitive->attributes->surface) || measures(primitive->attributes->displacement);
}
