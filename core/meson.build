core_include = [public_include, include_directories('.')]

# Each folder adds to `core_sources`, and to these two. A kernel source is compiled once per instruction set.
kernel_sources = []
core_dependencies = [glib, gio, gmodule, libm]

sources_by_folder = {}
all_core_sources = []
foreach folder : ['base', 'color', 'rib', 'sl', 'shaders', 'volume', 'scene', 'ri', 'geometry', 'texture', 'shading', 'trace', 'pointcloud', 'transport', 'hider', 'denoise']
  core_sources = []
  subdir(folder)
  sources_by_folder += {folder: core_sources}
  all_core_sources += core_sources
endforeach

instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  # GCC would clear and copy a path's vectors with string instructions, which are slow to start.
  instruction_sets += {'avx2': ['-mavx2'] + cc.get_supported_arguments('-mstringop-strategy=libcall')}
endif
kernel_libraries = []
foreach name, flags : instruction_sets
  kernel_libraries += static_library('kernels-' + name, kernel_sources,
    c_args: flags + ['-DPAIL_ISA=' + name],
    include_directories: core_include,
    dependencies: core_dependencies,
    gnu_symbol_visibility: 'hidden',
  )
endforeach

core_library = static_library('core', all_core_sources,
  link_whole: kernel_libraries,
  include_directories: core_include,
  dependencies: core_dependencies,
  gnu_symbol_visibility: 'hidden',
)
core = declare_dependency(
  link_with: core_library,
  link_args: pool_link_args,
  include_directories: core_include,
  dependencies: core_dependencies,
)

subdir('render')
subdir('host')
subdir('tools')
