#include "model/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "model/memory_limit.h"

#define NOT_TEXT "\"%s\" is neither UTF-8 nor whole UTF-16 with a byte-order mark; save it as UTF-8"

bool import_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

static char *find_in_any_case(const char *folder, const char *wanted)
{
    g_autoptr(GDir) neighbours = g_dir_open(folder, 0, NULL);
    for (const char *name; neighbours && (name = g_dir_read_name(neighbours));) {
        g_autofree char *path =
            g_ascii_strcasecmp(name, wanted) == 0 ? g_build_filename(folder, name, NULL) : NULL;
        if (path && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* Models made on Windows name their files with backslashes, in any letter case, and often by a path that
 * existed only there. Many that should escape a name as a URI do not. */
char *import_locate(const ImportModel *model, const char *reference)
{
    g_autofree char *folder = g_path_get_dirname(model->path);
    g_autofree char *home = g_canonicalize_filename(folder, NULL);
    g_autofree char *slashed = g_strdelimit(g_strdup(reference), "\\", '/');
    const char *as_typed = slashed + (g_str_has_prefix(slashed, "file:///") ? strlen("file://") : 0);
    g_autofree char *unescaped = g_uri_unescape_string(as_typed, NULL);
    const char *name = unescaped ? unescaped : as_typed;
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *in_textures = g_build_filename("textures", base, NULL);
    const char *names[] = {name, as_typed, base, in_textures};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_canonicalize_filename(names[i % G_N_ELEMENTS(names)], home);
        g_autofree char *parent = g_path_get_dirname(path), *last = g_path_get_basename(path);
        char *found = i >= G_N_ELEMENTS(names)                    ? find_in_any_case(parent, last)
                      : g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&path)
                                                                  : NULL;
        if (found) {
            model->listener->file_read(model->listener->user, found);
            return found;
        }
    }
    g_autofree char *missing = g_canonicalize_filename(name, home);
    model->listener->file_read(model->listener->user, missing);
    return NULL;
}

GBytes *import_read_bytes(const ImportModel *model, const char *path, GError **error)
{
    model->listener->file_read(model->listener->user, path);
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        (void)pail_fail(error, "%s",
                        access(path, F_OK) == 0 ? "it is not a regular file" : g_strerror(errno));
        return NULL;
    }
    import_memory_limit_extend(status.st_size);
    char *contents = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &contents, &size, error) ? g_bytes_new_take(contents, size) : NULL;
}

static bool starts_with(GBytes *bytes, const char *mark)
{
    return g_bytes_get_size(bytes) >= strlen(mark) &&
           memcmp(g_bytes_get_data(bytes, NULL), mark, strlen(mark)) == 0;
}

GBytes *import_decode_text(GBytes *bytes, const char *path, GError **error)
{
    gsize size = 0, taken = 0, made = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    if (starts_with(bytes, "\xef\xbb\xbf"))
        return g_bytes_new_from_bytes(bytes, 3, size - 3);
    if (!starts_with(bytes, "\xff\xfe") && !starts_with(bytes, "\xfe\xff"))
        return g_bytes_ref(bytes);
    g_autofree char *text = g_convert(data, (gssize)size, "UTF-8", "UTF-16", &taken, &made, NULL);
    if (text && taken == size)
        return g_bytes_new_take(g_steal_pointer(&text), made);
    (void)pail_fail(error, NOT_TEXT, path);
    return NULL;
}

char *import_read_text(const ImportModel *model, const char *path, GError **error)
{
    g_autoptr(GBytes) stored = import_read_bytes(model, path, error);
    g_autoptr(GBytes) bytes = stored ? import_decode_text(stored, path, error) : NULL;
    if (!bytes)
        return NULL;
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    /* Some programs end a file with zeros. */
    while (size > 0 && data[size - 1] == '\0')
        size--;
    if (size > 0 && memchr(data, '\0', size)) {
        (void)pail_fail(error, NOT_TEXT, path);
        return NULL;
    }
    return g_strndup(size ? data : "", size);
}

bool import_picture_exists(const ImportModel *model, const ImportPicture *picture)
{
    g_autofree char *path = picture->bytes ? NULL : import_locate(model, picture->name);
    return picture->bytes || path;
}

char *import_program_folder(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    return g_path_get_dirname(program ? program : ".");
}
