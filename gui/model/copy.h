/* Lasting copies of what a renderer only lends. A copy lives as long as its pool. */
#pragma once

#include "viewer/layouts.h"

/* Memory that is freed all at once. A zeroed pool is empty. */
typedef struct {
    GSList *blocks;
    char *next;
    size_t room;
    size_t bytes;
} PailMemoryPool;

void *pail_memory_pool_copy(PailMemoryPool *pool, const void *data, size_t size);
/* NULL stays NULL. The copy is valid UTF-8. */
char *pail_memory_pool_copy_text(PailMemoryPool *pool, const char *text);
/* With all that it points to, and with its strings made valid UTF-8. */
void *pail_memory_pool_copy_deep(PailMemoryPool *pool, const PailLayout *layout, const void *value);
PailFrameSummary *pail_memory_pool_copy_summary(PailMemoryPool *pool, const PailFrameSummary *summary,
                                                PailRect crop);
/* Leaves `from` empty. */
void pail_memory_pool_adopt(PailMemoryPool *pool, PailMemoryPool *from);
void pail_memory_pool_clear(PailMemoryPool *pool);
