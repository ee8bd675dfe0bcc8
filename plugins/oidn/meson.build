# Debian lacks the library, so "./run add denoise" puts it here. Other systems may have it in the usual places.
oidn_prefix = '../../optional/denoise'
oidn_is_added = import('fs').is_dir(oidn_prefix / 'lib')
oidn_folder = meson.current_source_dir() / oidn_prefix / 'lib'
oidn_include = oidn_is_added ? [include_directories(oidn_prefix / 'include', is_system: true)] : []
oidn = cc.find_library('OpenImageDenoise',
  dirs: oidn_is_added ? [oidn_folder] : [],
  has_headers: 'OpenImageDenoise/oidn.h',
  header_include_directories: oidn_include,
  required: get_option('denoise'),
)

oidn_plugin = []
if oidn.found()
  oidn_plugin = shared_module('pail-denoiser-oidn', 'oidn.c',
    include_directories: [core_include, oidn_include],
    dependencies: [oidn, glib],
    gnu_symbol_visibility: 'hidden',
    name_prefix: '',
    build_rpath: oidn_is_added ? oidn_folder : '',
    install_rpath: '$ORIGIN/oidn',
    install: true,
    install_dir: plugin_dir,
  )
  if oidn_is_added
    install_subdir(oidn_prefix / 'lib', install_dir: plugin_dir / 'oidn', strip_directory: true, exclude_directories: 'cmake')
  endif
endif
