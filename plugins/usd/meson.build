# Debian lacks OpenUSD, so "./run add usd" puts it here.
fs = import('fs')
usd_prefix = meson.project_source_root() / 'optional' / 'usd'
has_usd = get_option('usd') \
  .require(fs.is_file(usd_prefix / 'include' / 'pxr' / 'pxr.h'), error_message: '"./run add usd" fetches OpenUSD') \
  .require(has_importer, error_message: 'it needs pail-import') \
  .allowed()
if not has_usd
  subdir_done()
endif

usd_folder = usd_prefix / 'lib'
usd_link_args = []
foreach name : ['usdImaging', 'usdRender', 'usdLux', 'usdGeom', 'usd', 'hdsi', 'hd', 'hio', 'hf', 'pxOsd', 'cameraUtil', 'sdf',
    'ar', 'vt', 'gf', 'trace', 'tf', 'arch', 'python']
  usd_link_args += usd_folder / 'libusd_@0@.so'.format(name)
endforeach
usd_link_args += [usd_folder / 'libtbb.so', usd_folder / 'libstdc++.so.6', '-Wl,--allow-shlib-undefined']

# A process has one GLib, and USD's Python and Qt bring the newer. So all of its parts must come from there, before
# Pail's plugins can load Debian's.
usd_link_args += ['-Wl,--push-state,--no-as-needed', '-lglib-2.0', '-lgobject-2.0', '-lgmodule-2.0', '-lgio-2.0', '-Wl,--pop-state']

# A library, so that USD's headers are compiled once.
usd_library = static_library('usd',
  'camera.cpp', 'delegate.cpp', 'geometry.cpp', 'instancer.cpp', 'light.cpp', 'live_render.cpp', 'material.cpp',
  'plugin.cpp', 'scene.cpp', 'shape.cpp', 'shot.cpp', 'stage.cpp', 'values.cpp', 'volume.cpp',
  cpp_pch: 'pch/hydra.hpp',
  cpp_args: ['-isystem', usd_prefix / 'include', '-isystem', usd_prefix / 'include' / 'python3.11', '-Wno-deprecated',
    '-DMFB_PACKAGE_NAME=hdPail', '-DMFB_ALT_PACKAGE_NAME=hdPail'],
  dependencies: [libpail, import_frame.partial_dependency(includes: true, compile_args: true)],
  override_options: ['optimization=1'],
  gnu_symbol_visibility: 'inlineshidden',
)

usd_dir = plugin_dir / 'usd'
usd_options = {'link_with': usd_library, 'build_rpath': usd_folder, 'install_rpath': usd_folder + ':$ORIGIN/../..',
  'install': true, 'install_dir': usd_dir}
usd_parts = [
  shared_module('hdPail',
    objects: usd_library.extract_objects('plugin.cpp'),
    dependencies: [guard, libpail],
    link_args: usd_link_args,
    name_prefix: '',
    kwargs: usd_options,
  ),
  executable('pail-import-usd', 'stage_rib.c',
    objects: usd_library.extract_objects('stage.cpp'),
    dependencies: [import_frame, libpail],
    link_args: usd_link_args + [usd_folder / 'libpython3.11.so'],
    kwargs: usd_options,
  ),
]
configure_file(input: 'plugInfo.json', output: '@PLAINNAME@', copy: true, install_dir: usd_dir)
