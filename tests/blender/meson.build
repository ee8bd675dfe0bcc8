blender = find_program('blender', required: false)
if blender.found() and is_variable('blender_addon')
  test('add-on', blender,
    args: ['--background', '--factory-startup', '-noaudio', '--python-exit-code', '1', '--python', files('run.py'),
           '--', blender_addon, pail_program],
    suite: 'blender',
    env: has_importer ? {'PAIL_HAS_IMPORTER': '1'} : {},
    depends: render_parts,
    timeout: 600,
  )
endif
