harness_dependencies = [libpail, json_glib, libtiff, libpng, libm]
harness = declare_dependency(
  link_with: static_library('harness', 'harness_files.c', 'harness_pictures.c', 'harness_render.c',
    dependencies: harness_dependencies,
  ),
  include_directories: include_directories('.'),
  dependencies: harness_dependencies,
)

# What a whole render loads. The optional plugins may be absent.
render_parts = [pail_program, pail_texture, pail_farm, display_drivers]
foreach name : ['reyes_plugin', 'subdiv_plugin', 'images_plugin', 'ocio_plugin', 'vdb_plugin', 'embree_plugin', 'oidn_plugin', 'light2d_plugin', 'pail_shader']
  render_parts += get_variable(name, [])
endforeach

# Each name is a program, test_NAME.c.
picture_tests = ['conformance', 'inputs', 'hider', 'relight', 'shader_edits']
picture_tests += ['limits', 'guards', 'overwrite', 'windows', 'released']
render_parts += shared_module('trap_module', 'trap_module.c', name_prefix: '')
picture_tests += ['meshes', 'object_edits', 'scene']
picture_tests += ['edit_sequences', 'endurance']
render_parts += scene_example
picture_tests += ['camera', 'binding', 'displays']
render_parts += [ri_example, shared_module('procedural_module', 'procedural_module.c', name_prefix: '', dependencies: libpail)]
picture_tests += ['cracks', 'instances', 'perspective', 'state', 'texture_tool']
picture_tests += ['paths', 'glass', 'media', 'radiance_cache', 'previews']
picture_tests += ['ray_geometry', 'ray_calls', 'ray_scenes', 'lights', 'principled', 'lobed_grids']
picture_tests += ['varying_media']
picture_tests += ['costs']
picture_tests += ['hair']
picture_tests += ['shadow_linking']
picture_tests += ['point_clouds']
picture_tests += ['subsurface']
picture_tests += ['ray_hider', 'outputs']
picture_tests += ['adaptive', 'denoise']
if openimageio.found()
  picture_tests += ['textures', 'color']
endif
if has_importer and openimageio.found()
  picture_tests += ['models', 'gltf', 'mesh_files']
  render_parts += [import_plugin, pail_import, get_variable('blender_addon', [])]
  picture_tests += ['usd']
  render_parts += get_variable('usd_parts', [])
endif

foreach name : picture_tests
  test(name, executable('test-pictures-' + name, 'test_@0@.c'.format(name), dependencies: [harness, lcms]),
    args: ['--keep-going', '--seed=R02S1cfdfc8bb541d724c4ead044c751febe'],
    suite: 'pictures',
    protocol: 'tap',
    env: {'G_TEST_SRCDIR': meson.project_source_root() / 'tests', 'G_TEST_BUILDDIR': meson.project_build_root()},
    depends: render_parts,
    timeout: 600,
  )
endforeach
