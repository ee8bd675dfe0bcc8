/* The user's work on a scene's lights and camera: the edits, their undo history, and the files that hold
 * them. */
#pragma once

#include "model/relighter.h"

typedef struct PailEditor PailEditor;

typedef enum {
    PAIL_EDITOR_CHANGED, /* something differs, but not the picture */
    PAIL_EDITOR_EDITED,  /* the picture does, and more may follow at once */
    PAIL_EDITOR_SETTLED, /* a gesture has ended */
} PailEditorEvent;

PailEditor *pail_editor_new(void (*notify)(void *user, PailEditorEvent event), void *user);
void pail_editor_free(PailEditor *editor);
/* For another scene: forgets everything, without notice. */
void pail_editor_reset(PailEditor *editor);

/* ---- With the renderer */

/* Valid until the next change. */
PailRelightRequest pail_editor_request(PailEditor *editor);
void pail_editor_receive(PailEditor *editor, const PailLightLists *lists);
/* Whether the renderer has told of this scene's lights, or that it has none to edit. */
bool pail_editor_is_known(PailEditor *editor);
/* Whether the renderer holds a frame that can be edited. */
bool pail_editor_is_ready(PailEditor *editor);

/* ---- The lights as they now are; valid until the next change */

/* Without the deleted ones. */
const PailRig *pail_editor_lights(PailEditor *editor);
const PailEdits *pail_editor_edits(PailEditor *editor);
/* As the scene has them. */
const PailRig *pail_editor_scene_lights(PailEditor *editor);
/* NULL only if there is no light. */
const PailLightInfo *pail_editor_selected(PailEditor *editor);
void pail_editor_select(PailEditor *editor, const char *handle);

/* ---- Changing */

/* Takes `edits`, a changed copy of pail_editor_edits(). Changes of the same `subject` in quick succession
 * are one step to undo; with NULL each is its own. */
void pail_editor_commit(PailEditor *editor, PailEdits *edits, const char *subject);
/* All changes between these are one step. */
void pail_editor_begin_gesture(PailEditor *editor);
void pail_editor_end_gesture(PailEditor *editor);

/* `steps` is -1 for undo and 1 for redo. */
bool pail_editor_can_step(PailEditor *editor, int steps);
void pail_editor_step(PailEditor *editor, int steps);

/* ---- Files */

/* Puts this file of edits under the user's own, and follows it as it changes. */
void pail_editor_follow(PailEditor *editor, const char *path);
/* NULL if there is none. */
const char *pail_editor_followed(PailEditor *editor);
/* Why that file could not be read, or NULL. */
const char *pail_editor_fault(PailEditor *editor);

bool pail_editor_is_unsaved(PailEditor *editor);
/* Where it was last saved, or NULL. */
const char *pail_editor_saved_path(PailEditor *editor);
/* Writes all that sets the picture apart from the scene, the followed file's part too. `camera` is the
 * picture's, or NULL. */
bool pail_editor_save(PailEditor *editor, const char *path, const float *camera, GError **error);
