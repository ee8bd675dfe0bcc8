/* What a scene has defined by name. */
#pragma once

#include <glib.h>

typedef enum {
    PAIL_NAMES_DECLARATION, /* these two last for the job */
    PAIL_NAMES_ARCHIVE,
    PAIL_NAMES_OBJECT, /* these end with their frame or world block */
    PAIL_NAMES_LIGHT,
    PAIL_NAMES_SYSTEM,
    PAIL_NAMES_RESOURCE,

    PAIL_NAMES_COUNT,
} PailNameKind;

/* Keys are interned. The tables do not own their values. */
typedef struct PailNames {
    GHashTable *tables[PAIL_NAMES_COUNT];
    const struct PailNames *outer; /* of the scene around a procedural */
} PailNames;

void pail_names_clear(PailNames *names);
void pail_names_define(PailNames *names, PailNameKind kind, const char *name, const void *value);
const void *pail_names_find(const PailNames *names, PailNameKind kind, const char *name);

/* Those of this kind, but for the outer ones, sorted and ending with NULL; or NULL. Free it with g_free(). */
const char **pail_names_list(const PailNames *names, PailNameKind kind, int *count);

/* A copy of the kinds from `first` on. */
PailNames pail_names_copy(const PailNames *names, PailNameKind first);

/* Goes back to such a copy, and takes it. */
void pail_names_restore(PailNames *names, PailNames *copy, PailNameKind first);
