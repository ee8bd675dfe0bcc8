/* The stream from d_viewer.so to pail-view: an observer's calls as messages on a Unix socket.
 *
 * A message is two 32-bit words, its kind and its length, and then a serialised GVariant of the type that the
 * kind has. Both ends are on one machine, so bytes are in its order. A reader skips kinds that it does not
 * know, and trusts nothing. */
#pragma once

#include <gio/gio.h>
#include <pail/renderer.h>

typedef enum {
    PAIL_MESSAGE_FRAME_BEGIN = 0x5041494c, /* "PAIL" */
    PAIL_MESSAGE_BUCKET_BEGIN,
    PAIL_MESSAGE_BUCKET_DONE,
    PAIL_MESSAGE_STRIP,
    PAIL_MESSAGE_FRAME_END,
    PAIL_MESSAGE_LAST_RESERVED = PAIL_MESSAGE_FRAME_BEGIN + 255,
} PailMessageKind;

/* Each lists its struct's fields in the order of stream_writer.c. Floats in bulk travel as bytes. */
#define PAIL_WIRE_RECT "(iiii)"
#define PAIL_WIRE_AREA "(dddd)"
#define PAIL_WIRE_STRIP "(ii" PAIL_WIRE_AREA "it)"
#define PAIL_WIRE_LEVEL "(iiddiau)"
#define PAIL_WIRE_FRAME "((iii)" PAIL_WIRE_RECT "(iiii)(dddd)bas(sai(ddddd)(sssdd)))"
#define PAIL_WIRE_BUCKET                                                                                     \
    "((iiddb)" PAIL_WIRE_RECT PAIL_WIRE_AREA "ada(sd)a" PAIL_WIRE_STRIP "a" PAIL_WIRE_LEVEL                  \
    "a" PAIL_WIRE_AREA "au)"
#define PAIL_WIRE_PATCH "(" PAIL_WIRE_RECT "d)"
#define PAIL_WIRE_COST "(ismsda(sd)a(sd)aua" PAIL_WIRE_PATCH ")"
#define PAIL_WIRE_SUMMARY "((bdd)ada(sd)(daua" PAIL_WIRE_COST "))"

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

/* ---- Writing */

typedef struct {
    GOutputStream *output;
    int channel_count;
    size_t pixel_count;
    bool failed; /* after one failed write nothing more is tried */
} PailStreamWriter;

/* Its `user` is a PailStreamWriter. Calls must not overlap. */
extern const PailObserver pail_stream_writer_observer;

/* ---- Reading */

typedef struct {
    const PailObserver *observer;
    void *user;
    PailRect crop;
    int channel_count; /* 0 outside a frame */
} PailStreamReader;

/* Reads one message and passes it on. False at the end of the stream, with an error unless the end is clean.
 */
bool pail_stream_read(PailStreamReader *reader, GInputStream *input, GCancellable *cancellable,
                      GError **error);
