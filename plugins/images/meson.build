# Empty where the plugin is not built.
images_plugin = []

openimageio = dependency('OpenImageIO', version: '>= 2.4', required: get_option('images'), include_type: 'system')
if openimageio.found() and add_languages('cpp', required: get_option('images'), native: false)
  images_plugin += shared_module('pail-images', 'images.cpp',
    name_prefix: '',
    override_options: ['cpp_std=c++17'],
    include_directories: core_include,
    dependencies: [openimageio, libpng],
    gnu_symbol_visibility: 'inlineshidden',
    install: true,
    install_dir: plugin_dir,
  )
endif
