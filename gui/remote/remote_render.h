/* A PailRender in a process of its own, so that a crash or a lack of memory there costs the window nothing.
 *
 * The functions are those of pail/host.h, under its rules for threads, and block until the process replies.
 * The observer is called from one thread of this object's own. Once the process is gone, they return at once
 * with nothing. The process ends with the viewer's, however that ends. */
#pragma once

#include <pail/host.h>

#include "remote/protocol.h"

typedef struct PailRemoteRender PailRemoteRender;

typedef struct {
    const char *scene;
    int input_fd; /* a file to read from its start in place of `scene`, or -1 */
    PailJob job;  /* but for its files and directory. It is interactive, and writes only passes of depths */
    const PailObserver *observer; /* needs `diagnostic`, `frame_begin`, `bucket_done` and `frame_end` */
    /* The process has ended unasked, for this reason. It is the observer's last call. */
    void (*crashed)(void *user, const char *reason);
    void *user;
} PailRemoteOptions;

PailRemoteRender *pail_remote_render_new(PailHost *host, const PailRemoteOptions *options, GError **error);
/* Waits for the process to end. */
void pail_remote_render_free(PailRemoteRender *render);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailRemoteRender, pail_remote_render_free)

/* Its name is interned. */
const PailRendererTraits *pail_remote_render_traits(const PailRemoteRender *render);
/* False once the process has ended, or has been told to. */
bool pail_remote_render_is_alive(PailRemoteRender *render);
/* From any thread: cancels for good. A call under way returns within seconds even if the renderer is stuck.
 */
void pail_remote_render_hang_up(PailRemoteRender *render);

void pail_remote_render_run(PailRemoteRender *render);
void pail_remote_render_cancel(PailRemoteRender *render);
void pail_remote_render_resume(PailRemoteRender *render);
void pail_remote_render_revise(PailRemoteRender *render, const char *name, const char *text);
/* Delivers the picture of the edits so far. */
void pail_remote_render_deliver(PailRemoteRender *render, const char *name, bool draft);
const PailLightInfo *pail_remote_render_list_lights(PailRemoteRender *render, int *count);
const PailShotInfo *pail_remote_render_describe_shot(PailRemoteRender *render);
const PailObjectInfo *const *pail_remote_render_list_objects(PailRemoteRender *render, int *count);
const PailInspection *pail_remote_render_inspect(PailRemoteRender *render, PailRect rect);
const PailPixelDetail *pail_remote_render_inspect_pixel(PailRemoteRender *render, int x, int y);
/* One at a time. Only the first ray's object has more than its name. */
bool pail_remote_render_probe(PailRemoteRender *render, const PailProbeRay *rays, int count, PailProbeHit hit,
                              void *user);
