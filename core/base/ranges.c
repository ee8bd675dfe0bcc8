#include "base/ranges.h"

#include "base/pool.h"

#include <glib.h>

typedef struct {
    PailRangeTask task;
    void *user;
    int count;
} RangeLoop;

/* Tasks alternate between the two ends. Two threads that first touch one huge page would both clear it. */
static void run_range(void *user, int index, G_GNUC_UNUSED int thread)
{
    const RangeLoop *loop = user;
    int range = index % 2 == 0 ? index / 2 : pail_range_count(loop->count) - 1 - index / 2;
    int first = range * PAIL_RANGE_LENGTH;
    loop->task(loop->user, first, first + MIN(PAIL_RANGE_LENGTH, loop->count - first));
}

void pail_ranges_run(int threads, int count, PailRangeTask task, void *user)
{
    if (count > PAIL_RANGE_LENGTH)
        pail_pool_run(threads, pail_range_count(count), run_range, &(RangeLoop){task, user, count});
    else if (count > 0)
        task(user, 0, count);
}
