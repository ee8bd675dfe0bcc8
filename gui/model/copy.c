/* Deep copies of the structs in renderer.h. */
#include "model/copy.h"

#include <stdalign.h>
#include <string.h>

enum { BLOCK_SIZE = 1024 };

#define COPY_ARRAY(pool, array, count) pail_memory_pool_copy(pool, array, sizeof *(array) * (size_t)(count))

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

static const char **copy_texts(PailMemoryPool *pool, const char *const *texts, int count)
{
    const char **copy = COPY_ARRAY(pool, texts, count);
    for (int i = 0; copy && i < count; i++)
        copy[i] = pail_memory_pool_copy_text(pool, texts[i]);
    return copy;
}

static PailCounter *copy_counters(PailMemoryPool *pool, const PailCounter *counters, int count)
{
    PailCounter *copy = COPY_ARRAY(pool, counters, count);
    for (int i = 0; i < count; i++)
        copy[i].name = pail_memory_pool_copy_text(pool, counters[i].name);
    return copy;
}

PailParameter *pail_copy_parameters(PailMemoryPool *pool, const PailParameter *parameters, int count)
{
    PailParameter *copy = COPY_ARRAY(pool, parameters, count);
    for (int i = 0; i < count; i++) {
        copy[i].name = pail_memory_pool_copy_text(pool, parameters[i].name);
        copy[i].floats = COPY_ARRAY(pool, parameters[i].floats, parameters[i].count);
        copy[i].strings = copy_texts(pool, parameters[i].strings, parameters[i].count);
    }
    return copy;
}

PailFrameInfo *pail_copy_frame(PailMemoryPool *pool, const PailFrameInfo *frame)
{
    PailFrameInfo *copy = COPY_ARRAY(pool, frame, 1);
    copy->size = sizeof *copy;
    copy->channel_names = copy_texts(pool, frame->channel_names, frame->channel_count);
    copy->driver_folders = NULL; /* exports use only Pail's own drivers */

    PailDisplay *displays = COPY_ARRAY(pool, frame->displays, frame->display_count);
    for (int i = 0; i < frame->display_count; i++) {
        PailDisplay *display = &displays[i];
        display->name = pail_memory_pool_copy_text(pool, display->name);
        display->type = pail_memory_pool_copy_text(pool, display->type);
        display->file = pail_memory_pool_copy_text(pool, display->file);
        display->channels = COPY_ARRAY(pool, display->channels, display->channel_count);
        display->parameters = pail_copy_parameters(pool, display->parameters, display->parameter_count);
    }
    copy->displays = displays;
    return copy;
}

PailBucketRecord *pail_copy_record(PailMemoryPool *pool, const PailBucketRecord *record)
{
    PailBucketRecord *copy = COPY_ARRAY(pool, record, 1);
    copy->size = sizeof *copy;
    copy->counters = copy_counters(pool, record->counters, record->counter_count);
    copy->strips_taken = COPY_ARRAY(pool, record->strips_taken, record->strips_taken_count);
    copy->culled = COPY_ARRAY(pool, record->culled, record->culled_count);

    PailOcclusionLevel *levels = COPY_ARRAY(pool, record->occlusion_levels, record->occlusion_level_count);
    for (int i = 0; i < record->occlusion_level_count; i++)
        levels[i].depths = COPY_ARRAY(pool, levels[i].depths, levels[i].columns * levels[i].rows);
    copy->occlusion_levels = levels;
    return copy;
}

static PailFrameCosts *copy_costs(PailMemoryPool *pool, const PailFrameCosts *costs, PailRect crop)
{
    PailFrameCost *items = COPY_ARRAY(pool, costs->items, costs->count);
    for (int i = 0; i < costs->count; i++) {
        PailFrameCost *cost = &items[i];
        cost->name = pail_memory_pool_copy_text(pool, cost->name);
        cost->shader = pail_memory_pool_copy_text(pool, cost->shader);
        cost->counters = copy_counters(pool, cost->counters, cost->counter_count);
        cost->settings = copy_counters(pool, cost->settings, cost->setting_count);
        cost->tags = COPY_ARRAY(pool, cost->tags, cost->tag_count);
        cost->patches = COPY_ARRAY(pool, cost->patches, cost->patch_count);
    }
    PailFrameCosts *copy = COPY_ARRAY(pool, costs, 1);
    copy->items = items;
    copy->tags = COPY_ARRAY(pool, costs->tags, (size_t)(crop.x1 - crop.x0) * (crop.y1 - crop.y0));
    return copy;
}

PailFrameSummary *pail_copy_summary(PailMemoryPool *pool, const PailFrameSummary *summary, PailRect crop)
{
    PailFrameSummary *copy = COPY_ARRAY(pool, summary, 1);
    copy->size = sizeof *copy;
    copy->counters = copy_counters(pool, summary->counters, summary->counter_count);
    copy->costs = summary->costs ? copy_costs(pool, summary->costs, crop) : NULL;
    return copy;
}

PailDiagnostic *pail_copy_diagnostic(PailMemoryPool *pool, const PailDiagnostic *diagnostic)
{
    PailDiagnostic *copy = COPY_ARRAY(pool, diagnostic, 1);
    copy->file = pail_memory_pool_copy_text(pool, diagnostic->file);
    copy->message = pail_memory_pool_copy_text(pool, diagnostic->message);
    return copy;
}

/* Thousands of hits name the same few objects, so each name is copied once. */
static const char *share_name(PailMemoryPool *pool, GHashTable *copies, const char *name)
{
    name = name ? name : "";
    char *copy = g_hash_table_lookup(copies, name);
    if (!copy) {
        copy = pail_memory_pool_copy_text(pool, name);
        g_hash_table_insert(copies, g_strdup(name), copy);
    }
    return copy;
}

PailInspection *pail_copy_inspection(PailMemoryPool *pool, const PailInspection *inspection)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PailInspection *copy = COPY_ARRAY(pool, inspection, 1);
    copy->micropolygons = COPY_ARRAY(pool, inspection->micropolygons, inspection->micropolygon_count);

    PailSampleDetail *samples = COPY_ARRAY(pool, inspection->samples, inspection->sample_count);
    for (int i = 0; i < inspection->sample_count; i++) {
        PailHitDetail *hits = COPY_ARRAY(pool, samples[i].hits, samples[i].hit_count);
        for (int j = 0; j < samples[i].hit_count; j++) {
            hits[j].object = share_name(pool, names, hits[j].object);
            hits[j].shader = share_name(pool, names, hits[j].shader);
        }
        samples[i].hits = hits;
    }
    copy->samples = samples;

    PailCost *costs = COPY_ARRAY(pool, inspection->costs, inspection->cost_count);
    for (int i = 0; i < inspection->cost_count; i++) {
        costs[i].object = share_name(pool, names, costs[i].object);
        costs[i].shader = share_name(pool, names, costs[i].shader);
    }
    copy->costs = costs;
    return copy;
}

static PailVertexDetail *copy_vertices(PailMemoryPool *pool, GHashTable *names, const PailPathDetail *path)
{
    PailVertexDetail *vertices = COPY_ARRAY(pool, path->vertices, path->vertex_count);
    for (int i = 0; i < path->vertex_count; i++) {
        const char **own[] = {&vertices[i].object, &vertices[i].shader, &vertices[i].light_met,
                              &vertices[i].light_sampled};
        for (size_t j = 0; j < G_N_ELEMENTS(own); j++)
            *own[j] = *own[j] ? share_name(pool, names, *own[j]) : NULL;
    }
    return vertices;
}

PailPixelDetail *pail_copy_pixel_detail(PailMemoryPool *pool, const PailPixelDetail *detail)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    PailSurfaceDetail *surfaces = COPY_ARRAY(pool, detail->surfaces, detail->surface_count);
    for (int i = 0; i < detail->surface_count; i++) {
        surfaces[i].object = share_name(pool, names, surfaces[i].object);
        surfaces[i].shader = share_name(pool, names, surfaces[i].shader);
    }
    PailPathDetail *paths = COPY_ARRAY(pool, detail->paths, detail->path_count);
    for (int i = 0; i < detail->path_count; i++)
        paths[i].vertices = copy_vertices(pool, names, &paths[i]);
    PailPixelDetail *copy = COPY_ARRAY(pool, detail, 1);
    copy->surfaces = surfaces;
    copy->paths = paths;
    return copy;
}
