/* Reference counts over arenas. */
#include "scene/store.h"

/* A store may hold no more than one record of a scene. */
enum { SMALL_RECORD_BYTES = 512 };

PailStore *pail_store_new(PailStore *parent)
{
    PailStore *store = g_atomic_rc_box_new0(PailStore);
    store->arena = pail_arena_new_sized(SMALL_RECORD_BYTES);
    g_mutex_init(&store->lock);
    pail_store_hold(store, parent);
    return store;
}

PailStore *pail_store_ref(PailStore *store)
{
    return g_atomic_rc_box_acquire(store);
}

static void destroy_possession(void *possession, void *destroy, G_GNUC_UNUSED void *user)
{
    ((GDestroyNotify)destroy)(possession);
}

static void store_clear(PailStore *store)
{
    if (store->possessions) {
        g_hash_table_foreach(store->possessions, destroy_possession, NULL);
        g_hash_table_unref(store->possessions);
    }
    g_mutex_clear(&store->lock);
    pail_arena_free(store->arena);
}

void pail_store_unref(PailStore *store)
{
    g_atomic_rc_box_release_full(store, (GDestroyNotify)store_clear);
}

bool pail_store_own(PailStore *store, void *possession, GDestroyNotify destroy)
{
    g_mutex_lock(&store->lock);
    if (!store->possessions)
        store->possessions = g_hash_table_new(NULL, NULL);
    bool is_new = g_hash_table_insert(store->possessions, possession, (void *)destroy);
    g_mutex_unlock(&store->lock);
    return is_new;
}

void pail_store_hold(PailStore *store, PailStore *other)
{
    if (other && pail_store_own(store, other, (GDestroyNotify)pail_store_unref))
        pail_store_ref(other);
}
