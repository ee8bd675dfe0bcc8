#include "hider/patterns.h"

#include "base/vector.h"

/* Keeps a sample inside its cell when its position is rounded far from the origin. */
#define CELL_MARGIN (1.0f / 128)

static float next_unit(uint32_t *seed)
{
    return pail_hash_to_unit(pail_hash((*seed)++));
}

static void shuffled(int *items, int count, uint32_t *seed)
{
    for (int i = 0; i < count; i++) {
        int other = (int)(pail_hash((*seed)++) % (uint32_t)(i + 1));
        items[i] = other == i ? i : items[other];
        items[other] = i;
    }
}

/* The `count` samples that share a column, or a row, of cells each take a different slice of it. */
static void jitter_line(float *positions, int step, int count, int line, uint32_t *seed)
{
    g_autofree int *slices = g_new(int, count);
    shuffled(slices, count, seed);
    for (int i = 0; i < count; i++)
        positions[i * step] =
            line + pail_clamp((slices[i] + next_unit(seed)) / count, CELL_MARGIN, 1 - CELL_MARGIN);
}

static void build_pixel(PailPatterns *patterns, int pattern, bool jitter, uint32_t *seed)
{
    int stride = patterns->row_stride;
    float *x = patterns->x + pattern * patterns->y_samples * stride;
    float *y = patterns->y + pattern * patterns->y_samples * stride;
    if (jitter) {
        for (int column = 0; column < patterns->x_samples; column++)
            jitter_line(x + column, stride, patterns->y_samples, column, seed);
        for (int row = 0; row < patterns->y_samples; row++)
            jitter_line(y + row * stride, 1, patterns->x_samples, row, seed);
        return;
    }
    for (int row = 0; row < patterns->y_samples; row++) {
        for (int column = 0; column < patterns->x_samples; column++) {
            x[row * stride + column] = column + 0.5f;
            y[row * stride + column] = row + 0.5f;
        }
    }
}

static int permute_digit(int digit, uint32_t key)
{
    int order[4];
    shuffled(order, 4, &key);
    return order[digit];
}

/* The cell's quadrants, finest first, become the stratum's base-4 digits, coarsest first. So every 2x2 cells
 * hold each quarter of the strata, and every 4x4 each sixteenth: pixels with few samples stay stratified. */
static int stratum_of_cell(int cell, uint32_t pattern)
{
    int x = cell % PAIL_BLOCK_SIDE;
    int y = cell / PAIL_BLOCK_SIDE;
    int stratum = 0;
    for (uint32_t level = 0; level < 3; level++) {
        int quadrant = (x & 1) + 2 * (y & 1);
        x /= 2;
        y /= 2;
        stratum = 4 * stratum + permute_digit(quadrant, pail_hash_pair(pattern * 3 + level,
                                                                       (uint32_t)(stratum * 16 + y * 4 + x)));
    }
    return stratum;
}

/* A stratum's square of the lens, of 8 by 8. With the shutter open too, the first two Sobol dimensions spread
 * every short span of time over the whole lens. Otherwise a quarter of the strata is a quarter of the lens.
 */
static void lens_square(int stratum, bool shutter, int square[2])
{
    static const int sobol[2][6] = {{4, 2, 1, 0, 0, 0}, {4, 6, 5, 7, 4, 6}};
    static const int quadrants[2][6] = {{1, 0, 2, 0, 4, 0}, {0, 1, 0, 2, 0, 4}};
    for (int axis = 0; axis < 2; axis++) {
        square[axis] = 0;
        for (int bit = 0; bit < 6; bit++)
            if (stratum >> bit & 1)
                square[axis] ^= (shutter ? sobol : quadrants)[axis][bit];
    }
}

/* Shirley and Chiu's concentric map from the square around 0, which keeps neighbours together. */
static int32_t lens_point(float a, float b)
{
    bool wide = fabsf(a) > fabsf(b);
    float radius = wide ? a : b;
    float angle = radius == 0 ? 0 : PAIL_PI / 4 * (wide ? b / a : 2 - a / b);
    uint16_t u = (uint16_t)(int16_t)(INT16_MAX * radius * cosf(angle));
    uint16_t v = (uint16_t)(int16_t)(INT16_MAX * radius * sinf(angle));
    return (int32_t)((uint32_t)v << 16 | u);
}

static void widen(float range[2], float value)
{
    range[0] = pail_min(value, range[0]);
    range[1] = pail_max(value, range[1]);
}

static void build_block(PailPatterns *patterns, int pattern, bool shutter, uint32_t *seed)
{
    const uint32_t ticks = 0x10000 / PAIL_STRATUM_COUNT;
    PailBlockPattern *block = &patterns->blocks[pattern];
    for (int cell = 0; cell < PAIL_STRATUM_COUNT; cell++) {
        int stratum = stratum_of_cell(cell, (uint32_t)pattern);
        int square[2];
        lens_square(stratum, shutter, square);
        float a = (square[0] + next_unit(seed)) * (2.0f / PAIL_BLOCK_SIDE) - 1;
        float b = (square[1] + next_unit(seed)) * (2.0f / PAIL_BLOCK_SIDE) - 1;
        block->lens[cell] = lens_point(a, b);
        block->moment[cell] = (int)(stratum * ticks + pail_hash((*seed)++) % ticks);

        PailStratum *range = &patterns->strata[stratum];
        widen(range->time, pail_moment_time(pail_wide_int(block->moment[cell]))[0]);
        widen(range->lens_u, pail_lens_u(pail_wide_int(block->lens[cell]))[0]);
        widen(range->lens_v, pail_lens_v(pail_wide_int(block->lens[cell]))[0]);
    }
}

PailPatterns *pail_patterns_new(const PailPatternSettings *settings)
{
    PailPatterns *patterns = g_new0(PailPatterns, 1);
    patterns->x_samples = settings->x_samples;
    patterns->y_samples = settings->y_samples;
    patterns->row_stride = pail_wide_pad(settings->x_samples);
    patterns->x = g_new0(float, PAIL_PATTERN_COUNT * settings->y_samples * patterns->row_stride);
    patterns->y = g_new0(float, PAIL_PATTERN_COUNT * settings->y_samples * patterns->row_stride);
    uint32_t seed = 1 + pail_hash(settings->seed);
    for (int pattern = 0; pattern < PAIL_PATTERN_COUNT; pattern++)
        build_pixel(patterns, pattern, settings->jitter, &seed);

    patterns->block_count = settings->shutter || settings->lens ? PAIL_PATTERN_COUNT : 1;
    patterns->blocks = g_new(PailBlockPattern, patterns->block_count);
    for (int stratum = 0; stratum < PAIL_STRATUM_COUNT; stratum++)
        patterns->strata[stratum] = (PailStratum){{1, 0}, {1, -1}, {1, -1}};
    for (int pattern = 0; pattern < patterns->block_count; pattern++)
        build_block(patterns, pattern, settings->shutter, &seed);
    return patterns;
}

void pail_patterns_free(PailPatterns *patterns)
{
    g_free(patterns->x);
    g_free(patterns->y);
    g_free(patterns->blocks);
    g_free(patterns);
}
