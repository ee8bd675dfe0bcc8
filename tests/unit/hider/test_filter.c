/* Each filter's weights against its formula. */
#include "hider/filter.h"

enum { SAMPLES = 4, WIDTH = 4, TAPS = SAMPLES * WIDTH, APRON = (TAPS - SAMPLES) / 2 };

static double mitchell(double x)
{
    return x < 1 ? 7 * x * x * x - 12 * x * x + 16.0 / 3
                 : -7.0 / 3 * x * x * x + 12 * x * x - 20 * x + 32.0 / 3;
}

/* Harris's four terms, over a window as wide as the filter. */
static double blackman_harris(double x)
{
    double phase = 2 * G_PI * (x / WIDTH + 0.5);
    return 0.35875 - 0.48829 * cos(phase) + 0.14128 * cos(2 * phase) - 0.01168 * cos(3 * phase);
}

static double formula(PailFilterKind kind, int column, int row)
{
    double x = fabs((column + 0.5) / SAMPLES - WIDTH / 2.0);
    double y = fabs((row + 0.5) / SAMPLES - WIDTH / 2.0);
    double r = hypot(x, y);
    switch (kind) {
    case PAIL_FILTER_TRIANGLE:
        return (2 - x) * (2 - y);
    case PAIL_FILTER_CATMULL_ROM:
        return r >= 2 ? 0 : r < 1 ? 3 * r * r * r - 5 * r * r + 2 : -r * r * r + 5 * r * r - 8 * r + 4;
    case PAIL_FILTER_GAUSSIAN:
        return exp(-r * r / 2);
    case PAIL_FILTER_SINC:
        return sin(G_PI * x) / x * sin(G_PI * y) / y;
    case PAIL_FILTER_MITCHELL:
        return mitchell(x) * mitchell(y);
    case PAIL_FILTER_BLACKMAN_HARRIS:
        return blackman_harris(x) * blackman_harris(y);
    default:
        return 1;
    }
}

static PailOptions options_for(PailFilterKind kind)
{
    return (PailOptions){.x_samples = SAMPLES,
                         .y_samples = SAMPLES,
                         .filter = kind,
                         .filter_width = WIDTH,
                         .filter_height = WIDTH,
                         .channel_count = 4};
}

static void test_weights(void)
{
    g_autoptr(PailArena) scratch = pail_arena_new();
    PailFilm film = {0};
    pail_film_place(&film, (PailFilmFormat){.color_layers = 1},
                    (PailRect){-APRON, -APRON, TAPS - APRON, TAPS - APRON});
    PailFloat4 *cells = pail_film_colors(&film, 0, -APRON, -APRON);
    for (PailFilterKind kind = PAIL_FILTER_BOX; kind <= PAIL_FILTER_BLACKMAN_HARRIS; kind++) {
        PailOptions options = options_for(kind);
        g_autoptr(PailFilter) filter = pail_filter_new(&options);
        g_assert_cmpint(filter->x.apron, ==, APRON);
        double total = 0;
        for (int cell = 0; cell < TAPS * TAPS; cell++)
            total += formula(kind, cell % TAPS, cell / TAPS);
        for (int lit = 0; lit < TAPS * TAPS; lit++) {
            for (int cell = 0; cell < TAPS * TAPS; cell++)
                cells[cell] = (PailFloat4){cell == lit, 0, 0, 1};
            float pixel[4];
            pail_filter_apply(filter, &film, (PailRect){0, 0, 1, 1}, scratch, pixel);
            g_assert_cmpfloat_with_epsilon(pixel[0], formula(kind, lit % TAPS, lit / TAPS) / total, 1e-6);
            g_assert_cmpfloat(pixel[3], ==, 1);
        }
    }
    pail_film_clear(&film);
}

/* With one sample in a pixel, a box two pixels wide covers half of each neighbour. */
static void test_partial_cells(void)
{
    PailOptions options = {.x_samples = 1, .y_samples = 1, .filter_width = 2, .filter_height = 0.25f};
    g_autoptr(PailFilter) filter = pail_filter_new(&options);
    g_assert_cmpmem(filter->x.weights, filter->x.taps * sizeof(float), ((float[]){0.5f, 1, 0.5f}),
                    3 * sizeof(float));
    g_assert_cmpint(filter->y.taps, ==, 1);
    g_assert_cmpfloat(filter->total, ==, 0.5f);
}

static void test_instruction_sets_agree(void)
{
    if (!pail_cpu_uses_avx2()) {
        g_test_skip("needs AVX2");
        return;
    }
    enum { PIXELS = 5, STRIDE = PIXELS * SAMPLES + 2 * APRON };
    PailFloat4 cells[STRIDE * (TAPS + SAMPLES)];
    PailWide sums[STRIDE], pixels[2][PAIL_LANES];
    for (int cell = 0; cell < STRIDE * (TAPS + SAMPLES); cell++)
        cells[cell] = (PailFloat4){1, 2, 3, 4} * (float)g_test_rand_double();
    for (PailFilterKind kind = PAIL_FILTER_BOX; kind <= PAIL_FILTER_BLACKMAN_HARRIS; kind++) {
        PailOptions options = options_for(kind);
        g_autoptr(PailFilter) filter = pail_filter_new(&options);
        pail_filter_kernels_baseline.rows(filter,
                                          &(PailFilterRows){cells, STRIDE, PIXELS, true, sums, pixels[0]});
        pail_filter_kernels_avx2.rows(filter,
                                      &(PailFilterRows){cells, STRIDE, PIXELS, true, sums, pixels[1]});
        g_assert_cmpmem(pixels[0], PIXELS * sizeof(PailWide), pixels[1], PIXELS * sizeof(PailWide));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/filter/weights", test_weights);
    g_test_add_func("/filter/partial-cells", test_partial_cells);
    g_test_add_func("/filter/instruction-sets-agree", test_instruction_sets_agree);
    return g_test_run();
}
