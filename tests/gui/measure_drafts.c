/* The time from an edit until the window's model holds its whole draft, at 1280x720:
 *     meson test -C build --benchmark --verbose viewer-drafts */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lighter.h"

enum { DRAFTS = 41 };

static int compare(const void *a, const void *b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

static bool has_picture_after(PailDocument *document, guint number)
{
    const PailViewPicture *picture = pail_document_picture(document);
    return picture->number > number && picture->state == PAIL_PICTURE_COMPLETE;
}

static double processor_milliseconds(pid_t process)
{
    clockid_t clock;
    struct timespec time;
    g_assert_cmpint(clock_getcpuclockid(process, &clock), ==, 0);
    clock_gettime(clock, &time);
    return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void measure(PailDocument *document, const char *title, bool moves)
{
    gint64 times[DRAFTS];
    pid_t renderer = pail_test_renderer();
    double own = -processor_milliseconds(getpid()), rendering = -processor_milliseconds(renderer);
    for (int i = 0; i < DRAFTS; i++) {
        guint number = pail_document_picture(document)->number;
        gint64 start = g_get_monotonic_time();
        if (moves)
            move_light(document, "key", 300 + 5 * i, 200);
        else
            set_intensity(document, "key", 31.0f + i);
        while (!has_picture_after(document, number))
            g_main_context_iteration(NULL, TRUE);
        times[i] = g_get_monotonic_time() - start;
    }
    own += processor_milliseconds(getpid());
    rendering += processor_milliseconds(renderer);
    qsort(times, DRAFTS, sizeof *times, compare);
    const gint64 median = times[DRAFTS / 2];
    printf("%-18s median %5.1f ms; processor time %5.1f ms in the viewer and %5.1f ms in the renderer\n",
           title, median / 1e3, own / DRAFTS, rendering / DRAFTS);
}

int main(void)
{
    pail_test_enter_folder();
    pail_test_write_lit_scene("lit.rib", "");
    pail_test_write("reyes.rib", "EditBegin \"options\" Format 1280 720 1 EditEnd\n");
    pail_test_write(
        "paths.rib",
        "EditBegin \"options\" Format 1280 720 1 Integrator \"path\" \"int samples\" [4] EditEnd\n");
    for (int paths = 0; paths <= 1; paths++) {
        g_autoptr(PailDocument) document = open_scene("lit.rib", paths ? "paths.rib" : "reyes.rib");
        measure(document, paths ? "paths, intensity" : "REYES, intensity", false);
        measure(document, paths ? "paths, moved light" : "REYES, moved light", true);
    }
    pail_test_leave_folder();
    return 0;
}
