/* From a stored float to a byte for the screen: the view's exposure and gamma, and the transfer function. */
#pragma once

#include <pail/renderer.h>
#include <string.h>

#include "model/settings.h"

/* How stored values relate to light, and how light goes to the screen. */
typedef struct {
    double stored_gamma;
    double screen_gamma; /* 0 for sRGB's curve */
    bool straight_alpha; /* colour is divided by alpha before it is encoded, as in PNG */
} PailTransfer;

/* For values that are not light. */
#define PAIL_TRANSFER_NONE ((PailTransfer){.stored_gamma = 1, .screen_gamma = 1})

/* Of a frame's colour. Other programs show a file of integers as it is, and one of floats through sRGB. */
PailTransfer pail_transfer_of_pixels(const PailFrameInfo *frame, PailColorView view);
/* Of its samples, which are linear whatever the scene's Exposure. */
PailTransfer pail_transfer_of_samples(const PailFrameInfo *frame, PailColorView view);

/* The table is indexed by a float's exponent and first mantissa bits, over 32 stops from 2^-20. */
enum { PAIL_TONE_MANTISSA_BITS = 9, PAIL_TONE_STOPS = 32, PAIL_TONE_LOWEST_EXPONENT = 127 - 20 };

typedef struct {
    double exposure, gamma;
    PailTransfer transfer;
    float white; /* the stored value that just reaches full brightness */
    uint8_t table[PAIL_TONE_STOPS << PAIL_TONE_MANTISSA_BITS];
} PailTone;

/* Quick if nothing changed. */
void pail_tone_update(PailTone *tone, const PailViewOptions *options, PailTransfer transfer);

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
