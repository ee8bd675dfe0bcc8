/* All tasks go into one array, so Slurm's own throttle is exact. Where the array must be shorter than the
 * list of tasks, each element takes several. No name of a user's file stands in an #SBATCH line, whose
 * quoting is not the shell's. */
#include "tools/farm/slurm.h"

#include "base/const.h"

#include <gio/gio.h>
#include <string.h>

/* For a site that does not tell its limit; Slurm's default allows it. */
enum { USUAL_ARRAY_SIZE = 1000 };

/* For a site that has turned arrays off, and a user who sets no limit. */
enum { USUAL_SEPARATE_JOBS = 100 };

static char *job_name(const PailFarmPlan *plan)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, plan->work_folder, -1);
    return g_strdup_printf("pail-%.8s", hash);
}

bool pail_slurm_check_options(char **sbatch_options, GError **error)
{
    static const char *const own[] = {"--job-name", "-J", "--array", "-a", "--clusters", "-M"};
    for (char **option = sbatch_options; option && *option; option++) {
        for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
            if (!g_str_has_prefix(*option, own[i]))
                continue;
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                        "with --sbatch=%s, pail-farm would lose track of its jobs", *option);
            return false;
        }
    }
    return true;
}

/* Some variables of a user's profile would override the script, or hide its jobs from squeue. */
static GSubprocess *start(const char *const *command, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "SQUEUE_") ||
            g_strv_contains((const char *[]){"SBATCH_JOB_NAME", "SBATCH_ARRAY_INX", NULL}, *name))
            g_subprocess_launcher_unsetenv(launcher, *name);
    return g_subprocess_launcher_spawnv(launcher, command, error);
}

/* What the command prints, without the white space around it. */
static char *run(const char *const *command, const char *input, GError **error)
{
    g_autoptr(GSubprocess) process = start(command, error);
    g_autoptr(GBytes) given = g_bytes_new(input, strlen(input));
    g_autoptr(GBytes) output = NULL;
    g_autoptr(GBytes) errors = NULL;
    if (!process || !g_subprocess_communicate(process, given, NULL, &output, &errors, error))
        return NULL;
    bool fine = g_subprocess_get_successful(process);
    gsize size = 0;
    const char *bytes = g_bytes_get_data(fine ? output : errors, &size);
    g_autofree char *text = g_strstrip(g_strndup(size ? bytes : "", size));
    if (fine)
        return g_steal_pointer(&text);
    bool is_not_set_up = strstr(text, "Could not establish a configuration source");
    g_set_error(error, G_SPAWN_ERROR, is_not_set_up ? G_SPAWN_ERROR_NOENT : G_SPAWN_ERROR_FAILED,
                "%s failed: %s", command[0], text);
    return NULL;
}

char *pail_slurm_find_jobs(const PailFarmPlan *plan, GError **error)
{
    g_autofree char *name = job_name(plan);
    g_autofree char *lines = run(
        (const char *[]){"squeue", "--noheader", "--all", "--format=%F", "--name", name, NULL}, "", error);
    if (!lines)
        return NULL;
    g_auto(GStrv) ids = g_strsplit(lines, "\n", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GString *list = g_string_new(NULL);
    for (char **id = ids; *id; id++)
        if (g_hash_table_add(seen, *id))
            g_string_append_printf(list, "%s%s", list->len ? "," : "", *id);
    return g_string_free(list, false);
}

/* ---- The site's limits */

/* The number after `name` in what "scontrol show config" prints, or `absent`. */
static guint read_setting(const char *configuration, const char *name, guint absent)
{
    g_autofree char *pattern = g_strdup_printf("\\b%s *= *(\\d{1,9})\\b", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *digits =
        g_regex_match(regex, configuration, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    return digits ? (guint)g_ascii_strtoull(digits, NULL, 10) : absent;
}

/* 0 if arrays are turned off. Each element counts toward MaxJobCount, which all users share. */
static guint max_array_size(void)
{
    g_autofree char *configuration = run((const char *[]){"scontrol", "show", "config", NULL}, "", NULL);
    if (!configuration)
        return USUAL_ARRAY_SIZE;
    guint indices = read_setting(configuration, "MaxArraySize", USUAL_ARRAY_SIZE);
    guint elements = read_setting(configuration, "max_array_tasks", G_MAXUINT);
    guint share = MAX(read_setting(configuration, "MaxJobCount", G_MAXUINT) / 2, 1);
    return MIN(indices, MIN(elements, share));
}

/* ---- Submitting */

/* Slurm expands % in all of a log's path, unless it holds a backslash: then it only drops single backslashes.
 */
static char *log_pattern(const char *folder)
{
    GString *pattern = g_string_new(folder);
    if (g_string_replace(pattern, "\\", "\\\\", 0) > 0)
        return g_string_free(g_string_append(pattern, "/jobs.log"), false);
    g_string_replace(pattern, "%", "%%", 0);
    return g_string_free(g_string_append(pattern, "/job-%j.log"), false);
}

typedef struct {
    const PailFarmPlan *plan;
    const char *plan_path;
    const PailSlurmOptions *options;
    GString *render_jobs; /* their ids, each after a colon */
} Submission;

static char *script_new(const Submission *submission, const char *directives, const char *arguments)
{
    g_autofree char *name = job_name(submission->plan);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *quoted_program = g_shell_quote(program ? program : "pail-farm");
    g_autofree char *quoted_plan = g_shell_quote(submission->plan_path);
    return g_strdup_printf("#!/bin/sh\n#SBATCH --requeue\n#SBATCH --open-mode=append\n#SBATCH --job-name=%s\n"
                           "%sexec %s --plan %s %s\n",
                           name, directives, quoted_program, quoted_plan, arguments);
}

/* The job that stitches starts once the others have ended in any way. */
static bool submit_script(const Submission *submission, const char *script, bool stitches, GError **error)
{
    if (submission->options->dry_run)
        return fputs(script, stdout) >= 0;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *log = log_pattern(submission->plan->work_folder);
    g_strv_builder_add_many(builder, "sbatch", "--parsable", "--output", log, NULL);
    if (submission->options->sbatch_options)
        g_strv_builder_addv(builder, pail_unconst(submission->options->sbatch_options));
    g_autofree char *dependency = g_strconcat("--dependency=afterany", submission->render_jobs->str, NULL);
    if (stitches && submission->render_jobs->len > 0)
        g_strv_builder_add(builder, dependency);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *id = run((const char *const *)command, script, error);
    if (!id)
        return false;
    id[strcspn(id, ";")] = '\0'; /* a cluster's name may follow */
    printf("%s job %s\n", stitches ? "stitch" : "render", id);
    fflush(stdout);
    if (!stitches)
        g_string_append_printf(submission->render_jobs, ":%s", id);
    return true;
}

/* `array` is a directive or empty, and `first_task` is a word for the shell. */
static bool submit_render_job(const Submission *submission, const char *array, const char *first_task,
                              guint stride, GError **error)
{
    g_autoptr(GString) directives = g_string_new(array);
    int threads = submission->plan->options.job.threads;
    if (threads > 0)
        g_string_append_printf(directives, "#SBATCH --cpus-per-task=%d\n", threads);
    g_autofree char *arguments = g_strdup_printf("--task %s --stride %u", first_task, stride);
    g_autofree char *script = script_new(submission, directives->str, arguments);
    return submit_script(submission, script, false, error);
}

static bool submit_array(const Submission *submission, guint size, GError **error)
{
    g_autoptr(GString) array = g_string_new(NULL);
    g_string_printf(array, "#SBATCH --array=0-%u", size - 1);
    if (submission->options->max_running > 0)
        g_string_append_printf(array, "%%%d", submission->options->max_running);
    return submit_render_job(submission, g_string_append_c(array, '\n')->str, "\"$SLURM_ARRAY_TASK_ID\"",
                             size, error);
}

static bool submit_separately(const Submission *submission, guint count, GError **error)
{
    for (guint i = 0; i < count; i++) {
        g_autofree char *first_task = g_strdup_printf("%u", i);
        if (!submit_render_job(submission, "", first_task, count, error))
            return false;
    }
    return true;
}

static bool submit_tasks(const Submission *submission, GError **error)
{
    guint tasks = submission->plan->tasks->len, array_size = max_array_size();
    guint max_running = (guint)submission->options->max_running;
    guint jobs = MIN(tasks, array_size > 0    ? array_size
                            : max_running > 0 ? max_running
                                              : USUAL_SEPARATE_JOBS);
    if (jobs < tasks)
        fprintf(stderr, "Slurm gets %u jobs for the %u tasks, so a time limit must cover %u tasks\n", jobs,
                tasks, (tasks + jobs - 1) / jobs);
    return (array_size > 0 ? submit_array : submit_separately)(submission, jobs, error);
}

bool pail_slurm_submit(const PailFarmPlan *plan, const char *plan_path, const PailSlurmOptions *options,
                       GError **error)
{
    g_autoptr(GString) render_jobs = g_string_new(NULL);
    const Submission submission = {plan, plan_path, options, render_jobs};
    if (plan->tasks->len > 0 && !submit_tasks(&submission, error))
        return false;
    g_autofree char *stitching = script_new(&submission, "", "--stitch");
    return !pail_farm_plan_is_tiled(plan) || submit_script(&submission, stitching, true, error);
}
