/* The solids of glass or liquid that a path is within. Where they overlap, the one entered last fills the
 * space, so a drink may reach into the wall of its glass. A medium is known by its index and absorption,
 * since one solid may be many primitives. */
#pragma once

#include "base/vector.h"

#include <stdbool.h>

enum { PAIL_MAX_MEDIA = 8 };

typedef struct {
    float ior;
    PailVec3 absorption;
} PailMedium;

typedef struct {
    int count;
    PailMedium items[PAIL_MAX_MEDIA]; /* the innermost is last */
} PailMedia;

/* The innermost that is like `medium`. If none is, as where a map varies it, simply the innermost; or -1. */
static inline int pail_media_find(const PailMedia *media, PailMedium medium)
{
    for (int i = media->count - 1; i >= 0; i--) {
        const PailMedium *held = &media->items[i];
        if (held->ior == medium.ior && held->absorption.x == medium.absorption.x &&
            held->absorption.y == medium.absorption.y && held->absorption.z == medium.absorption.z)
            return i;
    }
    return media->count - 1;
}

static inline void pail_media_remove(PailMedia *media, int index)
{
    media->count--;
    for (int i = index; i < media->count; i++)
        media->items[i] = media->items[i + 1];
}

/* Past the limit the outermost is forgotten, and is later left as if it stood in air. */
static inline void pail_media_enter(PailMedia *media, PailMedium medium)
{
    if (media->count == PAIL_MAX_MEDIA)
        pail_media_remove(media, 0);
    media->items[media->count++] = medium;
}

static inline void pail_media_leave(PailMedia *media, PailMedium medium)
{
    int index = pail_media_find(media, medium);
    if (index >= 0)
        pail_media_remove(media, index);
}

/* The index outside a surface of `medium`, for a path that meets it from `inside` or not. */
static inline float pail_media_ior_around(const PailMedia *media, PailMedium medium, bool inside)
{
    int around = media->count - 1;
    if (inside && pail_media_find(media, medium) == around)
        around--;
    return around >= 0 ? media->items[around].ior : 1;
}
