/* What the targets share: the bench, and a tiny render under a watchdog. */
#include "targets.h"

#include <time.h>

/* Seconds of processor time, so that a busy machine changes nothing. */
#define PATIENCE 0.3
#define DEAFNESS 10.0

enum { GLANCE_MICROSECONDS = 50 * 1000 };

const FuzzTarget *const fuzz_targets[] = {&fuzz_rib,     &fuzz_rsl,   &fuzz_light2d, &fuzz_stream,
                                          &fuzz_texture, &fuzz_cloud, NULL};

FuzzBench *fuzz_bench_new(const char *tests)
{
    FuzzBench *bench = g_new0(FuzzBench, 1);
    bench->tests = g_canonicalize_filename(tests, NULL);
    bench->scratch = pail_scratch_new();
    /* Framebuffers are skipped; even if that fails, no viewer is within reach. */
    g_setenv("XDG_RUNTIME_DIR", bench->scratch, true);
    g_unsetenv("DISPLAY");
    g_unsetenv("WAYLAND_DISPLAY");
    bench->host = pail_host_new();
    g_assert_nonnull(pail_host_find_renderer(bench->host, "a.rib", NULL));
    g_assert_nonnull(pail_host_find_renderer(bench->host, "a.light2d", NULL));
    return bench;
}

void fuzz_bench_free(FuzzBench *bench)
{
    pail_host_free(bench->host);
    pail_scratch_free(bench->scratch);
    g_free(bench->tests);
    g_free(bench);
}

GPtrArray *fuzz_target_seeds(const FuzzTarget *target, FuzzBench *bench)
{
    GPtrArray *seeds = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    target->add_seeds(bench, seeds);
    g_assert_cmpuint(seeds->len, >, 0);
    return seeds;
}

typedef struct {
    FuzzBench *bench;
    PailRender *render;
    GAsyncQueue *finished;
} Watchdog;

/* A scene may rightly ask for hours of work. What must never happen is that a cancel goes unheard. */
static void *watch(void *user)
{
    const Watchdog *watchdog = user;
    clock_t start = clock();
    while (!g_async_queue_timeout_pop(watchdog->finished, GLANCE_MICROSECONDS)) {
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        g_assert_cmpfloat(seconds, <, DEAFNESS);
        if (seconds > PATIENCE) {
            watchdog->bench->cancelled = true;
            pail_render_cancel(watchdog->render);
        }
    }
    return NULL;
}

bool fuzz_render(FuzzBench *bench, const char *file, const PailObserver *observer, void *user)
{
    g_autoptr(PailScratch) outputs = pail_scratch_new();
    g_autofree char *directory = g_build_filename(bench->tests, "pictures", "conformance", NULL);
    PailJob job = {
        .size = sizeof job,
        .files = (const char *[]){file, NULL},
        .directory = directory,
        .output_folder = outputs,
        .width = 8,
        .height = 6,
        .threads = 1,
        .bucket_size = 4,
        .record_overlays = true,
    };
    PailRouting routing = {.size = sizeof routing, .skip_framebuffers = true, .skip_statistics = true};
    g_autoptr(PailRender) render = pail_render_new(bench->host, &job, &routing, observer, user, NULL);
    g_assert_nonnull(render);

    g_autoptr(GAsyncQueue) finished = g_async_queue_new();
    Watchdog watchdog = {bench, render, finished};
    bench->cancelled = false;
    GThread *thread = g_thread_new("watchdog", watch, &watchdog);
    bool fine = pail_render_run(render);
    g_async_queue_push(finished, &watchdog);
    g_thread_join(thread);
    return fine;
}
