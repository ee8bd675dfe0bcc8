#include "ri/motion_block.h"

void pail_motion_block_begin(PailMotionBlock *motion, const PailCall *call)
{
    const PailArgument *times = call->arrays[0];
    if (times->count > PAIL_MAX_MOTION_TIMES) {
        pail_call_refuse(call, "past the limit of %d times", PAIL_MAX_MOTION_TIMES);
        return;
    }
    motion->open = true;
    motion->where = call->request->where;
    motion->key_count = motion->shape_count = motion->other_count = 0;
    motion->time_count = times->count;
    for (int i = 0; i < times->count; i++)
        motion->times[i] = times->numbers[i];
}

void pail_motion_block_add_key(PailMotionBlock *motion, PailReporter *reporter, const PailMotionKey *key,
                               bool absolute)
{
    if (!motion->keys)
        motion->keys = g_new(PailMotionKey, PAIL_MAX_MOTION_TIMES);
    if (motion->key_count == 0)
        motion->absolute = absolute;
    else if (absolute != motion->absolute)
        pail_reporter_error(reporter, "a motion block cannot both set the transformation and add to it");
    if (motion->key_count < PAIL_MAX_MOTION_TIMES)
        motion->keys[motion->key_count++] = *key;
}

void pail_motion_block_add_shape(PailMotionBlock *motion, PailLocation where, const PailShape *shape)
{
    if (motion->shape_count == 0)
        motion->shape_where = where;
    if (motion->shape_count < PAIL_MAX_MOTION_TIMES)
        motion->shapes[motion->shape_count++] = shape;
}

static bool times_fit(const PailMotionBlock *motion, PailReporter *reporter, int request_count)
{
    if (request_count != motion->time_count)
        return pail_reporter_error(reporter, "expected %d requests, one for each time, found %d",
                                   motion->time_count, request_count);
    for (int i = 1; i < motion->time_count; i++)
        if (motion->times[i] < motion->times[i - 1])
            return pail_reporter_error(reporter, "the times of a motion block must ascend");
    return true;
}

static bool keys_differ(const PailMotionKey *keys, int count)
{
    for (int i = 1; i < count; i++)
        if (keys[i].radians != keys[0].radians || !pail_matrix_equal(&keys[i].matrix, &keys[0].matrix))
            return true;
    return false;
}

static void apply_keys(const PailMotionBlock *motion, PailReporter *reporter, PailState *state,
                       PailArena *arena)
{
    PailTransform *transform = &state->transform;
    if (motion->absolute)
        *transform = *state->origin;
    if (!times_fit(motion, reporter, motion->key_count) || !keys_differ(motion->keys, motion->key_count))
        transform->matrix = pail_matrix_multiply(&motion->keys[0].matrix, &transform->matrix);
    else if (pail_transform_depth(transform) == PAIL_MAX_MOTION_DEPTH)
        pail_reporter_refuse(reporter, "past the limit of %d moving transformations in a row",
                             PAIL_MAX_MOTION_DEPTH);
    else
        *transform = pail_transform_moving(transform, motion->keys, motion->times, motion->key_count, arena);
}

static bool shapes_deform(const PailMotionBlock *motion, PailReporter *reporter)
{
    bool deform = times_fit(motion, reporter, motion->shape_count);
    for (int i = 1; deform && i < motion->shape_count; i++)
        if (!pail_shapes_match(motion->shapes[0], motion->shapes[i]))
            deform =
                pail_reporter_error(reporter, "the primitives of a motion block differ in kind or topology");
    return deform;
}

PailShapeKeys pail_motion_block_end(PailMotionBlock *motion, PailReporter *reporter, PailState *state,
                                    PailArena *arena)
{
    motion->open = false;
    if (motion->key_count > 0)
        apply_keys(motion, reporter, state, arena);
    if (motion->shape_count == 0)
        return (PailShapeKeys){0};
    return (PailShapeKeys){motion->shapes, motion->times,
                           shapes_deform(motion, reporter) ? motion->shape_count : 1};
}
