remote_sources = files('protocol.c', 'remote_render.c')

# The viewer looks for it among the plugins.
viewer_renderer = executable('pail-view-render', 'pail-view-render.c', 'protocol.c', '../../core/tools/out_of_memory.c',
  stream_reader_sources, stream_writer_sources,
  include_directories: [viewer_include, core_include],
  dependencies: [libpail, gio_unix, libm],
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath,
)
