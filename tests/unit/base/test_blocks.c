/* The blocks that threads keep. */
#include "base/blocks.h"

#include <glib.h>
#include <malloc.h>
#include <string.h>

/* Blocks of g_malloc() are mixed in, and far more is freed than a thread keeps. */
static void test_sizes(void)
{
    void *blocks[64] = {0};
    for (int round = 0; round < 20000; round++) {
        const size_t size = g_test_rand_int_range(1, 2 << round % 17);
        const int slot = g_test_rand_int_range(0, G_N_ELEMENTS(blocks));
        pail_block_free(blocks[slot]);
        blocks[slot] = round % 7 ? pail_block_alloc(size) : g_malloc(size);
        g_assert_cmpuint(malloc_usable_size(blocks[slot]), >=, size);
        g_assert_cmpuint(malloc_usable_size(blocks[slot]), <=, size + size / 3 + 64);
        for (int other = 0; other < (int)G_N_ELEMENTS(blocks); other++)
            g_assert_true(other == slot || blocks[other] != blocks[slot]);
        memset(blocks[slot], 0xff, MIN(size, 64));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++)
        pail_block_free(blocks[i]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/blocks/sizes", test_sizes);
    return g_test_run();
}
