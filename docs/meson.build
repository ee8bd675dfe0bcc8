install_man('man/pail.1', 'man/pail-farm.1', 'man/pail-shader.1', 'man/pail-texture.1')
if adwaita.found()
  install_man('man/pail-view.1')
endif
install_subdir('examples', install_dir: get_option('datadir') / 'pail')

if not get_option('tests')
  subdir_done()
endif

# Built so that it keeps compiling; never installed.
shared_module('d_ppm', 'examples/ppm_driver.c', name_prefix: '', dependencies: libpail)
ri_example = executable('ri-spiral', 'examples/ri_spiral.c', include_directories: '../core/include/pail', dependencies: libpail)
scene_example = executable('turntable', 'examples/turntable.c', dependencies: [libpail, libm])
