/* Reads whole pictures from files. */
#pragma once

#include "texture/image.h"

/* The first picture in the file, upright, with its values as they are stored. One that is opaque everywhere
 * has PAIL_ALPHA_NONE. A damaged file is an error, never part of a picture. Errors do not name the file. */
PailImage *pail_image_read(const char *path, const char *const *plugin_folders, GError **error);
