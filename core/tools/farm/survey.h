/* Reads a scene without rendering it, to learn what its worlds and Make requests need from each other. */
#pragma once

#include "tools/farm/outputs.h"
#include "tools/farm/plan.h"

/* A world or a Make request. */
typedef struct PailFarmStep {
    bool is_world;
    char *place;       /* "file:line" */
    GPtrArray *needs;  /* of PailFarmStep: the earlier ones whose files it is seen to read */
    GPtrArray *writes; /* of paths in a scratch folder */
    bool is_read;      /* by a later step */
    /* Of a world. */
    int number;
    int width, height;
    PailRect crop;
    bool depth_only;
    bool bakes;      /* surely */
    GArray *outputs; /* of PailFarmOutput, should it be a picture */
} PailFarmStep;

/* The steps of all frames, in order. The scene's errors are printed, and counted in `error_count`. `guard`
 * and the plan's inputs get the files that it reads. */
GPtrArray *pail_farm_survey(const char *scene, const PailFarmPlan *plan, PailGuard *guard, int *error_count,
                            GError **error);
