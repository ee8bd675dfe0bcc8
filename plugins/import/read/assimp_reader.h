/* What the parts of the reader for FBX, Collada, STL and glTF 1 share. */
#pragma once

#include <assimp/cimport.h>
#include <assimp/scene.h>

#include "model/model.h"

/* The name of the material that Collada's meshes get where they have none. No identifier sorts before it. */
#define IMPORT_NO_MATERIAL "!"

typedef struct {
    ImportModel *model;
    const struct aiScene *scene;
    GPtrArray *sources; /* of aiNode: each gave the model's node of the same index */
    GHashTable *named;  /* from a name to a GPtrArray of the model's nodes that bear it */
} ImportAssimp;

/* A node that shows one of assimp's meshes, for a node of assimp's that may have several. */
typedef struct {
    ImportNode *node;
    const struct aiNode *source;
    unsigned mesh;
} ImportAssimpInstance;

/* With `shown_names`, Collada's nodes have the names that people gave them, and not their unique identifiers.
 */
const struct aiScene *import_assimp_load(ImportModel *model, bool shown_names, GError **error);

/* Parents come before their children. */
GPtrArray *import_assimp_list_nodes(const struct aiScene *scene);

/* Groups the model's nodes by the names of `sources`, which may be those of another reading of the file. */
GHashTable *import_assimp_name_nodes(const ImportModel *model, const GPtrArray *sources);

/* As 504 for 5.4. */
unsigned import_assimp_version(void);

/* The value of that name and type, or NULL. */
const void *import_assimp_metadata(const struct aiScene *scene, const char *name, aiMetadataType type);
bool import_assimp_is_from_blender(const struct aiScene *scene);

/* An array with one for each of the scene's. */
const ImportMaterial **import_assimp_read_materials(const ImportAssimp *reader);
void import_assimp_read_cameras_and_lights(const ImportAssimp *reader);
void import_assimp_read_influences(ImportModel *model, const struct aiMesh *mesh, ImportPart *part);
/* `instances` is of ImportAssimpHolder. */
void import_assimp_read_joints(const ImportAssimp *reader, const GArray *instances);
void import_assimp_read_animation(const ImportAssimp *reader);

/* assimp's points are columns. */
static inline ImportAffine import_assimp_affine(const struct aiMatrix4x4 *a)
{
    return (ImportAffine){
        {{a->a1, a->b1, a->c1}, {a->a2, a->b2, a->c2}, {a->a3, a->b3, a->c3}, {a->a4, a->b4, a->c4}}};
}
