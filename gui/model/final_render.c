/* The buckets are gathered in a picture, which is then written like any other. */
#include "model/final_render.h"

#include <glib/gi18n.h>
#include <unistd.h>

#include "model/edits_rib.h"
#include "model/rib_text.h"
#include "model/shot.h"
#include "remote/remote_render.h"

typedef struct {
    bool skips; /* the pictures of the scene itself */
    PailViewPicture *picture;
    char *fault; /* the first error */
    int *permille;
} Collector;

void pail_scene_source_free(PailSceneSource *source)
{
    if (source->input_fd >= 0)
        close(source->input_fd);
    g_free(source->scene);
    g_free(source->output_folder);
    g_free(source->edits_name);
    g_free(source->edits);
    g_free(source);
}

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    Collector *collector = user;
    if (diagnostic->severity == PAIL_SEVERITY_ERROR && !collector->fault)
        collector->fault = g_strdup(diagnostic->message);
}

static void on_crash(void *user, const char *reason)
{
    Collector *collector = user;
    g_free(collector->fault);
    collector->fault = g_strdup(reason);
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    Collector *collector = user;
    g_clear_pointer(&collector->picture, pail_picture_unref);
    if (collector->skips)
        return frame->depth_only;
    collector->picture = pail_picture_new(frame, NULL);
    if (!collector->picture)
        on_diagnostic(user,
                      &(PailDiagnostic){PAIL_SEVERITY_ERROR,
                                        .message = _("There is not enough memory to show this picture")});
    return collector->picture != NULL;
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    Collector *collector = user;
    PailViewPicture *picture = collector->picture;
    if (!picture)
        return;
    PailMemoryPool pool = {0};
    g_autofree float *copy =
        g_memdup2(pixels, pail_rect_area(record->rect) * picture->frame->channel_count * sizeof *pixels);
    pail_picture_add_bucket(picture, pail_memory_pool_copy_deep(&pool, &pail_record_layout, record), copy,
                            &pool);
    pail_memory_pool_clear(&pool);
    g_atomic_int_set(collector->permille, (int)(1000 * pail_picture_progress(picture)));
}

static void on_frame_end(void *user, const PailFrameSummary *summary)
{
    Collector *collector = user;
    PailMemoryPool pool = {0};
    if (collector->picture)
        pail_picture_finish(collector->picture,
                            pail_memory_pool_copy_summary(&pool, summary, collector->picture->frame->crop),
                            &pool);
    pail_memory_pool_clear(&pool);
}

static char *edits_for(const PailSceneSource *source, const PailFinalSettings *settings)
{
    g_autoptr(PailEdits) quality = pail_edits_new(NULL);
    PailShotInfo wanted = source->shot;
    if (settings->samples > 0 && wanted.size > 0) {
        pail_shot_set_samples(&wanted, settings->samples);
        pail_shot_state(quality->properties, &source->shot, &wanted);
    }
    g_autofree char *rib = pail_edits_to_rib(quality, NULL);
    GString *text = g_string_append(g_string_new(source->edits), rib);
    if (settings->outputs) {
        g_string_append(text, PAIL_BLOCK_START "\"options\" Display \"layers.exr\" \"file\" ");
        pail_rib_write_string(text, settings->outputs);
        g_string_append(text, " EditEnd\n");
    }
    return g_string_free(text, FALSE);
}

static void on_cancelled(G_GNUC_UNUSED GCancellable *cancellable, void *render)
{
    pail_remote_render_hang_up(render);
}

static void run(PailRemoteRender *render, Collector *collector, const char *name, const char *edits)
{
    collector->skips = pail_remote_render_traits(render)->edits;
    pail_remote_render_run(render);
    if (!collector->skips)
        return;
    collector->skips = false;
    pail_remote_render_revise(render, name, edits);
    pail_remote_render_deliver(render, name, false);
}

PailViewPicture *pail_final_render(PailHost *host, const PailSceneSource *source,
                                   const PailFinalSettings *settings, GCancellable *cancellable,
                                   int *permille, GError **error)
{
    static const PailObserver observer = {sizeof observer, on_diagnostic, .frame_begin = on_frame_begin,
                                          .bucket_done = on_bucket_done, .frame_end = on_frame_end};
    Collector collector = {0};
    collector.permille = permille;
    PailJob job = {.size = sizeof job,
                   .output_folder = source->output_folder,
                   .width = settings->width,
                   .height = settings->height,
                   .allow_programs = source->allow_programs,
                   .record_overlays = settings->record_overlays};
    PailRemoteOptions options = {source->scene, source->input_fd, job, &observer, on_crash, &collector};
    g_autoptr(PailRemoteRender) render = pail_remote_render_new(host, &options, error);
    if (!render) {
        g_free(collector.fault);
        return NULL;
    }
    g_autofree char *edits = edits_for(source, settings);
    gulong handler =
        cancellable ? g_cancellable_connect(cancellable, G_CALLBACK(on_cancelled), render, NULL) : 0;
    run(render, &collector, source->edits_name, edits);
    g_cancellable_disconnect(cancellable, handler);
    const char *renderer = pail_remote_render_traits(render)->name;
    uint32_t features = settings->record_overlays ? pail_remote_render_traits(render)->features : 0;
    g_clear_pointer(&render, pail_remote_render_free);

    g_autoptr(PailViewPicture) picture = collector.picture;
    g_autofree char *fault = collector.fault;
    if (picture)
        picture->has_errors = fault != NULL;
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
        return NULL;
    if (!picture || !pail_picture_is_exact(picture)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            fault ? fault : _("The scene gave no picture"));
        return NULL;
    }
    picture->renderer = renderer;
    picture->features = features;
    return g_steal_pointer(&picture);
}
