/* A parallel loop over a long array, a range of elements to a task. */
#pragma once

/* Elements that are cheap to fill cost mostly the kernel's clearing of their pages. */
enum { PAIL_RANGE_LENGTH = 1 << 16 };

typedef void (*PailRangeTask)(void *user, int first, int end);

/* Covers 0 to `count` with ranges that start at multiples of PAIL_RANGE_LENGTH. `threads` is as for
 * pail_pool_run(). */
void pail_ranges_run(int threads, int count, PailRangeTask task, void *user);

static inline int pail_range_count(int count)
{
    return count / PAIL_RANGE_LENGTH + (count % PAIL_RANGE_LENGTH > 0);
}
