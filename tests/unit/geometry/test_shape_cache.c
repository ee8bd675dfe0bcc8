/* What the shape cache keeps, and when it lets go. */
#include "geometry/shape_cache.h"

enum { SHAPE_COUNT = 4, SHAPE_BYTES = 1 << 20 };

static const PailShape shapes[SHAPE_COUNT] = {{.id = 1}, {.id = 2}, {.id = 3}, {.id = 4}};

static void *prepare(PailCachedShape *entry, G_GNUC_UNUSED const PailPreparation *preparation)
{
    pail_cached_shape_add_bytes(entry, SHAPE_BYTES);
    return g_new0(int, 1);
}

static PailCachedShape *acquire(PailShapeCache *cache, int shape)
{
    PailCachedShape *entry = pail_shape_cache_acquire(cache, &shapes[shape]);
    g_assert_nonnull(pail_cached_shape_prepare(entry, prepare, NULL, g_free));
    return entry;
}

/* Uses the shape, and says whether it had to be prepared. */
static bool misses(PailShapeCache *cache, int shape)
{
    pail_shape_cache_take_count(cache);
    pail_cached_shape_release(acquire(cache, shape));
    return pail_shape_cache_take_count(cache) > 0;
}

static void test_evicts_the_least_recently_used(void)
{
    g_autoptr(PailShapeCache) cache = pail_shape_cache_new(5 * SHAPE_BYTES / 2);
    g_assert_true(misses(cache, 0) && misses(cache, 1));
    g_assert_false(misses(cache, 0));
    g_assert_true(misses(cache, 2));
    g_assert_cmpuint(pail_shape_cache_bytes(cache) / SHAPE_BYTES, ==, 2);
    g_assert_false(misses(cache, 0));
    g_assert_true(misses(cache, 1));
}

static void test_keeps_what_is_in_use(void)
{
    g_autoptr(PailShapeCache) cache = pail_shape_cache_new(0);
    PailCachedShape *held = acquire(cache, 0);
    pail_shape_cache_forget(cache, &shapes[0]);
    pail_shape_cache_retain(cache, &(PailFrame){0});
    g_assert_true(misses(cache, 1) && misses(cache, 2));
    g_assert_false(misses(cache, 0));
    pail_cached_shape_release(held);
}

static void test_drops_shapes_that_are_gone(void)
{
    g_autoptr(PailShapeCache) cache = pail_shape_cache_new(SIZE_MAX);
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        g_assert_true(misses(cache, shape));
    const PailPrimitive first = {.poses = &(PailPose){.shape = &shapes[1]}};
    const PailPrimitive second = {.poses = &(PailPose){.shape = &shapes[3]}};
    const PailPrimitive *const primitives[] = {&first, &second, &first};
    pail_shape_cache_retain(cache, &(PailFrame){.primitives = primitives, .primitive_count = 3});
    g_assert_cmpuint(pail_shape_cache_bytes(cache) / SHAPE_BYTES, ==, 2);
    g_assert_false(misses(cache, 1) || misses(cache, 3));
    pail_shape_cache_forget(cache, &shapes[1]);
    pail_shape_cache_forget(cache, &shapes[3]);
    g_assert_cmpuint(pail_shape_cache_bytes(cache), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shape-cache/evicts", test_evicts_the_least_recently_used);
    g_test_add_func("/shape-cache/keeps-what-is-in-use", test_keeps_what_is_in_use);
    g_test_add_func("/shape-cache/drops-shapes-that-are-gone", test_drops_shapes_that_are_gone);
    return g_test_run();
}
