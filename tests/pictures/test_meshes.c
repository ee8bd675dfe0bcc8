/* Polygon meshes, curves, points and blobbies in whole renders. */
#include "harness.h"

#include <math.h>

enum { SIDE = 96, ALPHA = 3 };

/* 48 pixels to the unit at z = 0. Each pixel is the plain mean of its own samples. */
static const char header[] = "Format 96 96 1 PixelSamples 4 4 PixelFilter \"box\" 1 1\n"
                             "Display \"out.tif\" \"file\" \"rgba\" Shutter 0 1\n"
                             "Projection \"perspective\" \"fov\" 28.0725 Translate 0 0 4\n"
                             "WorldBegin LightSource \"distantlight\" 1 Surface \"constant\"\n";

static const char waves[] = "displacement waves() {\n"
                            "    P += 0.1 * sin(23 * xcomp(P)) * sin(19 * ycomp(P)) * normalize(N);\n"
                            "    N = calculatenormal(P);\n"
                            "}\n";

/* Red is the area of a micropolygon in pixels, and green how well calculatenormal() agrees with Ng. */
static const char gauge[] =
    "surface gauge() {\n"
    "    Oi = 1;\n"
    "    Ci = color(area(P) * 48 * 48, normalize(calculatenormal(P)) . normalize(Ng), 0);\n"
    "}\n";

static const char reference[] = "surface reference(varying point Pref = 0) {\n"
                                "    Oi = 1;\n"
                                "    Ci = color transform(\"object\", Pref);\n"
                                "}\n";

#define DISPLACED "Attribute \"displacementbound\" \"sphere\" 0.11 Displacement \"waves\"\n"

static PailPicture *render(const char *world, PailPicture *(*how)(const char *, const PailJob *))
{
    g_autoptr(PailScratch) shaders = pail_scratch_new();
    pail_scratch_write(shaders, "waves.sl", waves);
    pail_scratch_write(shaders, "gauge.sl", gauge);
    pail_scratch_write(shaders, "reference.sl", reference);
    g_autofree char *rib = g_strconcat(header, world, "\nWorldEnd\n", NULL);
    PailPicture *picture = how(rib, &(PailJob){.directory = shaders});
    g_assert_cmpstr(picture->messages->str, ==, "");
    return picture;
}

/* A square that overfills the view, of triangles and quadrilaterals from tiny to large. */
static char *graded_mesh(const char *before)
{
    enum { CELLS = 14, ROW = CELLS + 1 };
    GString *rib = g_string_new(before);
    g_string_append(rib, "PointsPolygons [");
    for (int cell = 0; cell < CELLS * CELLS; cell++)
        g_string_append(rib, cell % 3 ? "3 3 " : "4 ");
    g_string_append(rib, "] [");
    for (int cell = 0; cell < CELLS * CELLS; cell++) {
        int a = cell + cell / CELLS;
        g_string_append_printf(rib, "%d %d %d %d ", a, a + 1, a + ROW + 1, a + ROW);
        if (cell % 3)
            g_string_append_printf(rib, "%d %d ", a, a + ROW + 1);
    }
    g_string_append(rib, "] \"P\" [");
    for (int i = 0; i < ROW * ROW; i++) {
        int x = i % ROW - CELLS / 2, y = i / ROW - CELLS / 2;
        g_string_append_printf(rib, "%de-4 %de-4 0 ", 6 * x * x * x * ABS(x) + 70 * x,
                               6 * y * y * y * ABS(y) + 70 * y);
    }
    g_string_append(rib, "] \"N\" [");
    for (int i = 0; i < ROW * ROW; i++)
        g_string_append_printf(rib, "%d %d -20 ", i % ROW - CELLS / 2, i / ROW - CELLS / 2);
    g_string_append(rib, "]\n");
    return g_string_free(rib, FALSE);
}

static void assert_covered(const PailPicture *picture, int margin, float alpha)
{
    for (int y = margin; y < SIDE - margin; y++)
        for (int x = margin; x < SIDE - margin; x++)
            g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, x, y)[ALPHA], alpha, 1e-4);
}

static void test_displaced_mesh_has_no_cracks(void)
{
    static const char *const settings[] = {DISPLACED, DISPLACED "ShadingRate 0.25\n",
                                           DISPLACED "ShadingRate 9\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        g_autofree char *world = graded_mesh(settings[i]);
        g_autoptr(PailPicture) picture = render(world, pail_picture_render_text);
        assert_covered(picture, 0, 1);
    }
}

/* Half opacity shows a sample that is hit twice as well as one that is missed. */
static void test_seams_are_hit_once(void)
{
    g_autofree char *world = graded_mesh("Opacity 0.5 0.5 0.5 Rotate 10 1 2 3\n");
    g_autoptr(PailPicture) picture = render(world, pail_picture_render_text);
    assert_covered(picture, 0, 0.5f);
}

static void test_displaced_blobby_has_no_cracks(void)
{
    g_autoptr(PailPicture) picture =
        render(DISPLACED "Sides 1 Blobby 1 [1001 0] [2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1] [\"\"]",
               pail_picture_render_text);
    assert_covered(picture, 20, 1);
}

static void assert_coverage(const char *world, double area)
{
    g_autoptr(PailPicture) picture = render(world, pail_picture_render_text);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, ALPHA) * 4 / area, 1, 0.05);
}

static void test_small_things_cover_their_area(void)
{
    assert_coverage(
        "Curves \"linear\" [2] \"nonperiodic\" \"P\" [-0.6 -0.8 0 0.6 0.8 0] \"constantwidth\" 0.01", 0.02);
    g_autoptr(GString) points = g_string_new("Points \"constantwidth\" 0.01 \"P\" [");
    for (int i = 0; i < 900; i++)
        g_string_append_printf(points, "%de-3 %de-3 0 ", i % 30 * 61 - 900, i / 30 * 59 - 900);
    g_string_append(points, "]");
    assert_coverage(points->str, 900 * G_PI * 0.005 * 0.005);
}

static void assert_measured(const char *shape, double area)
{
    g_autofree char *world = g_strconcat("Surface \"gauge\" ", shape, NULL);
    g_autoptr(PailPicture) picture = render(world, pail_picture_render_text);
    double coverage = pail_picture_mean(picture, ALPHA);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0) / coverage / area, 1, 0.25);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 1) / coverage, 1, 0.01);
}

static void test_area_and_calculated_normal(void)
{
    assert_measured("Polygon \"P\" [0 0 0 0.2 0 0 0.1 0.3 0]", 1);
    assert_measured("ReverseOrientation Polygon \"P\" [0 0 0 0.2 0 0 0.1 0.3 0]", 1);
    assert_measured(
        "Curves \"linear\" [2] \"nonperiodic\" \"P\" [-0.6 -0.8 0 0.6 0.8 0] \"constantwidth\" 0.02", 1);
    assert_measured("Points \"P\" [0 0 0] \"constantwidth\" 0.25", G_PI * 6 * 6);
    assert_measured("Blobby 1 [1001 0] [1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1] [\"\"]", 1);
}

/* The nearest point of the blob is (0, 0, -0.5) in its own space. */
static void test_mpoint(void)
{
    g_autoptr(PailPicture) picture =
        render("Surface \"reference\" Blobby 1 [1001 0] [3 0 0 0 0 3 0 0 0 0 3 0 0 0 1 1] [\"\"]\n"
               "\"vertex mpoint Pref\" [1 0 0 0 0 1 0 0 0 0 2 0 5 6 7 1]",
               pail_picture_render_text);
    static const float expected[3] = {5, 6, 6};
    for (int channel = 0; channel < 3; channel++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, SIDE / 2, SIDE / 2)[channel],
                                       expected[channel], 0.01);
}

static void test_stable(void)
{
    g_autofree char *mesh = graded_mesh("Surface \"plastic\" AttributeBegin Translate 0 0 1 " DISPLACED);
    g_autoptr(GString) world = g_string_new(mesh);
    g_string_append(world, "AttributeEnd Opacity 0.7 0.7 0.7\n"
                           "MotionBegin [0 1]\n"
                           "Blobby 2 [1001 0 1001 16 0 2 0 1] [.8 0 0 0 0 .8 0 0 0 0 .8 0 -.3 0 0 1"
                           " .6 0 0 0 0 .6 0 0 0 0 .6 0 .3 0 0 1] [\"\"] \"vertex color Cs\" [1 0 0 0 0 1]\n"
                           "Blobby 2 [1001 0 1001 16 0 2 0 1] [.8 0 0 0 0 .8 0 0 0 0 .8 0 -.3 0 0 1"
                           " .6 0 0 0 0 .6 0 0 0 0 .6 0 .3 .2 0 1] [\"\"] \"vertex color Cs\" [1 0 0 0 0 1]\n"
                           "MotionEnd\n"
                           "Points \"constantwidth\" 0.04 \"P\" [");
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(world, "%de-2 %de-2 0 ", i * 37 % 199 - 99, i * 53 % 197 - 98);
    g_string_append(world, "] Curves \"cubic\" [");
    for (int i = 0; i < 250; i++)
        g_string_append(world, "4 ");
    g_string_append(world, "] \"nonperiodic\" \"constantwidth\" 0.005 \"P\" [");
    for (int i = 0; i < 1000; i++)
        g_string_append_printf(world, "%de-2 %de-2 0 ", i * 41 % 199 - 99, i * 29 % 197 - 98);
    g_string_append(world, "]");
    g_autoptr(PailPicture) picture = render(world->str, pail_assert_text_is_stable);
    g_assert_cmpfloat(pail_picture_mean(picture, ALPHA), >, 0.9);
}

/* A coat of hair that points at the eye, a fifth of a pixel thick. The sun reaches only its tips. */
static void test_deep_hair_is_as_bright_as_by_rays(void)
{
    enum { STRANDS = 3000 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) hair = g_string_new("Curves \"linear\" [");
    for (int i = 0; i < STRANDS; i++)
        g_string_append(hair, "2 ");
    g_string_append(hair, "] \"nonperiodic\" \"constantwidth\" 0.01 \"P\" [");
    for (int i = 0; i < STRANDS; i++) {
        int x = g_rand_int_range(random, -1000, 1000), y = g_rand_int_range(random, -1000, 1000);
        int lean = g_rand_int_range(random, -70, 70);
        g_string_append_printf(hair, "%de-3 %de-3 0 %de-3 %de-3 -1 ", x, y, x + lean,
                               y + g_rand_int_range(random, -70, 70));
    }
    double means[2];
    for (int rays = 0; rays < 2; rays++) {
        g_autofree char *rib = g_strdup_printf(
            "Format 32 32 1 PixelSamples 8 8 Display \"out.tif\" \"file\" \"rgba\" Quantize \"rgba\" 0 0 0 0 "
            "Hider \"%s\" Integrator \"path\" \"int bounces\" 0\n"
            "Projection \"perspective\" \"fov\" 10 Translate 0 0 8 WorldBegin\n"
            "LightSource \"sun\" 1 \"from\" [1 0 -1] \"to\" [0 0 0] Surface \"matte\" %s] WorldEnd\n",
            rays ? "raytrace" : "hidden", hair->str);
        g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){0});
        g_assert_cmpstr(picture->messages->str, ==, "");
        means[rays] = pail_picture_mean(picture, 0);
    }
    g_assert_cmpfloat(means[1], >, 0.01);
    g_assert_cmpfloat_with_epsilon(means[0] / means[1], 1, 0.05);
}

/* The pool of light under a lamp is far smaller than the floor. */
static void test_vast_polygon_in_a_tiny_picture(void)
{
    const char *const formats[] = {"64 64 1", "4 4 1", "8 8 1", "12 12 1", "64 64 1 ShadingRate 36"};
    double expected = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        g_autofree char *rib = g_strdup_printf(
            "Format %s Display \"out.tif\" \"file\" \"rgba\" ShadingInterpolation \"smooth\"\n"
            "Projection \"perspective\" \"fov\" 40 Translate 0 0 5 WorldBegin\n"
            "LightSource \"pointlight\" 1 \"from\" [0 0 -1] Surface \"matte\"\n"
            "Polygon \"P\" [-1e3 -1e3 0 1e3 -1e3 0 1e3 1e3 0 -1e3 1e3 0] WorldEnd\n",
            formats[i]);
        g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){0});
        if (i == 0)
            expected = pail_picture_mean(picture, 0);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0) / expected, 1, 0.12);
    }
}

/* Threads prepare its faces in ranges, up to the first that must be cut: a quadrilateral with a corner twice.
 */
static void test_large_mesh_has_every_face_once(void)
{
    enum { CELLS = 320, ROW = CELLS + 1, PENTAGON = 70000 };
    g_autoptr(GString) counts = g_string_new("Opacity [0.5 0.5 0.5] PointsPolygons [");
    g_autoptr(GString) rest = g_string_new("] [");
    for (int cell = 0; cell < CELLS * CELLS; cell++) {
        int a = cell + cell / CELLS, b = a + 1, d = a + ROW, c = d + 1;
        bool is_halved = cell % 2 == 1;
        g_string_append(counts, cell == PENTAGON ? "5 " : is_halved ? "3 3 " : "4 ");
        g_string_append_printf(rest, "%d %d %d ", a, b, c);
        if (is_halved)
            g_string_append_printf(rest, "%d ", a);
        if (is_halved || cell == PENTAGON)
            g_string_append_printf(rest, "%d ", c);
        g_string_append_printf(rest, "%d ", d);
    }
    g_string_append(rest, "] \"P\" [");
    for (int i = 0; i < ROW * ROW; i++)
        g_string_append_printf(rest, "%de-3 %de-3 0 ", 7 * (i % ROW) - 1120, 7 * (i / ROW) - 1120);
    g_autofree char *world = g_strconcat(counts->str, rest->str, "]", NULL);
    g_autoptr(PailPicture) picture = render(world, pail_picture_render_text);
    for (int i = 0; i < SIDE * SIDE; i++)
        g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, i % SIDE, i / SIDE)[ALPHA], 0.5, 1e-4);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/meshes/displaced-mesh-has-no-cracks", test_displaced_mesh_has_no_cracks);
    g_test_add_func("/meshes/seams-are-hit-once", test_seams_are_hit_once);
    g_test_add_func("/meshes/displaced-blobby-has-no-cracks", test_displaced_blobby_has_no_cracks);
    g_test_add_func("/meshes/small-things-cover-their-area", test_small_things_cover_their_area);
    g_test_add_func("/meshes/area-and-calculated-normal", test_area_and_calculated_normal);
    g_test_add_func("/meshes/large-mesh-has-every-face-once", test_large_mesh_has_every_face_once);
    g_test_add_func("/meshes/mpoint", test_mpoint);
    g_test_add_func("/meshes/stable", test_stable);
    g_test_add_func("/meshes/deep-hair-is-as-bright-as-by-rays", test_deep_hair_is_as_bright_as_by_rays);
    g_test_add_func("/meshes/vast-polygon-in-a-tiny-picture", test_vast_polygon_in_a_tiny_picture);
    return g_test_run();
}
