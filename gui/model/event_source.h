/* The observer that turns what a renderer reports into events. It serves the viewer's own renders and other
 * programs' streams alike. */
#pragma once

#include "model/event_queue.h"

typedef struct {
    PailEventQueue *queue;
    guint command;
    const char *renderer; /* its name, or NULL */
    uint32_t features;
    PailViewPicture *backdrop; /* what new pictures start from, or NULL */
    PailViewPicture *picture;  /* the frame in progress; NULL for one that is not shown */
    bool skips_color;          /* only the passes are wanted, as edits will replace the picture */
    bool has_frame;            /* one has begun, with this camera */
    float world_to_camera[16];
} PailEventSource;

/* Its `user` is a PailEventSource. */
extern const PailObserver pail_event_source_observer;

void pail_event_source_report_error(PailEventSource *source, const char *message);
/* Ends a frame that broke off, and drops the backdrop. */
void pail_event_source_finish(PailEventSource *source);
