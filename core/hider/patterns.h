/* Sample patterns, built once for a frame. Each pixel, and each block of cells, picks one by a hash of
 * where it lies in the uncropped image: nothing is set up per bucket, and nothing repeats visibly. */
#pragma once

#include "base/hash.h"
#include "base/wide.h"

#include <glib.h>

enum {
    PAIL_PATTERN_COUNT = 256,
    PAIL_BLOCK_SHIFT = 3,
    PAIL_BLOCK_SIDE = 1 << PAIL_BLOCK_SHIFT,
    PAIL_STRATUM_COUNT = PAIL_BLOCK_SIDE * PAIL_BLOCK_SIDE,
};

/* Times and lens positions for a block of cells, which holds each stratum once. */
typedef struct {
    int32_t moment[PAIL_STRATUM_COUNT]; /* see pail_moment_time() and its neighbours */
    int32_t lens[PAIL_STRATUM_COUNT];
} PailBlockPattern;

/* What all the samples of one stratum lie within. */
typedef struct {
    float time[2], lens_u[2], lens_v[2];
} PailStratum;

typedef struct {
    int x_samples, y_samples;
    int row_stride;
    float *x, *y; /* multi-jittered, in cells from the pixel's corner: [pattern][row][row_stride] */
    PailBlockPattern *blocks;
    int block_count; /* 1 in a frame without blur */
    PailStratum strata[PAIL_STRATUM_COUNT];
} PailPatterns;

typedef struct {
    int x_samples, y_samples;
    bool jitter;
    bool shutter, lens; /* which of them are open */
    uint32_t seed;
} PailPatternSettings;

PailPatterns *pail_patterns_new(const PailPatternSettings *settings);
void pail_patterns_free(PailPatterns *patterns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailPatterns, pail_patterns_free)

static inline int pail_pattern_at(int x, int y)
{
    return (int)(pail_hash((uint32_t)x + (uint32_t)y * 0x9e3779b9U) % PAIL_PATTERN_COUNT);
}

static inline const PailBlockPattern *pail_patterns_block(const PailPatterns *patterns, int block_x,
                                                          int block_y)
{
    /* Swapped, so that a block and the pixel that it covers choose independently. */
    return &patterns->blocks[pail_pattern_at(~block_y, block_x) & (patterns->block_count - 1)];
}

/* In 65536ths of the shutter. */
static inline int pail_patterns_time(const PailPatterns *patterns, int x, int y)
{
    const PailBlockPattern *block =
        pail_patterns_block(patterns, x >> PAIL_BLOCK_SHIFT, y >> PAIL_BLOCK_SHIFT);
    return block->moment[(y & (PAIL_BLOCK_SIDE - 1)) * PAIL_BLOCK_SIDE + (x & (PAIL_BLOCK_SIDE - 1))];
}

/* A moment holds a time in [0, 1) in 16 bits. */
PAIL_INLINE PailWide pail_moment_time(PailWideInt moment)
{
    return pail_wide_from_int(moment) * 0x1p-16f;
}

PAIL_INLINE int pail_moment_stratum(int32_t moment)
{
    return (int)((unsigned)moment / (0x10000 / PAIL_STRATUM_COUNT));
}

/* A point of the unit disk, as two signed halves. */
PAIL_INLINE PailWide pail_lens_u(PailWideInt lens)
{
    return pail_wide_from_int((PailWideInt)((PailWideBits)lens << 16) >> 16) * 0x1p-15f;
}

PAIL_INLINE PailWide pail_lens_v(PailWideInt lens)
{
    return pail_wide_from_int(lens >> 16) * 0x1p-15f;
}
