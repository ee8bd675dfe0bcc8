# It meets the host through the public headers alone. Of the core it takes the wide float and the thread pool.
light2d_options = {
  'include_directories': core_include,
  'dependencies': [glib, libm],
  'gnu_symbol_visibility': 'hidden',
}

light2d_kernels = []
foreach name, flags : instruction_sets
  light2d_kernels += static_library('light2d-' + name, 'cast_kernel.c', 'light_kernel.c',
    c_args: flags + ['-DPAIL_ISA=' + name],
    kwargs: light2d_options,
  )
endforeach

light2d_library = static_library('light2d',
  'bvh.c',
  'frame.c',
  'geometry.c',
  'keyfile.c',
  'log.c',
  'outline.c',
  'plugin.c',
  'scene.c',
  'shape_reader.c',
  'tracer.c',
  pool_sources,
  link_whole: light2d_kernels,
  kwargs: light2d_options,
)
light2d = declare_dependency(
  link_with: light2d_library,
  include_directories: [core_include, include_directories('..')],
  dependencies: [glib, libm],
)

light2d_plugin = shared_module('pail-renderer-light2d',
  name_prefix: '',
  link_whole: light2d_library,
  link_args: pool_link_args,
  install: true,
  install_dir: plugin_dir,
  kwargs: light2d_options,
)
