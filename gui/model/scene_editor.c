/* Takes changes from the user and lists from the renderer, and keeps the lights in step with both. */
#include "model/scene_editor_private.h"

enum { FOLLOW_MILLISECONDS = 20 };

static void update_lights(PailSceneEditor *self)
{
    g_autoptr(PailRig) rig =
        pail_edits_apply(pail_undo_stack_current(&self->undo), self->lists.base, self->lists.listed);
    for (int i = pail_rig_count(rig); i-- > 0;) {
        const PailLightInfo *light = pail_rig_light(rig, i);
        if (light->muted && g_hash_table_contains(self->file.deleted, light->handle))
            g_array_remove_index(rig->lights, i);
    }
    pail_rig_set(&self->lights, rig);
}

void pail_scene_editor_announce_edit(PailSceneEditor *self, bool settled)
{
    update_lights(self);
    pail_scene_editor_update_unsaved(self);
    self->notify(self->user, PAIL_SCENE_EDITOR_EDITED);
    if (settled)
        self->notify(self->user, PAIL_SCENE_EDITOR_SETTLED);
}

/* ---- Life cycle */

static void leave_scene(PailSceneEditor *self)
{
    pail_scene_editor_close_files(self);
    pail_scene_lists_clear(&self->lists);
    self->is_known = self->is_ready = false;
    self->selected = self->selected_object = NULL;
    g_ptr_array_set_size(self->met_objects, 0);
    update_lights(self);
}

void pail_scene_editor_reset(PailSceneEditor *editor, const char *scene)
{
    leave_scene(editor);
    editor->autosave = pail_autosave_new(scene);
    editor->orphan = pail_autosave_adopt(scene);
}

PailSceneEditor *pail_scene_editor_new(void (*notify)(void *user, PailSceneEditorEvent event), void *user)
{
    PailSceneEditor *self = g_new0(PailSceneEditor, 1);
    self->notify = notify;
    self->user = user;
    self->met_objects = g_ptr_array_new_with_free_func((GDestroyNotify)pail_object_list_unref);
    self->watcher = pail_watcher_new(pail_scene_editor_reread_file, self);
    pail_watcher_hurry(self->watcher, FOLLOW_MILLISECONDS);
    leave_scene(self);
    return self;
}

void pail_scene_editor_free(PailSceneEditor *editor)
{
    leave_scene(editor);
    pail_watcher_free(editor->watcher);
    pail_edits_file_clear(&editor->file);
    g_ptr_array_unref(editor->met_objects);
    g_free(editor->saved_rib);
    pail_rig_unref(editor->lights);
    pail_undo_stack_clear(&editor->undo);
    g_free(editor);
}

/* ---- With the renderer */

PailRelightRequest pail_scene_editor_request(PailSceneEditor *editor)
{
    return (PailRelightRequest){editor->file.path ? editor->file.path : "edits", editor->file.verbatim,
                                .edits = pail_undo_stack_current(&editor->undo)};
}

void pail_scene_editor_receive(PailSceneEditor *editor, const PailSceneLists *lists)
{
    editor->is_known = true;
    editor->is_ready = lists->scene != NULL;
    if (editor->is_ready)
        pail_scene_lists_copy(&editor->lists, lists);
    update_lights(editor);
}

bool pail_scene_editor_is_known(PailSceneEditor *editor)
{
    return editor->is_known;
}

bool pail_scene_editor_is_ready(PailSceneEditor *editor)
{
    return editor->is_ready;
}

/* ---- Changing */

void pail_scene_editor_commit(PailSceneEditor *editor, PailEdits *edits, const char *subject)
{
    pail_assert(editor->autosave);
    pail_undo_stack_push(&editor->undo, edits, subject);
    pail_scene_editor_announce_edit(editor, !subject);
}

void pail_scene_editor_annotate(PailSceneEditor *editor, PailEdits *edits)
{
    pail_assert(editor->autosave);
    pail_undo_stack_push(&editor->undo, edits, NULL);
    update_lights(editor);
    pail_scene_editor_update_unsaved(editor);
    editor->notify(editor->user, PAIL_SCENE_EDITOR_CHANGED);
}

void pail_scene_editor_begin_gesture(PailSceneEditor *editor)
{
    editor->undo.in_gesture = true;
    pail_undo_stack_end_step(&editor->undo);
}

void pail_scene_editor_end_gesture(PailSceneEditor *editor)
{
    editor->undo.in_gesture = false;
    pail_undo_stack_end_step(&editor->undo);
    editor->notify(editor->user, PAIL_SCENE_EDITOR_SETTLED);
}

bool pail_scene_editor_can_step(PailSceneEditor *editor, int steps)
{
    return pail_undo_stack_can_step(&editor->undo, steps);
}

void pail_scene_editor_step(PailSceneEditor *editor, int steps)
{
    if (!pail_scene_editor_can_step(editor, steps))
        return;
    pail_undo_stack_step(&editor->undo, steps);
    pail_scene_editor_announce_edit(editor, true);
}
