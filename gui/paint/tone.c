/* Fills the tone table. */
#include "paint/tone.h"

#include <math.h>

static double linear_to_srgb(double linear)
{
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}

double pail_srgb_to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

void pail_tone_update(PailTone *tone, const PailViewOptions *options, double stored_gamma)
{
    bool srgb = options->srgb;
    stored_gamma = srgb && stored_gamma > 0 ? stored_gamma : 1;
    if (tone->exposure == options->exposure && tone->gamma == options->gamma &&
        tone->stored_gamma == stored_gamma && tone->srgb == srgb)
        return;
    tone->exposure = options->exposure;
    tone->gamma = options->gamma;
    tone->stored_gamma = stored_gamma;
    tone->srgb = srgb;
    tone->white = exp2(-options->exposure / stored_gamma);

    const int steps = 1 << PAIL_TONE_MANTISSA_BITS;
    for (int i = 0; i < (int)sizeof tone->table; i++) {
        int stop = i / steps + PAIL_TONE_LOWEST_EXPONENT - 127;
        double value = ldexp(1 + (double)(i % steps) / steps, stop) / tone->white;
        double shown = value >= 1 ? 1 : pow(value, stored_gamma / options->gamma);
        tone->table[i] = (uint8_t)lround(255 * (srgb && shown < 1 ? linear_to_srgb(shown) : shown));
    }
}
