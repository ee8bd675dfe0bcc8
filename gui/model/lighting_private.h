/* What lighting.c and lighting_files.c share. */
#pragma once

#include "model/editor.h"
#include "model/watcher.h"

struct PailEditor {
    void (*notify)(void *user, PailEditorEvent event);
    void *user;
    PailLightLists lists; /* the last that had a frame */
    bool is_known, is_ready;
    PailRig *lights;
    const char *selected; /* interned */

    GPtrArray *steps; /* PailEdits, oldest first */
    guint step;       /* the one in force */
    char *subject;    /* of that step, while more may join it */
    gint64 changed_at;
    bool in_gesture;

    PailWatcher *watcher;
    char *followed, *followed_text, *fault;
    PailEdits *saved;
    char *saved_path, *saved_text;
};

/* Leaves one step, with no edits. */
void pail_editor_start_afresh(PailEditor *editor);
/* A PailWatcher's callback. */
void pail_editor_read_followed(void *editor);
