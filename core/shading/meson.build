core_sources += files(
  'binding.c',
  'imager.c', 'lights.c', 'machine.c', 'memo.c', 'points.c', 'queries.c', 'ray_gathering.c', 'ray_operations.c',
  'ray_hemisphere.c', 'ray_query.c', 'ray_volumes.c', 'shading.c', 'sky.c',
  'spaces.c', 'text_operations.c', 'texture_operations.c', 'variants.c', 'worker.c',
)
kernel_sources += files(
  'control_kernel.c', 'geometric_kernel.c', 'lighting_kernel.c', 'machine_kernel.c', 'noise_kernel.c',
)
