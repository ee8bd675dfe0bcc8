/* Light that walks under a surface keeps its energy, has the colour asked for, and crosses a slab as
 * transport theory says. */
#include "ray_stage.h"

#define SKY "LightSource \"dome\" 1 "
#define FRONT_LIGHT "LightSource \"distantlight\" 1 "
#define BACK_LIGHT "LightSource \"distantlight\" 2 \"to\" [0 0 -1] "
#define NAME(name) "Attribute \"identifier\" \"name\" \"" name "\" "
#define BALL "Sphere 1 -1 1 360 "
#define WALK(arguments) "Ci = bsdf(\"subsurface\", N, " arguments ");"
#define WAX "Surface \"principled\" \"subsurfaceweight\" 1 "

#define PATHS "Integrator \"path\" \"int samples\" 32 \"int bounces\" 32 "
#define RAYS "Hider \"raytrace\" "

/* Every way to light a lobe. The first two share the least code. */
static const char *const modes[][2] = {{"rays", RAYS PATHS},
                                       {"no-integrator", ""},
                                       {"reyes", PATHS},
                                       {"direct", RAYS "Integrator \"direct\" \"int samples\" 32 "}};

static void expect(const char *options, const char *body, const char *world, double red, double green,
                   double blue, double tolerance)
{
    g_autoptr(PailPicture) picture = stage_render(options, body, world);
    stage_assert_mean(picture, red, green, blue, tolerance);
}

#define expect_grey(options, body, world, value, tolerance)                                                  \
    expect(options, body, world, value, value, value, tolerance)

/* ---- Energy and colour */

static void test_furnace(const void *mode)
{
    g_autofree char *options = g_strconcat(mode, "ScreenWindow -0.7 0.7 -0.7 0.7 ", NULL);
    expect_grey(options, WALK("\"radius\", color(0.4, 0.1, 0.03)"), SKY "Translate 0 0 5 " BALL, 1, 0.01);
}

/* A sheet has a boundless medium behind it, where walks are longest. */
static void test_furnace_of_hard_cases(void)
{
    expect_grey(RAYS PATHS, WALK("\"radius\", 0.1"), SKY WALL, 1, 0.01);
    expect_grey(RAYS PATHS, WALK("\"radius\", 1e30"), SKY SHEET(5) WALL, 1, 0.01);
    expect_grey(RAYS PATHS, "", SKY WAX "\"subsurfacescale\" 9 \"coatweight\" 1 " SHEET(9) WALL, 1, 0.01);
    expect_grey(
        RAYS PATHS,
        "Ci = mix(bsdf(\"subsurface\", N, \"radius\", 0.1), bsdf(\"subsurface\", N, \"color\", 0.2), 0.25);",
        SKY WALL, 0.8, 0.01);
}

/* Paths that scatter in the fog go on as a wavefront of their own, and walk there. */
static void test_furnace_in_fog(void)
{
    expect_grey(RAYS PATHS "ScreenWindow -0.7 0.7 -0.7 0.7 ", WALK("\"radius\", 0.3"),
                SKY "Translate 0 0 5 " BALL
                    "Surface \"boundary\" Interior \"principledvolume\" \"scattercolor\" [1 1 1] "
                    "\"density\" 0.5 Sphere 2 -2 2 360 ",
                1, 0.01);
}

static void test_thick_slab(const void *mode)
{
    expect(mode, WALK("\"color\", color(0.85, 0.5, 0.1), \"radius\", color(0.3, 0.1, 0.02)"),
           FRONT_LIGHT WALL, 0.85, 0.5, 0.1, 0.012);
}

static void test_colour_for_any_way_in(void)
{
    static const char *const cases[] = {"\"anisotropy\", 0.8", "\"anisotropy\", -0.5", "\"refraction\", 1",
                                        "\"refraction\", 1, \"roughness\", 1, \"anisotropy\", 0.7"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *body = g_strdup_printf(WALK("\"color\", color(0.85, 0.5, 0.1), %s"), cases[i]);
        expect(RAYS PATHS, body, FRONT_LIGHT WALL, 0.85, 0.5, 0.1, 0.015);
    }
    /* Chandrasekhar's H(1) is 1.8501 for an albedo of 0.9, which reflects 0.478 of diffuse light. */
    expect_grey(RAYS PATHS, WALK("\"color\", 0.478, \"refraction\", 1, \"uncompensated\", 1"),
                FRONT_LIGHT WALL, 1 - 1.8501 * sqrt(0.1), 0.01);
    expect(RAYS PATHS, "",
           FRONT_LIGHT WAX "\"speculariorlevel\" 0 \"basecolor\" [0.8 0.3 0] \"subsurfacescale\" 9 " WALL,
           0.8, 0.3, 0, 0.012);
}

/* ---- Slabs */

typedef struct {
    double reflected, transmitted;
} Slab;

/* Follows photons one by one through a slab that is lit diffusely. Depths are in mean free paths. */
static Slab simulate_slab(double albedo, double g, double thickness)
{
    enum { PHOTONS = 60000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Slab slab = {0};
    for (int photon = 0; photon < PHOTONS; photon++) {
        double depth = 0, cosine = sqrt(g_rand_double(random));
        do {
            depth -= cosine * log(1 - g_rand_double(random));
            slab.reflected += depth < 0 ? 1.0 / PHOTONS : 0;
            slab.transmitted += depth > thickness ? 1.0 / PHOTONS : 0;
            double even = g_rand_double_range(random, -1, 1);
            double turn = g == 0 ? even : (1 + g * g - pow((1 - g * g) / (1 + g * even), 2)) / (2 * g);
            cosine = cosine * turn + sqrt(MAX((1 - cosine * cosine) * (1 - turn * turn), 0)) *
                                         cos(G_PI * g_rand_double(random));
        } while (depth >= 0 && depth <= thickness && g_rand_double(random) < albedo);
    }
    return slab;
}

static void test_slabs_against_photons(void)
{
    for (int i = 0; i < 2; i++) {
        double albedo = 0.98, g = 0.6 * i, colour = simulate_slab(albedo, g, INFINITY).reflected, expected[3];
        for (int channel = 0; channel < 3; channel++)
            expected[channel] = simulate_slab(albedo, g, (1 << 2 * channel) / (2 * (1 - g))).transmitted;
        g_assert_cmpfloat(expected[2], >, 0.02);
        g_autofree char *body = g_strdup_printf(
            WALK("\"color\", %d / 1e4, \"radius\", color(2, 0.5, 0.125), \"anisotropy\", 0.6 * %d"),
            (int)(colour * 1e4), i);
        expect(RAYS "Integrator \"path\" \"int samples\" 128 ", body, BACK_LIGHT SHEET(9) WALL, expected[0],
               expected[1], expected[2], 0.012);
    }
}

/* A white slab of many free paths lets through 4 / (3 (depth + 1.4209)) of diffuse light. */
#define WHITE_SLAB WALK("\"radius\", 0.25")
#define THROUGH_WHITE(depth) (4 / (3 * ((depth) + 1.4209)))

static void test_white_slab(const void *mode)
{
    expect_grey(mode, WHITE_SLAB, BACK_LIGHT SHEET(9) WALL, THROUGH_WHITE(4), 0.01);
}

static void test_tiny_radii_are_diffuse(void)
{
    const char *body = WALK("\"radius\", color(0.25, 1e-5, 0)");
    expect(RAYS PATHS, body, BACK_LIGHT SHEET(9) WALL, THROUGH_WHITE(4), 0, 0, 0.01);
    expect(RAYS PATHS, body, FRONT_LIGHT SHEET(9) WALL, 1 - THROUGH_WHITE(4), 1, 1, 0.015);
    expect_grey(RAYS PATHS, WALK("\"color\", 0.5"),
                FRONT_LIGHT
                "Curves \"linear\" [2] \"nonperiodic\" \"P\" [0 -9 9 0 9 9] \"N\" [0 0 -1 0 0 -1] "
                "\"constantwidth\" 9 ",
                0.5, 1e-3);
}

/* ---- Objects */

static void expect_through(const char *options, const char *world, double depth)
{
    g_autofree char *lit = g_strconcat(BACK_LIGHT, world, NULL);
    expect_grey(options, WHITE_SLAB, lit, depth > 0 ? THROUGH_WHITE(depth) : 0, 0.01);
}

#define FRONT(z) "ReverseOrientation " SHEET(z) "ReverseOrientation "

static void test_objects(void)
{
    expect_through(RAYS PATHS, NAME("a") SHEET(9) "Surface \"matte\" " WALL, 4);
    expect_through(RAYS PATHS, NAME("a") SHEET(9) NAME("b") WALL, 0);
    expect_through(RAYS PATHS, SHEET(9) WALL "Surface \"matte\" " SHEET(9.5), 4);
    expect_through(RAYS PATHS,
                   "ObjectBegin 1 " SHEET(
                       0) "ObjectEnd Translate 0 0 9 ObjectInstance 1 Translate 0 0 1 ObjectInstance 1",
                   4);
    expect_through(RAYS PATHS "Shutter 0 1 ",
                   "MotionBegin [0 1] Translate 0 0 0 Translate 0 0 5 MotionEnd " SHEET(9) WALL, 4);
}

static void test_overlapping_parts(void)
{
    expect_through(RAYS PATHS, FRONT(9) SHEET(9.7) FRONT(9.4) WALL, 4);
    expect_through(RAYS PATHS, FRONT(9) WALL FRONT(9.3) SHEET(9.6), 4);
    expect_through(RAYS PATHS, "ReverseOrientation " FRONT(9) SHEET(9.7) FRONT(9.4) WALL, 4);
}

/* The second slab casts no shadow, and its normals point inward. */
static void test_part_that_is_inside_out(void)
{
    expect_through(RAYS PATHS,
                   FRONT(9) WALL
                   "Attribute \"visibility\" \"int transmission\" 0 \"int diffuse\" 0 " SHEET(11) FRONT(12),
                   4);
}

/* The light and the links that count are those where it comes in. */
static void test_exit(const void *mode)
{
    expect_grey(mode,
                "Ci = bsdf(\"subsurface\", vector(0.01 + (zcomp(P) - 9) * sqrt(3), 0, 1), \"radius\", 0.25);",
                BACK_LIGHT SHEET(9) WALL, 0.5 * THROUGH_WHITE(4), 0.015);
    expect_grey(mode, WHITE_SLAB, BACK_LIGHT SHEET(9) "Illuminate 2 0 " WALL, 0, 1e-6);
    expect_grey(mode, WHITE_SLAB, SHEET(9) BACK_LIGHT WALL, THROUGH_WHITE(4), 0.01);
}

static void test_displacement_and_light_shaders(const void *mode)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "wax.sl", "surface wax() { " WHITE_SLAB " }");
    pail_scratch_write(folder, "away.sl", "displacement away() { P += vector(0, 0, 0.5); }");
    pail_scratch_write(folder, "behind.sl",
                       "light behind() { solar(vector(0, 0, -1), 0) Cl = step(9.9, zcomp(Ps)); }");
    g_autofree char *rib =
        g_strconcat(STAGE_CAMERA, mode,
                    "WorldBegin LightSource \"behind\" 1 Surface \"wax\" Disk 9 4 360 Displacement \"away\" "
                    "Attribute \"displacementbound\" \"sphere\" 0.5 Disk 9.5 4 360 WorldEnd",
                    NULL);
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0), THROUGH_WHITE(4), 0.01);
}

static void test_faulty_arguments(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "odd.sl",
                       "surface odd() { float huge = 1e30 * (1 + s), bad = huge * huge; Ci = "
                       "bsdf(\"subsurface\", vector(0), \"radius\", color(bad, bad - bad, -1), \"color\", 9, "
                       "\"anisotropy\", bad, \"ior\", -bad, \"refraction\", 0.5); }");
    g_autoptr(PailPicture) picture =
        pail_picture_render_text(STAGE_CAMERA RAYS "Integrator \"path\" \"int samples\" 4 WorldBegin " SKY
                                                   "Surface \"odd\" " WALL "WorldEnd",
                                 &(PailJob){.directory = folder});
    pail_assert_contains(picture->messages->str, "NaN");
    stage_assert_mean(picture, 0, 1, 1, 0.01);
}

/* ---- Whole pictures */

static char *candle_new(const char *options, const char *lamp, const char *wax)
{
    return g_strdup_printf("Format 20 16 1 PixelSamples 2 2 %s Projection "
                           "\"perspective\" \"fov\" 30 WorldBegin "
                           "LightSource \"dome\" 1 \"intensity\" 0.1 LightSource \"bulb\" 2 \"lightgroup\" "
                           "\"key\" \"intensity\" 9 %s "
                           "Surface \"principled\" Disk 14 9 360 Translate 0 0 5 " NAME("wax") WAX
                           "\"basecolor\" [0.9 0.6 0.3] \"subsurfacescale\" 6 %s " BALL
                           "Translate 0.7 0.3 -0.5 Sphere 0.5 -0.5 0.5 360 "
                           "WorldEnd",
                           options, lamp, wax);
}

#define LAMP "\"from\" [2 1 6.5] "

/* A test of bits needs no smooth picture. Without an integrator, the shader's `samples` count. */
#define FEW_PATHS(mode) (*(const char *)(mode) ? "Integrator \"path\" \"int samples\" 6 " : "")
#define FEW_SAMPLES "\"samples\" 6 "

static void test_same_bits_and_outputs(const void *mode)
{
    g_autofree char *options = g_strconcat(
        mode, FEW_PATHS(mode),
        "Display \"a.exr\" \"file\" "
        "\"rgba,directdiffuse,indirectdiffuse,directglossy,indirectglossy,light_key,light_default,albedo\"",
        NULL);
    g_autofree char *rib = candle_new(options, LAMP, FEW_SAMPLES);
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, NULL);
    for (int i = 0; i < 20 * 16 * 3; i++) {
        const float *pixel = pail_picture_at(picture, i / 3 % 20, i / 60) + i % 3;
        g_assert_cmpfloat_with_epsilon(pixel[4] + pixel[7] + pixel[10] + pixel[13], *pixel, 1e-4);
        g_assert_cmpfloat_with_epsilon(pixel[16] + pixel[19], *pixel, 1e-4);
    }
    const float *albedo = pail_picture_at(picture, 8, 9) + 22;
    g_assert_cmpfloat_with_epsilon(albedo[0], 0.9, 0.02);
    g_assert_cmpfloat_with_epsilon(albedo[2], 0.33, 0.02);
}

static void test_edits(const void *mode)
{
    g_autofree char *before = candle_new(mode, "\"from\" [0 0 0] ", "\"subsurfaceweight\" 0");
    g_autofree char *after = candle_new(mode, LAMP, "");
    g_autoptr(PailPicture) edited = pail_picture_render_edited(
        before,
        "EditBegin \"surface\" " NAME("wax") WAX
        "EditEnd EditBegin \"light\" LightSource \"bulb\" 2 \"lightgroup\" \"key\" \"intensity\" 9 " LAMP
        "EditEnd",
        NULL);
    g_autoptr(PailPicture) fresh = pail_picture_render_text(after, NULL);
    pail_assert_same_bits(fresh, edited, "wax and a moved lamp");
}

static void test_hiders_agree(void)
{
    g_autofree char *by_rays =
        candle_new(RAYS "Integrator \"path\" \"int samples\" 128 Format 40 32 1", LAMP, "");
    g_autofree char *by_reyes =
        candle_new("Integrator \"path\" \"int samples\" 128 Format 40 32 1", LAMP, "");
    g_autoptr(PailPicture) rays = pail_picture_render_text(by_rays, NULL);
    g_autoptr(PailPicture) reyes = pail_picture_render_text(by_reyes, NULL);
    for (int i = 0; i < 3; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(reyes, i) / pail_picture_mean(rays, i), 1, 0.02);
    g_assert_cmpfloat(pail_picture_difference(rays, reyes).mean, <, 0.01);
}

static void test_inspector(const void *mode)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *rib =
        g_strconcat(STAGE_CAMERA, mode,
                    "WorldBegin " BACK_LIGHT WAX "\"subsurfacescale\" 9 " SHEET(9) WALL "WorldEnd", NULL);
    pail_scratch_write(folder, "scene.rib", rib);
    g_autofree char *path = g_build_filename(folder, "scene.rib", NULL);
    g_autoptr(PailTestSession) session =
        pail_test_session_new(&(PailJob){.files = (const char *[]){path, NULL}, .interactive = true});
    g_assert_true(pail_render_run(session->render));
    const PailPathDetail *brightest = pail_render_inspect_pixel(session->render, 10, 12)->paths;
    g_assert_cmpint(brightest->vertex_count, >=, 2);
    g_assert_cmpint(brightest->vertices[0].bounce, ==, PAIL_BOUNCE_SUBSURFACE);
    g_assert_cmpfloat_with_epsilon(brightest->vertices[1].position[2], 10, 1e-3);
    g_assert_cmpfloat(brightest->color[0], >, 0);
    g_assert_cmpfloat_with_epsilon(brightest->vertices[1].sampled[0], brightest->color[0], 1e-4);
}

static void add_for_modes(size_t count, const char *name, GTestDataFunc test)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strdup_printf("/%s/%s", name, modes[i][0]);
        g_test_add_data_func(path, modes[i][1], test);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_for_modes(4, "furnace", test_furnace);
    add_for_modes(4, "thick-slab", test_thick_slab);
    add_for_modes(4, "white-slab", test_white_slab);
    add_for_modes(2, "exit", test_exit);
    add_for_modes(2, "displacement-and-light-shaders", test_displacement_and_light_shaders);
    add_for_modes(3, "same-bits-and-outputs", test_same_bits_and_outputs);
    add_for_modes(2, "edits", test_edits);
    add_for_modes(2, "inspector", test_inspector);
    g_test_add_func("/furnace-of-hard-cases", test_furnace_of_hard_cases);
    g_test_add_func("/furnace-in-fog", test_furnace_in_fog);
    g_test_add_func("/colour-for-any-way-in", test_colour_for_any_way_in);
    g_test_add_func("/slabs-against-photons", test_slabs_against_photons);
    g_test_add_func("/tiny-radii-are-diffuse", test_tiny_radii_are_diffuse);
    g_test_add_func("/objects", test_objects);
    g_test_add_func("/overlapping-parts", test_overlapping_parts);
    g_test_add_func("/part-that-is-inside-out", test_part_that_is_inside_out);
    g_test_add_func("/faulty-arguments", test_faulty_arguments);
    g_test_add_func("/hiders-agree", test_hiders_agree);
    return g_test_run();
}
