# The parsers' objects are named here, so that their fuzzer builds without the renderer.
parser_sources = []
foreach folder : ['base', 'color', 'rib', 'sl', 'shaders', 'volume', 'scene', 'ri', 'texture', 'pointcloud']
  parser_sources += sources_by_folder[folder]
endforeach
light2d_parser_sources = ['bvh.c', 'geometry.c', 'keyfile.c', 'log.c', 'outline.c', 'scene.c', 'shape_reader.c']

parser_targets = declare_dependency(
  link_with: static_library('fuzz-parser-targets',
    'bench.c', 'mutate.c', 'parser_targets.c', 'stream_target.c', '../pictures/harness_files.c',
    stream_reader_sources, stream_writer_sources,
    objects: [core_library.extract_objects(parser_sources), light2d_library.extract_objects(light2d_parser_sources)],
    include_directories: [core_include, '../pictures', '../../display-drivers', '../../plugins'],
    dependencies: core_dependencies,
  ),
  include_directories: [core_include, include_directories('../pictures')],
  dependencies: core_dependencies,
)
render_targets = declare_dependency(sources: 'render_targets.c', dependencies: [parser_targets, harness])

test('mutations', executable('test-mutations', 'test_mutations.c', dependencies: render_targets),
  suite: ['unit', 'fuzz'],
  protocol: 'tap',
  env: {
    'G_TEST_SRCDIR': meson.project_source_root() / 'tests',
    # A suppression needs whole stacks, and Debian's libraries have no frame pointers.
    'ASAN_OPTIONS': 'fast_unwind_on_malloc=0:malloc_context_size=8',
    'LSAN_OPTIONS': 'suppressions="@0@"'.format(meson.current_source_dir() / 'leaks-of-libraries'),
  },
  depends: render_parts,
  timeout: 600,
)

if get_option('fuzz')
  fuzzers = {}
  foreach kind, targets : {'parser': parser_targets, 'render': render_targets}
    fuzzers += {kind: executable('pail-fuzz-' + kind, 'fuzzer.c',
      c_args: '-DFUZZ_TARGETS=fuzz_@0@_targets'.format(kind),
      dependencies: targets,
      link_args: '-fsanitize=fuzzer',
      export_dynamic: true,
    )}
  endforeach
  alias_target('parser-fuzzer', fuzzers['parser'])
  alias_target('render-fuzzer', fuzzers['render'], reyes_plugin, light2d_plugin, subdiv_plugin, images_plugin, display_drivers)
endif
