project('pail', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'cpp_std=c++17', 'buildtype=release', 'warning_level=2', 'pkgconfig.relocatable=true'],
)

cc = meson.get_compiler('c')

# Every instruction set must give the same bits, so nothing may fuse or reorder arithmetic.
exact_args = ['-fno-math-errno', '-ffp-contract=off']
add_project_arguments(exact_args, '-D_GNU_SOURCE', '-Wshadow', '-Wmissing-prototypes', '-Wno-psabi',
  '-DPAIL_VERSION="@0@"'.format(meson.project_version()), language: 'c')

if get_option('debug') or get_option('b_sanitize') != 'none'
  add_project_arguments('-DPAIL_ASSERTIONS', language: ['c', 'cpp'])
endif

glib = dependency('glib-2.0', version: '>= 2.74')
# Later releases of GLib and the toolkit deprecate calls whose successors Debian 12 lacks.
if glib.version().version_compare('>= 2.76')
  add_project_arguments('-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74', '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2', language: ['c', 'cpp'])
endif
gio = dependency('gio-2.0')
gio_unix = dependency('gio-unix-2.0')
gmodule = dependency('gmodule-no-export-2.0')
json_glib = dependency('json-glib-1.0')
lcms = dependency('lcms2')
libtiff = dependency('libtiff-4', version: '>= 4.5')
libm = cc.find_library('m')

public_include = include_directories('core/include')
plugin_dir = get_option('libdir') / 'pail'

# From a folder back to the prefix. Links and paths between installed files are relative, so that the prefix may move.
way_up = {}
foreach folder : [plugin_dir, get_option('bindir')]
  steps = ''
  foreach step : folder.split('/')
    steps += '../'
  endforeach
  way_up += {folder: steps}
endforeach
program_layout = [
  '-DADDON_FROM_PROGRAM="@0@"'.format(way_up[get_option('bindir')] / get_option('datadir') / 'pail'),
  '-DPLUGINS_FROM_PROGRAM="@0@"'.format(way_up[get_option('bindir')] / plugin_dir),
]

subdir('core')
subdir('display-drivers')
subdir('plugins')
subdir('gui')
subdir('po')
subdir('docs')
if get_option('tests')
  subdir('tests')
endif

install_subdir('scenes', install_dir: get_option('datadir') / 'pail', exclude_directories: ['everyday', 'speed'])

summary({
    'pail-view (viewer)': adwaita.found(),
    'OpenEXR output (exr)': openexr.found(),
    'Textures other than TIFF (images)': openimageio.found(),
    'OpenColorIO configs (ocio)': opencolorio.found(),
    'OpenVDB volumes (vdb)': vdb_plugin.length() > 0,
    'Subdivision surfaces (subdiv)': is_variable('opensubdiv') and opensubdiv.found(),
    'Embree accelerator (embree)': embree.found(),
    'Open Image Denoise (denoise)': oidn.found(),
    'Model files (import)': has_importer,
    'Hydra delegate and USD stages (usd)': has_usd,
    'Blender add-on (blender)': zipper.found(),
  },
  section: 'Optional parts',
  bool_yn: true,
)
