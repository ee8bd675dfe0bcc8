/* The camera's requests. */
#include "ri/parameters.h"

#include <string.h>

static void format(PailSettings *settings, const PailCall *call)
{
    PailCamera *camera = &settings->camera.given;
    const float *given = call->numbers;
    /* Zero or less asks for the default. */
    float width = given[0] >= 1 ? given[0] : 640, height = given[1] >= 1 ? given[1] : 480;
    g_autoptr(GError) error = NULL;
    if (!pail_resolution_check(width, height, &error)) {
        pail_call_refuse(call, "%s", error->message);
        return;
    }
    camera->width = (int)width;
    camera->height = (int)height;
    camera->pixel_aspect = given[2] > 0 ? pail_clamp(given[2], 1e-3f, 1e3f) : 1;
}

static void frame_aspect_ratio(PailSettings *settings, const PailCall *call)
{
    if (call->numbers[0] > 0)
        settings->camera.given.frame_aspect = pail_clamp(call->numbers[0], 1e-6f, 1e6f);
    else
        pail_call_error(call, "the ratio must be positive");
}

static void screen_window(PailSettings *settings, const PailCall *call)
{
    const float *window = call->numbers;
    if (!isnormal(window[1] - window[0]) || !isnormal(window[3] - window[2])) {
        pail_call_error(call, "the window has no area");
        return;
    }
    memcpy(settings->camera.given.screen_window, window, sizeof settings->camera.given.screen_window);
    settings->camera.has_screen_window = true;
}

static void crop_window(PailSettings *settings, const PailCall *call)
{
    const float *crop = call->numbers;
    if (crop[0] < crop[1] && crop[2] < crop[3] && crop[0] < 1 && crop[2] < 1 && crop[1] > 0 && crop[3] > 0)
        memcpy(settings->camera.crop, crop, sizeof settings->camera.crop);
    else
        pail_call_error(call, "the window holds none of the picture; its order is xmin xmax ymin ymax");
}

static void set_field_of_view(PailSettings *settings, PailSetterArgument argument)
{
    if (argument.value->floats[0] >= 1e-6f && argument.value->floats[0] < 180)
        settings->camera.given.field_of_view = argument.value->floats[0];
    else
        pail_call_error(argument.call, "\"fov\" must lie between 0 and 180 degrees");
}

static void projection(PailSettings *settings, const PailCall *call)
{
    static const char *const kinds[] = {"perspective", "orthographic", "null", NULL};
    static const PailSetter setters[] = {{"fov", "n", .option = set_field_of_view}, {0}};
    int kind = pail_call_choice(call, kinds, *call->strings[0] ? call->strings[0] : "null");
    if (kind < 0)
        return;
    settings->camera.given.perspective = kind == 0;
    settings->camera.given.field_of_view = 90;
    pail_call_set_options(call, pail_call_values(call, NULL), setters, settings);
    /* What was transformed so far acts on the screen, unless it is an earlier picture's camera. */
    if (!settings->has_projection)
        settings->camera.screen_transform =
            pail_transform_at(&call->state->transform, settings->camera.given.shutter_open);
    settings->has_projection = true;
}

static void reset_transform(PailState *state, G_GNUC_UNUSED const PailCall *call)
{
    state->transform = *state->origin;
}

static void clipping(PailSettings *settings, const PailCall *call)
{
    float near_clip = pail_max(call->numbers[0], PAIL_MIN_NEAR_CLIP);
    if (call->numbers[1] <= near_clip) {
        pail_call_error(call, "the far plane must lie beyond the near one, and in front of the eye");
        return;
    }
    if (call->numbers[0] < 0)
        pail_call_warning(call, "the near plane cannot lie behind the eye, and is put at it");
    settings->camera.given.near_clip = near_clip;
    settings->camera.given.far_clip = call->numbers[1];
}

static void clipping_plane(PailSettings *settings, const PailCall *call)
{
    PailCameraSettings *camera = &settings->camera;
    PailClippingPlane plane = {camera->clipping_planes, call->state->transform, pail_vec3_load(call->numbers),
                               pail_vec3_load(call->numbers + 3)};
    if (camera->clipping_plane_count == PAIL_MAX_CLIPPING_PLANES) {
        pail_call_refuse(call, "past the limit of %d planes", PAIL_MAX_CLIPPING_PLANES);
    } else if (!isnormal(pail_vec3_length(plane.normal)) ||
               !isfinite(pail_vec3_dot(plane.normal, plane.point))) {
        pail_call_error(call, "the plane has no normal");
    } else {
        camera->clipping_planes = pail_store_keep(call->store, plane);
        camera->clipping_plane_count++;
    }
}

static void depth_of_field(PailSettings *settings, const PailCall *call)
{
    PailCamera *camera = &settings->camera.given;
    const float *given = call->numbers;
    bool pinhole = call->number_count == 0 || given[0] >= 1e30f || given[1] == 0;
    if (!pinhole && !(given[0] > 0 && given[1] > 0 && given[2] > 0 && isfinite(given[1] / given[0]))) {
        pail_call_error(call, "the f-stop, the focal length and the distance must be positive");
        return;
    }
    camera->f_stop = call->number_count > 0 ? given[0] : 1e38f;
    camera->focal_length = given[1];
    camera->focal_distance = given[2];
    camera->lens_radius = pinhole ? 0 : given[1] / given[0] / 2;
}

static void shutter(PailSettings *settings, const PailCall *call)
{
    if (call->numbers[1] < call->numbers[0] || !isfinite(call->numbers[1] - call->numbers[0])) {
        pail_call_error(call, "the shutter closes before it opens");
        return;
    }
    settings->camera.given.shutter_open = call->numbers[0];
    settings->camera.given.shutter_close = call->numbers[1];
}

const PailRule pail_camera_rules[] = {
    {"Format", "3", PAIL_RULE_OPTION, .option = format},
    {"FrameAspectRatio", "1", PAIL_RULE_OPTION, .option = frame_aspect_ratio},
    {"ScreenWindow", "4", PAIL_RULE_OPTION, .option = screen_window},
    {"CropWindow", "4", PAIL_RULE_OPTION, .option = crop_window},
    {"Projection", "sp", PAIL_RULE_OPTION, .option = projection, .attribute = reset_transform},
    {"Clipping", "2", PAIL_RULE_OPTION, .option = clipping},
    {"ClippingPlane", "6", PAIL_RULE_OUTERMOST, .option = clipping_plane},
    {"DepthOfField", "|3", PAIL_RULE_OPTION, .option = depth_of_field},
    {"Shutter", "2", PAIL_RULE_OPTION, .option = shutter},
    {0},
};
