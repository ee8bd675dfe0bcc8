core_sources += files(
  'accelerators.c', 'bvh.c', 'cache.c', 'hit.c', 'layers.c', 'motion.c', 'ray_mesh.c', 'ray_scene.c', 'tessellation.c', 'tracer.c',
)
kernel_sources += files('bvh_kernel.c')
