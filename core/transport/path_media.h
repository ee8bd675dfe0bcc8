/* The media of eight paths: what they absorb, and the index of refraction outside a surface. */
#pragma once

#include "sl/maths.h"
#include "transport/path_lanes.h"

PAIL_INLINE PailMask is_inside(const PailPathVertices *vertices)
{
    return pail_wide_less(pail_wide3_dot(vertices->to_eye, vertices->face_normal), pail_wide(0));
}

PAIL_INLINE PailMedium medium_of(const PailPathVertices *vertices, unsigned lane)
{
    return (PailMedium){vertices->interior_ior[lane], get_lane(&vertices->absorption, lane)};
}

static inline PailMedia *media_of(PailWavefront *wave, int slot)
{
    for (int i = 0; i < wave->stride && !wave->has_media; i++)
        wave->media[i].count = 0;
    wave->has_media = true;
    return &wave->media[slot];
}

/* The share of light that crosses a medium. */
PAIL_INLINE PailWide3 transmittance(PailWide3 absorption, PailWide length)
{
    PailWide3 depth = clamp3(pail_wide3_scale(absorption, length * -(float)M_LOG2E), -120, 0);
    return pail_wide3_select(
        positive(largest(absorption)),
        (PailWide3){pail_wide_exp2(depth.x), pail_wide_exp2(depth.y), pail_wide_exp2(depth.z)},
        grey(pail_wide(1)));
}

/* Of the media that the paths are in. */
static inline PailWide3 absorption_around(const PailWavefront *wave, PailWideInt slots, PailMask lanes)
{
    PailWide3 absorption = grey(pail_wide(0));
    PAIL_FOR_LANES (lane, lanes & -(int)wave->has_media) {
        const PailMedia *media = &wave->media[slots[lane]];
        if (media->count > 0)
            set_lane(&absorption, lane, media->items[media->count - 1].absorption);
    }
    return absorption;
}

/* Dims the paths over the `length` that they have come. A path that leaves a solid which it never entered has
 * started in it. Returns the lanes whose surface lies within a later medium, and so is not there. */
static inline PailMask cross_media(PailWavefront *wave, PailPaths *paths, const PailPathVertices *vertices,
                                   PailWide length)
{
    PailMask leaves = vertices->active & positive(vertices->interior_ior) & is_inside(vertices), buried = {0};
    if (!wave->has_media && !pail_mask_any(leaves))
        return buried;
    PailWide3 absorption = {0};
    PAIL_FOR_LANES (lane, vertices->active) {
        PailMedia *media = media_of(wave, paths->ray.slot[lane]);
        int own = leaves[lane] ? pail_media_find(media, medium_of(vertices, lane)) : -1;
        if (leaves[lane] && own < 0)
            set_lane(&absorption, lane, get_lane(&vertices->absorption, lane));
        else if (media->count > 0)
            set_lane(&absorption, lane, media->items[media->count - 1].absorption);
        if (own >= 0 && own < media->count - 1) {
            pail_media_remove(media, own);
            buried[lane] = -1;
        }
    }
    paths->throughput = product(paths->throughput, transmittance(absorption, length));
    return buried;
}

static inline PailWide surrounding_ior(const PailWavefront *wave, PailWideInt slots,
                                       const PailPathVertices *vertices)
{
    PailWide ior = pail_wide(1);
    if (!wave->has_media)
        return ior;
    PailMask inside = is_inside(vertices);
    PAIL_FOR_LANES (lane, vertices->active)
        ior[lane] = pail_media_ior_around(&wave->media[slots[lane]], medium_of(vertices, lane), inside[lane]);
    return ior;
}

static inline void change_media(PailWavefront *wave, PailWideInt slots, const PailPathVertices *vertices,
                                PailMask crosses)
{
    PailMask inside = is_inside(vertices);
    PAIL_FOR_LANES (lane, crosses & positive(vertices->interior_ior))
        (inside[lane] ? pail_media_leave : pail_media_enter)(media_of(wave, slots[lane]),
                                                             medium_of(vertices, lane));
}
