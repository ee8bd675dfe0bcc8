/* A model file as assimp reads it, with its tree of nodes flattened. World space is right-handed, y up. */
#pragma once

#include <assimp/scene.h>
#include <glib.h>

#include "base/bound.h"

#define IMPORT_ERROR g_quark_from_static_string("pail-import-error")

typedef struct {
    void (*warning)(void *user, const char *message);
    void (*file_read)(void *user, const char *path);
    void *user;
} ImportListener;

typedef struct {
    const struct aiNode *node;
    PailMatrix to_world;
} ImportPlacement;

typedef struct {
    const char *path;
    const ImportListener *listener;
    const struct aiScene *scene;
    GArray *placements; /* of ImportPlacement, for every node */
    GArray *samples;    /* of PailVec3: some of the vertices, in world space */
    PailBound bound;    /* never empty */
    PailVec3 centre;
    float radius;
    char *unreadable; /* a text file in an encoding that cannot be read, or NULL */
} ImportModel;

typedef struct {
    char up;     /* 'y' or 'z', or 0 for what the file or its format says */
    bool studio; /* leave out its cameras and lights */
} ImportChoices;

ImportModel *import_model_read(const char *path, ImportChoices choices, const ImportListener *listener,
                               GError **error);
void import_model_free(ImportModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ImportModel, import_model_free)

/* Cameras and lights are placed by the node of their name. Of several, `skip` are passed over. */
PailMatrix import_model_place(const ImportModel *model, const struct aiString *name, int skip);

bool import_assimp_is_at_least(unsigned major, unsigned minor);
bool import_has_extension(const char *path, const char *extension);
bool import_model_is_gltf(const ImportModel *model);

void import_warn(const ImportModel *model, const char *format, ...) G_GNUC_PRINTF(2, 3);

static inline PailVec3 import_vector(struct aiVector3D vector)
{
    return pail_vec3(vector.x, vector.y, vector.z);
}

/* assimp's points are columns. */
static inline PailMatrix import_matrix(const struct aiMatrix4x4 *a)
{
    return (PailMatrix){{{a->a1, a->b1, a->c1, a->d1},
                         {a->a2, a->b2, a->c2, a->d2},
                         {a->a3, a->b3, a->c3, a->d3},
                         {a->a4, a->b4, a->c4, a->d4}}};
}

static inline bool import_is_finite(PailVec3 point)
{
    return isfinite(point.x + point.y + point.z);
}
