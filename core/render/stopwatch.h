/* Times work by which a draft is sized. */
#pragma once

#include "hider/worker.h"

typedef struct {
    double start;
    clock_t processor_start;
} PailStopwatch;

static inline PailStopwatch pail_stopwatch_start(void)
{
    return (PailStopwatch){pail_clock_seconds(), clock()};
}

/* The processor time caps it, or a machine that is busy for a moment would get coarse drafts for good. */
static inline double pail_stopwatch_read(PailStopwatch stopwatch)
{
    return fmin(pail_clock_seconds() - stopwatch.start,
                (double)(clock() - stopwatch.processor_start) / CLOCKS_PER_SEC);
}
