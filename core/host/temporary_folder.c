/* A folder cannot be unlinked and still used, and nothing runs in a process after SIGKILL. So a shell in a
 * session of its own waits on a pipe, the lifeline, and removes the folder when that closes. If the shell is
 * killed too, as when a whole control group is, the next process sweeps: a folder is in use only while its
 * owner file is locked. */
#include "host/temporary_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <stdbool.h>
#include <string.h>
#include <sys/file.h>

#define PREFIX "pail-tmp-"
/* It holds the host's name, since not every shared file system shares its locks. No escaped name of an output
 * has a "#". */
#define OWNER_FILE "#owner"

enum { OPEN_FOLDERS = 8 };

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int kind,
                        G_GNUC_UNUSED struct FTW *place)
{
    g_remove(path);
    return 0;
}

static void remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool is_abandoned(const char *path)
{
    GStatBuf status;
    if (g_lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return false;
    g_autofree char *owner_path = g_build_filename(path, OWNER_FILE, NULL);
    g_autofree char *host = NULL;
    if (!g_file_get_contents(owner_path, &host, NULL, NULL) || !g_str_equal(host, g_get_host_name()))
        return false;
    int lock = open(owner_path, O_RDWR | O_CLOEXEC);
    if (lock < 0)
        return false;
    bool is_unlocked = flock(lock, LOCK_EX | LOCK_NB) == 0;
    close(lock);
    return is_unlocked;
}

static void sweep(void)
{
    g_autoptr(GDir) entries = g_dir_open(g_get_tmp_dir(), 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path =
            g_str_has_prefix(name, PREFIX) ? g_build_filename(g_get_tmp_dir(), name, NULL) : NULL;
        if (path && is_abandoned(path))
            remove_tree(path);
    }
}

/* The name is written last, so no sweep takes a folder that is yet to be locked. */
static bool lock_folder(PailTemporaryFolder *folder)
{
    g_autofree char *path = g_build_filename(folder->path, OWNER_FILE, NULL);
    const char *host = g_get_host_name();
    folder->lock = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return folder->lock >= 0 && (flock(folder->lock, LOCK_EX) != 0 ||
                                 write(folder->lock, host, strlen(host)) == (ssize_t)strlen(host));
}

static void leave_session(G_GNUC_UNUSED void *user)
{
    setsid();
}

/* Without the shell, the sweep remains. */
static void start_remover(PailTemporaryFolder *folder)
{
    const char *command[] = {"/bin/sh", "-c",
                             "trap '' HUP INT TERM; read -r line; command -p rm -rf -- \"$0\"", folder->path,
                             NULL};
    g_spawn_async_with_pipes_and_fds(
        "/", command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
        leave_session, NULL, -1, -1, -1, NULL, NULL, 0, NULL, &folder->lifeline, NULL, NULL, NULL);
}

static PailTemporaryFolder *fail(GError **error)
{
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
                "cannot write in the temporary folder %s: %s", g_get_tmp_dir(), g_strerror(errno));
    return NULL;
}

PailTemporaryFolder *pail_temporary_folder_new(GError **error)
{
    sweep();
    g_autofree char *pattern = g_build_filename(g_get_tmp_dir(), PREFIX "XXXXXX", NULL);
    g_autofree char *path = g_canonicalize_filename(pattern, NULL);
    if (!g_mkdtemp(path))
        return fail(error);
    g_autoptr(PailTemporaryFolder) folder = g_new(PailTemporaryFolder, 1);
    *folder = (PailTemporaryFolder){g_steal_pointer(&path), -1, -1};
    if (!lock_folder(folder))
        return fail(error);
    start_remover(folder);
    return g_steal_pointer(&folder);
}

void pail_temporary_folder_free(PailTemporaryFolder *folder)
{
    /* NFS keeps a hidden file in the folder for as long as one is open. */
    if (folder->lock >= 0)
        close(folder->lock);
    remove_tree(folder->path);
    if (folder->lifeline >= 0)
        close(folder->lifeline);
    g_free(folder->path);
    g_free(folder);
}
