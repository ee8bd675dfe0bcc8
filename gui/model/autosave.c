/* The folder is named by a hash of the scene's path and a random suffix. Its one file is the three strings of
 * a PailAutosaveState, as the text of a GVariant. */
#include "model/autosave.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/assert.h"

struct PailAutosave {
    char *scene_hash;
    char *folder; /* NULL while there is none */
    int lock;
    GVariant *state; /* of an adopted one */
};

static char *root_folder(void)
{
    return g_build_filename(g_get_user_state_dir(), "pail", "autosave", NULL);
}

static char *state_path(const char *folder)
{
    return g_build_filename(folder, "edits", NULL);
}

static bool lock_folder(PailAutosave *autosave, const char *folder)
{
    int lock = g_open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
    if (lock < 0)
        return false;
    /* On a file system without locks, offering a running viewer's edits is the lesser harm. */
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        close(lock);
        return false;
    }
    autosave->lock = lock;
    autosave->folder = g_strdup(folder);
    return true;
}

static void unlock_folder(PailAutosave *autosave)
{
    if (autosave->folder)
        close(autosave->lock);
    g_clear_pointer(&autosave->folder, g_free);
}

PailAutosave *pail_autosave_new(const char *scene)
{
    PailAutosave *autosave = g_new0(PailAutosave, 1);
    g_autofree char *real = realpath(scene, NULL);
    autosave->scene_hash = g_compute_checksum_for_string(G_CHECKSUM_SHA1, real ? real : scene, -1);
    return autosave;
}

void pail_autosave_free(PailAutosave *autosave)
{
    unlock_folder(autosave);
    g_clear_pointer(&autosave->state, g_variant_unref);
    g_free(autosave->scene_hash);
    g_free(autosave);
}

/* ---- Orphans */

static time_t modified_time(const char *path)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 ? status.st_mtime : 0;
}

static int compare_ages(const void *a, const void *b)
{
    time_t first = modified_time(*(char *const *)a), second = modified_time(*(char *const *)b);
    return (first < second) - (first > second);
}

static GVariant *read_state(const char *folder)
{
    g_autofree char *path = state_path(folder), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL)
               ? g_variant_parse(G_VARIANT_TYPE("(ayayay)"), text, NULL, NULL, NULL)
               : NULL;
}

PailAutosave *pail_autosave_adopt(const char *scene)
{
    PailAutosave *autosave = pail_autosave_new(scene);
    g_autofree char *root = root_folder();
    g_autoptr(GDir) directory = g_dir_open(root, 0, NULL);
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; directory && (name = g_dir_read_name(directory));)
        if (g_str_has_prefix(name, autosave->scene_hash))
            g_ptr_array_add(folders, g_build_filename(root, name, NULL));
    g_ptr_array_sort(folders, compare_ages);

    for (guint i = 0; i < folders->len; i++) {
        autosave->state = lock_folder(autosave, folders->pdata[i]) ? read_state(autosave->folder) : NULL;
        if (autosave->state)
            return autosave;
        unlock_folder(autosave);
    }
    pail_autosave_free(autosave);
    return NULL;
}

PailAutosaveState pail_autosave_state(const PailAutosave *autosave)
{
    pail_assert(autosave->state);
    PailAutosaveState state;
    g_variant_get(autosave->state, "(^&ay^&ay^&ay)", &state.path, &state.file_text, &state.edits);
    return state;
}

/* ---- Writing */

static bool make_folder(PailAutosave *autosave, GError **error)
{
    g_autofree char *root = root_folder();
    g_autofree char *folder = g_strconcat(root, "/", autosave->scene_hash, "-XXXXXX", NULL);
    if (g_mkdir_with_parents(root, 0700) == 0 && g_mkdtemp(folder) && lock_folder(autosave, folder))
        return true;
    int number = errno;
    g_autofree char *name = g_filename_display_name(root);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(number), "%s: %s", name, g_strerror(number));
    return false;
}

bool pail_autosave_write(PailAutosave *autosave, const PailAutosaveState *state, GError **error)
{
    if (!autosave->folder && !make_folder(autosave, error))
        return false;
    g_autoptr(GVariant) value =
        g_variant_ref_sink(g_variant_new("(^ay^ay^ay)", state->path, state->file_text, state->edits));
    g_autofree char *path = state_path(autosave->folder), *text = g_variant_print(value, FALSE);
    return g_file_set_contents(path, text, -1, error);
}

void pail_autosave_remove(PailAutosave *autosave)
{
    if (!autosave->folder)
        return;
    g_autofree char *path = state_path(autosave->folder);
    g_remove(path);
    g_rmdir(autosave->folder);
    unlock_folder(autosave);
}
