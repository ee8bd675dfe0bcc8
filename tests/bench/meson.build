test('results', find_program('env'), args: ['/usr/bin/python3', '-B', files('test_results.py')], suite: 'bench')
test('everyday', find_program('env'), args: ['/usr/bin/python3', '-B', files('test_everyday.py')], suite: 'bench')
benchmark('light2d',
  executable('bench-light2d', 'bench_light2d.c', 'light2d_marcher.c', light2d_recording, dependencies: light2d),
  args: files('../../scenes/lens-and-moon.light2d'),
  timeout: 600,
)
if has_importer
  benchmark('import', find_program('env'), args: ['/usr/bin/python3', '-B', files('bench_import.py'), pail_import], timeout: 300)
endif
# The tables of docs/performance.md: ninja -C build bench-accelerators bench-samplers bench-ray-noise
run_target('bench-accelerators',
  command: [
    executable('accelerators', 'accelerators.c', ray_fixture, dependencies: core, build_by_default: false),
    meson.project_build_root() / 'plugins/embree',
  ],
  depends: embree_plugin,
)
executable('samplers', 'samplers.c', dependencies: core, build_by_default: false)
run_target('bench-samplers', command: files('samplers.sh'))
run_target('bench-ray-noise',
  command: executable('ray-noise', 'ray_noise.c', dependencies: harness, build_by_default: false),
  env: {'G_TEST_SRCDIR': meson.project_source_root() / 'tests', 'G_TEST_BUILDDIR': meson.project_build_root()},
  depends: render_parts,
)
subdir('naive')
alias_target('evidence', contests, blind_plugin, executable('drag', 'drag.c', dependencies: [libpail, libm]), render_parts)
