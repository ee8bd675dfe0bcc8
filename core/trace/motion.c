/* See motion.h. */
#include "trace/motion.h"

#include "geometry/piece.h"
#include "scene/motion.h"

/* Twelve segments follow two, three, four or six even ones exactly. */
enum { UNEVEN_SEGMENTS = 12 };

bool pail_motion_transforms(const PailPrimitive *primitive)
{
    for (int i = 1; i < primitive->pose_count; i++)
        if (!pail_matrix_equal(&primitive->poses[i].object_to_world, &primitive->poses[0].object_to_world))
            return true;
    return false;
}

int pail_motion_step_count(const PailPrimitive *primitive)
{
    if (!primitive->deforms && !pail_motion_transforms(primitive))
        return 1;
    int count = primitive->pose_count;
    for (int i = 0; i < count; i++)
        if (fabsf(primitive->poses[i].time - pail_motion_step_time(i, count)) > 1e-4f)
            return ((count - 2) / UNEVEN_SEGMENTS + 1) * UNEVEN_SEGMENTS + 1;
    return count;
}

/* Adding the change to the first pose keeps that pose's bits, and needs no inverse. */
PailMatrix pail_motion_pose_matrix(const PailCamera *camera, const PailPrimitive *primitive, int pose)
{
    const PailPose *first = primitive->poses, *later = first + pose;
    if (pose == 0 || camera->pose_count <= 1)
        return later->object_to_camera;
    PailMatrix change;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            change.m[i][j] = later->object_to_world.m[i][j] - first->object_to_world.m[i][j];
    PailMatrix matrix = pail_matrix_multiply(&change, &camera->world_to_camera);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            matrix.m[i][j] += first->object_to_camera.m[i][j];
    return matrix;
}

int pail_motion_locate_pose(const PailPrimitive *primitive, float time, float *blend)
{
    const PailPose *poses = primitive->poses;
    int pose = 0, last = primitive->pose_count - 1;
    while (pose < last && poses[pose + 1].time <= time)
        pose++;
    *blend =
        pose < last ? pail_max((time - poses[pose].time) / (poses[pose + 1].time - poses[pose].time), 0) : 0;
    return pose;
}

PailMatrix pail_motion_matrix(const PailCamera *camera, const PailPrimitive *primitive, float time)
{
    float blend;
    int pose = pail_motion_locate_pose(primitive, time, &blend);
    PailMatrix matrix = pail_motion_pose_matrix(camera, primitive, pose);
    if (blend == 0)
        return matrix;
    PailMatrix next = pail_motion_pose_matrix(camera, primitive, pose + 1);
    return pail_matrix_lerp(&matrix, &next, blend);
}

/* From the camera's space in a pose to its space at shutter open. */
static PailMatrix undo_camera_motion(const PailCamera *camera, const PailPrimitive *primitive, int pose)
{
    PailMatrix to_object, to_rays = pail_motion_pose_matrix(camera, primitive, pose);
    if (pail_matrix_invert(&primitive->poses[pose].object_to_camera, &to_object))
        return pail_matrix_multiply(&to_object, &to_rays);
    const PailCameraPose *from = camera->poses;
    float time = primitive->poses[pose].time;
    while (from + 2 < camera->poses + camera->pose_count && from[1].time <= time)
        from++;
    PailMatrix to_world = pail_matrix_lerp(&from[0].camera_to_world, &from[1].camera_to_world,
                                           (time - from[0].time) / (from[1].time - from[0].time));
    return pail_matrix_multiply(&to_world, &camera->world_to_camera);
}

static void points_in_pose(const PailCamera *camera, const PailGrid *grid, int pose, PailArena *scratch,
                           float *channels)
{
    pail_grid_pose(grid, pose, scratch, channels);
    if (pose == 0 || !camera || camera->pose_count <= 1)
        return;
    PailMatrix to_rays = undo_camera_motion(camera, grid->primitive, pose);
    for (int i = 0; i < grid->stride; i++)
        pail_vec3_set(channels, grid->stride, i,
                      pail_matrix_point(&to_rays, pail_vec3_get(channels, grid->stride, i)));
}

void pail_motion_points(const PailCamera *camera, const PailGrid *grid, float time, PailArena *scratch,
                        float *channels)
{
    float blend;
    int pose = pail_motion_locate_pose(grid->primitive, time, &blend);
    points_in_pose(camera, grid, pose, scratch, channels);
    if (blend == 0)
        return;
    PailArenaMark mark = pail_arena_mark(scratch);
    float *next = pail_arena_array(scratch, float, 3 * grid->stride);
    points_in_pose(camera, grid, pose + 1, scratch, next);
    for (int i = 0; i < 3 * grid->stride; i++)
        channels[i] = pail_lerp(channels[i], next[i], blend);
    pail_arena_rewind(scratch, mark);
}
