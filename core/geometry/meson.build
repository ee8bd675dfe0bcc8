core_sources += files('cluster.c', 'cluster_tree.c', 'dicer.c', 'grid.c', 'piece.c', 'primvars.c', 'shape_cache.c')

# Parametric surfaces
core_sources += files(
  'facet.c', 'lattice.c', 'lattice_derivative.c', 'lattice_values.c', 'net.c', 'quadric.c', 'sheet.c',
  'spans.c', 'split.c', 'surface.c', 'trim.c',
)
core_sources += files('cage.c', 'irregular.c', 'limit_surface.c', 'subdivision.c', 'weld.c')
kernel_sources += files('measure_kernel.c', 'net_kernel.c')

# Polygons, curves, points and blobbies
core_sources += files(
  'blobby.c', 'blobby_code.c', 'blobby_field.c', 'blobby_grid.c', 'curve_grid.c', 'curve_set.c',
  'curves.c', 'mesh.c', 'mesh_dice.c', 'mesh_grid.c', 'points.c', 'polygons.c', 'stencil.c', 'triangulate.c',
  'width.c',
)
kernel_sources += files('blobby_kernel.c')
