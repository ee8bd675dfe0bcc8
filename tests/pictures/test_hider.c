/* Whole renders whose answers can be calculated. Unless a test says otherwise, x and y are pixels. */
#include "harness.h"

#include <complex.h>
#include <math.h>

#define FLAT_CAMERA "Format 64 64 1 Projection \"orthographic\" ScreenWindow 0 64 64 0 Clipping 1 100 "
#define BOX_FILTER "PixelSamples 8 8 PixelFilter \"box\" 1 1 "
#define DISPLAY "Display \"out.tif\" \"file\" \"rgba\" "
#define WORLD "WorldBegin Surface \"constant\" "
#define SHEET(z) "Patch \"bilinear\" \"P\" [-9 -9 " #z " 80 -9 " #z " -9 80 " #z " 80 80 " #z "] "

static double counter(const PailPicture *picture, const char *name)
{
    g_autofree char *path = g_strconcat("$.frames[0].", name, NULL);
    return pail_statistics_number(picture->statistics, path);
}

static void assert_everywhere(const PailPicture *picture, int channel, float value)
{
    for (int y = picture->rect.y0; y < picture->rect.y1; y++)
        for (int x = picture->rect.x0; x < picture->rect.x1; x++)
            g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, x, y)[channel], value, 1e-5);
}

static void test_each_sample_once(void)
{
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        DISPLAY "Format 320 240 1 PixelSamples 2 2 PixelFilter \"gaussian\" 2 2 " WORLD
                "Translate 0 0 3 Sphere 1 -1 1 360 WorldEnd",
        &(PailJob){.bucket_size = 8});
    g_assert_cmpfloat(counter(picture, "samples_taken"), ==, 642 * 482);
    g_assert_cmpfloat(counter(picture, "samples_if_widened"), ==, 388800);
    g_assert_cmpfloat(counter(picture, "peak_strip_bytes"), >, 0);
    g_assert_cmpfloat(counter(picture, "strips_left"), ==, 0);
}

static void test_filter_wider_than_a_bucket(void)
{
    const char *rib = DISPLAY FLAT_CAMERA "PixelSamples 3 2 PixelFilter \"sinc\" 9 7 " WORLD
                                          "Translate 30 30 40 Sphere 20 -20 20 360 WorldEnd";
    g_autoptr(PailPicture) whole = pail_assert_text_is_stable(rib, NULL);
    g_autoptr(PailPicture) tiny =
        pail_picture_render_text(rib, &(PailJob){.bucket_size = 2, .bucket_order = PAIL_ORDER_SPIRAL});
    pail_assert_same_bits(whole, tiny, "buckets of 2");
    g_assert_cmpfloat(counter(tiny, "strips_left"), ==, 0);
}

/* With no jitter the samples lie right on the micropolygons' edges. */
static void test_transparent_layers(void)
{
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        DISPLAY FLAT_CAMERA "Hider \"hidden\" \"jitter\" [0] PixelSamples 1 1 " WORLD
                            "Color [0 1 0] Opacity [0.5 0.5 0.5] " SHEET(
                                9) "Color [1 1 1] Opacity [0.5 0.25 0] " SHEET(5) "WorldEnd",
        NULL);
    assert_everywhere(picture, 0, 0.5f);
    assert_everywhere(picture, 1, 0.25f + 0.75f * 0.5f);
    assert_everywhere(picture, 2, 0);
    assert_everywhere(picture, 3, (0.75f + 0.625f + 0.5f) / 3);
}

/* The view is so few micropolygons across that an edge which passes it looks short, however long it is. */
static void test_vast_sheets_are_hit_once(void)
{
    static const char *const cameras[] = {"Projection \"orthographic\"", "Projection \"perspective\""};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 24; i++) {
        double window = pow(10, -2 - i % 3), x = g_rand_double_range(random, -0.3, 0.3);
        g_autofree char *rib = g_strdup_printf(
            DISPLAY "Format 8 4 1 PixelSamples 4 4 PixelFilter \"box\" 1 1 %s ScreenWindow %g %g %g %g " WORLD
                    "Opacity [0.5 0.5 0.5] Rotate %d 0 0 1 Translate %g 0 0 "
                    "Polygon \"P\" [-0.5 -1.5 1 0.5 -1.5 1 0.5 0.5 1 -0.5 0.5 1] WorldEnd",
            cameras[i % 2], -window, window, -window, window, i / 6 * 25, i % 12 < 6 ? 0 : x);
        g_autoptr(PailPicture) picture = pail_picture_render_text(rib, NULL);
        assert_everywhere(picture, 3, 0.5f);
    }
}

/* Layers of half opacity, red and green in turn. Pairs of them coincide, and a blue wall stands behind. */
static char *many_layers(const char *mode)
{
    GString *rib = g_string_new(NULL);
    g_string_printf(rib,
                    "Display \"out.tif\" \"file\" \"%s\" " FLAT_CAMERA WORLD
                    "Color [0 0 9] " SHEET(90) "Opacity [.5 .5 .5] ",
                    mode);
    for (int layer = 0; layer < 140; layer++)
        g_string_append_printf(rib,
                               "Color [%d %d 0] TransformBegin Translate 0 0 %d " SHEET(2) "TransformEnd ",
                               1 - layer % 2, layer % 2, layer / 2);
    return g_string_free(g_string_append(rib, "WorldEnd"), false);
}

static void test_many_layers_hide(void)
{
    g_autofree char *rib = many_layers("rgba"), *with_depth = many_layers("rgbaz");
    g_autoptr(PailPicture) veiled = pail_assert_text_is_stable(rib, NULL);
    g_autoptr(PailPicture) whole = pail_picture_render_text(with_depth, NULL);
    assert_everywhere(veiled, 0, 2.0f / 3);
    assert_everywhere(veiled, 1, 1.0f / 3);
    assert_everywhere(veiled, 2, 0);
    assert_everywhere(whole, 4, 90);
    g_assert_cmpmem(pail_picture_at(veiled, 9, 9), 4 * sizeof(float), pail_picture_at(whole, 9, 9),
                    4 * sizeof(float));
    g_assert_cmpfloat(counter(veiled, "points_shaded"), <, counter(whole, "points_shaded") / 5);
}

static void test_half_transparent_matte(void)
{
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        DISPLAY FLAT_CAMERA WORLD SHEET(9) "Matte 1 Opacity [0.25 0.25 0.25] " SHEET(5) "WorldEnd", NULL);
    assert_everywhere(picture, 0, 0.75f);
    assert_everywhere(picture, 3, 0.75f);
}

static void test_first_of_coincident_surfaces_wins(void)
{
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        DISPLAY FLAT_CAMERA WORLD "Color [1 0 0] " SHEET(8) "Color [0 1 0] " SHEET(8) "WorldEnd", NULL);
    assert_everywhere(picture, 0, 1);
}

static void test_hidden_surfaces_cost_nothing(void)
{
    const PailJob one_thread = {.threads = 1};
    g_autoptr(PailPicture) alone =
        pail_picture_render_text(DISPLAY FLAT_CAMERA WORLD SHEET(5) "WorldEnd", &one_thread);
    g_autoptr(PailPicture) crowded = pail_picture_render_text(
        DISPLAY FLAT_CAMERA WORLD SHEET(20) SHEET(10) SHEET(5) "WorldEnd", &one_thread);
    g_assert_cmpfloat(counter(crowded, "grids_diced"), ==, counter(alone, "grids_diced"));
    g_assert_cmpfloat(counter(crowded, "points_shaded"), ==, counter(alone, "points_shaded"));
    g_assert_cmpfloat(counter(crowded, "pieces_culled"), >, 0);
}

static void check_depth(const char *filter, float depth)
{
    g_autofree char *rib = g_strdup_printf(
        "Display \"out.tif\" \"file\" \"rgbaz\" Hider \"hidden\" \"depthfilter\" \"%s\" " FLAT_CAMERA WORLD
            SHEET(30) SHEET(6) SHEET(10) "Opacity [0.5 0.5 0.5] " SHEET(2) "WorldEnd",
        filter);
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, NULL);
    assert_everywhere(picture, 3, 1);
    assert_everywhere(picture, 4, depth);
}

static void test_depth(void)
{
    check_depth("min", 6);
    check_depth("midpoint", 8);
}

static void test_exposure_leaves_alpha(void)
{
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        DISPLAY FLAT_CAMERA "Exposure 2 2 " WORLD
                            "Color [0.25 0.25 0.25] Opacity [0.5 0.5 0.5] " SHEET(5) "WorldEnd",
        NULL);
    assert_everywhere(picture, 0, 0.5f);
    assert_everywhere(picture, 3, 0.5f);
}

static void test_shader_outputs(void)
{
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        DISPLAY
        "Display \"+p.tif\" \"file\" \"point P\" Display \"+c.tif\" \"file\" \"color Cs\" " FLAT_CAMERA
            BOX_FILTER WORLD "ShadingInterpolation \"smooth\" Color [1 0 0] " SHEET(
                9) "Color [0 0 1] Opacity [0.25 0.25 0.25] " SHEET(5) "WorldEnd",
        NULL);
    g_assert_cmpint(picture->channel_count, ==, 10);
    g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, 20, 41)[4], 20.5, 0.02);
    g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, 20, 41)[5], 41.5, 0.02);
    assert_everywhere(picture, 6, 5);
    assert_everywhere(picture, 7, 0.75f);
    assert_everywhere(picture, 9, 1);
}

static int distinct_along_row(const char *interpolation)
{
    g_autofree char *rib = g_strdup_printf(
        DISPLAY FLAT_CAMERA
        "PixelSamples 1 1 PixelFilter \"box\" 1 1 " WORLD
        "ShadingRate 64 ShadingInterpolation \"%s\" " SHEET(5) "\"Cs\" [0 0 0 1 1 1 0 0 0 1 1 1] WorldEnd",
        interpolation);
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, NULL);
    int count = 1;
    for (int x = 1; x < 64; x++)
        count += pail_picture_at(picture, x, 30)[0] != pail_picture_at(picture, x - 1, 30)[0];
    return count;
}

static void test_interpolation(void)
{
    g_assert_cmpint(distinct_along_row("smooth"), ==, 64);
    g_assert_cmpint(distinct_along_row("constant"), <, 16);
}

static double column_mean(const PailPicture *picture, int x)
{
    double sum = 0;
    for (int y = 0; y < 64; y++)
        sum += pail_picture_at(picture, x, y)[3];
    return sum / 64;
}

/* An edge that sweeps a distance leaves a ramp across it, whichever way the samples are found. */
static void test_motion_ramp(void)
{
    for (int distance = 1; distance <= 32; distance *= 32) {
        g_autofree char *rib = g_strdup_printf(
            DISPLAY FLAT_CAMERA BOX_FILTER
            "Shutter 0 1 " WORLD
            "MotionBegin [0 1] Translate -64 0 0 Translate %d 0 0 MotionEnd " SHEET(5) "WorldEnd",
            distance - 64);
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, NULL);
        for (int x = 14; x < 52; x++)
            g_assert_cmpfloat_with_epsilon(column_mean(picture, x),
                                           CLAMP(1 - (x + 0.5 - 16) / distance, 0, 1), 0.02);
    }
}

/* A disc that grows evenly from nothing covers a third of its last area. */
static void test_growth_from_a_point(void)
{
    static const char *const growths[] = {"Disk 0 0 360 Disk 0 30 360 MotionEnd",
                                          "Scale 0 0 0 Scale 30 30 30 MotionEnd Sphere 1 -1 1 360",
                                          "Scale 1 1 1 Scale 3000 3000 3000 MotionEnd Disk 0 0.01 360"};
    for (size_t i = 0; i < G_N_ELEMENTS(growths); i++) {
        g_autofree char *rib =
            g_strdup_printf(DISPLAY FLAT_CAMERA "PixelSamples 4 4 Shutter 0 1 " WORLD
                                                "Translate 32 32 50 MotionBegin [0 1] %s WorldEnd",
                            growths[i]);
        g_autoptr(PailPicture) picture = pail_assert_text_is_stable(rib, NULL);
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 3) * 64 * 64, G_PI * 30 * 30 / 3, 15);
    }
}

/* At depth 5, with the focus at 10 and 32 pixels to a unit of slope, a lens of radius 2.5 blurs by 8 pixels.
 * Across an edge, coverage is then the area of a disk's segment. */
static void test_defocused_edge(void)
{
    g_autoptr(PailPicture) picture = pail_assert_text_is_stable(
        DISPLAY BOX_FILTER "Format 64 64 1 Projection \"perspective\" \"fov\" 90 DepthOfField 1 5 10 " WORLD
                           "Patch \"bilinear\" \"P\" [-9 -9 5 0 -9 5 -9 9 5 0 9 5] WorldEnd",
        NULL);
    for (int x = 20; x < 44; x++) {
        double offset = CLAMP((x + 0.5 - 32) / 8, -1, 1);
        g_assert_cmpfloat_with_epsilon(column_mean(picture, x),
                                       (acos(offset) - offset * sqrt(1 - offset * offset)) / G_PI, 0.015);
    }
}

/* Fine stripes sweep a third of the time over every sample, so the picture is pure sampling noise. A pattern
 * that repeated every block or bucket would put all its power in a few harmonics. */
static void test_noise_has_no_period(void)
{
    enum { SIDE = 64 };
    g_autoptr(GString) rib =
        g_string_new(DISPLAY FLAT_CAMERA "PixelSamples 2 2 PixelFilter \"box\" 1 1 Shutter 0 1 " WORLD
                                         "MotionBegin [0 1] Translate 0 0 0 Translate 21 0 0 MotionEnd ");
    for (int x = -24; x < SIDE; x += 3)
        g_string_append_printf(rib, "Polygon \"P\" [%d -1 5 %d -1 5 %d 65 5 %d 65 5] ", x, x + 1, x + 1, x);
    g_string_append(rib, "WorldEnd");
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib->str, &(PailJob){.bucket_size = 16});
    double mean = pail_picture_mean(picture, 3);
    g_assert_cmpfloat_with_epsilon(mean, 1.0 / 3, 0.02);

    double total = 0;
    double peak = 0;
    for (int v = 0; v < SIDE; v++) {
        double complex columns[SIDE] = {0};
        for (int i = 0; i < SIDE * SIDE; i++) {
            int y = i / SIDE;
            columns[i % SIDE] +=
                (pail_picture_at(picture, i % SIDE, y)[3] - mean) * cexp(-2 * I * G_PI * v * y / SIDE);
        }
        for (int u = 0; u < SIDE; u++) {
            double complex sum = 0;
            for (int x = 0; x < SIDE; x++)
                sum += columns[x] * cexp(-2 * I * G_PI * u * x / SIDE);
            total += cabs(sum) * cabs(sum);
            peak = MAX(peak, cabs(sum) * cabs(sum));
        }
    }
    /* The largest of 2,048 independent powers is about 8 times their mean; a period of 16 gives over 50. */
    g_assert_cmpfloat(peak / (total / (SIDE * SIDE)), <, 16);
}

static PailPicture *render_swollen_ball(const char *bound)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "swell.sl", "displacement swell() { P += 10 * normalize(N); }");
    g_autofree char *rib =
        g_strdup_printf(DISPLAY FLAT_CAMERA WORLD
                        "%s Displacement \"swell\" Translate 32 32 50 Sphere 15 -15 15 360 WorldEnd",
                        bound);
    return pail_assert_text_is_stable(rib, &(PailJob){.directory = folder});
}

static void test_displacement_bounds(void)
{
    g_autoptr(PailPicture) right = render_swollen_ball("Attribute \"displacementbound\" \"sphere\" 10");
    g_assert_cmpstr(right->messages->str, ==, "");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(right, 3) * 64 * 64, G_PI * 25 * 25, 12);

    g_autoptr(PailPicture) undeclared = render_swollen_ball("");
    pail_assert_same_bits(right, undeclared, "no bound");
    pail_assert_contains(undeclared->messages->str, "moves points by 10 ");

    g_autoptr(PailPicture) small = render_swollen_ball("Attribute \"displacementbound\" \"sphere\" 1");
    pail_assert_contains(small->messages->str, "past its bound of 1,");
}

static void test_inspection(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib",
                       DISPLAY FLAT_CAMERA "PixelSamples 3 2 " WORLD
                                           "Attribute \"identifier\" \"name\" \"wall\" Color [1 0 0] " SHEET(
                                               9) "Attribute \"identifier\" \"name\" \"veil\" Color [0 1 0] "
                                                  "Opacity [0.25 0.25 0.25] " SHEET(5) "WorldEnd");
    g_autofree char *path = g_build_filename(folder, "scene.rib", NULL);
    g_autoptr(PailHost) host = pail_host_new();
    PailJob job = {.size = sizeof job, .files = (const char *const[]){path, NULL}, .interactive = true};
    g_autoptr(PailRender) render = pail_render_new(
        host, &job, &(PailRouting){.size = sizeof(PailRouting), .skip_displays = true}, NULL, NULL, NULL);
    g_assert_true(pail_render_run(render));

    const PailInspection *inspection = pail_render_inspect(render, (PailRect){10, 20, 14, 22});
    g_assert_cmpint(inspection->sample_count, ==, 4 * 2 * 3 * 2);
    g_assert_cmpint(inspection->cost_count, ==, 2);
    g_assert_cmpint(inspection->micropolygon_count, >=, 2 * 4 * 2);
    for (const PailSampleDetail *sample = inspection->samples;
         sample < inspection->samples + inspection->sample_count; sample++) {
        g_assert_true(sample->x > 10 && sample->x < 14 && sample->y > 20 && sample->y < 22);
        g_assert_cmpmem(sample->color, sizeof sample->color, ((float[]){0.75f, 0.25f, 0, 1}),
                        sizeof sample->color);
        g_assert_cmpint(sample->hit_count, ==, 2);
        g_assert_cmpstr(sample->hits[0].object, ==, "veil");
        g_assert_cmpfloat(sample->hits[0].opacity[1], ==, 0.25f);
        g_assert_cmpstr(sample->hits[1].shader, ==, "constant");
        g_assert_cmpfloat_with_epsilon(sample->hits[1].depth, 9, 1e-4);
    }
    g_assert_null(pail_render_inspect(render, (PailRect){64, 0, 70, 8}));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/hider/each-sample-once", test_each_sample_once);
    g_test_add_func("/hider/filter-wider-than-a-bucket", test_filter_wider_than_a_bucket);
    g_test_add_func("/hider/transparent-layers", test_transparent_layers);
    g_test_add_func("/hider/vast-sheets", test_vast_sheets_are_hit_once);
    g_test_add_func("/hider/many-layers", test_many_layers_hide);
    g_test_add_func("/hider/half-transparent-matte", test_half_transparent_matte);
    g_test_add_func("/hider/coincident-surfaces", test_first_of_coincident_surfaces_wins);
    g_test_add_func("/hider/hidden-surfaces", test_hidden_surfaces_cost_nothing);
    g_test_add_func("/hider/depth", test_depth);
    g_test_add_func("/hider/exposure", test_exposure_leaves_alpha);
    g_test_add_func("/hider/shader-outputs", test_shader_outputs);
    g_test_add_func("/hider/interpolation", test_interpolation);
    g_test_add_func("/hider/motion-ramp", test_motion_ramp);
    g_test_add_func("/hider/growth-from-a-point", test_growth_from_a_point);
    g_test_add_func("/hider/defocused-edge", test_defocused_edge);
    g_test_add_func("/hider/noise-has-no-period", test_noise_has_no_period);
    g_test_add_func("/hider/displacement-bounds", test_displacement_bounds);
    g_test_add_func("/hider/inspection", test_inspection);
    return g_test_run();
}
