/* See cache.h. */
#include "trace/cache.h"

#include "trace/accelerators.h"
#include "trace/tessellation.h"

/* Up to this size Pail's own BVH is built and entered sooner than a plugin's. */
enum { SMALL_MESH_TRIANGLES = 256 };

/* A thread moves the clock on once in this many queries, and after each that builds something. */
enum { QUERIES_PER_TICK = 32 };

/* What is built again after this many evictions overdraws the budget by its size, and each query pays some
 * bytes back. So a budget that is smaller than what rays keep coming back to costs a few rebuilds of each
 * mesh, and after those a small part of the time of tracing. */
enum { FREE_EVICTIONS = 2, REPAYMENT_PER_QUERY = 1024 };

/* A trim leaves one part in this many of the limit free. */
enum { SLACK_PART = 8 };

/* Procedurals make new shapes without end. */
enum { MOST_MEASURES = 1 << 16 };

typedef struct {
    PailResidentSlot slot;
    PailMeshKey key;
    int user_count;
    int generation; /* in which it was last used */
} Entry;

typedef struct {
    uint64_t shape_id;
    PailShapeMeasure measure;
} KnownShape;

struct PailRayCache {
    PailRayCacheSettings settings;
    atomic_size_t bytes, built_since_trim, overdraft;
    _Atomic uint64_t clock, next_trim;

    PailOnce chosen;
    const PailAccelerator *accelerator, *small_accelerator;
    PailOnce opened;
    void *shared; /* the accelerator's */
    PailOnce has_dicer;
    PailCamera uniform_camera;
    PailDicer *uniform_dicer;

    GMutex lock; /* for the rest, and for what links residents */
    GHashTable *entries, *measures;
    GQueue residents, evicted, readers;
    uint64_t last_trim;
    int generation; /* counts top levels */
    uint64_t geometry_version;
    void *top_level;
    GDestroyNotify clear_top_level;
};

static guint hash_entry(const void *entry)
{
    const PailMeshKey *key = &((const Entry *)entry)->key;
    return (guint)(key->hash + key->shape_id);
}

static gboolean equal_entries(const void *first, const void *second)
{
    const PailMeshKey *a = &((const Entry *)first)->key, *b = &((const Entry *)second)->key;
    return a->shape_id == b->shape_id && a->hash == b->hash;
}

PailRayCache *pail_ray_cache_new(const PailRayCacheSettings *settings)
{
    PailRayCache *cache = g_new0(PailRayCache, 1);
    cache->settings = *settings;
    cache->clock = 1;
    cache->entries = g_hash_table_new_full(hash_entry, equal_entries, g_free, NULL);
    cache->measures = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_mutex_init(&cache->lock);
    return cache;
}

void pail_ray_cache_free(PailRayCache *cache)
{
    pail_ray_cache_sweep(cache, 0);
    pail_assert(g_hash_table_size(cache->entries) == 0 && cache->bytes == 0 && cache->readers.length == 0);
    if (cache->top_level)
        g_atomic_rc_box_release_full(cache->top_level, cache->clear_top_level);
    if (cache->shared)
        cache->accelerator->close(cache->shared);
    g_clear_pointer(&cache->uniform_dicer, pail_dicer_free);
    g_hash_table_unref(cache->entries);
    g_hash_table_unref(cache->measures);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

size_t pail_ray_cache_bytes(const PailRayCache *cache)
{
    return atomic_load(&cache->bytes);
}

const PailRayCacheSettings *pail_ray_cache_settings(const PailRayCache *cache)
{
    return &cache->settings;
}

/* ---- What all meshes share */

static void choose_accelerator(PailRayCache *cache)
{
    PailOnceScope scope;
    if (pail_once_is_built(&cache->chosen) || !pail_once_begin(&cache->chosen, &scope))
        return;
    const char *name = cache->settings.accelerator;
    const PailAccelerator *own = pail_accelerator_find("sah", NULL);
    const PailAccelerator *found =
        pail_accelerator_find(name ? name : "embree", cache->settings.plugin_folders);
    if (name && !found)
        pail_warning(cache->settings.diagnostics, PAIL_NOWHERE,
                     "the accelerator \"%s\" is not installed; using \"sah\"", name);
    cache->accelerator = found ? found : own;
    cache->small_accelerator = cache->accelerator->open ? own : cache->accelerator;
    pail_once_end(&scope, true);
}

const PailAccelerator *pail_ray_cache_accelerator(PailRayCache *cache, int triangle_count, void **shared)
{
    choose_accelerator(cache);
    *shared = NULL;
    if (triangle_count <= SMALL_MESH_TRIANGLES || !cache->accelerator->open)
        return cache->small_accelerator;
    PailOnceScope scope;
    if (pail_once_begin(&cache->opened, &scope)) {
        cache->shared = cache->accelerator->open();
        if (!cache->shared)
            pail_warning(cache->settings.diagnostics, PAIL_NOWHERE,
                         "the accelerator's plugin cannot start; using \"sah\"");
        pail_once_end(&scope, true);
    }
    *shared = cache->shared;
    return cache->shared ? cache->accelerator : cache->small_accelerator;
}

bool pail_ray_cache_counts_tests(PailRayCache *cache)
{
    choose_accelerator(cache);
    return cache->accelerator->counts_tests;
}

const PailDicer *pail_ray_cache_uniform_dicer(PailRayCache *cache)
{
    PailOnceScope scope;
    if (pail_once_begin(&cache->has_dicer, &scope)) {
        cache->uniform_camera.camera_to_raster = PAIL_MATRIX_IDENTITY;
        cache->uniform_dicer = pail_ray_dicer_new(cache, &cache->uniform_camera, PAIL_DICE_UNIFORM);
        pail_once_end(&scope, true);
    }
    return cache->uniform_dicer;
}

PailShapeMeasure pail_ray_cache_measure(PailRayCache *cache, const PailShape *shape,
                                        PailShapeMeasure (*measure)(const PailShape *shape))
{
    KnownShape result = {.shape_id = shape->id};
    g_mutex_lock(&cache->lock);
    const KnownShape *known = g_hash_table_lookup(cache->measures, &shape->id);
    if (known)
        result = *known;
    g_mutex_unlock(&cache->lock);
    if (known)
        return result.measure;
    result.measure = measure(shape);
    g_mutex_lock(&cache->lock);
    if (g_hash_table_size(cache->measures) >= MOST_MEASURES)
        g_hash_table_remove_all(cache->measures);
    g_hash_table_add(cache->measures, g_memdup2(&result, sizeof result));
    g_mutex_unlock(&cache->lock);
    return result.measure;
}

void *pail_ray_cache_find_top_level(PailRayCache *cache, uint64_t geometry_version)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    bool same = geometry_version != 0 && geometry_version == cache->geometry_version;
    return same ? g_atomic_rc_box_acquire(cache->top_level) : NULL;
}

void pail_ray_cache_keep_top_level(PailRayCache *cache, uint64_t geometry_version, void *top_level,
                                   GDestroyNotify clear)
{
    g_mutex_lock(&cache->lock);
    void *old = cache->top_level;
    cache->top_level = g_atomic_rc_box_acquire(top_level);
    cache->clear_top_level = clear;
    cache->geometry_version = geometry_version;
    cache->generation++;
    g_mutex_unlock(&cache->lock);
    if (old)
        g_atomic_rc_box_release_full(old, clear);
}

/* ---- Residents */

PailResident *pail_resident_slot_fill(PailCacheReader *reader, PailResidentSlot *slot,
                                      const PailResidentClass *class, PailResident *parent)
{
    PailRayCache *cache = reader->cache;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    PailResident *resident = atomic_load(&slot->resident);
    if (resident)
        return resident;
    /* A procedural makes new shapes each time, so the meshes that follow it in a query are rebuilds too. */
    reader->rebuilds |= slot->evictions >= FREE_EVICTIONS;
    reader->builds = true;
    resident = g_malloc0(class->size);
    *resident = (PailResident){
        .class = class, .slot = slot, .parent = parent, .overdraws = reader->rebuilds, .link.data = resident};
    if (parent)
        parent->child_count++;
    g_queue_push_tail_link(&cache->residents, &resident->link);
    pail_resident_add_bytes(cache, resident, class->size);
    atomic_store(&slot->resident, resident);
    return resident;
}

void pail_resident_add_bytes(PailRayCache *cache, PailResident *resident, size_t bytes)
{
    atomic_fetch_add(&resident->bytes, bytes);
    atomic_fetch_add(&cache->bytes, bytes);
    atomic_fetch_add(&cache->built_since_trim, bytes);
    if (resident->overdraws)
        atomic_fetch_add(&cache->overdraft, bytes);
}

/* It is in no list. */
static void free_resident(PailRayCache *cache, PailResident *resident)
{
    resident->class->clear(cache, resident);
    pail_assert(resident->child_count == 0);
    atomic_fetch_sub(&cache->bytes, resident->bytes);
    if (resident->parent) {
        g_mutex_lock(&cache->lock);
        resident->parent->child_count--;
        g_mutex_unlock(&cache->lock);
    }
    g_free(resident);
}

/* With the lock. */
static void take_from_slot(PailRayCache *cache, PailResident *resident)
{
    atomic_store(&resident->slot->resident, NULL);
    resident->slot = NULL;
    g_queue_unlink(&cache->residents, &resident->link);
}

void pail_resident_slot_drop(PailRayCache *cache, PailResidentSlot *slot)
{
    PailResident *resident = atomic_load(&slot->resident);
    if (!resident)
        return;
    g_mutex_lock(&cache->lock);
    take_from_slot(cache, resident);
    g_mutex_unlock(&cache->lock);
    free_resident(cache, resident);
}

/* ---- Eviction */

static int compare_last_uses(const void *first, const void *second)
{
    uint64_t a = (*(PailResident *const *)first)->evicted_at,
             b = (*(PailResident *const *)second)->evicted_at;
    return (a > b) - (a < b);
}

static size_t limit_of(const PailRayCache *cache)
{
    return cache->settings.budget + atomic_load(&cache->overdraft);
}

/* With the lock. When the oldest query that is still going on began. */
static uint64_t oldest_query(const PailRayCache *cache)
{
    uint64_t oldest = UINT64_MAX;
    for (GList *link = cache->readers.head; link; link = link->next) {
        uint64_t entered = atomic_load(&((PailCacheReader *)link->data)->entered);
        oldest = entered ? MIN(oldest, entered) : oldest;
    }
    return oldest;
}

/* With the lock. Evicts idle residents, least recently used first, until the rest fit. */
static void evict(PailRayCache *cache)
{
    g_autoptr(GPtrArray) idle = g_ptr_array_new();
    uint64_t oldest = oldest_query(cache);
    size_t bytes = 0, goal = limit_of(cache) / SLACK_PART * (SLACK_PART - 1);
    for (GList *link = cache->residents.head; link; link = link->next) {
        PailResident *resident = link->data;
        bytes += resident->bytes;
        /* Rays go on writing `last_used`, so the sort goes by a copy. */
        resident->evicted_at = atomic_load(&resident->last_used);
        if (resident->child_count == 0 && pail_once_is_built(&resident->once) &&
            resident->evicted_at < oldest)
            g_ptr_array_add(idle, resident);
    }
    g_ptr_array_sort(idle, compare_last_uses);
    for (guint i = 0; i < idle->len && bytes > goal; i++) {
        PailResident *resident = idle->pdata[i];
        bytes -= MIN(bytes, resident->bytes);
        resident->slot->evictions++;
        take_from_slot(cache, resident);
        resident->evicted_at = atomic_fetch_add(&cache->clock, 1) + 1;
        g_queue_push_tail_link(&cache->evicted, &resident->link);
    }
}

/* With the lock. Moves to `unreachable` what was evicted before every query that is still going on began. A
 * query that was inside a resident as it was evicted may have given it a child since. */
static void collect(PailRayCache *cache, GQueue *unreachable)
{
    uint64_t oldest = oldest_query(cache);
    for (GList *link = cache->evicted.head, *next = NULL; link; link = next) {
        const PailResident *resident = link->data;
        next = link->next;
        if (resident->evicted_at <= oldest && resident->child_count == 0) {
            g_queue_unlink(&cache->evicted, link);
            g_queue_push_tail_link(unreachable, link);
        }
    }
}

static void free_residents(PailRayCache *cache, GQueue *residents)
{
    while (residents->length > 0)
        free_resident(cache, g_queue_pop_head_link(residents)->data);
}

/* An empty entry remembers its evictions only while a scene uses it. */
static gboolean is_empty_and_unused(void *key, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *user)
{
    Entry *entry = key;
    return entry->user_count == 0 && !atomic_load(&entry->slot.resident);
}

/* With the lock. */
static void repay(PailRayCache *cache)
{
    uint64_t now = atomic_load(&cache->clock);
    size_t overdraft = atomic_load(&cache->overdraft);
    atomic_fetch_sub(&cache->overdraft, MIN(overdraft, (now - cache->last_trim) * REPAYMENT_PER_QUERY));
    cache->last_trim = now;
}

static void trim(PailRayCache *cache)
{
    GQueue unreachable = G_QUEUE_INIT;
    if (!g_mutex_trylock(&cache->lock))
        return;
    atomic_store(&cache->built_since_trim, 0);
    repay(cache);
    evict(cache);
    collect(cache, &unreachable);
    g_hash_table_foreach_remove(cache->entries, is_empty_and_unused, NULL);
    /* A trim visits every entry, so it waits for as many queries, or as much building, as make that cheap. */
    atomic_store(&cache->next_trim,
                 atomic_load(&cache->clock) + QUERIES_PER_TICK + g_hash_table_size(cache->entries) / 16);
    g_mutex_unlock(&cache->lock);
    free_residents(cache, &unreachable);
}

void pail_cache_reader_init(PailCacheReader *reader, PailRayCache *cache)
{
    *reader = (PailCacheReader){.cache = cache, .link.data = reader};
    g_mutex_lock(&cache->lock);
    g_queue_push_tail_link(&cache->readers, &reader->link);
    g_mutex_unlock(&cache->lock);
}

void pail_cache_reader_clear(PailCacheReader *reader)
{
    pail_assert(reader->depth == 0);
    g_mutex_lock(&reader->cache->lock);
    g_queue_unlink(&reader->cache->readers, &reader->link);
    g_mutex_unlock(&reader->cache->lock);
}

void pail_cache_reader_enter(PailCacheReader *reader)
{
    if (reader->depth++ == 0)
        atomic_store(&reader->entered, atomic_load(&reader->cache->clock));
}

void pail_cache_reader_leave(PailCacheReader *reader)
{
    PailRayCache *cache = reader->cache;
    pail_assert(reader->depth > 0);
    if (--reader->depth > 0)
        return;
    atomic_store_explicit(&reader->entered, 0, memory_order_release);
    if (++reader->query_count < QUERIES_PER_TICK && !reader->builds)
        return;
    uint64_t now = atomic_fetch_add(&cache->clock, reader->query_count) + reader->query_count;
    reader->query_count = 0;
    reader->builds = reader->rebuilds = false;
    size_t limit = limit_of(cache);
    if (atomic_load(&cache->bytes) > limit &&
        (now >= atomic_load(&cache->next_trim) || atomic_load(&cache->built_since_trim) > limit / SLACK_PART))
        trim(cache);
}

/* ---- Entries */

PailResidentSlot *pail_ray_cache_acquire(PailRayCache *cache, PailMeshKey key)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    Entry wanted = {.key = key}, *entry = g_hash_table_lookup(cache->entries, &wanted);
    if (!entry)
        g_hash_table_add(cache->entries, entry = g_memdup2(&wanted, sizeof wanted));
    entry->user_count++;
    return &entry->slot;
}

void pail_ray_cache_release(PailRayCache *cache, PailResidentSlot *slot)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    Entry *entry = (Entry *)slot;
    pail_assert(entry->user_count > 0);
    entry->user_count--;
    entry->generation = cache->generation;
}

/* Children go first, since they may point into their parents. */
static void free_evicted(PailRayCache *cache)
{
    for (guint before = 0; cache->evicted.length != before;) {
        GQueue unreachable = G_QUEUE_INIT;
        before = cache->evicted.length;
        collect(cache, &unreachable);
        free_residents(cache, &unreachable);
    }
    /* Those that are left have children in slots, which clearing drops. */
    while (cache->evicted.length > 0)
        free_resident(cache, g_queue_pop_tail_link(&cache->evicted)->data);
}

void pail_ray_cache_sweep(PailRayCache *cache, int generations)
{
    free_evicted(cache);
    if (generations == 0) {
        atomic_store(&cache->overdraft, 0);
        g_hash_table_remove_all(cache->measures);
    }
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, cache->entries);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        Entry *entry = key;
        if (entry->user_count == 0 && entry->generation + generations <= cache->generation) {
            pail_resident_slot_drop(cache, &entry->slot);
            g_hash_table_iter_remove(&iterator);
        }
    }
}
