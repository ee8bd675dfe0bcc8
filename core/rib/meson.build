core_sources += files('arrays.c', 'binary.c', 'declaration.c', 'input.c', 'lexer.c', 'parser.c', 'read_ahead.c', 'request.c')

# libpail, the viewer and the importers link the writer without the rest of the core.
rib_writer = declare_dependency(
  link_with: static_library('rib-writer', 'writer.c',
    include_directories: core_include,
    dependencies: [glib, libm],
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: core_include,
  dependencies: [glib, libm],
)
