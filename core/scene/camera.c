/* The projection that follows from a camera's settings and from the job. */
#include "scene/camera.h"

#include "base/angles.h"
#include "scene/fault.h"

#include <string.h>

PailCameraSettings pail_camera_settings_default(void)
{
    return (PailCameraSettings){.given = {.width = 640,
                                          .height = 480,
                                          .pixel_aspect = 1,
                                          .field_of_view = 90,
                                          .near_clip = PAIL_MIN_NEAR_CLIP,
                                          .far_clip = 1e38f,
                                          .f_stop = 1e38f,
                                          .transform = pail_camera_space},
                                .screen_transform = PAIL_MATRIX_IDENTITY,
                                .crop = {0, 1, 0, 1}};
}

/* ---- Framing */

bool pail_resolution_check(double width, double height, GError **error)
{
    return (width <= PAIL_MAX_RESOLUTION && height <= PAIL_MAX_RESOLUTION &&
            width * height <= PAIL_MAX_PIXELS) ||
           pail_scene_fault(error, "%.0fx%.0f passes the limit of %d pixels a side and %d in all", width,
                            height, PAIL_MAX_RESOLUTION, PAIL_MAX_PIXELS);
}

static float shape_of(const PailCamera *camera)
{
    return (float)camera->width * camera->pixel_aspect / (float)camera->height;
}

static void set_default_window(PailCamera *camera)
{
    float aspect = camera->frame_aspect;
    float x = aspect >= 1 ? aspect : 1, y = aspect >= 1 ? 1 : 1 / aspect;
    memcpy(camera->screen_window, (float[]){-x, x, -y, y}, sizeof camera->screen_window);
}

/* The picture is the largest one of the frame's aspect that the format holds. */
static void fit_frame_aspect(PailCamera *camera)
{
    float ratio = camera->frame_aspect / shape_of(camera);
    if (ratio > 1)
        camera->height = MAX(1, (int)lroundf((float)camera->height / ratio));
    else
        camera->width = MAX(1, (int)lroundf((float)camera->width * ratio));
}

/* A picture of another shape shows all that the scene frames, and more on two sides. */
static void widen_window(PailCamera *camera, float old_shape)
{
    float ratio = shape_of(camera) / old_shape;
    if (fabsf(ratio - 1) < 1e-6f)
        return;
    float *edges = ratio > 1 ? camera->screen_window : camera->screen_window + 2;
    float margin = (edges[1] - edges[0]) * (pail_max(ratio, 1 / ratio) - 1) / 2;
    edges[0] -= margin;
    edges[1] += margin;
    camera->frame_aspect *= ratio;
}

static bool resolve_framing(const PailCameraSettings *settings, const PailJob *job, PailCamera *camera,
                            GError **error)
{
    bool framed_by_format = camera->frame_aspect == 0 && !settings->has_screen_window;
    if (camera->frame_aspect == 0)
        camera->frame_aspect = shape_of(camera);
    fit_frame_aspect(camera);
    if (!settings->has_screen_window)
        set_default_window(camera);
    if (!job || (job->width <= 0 && job->height <= 0))
        return true;

    float old_shape = shape_of(camera);
    double proportion = (double)camera->width / camera->height;
    double width = job->width > 0 ? job->width : fmax(1, round(job->height * proportion));
    double height = job->height > 0 ? job->height : fmax(1, round(job->width / proportion));
    if (!pail_resolution_check(width, height, error))
        return false;
    camera->width = (int)width;
    camera->height = (int)height;
    if (framed_by_format) {
        camera->frame_aspect = shape_of(camera);
        set_default_window(camera);
    } else {
        widen_window(camera, old_shape);
    }
    return true;
}

/* The margin keeps a fraction that means a pixel's edge, but is rounded up, on that edge. */
static int crop_edge(float fraction, int pixels)
{
    return (int)ceil((pail_clamp(fraction, 0, 1) - 1e-7) * pixels);
}

static PailRect resolve_crop(const float own[4], const PailJob *job, const PailCamera *camera)
{
    bool job_crops = job && job->crop.x1 > job->crop.x0 && job->crop.y1 > job->crop.y0;
    PailArea crop = job_crops ? job->crop : (PailArea){own[0], own[2], own[1], own[3]};
    int x0 = MIN(crop_edge(crop.x0, camera->width), camera->width - 1);
    int y0 = MIN(crop_edge(crop.y0, camera->height), camera->height - 1);
    return (PailRect){x0, y0, MAX(crop_edge(crop.x1, camera->width), x0 + 1),
                      MAX(crop_edge(crop.y1, camera->height), y0 + 1)};
}

/* ---- Projection */

static PailMatrix projection_matrix(const PailCamera *camera)
{
    double near_clip = camera->near_clip, far_clip = camera->far_clip, range = far_clip - near_clip;
    PailMatrix matrix = PAIL_MATRIX_IDENTITY;
    double depth_scale = camera->perspective ? far_clip / range : 1 / range;
    matrix.m[2][2] = (float)depth_scale;
    matrix.m[3][2] = (float)(-near_clip * depth_scale);
    if (camera->perspective) {
        matrix.m[0][0] = matrix.m[1][1] = (float)(1 / tan(camera->field_of_view * G_PI / 360));
        matrix.m[2][3] = 1;
        matrix.m[3][3] = 0;
    }
    return matrix;
}

/* With no projection of its own, a scene may make one with the Perspective request. */
static PailMatrix camera_to_screen(const PailCameraSettings *settings, PailCamera *camera)
{
    PailMatrix screen = settings->screen_transform;
    if (!camera->perspective && screen.m[2][3] > 0) {
        camera->perspective = true;
        camera->field_of_view = 2 * pail_atan(screen.m[2][3]) / pail_radians(1);
        screen = PAIL_MATRIX_IDENTITY;
    }
    for (int i = 0; i < 4; i++) {
        screen.m[i][2] = screen.m[2][i] = i == 2 ? 1 : 0;
        screen.m[i][3] = i == 3 ? 1 : 0;
    }
    PailMatrix projected = projection_matrix(camera);
    return pail_matrix_multiply(&projected, &screen);
}

static void resolve_projection(const PailCameraSettings *settings, PailCamera *camera)
{
    const float *window = camera->screen_window;
    float across = 1 / (window[1] - window[0]), down = 1 / (window[2] - window[3]);
    PailMatrix to_ndc = pail_matrix_scaling(pail_vec3(across, down, 1));
    to_ndc.m[3][0] = -window[0] * across;
    to_ndc.m[3][1] = -window[3] * down;
    PailMatrix to_raster = pail_matrix_scaling(pail_vec3((float)camera->width, (float)camera->height, 1));
    camera->camera_to_screen = camera_to_screen(settings, camera);
    camera->camera_to_ndc = pail_matrix_multiply(&camera->camera_to_screen, &to_ndc);
    camera->camera_to_raster = pail_matrix_multiply(&camera->camera_to_ndc, &to_raster);
}

/* ---- Placement */

static void resolve_poses(PailCamera *camera, PailArena *arena)
{
    float times[PAIL_MAX_POSES], open = camera->shutter_open;
    PailMovement movement = {open, camera->shutter_close, .transforms = {&camera->transform}};
    int count = pail_movement_times(&movement, times);
    PailCameraPose *poses = pail_arena_array(arena, PailCameraPose, count);
    for (int i = 0; i < count; i++) {
        poses[i].time = i == 0 ? 0 : (times[i] - open) / (camera->shutter_close - open);
        poses[i].world_to_camera = pail_transform_at(&camera->transform, times[i]);
        pail_matrix_invert(&poses[i].world_to_camera, &poses[i].camera_to_world);
    }
    camera->poses = poses;
    camera->pose_count = count;
}

static void resolve_clipping_planes(const PailCameraSettings *settings, PailCamera *camera, PailArena *arena)
{
    int index = camera->clipping_plane_count = settings->clipping_plane_count;
    float(*planes)[4] = pail_arena_alloc(arena, sizeof *planes * index);
    for (const PailClippingPlane *plane = settings->clipping_planes; plane; plane = plane->earlier) {
        PailMatrix to_camera = pail_camera_view(camera, &plane->transform);
        PailMatrix for_normals = pail_matrix_for_normals(&to_camera);
        PailVec3 normal = pail_vec3_normalize(pail_matrix_vector(&for_normals, plane->normal));
        pail_vec3_set(planes[--index], 1, 0, normal);
        planes[index][3] = -pail_vec3_dot(normal, pail_matrix_point(&to_camera, plane->point));
    }
    camera->clipping_planes = (const float(*)[4])planes;
}

bool pail_camera_resolve(const PailCameraSettings *settings, const PailJob *job, PailArena *arena,
                         PailCamera *camera, PailRect *crop, GError **error)
{
    const PailMatrix *screen = &settings->screen_transform;
    *camera = settings->given;
    if (!resolve_framing(settings, job, camera, error))
        return false;
    *crop = resolve_crop(settings->crop, job, camera);
    camera->world_to_camera = pail_transform_at(&camera->transform, camera->shutter_open);
    if (!pail_matrix_invert(&camera->world_to_camera, &camera->camera_to_world))
        return pail_scene_fault(error, "the camera's transformation flattens the world");
    if (!isnormal(screen->m[0][0] * screen->m[1][1] - screen->m[0][1] * screen->m[1][0]))
        return pail_scene_fault(error, "the transformations before Projection flatten the screen");
    resolve_projection(settings, camera);
    resolve_poses(camera, arena);
    resolve_clipping_planes(settings, camera, arena);
    return true;
}

PailMatrix pail_camera_view_at(const PailCamera *camera, const PailTransform *transform, float time)
{
    PailMatrix matrix = pail_transform_at(transform, time), onward;
    if (transform->anchor == PAIL_ANCHOR_CAMERA)
        return matrix;
    if (transform->anchor != PAIL_ANCHOR_WORLD)
        pail_matrix_invert(transform->anchor == PAIL_ANCHOR_SCREEN ? &camera->camera_to_screen
                           : transform->anchor == PAIL_ANCHOR_NDC  ? &camera->camera_to_ndc
                                                                   : &camera->camera_to_raster,
                           &onward);
    else
        onward = time == camera->shutter_open ? camera->world_to_camera
                                              : pail_transform_at(&camera->transform, time);
    return pail_matrix_multiply(&matrix, &onward);
}

/* ---- Level of detail */

#define HUGE_AREA 1e29f

static float area_in_pixels(const PailDetail *detail, const PailCamera *camera)
{
    if (!detail->has_bound)
        return HUGE_AREA;
    PailMatrix to_camera = pail_camera_view(camera, &detail->transform);
    PailBound seen = PAIL_BOUND_EMPTY;
    for (int i = 0; i < 8; i++) {
        PailVec3 corner = pail_matrix_point(&to_camera, pail_bound_corner(detail->bound, i));
        if (camera->perspective && corner.z <= 0)
            return HUGE_AREA;
        seen = pail_bound_add(seen, pail_matrix_point(&camera->camera_to_raster, corner));
    }
    PailVec3 size = pail_bound_size(seen);
    return pail_min(size.x * size.y * detail->scale, HUGE_AREA);
}

static float ramp(float x, float from, float to)
{
    return x < from ? 0 : x >= to ? 1 : (x - from) / (to - from);
}

/* A model that fades in takes the low detail numbers, and one that fades out gives them up at the same
 * pace, so two that share a transition never overlap or leave a gap. */
bool pail_detail_range(const PailDetail *detail, const PailCamera *camera, float range[2])
{
    float area = area_in_pixels(detail, camera);
    range[0] = ramp(area, detail->limits[2], detail->limits[3]);
    range[1] = ramp(area, detail->limits[0], detail->limits[1]);
    return range[0] < range[1];
}
