# Empty where the plugin is not built.
vdb_plugin = []

if add_languages('cpp', required: get_option('vdb'), native: false)
  openvdb = meson.get_compiler('cpp').find_library('openvdb', has_headers: ['openvdb/version.h', 'boost/version.hpp'],
    required: get_option('vdb'))
  tbb = dependency('tbb', required: get_option('vdb'))
  imath = dependency('Imath', required: get_option('vdb'), include_type: 'system')
  if openvdb.found() and tbb.found() and imath.found()
    vdb_plugin += executable('pail-vdb', 'pail-vdb.cpp',
      # A sanitizer could not work within the limit that it sets on its own memory.
      override_options: ['b_sanitize=none', 'debug=false'],
      include_directories: core_include,
      dependencies: [openvdb, tbb, imath],
      install: true,
      install_dir: plugin_dir,
    )
  endif
endif
