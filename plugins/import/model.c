/* Calls assimp, and learns which files it opens. */
#include "model.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/version.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "skin.h"

void import_warn(const ImportModel *model, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    model->listener->warning(model->listener->user, message);
}

bool import_assimp_is_at_least(unsigned major, unsigned minor)
{
    return aiGetVersionMajor() == major ? aiGetVersionMinor() >= minor : aiGetVersionMajor() > major;
}

bool import_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

bool import_model_is_gltf(const ImportModel *model)
{
    return import_has_extension(model->path, ".gltf") || import_has_extension(model->path, ".glb");
}

/* ---- Files */

typedef struct {
    struct aiFile calls;
    FILE *stream;
    long start; /* what lies before is hidden from assimp */
    size_t size;
    char *converted; /* what `stream` reads, if not the file */
} File;

static size_t file_read(struct aiFile *file, char *bytes, size_t size, size_t count)
{
    return fread(bytes, size, count, ((File *)file)->stream);
}

static size_t file_tell(struct aiFile *calls)
{
    const File *file = (File *)calls;
    return (size_t)(ftell(file->stream) - file->start);
}

static size_t file_size(struct aiFile *calls)
{
    return ((File *)calls)->size;
}

static aiReturn file_seek(struct aiFile *calls, size_t offset, enum aiOrigin origin)
{
    const File *file = (File *)calls;
    int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    long target = (long)offset + (whence == SEEK_SET ? file->start : 0);
    return fseek(file->stream, target, whence) == 0 ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

/* The model itself, and whatever an OBJ names. Binary STL may start with any bytes. */
static bool may_be_text(const ImportModel *model, const char *path)
{
    return import_has_extension(model->path, ".obj") ||
           (g_str_equal(path, model->path) && !import_has_extension(path, ".stl"));
}

static bool convert_from_utf16(File *file)
{
    g_autofree char *bytes = g_malloc(file->size);
    rewind(file->stream);
    size_t count = fread(bytes, 1, file->size, file->stream);
    file->converted = g_convert(bytes, (gssize)count, "UTF-8", "UTF-16", &count, &(gsize){0}, NULL);
    if (!file->converted || count != file->size)
        return false;
    file->size = strlen(file->converted);
    FILE *stream = file->size ? fmemopen(file->converted, file->size, "r") : NULL;
    if (stream) {
        fclose(file->stream);
        file->stream = stream;
    }
    return stream != NULL;
}

/* assimp knows only UTF-8 without a byte-order mark. From other text it drops the first line of OBJ, or all
 * of MTL, without a word. */
static bool present_as_utf8(File *file, bool is_text)
{
    char head[4] = "";
    size_t length = fread(head, 1, 3, file->stream);
    if (g_str_has_prefix(head, "\xff\xfe") || g_str_has_prefix(head, "\xfe\xff"))
        return convert_from_utf16(file);
    file->start = g_str_equal(head, "\xef\xbb\xbf") ? 3 : 0;
    file->size -= file->start;
    return !is_text || strlen(head) == length;
}

static void file_close(G_GNUC_UNUSED struct aiFileIO *system, struct aiFile *calls)
{
    File *file = (File *)calls;
    fclose(file->stream);
    g_free(file->converted);
    g_free(file);
}

static struct aiFile *file_open(struct aiFileIO *system, const char *path, G_GNUC_UNUSED const char *mode)
{
    ImportModel *model = (void *)system->UserData;
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!stream)
        return NULL;
    model->listener->file_read(model->listener->user, path);
    File *file = g_new(File, 1);
    *file = (File){.calls = {.ReadProc = file_read,
                             .TellProc = file_tell,
                             .FileSizeProc = file_size,
                             .SeekProc = file_seek},
                   .stream = stream,
                   .size = status.st_size};
    if (may_be_text(model, path) && !present_as_utf8(file, import_has_extension(model->path, ".obj")) &&
        !model->unreadable)
        model->unreadable = g_strdup(path);
    file_seek(&file->calls, 0, aiOrigin_SET);
    return &file->calls;
}

/* assimp goes on without a material library, and says so only in its log. */
static void on_log(const char *message, char *user)
{
    const char *name = strstr(message, "Unable to locate material file ");
    g_autofree char *text = name ? g_strchomp(g_strdup(name + strlen("Unable to locate "))) : NULL;
    if (text)
        import_warn((void *)user, "cannot find the %s", text);
}

/* ---- Nodes */

static void add_placement(ImportModel *model, const struct aiNode *node, const PailMatrix *parent)
{
    PailMatrix own = import_matrix(&node->mTransformation);
    ImportPlacement placement = {node, pail_matrix_multiply(&own, parent)};
    g_array_append_val(model->placements, placement);
}

/* Only for the first node that uses a mesh. */
static void pose(ImportModel *model)
{
    g_autofree bool *posed = g_new0(bool, model->scene->mNumMeshes);
    for (guint i = 0; i < model->placements->len; i++) {
        const ImportPlacement *placement = &g_array_index(model->placements, ImportPlacement, i);
        for (unsigned j = 0; j < placement->node->mNumMeshes; j++) {
            unsigned index = placement->node->mMeshes[j];
            if (!posed[index])
                import_skin_apply(model, model->scene->mMeshes[index], &placement->to_world);
            posed[index] = true;
        }
    }
}

static void measure(ImportModel *model, const ImportPlacement *placement)
{
    enum { VERTICES_PER_SAMPLE = 61 };
    for (unsigned i = 0; i < placement->node->mNumMeshes; i++) {
        const struct aiMesh *mesh = model->scene->mMeshes[placement->node->mMeshes[i]];
        for (unsigned j = 0; j < mesh->mNumVertices; j++) {
            PailVec3 point = pail_matrix_point(&placement->to_world, import_vector(mesh->mVertices[j]));
            if (!import_is_finite(point))
                continue;
            model->bound = pail_bound_add(model->bound, point);
            if (j < VERTICES_PER_SAMPLE || j % VERTICES_PER_SAMPLE == 0)
                g_array_append_val(model->samples, point);
        }
    }
}

/* STL has no convention but that of CAD and printing. assimp turns Collada upright, and FBX from 5.4. */
static bool has_z_up(const ImportModel *model)
{
    const struct aiMetadata *facts = model->scene->mMetaData;
    for (unsigned i = 0; facts && i < facts->mNumProperties && !import_assimp_is_at_least(5, 4); i++)
        if (g_str_equal(facts->mKeys[i].data, "UpAxis") && facts->mValues[i].mType == AI_INT32)
            return *(const int32_t *)facts->mValues[i].mData == 2;
    return import_has_extension(model->path, ".stl");
}

static void flatten(ImportModel *model, bool z_is_up)
{
    static const PailMatrix z_to_y = {{{1, 0, 0, 0}, {0, 0, -1, 0}, {0, 1, 0, 0}, {0, 0, 0, 1}}};
    add_placement(model, model->scene->mRootNode, z_is_up ? &z_to_y : &PAIL_MATRIX_IDENTITY);
    for (guint i = 0; i < model->placements->len; i++) {
        ImportPlacement parent = g_array_index(model->placements, ImportPlacement, i);
        for (unsigned j = 0; j < parent.node->mNumChildren; j++)
            add_placement(model, parent.node->mChildren[j], &parent.to_world);
    }
    pose(model);
    for (guint i = 0; i < model->placements->len; i++)
        measure(model, &g_array_index(model->placements, ImportPlacement, i));
}

PailMatrix import_model_place(const ImportModel *model, const struct aiString *name, int skip)
{
    PailMatrix place = g_array_index(model->placements, ImportPlacement, 0).to_world;
    for (guint i = 0; i < model->placements->len && skip >= 0; i++) {
        const ImportPlacement *placement = &g_array_index(model->placements, ImportPlacement, i);
        if (g_str_equal(placement->node->mName.data, name->data)) {
            place = placement->to_world;
            skip--;
        }
    }
    return place;
}

/* ---- Reading */

/* assimp's validation is not asked for: it refuses good files, such as one with two lights of one name. */
static const struct aiScene *read_scene(ImportModel *model, bool studio)
{
    struct aiLogStream log = {on_log, (char *)model};
    aiAttachLogStream(&log);
    struct aiFileIO files = {file_open, file_close, (aiUserData)model};
    unsigned steps = aiProcess_Triangulate | aiProcess_JoinIdenticalVertices | aiProcess_GenUVCoords |
                     aiProcess_TransformUVCoords;
    /* The normals of STL can only repeat what the corners say, and are often wrong. */
    if (import_has_extension(model->path, ".stl"))
        steps |= aiProcess_DropNormals;
    if (studio)
        steps |= aiProcess_RemoveComponent;
    struct aiPropertyStore *settings = aiCreatePropertyStore();
    aiSetImportPropertyInteger(settings, AI_CONFIG_PP_RVC_FLAGS, aiComponent_CAMERAS | aiComponent_LIGHTS);
    const struct aiScene *scene = aiImportFileExWithProperties(model->path, steps, &files, settings);
    aiReleasePropertyStore(settings);
    aiDetachAllLogStreams();
    return scene;
}

ImportModel *import_model_read(const char *path, ImportChoices choices, const ImportListener *listener,
                               GError **error)
{
    if (access(path, R_OK) != 0) {
        g_set_error(error, IMPORT_ERROR, 0, "cannot read the model: %s", g_strerror(errno));
        return NULL;
    }
    /* assimp knows little of Blender's files after 2.7. */
    if (import_has_extension(path, ".blend")) {
        g_set_error(error, IMPORT_ERROR, 0,
                    "render this in Blender with Pail's add-on, or export it as glTF");
        return NULL;
    }
    g_autoptr(ImportModel) model = g_new(ImportModel, 1);
    *model = (ImportModel){.path = path,
                           .listener = listener,
                           .placements = g_array_new(false, false, sizeof(ImportPlacement)),
                           .samples = g_array_new(false, false, sizeof(PailVec3)),
                           .bound = PAIL_BOUND_EMPTY};
    model->scene = read_scene(model, choices.studio);
    if (model->unreadable) {
        g_set_error(error, IMPORT_ERROR, 0,
                    "\"%s\" is neither UTF-8 nor whole UTF-16 with a byte-order mark; save it as UTF-8",
                    model->unreadable);
        return NULL;
    }
    if (!model->scene) {
        g_set_error(error, IMPORT_ERROR, 0, "cannot read the model: %s", aiGetErrorString());
        return NULL;
    }
    if (model->scene->mRootNode)
        flatten(model, choices.up ? choices.up == 'z' : has_z_up(model));
    if (pail_bound_is_empty(model->bound)) {
        g_set_error(error, IMPORT_ERROR, 0, "the model has no geometry");
        return NULL;
    }
    model->centre = pail_bound_centre(model->bound);
    model->radius = pail_vec3_length(pail_bound_size(model->bound)) / 2;
    if (!isfinite(model->radius * model->radius * 1e4f)) {
        g_set_error(error, IMPORT_ERROR, 0, "the model's coordinates are too large");
        return NULL;
    }
    if (model->radius == 0)
        model->radius = 1;
    return g_steal_pointer(&model);
}

void import_model_free(ImportModel *model)
{
    aiReleaseImport(model->scene);
    g_array_unref(model->placements);
    g_array_unref(model->samples);
    g_free(model->unreadable);
    g_free(model);
}
