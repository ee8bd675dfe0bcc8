/* The denoisers on made-up pictures. */
#include "base/hash.h"
#include "base/module.h"
#include "denoise/guided_filter.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 45, HEIGHT = 30, EDGE = 21 };

typedef struct {
    float colour[3], albedo[3], normal[3], depth;
} Pixel;

typedef struct {
    Pixel pixels[HEIGHT][WIDTH];
} Picture;

static PailNoisyPicture describe(Picture *picture)
{
    Pixel *first = picture->pixels[0];
    return (PailNoisyPicture){WIDTH,         HEIGHT,        sizeof(Pixel) / sizeof(float),
                              first->colour, first->albedo, first->normal,
                              &first->depth};
}

/* A chequered wall. From EDGE on, it has twice the light, and this normal and depth. */
static Picture *wall_new(float noise, float tilt, float depth)
{
    Picture *picture = g_new(Picture, 1);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            float albedo = (x + y) % 2 ? 0.4f : 0.5f;
            float light =
                (x < EDGE ? 1.0f : 2.0f) + noise * (2 * pail_hash_to_unit(pail_hash_pair(x, y)) - 1);
            float grey = albedo * light, angle = x < EDGE ? 0 : tilt;
            picture->pixels[y][x] = (Pixel){{grey, grey, grey},
                                            {albedo, albedo, albedo},
                                            {sinf(angle), 0, cosf(angle)},
                                            x < EDGE ? 1 : depth};
        }
    }
    return picture;
}

static float largest_error(const Picture *picture)
{
    g_autofree Picture *clean = wall_new(0, 0, 1);
    float largest = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            largest = fmaxf(largest, fabsf(picture->pixels[y][x].colour[1] - clean->pixels[y][x].colour[1]));
    return largest;
}

static void test_a_clean_picture_keeps_its_texture_and_shadow(void)
{
    g_autofree Picture *picture = wall_new(0, 0, 1);
    PailNoisyPicture noisy = describe(picture);
    pail_guided_filter(&noisy, PAIL_TOLERANCE_AFTER_PIXEL_FILTER, 2);
    g_assert_cmpfloat(largest_error(picture), <, 1e-5);
}

/* The noise is as great as the step of light, so only a guide can keep the step. */
static void test_guides_keep_edges(void)
{
    static const struct {
        float tilt, depth;
        bool keeps;
    } cases[] = {{1.5f, 1, true}, {0, 2, true}, {0, 1, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree Picture *picture = wall_new(1, cases[i].tilt, cases[i].depth);
        PailNoisyPicture noisy = describe(picture);
        pail_guided_filter(&noisy, PAIL_TOLERANCE_AFTER_PIXEL_FILTER, 1);
        g_test_message("largest error %g", largest_error(picture));
        g_assert_cmpint(largest_error(picture) < 0.1f, ==, cases[i].keeps);
    }
}

static void test_values_that_are_not_finite_do_not_spread(void)
{
    g_autofree Picture *picture = wall_new(0.1f, 0, 1);
    picture->pixels[3][3] = (Pixel){{NAN, INFINITY, -INFINITY}, {NAN, 0, 1e38f}, {1, NAN, INFINITY}, 0};
    picture->pixels[9][WIDTH - 1].depth = NAN;
    PailNoisyPicture noisy = describe(picture);
    pail_guided_filter(&noisy, PAIL_TOLERANCE_AFTER_PIXEL_FILTER, 1);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            for (int i = 0; i < 3; i++)
                g_assert_true(isfinite(picture->pixels[y][x].colour[i]));
}

static void test_the_plugin_can_be_cancelled(void)
{
    const char *folders[] = {g_test_get_filename(G_TEST_BUILT, "plugins", "oidn", NULL), NULL};
    const PailDenoiserPlugin *plugin =
        pail_module_symbol(folders, PAIL_DENOISER_PLUGIN_FILE, PAIL_DENOISER_PLUGIN_SYMBOL, NULL);
    if (!plugin) {
        g_test_skip("Open Image Denoise is not built");
        return;
    }
    g_autofree Picture *picture = wall_new(1, 0, 1), *before = g_memdup2(picture, sizeof *picture);
    PailNoisyPicture noisy = describe(picture);
    atomic_bool cancelled = true;
    g_autoptr(GError) error = NULL;
    g_assert_false(plugin->denoise(&noisy, &(PailDenoiserSettings){1, 1, &cancelled}, &error));
    g_assert_no_error(error);
    g_assert_cmpmem(picture, sizeof *picture, before, sizeof *before);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/denoisers/guided/clean", test_a_clean_picture_keeps_its_texture_and_shadow);
    g_test_add_func("/denoisers/guided/edges", test_guides_keep_edges);
    g_test_add_func("/denoisers/guided/not-finite", test_values_that_are_not_finite_do_not_spread);
    g_test_add_func("/denoisers/oidn/cancel", test_the_plugin_can_be_cancelled);
    return g_test_run();
}
