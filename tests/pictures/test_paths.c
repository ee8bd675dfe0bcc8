/* The path integrator, on scenes whose light is known. */
#include "path_stage.h"

/* ---- Bounces */

/* Its wall emits 1 and reflects a half, so n bounces give the first n + 2 terms of 1 + 1/2 + 1/4 + ... */
#define ROOM(surface) "Color [.5 .5 .5] Surface \"" surface "\" \"emission\" [1 1 1] Sphere 2 -2 2 360 "

static void test_light_doubles_in_a_glowing_sphere(void)
{
    expect(PATH, ROOM("lobed"), 2);
    expect(PATH, NOT_SAMPLED ROOM("lobed"), 2);
    expect(PATH, ROOM("shiny"), 2);
}

static void test_limits_count_each_kind(void)
{
    expect(PATH "\"int bounces\" 0", ROOM("lobed"), 1.5);
    expect(PATH "\"int bounces\" 2", ROOM("lobed"), 1.875);
    expect(PATH "\"int diffusebounces\" 1", ROOM("lobed"), 1.75);
    expect(PATH "\"int glossybounces\" 0 \"int transmissionbounces\" 0", ROOM("lobed"), 2);
    expect(PATH "\"int glossybounces\" 1", ROOM("shiny"), 1.75);
    expect(PATH "\"int diffusebounces\" 0", ROOM("shiny"), 2);
    expect(PATH "\"int transmissionbounces\" 1", GLOWING_WALL GLASS(1, 0) BALL(5, 1), 1);
    expect(PATH "\"int transmissionbounces\" 0", GLOWING_WALL GLASS(1, 0) BALL(5, 1), 0);
}

static void test_direct_bounces_only_gloss(void)
{
    expect("Integrator \"direct\" \"d\" \"int samples\" 256", ROOM("lobed"), 1.5);
    expect("Integrator \"direct\" \"d\" \"int samples\" 256 \"int bounces\" 64", ROOM("shiny"), 2);
}

static void test_clamps(void)
{
    expect(PATH "\"int bounces\" 1 \"float clampindirect\" 0.1", ROOM("shiny"), 1 + 0.5 + 0.1 * 0.5);
    expect(PATH "\"int bounces\" 0 \"float clampdirect\" 0.1", ROOM("shiny"), 1 + 0.1);
}

static void test_nothing_is_clamped_by_default(void)
{
    const char *bright = "Color [.5 .5 .5] Surface \"shiny\" \"emission\" [1000 1000 1000] Sphere 2 -2 2 360";
    expect("Integrator \"path\" \"int samples\" 16 \"int bounces\" 1", bright, 1000 + 500 + 250);
    expect("Integrator \"direct\" \"int samples\" 256 \"int bounces\" 1", bright, 1000 + 500 + 250);
}

/* ---- Strategies */

#define HALVED_DISC BLOCK(UNSEEN "Surface \"halved\" Disk 9 1 360 ")

/* A disc that rays cannot see is found by light samples alone, and one that is no emitter by the BSDF alone.
 */
#define HIDDEN_DISC_LIGHT                                                                                    \
    BLOCK("AreaLightSource \"pointlight\" 1 \"intensity\" 1 " UNSEEN                                         \
          "Attribute \"visibility\" \"diffuse\" 0 \"specular\" 0 Disk 9 1 360 ")                             \
    "Illuminate 1 1 "

static void test_strategies_agree(void)
{
    expect(PATH, HIDDEN_DISC_LIGHT "Surface \"lobed\" " WALL, 0.5);
    expect(PATH, DISC_LIGHT "Surface \"lobed\" " WALL, 0.5);
    expect(PATH, DISC "Surface \"lobed\" " WALL, 0.5);
    expect(PATH, NOT_SAMPLED DISC "Surface \"lobed\" " WALL, 0.5);
    expect(PATH, "Attribute \"light\" \"int emitter\" 1 " HALVED_DISC "Surface \"lobed\" " WALL, 0.25);
    for (int i = 1; i < 4; i++) {
        g_autofree char *wall = g_strdup_printf("Surface \"shiny\" \"rough\" 0.%d " WALL, 3 * i);
        g_autofree char *by_bsdf = g_strconcat(NOT_SAMPLED DISC, wall, NULL);
        g_autofree char *by_mesh = g_strconcat(DISC, wall, NULL);
        g_autofree char *by_lamp = g_strconcat(DISC_LIGHT, wall, NULL);
        double red = mean_of(RAYS, PATH, by_bsdf);
        g_assert_cmpfloat(red, >, 0.3);
        expect(PATH, by_mesh, red);
        expect(PATH, by_lamp, red);
        g_autofree char *by_samples = g_strconcat(HIDDEN_DISC_LIGHT, wall, NULL);
        g_assert_cmpfloat_with_epsilon(mean_of(RAYS, PATH "\"int samples\" 1024", by_samples), red,
                                       0.02 * red);
        /* With quotas. */
        g_assert_cmpfloat_with_epsilon(mean_of("", "Format 32 32 1", by_lamp), red, 0.01);
        g_assert_cmpfloat_with_epsilon(mean_of("", "Format 32 32 1", by_mesh), red, 0.01);
    }
}

static void test_soft_spot_keeps_its_beam(void)
{
    expect(PATH,
           "LightSource \"spot\" 1 \"from\" [0 0 8] \"to\" [0 0 10] \"intensity\" 4 \"radius\" 0.5 "
           "\"coneangle\" 0.2 Surface \"matte\" " WALL,
           1);
    /* With a soft edge, only the part of the bulb that is within the cone's angle shines there. */
    expect(PATH "\"int samples\" 1024",
           "LightSource \"spot\" 1 \"from\" [0 0 8] \"to\" [0 0 10] \"intensity\" 4 \"radius\" 0.5 "
           "\"coneangle\" 0.2 \"conedeltaangle\" 0 \"softedge\" 1 Surface \"matte\" " WALL,
           pow(sin(0.2) / 0.25, 2));
}

#define BLACK_GLOW "Surface \"principled\" \"basecolor\" [0 0 0] \"speculariorlevel\" 0 \"emission\" [1 1 1] "

static void test_half_hidden_area_light_emits_once(void)
{
    expect(PATH,
           BLOCK(UNSEEN "Attribute \"visibility\" \"int specular\" 0 AreaLightSource \"pointlight\" 1 "
                        "\"intensity\" 1 " BLACK_GLOW
                        "Disk 9 1 360 ") "Illuminate 1 1 Surface \"lobed\" " WALL,
           1);
}

static void test_primitive_variables_dim_emission(void)
{
#define COATED_DISC                                                                                          \
    BLOCK(UNSEEN BLACK_GLOW "\"coattint\" [0.3 0.3 0.3] Disk 9 1 360 \"constant float coatweight\" 1 ")
    double by_rays = mean_of(RAYS, PATH, NOT_SAMPLED COATED_DISC "Surface \"lobed\" " WALL);
    /* About what the coat passes head-on, of the half that a bare disc gives. */
    g_assert_cmpfloat_with_epsilon(by_rays, 0.96 * 0.3 * 0.5, 0.003);
    expect(PATH, COATED_DISC "Surface \"lobed\" " WALL, by_rays);
}

static void test_negative_lights_darken_unless_light_bounces(void)
{
#define OPPOSED SUN "LightSource \"distantlight\" 2 \"intensity\" -0.5 "
    expect("", OPPOSED "Surface \"matte\" " WALL, 0.5);
    expect("", OPPOSED "Surface \"lobed\" " WALL, 0.5);
    expect("Integrator \"direct\" \"int samples\" 1024", OPPOSED "Surface \"lobed\" " WALL, 0.5);
    /* And in a mirror. */
    expect("", OPPOSED "Surface \"shiny\" " WALL UNSEEN "Surface \"paper\" " SHEET(1), 0.5);
    g_autoptr(PailPicture) traced = render(RAYS, PATH, OPPOSED "Surface \"matte\" " WALL);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(traced, RED), 1, 0.005);
    pail_assert_contains(traced->messages->str, "counts as none in light transport");
}

static void test_light_from_behind(void)
{
    expect(
        PATH,
        BLOCK(
            "Color [0 0 0] Surface \"lobed\" \"emission\" [1 1 1] Disk 11 1 360 ") "Surface \"paper\" " WALL,
        0.5);
}

/* A prism of 12 sides with smooth normals. The point in view is on a face that the sun, 5 degrees high,
 * misses. */
static void test_terminator_follows_smooth_normals(void)
{
    g_autoptr(GString) prism =
        g_string_new("LightSource \"sun\" 1 \"angle\" 0 \"from\" [1 0 .0875] \"to\" [0 0 0] "
                     "Surface \"lobed\" ShadingInterpolation \"smooth\" Translate -0.2 0 5 Rotate 15 0 1 0 ");
    for (int side = 0; side < 12; side++) {
        double from = side * G_PI / 6, to = from + G_PI / 6, a[] = {sin(from), cos(from)},
               b[] = {sin(to), cos(to)};
        g_string_append_printf(prism, "Polygon \"P\" [%f -1 %f  %f 1 %f  %f 1 %f  %f -1 %f] ", a[0], a[1],
                               a[0], a[1], b[0], b[1], b[0], b[1]);
        g_string_append_printf(prism, "\"N\" [%f 0 %f  %f 0 %f  %f 0 %f  %f 0 %f] ", a[0], a[1], a[0], a[1],
                               b[0], b[1], b[0], b[1]);
    }
    expect(PATH "\"int bounces\" 0", prism->str, sin(atan(0.2 / cos(G_PI / 12)) - atan(0.0875)));
}

static void test_bent_normals_let_no_light_through_a_wall(void)
{
    expect(PATH "\"int bounces\" 0",
           "LightSource \"sun\" 1 \"angle\" 0 \"from\" [1 0 .1] \"to\" [0 0 0] Surface \"lobed\" " SHEET(10.1)
               WALL "\"N\" [.5 0 -1  .5 0 -1  .5 0 -1  .5 0 -1]",
           0);
}

/* ---- Opacity */

static void test_partial_opacity(void)
{
    const char *world = SUN "Surface \"lobed\" Opacity [.25 .5 .75] " WALL;
    g_autoptr(PailPicture) picture = render(RAYS, PATH, world);
    stage_assert_mean(picture, 0.25, 0.5, 0.75, 0.005);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, ALPHA), 0.5, 0.005);
}

static void test_light_through_many_layers(void)
{
    enum { LAYERS = 100 };
    g_autoptr(GString) layers =
        g_string_new("Surface \"lobed\" " WALL UNSEEN "Color [0 0 0] Opacity [.01 .01 .01] ");
    for (int i = 0; i < LAYERS; i++)
        g_string_append(layers, "Translate 0 0 -0.01 " SHEET(9));
    g_autofree char *sunlit = g_strconcat(SUN, layers->str, NULL);
    expect(PATH "\"int samples\" 16 \"int bounces\" 0", sunlit, pow(0.99, LAYERS));
}

/* One mesh of sheets that lean, so that all their boxes overlap. */
static double tests_through_leaning_sheets(const char *integrator, int count)
{
    g_autoptr(GString) rib = g_string_new(CAMERA MIDDLE RAYS);
    g_string_append_printf(rib,
                           "Integrator \"%s\" \"i\" \"int samples\" 1 \"int bounces\" 0 WorldBegin " SUN
                           "Surface \"matte\" " WALL UNSEEN "Opacity [.01 .01 .01] PointsPolygons [",
                           integrator);
    for (int i = 0; i < count; i++)
        g_string_append(rib, "3 ");
    g_string_append(rib, "] [");
    for (int i = 0; i < 3 * count; i++)
        g_string_append_printf(rib, "%d ", i);
    g_string_append(rib, "] \"P\" [");
    for (int i = 0; i < count; i++)
        g_string_append_printf(rib, "-1 -1 2.%03d  1 -1 2.%03d  0 1 8.%03d ", i, i, i);
    g_string_append(rib, "] WorldEnd");
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib->str, &(PailJob){.accelerator = "sah"});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), pow(0.99, count), 1e-3);
    return pail_statistics_number(picture->statistics, "$.frames[0].rays.primitive_tests");
}

static void test_layers_take_few_walks(void)
{
    g_assert_cmpfloat(tests_through_leaning_sheets("path", 200), <,
                      20 * tests_through_leaning_sheets("path", 20));
    g_assert_cmpfloat(tests_through_leaning_sheets("direct", 200), <,
                      20 * tests_through_leaning_sheets("direct", 20));
}

/* A white disc of radius 0.4 on clear black. It covers 0.16 pi of a leaf. */
#define LEAF_MAP                                                                                             \
    "FrameBegin 1 Display \"leaf.tif\" \"file\" \"rgba\" Format 512 512 1 PixelSamples 1 1 PixelFilter "     \
    "\"box\" 1 1 "                                                                                           \
    "WorldBegin Surface \"constant\" Disk 1 0.8 360 WorldEnd FrameEnd "
#define LEAF(arguments)                                                                                      \
    "Surface \"principled\" \"speculariorlevel\" 0 \"colormap\" \"leaf.tif\" \"opacitymap\" \"leaf.tif\" "   \
    "\"opacitychannel\" 3 " arguments " Patch \"bilinear\" \"P\" [-1 -1 5  1 -1 5  -1 1 5  1 1 5] "
#define WHOLE_LEAF PATH "\"int bounces\" 0 \"int samples\" 1024 ScreenWindow -1 1 -1 1 "

static void test_cut_outs(void)
{
    static const char *const leaves[] = {
        LEAF(""), LEAF("\"opacitycutoff\" 0.5"), LEAF("\"bumpmap\" \"leaf.tif\" \"bumpheight\" 0"),
        LEAF("\"opacitytransform\" [-1 0 1  0 1 0]"),
        LEAF("\"opacitytransform\" [2 0 0  0 2 0] \"colortransform\" [2 0 0  0 2 0] \"opacitysampler\" "
             "[\"periodic\" \"periodic\" \"\"] \"colorsampler\" [\"periodic\" \"periodic\" \"\"]")};
    g_autoptr(PailPicture) map = pail_picture_render_text(LEAF_MAP, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(leaves); i++) {
        g_autofree char *seen =
            g_strconcat(CAMERA RAYS WHOLE_LEAF "WorldBegin " SUN, leaves[i], "WorldEnd", NULL);
        g_autofree char *shadow =
            g_strconcat(CAMERA RAYS WHOLE_LEAF "WorldBegin " SUN
                                               "Surface \"principled\" \"speculariorlevel\" 0 " WALL UNSEEN,
                        leaves[i], "WorldEnd", NULL);
        g_autoptr(PailPicture) leaf = pail_picture_render_text(seen, &(PailJob){.directory = map->folder});
        g_autoptr(PailPicture) wall = pail_picture_render_text(shadow, &(PailJob){.directory = map->folder});
        g_assert_cmpstr(leaf->messages->str, ==, "");
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(leaf, ALPHA), 0.16 * G_PI, 0.004);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(leaf, RED), 0.16 * G_PI, 0.006);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(wall, RED), 1 - 0.16 * G_PI, 0.004);
    }
}

/* Bounce rays find a map's white disc, which has a radius of 0.8 and is 1 away. */
static void test_maps_keep_their_light_after_a_bounce(void)
{
    g_autoptr(PailPicture) map = pail_picture_render_text(LEAF_MAP, NULL);
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        CAMERA MIDDLE RAYS PATH "WorldBegin Surface \"matte\" " WALL UNSEEN NOT_SAMPLED BLACK_GLOW
                                "\"emissionmap\" \"leaf.tif\" \"srgb\" 0 Patch \"bilinear\" \"P\" [-1 -1 9  "
                                "1 -1 9  -1 1 9  1 1 9] WorldEnd",
        &(PailJob){.directory = map->folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 0.64 / 1.64, 0.005);
}

/* ---- The rest */

static void test_each_kind_of_ray_has_its_visibility(void)
{
    expect(PATH, "Surface \"lobed\" " WALL "Attribute \"visibility\" \"specular\" 0 " DISC, 0.5);
    expect(PATH, "Surface \"lobed\" " WALL "Attribute \"visibility\" \"diffuse\" 0 " DISC, 0);
    expect(PATH, "Surface \"shiny\" " WALL "Attribute \"visibility\" \"specular\" 0 " DISC, 0);
    expect(PATH, "Surface \"shiny\" " WALL "Attribute \"visibility\" \"diffuse\" 0 " DISC, 1);
    expect(PATH, "Attribute \"visibility\" \"trace\" 0 \"transmission\" 0 " GLOWING_WALL, 1);
}

static void test_faulty_lobes_do_not_spread(void)
{
    static const char *const worlds[] = {
        DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"flare\" Disk 9 1 360",
        DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"flare\" \"times\" -1 Disk 9 1 360",
        DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"faulty\" Disk 9 1 360",
        DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"faulty\" \"by\" -1 Disk 9 1 360"};
    for (size_t i = 0; i < G_N_ELEMENTS(worlds); i++) {
        g_autoptr(PailPicture) picture = render(RAYS, PATH, worlds[i]);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 0.5, 0.005);
        pail_assert_contains(picture->messages->str,
                             i < 2 ? "the shader \"flare\"" : "the shader \"faulty\"");
        g_assert_cmpstr(strchr(picture->messages->str, '\n'), ==, "\n");
    }
}

/* ---- How many paths */

static double rays_of(const char *options, const char *lights, const char *arguments)
{
    g_autofree char *world = g_strconcat(lights, "Surface \"principled\" ", arguments, " " WALL, NULL);
    g_autoptr(PailPicture) picture = render("", options, world);
    return pail_statistics_number(picture->statistics, "$.frames[0].rays.count");
}

static void test_shaders_choose_the_rays_unless_told(void)
{
    double points = rays_of("", SUN, "\"speculariorlevel\" 0");
    g_assert_cmpfloat(points, >, 0);
    g_assert_cmpfloat(rays_of("", SUN "\"samples\" 16 ", "\"roughness\" 0") / points, ==, 1 + 1);
    g_assert_cmpfloat_with_epsilon(rays_of("", SUN, "\"roughness\" 0.2") / points, 1 + 4, 0.1);
    g_assert_cmpfloat_with_epsilon(rays_of("", SUN, "\"roughness\" 0.2 \"samples\" 300") / points, 1 + 300,
                                   3);
    g_assert_cmpfloat(rays_of("", "LightSource \"sun\" 1 \"samples\" 50 LightSource \"sun\" 2 \"angle\" 0 ",
                              "\"speculariorlevel\" 0") /
                          points,
                      ==, 50 + 1);
    g_assert_cmpfloat(rays_of("Integrator \"direct\"", SUN, "\"samples\" 1") / points, >, 48);
}

/* Three primaries, one from a light shader, and a dome. Choosing among them would make coloured grain. */
static void test_classic_scenes_have_no_grain(void)
{
    g_autoptr(PailPicture) picture =
        render("", "",
               "LightSource \"distantlight\" 1 \"lightcolor\" [0 1 0] LightSource \"pointlight\" 2 "
               "\"intensity\" 100 \"lightcolor\" [0 0 1] "
               "LightSource \"beam\" 3 LightSource \"dome\" 4 \"intensity\" 0.5 Surface \"lobed\" " WALL);
    for (int i = 0; i < 64 * 3; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, i % 8, i / 8 % 8)[i / 64], 1.5, 1e-3);
}

static void test_reflections_may_be_off(void)
{
#define MIRRORED(light, reflections)                                                                         \
    light "Surface \"principled\" \"metallic\" 1 \"roughness\" 0 \"reflections\" " #reflections " " WALL
#define CARD BLOCK(UNSEEN "Surface \"constant\" " SHEET(1))
    expect("", MIRRORED(CARD, 1), 1);
    expect("", MIRRORED(CARD, 0), 0);
    expect(PATH, MIRRORED(CARD, 0), 0);
    expect("", MIRRORED(DOME, 0), 1);
}

/* One is near, and the rest give a thousandth. An even choice would seldom find it. */
static void test_light_shaders_join_the_tree(void)
{
    g_autoptr(GString) world = g_string_new("LightSource \"lamp\" 0 \"from\" [0 0 9] ");
    for (int i = 1; i < 300; i++)
        g_string_append_printf(world, "LightSource \"lamp\" %d \"from\" [%d 30 9] ", i, i);
    g_autoptr(PailPicture) picture =
        render(RAYS, PATH "\"int samples\" 16", g_string_append(world, "Surface \"lobed\" " WALL)->str);
    g_assert_cmpstr(picture->messages->str, ==, "");
    for (int i = 0; i < 64; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, i % 8, i / 8)[RED], 1.001, 0.1);
}

/* The coat mirrors 4% of a white sheet. Paths that seldom followed it would make specks of a quarter. */
static void test_few_paths_leave_no_specks(void)
{
    g_autoptr(PailPicture) picture = render("", "",
                                            "LightSource \"distantlight\" 1 \"to\" [0 0 -1] "
                                            "Surface \"principled\" \"roughness\" 0.3 " WALL UNSEEN
                                            "Surface \"principled\" \"speculariorlevel\" 0 " SHEET(1));
    for (int i = 0; i < 64; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, i % 8, i / 8)[RED], 0.04, 0.025);
}

/* ---- Warnings, and stability */

static void expect_warning(const char *hider, const char *world, double red, const char *words)
{
    g_autoptr(PailPicture) picture = render(hider, PATH, world);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), red, 0.005);
    pail_assert_contains(picture->messages->str, words);
    g_assert_cmpstr(strchr(picture->messages->str, '\n'), ==, "\n");
}

static void test_faulty_colours_are_named(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        expect_warning(hiders[i], DOME "Surface \"lobed\" " WALL UNSEEN "Surface \"murk\" Disk 9 1 360", 0.5,
                       "\"murk\"");
        expect_warning(hiders[i], "LightSource \"blaze\" 1 Surface \"lobed\" " WALL, 0, "blaze");
        expect_warning(hiders[i], "LightSource \"blaze\" 1 \"times\" -1 Surface \"lobed\" " WALL, 0, "blaze");
        expect_warning(hiders[i], "Color [-5 0 0] Surface \"constant\" " WALL, -5, "\"constant\"");
    }
}

#define DELAYED(name) "Procedural \"DelayedReadArchive\" [\"" name "\"] [-90 90 -90 90 -2 11] "

/* A sheet behind the camera fills the wall's sky. */
static void test_glow_of_procedurals(void)
{
    g_autoptr(PailScratch) folder = folder_new();
    pail_scratch_write(folder, "sign.rib", "Color [0 0 0] Surface \"lobed\" \"emission\" [1 1 1] " SHEET(-1));
    pail_scratch_write(folder, "outer.rib", DELAYED("sign.rib"));
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        CAMERA "WorldBegin Color [.5 .5 .5] Surface \"lobed\" " WALL DELAYED("outer.rib") "WorldEnd",
        &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 0.5, 0.01);
}

static void test_glow_that_lights_nothing_is_named(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "sign.rib", "Surface \"principled\" \"emission\" [1 1 1] " WALL);
    pail_scratch_write(folder, "empty.rib", "Color [1 1 1]");
    g_autoptr(GString) rib = g_string_new(CAMERA "WorldBegin ");
    for (int i = 0; i < 1024; i++)
        g_string_append(rib, DELAYED("empty.rib"));
    g_string_append(rib, DELAYED("sign.rib") "WorldEnd");
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib->str, &(PailJob){.directory = folder});
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 1, 1e-4);
    pail_assert_contains(picture->messages->str, "shows in reflections, but lights nothing");
}

static void test_stable_pixels_with_quotas(void)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        STAGE_CAMERA
        "Shutter 0 1 WorldBegin " DOME "\"samples\" 4 LightSource \"beam\" 2 "
        "LightSource \"bulb\" 3 \"from\" [2 1 1] \"intensity\" 9 Surface \"principled\" " WALL HALVED_DISC
            GLASS(1.5, 0.5) BALL(3, 0.3) "MotionBegin [0 1] Translate 0.5 0 0 Translate 0.7 0.2 0 MotionEnd "
                                         "Surface \"principled\" \"metallic\" 1 " BALL(8, 0.3) "WorldEnd",
        &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_mean(picture, RED), >, 1);
}

static void test_stable_pixels(void)
{
    g_autoptr(PailPicture) map = pail_picture_render_text(LEAF_MAP, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++)
        pail_scratch_write(map->folder, shaders[i][0], shaders[i][1]);
    static const char *const integrators[] = {"\"path\"", "\"direct\""};
    for (size_t i = 0; i < G_N_ELEMENTS(integrators); i++) {
        g_autofree char *rib = g_strconcat(
            STAGE_CAMERA RAYS "Integrator ", integrators[i],
            " \"i\" \"int samples\" 4 \"float blurglossy\" 1 "
            "WorldBegin " DOME
            "LightSource \"bulb\" 2 \"from\" [2 1 1] \"intensity\" 9 Surface \"plastic\" " WALL HALVED_DISC
                LEAF("") GLASS(1.5, 0.5) "\"rough\" 0.2 " BALL(3, 0.6) GLASS(1.3, 0.1)
                    BALL(3.5, 0.4) "Surface \"lobed\" Opacity [.3 .5 .7] Disk 2 0.9 200 WorldEnd",
            NULL);
        g_autoptr(PailPicture) picture =
            pail_assert_text_is_stable(rib, &(PailJob){.directory = map->folder});
        g_assert_cmpfloat(pail_picture_mean(picture, RED), >, 0.2);
    }
}

static void test_too_many_boundaries_of_media_are_named(void)
{
    g_autoptr(GString) world = g_string_new(BLOCK(
        "Surface \"constant\" " WALL) "Interior \"principledvolume\" \"scattercolor\" 0 \"density\" 0.5 ");
    for (int i = 0; i < 300; i++)
        g_string_append(world, "Disk 1 1 360 Disk 1.01 1 360 Translate 0 0 0.02 ");
    g_autoptr(PailPicture) picture = render("", "Format 2 2 1 ScreenWindow 0.3 0.31 0.2 0.21", world->str);
    g_assert_nonnull(strstr(picture->messages->str, "the farther ones are left out"));
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), exp(-0.5 * 2.56), 0.003);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/light-doubles-in-a-glowing-sphere", test_light_doubles_in_a_glowing_sphere);
    g_test_add_func("/limits-count-each-kind", test_limits_count_each_kind);
    g_test_add_func("/direct-bounces-only-gloss", test_direct_bounces_only_gloss);
    g_test_add_func("/clamps", test_clamps);
    g_test_add_func("/strategies-agree", test_strategies_agree);
    g_test_add_func("/soft-spot-keeps-its-beam", test_soft_spot_keeps_its_beam);
    g_test_add_func("/half-hidden-area-light-emits-once", test_half_hidden_area_light_emits_once);
    g_test_add_func("/primitive-variables-dim-emission", test_primitive_variables_dim_emission);
    g_test_add_func("/negative-lights-darken-unless-light-bounces",
                    test_negative_lights_darken_unless_light_bounces);
    g_test_add_func("/shaders-choose-the-rays-unless-told", test_shaders_choose_the_rays_unless_told);
    g_test_add_func("/classic-scenes-have-no-grain", test_classic_scenes_have_no_grain);
    g_test_add_func("/reflections-may-be-off", test_reflections_may_be_off);
    g_test_add_func("/light-shaders-join-the-tree", test_light_shaders_join_the_tree);
    g_test_add_func("/few-paths-leave-no-specks", test_few_paths_leave_no_specks);
    g_test_add_func("/light-from-behind", test_light_from_behind);
    g_test_add_func("/terminator-follows-smooth-normals", test_terminator_follows_smooth_normals);
    g_test_add_func("/bent-normals-let-no-light-through-a-wall",
                    test_bent_normals_let_no_light_through_a_wall);
    g_test_add_func("/too-many-boundaries-of-media-are-named", test_too_many_boundaries_of_media_are_named);
    g_test_add_func("/partial-opacity", test_partial_opacity);
    g_test_add_func("/light-through-many-layers", test_light_through_many_layers);
    g_test_add_func("/layers-take-few-walks", test_layers_take_few_walks);
    g_test_add_func("/maps-keep-their-light-after-a-bounce", test_maps_keep_their_light_after_a_bounce);
    g_test_add_func("/cut-outs", test_cut_outs);
    g_test_add_func("/each-kind-of-ray-has-its-visibility", test_each_kind_of_ray_has_its_visibility);
    g_test_add_func("/faulty-lobes-do-not-spread", test_faulty_lobes_do_not_spread);
    g_test_add_func("/faulty-colours-are-named", test_faulty_colours_are_named);
    g_test_add_func("/nothing-is-clamped-by-default", test_nothing_is_clamped_by_default);
    g_test_add_func("/glow-of-procedurals", test_glow_of_procedurals);
    g_test_add_func("/glow-that-lights-nothing-is-named", test_glow_that_lights_nothing_is_named);
    g_test_add_func("/stable-pixels-with-quotas", test_stable_pixels_with_quotas);
    g_test_add_func("/stable-pixels", test_stable_pixels);
    return g_test_run();
}
