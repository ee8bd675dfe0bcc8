/* Deals the buckets of a frame to its threads, by their rank in the order of work.
 *
 * A thread takes a run of buckets at a time: neighbours share grids, and each needs a strip of the one
 * before, so threads side by side would wait for each other. When no run is left it takes buckets from the
 * far end of another's. */
#pragma once

#include <glib.h>

typedef struct PailBucketQueue PailBucketQueue;

PailBucketQueue *pail_bucket_queue_new(int columns, int rows, int thread_count);
void pail_bucket_queue_free(PailBucketQueue *queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailBucketQueue, pail_bucket_queue_free)

/* The next rank for `thread`, or -1 when all are taken. */
int pail_bucket_queue_pop(PailBucketQueue *queue, int thread);
