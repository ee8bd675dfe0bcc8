/* Reference counts over arenas. */
#include "scene/store.h"

/* A store may hold no more than one record of a scene. */
enum { SMALL_RECORD_BYTES = 512 };

PailStore *pail_store_new(PailStore *parent)
{
    PailStore *store = g_new0(PailStore, 1);
    g_atomic_ref_count_init(&store->references);
    store->arena = pail_arena_new_sized(SMALL_RECORD_BYTES);
    g_mutex_init(&store->lock);
    pail_store_hold(store, parent);
    return store;
}

PailStore *pail_store_ref(PailStore *store)
{
    g_atomic_ref_count_inc(&store->references);
    return store;
}

/* Other stores go to `orphans`, since edits make chains of them that are too long to free by recursion. */
static void destroy_owned(void *object, void *destroy, void *orphans)
{
    if ((GDestroyNotify)destroy == (GDestroyNotify)pail_store_unref)
        g_queue_push_tail(orphans, object);
    else
        ((GDestroyNotify)destroy)(object);
}

static void store_free(PailStore *store, GQueue *orphans)
{
    if (store->owned) {
        g_hash_table_foreach(store->owned, destroy_owned, orphans);
        g_hash_table_unref(store->owned);
    }
    g_mutex_clear(&store->lock);
    pail_arena_free(store->arena);
    g_free(store);
}

void pail_store_unref(PailStore *store)
{
    for (GQueue orphans = G_QUEUE_INIT; store; store = g_queue_pop_head(&orphans))
        if (g_atomic_ref_count_dec(&store->references))
            store_free(store, &orphans);
}

bool pail_store_own(PailStore *store, void *object, GDestroyNotify destroy)
{
    g_mutex_lock(&store->lock);
    if (!store->owned)
        store->owned = g_hash_table_new(NULL, NULL);
    bool is_new = g_hash_table_insert(store->owned, object, (void *)destroy);
    g_mutex_unlock(&store->lock);
    return is_new;
}

void pail_store_hold(PailStore *store, PailStore *other)
{
    if (other && pail_store_own(store, other, (GDestroyNotify)pail_store_unref))
        pail_store_ref(other);
}

PailStringSet *pail_store_own_strings(PailStore *store, PailStringSet *heir)
{
    PailStringSet *strings = pail_string_set_new(heir);
    pail_store_own(store, strings, (GDestroyNotify)pail_string_set_free);
    return strings;
}
