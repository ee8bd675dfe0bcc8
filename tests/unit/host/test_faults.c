/* Faults end in a clear error and a failing status, and the earlier file stays whole. */
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/sysmacros.h>

#include "harness.h"
#include "mock.h"

static const char earlier[] = "P3 1 1 255 10 20 30\n"; /* a picture of one pixel */

static void assert_earlier_file(const char *folder, const char *name)
{
    g_autofree char *text = mock_read_text(folder, name);
    g_assert_cmpstr(text, ==, earlier);
}

static void test_unwritable_outputs(void)
{
    static const char *const cases[][2] = {
        {"--output=nowhere/out.tif", "\"nowhere/out.tif\": No such file"},
        {"--output=scene.mock/out.tif", "Not a directory"},
        {"--output=.", "Is a directory"},
        {"--output=pipe", "cannot write \"pipe\""},
        {"--stats=nowhere/s.json", "\"nowhere/s.json\": No such file"},
        {"--edits=nowhere.rib", "nowhere.rib"},
    };
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *pipe_path = g_build_filename(folder, "pipe", NULL);
    g_assert_no_errno(mkfifo(pipe_path, 0666));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailOutcome) outcome = mock_run(folder, "[display]\n", cases[i][0], "--progress");
        g_assert_cmpint(outcome->status, ==, 1);
        pail_assert_contains(outcome->errors, cases[i][1]);
        g_assert_null(strstr(outcome->errors, "R90000"));
        mock_assert_files(folder, "pipe scene.mock");
    }
}

/* A limit on the size of files makes writes fail just as a full disk does. */
static void test_full_disk(const void *type)
{
    g_autofree char *driver_name = g_strdup_printf("d_%s.so", (const char *)type);
    g_autofree char *driver = g_test_build_filename(G_TEST_BUILT, "display-drivers", driver_name, NULL);
    if (!g_file_test(driver, G_FILE_TEST_EXISTS)) {
        g_test_skip("this driver is not built");
        return;
    }
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *program = pail_tool_path("pail");
    g_autofree char *scene = g_strdup_printf("[display]\nname=out\ntype=%s\ndither=0.5\nmode=%s\n",
                                             (const char *)type, g_str_equal(type, "png") ? "rgba" : "rgbaz");
    pail_scratch_write(folder, "scene.mock", scene);
    pail_scratch_write(folder, "out", earlier);
    /* The first fills the disk only as the file is closed. */
    static const char *const sizes[] = {"44x20", "400x300"};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(PailOutcome) outcome = pail_run(folder, "/bin/sh", "-c", "ulimit -f 1; exec \"$@\"", "sh",
                                                  program, "--resolution", sizes[i], "scene.mock");
        g_assert_cmpstr(outcome->errors, ==, "scene.mock:1: error: cannot write \"out\": File too large\n");
        g_assert_cmpint(outcome->status, ==, 1);
        assert_earlier_file(folder, "out");
        mock_assert_files(folder, "out scene.mock");
    }
}

/* Root needs to drop its right to write anywhere. */
static void test_read_only_folder(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *program = pail_tool_path("pail");
    pail_scratch_write(folder, "scene.mock", "[display]\n");
    pail_scratch_write(folder, "out.tif", earlier);
    g_assert_no_errno(g_chmod(folder, 0500));
    g_autoptr(PailOutcome) outcome =
        geteuid() == 0 ? pail_run(folder, "/usr/bin/setpriv", "--bounding-set=-dac_override",
                                  "--inh-caps=-all", program, "scene.mock")
                       : pail_run(folder, program, "scene.mock");
    g_assert_no_errno(g_chmod(folder, 0700));
    g_assert_cmpstr(outcome->errors, ==,
                    "scene.mock:1: error: cannot write \"out.tif\": Permission denied\n");
    g_assert_cmpint(outcome->status, ==, 1);
    assert_earlier_file(folder, "out.tif");
}

/* A device is written in place. The test has its own copy of /dev/full, which a failure must not remove. */
static void test_full_device(void)
{
    static const char *const names[] = {"full.tif", "full.png", "full.exr"};
    g_autoptr(PailScratch) folder = pail_scratch_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        if (mknod(path, S_IFCHR | 0600, makedev(1, 7)) != 0) {
            g_test_skip("this user cannot make a device");
            return;
        }
        g_autoptr(PailOutcome) outcome =
            mock_run(folder, "[display]\n", "--resolution=400x300", "--output", names[i]);
        pail_assert_contains(outcome->errors, "error: cannot write");
        g_assert_cmpint(outcome->status, ==, 1);
        g_assert_true(g_file_test(path, G_FILE_TEST_EXISTS));
    }
}

static void test_failing_driver(void)
{
    static const char *const cases[][2] = {
        {"type=mock\nname=fail-open", "told to fail-open\n"},
        {"type=mock\nname=fail-data", "told to fail-data\n"},
        {"type=mock\nname=fail-close", "told to fail-close\n"},
        {"type=mock\nname=nonsense", "unknown type"},
        {"type=absent\nname=x", "d_absent.so"},
        {"type=zfile\nname=x", "needs the mode \"z\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(PailScratch) folder = pail_scratch_new();
        g_autofree char *scene = g_strconcat("[display1]\n[display2]\n", cases[i][0], NULL);
        g_autoptr(PailOutcome) outcome = mock_run(folder, scene, NULL);
        g_assert_cmpint(outcome->status, ==, 1);
        pail_assert_contains(outcome->errors, "scene.mock:2: error: ");
        pail_assert_contains(outcome->errors, cases[i][1]);
        g_autoptr(PailPicture) survivor = pail_picture_read(folder, "out.tif");
        g_assert_cmpfloat(pail_picture_mean(survivor, 3), ==, 191);
    }
}

static void test_renderer_gives_up(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "out.tif", earlier);
    g_autoptr(PailOutcome) outcome = mock_run(folder, "[frame]\nstop_after=9\n[display]\n", NULL);
    g_assert_cmpint(outcome->status, ==, 1);
    assert_earlier_file(folder, "out.tif");
    mock_assert_files(folder, "out.tif scene.mock");
}

/* Sends the signal once a quarter of a picture of 400 by 400 is done. */
static void interrupt(const char *folder, int signal_number)
{
    pail_scratch_write(folder, "out.tif", earlier);
    pail_scratch_write(folder, "scene.mock", "[frame]\nwidth=400\nheight=400\nstall_after=25\n[display]\n");
    g_autofree char *program = pail_tool_path("pail");
    g_autoptr(GSubprocess) process =
        g_subprocess_new(G_SUBPROCESS_FLAGS_STDERR_PIPE, NULL, program, "-C", folder, "--progress",
                         "--bucket-size=40", "scene.mock", NULL);
    g_autoptr(GDataInputStream) lines = g_data_input_stream_new(g_subprocess_get_stderr_pipe(process));
    for (bool reached = false; !reached;) {
        g_autofree char *line = g_data_input_stream_read_line(lines, NULL, NULL, NULL);
        g_assert_nonnull(line);
        reached = g_str_equal(line, "R90000 25%");
    }
    g_subprocess_send_signal(process, signal_number);
    g_usleep(200);
    g_subprocess_send_signal(process, signal_number); /* as timeout(1) does */
    g_assert_true(g_subprocess_wait(process, NULL, NULL));
    g_assert_true(g_subprocess_get_if_signaled(process));
    g_assert_cmpint(g_subprocess_get_term_sig(process), ==, signal_number);
    assert_earlier_file(folder, "out.tif");
}

static void test_interrupt(const void *signal_number)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    interrupt(folder, GPOINTER_TO_INT(signal_number));
    mock_assert_files(folder, "out.partial.tif out.tif scene.mock");
    g_autoptr(PailPicture) partial = pail_picture_read(folder, "out.partial.tif");
    g_assert_cmpfloat(pail_picture_mean(partial, 3), ==, 191 / 4.0);
    g_assert_cmpfloat(pail_picture_at(partial, 199, 119)[3], ==, 191);
    g_assert_cmpfloat(pail_picture_at(partial, 200, 119)[3], ==, 0);
}

static void test_kill(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    interrupt(folder, SIGKILL);
    mock_assert_files(folder, "out.tif scene.mock");
    mock_render(folder, "[display]\n", NULL);
}

static void test_replacing_keeps_link_and_mode(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *real_path = g_build_filename(folder, "real.tif", NULL);
    g_autofree char *link_path = g_build_filename(folder, "out.tif", NULL);
    pail_scratch_write(folder, "real.tif", earlier);
    g_assert_no_errno(g_chmod(real_path, 0640));
    g_assert_no_errno(symlink("real.tif", link_path));
    mock_render(folder, "[display]\n", NULL);
    g_assert_true(g_file_test(link_path, G_FILE_TEST_IS_SYMLINK));
    GStatBuf status;
    g_assert_no_errno(g_stat(real_path, &status));
    g_assert_cmpint(status.st_mode & 0777, ==, 0640);
    g_assert_cmpint(status.st_size, >, sizeof earlier);
}

int main(int argc, char **argv)
{
    mock_test_init(&argc, &argv);
    g_test_add_func("/faults/unwritable-outputs", test_unwritable_outputs);
    g_test_add_data_func("/faults/full-disk/tiff", "tiff", test_full_disk);
    g_test_add_data_func("/faults/full-disk/png", "png", test_full_disk);
    g_test_add_data_func("/faults/full-disk/exr", "exr", test_full_disk);
    g_test_add_data_func("/faults/full-disk/zfile", "zfile", test_full_disk);
    g_test_add_data_func("/faults/full-disk/shadow", "shadow", test_full_disk);
    g_test_add_func("/faults/read-only-folder", test_read_only_folder);
    g_test_add_func("/faults/full-device", test_full_device);
    g_test_add_func("/faults/failing-driver", test_failing_driver);
    g_test_add_func("/faults/renderer-gives-up", test_renderer_gives_up);
    g_test_add_data_func("/faults/sigint", GINT_TO_POINTER(SIGINT), test_interrupt);
    g_test_add_data_func("/faults/sigterm", GINT_TO_POINTER(SIGTERM), test_interrupt);
    g_test_add_data_func("/faults/sighup", GINT_TO_POINTER(SIGHUP), test_interrupt);
    g_test_add_data_func("/faults/sigusr1", GINT_TO_POINTER(SIGUSR1), test_interrupt);
    g_test_add_func("/faults/sigkill", test_kill);
    g_test_add_func("/faults/replacing-keeps-link-and-mode", test_replacing_keeps_link_and_mode);
    return g_test_run();
}
