/* What one worker has spent and done since its tally was last taken. */
#pragma once

#include "scene/frame.h"
#include "trace/ray_scene.h"

#include <time.h>

/* Each with its key in the statistics. */
#define PAIL_COUNTERS(X)                                                                                     \
    X(SAMPLES_TAKEN, "samples_taken")                                                                        \
    X(SAMPLES_IF_WIDENED, "samples_if_widened")                                                              \
    X(STRIP_BYTES, "strip_bytes")                                                                            \
    X(PIECES_SPLIT, "pieces_split")                                                                          \
    X(PIECES_CULLED, "pieces_culled")                                                                        \
    X(GRIDS_DICED, "grids_diced")                                                                            \
    X(GRIDS_SHADED, "grids_shaded")                                                                          \
    X(POINTS_DICED, "points_diced")                                                                          \
    X(POINTS_SHADED, "points_shaded")                                                                        \
    X(MICROPOLYGONS, "micropolygons")                                                                        \
    X(HITS_SORTED, "hits_sorted")                                                                            \
    X(SHAPES_PREPARED, "geometry.shapes_prepared")

typedef enum {
#define PAIL_COUNTER_ENUM(name, key) PAIL_COUNT_##name,
    PAIL_COUNTERS(PAIL_COUNTER_ENUM)
#undef PAIL_COUNTER_ENUM
        PAIL_COUNTER_COUNT
} PailCounterKind;

typedef struct {
    double seconds[PAIL_STAGE_COUNT];
    uint64_t counts[PAIL_COUNTER_COUNT];
    PailRayCounts rays;
} PailTally;

/* Told how long a stage took over one primitive. */
typedef void (*PailCostListener)(void *user, const PailPrimitive *primitive, double seconds);

typedef struct {
    PailTally tally;
    double lap_start;
    PailCostListener listener; /* or NULL */
    void *user;
} PailMeter;

static inline double pail_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Leaves the time since the last lap out of every stage. */
static inline void pail_meter_restart(PailMeter *meter)
{
    meter->lap_start = pail_clock_seconds();
}

/* Charges the time since the last lap to `stage`, and to `primitive` if there is one. */
static inline void pail_meter_lap(PailMeter *meter, PailStage stage, const PailPrimitive *primitive)
{
    double now = pail_clock_seconds();
    meter->tally.seconds[stage] += now - meter->lap_start;
    if (meter->listener && primitive)
        meter->listener(meter->user, primitive, now - meter->lap_start);
    meter->lap_start = now;
}
