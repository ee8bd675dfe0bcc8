/* Low-discrepancy points: the first two dimensions of Sobol's sequence, shuffled and scrambled by a key as in
 * Burley's "Practical Hash-based Owen Scrambling" (2020). Further dimensions are other keys.
 *
 * For one key, each aligned run of 2^n indices has one point in every dyadic box of that area. So any number
 * of samples is well spread, and a later pass only adds to an earlier one. */
#pragma once

#include "base/wide.h"

typedef struct {
    PailWide u, v; /* in [0, 1) */
} PailSobolPoint;

PAIL_INLINE PailWideBits pail_wide_reverse_bits(PailWideBits x)
{
#ifdef __AVX2__
    const __m256i nibbles =
        _mm256_set_epi64x(0x0f070b030d050901, 0x0e060a020c040800, 0x0f070b030d050901, 0x0e060a020c040800);
    const __m256i bytes =
        _mm256_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203, 0x0c0d0e0f08090a0b, 0x0405060700010203);
    x = (PailWideBits)_mm256_shuffle_epi8((__m256i)x, bytes);
    return (PailWideBits)_mm256_shuffle_epi8(nibbles, (__m256i)(x & 0x0f0f0f0fU)) << 4 |
           (PailWideBits)_mm256_shuffle_epi8(nibbles, (__m256i)(x >> 4 & 0x0f0f0f0fU));
#else
    x = (x >> 1 & 0x55555555U) | (x & 0x55555555U) << 1;
    x = (x >> 2 & 0x33333333U) | (x & 0x33333333U) << 2;
    x = (x >> 4 & 0x0f0f0f0fU) | (x & 0x0f0f0f0fU) << 4;
    x = (x >> 8 & 0x00ff00ffU) | (x & 0x00ff00ffU) << 8;
    return x >> 16 | x << 16;
#endif
}

/* Flips each bit by a hash of the bits below it, which is Owen's scrambling of the reversed number. The
 * constants are Vegdahl's. */
PAIL_INLINE PailWideBits pail_sobol_scramble(PailWideBits x, PailWideBits key)
{
    x ^= x * 0x3d20adeaU;
    x = (x + key) * (key >> 16 | 1);
    x ^= x * 0x05526c56U;
    return x ^ x * 0x53a22864U;
}

/* `key` is a hash already: that of a pixel and the seed, say. Each `dimension` gives an unrelated sequence.
 */
PAIL_INLINE PailSobolPoint pail_sobol_point(PailWideBits key, uint32_t dimension, PailWideInt index)
{
    key = pail_wide_hash(key + dimension * 0x9e3779b9U);
    PailWideBits u =
        pail_wide_reverse_bits(pail_sobol_scramble(pail_wide_reverse_bits((PailWideBits)index), key));
    /* The second generator matrix is Pascal's triangle modulo 2. */
    PailWideBits v = u ^ (u >> 1 & 0x55555555U);
    v ^= v >> 2 & 0x33333333U;
    v ^= v >> 4 & 0x0f0f0f0fU;
    v ^= v >> 8 & 0x00ff00ffU;
    v ^= v >> 16;
    PailWideBits u_key = pail_wide_hash(key), v_key = pail_wide_hash(~key);
    return (PailSobolPoint){pail_wide_hash_to_unit(pail_wide_reverse_bits(pail_sobol_scramble(u, u_key))),
                            pail_wide_hash_to_unit(pail_wide_reverse_bits(pail_sobol_scramble(v, v_key)))};
}
