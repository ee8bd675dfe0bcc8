#include "render/bucket_queue.h"

#include "base/assert.h"

/* Geometry is freed in order of rank, so all the runs together span only half a row, unless that would make
 * them shorter than this. */
enum { SHORTEST_RUN = 4 };

typedef struct {
    int first, end;
} RankRange;

struct PailBucketQueue {
    GMutex lock;
    RankRange undealt;
    int run_length;
    int thread_count;
    RankRange runs[]; /* what each thread has left */
};

PailBucketQueue *pail_bucket_queue_new(int columns, int rows, int thread_count)
{
    PailBucketQueue *queue = g_malloc0(sizeof *queue + thread_count * sizeof(RankRange));
    g_mutex_init(&queue->lock);
    queue->undealt.end = columns * rows;
    int fair_share = MAX(columns * rows / thread_count, 1);
    queue->run_length = MAX(columns / (2 * thread_count), MIN(SHORTEST_RUN, fair_share));
    queue->thread_count = thread_count;
    return queue;
}

void pail_bucket_queue_free(PailBucketQueue *queue)
{
    g_mutex_clear(&queue->lock);
    g_free(queue);
}

static int length(const RankRange *range)
{
    return range->end - range->first;
}

static RankRange deal(PailBucketQueue *queue)
{
    int first = queue->undealt.first;
    queue->undealt.first += MIN(queue->run_length, length(&queue->undealt));
    return (RankRange){first, queue->undealt.first};
}

/* The far half of the longest run. */
static RankRange steal(PailBucketQueue *queue)
{
    RankRange *longest = queue->runs;
    for (RankRange *run = queue->runs; run < queue->runs + queue->thread_count; run++)
        if (length(run) > length(longest))
            longest = run;
    int end = longest->end;
    longest->end -= (length(longest) + 1) / 2;
    return (RankRange){longest->end, end};
}

int pail_bucket_queue_pop(PailBucketQueue *queue, int thread)
{
    pail_assert(thread >= 0 && thread < queue->thread_count);
    RankRange *run = &queue->runs[thread];
    g_mutex_lock(&queue->lock);
    if (length(run) == 0)
        *run = length(&queue->undealt) > 0 ? deal(queue) : steal(queue);
    int rank = length(run) > 0 ? run->first++ : -1;
    g_mutex_unlock(&queue->lock);
    return rank;
}
