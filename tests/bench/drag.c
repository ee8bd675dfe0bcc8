/* Drags something as the viewer does, and prints the seconds that each step's first answer takes.
 *
 * usage: drag SCENE THREADS EDIT...     where each EDIT is the text of one step */
#include <pail/host.h>
#include <stdatomic.h>
#include <stdlib.h>

static void count_pixels(void *user, const PailBucketRecord *record, G_GNUC_UNUSED const float *pixels)
{
    PailRect rect = record->rect;
    atomic_fetch_add((atomic_long *)user, (long)(rect.x1 - rect.x0) * (rect.y1 - rect.y0));
}

static void print_diagnostic(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    g_printerr("%s\n", diagnostic->message);
}

static bool drag(PailRender *render, atomic_long *pixels, char **edits)
{
    int light_count = 0;
    if (!pail_render_run(render) || !pail_render_list_lights(render, &light_count))
        return false;
    for (; *edits; edits++) {
        atomic_store(pixels, 0);
        gint64 start = g_get_monotonic_time();
        if (!pail_render_edit(render, "drag", *edits, true) || atomic_load(pixels) == 0)
            return false;
        g_print("%g\n", (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    }
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        g_printerr("usage: drag SCENE THREADS EDIT...\n");
        return 2;
    }
    PailJob job = {.size = sizeof job,
                   .files = (const char *const[]){argv[1], NULL},
                   .threads = (int)strtol(argv[2], NULL, 10),
                   .interactive = true};
    PailRouting routing = {.size = sizeof routing, .skip_displays = true, .skip_statistics = true};
    PailObserver observer = {
        .size = sizeof observer, .diagnostic = print_diagnostic, .bucket_done = count_pixels};
    atomic_long pixels = 0;
    g_autoptr(GError) error = NULL;
    g_autoptr(PailHost) host = pail_host_new();
    g_autoptr(PailRender) render = pail_render_new(host, &job, &routing, &observer, &pixels, &error);
    if (render && drag(render, &pixels, argv + 3))
        return 0;
    g_printerr("drag: %s\n", error ? error->message : "a step gave no picture");
    return 1;
}
