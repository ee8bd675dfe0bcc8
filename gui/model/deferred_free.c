/* One thread for the whole process. */
#include "model/deferred_free.h"

typedef struct {
    void *data;
    GDestroyNotify destroy;
} Deferred;

static void destroy_now(void *data, G_GNUC_UNUSED void *user)
{
    g_autofree Deferred *deferred = data;
    deferred->destroy(deferred->data);
}

static void *new_pool(G_GNUC_UNUSED void *data)
{
    return g_thread_pool_new(destroy_now, NULL, 1, TRUE, NULL);
}

void pail_deferred_free(void *data, GDestroyNotify destroy)
{
    static GOnce pool = G_ONCE_INIT;
    g_thread_pool_push(g_once(&pool, new_pool, NULL), g_memdup2(&(Deferred){data, destroy}, sizeof(Deferred)),
                       NULL);
}
