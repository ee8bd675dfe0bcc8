/* A signal handler may do next to nothing, so it wakes a thread that cancels the renders. */
#include "tools/signals.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>

/* A render that is stuck in a display driver or on a dead file server does not hear a cancel. A checkpoint
 * gets nearly the 30 seconds that Slurm allows by default. */
enum { GRACE_SECONDS = 3, CHECKPOINT_GRACE_SECONDS = 25 };

/* Every signal that asks a process to end, rather than reporting a fault in it. */
static const int ENDING_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU};

static struct sigaction earlier[G_N_ELEMENTS(ENDING_SIGNALS)];
static sem_t wake_up;
static atomic_int received;
static GThread *watcher;
static GSList *watched; /* of PailRender */
G_LOCK_DEFINE_STATIC(watched);

static void on_stop(int number)
{
    received = number;
    sem_post(&wake_up);
}

/* Unlike SIG_IGN, a handler is not passed on to the scene's programs. */
static void on_failed_write(G_GNUC_UNUSED int number)
{
}

static void *watch(void *grace_seconds)
{
    while (sem_wait(&wake_up) != 0 && errno == EINTR)
        continue;
    if (received) {
        G_LOCK(watched);
        for (const GSList *item = watched; item; item = item->next)
            pail_render_cancel(item->data);
        G_UNLOCK(watched);
        g_usleep((gulong)GPOINTER_TO_INT(grace_seconds) * G_USEC_PER_SEC);
        signal(received, SIG_DFL);
        raise(received);
    }
    return NULL;
}

void pail_signals_start(bool has_checkpoints)
{
    sem_init(&wake_up, false, 0);
    int grace = has_checkpoints ? CHECKPOINT_GRACE_SECONDS : GRACE_SECONDS;
    watcher = g_thread_new("signals", watch, GINT_TO_POINTER(grace));

    /* A second signal changes nothing: timeout(1) and queue managers send one to the whole group as well. */
    struct sigaction stop = {.sa_handler = on_stop, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(ENDING_SIGNALS); i++) {
        /* nohup(1) has asked for a render that outlives its terminal. */
        sigaction(ENDING_SIGNALS[i], NULL, &earlier[i]);
        if (earlier[i].sa_handler != SIG_IGN || ENDING_SIGNALS[i] == SIGINT)
            sigaction(ENDING_SIGNALS[i], &stop, NULL);
    }

    /* A closed pipe or a limit on file size is then an error of the write that meets it. */
    struct sigaction carry_on = {.sa_handler = on_failed_write, .sa_flags = SA_RESTART};
    sigaction(SIGPIPE, &carry_on, NULL);
    sigaction(SIGXFSZ, &carry_on, NULL);
}

void pail_signals_watch(PailRender *render)
{
    G_LOCK(watched);
    watched = g_slist_prepend(watched, render);
    if (received)
        pail_render_cancel(render);
    G_UNLOCK(watched);
}

void pail_signals_forget(PailRender *render)
{
    G_LOCK(watched);
    watched = g_slist_remove(watched, render);
    G_UNLOCK(watched);
}

bool pail_signals_interrupted(void)
{
    return received != 0;
}

void pail_signals_finish(void)
{
    if (!watcher)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(ENDING_SIGNALS); i++)
        sigaction(ENDING_SIGNALS[i], &earlier[i], NULL);
    if (received) {
        signal(received, SIG_DFL);
        fflush(stdout);
        raise(received);
    }
    sem_post(&wake_up);
    g_thread_join(g_steal_pointer(&watcher));
}
