/* Files are used where they lie, and embedded pictures are stored as they are. Only the renderer decodes
 * them, so it is the one to report damage. */
#include "textures.h"

#include <gio/gio.h>
#include <png.h>
#include <string.h>

#include "texture/image_format.h"

struct ImportTextures {
    const ImportModel *model;
    const char *folder;
    GHashTable *names; /* from reference to name, or to NULL */
    bool write_failed;
};

ImportTextures *import_textures_new(const ImportModel *model, const char *folder)
{
    ImportTextures *textures = g_new(ImportTextures, 1);
    *textures = (ImportTextures){model, folder,
                                 g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), false};
    return textures;
}

void import_textures_free(ImportTextures *textures)
{
    g_hash_table_unref(textures->names);
    g_free(textures);
}

/* Relative to the RIB if it lies within the RIB's folder, so that both can move together. */
static char *name_from_rib(const ImportTextures *textures, const char *path)
{
    g_autoptr(GFile) store_folder = g_file_new_for_path(textures->folder);
    g_autoptr(GFile) rib_folder = g_file_get_parent(store_folder);
    g_autoptr(GFile) file = g_file_new_for_path(path);
    char *relative = g_file_get_relative_path(rib_folder, file);
    return relative ? relative : g_strdup(path);
}

/* Named by its contents: the model's own names may lead anywhere, and an earlier RIB keeps its pictures. One
 * that is there stays, since the user may have retouched it. */
static char *store(ImportTextures *textures, const void *bytes, size_t size, const char *extension,
                   GError **error)
{
    g_autofree char *hash = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, size);
    g_autofree char *path = g_strdup_printf("%s/%.16s.%s", textures->folder, hash, extension);
    g_mkdir_with_parents(textures->folder, 0777);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        !g_file_set_contents(path, bytes, (gssize)size, error)) {
        textures->write_failed = true;
        return NULL;
    }
    return name_from_rib(textures, path);
}

/* ---- Embedded pictures */

static const struct aiTexture *find_embedded(const struct aiScene *scene, const char *reference)
{
    guint64 index = 0;
    if (*reference == '*' && g_ascii_string_to_unsigned(reference + 1, 10, 0, G_MAXINT, &index, NULL))
        return index < scene->mNumTextures ? scene->mTextures[index] : NULL;
    for (unsigned i = 0; i < scene->mNumTextures; i++)
        if (g_str_equal(scene->mTextures[i]->mFilename.data, reference))
            return scene->mTextures[i];
    return NULL;
}

static char *store_texels(ImportTextures *textures, const struct aiTexture *texture, GError **error)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = texture->mWidth,
                       .height = texture->mHeight,
                       .format = PNG_FORMAT_BGRA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    g_autofree void *bytes = g_malloc(size);
    if (png_image_write_to_memory(&image, bytes, &size, false, texture->pcData, 0, NULL))
        return store(textures, bytes, size, "png", error);
    g_set_error_literal(error, IMPORT_ERROR, 0, image.message);
    return NULL;
}

static bool check_format(const char *format, GError **error)
{
    if (!format)
        g_set_error_literal(error, IMPORT_ERROR, 0, "its format is none of " PAIL_IMAGE_FORMAT_NAMES);
    return format != NULL;
}

/* With a height of 0, it holds the `mWidth` bytes of a file. */
static char *extract(ImportTextures *textures, const struct aiTexture *texture, GError **error)
{
    if (texture->mHeight > 0)
        return store_texels(textures, texture, error);
    g_autofree char *extension = g_strndup(texture->achFormatHint, sizeof texture->achFormatHint);
    g_strcanon(extension, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    g_autofree char *name = g_strconcat(".", extension, NULL);
    if (!check_format(pail_image_format_of_bytes(texture->pcData, texture->mWidth, name), error))
        return NULL;
    return store(textures, texture->pcData, texture->mWidth, *extension ? extension : "picture", error);
}

/* ---- Files */

/* Models made on Windows name their pictures with backslashes, in any letter case, and often by a path that
 * existed only there. */
static char *locate(const char *model_path, const char *reference)
{
    g_autofree char *folder = g_path_get_dirname(model_path);
    g_autofree char *home = g_canonicalize_filename(folder, NULL);
    g_autofree char *slashed = g_strdelimit(g_strdup(reference), "\\", '/');
    g_autofree char *unescaped = g_uri_unescape_string(reference, NULL);
    g_autofree char *base = g_path_get_basename(slashed);
    g_autofree char *in_textures = g_build_filename("textures", base, NULL);
    const char *names[] = {slashed, unescaped ? unescaped : slashed, base, in_textures};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_canonicalize_filename(names[i], home);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    g_autoptr(GDir) neighbours = g_dir_open(home, 0, NULL);
    for (const char *name; neighbours && (name = g_dir_read_name(neighbours));)
        if (g_ascii_strcasecmp(name, base) == 0)
            return g_build_filename(home, name, NULL);
    return NULL;
}

static char *adopt(ImportTextures *textures, const char *reference, GError **error)
{
    g_autofree char *path = locate(textures->model->path, reference);
    if (!path) {
        g_set_error(error, IMPORT_ERROR, 0, "there is no such file");
        return NULL;
    }
    const ImportListener *listener = textures->model->listener;
    listener->file_read(listener->user, path);
    return check_format(pail_image_format(path), error) ? name_from_rib(textures, path) : NULL;
}

const char *import_textures_find(ImportTextures *textures, const char *reference)
{
    void *name = NULL;
    if (g_hash_table_lookup_extended(textures->names, reference, NULL, &name))
        return name;
    g_autoptr(GError) error = NULL;
    const struct aiTexture *embedded = find_embedded(textures->model->scene, reference);
    name = embedded ? extract(textures, embedded, &error) : adopt(textures, reference, &error);
    if (!name)
        import_warn(textures->model, "the texture \"%s\" is left out: %s", reference, error->message);
    g_hash_table_insert(textures->names, g_strdup(reference), name);
    return name;
}

bool import_textures_are_written(const ImportTextures *textures)
{
    return !textures->write_failed;
}
