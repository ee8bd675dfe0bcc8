# Empty where the plugin is not built.
subdiv_plugin = []

if get_option('subdiv').allowed() and add_languages('cpp', required: get_option('subdiv'), native: false)
  # Debian's CMake file for OpenSubdiv is broken, and there is no pkg-config file.
  opensubdiv = meson.get_compiler('cpp').find_library('osdCPU',
    has_headers: 'opensubdiv/bfr/surface.h',
    required: get_option('subdiv'),
  )
  if opensubdiv.found()
    subdiv_plugin += shared_module('pail-subdiv', 'face_patches.cpp', 'subdivider.cpp',
      name_prefix: '',
      cpp_args: exact_args,
      override_options: ['cpp_std=c++17'],
      include_directories: core_include,
      dependencies: [opensubdiv, dependency('threads')],
      gnu_symbol_visibility: 'inlineshidden',
      install: true,
      install_dir: plugin_dir,
    )
  endif
endif
