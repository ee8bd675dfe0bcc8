/* Which primitives enclose one body together, as the parts of a model with several materials do. */
#pragma once

#include "scene/frame.h"

#include <string.h>

/* Strands and particles enclose nothing. */
static inline bool pail_primitive_has_width(const PailPrimitive *primitive)
{
    PailShapeKind kind = primitive->poses[0].shape->kind;
    return kind == PAIL_SHAPE_POINTS || kind == PAIL_SHAPE_CURVES;
}

static inline bool pail_primitives_share_surface(const PailPrimitive *a, const PailPrimitive *b)
{
    return pail_shader_instances_equal(a->attributes->surface, b->attributes->surface);
}

static inline const PailSolid *pail_whole_solid(const PailSolid *solid)
{
    while (solid->parent)
        solid = solid->parent;
    return solid;
}

/* Those of one solid, those of one name, and nameless ones that have the same surface. */
static inline bool pail_primitives_share_object(const PailPrimitive *a, const PailPrimitive *b)
{
    if (a == b)
        return true;
    if (pail_primitive_has_width(a) || pail_primitive_has_width(b))
        return false;
    if (a->solid && b->solid && pail_whole_solid(a->solid) == pail_whole_solid(b->solid))
        return true;
    const char *name = a->attributes->name;
    return strcmp(name, b->attributes->name) == 0 && (*name || pail_primitives_share_surface(a, b));
}
