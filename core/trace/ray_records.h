/* Moves rays between a kernel's vectors and PailRay. A ray's origin with its `near`, and its direction with
 * its `far`, are each one vector. */
#pragma once

#include "base/float4.h"
#include "trace/bvh.h"

PAIL_INLINE PailFloat4 load_field(const PailRay *ray, size_t offset)
{
    PailFloat4 field;
    memcpy(&field, (const char *)ray + offset, sizeof field);
    return field;
}

PAIL_INLINE void store_ray(PailRay *ray, PailFloat4 origin, PailFloat4 direction, float time)
{
    memcpy((char *)ray + offsetof(PailRay, origin), &origin, sizeof origin);
    memcpy((char *)ray + offsetof(PailRay, direction), &direction, sizeof direction);
    ray->time = time;
    ray->triangle = -1;
}

/* Four vectors become eight records. */
PAIL_INLINE void transpose(PailWide3 v, PailWide last, PailFloat4 records[PAIL_LANES])
{
    PailWide low_xy = __builtin_shufflevector(v.x, v.y, 0, 8, 1, 9, 4, 12, 5, 13);
    PailWide low_zw = __builtin_shufflevector(v.z, last, 0, 8, 1, 9, 4, 12, 5, 13);
    PailWide high_xy = __builtin_shufflevector(v.x, v.y, 2, 10, 3, 11, 6, 14, 7, 15);
    PailWide high_zw = __builtin_shufflevector(v.z, last, 2, 10, 3, 11, 6, 14, 7, 15);
    const PailWide pairs[4] = {__builtin_shufflevector(low_xy, low_zw, 0, 1, 8, 9, 4, 5, 12, 13),
                               __builtin_shufflevector(low_xy, low_zw, 2, 3, 10, 11, 6, 7, 14, 15),
                               __builtin_shufflevector(high_xy, high_zw, 0, 1, 8, 9, 4, 5, 12, 13),
                               __builtin_shufflevector(high_xy, high_zw, 2, 3, 10, 11, 6, 7, 14, 15)};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        records[i] = __builtin_shufflevector(pairs[i], pairs[i], 0, 1, 2, 3);
        records[i + 4] = __builtin_shufflevector(pairs[i], pairs[i], 4, 5, 6, 7);
    }
}
