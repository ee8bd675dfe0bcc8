/* Progress and success are read from the receipts alone. Slurm is asked only whether its jobs have ended. */
#include "tools/farm/dispatch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "host/output_file.h"
#include "tools/console.h"
#include "tools/farm/receipt.h"
#include "tools/farm/task.h"
#include "tools/printing.h"
#include "tools/signals.h"

/* Polling slows down, since a controller serves many users. */
enum { FIRST_PAUSE = G_USEC_PER_SEC / 4, LONGEST_PAUSE = 10 * G_USEC_PER_SEC };

static bool print_failure(const GError *error)
{
    pail_print_line(stderr, "pail-farm: error: %s", error->message);
    return false;
}

bool pail_farm_run_tasks(PailHost *host, const PailFarmPlan *plan, int first, int stride)
{
    bool fine = true;
    for (guint i = first; i < plan->tasks->len && !pail_signals_interrupted(); i += stride) {
        g_autoptr(GError) error = NULL;
        PailFarmTask task = g_array_index(plan->tasks, PailFarmTask, i);
        fine &= pail_farm_render(host, plan, task, &error) || print_failure(error);
    }
    return fine;
}

bool pail_farm_run_stitching(PailHost *host, const PailFarmPlan *plan)
{
    bool fine = true;
    for (guint i = 0; i < plan->pictures->len && !pail_signals_interrupted(); i++) {
        g_autoptr(GError) error = NULL;
        fine &= pail_farm_stitch(host, plan, plan->pictures->pdata[i], &error) || print_failure(error);
    }
    return fine;
}

/* ---- Progress */

static GPtrArray *find_missing_pictures(const PailFarmPlan *plan)
{
    GPtrArray *missing = g_ptr_array_new();
    for (guint i = 0; i < plan->pictures->len; i++)
        if (!pail_receipt_holds(pail_receipt_of_picture(plan, plan->pictures->pdata[i]), NULL))
            g_ptr_array_add(missing, plan->pictures->pdata[i]);
    return missing;
}

/* So that only what changes during this run is named at its end. */
static void remove_outdated_receipts(const PailFarmPlan *plan, const GPtrArray *missing)
{
    for (guint i = 0; i < missing->len; i++)
        pail_receipt_remove(pail_receipt_of_picture(plan, missing->pdata[i]));
    for (guint i = 0; i < plan->tasks->len; i++) {
        PailFarmTask task = g_array_index(plan->tasks, PailFarmTask, i);
        PailReceipt receipt = pail_receipt_of_tile(plan, plan->pictures->pdata[task.picture], task.tile);
        if (!pail_receipt_holds(receipt, NULL))
            pail_receipt_remove(receipt);
    }
}

static bool check_pictures(const PailFarmPlan *plan, bool has_logs, GError **error)
{
    g_autoptr(GPtrArray) missing = find_missing_pictures(plan);
    if (missing->len == 0)
        return true;
    g_autofree char *changes =
        pail_receipts_describe_changes(plan, (const PailFarmPicture *const *)missing->pdata, missing->len);
    g_autofree char *logs =
        has_logs ? g_strconcat("; the logs are in ", plan->work_folder, NULL) : g_strdup("");
    if (changes)
        g_set_error(error, PAIL_FARM_ERROR, 0,
                    "%s during the run; run again to render %u of %u pictures anew%s", changes, missing->len,
                    plan->pictures->len, logs);
    else
        g_set_error(error, PAIL_FARM_ERROR, 0,
                    "%u of %u pictures are missing; run again to render only those%s", missing->len,
                    plan->pictures->len, logs);
    return false;
}

static void print_progress(const PailFarmPlan *plan, guint done)
{
    if (plan->options.progress_stream)
        pail_console_print_progress(plan->options.progress_stream, (int)(100 * done / plan->tasks->len));
    else
        fprintf(stderr, "%u of %u tasks done\n", done, plan->tasks->len);
}

/* `waiting` holds the tasks that were not done at the last look. */
static void update_progress(const PailFarmPlan *plan, GArray *waiting)
{
    guint count_before = waiting->len;
    for (guint i = waiting->len; i-- > 0;) {
        PailFarmTask task = g_array_index(waiting, PailFarmTask, i);
        const PailFarmPicture *picture = plan->pictures->pdata[task.picture];
        if (pail_receipt_holds(pail_receipt_of_tile(plan, picture, task.tile), NULL) ||
            pail_receipt_holds(pail_receipt_of_picture(plan, picture), NULL))
            g_array_remove_index_fast(waiting, i);
    }
    if (waiting->len != count_before)
        print_progress(plan, plan->tasks->len - waiting->len);
}

/* ---- On this machine */

typedef struct {
    PailHost *host;
    PailFarmPlan plan; /* a shallow copy, with each task's share of the processors */
    GMutex lock;
    guint done;
} LocalRun;

static void run_local_task(void *task, void *user)
{
    LocalRun *run = user;
    g_autoptr(GError) error = NULL;
    if (pail_signals_interrupted() ||
        !(pail_farm_render(run->host, &run->plan, *(PailFarmTask *)task, &error) || print_failure(error)))
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&run->lock);
    print_progress(&run->plan, ++run->done);
}

static void run_here(PailHost *host, const PailFarmPlan *plan, int max_running)
{
    LocalRun run = {host, .plan = *plan};
    int at_once = MAX(MIN(max_running, (int)plan->tasks->len), 1);
    if (plan->options.job.threads == 0)
        run.plan.options.job.threads = ((int)g_get_num_processors() + at_once - 1) / at_once;
    g_mutex_init(&run.lock);
    pail_signals_start(true);
    GThreadPool *pool = g_thread_pool_new(run_local_task, &run, at_once, true, NULL);
    for (guint i = 0; i < plan->tasks->len; i++)
        g_thread_pool_push(pool, &g_array_index(plan->tasks, PailFarmTask, i), NULL);
    g_thread_pool_free(pool, false, true);
    if (pail_farm_plan_is_tiled(plan))
        pail_farm_run_stitching(host, plan);
    pail_signals_finish();
    g_mutex_clear(&run.lock);
}

/* ---- With Slurm */

/* Named by its contents, so that it never changes under a job that waits. */
static char *plan_path(const PailFarmPlan *plan, const char *text)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strdup_printf("%s/%.16s.plan", plan->work_folder, hash);
}

static bool submit(const PailFarmPlan *plan, const PailFarmDispatch *how, GError **error)
{
    g_autofree char *text = pail_farm_plan_to_text(plan);
    g_autofree char *path = plan_path(plan, text);
    return (how->slurm.dry_run || pail_output_file_write(path, text, strlen(text), error)) &&
           pail_slurm_submit(plan, path, &how->slurm, error);
}

static bool wait_for_jobs(const PailFarmPlan *plan, GError **error)
{
    g_autoptr(GArray) waiting = g_array_copy(plan->tasks);
    for (gulong pause = FIRST_PAUSE;; pause = MIN(pause + pause / 8, LONGEST_PAUSE)) {
        g_usleep(pause);
        g_autofree char *jobs = pail_slurm_find_jobs(plan, error);
        update_progress(plan, waiting);
        if (!jobs || !*jobs)
            return jobs != NULL;
    }
}

bool pail_farm_dispatch(PailHost *host, const PailFarmPlan *plan, const PailFarmDispatch *how, GError **error)
{
    g_autoptr(GPtrArray) missing = find_missing_pictures(plan);
    fprintf(stderr, "%u of %u pictures to do, in %u tasks\n", missing->len, plan->pictures->len,
            plan->tasks->len);
    if (missing->len == 0 || how->slurm.dry_run)
        return missing->len == 0 || submit(plan, how, error);
    if (g_mkdir_with_parents(plan->work_folder, 0777) != 0) {
        g_set_error(error, PAIL_FARM_ERROR, 0, "cannot make the work folder %s: %s", plan->work_folder,
                    g_strerror(errno));
        return false;
    }

    g_autoptr(GError) cause = NULL;
    g_autofree char *jobs = how->local ? NULL : pail_slurm_find_jobs(plan, &cause);
    if (cause && !g_error_matches(cause, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)) {
        g_set_error(error, PAIL_FARM_ERROR, 0, "%s; --local renders on this machine", cause->message);
        return false;
    }
    if (!jobs || !*jobs)
        remove_outdated_receipts(plan, missing);
    if (!jobs) {
        if (cause)
            fputs("there is no Slurm, so the tasks run on this machine\n", stderr);
        run_here(host, plan, how->slurm.max_running);
        return check_pictures(plan, false, error);
    }
    if (*jobs)
        fprintf(stderr, "nothing is submitted while the earlier jobs %s are in the queue\n", jobs);
    else if (!submit(plan, how, error))
        return false;
    return how->no_wait || (wait_for_jobs(plan, error) && check_pictures(plan, true, error));
}
