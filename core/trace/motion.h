/* Motion as rays see it.
 *
 * Rays live in the camera's space at shutter open, which stands still in the world. So only motion in the
 * world counts, and the camera's own is taken out of a primitive's poses. What moves is sampled at steps that
 * divide the shutter evenly, and goes in straight lines between them. */
#pragma once

#include "base/arena.h"
#include "scene/grid.h"

/* Whether the primitive's transformation changes in the world. It may deform without that. */
bool pail_motion_transforms(const PailPrimitive *primitive);

/* 1 for what is still in the world. */
int pail_motion_step_count(const PailPrimitive *primitive);

/* The pose that starts the segment in which `time` lies. `blend` is 0 at a pose. */
int pail_motion_locate_pose(const PailPrimitive *primitive, float time, float *blend);

/* From object space in one of the primitive's poses to the rays' space. */
PailMatrix pail_motion_pose_matrix(const PailCamera *camera, const PailPrimitive *primitive, int pose);

/* The same at a time from 0 to 1. */
PailMatrix pail_motion_matrix(const PailCamera *camera, const PailPrimitive *primitive, float time);

/* A grid's points at a time, as three channels. `camera` is NULL if its poses hold no motion of a camera. */
void pail_motion_points(const PailCamera *camera, const PailGrid *grid, float time, PailArena *scratch,
                        float *channels);

static inline float pail_motion_step_time(int step, int step_count)
{
    return step > 0 ? (float)step / (float)(step_count - 1) : 0;
}

static inline PailMatrix pail_matrix_lerp(const PailMatrix *a, const PailMatrix *b, float blend)
{
    PailMatrix result;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            result.m[i][j] = a->m[i][j] + (b->m[i][j] - a->m[i][j]) * blend;
    return result;
}
