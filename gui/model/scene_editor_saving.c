/* The file of edits that is followed, saving, and the autosave. */
#include "model/scene_editor_private.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <string.h>

#include "model/edits_rib.h"

#define HEADING "# Edits from Pail's viewer. To render them: pail --edits THIS-FILE SCENE\n"

enum { AUTOSAVE_MILLISECONDS = 150 };

static void replace(char **holder, char *text)
{
    g_free(*holder);
    *holder = text;
}

/* ---- Keeping up with the step in force */

static bool write_autosave(PailSceneEditor *self)
{
    g_clear_handle_id(&self->autosave_timer, g_source_remove);
    g_autofree char *rib = pail_edits_to_rib(pail_undo_stack_current(&self->undo), NULL);
    g_autoptr(GError) error = NULL;
    PailAutosaveState state = {self->file.path ? self->file.path : "", self->file.text, rib};
    bool written = pail_autosave_write(self->autosave, &state, &error);
    replace(&self->autosave_fault,
            written ? NULL
                    : g_strdup_printf(_("Unsaved edits would not survive a crash: %s"), error->message));
    return written;
}

static void on_autosave_due(void *editor)
{
    PailSceneEditor *self = editor;
    if (!write_autosave(self))
        self->notify(self->user, PAIL_SCENE_EDITOR_CHANGED);
}

/* The autosave waits for a pause, since writing it waits for the disk. */
void pail_scene_editor_update_unsaved(PailSceneEditor *self)
{
    g_autofree char *rib = pail_edits_to_rib(pail_undo_stack_current(&self->undo), NULL);
    self->is_unsaved = !g_str_equal(rib, self->saved_rib);
    g_clear_handle_id(&self->autosave_timer, g_source_remove);
    if (self->is_unsaved) {
        self->autosave_timer = g_timeout_add_once(AUTOSAVE_MILLISECONDS, on_autosave_due, self);
    } else {
        pail_autosave_remove(self->autosave);
        replace(&self->autosave_fault, NULL);
    }
}

/* ---- The followed file */

void pail_scene_editor_reread_file(void *editor)
{
    PailSceneEditor *self = editor;
    g_autofree char *text = pail_edits_file_read(&self->file);
    if (!text || g_str_equal(text, self->file.text)) {
        self->notify(self->user, PAIL_SCENE_EDITOR_CHANGED);
        return;
    }
    g_autoptr(PailEdits) ancestor = pail_edits_ref(self->file.edits);
    g_autofree char *old_blocks = g_strdup(self->file.text + strlen(self->file.verbatim));
    pail_edits_file_set_text(&self->file, text);
    g_autofree char *old_rib = pail_edits_to_rib(ancestor, NULL);
    g_autofree char *new_rib = pail_edits_to_rib(self->file.edits, NULL);
    if (!g_str_equal(old_rib, new_rib))
        pail_undo_stack_merge(&self->undo, ancestor, self->file.edits, &self->lists);
    /* Text after the viewer's blocks makes them verbatim. The renderer will list the result, but a save may
     * come first. */
    if (self->lists.base && *old_blocks && strstr(self->file.verbatim, old_blocks)) {
        g_autoptr(PailRig) base = pail_edits_apply(ancestor, self->lists.base, self->lists.listed);
        pail_rig_set(&self->lists.base, base);
        self->lists.shot = pail_edits_shot(ancestor, &self->lists.shot);
    }
    if (!self->copy_path)
        replace(&self->saved_rib, g_steal_pointer(&new_rib));
    pail_scene_editor_announce_edit(self, false);
}

/* `path` may be NULL. */
static void set_file(PailSceneEditor *self, const char *path, const char *text)
{
    replace(&self->file.path, path ? g_canonicalize_filename(path, NULL) : NULL);
    replace(&self->file.fault, NULL);
    pail_edits_file_set_text(&self->file, text);
    replace(&self->saved_rib, pail_edits_to_rib(self->file.edits, NULL));
    replace(&self->copy_path, NULL);
    replace(&self->copy_text, NULL);
    pail_watcher_clear(self->watcher);
    if (self->file.path)
        pail_watcher_add(self->watcher, self->file.path);
}

void pail_scene_editor_follow(PailSceneEditor *editor, const char *path)
{
    set_file(editor, path, "");
    g_autofree char *text = pail_edits_file_read(&editor->file);
    if (text)
        set_file(editor, path, text);
    pail_undo_stack_reset(&editor->undo, editor->file.edits);
    pail_scene_editor_announce_edit(editor, false);
}

const char *pail_scene_editor_followed(PailSceneEditor *editor)
{
    return editor->file.path;
}

const char *pail_scene_editor_fault(PailSceneEditor *editor)
{
    return editor->file.fault;
}

/* ---- Saving */

bool pail_scene_editor_is_unsaved(PailSceneEditor *editor)
{
    return editor->is_unsaved;
}

const char *pail_scene_editor_save_path(PailSceneEditor *editor)
{
    if (editor->file.path && !pail_path_is_read_only(editor->file.path))
        return editor->file.path;
    /* Nothing merges what another program has done to the copy. */
    g_autofree char *text = NULL;
    bool is_intact = editor->copy_path && g_file_get_contents(editor->copy_path, &text, NULL, NULL) &&
                     g_str_equal(text, editor->copy_text);
    return is_intact ? editor->copy_path : NULL;
}

bool pail_scene_editor_save(PailSceneEditor *editor, const char *path, GError **error)
{
    const PailEditsFile *file = &editor->file;
    /* The watcher may not have heard of a change yet. */
    if (file->path)
        pail_scene_editor_reread_file(editor);
    if (file->fault && pail_edits_file_is_at(file, path)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, file->fault);
        return false;
    }
    g_autofree char *rib = pail_edits_to_rib(pail_undo_stack_current(&editor->undo), editor->lights);
    g_autofree char *text = g_strconcat(*file->text ? file->verbatim : HEADING, rib, NULL);
    if (!pail_path_write_text(path, text, error))
        return false;

    if (file->path && pail_path_is_read_only(file->path)) {
        replace(&editor->copy_path, g_canonicalize_filename(path, NULL));
        replace(&editor->copy_text, g_steal_pointer(&text));
        replace(&editor->saved_rib, pail_edits_to_rib(pail_undo_stack_current(&editor->undo), NULL));
    } else {
        set_file(editor, path, text);
    }
    pail_undo_stack_end_step(&editor->undo);
    pail_scene_editor_update_unsaved(editor);
    editor->notify(editor->user, PAIL_SCENE_EDITOR_CHANGED);
    return true;
}

void pail_scene_editor_discard(PailSceneEditor *editor)
{
    pail_undo_stack_reset(&editor->undo, editor->file.edits);
    replace(&editor->saved_rib, pail_edits_to_rib(pail_undo_stack_current(&editor->undo), NULL));
    pail_scene_editor_announce_edit(editor, true);
}

/* ---- Autosave */

const char *pail_scene_editor_autosave_fault(PailSceneEditor *editor)
{
    return editor->autosave_fault;
}

bool pail_scene_editor_can_restore(PailSceneEditor *editor)
{
    return editor->orphan != NULL;
}

/* Goes back to the moment of the autosave, and then takes in what has happened to the file since. */
static void restore_state(PailSceneEditor *self, PailAutosaveState state)
{
    size_t skipped;
    if (*state.path) {
        set_file(self, state.path, state.file_text);
        pail_undo_stack_reset(&self->undo, self->file.edits);
    }
    g_autoptr(PailEdits) none = pail_edits_new(NULL), edits = pail_edits_from_rib(state.edits, &skipped);
    /* Edits that were made without a file go on top of the one that is open now. */
    pail_scene_editor_commit(
        self,
        *state.path ? pail_edits_ref(edits)
                    : pail_edits_merge(none, edits, pail_undo_stack_current(&self->undo), &self->lists),
        NULL);
    if (self->file.path)
        pail_scene_editor_reread_file(self);
}

void pail_scene_editor_answer_restore(PailSceneEditor *editor, bool restore)
{
    pail_assert(editor->orphan);
    if (restore)
        restore_state(editor, pail_autosave_state(editor->orphan));
    if (!restore || !editor->is_unsaved || write_autosave(editor))
        pail_autosave_remove(editor->orphan);
    g_clear_pointer(&editor->orphan, pail_autosave_free);
}

void pail_scene_editor_close_files(PailSceneEditor *self)
{
    if (self->autosave_timer)
        write_autosave(self);
    g_clear_pointer(&self->autosave, pail_autosave_free);
    g_clear_pointer(&self->orphan, pail_autosave_free);
    replace(&self->autosave_fault, NULL);
    self->is_unsaved = false;
    set_file(self, NULL, "");
    pail_undo_stack_reset(&self->undo, self->file.edits);
}
