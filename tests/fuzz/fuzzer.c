/* libFuzzer's entry points: pail-fuzz-KIND TARGET TESTS_FOLDER [flags] [corpus folder or inputs]. */
#include <stdlib.h>

#include "targets.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* The entry points take no context. */
static const FuzzTarget *target;
static FuzzBench *bench;
static GPtrArray *seeds;

static void finish(void)
{
    pail_scratch_free(g_steal_pointer(&bench->scratch));
}

static void sow(const char *corpus)
{
    for (guint i = 0; i < seeds->len; i++) {
        g_autofree char *path = g_strdup_printf("%s/seed-%u", corpus, i);
        gsize size = 0;
        const char *bytes = g_bytes_get_data(seeds->pdata[i], &size);
        g_assert_true(
            g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
    }
}

/* GLib drops its table of interned strings on purpose each time that grows by 2,048 pointers. A suppression
 * cannot name that, since stacks end at GLib's first frame. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
void __sanitizer_malloc_hook(const volatile void *memory, size_t size)
{
    if (size > 0 && size % (2048 * sizeof(char *)) == 0)
        __lsan_ignore_object((const void *)memory);
}

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    char **words = *arguments;
    g_assert_cmpint(*count, >, 3);
    target = fuzz_target_find(FUZZ_TARGETS, words[1]);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    bench = fuzz_bench_new(words[2]);
    g_assert_cmpint(atexit(finish), ==, 0);
    seeds = fuzz_target_seeds(target, bench);
    if (g_file_test(words[*count - 1], G_FILE_TEST_IS_DIR))
        sow(words[*count - 1]);
    words[2] = words[0];
    *arguments += 2;
    *count -= 2;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) input = g_bytes_new(data, size);
    target->run(bench, input);
    if (bench->cancelled && g_getenv("PAIL_FUZZ_SLOW")) {
        g_autofree char *path = g_strdup_printf("%s%08x", g_getenv("PAIL_FUZZ_SLOW"), g_bytes_hash(input));
        g_assert_true(g_file_set_contents(path, (const char *)data, (gssize)size, NULL));
    }
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    if (!target->is_text || seed % 3 == 0)
        return LLVMFuzzerMutate(data, size, room);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    fuzz_mutate_text(text, seeds->pdata[g_rand_int(random) % seeds->len], random);
    size = MIN(text->len, room);
    memcpy(data, text->str, size);
    return size;
}
