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
 * from those stays valid when a file is applied again with a small change.
 *
 * Returns the text's subject, which is equal for texts that set the same things, whatever their numbers. It
 * is 0 for a text that adds or removes anything, or has a fault. */
uint64_t pail_editor_apply(PailEditor *editor, PailWorld *world, const char *name, const char *text,
                           void (*applied)(void *user), void *user);

/* Before edits are applied again from the start. The geometry of those so far is kept until the next time,
 * for the blocks that come again. */
void pail_editor_start_over(PailEditor *editor);
