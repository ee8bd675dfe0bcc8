/* What the files of PailSceneEditor share. The picture is always the scene, then the verbatim part of the
 * followed file, then the step of the undo stack that is in force. */
#pragma once

#include "model/autosave.h"
#include "model/edits_file.h"
#include "model/scene_editor.h"
#include "model/undo_stack.h"
#include "model/watcher.h"

struct PailSceneEditor {
    void (*notify)(void *user, PailSceneEditorEvent event);
    void *user;
    PailUndoStack undo;

    PailSceneLists lists; /* the last that had a frame */
    bool is_known, is_ready;
    PailRig *lights;
    const char *selected, *selected_object; /* interned */
    GPtrArray *met_objects;                 /* a PailObjectList for each */

    PailEditsFile file;
    PailWatcher *watcher;
    char *copy_path, *copy_text; /* of the last save, if the followed file is read-only */
    char *saved_rib;             /* the step that was last saved or read */
    bool is_unsaved;

    PailAutosave *autosave, *orphan;
    guint autosave_timer;
    char *autosave_fault;
};

/* ---- scene_editor.c */

void pail_scene_editor_announce_edit(PailSceneEditor *self, bool settled);

/* ---- scene_editor_saving.c */

/* The watcher's callback. Merges what another program has changed. */
void pail_scene_editor_reread_file(void *editor);
void pail_scene_editor_update_unsaved(PailSceneEditor *self);
/* Leaves unsaved edits in their autosave, and goes on with no file and no edits. */
void pail_scene_editor_close_files(PailSceneEditor *self);
