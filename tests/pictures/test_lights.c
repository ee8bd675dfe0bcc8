/* The built-in traced lights and the general surface, against what physics gives. */
#include "ray_stage.h"

#define MATTE "Ci = diffuse(back);"
/* It covers x > 0, half way between the wall and the lights. */
#define HALF_SCREEN UNSEEN "Patch \"bilinear\" \"P\" [0 -90 5 90 -90 5 0 90 5 90 90 5] "

static void test_brightness(void)
{
    stage_expect(MATTE, "LightSource \"sun\" 1 \"to\" [0 3 4] \"lightcolor\" [1 0.5 0] " WALL, 0.8, 0.4, 0,
                 1e-3);
    stage_expect(MATTE, "LightSource \"bulb\" 1 \"intensity\" 50 " WALL, 0.5, 0.5, 0.5, 1e-3);
    stage_expect(MATTE, "LightSource \"spot\" 1 \"intensity\" 50 " WALL, 0.5, 0.5, 0.5, 1e-3);
    stage_expect(MATTE, "LightSource \"spot\" 1 \"intensity\" 50 \"to\" [1 0 1] " WALL, 0, 0, 0, 1e-3);
    stage_expect(MATTE, "LightSource \"dome\" 1 \"intensity\" 0.5 " WALL, 0.5, 0.5, 0.5, 1e-3);
    /* The form factor of a square that is twice as wide as it is far. */
    const double square = 4 / G_PI * atan(1 / G_SQRT2) / G_SQRT2;
    stage_expect(MATTE, "LightSource \"rectangle\" 1 \"width\" 20 \"height\" 20 \"samples\" 64 " WALL, square,
                 square, square, 0.015);
    stage_expect(MATTE, "LightSource \"rectangle\" 1 \"to\" [0 0 -1] " WALL, 0, 0, 0, 1e-6);
    stage_expect(MATTE, "LightSource \"disc\" 1 \"width\" 20 \"height\" 20 \"samples\" 64 " WALL, 0.5, 0.5,
                 0.5, 0.015);
    /* All that a narrow beam sends out lands right before it. */
    stage_expect(MATTE,
                 "LightSource \"disc\" 1 \"width\" 14 \"height\" 14 \"spread\" 1 \"samples\" 256 " WALL, 1, 1,
                 1, 0.02);
}

/* The spot's axis is 45 degrees off the way to the wall, where the profile has 0.4 of its peak. */
static void test_profile(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *path = g_build_filename(folder, "lamp.ies", NULL);
    const char *text = "TILT=NONE\n1 -1 1 2 3 1 2 0 0 0 1 1 60\n0 90\n0 90 180\n60 100 60 60 60 20\n";
    const char *rib =
        STAGE_CAMERA "WorldBegin LightSource \"spot\" 1 \"intensity\" 100 \"to\" [0 1 1] \"coneangle\" 1.5 "
                     "\"profile\" \"lamp.ies\" Surface \"matte\" " WALL "WorldEnd";
    g_assert_true(g_file_set_contents(path, text, -1, NULL));
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    stage_assert_mean(picture, 0.4, 0.4, 0.4, 0.01);

    g_assert_true(g_file_set_contents(path, text, (gssize)strlen(text) - 4, NULL));
    g_autoptr(PailPicture) damaged = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_assert_nonnull(strstr(damaged->messages->str, "the IES file is cut short in its candelas"));
    stage_assert_mean(damaged, 1, 1, 1, 0.02);

    g_autoptr(PailPicture) missing = pail_picture_render_text(rib, NULL);
    g_assert_nonnull(strstr(missing->messages->str, "cannot find the texture \"lamp.ies\""));
}

#define MIRROR "\"principled\" \"metallic\" 1 \"roughness\" 0"
#define LOBED_MATTE "\"principled\" \"speculariorlevel\" 0"

/* The wall is 10 from the light, and its picture must be as bright as `red`, `green` and `blue` whether the
 * lights are chosen by chance or by quota. The first frame paints "corner.tif", whose top right quarter is
 * red and whose rest is blue. */
static void expect_lit(const char *light, const char *surface, double red, double green, double blue)
{
    const char *integrators[] = {"", "Integrator \"path\" \"int samples\" 64"};
    for (size_t i = 0; i < G_N_ELEMENTS(integrators); i++) {
        g_autofree char *rib = g_strdup_printf(
            "FrameBegin 1 Format 32 32 1 Display \"corner.tif\" \"file\" \"rgb\" PixelFilter \"box\" 1 1 "
            "WorldBegin Surface \"constant\" Color [0 0 1] " WALL
            "Color [1 0 0] Translate 90 90 0 " SHEET(5) "WorldEnd FrameEnd "
                                                        "FrameBegin 2 " STAGE_CAMERA
                                                        "%s WorldBegin LightSource %s Surface %s " WALL
                                                        "WorldEnd FrameEnd",
            integrators[i], light, surface);
        g_autoptr(PailScratch) folder = pail_scratch_new();
        g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
        g_test_message("%s; %s; %s", integrators[i], light, surface);
        g_assert_cmpstr(picture->messages->str, ==, "");
        stage_assert_mean(picture, red, green, blue, 0.02);
    }
}

/* From the front, the right of these lights is toward -x. */
static void test_panel_with_a_map(void)
{
#define MAPPED " 1 \"width\" 20 \"height\" 20 \"samples\" 1024 \"map\" \"corner.tif\" "
    const char *mattes[] = {"\"matte\"", LOBED_MATTE};
    for (size_t i = 0; i < G_N_ELEMENTS(mattes); i++) {
        expect_lit("\"disc\"" MAPPED, mattes[i], 0.125, 0, 0.375);
        expect_lit("\"rectangle\"" MAPPED "\"from\" [5 -5 0] \"to\" [5 -5 1] \"spread\" 0.8", mattes[i], 1, 0,
                   0);
    }
    expect_lit("\"rectangle\"" MAPPED "\"from\" [5 -5 0] \"to\" [5 -5 1]", MIRROR, 1, 0, 0);
    expect_lit("\"rectangle\"" MAPPED "\"from\" [5 5 0] \"to\" [5 5 1]", MIRROR, 0, 0, 1);
}

static void test_falloff(void)
{
    const char *mattes[] = {"\"matte\"", LOBED_MATTE};
    for (size_t i = 0; i < G_N_ELEMENTS(mattes); i++) {
        expect_lit("\"bulb\" 1 \"intensity\" 5 \"falloff\" 1", mattes[i], 0.5, 0.5, 0.5);
        expect_lit("\"spot\" 1 \"falloff\" 0 \"smooth\" 300", mattes[i], 0.25, 0.25, 0.25);
        expect_lit("\"rectangle\" 1 \"falloff\" 0", mattes[i], 1 / G_PI, 1 / G_PI, 1 / G_PI);
    }
    expect_lit("\"disc\" 1 \"width\" 9 \"height\" 9 \"intensity\" 0.05 \"falloff\" 1", MIRROR, 0.5, 0.5, 0.5);
}

static void test_hiding_from_rays(void)
{
#define WIDE_DISC "\"disc\" 1 \"width\" 20 \"height\" 20 "
    expect_lit(WIDE_DISC "\"glossyrays\" 0 \"transmissionrays\" 0", LOBED_MATTE, 0.5, 0.5, 0.5);
    expect_lit(WIDE_DISC "\"diffuserays\" 0", LOBED_MATTE, 0, 0, 0);
    expect_lit(WIDE_DISC "\"diffuserays\" 0 \"transmissionrays\" 0", MIRROR, 1, 1, 1);
    expect_lit(WIDE_DISC "\"glossyrays\" 0", MIRROR, 0, 0, 0);
    expect_lit(WIDE_DISC "\"glossyrays\" 0", "\"principled\" \"metallic\" 1 \"roughness\" 0.5", 0, 0, 0);
    expect_lit("\"sun\" 1 \"diffuserays\" 0", LOBED_MATTE, 0, 0, 0);
#define GLASS "\"principled\" \"glass\" 1 \"roughness\" 0 ReverseOrientation"
    expect_lit("\"dome\" 1 \"transmissionrays\" 0", GLASS, 0.04, 0.04, 0.04);
    expect_lit("\"dome\" 1 \"glossyrays\" 0", GLASS, 0.96, 0.96, 0.96);
}

/* Half a radius off a straight edge, the edge hides this much of a round light, and a quarter of a square
 * one. */
static void test_penumbras(void)
{
    const double segment = 1.0 / 3 - sqrt(3) / (4 * G_PI);
    const struct {
        const char *light;
        double hidden;
    } cases[] = {
        {"\"sun\" 1 \"angle\" 0.1", segment},
        {"\"bulb\" 1 \"intensity\" 100 \"radius\" 0.5", segment},
        {"\"spot\" 1 \"intensity\" 100 \"radius\" 0.5", segment},
        {"\"rectangle\" 1 \"intensity\" 315.2", 0.25},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int shadows = 0; shadows < 2; shadows++) {
            g_autofree char *world =
                g_strdup_printf("LightSource %s \"shadows\" %d " WALL "Translate 0.125 0 0 " HALF_SCREEN,
                                cases[i].light, shadows);
            double lit = 1 - shadows * cases[i].hidden;
            stage_expect(MATTE, world, lit, lit, lit, 0.015);
        }
    }
    stage_expect(MATTE, "LightSource \"dome\" 1 " WALL HALF_SCREEN, 0.5, 0.5, 0.5, 0.015);
    stage_expect(MATTE, "LightSource \"dome\" 1 \"shadows\" 0 " WALL HALF_SCREEN, 1, 1, 1, 1e-3);
}

/* The first frame paints a map that is red above the horizon and blue below. */
static PailPicture *render_under_sky(const char *turn, const char *surface)
{
    g_autofree char *rib = g_strdup_printf(
        "FrameBegin 1 Format 64 32 1 Display \"sky.tif\" \"file\" \"rgb\" PixelFilter \"box\" 1 1 Quantize "
        "\"rgba\" 0 0 0 0 "
        "WorldBegin Surface \"constant\" Color [0 0 1] " WALL "Color [2 0 0] Translate 0 90 0 " SHEET(
            5) "WorldEnd FrameEnd "
               "FrameBegin 2 " STAGE_CAMERA
               "WorldBegin TransformBegin %s LightSource \"dome\" 1 \"map\" \"sky.tif\" TransformEnd "
               "Surface %s " WALL "WorldEnd FrameEnd",
        turn, surface);
    g_autoptr(PailScratch) folder = pail_scratch_new();
    PailPicture *picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    return picture;
}

static void test_dome_with_an_image(void)
{
    const char *mirror = "\"principled\" \"metallic\" 1 \"roughness\" 0";
    g_autoptr(PailPicture) facing_down = render_under_sky("", "\"matte\"");
    stage_assert_mean(facing_down, 0, 0, 1, 0.05);
    g_autoptr(PailPicture) facing_up = render_under_sky("Rotate 180 1 0 0", "\"matte\"");
    stage_assert_mean(facing_up, 2, 0, 0, 0.05);
    g_autoptr(PailPicture) tilted = render_under_sky("Rotate 120 1 0 0", "\"matte\"");
    stage_assert_mean(tilted, 1.5, 0, 0.25, 0.03);
    g_autoptr(PailPicture) lobed =
        render_under_sky("Rotate 120 1 0 0", "\"principled\" \"speculariorlevel\" 0");
    for (int x = 0; x < STAGE_SIDE; x++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(lobed, x, 5)[0], pail_picture_mean(tilted, 0), 1e-3);
    g_autoptr(PailPicture) mirrored = render_under_sky("Rotate 120 1 0 0", mirror);
    stage_assert_mean(mirrored, 2, 0, 0, 0.01);
}

/* A sun a few texels wide lights the wall evenly, and its shadow is sharp. */
static void test_dome_with_a_sun(void)
{
    g_autoptr(PailPicture) map = pail_picture_render_text(
        "Format 256 128 1 PixelSamples 6 6 Display \"sun.tif\" \"file\" \"rgb\" PixelFilter \"box\" 1 1 "
        "Quantize \"rgba\" 0 0 0 0 WorldBegin Surface \"constant\" Color [0 0 0.5] " WALL
        "Color [1000 0 0] ShadingRate 0.01 Disk 5 0.02 360 WorldEnd",
        NULL);
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        STAGE_CAMERA "WorldBegin TransformBegin Rotate 90 0 1 0 LightSource \"dome\" 1 \"map\" \"sun.tif\" "
                     "\"samples\" 8 TransformEnd Surface \"matte\" " WALL HALF_SCREEN "WorldEnd",
        &(PailJob){.directory = map->folder});
    const double sun = 1000 * pow(0.02 * G_PI / 2, 2);
    for (int y = 0; y < STAGE_SIDE; y++) {
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, 1, y)[0], sun, 0.1 * sun);
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, STAGE_SIDE - 2, y)[0], 0, 0.02);
    }
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 2), 0.25, 0.02);
}

/* One texel, which is a sliver there, has an irradiance of pi. */
static void test_dome_with_a_sun_at_a_pole(void)
{
    static const struct {
        int row, column;
    } texels[] = {{0, 37}, {0, 128}, {1, 5}, {127, 96}};
    static const char *const integrators[] = {"", "Integrator \"path\" \"int samples\" 32"};
    for (size_t i = 0; i < G_N_ELEMENTS(texels); i++) {
        int row = texels[i].row;
        double solid_angle = (cos(row * G_PI / 128) - cos((row + 1) * G_PI / 128)) * 2 * G_PI / 256;
        g_autofree char *painting = g_strdup_printf(
            "Format 256 128 1 PixelSamples 1 1 Display \"sun.tif\" \"file\" \"rgb\" PixelFilter \"box\" 1 1 "
            "Quantize \"rgba\" 0 0 0 0 ScreenWindow 0 256 -128 0 WorldBegin Surface \"constant\" Color [%g 0 "
            "0] "
            "Translate %d %d 1 Polygon \"P\" [0 0 0 1 0 0 1 -1 0 0 -1 0] WorldEnd",
            G_PI / solid_angle, texels[i].column, -row);
        g_autoptr(PailPicture) map = pail_picture_render_text(painting, NULL);
        for (size_t j = 0; j < G_N_ELEMENTS(integrators); j++) {
            g_autofree char *rib = g_strdup_printf(
                STAGE_CAMERA "%s WorldBegin TransformBegin Rotate %d 1 0 0 LightSource \"dome\" 1 \"map\" "
                             "\"sun.tif\" TransformEnd Surface \"matte\" " WALL "WorldEnd",
                integrators[j], row < 64 ? 180 : 0);
            g_autoptr(PailPicture) picture =
                pail_picture_render_text(rib, &(PailJob){.directory = map->folder});
            g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0), 1, 0.025);
        }
    }
}

/* A glossy floor under a tree of lamps and a glowing ball, in a room with a window. */
static void test_transport_is_stable(void)
{
    g_autoptr(GString) rib = g_string_new("Format 32 24 1 Projection \"perspective\" Hider \"raytrace\" "
                                          "Integrator \"path\" \"test\" \"int samples\" 4 "
                                          "\"int bounces\" 2 WorldBegin LightSource \"dome\" \"sky\" "
                                          "LightSource \"sun\" \"sun\" \"to\" [-1 -1 0] ");
    for (int i = 0; i < 30; i++)
        g_string_append_printf(rib, "LightSource \"%s\" %d \"intensity\" 0.05 \"from\" [%f 1.5 %f] ",
                               i % 2 ? "bulb" : "disc", i, i % 5 * 0.6 - 1.2, i * 0.12);
    g_string_append(rib,
                    "Surface \"principled\" \"roughness\" 0.3 \"basecolor\" [0.2 0.2 0.2] "
                    "PointsPolygons [4 4 4 4 4] [0 1 3 2 0 4 5 1 2 3 7 6 0 2 6 4 1 5 7 3] "
                    "\"P\" [-2 -2 -2 -2 -2 4 -2 2 -2 -2 2 4 2 -2 -2 2 -2 4 2 2 -2 2 2 4] Illuminate 3 0 "
                    "GeneralPolygon [4 4] \"P\" [2 -2 -2 2 -2 4 2 2 4 2 2 -2  2 0 2 2 1 2 2 1 3.5 2 0 3.5] "
                    "Surface \"principled\" \"emission\" [3 2 1] \"coatweight\" 1 Translate -1 -1 3 "
                    "Sphere 0.3 -0.3 0.3 360 WorldEnd");
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib->str, NULL);
    g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.02);
}

static const char *const FINISHES[] = {
    "\"roughness\" 0",
    "\"roughness\" 0.4",
    "\"roughness\" 1",
    "\"metallic\" 1 \"roughness\" 0",
    "\"metallic\" 1 \"roughness\" 0.4",
    "\"metallic\" 1 \"roughness\" 1",
    "\"metallic\" 0.5",
    "\"coatweight\" 1 \"sheenweight\" 1 \"diffuseroughness\" 1",
    "\"metallic\" 1 \"anisotropic\" 1",
    "\"glass\" 1 \"roughness\" 0",
    "\"glass\" 1 \"roughness\" 0.3",
};

/* A white ball vanishes in an evenly white sky: each quarter of its area, from the centre to the rim. */
static void assert_ball_vanishes(const char *lights, const char *finish, int samples, double tolerance)
{
    enum { RINGS = 4 };
    /* Within glass, rays graze the facets of so small a ball, which lose 1% at its rim unless they are fine.
     */
    g_autofree char *world = g_strdup_printf(
        "%s ShadingRate 0.1 Surface \"principled\" %s Translate 0 0 5 Sphere 1 -1 1 360", lights, finish);
    g_autofree char *options =
        g_strdup_printf("Integrator \"direct\" \"a\" \"int samples\" %d \"int bounces\" 64", samples);
    g_autoptr(PailPicture) picture = stage_render(options, "", world);
    double sums[RINGS] = {0}, areas[RINGS] = {0};
    for (int y = 0; y < STAGE_SIDE; y++)
        for (int x = 0; x < STAGE_SIDE; x++) {
            double radius = hypot(2 * x + 1 - STAGE_SIDE, 2 * y + 1 - STAGE_SIDE) / STAGE_SIDE;
            int ring = MIN((int)(radius * radius * RINGS), RINGS - 1);
            sums[ring] += pail_picture_at(picture, x, y)[0];
            areas[ring] += pail_picture_at(picture, x, y)[3];
        }
    g_test_message("%s", finish);
    for (int ring = 0; ring < RINGS; ring++)
        g_assert_cmpfloat_with_epsilon(sums[ring] / areas[ring], 1, tolerance);
}

static void test_furnace(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FINISHES); i++)
        assert_ball_vanishes("LightSource \"dome\" 1", FINISHES[i], 256, 0.01);
}

/* The same sky made of distant lights, which reach the highlights. Those need some width to be summed. */
static void test_furnace_of_lights(void)
{
    enum { COUNT = 400 };
    g_autoptr(GString) lights = g_string_new(NULL);
    for (int i = 0; i < COUNT; i++) {
        double z = 1 - (2 * i + 1.0) / COUNT, ring = sqrt(1 - z * z), angle = i * G_PI * (3 - sqrt(5));
        g_string_append_printf(lights,
                               "LightSource \"distantlight\" %d \"intensity\" 0.01 \"to\" [%.0f %.0f %.0f] ",
                               i, 1e4 * ring * cos(angle), 1e4 * ring * sin(angle), 1e4 * z);
    }
    const char *finishes[] = {"\"roughness\" 0.5", "\"roughness\" 0.7", "\"roughness\" 1",
                              "\"metallic\" 1 \"roughness\" 0.6", "\"metallic\" 1 \"roughness\" 1"};
    for (size_t i = 0; i < G_N_ELEMENTS(finishes); i++)
        assert_ball_vanishes(lights->str, finishes[i], 1024, 0.03);
}

static void test_emission_and_glass(void)
{
#define GLOWING "Surface \"principled\" \"basecolor\" [0 0 0] \"ior\" 1 \"emission\" [2 1 0.5] "
#define PANE                                                                                                 \
    "Surface \"principled\" \"glass\" 1 \"roughness\" 0 \"basecolor\" [1 0.5 0] ReverseOrientation " SHEET(5)
    stage_expect("", GLOWING WALL, 2, 1, 0.5, 1e-5);
    stage_expect("", GLOWING WALL PANE, 2 * 0.96, 0.5 * 0.96, 0, 3e-3);
    stage_expect(MATTE, "LightSource \"sun\" 1 " WALL UNSEEN PANE, 0.96, 0.48, 0, 1e-3);
}

/* Threads share the building of a tree of this many emitters. */
static void test_many_emitters_are_stable(void)
{
    g_autoptr(GString) rib = g_string_new(STAGE_CAMERA "Integrator \"path\" \"int samples\" 4 WorldBegin "
                                                       "Surface " LOBED_MATTE " " WALL GLOWING);
    for (int i = 0; i < 5000; i++)
        g_string_append_printf(rib, "Polygon \"P\" [%d %d 5 %d.5 %d 5 %d %d.5 6] ", 9 + i % 70, i / 70,
                               9 + i % 70, i / 70, 9 + i % 70, i / 70);
    g_string_append(rib, "WorldEnd");
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib->str, NULL);
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 0.001);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/brightness", test_brightness);
    g_test_add_func("/profile", test_profile);
    g_test_add_func("/panel-with-a-map", test_panel_with_a_map);
    g_test_add_func("/falloff", test_falloff);
    g_test_add_func("/hiding-from-rays", test_hiding_from_rays);
    g_test_add_func("/penumbras", test_penumbras);
    g_test_add_func("/dome-with-an-image", test_dome_with_an_image);
    g_test_add_func("/dome-with-a-sun", test_dome_with_a_sun);
    g_test_add_func("/dome-with-a-sun-at-a-pole", test_dome_with_a_sun_at_a_pole);
    g_test_add_func("/transport-is-stable", test_transport_is_stable);
    g_test_add_func("/furnace", test_furnace);
    g_test_add_func("/furnace-of-lights", test_furnace_of_lights);
    g_test_add_func("/emission-and-glass", test_emission_and_glass);
    g_test_add_func("/many-emitters-are-stable", test_many_emitters_are_stable);
    return g_test_run();
}
