/* Blending two matrices element by element would shrink a turning object. So each segment takes the turn
 * out of its second key, blends what is left, and then turns by a part of the angle. */
#include "scene/motion.h"

#include "base/angles.h"

#include <string.h>

typedef struct {
    PailMatrix start;
    PailMatrix unturned_end;
    PailVec3 axis;
    float radians;
} Segment;

struct PailMover {
    PailTransform outer;
    int depth;
    int count;
    const float *times;
    const Segment *segments; /* the last is only its `start` */
};

const PailTransform pail_camera_space = {{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}},
                                         .anchor = PAIL_ANCHOR_CAMERA};
const PailTransform pail_world_space = {{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}},
                                        .anchor = PAIL_ANCHOR_WORLD};

static PailMatrix blend(const PailMatrix *a, const PailMatrix *b, float along)
{
    PailMatrix result;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            result.m[i][j] = pail_lerp(a->m[i][j], b->m[i][j], along);
    return result;
}

/* The rotation nearest to a matrix: Newton's iteration for the polar decomposition. */
static PailMatrix nearest_rotation(const PailMatrix *matrix)
{
    enum { STEPS = 24 };
    PailMatrix rotation = PAIL_MATRIX_IDENTITY;
    float size = cbrtf(fabsf(pail_matrix_determinant(matrix)));
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            rotation.m[i][j] = matrix->m[i][j] / size;
    for (int step = 0; step < STEPS; step++) {
        PailMatrix dual = pail_matrix_for_normals(&rotation);
        rotation = blend(&rotation, &dual, 0.5f);
    }
    return rotation;
}

/* The shortest turn from one key to the next, if both are placements of one handedness. */
static void find_turn(const PailMatrix *from, const PailMatrix *to, Segment *segment)
{
    float first = pail_matrix_determinant(from), second = pail_matrix_determinant(to);
    if (!pail_matrix_is_affine(from) || !pail_matrix_is_affine(to) || !isnormal(first) || !isnormal(second) ||
        (first < 0) != (second < 0))
        return;
    PailMatrix start = nearest_rotation(from), end = nearest_rotation(to), back;
    pail_matrix_invert(&start, &back);
    PailMatrix turn = pail_matrix_multiply(&back, &end);
    PailVec3 axis = {turn.m[1][2] - turn.m[2][1], turn.m[2][0] - turn.m[0][2], turn.m[0][1] - turn.m[1][0]};
    float radians = pail_atan2(pail_vec3_length(axis), turn.m[0][0] + turn.m[1][1] + turn.m[2][2] - 1);
    if (radians > PAIL_PI - 1e-3f) {
        /* At half a turn the differences vanish, and the rows of turn + identity lie along the axis. */
        int row = turn.m[1][1] > turn.m[0][0] ? 1 : 0;
        row = turn.m[2][2] > turn.m[row][row] ? 2 : row;
        turn.m[row][row] += 1;
        axis = pail_vec3_load(turn.m[row]);
    }
    if (radians > 1e-4f) {
        segment->axis = axis;
        segment->radians = radians;
    }
}

/* An object turns about its own origin, which moves in a straight line. The camera's matrix is the inverse
 * of its placement, so there the translation turns too, and it is the eye that moves straight. */
static PailMatrix turned(const PailMatrix *matrix, PailVec3 axis, float radians, bool is_camera)
{
    if (radians == 0)
        return *matrix;
    PailMatrix turn = pail_matrix_rotation(radians, axis);
    PailMatrix result = pail_matrix_multiply(matrix, &turn);
    if (!is_camera)
        memcpy(result.m[3], matrix->m[3], sizeof result.m[3]);
    return result;
}

static Segment segment_between(const PailMotionKey *from, const PailMotionKey *to, bool is_camera)
{
    Segment segment = {.start = from->matrix};
    float alignment = pail_vec3_dot(pail_vec3_normalize(from->axis), pail_vec3_normalize(to->axis));
    bool rotates = from->kind == PAIL_KEY_ROTATE && to->kind == PAIL_KEY_ROTATE;
    if (rotates && (from->radians == 0 || alignment > 1 - 1e-6f)) {
        segment.axis = to->axis;
        segment.radians = to->radians - from->radians;
    } else if (from->kind != PAIL_KEY_LINEAR || to->kind != PAIL_KEY_LINEAR) {
        find_turn(&from->matrix, &to->matrix, &segment);
    }
    segment.unturned_end = turned(&to->matrix, segment.axis, -segment.radians, is_camera);
    return segment;
}

PailTransform pail_transform_moving(const PailTransform *outer, const PailMotionKey *keys, const float *times,
                                    int count, PailArena *arena)
{
    Segment *segments = pail_arena_array(arena, Segment, count);
    for (int i = 0; i + 1 < count; i++)
        segments[i] = segment_between(&keys[i], &keys[i + 1], outer->anchor == PAIL_ANCHOR_CAMERA);
    segments[count - 1] = (Segment){.start = keys[count - 1].matrix};
    PailMover mover = {*outer, pail_transform_depth(outer) + 1, count,
                       pail_arena_copy(arena, times, sizeof *times * count), segments};
    return (PailTransform){PAIL_MATRIX_IDENTITY, pail_arena_copy(arena, &mover, sizeof mover), outer->anchor};
}

int pail_motion_locate(const float *times, int count, float time, float *along)
{
    int key = 0;
    while (key + 1 < count && times[key + 1] <= time)
        key++;
    *along = key + 1 < count ? pail_clamp((time - times[key]) / (times[key + 1] - times[key]), 0, 1) : 0;
    return key;
}

static PailMatrix mover_at(const PailMover *mover, float time)
{
    float along;
    const Segment *segment = &mover->segments[pail_motion_locate(mover->times, mover->count, time, &along)];
    if (along == 0)
        return segment->start;
    PailMatrix unturned = blend(&segment->start, &segment->unturned_end, along);
    return turned(&unturned, segment->axis, segment->radians * along,
                  mover->outer.anchor == PAIL_ANCHOR_CAMERA);
}

PailMatrix pail_transform_at(const PailTransform *transform, float time)
{
    PailMatrix result = transform->matrix;
    for (const PailMover *mover = transform->mover; mover; mover = mover->outer.mover) {
        PailMatrix moved = mover_at(mover, time);
        result = pail_matrix_multiply(&result, &moved);
        result = pail_matrix_multiply(&result, &mover->outer.matrix);
    }
    return result;
}

int pail_transform_depth(const PailTransform *transform)
{
    return transform->mover ? transform->mover->depth : 0;
}

PailTransform pail_transform_then(const PailTransform *transform, const PailMatrix *matrix, PailArena *arena)
{
    PailTransform result = *transform;
    if (transform->mover) {
        PailMover *mover = pail_arena_copy(arena, transform->mover, sizeof *mover);
        mover->outer = pail_transform_then(&transform->mover->outer, matrix, arena);
        result.mover = mover;
    } else {
        result.matrix = pail_matrix_multiply(&transform->matrix, matrix);
    }
    return result;
}

bool pail_transforms_equal(const PailTransform *a, const PailTransform *b)
{
    return a->mover == b->mover && a->anchor == b->anchor && pail_matrix_equal(&a->matrix, &b->matrix);
}

/* ---- Times for poses */

/* The most that anything turns from one pose to the next. A chord of 10 degrees strays from its arc by 0.4%
 * of the radius. */
#define MAX_TURN (PAIL_PI / 18)

static const PailMover *first_mover(const PailMovement *movement, int which)
{
    return movement->transforms[which] ? movement->transforms[which]->mover : NULL;
}

static float earliest_after(const float *times, int count, float time, float earliest)
{
    for (int i = 0; i < count; i++)
        if (times[i] > time)
            return pail_min(times[i], earliest);
    return earliest;
}

/* The first key after `time`, or else the shutter's close. */
static float next_key_time(const PailMovement *movement, float time)
{
    float next = earliest_after(movement->key_times, movement->key_count, time, movement->close);
    for (int which = 0; which < 2; which++)
        for (const PailMover *mover = first_mover(movement, which); mover; mover = mover->outer.mover)
            next = earliest_after(mover->times, mover->count, time, next);
    return next;
}

/* At most how far it turns between two times, in radians. */
static float turn_between(const PailMover *mover, float from, float to)
{
    float radians = 0;
    for (; mover; mover = mover->outer.mover) {
        for (int i = 0; i + 1 < mover->count; i++) {
            float overlap = pail_min(to, mover->times[i + 1]) - pail_max(from, mover->times[i]);
            if (overlap > 0)
                radians +=
                    fabsf(mover->segments[i].radians) * overlap / (mover->times[i + 1] - mover->times[i]);
        }
    }
    return radians;
}

static int even_times(const PailMovement *movement, float times[PAIL_MAX_POSES])
{
    for (int i = 1; i < PAIL_MAX_POSES - 1; i++)
        times[i] = pail_lerp(movement->open, movement->close, (float)i / (PAIL_MAX_POSES - 1));
    times[PAIL_MAX_POSES - 1] = movement->close;
    return PAIL_MAX_POSES;
}

int pail_movement_times(const PailMovement *movement, float times[PAIL_MAX_POSES])
{
    const PailMover *movers[] = {first_mover(movement, 0), first_mover(movement, 1)};
    bool moves = movers[0] || movers[1] || movement->key_count > 0;
    int count = 1;
    times[0] = movement->open;
    while (moves && times[count - 1] < movement->close) {
        float from = times[count - 1], to = next_key_time(movement, from);
        float turn = turn_between(movers[0], from, to) + turn_between(movers[1], from, to);
        int steps = (int)pail_clamp(ceilf(turn / MAX_TURN - 1e-3f), 1, PAIL_MAX_POSES);
        if (count + steps > PAIL_MAX_POSES)
            return even_times(movement, times);
        for (int step = 1; step <= steps; step++)
            times[count++] = step == steps ? to : pail_lerp(from, to, (float)step / (float)steps);
    }
    return count;
}
