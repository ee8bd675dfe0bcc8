if not adwaita.found()
  subdir_done()
endif

viewer_test_support = declare_dependency(
  link_with: static_library('viewer-test-support', 'footprint.c', 'lighter.c', 'support.c',
    c_args: [
      '-DPAIL_PROGRAM="@0@"'.format(pail_program.full_path()),
      '-DPAIL_SANITIZED=@0@'.format((get_option('b_sanitize') != 'none').to_int()),
      '-DPAIL_RELEASED="@0@"'.format(meson.project_source_root() / 'tests/released/7897434'),
    ],
    dependencies: viewer_logic,
  ),
  dependencies: viewer_logic,
)

viewer_parts = [render_parts, viewer_renderer]

foreach name : ['model', 'paint', 'stream', 'document', 'lighting', 'shot', 'saving']
  test(name, executable('test-viewer-' + name, 'test_@0@.c'.format(name), dependencies: viewer_test_support),
    suite: name in ['model', 'paint'] ? ['gui', 'unit'] : 'gui',
    protocol: 'tap',
    depends: viewer_parts,
    timeout: 300,
  )
endforeach

faulty_procedural = shared_module('faulty-procedural', 'faulty_procedural.c', include_directories: public_include)
test('crash',
  executable('test-viewer-crash', 'test_crash.c',
    c_args: '-DPAIL_FAULTY_PROCEDURAL="@0@"'.format(faulty_procedural.full_path()),
    dependencies: viewer_test_support,
  ),
  suite: 'gui',
  protocol: 'tap',
  depends: [viewer_parts, faulty_procedural],
  timeout: 300,
)

# Through `env`, so that a missing tool fails the test that needs it and not the whole build.
env = find_program('env')
# -r stops keys from repeating, as they would if a busy machine were late to release them.
on_own_display = ['xvfb-run', '-a', '-s', '-screen 0 1400x900x24 -nolisten tcp -r']
window_needs = [viewer_test_support, viewer_widgets]

test('window', env,
  args: [on_own_display, executable('test-viewer-window', 'test_window.c', 'window_driver.c', dependencies: window_needs)],
  suite: 'gui',
  depends: viewer_parts,
  timeout: 600,
)
test('overlays', env,
  args: [on_own_display, executable('test-viewer-overlays', 'test_overlays.c', 'window_driver.c', dependencies: window_needs)],
  suite: 'gui',
  depends: viewer_parts,
  timeout: 600,
)
test('controls', env,
  args: [on_own_display, executable('test-viewer-controls', 'test_controls.c', 'window_driver.c', dependencies: window_needs)],
  suite: 'gui',
  depends: viewer_parts,
  timeout: 600,
)
test_layout = executable('test-viewer-layout', 'test_layout.c', 'window_driver.c',
  c_args: '-DPAIL_CATALOGUES="@0@"'.format(meson.project_source_root() / 'po'),
  dependencies: window_needs,
)
foreach language : ['en'] + import('fs').read('../../po/LINGUAS').split()
  test('layout-' + language, env,
    args: [on_own_display, test_layout, language],
    suite: 'gui',
    depends: viewer_parts,
    timeout: 300,
  )
endforeach
benchmark('viewer', env,
  args: [on_own_display, executable('measure-viewer', 'measure_viewer.c', 'window_driver.c', dependencies: window_needs)],
  depends: viewer_parts,
  timeout: 900,
)

benchmark('viewer-endurance', executable('measure-endurance', 'measure_endurance.c', dependencies: viewer_test_support),
  depends: viewer_parts,
  timeout: 900,
)

benchmark('viewer-drafts', executable('measure-drafts', 'measure_drafts.c', dependencies: viewer_test_support),
  depends: viewer_parts,
  timeout: 300,
)

test('desktop-file', env, args: ['desktop-file-validate', desktop_file], suite: 'gui')
test('translations', find_program('check_translations'), workdir: meson.project_source_root(), suite: 'gui')
