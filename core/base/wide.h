/* Eight floats at a time. C's operators work on these types, and comparisons are functions that give
 * a mask: all ones in a lane where true. Every function gives the same bits in each instruction set. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define PAIL_LANES 8

typedef float PailWide __attribute__((vector_size(32)));
typedef int32_t PailWideInt __attribute__((vector_size(32)));
typedef uint32_t PailWideBits __attribute__((vector_size(32)));
typedef PailWideInt PailMask;

#define PAIL_INLINE static inline __attribute__((always_inline))
#define PAIL_LANE_NUMBERS ((PailWideInt){0, 1, 2, 3, 4, 5, 6, 7})

/* `count` rounded up to whole vectors. Arrays are padded to this, so no loop has a scalar tail. */
static inline int pail_wide_pad(int count)
{
    return (count + PAIL_LANES - 1) & -PAIL_LANES;
}

PAIL_INLINE PailWide pail_wide(float x)
{
    return (PailWide){x, x, x, x, x, x, x, x};
}

PAIL_INLINE PailWideInt pail_wide_int(int32_t x)
{
    return (PailWideInt){x, x, x, x, x, x, x, x};
}

PAIL_INLINE PailWide pail_wide_load(const float *from)
{
    PailWide value;
    memcpy(&value, from, sizeof value);
    return value;
}

PAIL_INLINE PailWideInt pail_wide_load_int(const int32_t *from)
{
    PailWideInt value;
    memcpy(&value, from, sizeof value);
    return value;
}

PAIL_INLINE void pail_wide_store(float *to, PailWide value)
{
    memcpy(to, &value, sizeof value);
}

PAIL_INLINE void pail_wide_store_int(int32_t *to, PailWideInt value)
{
    memcpy(to, &value, sizeof value);
}

PAIL_INLINE PailWide pail_wide_from_int(PailWideInt x)
{
    return __builtin_convertvector(x, PailWide);
}

#ifdef __AVX2__
#define PAIL_WIDE_COMPARE(type, a, op, b) ((a)op(b))
#else
/* GCC compares vectors that are wider than the machine's one lane at a time, so these work on halves. */
typedef union {
    PailWide floats;
    PailWideInt ints;
    float __attribute__((vector_size(16))) floats_halves[2];
    int32_t __attribute__((vector_size(16))) ints_halves[2];
} PailWideHalves;

#define PAIL_WIDE_HALF(type, x, half) ((PailWideHalves){.type = (x)}.type##_halves[half])
#define PAIL_WIDE_JOIN(type, low, high) ((PailWideHalves){.type##_halves = {low, high}}.type)
#define PAIL_WIDE_COMPARE(type, a, op, b)                                                                    \
    PAIL_WIDE_JOIN(ints, PAIL_WIDE_HALF(type, a, 0) op PAIL_WIDE_HALF(type, b, 0),                           \
                   PAIL_WIDE_HALF(type, a, 1) op PAIL_WIDE_HALF(type, b, 1))
#endif

PAIL_INLINE PailMask pail_wide_less(PailWide a, PailWide b)
{
    return PAIL_WIDE_COMPARE(floats, a, <, b);
}

PAIL_INLINE PailMask pail_wide_less_equal(PailWide a, PailWide b)
{
    return PAIL_WIDE_COMPARE(floats, a, <=, b);
}

PAIL_INLINE PailMask pail_wide_equal(PailWide a, PailWide b)
{
    return PAIL_WIDE_COMPARE(floats, a, ==, b);
}

PAIL_INLINE PailMask pail_wide_less_int(PailWideInt a, PailWideInt b)
{
    return PAIL_WIDE_COMPARE(ints, a, <, b);
}

PAIL_INLINE PailMask pail_wide_equal_int(PailWideInt a, PailWideInt b)
{
    return PAIL_WIDE_COMPARE(ints, a, ==, b);
}

/* Zero in the lanes that `mask` leaves out. */
PAIL_INLINE PailWide pail_wide_keep(PailMask mask, PailWide x)
{
    return (PailWide)(mask & (PailWideInt)x);
}

PAIL_INLINE PailWide pail_wide_abs(PailWide x)
{
    return (PailWide)((PailWideInt)x & INT32_MAX);
}

PAIL_INLINE PailWide pail_wide_gather(const float *table, PailWideInt index)
{
    return (PailWide){table[index[0]], table[index[1]], table[index[2]], table[index[3]],
                      table[index[4]], table[index[5]], table[index[6]], table[index[7]]};
}

#ifdef __AVX2__

PAIL_INLINE PailWide pail_wide_select(PailMask mask, PailWide yes, PailWide no)
{
    return _mm256_blendv_ps(no, yes, (PailWide)mask);
}

/* With a NaN, min and max give `b`. */
PAIL_INLINE PailWide pail_wide_min(PailWide a, PailWide b)
{
    return _mm256_min_ps(a, b);
}

PAIL_INLINE PailWide pail_wide_max(PailWide a, PailWide b)
{
    return _mm256_max_ps(a, b);
}

PAIL_INLINE PailWide pail_wide_sqrt(PailWide x)
{
    return _mm256_sqrt_ps(x);
}

PAIL_INLINE PailWide pail_wide_floor(PailWide x)
{
    return _mm256_floor_ps(x);
}

/* Lane n of the result is lane `lanes[n]` of `x`. */
PAIL_INLINE PailWide pail_wide_permute(PailWide x, PailWideInt lanes)
{
    return _mm256_permutevar8x32_ps(x, (__m256i)lanes);
}

/* Bit n is set when lane n is. */
PAIL_INLINE unsigned pail_mask_bits(PailMask mask)
{
    return (unsigned)_mm256_movemask_ps((PailWide)mask);
}

/* Adds each lane to a sum of its own, in double precision. */
PAIL_INLINE void pail_wide_accumulate(double sums[PAIL_LANES], PailWide x)
{
    _mm256_storeu_pd(sums, _mm256_loadu_pd(sums) + _mm256_cvtps_pd(_mm256_castps256_ps128(x)));
    _mm256_storeu_pd(sums + 4, _mm256_loadu_pd(sums + 4) + _mm256_cvtps_pd(_mm256_extractf128_ps(x, 1)));
}

#else

PAIL_INLINE PailWide pail_wide_select(PailMask mask, PailWide yes, PailWide no)
{
    return (PailWide)((mask & (PailWideInt)yes) | (~mask & (PailWideInt)no));
}

/* NEON's own minimum and maximum treat NaNs and the two zeros differently. */
PAIL_INLINE PailWide pail_wide_min(PailWide a, PailWide b)
{
    return pail_wide_select(pail_wide_less(a, b), a, b);
}

PAIL_INLINE PailWide pail_wide_max(PailWide a, PailWide b)
{
    return pail_wide_select(pail_wide_less(b, a), a, b);
}

PAIL_INLINE void pail_wide_accumulate(double sums[PAIL_LANES], PailWide x)
{
    for (int lane = 0; lane < PAIL_LANES; lane++)
        sums[lane] += x[lane];
}

#ifdef __aarch64__

PAIL_INLINE PailWide pail_wide_sqrt(PailWide x)
{
    return PAIL_WIDE_JOIN(floats, vsqrtq_f32(PAIL_WIDE_HALF(floats, x, 0)),
                          vsqrtq_f32(PAIL_WIDE_HALF(floats, x, 1)));
}

PAIL_INLINE PailWide pail_wide_floor(PailWide x)
{
    return PAIL_WIDE_JOIN(floats, vrndmq_f32(PAIL_WIDE_HALF(floats, x, 0)),
                          vrndmq_f32(PAIL_WIDE_HALF(floats, x, 1)));
}

PAIL_INLINE PailWide pail_wide_permute(PailWide x, PailWideInt lanes)
{
    const uint8x16x2_t table = {
        {(uint8x16_t)PAIL_WIDE_HALF(floats, x, 0), (uint8x16_t)PAIL_WIDE_HALF(floats, x, 1)}};
    const PailWideInt bytes = (lanes & (PAIL_LANES - 1)) * 0x04040404 + 0x03020100;
    return PAIL_WIDE_JOIN(floats, (float32x4_t)vqtbl2q_u8(table, (uint8x16_t)PAIL_WIDE_HALF(ints, bytes, 0)),
                          (float32x4_t)vqtbl2q_u8(table, (uint8x16_t)PAIL_WIDE_HALF(ints, bytes, 1)));
}

PAIL_INLINE unsigned pail_mask_bits(PailMask mask)
{
    const PailWideInt bits = mask >> 31 & (PailWideInt){1, 2, 4, 8, 16, 32, 64, 128};
    return (unsigned)vaddvq_s32(PAIL_WIDE_HALF(ints, bits, 0) | PAIL_WIDE_HALF(ints, bits, 1));
}

#else

PAIL_INLINE PailWide pail_wide_sqrt(PailWide x)
{
    for (int lane = 0; lane < PAIL_LANES; lane++)
        x[lane] = sqrtf(x[lane]);
    return x;
}

PAIL_INLINE PailWide pail_wide_floor(PailWide x)
{
    for (int lane = 0; lane < PAIL_LANES; lane++)
        x[lane] = floorf(x[lane]);
    return x;
}

PAIL_INLINE PailWide pail_wide_permute(PailWide x, PailWideInt lanes)
{
    return pail_wide_gather((const float *)&x, lanes & (PAIL_LANES - 1));
}

PAIL_INLINE unsigned pail_mask_bits(PailMask mask)
{
    PailWideHalves bits = {.ints = mask >> 31 & (PailWideInt){1, 2, 4, 8, 16, 32, 64, 128}};
    bits.ints_halves[0] |= bits.ints_halves[1];
    return (unsigned)(bits.ints[0] | bits.ints[1] | bits.ints[2] | bits.ints[3]);
}

#endif
#endif

PAIL_INLINE PailWideInt pail_wide_select_int(PailMask mask, PailWideInt yes, PailWideInt no)
{
    return (PailWideInt)pail_wide_select(mask, (PailWide)yes, (PailWide)no);
}

/* Rounds toward zero. A NaN, or a value that does not fit, gives INT32_MIN. */
PAIL_INLINE PailWideInt pail_wide_to_int(PailWide x)
{
    const PailWideInt whole = __builtin_convertvector(x, PailWideInt);
#ifdef __x86_64__
    return whole;
#else
    return pail_wide_select_int(pail_wide_less(x, pail_wide(0x1p31f)), whole, pail_wide_int(INT32_MIN));
#endif
}

/* A NaN gives `low`. */
PAIL_INLINE PailWide pail_wide_clamp(PailWide x, PailWide low, PailWide high)
{
    return pail_wide_min(pail_wide_max(x, low), high);
}

PAIL_INLINE PailWide pail_wide_lerp(PailWide a, PailWide b, PailWide t)
{
    return a + (b - a) * t;
}

PAIL_INLINE bool pail_mask_any(PailMask mask)
{
    return pail_mask_bits(mask) != 0;
}

/* The mask must have one. */
PAIL_INLINE int pail_mask_first_lane(PailMask mask)
{
    return __builtin_ctz(pail_mask_bits(mask));
}

PAIL_INLINE float pail_wide_largest(PailWide x)
{
    x = pail_wide_max(x, __builtin_shufflevector(x, x, 4, 5, 6, 7, 0, 1, 2, 3));
    x = pail_wide_max(x, __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5));
    return pail_wide_max(x, __builtin_shufflevector(x, x, 1, 0, 3, 2, 5, 4, 7, 6))[0];
}

PAIL_INLINE float pail_wide_smallest(PailWide x)
{
    return -pail_wide_largest(-x);
}

/* pail_hash() in each lane. */
PAIL_INLINE PailWideBits pail_wide_hash(PailWideBits x)
{
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

/* pail_hash_to_unit() in each lane. */
PAIL_INLINE PailWide pail_wide_hash_to_unit(PailWideBits hash)
{
    return pail_wide_from_int((PailWideInt)(hash >> 8)) * 0x1p-24f;
}
