core_sources += files('cache.c', 'vdb_file.c', 'voxel_grid.c')
