/* Four floats that belong together, such as a colour with its alpha, in one register. */
#pragma once

#include "base/wide.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef float PailFloat4 __attribute__((vector_size(16)));
typedef int32_t PailInt4 __attribute__((vector_size(16)));

PAIL_INLINE PailFloat4 pail_float4(float x)
{
    return (PailFloat4){x, x, x, x};
}

PAIL_INLINE PailFloat4 pail_float4_load(const float *from)
{
    PailFloat4 value;
    memcpy(&value, from, sizeof value);
    return value;
}

PAIL_INLINE void pail_float4_store(float *to, PailFloat4 value)
{
    memcpy(to, &value, sizeof value);
}

/* With a NaN, min and max give `b`. */
PAIL_INLINE PailFloat4 pail_float4_min(PailFloat4 a, PailFloat4 b)
{
#ifdef __SSE2__
    return _mm_min_ps(a, b);
#else
    return (PailFloat4)(((a < b) & (PailInt4)a) | (~(a < b) & (PailInt4)b));
#endif
}

PAIL_INLINE PailFloat4 pail_float4_max(PailFloat4 a, PailFloat4 b)
{
#ifdef __SSE2__
    return _mm_max_ps(a, b);
#else
    return (PailFloat4)(((a > b) & (PailInt4)a) | (~(a > b) & (PailInt4)b));
#endif
}

PAIL_INLINE PailFloat4 pail_float4_abs(PailFloat4 a)
{
    return pail_float4_max(a, -a);
}

/* Of x, y and z alone. */
PAIL_INLINE float pail_float4_dot3(PailFloat4 a, PailFloat4 b)
{
    PailFloat4 product = a * b;
    return product[0] + product[1] + product[2];
}

/* Eight records become four vectors: columns[k] holds field k of each. */
PAIL_INLINE void pail_float4_transpose(const PailFloat4 records[PAIL_LANES], PailWide columns[4])
{
    PailWide pairs[4];
    for (int i = 0; i < 4; i++)
        pairs[i] = __builtin_shufflevector(records[i], records[i + 4], 0, 1, 2, 3, 4, 5, 6, 7);
    PailWide low01 = __builtin_shufflevector(pairs[0], pairs[1], 0, 8, 1, 9, 4, 12, 5, 13);
    PailWide low23 = __builtin_shufflevector(pairs[2], pairs[3], 0, 8, 1, 9, 4, 12, 5, 13);
    PailWide high01 = __builtin_shufflevector(pairs[0], pairs[1], 2, 10, 3, 11, 6, 14, 7, 15);
    PailWide high23 = __builtin_shufflevector(pairs[2], pairs[3], 2, 10, 3, 11, 6, 14, 7, 15);
    columns[0] = __builtin_shufflevector(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
    columns[1] = __builtin_shufflevector(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
    columns[2] = __builtin_shufflevector(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
    columns[3] = __builtin_shufflevector(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}
