/* Keeps unsaved edits in the user's state folder, so that they outlive the viewer. Each autosave is a folder
 * that its viewer holds a lock on; one that nobody has locked is an orphan. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct PailAutosave PailAutosave;

/* The strings are bytes, and may be empty. */
typedef struct {
    const char *path;      /* of the followed file */
    const char *file_text; /* of that file, as the viewer last knew it */
    const char *edits;     /* as RIB, in place of the viewer's part of that text */
} PailAutosaveState;

/* Nothing is made until the first write. */
PailAutosave *pail_autosave_new(const char *scene);
/* The newest orphan of `scene`, now locked; or NULL. */
PailAutosave *pail_autosave_adopt(const char *scene);
/* Leaves what was written as an orphan. */
void pail_autosave_free(PailAutosave *autosave);

/* Of an adopted one. Valid until it is freed. */
PailAutosaveState pail_autosave_state(const PailAutosave *autosave);
bool pail_autosave_write(PailAutosave *autosave, const PailAutosaveState *state, GError **error);
void pail_autosave_remove(PailAutosave *autosave);
