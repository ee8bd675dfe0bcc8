/* A render is cancelled for a moment between two edits, so a probe that fails is tried again. */
#include "model/prober.h"

#include <string.h>

enum { MOST_TRIES = 100, RETRY_MICROSECONDS = 10000 };

struct PailProber {
    PailEventQueue *queue;
    GThreadPool *thread;
    GMutex mutex; /* guards `render`, and is held while that is probed */
    PailRemoteRender *render;
    guint newest[PAIL_PROBE_PURPOSE_COUNT]; /* atomic */
};

typedef struct {
    PailProbePurpose purpose;
    PailEvent *event;
    PailProbeResult *results;
} Probe;

static void note_hit(void *user, int ray, float distance, const PailObjectInfo *object)
{
    Probe *probe = user;
    probe->results[ray] = (PailProbeResult){g_intern_string(object->name), distance};
    if (ray == 0 && probe->purpose == PAIL_PROBE_PICK && !probe->event->probe.first)
        probe->event->probe.first = pail_object_list_new(&object, 1);
}

static bool try_once(PailProber *prober, Probe *probe)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&prober->mutex);
    PailProbeAnswer *answer = &probe->event->probe;
    if (!prober->render || !pail_remote_render_is_alive(prober->render) ||
        pail_remote_render_probe(prober->render, answer->rays, answer->count, note_hit, probe))
        return true;
    /* A cancelled ray passes through what was not yet built. */
    memset(probe->results, 0, answer->count * sizeof *probe->results);
    pail_object_list_set(&answer->first, NULL);
    return false;
}

static void work(void *data, void *user)
{
    g_autofree Probe *probe = data;
    PailProber *prober = user;
    for (int tries = 0; tries < MOST_TRIES &&
                        (guint)g_atomic_int_get(&prober->newest[probe->purpose]) == probe->event->command &&
                        !try_once(prober, probe);
         tries++)
        g_usleep(RETRY_MICROSECONDS);
    pail_event_queue_post(prober->queue, probe->event);
}

void pail_prober_cast(PailProber *prober, PailProbePurpose purpose, guint command, const PailProbeRay *rays,
                      int count)
{
    PailEvent *event = pail_event_new(PAIL_EVENT_PROBED, command, NULL);
    g_autofree PailProbeResult *misses = g_new0(PailProbeResult, count);
    Probe probe = {purpose, event, pail_memory_pool_copy(&event->pool, misses, count * sizeof *misses)};
    event->probe = (PailProbeAnswer){pail_memory_pool_copy(&event->pool, rays, count * sizeof *rays),
                                     probe.results, count, NULL};
    g_atomic_int_set(&prober->newest[purpose], command);
    g_thread_pool_push(prober->thread, g_memdup2(&probe, sizeof probe), NULL);
}

void pail_prober_set_render(PailProber *prober, PailRemoteRender *render)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&prober->mutex);
    prober->render = render && pail_remote_render_traits(render)->probes ? render : NULL;
}

PailProber *pail_prober_new(PailEventQueue *queue)
{
    PailProber *prober = g_new0(PailProber, 1);
    prober->queue = queue;
    g_mutex_init(&prober->mutex);
    prober->thread = g_thread_pool_new(work, prober, 1, FALSE, NULL);
    return prober;
}

void pail_prober_free(PailProber *prober)
{
    g_thread_pool_free(prober->thread, FALSE, TRUE);
    g_mutex_clear(&prober->mutex);
    g_free(prober);
}
