libpng = dependency('libpng')
openexr = dependency('OpenEXR', version: '>= 3.1', include_type: 'system', required: get_option('exr'))

# name: [sources, libraries]
drivers = {
  'tiff': [files('tiff/strip_encoder.c', 'tiff/tiff.c', 'tiff/tiff_file.c'), [libtiff, profiles]],
  'shadow': [files('shadow/shadow.c', 'tiff/tiff_file.c'), [libtiff]],
  'zfile': [files('zfile/zfile.c'), []],
  'png': [files('png/png.c'), [libpng, profiles]],
  'pipe': [files('pipe/pipe.c'), []],
}
if openexr.found()
  drivers += {'exr': [files('exr/exr.c'), [openexr]]}
endif

display_drivers = []
foreach name, parts : drivers
  display_drivers += shared_module('d_' + name, parts[0], 'query.c',
    name_prefix: '',
    dependencies: [libpail, parts[1]],
    gnu_symbol_visibility: 'hidden',
    install: true,
    install_dir: plugin_dir,
    install_rpath: plugin_rpath,
  )
endforeach

subdir('viewer')
