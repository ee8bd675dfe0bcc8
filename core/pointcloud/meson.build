core_sources += files('cloud.c', 'join.c', 'surfel_tree.c')
kernel_sources += files('surfel_kernel.c')
