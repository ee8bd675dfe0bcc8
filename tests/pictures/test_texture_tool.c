/* The commands and exit status of `pail-texture`. */
#include "harness.h"

#include <math.h>
#include <tiffio.h>

/* A folder with a.tif and a.z, each 6 by 4. */
static PailScratch *folder_with_sources(void)
{
    PailScratch *folder = pail_scratch_new();
    pail_scratch_write(folder, "a.rib",
                       "Format 6 4 1 Display \"a.tif\" \"tiff\" \"rgb\" Display \"+a.z\" \"zfile\" \"z\" "
                       "WorldBegin Disk 1 1 360 WorldEnd");
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", "a.rib");
    g_assert_cmpint(outcome->status, ==, 0);
    return folder;
}

static void test_commands(void)
{
    static const char *const cases[][3] = {
        {"texture", "a.tif", "a.tx: texture, 6x4, 3 x 8-bit integer, wrap clamp black\n"},
        {"latlong", "a.tif", "a.tx: latlong, 6x4, 3 x 8-bit integer"},
        {"shadow", "a.z", "a.tx: shadow, 6x4, 1 x 32-bit float"},
    };
    g_autoptr(PailScratch) folder = folder_with_sources();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailOutcome) made = pail_run(folder, "pail-texture", cases[i][0], cases[i][1], "a.tx",
                                               "--wrap=clamp", "--t-wrap=black");
        g_assert_cmpint(made->status, ==, 0);
        g_autoptr(PailOutcome) info = pail_run(folder, "pail-texture", "info", "a.tx");
        pail_assert_contains(info->output, cases[i][2]);
    }
}

static void test_failures_leave_the_target(void)
{
    static const struct {
        const char *command, *source;
        int status;
    } cases[] = {{"texture", "./a.tif", 2}, {"cube", "a.z", 2}, {"bump", "a.z", 2}, {"texture", "a.rib", 1}};
    g_autoptr(PailScratch) folder = folder_with_sources();
    g_autoptr(GBytes) before = pail_scratch_read(folder, "a.tif");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailOutcome) outcome =
            pail_run(folder, "pail-texture", cases[i].command, cases[i].source, "a.tif");
        g_assert_cmpint(outcome->status, ==, cases[i].status);
        g_autoptr(GBytes) after = pail_scratch_read(folder, "a.tif");
        g_assert_true(g_bytes_equal(before, after));
    }
}

static void test_infinity_is_named(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *path = g_build_filename(folder, "sun.tif", NULL);
    TIFF *tiff = TIFFOpen(path, "w");
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, 2);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 32);
    TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    g_assert_cmpint(TIFFWriteScanline(tiff, (float[]){1, INFINITY}, 0, 0), ==, 1);
    TIFFClose(tiff);
    pail_scratch_write(folder, "a.rib", "MakeTexture \"sun.tif\" \"b.tx\" \"clamp\" \"clamp\" \"box\" 1 1");
    g_autoptr(PailOutcome) tool = pail_run(folder, "pail-texture", "latlong", "sun.tif", "a.tx");
    g_autoptr(PailOutcome) request = pail_run(folder, "pail", "a.rib");
    g_assert_cmpint(tool->status, ==, 0);
    pail_assert_contains(tool->errors, "sun.tif\" has NaN or infinite values");
    pail_assert_contains(request->errors, "sun.tif\" has NaN or infinite values");
}

static void test_version(void)
{
    g_autoptr(PailOutcome) outcome = pail_run(NULL, "pail-texture", "--version");
    g_assert_cmpstr(outcome->output, ==, "pail-texture " PAIL_VERSION "\n");
    g_assert_cmpint(outcome->status, ==, 0);
}

static void test_names_do_not_steer_the_terminal(void)
{
    static const char *const commands[][5] = {{"pail-texture", "info", "\033[2J.tx"},
                                              {"pail-texture", "texture", "\033[2J.tif", "a.tx"},
                                              {"pail-shader", "check", "\033[2J.sl"},
                                              {"pail-shader", "check", "includes.sl"}};
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "includes.sl", "#include \"\033[2J.h\"\nsurface a() {}");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(PailOutcome) outcome = pail_run_words(folder, commands[i]);
        pail_assert_contains(outcome->errors, "error: ");
        pail_assert_contains(outcome->errors, "?[2J");
        g_assert_null(strchr(outcome->errors, '\033'));
        g_assert_cmpint(outcome->status, ==, 1);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/texture-tool/commands", test_commands);
    g_test_add_func("/texture-tool/failures-leave-the-target", test_failures_leave_the_target);
    g_test_add_func("/texture-tool/infinity-is-named", test_infinity_is_named);
    g_test_add_func("/texture-tool/version", test_version);
    g_test_add_func("/texture-tool/control-characters", test_names_do_not_steer_the_terminal);
    return g_test_run();
}
