/* The thread pool: parallel loops, and things that are built once by the first thread to need them.
 *
 * Threads start when first wanted and then sleep between loops for the life of the process, so a module that
 * links the pool is never unloaded (`-z nodelete`).
 *
 * An outermost loop forms a team: its caller, as thread 0, and workers up to its limit. Every loop inside it
 * shares that team, so nesting never passes the limit, and renders that run at once have a team each. No two
 * threads of a team have the same number at once, so the number may index state of their own. All of them
 * flush denormals, so a result never depends on which one computed it.
 *
 * A thread that waits, for the end of its loop or for another's build, runs tasks meanwhile, but only those
 * of its team that the awaited thing itself needs. Such a task cannot need what the waiter is in the middle
 * of building, short of a cycle that one thread could not finish either. With no such task, the waiter sleeps
 * until it is woken. Two rules follow:
 *
 * - Hold no lock across a loop or a wait.
 * - A task may run on top of its thread's unfinished work, so it uses that thread's state like a stack. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

typedef void (*PailTask)(void *user, int index, int thread);

/* Calls `task` for each index below `count`, starting them in order, with a team of at most `threads`, and
 * returns when all are done. Inside another loop it is pail_pool_for(), and `thread` is below that team's
 * limit. */
void pail_pool_run(int threads, int count, PailTask task, void *user);

/* The same, with the team of the calling thread. Outside any loop, the caller runs every task. */
void pail_pool_for(int count, PailTask task, void *user);

/* Guards something that is built once. All zeros is unbuilt, and there is nothing to free.
 *
 *     PailOnceScope scope;
 *     if (pail_once_begin(&mesh->once, &scope))
 *         pail_once_end(&scope, build(mesh));
 */
typedef struct {
    atomic_int state;
} PailOnce;

typedef enum { PAIL_ONCE_UNBUILT, PAIL_ONCE_BUILDING, PAIL_ONCE_AWAITED, PAIL_ONCE_BUILT } PailOnceState;

/* A build in progress, on its builder's stack. The fields are the pool's. */
typedef struct PailOnceScope {
    void *goal;
    const struct PailOnceScope *outer;
} PailOnceScope;

/* When true, all that the builder wrote can be read. */
static inline bool pail_once_is_built(const PailOnce *once)
{
    return atomic_load_explicit(&once->state, memory_order_acquire) == PAIL_ONCE_BUILT;
}

/* True when the caller must build, and then call pail_once_end(). False once it is built, which may take a
 * wait. */
bool pail_once_begin(PailOnce *once, PailOnceScope *scope);

/* The same without the wait: false also while another thread builds. */
bool pail_once_try_begin(PailOnce *once, PailOnceScope *scope);

/* Builds end in the reverse order of their beginning, on the same thread. One that was cancelled, with
 * `built` false, is left for the next thread that needs it. */
void pail_once_end(PailOnceScope *scope, bool built);

/* Returns when no thread is building it, whether or not it is built. */
void pail_once_wait(PailOnce *once);

/* Makes it unbuilt again. No other thread may be using it. */
static inline void pail_once_reset(PailOnce *once)
{
    atomic_store_explicit(&once->state, PAIL_ONCE_UNBUILT, memory_order_release);
}
