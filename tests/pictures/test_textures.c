/* Colour and alpha of textures in whole renders, and the files of earlier releases. */
#include <png.h>

#include "harness.h"

enum { RED, GREEN, BLUE, ALPHA };

/* Two texels side by side. */
static void write_png(const PailScratch *folder, const char *name, const uint8_t rgba[8])
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    png_image image = {.version = PNG_IMAGE_VERSION, .width = 2, .height = 1, .format = PNG_FORMAT_RGBA};
    g_assert_true(png_image_write_to_file(&image, path, false, rgba, 0, NULL));
}

/* A card that fills the picture, with many repeats of its maps in each pixel. */
static char *card(const char *requests, const char *surface)
{
    return g_strdup_printf(
        "%s Display \"out.tif\" \"file\" \"rgba\" Format 24 24 1 Projection \"orthographic\"\n"
        "WorldBegin LightSource \"ambientlight\" 1 Surface %s\n"
        "Polygon \"P\" [-2 -2 5  2 -2 5  2 2 5  -2 2 5] \"st\" [0 999  999 999  999 0  0 0] WorldEnd",
        requests, surface);
}

static void assert_card(const PailScratch *folder, const char *requests, const char *surface,
                        const float expected[4])
{
    g_autofree char *rib = card(requests, surface);
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    for (int channel = RED; channel <= ALPHA; channel++)
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, channel), expected[channel], 0.003);
}

/* With an index of 1 there is no coat, so under ambient light the surface is its base colour. */
#define MATTE "\"principled\" \"ior\" 1 "
#define GLOWING "\"principled\" \"ior\" 1 \"basecolor\" [0 0 0] \"emission\" [1 1 1] "
#define MAKE(source, rest) "MakeTexture \"" source "\" \"a.tx\" \"periodic\" \"periodic\" \"box\" 1 1 " rest

static void test_srgb_before_filtering(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_png(folder, "a.png", (uint8_t[]){0, 128, 255, 255, 255, 128, 255, 255});
    const float light[] = {0.5f, 0.2159f, 1, 1}, stored[] = {0.5f, 0.502f, 1, 1};
    assert_card(folder, "", MATTE "\"colormap\" \"a.png\"", light);
    assert_card(folder, "", GLOWING "\"emissionmap\" \"a.png\"", light);
    assert_card(folder, "", MATTE "\"colormap\" \"a.png\" \"srgb\" 0", stored);
    assert_card(folder, MAKE("a.png", ""), MATTE "\"colormap\" \"a.tx\"", light);
    assert_card(folder, MAKE("a.png", "\"string colorspace\" \"srgb\""), MATTE "\"colormap\" \"a.tx\"",
                light);

    pail_scratch_write(folder, "raw.sl", "surface raw() { Oi = 1; Ci = color texture(\"a.tx\"); }");
    assert_card(folder, MAKE("a.png", ""), "\"raw\"", stored);
    assert_card(folder, MAKE("a.png", "\"colorspace\" \"srgb\""), "\"raw\"", light);
}

static void test_floats_are_linear(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x82");
    assert_card(folder, "", GLOWING "\"emissionmap\" \"a.hdr\"", (float[]){2, 1, 0.5f, 1});
}

/* Red beside a clear green. */
static void test_cut_out(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_png(folder, "a.png", (uint8_t[]){255, 0, 0, 255, 0, 255, 0, 0});
    const float half_red[] = {0.5f, 0, 0, 0.5f};
#define CUT_OUT(map) MATTE "\"colormap\" \"" map "\" \"opacitymap\" \"" map "\" \"opacitychannel\" 3"
    assert_card(folder, "", CUT_OUT("a.png"), half_red);
    assert_card(folder, MAKE("a.png", ""), CUT_OUT("a.tx"), half_red);
    assert_card(folder, MAKE("a.png", "\"alpha\" \"associated\""), CUT_OUT("a.tx"), half_red);
    assert_card(folder, "", MATTE "\"colormap\" \"a.png\"", (float[]){0.5f, 0.5f, 0, 1});

    g_autofree char *rib = card("", CUT_OUT("a.png"));
    pail_picture_free(pail_assert_text_is_stable(rib, &(PailJob){.directory = folder}));
}

static void test_alpha_or_grey(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_png(folder, "alpha.png", (uint8_t[]){0, 0, 0, 51, 0, 0, 0, 51});
    write_png(folder, "grey.png", (uint8_t[]){51, 51, 51, 255, 51, 51, 51, 255});
    const float fifth[] = {0.2f, 0.2f, 0.2f, 0.2f};
    assert_card(folder, "", MATTE "\"opacitymap\" \"alpha.png\" \"opacitychannel\" -1", fifth);
    assert_card(folder, "", MATTE "\"opacitymap\" \"grey.png\" \"opacitychannel\" -1", fifth);
    assert_card(folder, MAKE("grey.png", ""), MATTE "\"opacitymap\" \"a.tx\" \"opacitychannel\" -1", fifth);
}

static void test_unknown_color_space(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_png(folder, "a.png", (uint8_t[8]){0});
    pail_scratch_write(folder, "s.sl",
                       "surface s() { Ci = color texture(\"a.png\", \"colorspace\", \"aces\"); }");
    g_autofree char *rib = card("", "\"s\"");
    g_autoptr(PailPicture) picture = pail_picture_render_text(rib, &(PailJob){.directory = folder});
    pail_assert_contains(picture->messages->str, "warning: the colour space \"aces\"");
}

static void test_half_a_jpeg(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_copy_in(folder, "unit/texture/data");
    g_autoptr(GBytes) whole = pail_scratch_read(folder, "turned.jpg");
    g_autofree char *path = g_build_filename(folder, "cut.jpg", NULL);
    g_assert_true(
        g_file_set_contents(path, g_bytes_get_data(whole, NULL), (gssize)g_bytes_get_size(whole) - 4, NULL));
    g_autofree char *rib = card("", MATTE "\"colormap\" \"cut.jpg\"");
    pail_scratch_write(folder, "a.rib", rib);
    const char *const commands[][5] = {{"pail", "a.rib"},
                                       {"pail-texture", "texture", "cut.jpg", "a.tx"},
                                       {"pail-farm", "--local=2", "a.rib"}};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(PailOutcome) outcome = pail_run_words(folder, commands[i]);
        pail_assert_contains(outcome->errors, "cut.jpg\": the jpeg file is damaged or cut short");
        g_assert_cmpint(outcome->status, ==, 1);
    }
}

static void test_released_alpha(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_copy_in(folder, "released/7897434");
    /* Made from a PNG: 0.8 grey under an alpha of a third, which that release tagged as associated. */
    const float light = 0.6038f / 3;
    assert_card(folder, "", CUT_OUT("straight-alpha.tx"), (float[]){light, light, light, 1 / 3.0f});
}

/* A black and a white texel, looked up at one place, which `mapping` or a second set of coordinates gives. */
static void assert_grey_at(const PailScratch *folder, const char *mapping, float expected)
{
    g_autofree char *surface =
        g_strconcat("\"principled\" \"unlit\" 1 \"colormap\" \"a.png\" ", mapping, NULL);
    assert_card(folder, "", surface, (float[]){expected, expected, expected, 1});
}

#define AT(s, t) "\"colortransform\" [0 0 " #s " 0 0 " #t "] "
#define SAMPLER(s, t, filter) "\"colorsampler\" [\"" s "\" \"" t "\" \"" filter "\"]"

static void test_samplers(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_png(folder, "a.png", (uint8_t[]){0, 0, 0, 255, 255, 255, 255, 255});
    assert_grey_at(folder, AT(1.375, 0.5), 0.25f);
    assert_grey_at(folder, AT(1.375, 0.5) SAMPLER("clamp", "", ""), 1);
    assert_grey_at(folder, AT(1.375, 0.5) SAMPLER("mirror", "", ""), 0.75f);
    assert_grey_at(folder, AT(0.75, 2.5) SAMPLER("", "black", ""), 0);
    assert_grey_at(folder, AT(0.45, 0.5) SAMPLER("", "", "nearest"), 0);
    assert_grey_at(folder, AT(0.55, 0.5) SAMPLER("", "", "nearest"), 1);
    assert_grey_at(folder, SAMPLER("", "", "nearest"), 0.5f);
    assert_grey_at(folder, "\"coloruv\" 2 \"st2\" [0.625 0.5]", 0.75f);
}

static void test_opacity_cutoff(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_png(folder, "a.png", (uint8_t[]){255, 255, 255, 153, 255, 255, 255, 153});
#define MASKED MATTE "\"opacitymap\" \"a.png\" \"opacitychannel\" 3 \"opacitycutoff\" 0.5 "
    assert_card(folder, "", MASKED, (float[]){1, 1, 1, 1});
    assert_card(folder, "", MASKED "\"opacity\" 0.8", (float[]){0, 0, 0, 0});
}

static void test_occlusion_map(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_png(folder, "a.png", (uint8_t[]){51, 0, 0, 255, 51, 0, 0, 255});
    assert_card(folder, "", MATTE "\"occlusionmap\" \"a.png\" \"occlusionstrength\" 0.5",
                (float[]){0.6f, 0.6f, 0.6f, 1});
}

static void test_settings_vary_within_a_grid(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_png(folder, "a.png", (const uint8_t[]){255, 0, 255, 255, 255, 0, 255, 255});
    write_png(folder, "b.png", (const uint8_t[]){0, 255, 0, 255, 0, 255, 0, 255});
    pail_scratch_write(
        folder, "halves.sl",
        "surface halves() { float x = step(0.5, s); string name = x > 0 ? \"a.png\" : \"b.png\";"
        " Oi = 1; Ci = color(float texture(name) - x, float texture(\"b.png\"[x]) - x,"
        " float texture(\"b.png\"[7], s, t, \"fill\", x) - x); Ci = Ci * Ci; }");
    g_autoptr(PailPicture) picture =
        pail_picture_render_text("Format 8 8 1 WorldBegin Surface \"halves\" Patch \"bilinear\" \"P\" [-1 -1 "
                                 "1 1 -1 1 -1 1 1 1 1 1] WorldEnd",
                                 &(PailJob){.directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_mean(picture, 3), >, 0.5);
    for (int channel = 0; channel < 3; channel++)
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, channel), 0, 1e-6);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/textures/srgb-before-filtering", test_srgb_before_filtering);
    g_test_add_func("/textures/floats-are-linear", test_floats_are_linear);
    g_test_add_func("/textures/cut-out", test_cut_out);
    g_test_add_func("/textures/alpha-or-grey", test_alpha_or_grey);
    g_test_add_func("/textures/unknown-color-space", test_unknown_color_space);
    g_test_add_func("/textures/half-a-jpeg", test_half_a_jpeg);
    g_test_add_func("/textures/released-alpha", test_released_alpha);
    g_test_add_func("/textures/samplers", test_samplers);
    g_test_add_func("/textures/opacity-cutoff", test_opacity_cutoff);
    g_test_add_func("/textures/occlusion-map", test_occlusion_map);
    g_test_add_func("/textures/settings-vary-within-a-grid", test_settings_vary_within_a_grid);
    return g_test_run();
}
