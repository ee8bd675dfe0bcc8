/* The stream to pail-view, from d_viewer.so or from the viewer's own renderer: an observer's calls as
 * messages on a Unix socket.
 *
 * A message is two 32-bit words, its kind and its length, and then a struct as codec.h packs it. Both ends
 * are one build on one machine. A reader skips kinds that it does not know, and trusts nothing. */
#pragma once

#include <gio/gio.h>

#include "layouts.h"

typedef enum {
    PAIL_MESSAGE_FRAME_BEGIN = 0x50414900, /* PailFrameInfo */
    PAIL_MESSAGE_BUCKET_BEGIN,             /* PailBucketBegin */
    PAIL_MESSAGE_BUCKET_DONE,              /* PailBucketRecord, and then its pixels */
    PAIL_MESSAGE_STRIP,                    /* PailStrip */
    PAIL_MESSAGE_FRAME_END,                /* PailFrameEnd */
    PAIL_MESSAGE_FIRST_OTHER,              /* see gui/remote/protocol.h */
    PAIL_MESSAGE_LAST_RESERVED = PAIL_MESSAGE_FRAME_BEGIN + 63,
} PailMessageKind;

typedef struct {
    int index, thread;
    PailRect rect;
} PailBucketBegin;

static const PailLayout pail_bucket_begin_layout = {.size = sizeof(PailBucketBegin)};

/* In the user's runtime folder. */
static inline char *pail_stream_socket_path(void)
{
    return g_build_filename(g_get_user_runtime_dir(), "pail", "viewer.socket", NULL);
}

static inline bool pail_stream_peer_is_this_user(GSocketConnection *connection)
{
    g_autoptr(GCredentials) peer = g_socket_get_credentials(g_socket_connection_get_socket(connection), NULL);
    g_autoptr(GCredentials) own = g_credentials_new();
    return peer && g_credentials_is_same_user(peer, own, NULL);
}

/* ---- Writing. Calls on one writer must not overlap. */

typedef struct {
    GOutputStream *output;
    int channel_count;
    gint64 pixel_count;
    bool failed; /* after one failed write nothing more is tried */
} PailStreamWriter;

void pail_stream_send(PailStreamWriter *writer, uint32_t kind, const PailLayout *layout, const void *value);

/* Its `user` is a PailStreamWriter. */
extern const PailObserver pail_stream_writer_observer;

/* ---- Reading */

typedef struct {
    uint32_t kind, size;
    void *body;
} PailMessage;

void pail_message_clear(PailMessage *message);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PailMessage, pail_message_clear)

/* Fills an empty message. False at the end of the stream, with an error if that lies within a message. */
bool pail_message_read(PailMessage *message, GInputStream *input, GCancellable *cancellable, GError **error);
/* Once for a message, in which the value then lies. NULL if it is malformed. */
void *pail_message_unpack(PailMessage *message, const PailLayout *layout);

typedef struct {
    const PailObserver *observer;
    void *user;
    PailRect crop;
    int channel_count; /* 0 outside a frame */
    bool wants_frame;  /* the observer's answer to the last frame_begin */
} PailStreamReader;

/* Calls the observer. False if the message is malformed. */
bool pail_stream_pass_on(PailStreamReader *reader, PailMessage *message);
/* Reads one message and passes it on. False at the end of the stream, with an error unless the end is clean.
 */
bool pail_stream_read(PailStreamReader *reader, GInputStream *input, GCancellable *cancellable,
                      GError **error);
