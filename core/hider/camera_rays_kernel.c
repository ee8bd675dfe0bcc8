#include "hider/camera_rays.h"

#include "base/hash.h"
#include "base/wide3.h"
#include "trace/motion.h"
#include "transport/sobol.h"

enum { DIMENSION_PIXEL, DIMENSION_LENS, DIMENSION_TIME_AND_DETAIL };

/* The direction has a z of 1 before the camera, so `near` and `far` are depths. */
typedef struct {
    PailWide3 origin, direction;
    PailWide near, far;
} Rays;

PAIL_INLINE PailWide centre_of_cell(PailWide within, int cells)
{
    return (pail_wide_floor(within * (float)cells) + 0.5f) / (float)cells;
}

/* Shirley and Chiu's concentric map. Its angles stay within 45 degrees, where short series serve. */
PAIL_INLINE PailSobolPoint to_disk(PailSobolPoint square)
{
    PailWide a = 2 * square.u - 1, b = 2 * square.v - 1;
    PailMask is_wide = pail_wide_less(pail_wide_abs(b), pail_wide_abs(a));
    PailWide radius = pail_wide_select(is_wide, a, b);
    PailWide angle = pail_wide_keep(~pail_wide_equal(radius, pail_wide(0)),
                                    PAIL_PI / 4 * pail_wide_select(is_wide, b, a) / radius);
    PailWide squared = angle * angle;
    PailWide sine = angle * (1 - squared / 6 * (1 - squared / 20 * (1 - squared / 42)));
    PailWide cosine = pail_wide_sqrt(1 - sine * sine);
    return (PailSobolPoint){radius * pail_wide_select(is_wide, cosine, sine),
                            radius * pail_wide_select(is_wide, sine, cosine)};
}

PAIL_INLINE Rays through_pinhole(const PailRayCamera *camera, PailWide x, PailWide y)
{
    PailWide3 point = {camera->corner.x + x * camera->across.x + y * camera->down.x,
                       camera->corner.y + x * camera->across.y + y * camera->down.y, pail_wide(1)};
    PailWide zero = pail_wide(0);
    Rays rays = {
        {zero, zero, zero}, point, pail_wide(camera->camera->near_clip), pail_wide(camera->camera->far_clip)};
    if (!camera->camera->perspective) {
        rays.origin = (PailWide3){point.x, point.y, zero};
        rays.direction = (PailWide3){zero, zero, point.z};
    }
    return rays;
}

/* Each still meets the plane of focus where it did. */
PAIL_INLINE void move_on_lens(const PailCamera *camera, PailSobolPoint lens, Rays *rays)
{
    PailWide x = lens.u * camera->lens_radius, y = lens.v * camera->lens_radius;
    rays->origin.x += x;
    rays->origin.y += y;
    rays->direction.x -= x / camera->focal_distance;
    rays->direction.y -= y / camera->focal_distance;
}

PAIL_INLINE void clip(const float plane[4], Rays *rays)
{
    PailWide3 normal = pail_wide3(pail_vec3_load(plane));
    PailWide height = pail_wide3_dot(normal, rays->origin) + plane[3];
    PailWide slope = pail_wide3_dot(normal, rays->direction), zero = pail_wide(0);
    PailWide crossing = -height / slope;
    rays->near =
        pail_wide_select(pail_wide_less(slope, zero), pail_wide_max(crossing, rays->near), rays->near);
    rays->far = pail_wide_select(pail_wide_less(zero, slope), pail_wide_min(crossing, rays->far), rays->far);
    rays->far = pail_wide_keep(~(pail_wide_equal(slope, zero) & pail_wide_less(zero, height)), rays->far);
}

static void follow_camera(const PailRayCamera *camera, const float *times, Rays *rays)
{
    const PailCameraPose *poses = camera->camera->poses;
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        int pose = 0;
        while (pose + 2 < camera->camera->pose_count && poses[pose + 1].time <= times[lane])
            pose++;
        PailMatrix matrix =
            pail_matrix_lerp(&camera->poses[pose], &camera->poses[pose + 1],
                             (times[lane] - poses[pose].time) / (poses[pose + 1].time - poses[pose].time));
        PailWide3 *from = &rays->origin, *along = &rays->direction;
        PailVec3 origin = pail_matrix_point(&matrix, pail_vec3(from->x[lane], from->y[lane], from->z[lane]));
        PailVec3 direction =
            pail_matrix_vector(&matrix, pail_vec3(along->x[lane], along->y[lane], along->z[lane]));
        from->x[lane] = origin.x;
        from->y[lane] = origin.y;
        from->z[lane] = origin.z;
        along->x[lane] = direction.x;
        along->y[lane] = direction.y;
        along->z[lane] = direction.z;
    }
}

PAIL_INLINE void store_rays(const Rays *rays, const PailCameraSamples *samples, int first)
{
    const PailRayBatch *batch = &samples->rays;
    PailWide length = pail_wide_sqrt(pail_wide3_dot(rays->direction, rays->direction));
    PailWide farthest = pail_wide(PAIL_RAY_FARTHEST);
    PailWide near = pail_wide_min(rays->near * length, farthest);
    pail_wide3_store(batch->origin, batch->stride, first, rays->origin);
    pail_wide3_store(batch->direction, batch->stride, first, pail_wide3_scale(rays->direction, 1 / length));
    pail_wide_store(batch->near + first, near);
    pail_wide_store(batch->far + first, pail_wide_clamp(rays->far * length, near, farthest));
    pail_wide_store(samples->depth_scale + first, 1 / length);
}

PAIL_INLINE PailSobolPoint load_pair(const float *channels, int stride, int first)
{
    return (PailSobolPoint){pail_wide_load(channels + first), pail_wide_load(channels + stride + first)};
}

static void aim(const PailRayCamera *camera, const PailCameraSamples *samples)
{
    const PailCamera *given = camera->camera;
    const PailRayBatch *batch = &samples->rays;
    const uint32_t seed = pail_hash_pair(camera->seed, 0);
    for (int first = 0; first < batch->stride; first += PAIL_LANES) {
        PailWideInt x = pail_wide_load_int(samples->x + first), y = pail_wide_load_int(samples->y + first);
        PailWideInt index = pail_wide_load_int(samples->index + first);
        PailWideBits key = pail_wide_hash(pail_wide_hash((PailWideBits)y + seed) + (PailWideBits)x);
        pail_wide_store_int((int32_t *)samples->key + first, (PailWideInt)pail_wide_hash(~key));

        PailSobolPoint within = pail_sobol_point(key, DIMENSION_PIXEL, index);
        if (!camera->jitter)
            within = (PailSobolPoint){centre_of_cell(within.u, camera->cells),
                                      centre_of_cell(within.v, camera->cells)};
        if (samples->is_placed)
            within = load_pair(samples->within, batch->stride, first);
        pail_wide_store(samples->within + first, within.u);
        pail_wide_store(samples->within + batch->stride + first, within.v);
        Rays rays =
            through_pinhole(camera, pail_wide_from_int(x) + within.u, pail_wide_from_int(y) + within.v);

        PailSobolPoint lens = {{0}, {0}};
        if (given->lens_radius > 0) {
            lens = samples->is_placed ? load_pair(samples->lens, batch->stride, first)
                                      : to_disk(pail_sobol_point(key, DIMENSION_LENS, index));
            move_on_lens(given, lens, &rays);
        }
        pail_wide_store(samples->lens + first, lens.u);
        pail_wide_store(samples->lens + batch->stride + first, lens.v);
        for (int i = 0; i < given->clipping_plane_count; i++)
            clip(given->clipping_planes[i], &rays);

        PailSobolPoint moment = pail_sobol_point(key, DIMENSION_TIME_AND_DETAIL, index);
        if (samples->is_placed)
            moment.u = pail_wide_load(batch->time + first);
        pail_wide_store(batch->time + first,
                        given->shutter_close != given->shutter_open ? moment.u : pail_wide(0));
        pail_wide_store(batch->detail + first, moment.v);
        if (given->pose_count > 1)
            follow_camera(camera, batch->time + first, &rays);
        store_rays(&rays, samples, first);
        pail_wide_store(samples->width + first, pail_wide(camera->width));
        pail_wide_store(samples->spread + first, pail_wide(camera->spread));
    }
}

const PailCameraKernels PAIL_KERNEL(pail_camera_kernels) = {aim};
