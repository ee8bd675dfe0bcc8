/* Between vectors of one field, which kernels compute with, and records of four, which they look up. */
#pragma once

#include "base/float4.h"

PAIL_INLINE PailWide pail_records_pair(PailFloat4 first, PailFloat4 second)
{
#ifdef __AVX2__
    return _mm256_set_m128(second, first);
#else
    return PAIL_WIDE_JOIN(floats, first, second);
#endif
}

PAIL_INLINE PailFloat4 pail_records_first(PailWide pair)
{
    return __builtin_shufflevector(pair, pair, 0, 1, 2, 3);
}

PAIL_INLINE PailFloat4 pail_records_second(PailWide pair)
{
#ifdef __AVX2__
    return _mm256_extractf128_ps(pair, 1); /* which GCC would make a permutation of the whole */
#else
    return __builtin_shufflevector(pair, pair, 4, 5, 6, 7);
#endif
}

/* The inverse of pail_float4_transpose(): writes eight records of 16 bytes. */
PAIL_INLINE void pail_records_store(const PailWide fields[4], void *records)
{
    PailWide low01 = __builtin_shufflevector(fields[0], fields[1], 0, 8, 1, 9, 4, 12, 5, 13);
    PailWide low23 = __builtin_shufflevector(fields[2], fields[3], 0, 8, 1, 9, 4, 12, 5, 13);
    PailWide high01 = __builtin_shufflevector(fields[0], fields[1], 2, 10, 3, 11, 6, 14, 7, 15);
    PailWide high23 = __builtin_shufflevector(fields[2], fields[3], 2, 10, 3, 11, 6, 14, 7, 15);
    const PailWide pairs[4] = {__builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13),
                               __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15),
                               __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13),
                               __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15)};
    for (int i = 0; i < 4; i++) {
        pail_float4_store((float *)records + 4 * i, pail_records_first(pairs[i]));
        pail_float4_store((float *)records + 4 * (i + 4), pail_records_second(pairs[i]));
    }
}
