/* Reads photometric files in the format IES LM-63, and draws them as environment maps. */
#pragma once

#include "texture/image.h"

enum { PAIL_IES_MAX_BYTES = 16 << 20, PAIL_IES_MAX_ANGLES = 4096 };

typedef struct PailIesProfile PailIesProfile;

/* `text` ends with a zero byte after its `length`. NULL with an error that names the cause. */
PailIesProfile *pail_ies_parse(const char *text, size_t length, GError **error);
void pail_ies_profile_free(PailIesProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailIesProfile, pail_ies_profile_free)

/* The map's top, +z, is the luminaire's nadir, and its horizontal angles run from +x toward +y. A texel is
 * the intensity in its direction over the file's largest. A profile of one plane gives one column. */
PailImage *pail_ies_draw_map(const PailIesProfile *profile, int width, int height, GError **error);
