/* A file that gets its name only when it is whole, so that an earlier one survives until then. What it may
 * replace is for guard.h to say. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct PailOutputFile PailOutputFile;

/* `name` with every symbolic link followed, even one that dangles, to be freed. */
char *pail_output_real_path(const char *name);

/* Fails at once if `name` cannot be written. */
PailOutputFile *pail_output_file_new(const char *name, bool needs_seeking, GError **error);
/* Removes what was written, unless it has been kept. */
void pail_output_file_free(PailOutputFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailOutputFile, pail_output_file_free)

/* Where this process writes it, and the real path that it gets. */
const char *pail_output_file_working_path(const PailOutputFile *file);
const char *pail_output_file_path(const PailOutputFile *file);

bool pail_output_file_keep(PailOutputFile *file, GError **error);
/* Keeps it under another name in the same folder. */
bool pail_output_file_keep_as(PailOutputFile *file, const char *path, GError **error);

/* All of the above, for contents that are at hand. The error names the file. */
bool pail_output_file_write(const char *name, const void *bytes, size_t size, GError **error);
