/* The OpenVDB files of a scene. Each grid is read whole when it is first wanted, and then shared.
 * Any thread may ask. It may wait as pail_once_begin() does, so hold no lock. A file that cannot be read
 * gets one error, however many ask for it. */
#pragma once

#include "base/diagnostics.h"
#include "volume/voxel_grid.h"

typedef struct PailVolumeCache PailVolumeCache;

/* The folders must outlive the cache. */
PailVolumeCache *pail_volume_cache_new(const char *const *plugin_folders, PailDiagnostics *diagnostics);
void pail_volume_cache_free(PailVolumeCache *cache);

/* Between frames, while nothing uses them. */
void pail_volume_cache_forget_grids(PailVolumeCache *cache);

/* Of all the file's grids, without reading their voxels. Empty after a message, or if it has no voxel. */
PailBound pail_volume_cache_bound(PailVolumeCache *cache, const char *path, PailLocation where);

typedef struct {
    const char *path, *name;
    bool may_be_missing;
    PailLocation where;
} PailGridRequest;

/* NULL after an error, or if the file lacks it and may. Then `is_missing` tells which. */
const PailVoxelGrid *pail_volume_cache_grid(PailVolumeCache *cache, const PailGridRequest *request,
                                            bool *is_missing);
