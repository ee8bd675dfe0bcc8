/* Transformations that change with time. */
#pragma once

#include "base/arena.h"
#include "base/matrix.h"
#include "scene/maxima.h"

typedef struct PailMover PailMover;

/* The space that a transformation leads to. Whatever is not anchored in the world goes with the camera. */
typedef enum {
    PAIL_ANCHOR_CAMERA,
    PAIL_ANCHOR_WORLD,
    PAIL_ANCHOR_SCREEN,
    PAIL_ANCHOR_NDC,
    PAIL_ANCHOR_RASTER,
} PailAnchor;

/* `matrix` applies first, and then whatever moves. */
typedef struct {
    PailMatrix matrix;
    const PailMover *mover; /* or NULL */
    PailAnchor anchor;
} PailTransform;

extern const PailTransform pail_camera_space, pail_world_space;

/* A transformation at one of the times of a motion. */
typedef struct {
    PailMatrix matrix;
    enum {
        PAIL_KEY_LINEAR, /* blends element by element */
        PAIL_KEY_ROTATE, /* by `radians` about `axis`, so it may make whole turns */
        PAIL_KEY_GENERAL,
    } kind;
    float radians;
    PailVec3 axis;
} PailMotionKey;

/* The keys, at their ascending times, followed by `outer`. */
PailTransform pail_transform_moving(const PailTransform *outer, const PailMotionKey *keys, const float *times,
                                    int count, PailArena *arena);

/* Before the first key and after the last, nothing moves. */
PailMatrix pail_transform_at(const PailTransform *transform, float time);

/* How many motion blocks it holds. */
int pail_transform_depth(const PailTransform *transform);

/* The transformation, and then `matrix`. */
PailTransform pail_transform_then(const PailTransform *transform, const PailMatrix *matrix, PailArena *arena);

/* False also for moving ones that were made apart. */
bool pail_transforms_equal(const PailTransform *a, const PailTransform *b);

/* All that moves one thing before the camera while the shutter is open. */
typedef struct {
    float open, close;
    const PailTransform *transforms[2]; /* either may be NULL */
    const float *key_times;             /* of its shapes, if it deforms */
    int key_count;
} PailMovement;

/* Times between which every point may move in a straight line. One if nothing moves. */
int pail_movement_times(const PailMovement *movement, float times[PAIL_MAX_POSES]);

/* The key that starts the segment in which `time` lies, and how far along that is. */
int pail_motion_locate(const float *times, int count, float time, float *along);

static inline bool pail_matrix_equal(const PailMatrix *a, const PailMatrix *b)
{
    bool equal = true;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            equal &= a->m[i][j] == b->m[i][j];
    return equal;
}

static inline bool pail_matrix_is_finite(const PailMatrix *matrix)
{
    float zero = 0;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            zero += matrix->m[i][j] * 0;
    return zero == 0;
}
