/* The file is written without a name, so that nothing is left however the process ends. File systems that
 * cannot do that, such as NFS, get a hidden name. That follows from the real one, so the next
 * writer of the same file takes over what a killed one has left. */
#include "host/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

enum { MAX_LINKS = 40 };

struct PailOutputFile {
    char *path;
    int descriptor; /* -1 once kept, and for a device, which is written in place */
    char *unnamed;  /* the descriptor's path in /proc, or NULL */
    char *hidden;   /* or NULL */
};

char *pail_output_real_path(const char *name)
{
    g_autofree char *path = g_strdup(name);
    for (int i = 0; i < MAX_LINKS && *path; i++) {
        char *real = realpath(path, NULL);
        /* A pipe's link in /proc leads nowhere, and yet it can be opened. */
        if (real || errno != ENOENT || g_file_test(path, G_FILE_TEST_EXISTS) || g_str_has_suffix(path, "/"))
            return real ? real : g_steal_pointer(&path);
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *link = g_file_read_link(path, NULL);
        if (!link) {
            g_autofree char *real_folder = pail_output_real_path(g_str_equal(folder, path) ? "" : folder);
            g_autofree char *base = g_path_get_basename(path);
            return g_build_filename(real_folder, base, NULL);
        }
        g_free(path);
        path = g_build_filename(g_path_is_absolute(link) ? "" : folder, link, NULL);
    }
    return g_steal_pointer(&path);
}

static bool fail_with(int code, GError **error)
{
    g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(code), g_strerror(code));
    return false;
}

static char *random_hidden_name(const PailOutputFile *file)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    return g_strdup_printf("%s/.pail-%08x%08x", folder, g_random_int(), g_random_int());
}

/* A writer holds the lock until its file has been renamed or removed. */
static bool lock_if_abandoned(int descriptor, const char *path)
{
    struct stat opened, named;
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 && fstat(descriptor, &opened) == 0 &&
           lstat(path, &named) == 0 && opened.st_ino == named.st_ino && S_ISREG(opened.st_mode) &&
           opened.st_nlink == 1 && opened.st_uid == geteuid();
}

static bool create_hidden(PailOutputFile *file, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    g_autofree char *base = g_path_get_basename(file->path);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, base, -1);
    g_autofree char *hidden = g_strdup_printf("%s/.pail-%.16s", folder, hash);
    int left = open(hidden, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (left >= 0 && lock_if_abandoned(left, hidden))
        g_unlink(hidden);
    if (left >= 0)
        close(left);

    const int flags = O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC;
    file->descriptor = open(hidden, flags, 0666);
    if (file->descriptor < 0 && errno == EEXIST) {
        g_free(hidden);
        hidden = random_hidden_name(file);
        file->descriptor = open(hidden, flags, 0666);
    }
    if (file->descriptor < 0)
        return fail_with(errno, error);
    flock(file->descriptor, LOCK_EX);
    file->hidden = g_steal_pointer(&hidden);
    return true;
}

static bool create(PailOutputFile *file, const GStatBuf *earlier, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(file->path);
    if (g_access("/proc/self/fd", F_OK) == 0)
        file->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file->descriptor >= 0)
        file->unnamed = g_strdup_printf("/proc/self/fd/%d", file->descriptor);
    else if (!create_hidden(file, error))
        return false;
    if (earlier)
        fchmod(file->descriptor, (earlier->st_mode & 0777) | S_IRUSR | S_IWUSR);
    return true;
}

static bool prepare(PailOutputFile *file, bool needs_seeking, GError **error)
{
    GStatBuf earlier;
    if (g_stat(file->path, &earlier) != 0)
        return errno == ENOENT && *file->path ? create(file, NULL, error) : fail_with(errno, error);
    if (S_ISDIR(earlier.st_mode))
        return fail_with(EISDIR, error);
    if (needs_seeking && S_ISFIFO(earlier.st_mode))
        return fail_with(ESPIPE, error);
    if (g_access(file->path, W_OK) != 0)
        return fail_with(errno, error);
    return !S_ISREG(earlier.st_mode) || create(file, &earlier, error);
}

PailOutputFile *pail_output_file_new(const char *name, bool needs_seeking, GError **error)
{
    g_autoptr(PailOutputFile) file = g_new(PailOutputFile, 1);
    *file = (PailOutputFile){.path = pail_output_real_path(name), .descriptor = -1};
    return prepare(file, needs_seeking, error) ? g_steal_pointer(&file) : NULL;
}

void pail_output_file_free(PailOutputFile *file)
{
    if (file->hidden)
        g_unlink(file->hidden);
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->hidden);
    g_free(file->unnamed);
    g_free(file->path);
    g_free(file);
}

const char *pail_output_file_working_path(const PailOutputFile *file)
{
    return file->hidden ? file->hidden : file->unnamed ? file->unnamed : file->path;
}

const char *pail_output_file_path(const PailOutputFile *file)
{
    return file->path;
}

bool pail_output_file_keep_as(PailOutputFile *file, const char *path, GError **error)
{
    if (file->descriptor < 0)
        return true;
    /* A link cannot replace a file, so it takes a hidden name for a moment. */
    if (!file->hidden) {
        g_autofree char *hidden = random_hidden_name(file);
        if (linkat(AT_FDCWD, file->unnamed, AT_FDCWD, hidden, AT_SYMLINK_FOLLOW) != 0)
            return fail_with(errno, error);
        file->hidden = g_steal_pointer(&hidden);
    }
    /* NFS may report a full disk only on closing, which libtiff does not check. It reports it to each
     * descriptor that was open at the time. Closing a copy keeps the lock. */
    if (close(fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0)) != 0 || g_rename(file->hidden, path) != 0)
        return fail_with(errno, error);
    close(g_steal_fd(&file->descriptor));
    g_clear_pointer(&file->hidden, g_free);
    return true;
}

bool pail_output_file_keep(PailOutputFile *file, GError **error)
{
    return pail_output_file_keep_as(file, file->path, error);
}

bool pail_output_file_write(const char *name, const void *bytes, size_t size, GError **error)
{
    g_autoptr(PailOutputFile) file = pail_output_file_new(name, false, error);
    FILE *stream = file ? fopen(pail_output_file_working_path(file), "we") : NULL;
    bool written = stream && fwrite(bytes, 1, size, stream) == size;
    if ((stream && fclose(stream) != 0) || (file && !written))
        written = fail_with(errno, error);
    if (written && pail_output_file_keep(file, error))
        return true;
    g_prefix_error(error, "cannot write \"%s\": ", name);
    return false;
}
