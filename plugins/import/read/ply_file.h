/* A PLY file as tables of numbers. assimp would round them to floats, and drop the colours of faces. */
#pragma once

#include "model/model.h"

typedef struct {
    GArray *values; /* of double; for a list, those of all rows */
    GArray *sizes;  /* of uint32_t, for a list; or NULL */
    double full;    /* the value of a full colour */
} ImportPlyColumn;

typedef struct {
    GHashTable *columns; /* by "ELEMENT PROPERTY" */
    char *texture;       /* or NULL */
} ImportPly;

/* Keeps only the columns whose keys match `wanted`. */
ImportPly *import_ply_parse(GBytes *bytes, const char *wanted, GError **error);
void import_ply_free(ImportPly *ply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportPly, import_ply_free)
