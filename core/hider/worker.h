/* What one thread brings to the hider. */
#pragma once

#include "base/arena.h"
#include "base/pool.h"
#include "hider/worker_stats.h"
#include "shading/shading.h"

typedef struct {
    PailShadingWorker *shading;
    PailArena *scratch;
    PailMeter meter;
} PailHiderWorker;

/* For a thread that has nothing to do until another finishes the `stage` of a node or a grid. */
static inline void pail_hider_worker_wait(PailHiderWorker *worker, PailOnce *once, PailStage stage)
{
    pail_once_wait(once);
    pail_meter_lap(&worker->meter, stage, NULL);
}
