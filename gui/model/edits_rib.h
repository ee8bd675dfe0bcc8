/* Edits as RIB that a person can read, and that reads back to the same bits.
 *
 * A file of edits has two parts. Its last blocks are the viewer's, if writing what was read from them gives
 * the very same bytes; saving replaces those. All that comes before is kept verbatim, so the viewer need
 * understand nothing that it did not write. */
#pragma once

#include "model/edits.h"

/* To be freed. Only solo depends on the frame: it mutes the others of `lights`, which may be NULL. */
char *pail_edits_to_rib(const PailEdits *edits, const PailRig *lights);

/* The viewer's part of `text`, which may be empty, and the length of what comes before. */
PailEdits *pail_edits_from_rib(const char *text, size_t *verbatim_length);

/* The set of handles that `text` leaves muted with the comment "# deleted", which is how version 1
 * of the format removes a light. */
GHashTable *pail_edits_find_deleted(const char *text);
