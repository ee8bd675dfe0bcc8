/* The picture formats that Pail reads. */
#pragma once

#include <stddef.h>

#define PAIL_IMAGE_FORMAT_NAMES                                                                              \
    "TIFF, PNG, JPEG, OpenEXR, Radiance, WebP, TGA, BMP, GIF, PNM, DDS, PSD and zfile"

#define PAIL_FORMAT_TIFF "tiff"
#define PAIL_FORMAT_PIXAR_ZFILE "pixar zfile"
#define PAIL_FORMAT_AQSIS_ZFILE "aqsis zfile"
#define PAIL_FORMAT_IES "ies"

/* One of the four above, or OpenImageIO's name for the format of a regular file; or NULL. The first bytes
 * decide. Where they match nothing, as in TGA or a damaged file, the extension does. */
const char *pail_image_format(const char *path);
const char *pail_image_format_of_bytes(const void *bytes, size_t size, const char *name);
