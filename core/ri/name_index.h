/* Finds a world's records by name, while edits add to it. Private to the editor. */
#pragma once

#include "scene/object_names.h"

typedef enum {
    PAIL_INDEX_OBJECTS,
    PAIL_INDEX_ASSEMBLIES,
    PAIL_INDEX_LIGHTS,
    PAIL_INDEX_OVERRIDES,
    PAIL_INDEX_COUNT
} PailIndexKind;

/* It starts zeroed. */
typedef struct {
    GHashTable *slots[PAIL_INDEX_COUNT]; /* from a name to 1 + its slot; NULL until it is needed */
    int counts[PAIL_RECORD_KIND_COUNT];  /* of the slots that have been indexed */
    uint64_t instances_version;          /* of those */
    PailObjectNamer namer;
    bool has_procedurals; /* known once an object has been looked for */
} PailNameIndex;

/* The slot of the light, the override or the last instance of that name; or -1. */
int pail_name_index_find(PailNameIndex *index, const PailWorld *world, PailIndexKind kind, const char *name);

/* Whether an override has removed the instance in `slot`, or an assembly that it is a part of. */
bool pail_name_index_is_removed(PailNameIndex *index, const PailWorld *world, int slot);

/* Before it is used for another version of the world than one with mere additions. */
void pail_name_index_restart(PailNameIndex *index);
void pail_name_index_clear(PailNameIndex *index);
