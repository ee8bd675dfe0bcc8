core_sources += files('guided_filter.c')
kernel_sources += files('guided_filter_kernel.c')
