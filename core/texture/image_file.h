/* Reads whole pictures from files. */
#pragma once

#include "texture/image.h"

/* The first picture in the file, upright, with its values as they are stored. One that is opaque everywhere
 * has PAIL_ALPHA_NONE. A damaged file is an error, never part of a picture. Errors do not name the file. */
PailImage *pail_image_read(const char *path, const char *const *plugin_folders, GError **error);

/* A sun too bright for half floats is stored as infinite, and filtering would spread that or a NaN. Makes the
 * one the brightest finite value of its channel and the other 0, except in a shadow map. True if there was
 * any. */
bool pail_image_make_finite(PailImage *image);
