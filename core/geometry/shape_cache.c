#include "geometry/shape_cache.h"

#include "base/assert.h"
#include "base/pool.h"
#include "geometry/box.h"
#include "geometry/primvars.h"

struct PailCachedShape {
    uint64_t id;
    PailShapeCache *cache; /* or NULL */
    /* These three are written under the cache's lock. */
    const PailShape *shape; /* may dangle while the entry is idle */
    int users;
    GList link; /* in the idle queue, while there are no users */

    atomic_size_t bytes;
    PailOnce bounded, prepared;
    PailBound bound;
    void *data;
    GDestroyNotify destroy;
};

struct PailShapeCache {
    size_t budget;
    atomic_size_t bytes;
    atomic_int prepared_count;
    GMutex lock; /* over the rest */
    GHashTable *entries;
    GQueue idle; /* the least recently used first */
};

PailShapeCache *pail_shape_cache_new(size_t budget)
{
    PailShapeCache *cache = g_new0(PailShapeCache, 1);
    cache->budget = budget;
    g_mutex_init(&cache->lock);
    cache->entries = g_hash_table_new(g_int64_hash, g_int64_equal);
    return cache;
}

static void entry_free(PailCachedShape *entry)
{
    if (entry->data)
        entry->destroy(entry->data);
    g_free(entry);
}

static void free_entries(GQueue *entries)
{
    for (GList *link; (link = g_queue_pop_head_link(entries));)
        entry_free(link->data);
}

void pail_shape_cache_free(PailShapeCache *cache)
{
    pail_assert(cache->idle.length == g_hash_table_size(cache->entries));
    g_hash_table_unref(cache->entries);
    free_entries(&cache->idle);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

/* Under the lock. The caller frees `evicted` once it has let go of that. */
static void evict(PailShapeCache *cache, PailCachedShape *entry, GQueue *evicted)
{
    pail_assert(entry->users == 0);
    g_hash_table_remove(cache->entries, &entry->id);
    g_queue_unlink(&cache->idle, &entry->link);
    g_queue_push_tail_link(evicted, &entry->link);
    atomic_fetch_sub(&cache->bytes, atomic_load(&entry->bytes));
}

void pail_shape_cache_forget(PailShapeCache *cache, const PailShape *shape)
{
    GQueue evicted = G_QUEUE_INIT;
    g_mutex_lock(&cache->lock);
    PailCachedShape *entry = g_hash_table_lookup(cache->entries, &shape->id);
    if (entry && entry->users == 0)
        evict(cache, entry, &evicted);
    g_mutex_unlock(&cache->lock);
    free_entries(&evicted);
}

void pail_shape_cache_retain(PailShapeCache *cache, const PailFrame *frame)
{
    GQueue evicted = G_QUEUE_INIT, retained = G_QUEUE_INIT;
    g_mutex_lock(&cache->lock);
    for (int i = 0; i < frame->primitive_count && cache->idle.length > 0; i++) {
        PailCachedShape *entry = g_hash_table_lookup(cache->entries, &frame->primitives[i]->poses->shape->id);
        /* The user stands in for a mark, so that a shape's other instances pass it by. */
        if (entry && entry->users == 0) {
            entry->users = 1;
            g_queue_unlink(&cache->idle, &entry->link);
            g_queue_push_tail_link(&retained, &entry->link);
        }
    }
    while (cache->idle.head)
        evict(cache, cache->idle.head->data, &evicted);
    cache->idle = retained;
    for (GList *link = retained.head; link; link = link->next)
        ((PailCachedShape *)link->data)->users = 0;
    g_mutex_unlock(&cache->lock);
    free_entries(&evicted);
}

size_t pail_shape_cache_bytes(const PailShapeCache *cache)
{
    return atomic_load_explicit(&cache->bytes, memory_order_relaxed);
}

int pail_shape_cache_take_count(PailShapeCache *cache)
{
    return atomic_exchange(&cache->prepared_count, 0);
}

static PailCachedShape *entry_new(PailShapeCache *cache, const PailShape *shape)
{
    PailCachedShape *entry = g_new(PailCachedShape, 1);
    *entry = (PailCachedShape){.id = shape->id, .cache = cache, .shape = shape, .link = {.data = entry}};
    pail_cached_shape_add_bytes(entry, sizeof *entry);
    return entry;
}

PailCachedShape *pail_shape_cache_acquire(PailShapeCache *cache, const PailShape *shape)
{
    if (!cache)
        return entry_new(NULL, shape);
    g_mutex_lock(&cache->lock);
    PailCachedShape *entry = g_hash_table_lookup(cache->entries, &shape->id);
    if (!entry) {
        entry = entry_new(cache, shape);
        g_hash_table_insert(cache->entries, &entry->id, entry);
    } else if (entry->users == 0) {
        g_queue_unlink(&cache->idle, &entry->link);
        entry->shape = shape;
    }
    entry->users++;
    g_mutex_unlock(&cache->lock);
    return entry;
}

void pail_cached_shape_release(PailCachedShape *entry)
{
    PailShapeCache *cache = entry->cache;
    if (!cache) {
        entry_free(entry);
        return;
    }
    GQueue evicted = G_QUEUE_INIT;
    g_mutex_lock(&cache->lock);
    pail_assert(entry->users > 0);
    if (--entry->users == 0)
        g_queue_push_tail_link(&cache->idle, &entry->link);
    /* The newest stays, or a shape larger than the budget would be prepared again for each instance. */
    while (cache->idle.length > 1 && pail_shape_cache_bytes(cache) > cache->budget)
        evict(cache, cache->idle.head->data, &evicted);
    g_mutex_unlock(&cache->lock);
    free_entries(&evicted);
}

PailBound pail_cached_shape_bound(PailCachedShape *entry)
{
    PailOnceScope scope;
    if (pail_once_begin(&entry->bounded, &scope)) {
        const PailValue *position = entry->shape->position;
        PailBox box = PAIL_BOX_EMPTY;
        for (int i = 0; i < position->count; i++)
            box = pail_box_add(box, pail_box_point(pail_position_point(position, i)));
        entry->bound = pail_box_bound(box);
        pail_once_end(&scope, true);
    }
    return entry->bound;
}

void *pail_cached_shape_prepare(PailCachedShape *entry, PailPrepareShape prepare,
                                const PailPreparation *preparation, GDestroyNotify destroy)
{
    PailOnceScope scope;
    if (!pail_once_begin(&entry->prepared, &scope))
        return entry->data;
    void *data = entry->data = prepare(entry, preparation);
    entry->destroy = destroy;
    if (data && entry->cache)
        atomic_fetch_add(&entry->cache->prepared_count, 1);
    pail_once_end(&scope, data != NULL);
    return data;
}

void pail_cached_shape_add_bytes(PailCachedShape *entry, size_t bytes)
{
    atomic_fetch_add_explicit(&entry->bytes, bytes, memory_order_relaxed);
    if (entry->cache)
        atomic_fetch_add_explicit(&entry->cache->bytes, bytes, memory_order_relaxed);
}
