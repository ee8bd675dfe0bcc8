/* What whole renders hand to their displays. */
#include <math.h>
#include <tiffio.h>

#include "harness.h"

/* The filter rings below zero beside the disc. A linear file undoes the gamma, and needs those values too. */
static void test_gamma_can_be_undone(void)
{
#define RINGING                                                                                              \
    "Format 16 16 1 PixelFilter \"sinc\" 4 4 WorldBegin Surface \"constant\" Disk 5 0.6 360 WorldEnd"
    g_autoptr(PailPicture) linear = pail_picture_render_text("Exposure 3 1 " RINGING, NULL);
    g_autoptr(PailPicture) encoded = pail_picture_render_text("Exposure 3 2 " RINGING, NULL);
    float lowest = 0;
    for (int x = 0; x < 16; x++) {
        float value = pail_picture_at(encoded, x, 8)[0];
        g_assert_cmpfloat_with_epsilon(value * fabsf(value), pail_picture_at(linear, x, 8)[0], 1e-5);
        lowest = fminf(lowest, value);
    }
    g_assert_cmpfloat(lowest, <, 0);
}

static int compression_of(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    TIFF *tiff = TIFFOpen(path, "r");
    uint16_t compression = 0;
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &compression);
    TIFFClose(tiff);
    return compression;
}

/* Several strips, which threads finish out of order. */
static void test_tiff_compressions(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailPicture) plain = NULL;
    const char *const schemes[] = {"none", "deflate", "lzw", "packbits"};
    const int tags[] = {COMPRESSION_NONE, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_LZW, COMPRESSION_PACKBITS};
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
        g_autofree char *rib = g_strdup_printf(
            "Display \"a.tif\" \"tiff\" \"rgba\" \"string compression\" \"%s\"\n"
            "Format 320 240 1 PixelSamples 1 1 WorldBegin Translate 0 0 3 Sphere 1 -1 1 360 WorldEnd",
            schemes[i]);
        pail_scratch_write(folder, "a.rib", rib);
        g_autoptr(PailOutcome) outcome =
            pail_run(folder, "pail", "--threads=4", "--bucket-order=spiral", "a.rib");
        g_assert_cmpstr(outcome->errors, ==, "");
        g_autoptr(PailPicture) picture = pail_picture_read(folder, "a.tif");
        g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 3), 255 * G_PI * 120 * 120 / (320 * 240),
                                       0.5);
        g_assert_cmpint(compression_of(folder, "a.tif"), ==, tags[i]);
        if (plain)
            pail_assert_same_bits(plain, picture, schemes[i]);
        else
            plain = g_steal_pointer(&picture);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/displays/gamma-can-be-undone", test_gamma_can_be_undone);
    g_test_add_func("/displays/tiff-compressions", test_tiff_compressions);
    return g_test_run();
}
