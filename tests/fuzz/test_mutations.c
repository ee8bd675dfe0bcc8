/* A quick, seeded share of what the fuzzer does, with any compiler. */
#include "targets.h"

enum { ROUNDS = 100, MOST_CHANGES = 3 };

static FuzzBench *bench;

static GBytes *mutant_new(const FuzzTarget *target, const GPtrArray *seeds, GRand *random)
{
    GBytes *seed = seeds->pdata[g_rand_int(random) % seeds->len];
    GString *text = g_string_new_len(g_bytes_get_data(seed, NULL), (gssize)g_bytes_get_size(seed));
    for (int changes = g_rand_int_range(random, 1, MOST_CHANGES + 1); changes > 0; changes--) {
        if (!target->is_text || g_rand_int_range(random, 0, 4) == 0)
            fuzz_mutate_bytes(text, random);
        else
            fuzz_mutate_text(text, seeds->pdata[g_rand_int(random) % seeds->len], random);
    }
    return g_string_free_to_bytes(text);
}

static void test_mutants(const void *data)
{
    const FuzzTarget *target = data;
    g_autoptr(GPtrArray) seeds = fuzz_target_seeds(target, bench);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int taken = 0;
    for (int round = 0; round < ROUNDS; round++) {
        g_autoptr(GBytes) mutant = mutant_new(target, seeds, random);
        taken += target->run(bench, mutant);
    }
    /* Both the refusals and what lies beyond them were reached. */
    g_assert_cmpint(taken, >, 0);
    g_assert_cmpint(taken, <, ROUNDS);
}

static void test_stream_prefixes(void)
{
    const FuzzTarget *target = fuzz_target_find(fuzz_parser_targets, "stream");
    g_autoptr(GPtrArray) seeds = fuzz_target_seeds(target, bench);
    GBytes *stream = seeds->pdata[seeds->len - 1];
    size_t size = g_bytes_get_size(stream);
    for (size_t length = 1; length <= size; length++) {
        g_autoptr(GBytes) prefix = g_bytes_new_from_bytes(stream, 0, length);
        g_assert_cmpint(target->run(bench, prefix), ==, length == size);
    }
}

/* The prefixes of RIB, RSL and 2D scenes are among those parsers' own tests. */
static void test_texture_prefixes(void)
{
    const FuzzTarget *target = fuzz_target_find(fuzz_render_targets, "render-texture");
    g_autoptr(GPtrArray) seeds = fuzz_target_seeds(target, bench);
    GBytes *shortest = seeds->pdata[0];
    for (guint i = 1; i < seeds->len; i++)
        if (g_bytes_get_size(seeds->pdata[i]) < g_bytes_get_size(shortest))
            shortest = seeds->pdata[i];
    size_t size = g_bytes_get_size(shortest), taken = 0;
    for (size_t length = 0; length < size; length++) {
        g_autoptr(GBytes) prefix = g_bytes_new_from_bytes(shortest, 0, length);
        taken += target->run(bench, prefix);
    }
    g_assert_cmpuint(taken, <, size / 10);
    g_assert_true(target->run(bench, shortest));
}

static void test_cloud_prefixes(void)
{
    const FuzzTarget *target = fuzz_target_find(fuzz_parser_targets, "cloud");
    g_autoptr(GPtrArray) seeds = fuzz_target_seeds(target, bench);
    size_t size = g_bytes_get_size(seeds->pdata[0]);
    for (size_t length = 0; length <= size; length++) {
        g_autoptr(GBytes) prefix = g_bytes_new_from_bytes(seeds->pdata[0], 0, length);
        g_assert_cmpint(target->run(bench, prefix), ==, length == size);
    }
}

static void add_mutant_tests(const FuzzTarget *targets)
{
    for (const FuzzTarget *target = targets; target->name; target++) {
        g_autofree char *path = g_strconcat("/mutants/", target->name, NULL);
        g_test_add_data_func(path, target, test_mutants);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    G_GNUC_UNUSED g_autoptr(FuzzBench) owned = bench = fuzz_bench_new(g_test_get_dir(G_TEST_DIST));
    add_mutant_tests(fuzz_parser_targets);
    add_mutant_tests(fuzz_render_targets);
    g_test_add_func("/prefixes/stream", test_stream_prefixes);
    g_test_add_func("/prefixes/texture", test_texture_prefixes);
    g_test_add_func("/prefixes/cloud", test_cloud_prefixes);
    return g_test_run();
}
