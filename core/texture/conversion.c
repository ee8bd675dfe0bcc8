/* Integer files associate alpha with the encoded colour, so the steps are: divide, decode, multiply. */
#include "texture/conversion.h"

#include "base/assert.h"
#include "color/srgb.h"

#include <string.h>

bool pail_alpha_parse(const char *name, PailAlpha *alpha, GError **error)
{
    *alpha = PAIL_ALPHA_NONE;
    if (!name || !*name)
        return true;
    for (PailAlpha form = PAIL_ALPHA_STRAIGHT; form <= PAIL_ALPHA_ASSOCIATED && *alpha == PAIL_ALPHA_NONE;
         form++)
        if (g_ascii_strcasecmp(name, PAIL_ALPHA_NAMES[form]) == 0)
            *alpha = form;
    return *alpha != PAIL_ALPHA_NONE ||
           pail_fail(error, "the alpha \"%s\" is neither straight nor associated", name);
}

bool pail_texel_decoding_find(PailTexelConversion conversion, const char *const *plugin_folders,
                              PailTexelDecoding *decoding, GError **error)
{
    const char *name = conversion.color_space;
    *decoding = (PailTexelDecoding){NULL, conversion.alpha};
    if (name && g_ascii_strcasecmp(name, "auto") == 0)
        return true;
    const PailColorSpace *space = pail_color_space_find(name ? name : "raw", plugin_folders, error);
    decoding->space = space ? space : &pail_color_space_linear;
    return space != NULL;
}

static const PailColorSpace *space_of_texels(PailTexelDecoding decoding, const PailTextureInfo *stored)
{
    if (stored->decoded || stored->kind == PAIL_TEXTURE_SHADOW)
        return &pail_color_space_linear;
    if (decoding.space || stored->space)
        return decoding.space ? decoding.space : stored->space;
    return stored->type == PAIL_TEXEL_FLOAT ? &pail_color_space_linear : &pail_color_space_srgb;
}

PailTextureInfo pail_texel_decoding_result(PailTexelDecoding decoding, const PailTextureInfo *stored)
{
    const PailColorSpace *space = space_of_texels(decoding, stored);
    PailTextureInfo info = *stored;
    info.decoded |= space != &pail_color_space_linear;
    if (decoding.alpha != PAIL_ALPHA_NONE && info.alpha != PAIL_ALPHA_NONE)
        info.alpha = decoding.alpha;
    if (space != &pail_color_space_linear && space != &pail_color_space_srgb)
        info.type = PAIL_TEXEL_FLOAT;
    if (info.type == PAIL_TEXEL_UINT8 && (info.decoded != stored->decoded || info.alpha != stored->alpha))
        info.type = PAIL_TEXEL_UINT16;
    return info;
}

bool pail_texel_decoding_applies(PailTexelDecoding decoding, const PailTextureInfo *stored)
{
    PailTextureInfo result = pail_texel_decoding_result(decoding, stored);
    return result.decoded != stored->decoded || result.alpha != stored->alpha;
}

static uint16_t srgb_to_linear(int level)
{
    return (uint16_t)lround(pail_srgb_to_linear(level / (double)UINT16_MAX) * UINT16_MAX);
}

/* The linear value of each level of `type`. The long table takes a millisecond, so bytes have their own. */
static const uint16_t *srgb_table(PailTexelType type)
{
    static uint16_t *tables[2];
    uint16_t **table = &tables[type == PAIL_TEXEL_UINT16];
    if (g_once_init_enter(table)) {
        int top = type == PAIL_TEXEL_UINT16 ? UINT16_MAX : UINT8_MAX;
        uint16_t *values = g_new(uint16_t, top + 1);
        for (int level = 0; level <= top; level++)
            values[level] = srgb_to_linear(level * (UINT16_MAX / top));
        g_once_init_leave(table, values);
    }
    return *table;
}

typedef struct {
    int channel_count, color_count;
    bool divides, decodes, multiplies;
    const PailColorSpace *space;
} ConversionSteps;

/* Colour where alpha is 0 stays as it is. */
static void divide_by_alpha(const ConversionSteps *steps, uint16_t *row, int width)
{
    for (int x = 0; x < width; x++, row += steps->channel_count) {
        uint32_t alpha = row[steps->color_count];
        for (int i = 0; i < steps->color_count && alpha > 0 && alpha < UINT16_MAX; i++)
            row[i] = (uint16_t)((MIN(row[i], alpha) * UINT16_MAX + alpha / 2) / alpha);
    }
}

static void multiply_by_alpha(const ConversionSteps *steps, uint16_t *row, int width)
{
    for (int x = 0; x < width; x++, row += steps->channel_count) {
        uint32_t alpha = row[steps->color_count];
        for (int i = 0; i < steps->color_count && alpha < UINT16_MAX; i++)
            row[i] = (uint16_t)((row[i] * alpha + UINT16_MAX / 2) / UINT16_MAX);
    }
}

static void convert_integers(const ConversionSteps *steps, const uint8_t *restrict from, PailTexelType type,
                             uint16_t *restrict to, int width)
{
    int count = width * steps->channel_count;
    if (type == PAIL_TEXEL_UINT16)
        memcpy(to, from, count * sizeof *to);
    else
        for (int i = 0; i < count; i++)
            to[i] = from[i] * (UINT16_MAX / UINT8_MAX);
    if (steps->divides)
        divide_by_alpha(steps, to, width);
    bool whole_bytes = type == PAIL_TEXEL_UINT8 && !steps->divides;
    const uint16_t *table = steps->decodes ? srgb_table(whole_bytes ? type : PAIL_TEXEL_UINT16) : NULL;
    for (int channel = 0; table && channel < steps->color_count; channel++)
        for (int i = channel; i < count; i += steps->channel_count)
            to[i] = table[whole_bytes ? from[i] : to[i]];
    if (steps->multiplies)
        multiply_by_alpha(steps, to, width);
}

enum { MAX_SPAN = 64 };

/* Integers hold no negative light: what lies outside the gamut is clipped to it. */
static void decode_span(const ConversionSteps *steps, float *texels, int count, float lowest)
{
    float colors[MAX_SPAN][3];
    for (int x = 0; x < count; x++)
        for (int i = 0; i < 3; i++)
            colors[x][i] = texels[x * steps->channel_count + i % steps->color_count];
    pail_color_space_decode(steps->space, colors, count);
    for (int x = 0; x < count; x++)
        for (int i = 0; i < steps->color_count; i++)
            texels[x * steps->channel_count + i] =
                isnan(colors[x][i]) ? 0 : CLAMP(colors[x][i], lowest, G_MAXFLOAT);
}

static void scale_by_alpha(const ConversionSteps *steps, float *row, int width, bool divides)
{
    for (int x = 0; x < width; x++, row += steps->channel_count) {
        float alpha = row[steps->color_count];
        float factor = !divides ? alpha : alpha > 1e-6f ? 1 / alpha : 1;
        for (int i = 0; i < steps->color_count; i++)
            row[i] *= factor;
    }
}

static void convert_floats(const ConversionSteps *steps, const uint8_t *from, PailTexelType type, float *to,
                           int width)
{
    for (int i = 0; i < width * steps->channel_count; i++)
        to[i] = type == PAIL_TEXEL_UINT8    ? (float)from[i] / UINT8_MAX
                : type == PAIL_TEXEL_UINT16 ? (float)((const uint16_t *)from)[i] / UINT16_MAX
                                            : ((const float *)from)[i];
    if (steps->divides)
        scale_by_alpha(steps, to, width, true);
    for (int x = 0; steps->decodes && x < width; x += MAX_SPAN)
        decode_span(steps, to + (size_t)x * steps->channel_count, MIN(width - x, MAX_SPAN),
                    type == PAIL_TEXEL_FLOAT ? -G_MAXFLOAT : 0);
    if (steps->multiplies)
        scale_by_alpha(steps, to, width, false);
}

void pail_image_convert(const PailImage *from, PailTexelDecoding decoding, PailTexelRegion region,
                        PailImage *to)
{
    const PailTextureInfo *stored = &from->info, *wanted = &to->info;
    pail_assert(stored->channel_count == wanted->channel_count && stored->decoded <= wanted->decoded);
    bool decodes = stored->decoded != wanted->decoded;
    if (!decodes && stored->alpha == wanted->alpha) {
        pail_image_copy(from, region, to, 0, 0);
        return;
    }
    ConversionSteps steps = {
        .channel_count = stored->channel_count,
        .color_count = pail_color_channel_count(stored),
        .divides = stored->alpha == PAIL_ALPHA_ASSOCIATED,
        .decodes = decodes,
        .multiplies = wanted->alpha == PAIL_ALPHA_ASSOCIATED,
        .space = space_of_texels(decoding, stored),
    };
    for (int y = 0; y < region.height; y++) {
        const uint8_t *row = pail_image_texel(from, region.x, region.y + y);
        if (wanted->type == PAIL_TEXEL_FLOAT)
            convert_floats(&steps, row, stored->type, (float *)pail_image_texel(to, 0, y), region.width);
        else
            convert_integers(&steps, row, stored->type, (uint16_t *)pail_image_texel(to, 0, y), region.width);
    }
}
