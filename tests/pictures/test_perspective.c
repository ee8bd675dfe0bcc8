/* What moves along the view, or reaches behind the eye. The answers can be calculated. */
#include "harness.h"

#include <math.h>

#define FORMAT "Display \"out.tif\" \"file\" \"rgba\" Format 48 32 1 PixelFilter \"box\" 1 1 Shutter 0 1 "
#define LENS(degrees) "Projection \"perspective\" \"fov\" " #degrees " "
#define MOVE(from, to) "MotionBegin [0 1] " from " " to " MotionEnd "
#define WORLD "WorldBegin Surface \"constant\" "
#define FLOOR "Polygon \"P\" [-50 0 -50  -50 0 50  50 0 50  50 0 -50] "
#define DOLLY MOVE("Translate 0 -.3 0", "Translate 0 -.3 -4")

enum { WIDTH = 48, HEIGHT = 32, ALPHA = 3 };

static void assert_alpha_below(const PailPicture *picture, int first_row, float alpha)
{
    for (int y = first_row; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, x, y)[ALPHA], alpha, 1e-5);
}

/* Half opaque, so that a sample which is hit twice shows as well as one which is missed. */
static void test_floor_is_hit_once(void)
{
    static const char *const scenes[] = {
        LENS(60) DOLLY WORLD "Opacity [.5 .5 .5] " FLOOR,
        LENS(60) "Clipping 0.1 100 DepthOfField 1 0.05 3 " DOLLY WORLD "Opacity [.5 .5 .5] Sides 1 " FLOOR,
        LENS(90) MOVE("Rotate 0 0 1 0", "Rotate 100 0 1 0") DOLLY WORLD "Opacity [.5 .5 .5] " FLOOR,
        LENS(60) DOLLY WORLD "Opacity [.5 .5 .5] Rotate 90 1 0 0 Disk 0 50 360 ",
        LENS(160) "Translate 0 -.6 1.6 Rotate -25 1 0 0 " WORLD "Opacity [.5 .5 .5] " FLOOR,
        LENS(160) "Translate 0 -.6 0 " WORLD "Opacity [.5 .5 .5] ShadingRate 100000 " FLOOR,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scenes); i++) {
        g_autofree char *rib = g_strconcat(FORMAT "PixelSamples 3 3 ", scenes[i], "WorldEnd", NULL);
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, NULL);
        assert_alpha_below(picture, HEIGHT / 2 + 2, 0.5f);
        g_assert_cmpfloat(pail_picture_at(picture, WIDTH / 2, 2)[ALPHA], ==, 0);
    }
}

static void test_back_of_a_floor(void)
{
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        FORMAT LENS(60) DOLLY WORLD "Sides 1 ReverseOrientation " FLOOR "WorldEnd", NULL);
    assert_alpha_below(picture, 0, 0);
}

/* A strip from x = 0.5 to 1 covers the line of sight of slope s while its depth is from 0.5 / s to 1 / s. */
static void test_streak_keeps_its_pace_in_space(void)
{
    static const struct {
        const char *motion;
        double nearest, farthest;
    } cases[] = {
        {MOVE("Translate 0 0 6", "Translate 0 0 -1"), -1, 6},
        {MOVE("Translate 0 0 -1", "Translate 0 0 6"), -1, 6},
        {MOVE("Translate 0 0 6", "Translate 0 0 1"), 1, 6},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *rib = g_strconcat(FORMAT "PixelSamples 8 8 " LENS(90) WORLD, cases[i].motion,
                                           "Polygon \"P\" [.5 -9 0  1 -9 0  1 9 0  .5 9 0] WorldEnd", NULL);
        g_autoptr(PailPicture) picture = pail_picture_render_text(rib, NULL);
        for (int x = WIDTH / 2 + 4; x < WIDTH; x++) {
            double slope = (x + 0.5 - WIDTH / 2.0) / (HEIGHT / 2.0), mean = 0;
            double depths = fmin(1 / slope, cases[i].farthest) - fmax(0.5 / slope, cases[i].nearest);
            for (int y = 0; y < HEIGHT; y++)
                mean += pail_picture_at(picture, x, y)[ALPHA] / HEIGHT;
            g_assert_cmpfloat_with_epsilon(mean, fmax(depths, 0) / (cases[i].farthest - cases[i].nearest),
                                           0.01);
        }
    }
}

/* A red wall comes from 6 to -2. It is in front of a green one for a quarter of the time. That is just beyond
 * 2, so that no sample finds them at one depth. */
static void test_wall_through_the_eye(void)
{
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        FORMAT "PixelSamples 8 8 " LENS(60) WORLD "Color [0 1 0] Disk 2.00005 9 360 Color [1 0 0] " MOVE(
            "Translate 0 0 6", "Translate 0 0 -2") "Polygon \"P\" [-9 -8 0  8 -8 0  8 9 0  -9 9 0] WorldEnd",
        NULL);
    assert_alpha_below(picture, 0, 1);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, x, y)[0], 0.25, 1e-3);
}

static const char *const shapes[] = {
    "Disk 0 1 360",
    "Sphere 1 -1 1 360",
    "Polygon \"P\" [-1 -1 0  1 -1 0  1 1 0  -1 1 0]",
    "Polygon \"P\" [-1 -1 0  1 -1 0  0 1 0] \"N\" [0 0 -1  0 0 -1  0 0 -1]",
    "Curves \"linear\" [2] \"nonperiodic\" \"P\" [-1 -1 0  1 1 0] \"constantwidth\" 0.7",
    "Blobby 1 [1001 0] [2 0 0 0  0 2 0 0  0 0 2 0  0 0 0 1] [\"\"]",
};

static PailPicture *render_lit(const char *transforms, const char *shape)
{
    g_autofree char *rib = g_strconcat(
        FORMAT "PixelSamples 4 4 " LENS(10) "WorldBegin LightSource \"distantlight\" 1 Surface \"matte\" ",
        transforms, shape, " WorldEnd", NULL);
    return pail_picture_render_text(rib, NULL);
}

static void test_scale_of_the_scene(void)
{
    static const char *const scales[] = {"Scale 1e10 1e10 1e10 Translate 0 0 20 ",
                                         "Scale 1e-7 1e-7 1e-7 Translate 0 0 20 "};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(PailPicture) usual = render_lit("Translate 0 0 20 ", shapes[i]);
        g_assert_cmpfloat(pail_picture_mean(usual, 0), >, 0.05);
        for (size_t k = 0; k < G_N_ELEMENTS(scales); k++) {
            g_autoptr(PailPicture) scaled = render_lit(scales[k], shapes[i]);
            g_assert_cmpfloat_with_epsilon(pail_picture_mean(scaled, 0), pail_picture_mean(usual, 0), 1e-3);
        }
    }
}

/* Its area grows with the square of the time, so it gives a third of the light. */
static void test_growth_is_lit(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        g_autoptr(PailPicture) grown = render_lit("Translate 0 0 20 ", shapes[i]);
        g_autoptr(PailPicture) growing =
            render_lit("Translate 0 0 20 " MOVE("Scale 0 0 0", "Scale 1 1 1"), shapes[i]);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(growing, 0) / pail_picture_mean(grown, 0), 1 / 3.0,
                                       0.03);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/perspective/floor-is-hit-once", test_floor_is_hit_once);
    g_test_add_func("/perspective/back-of-a-floor", test_back_of_a_floor);
    g_test_add_func("/perspective/streak", test_streak_keeps_its_pace_in_space);
    g_test_add_func("/perspective/wall-through-the-eye", test_wall_through_the_eye);
    g_test_add_func("/perspective/scale-of-the-scene", test_scale_of_the_scene);
    g_test_add_func("/perspective/growth-is-lit", test_growth_is_lit);
    return g_test_run();
}
