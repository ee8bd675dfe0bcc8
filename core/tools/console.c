/* Prints to the terminal. One lock keeps lines whole and takes the bar out of their way. */
#include "tools/console.h"

#include <stdio.h>
#include <unistd.h>

#include "tools/printing.h"

enum { BAR_WIDTH = 30, REDRAW_MICROSECONDS = 100000 };

void pail_console_init(PailConsole *console, FILE *progress_stream)
{
    *console = (PailConsole){
        .progress_stream = progress_stream,
        .draws_bar = !progress_stream && isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0,
    };
    g_mutex_init(&console->lock);
}

static void erase_bar(PailConsole *console)
{
    if (console->bar_is_shown)
        fputs("\r\033[K", stderr);
    console->bar_is_shown = false;
}

/* The first bucket waits for all that is built on first use, so the pace is measured from its end, once there
 * is as much to go by. */
static double seconds_left(const PailConsole *console, gint64 now, double done)
{
    double pace = (double)(now - console->frame_start) / done;
    if (done > 4 * console->first_done)
        pace = (double)(now - console->first_time) / (done - console->first_done);
    return pace * (1 - done) / G_USEC_PER_SEC;
}

static void draw_bar(PailConsole *console, double done)
{
    gint64 now = g_get_monotonic_time();
    if (console->first_time == 0) {
        console->first_time = now;
        console->first_done = done;
    }
    if (now - console->last_drawn < REDRAW_MICROSECONDS)
        return;
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH ? '#' : '-';
    long left = (long)(seconds_left(console, now, done) + 0.5);
    g_autofree char *time = left < 3600
                                ? g_strdup_printf("%ld:%02ld", left / 60, left % 60)
                                : g_strdup_printf("%ld:%02ld:%02ld", left / 3600, left / 60 % 60, left % 60);
    fprintf(stderr, "\rframe %d [%s] %3d%%  %s left\033[K", console->frame_number, bar, console->percent,
            time);
    console->last_drawn = now;
    console->bar_is_shown = true;
}

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    PailConsole *console = user;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&console->lock);
    erase_bar(console);
    pail_print_diagnostic("pail", diagnostic);
}

void pail_console_print_progress(FILE *stream, int percent)
{
    fprintf(stream, "R90000 %d%%\n", percent);
    fflush(stream);
}

static void print_line(const PailConsole *console)
{
    if (console->progress_stream)
        pail_console_print_progress(console->progress_stream, console->percent);
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    PailConsole *console = user;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&console->lock);
    console->frame_count++;
    console->frame_number = frame->number;
    console->pixel_count = (gint64)(frame->crop.x1 - frame->crop.x0) * (frame->crop.y1 - frame->crop.y0);
    console->pixels_done = 0;
    console->round_start = console->round_end = 0;
    console->percent = 0;
    console->first_time = 0;
    console->frame_start = g_get_monotonic_time();
    print_line(console);
    return true;
}

double pail_console_round_end(const PailBucketRecord *record)
{
    for (int i = 0; record->rough && i < record->counter_count; i++)
        if (g_str_equal(record->counters[i].name, "progress"))
            return record->counters[i].value;
    return !record->rough;
}

static void on_bucket_done(void *user, const PailBucketRecord *record, G_GNUC_UNUSED const float *pixels)
{
    PailConsole *console = user;
    double end = pail_console_round_end(record);
    if (end == 0 || (!console->progress_stream && !console->draws_bar))
        return;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&console->lock);
    if (end != console->round_end) {
        console->round_start = console->round_end;
        console->round_end = end;
        console->pixels_done = 0;
    }
    console->pixels_done += (gint64)(record->rect.x1 - record->rect.x0) * (record->rect.y1 - record->rect.y0);
    double done = end - (end - console->round_start) * (double)(console->pixel_count - console->pixels_done) /
                            (double)console->pixel_count;
    int percent = (int)(100 * done + 1e-9);
    if (percent != console->percent) {
        console->percent = percent;
        print_line(console);
    }
    if (console->draws_bar)
        draw_bar(console, done);
}

static void on_frame_end(void *user, G_GNUC_UNUSED const PailFrameSummary *summary)
{
    PailConsole *console = user;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&console->lock);
    erase_bar(console);
}

const PailObserver pail_console_observer = {
    .size = sizeof pail_console_observer,
    .diagnostic = on_diagnostic,
    .frame_begin = on_frame_begin,
    .bucket_done = on_bucket_done,
    .frame_end = on_frame_end,
};
