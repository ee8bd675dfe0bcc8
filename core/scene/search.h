/* The side of files.h that builds search paths. Any thread may call. */
#pragma once

#include "scene/files.h"

#include <glib.h>

/* What one job knows of files. It owns all its search paths. */
typedef struct PailFiles PailFiles;

/* Option "searchpath" "resource", which serves every kind. */
#define PAIL_SEARCH_RESOURCE PAIL_SEARCH_COUNT

PailFiles *pail_files_new(const PailJob *job, const PailFileListener *listener);
void pail_files_free(PailFiles *files);

/* `name` from the job's directory, to be freed. */
char *pail_files_resolve(const PailFiles *files, const char *name);

/* Notes that the scene spelled `text` with backslashes, which may be those of a Windows path. */
void pail_files_note_spelling(PailFiles *files, const char *text, const char *spelling);

const PailSearchPaths *pail_search_paths_empty(PailFiles *files);

/* With the list of folders of an Option "searchpath". */
const PailSearchPaths *pail_search_paths_with(const PailSearchPaths *paths, PailSearchKind kind,
                                              const char *list);

/* Looking beside `file` too. */
const PailSearchPaths *pail_search_paths_beside(const PailSearchPaths *paths, const char *file);

/* All that a search for the file `asker` visits, in order. `asker` may be NULL. */
GStrv pail_search_paths_folders(const PailSearchPaths *paths, PailSearchKind kind, const char *asker);

/* As pail_search_paths_find(), but also beside `asker`. */
char *pail_search_paths_find_for(const PailSearchPaths *paths, PailSearchKind kind, const char *name,
                                 const char *asker);

/* The same, but no observer is told. */
char *pail_search_paths_locate(const PailSearchPaths *paths, PailSearchKind kind, const char *name,
                               const char *asker);

/* Tells the observer of the file that `name` would find, if any, since the render may come to read it. */
void pail_search_paths_announce(const PailSearchPaths *paths, PailSearchKind kind, const char *name);

/* Where to write the output that the scene calls `name`, to be freed. `moved` says that the name is on a
 * Windows drive or share, so that only its last part counts. */
char *pail_search_paths_output(const PailSearchPaths *paths, const char *name, bool *moved);

/* The outputs so far have been written, so that a search finds them first. */
void pail_files_settle_outputs(PailFiles *files);

/* A name that comes again is then announced again. */
void pail_files_forget_announcements(PailFiles *files);

/* `name` read as a Windows path, with slashes for its backslashes, to be freed. */
char *pail_search_paths_slashed(const PailSearchPaths *paths, const char *name);
