/* Ordering the layers of eight samples. */
#include "hider/sort.h"

enum { ROOM = PAIL_LANES * (PAIL_SORT_MOST_LAYERS + 2) };

typedef struct {
    PailLayer layers[ROOM];
    int count;
    int32_t firsts[PAIL_LANES], backings[PAIL_LANES];
    float limits[PAIL_LANES];
} Samples;

/* In any order, gives a sample layers whose depths are their triangles: 1 to `count`. */
static void deal(Samples *samples, int lane, int count)
{
    samples->layers[0].hit.depth = NAN;
    samples->limits[lane] = 1000;
    PailLayer *layers = samples->layers + samples->count + 1;
    for (int i = 0; i < count; i++) {
        int other = g_test_rand_int_range(0, i + 1);
        layers[i] = (PailLayer){layers[other].hit, samples->firsts[lane]};
        layers[other].hit = (PailHit){(float)i + 1, i + 1, lane};
        samples->firsts[lane] = ++samples->count;
    }
}

static bool sort(const PailSortKernels *kernels, const Samples *samples, PailHit *sorted,
                 PailSortResult *result)
{
    const PailSortInput input = {samples->layers, samples->firsts, samples->limits, samples->backings, 1};
    return kernels->by_depth(&input, sorted, result);
}

static void test_order(const void *kernels)
{
    for (int most = 0; most <= PAIL_SORT_MOST_LAYERS; most++) {
        Samples samples = {0};
        int nearer[PAIL_LANES];
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            int count = lane == most % PAIL_LANES ? most : g_test_rand_int_range(0, most + 1);
            deal(&samples, lane, count);
            nearer[lane] = g_test_rand_int_range(0, count + 1);
            samples.limits[lane] = (float)nearer[lane] + 0.5f;
            samples.backings[lane] = g_test_rand_bit();
        }
        PailHit sorted[ROOM];
        PailSortResult result;
        g_assert_true(sort(kernels, &samples, sorted, &result));
        g_assert_cmpuint(result.unsettled, ==, 0);
        const PailHit *hit = sorted;
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            g_assert_cmpint(result.counts[lane], ==, nearer[lane]);
            g_assert_cmpint(result.kept >> lane & 1, ==, nearer[lane] > 0);
            for (int i = 1; i <= nearer[lane]; i++, hit++)
                g_assert_true(hit->depth == (float)i && hit->triangle == i && hit->weights == lane);
            hit += nearer[lane] > 0 && samples.backings[lane];
        }
    }
}

static void test_doubts(const void *kernels)
{
    PailHit sorted[ROOM];
    PailSortResult result;
    Samples samples = {0};
    deal(&samples, 3, 20);
    samples.layers[4].hit.depth = 6.5f;
    samples.layers[17].hit.depth = nextafterf(6.5f, 7);
    g_assert_true(sort(kernels, &samples, sorted, &result));
    g_assert_cmpuint(result.unsettled, ==, 1 << 3);

    samples.limits[3] = 6.5f;
    g_assert_false(sort(kernels, &samples, sorted, &result));

    samples = (Samples){0};
    deal(&samples, 5, PAIL_SORT_MOST_LAYERS + 1);
    g_assert_false(sort(kernels, &samples, sorted, &result));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/sort/order", PAIL_KERNEL_CHOOSE(pail_sort_kernels), test_order);
    g_test_add_data_func("/sort/order-baseline", &pail_sort_kernels_baseline, test_order);
    g_test_add_data_func("/sort/doubts", PAIL_KERNEL_CHOOSE(pail_sort_kernels), test_doubts);
    g_test_add_data_func("/sort/doubts-baseline", &pail_sort_kernels_baseline, test_doubts);
    return g_test_run();
}
