core_sources += files('cache.c', 'cloud_image.c', 'conversion.c', 'ies.c', 'image.c', 'image_file.c', 'image_format.c', 'loader.c', 'lookup.c',
  'make.c', 'pyramid.c', 'tiff_file.c', 'tiff_reader.c', 'tiff_writer.c')
kernel_sources += files('lookup_kernel.c', 'shadow_kernel.c')
core_dependencies += [libtiff]
