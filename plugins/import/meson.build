assimp = dependency('assimp', version: '>= 5.2', required: get_option('import'), include_type: 'system')

# Built even without assimp, so that a model gets one clear error and is not read as RIB.
import_plugin = shared_module('pail-renderer-import', 'plugin.c', 'converter.c',
  dependencies: [libpail, gio],
  gnu_symbol_visibility: 'hidden',
  name_prefix: '',
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath,
)

pail_import = []
if assimp.found()
  pail_import = executable('pail-import',
    'pail-import.c', 'camera.c', 'lights.c', 'materials.c', 'meshes.c', 'model.c', 'rib.c', 'scene.c', 'skin.c',
    'textures.c', '../../core/base/matrix.c', '../../core/texture/image_format.c',
    include_directories: core_include,
    dependencies: [assimp, guard, libpng, gio, libm],
    install: true,
  )
  install_man('../../docs/man/pail-import.1')

  # The plugin looks for the program where plugins are. The link is relative, so the prefix may move.
  way_up = ''
  foreach folder : plugin_dir.split('/')
    way_up += '../'
  endforeach
  install_symlink('pail-import', install_dir: plugin_dir, pointing_to: way_up / get_option('bindir') / 'pail-import')
endif
