#include "base/arena.h"

#include "base/pages.h"

enum { FIRST_BLOCK = 4 << 10, LARGEST_BLOCK = 1 << 20 };

static PailArenaBlock *block_new(PailArena *arena, size_t size, PailArenaBlock *next)
{
    PailArenaBlock *block = g_aligned_alloc(
        1, (sizeof *block + size + PAIL_ARENA_ALIGNMENT - 1) / PAIL_ARENA_ALIGNMENT * PAIL_ARENA_ALIGNMENT,
        PAIL_ARENA_ALIGNMENT);
    pail_prefer_huge_pages(block, size);
    block->next = next;
    block->size = size;
    arena->size += size;
    return block;
}

PailArena *pail_arena_new(void)
{
    return pail_arena_new_sized(FIRST_BLOCK);
}

PailArena *pail_arena_new_sized(size_t first_block)
{
    PailArena *arena = g_new0(PailArena, 1);
    arena->first = arena->top.block = block_new(arena, first_block, NULL);
    return arena;
}

void pail_arena_free(PailArena *arena)
{
    while (arena->first) {
        PailArenaBlock *block = arena->first;
        arena->first = block->next;
        g_aligned_free(block);
    }
    g_free(arena);
}

void *pail_arena_alloc_from_next_block(PailArena *arena, size_t size)
{
    PailArenaBlock *block = arena->top.block;
    if (!block->next || block->next->size < size)
        block->next = block_new(arena, MAX(size, MIN(arena->size, (size_t)LARGEST_BLOCK)), block->next);
    arena->top = (PailArenaMark){block->next, size};
    return block->next->data;
}

void *pail_arena_alloc0(PailArena *arena, size_t size)
{
    return memset(pail_arena_alloc(arena, size), 0, size);
}

void *pail_arena_copy(PailArena *arena, const void *data, size_t size)
{
    void *copy = pail_arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *pail_arena_strdup(PailArena *arena, const char *text)
{
    return pail_arena_copy(arena, text, strlen(text) + 1);
}

size_t pail_arena_size(const PailArena *arena)
{
    return arena->size;
}
