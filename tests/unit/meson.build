# Each folder lists its test programs in `programs`, as name: [extra sources], and may add to
# `needs` (dependencies) and `loads` (targets that must be built first).
foreach area : ['base', 'rib', 'sl', 'scene', 'geometry', 'meshes', 'texture', 'volume', 'shading', 'trace', 'transport', 'hider', 'denoise', 'host', 'light2d']
  programs = {}
  needs = [core]
  loads = []
  subdir(area)
  foreach name, sources : programs
    test(name,
      executable('test-@0@-@1@'.format(area, name), area / 'test_@0@.c'.format(name), sources, dependencies: needs),
      suite: ['unit', area],
      args: ['--seed=R02S5eed5eed5eed5eed5eed5eed5eed5eed'],
      protocol: 'tap',
      env: {'G_TEST_SRCDIR': meson.project_source_root() / 'tests', 'G_TEST_BUILDDIR': meson.project_build_root()},
      depends: loads,
      timeout: 300,
    )
  endforeach
endforeach
