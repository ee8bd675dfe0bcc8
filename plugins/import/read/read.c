#include "read/read.h"

#include <errno.h>

#include "model/files.h"
#include "model/parts.h"
#include "read/readers.h"
#include "scene/maxima.h"

static bool read_by_format(ImportModel *model, GError **error)
{
    if (access(model->path, R_OK) != 0)
        return pail_fail(error, "%s", g_strerror(errno));
    if (import_has_extension(model->path, ".obj"))
        return import_read_obj(model, error);
    if (import_has_extension(model->path, ".ply"))
        return import_read_ply(model, error);
    if (import_has_extension(model->path, ".gltf") || import_has_extension(model->path, ".glb")) {
        if (import_read_gltf(model, error))
            return true;
        if (!g_error_matches(*error, IMPORT_ERROR, IMPORT_ERROR_OLD_GLTF))
            return false;
        g_clear_error(error);
    }
    return import_read_with_assimp(model, error);
}

/* Nodes share meshes, so a small file can ask for far more than a frame may have. */
static bool check_primitive_count(const ImportModel *model, GError **error)
{
    double count = 0;
    for (guint i = 0; i < model->nodes->len; i++) {
        const ImportNode *node = model->nodes->pdata[i];
        if (node->mesh)
            count += (double)node->mesh->part_count * (double)(node->copies ? node->copy_count : 1);
    }
    return count <= PAIL_MAX_PRIMITIVES ||
           pail_fail(error, "it places %.0f primitives, and the limit is %d", count, PAIL_MAX_PRIMITIVES);
}

ImportModel *import_read(const char *path, const ImportOptions *options, const ImportListener *listener,
                         GError **error)
{
    g_autoptr(ImportModel) model = import_model_new(path, listener);
    if (!read_by_format(model, error) || !check_primitive_count(model, error)) {
        g_prefix_error(error, "cannot read the model: ");
        return NULL;
    }
    if (options->up)
        model->z_is_up = options->up == 'z';
    for (guint i = 0; options->studio && i < model->nodes->len; i++) {
        ImportNode *node = model->nodes->pdata[i];
        node->camera = NULL;
        node->light = NULL;
    }
    for (guint i = 0; i < model->meshes->len; i++) {
        ImportMesh *mesh = model->meshes->pdata[i];
        for (size_t j = 0; j < mesh->part_count; j++)
            import_part_finish(model, &mesh->parts[j]);
    }
    return g_steal_pointer(&model);
}
