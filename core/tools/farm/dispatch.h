/* Gets a plan carried out, by Slurm or on this machine, and shows its progress. */
#pragma once

#include "tools/farm/slurm.h"

typedef struct {
    gboolean local, no_wait;
    PailSlurmOptions slurm; /* its limit on running tasks holds on this machine too */
} PailFarmDispatch;

bool pail_farm_dispatch(PailHost *host, const PailFarmPlan *plan, const PailFarmDispatch *how,
                        GError **error);

/* What an element of the job array does: the tasks `first`, `first + stride` and so on. Prints each failure.
 */
bool pail_farm_run_tasks(PailHost *host, const PailFarmPlan *plan, int first, int stride);

/* What the stitch job does: every picture whose tiles are all there. Prints each failure. */
bool pail_farm_run_stitching(PailHost *host, const PailFarmPlan *plan);
