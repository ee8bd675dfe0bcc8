/* pail-farm: renders frames or tiles as Slurm jobs, or on this machine. The jobs run this program too. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "host/view_transform.h"
#include "tools/arguments.h"
#include "tools/farm/dispatch.h"
#include "tools/farm/planner.h"
#include "tools/out_of_memory.h"
#include "tools/printing.h"
#include "tools/signals.h"

enum { MAX_TILES_PER_SIDE = 256 };

typedef struct {
    PailFarmDispatch how;
    int columns, rows;
    char *work_folder;
    gboolean version;
    /* Within a job. */
    char *plan_path;
    int task, stride;
    gboolean stitch;
} Command;

static gboolean set_tiles(const char *option, const char *value, void *user, GError **error)
{
    Command *command = user;
    bool valid = pail_parse_size(value, 1, MAX_TILES_PER_SIDE, &command->columns, &command->rows);
    if (!valid)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s needs columns and rows from 1 to %d, such as 4x3, not \"%s\"", option,
                    MAX_TILES_PER_SIDE, value);
    return valid;
}

static gboolean set_max_running(const char *option, const char *value, void *user, GError **error)
{
    bool valid = pail_parse_integer(value, 1, G_MAXINT, &((Command *)user)->how.slurm.max_running);
    if (!valid)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "%s needs a number of tasks, 1 or more, not \"%s\"", option, value);
    return valid;
}

/* Leaves the options of `pail`, and the scenes, in `arguments`. */
static bool parse(Command *command, GStrv *arguments, GError **error)
{
    const GOptionArg flag = G_OPTION_ARG_NONE, path = G_OPTION_ARG_FILENAME;
    const GOptionFlags hidden = G_OPTION_FLAG_HIDDEN;
    const GOptionEntry entries[] = {
        {"tiles", 0, 0, G_OPTION_ARG_CALLBACK, set_tiles, "Cut each picture into tiles", "COLUMNSxROWS"},
        {"max-running", 0, 0, G_OPTION_ARG_CALLBACK, set_max_running, "Run at most this many tasks at once",
         "N"},
        {"sbatch", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &command->how.slurm.sbatch_options,
         "Pass this to sbatch, as in --sbatch=--partition=render", "OPTION"},
        {"work-folder", 0, 0, path, &command->work_folder, "For tiles, checkpoints and logs (pail-farm.work)",
         "DIR"},
        {"dry-run", 0, 0, flag, &command->how.slurm.dry_run, "Only print the job scripts", NULL},
        {"local", 0, 0, flag, &command->how.local, "Render on this machine even if there is Slurm", NULL},
        {"no-wait", 0, 0, flag, &command->how.no_wait, "Return once the jobs are submitted", NULL},
        {"version", 0, 0, flag, &command->version, "Print the version", NULL},
        {"plan", 0, hidden, path, &command->plan_path, NULL, NULL},
        {"task", 0, hidden, G_OPTION_ARG_INT, &command->task, NULL, NULL},
        {"stride", 0, hidden, G_OPTION_ARG_INT, &command->stride, NULL, NULL},
        {"stitch", 0, hidden, flag, &command->stitch, NULL, NULL},
        G_OPTION_ENTRY_NULL,
    };
    GOptionGroup *group = g_option_group_new("pail-farm", "", "", command, NULL);
    g_option_group_add_entries(group, entries);
    g_autoptr(GOptionContext) context = g_option_context_new("SCENE...");
    g_option_context_set_main_group(context, group);
    g_option_context_set_ignore_unknown_options(context, true);
    g_option_context_set_summary(
        context, "Renders the frames of each SCENE (RIB or a model) that are still missing, through Slurm.");
    g_option_context_set_description(
        context, "The options of pail work too, such as --frames, --edits and --threads.\n");
    return g_option_context_parse_strv(context, arguments, error) &&
           pail_slurm_check_options(command->how.slurm.sbatch_options, error);
}

static bool run_job(PailHost *host, const Command *command, GError **error)
{
    g_autoptr(PailFarmPlan) plan = pail_farm_plan_load(command->plan_path, error);
    if (!plan || !pail_command_line_enter(&plan->options, plan->directory, error))
        return false;
    const char *granted = g_getenv("SLURM_CPUS_ON_NODE");
    if (plan->options.job.threads == 0 && granted)
        plan->options.job.threads = (int)strtol(granted, NULL, 10);
    pail_signals_start(true);
    bool fine = command->stitch ? pail_farm_run_stitching(host, plan)
                                : pail_farm_run_tasks(host, plan, command->task, MAX(command->stride, 1));
    pail_signals_finish();
    return fine;
}

static bool start(PailHost *host, const Command *command, char **arguments, GError **error)
{
    g_autoptr(PailFarmPlan) plan = pail_farm_plan_new(arguments, error);
    if (!plan || !pail_command_line_enter(&plan->options, plan->options.working_folder, error))
        return false;
    if (!pail_view_transform_check_overrides(&plan->options.routing.view_transform, error))
        return false;
    plan->directory = g_get_current_dir();
    plan->work_folder =
        g_canonicalize_filename(command->work_folder ? command->work_folder : "pail-farm.work", NULL);
    plan->columns = command->columns;
    plan->rows = command->rows;
    return pail_farm_plan_make(plan, host, error) && pail_farm_dispatch(host, plan, &command->how, error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    pail_exit_when_out_of_memory("pail-farm");
    g_autoptr(PailHost) host = pail_host_new();
    g_auto(GStrv) arguments = g_strdupv(argv);
    g_autoptr(GError) error = NULL;
    Command command = {.columns = 1, .rows = 1};
    bool fine = parse(&command, &arguments, &error);
    if (fine && command.version)
        puts("pail-farm " PAIL_VERSION);
    else if (fine)
        fine = command.plan_path ? run_job(host, &command, &error) : start(host, &command, arguments, &error);
    g_strfreev(command.how.slurm.sbatch_options);
    g_free(command.work_folder);
    g_free(command.plan_path);
    if (error)
        pail_print_line(stderr, "pail-farm: error: %s", error->message);
    return fine ? EXIT_SUCCESS : error && error->domain == G_OPTION_ERROR ? PAIL_EXIT_USAGE : EXIT_FAILURE;
}
