/* The glass that eight paths are in: what it absorbs, and the index of refraction outside a surface. */
#pragma once

#include "transport/optical_depth.h"
#include "transport/path_lanes.h"

PAIL_INLINE PailMask is_inside(const PailPathVertices *vertices)
{
    return pail_wide_less(pail_wide3_dot(vertices->to_eye, vertices->face_normal), pail_wide(0));
}

PAIL_INLINE PailGlass glass_of(const PailPathVertices *vertices, unsigned lane)
{
    return (PailGlass){vertices->interior_ior[lane], pail_wide3_lane(&vertices->absorption, lane)};
}

static inline PailGlassStack *glass_stack_of(PailWavefront *wave, int slot)
{
    for (int i = 0; i < wave->stride && !wave->has_glass; i++)
        wave->glass[i].count = 0;
    wave->has_glass = true;
    return &wave->glass[slot];
}

/* Of the glass that the paths are in. */
static inline PailWide3 absorption_around(const PailWavefront *wave, PailWideInt slots, PailMask lanes)
{
    PailWide3 absorption = grey(pail_wide(0));
    PAIL_FOR_LANES (lane, lanes & -(int)wave->has_glass)
        pail_wide3_set_lane(&absorption, lane, pail_glass_stack_absorption(&wave->glass[slots[lane]]));
    return absorption;
}

/* A path that leaves a solid which it never entered has started in it, and only now learns what that has
 * absorbed over its `length`. Returns the lanes whose surface lies within a later glass, and so is not there.
 */
static inline PailMask meet_glass_face(PailWavefront *wave, PailPaths *paths,
                                       const PailPathVertices *vertices, PailWide length)
{
    PailMask leaves = vertices->active & positive(vertices->interior_ior) & is_inside(vertices);
    PailMask buried = {0}, has_started_within = {0};
    PAIL_FOR_LANES (lane, leaves) {
        PailGlassStack *stack = glass_stack_of(wave, paths->ray.slot[lane]);
        int own = pail_glass_stack_find(stack, glass_of(vertices, lane));
        has_started_within[lane] = -(own < 0);
        if (own >= 0 && own < stack->count - 1) {
            pail_glass_stack_remove(stack, own);
            buried[lane] = -1;
        }
    }
    if (pail_mask_any(has_started_within))
        paths->throughput =
            product(paths->throughput,
                    transmittance(keep(has_started_within, pail_wide3_scale(vertices->absorption, length))));
    return buried;
}

static inline PailWide surrounding_ior(const PailWavefront *wave, PailWideInt slots,
                                       const PailPathVertices *vertices)
{
    PailWide ior = pail_wide(1);
    if (!wave->has_glass)
        return ior;
    PailMask inside = is_inside(vertices);
    PAIL_FOR_LANES (lane, vertices->active)
        ior[lane] =
            pail_glass_stack_ior_around(&wave->glass[slots[lane]], glass_of(vertices, lane), inside[lane]);
    return ior;
}

static inline void change_glass(PailWavefront *wave, PailWideInt slots, const PailPathVertices *vertices,
                                PailMask crosses)
{
    PailMask inside = is_inside(vertices);
    PAIL_FOR_LANES (lane, crosses & positive(vertices->interior_ior))
        (inside[lane] ? pail_glass_stack_leave : pail_glass_stack_enter)(glass_stack_of(wave, slots[lane]),
                                                                         glass_of(vertices, lane));
}
