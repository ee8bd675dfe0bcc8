/* Memory that is handed out piece by piece and taken back all at once. One thread uses an arena. */
#pragma once

#include "base/assert.h"

#include <string.h>

enum { PAIL_ARENA_ALIGNMENT = 32 };

typedef struct PailArenaBlock {
    struct PailArenaBlock *next;
    size_t size;
    _Alignas(PAIL_ARENA_ALIGNMENT) char data[];
} PailArenaBlock;

/* A state of an arena to go back to, which makes it a stack for scratch arrays. */
typedef struct {
    PailArenaBlock *block;
    size_t used;
} PailArenaMark;

/* The fields are here only so that the common case is inline. */
typedef struct PailArena {
    PailArenaBlock *first;
    PailArenaMark top;
    size_t size;
} PailArena;

PailArena *pail_arena_new(void);
PailArena *pail_arena_new_sized(size_t first_block);
void pail_arena_free(PailArena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailArena, pail_arena_free)

void *pail_arena_alloc_from_next_block(PailArena *arena, size_t size);

/* Uninitialised memory. Requests of 32 bytes or more are aligned for PailWide. */
static inline void *pail_arena_alloc(PailArena *arena, size_t size)
{
    size_t alignment = size >= PAIL_ARENA_ALIGNMENT ? PAIL_ARENA_ALIGNMENT : sizeof(void *);
    size_t start = (arena->top.used + alignment - 1) & ~(alignment - 1);
    if (G_UNLIKELY(start + size > arena->top.block->size))
        return pail_arena_alloc_from_next_block(arena, size);
    arena->top.used = start + size;
    return arena->top.block->data + start;
}

void *pail_arena_alloc0(PailArena *arena, size_t size);
void *pail_arena_copy(PailArena *arena, const void *data, size_t size);
char *pail_arena_strdup(PailArena *arena, const char *text);

#define pail_arena_array(arena, Type, count)                                                                 \
    ((Type *)pail_arena_alloc((arena), sizeof(Type) * (size_t)(count)))
#define pail_arena_array0(arena, Type, count)                                                                \
    ((Type *)pail_arena_alloc0((arena), sizeof(Type) * (size_t)(count)))

static inline PailArenaMark pail_arena_mark(const PailArena *arena)
{
    return arena->top;
}

/* Takes back all that was handed out since `mark`, and keeps the memory for reuse. */
static inline void pail_arena_rewind(PailArena *arena, PailArenaMark mark)
{
    pail_assert(mark.block != arena->top.block || mark.used <= arena->top.used);
    arena->top = mark;
}

/* The bytes that the arena holds. */
size_t pail_arena_size(const PailArena *arena);
