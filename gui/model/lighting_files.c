/* Follows a file of edits, and saves one. */
#include "model/lighting_private.h"

#include <glib/gi18n.h>
#include <string.h>

#define HEADING "# Lights and camera from Pail's viewer. To render them: pail --edits THIS-FILE SCENE\n"

static void replace(char **holder, char *text)
{
    g_free(*holder);
    *holder = text;
}

/* NULL, with a fault, if it cannot be had. */
static char *read_text(PailEditor *self)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t length;
    if (!g_file_get_contents(self->followed, &text, &length, &error))
        replace(&self->fault, g_strdup(error->message));
    else
        replace(&self->fault, strlen(text) < length ? g_strdup(_("Edits must be plain ASCII RIB")) : NULL);
    return self->fault ? NULL : g_steal_pointer(&text);
}

void pail_editor_read_followed(void *editor)
{
    PailEditor *self = editor;
    g_autofree char *text = read_text(self);
    bool holds_own_edits = g_strcmp0(self->followed, self->saved_path) == 0;
    /* The viewer's own save changes nothing, and taking it in would put the saved edits beyond undo. */
    if (!text || g_strcmp0(text, holds_own_edits ? self->saved_text : self->followed_text) == 0) {
        self->notify(self->user, PAIL_EDITOR_CHANGED);
        return;
    }
    if (holds_own_edits) {
        if (!pail_editor_is_unsaved(self))
            pail_editor_start_afresh(self);
        replace(&self->saved_text, g_strdup(text));
    }
    replace(&self->followed_text, g_steal_pointer(&text));
    self->notify(self->user, PAIL_EDITOR_EDITED);
}

void pail_editor_follow(PailEditor *editor, const char *path)
{
    replace(&editor->followed, g_canonicalize_filename(path, NULL));
    replace(&editor->followed_text, read_text(editor));
    replace(&editor->saved_path, NULL);
    pail_editor_start_afresh(editor);
    pail_watcher_clear(editor->watcher);
    pail_watcher_add(editor->watcher, editor->followed);
    editor->notify(editor->user, PAIL_EDITOR_EDITED);
}

const char *pail_editor_followed(PailEditor *editor)
{
    return editor->followed;
}

const char *pail_editor_fault(PailEditor *editor)
{
    return editor->fault;
}

bool pail_editor_is_unsaved(PailEditor *editor)
{
    const PailEdits *edits = pail_editor_edits(editor);
    return edits != editor->saved && !(pail_edits_are_empty(edits) && pail_edits_are_empty(editor->saved));
}

const char *pail_editor_saved_path(PailEditor *editor)
{
    return editor->saved_path;
}

/* The lights and camera of the followed file are written anew, so that saving day after day does not pile up
 * blocks. The viewer knows nothing of surfaces, so a file that edits them is kept whole. */
static char *compose(PailEditor *self, const float *camera)
{
    const PailLightLists *lists = &self->lists;
    bool keeps_file = self->followed_text && strstr(self->followed_text, "\"surface\"");
    g_autoptr(PailEdits) edits = pail_edits_new(pail_editor_edits(self));
    if (!keeps_file && !edits->has_camera && camera && self->followed_text &&
        strstr(self->followed_text, "\"camera\"")) {
        edits->has_camera = !pail_floats_equal(camera, lists->scene_camera, 16);
        memcpy(edits->world_to_camera, camera, sizeof edits->world_to_camera);
    }
    GString *text = g_string_new(keeps_file ? self->followed_text : HEADING);
    pail_edits_write(text, edits, lists->base, keeps_file ? lists->base : lists->scene);
    return g_string_free(text, FALSE);
}

bool pail_editor_save(PailEditor *editor, const char *path, const float *camera, GError **error)
{
    g_autofree char *text = compose(editor, camera);
    if (!g_file_set_contents(path, text, -1, error))
        return false;
    replace(&editor->saved_path, g_canonicalize_filename(path, NULL));
    replace(&editor->saved_text, g_steal_pointer(&text));
    pail_edits_set(&editor->saved, (PailEdits *)pail_editor_edits(editor));
    editor->notify(editor->user, PAIL_EDITOR_CHANGED);
    return true;
}
