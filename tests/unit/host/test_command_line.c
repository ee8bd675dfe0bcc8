/* The options, messages and exit status of `pail`. */
#include "harness.h"
#include "mock.h"

static const char plain_scene[] = "[display]\n";

static void test_bad_usage(void)
{
    static const char *const options[] = {
        "--no-such-option",
        "--depth=12",
        "--resolution=640",
        "--resolution=0x4",
        "--resolution=4x99999999999",
        "--crop=0,1,0",
        "--crop=1,0,0,1",
        "--crop=0,2,0,1",
        "--crop=0,nan,0,1",
        "--frames=",
        "--frames=5-2",
        "--frames=1,,2",
        "--noise-threshold=-1",
        "--noise-threshold=0,01",
        "--noise-threshold=nan",
        "--threads=0",
        "--threads=two",
        "--bucket-size=-1",
        "--bucket-order=z",
        "--memory=lots",
        "--accelerator=kd",
        "--memory=1GX",
        "-t:many",
        "--output=./scene.mock",
        "--output=-",
        "--stats=first.rib",
        "--stats=first.light2d",
        "--output=wood.sl",
    };
    g_autoptr(PailScratch) folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        g_autoptr(PailOutcome) outcome = mock_run(folder, plain_scene, options[i]);
        g_assert_cmpint(outcome->status, ==, 2);
        g_autofree char *name = g_strndup(options[i], strcspn(options[i], "=:"));
        pail_assert_contains(outcome->errors, name);
    }
    g_autoptr(PailOutcome) clash = mock_run(folder, plain_scene, "--output=a", "--stats=a");
    g_assert_cmpint(clash->status, ==, 2);
    mock_assert_files(folder, "scene.mock");
}

static void test_information(void)
{
    static const char *const cases[][2] = {
        {"--version", "pail " PAIL_VERSION "\n"},
        {"-version", "pail " PAIL_VERSION "\n"},
        {"--help", "--bucket-order"},
        {"--list-plugins", "A known pattern"},
        {"--list-plugins", "d_tiff.so"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailOutcome) outcome = pail_run(NULL, "pail", cases[i][0]);
        g_assert_cmpint(outcome->status, ==, 0);
        pail_assert_contains(outcome->output, cases[i][1]);
    }
}

static void test_every_optional_part_is_listed(void)
{
    g_autofree char *options = NULL;
    g_assert_true(g_file_get_contents(g_test_get_filename(G_TEST_DIST, "../meson_options.txt", NULL),
                                      &options, NULL, NULL));
    g_autoptr(PailOutcome) outcome = pail_run(NULL, "pail", "--list-plugins");
    g_autoptr(GRegex) feature = g_regex_new("'(\\w+)', type: 'feature'", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_assert_true(g_regex_match(feature, options, 0, &match));
    do {
        g_autofree char *line =
            g_match_info_expand_references(match, "^(optional  \\1 |missing   \\1 .*: ./run add \\1$)", NULL);
        if (!g_regex_match_simple(line, outcome->output, G_REGEX_MULTILINE, 0))
            g_error("no line like %s in:\n%s", line, outcome->output);
    } while (g_match_info_next(match, NULL));
    g_assert_null(strstr(outcome->output, "install again"));
}

static void test_missing_parts_of_an_installed_pail(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *built = pail_tool_path("pail"), *copy = g_build_filename(folder, "pail", NULL);
    g_autoptr(PailOutcome) copied = pail_run(NULL, "/bin/cp", built, copy);
    g_assert_cmpint(copied->status, ==, 0);
    g_autofree char *library =
        g_strconcat("LD_LIBRARY_PATH=", g_test_get_filename(G_TEST_BUILT, "core/host", NULL), NULL);
    g_autoptr(PailOutcome) without = pail_run(NULL, library, copy, "--list-plugins");
    pail_assert_contains(without->output, "missing   viewer    The viewer, with GTK 4: ./run add viewer\n");
    pail_assert_contains(without->output, "install again");

    pail_scratch_write(folder, "pail-view", "");
    g_autoptr(PailOutcome) with = pail_run(NULL, library, copy, "--list-plugins");
    pail_assert_contains(with->output, "optional  viewer");
}

static void test_diagnostics(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailOutcome) warned =
        mock_run(folder, "[frame]\nwarning=odd \033[2J\noutput=hello\n[display]\n", NULL);
    g_assert_cmpint(warned->status, ==, 0);
    g_assert_cmpstr(warned->errors, ==, "scene.mock:3: warning: odd ?[2J\n");
    g_assert_cmpstr(warned->output, ==, "hello");

    g_autoptr(PailOutcome) failed =
        mock_run(folder, "[frame]\nerror=wrong\n[display]\nname=all the same.tif\n", NULL);
    g_assert_cmpint(failed->status, ==, 1);
    g_assert_cmpstr(failed->errors, ==, "scene.mock:3: error: wrong\n");
    mock_assert_files(folder, "all the same.tif out.tif scene.mock");
}

static void test_output_replaces_only_the_main_display(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(
        folder,
        "[display1]\nname=z.tif\nmode=z\n[display2]\ntype=framebuffer\n[display3]\nname=a.tif\nmode=a\n",
        "--output", "caf\xe9 '%s'.tif");
    mock_assert_files(folder, "a.tif caf\xe9 '%s'.tif scene.mock z.tif");
}

static void test_overrides_leave_depth_passes_alone(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[frame]\ndepth_only=1\n[display]\nmode=z\none=0\n", "--output=other.tif",
                "--depth=8");
    mock_assert_files(folder, "out.tif scene.mock");
    g_autoptr(PailPicture) picture = pail_picture_read(folder, "out.tif");
    g_assert_cmpfloat(pail_picture_at(picture, 1, 3)[0], ==, 311);
}

static void test_threads_joined_to_their_option(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, plain_scene, "-t5", "--stats=s.json");
    g_autofree char *json = mock_read_text(folder, "s.json");
    g_assert_cmpfloat(pail_statistics_number(json, "$.frames[0].job.threads"), ==, 5);
}

static void test_statistics(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, "[frame]\ncount=9\n[display]\n", "--stats=s.json", "--frames=2, 7-8",
                "--resolution=20x10", "-t:3", "--memory=1.5G", "--bucket-order=hilbert", "--accelerator=SAH");
    g_autofree char *json = mock_read_text(folder, "s.json");
    static const PailCounter expected[] = {
        {"$.frames[0].number", 2},
        {"$.frames[1].number", 7},
        {"$.frames[-1:].number", 8},
        {"$.frames[0].width", 20},
        {"$.frames[0].render_seconds", 2.5},
        {"$.frames[0].stage_seconds.shade", 1.5},
        {"$.frames[0].rays.count", 5e9},
        {"$.frames[0].rays.build_seconds", 0.5},
        {"$.frames[0].job.threads", 3},
        {"$.frames[0].job.memory", 1.5 * (1 << 30)},
        {"$.frames[0].job.order", PAIL_ORDER_HILBERT},
        {"$.frames[0].job.sah", 1},
        {"$.frames[2].buckets[-1:].index", 5},
        {"$.frames[2].buckets[4].rays.count", 4},
        {"$.frames[2].buckets[0].rect.x", 16},
        {"$.frames[2].buckets[0].rect.height", 2},
        {"$.frames[2].buckets[0].seconds", 0.25},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++)
        g_assert_cmpfloat(pail_statistics_number(json, expected[i].name), ==, expected[i].value);
    g_assert_cmpfloat(pail_statistics_number(json, "$.frames[0].peak_memory_bytes"), >, 1e6);
}

static void test_frames_that_go_astray(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailOutcome) none = mock_run(folder, plain_scene, "--frames=4");
    g_assert_cmpint(none->status, ==, 1);
    pail_assert_contains(none->errors, "--frames");

    g_autoptr(PailOutcome) many = mock_run(folder, "[frame]\ncount=3\n[display]\n", "--output=one.tif");
    g_assert_cmpint(many->status, ==, 0);
    pail_assert_contains(many->errors, "warning: each frame replaces");
}

static void test_edits(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "edits", "3\n0.5\n");
    mock_render(folder, "[display]\none=0\n", "--edits=edits", "--stats=s.json");
    mock_assert_files(folder, "edits out.tif s.json scene.mock");
    g_autoptr(PailPicture) picture = pail_picture_read(folder, "out.tif");
    g_assert_cmpfloat(pail_picture_mean(picture, 3), ==, 0.375);
    g_autofree char *json = mock_read_text(folder, "s.json");
    g_assert_cmpfloat(pail_statistics_number(json, "$.edits[1].seconds"), >, 0);
    g_assert_cmpfloat(pail_statistics_number(json, "$.frames[*].number"), ==, 1);
}

static void test_formats_that_cannot_be_had(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailOutcome) jpeg = mock_run(folder, plain_scene, "--output=a.JPG");
    pail_assert_contains(jpeg->errors, "warning: \"a.JPG\" will be a TIFF");
    g_autoptr(PailOutcome) png = mock_run(folder, plain_scene, "--output=a.png", "--depth=float");
    pail_assert_contains(png->errors, "warning: PNG has no floats");
    g_autoptr(PailPicture) picture = pail_picture_read(folder, "a.png");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 3), 0.75 * 65535, 1);
}

static void test_null_device(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    mock_render(folder, plain_scene, "--output=/dev/null");
    mock_assert_files(folder, "scene.mock");
}

static void test_prman_spellings(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "scene.mock", "[frame]\nwidth=32\nheight=8\n[display]\nname=log\n");
    g_autoptr(PailOutcome) outcome =
        pail_run(NULL, "pail", "-t:-1", "-Progress", "-cwd", folder, "-d", "mock", "scene.mock");
    g_assert_cmpstr(outcome->output, ==, "R90000 0%\nR90000 25%\nR90000 50%\nR90000 75%\nR90000 100%\n");
    g_assert_cmpstr(outcome->errors, ==, "");
    g_autofree char *log = mock_read_text(folder, "log");
    pail_assert_contains(log, "open mock 32x8");

    g_autoptr(PailOutcome) unseen = mock_run(folder, plain_scene, "-d", "4", "-progress");
    pail_assert_contains(unseen->errors, "R90000 100%\n");
    g_assert_cmpint(unseen->status, ==, 0);
    pail_assert_contains(unseen->errors, "warning: cannot show the picture");
    mock_assert_files(folder, "log out.tif scene.mock");
}

int main(int argc, char **argv)
{
    mock_test_init(&argc, &argv);
    g_test_add_func("/command-line/bad-usage", test_bad_usage);
    g_test_add_func("/command-line/information", test_information);
    g_test_add_func("/command-line/every-optional-part-is-listed", test_every_optional_part_is_listed);
    g_test_add_func("/command-line/missing-parts-of-an-installed-pail",
                    test_missing_parts_of_an_installed_pail);
    g_test_add_func("/command-line/diagnostics", test_diagnostics);
    g_test_add_func("/command-line/output-replaces-only-the-main-display",
                    test_output_replaces_only_the_main_display);
    g_test_add_func("/command-line/overrides-leave-depth-passes-alone",
                    test_overrides_leave_depth_passes_alone);
    g_test_add_func("/command-line/joined-threads", test_threads_joined_to_their_option);
    g_test_add_func("/command-line/statistics", test_statistics);
    g_test_add_func("/command-line/frames-that-go-astray", test_frames_that_go_astray);
    g_test_add_func("/command-line/edits", test_edits);
    g_test_add_func("/command-line/formats-that-cannot-be-had", test_formats_that_cannot_be_had);
    g_test_add_func("/command-line/null-device", test_null_device);
    g_test_add_func("/command-line/prman-spellings", test_prman_spellings);
    return g_test_run();
}
