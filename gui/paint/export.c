/* Every picture goes through the host's display drivers, as those of `pail` do. */
#include "paint/export.h"

#include <glib/gi18n.h>
#include <math.h>

#include "color/srgb.h"
#include "host/guard.h"
#include "model/commands.h"
#include "model/shot.h"
#include "paint/overlay.h"

enum { LEGEND_MARGIN = 12, MAX_GROUP_LAYERS = 15 };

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

struct PailExportJob {
    PailDocument *document; /* until the task holds it, and so the host */
    PailViewOptions options;
    PailExportOffer offer;
    PailSceneSource *source;              /* or NULL */
    char *layers;                         /* as the mode of a Display */
    PailViewPicture *picture, *reference; /* the first is NULL if the one on show will not do */
    const PailInspection *inspection;
    PailMemoryPool pool;
    /* Once it is being written: */
    PailExportRequest request;
    PailHost *host;
    GStrv sources;
    int permille;
};

const char *pail_export_extension(PailExportFormat format)
{
    return formats[format].extension;
}

/* Whether the window shows the scene as it now is, or is on its way to that. */
static bool shows_scene(PailDocument *document)
{
    const PailViewPicture *shown = pail_document_picture(document);
    return pail_scene_editor_is_ready(pail_document_editor(document)) &&
           (!shown || shown == pail_document_edited_picture(document));
}

bool pail_export_is_possible(PailDocument *document)
{
    const PailViewPicture *shown = pail_document_picture(document);
    return shows_scene(document) || (shown && shown->state != PAIL_PICTURE_RENDERING);
}

static char *list_layers(PailSceneEditor *editor)
{
    GString *mode =
        g_string_new("rgbaz,albedo,normal,directdiffuse,indirectdiffuse,directglossy,indirectglossy,"
                     "directtransmission,indirecttransmission,directvolume,indirectvolume,emission,"
                     "cryptoobject,light_default");
    g_autoptr(GPtrArray) lights = pail_lights_by_group(editor);
    const char *last = "";
    for (guint i = 0, count = 0; i < lights->len && count < MAX_GROUP_LAYERS; i++) {
        const char *group = pail_scene_editor_group(editor, lights->pdata[i]);
        if (!pail_light_parameter(lights->pdata[i], "lightgroup", PAIL_TYPE_STRING) ||
            g_str_equal(group, last) || strpbrk(group, PAIL_NOT_IN_GROUPS) || g_str_equal(group, "default"))
            continue;
        g_string_append_printf(mode, ",light_%s", last = group);
        count++;
    }
    return g_string_free(mode, FALSE);
}

static PailExportOffer make_offer(PailExportJob *export)
{
    const PailViewPicture *shown = pail_document_picture(export->document);
    const PailShotInfo *shot = export->source && export->source->shot.size > 0 ? &export->source->shot : NULL;
    g_autofree char *title = shown ? g_strdup(shown->title) : pail_document_title(export->document);
    const char *scene = shown ? shown->scene : pail_document_scene(export->document);
    return (PailExportOffer){
        .title = pail_memory_pool_copy_text(&export->pool, title),
        .scene = scene ? pail_memory_pool_copy(&export->pool, scene, strlen(scene) + 1) : NULL,
        .width = shot    ? shot->width
                 : shown ? shown->frame->width
                         : 0,
        .height = shot    ? shot->height
                  : shown ? shown->frame->height
                          : 0,
        .samples = shot ? pail_shot_samples(shot) : 0,
        .can_render = export->source != NULL,
    };
}

PailExportJob *pail_export_new(PailDocument *document)
{
    const PailHistory *history = pail_document_history(document);
    PailViewPicture *shown = history->shown;
    pail_assert(pail_export_is_possible(document));
    PailExportJob *export = g_new0(PailExportJob, 1);
    export->document = g_object_ref(document);
    export->options = *pail_settings_options(pail_document_settings(document));
    if (shows_scene(document)) {
        export->source = pail_document_scene_source(document);
        export->layers = list_layers(pail_document_editor(document));
    }
    export->offer = make_offer(export);
    if (!export->source ||
        (shown && pail_picture_is_exact(shown) && pail_work_view_is_shot(&shown->preview) &&
         !pail_document_is_relighting(document))) {
        shown->is_transient = false;
        pail_picture_set(&export->picture, shown);
    }
    if (history->reference && history->reference->state != PAIL_PICTURE_RENDERING)
        pail_picture_set(&export->reference, history->reference);
    const PailInspection *inspection = pail_document_detail(document, PAIL_DETAIL_VIEW);
    if (inspection && export->options.overlay == PAIL_OVERLAY_SAMPLES)
        export->inspection = pail_memory_pool_copy_deep(&export->pool, &pail_inspection_layout, inspection);
    return export;
}

void pail_export_free(PailExportJob *export)
{
    pail_picture_set(&export->picture, NULL);
    pail_picture_set(&export->reference, NULL);
    pail_memory_pool_clear(&export->pool);
    g_strfreev(export->sources);
    g_clear_pointer(&export->source, pail_scene_source_free);
    g_free(export->layers);
    g_clear_object(&export->document);
    g_free(export);
}

PailExportOffer pail_export_offer(const PailExportJob *export)
{
    return export->offer;
}

double pail_export_progress(const PailExportJob *export)
{
    return g_atomic_int_get(&export->permille) / 1000.0;
}

static int unless_default(int asked, int offered)
{
    return asked == offered ? 0 : asked;
}

/* Leaves `picture` as the request wants it. */
static bool obtain_picture(PailExportJob *export, GCancellable *cancellable, GError **error)
{
    const PailExportRequest *request = &export->request;
    bool resized = unless_default(request->width, export->offer.width) ||
                   unless_default(request->height, export->offer.height);
    bool has_layers = request->layers && request->format == PAIL_EXPORT_EXR && !request->as_shown &&
                      export->offer.samples > 0;
    PailFinalSettings settings = {
        .width = resized ? request->width : 0,
        .height = resized ? request->height : 0,
        .samples = unless_default(request->samples, export->offer.samples),
        .outputs = has_layers ? export->layers : NULL,
        .record_overlays = request->as_shown || request->format == PAIL_EXPORT_STATISTICS,
    };
    if (!export->source || (export->picture && !resized && !settings.samples && !has_layers))
        return true;
    pail_picture_set(&export->picture, NULL);
    export->inspection = NULL;
    export->picture =
        pail_final_render(export->host, export->source, &settings, cancellable, &export->permille, error);
    return export->picture != NULL;
}

static bool write_pixels(const PailExportJob *export, const PailFrameInfo *frame, const float *pixels,
                         GError **error)
{
    PailRouting routing = {
        .size = sizeof routing,
        .output = export->request.path,
        .type = formats[export->request.format].driver,
        .depth = formats[export->request.format].depth,
        .sources = (const char *const *)export->sources,
    };
    if (!export->request.as_shown)
        routing.view_transform = pail_view_options_spec(&export->options, frame);
    return pail_host_export(export->host, frame, pixels, &routing, error);
}

static bool write_as_rendered(const PailExportJob *export, GError **error)
{
    PailFrameInfo frame = *export->picture->frame;
    frame.crop = export->picture->window;
    return write_pixels(export, &frame, export->picture->pixels, error);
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

static cairo_surface_t *paint(const PailExportJob *export)
{
    g_autofree PailPainter *painter = g_new0(PailPainter, 1);
    pail_painter_prepare(painter, &export->options, export->picture, export->reference);
    painter->inspection = export->inspection;

    PailRect rect = export->picture->window;
    double zoom = 1;
    if (painter->options.overlay == PAIL_OVERLAY_SAMPLES &&
        export->request.zoom >= pail_overlay_sample_zoom(export->picture)) {
        zoom = export->request.zoom;
        rect = pail_rect_intersect(rect, export->request.visible);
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

static bool write_as_shown(const PailExportJob *export, GError **error)
{
    static const char *const names[] = {"r", "g", "b", "a"};
    static const int rgb[] = {0, 1, 2};
    bool linear = formats[export->request.format].depth == PAIL_DEPTH_FLOAT;
    cairo_surface_t *surface = paint(export);
    PailFrameInfo frame = *export->picture->frame;
    frame.width = cairo_image_surface_get_width(surface);
    frame.height = cairo_image_surface_get_height(surface);
    frame.crop = (PailRect){0, 0, frame.width, frame.height};
    frame.channel_names = names;
    frame.channel_count = G_N_ELEMENTS(names);
    frame.displays = &(PailDisplay){
        .name = "", .type = "file", .channels = rgb, .channel_count = 3, .quantize = {0, 255, 0, 255, 0}};
    frame.display_count = 1;
    frame.depth_only = false;
    frame.gamma = 1;

    g_autofree float *pixels = convert_to_floats(surface, (size_t)frame.width * frame.height, linear);
    cairo_surface_destroy(surface);
    if (!pixels) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                            _("The picture is too large to export as shown"));
        return false;
    }
    return write_pixels(export, &frame, pixels, error);
}

static bool write_statistics(const PailExportJob *export, GError **error)
{
    const PailViewPicture *picture = export->picture;
    g_autoptr(PailGuard) guard = pail_guard_new(NULL, false);
    for (char **source = export->sources; *source; source++)
        pail_guard_note_read(guard, *source);
    if (!pail_guard_allows(guard, &(PailTarget){.name = export->request.path, .kind = PAIL_TARGET_STATISTICS},
                           error))
        return false;
    PailFrameSummary summary =
        picture->summary ? *picture->summary : (PailFrameSummary){.size = sizeof summary, .cancelled = true};
    g_autofree PailCounter *counters = g_memdup2(summary.counters, summary.counter_count * sizeof *counters);
    for (int i = 0; i < summary.counter_count; i++)
        counters[i].value = pail_picture_counter(picture, counters[i].name);
    summary.counters = counters;
    g_autofree char *json = pail_host_export_statistics(
        picture->renderer ? picture->renderer : "", picture->frame,
        (const PailBucketRecord *const *)picture->records->pdata, (int)picture->records->len, &summary);
    return g_file_set_contents(export->request.path, json, -1, error);
}

static void export_in_thread(GTask *task, G_GNUC_UNUSED void *document, void *data, GCancellable *cancellable)
{
    PailExportJob *export = data;
    GError *error = NULL;
    if (!obtain_picture(export, cancellable, &error)) {
        g_task_return_error(task, error);
        return;
    }
    bool written = export->request.format == PAIL_EXPORT_STATISTICS ? write_statistics(export, &error)
                   : export->request.as_shown                       ? write_as_shown(export, &error)
                                                                    : write_as_rendered(export, &error);
    if (written)
        g_task_return_pointer(task, g_strdup(export->request.path), g_free);
    else
        g_task_return_error(task, error);
}

static void free_task_data(void *export)
{
    pail_export_free(export);
}

void pail_export_write_async(PailExportJob *export, const PailExportRequest *request,
                             GCancellable *cancellable, GAsyncReadyCallback done, void *user)
{
    g_autoptr(PailDocument) document = g_steal_pointer(&export->document);
    g_auto(GStrv) scene_sources = pail_document_sources(document);
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    for (char **source = scene_sources; *source; source++)
        g_strv_builder_add(sources, *source);
    g_strv_builder_add_many(sources, pail_scene_editor_followed(pail_document_editor(document)), NULL);
    export->sources = g_strv_builder_end(sources);
    export->host = pail_document_host(document);
    export->request = *request;
    export->request.path = pail_memory_pool_copy(&export->pool, request->path, strlen(request->path) + 1);

    g_autoptr(GTask) task = g_task_new(document, cancellable, done, user);
    g_task_set_check_cancellable(task, FALSE); /* a file that was written is reported, even after a cancel */
    g_task_set_task_data(task, export, free_task_data);
    g_task_run_in_thread(task, export_in_thread);
}

char *pail_export_finish(GAsyncResult *result, GError **error)
{
    return g_task_propagate_pointer(G_TASK(result), error);
}

bool pail_export_had_errors(GAsyncResult *result)
{
    const PailExportJob *export = g_task_get_task_data(G_TASK(result));
    return export->picture && export->picture->has_errors;
}
