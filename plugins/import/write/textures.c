/* Files are used where they lie, and embedded pictures are stored as they are. Only the renderer decodes
 * them, so it is the one to report damage. */
#include "write/textures.h"

#include <gio/gio.h>
#include <string.h>

#include "model/files.h"
#include "texture/image_format.h"

struct ImportTextures {
    const ImportModel *model;
    const char *folder;
    GHashTable *names;   /* from picture to name, or to NULL */
    GError *write_error; /* the first */
};

ImportTextures *import_textures_new(const ImportModel *model, const char *folder)
{
    ImportTextures *textures = g_new(ImportTextures, 1);
    *textures = (ImportTextures){model, folder, g_hash_table_new_full(NULL, NULL, NULL, g_free), NULL};
    return textures;
}

void import_textures_free(ImportTextures *textures)
{
    g_hash_table_unref(textures->names);
    g_clear_error(&textures->write_error);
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
        if (!textures->write_error)
            textures->write_error = g_error_copy(*error);
        return NULL;
    }
    return name_from_rib(textures, path);
}

static bool check_format(const char *format, GError **error)
{
    return format || pail_fail(error, "its format is none of " PAIL_IMAGE_FORMAT_NAMES);
}

static char *extract(ImportTextures *textures, const ImportPicture *picture, GError **error)
{
    const char *format = pail_image_format_of_bytes(picture->bytes, picture->size, picture->name);
    if (!check_format(format, error))
        return NULL;
    /* The renderer knows a TGA file, or a damaged one, only by its extension. */
    const char *dot = strrchr(picture->name, '.');
    g_autofree char *extension =
        g_strcanon(g_strndup(dot ? dot + 1 : format, 8), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
    return store(textures, picture->bytes, picture->size, extension, error);
}

static char *adopt(ImportTextures *textures, const char *reference, GError **error)
{
    g_autofree char *path = import_locate(textures->model, reference);
    bool usable =
        path ? check_format(pail_image_format(path), error) : pail_fail(error, "there is no such file");
    return usable ? name_from_rib(textures, path) : NULL;
}

const char *import_textures_find(ImportTextures *textures, const ImportPicture *picture)
{
    void *name = NULL;
    if (g_hash_table_lookup_extended(textures->names, picture, NULL, &name))
        return name;
    g_autoptr(GError) error = NULL;
    name = picture->bytes ? extract(textures, picture, &error) : adopt(textures, picture->name, &error);
    if (!name && !textures->write_error)
        import_warn(textures->model, "the texture \"%s\" is left out: %s", picture->name, error->message);
    g_hash_table_insert(textures->names, (void *)picture, name);
    return name;
}

bool import_textures_check(const ImportTextures *textures, GError **error)
{
    return !textures->write_error || pail_fail(error, "cannot write its textures to \"%s\": %s",
                                               textures->folder, textures->write_error->message);
}
