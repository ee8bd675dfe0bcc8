/* Primitives gathered by place: the upper levels of the split tree. */
#pragma once

#include "hider/view.h"
#include "scene/frame.h"

typedef struct {
    const PailPrimitive *primitive;
    float reach; /* of its displacement */
    PailVec3 centre;
    PailExtent extent;
} PailBoundedPrimitive;

typedef struct {
    PailBoundedPrimitive *members;
    int count;
} PailPrimitiveGroup;

enum { PAIL_PRIMITIVE_GROUP_MAX_PARTS = 8 };

/* Reorders the members into compact parts, and returns how many. A small group falls into single members. */
int pail_primitive_group_split(PailPrimitiveGroup group,
                               PailPrimitiveGroup parts[PAIL_PRIMITIVE_GROUP_MAX_PARTS]);

PailExtent pail_primitive_group_extent(PailPrimitiveGroup group);
