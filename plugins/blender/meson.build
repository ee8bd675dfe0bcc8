zipper = find_program('python3', required: get_option('blender'))
if not zipper.found()
  subdir_done()
endif

blender_addon = custom_target('blender-addon',
  output: 'pail_render.zip',
  command: [zipper, '-m', 'zipfile', '--create', '@OUTPUT@', meson.current_source_dir() / 'pail_render'],
  depend_files: files(
    'pail_render/__init__.py',
    'pail_render/arrays.py',
    'pail_render/blender_manifest.toml',
    'pail_render/buckets.py',
    'pail_render/camera.py',
    'pail_render/convert.py',
    'pail_render/engine.py',
    'pail_render/export.py',
    'pail_render/hair.py',
    'pail_render/images.py',
    'pail_render/lights.py',
    'pail_render/linking.py',
    'pail_render/live_link.py',
    'pail_render/materials.py',
    'pail_render/meshes.py',
    'pail_render/messages.py',
    'pail_render/motion.py',
    'pail_render/nodes.py',
    'pail_render/objects.py',
    'pail_render/panels.py',
    'pail_render/profiles.py',
    'pail_render/rib.py',
    'pail_render/settings.py',
    'pail_render/shaders/blender_world.sl',
    'pail_render/transport.py',
    'pail_render/world.py',
  ),
  install: true,
  install_dir: get_option('datadir') / 'pail',
)
