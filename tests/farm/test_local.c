/* pail-farm on this machine. No Slurm command is on its PATH, so it talks to no controller. */
#include <glib/gstdio.h>
#include <signal.h>

#include "shots.h"

#define farm(folder, ...) pail_run((folder), "PATH=/nonexistent", "pail-farm", __VA_ARGS__)
#define assert_farm(folder, expected_status, message, ...)                                                   \
    do {                                                                                                     \
        g_autoptr(PailOutcome) run = farm((folder), __VA_ARGS__);                                            \
        pail_assert_contains(run->errors, (message));                                                        \
        g_assert_cmpint(run->status, ==, (expected_status));                                                 \
    } while (false)

static void remove_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_assert_cmpint(g_unlink(path), ==, 0);
}

static void test_tiles(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_shot(folder, 2, "");
    assert_farm(folder, 0, "6 of 6 tasks done", "--tiles", "3x2", "--frames", "2", SHOT);
    assert_frame_matches(folder, 2, 2);
    g_autofree char *files = pail_scratch_list(folder);
    g_assert_cmpstr(files, ==, "a 'picture' 2.tif " SHOT " normals \"2\".tif pail-farm.work");
}

static void test_only_what_is_missing(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "part.rib", "# nothing\n");
    write_shot(folder, 3, "ReadArchive \"part.rib\"");
    assert_farm(folder, 0, "2 of 2 pictures to do", "--frames", "1-2", SHOT);
    assert_farm(folder, 0, "1 of 3 pictures to do", SHOT);
    assert_farm(folder, 0, "0 of 3 pictures to do", SHOT);
    remove_file(folder, "normals \"2\".tif");
    assert_farm(folder, 0, "1 of 3 pictures to do", SHOT);
    for (int number = 1; number <= 3; number++)
        assert_frame_matches(folder, 3, number);
    pail_scratch_write(folder, "part.rib", "# something else\n");
    assert_farm(folder, 0, "3 of 3 pictures to do", SHOT);
    assert_farm(folder, 0, "3 of 3 pictures to do", "--resolution", "8x8", SHOT);
}

static void assert_renders_anew(const char *folder, const char *variable, double level)
{
    static const char *const reports[] = {"1 of 1 pictures to do", "0 of 1 pictures to do"};
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        g_autoptr(PailOutcome) run =
            pail_run(folder, variable, "pail-farm", "--local", "--tiles=2x1", "a.rib");
        pail_assert_contains(run->errors, reports[i]);
        g_assert_cmpint(run->status, ==, 0);
    }
    g_autoptr(PailPicture) picture = pail_picture_read(folder, "a.tif");
    g_assert_cmpfloat_with_epsilon(pail_picture_mean(picture, 0), 255 * level, 1);
}

/* No file that was read changes, but each time a search finds another. */
static void test_searches_that_end_elsewhere(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    static const char *const looks[][2] = {{"dark", "Color .2 .2 .2"}, {"light", "Color .8 .8 .8"}};
    for (size_t i = 0; i < G_N_ELEMENTS(looks); i++) {
        g_autofree char *path = g_build_filename(folder, looks[i][0], NULL);
        g_assert_no_errno(g_mkdir(path, 0777));
        pail_scratch_write(path, "look.rib", looks[i][1]);
    }
    pail_scratch_write(folder, "a.rib",
                       "Format 4 4 1 Display \"a.tif\" \"file\" \"rgb\"\n"
                       "Option \"searchpath\" \"archive\" \"$LOOK\" \"shader\" \"dark:light\"\n"
                       "WorldBegin ReadArchive \"look.rib\" Surface \"constant\" Disk 1 5 360 WorldEnd\n");
    assert_renders_anew(folder, "LOOK=dark", 0.2);
    assert_renders_anew(folder, "LOOK=light", 0.8);
    assert_renders_anew(folder, "RIBS=dark", 0.2);
    assert_renders_anew(folder, "RIBS=light", 0.8);
    pail_scratch_write(folder, "look.rib", "Color .4 .4 .4");
    assert_renders_anew(folder, "RIBS=light", 0.4);
    pail_scratch_write(folder, "light/level.h", "#define LEVEL 0.6\n");
    pail_scratch_write(folder, "constant.sl", "#include \"level.h\"\nsurface constant() { Ci = LEVEL; }");
    assert_renders_anew(folder, "RIBS=light", 0.6);
    pail_scratch_write(folder, "dark/level.h", "#define LEVEL 1\n");
    assert_renders_anew(folder, "RIBS=light", 1);
}

static void test_options_of_pail(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "a.rib", "Translate 0 0 3 WorldBegin Sphere 1 -1 1 360 WorldEnd\n");
#define OPTIONS "--resolution", "31x3", "--crop", "0.2,0.9,0,1", "--depth", "16", "a.rib"
    assert_farm(folder, 0, "R90000 100%", "--tiles", "2x9", "--progress", "-o", "farm.png", OPTIONS);
    g_autoptr(PailOutcome) single = pail_run(folder, "pail", "-o", "single.png", OPTIONS);
    g_assert_cmpint(single->status, ==, 0);
    g_autoptr(GBytes) expected = pail_scratch_read(folder, "single.png");
    g_autoptr(GBytes) actual = pail_scratch_read(folder, "farm.png");
    g_assert_true(g_bytes_equal(actual, expected));
}

/* A System request prints once for each time that its pass is rendered. */
static void test_needless_passes_are_skipped(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(GString) rib = g_string_new("Format 8 8 1\n");
    for (int i = 1; i <= 3; i++)
        g_string_append_printf(
            rib,
            "FrameBegin %d Display \"%d.z\" \"zfile\" \"z\" WorldBegin System \"echo pass %d\" WorldEnd "
            "FrameEnd\n"
            "MakeShadow \"%d.z\" \"%d.shd\"\nFrameBegin %d Display \"%d.tif\" \"file\" \"rgb\" WorldBegin\n"
            "LightSource \"shadowdistant\" 1 \"shadowname\" \"%d.shd\" WorldEnd FrameEnd\n",
            10 + i, i, i, i, i, i, i, i);
    pail_scratch_write(folder, "a.rib", rib->str);
    g_autoptr(PailOutcome) outcome =
        pail_run(folder, "pail-farm", "--local", "--allow-programs", "--frames=3", "a.rib");
    g_assert_cmpint(outcome->status, ==, 0);
    g_assert_cmpstr(outcome->output, ==, "pass 1\npass 2\npass 3\n" /* the survey */ "pass 3\n");
}

static void assert_same_files(const char *folder, const char *name, const char *other_folder)
{
    g_autoptr(GBytes) actual = pail_scratch_read(folder, name);
    g_autoptr(GBytes) expected = pail_scratch_read(other_folder, name);
    g_assert_true(actual && expected && g_bytes_equal(actual, expected));
}

#define LIGHT_EDIT(intensity)                                                                                \
    "EditBegin \"light\" LightSource \"pointlight\" \"rim\" \"intensity\" " intensity                        \
    " \"from\" [1 3 -2] EditEnd\n"
#define CAMERA_EDIT "EditBegin \"camera\" Rotate 5 0 1 0 Translate 0 0 6 EditEnd\n"

/* Each frame is what `pail --frames N --edits` gives, with its passes and its second display. */
static void test_edits(void)
{
    static const char *const names[] = {"a 'picture' 1.tif", "normals \"1\".tif", "a 'picture' 2.tif"};
    static const char *const rigs[] = {LIGHT_EDIT("3"), LIGHT_EDIT("3") CAMERA_EDIT LIGHT_EDIT("7")};
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailScratch) single = pail_scratch_new();
    write_shot(folder, 2, "");
    write_shot(single, 2, "");
    assert_farm(folder, 0, "2 of 2 pictures to do", SHOT);
    for (size_t i = 0; i < G_N_ELEMENTS(rigs); i++) {
        g_autoptr(GBytes) before = pail_scratch_read(folder, names[0]);
        pail_scratch_write(folder, "rig.rib", rigs[i]);
        pail_scratch_write(single, "rig.rib", rigs[i]);
        assert_farm(folder, 0, "2 of 2 pictures to do", "--tiles", i ? "3x2" : "1x1", "--edits", "rig.rib",
                    SHOT);
        assert_farm(folder, 0, "0 of 2 pictures to do", "--edits", "rig.rib", SHOT);
        g_autoptr(GBytes) after = pail_scratch_read(folder, names[0]);
        g_assert_false(g_bytes_equal(before, after));

        g_autoptr(PailOutcome) whole = pail_run(single, "pail", "--edits", "rig.rib", SHOT);
        g_assert_cmpint(whole->status, ==, 0);
        g_autoptr(PailOutcome) first =
            pail_run(single, "pail", "--frames", "1,101,201", "--edits", "rig.rib", SHOT);
        g_assert_cmpint(first->status, ==, 0);
        for (size_t j = 0; j < G_N_ELEMENTS(names); j++)
            assert_same_files(folder, names[j], single);
    }
    pail_scratch_write(folder, "rig.rib", "EditBegin \"light\"\nLightSource \"absent\" 1 EditEnd\n");
    assert_farm(folder, 1, "rig.rib:2: error", "--dry-run", "--edits", "rig.rib", SHOT);
    assert_farm(folder, 1, "absent.rib", "--dry-run", "--edits", "absent.rib", SHOT);
}

static void test_pass_named_in_a_shader(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "poster.sl", "surface poster() { Ci = texture(\"pass.tif\"); }");
    pail_scratch_write(
        folder, "a.rib",
        "Format 4 4 1 Display \"pass.tif\" \"file\" \"rgb\"\n"
        "WorldBegin Color 1 0 0 Surface \"constant\" Disk 1 5 360 WorldEnd\n"
        "Display \"a.tif\" \"file\" \"rgb\" WorldBegin Surface \"poster\" Disk 1 5 360 WorldEnd\n");
    assert_farm(folder, 0, "1 of 1 pictures to do", "a.rib");
    g_autoptr(PailPicture) picture = pail_picture_read(folder, "a.tif");
    g_assert_cmpfloat(pail_picture_mean(picture, 0), >, 200);
}

static void test_models(void)
{
    if (skips_without_importer())
        return;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailScratch) single = pail_scratch_new();
    for (const char *const *place = (const char *const[]){folder, single, NULL}; *place; place++) {
        pail_scratch_write(*place, "50% a.obj",
                           "mtllib a.mtl\nusemtl a\nv -1 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
        pail_scratch_write(*place, "a.mtl", "newmtl a\nKd 1 0 0\n");
        pail_scratch_write(*place, "rig.rib", LIGHT_EDIT("3"));
    }
#define MODEL "--resolution", "24x18", "50% a.obj"
    assert_farm(folder, 0, "4 of 4 tasks done", "--tiles", "2x2", MODEL);
    g_autoptr(PailOutcome) plain = pail_run(single, "pail", MODEL);
    g_assert_cmpint(plain->status, ==, 0);
    assert_same_files(folder, "50% a.tif", single);
    assert_farm(folder, 0, "4 of 4 tasks done", "--tiles", "2x2", "--edits", "rig.rib", MODEL);
    g_autoptr(PailOutcome) lit = pail_run(single, "pail", "--edits", "rig.rib", MODEL);
    g_assert_cmpint(lit->status, ==, 0);
    assert_same_files(folder, "50% a.tif", single);

    assert_farm(folder, 0, "0 of 1 pictures to do", "--edits", "rig.rib", MODEL);
    pail_scratch_write(folder, "a.mtl", "newmtl a\nKd 0 0.5 0\n");
    assert_farm(folder, 0, "1 of 1 pictures to do", "--edits", "rig.rib", MODEL);
    pail_scratch_write(folder, "broken.gltf", "{");
    assert_farm(folder, 1, "broken.gltf: error", "broken.gltf");
}

static void test_dry_run(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_shot(folder, 2, "");
    g_autoptr(PailOutcome) outcome = farm(folder, "--dry-run", "--tiles", "2x2", "--threads", "3", SHOT);
    g_assert_cmpint(outcome->status, ==, 0);
    pail_assert_contains(outcome->output, "#SBATCH --array=0-7\n#SBATCH --cpus-per-task=3\n");
    pail_assert_contains(outcome->output, " --stitch\n");
    g_autoptr(PailOutcome) large = farm(folder, "--dry-run", "--tiles", "30x30", SHOT);
    pail_assert_contains(large->output, "--array=0-999\n");
    g_autofree char *files = pail_scratch_list(folder);
    g_assert_cmpstr(files, ==, SHOT);
}

static void test_refusals(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "bad.rib", "WorldBegin\nSphere \"x\"\nWorldEnd\n");
    pail_scratch_write(folder, "same.rib", "WorldBegin WorldEnd\nWorldBegin WorldEnd\n");
    assert_farm(folder, 1, "bad.rib:2: error", "bad.rib");
    assert_farm(folder, 1, "both write", "same.rib");
    assert_farm(folder, 1, "absent.rib", "absent.rib");
    assert_farm(folder, 1, "no colour picture", "--frames", "9", "same.rib");
    assert_farm(folder, 2, "such as 4x3", "--tiles", "0x2", "same.rib");
    assert_farm(folder, 2, "1 or more", "--max-running", "0", "same.rib");
    assert_farm(folder, 2, "standard input", "-");
    assert_farm(folder, 2, "lose track", "--sbatch=--job-name=mine", "same.rib");
    assert_farm(folder, 2, "--view", "--view", "same.rib");
}

static void test_failed_task_keeps_earlier_picture(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_shot(folder, 1, "");
    assert_farm(folder, 0, "1 of 1 tasks done", SHOT);
    write_shot(folder, 1, "Procedural \"DelayedReadArchive\" [\"absent.rib\"] [-1 1 -1 1 -1 1]");
    assert_farm(folder, 1, "1 of 1 pictures are missing", SHOT);
    assert_frame_matches(folder, 1, 1);
}

/* A System request stands for a user who saves a file while the farm runs. */
static void test_changed_input(void)
{
    static const struct {
        const char *tiles, *command, *message;
    } cases[] = {
        {"1x1", "[ $1 != 2 ] || echo >>part.rib", "\"part.rib\" has changed under a task"},
        {"2x1", "[ $1 != 3 ] || echo >>part.rib", "lacks 2 of its 2 tiles, and \"part.rib\" has changed"},
        {"1x1", "[ $1 != 1 ] || echo Sphere >part.rib", "part.rib:1: error"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailScratch) folder = pail_scratch_new();
        /* The first reading is the planner's. */
        g_autofree char *hook =
            g_strconcat("echo x >>readings; set -- $(wc -l <readings)\n", cases[i].command, NULL);
        pail_scratch_write(folder, "hook.sh", hook);
        pail_scratch_write(folder, "part.rib", "");
        pail_scratch_write(folder, "a.rib",
                           "Format 4 4 1 WorldBegin ReadArchive \"part.rib\" System \"sh hook.sh\" WorldEnd");
        g_autoptr(PailOutcome) outcome =
            pail_run(folder, "pail-farm", "--local", "--allow-programs", "--tiles", cases[i].tiles, "a.rib");
        pail_assert_contains(outcome->errors, cases[i].message);
        pail_assert_contains(outcome->errors, "\"part.rib\" has changed during the run");
        g_assert_null(strstr(outcome->errors, "missing"));
        g_assert_cmpint(outcome->status, ==, 1);
    }
}

static void test_max_running(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_counting_hook(folder, "[ -d pail-farm.work ] || exit 0\n");
    pail_scratch_write(folder, "a.rib", "Format 6 1 1 WorldBegin System \"sh hook.sh\" WorldEnd");
    g_autoptr(PailOutcome) outcome = pail_run(folder, "pail-farm", "--local", "--allow-programs",
                                              "--tiles=6x1", "--max-running=2", "a.rib");
    g_assert_cmpint(outcome->status, ==, 0);
    assert_two_ran_at_once(folder);
}

static void write_program(const char *folder, const char *name, const char *body)
{
    g_autofree char *text = g_strconcat("#!/bin/sh\n", body, "\n", NULL);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    pail_scratch_write(folder, name, text);
    g_assert_no_errno(g_chmod(path, 0700));
}

/* What a mock of sbatch is given for 6 tasks, at a site whose mock of scontrol prints `configuration`. */
static char *submit_to_mock(const char *configuration, const char *option)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_program(folder, "squeue", "");
    write_program(folder, "scontrol", "printf %s \"$CONFIGURATION\"");
    write_program(folder, "sbatch", "echo \"$@\" >>jobs; /bin/cat >>jobs; echo x >>ids; /usr/bin/wc -l <ids");
    pail_scratch_write(folder, "a.rib", "Format 6 1 1 WorldBegin WorldEnd");
    g_autofree char *path = g_strconcat("PATH=", folder, NULL);
    g_autofree char *setting = g_strconcat("CONFIGURATION=", configuration, NULL);
    g_autoptr(PailOutcome) outcome =
        pail_run(folder, path, setting, "pail-farm", "--no-wait", "--tiles=6x1", "a.rib", option);
    g_assert_cmpint(outcome->status, ==, 0);
    g_autoptr(GBytes) jobs = pail_scratch_read(folder, "jobs");
    return g_strndup(g_bytes_get_data(jobs, NULL), g_bytes_get_size(jobs));
}

static void test_limits_of_the_site(void)
{
    static const struct {
        const char *configuration, *option, *first, *second;
    } cases[] = {
        {"MaxArraySize   = 1001\n", NULL, "--array=0-5\n", "--stride 6\n"},
        {"MaxArraySize   = 4\n", "--max-running=3", "--array=0-3%3\n", "--stride 4\n"},
        {"MaxArraySize = 9\nSchedulerParameters = defer,max_array_tasks=2\n", NULL, "--array=0-1\n",
         "--stride 2\n"},
        {"MaxArraySize = 9\nMaxJobCount = 6\n", NULL, "--array=0-2\n", "--dependency=afterany:1\n"},
        {"MaxArraySize = 0\n", "--max-running=2", "--task 1 --stride 2\n", "--dependency=afterany:1:2\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *jobs = submit_to_mock(cases[i].configuration, cases[i].option);
        pail_assert_contains(jobs, cases[i].first);
        pail_assert_contains(jobs, cases[i].second);
    }
}

/* Worlds outside FrameBegin may have one number, and must not share a checkpoint. */
static void test_worlds_of_one_number(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "stop.sh", "while read -r line; do eval \"$STOP\"; printf '\\377'; done\n");
#define FRAME(name, color)                                                                                   \
    "FrameBegin 1 Display \"" name "\" \"file\" \"rgb\" WorldBegin Color " color                             \
    " Surface \"constant\" Disk 3 9 360\n"                                                                   \
    "Procedural \"RunProgram\" [\"/bin/sh stop.sh\" \"\"] [0 .1 -1 -.9 1 2] WorldEnd FrameEnd\n"
    pail_scratch_write(folder, "a.rib",
                       "Format 16 16 1\n" FRAME("white.tif", "1 1 1") FRAME("black.tif", "0 0 0"));
#define TWO                                                                                                  \
    "pail-farm", "--local", "--allow-programs", "--threads=1", "--bucket-size=4", "--checkpoint-interval=0", \
        "a.rib"
    g_autoptr(PailOutcome) first = pail_run(folder, "STOP=[ ! -e white.tif ] || kill -KILL $PPID", TWO);
    g_assert_cmpint(first->status, ==, 128 + SIGKILL);
    remove_file(folder, "white.tif");
    g_autoptr(PailOutcome) second = pail_run(folder, TWO);
    pail_assert_contains(second->errors, "goes on from");
    g_autoptr(PailPicture) white = pail_picture_read(folder, "white.tif");
    g_assert_cmpfloat(pail_picture_mean(white, 0), >, 254);
}

/* A folder takes the picture's name while the task renders. */
static void test_failed_write_keeps_checkpoint(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "stop.sh", "while read -r line; do eval \"$STOP\"; printf '\\377'; done\n");
    pail_scratch_write(folder, "a.rib", "Format 16 16 1\n" FRAME("white.tif", "1 1 1"));
#define ONE "pail-farm", "--local", "--allow-programs", "a.rib"
    g_autoptr(PailOutcome) first = pail_run(folder, "STOP=mkdir -p white.tif", ONE);
    g_assert_cmpint(first->status, ==, 1);
    pail_assert_contains(first->errors, "is kept in");
    g_autofree char *obstacle = g_build_filename(folder, "white.tif", NULL);
    g_assert_no_errno(g_rmdir(obstacle));
    g_autoptr(PailOutcome) second = pail_run(folder, ONE);
    pail_assert_contains(second->errors, "goes on from");
    g_autoptr(PailPicture) white = pail_picture_read(folder, "white.tif");
    g_assert_cmpfloat(pail_picture_mean(white, 0), >, 254);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/farm/tiles", test_tiles);
    g_test_add_func("/farm/only-what-is-missing", test_only_what_is_missing);
    g_test_add_func("/farm/searches-that-end-elsewhere", test_searches_that_end_elsewhere);
    g_test_add_func("/farm/options-of-pail", test_options_of_pail);
    g_test_add_func("/farm/needless-passes-are-skipped", test_needless_passes_are_skipped);
    g_test_add_func("/farm/edits", test_edits);
    g_test_add_func("/farm/pass-named-in-a-shader", test_pass_named_in_a_shader);
    g_test_add_func("/farm/models", test_models);
    g_test_add_func("/farm/dry-run", test_dry_run);
    g_test_add_func("/farm/refusals", test_refusals);
    g_test_add_func("/farm/failed-task-keeps-earlier-picture", test_failed_task_keeps_earlier_picture);
    g_test_add_func("/farm/failed-write-keeps-checkpoint", test_failed_write_keeps_checkpoint);
    g_test_add_func("/farm/changed-input", test_changed_input);
    g_test_add_func("/farm/max-running", test_max_running);
    g_test_add_func("/farm/limits-of-the-site", test_limits_of_the_site);
    g_test_add_func("/farm/worlds-of-one-number", test_worlds_of_one_number);
    return g_test_run();
}
