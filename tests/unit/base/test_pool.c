#include "base/pool.h"

#include <float.h>
#include <glib.h>

enum { MOST_THREADS = 64 };

/* Holds each thread until `count` have come, which proves that so many run at once. */
typedef struct {
    GMutex lock;
    GCond changed;
    int count;
} Barrier;

static void meet(Barrier *barrier)
{
    gint64 deadline = g_get_monotonic_time() + 100 * G_TIME_SPAN_SECOND;
    g_mutex_lock(&barrier->lock);
    barrier->count--;
    g_cond_broadcast(&barrier->changed);
    while (barrier->count > 0)
        g_assert_true(g_cond_wait_until(&barrier->changed, &barrier->lock, deadline));
    g_mutex_unlock(&barrier->lock);
}

static void meet_task(void *barrier, G_GNUC_UNUSED int index, G_GNUC_UNUSED int thread)
{
    meet(barrier);
}

typedef struct {
    int threads;
    atomic_bool in_use[MOST_THREADS];
    atomic_int calls[12][12];
} Nest;

typedef struct {
    Nest *nest;
    int row;
} Row;

static void visit_cell(void *user, int column, int thread)
{
    const Row *row = user;
    g_assert_cmpint(thread, <, row->nest->threads);
    g_assert_false(atomic_exchange(&row->nest->in_use[thread], true));
    row->nest->calls[row->row][column]++;
    if (column == 0)
        g_thread_yield();
    row->nest->in_use[thread] = false;
}

static void visit_row(void *nest, int row, G_GNUC_UNUSED int thread)
{
    pail_pool_run(MOST_THREADS, 12, visit_cell, &(Row){nest, row});
}

static void check_nest(int threads)
{
    Nest nest = {.threads = threads};
    pail_pool_run(threads, 12, visit_row, &nest);
    for (int i = 0; i < 12 * 12; i++)
        g_assert_cmpint(nest.calls[i / 12][i % 12], ==, 1);
}

static void test_nested_loops_keep_to_the_limit(void)
{
    for (int threads = 1; threads <= MOST_THREADS; threads *= 2)
        check_nest(threads);
}

static void meet_inside(void *barrier, G_GNUC_UNUSED int index, G_GNUC_UNUSED int thread)
{
    pail_pool_for(5, meet_task, barrier);
}

static void *run_team_of_five(void *barrier)
{
    pail_pool_run(5, 1, meet_inside, barrier);
    return NULL;
}

static void test_each_team_gets_its_threads(void)
{
    Barrier barrier = {.count = 10};
    GThread *other = g_thread_new("other", run_team_of_five, &barrier);
    run_team_of_five(&barrier);
    g_thread_join(other);
    g_assert_cmpint(barrier.count, ==, 0);
}

static int count_threads(void)
{
    g_autoptr(GDir) tasks = g_dir_open("/proc/self/task", 0, NULL);
    int count = 0;
    while (g_dir_read_name(tasks))
        count++;
    return count;
}

static void test_threads_are_reused(void)
{
    pail_pool_run(4, 4, meet_task, &(Barrier){.count = 4});
    int before = count_threads();
    for (int i = 0; i < 1000; i++)
        pail_pool_run(4, 12, visit_cell, &(Row){&(Nest){.threads = 4}, 0});
    g_assert_cmpint(count_threads(), <=, before);
}

#if defined(__x86_64__) || defined(__aarch64__)
static float denormal(void)
{
    volatile float least = FLT_MIN;
    return least / 2;
}

static void check_flushing(void *barrier, G_GNUC_UNUSED int index, G_GNUC_UNUSED int thread)
{
    meet(barrier);
    g_assert_cmphex(((union {
                        float number;
                        guint32 bits;
                    }){denormal()})
                        .bits,
                    ==, 0);
}

static void test_denormals_are_flushed(void)
{
    pail_pool_run(3, 3, check_flushing, &(Barrier){.count = 3});
    g_assert_cmpfloat(denormal(), >, 0);
}
#endif

/* Thread by thread: one builds `inner` with a loop that needs all three, one builds `outer` out of it, and
 * one only wants `outer`. */
typedef struct {
    PailOnce inner, outer;
    Barrier begun, helping;
} Chain;

static void follow_chain(void *user, int index, G_GNUC_UNUSED int thread)
{
    Chain *chain = user;
    PailOnceScope scope, unused;
    if (index < 2)
        g_assert_true(pail_once_begin(index == 0 ? &chain->inner : &chain->outer, &scope));
    meet(&chain->begun);
    if (index == 0) {
        pail_pool_for(3, meet_task, &chain->helping);
    } else {
        PailOnce *wanted = index == 1 ? &chain->inner : &chain->outer;
        g_assert_false(pail_once_try_begin(wanted, &unused));
        g_assert_false(pail_once_begin(wanted, &unused));
        g_assert_true(pail_once_is_built(wanted));
    }
    if (index < 2)
        pail_once_end(&scope, true);
}

static void test_waiters_help(void)
{
    for (int i = 0; i < 50; i++)
        pail_pool_run(3, 3, follow_chain, &(Chain){.begun.count = 3, .helping.count = 3});
}

/* Each thing needs three earlier ones, in a loop. A waiter that took just any task would soon need what it is
 * itself building. The first build of some things is given up. */
typedef struct Thing {
    PailOnce once;
    struct Thing *parts[3];
    int attempts, failures;
    guint32 value;
} Thing;

static void need(Thing *thing);

static void need_part(void *thing, int index, G_GNUC_UNUSED int thread)
{
    need(((Thing *)thing)->parts[index]);
}

static void need(Thing *thing)
{
    for (PailOnceScope scope; thing && pail_once_begin(&thing->once, &scope);) {
        g_thread_yield();
        pail_pool_for(3, need_part, thing);
        thing->value = 1;
        for (int i = 0; i < 3; i++)
            thing->value += thing->parts[i] ? thing->parts[i]->value : 0;
        pail_once_end(&scope, ++thing->attempts > thing->failures);
    }
}

enum { THINGS = 40 };

static void need_thing(void *things, int index, G_GNUC_UNUSED int thread)
{
    need((Thing *)things + THINGS - 1 - index);
}

static void *need_all(void *things)
{
    pail_pool_run(6, THINGS, need_thing, things);
    return NULL;
}

static void test_builds_that_need_each_other(void)
{
    for (int round = 0; round < 20; round++) {
        Thing things[THINGS] = {0};
        guint32 expected[THINGS] = {1};
        for (int i = 1; i < THINGS; i++) {
            things[i].failures = g_test_rand_bit();
            expected[i] = 1;
            for (int k = 0; k < 3; k++) {
                int part = g_test_rand_int_range(0, i);
                things[i].parts[k] = &things[part];
                expected[i] += expected[part];
            }
        }
        GThread *other_team = g_thread_new("other", need_all, things);
        need_all(things);
        g_thread_join(other_team);
        for (int i = 0; i < THINGS; i++) {
            g_assert_cmpuint(things[i].value, ==, expected[i]);
            g_assert_cmpint(things[i].attempts, ==, things[i].failures + 1);
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pool/threads-are-reused", test_threads_are_reused);
    g_test_add_func("/pool/each-team-gets-its-threads", test_each_team_gets_its_threads);
    g_test_add_func("/pool/nested-loops-keep-to-the-limit", test_nested_loops_keep_to_the_limit);
#if defined(__x86_64__) || defined(__aarch64__)
    g_test_add_func("/pool/denormals-are-flushed", test_denormals_are_flushed);
#endif
    g_test_add_func("/pool/waiters-help", test_waiters_help);
    g_test_add_func("/pool/builds-that-need-each-other", test_builds_that_need_each_other);
    return g_test_run();
}
