#include "hider/group.h"

#include "base/assert.h"

/* Cuts at the middle of the longest side, unless that leaves one half nearly empty. */
static int cut(PailPrimitiveGroup group)
{
    PailBound centres = PAIL_BOUND_EMPTY;
    for (int i = 0; i < group.count; i++)
        centres = pail_bound_add(centres, group.members[i].centre);
    PailVec3 size = pail_bound_size(centres);
    int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    float middle = pail_vec3_axis(pail_bound_centre(centres), axis);

    int low = 0;
    for (int i = 0; i < group.count; i++) {
        PailBoundedPrimitive member = group.members[i];
        group.members[i] = group.members[low];
        group.members[low] = member;
        low += pail_vec3_axis(member.centre, axis) < middle;
    }
    int least = MAX(1, group.count / 16);
    return CLAMP(low, least, group.count - least);
}

static int split_into(PailPrimitiveGroup group, int most, PailPrimitiveGroup *parts)
{
    if (group.count <= most) {
        for (int i = 0; i < group.count; i++)
            parts[i] = (PailPrimitiveGroup){group.members + i, 1};
        return group.count;
    }
    if (most == 1) {
        parts[0] = group;
        return 1;
    }
    int low = cut(group);
    int count = split_into((PailPrimitiveGroup){group.members, low}, most / 2, parts);
    return count +
           split_into((PailPrimitiveGroup){group.members + low, group.count - low}, most / 2, parts + count);
}

int pail_primitive_group_split(PailPrimitiveGroup group,
                               PailPrimitiveGroup parts[PAIL_PRIMITIVE_GROUP_MAX_PARTS])
{
    return split_into(group, PAIL_PRIMITIVE_GROUP_MAX_PARTS, parts);
}

PailExtent pail_primitive_group_extent(PailPrimitiveGroup group)
{
    pail_assert(group.count > 0);
    PailExtent extent = group.members[0].extent;
    for (int i = 1; i < group.count; i++)
        extent = pail_extent_union(extent, group.members[i].extent);
    return extent;
}
