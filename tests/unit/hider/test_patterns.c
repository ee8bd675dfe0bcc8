#include "hider/patterns.h"

static void test_multi_jittered(void)
{
    enum { X = 3, Y = 5 };
    g_autoptr(PailPatterns) patterns = pail_patterns_new(&(PailPatternSettings){X, Y, .jitter = true});
    for (int pattern = 0; pattern < PAIL_PATTERN_COUNT; pattern++) {
        unsigned x_slices = 0;
        unsigned y_slices = 0;
        for (int cell = 0; cell < X * Y; cell++) {
            int index = (pattern * Y + cell / X) * patterns->row_stride + cell % X;
            g_assert_cmpint((int)patterns->x[index], ==, cell % X);
            g_assert_cmpint((int)patterns->y[index], ==, cell / X);
            x_slices |= 1U << (int)(patterns->x[index] * Y);
            y_slices |= 1U << (int)(patterns->y[index] * X);
        }
        g_assert_cmphex(x_slices, ==, (1U << X * Y) - 1);
        g_assert_cmphex(y_slices, ==, (1U << X * Y) - 1);
    }
}

/* Every aligned square of 2, 4 or 8 cells a side holds each of as many equal spans of time. */
static void test_times_are_stratified(void)
{
    g_autoptr(PailPatterns) patterns = pail_patterns_new(&(PailPatternSettings){4, 4, true, .shutter = true});
    for (int pattern = 0; pattern < PAIL_PATTERN_COUNT; pattern++) {
        for (int side = 2; side <= PAIL_BLOCK_SIDE; side *= 2) {
            bool seen[4][4][PAIL_STRATUM_COUNT] = {0};
            for (int cell = 0; cell < PAIL_STRATUM_COUNT; cell++) {
                float time = pail_moment_time(pail_wide_int(patterns->blocks[pattern].moment[cell]))[0];
                bool *span = &seen[cell / PAIL_BLOCK_SIDE / side][cell % PAIL_BLOCK_SIDE / side]
                                  [(int)(time * side * side)];
                g_assert_false(*span);
                *span = true;
            }
        }
    }
}

/* A uniform disk has a mean squared radius of 1/2, and the lens must not drift as time passes. */
static void test_lens_is_uniform(void)
{
    g_autoptr(PailPatterns) patterns =
        pail_patterns_new(&(PailPatternSettings){4, 4, true, true, true, .seed = 0});
    double squares = 0;
    double drift = 0;
    for (int i = 0; i < PAIL_PATTERN_COUNT * PAIL_STRATUM_COUNT; i++) {
        const PailBlockPattern *block = &patterns->blocks[i / PAIL_STRATUM_COUNT];
        double u = pail_lens_u(pail_wide_int(block->lens[i % PAIL_STRATUM_COUNT]))[0];
        double v = pail_lens_v(pail_wide_int(block->lens[i % PAIL_STRATUM_COUNT]))[0];
        double time = pail_moment_time(pail_wide_int(block->moment[i % PAIL_STRATUM_COUNT]))[0];
        g_assert_cmpfloat(u * u + v * v, <=, 1);
        squares += u * u + v * v;
        drift += (u + 2 * v) * (time - 0.5);
    }
    g_assert_cmpfloat_with_epsilon(squares / (PAIL_PATTERN_COUNT * PAIL_STRATUM_COUNT), 0.5, 0.005);
    g_assert_cmpfloat_with_epsilon(drift / (PAIL_PATTERN_COUNT * PAIL_STRATUM_COUNT), 0, 0.02);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/patterns/multi-jittered", test_multi_jittered);
    g_test_add_func("/patterns/times-are-stratified", test_times_are_stratified);
    g_test_add_func("/patterns/lens-is-uniform", test_lens_is_uniform);
    return g_test_run();
}
