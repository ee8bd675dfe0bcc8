/* From a stored float to a byte for the screen: exposure, gamma, and the sRGB or raw view. */
#pragma once

#include <string.h>

#include "model/settings.h"

#include <stdbool.h>
#include <stdint.h>

/* The table is indexed by a float's exponent and first mantissa bits, over 32 stops from 2^-20. */
enum { PAIL_TONE_MANTISSA_BITS = 9, PAIL_TONE_STOPS = 32, PAIL_TONE_LOWEST_EXPONENT = 127 - 20 };

typedef struct {
    double exposure, gamma, stored_gamma;
    bool srgb;
    float white; /* the stored value that just reaches full brightness */
    uint8_t table[PAIL_TONE_STOPS << PAIL_TONE_MANTISSA_BITS];
} PailTone;

/* `stored_gamma` is that of the scene's Exposure; the sRGB view undoes it first. Quick if nothing changed. */
void pail_tone_update(PailTone *tone, const PailViewOptions *options, double stored_gamma);

/* Negative values and NaN are black. */
static inline uint8_t pail_tone_byte(const PailTone *tone, float value)
{
    if (!(value > 0))
        return 0;
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    int index =
        (bits >> (23 - PAIL_TONE_MANTISSA_BITS)) - (PAIL_TONE_LOWEST_EXPONENT << PAIL_TONE_MANTISSA_BITS);
    return tone->table[CLAMP(index, 0, (int)sizeof tone->table - 1)];
}

double pail_srgb_to_linear(double encoded);
