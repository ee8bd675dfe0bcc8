# Built even without the libraries, so that a model gets one clear error and is not read as RIB.
import_plugin = shared_module('pail-renderer-import', 'plugin.c', 'converter.c',
  dependencies: [guard, libpail, gio],
  gnu_symbol_visibility: 'hidden',
  name_prefix: '',
  install: true,
  install_dir: plugin_dir,
  install_rpath: plugin_rpath,
)

has_importer = false
pail_import = []

if not add_languages('cpp', required: get_option('import'), native: false)
  subdir_done()
endif
import_libraries = [meson.get_compiler('cpp').find_library('meshoptimizer', has_headers: 'meshoptimizer.h',
  required: get_option('import'))]
foreach name, version : {'assimp': '5.2', 'tinygltf': '2.7', 'nlohmann_json': '3.11', 'draco': '1.5', 'tinyobjloader_double': '2'}
  import_libraries += dependency(name, version: '>= ' + version, required: get_option('import'), include_type: 'system')
endforeach
foreach library : import_libraries
  if not library.found()
    subdir_done()
  endif
endforeach

has_importer = true

# All of pail-import but its readers. pail-import-usd shares it.
import_frame = declare_dependency(
  link_with: static_library('import', 'pail-import.c',
    'model/affine.c', 'model/animation.c', 'model/files.c', 'model/model.c', 'model/parts.c', 'model/polygons.c',
    'model/memory_limit.cpp', 'model/pose.c',
    'write/camera.c', 'write/extent.c', 'write/lights.c', 'write/materials.c', 'write/meshes.c',
    'write/scene.c', 'write/studio.c', 'write/textures.c',
    '../../core/texture/image_format.c', '../../core/tools/out_of_memory.c', tool_sources,
    cpp_args: '-DIMPORT_IS_SANITIZED=@0@'.format(get_option('b_sanitize') != 'none'),
    include_directories: core_include,
    dependencies: [guard, rib_writer, libpng, libtiff, gio, libm],
  ),
  include_directories: [core_include, include_directories('.')],
  dependencies: [guard, rib_writer, libpng, libtiff, gio, libm],
)

pail_import = executable('pail-import', 'formats.c',
  'read/assimp.c', 'read/assimp_load.c', 'read/assimp_materials.c', 'read/assimp_optics.c', 'read/assimp_rigs.c',
  'read/blender.c', 'read/gltf.cpp', 'read/gltf_accessors.cpp', 'read/gltf_animations.cpp', 'read/gltf_compression.cpp',
  'read/gltf_file.cpp', 'read/gltf_materials.cpp', 'read/gltf_meshes.cpp', 'read/obj.cpp', 'read/obj_materials.cpp',
  'read/obj_text.c', 'read/ply.c', 'read/ply_file.c', 'read/read.c',
  c_args: program_layout,
  cpp_args: '-DTINYOBJLOADER_USE_DOUBLE',
  dependencies: import_libraries + [import_frame],
  install: true,
)
install_man('../../docs/man/pail-import.1')

# The plugin looks for the program where plugins are.
install_symlink('pail-import', install_dir: plugin_dir,
  pointing_to: way_up[plugin_dir] / get_option('bindir') / 'pail-import')
