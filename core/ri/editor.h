/* Applies files of edits to a world. */
#pragma once

#include "ri/reader.h"

typedef struct PailEditor PailEditor;

/* For the versions of one world: the last that the reader read, or a host's own. */
PailEditor *pail_editor_new(PailSceneReader *reader);
void pail_editor_free(PailEditor *editor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailEditor, pail_editor_free)

/* Applies each EditBegin block in `text`, from the file `name`, and then calls `applied`, which may be NULL.
 * The same blocks on the same world give records of the same versions, but for lights; so whatever was made
 * from those stays valid when a file is applied again with a small change. `world` is the same one until the
 * next start, and points to what the editor owns. */
void pail_editor_apply(PailEditor *editor, PailWorld *world, const char *name, const char *text,
                       void (*applied)(void *user), void *user);

/* Forgets the edits so far. Their geometry is kept until the next time, for the blocks that come again. */
void pail_editor_start_over(PailEditor *editor);

/* Starts over, and applies the edits so far to `world`. */
void pail_editor_apply_again(PailEditor *editor, PailWorld *world);
