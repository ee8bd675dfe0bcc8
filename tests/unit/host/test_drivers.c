/* The display driver protocol, as a third party's driver sees it. */
#include <glib/gstdio.h>

#include "harness.h"
#include "mock.h"

static char *log_of(const char *name, const char *more_scene, const char *option)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *scene = g_strdup_printf("[display]\ntype=mock\nname=%s\n%s", name, more_scene);
    mock_render(folder, scene, option);
    return mock_read_text(folder, name);
}

static void link_driver(const char *folder, const char *name)
{
    g_autofree char *mocks = mock_folder();
    g_autofree char *source = g_build_filename(mocks, "d_mock.so", NULL);
    g_autofree char *target = g_build_filename(folder, name, NULL);
    g_assert_no_errno(symlink(source, target));
}

static void test_crop_and_parameters(void)
{
    g_autofree char *log = log_of("log", "", "--crop=0.25,1,0.5,1");
    pail_assert_contains(log, "open mock 33x18 r:6 g:6 b:6 a:6\n");
    pail_assert_contains(log, "origin 11 18 of 44 36, aspect 1, NP 4, Nl 5, seven 7\n");
    /* Pixel (11, 18): red 7/32 is 55.8 levels, green 7 * 18 + 11 * 11, blue 100.25, alpha 191.25. */
    pail_assert_contains(log, "data 0 8 0 8 38f764bf\n");
    pail_assert_contains(log, "data 32 33 16 18 ");
    g_assert_true(g_str_has_suffix(log, "close\n"));
}

/* It opens the file itself, so it must not be called at all. */
static void test_guard(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "notes.txt", "Notes");
    g_autoptr(PailOutcome) outcome = mock_run(folder, "[display]\ntype=mock\nname=notes.txt\n", NULL);
    pail_assert_contains(outcome->errors, "--overwrite");
    g_autofree char *notes = mock_read_text(folder, "notes.txt");
    g_assert_cmpstr(notes, ==, "Notes");
    for (int run = 0; run < 2; run++)
        mock_render(folder, "[display]\ntype=mock\nname=picture.mock\n", NULL);
}

static void test_reordering_and_retyping(void)
{
    g_autofree char *log = log_of("retype", "", NULL);
    /* Pixel (0, 8): alpha 0.75f, green 56 * 257, blue 100.25 * 257 = 0x64a4, red -0.125 * 127 = -16. */
    pail_assert_contains(log, "data 0 8 8 16 3f400000"
                              "3838"
                              "a464"
                              "f0\n");
}

static void test_offered_types(void)
{
    static const char *const cases[][2] = {
        {"one=0\nmode=r", "r:1\n"},
        {"one=65535\nmode=r", "r:4\n"},
        {"one=100\nmin=-100\nmode=r", "r:7\n"},
        {"one=1000\nmin=-1\nmode=r", "r:5\n"},
        {"one=1000000\nmode=r", "r:2\n"},
        {"mode=az", "a:6 z:1\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *log = log_of("log", cases[i][0], NULL);
        pail_assert_contains(log, cases[i][1]);
    }
}

static void test_scanline_order(void)
{
    g_autofree char *log = log_of("rows", "mode=g", "--bucket-order=spiral");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int y = 0; y < MOCK_HEIGHT; y++)
        g_string_append_printf(expected, "data 0 44 %d %d %02x\n", y, y + 1, 7 * y);
    g_string_append(expected, "close\n");
    g_assert_cmpstr(strstr(log, "data"), ==, expected->str);
}

static void test_null_empty_buckets(void)
{
    g_autofree char *log = log_of("null", "mode=r", "--bucket-size=4");
    pail_assert_contains(log, "data 0 4 0 4 null\n");
    pail_assert_contains(log, "data 4 8 0 4 00\n");
}

/* The mock driver ends the program if two calls overlap. */
static void test_calls_never_overlap(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[display1]\ntype=mock\nname=one\n[display2]\ntype=mock\nname=rows\n",
                "--bucket-size=3");
    mock_assert_files(folder, "one rows scene.mock");
}

static void test_scene_drivers_need_permission(void)
{
    static const char scene[] = "[frame]\ndrivers=.\n[display]\ntype=own\nname=log\n";
    g_autoptr(PailScratch) folder = pail_scratch_new();
    link_driver(folder, "libown.so");
    g_autoptr(PailOutcome) refused = mock_run(folder, scene, NULL);
    g_assert_cmpint(refused->status, ==, 1);
    pail_assert_contains(refused->errors, "--allow-programs");
    mock_assert_files(folder, "libown.so scene.mock");

    mock_render(folder, scene, "--allow-programs");
    mock_assert_files(folder, "libown.so log scene.mock");
}

static void test_type_is_no_path(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *subfolder = g_build_filename(folder, "d_x", NULL);
    g_assert_no_errno(g_mkdir(subfolder, 0777));
    link_driver(subfolder, "y.so");
    g_autoptr(PailOutcome) outcome =
        mock_run(folder, "[frame]\ndrivers=.\n[display]\ntype=x/y\nname=log\n", "--allow-programs");
    g_assert_cmpint(outcome->status, ==, 1);
    mock_assert_files(folder, "d_x scene.mock");
}

static void test_framebuffer_without_viewer(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailOutcome) alone = mock_run(folder, "[display]\ntype=framebuffer\nname=My window\n", NULL);
    g_assert_cmpint(alone->status, ==, 0);
    pail_assert_contains(alone->errors, "scene.mock:1: note: ");
    pail_assert_contains(alone->errors, "\"My window.tif\"");
    mock_assert_files(folder, "My window.tif scene.mock");

    g_autoptr(PailOutcome) beside_file =
        mock_run(folder, "[display1]\none=0\n[display2]\ntype=framebuffer\nmode=rgb\n", NULL);
    g_assert_cmpint(beside_file->status, ==, 0);
    g_autoptr(PailPicture) picture = pail_picture_read(folder, "out.tif");
    g_assert_cmpfloat(pail_picture_at(picture, 0, 0)[3], ==, 0.75f);
}

static void test_framebuffer_with_viewer(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    link_driver(folder, "d_viewer.so");
    pail_scratch_write(folder, "scene.mock", "[display]\ntype=framebuffer\nname=window\n");
    g_autofree char *search_path = g_strconcat("PAIL_PLUGIN_PATH=.:", g_getenv("PAIL_PLUGIN_PATH"), NULL);
    g_autoptr(PailOutcome) outcome = pail_run(folder, search_path, "pail", "scene.mock");
    g_assert_cmpstr(outcome->errors, ==, "");
    mock_assert_files(folder, "d_viewer.so scene.mock window");
}

int main(int argc, char **argv)
{
    mock_test_init(&argc, &argv);
    g_test_add_func("/drivers/crop-and-parameters", test_crop_and_parameters);
    g_test_add_func("/drivers/guard", test_guard);
    g_test_add_func("/drivers/reordering-and-retyping", test_reordering_and_retyping);
    g_test_add_func("/drivers/offered-types", test_offered_types);
    g_test_add_func("/drivers/scanline-order", test_scanline_order);
    g_test_add_func("/drivers/null-empty-buckets", test_null_empty_buckets);
    g_test_add_func("/drivers/calls-never-overlap", test_calls_never_overlap);
    g_test_add_func("/drivers/scene-drivers-need-permission", test_scene_drivers_need_permission);
    g_test_add_func("/drivers/type-is-no-path", test_type_is_no_path);
    g_test_add_func("/drivers/framebuffer-without-viewer", test_framebuffer_without_viewer);
    g_test_add_func("/drivers/framebuffer-with-viewer", test_framebuffer_with_viewer);
    return g_test_run();
}
