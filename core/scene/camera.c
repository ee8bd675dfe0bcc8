/* The camera's requests, and the projection that follows from them and from the job. */
#include "scene/parameters.h"

#include <string.h>

#define SMALLEST_NEAR 1e-10f

/* ---- Requests */

static bool resolution_fits(PailInterpreter *in, double width, double height)
{
    return (width <= PAIL_MAX_RESOLUTION && height <= PAIL_MAX_RESOLUTION &&
            width * height <= PAIL_MAX_PIXELS) ||
           pail_request_refuse(in, "%.0fx%.0f passes the limit of %d pixels a side and %d in all", width,
                               height, PAIL_MAX_RESOLUTION, PAIL_MAX_PIXELS);
}

static void format(PailInterpreter *in, const PailCall *call)
{
    PailCamera *camera = &in->settings.camera;
    const float *given = call->numbers;
    /* Zero or less asks for the default. */
    float width = given[0] >= 1 ? given[0] : 640, height = given[1] >= 1 ? given[1] : 480;
    if (!resolution_fits(in, width, height))
        return;
    camera->width = (int)width;
    camera->height = (int)height;
    camera->pixel_aspect = given[2] > 0 ? pail_clamp(given[2], 1e-3f, 1e3f) : 1;
}

static void frame_aspect_ratio(PailInterpreter *in, const PailCall *call)
{
    if (call->numbers[0] > 0)
        in->settings.camera.frame_aspect = pail_clamp(call->numbers[0], 1e-6f, 1e6f);
    else
        pail_request_error(in, "the ratio must be positive");
}

static void screen_window(PailInterpreter *in, const PailCall *call)
{
    const float *window = call->numbers;
    if (!isnormal(window[1] - window[0]) || !isnormal(window[3] - window[2])) {
        pail_request_error(in, "the window has no area");
        return;
    }
    memcpy(in->settings.camera.screen_window, window, sizeof in->settings.camera.screen_window);
    in->settings.has_screen_window = true;
}

static void crop_window(PailInterpreter *in, const PailCall *call)
{
    const float *crop = call->numbers;
    if (crop[0] < crop[1] && crop[2] < crop[3] && crop[0] < 1 && crop[2] < 1 && crop[1] > 0 && crop[3] > 0)
        memcpy(in->settings.crop, crop, sizeof in->settings.crop);
    else
        pail_request_error(in, "the window holds none of the picture; its order is xmin xmax ymin ymax");
}

static void set_field_of_view(PailInterpreter *in, const PailValue *value)
{
    if (value->floats[0] >= 1e-6f && value->floats[0] < 180)
        in->settings.camera.field_of_view = value->floats[0];
    else
        pail_request_error(in, "\"fov\" must lie between 0 and 180 degrees");
}

static void projection(PailInterpreter *in, const PailCall *call)
{
    static const char *const kinds[] = {"perspective", "orthographic", "null", NULL};
    static const PailSetter setters[] = {{"fov", "n", set_field_of_view}, {0}};
    PailSettings *settings = &in->settings;
    int kind = pail_request_choice(in, kinds, *call->strings[0] ? call->strings[0] : "null");
    if (kind < 0)
        return;
    settings->camera.perspective = kind == 0;
    settings->camera.field_of_view = 90;
    pail_values_apply(in, pail_call_values(in, call, NULL), setters);
    /* What was transformed so far acts on the screen, unless it is an earlier picture's camera. */
    if (!settings->has_projection)
        settings->screen_transform = pail_current_to_camera(in);
    settings->has_projection = true;
    in->state.transform = in->origin;
}

static void clipping(PailInterpreter *in, const PailCall *call)
{
    float near_clip = pail_max(call->numbers[0], SMALLEST_NEAR);
    if (call->numbers[1] <= near_clip) {
        pail_request_error(in, "the far plane must lie beyond the near one, and in front of the eye");
        return;
    }
    if (call->numbers[0] < 0)
        pail_request_warning(in, "the near plane cannot lie behind the eye, and is put at it");
    in->settings.camera.near_clip = near_clip;
    in->settings.camera.far_clip = call->numbers[1];
}

static void clipping_plane(PailInterpreter *in, const PailCall *call)
{
    PailCamera *camera = in->world ? &in->world->frame.camera : &in->settings.camera;
    PailMatrix to_camera = pail_current_to_camera(in), for_normals = pail_matrix_for_normals(&to_camera);
    PailVec3 point = pail_matrix_point(&to_camera, pail_vec3_load(call->numbers));
    PailVec3 normal =
        pail_vec3_normalize(pail_matrix_vector(&for_normals, pail_vec3_load(call->numbers + 3)));
    int count = camera->clipping_plane_count;
    if (in->procedural) {
        pail_request_warning_once(in, "it has no effect in a procedural");
    } else if (count == PAIL_MAX_CLIPPING_PLANES) {
        pail_request_refuse(in, "past the limit of %d planes", PAIL_MAX_CLIPPING_PLANES);
    } else if (!isnormal(pail_vec3_length(normal)) || !isfinite(pail_vec3_dot(normal, point))) {
        pail_request_error(in, "the plane has no normal");
    } else {
        float(*planes)[4] = pail_arena_alloc(in->store->arena, sizeof *planes * (count + 1));
        for (int i = 0; i < count; i++)
            memcpy(planes[i], camera->clipping_planes[i], sizeof *planes);
        pail_vec3_set(planes[count], 1, 0, normal);
        planes[count][3] = -pail_vec3_dot(normal, point);
        camera->clipping_planes = (const float(*)[4])planes;
        camera->clipping_plane_count++;
    }
}

static void depth_of_field(PailInterpreter *in, const PailCall *call)
{
    PailCamera *camera = &in->settings.camera;
    const float *given = call->numbers;
    bool pinhole = call->number_count == 0 || given[0] >= 1e30f || given[1] == 0;
    if (!pinhole && !(given[0] > 0 && given[1] > 0 && given[2] > 0 && isfinite(given[1] / given[0]))) {
        pail_request_error(in, "the f-stop, the focal length and the distance must be positive");
        return;
    }
    camera->f_stop = call->number_count > 0 ? given[0] : 1e38f;
    camera->focal_length = given[1];
    camera->focal_distance = given[2];
    camera->lens_radius = pinhole ? 0 : given[1] / given[0] / 2;
}

static void shutter(PailInterpreter *in, const PailCall *call)
{
    if (call->numbers[1] < call->numbers[0] || !isfinite(call->numbers[1] - call->numbers[0])) {
        pail_request_error(in, "the shutter closes before it opens");
        return;
    }
    in->settings.camera.shutter_open = call->numbers[0];
    in->settings.camera.shutter_close = call->numbers[1];
}

const PailRule pail_camera_rules[] = {
    {"Format", "3", format, PAIL_RULE_OPTION},
    {"FrameAspectRatio", "1", frame_aspect_ratio, PAIL_RULE_OPTION},
    {"ScreenWindow", "4", screen_window, PAIL_RULE_OPTION},
    {"CropWindow", "4", crop_window, PAIL_RULE_OPTION},
    {"Projection", "sp", projection, PAIL_RULE_OPTION},
    {"Clipping", "2", clipping, PAIL_RULE_OPTION},
    {"ClippingPlane", "6", clipping_plane, 0},
    {"DepthOfField", "|3", depth_of_field, PAIL_RULE_OPTION},
    {"Shutter", "2", shutter, PAIL_RULE_OPTION},
    {0},
};

/* ---- The frame's camera */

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

static void resolve_framing(PailInterpreter *in, PailCamera *camera)
{
    const PailJob *job = in->reader->job;
    bool framed_by_format = camera->frame_aspect == 0 && !in->settings.has_screen_window;
    if (camera->frame_aspect == 0)
        camera->frame_aspect = shape_of(camera);
    fit_frame_aspect(camera);
    if (!in->settings.has_screen_window)
        set_default_window(camera);
    if (in->settings.options.depth_only || (job->width <= 0 && job->height <= 0))
        return;

    float old_shape = shape_of(camera);
    double proportion = (double)camera->width / camera->height;
    double width = job->width > 0 ? job->width : fmax(1, round(job->height * proportion));
    double height = job->height > 0 ? job->height : fmax(1, round(job->width / proportion));
    if (!resolution_fits(in, width, height))
        return;
    camera->width = (int)width;
    camera->height = (int)height;
    if (framed_by_format) {
        camera->frame_aspect = shape_of(camera);
        set_default_window(camera);
    } else {
        widen_window(camera, old_shape);
    }
}

/* The margin keeps a fraction that means a pixel's edge, but is rounded up, on that edge. */
static int crop_edge(float fraction, int pixels)
{
    return (int)ceil((pail_clamp(fraction, 0, 1) - 1e-7) * pixels);
}

static PailRect resolve_crop(const PailInterpreter *in, const PailCamera *camera)
{
    const float *own = in->settings.crop;
    PailArea crop = in->reader->job->crop;
    if (in->settings.options.depth_only || crop.x1 <= crop.x0 || crop.y1 <= crop.y0)
        crop = (PailArea){own[0], own[2], own[1], own[3]};
    int x0 = MIN(crop_edge(crop.x0, camera->width), camera->width - 1);
    int y0 = MIN(crop_edge(crop.y0, camera->height), camera->height - 1);
    return (PailRect){x0, y0, MAX(crop_edge(crop.x1, camera->width), x0 + 1),
                      MAX(crop_edge(crop.y1, camera->height), y0 + 1)};
}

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
static PailMatrix camera_to_screen(const PailSettings *settings, PailCamera *camera)
{
    PailMatrix screen = settings->screen_transform;
    if (!camera->perspective && screen.m[2][3] > 0) {
        camera->perspective = true;
        camera->field_of_view = 2 * atanf(screen.m[2][3]) / pail_radians(1);
        screen = PAIL_MATRIX_IDENTITY;
    }
    for (int i = 0; i < 4; i++) {
        screen.m[i][2] = screen.m[2][i] = i == 2 ? 1 : 0;
        screen.m[i][3] = i == 3 ? 1 : 0;
    }
    PailMatrix projected = projection_matrix(camera);
    return pail_matrix_multiply(&projected, &screen);
}

void pail_camera_resolve(PailInterpreter *in, PailFrame *frame)
{
    PailCamera *camera = &frame->camera;
    *camera = in->settings.camera;
    resolve_framing(in, camera);
    in->settings.options.crop = resolve_crop(in, camera);

    camera->world_to_camera = pail_transform_at(&in->world->camera, camera->shutter_open);
    if (!pail_matrix_invert(&camera->world_to_camera, &camera->camera_to_world))
        pail_request_error(in, "the camera's transformation flattens the world");
    pail_camera_set_poses(in, camera);

    const float *window = camera->screen_window;
    float across = 1 / (window[1] - window[0]), down = 1 / (window[2] - window[3]);
    PailMatrix to_ndc = pail_matrix_scaling(pail_vec3(across, down, 1));
    to_ndc.m[3][0] = -window[0] * across;
    to_ndc.m[3][1] = -window[3] * down;
    PailMatrix to_raster = pail_matrix_scaling(pail_vec3((float)camera->width, (float)camera->height, 1));
    camera->camera_to_screen = camera_to_screen(&in->settings, camera);
    camera->camera_to_ndc = pail_matrix_multiply(&camera->camera_to_screen, &to_ndc);
    camera->camera_to_raster = pail_matrix_multiply(&camera->camera_to_ndc, &to_raster);
    PailMatrix flat = in->settings.screen_transform;
    if (!isnormal(flat.m[0][0] * flat.m[1][1] - flat.m[0][1] * flat.m[1][0]))
        pail_request_refuse(in, "the transformations before Projection flatten the screen");
}
