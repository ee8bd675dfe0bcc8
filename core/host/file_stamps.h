/* The size and time of some files, by which a later change shows. A file may also be stamped as absent, and
 * an environment variable by its value. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* From a path, or a variable's "$NAME", to its stamp. */
typedef GHashTable PailFileStamps;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailFileStamps, g_hash_table_unref)

PailFileStamps *pail_file_stamps_new(void);

/* A file that is in the table keeps its first stamp. */
void pail_file_stamps_add(PailFileStamps *stamps, const char *path);
void pail_file_stamps_add_absent(PailFileStamps *stamps, const char *path);
void pail_file_stamps_add_variable(PailFileStamps *stamps, const char *name);
void pail_file_stamps_merge(PailFileStamps *stamps, PailFileStamps *others);

/* The paths whose files no longer match. The strings are the table's. */
GPtrArray *pail_file_stamps_find_changed(PailFileStamps *stamps);

char *pail_file_stamps_to_text(PailFileStamps *stamps);
/* Adds the entries of `text`. False if it is malformed. */
bool pail_file_stamps_parse(PailFileStamps *stamps, const char *text);

/* For a message: sorts `paths`, and gives the first few in quotes, followed by "has changed" or "have
 * changed". */
char *pail_file_stamps_describe_changed(GPtrArray *paths);
