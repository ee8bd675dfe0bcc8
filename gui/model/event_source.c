/* Copies each report on the thread that makes it, so that the main loop has little left to do. */
#include "model/event_source.h"

#include <glib/gi18n.h>
#include <string.h>

static PailEvent *new_event(const PailEventSource *source, PailEventKind kind)
{
    return pail_event_new(kind, source->command, source->picture);
}

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    PailEventSource *source = user;
    PailEvent *event = pail_event_new(PAIL_EVENT_DIAGNOSTIC, source->command, NULL);
    event->diagnostic = pail_memory_pool_copy_deep(&event->pool, &pail_diagnostic_layout, diagnostic);
    pail_event_queue_post(source->queue, event);
}

static void post_path(const PailEventSource *source, PailEventKind kind, const char *path)
{
    PailEvent *event = pail_event_new(kind, source->command, NULL);
    event->text = g_strdup(path);
    pail_event_queue_post(source->queue, event);
}

static void on_file_read(void *user, const char *path)
{
    post_path(user, PAIL_EVENT_FILE_READ, path);
}

static void on_file_named(void *user, const char *path)
{
    post_path(user, PAIL_EVENT_FILE_NAMED, path);
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    PailEventSource *source = user;
    source->has_frame = true;
    memcpy(source->world_to_camera, frame->world_to_camera, sizeof source->world_to_camera);
    if (source->skips_color && !frame->depth_only) {
        if (++source->skipped_count == 2 && source->stops_at_second)
            pail_remote_render_cancel(source->stops_at_second);
        return false;
    }
    /* A shadow pass is worth watching only while there is nothing better to look at. */
    if (frame->depth_only && source->backdrop && !source->backdrop->frame->depth_only)
        return true;

    bool is_edit = source->command != source->run;
    source->picture = is_edit ? pail_picture_new_for_edit(frame) : pail_picture_new(frame, source->backdrop);
    if (!source->picture) {
        pail_event_source_report_error(source, _("There is not enough memory to show this picture"));
        return false;
    }
    source->picture->renderer = source->renderer.name;
    source->picture->features = source->renderer.features;
    source->picture->is_inspectable = source->renderer.inspects;
    source->picture->preview = source->preview;
    source->picture->command = source->command;
    pail_event_queue_post(source->queue, new_event(source, PAIL_EVENT_FRAME_BEGIN));
    return true;
}

static void on_bucket_begin(void *user, G_GNUC_UNUSED int index, PailRect rect, G_GNUC_UNUSED int thread)
{
    PailEventSource *source = user;
    if (!source->picture)
        return;
    PailEvent *event = new_event(source, PAIL_EVENT_BUCKET_BEGIN);
    event->rect = rect;
    pail_event_queue_post(source->queue, event);
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    PailEventSource *source = user;
    if (!source->picture)
        return;
    size_t count = (size_t)pail_rect_width(record->rect) * pail_rect_height(record->rect);
    PailEvent *event = new_event(source, PAIL_EVENT_BUCKET_DONE);
    event->record = pail_memory_pool_copy_deep(&event->pool, &pail_record_layout, record);
    event->pixels = g_memdup2(pixels, count * source->picture->frame->channel_count * sizeof *pixels);
    pail_event_queue_post(source->queue, event);
}

static void on_strip_changed(void *user, const PailStrip *strip)
{
    PailEventSource *source = user;
    if (!source->picture)
        return;
    PailEvent *event = new_event(source, PAIL_EVENT_STRIP);
    event->strip = *strip;
    pail_event_queue_post(source->queue, event);
}

static void on_frame_end(void *user, const PailFrameSummary *summary)
{
    PailEventSource *source = user;
    if (!source->picture)
        return;
    PailEvent *event = new_event(source, PAIL_EVENT_FRAME_END);
    PailFrameSummary *copy =
        summary ? pail_memory_pool_copy_summary(&event->pool, summary, source->picture->frame->crop) : NULL;
    if (copy && copy->parse_seconds == 0)
        copy->parse_seconds = source->parse_seconds;
    source->parse_seconds = 0;
    event->summary = copy;
    pail_event_queue_post(source->queue, event);
    pail_picture_set(&source->picture, NULL);
}

const PailObserver pail_event_source_observer = {
    .size = sizeof(PailObserver),
    .diagnostic = on_diagnostic,
    .file_read = on_file_read,
    .frame_begin = on_frame_begin,
    .bucket_begin = on_bucket_begin,
    .bucket_done = on_bucket_done,
    .strip_changed = on_strip_changed,
    .frame_end = on_frame_end,
    .file_named = on_file_named,
};

void pail_event_source_report_error(PailEventSource *source, const char *message)
{
    on_diagnostic(source, &(PailDiagnostic){.severity = PAIL_SEVERITY_ERROR, .message = message});
}

void pail_event_source_report_crash(void *source, const char *reason)
{
    const PailEventSource *self = source;
    PailEvent *event = pail_event_new(PAIL_EVENT_CRASHED, self->run, NULL);
    event->text = g_strdup(reason);
    pail_event_queue_post(self->queue, event);
}

void pail_event_source_finish(PailEventSource *source)
{
    on_frame_end(source, NULL);
    pail_picture_set(&source->backdrop, NULL);
}
