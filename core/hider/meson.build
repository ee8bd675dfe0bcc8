core_sources += files('displacement.c', 'film.c', 'filter.c', 'group.c', 'hider.c', 'occlusion.c', 'overlap.c',
  'patterns.c', 'raster_grid.c', 'resolve.c', 'samples.c', 'hit_filter.c', 'layers.c', 'tiling.c', 'tree.c', 'vertex_paths.c', 'view.c',
  'visibility.c', 'adaptive.c', 'camera_rays.c', 'cell_sums.c', 'cryptomatte.c', 'eye_media.c', 'pixel_sums.c', 'ray_hider.c')
kernel_sources += files('face_cull_kernel.c', 'filter_kernel.c', 'occlusion_kernel.c', 'resolve_kernel.c', 'scan_kernel.c',
  'raster_kernel.c', 'samples_kernel.c', 'sieve_kernel.c', 'sort_kernel.c', 'stratum_kernel.c', 'camera_rays_kernel.c')
