/* The main thread's side of a render: sends commands to the render thread, and gathers the events that come
 * back into pictures and messages. */
#include "model/document.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/assert.h"
#include "host/guard.h"
#include "model/listener.h"
#include "model/render_thread.h"
#include "model/watcher.h"

typedef enum { PAIL_PERMISSION_UNASKED, PAIL_PERMISSION_GIVEN, PAIL_PERMISSION_REFUSED } PailPermission;

typedef struct {
    guint command; /* whose answer is awaited or at hand; 0 for none */
    PailRect rect;
    const PailInspection *inspection;
    PailMemoryPool pool;
} PailDocumentDetail;

struct _PailDocument { /* NOLINT(bugprone-reserved-identifier): GObject's convention */
    GObject parent;
    PailViewerSettings *settings;
    PailHost *host;
    PailEventQueue *queue;
    PailRenderThread *render_thread;
    PailListener *listener;
    PailWatcher *watcher;
    bool has_urgent_event; /* this batch of events is more than progress */
    guint change_timer;

    char *scene;
    char *piped_scene; /* the name that stands for what came through a pipe, or NULL */
    int piped_fd;
    GHashTable *sources; /* the paths of all that a scene has read */
    char *output_folder;
    bool renderer_inspects;
    PailPermission permission;
    PailRect region;
    PailArea crop, focus; /* the region and the pointer, as fractions */
    guint run;            /* the newest run; events of earlier commands are stale */
    bool rendering;
    PailMessageLog messages;

    PailLightEditor *editor;
    guint edit; /* the newest edit, until it ends */
    guint rest_timer;
    bool wants_snapshot;
    char *edits_name; /* that the messages about edits give as their file */

    PailHistory history;
    PailViewPicture *live; /* the session's last frame */

    bool has_selection;
    int selected_x, selected_y;
    PailDocumentDetail details[PAIL_DETAIL_COUNT];
};

G_DEFINE_FINAL_TYPE(PailDocument, pail_document, G_TYPE_OBJECT)

/* Figures that change faster cannot be read, and laying them out takes time from the render. */
enum { PROGRESS_MILLISECONDS = 200 };

static guint changed_signal, damaged_signal;

static void emit_changed(PailDocument *document)
{
    g_clear_handle_id(&document->change_timer, g_source_remove);
    g_signal_emit(document, changed_signal, 0);
}

static void emit_damaged(PailDocument *document, const PailArea *area)
{
    g_signal_emit(document, damaged_signal, 0, area);
}

static bool is_piped(const PailDocument *self)
{
    return self->piped_scene && g_strcmp0(self->scene, self->piped_scene) == 0;
}

static void trim_history(PailDocument *document)
{
    size_t megabytes = pail_settings_options(document->settings)->history_megabytes;
    pail_history_trim(&document->history, megabytes * 1000 * 1000);
}

/* ---- Inspection, which renders a small part again */

bool pail_document_can_inspect(PailDocument *document)
{
    const PailViewPicture *live = document->live;
    return live && live->is_inspectable && live == document->history.shown && !document->rendering &&
           !pail_document_is_relighting(document) && pail_picture_is_exact(live);
}

void pail_document_request_detail(PailDocument *document, PailDetailSlot slot, PailRect rect)
{
    if (!pail_document_can_inspect(document))
        return;
    PailDocumentDetail *detail = &document->details[slot];
    rect = pail_rect_intersect(rect, document->live->frame->crop);
    if (pail_rect_is_empty(rect) || (detail->command && pail_rect_encloses(detail->rect, rect)))
        return;
    detail->rect = rect;
    detail->command = pail_render_thread_inspect(document->render_thread, slot, rect);
    /* The last view's samples stay true while the next ones come; another bucket's do not. */
    if (slot == PAIL_DETAIL_SELECTION)
        detail->inspection = NULL;
}

static void receive_detail(PailDocument *document, PailEvent *event)
{
    for (int slot = 0; slot < PAIL_DETAIL_COUNT; slot++) {
        PailDocumentDetail *detail = &document->details[slot];
        if (detail->command != event->command)
            continue;
        pail_memory_pool_clear(&detail->pool);
        pail_memory_pool_adopt(&detail->pool, &event->pool);
        detail->inspection = event->inspection;
        if (slot == PAIL_DETAIL_VIEW)
            emit_damaged(document, NULL);
    }
}

const PailInspection *pail_document_detail(PailDocument *document, PailDetailSlot slot)
{
    return document->live == document->history.shown ? document->details[slot].inspection : NULL;
}

static void drop_details(PailDocument *document)
{
    for (int slot = 0; slot < PAIL_DETAIL_COUNT; slot++) {
        pail_memory_pool_clear(&document->details[slot].pool);
        document->details[slot] = (PailDocumentDetail){0};
    }
}

const PailBucketRecord *pail_document_selected_bucket(PailDocument *document)
{
    const PailViewPicture *picture = document->history.shown;
    if (!picture || !document->has_selection)
        return NULL;
    return pail_picture_bucket_at(picture, document->selected_x, document->selected_y);
}

static void inspect_selection(PailDocument *document)
{
    const PailBucketRecord *record =
        pail_document_can_inspect(document) ? pail_document_selected_bucket(document) : NULL;
    if (record)
        pail_document_request_detail(document, PAIL_DETAIL_SELECTION, record->rect);
}

void pail_document_select(PailDocument *document, int x, int y)
{
    const PailViewPicture *picture = document->history.shown;
    document->has_selection = picture && pail_rect_contains(picture->window, x, y);
    document->selected_x = x;
    document->selected_y = y;
    inspect_selection(document);
    emit_changed(document);
}

void pail_document_select_nothing(PailDocument *document)
{
    document->has_selection = false;
    emit_changed(document);
}

bool pail_document_selection(PailDocument *document, int *x, int *y)
{
    *x = document->selected_x;
    *y = document->selected_y;
    const PailViewPicture *picture = document->history.shown;
    return document->has_selection && picture && pail_rect_contains(picture->window, *x, *y);
}

/* ---- Relighting: a draft of each edit at once, and the exact picture when they come to rest */

enum { REST_MILLISECONDS = 180 };

static void send_edit(PailDocument *self, bool draft)
{
    PailRelightRequest request = pail_light_editor_request(self->editor);
    self->edit = pail_render_thread_edit(self->render_thread, &request, draft);
}

static void settle(void *data)
{
    PailDocument *self = data;
    self->rest_timer = 0;
    send_edit(self, false);
}

static void report_edits_fault(PailDocument *document)
{
    const char *fault = pail_light_editor_fault(document->editor);
    pail_message_log_forget_file(&document->messages, "");
    if (fault)
        pail_message_log_add(&document->messages, &(PailDiagnostic){PAIL_SEVERITY_ERROR, "", 0, fault});
    fault = pail_light_editor_autosave_fault(document->editor);
    if (fault)
        pail_message_log_add(&document->messages, &(PailDiagnostic){PAIL_SEVERITY_WARNING, "", 0, fault});
}

static void on_editor_event(void *document, PailLightEditorEvent event)
{
    PailDocument *self = document;
    if (event == PAIL_LIGHT_EDITOR_EDITED && self->run) {
        g_clear_handle_id(&self->rest_timer, g_source_remove);
        self->rest_timer = g_timeout_add_once(REST_MILLISECONDS, settle, self);
        send_edit(self, true);
    } else if (event == PAIL_LIGHT_EDITOR_SETTLED && self->rest_timer) {
        g_source_remove(self->rest_timer);
        settle(self);
    }
    report_edits_fault(self);
    emit_changed(self);
}

static void drop_edit(PailDocument *document)
{
    g_clear_handle_id(&document->rest_timer, g_source_remove);
    document->edit = 0;
    document->wants_snapshot = false;
}

static void end_edit(PailDocument *document, guint command)
{
    if (command != document->edit)
        return;
    document->edit = 0;
    if (document->wants_snapshot)
        pail_document_take_snapshot(document);
}

PailLightEditor *pail_document_editor(PailDocument *document)
{
    return document->editor;
}

const PailViewPicture *pail_document_edited_picture(PailDocument *document)
{
    return pail_light_editor_is_ready(document->editor) ? document->live : NULL;
}

bool pail_document_is_relighting(PailDocument *document)
{
    return document->edit || document->rest_timer;
}

void pail_document_take_snapshot(PailDocument *document)
{
    document->wants_snapshot = pail_document_is_relighting(document);
    if (document->live && !document->wants_snapshot)
        pail_document_set_reference(document, document->live);
}

bool pail_document_save_edits(PailDocument *document, const char *path, GError **error)
{
    g_autoptr(PailGuard) guard = pail_guard_new(NULL, false);
    g_auto(GStrv) sources = pail_document_sources(document);
    for (char **source = sources; *source; source++)
        pail_guard_note_read(guard, *source);
    return pail_guard_allows(guard, &(PailTarget){.name = path}, error) &&
           pail_light_editor_save(document->editor, path, error);
}

/* Less its extension, or less all from its first dot. */
static char *edits_path_for(const PailDocument *self, bool from_first_dot)
{
    g_autofree char *folder = g_path_get_dirname(self->scene);
    g_autofree char *stem = is_piped(self) ? g_strdup("piped") : g_path_get_basename(self->scene);
    if (g_str_has_suffix(stem, ".gz"))
        *strrchr(stem, '.') = '\0';
    char *dot = from_first_dot ? strchr(stem, '.') : strrchr(stem, '.');
    if (dot)
        *dot = '\0';
    g_autofree char *name = g_strconcat(stem, ".edits.rib", NULL);
    return g_build_filename(folder, name, NULL);
}

char *pail_document_default_edits_path(PailDocument *document)
{
    return edits_path_for(document, false);
}

char *pail_document_find_edits(PailDocument *document)
{
    for (int from_first_dot = 0; from_first_dot <= 1; from_first_dot++) {
        g_autofree char *path = edits_path_for(document, from_first_dot);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_str_equal(path, document->scene))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* ---- Events from the render thread and from streams */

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
    picture->is_inspectable = self->renderer_inspects;
    picture->is_transient = is_edit;
    if (is_edit)
        pail_picture_continue_from(picture, self->live);
    pail_picture_set(&self->live, picture);
    drop_details(self);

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
    trim_history(self);
    emit_damaged(self, NULL);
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
        emit_damaged(self, NULL);
    }
    trim_history(self);
    g_signal_emit_by_name(self, "finished");
}

static void end_frame(PailDocument *self, PailEvent *event)
{
    /* Its threads have stopped; the run itself ends only when its caches are freed. */
    if (event->command == self->run && event->summary && event->summary->cancelled)
        self->rendering = false;
    event->picture->has_errors |= event->command != 0 && has_errors(self);
    pail_picture_finish(event->picture, event->summary, &event->pool);
}

/* The name changes when the edits are saved elsewhere. */
static void forget_edits_messages(PailDocument *self, PailEvent *event)
{
    if (self->edits_name)
        pail_message_log_forget_file(&self->messages, self->edits_name);
    g_free(self->edits_name);
    self->edits_name = g_steal_pointer(&event->text);
}

static void damage(PailDocument *self, const PailViewPicture *picture, PailArea area)
{
    if (picture == self->history.shown || picture == self->history.reference)
        emit_damaged(self, &area);
}

static void receive_event(void *document, PailEvent *event)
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
        receive_detail(self, event);
        break;
    case PAIL_EVENT_RUN_END:
        end_run(self);
        break;
    case PAIL_EVENT_REVISING:
        forget_edits_messages(self, event);
        break;
    case PAIL_EVENT_LIGHTS:
        pail_light_editor_receive(self->editor, &event->lists);
        break;
    case PAIL_EVENT_EDIT_END:
        end_edit(self, event->command);
        break;
    }
}

/* ---- Rendering */

void pail_document_open(PailDocument *document, const char *path, const char *edits)
{
    char *scene = g_canonicalize_filename(path, NULL);
    if (g_strcmp0(scene, document->scene) != 0) {
        document->permission = PAIL_PERMISSION_UNASKED;
        pail_light_editor_reset(document->editor, scene);
    }
    if (edits)
        pail_light_editor_follow(document->editor, edits);
    g_free(document->scene);
    document->scene = scene;

    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, scene, -1);
    g_free(document->output_folder);
    document->output_folder = g_build_filename(g_get_user_cache_dir(), "pail", "passes", key, NULL);

    const PailRenderer *renderer =
        pail_host_find_renderer(document->host, is_piped(document) ? "-" : scene, NULL);
    document->renderer_inspects = renderer && renderer->inspect;
    document->has_selection = false;
    document->focus = (PailArea){0};
    pail_watcher_clear(document->watcher);
    pail_watcher_add(document->watcher, scene);
    g_hash_table_add(document->sources, g_strdup(scene));
    if (!is_piped(document))
        pail_settings_add_recent(document->settings, scene);
    pail_document_set_region(document, (PailRect){0});
}

/* The whole of it is kept, in a file with no name, since each new render reads the scene again. */
bool pail_document_open_piped(PailDocument *document, GInputStream *input, const char *edits, GError **error)
{
    pail_assert(!document->piped_scene);
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp(NULL, &path, error);
    if (fd < 0)
        return false;
    g_unlink(path);
    g_autoptr(GOutputStream) output = g_unix_output_stream_new(fd, FALSE);
    if (g_output_stream_splice(output, input, G_OUTPUT_STREAM_SPLICE_NONE, NULL, error) < 0) {
        close(fd);
        return false;
    }
    document->piped_fd = fd;
    document->piped_scene = g_canonicalize_filename("-", NULL);
    pail_document_open(document, document->piped_scene, edits);
    return true;
}

char *pail_document_title(PailDocument *document)
{
    return is_piped(document) ? g_strdup(_("Piped Scene")) : g_filename_display_basename(document->scene);
}

GStrv pail_document_sources(PailDocument *document)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, document->sources);
    for (void *path; g_hash_table_iter_next(&iterator, &path, NULL);)
        g_strv_builder_add(paths, path);
    return g_strv_builder_end(paths);
}

const char *pail_document_scene(PailDocument *document)
{
    return document->scene;
}

void pail_document_render(PailDocument *document)
{
    if (!document->scene)
        return;
    /* The run under way is stale from here on, so nothing more is written to its picture. */
    g_autoptr(PailViewPicture) interrupted = NULL;
    if (document->live && document->live->state == PAIL_PICTURE_RENDERING) {
        interrupted = pail_picture_ref(document->live);
        pail_picture_finish(interrupted, NULL, NULL);
    }
    pail_picture_set(&document->live, NULL);
    drop_details(document);
    drop_edit(document);
    pail_message_log_reset(&document->messages);
    report_edits_fault(document);

    PailViewPicture *shown = document->history.shown;
    bool shows_scene = shown && g_strcmp0(shown->scene, document->scene) == 0;
    PailRunRequest request = {
        .scene = document->scene,
        .input_fd = is_piped(document) ? document->piped_fd : -1,
        .output_folder = document->output_folder,
        .crop = document->crop,
        .focus = document->focus,
        .allow_programs = document->permission == PAIL_PERMISSION_GIVEN,
        .counts_tests = pail_settings_options(document->settings)->count_tests,
        .relight = pail_light_editor_request(document->editor),
        .backdrop = shows_scene ? shown : pail_history_latest(&document->history, document->scene, false),
    };
    if (request.backdrop)
        request.backdrop->is_transient = false;
    document->run = pail_render_thread_run(document->render_thread, &request);
    document->rendering = true;
    emit_damaged(document, NULL);
    emit_changed(document);
}

void pail_document_cancel(PailDocument *document)
{
    g_clear_handle_id(&document->rest_timer, g_source_remove);
    pail_render_thread_cancel(document->render_thread);
}

bool pail_document_is_rendering(PailDocument *document)
{
    return document->rendering;
}

void pail_document_set_focus(PailDocument *document, int x, int y)
{
    const PailViewPicture *picture = document->history.shown;
    document->focus = (PailArea){0};
    if (picture && pail_rect_contains(picture->window, x, y)) {
        float width = picture->frame->width;
        float height = picture->frame->height;
        document->focus = (PailArea){x / width, y / height, (x + 1) / width, (y + 1) / height};
    }
}

/* A crop's edge rounds up to a pixel, so a quarter short of it is safe from the error of the division. */
static float crop_fraction(int edge, int size)
{
    return MAX(edge - 0.25f, 0) / size;
}

void pail_document_set_region(PailDocument *document, PailRect region)
{
    const PailViewPicture *picture = document->history.shown;
    document->region = picture ? pail_rect_intersect(region, picture->window) : (PailRect){0};
    document->crop = (PailArea){0};
    if (picture && !pail_rect_is_empty(document->region)) {
        int width = picture->frame->width;
        int height = picture->frame->height;
        region = document->region;
        document->crop = (PailArea){crop_fraction(region.x0, width), crop_fraction(region.y0, height),
                                    crop_fraction(region.x1, width), crop_fraction(region.y1, height)};
    }
    pail_document_render(document);
}

PailRect pail_document_region(PailDocument *document)
{
    return document->region;
}

bool pail_document_needs_permission(PailDocument *document)
{
    return document->messages.wants_programs && document->permission == PAIL_PERMISSION_UNASKED;
}

void pail_document_answer_permission(PailDocument *document, bool allow)
{
    document->permission = allow ? PAIL_PERMISSION_GIVEN : PAIL_PERMISSION_REFUSED;
    if (allow)
        pail_document_render(document);
}

const PailMessageLog *pail_document_messages(PailDocument *document)
{
    return &document->messages;
}

/* ---- Pictures */

const PailHistory *pail_document_history(PailDocument *document)
{
    return &document->history;
}

PailViewPicture *pail_document_picture(PailDocument *document)
{
    return document->history.shown;
}

PailViewPicture *pail_document_picture_in_progress(PailDocument *document)
{
    return document->live && document->live->state == PAIL_PICTURE_RENDERING ? document->live : NULL;
}

static void announce_pictures(PailDocument *self)
{
    inspect_selection(self);
    emit_damaged(self, NULL);
    emit_changed(self);
}

void pail_document_show(PailDocument *document, PailViewPicture *picture)
{
    pail_assert(g_ptr_array_find(document->history.pictures, picture, NULL));
    document->history.shown = picture;
    announce_pictures(document);
}

void pail_document_set_reference(PailDocument *document, PailViewPicture *picture)
{
    pail_assert(!picture || g_ptr_array_find(document->history.pictures, picture, NULL));
    if (picture)
        picture->is_transient = false;
    document->history.reference = picture;
    announce_pictures(document);
}

void pail_document_forget(PailDocument *document, PailViewPicture *picture)
{
    pail_history_remove(&document->history, picture);
    announce_pictures(document);
}

/* ---- The type */

static void on_change_due(void *data)
{
    PailDocument *self = data;
    self->change_timer = 0;
    emit_changed(self);
}

static void after_batch(void *data)
{
    PailDocument *self = data;
    inspect_selection(self);
    if (self->has_urgent_event)
        emit_changed(self);
    else if (!self->change_timer)
        self->change_timer = g_timeout_add_once(PROGRESS_MILLISECONDS, on_change_due, self);
    self->has_urgent_event = false;
}

static void on_files_changed(void *data)
{
    PailDocument *self = data;
    if (pail_settings_options(self->settings)->watch_files)
        pail_document_render(self);
}

static void on_budget_changed(PailDocument *self)
{
    trim_history(self);
    emit_changed(self);
}

/* Comparing with nothing is no use, so side B defaults to the picture before. */
static void on_compare_changed(PailDocument *self)
{
    if (pail_settings_options(self->settings)->compare != PAIL_COMPARE_OFF && !self->history.reference)
        pail_document_set_reference(self, pail_history_neighbour(&self->history, -1));
}

static void finalize(GObject *object)
{
    PailDocument *self = PAIL_DOCUMENT(object);
    pail_document_stop_listening(self);
    g_clear_handle_id(&self->change_timer, g_source_remove);
    drop_edit(self);
    pail_light_editor_free(self->editor);
    pail_render_thread_free(self->render_thread);
    pail_event_queue_free(self->queue);
    pail_watcher_free(self->watcher);
    drop_details(self);
    pail_picture_set(&self->live, NULL);
    pail_history_clear(&self->history);
    pail_message_log_clear(&self->messages);
    pail_host_free(self->host);
    g_object_unref(self->settings);
    g_free(self->scene);
    g_free(self->output_folder);
    g_free(self->edits_name);
    g_hash_table_unref(self->sources);
    if (self->piped_scene)
        close(self->piped_fd);
    g_free(self->piped_scene);
    G_OBJECT_CLASS(pail_document_parent_class)->finalize(object);
}

static guint new_signal(const char *name, guint argument_count)
{
    return g_signal_new(name, PAIL_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                        argument_count, G_TYPE_POINTER);
}

static void pail_document_class_init(PailDocumentClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    changed_signal = new_signal("changed", 0);
    damaged_signal = new_signal("damaged", 1);
    new_signal("finished", 0);
}

static void pail_document_init(PailDocument *self)
{
    self->host = pail_host_new();
    self->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->queue = pail_event_queue_new(receive_event, after_batch, self);
    self->render_thread = pail_render_thread_new(self->host, self->queue);
    self->watcher = pail_watcher_new(on_files_changed, self);
    self->editor = pail_light_editor_new(on_editor_event, self);
    pail_history_init(&self->history);
    pail_message_log_reset(&self->messages);
}

PailDocument *pail_document_new(PailViewerSettings *settings)
{
    PailDocument *self = g_object_new(PAIL_TYPE_DOCUMENT, NULL);
    self->settings = g_object_ref(settings);
    g_signal_connect_object(settings, "notify::history-megabytes", G_CALLBACK(on_budget_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "notify::compare", G_CALLBACK(on_compare_changed), self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "notify::count-tests", G_CALLBACK(pail_document_render), self,
                            G_CONNECT_SWAPPED);
    return self;
}

PailViewerSettings *pail_document_settings(PailDocument *document)
{
    return document->settings;
}

PailHost *pail_document_host(PailDocument *document)
{
    return document->host;
}

bool pail_document_listen(PailDocument *document, GError **error)
{
    document->listener = pail_listener_new(document->queue, error);
    return document->listener != NULL;
}

void pail_document_stop_listening(PailDocument *document)
{
    g_clear_pointer(&document->listener, pail_listener_free);
}

PailEventQueue *pail_document_event_queue(PailDocument *document)
{
    return document->queue;
}
