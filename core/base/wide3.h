/* Eight points or directions at a time. */
#pragma once

#include "base/vector.h"
#include "base/wide.h"

typedef struct {
    PailWide x, y, z;
} PailWide3;

PAIL_INLINE PailWide3 pail_wide3_load(const float *channels, int stride, int first)
{
    return (PailWide3){pail_wide_load(channels + first), pail_wide_load(channels + stride + first),
                       pail_wide_load(channels + 2 * stride + first)};
}

PAIL_INLINE PailWide pail_wide3_dot(PailWide3 a, PailWide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

PAIL_INLINE PailWide3 pail_wide3_scale(PailWide3 a, PailWide k)
{
    return (PailWide3){a.x * k, a.y * k, a.z * k};
}

PAIL_INLINE PailWide3 pail_wide3(PailVec3 v)
{
    return (PailWide3){pail_wide(v.x), pail_wide(v.y), pail_wide(v.z)};
}

PAIL_INLINE void pail_wide3_store(float *channels, int stride, int first, PailWide3 value)
{
    pail_wide_store(channels + first, value.x);
    pail_wide_store(channels + stride + first, value.y);
    pail_wide_store(channels + 2 * stride + first, value.z);
}

PAIL_INLINE PailVec3 pail_wide3_lane(const PailWide3 *a, unsigned lane)
{
    return pail_vec3(a->x[lane], a->y[lane], a->z[lane]);
}

PAIL_INLINE void pail_wide3_set_lane(PailWide3 *a, unsigned lane, PailVec3 value)
{
    a->x[lane] = value.x;
    a->y[lane] = value.y;
    a->z[lane] = value.z;
}

/* One lane's vector in all lanes. */
PAIL_INLINE PailWide3 pail_wide3_broadcast_lane(const PailWide3 *a, unsigned lane)
{
    return (PailWide3){pail_wide(a->x[lane]), pail_wide(a->y[lane]), pail_wide(a->z[lane])};
}

PAIL_INLINE PailWide3 pail_wide3_add(PailWide3 a, PailWide3 b)
{
    return (PailWide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

PAIL_INLINE PailWide3 pail_wide3_sub(PailWide3 a, PailWide3 b)
{
    return (PailWide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

PAIL_INLINE PailWide3 pail_wide3_cross(PailWide3 a, PailWide3 b)
{
    return (PailWide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

PAIL_INLINE PailWide3 pail_wide3_select(PailMask mask, PailWide3 yes, PailWide3 no)
{
    return (PailWide3){pail_wide_select(mask, yes.x, no.x), pail_wide_select(mask, yes.y, no.y),
                       pail_wide_select(mask, yes.z, no.z)};
}

/* The zero vector stays as it is. */
PAIL_INLINE PailWide3 pail_wide3_normalize(PailWide3 a)
{
    return pail_wide3_scale(a, 1 / pail_wide_sqrt(pail_wide_max(pail_wide3_dot(a, a), pail_wide(1e-37f))));
}
