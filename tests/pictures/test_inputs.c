/* The awkward scenes and shaders of inputs/, given to the programs as a user would. Its README has the cases.
 */
#include "harness.h"

typedef enum { NO_PICTURE, SOME_PICTURE, CLEAN_PICTURE } Result;

typedef struct {
    const char *name;
    Result result;
    const char *patterns[6]; /* each matches exactly one line of the messages */
} FaultyCase;

static const FaultyCase faulty_scenes[] = {
    {"survive-eye-splits", SOME_PICTURE, {NULL}},
    {"survive-degenerate", CLEAN_PICTURE, {":34: warning"}},
    {"survive-missing-shader", SOME_PICTURE, {":19: .*no_such_finish", ":16: .*no_such_lamp"}},
    {"survive-missing-files", SOME_PICTURE, {"no_such_map\\.tx", ":34: .*no_such_part\\.rib"}},
    {"survive-array-length",
     CLEAN_PICTURE,
     {":34: .*\\d.*\\d", ":35: .*\\d.*\\d", ":36: .*\\d.*\\d", ":37: .*\\d.*\\d"}},
    {"survive-bad-names", CLEAN_PICTURE, {":19: .*gloss", ":34: ", ":35: ", ":36: ", ":37: ", ":38: "}},
    {"survive-non-manifold", SOME_PICTURE, {":34: .*non-manifold"}},
    {"survive-no-worldend", CLEAN_PICTURE, {"WorldEnd"}},
    {"refuse-self-archive", SOME_PICTURE, {"error: .*loop\\.rib"}},
    {"refuse-huge-format", NO_PICTURE, {":5: error: .*Format"}},
    {"refuse-output-folder", NO_PICTURE, {"error: .*no_such_folder/out\\.tif"}},
};

static const FaultyCase faulty_shaders[] = {
    {"reject-syntax", NO_PICTURE, {"reject-syntax\\.sl:6: error"}},
    {"reject-undeclared", NO_PICTURE, {"reject-undeclared\\.sl:4: error: .*Kdd"}},
    {"reject-unknown-function", NO_PICTURE, {"reject-unknown-function\\.sl:4: error: .*ripple"}},
    {"reject-missing-include", NO_PICTURE, {"reject-missing-include\\.sl:2: error: .*no_such_header\\.h"}},
    {"reject-error-in-header", NO_PICTURE, {"include/broken\\.h:4: error: (?=.*string)(?=.*float)"}},
};

static void check(bool condition, const char *expectation, const PailOutcome *outcome)
{
    g_autofree char *errors = g_strdelimit(g_strdup(outcome->errors), "\n", '|');
    if (!condition)
        g_test_fail_printf("expected %s; status %d: %s", expectation, outcome->status, errors);
}

static void check_messages(const FaultyCase *faulty, const PailOutcome *outcome)
{
    g_auto(GStrv) lines = g_strsplit(outcome->errors, "\n", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(faulty->patterns) && faulty->patterns[i]; i++) {
        int matches = 0;
        for (char **line = lines; *line; line++)
            matches += g_regex_match_simple(faulty->patterns[i], *line, 0, 0);
        check(matches == 1, faulty->patterns[i], outcome);
    }
}

static PailScratch *copy_scenes(void)
{
    PailScratch *folder = pail_scratch_new();
    pail_scratch_copy_in(folder, "pictures/inputs/rib");
    return folder;
}

static void check_picture(const PailScratch *folder, Result result, const PailOutcome *outcome)
{
    g_autoptr(GBytes) file = pail_scratch_read(folder, "out.tif");
    check((file != NULL) == (result != NO_PICTURE), result == NO_PICTURE ? "no picture" : "a picture",
          outcome);
    if (!file || result == NO_PICTURE)
        return;
    g_autoptr(PailPicture) picture = pail_picture_read(folder, "out.tif");
    g_autoptr(PailOutcome) clean_outcome = pail_run(folder, "pail", "clean.rib");
    g_autoptr(PailPicture) clean = pail_picture_read(folder, "out.tif");
    g_assert_cmpint(clean_outcome->status, ==, 0);
    g_assert_cmpmem(&picture->rect, sizeof(PailRect), (&(PailRect){0, 0, 64, 48}), sizeof(PailRect));
    g_assert_cmpint(picture->channel_count, ==, 4);
    g_assert_cmpfloat(pail_picture_mean(clean, 3), >, 50);
    if (result == CLEAN_PICTURE)
        pail_assert_same_bits(clean, picture, "against clean.rib");
    else
        check(pail_picture_mean(picture, 3) > 0.9 * pail_picture_mean(clean, 3), "every object", outcome);
}

static void test_other_spelling(const void *file)
{
    g_autoptr(PailScratch) folder = copy_scenes();
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", file);
    check(outcome->status == 0, "success", outcome);
    check(*outcome->errors == '\0' || strstr(file, "vendor-extensions"), "no message", outcome);
    check_picture(folder, CLEAN_PICTURE, outcome);
}

static void test_faulty_scene(const void *data)
{
    const FaultyCase *faulty = data;
    g_autoptr(PailScratch) folder = copy_scenes();
    g_autofree char *file = g_strconcat(faulty->name, ".rib", NULL);
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail", file);
    bool refused = g_str_has_prefix(faulty->name, "refuse");
    check(outcome->status == 1 || (outcome->status == 0 && !refused), "an orderly end", outcome);
    check_messages(faulty, outcome);
    if (!refused || faulty->result == NO_PICTURE)
        check_picture(folder, faulty->result, outcome);
}

static PailOutcome *check_shader(const char *file)
{
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "pictures", "inputs", "sl", NULL);
    return pail_run(folder, "pail-shader", "check", file);
}

static void test_good_shader(const void *file)
{
    g_autoptr(PailOutcome) outcome = check_shader(file);
    check(outcome->status == 0, "success", outcome);
}

static void test_faulty_shader(const void *data)
{
    const FaultyCase *faulty = data;
    g_autofree char *file = g_strconcat(faulty->name, ".sl", NULL);
    g_autoptr(PailOutcome) outcome = check_shader(file);
    check(outcome->status == 1, "failure", outcome);
    check_messages(faulty, outcome);
}

typedef struct {
    const char *name;
    double means[2][3]; /* of the top and the bottom half, from a render of the same size with 256 samples */
} Example;

static const Example examples[] = {
    {"interior", {{0.3677, 0.3625, 0.3653}, {0.3738, 0.2242, 0.1498}}},
    {"mouse", {{0.0907, 0.0573, 0.0460}, {0.2187, 0.1223, 0.0579}}},
    {"still-life", {{0.1151, 0.0727, 0.0553}, {0.2133, 0.1084, 0.0521}}},
};

static double mean_of_half(const PailPicture *picture, int half, int channel)
{
    const int width = picture->rect.x1, rows = picture->rect.y1 / 2;
    double sum = 0;
    for (int y = half * rows; y < (half + 1) * rows; y++)
        for (int x = 0; x < width; x++)
            sum += pail_picture_at(picture, x, y)[channel];
    return sum / (width * rows);
}

/* The examples of scenes/, in small. A lost light, bounce or material moves their colour by more than the
 * noise does. */
static void test_example(const void *data)
{
    const Example *example = data;
    g_autofree char *path = g_strconcat("../scenes/", example->name, ".rib", NULL);
    g_autoptr(PailPicture) picture =
        pail_picture_render_file(path, &(PailJob){.width = 32, .height = 20, .samples = 64});
    g_assert_cmpstr(picture->messages->str, ==, "");
    for (int half = 0; half < 2; half++) {
        for (int channel = 0; channel < 3; channel++) {
            double expected = example->means[half][channel];
            g_assert_cmpfloat_with_epsilon(mean_of_half(picture, half, channel), expected, 0.05 * expected);
        }
    }
}

static void add_files(const char *subfolder, const char *prefix, GTestDataFunc function)
{
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "pictures", "inputs", subfolder, NULL);
    g_autofree char *list = pail_scratch_list(folder);
    pail_assert_contains(list, prefix);
    g_auto(GStrv) files = g_strsplit(list, " ", -1);
    for (char **file = files; *file; file++) {
        g_autofree char *path = g_strconcat("/inputs/", *file, NULL);
        if (g_str_has_prefix(*file, prefix))
            g_test_add_data_func_full(path, g_strdup(*file), function, g_free);
    }
}

static void add_cases(const FaultyCase *cases, size_t count, GTestDataFunc function)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *path = g_strconcat("/inputs/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], function);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_files("rib", "clean", test_other_spelling);
    add_files("rib", "same-", test_other_spelling);
    add_cases(faulty_scenes, G_N_ELEMENTS(faulty_scenes), test_faulty_scene);
    add_files("sl", "accept-", test_good_shader);
    add_cases(faulty_shaders, G_N_ELEMENTS(faulty_shaders), test_faulty_shader);
    for (size_t i = 0; i < G_N_ELEMENTS(examples); i++) {
        g_autofree char *path = g_strconcat("/examples/", examples[i].name, NULL);
        g_test_add_data_func(path, &examples[i], test_example);
    }
    return g_test_run();
}
