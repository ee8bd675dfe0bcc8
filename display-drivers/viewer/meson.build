stream_reader_sources = files('codec.c', 'layouts.c', 'stream_reader.c')
stream_writer_sources = files('codec.c', 'layouts.c', 'stream_writer.c')

viewer_driver = shared_module('d_viewer', 'connect.c', 'viewer.c', '../query.c', stream_writer_sources,
  name_prefix: '',
  c_args: '-DPAIL_VIEWER_FROM_PLUGINS="@0@"'.format(way_up[plugin_dir] / get_option('bindir') / 'pail-view'),
  # GIO registers types, so it must not be unloaded with the driver.
  link_args: '-Wl,-z,nodelete',
  include_directories: core_include,
  dependencies: [libpail, gio_unix, dependency('dl')],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath,
)
display_drivers += viewer_driver
