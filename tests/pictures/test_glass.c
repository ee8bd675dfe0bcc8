/* Paths through glass, and the caustics of glass and mirrors. */
#include "path_stage.h"

/* ---- Glass */

static void test_absorption(void)
{
    expect(PATH, GLOWING_WALL GLASS(1, 0.5) BALL(5, 1), exp(-1));
    expect(PATH, GLOWING_WALL GLASS(1, 0.25) BALL(5, 2) GLASS(1, 0.1) BALL(5, 1), exp(-0.5 - 0.2));
    /* What it was where the path entered holds until it leaves, and no farther. */
    expect(PATH, GLOWING_WALL "Surface \"streaked\" " BALL(5, 1), exp(-1));
    /* From 2 to 4 the first, and from there to 7 the second, which was entered last. */
    expect(PATH, GLOWING_WALL GLASS(1, 0.25) BALL(3.5, 1.5) GLASS(1, 0.1) BALL(5.5, 1.5), exp(-0.5 - 0.3));
    expect(PATH, GLOWING_WALL GLASS(1, 0.5) BALL(0, 2), exp(-1));
}

/* The wall and the lamp are 1 apart, in glass that the eye's ray enters 2 before the wall. */
static void test_lamps_shine_through_media(void)
{
#define SUNKEN(light)                                                                                        \
    "Attribute \"light\" \"shadows\" \"on\" " light                                                          \
    " Surface \"lobed\" " WALL GLASS(1, 0.5) "ReverseOrientation " SHEET(8)
    expect(PATH, SUNKEN("LightSource \"pointlight\" 1 \"from\" [0 0 9]"), exp(-1.5));
    expect("", SUNKEN("LightSource \"pointlight\" 1 \"from\" [0 0 9]"), exp(-1.5));
    /* The light from a ring of the disc has come 1 / cosine. */
    double disc = 0;
    for (int i = 0; i < 100; i++) {
        double cosine = sqrt(1 - (i + 0.5) / 200);
        disc += exp(-0.5 / cosine) / 200;
    }
    expect(PATH, SUNKEN(DISC_LIGHT), exp(-1) * disc);
}

/* Without diffuse bounces, shadow rays pass glass. */
static void test_shadows_of_glass_are_dimmed(void)
{
#define SHADED_BY_GLASS(surface)                                                                             \
    SUN "Surface \"" surface "\" " WALL UNSEEN                                                               \
        "Surface \"principled\" \"glass\" 1 \"ior\" 1 \"absorptioncolor\" [.5 .5 .5] " BALL(5, 1)
    expect("", SHADED_BY_GLASS("lobed"), 0.25);
    expect("", SHADED_BY_GLASS("matte"), 0.25);
}

/* Head on, n faces that each reflect r let (1 - r) / (1 + (n - 1) r) through. */
static void test_nested_glass_has_relative_indices(void)
{
    expect(PATH, GLOWING_WALL GLASS(1.5, 0) BALL(5, 2), 0.96 / 1.04);
    expect(PATH, GLOWING_WALL GLASS(1.5, 0) BALL(5, 2) BALL(5, 1.5) BALL(5, 1), 0.96 / 1.04);
    expect(PATH, GLOWING_WALL GLASS(1.5, 0) BALL(5, 2) GLASS(1, 0) BALL(5, 1), 0.96 / 1.12);
}

static void test_many_panes_stay_clear(void)
{
    const char *world = GLOWING_WALL GLASS(1.5, 0) BALL(2, 0.4) BALL(3, 0.4) BALL(4, 0.4) BALL(5, 0.4)
        BALL(6, 0.4) BALL(7, 0.4);
    const char *head_on = "ScreenWindow -1e-4 1e-4 -1e-4 1e-4 Integrator \"path\" \"p\" \"int samples\" 256";
    g_assert_cmpfloat_with_epsilon(mean_of(RAYS, head_on, world), 0.96 / 1.44, 0.02);
}

#define PANE(arguments, z)                                                                                   \
    BLOCK(UNSEEN "Surface \"principled\" \"glass\" 1 \"thinwalled\" 1 \"roughness\" 0 " arguments SHEET(z))
#define SHADOWS "Attribute \"light\" \"shadows\" \"on\" "

/* Each face reflects 0.04 head on, and 0.0892 at 60 degrees. */
static void test_light_passes_a_thin_pane_once(void)
{
    const char *direct = PATH "\"int bounces\" 0";
    expect(direct, SUN "Surface \"lobed\" " WALL PANE("", 9), 0.96 / 1.04);
    expect(direct, SUN "Surface \"lobed\" " WALL PANE("\"coatweight\" 1 ", 9), 0.96 * 0.96 / 1.04);
    expect(direct, SHADOWS "LightSource \"distantlight\" 1 Surface \"matte\" " WALL PANE("", 9), 0.96 / 1.04);
    expect(direct, SUN "\"from\" [1.732 0 -1] \"to\" [0 0 0] Surface \"lobed\" " WALL PANE("", 9.5),
           0.5 * 0.9108 / 1.0892);
    double by_bsdf = mean_of(RAYS, PATH, NOT_SAMPLED DISC "Surface \"lobed\" " WALL PANE("", 9.5));
    expect(PATH, DISC "Surface \"lobed\" " WALL PANE("", 9.5), by_bsdf);
    expect(direct, DISC_LIGHT "Surface \"lobed\" " WALL PANE("", 9.5), 0.5 * 0.918);
    expect(PATH, DOME "Surface \"lobed\" " WALL PANE("", 9.5), 1);
}

static void test_bias_loses_no_light(void)
{
    expect(PATH, DOME "\"shadows\" 0 Attribute \"trace\" \"bias\" 0.1 Surface \"lobed\" " WALL, 1);
}

static void test_nested_glass_keeps_its_energy(void)
{
    expect(PATH "ScreenWindow -1 1 -1 1",
           DOME GLASS(1.5, 0) BALL(5, 2) GLASS(1.33, 0) BALL(5, 1.5) GLASS(2, 0) BALL(5, 1), 1);
}

/* ---- Caustics */

#define DEFAULTS "Integrator \"path\" \"int samples\" 1024 "
#define BACK_SUN(angle) "LightSource \"sun\" 1 \"angle\" " #angle " \"from\" [0 0 1] \"to\" [0 0 0] "
#define BEFORE_MIRROR(rough)                                                                                 \
    BLOCK("Surface \"lobed\" Disk 10 0.02 360 ") UNSEEN "Surface \"shiny\" \"rough\" " #rough " " SHEET(9)

static void expect_caustic(const char *world, double red)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++)
        g_assert_cmpfloat_with_epsilon(mean_of(hiders[i], DEFAULTS, world), red, 0.02 * red);
}

/* No ray can meet a sun of no size, rays meet most of a wide one, and one between shares the work. */
static void test_mirror_gives_all_its_light(void)
{
    expect_caustic(BACK_SUN(0) BEFORE_MIRROR(0), 1);
    expect_caustic(BACK_SUN(0) BEFORE_MIRROR(0.1), 1);
    expect_caustic(BACK_SUN(30) BEFORE_MIRROR(0), 1);
    g_assert_cmpfloat(mean_of(RAYS, PATH, BACK_SUN(0) BEFORE_MIRROR(0)), ==, 0);
    g_assert_cmpfloat(mean_of(RAYS, PATH "\"float blurglossy\" 1", BACK_SUN(0) BEFORE_MIRROR(0)), >, 0.2);
}

/* Each face reflects 4%, so a slab passes 0.96 / 1.04. Rough glass would pass less. */
static void test_glass_gives_all_its_light(void)
{
    expect_caustic(SUN BLOCK("Surface \"lobed\" Disk 10 0.02 360 ") UNSEEN GLASS(1.5, 0)
                       SHEET(9) "ReverseOrientation " SHEET(8),
                   0.96 / 1.04);
}

/* Mirrors on two sides, and a ball and a block of glass under a panel. Blurring its lobes loses 4%. */
static void test_room_of_glass_and_mirrors(void)
{
#define CORNERS "\"P\" [-1 -1 -1  -1 -1 1  -1 1 -1  -1 1 1  1 -1 -1  1 -1 1  1 1 -1  1 1 1] "
    const char *rib =
        "Format 32 32 1 " RAYS "PixelFilter \"box\" 1 1 Projection \"perspective\" \"fov\" 75 "
        "Integrator \"path\" \"int samples\" 128 Translate 0 0 .95 WorldBegin "
        "Surface \"principled\" \"emission\" [3 3 3] "
        "Polygon \"P\" [-.6 .99 -.6  .6 .99 -.6  .6 .99 .6  -.6 .99 .6] "
        "Surface \"matte\" Color [.7 .7 .7] "
        "PointsPolygons [4 4 4 4] [0 4 5 1  2 3 7 6  1 5 7 3  0 2 6 4] " CORNERS
        "Surface \"principled\" \"metallic\" 1 \"roughness\" 0 Color [.9 .9 .9] "
        "PointsPolygons [4 4] [0 1 3 2  4 6 7 5] " CORNERS
        "Surface \"principled\" \"glass\" 1 \"roughness\" 0 Color [1 1 1] "
        "Translate -.45 -.6 .5 Sphere .39 -.39 .39 360 Translate .95 .11 0 Rotate 30 0 1 0 Scale .3 .5 .3 "
        "PointsPolygons [4 4 4 4 4 4] [0 1 3 2  4 6 7 5  0 4 5 1  2 3 7 6  1 5 7 3  0 2 6 4] " CORNERS
        "WorldEnd";
    g_autoptr(PailPicture) usual = pail_picture_render_text(rib, NULL);
    g_autoptr(PailPicture) unbiased = pail_picture_render_text(rib, &(PailJob){.unbiased = true});
    g_assert_cmpstr(usual->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(usual, RED) / pail_picture_mean(unbiased, RED), 1,
                                   0.015);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/absorption", test_absorption);
    g_test_add_func("/lamps-shine-through-media", test_lamps_shine_through_media);
    g_test_add_func("/shadows-of-glass-are-dimmed", test_shadows_of_glass_are_dimmed);
    g_test_add_func("/nested-glass-has-relative-indices", test_nested_glass_has_relative_indices);
    g_test_add_func("/many-panes-stay-clear", test_many_panes_stay_clear);
    g_test_add_func("/light-passes-a-thin-pane-once", test_light_passes_a_thin_pane_once);
    g_test_add_func("/bias-loses-no-light", test_bias_loses_no_light);
    g_test_add_func("/nested-glass-keeps-its-energy", test_nested_glass_keeps_its_energy);
    g_test_add_func("/caustics/mirror", test_mirror_gives_all_its_light);
    g_test_add_func("/caustics/glass", test_glass_gives_all_its_light);
    g_test_add_func("/caustics/room", test_room_of_glass_and_mirrors);
    return g_test_run();
}
