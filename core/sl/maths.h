/* Elementary functions on eight floats, to about the precision of a float. They use only operations
 * that round alike in every instruction set, and no lane depends on its neighbours. The coefficients
 * interpolate each function at Chebyshev nodes; the sine's first is rounded up, so that it reaches 1. */
#pragma once

#include "base/vector.h"
#include "base/wide.h"

#define PAIL_WIDE_POLYNOMIAL(x, coefficients)                                                                \
    pail_wide_polynomial((x), (coefficients), sizeof(coefficients) / sizeof(float))

PAIL_INLINE PailWide pail_wide_polynomial(PailWide x, const float *coefficients, int count)
{
    PailWide sum = pail_wide(coefficients[count - 1]);
#pragma GCC unroll 8
    for (int i = count - 2; i >= 0; i--)
        sum = sum * x + coefficients[i];
    return sum;
}

/* Adding this rounds a float to a whole number, which then stands in the low bits of the sum. */
#define PAIL_ROUNDER 0x1.8p23f

/* `x`, negated where `sign` is negative. */
PAIL_INLINE PailWide pail_wide_times_sign(PailWide x, PailWide sign)
{
    return (PailWide)((PailWideInt)x ^ ((PailWideInt)sign & INT32_MIN));
}

/* sin(x + phase * pi), for a phase of 0 or 0.5. Pi is split so that the first products are exact. */
PAIL_INLINE PailWide pail_wide_sine(PailWide x, float phase)
{
    static const float coefficients[] = {-0.16666665f, 0.00833333274f, -0.000198410793f, 2.75359159e-06f,
                                         -2.40675965e-08f};
    PailWide rounded = x * (1 / PAIL_PI) + phase + PAIL_ROUNDER;
    PailWide turns = rounded - PAIL_ROUNDER - phase;
    PailWide r = x - turns * 3.140625f - turns * 9.67502593994140625e-4f - turns * 1.509957990978376e-7f;

    PailWide square = r * r;
    PailWide sine = r + r * square * PAIL_WIDE_POLYNOMIAL(square, coefficients);
    sine = pail_wide_clamp(sine, pail_wide(-1), pail_wide(1));
    return (PailWide)((PailWideBits)sine ^ ((PailWideBits)rounded << 31));
}

PAIL_INLINE PailWide pail_wide_sin(PailWide x)
{
    return pail_wide_sine(x, 0);
}

PAIL_INLINE PailWide pail_wide_cos(PailWide x)
{
    return pail_wide_sine(x, 0.5f);
}

PAIL_INLINE PailWide pail_wide_atan2(PailWide y, PailWide x)
{
    static const float coefficients[] = {-0.333333231f,  0.199986812f,  -0.142570449f,  0.108657591f,
                                         -0.0800968172f, 0.0489143216f, -0.0200267477f, 0.00386673892f};
    PailWide rise = pail_wide_abs(y), run = pail_wide_abs(x);
    PailWide slope = pail_wide_min(rise, run) / pail_wide_max(pail_wide_max(rise, run), pail_wide(1e-37f));
    PailWide square = slope * slope;
    PailWide angle = slope + slope * square * PAIL_WIDE_POLYNOMIAL(square, coefficients);
    angle = pail_wide_select(rise > run, PAIL_PI / 2 - angle, angle);
    angle = pail_wide_select(x < 0, PAIL_PI - angle, angle);
    return pail_wide_select(y < 0, -angle, angle);
}

/* Gives 0 below 2^-126, and at most 2^127. */
PAIL_INLINE PailWide pail_wide_exp2(PailWide x)
{
    static const float coefficients[] = {0.693147188f,   0.240226508f,   0.0555035711f,
                                         0.00961808256f, 0.00133908634f, 0.000154531629f};
    x = pail_wide_clamp(x, pail_wide(-127), pail_wide(127));
    PailWide rounded = x + PAIL_ROUNDER;
    PailWide rest = x - (rounded - PAIL_ROUNDER);
    PailWide power = (PailWide)(((PailWideBits)rounded + 127) << 23);
    return (1 + rest * PAIL_WIDE_POLYNOMIAL(rest, coefficients)) * power;
}

/* Of the magnitude. Zero gives -127. */
PAIL_INLINE PailWide pail_wide_log2(PailWide x)
{
    static const float coefficients[] = {2.88539008f, 0.961798839f, 0.576715117f, 0.431719582f};
    const int32_t root_half = 0x3f3504f3;
    PailWideInt offset = (PailWideInt)pail_wide_abs(x) - root_half;
    PailWide mantissa = (PailWide)((offset & 0x7fffff) + root_half);
    PailWide ratio = (mantissa - 1) / (mantissa + 1);
    return pail_wide_from_int(offset >> 23) + ratio * PAIL_WIDE_POLYNOMIAL(ratio * ratio, coefficients);
}

/* A negative base gives 0 unless the exponent is whole. */
PAIL_INLINE PailWide pail_wide_pow(PailWide base, PailWide exponent)
{
    PailWide power = pail_wide_exp2(pail_wide_log2(base) * exponent);
    PailMask positive = base > 0;
    if (pail_mask_bits(positive) == 0xff)
        return power;
    PailWide whole = pail_wide_floor(exponent), half = exponent * 0.5f;
    PailWide negative = pail_wide_select(half == pail_wide_floor(half), power, -power);
    PailMask defined = (whole == exponent) & ((base < 0) | (exponent == 0));
    return pail_wide_select(positive, power, pail_wide_keep(defined, negative));
}

/* An exponent that all lanes share is often a small whole number, for which squaring is faster and exact. */
static inline bool pail_is_small_whole(float exponent)
{
    return exponent >= 0 && exponent <= 256 && exponent == (float)(int)exponent;
}

PAIL_INLINE PailWide pail_wide_whole_power(PailWide base, unsigned exponent)
{
    PailWide power = exponent & 1 ? base : pail_wide(1);
    while (exponent >>= 1) {
        base *= base;
        if (exponent & 1)
            power *= base;
    }
    return power;
}

/* 1 / sqrt(x), and 0 where that is not finite. */
PAIL_INLINE PailWide pail_wide_inverse_sqrt(PailWide x)
{
    return pail_wide_keep(x > 0, 1 / pail_wide_sqrt(x));
}

PAIL_INLINE PailWide pail_wide_dot(const PailWide *a, const PailWide *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
