/* A draft of each edit at once, and the exact picture when the edits come to rest. */
#include "model/document_private.h"

#include <glib/gi18n.h>

#include "host/guard.h"
#include "model/shot_commands.h"
#include "model/work_view.h"

enum { REST_MILLISECONDS = 180 };

const PailVisiblePoints *pail_document_visible_points(PailDocument *document)
{
    const PailViewPicture *live = document->live;
    if (live && !live->frame->depth_only && live->preview.viewpoint == PAIL_VIEWPOINT_CAMERA)
        pail_visible_points_gather(&document->visible, live);
    return &document->visible;
}

/* The view from above stays put while lights are dragged about in it. */
static PailWorkView wanted_preview(PailDocument *self)
{
    const PailViewOptions *options = pail_settings_options(self->settings);
    PailWorkView preview = {0};
    if (options->viewpoint == PAIL_VIEWPOINT_TOP && self->preview.viewpoint == PAIL_VIEWPOINT_TOP)
        preview = self->preview;
    else if (options->viewpoint != PAIL_VIEWPOINT_CAMERA &&
             pail_document_visible_points(self)->view_height > 0)
        (options->viewpoint == PAIL_VIEWPOINT_TOP
             ? pail_work_view_look_down
             : pail_work_view_look_through_light)(&preview, self->editor, &self->visible);
    preview.size_halvings = options->preview_size;
    preview.quality_steps = options->preview_quality;
    return preview;
}

PailRelightRequest pail_document_request(PailDocument *document)
{
    PailRelightRequest request = pail_scene_editor_request(document->editor);
    request.preview = document->preview = wanted_preview(document);
    return request;
}

void pail_document_view_matrix(PailDocument *document, float world_to_camera[16])
{
    PailShotInfo shot = pail_scene_editor_shot(document->editor);
    bool is_shot = document->preview.viewpoint == PAIL_VIEWPOINT_CAMERA;
    memcpy(world_to_camera, is_shot ? shot.world_to_camera : document->preview.world_to_camera,
           sizeof(float[16]));
}

static void send_edit(PailDocument *self, bool draft)
{
    PailRelightRequest request = pail_document_request(self);
    self->edit = pail_render_thread_edit(self->render_thread, &request, draft);
}

static void settle(void *data)
{
    PailDocument *self = data;
    self->rest_timer = 0;
    send_edit(self, false);
}

void pail_document_report_edits_fault(PailDocument *document)
{
    const char *fault = pail_scene_editor_fault(document->editor);
    pail_message_log_forget_file(&document->messages, "");
    if (fault)
        pail_message_log_add(&document->messages, &(PailDiagnostic){PAIL_SEVERITY_ERROR, "", 0, fault});
    fault = pail_scene_editor_autosave_fault(document->editor);
    if (fault)
        pail_message_log_add(&document->messages, &(PailDiagnostic){PAIL_SEVERITY_WARNING, "", 0, fault});
}

void pail_document_on_editor_event(void *document, PailSceneEditorEvent event)
{
    PailDocument *self = document;
    if (event == PAIL_SCENE_EDITOR_EDITED && self->crash) {
        pail_document_render(self);
    } else if (event == PAIL_SCENE_EDITOR_EDITED && self->run) {
        g_clear_handle_id(&self->rest_timer, g_source_remove);
        self->rest_timer = g_timeout_add_once(REST_MILLISECONDS, settle, self);
        send_edit(self, true);
    } else if (event == PAIL_SCENE_EDITOR_SETTLED && self->rest_timer) {
        g_source_remove(self->rest_timer);
        settle(self);
    } else if (event == PAIL_SCENE_EDITOR_CHANGED) {
        pail_document_on_preview_changed(self);
    }
    const PailLightInfo *selected = pail_scene_editor_selected(self->editor);
    if (selected && selected->handle != self->probed_light)
        pail_document_probe_light(self);
    pail_document_report_edits_fault(self);
    pail_document_emit_changed(self);
}

void pail_document_on_preview_changed(PailDocument *document)
{
    PailWorkView wanted = wanted_preview(document);
    if (pail_work_view_equal(&wanted, &document->preview) || !document->run ||
        (pail_scene_editor_is_known(document->editor) && !pail_scene_editor_is_ready(document->editor)))
        return;
    pail_document_on_editor_event(document, PAIL_SCENE_EDITOR_EDITED);
    pail_document_on_editor_event(document, PAIL_SCENE_EDITOR_SETTLED);
}

void pail_document_drop_edit(PailDocument *document)
{
    g_clear_handle_id(&document->rest_timer, g_source_remove);
    document->edit = 0;
    document->wants_reference = false;
}

void pail_document_end_edit(PailDocument *document, guint command)
{
    if (command != document->edit)
        return;
    document->edit = 0;
    pail_document_keep_snapshot_picture(document);
}

PailSceneEditor *pail_document_editor(PailDocument *document)
{
    return document->editor;
}

const PailViewPicture *pail_document_edited_picture(PailDocument *document)
{
    return pail_scene_editor_is_ready(document->editor) ? document->live : NULL;
}

bool pail_document_is_relighting(PailDocument *document)
{
    return document->edit || document->rest_timer;
}

/* ---- Snapshots */

/* Whenever the exact picture is a snapshot's, it is kept as that one's. */
void pail_document_keep_snapshot_picture(PailDocument *document)
{
    PailViewPicture *live = document->live;
    if (!live || pail_document_is_relighting(document) || !pail_picture_is_exact(live) ||
        live->preview.viewpoint != PAIL_VIEWPOINT_CAMERA ||
        !g_ptr_array_find(document->history.pictures, live, NULL))
        return;
    g_autoptr(GPtrArray) names = pail_snapshots_list(document->editor);
    for (guint i = 0; i < names->len; i++) {
        if (!pail_snapshot_is_current(document->editor, names->pdata[i]) ||
            (pail_document_snapshot_picture(document, names->pdata[i]) && !document->wants_reference))
            continue;
        live->rig = pail_snapshot_rig(document->editor, names->pdata[i]);
        live->is_transient = false;
    }
    bool becomes_reference = document->wants_reference && live->rig;
    document->wants_reference = false;
    if (becomes_reference)
        pail_document_set_reference(document, live);
}

const char *pail_document_take_snapshot(PailDocument *document)
{
    const char *name = pail_command_take_snapshot(document->editor, _("Snapshot"));
    document->wants_reference = true;
    pail_document_keep_snapshot_picture(document);
    return name;
}

PailViewPicture *pail_document_snapshot_picture(PailDocument *document, const char *name)
{
    const char *rig = pail_snapshot_rig(document->editor, name);
    const GPtrArray *pictures = document->history.pictures;
    for (guint i = pictures->len; rig && i-- > 0;) {
        PailViewPicture *picture = pictures->pdata[i];
        if (picture->rig == rig && g_strcmp0(picture->scene, document->scene) == 0)
            return picture;
    }
    return NULL;
}

/* ---- The file of edits */

bool pail_document_save_edits(PailDocument *document, const char *path, GError **error)
{
    g_autoptr(PailGuard) guard = pail_guard_new(NULL, false);
    g_auto(GStrv) sources = pail_document_sources(document);
    for (char **source = sources; *source; source++)
        pail_guard_note_read(guard, *source);
    return pail_guard_allows(guard, &(PailTarget){.name = path}, error) &&
           pail_scene_editor_save(document->editor, path, error);
}

/* Less its extension, or less all from its first dot. */
static char *edits_path_for(const PailDocument *self, bool from_first_dot)
{
    g_autofree char *folder = g_path_get_dirname(self->scene);
    g_autofree char *stem =
        pail_document_is_piped(self) ? g_strdup("piped") : g_path_get_basename(self->scene);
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
