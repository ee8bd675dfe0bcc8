#include "base/blocks.h"

#include <glib.h>
#include <malloc.h>
#include <stdbool.h>

/* There are eight sizes to an octave. */
enum { STEP_BITS = 3, SMALLEST = 1 << 7, LARGEST_BITS = 16, MOST_KEPT_BYTES = 4 << 20 };

#ifdef PAIL_ASSERTIONS
static const bool keeps_blocks = false; /* so that a sanitizer sees each use after a free */
#else
static const bool keeps_blocks = true;
#endif

typedef struct Block {
    struct Block *next;
    size_t size;
} Block;

typedef struct {
    Block *lists[(LARGEST_BITS + 1) << STEP_BITS];
    size_t bytes;
} Spares;

static void release_all(Spares *spares)
{
    for (size_t i = 0; i < G_N_ELEMENTS(spares->lists); i++) {
        while (spares->lists[i]) {
            Block *block = spares->lists[i];
            spares->lists[i] = block->next;
            g_free(block);
        }
    }
    spares->bytes = 0;
}

static void spares_free(void *spares)
{
    release_all(spares);
    g_free(spares);
}

static Spares *own_spares(void)
{
    static GPrivate key = G_PRIVATE_INIT(spares_free);
    Spares *spares = g_private_get(&key);
    if (G_UNLIKELY(!spares))
        g_private_set(&key, spares = g_new0(Spares, 1));
    return spares;
}

static bool is_kept(size_t size)
{
    return keeps_blocks && size >= SMALLEST && size < 1 << LARGEST_BITS;
}

/* The last list whose least size is within `size`. */
static unsigned list_within(size_t size)
{
    unsigned shift = g_bit_storage(size) - 1 - STEP_BITS;
    return (shift << STEP_BITS) + (unsigned)(size >> shift);
}

static size_t least_size(unsigned list)
{
    const unsigned steps = 1 << STEP_BITS;
    return (size_t)(steps + list % steps) << (list / steps - 1);
}

void *pail_block_alloc(size_t size)
{
    if (!is_kept(size - 1))
        return g_malloc(size);
    const unsigned list = list_within(size - 1) + 1;
    Spares *spares = own_spares();
    Block *block = spares->lists[list];
    if (!block)
        return g_malloc(least_size(list));
    spares->lists[list] = block->next;
    spares->bytes -= block->size;
    return block;
}

void pail_block_free(void *block)
{
    const size_t size = malloc_usable_size(block);
    if (!is_kept(size)) {
        g_free(block);
        return;
    }
    Spares *spares = own_spares();
    /* Sizes that are no longer asked for would otherwise keep all the room. */
    if (spares->bytes > MOST_KEPT_BYTES)
        release_all(spares);
    Block **list = &spares->lists[list_within(size)];
    *(Block *)block = (Block){*list, size};
    *list = block;
    spares->bytes += size;
}

void pail_blocks_release(void)
{
    release_all(own_spares());
}
