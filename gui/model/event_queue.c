/* A queue with a main-loop source that empties it a slice of time at a time. */
#include "model/event_queue.h"

/* Microseconds. The pause leaves the main loop time to draw, and the cores to the renderer. */
enum { BATCH_TIME = 8000, PAUSE_TIME = 8000 };

struct PailEventQueue {
    GSource source;
    GAsyncQueue *events;
    gint awake; /* a dispatch is due, so posting need not wake the main loop */
    void (*receive)(void *user, PailEvent *event);
    void (*after_batch)(void *user);
    void *user;
};

PailEvent *pail_event_new(PailEventKind kind, guint command, PailViewPicture *picture)
{
    PailEvent *event = g_new0(PailEvent, 1);
    event->kind = kind;
    event->command = command;
    pail_picture_set(&event->picture, picture);
    return event;
}

static void free_event(void *data)
{
    PailEvent *event = data;
    pail_picture_set(&event->picture, NULL);
    pail_memory_pool_clear(&event->pool);
    if (event->kind == PAIL_EVENT_LISTS)
        pail_scene_lists_clear(&event->lists);
    if (event->kind == PAIL_EVENT_PROBED)
        pail_object_list_set(&event->probe.first, NULL);
    g_free(event->pixels);
    g_free(event->text);
    g_free(event);
}

static void wake(PailEventQueue *queue)
{
    if (g_atomic_int_compare_and_exchange(&queue->awake, FALSE, TRUE))
        g_source_set_ready_time(&queue->source, 0);
}

static gboolean dispatch(GSource *source, G_GNUC_UNUSED GSourceFunc callback, G_GNUC_UNUSED void *data)
{
    PailEventQueue *queue = (PailEventQueue *)source;
    gint64 deadline = g_get_monotonic_time() + BATCH_TIME;
    bool has_received = false;
    PailEvent *event;
    while ((event = g_async_queue_try_pop(queue->events))) {
        queue->receive(queue->user, event);
        free_event(event);
        has_received = true;
        if (g_get_monotonic_time() > deadline)
            break;
    }

    if (has_received) {
        queue->after_batch(queue->user);
        g_source_set_ready_time(source, g_get_monotonic_time() + PAUSE_TIME);
    } else {
        g_source_set_ready_time(source, -1);
        g_atomic_int_set(&queue->awake, FALSE);
        if (pail_event_queue_backlog(queue) > 0)
            wake(queue);
    }
    return G_SOURCE_CONTINUE;
}

PailEventQueue *pail_event_queue_new(void (*receive)(void *user, PailEvent *event),
                                     void (*after_batch)(void *user), void *user)
{
    static GSourceFuncs functions = {.dispatch = dispatch};
    PailEventQueue *queue = (PailEventQueue *)g_source_new(&functions, sizeof *queue);
    queue->events = g_async_queue_new_full(free_event);
    queue->receive = receive;
    queue->after_batch = after_batch;
    queue->user = user;
    g_source_attach(&queue->source, NULL);
    return queue;
}

void pail_event_queue_free(PailEventQueue *queue)
{
    g_source_destroy(&queue->source);
    g_async_queue_unref(queue->events);
    g_source_unref(&queue->source);
}

void pail_event_queue_post(PailEventQueue *queue, PailEvent *event)
{
    g_async_queue_push(queue->events, event);
    wake(queue);
}

int pail_event_queue_backlog(PailEventQueue *queue)
{
    return g_async_queue_length(queue->events);
}
