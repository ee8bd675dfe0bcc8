/* What geometry derives from a shape alone, built once and shared by all of its instances, by all threads,
 * and by every dicer: the camera's and the tracer's, before and after an edit.
 *
 * Entries are keyed by PailShape.id. One that no piece is using is idle, and idle entries are evicted, oldest
 * first, while the cache is over its budget. An entry is a pure function of its shape, so eviction never
 * changes a pixel. Any thread may call these functions, and no lock is held while an entry is built or freed.
 */
#pragma once

#include "base/arena.h"
#include "scene/frame.h"

typedef struct PailShapeCache PailShapeCache;

PailShapeCache *pail_shape_cache_new(size_t budget);
/* No piece that came from it may be left. */
void pail_shape_cache_free(PailShapeCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailShapeCache, pail_shape_cache_free)

/* Evicts the entry of a shape that is going away, if it is idle. */
void pail_shape_cache_forget(PailShapeCache *cache, const PailShape *shape);

/* Evicts the idle entries of all shapes but those of `frame`. */
void pail_shape_cache_retain(PailShapeCache *cache, const PailFrame *frame);

size_t pail_shape_cache_bytes(const PailShapeCache *cache);

/* How many shapes were prepared since the last call. */
int pail_shape_cache_take_count(PailShapeCache *cache);

/* ---- For the kinds of geometry */

typedef struct PailCachedShape PailCachedShape;

/* With no cache, the entry is the caller's alone. It stays valid until it is released. */
PailCachedShape *pail_shape_cache_acquire(PailShapeCache *cache, const PailShape *shape);
void pail_cached_shape_release(PailCachedShape *entry);

/* Holds the shape's control points, in object space. */
PailBound pail_cached_shape_bound(PailCachedShape *entry);

/* What a shape is prepared with. The result depends only on the shape of the primitive's first pose. */
typedef struct {
    const PailPrimitive *primitive;
    PailArena *scratch;
    /* Only for shapes that may be faulty or need a plugin: */
    PailDiagnostics *diagnostics;
    const char *const *plugin_folders;
} PailPreparation;

typedef void *(*PailPrepareShape)(PailCachedShape *entry, const PailPreparation *preparation);

/* The kind's own data. The first caller builds it with `prepare`, and others wait for that. A NULL is not
 * kept, so each use of a faulty shape reports the fault. `destroy` may run after the shape has gone. */
void *pail_cached_shape_prepare(PailCachedShape *entry, PailPrepareShape prepare,
                                const PailPreparation *preparation, GDestroyNotify destroy);

/* Counts memory that the kind's data has taken. */
void pail_cached_shape_add_bytes(PailCachedShape *entry, size_t bytes);
