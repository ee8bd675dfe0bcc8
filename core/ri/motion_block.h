/* The requests between MotionBegin and MotionEnd. A faulty block still gives its first request, at rest. */
#pragma once

#include "ri/call.h"

typedef struct {
    bool open;
    PailLocation where;
    int time_count;
    float times[PAIL_MAX_MOTION_TIMES];
    int key_count, shape_count, other_count;
    bool absolute;       /* the keys replace the transformation */
    PailMotionKey *keys; /* NULL until there is one; to be freed */
    const PailShape *shapes[PAIL_MAX_MOTION_TIMES];
    PailLocation shape_where;
} PailMotionBlock;

void pail_motion_block_begin(PailMotionBlock *motion, const PailCall *call);
void pail_motion_block_add_key(PailMotionBlock *motion, PailReporter *reporter, const PailMotionKey *key,
                               bool absolute);
void pail_motion_block_add_shape(PailMotionBlock *motion, PailLocation where, const PailShape *shape);

/* Applies its transformations to `state`, and returns its shapes, which are valid until the next block. */
PailShapeKeys pail_motion_block_end(PailMotionBlock *motion, PailReporter *reporter, PailState *state,
                                    PailArena *arena);
