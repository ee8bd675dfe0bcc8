/* What pail-view and its renderer's process, pail-view-render, say to each other. They share one socket,
 * which also carries the frames and buckets of viewer/stream.h.
 *
 *   the viewer sends   the renderer
 *   CALL               sends what its observer hears, and then a REPLY
 *   CANCEL             obeys at once, and does not reply
 *   FRAME_ANSWER       has waited for it since its FRAME_BEGIN
 *   the end            cancels, cleans up and exits
 *
 * The first call is OPEN. One call is under way at a time, but for a probe, which may run beside another. */
#pragma once

#include "viewer/stream.h"

#define PAIL_REMOTE_PROGRAM "pail-view-render"

enum {
    PAIL_REMOTE_SOCKET_FD = 3,
    PAIL_REMOTE_EXIT_OUT_OF_MEMORY = 12,
    /* After the end, for a renderer that is stuck and does not hear the cancel. */
    PAIL_REMOTE_GRACE_SECONDS = 4,
};

enum {
    PAIL_MESSAGE_CALL = PAIL_MESSAGE_FIRST_OTHER, /* PailRemoteCall */
    PAIL_MESSAGE_CANCEL,                          /* a bool, which is true to cancel and false to resume */
    PAIL_MESSAGE_FRAME_ANSWER,                    /* a bool, which is false to skip the frame */
    PAIL_MESSAGE_DIAGNOSTIC,                      /* PailDiagnostic */
    PAIL_MESSAGE_FILE_READ,                       /* a path */
    PAIL_MESSAGE_FILE_NAMED,                      /* a path */
    PAIL_MESSAGE_PROBE_HIT,                       /* PailRemoteHit */
    PAIL_MESSAGE_REPLY,                           /* PailRemoteReply */
};

/* Each is the function of pail/host.h with that name. */
typedef enum {
    PAIL_CALL_OPEN,
    PAIL_CALL_RUN,
    PAIL_CALL_REVISE,
    PAIL_CALL_EDIT,
    PAIL_CALL_LIST_LIGHTS,
    PAIL_CALL_DESCRIBE_SHOT,
    PAIL_CALL_LIST_OBJECTS,
    PAIL_CALL_INSPECT,
    PAIL_CALL_INSPECT_PIXEL,
    PAIL_CALL_PROBE,
} PailRemoteCallKind;

/* In a call and a reply, what the kind has no use for is zero. */
typedef struct {
    PailRemoteCallKind kind;
    const char *name; /* of the scene's file, or of the file of edits */
    const char *text;
    const PailJob *job; /* of its pointers, only the strings count */
    bool draft;
    PailRect rect;
    const PailProbeRay *rays;
    int ray_count;
} PailRemoteCall;

/* What a session's renderer is, and can do. */
typedef struct {
    const char *name;
    uint32_t features;
    bool edits, inspects, probes;
} PailRendererTraits;

typedef struct {
    PailRemoteCallKind kind;
    bool succeeded;    /* an OPEN or a PROBE */
    const char *fault; /* why an OPEN did not */
    PailRendererTraits renderer;
    const PailLightInfo *lights;
    int light_count;
    const PailShotInfo *shot;
    const PailObjectInfo *const *objects;
    int object_count;
    const PailInspection *inspection;
    const PailPixelDetail *pixel;
} PailRemoteReply;

typedef struct {
    int ray;
    float distance;
    PailObjectInfo object; /* of a ray after the first, only its name */
} PailRemoteHit;

extern const PailLayout pail_remote_call_layout, pail_remote_reply_layout, pail_remote_hit_layout;
extern const PailLayout pail_bool_layout;
