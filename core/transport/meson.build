make_albedo_tables = executable('make-albedo-tables', 'make_albedo_tables.c',
  c_args: exact_args + ['-Wno-psabi'],
  include_directories: core_include,
  dependencies: meson.get_compiler('c', native: true).find_library('m'),
  override_options: ['optimization=2'],
  native: true,
)
core_sources += custom_target('albedo-tables', command: make_albedo_tables, output: 'albedo_tables.c', capture: true)
kernel_sources += files('bsdf_kernel.c')
core_sources += files('emission_probe.c', 'emissive_surfaces.c', 'emitter.c', 'light_probe.c', 'light_tree.c', 'lights.c', 'windows.c')
kernel_sources += files('lights_kernel.c')
core_sources += files('grid_lighting.c', 'integrator.c', 'path_outputs.c', 'path_recorder.c', 'shadow_rays.c')
core_sources += files('light_guides.c', 'majorant_grid.c', 'march.c', 'heterogeneous_media.c')
core_sources += files('media.c', 'media_spans.c', 'path_media.c')
kernel_sources += files('path_media_kernel.c')
core_sources += files('cached_paths.c', 'radiance_cache.c')
kernel_sources += files('path_branch_kernel.c', 'path_hit_kernel.c', 'path_light_kernel.c', 'path_scatter_kernel.c', 'path_start_kernel.c')
kernel_sources += files('path_subsurface_kernel.c', 'random_walk_kernel.c')
