core_sources += files(
  'bake.c', 'cloud_rays.c', 'point_classes.c', 'point_clouds.c',
  'displacement_bound.c', 'medium.c', 'hit_grid.c', 'ray_origins.c', 'ray_service.c', 'ray_traits.c',
  'binding.c', 'bounce_probe.c', 'cut_outs.c', 'partial_run.c', 'surface_facts.c',
  'imager.c', 'light_groups.c', 'lights.c', 'machine.c', 'memo.c', 'points.c', 'profiler.c', 'queries.c', 'ray_gathering.c', 'ray_operations.c',
  'ray_hemisphere.c', 'ray_query.c', 'ray_volumes.c', 'shading.c', 'sky.c',
  'scattering.c', 'spaces.c', 'terminator.c', 'text_operations.c', 'texture_operations.c', 'variants.c', 'voxel_operations.c', 'worker.c',
)
kernel_sources += files(
  'ray_fan_kernel.c',
  'control_kernel.c', 'geometric_kernel.c', 'lighting_kernel.c', 'lobe_kernel.c',
  'machine_kernel.c', 'noise_kernel.c', 'perlin_kernel.c', 'voronoi_kernel.c',
)
