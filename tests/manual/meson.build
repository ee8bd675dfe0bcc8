programs = [pail_program, pail_farm, pail_shader, pail_texture]
foreach name : ['pail_import', 'viewer_program']
  programs += get_variable(name, [])
endforeach

paths = []
foreach program : programs
  paths += program.full_path()
endforeach

test('manual', executable('test-manual', 'test_manual.c', dependencies: harness),
  args: ['--keep-going', paths],
  protocol: 'tap',
  env: {'G_TEST_SRCDIR': meson.project_source_root() / 'tests'},
  depends: programs,
)
