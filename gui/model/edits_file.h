/* A file of edits, as it was last read or written. Blocks at its end that are just what the viewer writes can
 * be changed; all before them is kept verbatim. */
#pragma once

#include "model/edits.h"

/* A zeroed one needs a text before any other use. */
typedef struct {
    char *path; /* or NULL */
    char *text;
    char *verbatim;      /* the start of `text` */
    PailEdits *edits;    /* the rest */
    GHashTable *deleted; /* see pail_edits_find_deleted() */
    GArray *properties;  /* the snapshots and groups of the verbatim part */
    char *fault;         /* why it could not be read, or NULL */
} PailEditsFile;

void pail_edits_file_set_text(PailEditsFile *file, const char *text);
void pail_edits_file_clear(PailEditsFile *file);

/* What its path now holds, to be freed; or NULL, and a `fault`. */
char *pail_edits_file_read(PailEditsFile *file);
/* Whether `path` leads to it, by whatever links. */
bool pail_edits_file_is_at(const PailEditsFile *file, const char *path);

bool pail_path_is_read_only(const char *path);
/* All or nothing, through a symbolic link, and with the mode that the file had. */
bool pail_path_write_text(const char *path, const char *text, GError **error);
