# What the programs share, pail-import too.
tool_sources = files('arguments.c', 'printing.c')

pail_program = executable('pail', 'pail.c', tool_sources, 'console.c', 'command_line.c', 'signals.c',
  'server.c', 'heap.c', 'out_of_memory.c', 'plugin_list.c',
  c_args: program_layout,
  include_directories: core_include,
  dependencies: [libpail, dependency('threads')],
  install: true,
  install_rpath: program_rpath,
)
pail_texture = executable('pail-texture', 'pail-texture.c', 'printing.c',
  dependencies: [core, guard, libpail],
  install: true,
  install_rpath: program_rpath,
)
pail_shader = executable('pail-shader', 'pail-shader.c', 'printing.c',
  dependencies: [core, rib_writer, json_glib],
  install: true,
)

# Links the core only to read scenes while it plans; its tasks render through libpail.
pail_farm = executable('pail-farm', 'pail-farm.c', tool_sources, 'console.c', 'command_line.c', 'out_of_memory.c', 'signals.c',
  'farm/dispatch.c', 'farm/frame_copy.c', 'farm/outputs.c', 'farm/picture_job.c', 'farm/plan.c', 'farm/planner.c',
  'farm/receipt.c', 'farm/slurm.c', 'farm/survey.c', 'farm/task.c',
  dependencies: [core, guard, libpail, dependency('threads')],
  install: true,
  install_rpath: program_rpath,
)
