core_sources += files(
  'accelerators.c', 'bvh.c', 'cache.c', 'hit.c', 'hit_iterator.c', 'motion.c', 'ray_mesh.c', 'ray_scene.c', 'tessellation.c', 'tracer.c',
)
core_sources += files('chord_bvh.c', 'strand_hit.c', 'strands.c')
kernel_sources += files('bvh_kernel.c', 'chord_bvh_kernel.c')
