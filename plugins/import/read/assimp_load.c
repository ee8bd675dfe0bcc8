/* Calls assimp, and hands it its files. */
#include <assimp/cfileio.h>
#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>
#include <string.h>

#include "model/files.h"
#include "read/assimp_reader.h"

typedef struct {
    ImportModel *model;
    GError *error; /* the first fault of the model's own file */
} LoadState;

typedef struct {
    struct aiFile calls;
    GBytes *bytes;
    size_t place;
} File;

static size_t file_size(struct aiFile *calls)
{
    return g_bytes_get_size(((File *)calls)->bytes);
}

static size_t file_tell(struct aiFile *calls)
{
    return ((File *)calls)->place;
}

static size_t file_read(struct aiFile *calls, char *to, size_t size, size_t count)
{
    File *file = (File *)calls;
    count = size ? MIN(count, (file_size(calls) - file->place) / size) : 0;
    if (count > 0)
        memcpy(to, (const char *)g_bytes_get_data(file->bytes, NULL) + file->place, size * count);
    file->place += size * count;
    return count;
}

static aiReturn file_seek(struct aiFile *calls, size_t offset, enum aiOrigin origin)
{
    size_t place = offset + (origin == aiOrigin_SET   ? 0
                             : origin == aiOrigin_CUR ? file_tell(calls)
                                                      : file_size(calls));
    if (place > file_size(calls))
        return aiReturn_FAILURE;
    ((File *)calls)->place = place;
    return aiReturn_SUCCESS;
}

static void file_close(G_GNUC_UNUSED struct aiFileIO *system, struct aiFile *calls)
{
    g_bytes_unref(((File *)calls)->bytes);
    g_free(calls);
}

/* assimp gives a Collada mesh with no material the first of the file, so an empty one is put there. */
static GBytes *add_first_material(GBytes *stored)
{
    static const char place[] = "<library_visual_scenes";
    gsize size = 0;
    char *text = g_bytes_unref_to_data(stored, &size);
    const char *found = size ? memmem(text, size, place, strlen(place)) : NULL;
    GString *amended = g_string_new_len(text, (gssize)size);
    if (found)
        g_string_insert(amended, found - text,
                        "<library_effects><effect id='" IMPORT_NO_MATERIAL "'/></library_effects>"
                        "<library_materials><material id='" IMPORT_NO_MATERIAL "'>"
                        "<instance_effect url='#" IMPORT_NO_MATERIAL "'/></material></library_materials>");
    g_free(text);
    return g_string_free_to_bytes(amended);
}

/* assimp knows only UTF-8 without a byte-order mark. Binary STL may start with any bytes. */
static struct aiFile *file_open(struct aiFileIO *system, const char *path, G_GNUC_UNUSED const char *mode)
{
    LoadState *state = (void *)system->UserData;
    bool is_model = g_str_equal(path, state->model->path);
    GError **error = is_model && !state->error ? &state->error : NULL;
    g_autoptr(GBytes) stored = import_read_bytes(state->model, path, error);
    GBytes *bytes = stored && is_model && !import_has_extension(path, ".stl")
                        ? import_decode_text(stored, path, error)
                        : g_steal_pointer(&stored);
    if (bytes && is_model && import_has_extension(path, ".dae"))
        bytes = add_first_material(bytes);
    File file = {
        {.ReadProc = file_read, .TellProc = file_tell, .FileSizeProc = file_size, .SeekProc = file_seek},
        bytes,
        0};
    return bytes ? g_memdup2(&file, sizeof file) : NULL;
}

/* assimp is not asked to validate, as it refuses good files, nor to join vertices, as 5.2 joins those that
 * differ in colour or bones. */
const struct aiScene *import_assimp_load(ImportModel *model, bool shown_names, GError **error)
{
    LoadState state = {model, NULL};
    struct aiFileIO files = {file_open, file_close, (aiUserData)&state};
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, shown_names);
    const struct aiScene *scene = aiImportFileExWithProperties(
        model->path, aiProcess_Triangulate | aiProcess_GenUVCoords, &files, settings);
    aiReleasePropertyStore(settings);
    g_autoptr(GError) fault = state.error;
    if (scene && scene->mRootNode)
        return scene;
    (void)pail_fail(error, "%s", fault ? fault->message : scene ? "it has no nodes" : aiGetErrorString());
    aiReleaseImport(scene);
    return NULL;
}

unsigned import_assimp_version(void)
{
    return 100 * aiGetVersionMajor() + aiGetVersionMinor();
}

const void *import_assimp_metadata(const struct aiScene *scene, const char *name, aiMetadataType type)
{
    const struct aiMetadata *metadata = scene->mMetaData;
    for (unsigned i = 0; metadata && i < metadata->mNumProperties; i++)
        if (g_str_equal(metadata->mKeys[i].data, name) && metadata->mValues[i].mType == type)
            return metadata->mValues[i].mData;
    return NULL;
}

bool import_assimp_is_from_blender(const struct aiScene *scene)
{
    const struct aiString *generator =
        import_assimp_metadata(scene, AI_METADATA_SOURCE_GENERATOR, AI_AISTRING);
    return generator && g_str_has_prefix(generator->data, "Blender");
}

GPtrArray *import_assimp_list_nodes(const struct aiScene *scene)
{
    GPtrArray *nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, scene->mRootNode);
    for (guint i = 0; i < nodes->len; i++) {
        const struct aiNode *node = nodes->pdata[i];
        for (unsigned j = 0; j < node->mNumChildren; j++)
            g_ptr_array_add(nodes, node->mChildren[j]);
    }
    return nodes;
}

GHashTable *import_assimp_name_nodes(const ImportModel *model, const GPtrArray *sources)
{
    GHashTable *named =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < sources->len; i++) {
        char *name = ((struct aiNode *)sources->pdata[i])->mName.data;
        if (!g_hash_table_contains(named, name))
            g_hash_table_insert(named, name, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(named, name), model->nodes->pdata[i]);
    }
    return named;
}
