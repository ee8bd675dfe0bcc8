/* Denoising, by Pail's guided filter and by Open Image Denoise where it is built. */
#include "harness.h"

#include <math.h>

#define GUIDED "Option \"render\" \"string denoiser\" \"guided\" "
#define DENOISE "Option \"render\" \"int denoise\" 1 "
#define RAYS "Hider \"raytrace\" "
#define VIEW(format)                                                                                         \
    "Display \"out.tif\" \"file\" \"rgba\" Format " format " 1 Projection \"perspective\" \"fov\" 40 "       \
    "Integrator \"path\" \"int bounces\" 2 \"int samples\" 4 "
/* A ball in the corner of a wall and a floor, under a white sky. The top of the picture is empty. */
#define WORLD                                                                                                \
    "WorldBegin LightSource \"dome\" 1 Surface \"matte\" Translate 0 0 6 "                                   \
    "Color [.8 .4 .2] Polygon \"P\" [-40 -1 1  40 -1 1  40 1.5 1  -40 1.5 1] "                               \
    "Color [.7 .7 .7] Polygon \"P\" [-40 -1 -9  40 -1 -9  40 -1 1  -40 -1 1] "                               \
    "Color [.2 .5 .9] Sphere 1 -1 1 360 WorldEnd"

/* `choice` is the requests that choose a denoiser, or none for the plugin. */
static bool skips(const char *choice)
{
    return !*choice && pail_skip_without(PAIL_PART_OIDN);
}

static int channel_named(const PailPicture *picture, const char *name)
{
    int channel = 0;
    while (g_strcmp0(picture->channel_names[channel], name) != 0)
        g_assert_cmpint(++channel, <, picture->channel_count);
    return channel;
}

/* Of three channels from `first` on, against the colour of `reference`. */
static double error_of(const PailPicture *picture, int first, const PailPicture *reference)
{
    const PailRect rect = picture->rect;
    double sum = 0;
    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++)
            for (int i = 0; i < 3; i++)
                sum +=
                    pow(pail_picture_at(picture, x, y)[first + i] - pail_picture_at(reference, x, y)[i], 2);
    return sqrt(sum / (3.0 * (rect.x1 - rect.x0) * (rect.y1 - rect.y0)));
}

static void test_removes_noise_and_keeps_light(const void *choice)
{
    if (skips(choice))
        return;
    g_autofree char *rib = g_strconcat(choice, RAYS VIEW("64 48") WORLD, NULL);
    g_autoptr(PailPicture) clean =
        pail_picture_render_text(rib, &(PailJob){.samples = 128, .unbiased = true});
    g_autoptr(PailPicture) noisy = pail_picture_render_text(rib, &(PailJob){.unbiased = true});
    g_autoptr(PailPicture) denoised =
        pail_picture_render_text(rib, &(PailJob){.unbiased = true, .denoise = true});
    g_assert_cmpstr(denoised->messages->str, ==, "");
    g_test_message("error %g of %g", error_of(denoised, 0, clean), error_of(noisy, 0, clean));
    g_assert_cmpfloat(error_of(denoised, 0, clean), <, 0.7 * error_of(noisy, 0, clean));
    g_assert_cmpfloat(error_of(denoised, channel_named(denoised, "noisy.r"), noisy), ==, 0);
    for (int channel = 0; channel < 3; channel++)
        g_assert_cmpfloat_with_epsilon(
            pail_picture_mean(denoised, channel) / pail_picture_mean(clean, channel), 1, 0.02);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(denoised, 3), pail_picture_mean(noisy, 3), 0.002);
    g_assert_cmpfloat(pail_picture_at(denoised, 32, 24)[3], ==, 1);
    for (int channel = 0; channel < 4; channel++)
        g_assert_cmpfloat(pail_picture_at(denoised, 32, 1)[channel], ==, 0);
}

/* Otherwise the noise would come back with whatever is put behind. */
static void test_blurred_alpha_is_denoised(void)
{
    if (skips(""))
        return;
    static const char rib[] =
        RAYS VIEW("48 36") "DepthOfField 1 1 2 Imager \"background\" "
                           "WorldBegin Surface \"constant\" Color [.2 .2 .2] Disk 6 1 360 WorldEnd";
    g_autoptr(PailPicture) clean =
        pail_picture_render_text(rib, &(PailJob){.samples = 256, .unbiased = true});
    g_autoptr(PailPicture) denoised = pail_picture_render_text(rib, &(PailJob){.denoise = true});
    g_test_message("error %g of %g", error_of(denoised, 0, clean),
                   error_of(denoised, channel_named(denoised, "noisy.r"), clean));
    g_assert_cmpfloat(error_of(denoised, 0, clean), <,
                      0.7 * error_of(denoised, channel_named(denoised, "noisy.r"), clean));
}

/* Wide and tall enough that the crop's margin is not the whole picture. */
static void test_guided_is_stable(const void *hider)
{
    g_autofree char *rib = g_strconcat(hider, GUIDED DENOISE VIEW("240 12") WORLD, NULL);
    pail_picture_free(pail_assert_text_is_stable(rib, NULL));
}

static void test_part_has_the_bits_of_the_whole(const void *choice)
{
    if (skips(choice))
        return;
    static const char *const views[] = {VIEW("280 16"), VIEW("16 280")};
    static const PailArea crops[] = {{0.4f, 0, 0.571f, 1}, {0, 0.4f, 1, 0.571f}};
    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        g_autofree char *rib =
            g_strconcat(choice, RAYS DENOISE "ScreenWindow -1 1 -1 .3 ", views[i], WORLD, NULL);
        g_autoptr(PailPicture) whole = pail_picture_render_text(rib, &(PailJob){.threads = 1, .samples = 1});
        g_autoptr(PailPicture) part = pail_picture_render_text(
            rib,
            &(PailJob){
                .threads = 3, .samples = 1, .bucket_size = 7, .crop = crops[i], .memory_budget = 1 << 20});
        g_assert_cmpint(MAX(part->rect.x0, part->rect.y0), ==, 112);
        g_assert_cmpint(MIN(part->rect.x1 - part->rect.x0, part->rect.y1 - part->rect.y0), ==, 16);
        pail_assert_same_bits(whole, part, "a crop");
    }
}

static void test_farm_tiles_stitch_to_the_same_file(const void *choice)
{
    if (skips(choice))
        return;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *rib = g_strconcat(choice, RAYS VIEW("260 8") WORLD, NULL);
    pail_scratch_write(folder, "scene.rib", rib);
    g_autoptr(PailOutcome) one =
        pail_run(folder, "pail", "--denoise", "--depth=float", "-o", "one.tif", "scene.rib");
    g_autoptr(PailOutcome) farm = pail_run(folder, "pail-farm", "--local", "--tiles=2x1", "--denoise",
                                           "--depth=float", "-o", "farm.tif", "scene.rib");
    g_assert_cmpint(one->status, ==, 0);
    g_assert_cmpint(farm->status, ==, 0);
    g_autoptr(GBytes) whole = pail_scratch_read(folder, "one.tif");
    g_autoptr(GBytes) stitched = pail_scratch_read(folder, "farm.tif");
    g_assert_true(g_bytes_equal(whole, stitched));
}

/* The noisy layer is linear, and has had the imager. */
static void test_exposure_and_imager_come_after(void)
{
#define EXPOSED "Exposure 2 2 Imager \"background\" \"background\" [0 .5 0] "
    g_autoptr(PailPicture) plain = pail_picture_render_text(GUIDED DENOISE RAYS VIEW("16 12") WORLD, NULL);
    g_autoptr(PailPicture) exposed =
        pail_picture_render_text(GUIDED DENOISE EXPOSED RAYS VIEW("16 12") WORLD, NULL);
    const int noisy = channel_named(plain, "noisy.r");
    const float *before = pail_picture_at(plain, 8, 6), *after = pail_picture_at(exposed, 8, 6);
    g_assert_cmpfloat_with_epsilon(after[0], sqrtf(2 * before[0]), 1e-6);
    g_assert_cmpfloat_with_epsilon(after[noisy], 2 * before[noisy], 1e-6);
    g_assert_cmpfloat(pail_picture_at(plain, 8, 0)[3], ==, 0);
    g_assert_cmpfloat(pail_picture_at(exposed, 8, 0)[1], ==, 0.5);
    g_assert_cmpfloat(pail_picture_at(exposed, 8, 0)[noisy + 1], ==, 0.25);
}

static void test_displays_keep_their_channels(void)
{
#define MORE "Display \"+more.tif\" \"file\" \"noisy,samplecount\" Display \"+p.tif\" \"file\" \"position\" "
    g_autoptr(PailPicture) plain = pail_picture_render_text(GUIDED RAYS VIEW("16 12") MORE WORLD, NULL);
    g_autoptr(PailPicture) denoised =
        pail_picture_render_text(GUIDED DENOISE RAYS VIEW("16 12") MORE WORLD, NULL);
    for (const char *const *name = (const char *const[]){"more.tif", "p.tif", NULL}; *name; name++) {
        g_autoptr(PailPicture) wanted = pail_picture_read(plain->folder, *name);
        g_autoptr(PailPicture) found = pail_picture_read(denoised->folder, *name);
        pail_assert_same_bits(wanted, found, *name);
    }
    g_autoptr(PailPicture) more = pail_picture_read(denoised->folder, "more.tif");
    g_assert_cmpfloat(error_of(more, 0, plain), ==, 0);
    g_assert_cmpfloat(pail_picture_mean(more, 3), ==, 4);
}

static void test_exr_has_the_noisy_layer(void)
{
    if (pail_skip_without(PAIL_PART_EXR))
        return;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib", GUIDED RAYS VIEW("16 12") WORLD);
    pail_outcome_free(pail_run(folder, "pail", "--denoise", "-o", "out.exr", "scene.rib"));
    g_autoptr(GBytes) file = pail_scratch_read(folder, "out.exr");
    g_assert_nonnull(
        memmem(g_bytes_get_data(file, NULL), g_bytes_get_size(file), "noisy.G", strlen("noisy.G")));
}

static void test_edits(const void *hider)
{
    g_autofree char *rib = g_strconcat(hider, GUIDED VIEW("24 18") WORLD, NULL);
    g_autofree char *brighter = g_strconcat(hider, GUIDED DENOISE VIEW("24 18") WORLD, NULL);
    g_autoptr(GString) text = g_string_new(brighter);
    g_string_replace(text, "\"dome\" 1", "\"dome\" 1 \"intensity\" 2", 1);
    g_autoptr(PailPicture) fresh = pail_picture_render_text(text->str, NULL);
    g_autoptr(PailPicture) edited = pail_picture_render_edited(
        rib,
        "EditBegin \"options\" " DENOISE "EditEnd EditBegin \"light\" EditLight 1 \"intensity\" 2 EditEnd",
        NULL);
    g_assert_cmpint(edited->channel_count, ==, fresh->channel_count);
    pail_assert_same_bits(fresh, edited, "denoising by an edit");
}

static void test_drafts_are_filtered(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.rib", RAYS DENOISE VIEW("48 36") WORLD);
    g_autoptr(PailPicture) clean =
        pail_picture_render_text(RAYS VIEW("48 36") WORLD, &(PailJob){.samples = 128, .unbiased = true});
    g_autoptr(PailTestSession) session = pail_test_session_new(&(PailJob){
        .files = (const char *const[]){"scene.rib", NULL}, .directory = folder, .interactive = true});
    g_assert_true(pail_render_run(session->render));
    g_assert_true(pail_render_edit(session->render, "drag",
                                   "EditBegin \"light\" EditLight 1 \"intensity\" 1 EditEnd", true));
    const PailPicture *draft = session->picture;
    g_assert_cmpfloat(error_of(draft, 0, clean), <,
                      0.7 * error_of(draft, channel_named(draft, "noisy.r"), clean));
}

/* A plugin that cannot be loaded comes first on the path. */
static void test_guided_filter_stands_in(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "pail-denoiser-oidn.so", "not a library");
    pail_scratch_write(folder, "usual.rib", RAYS VIEW("16 12") WORLD);
    pail_scratch_write(folder, "guided.rib", GUIDED RAYS VIEW("16 12") WORLD);
    g_autofree char *path = g_strconcat("PAIL_PLUGIN_PATH=", folder, NULL);
    g_autoptr(PailOutcome) usual =
        pail_run(folder, path, "pail", "--denoise", "-o", "usual.tif", "usual.rib");
    g_autoptr(PailOutcome) guided =
        pail_run(folder, path, "pail", "--denoise", "-o", "guided.tif", "guided.rib");
    g_assert_cmpint(usual->status, ==, 0);
    pail_assert_contains(usual->errors, "note: Pail's guided filter stands in for Open Image Denoise");
    g_assert_cmpstr(guided->errors, ==, "");
    g_autoptr(PailPicture) found = pail_picture_read(folder, "usual.tif");
    g_autoptr(PailPicture) wanted = pail_picture_read(folder, "guided.tif");
    pail_assert_same_bits(wanted, found, "the stand-in");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/denoise/guided/quality", GUIDED, test_removes_noise_and_keeps_light);
    g_test_add_data_func("/denoise/oidn/quality", "", test_removes_noise_and_keeps_light);
    g_test_add_data_func("/denoise/guided/crop", GUIDED, test_part_has_the_bits_of_the_whole);
    g_test_add_data_func("/denoise/oidn/crop", "", test_part_has_the_bits_of_the_whole);
    g_test_add_data_func("/denoise/guided/farm", GUIDED, test_farm_tiles_stitch_to_the_same_file);
    g_test_add_data_func("/denoise/oidn/farm", "", test_farm_tiles_stitch_to_the_same_file);
    g_test_add_data_func("/denoise/stable/rays", RAYS, test_guided_is_stable);
    g_test_add_data_func("/denoise/stable/reyes", "", test_guided_is_stable);
    g_test_add_data_func("/denoise/edits/rays", RAYS, test_edits);
    g_test_add_data_func("/denoise/edits/reyes", "", test_edits);
    g_test_add_func("/denoise/exposure-and-imager", test_exposure_and_imager_come_after);
    g_test_add_func("/denoise/oidn/blurred-alpha", test_blurred_alpha_is_denoised);
    g_test_add_func("/denoise/displays", test_displays_keep_their_channels);
    g_test_add_func("/denoise/draft", test_drafts_are_filtered);
    g_test_add_func("/denoise/exr", test_exr_has_the_noisy_layer);
    g_test_add_func("/denoise/stand-in", test_guided_filter_stands_in);
    return g_test_run();
}
