# Empty where the plugin is not built.
ocio_plugin = []

opencolorio = dependency('OpenColorIO', version: '>= 2.1', required: get_option('ocio'), include_type: 'system')
if opencolorio.found() and add_languages('cpp', required: get_option('ocio'), native: false)
  ocio_plugin += shared_module('pail-ocio', 'ocio.cpp',
    name_prefix: '',
    include_directories: core_include,
    dependencies: [glib, opencolorio],
    gnu_symbol_visibility: 'inlineshidden',
    install: true,
    install_dir: plugin_dir,
  )
endif
