/* Reads photometric files in the format IES LM-63, as environment maps.
 *
 * The map's top, +z, is the luminaire's nadir, and its horizontal angles run from +x toward +y. A texel is
 * the intensity in its direction over the file's largest. */
#pragma once

#include "texture/image.h"

enum { PAIL_IES_MAX_BYTES = 16 << 20, PAIL_IES_MAX_ANGLES = 4096 };

/* `text` ends with a zero byte after its `length`. NULL with an error that names the cause. */
PailImage *pail_ies_parse(const char *text, size_t length, GError **error);
