/* The part of bvh_kernel.c that takes rays into a mesh's space, and settles those that its spheres can. */
#pragma once

#include "base/wide_matrix.h"
#include "trace/ray_records.h"

/* A ray that starts outside a sphere misses it if it leaves or passes by. */
PAIL_INLINE PailMask may_meet(PailWide3 origin, PailWide3 direction, float sphere_radius)
{
    PailWide distance = pail_wide3_dot(origin, origin), speed = pail_wide3_dot(direction, direction);
    PailMask finite = pail_wide_less(distance + speed, pail_wide(PAIL_RAY_FARTHEST * PAIL_RAY_FARTHEST));
    if (sphere_radius == 0)
        return finite;
    /* Rounding must not turn a hit from far away into a miss. */
    PailWide outside = distance * (1 - 0x1p-19f) - sphere_radius * sphere_radius;
    PailWide along = pail_wide3_dot(origin, direction), zero = pail_wide(0);
    return finite & (pail_wide_less_equal(outside, zero) |
                     (pail_wide_less(along, zero) & pail_wide_less_equal(outside * speed, along * along)));
}

/* A ray that is inside the inner sphere somewhere, and ends outside the outer one, crosses the mesh between.
 */
PAIL_INLINE PailMask must_meet(const PailMeshApproach *approach, PailWide3 origin, PailWide3 direction,
                               PailWide near, PailWide far)
{
    PailWide closest =
        pail_wide_clamp(-pail_wide3_dot(origin, direction) / pail_wide3_dot(direction, direction), near, far);
    PailWide3 inside = pail_wide3_add(origin, pail_wide3_scale(direction, closest));
    PailWide3 end = pail_wide3_add(origin, pail_wide3_scale(direction, far));
    PailWide rounding = pail_wide3_dot(origin, origin) * 0x1p-19f;
    return pail_wide_less(pail_wide3_dot(inside, inside) + rounding,
                          pail_wide(approach->inner_radius * approach->inner_radius)) &
           pail_wide_less(approach->sphere_radius * approach->sphere_radius + rounding,
                          pail_wide3_dot(end, end));
}

static int enter(const PailMeshApproach *approach, PailRay *entered, int *indices)
{
    const PailMatrix to_mesh = *approach->to_mesh;
    PailRay *rays = approach->rays;
    int count = 0;
    for (int first = 0; first < approach->count; first += PAIL_LANES) {
        int size = MIN(approach->count - first, PAIL_LANES);
        const int *from = approach->indices + first;
        PailFloat4 origins[PAIL_LANES], directions[PAIL_LANES];
#pragma GCC unroll 8
        for (int i = 0; i < PAIL_LANES; i++) {
            origins[i] = load_field(&rays[from[i < size ? i : 0]], offsetof(PailRay, origin));
            directions[i] = load_field(&rays[from[i < size ? i : 0]], offsetof(PailRay, direction));
        }
        PailWide o[4], d[4];
        pail_float4_transpose(origins, o);
        pail_float4_transpose(directions, d);
        PailWide3 origin = pail_wide3_add(pail_matrix_vectors(&to_mesh, (PailWide3){o[0], o[1], o[2]}),
                                          pail_wide3(pail_vec3_load(to_mesh.m[3])));
        PailWide3 direction = pail_matrix_vectors(&to_mesh, (PailWide3){d[0], d[1], d[2]});
        unsigned lanes =
            pail_mask_bits(may_meet(origin, direction, approach->sphere_radius)) & ((1U << size) - 1);
        if (lanes && approach->inner_radius > 0) {
            unsigned blocked = lanes & pail_mask_bits(must_meet(approach, origin, direction, o[3], d[3]));
            for (lanes &= ~blocked; blocked; blocked &= blocked - 1) {
                rays[from[__builtin_ctz(blocked)]].far = PAIL_RAY_BLOCKED;
                approach->unblocked[from[__builtin_ctz(blocked)]] = 0;
            }
        }
        if (!lanes)
            continue;
        transpose(origin, o[3], origins);
        transpose(direction, d[3], directions);
        for (; lanes; lanes &= lanes - 1, count++) {
            int lane = __builtin_ctz(lanes);
            indices[count] = from[lane];
            store_ray(&entered[count], origins[lane], directions[lane], rays[from[lane]].time);
        }
    }
    return count;
}
