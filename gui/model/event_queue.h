/* Carries events from the threads that render or listen to the main loop, in order and in small batches,
 * so that neither side waits for the other. */
#pragma once

#include "model/edits.h"
#include "model/visible_points.h"

typedef enum {
    PAIL_EVENT_DIAGNOSTIC,
    PAIL_EVENT_FILE_READ,
    PAIL_EVENT_FILE_NAMED,
    PAIL_EVENT_BUCKET_BEGIN,
    PAIL_EVENT_BUCKET_DONE,
    PAIL_EVENT_STRIP,
    PAIL_EVENT_REVISING, /* what was said about the file of edits, or with no text about anything, no longer
                            holds */
    PAIL_EVENT_FRAME_BEGIN, /* this and the following are shown at once; the others are progress */
    PAIL_EVENT_FRAME_END,
    PAIL_EVENT_INSPECTED,
    PAIL_EVENT_PROBED,
    PAIL_EVENT_LISTS,
    PAIL_EVENT_RUN_END,
    PAIL_EVENT_EDIT_END,
    PAIL_EVENT_CRASHED, /* the renderer's process has ended; a command under way still has its last event */
} PailEventKind;

typedef struct {
    const PailProbeRay *rays;
    const PailProbeResult *results; /* one for each ray */
    int count;
    PailObjectList *first; /* what the first ray met, or NULL */
} PailProbeAnswer;

typedef struct {
    PailEventKind kind;
    guint command;            /* that caused it; 0 for another program's stream */
    PailViewPicture *picture; /* of a frame, bucket or strip */
    PailMemoryPool pool;      /* holds what the union points to; the receiver may adopt it */
    float *pixels;            /* BUCKET_DONE */
    char *text;               /* FILE_READ, FILE_NAMED, REVISING: the path. CRASHED: the reason */
    union {
        const PailDiagnostic *diagnostic;
        PailRect rect;
        PailBucketRecord *record;
        PailStrip strip;
        PailSceneLists lists;
        PailProbeAnswer probe;
        const PailFrameSummary *summary;  /* NULL if the frame broke off */
        const PailInspection *inspection; /* NULL if the renderer has none to give */
        const PailPixelDetail *pixel;     /* likewise, where one pixel was asked for */
    };
} PailEvent;

PailEvent *pail_event_new(PailEventKind kind, guint command, PailViewPicture *picture);

typedef struct PailEventQueue PailEventQueue;

/* `receive` runs in the default main context, and `after_batch` after each run of events. */
PailEventQueue *pail_event_queue_new(void (*receive)(void *user, PailEvent *event),
                                     void (*after_batch)(void *user), void *user);
/* No thread may still post. */
void pail_event_queue_free(PailEventQueue *queue);

/* From any thread. Takes the event. */
void pail_event_queue_post(PailEventQueue *queue, PailEvent *event);
int pail_event_queue_backlog(PailEventQueue *queue);
