/* The socket lives in a folder that only this user can enter, and each peer's user is checked as well. */
#include "model/listener.h"

#include "model/event_source.h"
#include "viewer/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

enum { MOST_CONNECTIONS = 16, MOST_BACKLOG = 2048 };

struct PailListener {
    PailEventQueue *queue;
    char *path;
    int lock; /* held while listening, so that a socket without it is known to be stale */
    GSocketService *service;
    GThreadPool *readers;
    GCancellable *closing;
};

static void read_stream(void *data, void *user)
{
    g_autoptr(GIOStream) connection = data;
    PailListener *listener = user;
    PailEventSource source = {.queue = listener->queue};
    PailStreamReader reader = {.observer = &pail_event_source_observer, .user = &source};
    g_autoptr(GInputStream) input =
        g_buffered_input_stream_new_sized(g_io_stream_get_input_stream(connection), 1 << 16);
    g_autoptr(GError) error = NULL;

    while (pail_stream_read(&reader, input, listener->closing, &error))
        while (pail_event_queue_backlog(listener->queue) > MOST_BACKLOG &&
               !g_cancellable_is_cancelled(listener->closing))
            g_usleep(2000);

    if (error && !g_cancellable_is_cancelled(listener->closing)) {
        g_autofree char *message =
            g_strdup_printf(_("A picture from another program broke off: %s"), error->message);
        pail_event_source_observer.diagnostic(
            &source, &(PailDiagnostic){.severity = PAIL_SEVERITY_WARNING, .message = message});
    }
    pail_event_source_finish(&source);
}

static gboolean on_incoming(PailListener *listener, GSocketConnection *connection)
{
    if (pail_stream_peer_is_this_user(connection))
        g_thread_pool_push(listener->readers, g_object_ref(connection), NULL);
    return TRUE;
}

static bool fail_with_errno(const char *path, GError **error)
{
    int number = errno;
    g_autofree char *name = g_filename_display_name(path);
    int code = number == EWOULDBLOCK ? G_IO_ERROR_ADDRESS_IN_USE : (int)g_io_error_from_errno(number);
    g_set_error(error, G_IO_ERROR, code, "%s: %s", name, g_strerror(number));
    return false;
}

static bool claim_path(PailListener *listener, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(listener->path);
    if (g_mkdir_with_parents(folder, 0700) != 0 || g_chmod(folder, 0700) != 0)
        return fail_with_errno(folder, error);

    g_autofree char *lock_path = g_strconcat(listener->path, ".lock", NULL);
    listener->lock = g_open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (listener->lock < 0 || flock(listener->lock, LOCK_EX | LOCK_NB) != 0)
        return fail_with_errno(lock_path, error);
    g_unlink(listener->path);
    return true;
}

static bool start_service(PailListener *listener, GError **error)
{
    g_autoptr(GSocketAddress) address = g_unix_socket_address_new(listener->path);
    listener->service = g_socket_service_new();
    g_signal_connect_swapped(listener->service, "incoming", G_CALLBACK(on_incoming), listener);
    if (!g_socket_listener_add_address(G_SOCKET_LISTENER(listener->service), address, G_SOCKET_TYPE_STREAM,
                                       G_SOCKET_PROTOCOL_DEFAULT, NULL, NULL, error))
        return false;
    return g_chmod(listener->path, 0600) == 0 || fail_with_errno(listener->path, error);
}

PailListener *pail_listener_new(PailEventQueue *queue, GError **error)
{
    PailListener *listener = g_new0(PailListener, 1);
    listener->queue = queue;
    listener->path = pail_stream_socket_path();
    listener->lock = -1;
    listener->closing = g_cancellable_new();
    listener->readers = g_thread_pool_new(read_stream, listener, MOST_CONNECTIONS, FALSE, NULL);
    if (!claim_path(listener, error) || !start_service(listener, error))
        g_clear_pointer(&listener, pail_listener_free);
    return listener;
}

void pail_listener_free(PailListener *listener)
{
    if (listener->service) {
        g_signal_handlers_disconnect_by_data(listener->service, listener);
        g_socket_service_stop(listener->service);
        g_socket_listener_close(G_SOCKET_LISTENER(listener->service));
        g_object_unref(listener->service);
        g_unlink(listener->path);
    }
    g_cancellable_cancel(listener->closing);
    g_thread_pool_free(listener->readers, FALSE, TRUE);
    if (listener->lock >= 0)
        close(listener->lock);
    g_object_unref(listener->closing);
    g_free(listener->path);
    g_free(listener);
}
