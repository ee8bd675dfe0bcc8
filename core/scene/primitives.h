/* Puts a world's instances before a frame's camera. Private to this folder. */
#pragma once

#include "scene/frame.h"

/* `world` is the frame's own, or else the contents of the procedural `parent`. Attributes go to `materials`.
 */
const PailPrimitive *const *pail_primitives_new(const PailFrame *frame, const PailWorld *world,
                                                const PailPrimitive *parent, PailArena *arena,
                                                PailArena *materials, int *count);
