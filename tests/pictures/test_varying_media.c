/* Media that vary, by a shader or by grids, on scenes whose light is known. The grids of cube.vdb fill the
 * cube from -1 to 1; see unit/volume/data/make_grids.py. */
#include "harness.h"

#include <math.h>

#define RAYS "Hider \"raytrace\" "
#define PATH "Integrator \"path\" \"paths\" \"int samples\" 16 \"int bounces\" 128 \"float clampindirect\" 0 "
#define FINE PATH "\"int samples\" 384 "
#define CAMERA "Format 8 8 1 PixelSamples 2 2 PixelFilter \"box\" 1 1 Projection \"orthographic\" "
#define MIDDLE "ScreenWindow -0.01 0.01 -0.01 0.01 "
#define BLOCK(requests) "AttributeBegin " requests "AttributeEnd "
#define WALL "Patch \"bilinear\" \"P\" [-9 9 10  9 9 10  -9 -9 10  9 -9 10] "
#define GLOWING_WALL BLOCK("Surface \"constant\" " WALL)
#define MATTE_WALL BLOCK("Surface \"lobed\" " WALL)
#define SUN "LightSource \"sun\" 1 \"angle\" 0 "
#define UNSEEN "Attribute \"visibility\" \"int camera\" 0 "
#define AHEAD "Translate 0 0 5 "
#define MEDIUM(arguments) "Interior \"principledvolume\" " arguments " "
#define SOOT(arguments) MEDIUM("\"scattercolor\" [0 0 0] " arguments)
#define GRIDS "Geometry \"volume\" \"string file\" \"cube.vdb\" "
#define CUBE                                                                                                 \
    "Surface \"boundary\" PointsPolygons [4 4 4 4 4 4] [0 4 6 2  1 3 7 5  0 1 5 4  2 6 7 3  0 2 3 1  4 5 7 " \
    "6] "                                                                                                    \
    "\"P\" [-1 -1 -1  1 -1 -1  -1 1 -1  1 1 -1  -1 -1 1  1 -1 1  -1 1 1  1 1 1] "

enum { RED, GREEN, BLUE };

static const char *const hiders[] = {RAYS, ""};

static const char *const shaders[][2] = {
    {"lobed.sl", "surface lobed() { Ci = bsdf(\"diffuse\", N); }"},
    {"slope.sl", "volume slope(float k = 1; color albedo = 0, glow = 0) {"
                 "  float density = k * (transform(\"object\", P)[2] + 1) / 2;"
                 "  medium(albedo * density, (1 - albedo) * density, glow * density, 0); }"},
    {"sheet.sl", "volume sheet(float k = 1) {"
                 "  medium(0, abs(transform(\"object\", P)[2] - 0.3) < 0.01 ? k : 0, 0, 0); }"},
    {"haze.sl", "volume haze(float k = 1) { medium(0, k * exp(-transform(\"world\", P)[2] / 20), 0, 0); }"},
    {"layer.sl", "volume layer(float at = 0) { medium(0, abs(transform(\"world\", P)[2] - at) < 0.5 ? 0.13 : "
                 "0, 0, 0); }"},
    {"puffs.sl",
     "volume puffs(float k = 1) { medium(k * smoothstep(0.4, 0.6, float noise(3 * P)), 0, 0, 0.3); }"},
    {"grains.sl", "volume grains() { medium(0, random(), 0, 0); }"},
    {"paint.sl", "surface paint(string grid = \"\") { Ci = voxels(\"cube.vdb\", grid, P, \"missing\", 7); }"},
};

static PailScratch *folder_new(void)
{
    PailScratch *folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++)
        pail_scratch_write(folder, shaders[i][0], shaders[i][1]);
    pail_scratch_copy_in(folder, "unit/volume/data");
    return folder;
}

static PailPicture *render(const char *hider, const char *options, const char *world)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autofree char *rib =
        g_strdup_printf(CAMERA MIDDLE PATH "%s %s WorldBegin %s WorldEnd", hider, options, world);
    PailPicture *picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_test_message("%s%s: %g", hider, world, pail_picture_mean(picture, RED));
    return picture;
}

static double mean_of(const char *hider, const char *options, const char *world, int channel)
{
    g_autoptr(PailPicture) picture = render(hider, options, world);
    g_assert_cmpstr(picture->messages->str, ==, "");
    return pail_picture_mean(picture, channel);
}

/* To within 1%, with both hiders. */
static void expect_in(int channel, const char *options, const char *world, double value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++)
        g_assert_cmpfloat_with_epsilon(mean_of(hiders[i], options, world, channel), value,
                                       0.01 * value + 1e-6);
}

static void expect(const char *world, double red)
{
    expect_in(RED, "", world, red);
}

/* ---- Shaders */

static void test_slope_dims_and_glows(void)
{
    expect(GLOWING_WALL AHEAD "Interior \"slope\" \"k\" 2 " CUBE, exp(-2));
    expect(AHEAD "Interior \"slope\" \"k\" 2 \"glow\" [3 3 3] " CUBE, 3 * (1 - exp(-2)));
    expect(GLOWING_WALL "Interior \"slope\" " CUBE, exp(-0.75));
    expect(SUN MATTE_WALL AHEAD UNSEEN "Interior \"slope\" " CUBE,
           exp(-1) * mean_of(RAYS, "", SUN MATTE_WALL, RED));
}

/* It is a hundredth of its box thick. Edges as sharp as these are the worst case for steps; see march.h. */
static void test_thin_sheet_is_found(void)
{
    double passed = mean_of(RAYS, "", GLOWING_WALL AHEAD "Interior \"sheet\" \"k\" 100 " CUBE, RED);
    g_assert_cmpfloat_with_epsilon(passed, exp(-2), 0.03 * exp(-2));
}

static void test_haze_fills_the_world(void)
{
    expect(GLOWING_WALL "Atmosphere \"haze\" \"k\" 0.1 ", exp(-2 * (1 - exp(-0.5))));
    /* Toward the empty sky it thins out, and leaves an alpha. */
    expect_in(3, "", "Atmosphere \"haze\" \"k\" 0.05 ", 1 - exp(-1));
}

/* It is a sixteenth of its cell, or less. */
static void test_distant_layer(void)
{
    for (int distance = 70; distance < 400; distance += 107) {
        g_autofree char *world = g_strdup_printf("Atmosphere \"layer\" \"at\" %d ", distance);
        g_assert_cmpfloat_with_epsilon(mean_of(RAYS, "", world, 3), 1 - exp(-0.13), 0.012);
    }
}

static void test_furnace(void)
{
    expect_in(RED, FINE,
              "Attribute \"light\" \"int emitter\" 0 " BLOCK("Surface \"constant\" Sphere 20 -20 20 360 ")
                  AHEAD "Interior \"puffs\" \"k\" 4 " CUBE,
              1);
}

static void test_overlaps_add(void)
{
    expect(GLOWING_WALL AHEAD BLOCK(SOOT("\"density\" 0.25") CUBE)
               BLOCK("Translate 0 0 0.5 Interior \"slope\" " CUBE) "Translate 0 0 -0.3 Interior \"slope\" "
                                                                   "\"k\" 0.5 " CUBE,
           exp(-2));
    double alone = mean_of(RAYS, FINE, SUN AHEAD MEDIUM("\"scattercolor\" [.8 .8 .8]") CUBE, RED);
    expect_in(
        RED, FINE,
        SUN AHEAD BLOCK(MEDIUM("\"scattercolor\" [.8 .8 .8] \"density\" 0.5") CUBE) BLOCK(
            "Interior \"slope\" \"k\" 0.5 \"albedo\" [.8 .8 .8] " CUBE) "Rotate 180 0 1 0 Interior "
                                                                        "\"slope\" \"k\" 0.5 \"albedo\" "
                                                                        "[.8 .8 .8] " CUBE,
        alone);
}

static void test_dense_and_open_media_end(void)
{
    expect(GLOWING_WALL "Interior \"slope\" \"k\" 1e30 " CUBE, 0);
    const char *few = "Integrator \"path\" \"paths\" \"int samples\" 2 \"int bounces\" 16 ";
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        g_assert_cmpfloat(mean_of(hiders[i], few, SUN "Atmosphere \"puffs\" \"k\" 1e20 ", RED), <, 1e-3);
        g_assert_cmpfloat(mean_of(hiders[i], few, SUN "Atmosphere \"puffs\" \"k\" 1e-20 ", RED), <, 1e-3);
    }
}

static void test_medium_moves_with_its_solid(void)
{
    expect_in(RED, "Shutter 0 1 ",
              GLOWING_WALL
              "MotionBegin [0 1] Translate 0 0 3 Translate 0 0 7 MotionEnd Interior \"slope\" " CUBE,
              exp(-1));
}

static void assert_stable(const char *world)
{
    g_autoptr(PailScratch) folder = folder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(hiders); i++) {
        g_autofree char *rib = g_strdup_printf(
            "Format 32 20 1 PixelSamples 1 1 Projection \"perspective\" \"fov\" 40 %s"
            "Integrator \"path\" \"paths\" \"int samples\" 2 \"int bounces\" 3 WorldBegin " SUN MATTE_WALL
                AHEAD "%s WorldEnd",
            hiders[i], world);
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, &(PailJob){.directory = folder});
        g_assert_cmpstr(picture->messages->str, ==, "");
    }
}

static void test_background_is_tinted(void)
{
    expect_in(BLUE, "Imager \"background\"", AHEAD SOOT("\"absorptioncolor\" [1 1 0]") CUBE, exp(-2));
}

static void test_shaders_are_stable(void)
{
    assert_stable("Atmosphere \"haze\" \"k\" 0.01 Interior \"puffs\" " CUBE
                  "Translate 1 0.5 0 Interior \"slope\" " CUBE
                  "Translate -1.5 0 0 Interior \"grains\" " CUBE);
    expect(GLOWING_WALL AHEAD "Interior \"grains\" " CUBE, exp(-1));
}

/* ---- Grids */

static void test_grids_dim(void)
{
    expect(GLOWING_WALL AHEAD SOOT("") GRIDS, exp(-2));
    expect(GLOWING_WALL AHEAD "Rotate 90 0 1 0 " SOOT("\"density\" 2 \"densitygrid\" \"ramp\"") GRIDS,
           exp(-2));
    expect(GLOWING_WALL AHEAD "Translate -0.5 0 0 " SOOT("\"densitygrid\" \"ramp\"") GRIDS, exp(-1.5));
    expect(SUN MATTE_WALL AHEAD UNSEEN "Scale 1 1 0.5 " SOOT("") GRIDS,
           exp(-1) * mean_of(RAYS, "", SUN MATTE_WALL, RED));
    expect(GLOWING_WALL "ObjectBegin 1 " GRIDS "ObjectEnd " SOOT("\"density\" 0.25") AHEAD
           "ObjectInstance 1 Translate 0 0 1 Scale 2 2 -2 ObjectInstance 1 ",
           exp(-1.5));
}

static void test_even_grid_equals_even_medium(void)
{
    expect_in(RED, FINE, SUN AHEAD GRIDS, mean_of(RAYS, FINE, SUN AHEAD MEDIUM("") CUBE, RED));
    const char *plain = SUN AHEAD MEDIUM("\"scattercolor\" [.9 .45 .225] \"anisotropy\" -0.4") CUBE;
    const char *gridded =
        SUN AHEAD MEDIUM("\"scattercolor\" [.9 .9 .9] \"colorgrid\" \"color\" \"anisotropy\" -0.4") GRIDS;
    expect_in(GREEN, FINE, gridded, mean_of(RAYS, FINE, plain, GREEN));
}

/* A black body of 2,000 K, by Stefan and Boltzmann's law and in megawatts, seen through two units of itself.
 */
static void test_fire(void)
{
    g_autoptr(PailPicture) fire = render(RAYS, "", AHEAD MEDIUM("\"density\" 0 \"blackbody\" 1") GRIDS);
    double red = pail_picture_mean(fire, RED), green = pail_picture_mean(fire, GREEN),
           blue = pail_picture_mean(fire, BLUE);
    /* Each face fades over a voxel, and its fourth power gives a fifth of that. */
    double length = (31 + 2.0 / 5) / 16, luminance = 5.670373e-14 * pow(2000, 4) / G_PI * length;
    g_assert_cmpfloat_with_epsilon(0.2126 * red + 0.7152 * green + 0.0722 * blue, luminance,
                                   0.01 * luminance);
    g_assert_true(red > 3 * green && green > 10 * blue);
}

static void test_surfaces_read_grids(void)
{
    expect("Translate -0.5 0 10 Surface \"paint\" \"grid\" \"ramp\" Disk 0 1 360 ", 0.75);
    expect_in(BLUE, "", "Translate 0 0 10 Surface \"paint\" \"grid\" \"color\" Disk 0 1 360 ", 0.25);
    expect("Translate 0 0 10 Surface \"paint\" \"grid\" \"flame\" Disk 0 1 360 ", 7);
}

static void test_faults_are_one_error(void)
{
    static const char *const cases[][2] = {
        {"Geometry \"volume\" ", "names no \"file\""},
        {"Geometry \"volume\" \"string file\" \"lost.vdb\" ", "cannot find the volume \"lost.vdb\""},
        {"Geometry \"volume\" \"string file\" \"haze.sl\" ", "haze.sl\": it is not an OpenVDB file"},
        {MEDIUM("\"densitygrid\" \"smoke\"") GRIDS "Translate 0 0 1 " GRIDS,
         "cube.vdb\" has no grid \"smoke\"; it has \"density\", "},
        {MEDIUM("\"file\" \"lost.vdb\"") CUBE, "cannot find the volume \"lost.vdb\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *world = g_strconcat(GLOWING_WALL AHEAD, cases[i][0], NULL);
        g_autoptr(PailPicture) picture = render(RAYS, "", world);
        g_assert_false(picture->fine);
        pail_assert_contains(picture->messages->str, cases[i][1]);
        g_assert_cmpstr(strchr(picture->messages->str, '\n'), ==, "\n");
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, RED), 1, 1e-4);
    }
}

static void test_file_is_never_overwritten(void)
{
    g_autoptr(PailScratch) folder = folder_new();
    g_autoptr(GBytes) before = pail_scratch_read(folder, "cube.vdb");
    pail_scratch_write(folder, "scene.rib", CAMERA "WorldBegin " AHEAD GRIDS "WorldEnd");
    g_autoptr(PailOutcome) outcome =
        pail_run(folder, "pail", "--overwrite", "-d", "tiff", "--output", "cube.vdb", "scene.rib");
    g_autoptr(GBytes) after = pail_scratch_read(folder, "cube.vdb");
    g_assert_cmpint(outcome->status, ==, 1);
    g_assert_true(g_bytes_equal(before, after));
}

static void test_grids_are_stable(void)
{
    assert_stable("Rotate 30 1 1 0 " MEDIUM("\"densitygrid\" \"ramp\" \"density\" 4 \"blackbody\" 1") GRIDS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/varying/slope-dims-and-glows", test_slope_dims_and_glows);
    g_test_add_func("/varying/thin-sheet-is-found", test_thin_sheet_is_found);
    g_test_add_func("/varying/haze-fills-the-world", test_haze_fills_the_world);
    g_test_add_func("/varying/distant-layer", test_distant_layer);
    g_test_add_func("/varying/furnace", test_furnace);
    g_test_add_func("/varying/overlaps-add", test_overlaps_add);
    g_test_add_func("/varying/dense-and-open-media-end", test_dense_and_open_media_end);
    g_test_add_func("/varying/medium-moves-with-its-solid", test_medium_moves_with_its_solid);
    g_test_add_func("/varying/background-is-tinted", test_background_is_tinted);
    g_test_add_func("/varying/shaders-are-stable", test_shaders_are_stable);
    pail_add_test_needing(PAIL_PART_VDB, "/grids/dim", test_grids_dim);
    pail_add_test_needing(PAIL_PART_VDB, "/grids/even-grid-equals-even-medium",
                          test_even_grid_equals_even_medium);
    pail_add_test_needing(PAIL_PART_VDB, "/grids/fire", test_fire);
    pail_add_test_needing(PAIL_PART_VDB, "/grids/surfaces-read-grids", test_surfaces_read_grids);
    pail_add_test_needing(PAIL_PART_VDB, "/grids/faults-are-one-error", test_faults_are_one_error);
    pail_add_test_needing(PAIL_PART_VDB, "/grids/file-is-never-overwritten", test_file_is_never_overwritten);
    pail_add_test_needing(PAIL_PART_VDB, "/grids/are-stable", test_grids_are_stable);
    return g_test_run();
}
