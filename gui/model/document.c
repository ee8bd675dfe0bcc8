/* The main thread's side of a render: opens a scene, starts its runs and keeps their pictures. */
#include "model/document_private.h"

#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "base/assert.h"
#include "model/edits_rib.h"

G_DEFINE_FINAL_TYPE(PailDocument, pail_document, G_TYPE_OBJECT)

static guint changed_signal, damaged_signal;

void pail_document_emit_changed(PailDocument *document)
{
    g_clear_handle_id(&document->change_timer, g_source_remove);
    g_signal_emit(document, changed_signal, 0);
}

void pail_document_emit_damaged(PailDocument *document, const PailArea *area)
{
    g_signal_emit(document, damaged_signal, 0, area);
}

bool pail_document_is_piped(const PailDocument *self)
{
    return self->piped_scene && g_strcmp0(self->scene, self->piped_scene) == 0;
}

void pail_document_trim_history(PailDocument *document)
{
    size_t megabytes = pail_settings_options(document->settings)->history_megabytes;
    pail_history_trim(&document->history, megabytes * 1000 * 1000);
}

/* ---- Rendering */

void pail_document_open(PailDocument *document, const char *path, const char *edits)
{
    char *scene = g_canonicalize_filename(path, NULL);
    if (g_strcmp0(scene, document->scene) != 0) {
        document->permission = PAIL_PERMISSION_UNASKED;
        document->visible = (PailVisiblePoints){0};
        pail_scene_editor_reset(document->editor, scene);
        g_object_set(document->settings, "viewpoint", PAIL_VIEWPOINT_CAMERA, NULL);
    }
    if (edits)
        pail_scene_editor_follow(document->editor, edits);
    g_free(document->scene);
    document->scene = scene;

    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA1, scene, -1);
    g_free(document->output_folder);
    document->output_folder = g_build_filename(g_get_user_cache_dir(), "pail", "passes", key, NULL);

    document->has_selection = false;
    document->focus = (PailArea){0};
    pail_watcher_clear(document->watcher);
    pail_watcher_add(document->watcher, scene);
    g_hash_table_add(document->sources, g_strdup(scene));
    if (!pail_document_is_piped(document))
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
        g_autofree char *folder = g_filename_display_name(g_get_tmp_dir());
        g_prefix_error(error, _("Cannot keep the scene in %s: "), folder);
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
    return pail_document_is_piped(document) ? g_strdup(_("Piped Scene"))
                                            : g_filename_display_basename(document->scene);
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

PailSceneSource *pail_document_scene_source(PailDocument *document)
{
    PailRelightRequest request = pail_scene_editor_request(document->editor);
    g_autofree char *rib = pail_edits_to_rib(request.edits, pail_scene_editor_lights(document->editor));
    /* A file that is opened anew has a position of its own. */
    g_autofree char *piped = g_strdup_printf("/proc/self/fd/%d", document->piped_fd);
    PailSceneSource source = {
        .scene = g_strdup(document->scene),
        .input_fd = pail_document_is_piped(document) ? g_open(piped, O_RDONLY | O_CLOEXEC, 0) : -1,
        .output_folder = g_build_filename(document->output_folder, "export", NULL),
        .allow_programs = document->permission == PAIL_PERMISSION_GIVEN,
        .edits_name = g_strdup(request.name),
        .edits = g_strconcat(request.verbatim, rib, NULL),
        .shot = pail_scene_editor_shot(document->editor),
    };
    return g_memdup2(&source, sizeof source);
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
    pail_document_drop_details(document);
    pail_document_drop_edit(document);
    g_clear_pointer(&document->crash, g_free);
    pail_message_log_reset(&document->messages);
    pail_document_report_edits_fault(document);

    PailViewPicture *shown = document->history.shown;
    bool shows_scene = shown && g_strcmp0(shown->scene, document->scene) == 0;
    PailRunRequest request = {
        .scene = document->scene,
        .input_fd = pail_document_is_piped(document) ? document->piped_fd : -1,
        .output_folder = document->output_folder,
        .crop = document->crop,
        .focus = document->focus,
        .allow_programs = document->permission == PAIL_PERMISSION_GIVEN,
        .counts_tests = pail_settings_options(document->settings)->count_tests,
        .relight = pail_document_request(document),
        .backdrop = shows_scene ? shown : pail_history_latest(&document->history, document->scene, false),
    };
    if (request.backdrop)
        request.backdrop->is_transient = false;
    document->run = pail_render_thread_run(document->render_thread, &request);
    document->rendering = true;
    pail_document_emit_damaged(document, NULL);
    pail_document_emit_changed(document);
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

const char *pail_document_crash(PailDocument *document)
{
    return document->crash;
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
    pail_document_inspect_selection(self);
    pail_document_emit_damaged(self, NULL);
    pail_document_emit_changed(self);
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

static void on_files_changed(void *data)
{
    PailDocument *self = data;
    if (pail_settings_options(self->settings)->watch_files)
        pail_document_render(self);
}

static void on_budget_changed(PailDocument *self)
{
    pail_document_trim_history(self);
    pail_document_emit_changed(self);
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
    pail_document_drop_edit(self);
    pail_scene_editor_free(self->editor);
    pail_render_thread_free(self->render_thread);
    pail_event_queue_free(self->queue);
    pail_watcher_free(self->watcher);
    pail_document_drop_details(self);
    pail_highlight_choose(&self->highlight, NULL);
    pail_picture_set(&self->live, NULL);
    pail_history_clear(&self->history);
    pail_message_log_clear(&self->messages);
    pail_host_free(self->host);
    g_object_unref(self->settings);
    g_free(self->scene);
    g_free(self->crash);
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
    self->queue = pail_event_queue_new(pail_document_receive_event, pail_document_after_batch, self);
    self->render_thread = pail_render_thread_new(self->host, self->queue);
    self->watcher = pail_watcher_new(on_files_changed, self);
    self->editor = pail_scene_editor_new(pail_document_on_editor_event, self);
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
    g_signal_connect_object(settings, "notify", G_CALLBACK(pail_document_on_preview_changed), self,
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
