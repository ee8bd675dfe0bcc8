/* Integer files associate alpha with the encoded colour, so the steps are: divide, decode, multiply. */
#include "texture/conversion.h"

#include "base/assert.h"

#include <string.h>

static bool is_given(const char *value)
{
    return value && *value;
}

bool pail_texel_conversion_parse(const char *color_space, const char *alpha, PailTexelConversion *conversion,
                                 GError **error)
{
    *conversion = (PailTexelConversion){is_given(color_space) && g_ascii_strcasecmp(color_space, "srgb") == 0,
                                        PAIL_ALPHA_NONE};
    if (is_given(color_space) && !conversion->from_srgb && g_ascii_strcasecmp(color_space, "raw") != 0)
        return pail_texture_fail(error, "the colour space \"%s\" is neither raw nor srgb", color_space);
    for (PailAlpha form = PAIL_ALPHA_STRAIGHT; is_given(alpha) && form <= PAIL_ALPHA_ASSOCIATED; form++)
        if (g_ascii_strcasecmp(alpha, PAIL_ALPHA_NAMES[form]) == 0)
            conversion->alpha = form;
    return !is_given(alpha) || conversion->alpha != PAIL_ALPHA_NONE ||
           pail_texture_fail(error, "the alpha \"%s\" is neither straight nor associated", alpha);
}

PailTextureInfo pail_texel_conversion_result(PailTexelConversion conversion, const PailTextureInfo *stored)
{
    PailTextureInfo info = *stored;
    info.decoded |= conversion.from_srgb && info.type != PAIL_TEXEL_FLOAT;
    if (conversion.alpha != PAIL_ALPHA_NONE && info.alpha != PAIL_ALPHA_NONE)
        info.alpha = conversion.alpha;
    if (info.type == PAIL_TEXEL_UINT8 && (info.decoded != stored->decoded || info.alpha != stored->alpha))
        info.type = PAIL_TEXEL_UINT16;
    return info;
}

bool pail_texel_conversion_applies(PailTexelConversion conversion, const PailTextureInfo *stored)
{
    PailTextureInfo result = pail_texel_conversion_result(conversion, stored);
    return result.decoded != stored->decoded || result.alpha != stored->alpha;
}

static uint16_t srgb_to_linear(int level)
{
    double encoded = level / (double)UINT16_MAX;
    double linear = encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
    return (uint16_t)lround(linear * UINT16_MAX);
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

static void convert_floats(const ConversionSteps *steps, const uint8_t *from, float *to, int width)
{
    memcpy(to, from, (size_t)width * steps->channel_count * sizeof *to);
    for (int x = 0; x < width; x++, to += steps->channel_count) {
        float alpha = to[steps->color_count];
        float factor = steps->multiplies ? alpha : alpha > 1e-6f ? 1 / alpha : 1;
        for (int i = 0; i < steps->color_count; i++)
            to[i] *= factor;
    }
}

void pail_image_convert(const PailImage *from, PailTexelRegion region, PailImage *to)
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
    };
    for (int y = 0; y < region.height; y++) {
        const uint8_t *row = pail_image_texel(from, region.x, region.y + y);
        if (stored->type == PAIL_TEXEL_FLOAT)
            convert_floats(&steps, row, (float *)pail_image_texel(to, 0, y), region.width);
        else
            convert_integers(&steps, row, stored->type, (uint16_t *)pail_image_texel(to, 0, y), region.width);
    }
}
