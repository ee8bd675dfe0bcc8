/* Turns stored texels into those that a lookup filters. Filtering is linear, so whatever is not, such as the
 * sRGB curve or a division by alpha, must come before it, and before the mip-map is built. */
#pragma once

#include "texture/image.h"

/* As a lookup asks for it. All zeros leaves the values as they are stored. */
typedef struct {
    const char *color_space; /* of the picture: "auto", a name for pail_color_space_find(), or NULL */
    PailAlpha alpha;         /* the form wanted, or PAIL_ALPHA_NONE for the file's own */
} PailTexelConversion;

/* The same, with its name looked up. */
typedef struct {
    const PailColorSpace *space; /* NULL for what the file tells, or else the usual one for its type */
    PailAlpha alpha;
} PailTexelDecoding;

/* From the value of the parameter "alpha", which may be NULL or empty. */
bool pail_alpha_parse(const char *name, PailAlpha *alpha, GError **error);

/* An unknown space leaves the colour as it is stored. */
bool pail_texel_decoding_find(PailTexelConversion conversion, const char *const *plugin_folders,
                              PailTexelDecoding *decoding, GError **error);

/* Whether it would change the texels of such a picture. */
bool pail_texel_decoding_applies(PailTexelDecoding decoding, const PailTextureInfo *stored);

/* What the picture becomes. Bytes that change grow to 16 bits, which keep all of sRGB's dark levels apart.
 * Other spaces may hold more than white, and so give floats. */
PailTextureInfo pail_texel_decoding_result(PailTexelDecoding decoding, const PailTextureInfo *stored);

/* Converts `region` of `from` into the top left corner of `to`, which has the texels of that result. */
void pail_image_convert(const PailImage *from, PailTexelDecoding decoding, PailTexelRegion region,
                        PailImage *to);
