/* One lock guards the pool. It is taken to open, join or leave a loop and to wait: never for a task, nor for
 * a build that nobody awaits. */
#include "base/pool.h"

#include "base/assert.h"
#include "base/cpu.h"

enum { MAX_TEAM = 1024 };

typedef struct {
    int limit;
    int size;      /* threads at work, with the caller */
    int recruited; /* the most workers that it has asked for at once */
    bool numbers_taken[MAX_TEAM];
} Team;

/* A loop is the goal of its own scope, as a PailOnce is of a build's. */
typedef struct {
    PailOnceScope scope;
    Team *team;
    PailTask task;
    void *user;
    int count;
    atomic_int next_index;
    int helper_count;
    GList link;
} Loop;

typedef struct {
    Team *team;
    int number;
    const PailOnceScope *scope; /* the innermost loop or build */
} Place;

typedef struct {
    Place place;
    const void *goal;
    GCond woken;
    bool asleep;
    guint64 last_search;
    GList link;
} Waiter;

static struct {
    GMutex lock;
    GCond work_offered;
    GQueue loops; /* the newest first */
    GQueue waiters;
    int worker_count;
    int recruited; /* by all teams together */
    guint64 search;
} pool;

static _Thread_local Place here;

static int tasks_left(const Loop *loop)
{
    return loop->count - atomic_load_explicit(&loop->next_index, memory_order_relaxed);
}

static void run_tasks(Loop *loop, int number)
{
    Place outside = here;
    here = (Place){loop->team, number, &loop->scope};
    for (int index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->task(loop->user, index, number);
    pail_assert(here.scope == &loop->scope);
    here = outside;
}

/* The functions from here to wait_for() are called with the lock. */

/* Whether `goal` cannot be reached before `scope` ends: it encloses the scope, or a thread that waits for
 * something that does. */
static bool holds_up(const PailOnceScope *scope, const void *goal)
{
    for (; scope; scope = scope->outer) {
        if (scope->goal == goal)
            return true;
        for (GList *link = pool.waiters.head; link; link = link->next) {
            Waiter *waiter = link->data;
            if (waiter->goal != scope->goal || waiter->last_search == pool.search)
                continue;
            waiter->last_search = pool.search;
            if (holds_up(waiter->place.scope, goal))
                return true;
        }
    }
    return false;
}

static bool may_help(const Waiter *waiter, const Loop *loop)
{
    pool.search++;
    return loop->team == waiter->place.team && tasks_left(loop) > 0 && holds_up(&loop->scope, waiter->goal);
}

static void wake(Waiter *waiter)
{
    waiter->asleep = false;
    g_cond_signal(&waiter->woken);
}

static void wake_waiters_for(const void *goal)
{
    for (GList *link = pool.waiters.head; link; link = link->next)
        if (((Waiter *)link->data)->goal == goal)
            wake(link->data);
}

/* Returns how many more helpers the loop could use, besides the calling thread. */
static int wake_helpers(const Loop *loop)
{
    int wanted = tasks_left(loop) - 1;
    for (GList *link = pool.waiters.head; link && wanted > 0; link = link->next) {
        Waiter *waiter = link->data;
        if (waiter->asleep && may_help(waiter, loop)) {
            wake(waiter);
            wanted--;
        }
    }
    return wanted;
}

/* Returns how many threads must be started. */
static int recruit(Team *team, int wanted)
{
    wanted = MIN(wanted, team->limit - team->size);
    for (int i = 0; i < wanted; i++)
        g_cond_signal(&pool.work_offered);
    int more = MAX(team->size - 1 + wanted - team->recruited, 0);
    team->recruited += more;
    pool.recruited += more;
    int missing = MAX(pool.recruited - pool.worker_count, 0);
    pool.worker_count += missing;
    return missing;
}

/* The loop and its team last until the lock is next released. */
static void help(Loop *loop, int number)
{
    loop->helper_count++;
    g_mutex_unlock(&pool.lock);
    run_tasks(loop, number);
    g_mutex_lock(&pool.lock);
    if (--loop->helper_count == 0)
        wake_waiters_for(loop);
}

static void join_team_and_help(Loop *loop)
{
    Team *team = loop->team;
    int number = 1;
    while (team->numbers_taken[number])
        number++;
    pail_assert(number < team->limit);
    team->numbers_taken[number] = true;
    team->size++;
    help(loop, number);
    team->numbers_taken[number] = false;
    team->size--;
}

/* For a worker, which is in no team, `waiter` is NULL. */
static Loop *find_loop(const Waiter *waiter)
{
    for (GList *link = pool.loops.head; link; link = link->next) {
        Loop *loop = link->data;
        if (waiter ? may_help(waiter, loop) : tasks_left(loop) > 0 && loop->team->size < loop->team->limit)
            return loop;
    }
    return NULL;
}

static void wait_for(void *goal, bool (*is_pending)(void *goal))
{
    Waiter waiter = {.place = here, .goal = goal, .link.data = &waiter};
    g_cond_init(&waiter.woken);
    g_queue_push_tail_link(&pool.waiters, &waiter.link);
    while (is_pending(goal)) {
        Loop *loop = find_loop(&waiter);
        if (loop) {
            /* Those who wait for this thread now need the loop too. */
            wake_helpers(loop);
            help(loop, here.number);
        } else {
            waiter.asleep = true;
            g_cond_wait(&waiter.woken, &pool.lock);
            waiter.asleep = false;
        }
    }
    g_queue_unlink(&pool.waiters, &waiter.link);
    g_cond_clear(&waiter.woken);
}

static void *work(G_GNUC_UNUSED void *nothing)
{
    pail_cpu_flush_denormals();
    g_mutex_lock(&pool.lock);
    for (;;) {
        Loop *loop = find_loop(NULL);
        if (loop)
            join_team_and_help(loop);
        else
            g_cond_wait(&pool.work_offered, &pool.lock);
    }
    return NULL;
}

/* If the system grants no thread, those that there are do the work. */
static void start_workers(int count)
{
    for (GThread *thread; count > 0 && (thread = g_thread_try_new("pail-worker", work, NULL, NULL)); count--)
        g_thread_unref(thread);
    if (count > 0) {
        g_mutex_lock(&pool.lock);
        pool.worker_count -= count;
        g_mutex_unlock(&pool.lock);
    }
}

static bool has_helpers(void *loop)
{
    return ((const Loop *)loop)->helper_count > 0;
}

static void run_loop(Team *team, int count, PailTask task, void *user)
{
    Loop loop = {{&loop, here.scope}, team, task, user, count, .link.data = &loop};
    if (count < 2 || team->limit < 2) {
        run_tasks(&loop, here.number);
        return;
    }
    g_mutex_lock(&pool.lock);
    g_queue_push_head_link(&pool.loops, &loop.link);
    int missing = recruit(team, wake_helpers(&loop));
    g_mutex_unlock(&pool.lock);
    start_workers(missing);

    run_tasks(&loop, here.number);

    g_mutex_lock(&pool.lock);
    g_queue_unlink(&pool.loops, &loop.link);
    wait_for(&loop, has_helpers);
    g_mutex_unlock(&pool.lock);
}

void pail_pool_run(int threads, int count, PailTask task, void *user)
{
    if (here.team) {
        run_loop(here.team, count, task, user);
        return;
    }
    Team team = {.limit = CLAMP(threads, 1, MAX_TEAM), .size = 1};
    unsigned mode = pail_cpu_flush_denormals();
    run_loop(&team, count, task, user);
    pail_cpu_restore_mode(mode);
    if (team.limit > 1) {
        g_mutex_lock(&pool.lock);
        pail_assert(team.size == 1);
        pool.recruited -= team.recruited;
        g_mutex_unlock(&pool.lock);
    }
}

void pail_pool_for(int count, PailTask task, void *user)
{
    pail_pool_run(1, count, task, user);
}

bool pail_once_try_begin(PailOnce *once, PailOnceScope *scope)
{
    int state = atomic_load_explicit(&once->state, memory_order_acquire);
    if (state != PAIL_ONCE_UNBUILT ||
        !atomic_compare_exchange_strong(&once->state, &state, PAIL_ONCE_BUILDING))
        return false;
    *scope = (PailOnceScope){once, here.scope};
    here.scope = scope;
    return true;
}

bool pail_once_begin(PailOnce *once, PailOnceScope *scope)
{
    while (!pail_once_is_built(once)) {
        if (pail_once_try_begin(once, scope))
            return true;
        pail_once_wait(once);
    }
    return false;
}

void pail_once_end(PailOnceScope *scope, bool built)
{
    pail_assert(here.scope == scope);
    here.scope = scope->outer;
    PailOnce *once = scope->goal;
    if (atomic_exchange(&once->state, built ? PAIL_ONCE_BUILT : PAIL_ONCE_UNBUILT) == PAIL_ONCE_AWAITED) {
        g_mutex_lock(&pool.lock);
        wake_waiters_for(once);
        g_mutex_unlock(&pool.lock);
    }
}

/* If it is being built, also tells the builder that there is a thread to wake. */
static bool mark_awaited(void *once)
{
    int state = PAIL_ONCE_BUILDING;
    return atomic_compare_exchange_strong(&((PailOnce *)once)->state, &state, PAIL_ONCE_AWAITED) ||
           state == PAIL_ONCE_AWAITED;
}

void pail_once_wait(PailOnce *once)
{
    for (const PailOnceScope *scope = here.scope; scope; scope = scope->outer)
        pail_assert(scope->goal != once);
    if (pail_once_is_built(once))
        return;
    g_mutex_lock(&pool.lock);
    wait_for(once, mark_awaited);
    g_mutex_unlock(&pool.lock);
}
