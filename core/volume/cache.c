#include "volume/cache.h"

#include "base/once_table.h"
#include "base/strings.h"
#include "volume/vdb_file.h"

#include <sys/stat.h>

struct PailVolumeCache {
    const char *const *plugin_folders;
    PailDiagnostics *diagnostics;
    PailOnceTable *files, *grids;
};

typedef struct {
    GArray *headers; /* NULL if it cannot be read */
    atomic_bool has_failed;
} File;

static void free_file(File *file)
{
    g_clear_pointer(&file->headers, g_array_unref);
    g_free(file);
}

PailVolumeCache *pail_volume_cache_new(const char *const *plugin_folders, PailDiagnostics *diagnostics)
{
    PailVolumeCache *cache = g_new(PailVolumeCache, 1);
    *cache = (PailVolumeCache){plugin_folders, diagnostics, pail_once_table_new((GDestroyNotify)free_file),
                               pail_once_table_new((GDestroyNotify)pail_voxel_grid_free)};
    return cache;
}

void pail_volume_cache_free(PailVolumeCache *cache)
{
    pail_once_table_free(cache->grids);
    pail_once_table_free(cache->files);
    g_free(cache);
}

void pail_volume_cache_forget_grids(PailVolumeCache *cache)
{
    pail_once_table_free(cache->grids);
    cache->grids = pail_once_table_new((GDestroyNotify)pail_voxel_grid_free);
}

static void report(PailVolumeCache *cache, File *file, const char *path, PailLocation where,
                   const GError *error)
{
    if (error && !atomic_exchange(&file->has_failed, true))
        pail_error(cache->diagnostics, where, "cannot read the volume \"%s\": %s", path, error->message);
}

/* A file is known by its inode and time, so that it is read once under any name, and anew once rewritten. */
static File *open_file(PailVolumeCache *cache, const char *path, PailLocation where)
{
    struct stat status = {0};
    stat(path, &status);
    const uint64_t key[] = {status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                            status.st_mtim.tv_nsec};
    PailOnceEntry *entry = pail_once_table_entry(cache->files, key, sizeof key);
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        g_autoptr(GError) error = NULL;
        File *file = entry->value = g_new0(File, 1);
        file->headers = pail_vdb_list_grids(cache->plugin_folders, path, &error);
        report(cache, file, path, where, error);
        pail_once_end(&scope, true);
    }
    return entry->value;
}

static const PailVdbGrid *header_at(const File *file, guint index)
{
    return &g_array_index(file->headers, PailVdbGrid, index);
}

static void refuse(PailVolumeCache *cache, const char *path, PailLocation where, const PailVdbGrid *header)
{
    g_autofree char *name = g_utf8_make_valid(header->name, -1);
    g_autofree char *cause = g_utf8_make_valid(pail_voxel_grid_refusal(header), -1);
    pail_error(cache->diagnostics, where, "cannot use the grid \"%s\" of the volume \"%s\": %s", name, path,
               cause);
}

PailBound pail_volume_cache_bound(PailVolumeCache *cache, const char *path, PailLocation where)
{
    File *file = open_file(cache, path, where);
    PailBound bound = PAIL_BOUND_EMPTY;
    const PailVdbGrid *refused = NULL;
    for (guint i = 0; file->headers && i < file->headers->len; i++) {
        if (pail_voxel_grid_refusal(header_at(file, i)))
            refused = refused ? refused : header_at(file, i);
        else
            bound = pail_bound_union(bound, pail_voxel_grid_bound(header_at(file, i)));
    }
    if (refused && pail_bound_is_empty(bound) && !atomic_exchange(&file->has_failed, true))
        refuse(cache, path, where, refused);
    return bound;
}

static void report_missing(PailVolumeCache *cache, const File *file, const PailGridRequest *request)
{
    enum { MOST_LISTED = 16 };
    g_autoptr(GString) names = g_string_new(file->headers->len > 0 ? NULL : "none");
    for (guint i = 0; i < MIN(file->headers->len, MOST_LISTED); i++)
        g_string_append_printf(names, "%s\"%s\"", i > 0 ? ", " : "", header_at(file, i)->name);
    g_autofree char *valid = g_utf8_make_valid(names->str, -1);
    pail_error(cache->diagnostics, request->where, "the volume \"%s\" has no grid \"%s\"; it has %s",
               request->path, request->name, valid);
}

/* `index` is past the last if there is no such grid. */
static PailVoxelGrid *read_grid(PailVolumeCache *cache, File *file, guint index,
                                const PailGridRequest *request)
{
    if (index == file->headers->len) {
        report_missing(cache, file, request);
        return NULL;
    }
    if (pail_voxel_grid_refusal(header_at(file, index))) {
        refuse(cache, request->path, request->where, header_at(file, index));
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    PailVoxelGrid *grid = pail_vdb_read_grid(cache->plugin_folders, request->path, (int)index, &error);
    report(cache, file, request->path, request->where, error);
    if (grid && !pail_voxel_grid_was_finite(grid))
        pail_warning(cache->diagnostics, request->where,
                     "the grid \"%s\" of the volume \"%s\" has values that are not finite; they count as 0",
                     request->name, request->path);
    return grid;
}

const PailVoxelGrid *pail_volume_cache_grid(PailVolumeCache *cache, const PailGridRequest *request,
                                            bool *is_missing)
{
    File *file = open_file(cache, request->path, request->where);
    guint index = 0;
    while (file->headers && index < file->headers->len &&
           !g_str_equal(header_at(file, index)->name, request->name))
        index++;
    *is_missing = file->headers && index == file->headers->len;
    if (!file->headers || (*is_missing && request->may_be_missing))
        return NULL;
    const void *key[] = {file, pail_intern(request->name)};
    PailOnceEntry *entry = pail_once_table_entry(cache->grids, key, sizeof key);
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        entry->value = read_grid(cache, file, index, request);
        pail_once_end(&scope, true);
    }
    return entry->value;
}
