/* The render thread. It owns one interactive session, in a process of its own, and works through a queue of
 * commands on it.
 *
 *   command   when it is given                                                      ends with
 *   run       cancels and drops all others; then opens a new session                RUN_END
 *   draft     replaces waiting edits and cancels an exact one; waits for a scene    EDIT_END
 *   exact     the same, but leaves drafts alone                                     EDIT_END
 *   inspect   replaces a waiting one of the same slot; waits for runs and edits     INSPECTED
 *
 * A run lists the scene before it renders, and from then on an edit cancels it like an exact one.
 * A draft under way is left to finish, or a drag that outpaces the drafts would never see one.
 * After a crash, commands end at once until the next run.
 * Each returns the number that its events carry. A command that never starts has no events. */
#pragma once

#include "model/prober.h"

typedef struct PailRenderThread PailRenderThread;

typedef struct {
    const char *scene;
    int input_fd; /* a file to read from its start in place of `scene`, or -1 */
    const char *output_folder;
    PailArea crop;  /* fractions of the image; zero for all of it */
    PailArea focus; /* likewise; zero for the middle */
    bool allow_programs;
    bool counts_tests;         /* of rays, which Embree does not */
    PailViewPicture *backdrop; /* a finished picture to draw over, or NULL */
    PailRelightRequest relight;
} PailRunRequest;

PailRenderThread *pail_render_thread_new(PailHost *host, PailEventQueue *queue);
/* Cancels, and waits for the thread. */
void pail_render_thread_free(PailRenderThread *thread);

guint pail_render_thread_run(PailRenderThread *thread, const PailRunRequest *request);
guint pail_render_thread_edit(PailRenderThread *thread, const PailRelightRequest *request, bool draft);
guint pail_render_thread_inspect(PailRenderThread *thread, int slot, PailRect rect);
guint pail_render_thread_inspect_pixel(PailRenderThread *thread, int x, int y);
/* This is no command: it runs beside them. */
guint pail_render_thread_probe(PailRenderThread *thread, PailProbePurpose purpose, const PailProbeRay *rays,
                               int count);
/* Stops the running command. Those that wait start cancelled, so that each still has its last event. */
void pail_render_thread_cancel(PailRenderThread *thread);
