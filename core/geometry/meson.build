core_sources += files('cluster.c', 'cluster_tree.c', 'dicer.c', 'grid.c', 'piece.c', 'primvars.c', 'shape_cache.c')

# Parametric surfaces
core_sources += files('lattice.c', 'lattice_derivatives.c', 'lattice_normals.c')
core_sources += files('net.c', 'patches.c', 'quadric.c', 'spans.c', 'surface.c', 'trim.c')
core_sources += files('bundle.c', 'tabulated_grid.c', 'cage.c', 'irregular.c', 'limit_surface.c', 'subdivision.c')
kernel_sources += files('measure_kernel.c', 'net_kernel.c')

# Polygons, curves, points and blobbies
core_sources += files(
  'blobby.c', 'blobby_field.c', 'blobby_grid.c', 'curve_grid.c', 'curve_set.c', 'curves.c', 'mesh.c', 'mesh_grid.c',
  'points.c', 'polygons.c', 'stencil.c', 'triangulate.c',
)
kernel_sources += files('blobby_kernel.c')
