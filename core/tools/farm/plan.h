/* What a farm run is to do. It is saved in the work folder, where each task reads it. */
#pragma once

#include "host/file_stamps.h"
#include "tools/command_line.h"

#define PAIL_FARM_ERROR g_quark_from_static_string("pail-farm-error")

/* What a task does with each world that it meets. */
enum {
    PAIL_WORLD_SKIP = '-',
    PAIL_WORLD_DEPTH_PASS = 'z',
    PAIL_WORLD_COLOR_PASS = 'c',
    PAIL_WORLD_PICTURE = 'P',
};

/* A world whose displays are results, and what a task must read and render before it. */
typedef struct {
    char *scene;
    int ordinal; /* among the scene's worlds */
    int number;
    int width, height;
    PailRect crop;
    GArray *frames;       /* pairs of first and last number: the frames that are read at all */
    char *worlds;         /* a PAIL_WORLD_ letter for each world in those frames, up to this one */
    GStrv needless_makes; /* "file:line" of Make requests that may fail, since their passes are skipped */
} PailFarmPicture;

typedef struct {
    int picture, tile;
} PailFarmTask;

typedef struct {
    char *directory; /* where pail-farm was started */
    char *work_folder;
    GStrv arguments; /* a command line of `pail` */
    PailCommandLine options;
    int columns, rows;
    GPtrArray *pictures;    /* of PailFarmPicture */
    GArray *tasks;          /* of PailFarmTask: only what is missing */
    PailFileStamps *inputs; /* as the planner read them; not saved */
} PailFarmPlan;

/* With no pictures or tasks yet. Fails on arguments that `pail` refuses or that make no sense on a farm. */
PailFarmPlan *pail_farm_plan_new(char **arguments, GError **error);
void pail_farm_plan_free(PailFarmPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailFarmPlan, pail_farm_plan_free)

char *pail_farm_plan_to_text(const PailFarmPlan *plan);
PailFarmPlan *pail_farm_plan_load(const char *path, GError **error);

static inline bool pail_farm_plan_is_tiled(const PailFarmPlan *plan)
{
    return plan->columns * plan->rows > 1;
}

/* A picture smaller than the grid of tiles has fewer of them. */
int pail_farm_tile_count(const PailFarmPlan *plan, const PailFarmPicture *picture);
PailRect pail_farm_tile_rect(const PailFarmPlan *plan, const PailFarmPicture *picture, int tile);

/* A file in the work folder that belongs to this part of the picture, as these options render it. */
char *pail_farm_work_file(const PailFarmPlan *plan, const PailFarmPicture *picture, PailRect part,
                          const char *extension);
