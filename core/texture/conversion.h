/* Turns stored texels into those that a lookup filters. Filtering is linear, so whatever is not, such as the
 * sRGB curve or a division by alpha, must come before it, and before the mip-map is built. */
#pragma once

#include "texture/image.h"

/* All zeros leaves the values as they are stored. */
typedef struct {
    bool from_srgb;  /* for integer colour; floats hold linear light already */
    PailAlpha alpha; /* the form wanted, or PAIL_ALPHA_NONE for the file's own */
} PailTexelConversion;

enum { PAIL_TEXEL_CONVERSION_COUNT = 6 };

static inline int pail_texel_conversion_number(PailTexelConversion conversion)
{
    return 2 * (int)conversion.alpha + conversion.from_srgb;
}

/* From the values of the parameters "colorspace" and "alpha", each of which may be NULL or empty. */
bool pail_texel_conversion_parse(const char *color_space, const char *alpha, PailTexelConversion *conversion,
                                 GError **error);

/* Whether it would change the texels of such a picture. */
bool pail_texel_conversion_applies(PailTexelConversion conversion, const PailTextureInfo *stored);

/* What the picture becomes. Bytes that change grow to 16 bits, which keep all of sRGB's dark levels apart. */
PailTextureInfo pail_texel_conversion_result(PailTexelConversion conversion, const PailTextureInfo *stored);

/* Converts `region` of `from` into the top left corner of `to`, whose info says what to convert it to. */
void pail_image_convert(const PailImage *from, PailTexelRegion region, PailImage *to);
