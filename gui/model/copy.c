/* A deep copy is a value that is packed and unpacked again. */
#include "model/copy.h"

#include <stdalign.h>
#include <string.h>

#include "base/assert.h"
#include "base/rect.h"

enum { BLOCK_SIZE = 1024 };

void *pail_memory_pool_copy(PailMemoryPool *pool, const void *data, size_t size)
{
    if (!data || size == 0)
        return NULL;
    size_t padded = (size + alignof(double) - 1) / alignof(double) * alignof(double);
    if (padded > pool->room) {
        pool->room = MAX(padded, (size_t)BLOCK_SIZE);
        pool->next = g_malloc(pool->room);
        pool->blocks = g_slist_prepend(pool->blocks, pool->next);
        pool->bytes += pool->room;
    }
    void *copy = memcpy(pool->next, data, size);
    pool->next += padded;
    pool->room -= padded;
    return copy;
}

char *pail_memory_pool_copy_text(PailMemoryPool *pool, const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return pail_memory_pool_copy(pool, valid, strlen(valid) + 1);
}

void pail_memory_pool_adopt(PailMemoryPool *pool, PailMemoryPool *from)
{
    pool->blocks = g_slist_concat(from->blocks, pool->blocks);
    pool->bytes += from->bytes;
    *from = (PailMemoryPool){0};
}

void pail_memory_pool_clear(PailMemoryPool *pool)
{
    g_slist_free_full(pool->blocks, g_free);
    *pool = (PailMemoryPool){0};
}

void *pail_memory_pool_copy_deep(PailMemoryPool *pool, const PailLayout *layout, const void *value)
{
    g_autoptr(GByteArray) packed = pail_pack(layout, value, PAIL_PACK_UTF8);
    void *copy = pail_memory_pool_copy(pool, packed->data, packed->len);
    G_GNUC_UNUSED size_t size = pail_unpack(layout, copy, packed->len);
    pail_assert(size == packed->len);
    return copy;
}

PailFrameSummary *pail_memory_pool_copy_summary(PailMemoryPool *pool, const PailFrameSummary *summary,
                                                PailRect crop)
{
    PailFrameEnd end = {*summary, (gint64)pail_rect_area(crop)};
    PailFrameEnd *copy = pail_memory_pool_copy_deep(pool, &pail_frame_end_layout, &end);
    return &copy->summary;
}
