/* Each layer of the surface `principled` gives the light that optics says, on a wall that is seen head-on. */
#include "ray_stage.h"

#define PRINCIPLED "Surface \"principled\" "
#define DULL PRINCIPLED "\"speculariorlevel\" 0 "
#define SKY "LightSource \"dome\" 1 "
#define LAMP "LightSource \"distantlight\" 1 "
#define GLOWING_WALL DULL "\"basecolor\" [0 0 0] \"emission\" [1 1 1] " WALL
#define GLASS PRINCIPLED "\"glass\" 1 \"roughness\" 0 "
#define SLAB "ReverseOrientation " SHEET(3) "ReverseOrientation " SHEET(5)

static void expect(const char *world, double red, double green, double blue)
{
    g_autoptr(PailPicture) picture = stage_render(STAGE_MIDDLE, "", world);
    stage_assert_mean(picture, red, green, blue, 0.004);
}

static void test_coat(void)
{
    expect(SKY DULL "\"basecolor\" [0 0.5 1] \"coatweight\" 1 " WALL, 0.04, 0.52, 1);
    expect(SKY DULL "\"basecolor\" [0 0 0] \"coatweight\" 0.5 \"coatior\" 3 " WALL, 0.125, 0.125, 0.125);
    expect(SKY DULL "\"coatweight\" 1 \"coattint\" [1 0.5 0] " WALL, 1, 0.52, 0.04);
    expect(DULL "\"emission\" [1 1 1] \"coatweight\" 1 \"coattint\" [1 0.5 0] " WALL, 0.96, 0.48, 0);
}

static void test_gloss(void)
{
    expect(SKY PRINCIPLED
           "\"basecolor\" [0 0 0] \"roughness\" 0 \"speculariorlevel\" 1 \"speculartint\" [1 0.5 0] " WALL,
           0.08, 0.04, 0);
}

/* A quarter wave of the mean index cancels the reflection in the middle of the spectrum, and leaves purple.
 */
static void test_thin_film(void)
{
    g_autoptr(PailPicture) picture = stage_render(
        STAGE_MIDDLE, "",
        SKY PRINCIPLED
        "\"basecolor\" [0 0 0] \"roughness\" 0 \"thinfilmior\" 1.225 \"thinfilmthickness\" 109 " WALL);
    g_assert_cmpfloat(pail_picture_mean(picture, 1), <, 0.001);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 2), 0.04 * pow(cos(G_PI / 2 * 535 / 450), 2),
                                   0.001);
}

/* At a roughness of 1 it is a slab of unit optical depth that scatters evenly, which reflects 0.341. */
static void test_sheen(void)
{
    expect(SKY DULL
           "\"basecolor\" [0 0 1] \"sheenweight\" 1 \"sheenroughness\" 1 \"sheentint\" [1 0.5 0] " WALL,
           0.341, 0.17, 0.659);
}

static void test_translucency(void)
{
    expect(LAMP DULL "\"translucency\" 0.25 " WALL, 0.75, 0.75, 0.75);
    expect(LAMP "\"to\" [0 0 -1] " DULL "\"translucency\" 0.25 " WALL, 0.25, 0.25, 0.25);
    const char *tinted =
        LAMP "\"to\" [0 0 -1] " DULL "\"translucency\" 1 \"basecolor\" [0.5 0.5 0] \"innercolor\" [1 0.5 1] ";
    g_autofree char *times_base = g_strconcat(tinted, WALL, NULL);
    g_autofree char *alone = g_strconcat(tinted, "\"innerreplacesbase\" 1 " WALL, NULL);
    expect(times_base, 0.5, 0.25, 0);
    expect(alone, 1, 0.5, 1);
}

static double highlight(const char *lamp, double turns)
{
    g_autofree char *world = g_strdup_printf(
        LAMP "\"to\" [%s] " PRINCIPLED
             "\"metallic\" 1 \"roughness\" 0.3 \"anisotropic\" 0.9 \"anisotropicrotation\" %de-2 " WALL,
        lamp, (int)(100 * turns));
    g_autoptr(PailPicture) picture = stage_render(STAGE_MIDDLE, "", world);
    return pail_picture_mean(picture, 0);
}

static void test_anisotropy(void)
{
    double along = highlight("0.5 0 1", 0);
    g_assert_cmpfloat(along, >, 10 * highlight("0 0.5 1", 0));
    g_assert_cmpfloat_with_epsilon(highlight("0 0.5 1", 0.25), along, 0.01 * along);
}

/* Of the light that meets two faces, (1 - 0.04) / (1 + 0.04) passes. */
static void test_glass(void)
{
    const double clear = 0.96 / 1.04;
    expect(GLOWING_WALL GLASS "\"thinwalled\" 1 \"basecolor\" [1 0.5 0] " SHEET(5), clear, clear / 2, 0);
    expect(GLOWING_WALL GLASS "\"basecolor\" [1 0.25 0] \"glasstintpower\" 0.5 " SLAB, clear, clear / 4, 0);
    expect(GLOWING_WALL GLASS "\"absorptioncolor\" [1 0.5 0] " SLAB, clear, clear / 4, 0);
    expect(SKY DULL "\"basecolor\" [0 0 0] " WALL GLASS "\"filterglass\" 1 \"basecolor\" [1 0.5 0] " SHEET(5),
           0.04, 0.02, 0);
}

/* The light comes once: as a caustic where diffuse light bounces, and otherwise as through a filter. */
static void test_light_through_glass(void)
{
    const char *options[] = {STAGE_MIDDLE "Integrator \"path\" \"a\"", STAGE_MIDDLE};
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(PailPicture) picture = stage_render(options[i], "",
                                                      "LightSource \"sun\" 1 \"angle\" 1.5 " DULL
                                                      "\"basecolor\" [0.5 0.5 0.5] " WALL UNSEEN GLASS
                                                      "\"ior\" 1 \"basecolor\" [1 0.5 0] " SHEET(9));
        stage_assert_mean(picture, 0.5, 0.25, 0, 0.01);
    }
}

static void test_ambient_light(void)
{
    expect("LightSource \"ambientlight\" 1 " PRINCIPLED "\"basecolor\" [1 0.5 0] " WALL, 1, 0.52, 0.04);
    expect("LightSource \"ambientlight\" 1 " PRINCIPLED "\"basecolor\" [1 0.5 0] \"metallic\" 1 " WALL, 1,
           0.5, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/coat", test_coat);
    g_test_add_func("/gloss", test_gloss);
    g_test_add_func("/thin-film", test_thin_film);
    g_test_add_func("/sheen", test_sheen);
    g_test_add_func("/translucency", test_translucency);
    g_test_add_func("/anisotropy", test_anisotropy);
    g_test_add_func("/glass", test_glass);
    g_test_add_func("/light-through-glass", test_light_through_glass);
    g_test_add_func("/ambient-light", test_ambient_light);
    return g_test_run();
}
