/* Gathers the events from the render thread and from streams into pictures and messages. */
#include "model/document_private.h"

#include <glib/gi18n.h>

/* Figures that change faster cannot be read, and laying them out takes time from the render. */
enum { PROGRESS_MILLISECONDS = 200 };

static bool has_errors(const PailDocument *self)
{
    return self->messages.counts[PAIL_SEVERITY_ERROR] > 0;
}

static void note_source(PailDocument *self, const char *name, bool is_read)
{
    g_autofree char *folder = g_path_get_dirname(self->scene);
    g_autofree char *path = g_canonicalize_filename(name, folder);
    /* The scene writes its own passes, and would render for ever. */
    if (g_str_has_prefix(path, self->output_folder))
        return;
    if (is_read)
        pail_watcher_add(self->watcher, path);
    g_hash_table_add(self->sources, g_steal_pointer(&path));
}

/* Whether a picture only led up to the next: an edit's draft, a shadow pass, or a render cut short. */
static bool is_superseded(const PailDocument *self, const PailViewPicture *picture,
                          const PailViewPicture *next)
{
    if (picture == self->history.reference || g_strcmp0(picture->scene, next->scene) != 0)
        return false;
    return picture->is_transient || !pail_picture_is_exact(picture) ||
           (picture->frame->depth_only && picture->command == next->command);
}

static void forget_superseded(PailDocument *self, const PailViewPicture *next)
{
    GPtrArray *pictures = self->history.pictures;
    for (guint i = pictures->len; i-- > 0;)
        if (pictures->pdata[i] != next && is_superseded(self, pictures->pdata[i], next))
            pail_history_remove(&self->history, pictures->pdata[i]);
}

static void begin_own_frame(PailDocument *self, PailViewPicture *picture)
{
    bool is_edit = picture->command != self->run;
    picture->scene = g_strdup(self->scene);
    picture->title = pail_document_title(self);
    picture->is_transient = is_edit;
    if (is_edit)
        pail_picture_continue_from(picture, self->live);
    pail_picture_set(&self->live, picture);
    pail_document_drop_details(self);

    pail_history_add(&self->history, picture);
    forget_superseded(self, picture);
    PailViewPicture *good =
        has_errors(self) && !is_edit ? pail_history_latest(&self->history, self->scene, true) : NULL;
    self->history.shown = good ? good : picture;
}

static void begin_streamed_frame(PailDocument *self, PailViewPicture *picture)
{
    const PailFrameInfo *frame = picture->frame;
    bool named = frame->display_count > 0 && *frame->displays[0].name;
    picture->title = named ? g_path_get_basename(frame->displays[0].name) : g_strdup(_("Untitled"));
    pail_history_add(&self->history, picture);
    self->history.shown = picture;
}

static void begin_frame(PailDocument *self, PailViewPicture *picture)
{
    if (picture->command)
        begin_own_frame(self, picture);
    else
        begin_streamed_frame(self, picture);
    pail_document_trim_history(self);
    pail_document_emit_damaged(self, NULL);
}

static void end_run(PailDocument *self)
{
    self->rendering = false;
    for (guint i = 0; i < self->history.pictures->len; i++) {
        PailViewPicture *picture = self->history.pictures->pdata[i];
        picture->has_errors |= picture->command == self->run && has_errors(self);
    }
    PailViewPicture *good = pail_history_latest(&self->history, self->scene, true);
    if (has_errors(self) && good && self->history.shown == self->live) {
        self->history.shown = good;
        pail_document_emit_damaged(self, NULL);
    }
    pail_document_keep_snapshot_picture(self);
    pail_document_trim_history(self);
    g_signal_emit_by_name(self, "finished");
}

static void end_frame(PailDocument *self, PailEvent *event)
{
    /* Its threads have stopped; the run itself ends only when its caches are freed. */
    if (event->command == self->run && event->summary && event->summary->cancelled)
        self->rendering = false;
    event->picture->has_errors |= event->command != 0 && has_errors(self);
    pail_picture_finish(event->picture, event->summary, &event->pool);
    /* It names the objects that the frame's costs have only now told of. */
    if (pail_settings_options(self->settings)->overlay == PAIL_OVERLAY_OCCLUSION)
        pail_document_emit_damaged(self, NULL);
    if (event->picture == self->live && self->live->state == PAIL_PICTURE_COMPLETE)
        pail_document_probe_light(self);
}

/* Nothing starts the renderer again but the user, since the same scene may well crash it again. */
static void note_crash(PailDocument *self, PailEvent *event)
{
    g_free(self->crash);
    self->crash = g_steal_pointer(&event->text);
    pail_message_log_add(&self->messages, &(PailDiagnostic){PAIL_SEVERITY_ERROR, .message = self->crash});
    g_clear_handle_id(&self->rest_timer, g_source_remove);
    self->has_selection = false; /* inspecting it may have been the cause */
    if (!pail_scene_editor_is_known(self->editor))
        pail_scene_editor_receive(self->editor, &(PailSceneLists){0});
}

/* The name changes when the edits are saved elsewhere. */
static void forget_edits_messages(PailDocument *self, PailEvent *event)
{
    if (!event->text)
        pail_message_log_reset(&self->messages);
    else if (self->edits_name)
        pail_message_log_forget_file(&self->messages, self->edits_name);
    g_free(self->edits_name);
    self->edits_name = g_steal_pointer(&event->text);
}

static void damage(PailDocument *self, const PailViewPicture *picture, PailArea area)
{
    if (picture == self->history.shown || picture == self->history.reference)
        pail_document_emit_damaged(self, &area);
}

void pail_document_receive_event(void *document, PailEvent *event)
{
    PailDocument *self = document;
    if (event->command != 0 && event->command < self->run)
        return;

    self->has_urgent_event |= event->kind >= PAIL_EVENT_FRAME_BEGIN;
    switch (event->kind) {
    case PAIL_EVENT_DIAGNOSTIC:
        pail_message_log_add(&self->messages, event->diagnostic);
        break;
    case PAIL_EVENT_FILE_READ:
    case PAIL_EVENT_FILE_NAMED:
        note_source(self, event->text, event->kind == PAIL_EVENT_FILE_READ);
        break;
    case PAIL_EVENT_FRAME_BEGIN:
        begin_frame(self, event->picture);
        break;
    case PAIL_EVENT_BUCKET_BEGIN:
        pail_picture_begin_bucket(event->picture, event->rect);
        break;
    case PAIL_EVENT_BUCKET_DONE:
        pail_picture_add_bucket(event->picture, event->record, event->pixels, &event->pool);
        damage(self, event->picture, pail_record_extent(event->record));
        break;
    case PAIL_EVENT_STRIP:
        pail_picture_change_strip(event->picture, &event->strip);
        if (pail_settings_options(self->settings)->overlay == PAIL_OVERLAY_OVERLAP)
            damage(self, event->picture, event->strip.area);
        break;
    case PAIL_EVENT_FRAME_END:
        end_frame(self, event);
        break;
    case PAIL_EVENT_INSPECTED:
        pail_document_receive_detail(self, event);
        break;
    case PAIL_EVENT_PROBED:
        pail_document_receive_probe(self, event);
        break;
    case PAIL_EVENT_RUN_END:
        end_run(self);
        break;
    case PAIL_EVENT_REVISING:
        forget_edits_messages(self, event);
        break;
    case PAIL_EVENT_LISTS:
        pail_scene_editor_receive(self->editor, &event->lists);
        break;
    case PAIL_EVENT_CRASHED:
        note_crash(self, event);
        break;
    case PAIL_EVENT_EDIT_END:
        pail_document_end_edit(self, event->command);
        break;
    }
}

static void on_change_due(void *data)
{
    PailDocument *self = data;
    self->change_timer = 0;
    pail_document_emit_changed(self);
}

void pail_document_after_batch(void *data)
{
    PailDocument *self = data;
    pail_document_inspect_selection(self);
    if (self->has_urgent_event)
        pail_document_emit_changed(self);
    else if (!self->change_timer)
        self->change_timer = g_timeout_add_once(PROGRESS_MILLISECONDS, on_change_due, self);
    self->has_urgent_event = false;
}
