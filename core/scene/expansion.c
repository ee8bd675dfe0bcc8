/* Expands procedurals: a procedural makes its contents, which are then put before the frame's camera. */
#include "scene/expansion.h"

#include "base/const.h"
#include "base/hash.h"
#include "base/once_table.h"
#include "scene/primitives.h"

/* The cache keeps one part in this many of the memory budget. */
enum { CACHE_SHARE = 8 };

/* A GLib atomic reference-counted box. */
typedef struct {
    PailWorld *world;
    PailStore *materials;
    bool has_materials;
    size_t bytes;
    uint64_t version;   /* of all that it has inherited */
    uint64_t last_used; /* a frame's geometry_version */
} Contents;

struct PailContentsCache {
    GMutex lock;
    GHashTable *contents; /* by key_of() */
    size_t bytes, budget;
    uint64_t swept; /* the geometry_version for which it last made room */
};

static void clear_contents(void *data)
{
    Contents *contents = data;
    pail_world_free(contents->world);
    pail_store_unref(contents->materials);
}

static void release_contents(void *contents)
{
    g_atomic_rc_box_release_full(contents, clear_contents);
}

/* ---- The cache */

PailContentsCache *pail_contents_cache_inherit(PailContentsCache *earlier, const PailJob *job)
{
    if (earlier)
        return g_atomic_rc_box_acquire(earlier);
    PailContentsCache *cache = g_atomic_rc_box_new0(PailContentsCache);
    g_mutex_init(&cache->lock);
    cache->contents = g_hash_table_new_full(NULL, NULL, NULL, release_contents);
    cache->budget = pail_job_memory_budget(job) / CACHE_SHARE;
    return cache;
}

static void clear_cache(void *data)
{
    PailContentsCache *cache = data;
    g_hash_table_unref(cache->contents);
    g_mutex_clear(&cache->lock);
}

void pail_contents_cache_unref(PailContentsCache *cache)
{
    g_atomic_rc_box_release_full(cache, clear_cache);
}

static void *key_of(const PailPrimitive *primitive, float detail)
{
    const PailShape *shape = primitive->poses[0].shape;
    return GSIZE_TO_POINTER(
        pail_hash_floats(pail_hash_child(shape->id, 0), &detail, shape->procedural.source->reads_detail));
}

static uint64_t version_of(const PailPrimitive *primitive)
{
    return pail_hash_floats(primitive->version, &primitive->attributes->shading_rate, 1);
}

static Contents *find(const PailFrame *frame, void *key, uint64_t version)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&frame->contents->lock);
    Contents *contents = g_hash_table_lookup(frame->contents->contents, key);
    if (!contents || contents->version != version)
        return NULL;
    contents->last_used = frame->geometry_version;
    return g_atomic_rc_box_acquire(contents);
}

static gboolean drop_if_idle(G_GNUC_UNUSED void *key, void *value, void *user)
{
    const Contents *contents = value;
    PailContentsCache *cache = user;
    bool idle = contents->last_used != cache->swept;
    cache->bytes -= idle ? contents->bytes : 0;
    return idle;
}

/* Once it is full, what this frame has used stays and the rest goes, so that a scene too large for it still
 * has a part kept. */
static void keep(const PailFrame *frame, void *key, Contents *contents)
{
    PailContentsCache *cache = frame->contents;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    const Contents *old = g_hash_table_lookup(cache->contents, key);
    cache->bytes -= old ? old->bytes : 0;
    g_hash_table_remove(cache->contents, key);
    if (cache->bytes + contents->bytes > cache->budget && cache->swept != frame->geometry_version) {
        cache->swept = frame->geometry_version;
        g_hash_table_foreach_remove(cache->contents, drop_if_idle, cache);
    }
    if (cache->bytes + contents->bytes > cache->budget)
        return;
    cache->bytes += contents->bytes;
    contents->last_used = frame->geometry_version;
    g_hash_table_insert(cache->contents, key, g_atomic_rc_box_acquire(contents));
}

/* ---- Expanding */

/* A copy that outlives the frame, and whatever overrides have put into it. */
static const PailAttributes *detach(const PailFrame *frame, const PailAttributes *attributes,
                                    PailArena *arena)
{
    PailAttributes *copy = pail_arena_copy(arena, attributes, sizeof *copy);
    if (frame->overrides)
        pail_attributes_detach(copy, arena);
    return copy;
}

static bool has_grown(const PailArena *arena, PailArenaMark mark)
{
    PailArenaMark now = pail_arena_mark(arena);
    return now.block != mark.block || now.used != mark.used;
}

/* NULL if they are not whole. */
static Contents *make_contents(const PailFrame *frame, const PailPrimitive *primitive, float detail)
{
    g_autoptr(PailStore) store = pail_store_new(NULL);
    Contents *contents = g_atomic_rc_box_new0(Contents);
    contents->world = pail_world_new(frame->world->job, frame->world->diagnostics, store);
    contents->materials = pail_store_new(NULL);
    contents->version = version_of(primitive);
    PailArena *materials = contents->materials->arena;
    PailArenaMark unused = pail_arena_mark(materials);
    PailPrimitive parent = *primitive;
    if (frame->contents)
        parent.attributes = detach(frame, parent.attributes, materials);
    const PailProcedural *procedural = primitive->poses[0].shape->procedural.source;
    PailProceduralCall call = {&parent, detail, frame->contents ? NULL : &frame->camera, contents->world,
                               contents->materials};
    bool whole = procedural->expand(procedural, &call);
    contents->has_materials = has_grown(materials, unused);
    contents->bytes = pail_arena_size(store->arena) + pail_arena_size(materials);
    if (!whole)
        g_clear_pointer(&contents, release_contents);
    return contents;
}

static Contents *obtain_contents(const PailFrame *frame, const PailPrimitive *primitive, float detail)
{
    void *key = key_of(primitive, detail);
    Contents *contents = frame->contents ? find(frame, key, version_of(primitive)) : NULL;
    if (contents)
        return contents;
    contents = make_contents(frame, primitive, detail);
    if (contents && frame->contents)
        keep(frame, key, contents);
    return contents;
}

bool pail_primitive_has_media(const PailPrimitive *primitive)
{
    const PailShape *shape = primitive->poses[0].shape;
    return primitive->attributes->medium ||
           (shape->kind == PAIL_SHAPE_PROCEDURAL && shape->procedural.source->holds_media);
}

/* Rays must know all media before they start, and no program is run just to look for one. */
static void warn_of_hidden_media(const PailFrame *frame, const PailPrimitive *procedural,
                                 const PailExpansion *expansion)
{
    for (int i = 0; i < expansion->primitive_count && !pail_primitive_has_media(procedural); i++) {
        if (expansion->primitives[i]->attributes->medium) {
            pail_warning(frame->world->diagnostics, procedural->where,
                         "the media within this procedural are left out, unless an Interior with a medium is "
                         "in force for it");
            return;
        }
    }
}

/* The keys of moving transformations are stored with the geometry. */
static bool may_point_to_geometry(const PailAttributes *attributes)
{
    const PailShaderInstance *shaders[] = {attributes->surface,    attributes->displacement,
                                           attributes->atmosphere, attributes->interior,
                                           attributes->exterior,   attributes->medium};
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++)
        if (shaders[i] && shaders[i]->transform.mover)
            return true;
    return attributes->lights->local_count > 0;
}

/* The attributes of each run of primitives that share them. NULL unless they can stand in for those of
 * another expansion, whose solids and procedurals would still point to its own. */
static GPtrArray *list_attributes(const PailExpansion *expansion)
{
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (int i = 0; i < expansion->primitive_count; i++) {
        const PailPrimitive *primitive = expansion->primitives[i];
        if (may_point_to_geometry(primitive->attributes) || primitive->solid ||
            primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL)
            return NULL;
        if (i == 0 || primitive->attributes != expansion->primitives[i - 1]->attributes)
            g_ptr_array_add(list, pail_unconst(primitive->attributes));
    }
    return g_steal_pointer(&list);
}

/* Shading keys its caches by the addresses of attributes and shader instances, so those must stay as long as
 * the frame. True if an earlier expansion has left its own there, which then stand in. */
static bool share_attributes(const PailFrame *frame, const PailPrimitive *procedural, float detail,
                             const PailExpansion *expansion)
{
    g_autoptr(GPtrArray) own = list_attributes(expansion);
    const uint64_t key[] = {
        procedural->number, procedural->key,
        pail_hash_floats(0, &detail, procedural->poses[0].shape->procedural.source->reads_detail)};
    PailOnceEntry *entry = pail_once_table_entry(frame->expanded_attributes, key, sizeof key);
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        entry->value = g_steal_pointer(&own);
        pail_once_end(&scope, true);
    }
    const GPtrArray *first = entry->value;
    if (!own || !first || own->len != first->len)
        return false;
    for (int i = 0, run = 0; i < expansion->primitive_count; i++) {
        PailPrimitive *primitive = pail_unconst(expansion->primitives[i]);
        run += primitive->attributes != own->pdata[run];
        primitive->attributes = first->pdata[run];
    }
    return true;
}

PailExpansion *pail_procedural_expand(const PailFrame *frame, const PailPrimitive *primitive, float detail)
{
    Contents *contents = obtain_contents(frame, primitive, detail);
    PailStore *store = pail_store_new(contents ? contents->world->store : NULL);
    PailExpansion *expansion = pail_arena_array0(store->arena, PailExpansion, 1);
    expansion->store = store;
    if (!contents)
        return expansion;

    g_autoptr(PailStore) materials = pail_store_new(NULL);
    PailArenaMark unused = pail_arena_mark(materials->arena);
    expansion->primitives = pail_primitives_new(frame, contents->world, primitive, store->arena,
                                                materials->arena, &expansion->primitive_count);
    expansion->bytes = pail_arena_size(store->arena) + pail_arena_size(contents->world->store->arena);
    warn_of_hidden_media(frame, primitive, expansion);
    PailStore *own[] = {contents->has_materials ? contents->materials : NULL,
                        has_grown(materials->arena, unused) ? materials : NULL};
    bool is_repeat = (own[0] || own[1]) && share_attributes(frame, primitive, detail, expansion);
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++)
        pail_store_hold(is_repeat ? store : frame->geometry, own[i]);
    release_contents(contents);
    return expansion;
}

void pail_expansion_free(PailExpansion *expansion)
{
    pail_store_unref(expansion->store);
}
