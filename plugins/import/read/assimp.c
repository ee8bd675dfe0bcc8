/* assimp's nodes and meshes. */
#include "model/files.h"
#include "model/parts.h"
#include "read/assimp_reader.h"
#include "read/readers.h"

static void read_vertices(ImportModel *model, const struct aiMesh *mesh, ImportPart *part)
{
    size_t count = part->vertex_count = mesh->mNumVertices;
    const float **values = part->vertices.values;
    values[IMPORT_POSITION] = import_keep(model, g_memdup2(mesh->mVertices, count * sizeof *mesh->mVertices));
    /* The normals of STL can only repeat what the corners say, and are often wrong. */
    if (!import_has_extension(model->path, ".stl"))
        values[IMPORT_NORMAL] = import_keep(model, g_memdup2(mesh->mNormals, count * sizeof *mesh->mNormals));
    float *colors = mesh->mColors[0] ? import_new(model, float, 4 * count) : NULL;
    for (size_t i = 0; colors && i < count; i++) {
        colors[4 * i] = import_linear_of_srgb(mesh->mColors[0][i].r);
        colors[4 * i + 1] = import_linear_of_srgb(mesh->mColors[0][i].g);
        colors[4 * i + 2] = import_linear_of_srgb(mesh->mColors[0][i].b);
    }
    values[IMPORT_COLOR] = colors;
    for (int set = 0; set < MIN(IMPORT_UV_SETS, AI_MAX_NUMBER_OF_TEXTURECOORDS); set++) {
        float *uvs = mesh->mTextureCoords[set] ? import_new(model, float, 2 * count) : NULL;
        for (size_t i = 0; uvs && i < count; i++) {
            uvs[2 * i] = mesh->mTextureCoords[set][i].x;
            uvs[2 * i + 1] = 1 - mesh->mTextureCoords[set][i].y;
        }
        values[IMPORT_UV + set] = uvs;
    }
}

/* assimp has cut the polygons into triangles. With no faces at all, the vertices are a cloud of points. */
static bool read_faces(ImportModel *model, const struct aiMesh *mesh, ImportPart *part, GError **error)
{
    if (mesh->mNumFaces == 0 && part->shape == IMPORT_POINTS) {
        import_part_count_corners(model, part);
        part->face_count = part->corner_count;
        return true;
    }
    GArray *corners = g_array_new(false, false, sizeof(uint32_t));
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++)
        if (face->mNumIndices == part->shape)
            g_array_append_vals(corners, face->mIndices, face->mNumIndices);
    part->corner_count = corners->len;
    part->face_count = corners->len / part->shape;
    part->corners = import_keep(model, g_array_free(corners, false));
    for (size_t i = 0; i < part->corner_count; i++)
        if (part->corners[i] >= part->vertex_count)
            return pail_fail(error, "a face names vertex %u, and there are %zu", part->corners[i],
                             part->vertex_count);
    return true;
}

/* Has a part for each shape. */
static bool read_mesh(ImportModel *model, const struct aiMesh *source, const ImportMaterial *material,
                      GError **error)
{
    ImportMesh *mesh = import_mesh_new(model, IMPORT_POLYGONS);
    ImportPart shared = {.material = material};
    read_vertices(model, source, &shared);
    import_assimp_read_influences(model, source, &shared);
    for (ImportShape shape = IMPORT_POINTS; shape <= IMPORT_POLYGONS; shape++) {
        ImportPart *part = &mesh->parts[IMPORT_POLYGONS - shape];
        *part = shared;
        part->shape = shape;
        if (!read_faces(model, source, part, error))
            return false;
        import_part_weld(model, part);
    }
    if (source->mNumAnimMeshes > 0)
        import_warn(model, "morph targets are left out");
    return true;
}

static bool read_meshes(const ImportAssimp *reader, GError **error)
{
    const struct aiScene *scene = reader->scene;
    const ImportMaterial **materials = import_assimp_read_materials(reader);
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[i];
        if (mesh->mMaterialIndex >= scene->mNumMaterials || (mesh->mNumVertices > 0 && !mesh->mVertices))
            return pail_fail(error, "the mesh \"%s\" lacks its positions or its material", mesh->mName.data);
        if (!read_mesh(reader->model, mesh, materials[mesh->mMaterialIndex], error))
            return false;
    }
    return true;
}

static void read_nodes(const ImportAssimp *reader)
{
    ImportModel *model = reader->model;
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < reader->sources->len; i++) {
        struct aiNode *source = reader->sources->pdata[i];
        ImportNode *node = import_node_new(model, source->mName.data, g_hash_table_lookup(parents, source));
        ImportAffine matrix = import_assimp_affine(&source->mTransformation);
        node->matrix = import_keep(model, g_memdup2(&matrix, sizeof matrix));
        for (unsigned j = 0; j < source->mNumChildren; j++)
            g_hash_table_insert(parents, source->mChildren[j], node);
    }
}

static void place_meshes(const ImportAssimp *reader)
{
    ImportModel *model = reader->model;
    g_autoptr(GArray) instances = g_array_new(false, false, sizeof(ImportAssimpInstance));
    for (guint i = 0; i < reader->sources->len; i++) {
        const struct aiNode *source = reader->sources->pdata[i];
        for (unsigned j = 0; j < source->mNumMeshes; j++) {
            ImportAssimpInstance instance = {
                import_node_new(model, source->mName.data, model->nodes->pdata[i]), source,
                source->mMeshes[j]};
            instance.node->mesh = model->meshes->pdata[instance.mesh];
            g_array_append_val(instances, instance);
        }
    }
    import_assimp_read_joints(reader, instances);
}

/* STL has no convention but that of CAD and printing. assimp turns Collada upright, and FBX from 5.4. */
static bool has_z_up(const ImportAssimp *reader)
{
    const int32_t *axis = import_assimp_metadata(reader->scene, "UpAxis", AI_INT32);
    return axis ? *axis == 2 && import_assimp_version() < 504
                : import_has_extension(reader->model->path, ".stl");
}

bool import_read_with_assimp(ImportModel *model, GError **error)
{
    const struct aiScene *scene = import_assimp_load(model, false, error);
    if (!scene)
        return false;
    g_autoptr(GPtrArray) sources = import_assimp_list_nodes(scene);
    ImportAssimp reader = {model, scene, sources, NULL};
    read_nodes(&reader);
    reader.named = import_assimp_name_nodes(model, sources);
    bool ok = read_meshes(&reader, error);
    if (ok) {
        place_meshes(&reader);
        import_assimp_read_cameras_and_lights(&reader);
        import_assimp_read_animation(&reader);
        model->z_is_up = has_z_up(&reader);
    }
    g_hash_table_unref(reader.named);
    aiReleaseImport(scene);
    return ok;
}
