/* Adaptive sampling, and the setting that turns it off with all else that is approximate. */
#include "harness.h"

#include <math.h>

#define VIEW(integrator)                                                                                     \
    "Display \"out.tif\" \"file\" \"rgbaz\" Display \"+count.tif\" \"file\" \"samplecount\" Format 44 28 1 " \
    "Hider \"raytrace\" Integrator \"path\" \"int bounces\" 1 \"float noisethreshold\" .02 " integrator " "
#define WALL "Polygon \"P\" [-9 -9 4  9 -9 4  9 9 4  -9 9 4] "
/* The wall is evenly lit but for the right, where a ball casts a soft shadow. */
#define WORLD                                                                                                \
    "WorldBegin LightSource \"sun\" 1 \"from\" [0 0 -1] \"to\" [.1 0 0] \"angle\" .3 Surface "               \
    "\"matte\" " WALL "Translate .9 0 2.5 Sphere .3 -.3 .3 360 WorldEnd"

enum { COUNT = 5 };

static float count_at(const PailPicture *picture, int x, int y)
{
    return pail_picture_at(picture, x, y)[COUNT];
}

static void test_samples_go_where_the_noise_is(void)
{
    g_autoptr(PailPicture) picture = pail_picture_render_text(VIEW("") WORLD, NULL);
    g_autoptr(PailPicture) full = pail_picture_render_text(VIEW("\"float noisethreshold\" 0") WORLD, NULL);
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpstr(picture->channel_names[COUNT], ==, "samplecount");
    g_assert_cmpfloat(count_at(picture, 2, 14), ==, 16);
    g_assert_cmpfloat(count_at(picture, 40, 14), ==, 64);
    g_assert_cmpfloat(pail_picture_mean(full, COUNT), ==, 64);
    for (int y = 0; y < 28; y++)
        for (int x = 0; x < 44; x++)
            g_assert_cmpfloat_with_epsilon(pail_picture_at(picture, x, y)[0], pail_picture_at(full, x, y)[0],
                                           0.02);
}

static void test_settings(void)
{
    static const struct {
        const char *rib;
        PailJob job;
        float count;
    } cases[] = {
        {VIEW("\"int unbiased\" 1 \"float noisethreshold\" .5") WORLD, .count = 64},
        {VIEW("") WORLD, {.unbiased = true}, 64},
        {VIEW("") WORLD, {.has_noise_threshold = true}, 64},
        {VIEW("\"float noisethreshold\" 0") WORLD,
         {.has_noise_threshold = true, .noise_threshold = 0.03f},
         16},
        {VIEW("\"int minsamples\" 20") WORLD, .count = 32},
        {VIEW("\"int samples\" 12") WORLD, .count = 12},
        {VIEW("\"int samples\" 4096") WORLD, {.crop = {0, 0, 0.1f, 0.1f}}, 128},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailPicture) picture = pail_picture_render_text(cases[i].rib, &cases[i].job);
        g_assert_cmpfloat(count_at(picture, 1, 1), ==, cases[i].count);
    }
}

static void test_is_on_only_when_asked(void)
{
#define GLOW "WorldBegin Surface \"constant\" " WALL "WorldEnd"
#define PLAIN "Display \"out.tif\" \"file\" \"rgbaz,samplecount\" Format 8 8 1 Hider \"raytrace\" "
    g_autoptr(PailPicture) paths = pail_picture_render_text(PLAIN "Integrator \"path\" " GLOW, NULL);
    g_autoptr(PailPicture) asked =
        pail_picture_render_text(PLAIN "Integrator \"path\" \"noisethreshold\" .01 " GLOW, NULL);
    g_assert_cmpfloat(pail_picture_mean(paths, COUNT), ==, 64);
    g_assert_cmpfloat(pail_picture_mean(asked, COUNT), ==, 16);
}

static void test_stable(void)
{
    static const char rib[] = VIEW("\"int samples\" 40") "PixelFilter \"gaussian\" 4 2 " WORLD;
    g_autoptr(PailPicture) batch = pail_assert_text_is_stable(rib, NULL);
    g_assert_cmpfloat(count_at(batch, 2, 14), <, count_at(batch, 40, 14));
    g_autoptr(PailPicture) refined = pail_picture_render_text(rib, &(PailJob){.progressive = true});
    pail_assert_same_bits(batch, refined, "progressive rounds");
}

static void test_no_block_is_sampled_twice(void)
{
    double taken[2];
    for (int i = 0; i < 2; i++) {
        g_autoptr(PailPicture) picture =
            pail_picture_render_text(VIEW("") WORLD, &(PailJob){.bucket_size = i == 0 ? 64 : 5});
        taken[i] = pail_statistics_number(picture->statistics, "$.frames[0].samples_taken");
    }
    g_assert_cmpfloat(taken[0], >, 44 * 28 * 16);
    g_assert_cmpfloat(taken[1], ==, taken[0]);
}

static void test_farm_tiles_stitch_to_the_same_file(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib", VIEW("") WORLD);
    pail_outcome_free(
        pail_run(folder, "pail", "--noise-threshold=0.02", "--depth=float", "-o", "one.tif", "scene.rib"));
    pail_outcome_free(pail_run(folder, "pail-farm", "--local", "--tiles=3x2", "--noise-threshold=0.02",
                               "--depth=float", "-o", "farm.tif", "scene.rib"));
    g_autoptr(GBytes) whole = pail_scratch_read(folder, "one.tif");
    g_autoptr(GBytes) stitched = pail_scratch_read(folder, "farm.tif");
    g_assert_true(g_bytes_equal(whole, stitched));
}

/* A small light, far out of focus: one sample in a hundred finds it, so most pixels miss it at first. */
static void test_a_rare_light_keeps_its_brightness(const void *background)
{
    g_autofree char *rib = g_strconcat(
        VIEW("") "Projection \"perspective\" \"fov\" 40 DepthOfField 1 .5 1 WorldBegin Surface \"constant\" ",
        background, "Color [50 50 50] Disk 3 .05 360 WorldEnd", NULL);
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, NULL);
    g_autoptr(PailPicture) full = pail_picture_render_text(rib, &(PailJob){.unbiased = true});
    g_assert_cmpfloat(pail_picture_mean(full, 0), >, 0.05);
    g_test_message("%g of %g with %g samples", pail_picture_mean(picture, 0), pail_picture_mean(full, 0),
                   pail_picture_mean(picture, COUNT));
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0) / pail_picture_mean(full, 0), 1, 0.02);
}

static void test_inspection_has_each_pixels_own_samples(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib", VIEW("") WORLD);
    g_autoptr(PailTestSession) session = pail_test_session_new(&(PailJob){
        .files = (const char *const[]){"scene.rib", NULL}, .directory = folder, .interactive = true});
    g_assert_true(pail_render_run(session->render));
    g_assert_cmpint(pail_render_inspect(session->render, (PailRect){2, 14, 3, 15})->sample_count, ==, 16);
    g_assert_cmpint(pail_render_inspect(session->render, (PailRect){40, 14, 41, 15})->sample_count, ==, 64);
}

static void test_negative_threshold(void)
{
    g_autoptr(PailPicture) picture =
        pail_picture_render_text(VIEW("\"float noisethreshold\" -1") WORLD, NULL);
    pail_assert_contains(picture->messages->str, "\"noisethreshold\" must be 0 or more, not -1");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/adaptive/where-the-noise-is", test_samples_go_where_the_noise_is);
    g_test_add_func("/adaptive/settings", test_settings);
    g_test_add_func("/adaptive/default", test_is_on_only_when_asked);
    g_test_add_func("/adaptive/stable", test_stable);
    g_test_add_func("/adaptive/odd-buckets", test_no_block_is_sampled_twice);
    g_test_add_func("/adaptive/farm", test_farm_tiles_stitch_to_the_same_file);
    g_test_add_data_func("/adaptive/rare-light/in-the-dark", "", test_a_rare_light_keeps_its_brightness);
    g_test_add_data_func("/adaptive/rare-light/before-a-wall", "Color [.02 .02 .02] " WALL,
                         test_a_rare_light_keeps_its_brightness);
    g_test_add_func("/adaptive/inspection", test_inspection_has_each_pixels_own_samples);
    g_test_add_func("/adaptive/negative-threshold", test_negative_threshold);
    return g_test_run();
}
