#include "render/exposure.h"

#include "base/rect.h"
#include "render/backdrop.h"

/* The table has this many entries to an octave, for the floats from 2^-32 to 2^16. */
enum { OCTAVE_BITS = 7, MANTISSA_BITS = 23, FIRST_OCTAVE = 127 - 32, TABLE_LENGTH = 48 << OCTAVE_BITS };

float *pail_gamma_table_new(float gamma)
{
    if (gamma == 1)
        return NULL;
    float *table = g_new0(float, TABLE_LENGTH);
    for (int i = 1; i < TABLE_LENGTH; i++) {
        uint32_t bits = (2 * (i + (FIRST_OCTAVE << OCTAVE_BITS)) + 1U) << (MANTISSA_BITS - OCTAVE_BITS - 1);
        float value;
        memcpy(&value, &bits, sizeof value);
        table[i] = powf(value, 1 / gamma);
    }
    return table;
}

static float look_up_gamma(const float *table, float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int entry = (bits >> (MANTISSA_BITS - OCTAVE_BITS)) - (FIRST_OCTAVE << OCTAVE_BITS);
    return table[CLAMP(entry, 0, TABLE_LENGTH - 1)];
}

/* Values below zero keep their sign, so that a linear file can have them back. An imager would add to them in
 * their magnified form, so it gets zeros. */
static float apply_gamma(const PailOptions *options, float value)
{
    float exponent = 1 / options->gamma;
    return value < 0 && !options->imager ? -powf(-value, exponent) : powf(pail_max(0, value), exponent);
}

static void expose(const PailOptions *options, const float *table, size_t count, float *pixels)
{
    const float gain = options->gain;
    const bool has_gamma = options->gamma != 1;
    if (gain == 1 && !has_gamma)
        return;
    for (size_t pixel = 0; pixel < count; pixel++, pixels += options->channel_count) {
        for (int channel = 0; channel < 3; channel++) {
            float value = pixels[channel] * gain;
            pixels[channel] = table       ? look_up_gamma(table, value)
                              : has_gamma ? apply_gamma(options, value)
                                          : value;
        }
    }
}

void pail_exposure_apply(const PailExposure *exposure, PailRect rect, float *pixels)
{
    const PailOptions *options = &exposure->frame->options;
    if (!options->depth_only)
        pail_backdrop_draw(exposure->shading, exposure->scene->lit, &exposure->frame->camera, rect, pixels);
    expose(options, exposure->gamma_table, pail_rect_area(rect), pixels);
    if (options->imager && !options->depth_only)
        pail_shade_imager(exposure->shading, rect, options->channel_count, pixels);
}
