/* What `pail` prints while it renders: diagnostics, and a progress bar or progress lines. */
#pragma once

#include <pail/host.h>
#include <stdio.h>

typedef struct {
    GMutex lock;
    FILE *progress_stream; /* for lines of "R90000 NN%"; or NULL */
    bool draws_bar;
    bool bar_is_shown;
    int frame_count; /* begun so far */
    int frame_number;
    gint64 pixel_count;
    gint64 pixels_done;            /* in this round over the picture */
    double round_start, round_end; /* as shares of the frame's work */
    int percent;                   /* as last printed */
    gint64 frame_start, last_drawn;
    gint64 first_time; /* when the first bucket was done, or 0 */
    double first_done; /* and the share that was done then */
} PailConsole;

void pail_console_init(PailConsole *console, FILE *progress_stream);

/* The line that prman prints, and other programs parse. */
void pail_console_print_progress(FILE *stream, int percent);

/* The share of the frame's work that is done by the end of a bucket's round; 0 for a mere preview. */
double pail_console_round_end(const PailBucketRecord *record);

/* Its `user` is a PailConsole. */
extern const PailObserver pail_console_observer;
