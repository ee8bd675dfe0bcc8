/* What one worker has spent and done since its statistics were last taken. */
#pragma once

#include "shading/profiler.h"

/* Each with its key in the statistics. */
#define PAIL_COUNTERS(X)                                                                                     \
    X(SAMPLES_TAKEN, "samples_taken")                                                                        \
    X(SAMPLES_IF_WIDENED, "samples_if_widened")                                                              \
    X(SAMPLES_COVERED, "samples_covered")                                                                    \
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
    double filter_seconds; /* the part of its stage that the filter's width bears on */
} PailWorkerStats;

typedef struct {
    PailWorkerStats stats;
    double lap_start;
    PailProfiler *profiler; /* or NULL */
} PailMeter;

/* Leaves the time since the last lap out of every stage. */
static inline void pail_meter_restart(PailMeter *meter)
{
    meter->lap_start = pail_clock_seconds();
    if (meter->profiler)
        pail_profiler_restart(meter->profiler);
}

/* Charges the time since the last lap to `stage`, and with the `points` that it diced or shaded to
 * `primitive`, if there is one. Returns that time. */
static inline double pail_meter_lap_points(PailMeter *meter, PailStage stage, const PailPrimitive *primitive,
                                           int points)
{
    double now = pail_clock_seconds(), seconds = now - meter->lap_start;
    meter->stats.seconds[stage] += seconds;
    meter->lap_start = now;
    if (meter->profiler)
        pail_profiler_lap(meter->profiler, stage, primitive, (PailExpense){seconds, .points = points});
    return seconds;
}

static inline double pail_meter_lap(PailMeter *meter, PailStage stage, const PailPrimitive *primitive)
{
    return pail_meter_lap_points(meter, stage, primitive, 0);
}
