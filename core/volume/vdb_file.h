/* Reads OpenVDB files through the plugin pail-vdb, which runs as a process of its own. Any thread may call
 * these. Errors do not name the file. */
#pragma once

#include "volume/voxel_grid.h"

/* The PailVdbGrid of each grid in the file. The list of folders ends with NULL, or is NULL. */
GArray *pail_vdb_list_grids(const char *const *plugin_folders, const char *path, GError **error);

/* `index` is the grid's place in that list. */
PailVoxelGrid *pail_vdb_read_grid(const char *const *plugin_folders, const char *path, int index,
                                  GError **error);
