# The drivers of TIFF and PNG link this too.
profiles = declare_dependency(
  link_with: static_library('profiles', 'profile.c',
    include_directories: core_include,
    dependencies: [glib, lcms],
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: core_include,
)

core_sources += files('profile.c', 'space.c')
core_dependencies += [lcms]
