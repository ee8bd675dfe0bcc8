/* pail-farm with Debian's Slurm. A System request in the scene lets a task wait for others, or meet its end.
 */
#include <glib/gstdio.h>

#include "cluster.h"
#include "shots.h"

#define farm(folder, ...) pail_run((folder), "pail-farm", "--allow-programs", __VA_ARGS__, SHOT)

/* A folder with an awkward name, and a shot whose array tasks each run `script` after their passes. */
static char *prepare(const PailScratch *scratch, int frame_count, const char *script)
{
    char *folder = g_build_filename(scratch, "Zoë's \"film\" 100%a", NULL);
    g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
    g_autofree char *text =
        g_strconcat("task=$SLURM_ARRAY_TASK_ID; [ -n \"$task\" ] || exit 0\n", script, NULL);
    pail_scratch_write(folder, "hook.sh", text);
    write_shot(folder, frame_count, "System \"sh hook.sh\"");
    return folder;
}

static void test_frames_at_once(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autofree char *folder = prepare(scratch, 3,
                                      "touch ready$task\n"
                                      "for try in $(seq 600); do\n"
                                      "    [ -e ready0 -a -e ready1 -a -e ready2 ] && exec touch met$task\n"
                                      "    sleep 0.1\n"
                                      "done\n");
    g_autoptr(PailOutcome) outcome =
        farm(folder, "--frames", "1-3", "--sbatch=--partition=render", "--work-folder", "back\\slash");
    pail_assert_contains(outcome->errors, "3 of 3 tasks done");
    g_assert_cmpint(outcome->status, ==, 0);
    g_autofree char *files = pail_scratch_list(folder);
    pail_assert_contains(files, "met0 met1 met2");
    for (int number = 1; number <= 3; number++)
        assert_frame_matches(folder, 3, number);
}

static void test_killed_tile(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autofree char *folder =
        prepare(scratch, 1, "echo >>starts\nif [ $task = 2 ]; then kill -KILL $SLURM_TASK_PID; fi\n");
    g_autoptr(PailScratch) temporary = pail_scratch_new();
    g_autofree char *tmpdir = g_strconcat("TMPDIR=", temporary, NULL);
    g_autoptr(PailOutcome) first =
        pail_run(folder, tmpdir, "pail-farm", "--allow-programs", "--tiles", "2x2", SHOT);
    g_autofree char *left = pail_scratch_list(temporary);
    g_assert_cmpstr(left, ==, "");
    pail_assert_contains(first->output, "stitch job");
    pail_assert_contains(first->errors, "3 of 4 tasks done");
    pail_assert_contains(first->errors, "1 of 1 pictures are missing");
    g_assert_cmpint(first->status, ==, 1);
    g_assert_null(pail_scratch_read(folder, "a 'picture' 1.tif"));

    g_autoptr(PailOutcome) second = farm(folder, "--tiles", "2x2");
    pail_assert_contains(second->errors, "1 of 1 tasks done");
    g_assert_cmpint(second->status, ==, 0);
    g_autoptr(GBytes) starts = pail_scratch_read(folder, "starts");
    g_assert_cmpuint(g_bytes_get_size(starts), ==, 5);
    assert_frame_matches(folder, 1, 1);
}

static void test_requeued_tile(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    g_autofree char *folder = prepare(scratch, 1,
                                      "if [ $task = 0 ] && [ -z \"$SLURM_RESTART_COUNT\" ]; then\n"
                                      "    touch requeued; scontrol requeue $SLURM_JOB_ID; sleep 30\n"
                                      "fi\n");
    g_autoptr(PailOutcome) submitted = farm(folder, "--tiles", "2x1", "--no-wait");
    g_assert_cmpint(submitted->status, ==, 0);
    g_autoptr(PailOutcome) watched = farm(folder, "--tiles", "2x1");
    pail_assert_contains(watched->errors, "nothing is submitted");
    g_assert_cmpint(watched->status, ==, 0);
    g_autofree char *files = pail_scratch_list(folder);
    pail_assert_contains(files, "requeued");
    assert_frame_matches(folder, 1, 1);
}

/* The site's arrays are shorter than the list of tasks. */
static void test_max_running(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_counting_hook(folder, "[ -n \"$SLURM_ARRAY_TASK_ID\" ] || exit 0\n");
    pail_scratch_write(folder, SHOT, "Format 6 1 1 WorldBegin System \"sh hook.sh\" WorldEnd");
    g_autoptr(PailOutcome) outcome = farm(folder, "--tiles=6x1", "--max-running=2");
    pail_assert_contains(outcome->errors, "4 jobs for the 6 tasks");
    g_assert_cmpint(outcome->status, ==, 0);
    assert_two_ran_at_once(folder);
}

static void test_cancelled_frame(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    write_stoppable_shot(folder);
    g_autoptr(PailOutcome) first = pail_run(folder, "STOP=trap '' TERM; scancel $SLURM_JOB_ID", "pail-farm",
                                            "--allow-programs", "--bucket-size=4", SHOT);
    g_assert_cmpint(first->status, ==, 1);
    g_autoptr(PailOutcome) second = farm(folder, "--bucket-size=4");
    g_assert_cmpint(second->status, ==, 0);
    g_autoptr(PailOutcome) logs = pail_run(folder, "/bin/sh", "-c", "cat pail-farm.work/*.log");
    pail_assert_contains(logs->output, "frame 1 goes on from");
    assert_frame_matches(folder, 1, 1);
}

static void test_refused_job(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    write_shot(scratch, 1, "");
    g_autoptr(PailOutcome) outcome = farm(scratch, "--sbatch=--partition=absent");
    pail_assert_contains(outcome->errors, "invalid partition");
    g_assert_cmpint(outcome->status, ==, 1);
}

static void test_unconfigured_slurm(void)
{
    g_autoptr(PailScratch) scratch = pail_scratch_new();
    write_shot(scratch, 1, "");
    g_autofree char *program = pail_tool_path("pail-farm");
    g_autoptr(PailOutcome) outcome = pail_run(scratch, "/usr/bin/env", "-u", "SLURM_CONF", program, SHOT);
    pail_assert_contains(outcome->errors, "there is no Slurm");
    assert_frame_matches(scratch, 1, 1);
}

static const char *obstacle;

static void skip(void)
{
    g_test_skip(obstacle);
}

int main(int argc, char **argv)
{
    obstacle = cluster_isolate(argv);
    bool isolated = obstacle == NULL;
    g_test_init(&argc, &argv, NULL);
    g_autoptr(PailScratch) folder = pail_scratch_new();
    if (isolated)
        cluster_start(folder);
    /* As in a user's profile. They must not hide the jobs. */
    g_setenv("SBATCH_JOB_NAME", "mine", true);
    g_setenv("SQUEUE_STATES", "suspended", true);
    g_test_add_func("/slurm/frames-at-once", isolated ? test_frames_at_once : skip);
    g_test_add_func("/slurm/killed-tile", isolated ? test_killed_tile : skip);
    g_test_add_func("/slurm/requeued-tile", isolated ? test_requeued_tile : skip);
    g_test_add_func("/slurm/max-running", isolated ? test_max_running : skip);
    g_test_add_func("/slurm/cancelled-frame", isolated ? test_cancelled_frame : skip);
    g_test_add_func("/slurm/refused-job", isolated ? test_refused_job : skip);
    g_test_add_func("/slurm/unconfigured", isolated ? test_unconfigured_slurm : skip);
    return g_test_run();
}
