/* The heap, for the pieces and grids that come and go by the thousand. They are too large for malloc's own
 * caches, so each thread keeps some that it has freed, which are likely to be in the processor's cache too.
 * A block is ordinary memory of g_malloc(), and any thread may free it. */
#pragma once

#include <stddef.h>

void *pail_block_alloc(size_t size);

/* `block` may be NULL. */
void pail_block_free(void *block);

/* Frees those that the calling thread has kept. Threads outlive renders. */
void pail_blocks_release(void);
