# What an output may replace, and how files are written. The programs that write files themselves link it too.
guard = declare_dependency(
  link_with: static_library('guard', 'file_kind.c', 'file_stamps.c', 'guard.c', 'output_file.c',
    'temporary_folder.c', '../base/diagnostics.c',
    include_directories: core_include,
    dependencies: [glib, libtiff],
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: core_include,
  dependencies: glib,
)

host_sources = files(
  'checkpoint_file.c',
  'checkpoints.c',
  'display.c',
  'driver.c',
  'dspy_helpers.c',
  'dspy_parameters.c',
  'packing.c',
  'plugins.c',
  'render.c',
  'routing.c',
  'scene.c',
  'statistics.c',
  'view_spec.c',
  'view_table.c',
  'view_transform.c',
)
host_sources += files(
  '../base/arena.c',
  '../base/module.c',
  '../rib/declaration.c',
  '../texture/tiff_file.c',
  'ri/arguments.c',
  'ri/context.c',
  'ri/file_outlet.c',
  'ri/geometry.c',
  'ri/options.c',
  'ri/request_outlet.c',
  'ri/standard.c',
  'ri/state.c',
  'ri/variadic.c',
)

libpail_library = shared_library('pail', host_sources,
  include_directories: core_include,
  dependencies: [guard, rib_writer, profiles, gmodule, json_glib, libm, libtiff, dependency('dl')],
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  install: true,
)
libpail = declare_dependency(link_with: libpail_library, include_directories: public_include, dependencies: glib)

# The `install_rpath` of programs and of plugins that link libpail.
program_rpath = '$ORIGIN' / way_up[get_option('bindir')] / get_option('libdir')
plugin_rpath = '$ORIGIN/..'

# Lies beside the library in the build tree only, so an installed Pail never looks there.
configure_file(input: 'uninstalled-plugin-folders', output: '@PLAINNAME@', configuration: {'top': '../..'})

install_subdir('../include/pail', install_dir: get_option('includedir'))
import('pkgconfig').generate(libpail_library,
  name: 'pail',
  description: 'The Pail renderer: its host library, C binding and plugin interfaces',
  requires: glib,
  subdirs: ['.', 'pail'],
  libraries: ['-Wl,-rpath,${libdir}'],
  variables: ['plugindir=${libdir}/pail'],
)
