/* Builds mip-maps. Each level is half the last, rounded up, and spans the same 0 to 1. */
#pragma once

#include "texture/image.h"

typedef struct {
    const char *name; /* a pixel filter's, or NULL for a box */
    float width[2];   /* in texels of the smaller level */
    int threads;      /* the result does not depend on it */
} PailPyramidFilter;

/* Is lent each level in turn, on any thread, while the others make the next. */
typedef void (*PailLevelSink)(void *user, const PailImage *level);

/* Takes `image`, which is the first level. A shadow map has that level alone. */
bool pail_pyramid_build(PailImage *image, const PailPyramidFilter *filter, PailLevelSink take, void *user,
                        GError **error);

static inline int pail_pyramid_next_side(int side)
{
    return (side + 1) / 2;
}

/* The default box filter, for one `region` of the level that follows one of `width` by `height` texels. The
 * first gives the texels that it needs. The second takes just those, and fills the top left corner of `to`.
 */
PailTexelRegion pail_pyramid_source_region(int width, int height, PailTexelRegion region);
void pail_pyramid_downsample_region(int width, int height, PailTexelRegion region, const PailImage *from,
                                    PailImage *to);
