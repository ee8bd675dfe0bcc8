/* The user's work on a scene's lights, objects and shot: the edits, their undo history, and the file that
 * holds them. */
#pragma once

#include "model/edits.h"

typedef struct PailLightEditor PailLightEditor;

typedef enum {
    PAIL_LIGHT_EDITOR_CHANGED, /* something differs, but not the picture */
    PAIL_LIGHT_EDITOR_EDITED,  /* the picture does, and more may follow at once */
    PAIL_LIGHT_EDITOR_SETTLED, /* a gesture has ended */
} PailLightEditorEvent;

PailLightEditor *pail_light_editor_new(void (*notify)(void *user, PailLightEditorEvent event), void *user);
/* This and the next leave unsaved edits in their autosave. */
void pail_light_editor_free(PailLightEditor *editor);
/* Starts on another scene, without notice. */
void pail_light_editor_reset(PailLightEditor *editor, const char *scene);

/* ---- With the renderer */

/* Valid until the next change. */
PailRelightRequest pail_light_editor_request(PailLightEditor *editor);
void pail_light_editor_receive(PailLightEditor *editor, const PailLightLists *lists);
/* Whether the renderer has told of this scene's lights, or that it has none to edit. */
bool pail_light_editor_is_known(PailLightEditor *editor);
/* Whether the renderer holds a frame that can be edited. */
bool pail_light_editor_is_ready(PailLightEditor *editor);

/* ---- The lights as they now are; valid until the next change */

PailRig *pail_light_editor_lights(PailLightEditor *editor);
const PailEdits *pail_light_editor_edits(PailLightEditor *editor);
/* Of the last frame that the renderer held. */
const PailLightLists *pail_light_editor_lists(PailLightEditor *editor);
/* Whether it is muted, or another is solo. */
bool pail_light_editor_is_dark(PailLightEditor *editor, const PailLightInfo *light);
/* NULL only if there is no light. */
const PailLightInfo *pail_light_editor_selected(PailLightEditor *editor);
void pail_light_editor_select(PailLightEditor *editor, const char *handle);

/* Its group, or "". */
const char *pail_light_editor_group(PailLightEditor *editor, const PailLightInfo *light);

/* ---- The shot and the objects, likewise */

PailShotInfo pail_light_editor_shot(PailLightEditor *editor);
/* As it is without the user's edits; NULL if there is none of that name. */
const PailObjectInfo *pail_light_editor_object(PailLightEditor *editor, const char *name);
/* Gives `property` the value that it now has. False if it has none. */
bool pail_light_editor_read(PailLightEditor *editor, PailProperty *property);
/* NULL until the renderer has told of it. */
const PailShaderInfo *pail_light_editor_shader(PailLightEditor *editor, const char *name);
/* The one object of `list`, which a probe has found, may be one that a procedural made. */
void pail_light_editor_meet_object(PailLightEditor *editor, PailObjectList *list);
/* The names that the renderer's list lacks: those that were met so, and those that the edits hide, which no
 * click could find. To be freed. */
GPtrArray *pail_light_editor_unlisted_objects(PailLightEditor *editor);
/* NULL if none is. */
const char *pail_light_editor_selected_object(PailLightEditor *editor);
/* The subject of its material's sheet: the object itself, or one of its material slots. */
const char *pail_light_editor_selected_material(PailLightEditor *editor);
/* A material slot selects its object too. */
void pail_light_editor_select_object(PailLightEditor *editor, const char *name);

/* The snapshots and groups in the verbatim part of the file, which cannot be changed. */
const GArray *pail_light_editor_verbatim_properties(PailLightEditor *editor);

/* ---- Changing */

/* Takes `edits`, a changed copy of pail_light_editor_edits(). Changes of the same `subject` in quick
 * succession are one step to undo; with NULL each is its own. */
void pail_light_editor_commit(PailLightEditor *editor, PailEdits *edits, const char *subject);
/* The same for a change that no picture shows. */
void pail_light_editor_annotate(PailLightEditor *editor, PailEdits *edits);
/* All changes between these are one step. */
void pail_light_editor_begin_gesture(PailLightEditor *editor);
void pail_light_editor_end_gesture(PailLightEditor *editor);

/* `steps` is -1 for undo and 1 for redo. */
bool pail_light_editor_can_step(PailLightEditor *editor, int steps);
void pail_light_editor_step(PailLightEditor *editor, int steps);

/* ---- The file of edits */

/* Puts this file in place of all edits, and follows it: what another program changes in it is merged with
 * the user's unsaved changes. */
void pail_light_editor_follow(PailLightEditor *editor, const char *path);
/* NULL if there is none. */
const char *pail_light_editor_followed(PailLightEditor *editor);
/* Why that file could not be read, or NULL. */
const char *pail_light_editor_fault(PailLightEditor *editor);

bool pail_light_editor_is_unsaved(PailLightEditor *editor);
/* Where to save without asking, or NULL. */
const char *pail_light_editor_save_path(PailLightEditor *editor);
/* Writes all that sets the picture apart from the scene, and follows `path` from then on. But a read-only
 * file belongs to the program that writes it, and goes on being followed. */
bool pail_light_editor_save(PailLightEditor *editor, const char *path, GError **error);
/* Gives up the unsaved changes, and their autosave. */
void pail_light_editor_discard(PailLightEditor *editor);

/* ---- Autosave */

/* Why unsaved edits cannot be kept, or NULL. */
const char *pail_light_editor_autosave_fault(PailLightEditor *editor);
/* Whether a viewer has ended with unsaved edits to this scene. They are offered until this is answered. */
bool pail_light_editor_can_restore(PailLightEditor *editor);
void pail_light_editor_answer_restore(PailLightEditor *editor, bool restore);
