/* The text has a line for each file: "SIZE:SECONDS.NANOSECONDS PATH", with the path escaped as in C. Inodes
 * are left out, since they may differ between the nodes that mount one file system. A variable has a hash
 * for its stamp, since its value may be private. */
#include "host/file_stamps.h"

#include <glib/gstdio.h>
#include <stdint.h>
#include <string.h>

enum { MOST_PATHS_NAMED = 5 };

#define ABSENT "absent"

static char *stamp_of(const char *path)
{
    if (*path == '$')
        return g_compute_checksum_for_string(G_CHECKSUM_SHA256, g_getenv(path + 1) ? g_getenv(path + 1) : "",
                                             -1);
    GStatBuf status;
    if (g_stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return g_strdup(ABSENT);
    return g_strdup_printf("%jd:%jd.%09ld", (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                           status.st_mtim.tv_nsec);
}

PailFileStamps *pail_file_stamps_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Takes `key`. */
static void add(PailFileStamps *stamps, char *key, bool is_absent)
{
    if (g_hash_table_contains(stamps, key))
        g_free(key);
    else
        g_hash_table_insert(stamps, key, is_absent ? g_strdup(ABSENT) : stamp_of(key));
}

static char *key_of_file(const char *path)
{
    return g_strconcat(*path == '$' ? "./" : "", path, NULL);
}

void pail_file_stamps_add(PailFileStamps *stamps, const char *path)
{
    add(stamps, key_of_file(path), false);
}

void pail_file_stamps_add_absent(PailFileStamps *stamps, const char *path)
{
    add(stamps, key_of_file(path), true);
}

void pail_file_stamps_add_variable(PailFileStamps *stamps, const char *name)
{
    add(stamps, g_strconcat("$", name, NULL), false);
}

void pail_file_stamps_merge(PailFileStamps *stamps, PailFileStamps *others)
{
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, others);
    for (void *path, *stamp; g_hash_table_iter_next(&entries, &path, &stamp);)
        if (!g_hash_table_contains(stamps, path))
            g_hash_table_insert(stamps, g_strdup(path), g_strdup(stamp));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *pail_file_stamps_find_changed(PailFileStamps *stamps)
{
    GPtrArray *changed = g_ptr_array_new();
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, stamps);
    for (void *path, *stamp; g_hash_table_iter_next(&entries, &path, &stamp);) {
        g_autofree char *now = stamp_of(path);
        if (!g_str_equal(now, stamp))
            g_ptr_array_add(changed, path);
    }
    return changed;
}

char *pail_file_stamps_to_text(PailFileStamps *stamps)
{
    GString *text = g_string_new(NULL);
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, stamps);
    for (void *path, *stamp; g_hash_table_iter_next(&entries, &path, &stamp);) {
        g_autofree char *escaped = g_strescape(path, NULL);
        g_string_append_printf(text, "%s %s\n", (char *)stamp, escaped);
    }
    return g_string_free(text, false);
}

bool pail_file_stamps_parse(PailFileStamps *stamps, const char *text)
{
    if (!g_str_has_suffix(text, "\n"))
        return false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; line[1]; line++) {
        const char *space = strchr(*line, ' ');
        if (!space)
            return false;
        g_hash_table_insert(stamps, g_strcompress(space + 1), g_strndup(*line, space - *line));
    }
    return true;
}

char *pail_file_stamps_describe_changed(GPtrArray *paths)
{
    g_ptr_array_sort(paths, compare_paths);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(paths->len, MOST_PATHS_NAMED); i++)
        g_string_append_printf(text, "%s\"%s\"", i > 0 ? ", " : "", (const char *)paths->pdata[i]);
    if (paths->len > MOST_PATHS_NAMED)
        g_string_append_printf(text, " and %u more", paths->len - MOST_PATHS_NAMED);
    return g_string_free(g_string_append(text, paths->len == 1 ? " has changed" : " have changed"), false);
}
