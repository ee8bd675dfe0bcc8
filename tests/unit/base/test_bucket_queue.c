#include "render/bucket_queue.h"

/* Threads ask in turn, each missing some turns at random. Returns the share of buckets that went to the
 * thread that took the one before. */
static double deal_frame(int columns, int rows, int threads)
{
    g_autoptr(PailBucketQueue) queue = pail_bucket_queue_new(columns, rows, threads);
    int count = columns * rows;
    g_autofree int *takers = g_new0(int, count);
    for (int turn = 0, left = count; left > 0; turn++) {
        if (turn >= threads && g_test_rand_int_range(0, 4) == 0)
            continue;
        int rank = pail_bucket_queue_pop(queue, turn % threads);
        g_assert_true(rank >= 0 && rank < count);
        g_assert_cmpint(takers[rank], ==, 0);
        takers[rank] = 1 + turn % threads;
        left--;
    }
    for (int thread = 0; thread < threads; thread++)
        g_assert_cmpint(pail_bucket_queue_pop(queue, thread), ==, -1);
    int neighbours = 0;
    for (int rank = 1; rank < count; rank++)
        neighbours += takers[rank] == takers[rank - 1];
    return (double)neighbours / count;
}

static void test_each_bucket_once(void)
{
    for (int i = 0; i < 200; i++)
        deal_frame(g_test_rand_int_range(1, 40), g_test_rand_int_range(1, 20), g_test_rand_int_range(1, 70));
}

static void test_runs_at_any_thread_count(void)
{
    for (int threads = 1; threads <= 64; threads *= 2) {
        g_assert_cmpfloat(deal_frame(40, 23, threads), >, 0.7);
        g_assert_cmpfloat(deal_frame(20, 15, threads), >, 0.6);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bucket-queue/each-bucket-once", test_each_bucket_once);
    g_test_add_func("/bucket-queue/runs-at-any-thread-count", test_runs_at_any_thread_count);
    return g_test_run();
}
