/* Programs that a signal ends in the middle of a picture: what they keep, and what they leave behind. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#include "host/output_file.h"
#include "host/temporary_folder.h"
#include "shots.h"

static bool lacks_proc;

/* Stands in for GLib's. Without /proc an output gets a hidden name, as it does on NFS. */
int(g_access)(const char *path, int mode)
{
    return lacks_proc && g_str_has_prefix(path, "/proc/") ? -1 : access(path, mode);
}

static void assert_becomes_empty(const char *folder)
{
    for (int tries = 0;; tries++) {
        g_autofree char *names = pail_scratch_list(folder);
        if (!*names)
            return;
        g_assert_cmpint(tries, <, 3000);
        g_usleep(G_USEC_PER_SEC / 100);
    }
}

static void assert_no_checkpoint(const char *folder, const char *subfolder)
{
    g_autofree char *path = g_build_filename(folder, subfolder, NULL);
    g_autofree char *names = pail_scratch_list(path);
    g_assert_null(strstr(names, "checkpoint"));
}

static void test_farm_task(const void *number)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailScratch) temporary = pail_scratch_new();
    g_autofree char *tmpdir = g_strconcat("TMPDIR=", temporary, NULL);
    g_autofree char *stop = g_strdup_printf("STOP=kill -%d $PPID", GPOINTER_TO_INT(number));
    write_stoppable_shot(folder);
    /* A kill gives no time to write. */
    const char *interval =
        GPOINTER_TO_INT(number) == SIGKILL ? "--checkpoint-interval=0" : "--checkpoint-interval=999";
#define FARM "pail-farm", "--local", "--allow-programs", "--tiles=2x1", "--bucket-size=4", interval, SHOT
    g_autoptr(PailOutcome) first = pail_run(folder, tmpdir, stop, FARM, "--threads=1");
    g_assert_cmpint(first->status, ==, 128 + GPOINTER_TO_INT(number));
    assert_becomes_empty(temporary);
    g_assert_null(pail_scratch_read(folder, "a 'picture' 1.tif"));

    g_autoptr(PailOutcome) second = pail_run(folder, tmpdir, FARM, "--threads=3");
    pail_assert_contains(second->errors, "frame 1 goes on from");
    g_assert_cmpint(second->status, ==, 0);
    assert_frame_matches(folder, 1, 1);
    assert_no_checkpoint(folder, "pail-farm.work");
}

static void test_pail(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_stoppable_shot(folder);
#define PAIL "pail", "--allow-programs", "--checkpoint=kept", "--bucket-size=4", "--threads=1", SHOT
    g_autoptr(PailOutcome) first = pail_run(folder, "STOP=kill -INT $PPID", PAIL);
    g_assert_cmpint(first->status, ==, 128 + SIGINT);
    g_autoptr(PailOutcome) second = pail_run(folder, PAIL, "--stats=statistics.json");
    pail_assert_contains(second->errors, "frame 1 goes on from");
    assert_frame_matches(folder, 1, 1);
    assert_no_checkpoint(folder, "kept");

    g_autoptr(PailOutcome) forgotten = pail_run(folder, "pail", "--checkpoint", SHOT, SHOT);
    pail_assert_contains(forgotten->errors, "cannot keep checkpoints in");
    g_assert_cmpint(forgotten->status, ==, 1);
    g_autofree char *program = pail_tool_path("pail");
    g_autoptr(PailOutcome) piped = pail_run(
        folder, "/bin/sh", "-c", "echo Format 4 4 1 WorldBegin WorldEnd | \"$0\" --checkpoint kept", program);
    pail_assert_contains(piped->errors, "has no checkpoints");
}

static void test_killed_with_model(void)
{
    if (skips_without_importer())
        return;
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autoptr(PailScratch) temporary = pail_scratch_new();
    g_autofree char *tmpdir = g_strconcat("TMPDIR=", temporary, NULL);
    pail_scratch_write(folder, "a.obj", "v -1 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
    pail_scratch_write(folder, "kill.rib", "System \"ls -R $TMPDIR; kill -KILL $PPID\"");
    g_autoptr(PailOutcome) outcome =
        pail_run(folder, tmpdir, "pail", "--allow-programs", "--resolution=4x4", "a.obj", "kill.rib");
    pail_assert_contains(outcome->output, "model.rib");
    g_assert_cmpint(outcome->status, ==, 128 + SIGKILL);
    assert_becomes_empty(temporary);
}

/* A copy of a live folder is what a kill of the whole control group leaves. */
static void test_sweep(void)
{
    if (!g_test_subprocess()) {
        g_autoptr(PailScratch) temporary = pail_scratch_new();
        g_autofree char *usual = g_strdup(g_get_tmp_dir());
        g_setenv("TMPDIR", temporary, true);
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
        g_setenv("TMPDIR", usual, true);
        g_test_trap_assert_passed();
        g_autofree char *names = pail_scratch_list(temporary);
        g_assert_cmpstr(names, ==, "pail-tmp-of-other-host pail-tmp-of-user");
        return;
    }
    g_autoptr(PailTemporaryFolder) live = pail_temporary_folder_new(NULL);
    static const char script[] = "mkdir \"$0/sub\" pail-tmp-of-user\n"
                                 "cp -R \"$0\" pail-tmp-left; cp -R \"$0\" pail-tmp-of-other-host\n"
                                 "echo elsewhere >pail-tmp-of-other-host/#owner";
    g_autoptr(PailOutcome) outcome = pail_run(g_get_tmp_dir(), "/bin/sh", "-ec", script, live->path);
    g_assert_cmpint(outcome->status, ==, 0);
    g_autoptr(PailTemporaryFolder) next = pail_temporary_folder_new(NULL);
    g_assert_nonnull(next);
    g_assert_true(g_file_test(live->path, G_FILE_TEST_IS_DIR));
}

static void test_hidden_output(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *path = g_build_filename(folder, "a.tif", NULL);
    lacks_proc = true;
    pid_t child = fork();
    if (child == 0) {
        pail_output_file_new(path, false, NULL);
        raise(SIGKILL);
    }
    waitpid(child, NULL, 0);
    g_autofree char *left = pail_scratch_list(folder);
    g_assert_true(g_str_has_prefix(left, ".pail-"));

    g_autoptr(PailOutputFile) slow = pail_output_file_new(path, false, NULL);
    g_assert_true(pail_output_file_write(path, "quick", 5, NULL));
    g_assert_true(pail_output_file_keep(slow, NULL));
    lacks_proc = false;
    g_autofree char *names = pail_scratch_list(folder);
    g_assert_cmpstr(names, ==, "a.tif");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/stopping/farm-task/terminated", GINT_TO_POINTER(SIGTERM), test_farm_task);
    g_test_add_data_func("/stopping/farm-task/killed", GINT_TO_POINTER(SIGKILL), test_farm_task);
    g_test_add_func("/stopping/pail", test_pail);
    g_test_add_func("/stopping/killed-with-model", test_killed_with_model);
    g_test_add_func("/stopping/sweep", test_sweep);
    g_test_add_func("/stopping/hidden-output", test_hidden_output);
    return g_test_run();
}
