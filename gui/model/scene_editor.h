/* The user's work on a scene's lights, objects and shot: the edits, their undo history, and the file that
 * holds them. */
#pragma once

#include "model/edits.h"

typedef struct PailSceneEditor PailSceneEditor;

typedef enum {
    PAIL_SCENE_EDITOR_CHANGED, /* something differs, but not the picture */
    PAIL_SCENE_EDITOR_EDITED,  /* the picture does, and more may follow at once */
    PAIL_SCENE_EDITOR_SETTLED, /* a gesture has ended */
} PailSceneEditorEvent;

PailSceneEditor *pail_scene_editor_new(void (*notify)(void *user, PailSceneEditorEvent event), void *user);
/* This and the next leave unsaved edits in their autosave. */
void pail_scene_editor_free(PailSceneEditor *editor);
/* Starts on another scene, without notice. */
void pail_scene_editor_reset(PailSceneEditor *editor, const char *scene);

/* ---- With the renderer */

/* Valid until the next change. */
PailRelightRequest pail_scene_editor_request(PailSceneEditor *editor);
void pail_scene_editor_receive(PailSceneEditor *editor, const PailSceneLists *lists);
/* Whether the renderer has told of this scene's lights, or that it has none to edit. */
bool pail_scene_editor_is_known(PailSceneEditor *editor);
/* Whether the renderer holds a frame that can be edited. */
bool pail_scene_editor_is_ready(PailSceneEditor *editor);

/* ---- The lights as they now are; valid until the next change */

PailRig *pail_scene_editor_lights(PailSceneEditor *editor);
const PailEdits *pail_scene_editor_edits(PailSceneEditor *editor);
/* Of the last frame that the renderer held. */
const PailSceneLists *pail_scene_editor_lists(PailSceneEditor *editor);
/* Whether it is muted, or another is solo. */
bool pail_scene_editor_is_dark(PailSceneEditor *editor, const PailLightInfo *light);
/* NULL only if there is no light. */
const PailLightInfo *pail_scene_editor_selected(PailSceneEditor *editor);
void pail_scene_editor_select(PailSceneEditor *editor, const char *handle);

/* Its group, or "". */
const char *pail_scene_editor_group(PailSceneEditor *editor, const PailLightInfo *light);

/* ---- The shot and the objects, likewise */

PailShotInfo pail_scene_editor_shot(PailSceneEditor *editor);
/* As it is without the user's edits; NULL if there is none of that name. */
const PailObjectInfo *pail_scene_editor_object(PailSceneEditor *editor, const char *name);
/* Gives `property` the value that it now has. False if it has none. */
bool pail_scene_editor_read(PailSceneEditor *editor, PailProperty *property);
/* NULL until the renderer has told of it. */
const PailShaderInfo *pail_scene_editor_shader(PailSceneEditor *editor, const char *name);
/* The one object of `list`, which a probe has found, may be one that a procedural made. */
void pail_scene_editor_meet_object(PailSceneEditor *editor, PailObjectList *list);
/* The names that the renderer's list lacks: those that were met so, and those that the edits hide, which no
 * click could find. To be freed. */
GPtrArray *pail_scene_editor_unlisted_objects(PailSceneEditor *editor);
/* NULL if none is. */
const char *pail_scene_editor_selected_object(PailSceneEditor *editor);
/* The subject of its material's sheet: the object itself, or one of its material slots. */
const char *pail_scene_editor_selected_material(PailSceneEditor *editor);
/* A material slot selects its object too. */
void pail_scene_editor_select_object(PailSceneEditor *editor, const char *name);

/* The snapshots and groups in the verbatim part of the file, which cannot be changed. */
const GArray *pail_scene_editor_verbatim_properties(PailSceneEditor *editor);

/* ---- Changing */

/* Takes `edits`, a changed copy of pail_scene_editor_edits(). Changes of the same `subject` in quick
 * succession are one step to undo; with NULL each is its own. */
void pail_scene_editor_commit(PailSceneEditor *editor, PailEdits *edits, const char *subject);
/* The same for a change that no picture shows. */
void pail_scene_editor_annotate(PailSceneEditor *editor, PailEdits *edits);
/* All changes between these are one step. */
void pail_scene_editor_begin_gesture(PailSceneEditor *editor);
void pail_scene_editor_end_gesture(PailSceneEditor *editor);

/* `steps` is -1 for undo and 1 for redo. */
bool pail_scene_editor_can_step(PailSceneEditor *editor, int steps);
void pail_scene_editor_step(PailSceneEditor *editor, int steps);

/* ---- The file of edits */

/* Puts this file in place of all edits, and follows it: what another program changes in it is merged with
 * the user's unsaved changes. */
void pail_scene_editor_follow(PailSceneEditor *editor, const char *path);
/* NULL if there is none. */
const char *pail_scene_editor_followed(PailSceneEditor *editor);
/* Why that file could not be read, or NULL. */
const char *pail_scene_editor_fault(PailSceneEditor *editor);

bool pail_scene_editor_is_unsaved(PailSceneEditor *editor);
/* Where to save without asking, or NULL. */
const char *pail_scene_editor_save_path(PailSceneEditor *editor);
/* Writes all that sets the picture apart from the scene, and follows `path` from then on. But a read-only
 * file belongs to the program that writes it, and goes on being followed. */
bool pail_scene_editor_save(PailSceneEditor *editor, const char *path, GError **error);
/* Gives up the unsaved changes, and their autosave. */
void pail_scene_editor_discard(PailSceneEditor *editor);

/* ---- Autosave */

/* Why unsaved edits cannot be kept, or NULL. */
const char *pail_scene_editor_autosave_fault(PailSceneEditor *editor);
/* Whether a viewer has ended with unsaved edits to this scene. They are offered until this is answered. */
bool pail_scene_editor_can_restore(PailSceneEditor *editor);
void pail_scene_editor_answer_restore(PailSceneEditor *editor, bool restore);
