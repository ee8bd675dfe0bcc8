# `./run test` unpacks Debian's Slurm and MUNGE in the build folder; installed ones serve too.
slurm_path = environment({'G_TEST_SRCDIR': meson.project_source_root() / 'tests', 'G_TEST_BUILDDIR': meson.project_build_root()})
slurm_path.prepend('PATH', meson.project_build_root() / 'slurm/usr/bin', meson.project_build_root() / 'slurm/usr/sbin')

foreach name, sources : {'checkpoint': [], 'local': [], 'stopping': [], 'slurm': ['cluster.c']}
  test('farm-' + name, executable('test-farm-' + name, 'test_@0@.c'.format(name), 'shots.c', sources, dependencies: [guard, harness]),
    args: ['--keep-going'],
    suite: 'farm',
    protocol: 'tap',
    env: slurm_path,
    depends: render_parts,
    timeout: 180,
  )
endforeach
