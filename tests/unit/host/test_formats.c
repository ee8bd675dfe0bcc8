/* Quantising, and what the file drivers write. */
#include <lcms2.h>
#include <math.h>
#include <tiffio.h>

#include "harness.h"
#include "mock.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TIFF, TIFFClose)

static PailPicture *render(const char *scene, const char *option)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, scene, option);
    return pail_picture_read(folder, "out.tif");
}

static TIFF *open_tiff(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "out.tif", NULL);
    return TIFFOpen(path, "r");
}

/* `one` is 0 for floats. */
static void assert_levels(const PailPicture *picture, double one)
{
    for (int y = picture->rect.y0; y < picture->rect.y1; y++) {
        for (int x = picture->rect.x0; x < picture->rect.x1; x++) {
            for (int i = 0; i < picture->channel_count; i++) {
                double value = mock_pixel(x, y, i);
                double level = one ? floor(CLAMP(value, 0, 1) * one + 0.5) : value;
                g_assert_cmpfloat(pail_picture_at(picture, x, y)[i], ==, level);
            }
        }
    }
}

static void test_depths(void)
{
    static const char scene[] = "[frame]\nwidth=301\nheight=200\n[display]\n";
    g_autoptr(PailPicture) bytes = render(scene, NULL);
    g_assert_cmpint(bytes->rect.x1, ==, 301);
    g_assert_cmpint(bytes->rect.y1, ==, 200);
    g_assert_cmpint(bytes->channel_count, ==, 4);
    assert_levels(bytes, 255);
    g_autoptr(PailPicture) words = render(scene, "--depth=16");
    assert_levels(words, 65535);
    g_autoptr(PailPicture) floats = render(scene, "--depth=float");
    assert_levels(floats, 0);
}

static void test_depth_beside_color_makes_all_float(void)
{
    g_autoptr(PailPicture) picture = render("[display]\nmode=zargb\n", NULL);
    g_assert_cmpint(picture->channel_count, ==, 5);
    assert_levels(picture, 0);
}

static void test_dither(void)
{
    static const char scene[] = "[frame]\nwidth=200\nheight=200\n[display]\ndither=0.5\n";
    g_autoptr(PailPicture) picture = render(scene, NULL);
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 2), 100.25, 0.01);
    int both_raised = 0;
    for (int y = 0; y < 200; y++) {
        for (int x = 0; x < 200; x++) {
            const float *pixel = pail_picture_at(picture, x, y);
            g_assert_cmpfloat(pixel[1], ==, (7 * y + x * x) % 256);
            g_assert_true(pixel[2] == 100 || pixel[2] == 101);
            both_raised += pixel[2] == 101 && pixel[3] == 192;
        }
    }
    /* Each of the two channels is raised in a quarter of the pixels, independently. */
    g_assert_cmpfloat_with_epsilon(both_raised / 40000.0, 1 / 16.0, 0.005);

    g_autoptr(PailPicture) crop = render(scene, "--crop=0.125,0.5,0.375,1");
    g_assert_cmpmem(&crop->rect, sizeof(PailRect), (&(PailRect){25, 75, 100, 200}), sizeof(PailRect));
    pail_assert_same_bits(picture, crop, "a crop");
}

static void test_same_bytes_in_any_order(void)
{
    static const char scene[] = "[frame]\nwidth=300\nheight=400\n[display]\ndither=0.5\n";
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, scene, NULL);
    mock_render(folder, scene, "--bucket-order=hilbert", "--bucket-size=13", "--output=other.tif");
    mock_assert_same_file(folder, "out.tif", "other.tif");
}

static void test_tiff_tags(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[frame]\ngamma=2.2\n[display]\n", "--crop=0.5,1,0,1");
    g_autoptr(TIFF) tiff = open_tiff(folder);
    uint16_t compression = 0, extra_count = 0, *extras = NULL;
    uint32_t full_width = 0, profile_size = 0;
    void *profile_bytes = NULL;
    g_assert_true(TIFFGetField(tiff, TIFFTAG_COMPRESSION, &compression));
    g_assert_cmpint(compression, ==, COMPRESSION_ADOBE_DEFLATE);
    g_assert_true(TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras));
    g_assert_cmpint(extras[0], ==, EXTRASAMPLE_ASSOCALPHA);
    g_assert_true(TIFFGetField(tiff, TIFFTAG_PIXAR_IMAGEFULLWIDTH, &full_width));
    g_assert_cmpint(full_width, ==, MOCK_WIDTH);

    g_assert_true(TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &profile_size, &profile_bytes));
    cmsHPROFILE profile = cmsOpenProfileFromMem(profile_bytes, profile_size);
    float light = cmsEvalToneCurveFloat(cmsReadTag(profile, cmsSigGreenTRCTag), 0.5f);
    g_assert_cmpfloat_with_epsilon(light, pow(0.5, 2.2), 1e-3);
    cmsCloseProfile(profile);
}

static float light_at_half(const char *option)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[display]\n", option);
    g_autoptr(TIFF) tiff = open_tiff(folder);
    uint32_t size = 0;
    void *bytes = NULL;
    g_assert_true(TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &bytes));
    cmsHPROFILE profile = cmsOpenProfileFromMem(bytes, size);
    float light = cmsEvalToneCurveFloat(cmsReadTag(profile, cmsSigGreenTRCTag), 0.5f);
    cmsCloseProfile(profile);
    return light;
}

/* So programs that read profiles show what all others do. */
static void test_integers_without_gamma_are_srgb(void)
{
    g_assert_cmpfloat_with_epsilon(light_at_half("--depth=8"), 0.214, 1e-3);
    g_assert_cmpfloat_with_epsilon(light_at_half("--depth=float"), 0.5, 1e-3);
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[display]\n", "--output=out.png");
    g_autoptr(GBytes) png = pail_scratch_read(folder, "out.png");
    g_assert_null(memmem(g_bytes_get_data(png, NULL), g_bytes_get_size(png), "gAMA", 4));
}

static void test_png(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[display]\nmode=rgb\n", "--output=rgb.png");
    g_autoptr(PailPicture) opaque = pail_picture_read(folder, "rgb.png");
    g_assert_cmpint(opaque->channel_count, ==, 3);
    assert_levels(opaque, 255);

    mock_render(folder, "[display]\n", "--output=rgba.png", "--depth=16");
    g_autoptr(PailPicture) straight = pail_picture_read(folder, "rgba.png");
    g_assert_cmpfloat_with_epsilon(pail_picture_at(straight, 16, 3)[0], 0.375 / 0.75 * 65535, 1.01);
    g_assert_cmpfloat(pail_picture_at(straight, 16, 3)[3], ==, 49151);

    mock_render(folder, "[frame]\ngamma=2\n[display]\n", "--output=gamma.png", "--depth=16");
    g_autoptr(PailPicture) encoded = pail_picture_read(folder, "gamma.png");
    g_assert_cmpfloat_with_epsilon(pail_picture_at(encoded, 16, 3)[0], sqrt(0.375 * 0.375 / 0.75) * 65535,
                                   0.51);
    g_assert_cmpfloat(pail_picture_at(encoded, 16, 3)[3], ==, 49151);
}

static void test_zfile(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[display]\ntype=zfile\nname=out.z\nmode=rz\n", NULL);
    g_autoptr(GBytes) file = pail_scratch_read(folder, "out.z");
    g_assert_cmpuint(g_bytes_get_size(file), ==, sizeof(float) * (2 + 32 + MOCK_WIDTH * MOCK_HEIGHT));
    const float *words = g_bytes_get_data(file, NULL);
    g_assert_cmpmem(words, 4, &(uint32_t){0x2f0867ab}, 4);
    g_assert_cmpmem(words + 1, 4, ((uint16_t[]){MOCK_WIDTH, MOCK_HEIGHT}), 4);
    g_assert_cmpfloat(words[2 + 14], ==, 4);
    g_assert_cmpfloat(words[18 + 14], ==, 5);
    g_assert_cmpfloat(words[34 + 2 * MOCK_WIDTH + 3], ==, 213);
}

static void test_shadow(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[frame]\nwidth=70\nheight=130\n[display]\ntype=shadow\nmode=z\none=0\n", NULL);
    g_autoptr(TIFF) tiff = open_tiff(folder);
    const float *to_camera = NULL;
    g_assert_true(TIFFGetField(tiff, TIFFTAG_PIXAR_MATRIX_WORLDTOCAMERA, &to_camera));
    g_assert_cmpfloat(to_camera[14], ==, 5);
    float tile[64][64];
    g_assert_cmpint(TIFFTileSize(tiff), ==, sizeof tile);
    g_assert_cmpint(TIFFReadTile(tiff, tile, 64, 128, 0, 0), ==, sizeof tile);
    g_assert_cmpfloat(tile[1][5], ==, mock_pixel(69, 129, 4));
}

int main(int argc, char **argv)
{
    mock_test_init(&argc, &argv);
    g_test_add_func("/formats/depths", test_depths);
    g_test_add_func("/formats/depth-beside-color-makes-all-float", test_depth_beside_color_makes_all_float);
    g_test_add_func("/formats/dither", test_dither);
    g_test_add_func("/formats/same-bytes-in-any-order", test_same_bytes_in_any_order);
    g_test_add_func("/formats/tiff-tags", test_tiff_tags);
    g_test_add_func("/formats/integers-without-gamma-are-srgb", test_integers_without_gamma_are_srgb);
    g_test_add_func("/formats/png", test_png);
    g_test_add_func("/formats/zfile", test_zfile);
    g_test_add_func("/formats/shadow", test_shadow);
    return g_test_run();
}
