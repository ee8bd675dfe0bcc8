#include "hider/camera_rays.h"

#include "hider/view.h"
#include "trace/tracer.h"

void pail_ray_camera_init(PailRayCamera *rays, const PailFrame *frame)
{
    const PailCamera *camera = &frame->camera;
    const PailOptions *options = &frame->options;
    PailView view = pail_view_new(camera, 1, 1);
    float width = (float)camera->width, height = (float)camera->height;
    rays->camera = camera;
    rays->seed = options->integrator.seed;
    rays->jitter = options->jitter;
    rays->cells = options->x_samples;
    rays->corner = pail_view_unproject(&view, 0, 0, 1);
    rays->across =
        pail_vec3_scale(pail_vec3_sub(pail_view_unproject(&view, width, 0, 1), rays->corner), 1 / width);
    rays->down =
        pail_vec3_scale(pail_vec3_sub(pail_view_unproject(&view, 0, height, 1), rays->corner), 1 / height);
    /* A ray stands for its cell. As wide as a pixel, it would blur textures once more than the filter does.
     */
    float cell = sqrtf(pail_vec3_length(rays->across) * pail_vec3_length(rays->down)) / (float)rays->cells;
    rays->width = camera->perspective ? 0 : cell;
    rays->spread = camera->perspective ? cell : 0;
    rays->poses[0] = PAIL_MATRIX_IDENTITY;
    for (int i = 1; i < camera->pose_count; i++)
        rays->poses[i] = pail_matrix_multiply(&camera->poses[i].camera_to_world, &camera->world_to_camera);
}

PailCameraSamples pail_camera_samples_new(PailArena *arena, int stride)
{
    return (PailCameraSamples){
        .x = pail_arena_array(arena, int32_t, stride),
        .y = pail_arena_array(arena, int32_t, stride),
        .index = pail_arena_array(arena, int32_t, stride),
        .within = pail_arena_array(arena, float, (2 * stride)),
        .lens = pail_arena_array(arena, float, (2 * stride)),
        .depth_scale = pail_arena_array(arena, float, stride),
        .width = pail_arena_array(arena, float, stride),
        .spread = pail_arena_array(arena, float, stride),
        .key = pail_arena_array(arena, uint32_t, stride),
        .rays = pail_ray_batch_new(arena, stride),
    };
}

PailCameraRays pail_camera_samples_rays(const PailCameraSamples *samples, int count)
{
    return (PailCameraRays){.count = count,
                            .batch = samples->rays,
                            .keys = samples->key,
                            .samples = samples->index,
                            .width = samples->width,
                            .spread = samples->spread};
}
