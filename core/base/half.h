/* IEEE 754 floats of 16 bits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline bool pail_half_is_finite(uint16_t half)
{
    return (half & 0x7c00) != 0x7c00;
}

/* Of a finite half. Its bits are moved, and the difference between the exponents' biases is added. A
 * subnormal half is a whole number of steps. */
static inline float pail_half_to_float(uint16_t half)
{
    uint32_t magnitude = half & 0x7fff, bits = (magnitude << 13) + ((127 - 15) << 23);
    float number;
    memcpy(&number, &bits, sizeof number);
    number = magnitude < 0x400 ? (float)magnitude * 0x1p-24f : number;
    return half & 0x8000 ? -number : number;
}
