/* Lasting copies of what a renderer only lends. A copy lives as long as its pool. */
#pragma once

#include <glib.h>
#include <pail/renderer.h>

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
/* Leaves `from` empty. */
void pail_memory_pool_adopt(PailMemoryPool *pool, PailMemoryPool *from);
void pail_memory_pool_clear(PailMemoryPool *pool);

PailFrameInfo *pail_copy_frame(PailMemoryPool *pool, const PailFrameInfo *frame);
PailBucketRecord *pail_copy_record(PailMemoryPool *pool, const PailBucketRecord *record);
PailFrameSummary *pail_copy_summary(PailMemoryPool *pool, const PailFrameSummary *summary, PailRect crop);
PailDiagnostic *pail_copy_diagnostic(PailMemoryPool *pool, const PailDiagnostic *diagnostic);
PailInspection *pail_copy_inspection(PailMemoryPool *pool, const PailInspection *inspection);
PailPixelDetail *pail_copy_pixel_detail(PailMemoryPool *pool, const PailPixelDetail *detail);
PailParameter *pail_copy_parameters(PailMemoryPool *pool, const PailParameter *parameters, int count);
