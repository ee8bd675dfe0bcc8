/* What rays build, kept from one frame or edit to the next under a memory budget.
 *
 * Everything here is a pure function of its key, so neither what the cache holds nor what it evicts can
 * change a pixel. Any thread may call a function unless it says otherwise. No lock is held while anything is
 * built or freed.
 *
 * Rays take no references. A thread marks the start and the end of its outermost query, and whatever is
 * evicted is freed only when every query that began before that has ended. */
#pragma once

#include "base/assert.h"
#include "base/diagnostics.h"
#include "geometry/piece.h"
#include "trace/accelerator.h"

typedef struct PailRayCache PailRayCache;

/* What these point to outlives the cache. */
typedef struct {
    const char *accelerator; /* or NULL for the best that is installed */
    const char *const *plugin_folders;
    PailDiagnostics *diagnostics;
    PailShapeCache *shapes;
    size_t budget;
} PailRayCacheSettings;

/* Loads and builds nothing. */
PailRayCache *pail_ray_cache_new(const PailRayCacheSettings *settings);
/* After all of its scenes. */
void pail_ray_cache_free(PailRayCache *cache);

size_t pail_ray_cache_bytes(const PailRayCache *cache);

/* Drops the meshes that no scene uses, unless one of the last `generations` top levels did. Only while no
 * thread traces. */
void pail_ray_cache_sweep(PailRayCache *cache, int generations);

/* ---- The rest is for core/trace. */

const PailRayCacheSettings *pail_ray_cache_settings(const PailRayCache *cache);

/* The accelerator for a mesh of this size, and what its builds share. */
const PailAccelerator *pail_ray_cache_accelerator(PailRayCache *cache, int triangle_count, void **shared);

/* False if some of the tests would be missing from their counts. */
bool pail_ray_cache_counts_tests(PailRayCache *cache);

/* The dicer for which a unit of length is a pixel everywhere. */
const PailDicer *pail_ray_cache_uniform_dicer(PailRayCache *cache);

/* In object space. */
typedef struct {
    PailBound bound;
    float
        twist; /* how far the surface strays from its own control polygons as triangles; INFINITY if curved */
} PailShapeMeasure;

/* Calls `measure` only if it does not know the shape. */
PailShapeMeasure pail_ray_cache_measure(PailRayCache *cache, const PailShape *shape,
                                        PailShapeMeasure (*measure)(const PailShape *shape));

/* The top level of the last frame, as a GLib atomic reference-counted box. Each gives or takes a reference of
 * its own. A version of 0 matches nothing. */
void *pail_ray_cache_find_top_level(PailRayCache *cache, uint64_t geometry_version);
void pail_ray_cache_keep_top_level(PailRayCache *cache, uint64_t geometry_version, void *top_level,
                                   GDestroyNotify clear);

/* ---- Things that are built on demand and may be evicted */

typedef struct PailResident PailResident;

/* Where a resident lives. All zeros is empty. */
typedef struct {
    _Atomic(PailResident *) resident;
    int evictions;
} PailResidentSlot;

typedef struct {
    size_t size;
    /* Frees what it owns, built or not, and drops the slots in it. */
    void (*clear)(PailRayCache *cache, PailResident *resident);
} PailResidentClass;

/* The first member of a struct of its class's size. All but `once` is the cache's. */
struct PailResident {
    PailOnce once;
    const PailResidentClass *class;
    PailResidentSlot *slot; /* NULL once it is evicted */
    PailResident *parent;   /* which holds the slot, and stays while this does; or NULL */
    int child_count;
    bool overdraws; /* its bytes are lent beyond the budget, since rays keep coming back to it */
    atomic_size_t bytes;
    _Atomic uint64_t last_used;
    uint64_t evicted_at;
    GList link;
};

/* One thread's place in the cache's time, which counts queries. */
typedef struct {
    PailRayCache *cache;
    _Atomic uint64_t entered; /* 0 between queries */
    int depth, query_count;
    bool builds, rebuilds; /* in this query */
    GList link;
} PailCacheReader;

void pail_cache_reader_init(PailCacheReader *reader, PailRayCache *cache);
void pail_cache_reader_clear(PailCacheReader *reader);

/* Residents stay valid from the one to the other. They nest. Leaving may evict. */
void pail_cache_reader_enter(PailCacheReader *reader);
void pail_cache_reader_leave(PailCacheReader *reader);

/* Fills an empty slot with zeros, for whoever begins its `once` to build. */
PailResident *pail_resident_slot_fill(PailCacheReader *reader, PailResidentSlot *slot,
                                      const PailResidentClass *class, PailResident *parent);

static inline PailResident *pail_resident_slot_use(PailCacheReader *reader, PailResidentSlot *slot,
                                                   const PailResidentClass *class, PailResident *parent)
{
    pail_assert(reader->depth > 0);
    PailResident *resident = atomic_load(&slot->resident);
    if (G_UNLIKELY(!resident))
        resident = pail_resident_slot_fill(reader, slot, class, parent);
    uint64_t now = atomic_load_explicit(&reader->entered, memory_order_relaxed);
    if (atomic_load_explicit(&resident->last_used, memory_order_relaxed) < now)
        atomic_store_explicit(&resident->last_used, now, memory_order_relaxed);
    return resident;
}

/* Frees the slot's resident, if any. No thread may be using it. */
void pail_resident_slot_drop(PailRayCache *cache, PailResidentSlot *slot);

void pail_resident_add_bytes(PailRayCache *cache, PailResident *resident, size_t bytes);

/* ---- Meshes by content */

typedef struct {
    uint64_t shape_id; /* 0 if the shape is in the hash too */
    uint64_t hash;
} PailMeshKey;

/* The slot stays until it is released. */
PailResidentSlot *pail_ray_cache_acquire(PailRayCache *cache, PailMeshKey key);
void pail_ray_cache_release(PailRayCache *cache, PailResidentSlot *slot);
