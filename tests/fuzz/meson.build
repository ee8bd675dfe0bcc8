fuzz_targets = declare_dependency(
  link_with: static_library('fuzz-targets', 'mutate.c', 'scene_targets.c', 'stream_target.c', 'targets.c',
    stream_reader_sources, stream_writer_sources,
    include_directories: [core_include, '../../display-drivers'],
    dependencies: [harness, gio],
  ),
  dependencies: [harness, gio],
)

test('mutations', executable('test-mutations', 'test_mutations.c', dependencies: fuzz_targets),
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
  fuzzer = executable('pail-fuzz', 'fuzzer.c',
    dependencies: fuzz_targets,
    link_args: '-fsanitize=fuzzer',
    export_dynamic: true,
  )
  alias_target('fuzzer', fuzzer, reyes_plugin, light2d_plugin, subdiv_plugin, images_plugin, display_drivers)
endif
