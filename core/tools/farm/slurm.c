/* No name of a user's file stands in an #SBATCH line, whose quoting is not the shell's. */
#include "tools/farm/slurm.h"

#include "base/const.h"

#include <gio/gio.h>
#include <string.h>

/* Slurm's default limit. With more tasks, an element of the array takes several. */
enum { MAX_ARRAY_SIZE = 1000 };

static char *job_name(const PailFarmPlan *plan)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, plan->work_folder, -1);
    return g_strdup_printf("pail-%.8s", hash);
}

char *pail_slurm_script(const PailFarmPlan *plan, const char *plan_path, bool for_stitching)
{
    g_autofree char *name = job_name(plan);
    GString *script = g_string_new("#!/bin/sh\n#SBATCH --requeue\n#SBATCH --open-mode=append\n");
    g_string_append_printf(script, "#SBATCH --job-name=%s\n", name);
    guint size = MIN(plan->tasks->len, MAX_ARRAY_SIZE);
    if (!for_stitching)
        g_string_append_printf(script, "#SBATCH --array=0-%u\n", size - 1);
    if (!for_stitching && plan->options.job.threads > 0)
        g_string_append_printf(script, "#SBATCH --cpus-per-task=%d\n", plan->options.job.threads);

    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *quoted_program = g_shell_quote(program ? program : "pail-farm");
    g_autofree char *quoted_plan = g_shell_quote(plan_path);
    g_string_append_printf(script, "exec %s --plan %s ", quoted_program, quoted_plan);
    if (for_stitching)
        g_string_append(script, "--stitch\n");
    else
        g_string_append_printf(script, "--task \"$SLURM_ARRAY_TASK_ID\" --stride %u\n", size);
    return g_string_free(script, false);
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

char *pail_slurm_submit(const PailFarmPlan *plan, const char *script, char **sbatch_options,
                        const char *after, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char *log = log_pattern(plan->work_folder);
    g_strv_builder_add_many(builder, "sbatch", "--parsable", "--output", log, NULL);
    if (sbatch_options)
        g_strv_builder_addv(builder, pail_unconst(sbatch_options));
    g_autofree char *dependency = g_strconcat("--dependency=afterany:", after, NULL);
    if (after)
        g_strv_builder_add(builder, dependency);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    char *id = run((const char *const *)command, script, error);
    if (id)
        id[strcspn(id, ";")] = '\0'; /* a cluster's name may follow */
    return id;
}
