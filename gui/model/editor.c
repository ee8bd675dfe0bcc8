/* Each step to undo is a whole PailEdits, which is small. */
#include "model/lighting_private.h"

enum { MOST_STEPS = 500, JOIN_MICROSECONDS = 800000, FOLLOW_MILLISECONDS = 20 };

static PailEdits *current(const PailEditor *self)
{
    return self->steps->pdata[self->step];
}

static void update_lights(PailEditor *self)
{
    g_autoptr(PailRig) rig = pail_edits_apply(current(self), self->lists.base, self->lists.listed);
    for (int i = pail_rig_count(rig); i-- > 0;)
        if (pail_edits_flags(current(self), pail_rig_light(rig, i)->handle) & PAIL_CHANGE_DELETED)
            g_array_remove_index(rig->lights, i);
    pail_rig_set(&self->lights, rig);
}

void pail_editor_start_afresh(PailEditor *editor)
{
    g_ptr_array_set_size(editor->steps, 0);
    g_ptr_array_add(editor->steps, pail_edits_new(NULL));
    editor->step = 0;
    g_clear_pointer(&editor->subject, g_free);
    pail_edits_set(&editor->saved, current(editor));
    update_lights(editor);
}

void pail_editor_reset(PailEditor *editor)
{
    char **texts[] = {&editor->followed, &editor->followed_text, &editor->fault, &editor->saved_path,
                      &editor->saved_text};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_clear_pointer(texts[i], g_free);
    pail_watcher_clear(editor->watcher);
    pail_light_lists_clear(&editor->lists);
    editor->is_known = editor->is_ready = false;
    editor->selected = NULL;
    pail_editor_start_afresh(editor);
}

PailEditor *pail_editor_new(void (*notify)(void *user, PailEditorEvent event), void *user)
{
    PailEditor *self = g_new0(PailEditor, 1);
    self->notify = notify;
    self->user = user;
    self->steps = g_ptr_array_new_with_free_func((GDestroyNotify)pail_edits_unref);
    self->watcher = pail_watcher_new(pail_editor_read_followed, self);
    pail_watcher_hurry(self->watcher, FOLLOW_MILLISECONDS);
    pail_editor_reset(self);
    return self;
}

void pail_editor_free(PailEditor *editor)
{
    pail_editor_reset(editor);
    pail_watcher_free(editor->watcher);
    pail_edits_unref(editor->saved);
    pail_rig_unref(editor->lights);
    g_ptr_array_unref(editor->steps);
    g_free(editor);
}

/* ---- With the renderer */

PailRelightRequest pail_editor_request(PailEditor *editor)
{
    return (PailRelightRequest){editor->followed ? editor->followed : "edits",
                                editor->followed_text ? editor->followed_text : "", current(editor)};
}

void pail_editor_receive(PailEditor *editor, const PailLightLists *lists)
{
    editor->is_known = true;
    editor->is_ready = lists->scene != NULL;
    if (editor->is_ready)
        pail_light_lists_copy(&editor->lists, lists);
    update_lights(editor);
}

bool pail_editor_is_known(PailEditor *editor)
{
    return editor->is_known;
}

bool pail_editor_is_ready(PailEditor *editor)
{
    return editor->is_ready;
}

/* ---- The lights */

const PailRig *pail_editor_lights(PailEditor *editor)
{
    return editor->lights;
}

const PailEdits *pail_editor_edits(PailEditor *editor)
{
    return current(editor);
}

const PailRig *pail_editor_scene_lights(PailEditor *editor)
{
    return editor->lists.scene;
}

const PailLightInfo *pail_editor_selected(PailEditor *editor)
{
    const PailLightInfo *light = pail_rig_find(editor->lights, editor->selected);
    /* Scenes often begin with an ambient light, which has no handle to drag. */
    for (int i = 0; !light && i < pail_rig_count(editor->lights); i++)
        if (pail_rig_light(editor->lights, i)->has_source)
            light = pail_rig_light(editor->lights, i);
    return light || pail_rig_count(editor->lights) == 0 ? light : pail_rig_light(editor->lights, 0);
}

void pail_editor_select(PailEditor *editor, const char *handle)
{
    editor->selected = g_intern_string(handle);
    editor->notify(editor->user, PAIL_EDITOR_CHANGED);
}

/* ---- Changing */

static bool joins_last_step(const PailEditor *self, const char *subject)
{
    return subject && g_strcmp0(subject, self->subject) == 0 && current(self) != self->saved &&
           (self->in_gesture || g_get_monotonic_time() - self->changed_at < JOIN_MICROSECONDS);
}

void pail_editor_commit(PailEditor *editor, PailEdits *edits, const char *subject)
{
    g_ptr_array_set_size(editor->steps, (int)editor->step + !joins_last_step(editor, subject));
    g_ptr_array_add(editor->steps, edits);
    if (editor->steps->len > MOST_STEPS)
        g_ptr_array_remove_index(editor->steps, 0);
    editor->step = editor->steps->len - 1;
    g_free(editor->subject);
    editor->subject = g_strdup(subject);
    editor->changed_at = g_get_monotonic_time();
    update_lights(editor);
    editor->notify(editor->user, PAIL_EDITOR_EDITED);
    if (!subject)
        editor->notify(editor->user, PAIL_EDITOR_SETTLED);
}

void pail_editor_begin_gesture(PailEditor *editor)
{
    editor->in_gesture = true;
    g_clear_pointer(&editor->subject, g_free);
}

void pail_editor_end_gesture(PailEditor *editor)
{
    editor->in_gesture = false;
    g_clear_pointer(&editor->subject, g_free);
    editor->notify(editor->user, PAIL_EDITOR_SETTLED);
}

bool pail_editor_can_step(PailEditor *editor, int steps)
{
    return editor->step + steps < editor->steps->len;
}

void pail_editor_step(PailEditor *editor, int steps)
{
    if (!pail_editor_can_step(editor, steps))
        return;
    editor->step += steps;
    g_clear_pointer(&editor->subject, g_free);
    update_lights(editor);
    editor->notify(editor->user, PAIL_EDITOR_EDITED);
    editor->notify(editor->user, PAIL_EDITOR_SETTLED);
}
