/* Hands a plan to Slurm, through its own commands. Slurm does all scheduling and requeueing. */
#pragma once

#include "tools/farm/plan.h"

typedef struct {
    GStrv sbatch_options;
    int max_running;  /* of the tasks; 0 for no limit */
    gboolean dry_run; /* prints the scripts */
} PailSlurmOptions;

/* Refuses the options that rename the jobs, renumber their tasks, or send them where squeue does not look. */
bool pail_slurm_check_options(char **sbatch_options, GError **error);

/* The ids of the unfinished jobs of the plan's work folder, with commas between; "" if there are none.
 * The error is G_SPAWN_ERROR_NOENT where Slurm is not installed or not set up. */
char *pail_slurm_find_jobs(const PailFarmPlan *plan, GError **error);

/* Submits the tasks of the plan at `plan_path`, and the job that stitches them. Prints the jobs' ids. */
bool pail_slurm_submit(const PailFarmPlan *plan, const char *plan_path, const PailSlurmOptions *options,
                       GError **error);
