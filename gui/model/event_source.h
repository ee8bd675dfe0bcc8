/* The observer that turns what a renderer reports into events. It serves the viewer's own renders and other
 * programs' streams alike. */
#pragma once

#include "model/event_queue.h"
#include "remote/remote_render.h"

typedef struct {
    PailEventQueue *queue;
    guint command;
    guint run;                   /* the command that opened the session */
    PailRendererTraits renderer; /* zero for another program */
    PailViewPicture *backdrop;   /* what new pictures start from, or NULL */
    PailViewPicture *picture;    /* the frame in progress; NULL for one that is not shown */
    bool skips_color;            /* only the passes are wanted, as an edit will give the picture */
    int skipped_count;
    PailRemoteRender *stops_at_second; /* cancelled if a second picture is skipped; or NULL */
    double parse_seconds;              /* for the summary of the next picture, if that has none */
    PailWorkView preview;              /* that the pictures are */
    bool has_frame;                    /* one has begun, with this camera */
    float world_to_camera[16];
} PailEventSource;

/* Its `user` is a PailEventSource. */
extern const PailObserver pail_event_source_observer;

void pail_event_source_report_error(PailEventSource *source, const char *message);
/* The `crashed` of PailRemoteOptions. */
void pail_event_source_report_crash(void *source, const char *reason);
/* Ends a frame that broke off, and drops the backdrop. */
void pail_event_source_finish(PailEventSource *source);
