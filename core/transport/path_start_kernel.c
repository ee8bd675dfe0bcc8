/* Where paths begin: at the camera, or at points that are shaded already. */
#include "transport/path_glass.h"
#include "transport/path_stages.h"

PAIL_INLINE PailPaths new_paths(int first_slot)
{
    return (PailPaths){.ray.slot = PAIL_LANE_NUMBERS + first_slot,
                       .kind = pail_wide_int(PAIL_RAY_CAMERA),
                       .throughput = grey(pail_wide(1)),
                       .onward = grey(pail_wide(1)),
                       .least_pdf = pail_wide(G_MAXFLOAT)};
}

static void start_at_camera(PailWavefront *wave)
{
    const PailCameraRays *camera = wave->camera;
    const PailRayBatch *batch = &camera->batch;
    for (int first = 0; first < camera->count; first += PAIL_LANES) {
        PailPaths paths = new_paths(first);
        paths.ray = (PailQueuedRays){
            .origin = pail_wide3_load(batch->origin, batch->stride, first),
            .direction = pail_wide3_load(batch->direction, batch->stride, first),
            .near = pail_wide_load(batch->near + first),
            .far = pail_wide_load(batch->far + first),
            .time = pail_wide_load(batch->time + first),
            .detail = pail_wide_load(batch->detail + first),
            .width = pail_wide_load(camera->width + first),
            .spread = pail_wide_load(camera->spread + first),
            .slot = paths.ray.slot,
            .key = (PailWideBits)pail_wide_load_int((const int32_t *)camera->keys + first),
            .sample = pail_wide_load_int(camera->samples + first),
        };
        if (camera->arrival)
            paths.kind = pail_wide_int(camera->arrival->kind);
        if (camera->have_bounced) {
            paths.kind = pail_wide_int(PAIL_RAY_DIFFUSE);
            paths.bounces += PAIL_ONE_BOUNCE(PAIL_SCATTER_DIFFUSE) | PAIL_ONE_BOUNCE(PAIL_ALL_BOUNCES);
            paths.last_bounce = pail_wide_int(PAIL_LAST_DIFFUSE | PAIL_LAST_REFLECTED);
            paths.least_pdf = pail_wide(1 / PAIL_PI);
        }
        push_paths(&wave->paths, &paths,
                   pail_wide_less_int(paths.ray.slot, pail_wide_int(camera->count)) &
                       pail_wide_less(paths.ray.near, paths.ray.far));
    }
}

static void start_at_points(PailWavefront *wave, const PailPathStarts *starts, int count)
{
    /* The hider dims what is seen through the glass at the eye. */
    const bool is_dimmed = wave->has_glass;
    for (int i = 0; i < count; i++) {
        const PailPathStarts *start = &starts[i];
        if (!start->vertices.lobes || !pail_mask_any(start->vertices.active))
            continue;
        PailPaths paths = new_paths(i * PAIL_LANES);
        paths.ray.time = start->time;
        paths.ray.detail = start->detail;
        paths.ray.width = start->width;
        paths.ray.spread = start->spread;
        paths.ray.key = start->keys;
        paths.ray.sample = start->samples;
        meet_glass_face(wave, &paths, &start->vertices, is_dimmed ? pail_wide(0) : start->distance);
        pail_paths_scatter(wave, &paths, &start->vertices);
    }
}

const PailPathKernels PAIL_KERNEL(pail_path_kernels) = {
    .start_at_camera = start_at_camera,
    .start_at_points = start_at_points,
    .intersect_lights = pail_paths_intersect_lights,
    .cross_media = pail_paths_cross_media,
    .scatter = pail_paths_hit_surfaces,
    .pass = pail_paths_pass,
    .add_samples = pail_paths_add_samples,
    .walk = pail_paths_walk,
};
