/* Every picture goes through the host's display drivers, as those of `pail` do. */
#include "paint/export.h"

#include <glib/gi18n.h>
#include <math.h>

#include "paint/overlay.h"

enum { LEGEND_MARGIN = 12 };
#define DISPLAY_GAMMA 2.2f

static const struct {
    const char *extension, *driver;
    PailPixelDepth depth;
} formats[] = {
    [PAIL_EXPORT_TIFF_8] = {".tif", "tiff", PAIL_DEPTH_8},
    [PAIL_EXPORT_TIFF_16] = {".tif", "tiff", PAIL_DEPTH_16},
    [PAIL_EXPORT_TIFF_FLOAT] = {".tif", "tiff", PAIL_DEPTH_FLOAT},
    [PAIL_EXPORT_EXR] = {".exr", "exr", PAIL_DEPTH_FLOAT},
    [PAIL_EXPORT_PNG] = {".png", "png", PAIL_DEPTH_8},
    [PAIL_EXPORT_STATISTICS] = {".json", NULL, PAIL_DEPTH_OF_SCENE},
};

typedef struct {
    PailExportRequest request;
    PailHost *host; /* the task keeps the document, and so the host, alive */
    PailViewOptions options;
    PailPicture *picture, *reference;
    const PailInspection *inspection;
    PailMemoryPool pool;
} Job;

const char *pail_export_extension(PailExportFormat format)
{
    return formats[format].extension;
}

static void free_job(void *data)
{
    Job *job = data;
    pail_picture_set(&job->picture, NULL);
    pail_picture_set(&job->reference, NULL);
    pail_memory_pool_clear(&job->pool);
    g_free(job);
}

static bool write_pixels(const Job *job, const PailFrameInfo *frame, const float *pixels, GError **error)
{
    PailRouting routing = {
        .size = sizeof routing,
        .output = job->request.path,
        .type = formats[job->request.format].driver,
        .depth = formats[job->request.format].depth,
    };
    return pail_host_export(job->host, frame, pixels, &routing, error);
}

static bool write_as_rendered(const Job *job, GError **error)
{
    PailFrameInfo frame = *job->picture->frame;
    frame.crop = job->picture->window;
    return write_pixels(job, &frame, job->picture->pixels, error);
}

static void add_legend(const PailPainter *painter, cairo_surface_t *surface)
{
    PailLegend legend;
    int width, height;
    if (!pail_overlay_legend(painter->a.picture, &painter->options, &legend))
        return;
    pail_legend_measure(&legend, &width, &height);
    if (2 * width > cairo_image_surface_get_width(surface) ||
        2 * height > cairo_image_surface_get_height(surface))
        return;
    cairo_t *cairo = cairo_create(surface);
    cairo_translate(cairo, LEGEND_MARGIN, cairo_image_surface_get_height(surface) - LEGEND_MARGIN - height);
    pail_legend_draw(&legend, cairo);
    cairo_destroy(cairo);
    cairo_surface_flush(surface);
}

static cairo_surface_t *paint(const Job *job)
{
    g_autofree PailPainter *painter = g_new0(PailPainter, 1);
    pail_painter_prepare(painter, &job->options, job->picture, job->reference);
    painter->inspection = job->inspection;

    PailRect rect = job->picture->window;
    double zoom = 1;
    if (painter->options.overlay == PAIL_OVERLAY_SAMPLES &&
        job->request.zoom >= pail_overlay_sample_zoom(job->picture)) {
        zoom = job->request.zoom;
        rect = pail_rect_intersect(rect, job->request.visible);
    }
    PailRect zoomed = {lround(rect.x0 * zoom), lround(rect.y0 * zoom), lround(rect.x1 * zoom),
                       lround(rect.y1 * zoom)};
    cairo_surface_t *surface = pail_painter_paint(painter, zoom, zoomed);
    add_legend(painter, surface);
    return surface;
}

/* Float files hold linear light; the others keep the screen's encoding, and their profile says so. */
static float *convert_to_floats(cairo_surface_t *surface, size_t count, bool linear)
{
    const uint32_t *colors = (const uint32_t *)cairo_image_surface_get_data(surface);
    float *pixels = colors ? g_try_new(float, 4 * count) : NULL;
    float levels[256];
    for (int i = 0; i < 256; i++)
        levels[i] = linear ? pail_srgb_to_linear(i / 255.0) : i / 255.0;
    for (size_t i = 0; pixels && i < count; i++) {
        for (int channel = 0; channel < 3; channel++)
            pixels[4 * i + channel] = levels[colors[i] >> (16 - 8 * channel) & 0xff];
        pixels[4 * i + 3] = 1;
    }
    return pixels;
}

static bool write_as_shown(const Job *job, GError **error)
{
    static const char *const names[] = {"r", "g", "b", "a"};
    static const int rgb[] = {0, 1, 2};
    bool linear = formats[job->request.format].depth == PAIL_DEPTH_FLOAT;
    cairo_surface_t *surface = paint(job);
    PailFrameInfo frame = *job->picture->frame;
    frame.width = cairo_image_surface_get_width(surface);
    frame.height = cairo_image_surface_get_height(surface);
    frame.crop = (PailRect){0, 0, frame.width, frame.height};
    frame.channel_names = names;
    frame.channel_count = G_N_ELEMENTS(names);
    frame.displays = &(PailDisplay){
        .name = "", .type = "file", .channels = rgb, .channel_count = 3, .quantize = {0, 255, 0, 255, 0}};
    frame.display_count = 1;
    frame.depth_only = false;
    frame.gamma = linear ? 1 : DISPLAY_GAMMA;

    g_autofree float *pixels = convert_to_floats(surface, (size_t)frame.width * frame.height, linear);
    cairo_surface_destroy(surface);
    if (!pixels) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                            _("The picture is too large to export as shown"));
        return false;
    }
    return write_pixels(job, &frame, pixels, error);
}

static void export_in_thread(GTask *task, G_GNUC_UNUSED void *document, void *data,
                             G_GNUC_UNUSED GCancellable *cancellable)
{
    const Job *job = data;
    GError *error = NULL;
    bool written = job->request.format == PAIL_EXPORT_STATISTICS
                       ? g_file_set_contents(job->request.path, job->picture->statistics, -1, &error)
                   : job->request.as_shown ? write_as_shown(job, &error)
                                           : write_as_rendered(job, &error);
    if (written)
        g_task_return_pointer(task, g_strdup(job->request.path), g_free);
    else
        g_task_return_error(task, error);
}

void pail_export_async(PailDocument *document, const PailExportRequest *request, GAsyncReadyCallback done,
                       void *user)
{
    g_autoptr(GTask) task = g_task_new(document, NULL, done, user);
    const PailHistory *history = pail_document_history(document);
    PailPicture *picture = history->shown;
    if (!picture || picture->state == PAIL_PICTURE_RENDERING ||
        (request->format == PAIL_EXPORT_STATISTICS && !picture->statistics)) {
        g_task_return_new_error(task, G_IO_ERROR, G_IO_ERROR_BUSY, "%s", _("The render has not finished"));
        return;
    }

    Job *job = g_new0(Job, 1);
    job->request = *request;
    job->request.path = pail_memory_pool_copy(&job->pool, request->path, strlen(request->path) + 1);
    job->host = pail_document_host(document);
    job->options = *pail_settings_options(pail_document_settings(document));
    picture->is_transient = false;
    pail_picture_set(&job->picture, picture);
    if (history->reference && history->reference->state != PAIL_PICTURE_RENDERING)
        pail_picture_set(&job->reference, history->reference);
    const PailInspection *inspection = pail_document_detail(document, PAIL_DETAIL_VIEW);
    if (inspection && request->as_shown && job->options.overlay == PAIL_OVERLAY_SAMPLES)
        job->inspection = pail_copy_inspection(&job->pool, inspection);

    g_task_set_task_data(task, job, free_job);
    g_task_run_in_thread(task, export_in_thread);
}

char *pail_export_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}
