/* Finds the files that a scene names. Any thread may ask. */
#pragma once

#include "base/diagnostics.h"

/* Hears of the files that a job depends on, from any thread; see PailObserver. Any function may be NULL. */
typedef struct {
    void (*file_read)(void *user, const char *path);
    void (*file_named)(void *user, const char *path);
    void (*file_missed)(void *user, const char *path);
    void (*variable_read)(void *user, const char *name);
    void *user;
    PailDiagnostics *diagnostics;
} PailFileListener;

typedef enum {
    PAIL_SEARCH_SHADER,
    PAIL_SEARCH_TEXTURE,
    PAIL_SEARCH_ARCHIVE,
    PAIL_SEARCH_PROCEDURAL,
    PAIL_SEARCH_DISPLAY,
    PAIL_SEARCH_COUNT,
} PailSearchKind;

/* The search paths at one point of a scene. Immutable. */
typedef struct PailSearchPaths PailSearchPaths;

/* The path of an existing file, to be freed, or NULL. What the scene itself wrote is found first.
 * The file is reported to the observer. */
char *pail_search_paths_find(const PailSearchPaths *paths, PailSearchKind kind, const char *name);
