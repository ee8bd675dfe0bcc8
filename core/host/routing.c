/* Chooses the driver, name and depth of each display. */
#include "host/routing.h"

#include <string.h>

#include "host/plugins.h"
#include "host/view_transform.h"

static bool has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

static bool is_framebuffer(const PailDisplay *display)
{
    return g_strv_contains((const char *const[]){"framebuffer", "zframebuffer", "viewer", NULL},
                           display->type);
}

/* A TIFF cannot be written to the null device, which never seeks. */
static bool is_null(const PailDisplay *display)
{
    return g_str_equal(display->type, "null") || g_str_equal(display->name, "/dev/null");
}

static const char *driver_name(const PailDisplay *display)
{
    if (g_str_equal(display->type, "file"))
        return has_extension(display->name, ".exr")   ? "exr"
               : has_extension(display->name, ".png") ? "png"
                                                      : "tiff";
    if (g_str_equal(display->type, "openexr"))
        return "exr";
    if (g_str_equal(display->type, "tif"))
        return "tiff";
    return is_framebuffer(display) ? "viewer" : display->type;
}

static char *find_driver(const PailRouter *router, const PailFrameInfo *frame, const char *name,
                         GError **error)
{
    g_autofree char *scene_path = pail_driver_find(frame->driver_folders, name);
    if (scene_path && router->allow_programs)
        return g_steal_pointer(&scene_path);
    char *path = pail_driver_find(pail_host_folders(router->host), name);
    if (!path && scene_path)
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_MISSING_PLUGIN,
                    "the scene's own display driver %s is loaded only with --allow-programs", scene_path);
    else if (!path)
        g_set_error(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_MISSING_PLUGIN,
                    "the display driver plugin d_%s.so is neither installed nor on PAIL_PLUGIN_PATH", name);
    return path;
}

static PailViewSpec view_of(const PailRouter *router, const PailDisplay *request)
{
    return pail_view_spec_override(pail_view_spec_of_display(request), &router->routing->view_transform);
}

/* The view's parameters come first, and so hide the scene's. */
static PailParameter *parameters_with_view(const PailDisplay *request, const PailViewSpec *view)
{
    PailParameter *all = g_new(PailParameter, PAIL_VIEW_PARAMETER_COUNT + request->parameter_count);
    pail_view_spec_to_parameters(view, all);
    for (int i = 0; i < request->parameter_count; i++)
        all[PAIL_VIEW_PARAMETER_COUNT + i] = request->parameters[i];
    return all;
}

static PailOpenDisplay *open_display(const PailRouter *router, PailFrameInfo frame, PailDisplay request,
                                     GError **error)
{
    PailDriver driver;
    g_autofree char *path = find_driver(router, &frame, driver_name(&request), error);
    if (!path || !pail_driver_load(&driver, path, error))
        return NULL;
    bool is_title = is_framebuffer(&request) && !(driver.extras.flags & PAIL_DISPLAY_WRITES_FILE);
    bool from_scene = g_strcmp0(request.name, router->routing->output) != 0;
    PailViewSpec view = view_of(router, &request);
    g_autofree PailParameter *parameters = parameters_with_view(&request, &view);
    if (!pail_view_spec_is_classic(&view)) {
        request.parameters = parameters;
        request.parameter_count += PAIL_VIEW_PARAMETER_COUNT;
        /* The viewer gets floats, and applies the view of the frame's first display. */
        frame.displays = is_title ? &request : frame.displays;
        frame.display_count = is_title ? 1 : frame.display_count;
    }
    return pail_display_open(&driver, &frame, &request, is_title ? NULL : router->guard, from_scene,
                             router->diagnostics, error);
}

static PailLocation location_of(const PailDisplay *display)
{
    return (PailLocation){display->file, display->line};
}

/* An OpenEXR file of a denoised picture has the noisy one as a layer. Returns the channels, to be freed. */
static int *add_noisy_layer(const PailFrameInfo *frame, PailDisplay *display)
{
    int noisy = 0;
    while (noisy < frame->channel_count && !g_str_equal(frame->channel_names[noisy], "noisy.r"))
        noisy++;
    bool lacks = noisy < frame->channel_count && display->channel_count >= 3 && display->channels[0] == 0;
    for (int i = 0; i < display->channel_count; i++)
        lacks &= display->channels[i] != noisy;
    if (!lacks || !g_str_equal(driver_name(display), "exr"))
        return NULL;
    int *channels = g_new(int, display->channel_count + 3);
    memcpy(channels, display->channels, sizeof(int) * display->channel_count);
    for (int i = 0; i < 3; i++)
        channels[display->channel_count++] = noisy + i;
    display->channels = channels;
    return channels;
}

static bool add_display(const PailRouter *router, const PailFrameInfo *frame, const PailDisplay *request,
                        GPtrArray *displays)
{
    g_autoptr(GError) error = NULL;
    PailDisplay layered = *request;
    G_GNUC_UNUSED g_autofree int *channels = add_noisy_layer(frame, &layered);
    PailOpenDisplay *display = open_display(router, *frame, layered, &error);
    if (display)
        g_ptr_array_add(displays, display);
    else
        pail_error(router->diagnostics, location_of(request), "cannot write \"%s\": %s", request->name,
                   error->message);
    return display != NULL;
}

/* Whether the scene or the user already sends a picture to the file `name`. */
static bool is_taken(const PailRouter *router, const PailFrameInfo *frame, const char *name)
{
    for (int i = 0; i < frame->display_count; i++)
        if (!is_framebuffer(&frame->displays[i]) && g_str_equal(frame->displays[i].name, name))
            return true;
    return g_strcmp0(router->routing->output, name) == 0;
}

static bool add_framebuffer(const PailRouter *router, const PailFrameInfo *frame, PailDisplay request,
                            GPtrArray *displays)
{
    PailOpenDisplay *viewer = open_display(router, *frame, request, NULL);
    if (viewer) {
        g_ptr_array_add(displays, viewer);
        return true;
    }
    bool is_tiff = has_extension(request.name, ".tif") || has_extension(request.name, ".tiff");
    g_autofree char *name = g_strconcat(*request.name ? request.name : "pail", is_tiff ? "" : ".tif", NULL);
    if (is_taken(router, frame, name) || is_taken(router, frame, request.name)) {
        pail_report(router->diagnostics, PAIL_SEVERITY_NOTE, location_of(&request),
                    "no viewer can show the framebuffer; the picture goes only to its file");
        return true;
    }
    pail_report(router->diagnostics, PAIL_SEVERITY_NOTE, location_of(&request),
                "no viewer can show the framebuffer; writing the TIFF \"%s\" instead", name);
    request.name = name;
    request.type = "tiff";
    return add_display(router, frame, &request, displays);
}

static void add_view(const PailRouter *router, const PailFrameInfo *frame, PailDisplay request,
                     GPtrArray *displays)
{
    g_autoptr(GError) error = NULL;
    request.type = "framebuffer";
    PailOpenDisplay *viewer = open_display(router, *frame, request, &error);
    if (viewer)
        g_ptr_array_add(displays, viewer);
    else
        pail_warning(router->diagnostics, PAIL_NOWHERE, "cannot show the picture: %s", error->message);
}

/* The first display with more than depth in it, or -1. */
static int find_main_display(const PailFrameInfo *frame)
{
    for (int i = 0; i < frame->display_count && !frame->depth_only; i++)
        if (!g_str_equal(frame->channel_names[frame->displays[i].channels[0]], "z"))
            return i;
    return -1;
}

static PailDisplay apply_overrides(const PailRouting *routing, PailDisplay display)
{
    static const float tops[] = {[PAIL_DEPTH_8] = 255, [PAIL_DEPTH_16] = 65535, [PAIL_DEPTH_FLOAT] = 0};
    if (routing->output) {
        display.name = routing->output;
        display.type = "file";
        display.file = NULL;
        display.line = 0;
    }
    if (routing->type)
        display.type = routing->type;
    if (routing->depth != PAIL_DEPTH_OF_SCENE) {
        float top = tops[routing->depth];
        display.quantize =
            (PailQuantize){0, top, 0, top, display.quantize.one ? display.quantize.dither : 0.5f};
    }
    return display;
}

static void warn_of_format(const PailRouter *router, const PailDisplay *display, PailPixelDepth depth)
{
    static const char *const foreign[] = {".jpg", ".jpeg", ".bmp", ".tga", ".gif", ".hdr", ".webp"};
    const char *driver = driver_name(display);
    for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
        if (g_str_equal(display->type, "file") && has_extension(display->name, foreign[i]))
            pail_warning(router->diagnostics, location_of(display),
                         "\"%s\" will be a TIFF; Pail writes .tif, .png and .exr", display->name);
    if (g_str_equal(driver, "png") && depth == PAIL_DEPTH_FLOAT)
        pail_warning(router->diagnostics, PAIL_NOWHERE, "PNG has no floats; \"%s\" gets 16 bits",
                     display->name);
    if (g_str_equal(driver, "exr") && (depth == PAIL_DEPTH_8 || depth == PAIL_DEPTH_16))
        pail_warning(router->diagnostics, PAIL_NOWHERE, "OpenEXR is not quantised; \"%s\" gets floats",
                     display->name);
}

static PailDisplay default_display(void)
{
    static const int rgba[] = {0, 1, 2, 3};
    return (PailDisplay){
        .name = "pail.tif",
        .type = "file",
        .channels = rgba,
        .channel_count = 4,
        .quantize = {0, 255, 0, 255, 0.5f},
    };
}

PailGuard *pail_routing_guard_new(const PailRouting *routing, const PailJob *job)
{
    PailGuard *guard = pail_guard_new(job, routing->overwrite);
    for (const char *const *source = routing->sources; source && *source; source++)
        pail_guard_note_read(guard, *source);
    if (pail_view_is_table(routing->view_transform.view))
        pail_guard_note_read(guard, routing->view_transform.view);
    return guard;
}

/* A caller that keeps the pixels hears of a bad view too. */
static bool check_views(const PailRouter *router, const PailFrameInfo *frame)
{
    for (int i = 0; i < frame->display_count; i++) {
        PailViewSpec view = view_of(router, &frame->displays[i]);
        g_autoptr(GError) error = NULL;
        if (!pail_view_transform_check(&view, &error)) {
            pail_error(router->diagnostics, location_of(&frame->displays[i]), "%s", error->message);
            return false;
        }
    }
    return true;
}

bool pail_router_open_displays(const PailRouter *router, const PailFrameInfo *frame, GPtrArray *displays)
{
    const PailRouting *routing = router->routing;
    if (!check_views(router, frame))
        return false;
    if (routing->skip_displays && !frame->depth_only)
        return true;

    int main_index = find_main_display(frame);
    bool needs_default = main_index < 0 && !frame->depth_only;
    bool all_opened = true;
    for (int i = needs_default ? -1 : 0; i < frame->display_count; i++) {
        PailDisplay request = i < 0 ? default_display() : frame->displays[i];
        if (i == main_index)
            request = apply_overrides(routing, request);
        else if (!frame->depth_only && !is_framebuffer(&request) &&
                 g_strcmp0(request.name, routing->output) == 0)
            continue;

        warn_of_format(router, &request, i == main_index ? routing->depth : PAIL_DEPTH_OF_SCENE);
        if (is_framebuffer(&request) && !routing->skip_framebuffers)
            all_opened &= add_framebuffer(router, frame, request, displays);
        else if (!is_framebuffer(&request) && !is_null(&request))
            all_opened &= add_display(router, frame, &request, displays);
        if (i == main_index && routing->view && !is_framebuffer(&request) && all_opened)
            add_view(router, frame, request, displays);
    }
    return all_opened;
}

/* ---- Export */

static void keep_first_error(void *user, const PailDiagnostic *diagnostic)
{
    GError **error = user;
    if (diagnostic->severity == PAIL_SEVERITY_ERROR && !*error)
        g_set_error_literal(error, PAIL_HOST_ERROR, PAIL_HOST_ERROR_DISPLAY, diagnostic->message);
}

static void send_picture(PailOpenDisplay *display, const PailFrameInfo *frame, const float *pixels)
{
    PailRect crop = frame->crop;
    for (int y = crop.y0; y < crop.y1; y++, pixels += (size_t)(crop.x1 - crop.x0) * frame->channel_count) {
        PailBucketRecord row = {
            .size = sizeof row, .index = y - crop.y0, .rect = {crop.x0, y, crop.x1, y + 1}};
        pail_display_bucket_done(display, &row, pixels);
    }
    pail_display_frame_end(display, &(PailFrameSummary){.size = sizeof(PailFrameSummary)});
    pail_display_close(display, PAIL_CLOSE_KEEP);
}

bool pail_host_export(PailHost *host, const PailFrameInfo *frame, const float *pixels,
                      const PailRouting *routing, GError **error)
{
    PailRouting overrides;
    pail_copy_sized(&overrides, sizeof overrides, routing);
    int index = MAX(find_main_display(frame), 0);
    PailDisplay request =
        apply_overrides(&overrides, frame->display_count ? frame->displays[index] : default_display());

    GError *failure = NULL;
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(keep_first_error, &failure);
    g_autoptr(GPtrArray) displays = g_ptr_array_new();
    g_autoptr(PailGuard) guard = pail_routing_guard_new(&overrides, NULL);
    if (add_display(&(PailRouter){host, &overrides, false, diagnostics, guard}, frame, &request, displays))
        send_picture(displays->pdata[0], frame, pixels);
    pail_guard_advance(guard, PAIL_GUARD_END);
    if (failure)
        g_propagate_error(error, failure);
    return failure == NULL;
}
