/* One thread reads the socket for as long as the process lives. It calls the observer, hands replies to the
 * threads that wait for them, and is the one to learn of a crash. */
#include "remote/remote_render.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

/* A band of a draft is larger than a socket's usual buffer, and the renderer's threads would wait in turn. */
enum { SOCKET_BUFFER_BYTES = 1 << 20, READ_BUFFER_BYTES = 1 << 14 };

/* A probe may run beside another call. */
typedef enum { LANE_MAIN, LANE_PROBE, LANE_COUNT } Lane;

struct PailRemoteRender {
    GSubprocess *process;
    GSocketConnection *connection;
    PailRendererTraits traits;
    void (*crashed)(void *user, const char *reason);

    GThread *reading;
    PailStreamReader reader; /* that thread's */

    GMutex writing; /* guards `writer` */
    PailStreamWriter writer;

    GMutex mutex; /* guards the rest */
    GCond changed;
    PailMessage replies[LANE_COUNT]; /* unpacked; empty while one is awaited */
    struct {
        int ray_count;
        PailProbeHit hit;
        void *user;
    } probe;
    bool hung_up, has_ended;
    gint64 deadline; /* for the process to end by itself, once hung up on */
};

static void send_message(PailRemoteRender *render, uint32_t kind, const PailLayout *layout, const void *value)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&render->writing);
    pail_stream_send(&render->writer, kind, layout, value);
}

static Lane lane_of(PailRemoteCallKind kind)
{
    return kind == PAIL_CALL_PROBE ? LANE_PROBE : LANE_MAIN;
}

/* ---- On the reading thread. Each of these returns false for a malformed message. */

static bool receive_frame_begin(PailRemoteRender *render, PailMessage *message)
{
    PailStreamReader *reader = &render->reader;
    if (!pail_stream_pass_on(reader, message))
        return false;
    if (!reader->wants_frame)
        reader->channel_count = 0;
    send_message(render, PAIL_MESSAGE_FRAME_ANSWER, &pail_bool_layout, &reader->wants_frame);
    return true;
}

static bool receive_diagnostic(const PailStreamReader *reader, PailMessage *message)
{
    const PailDiagnostic *diagnostic = pail_message_unpack(message, &pail_diagnostic_layout);
    if (!diagnostic || (unsigned)diagnostic->severity > PAIL_SEVERITY_ERROR)
        return false;
    reader->observer->diagnostic(reader->user, diagnostic);
    return true;
}

static bool receive_path(const PailStreamReader *reader, PailMessage *message)
{
    const char *const *path = pail_message_unpack(message, &pail_text_layout);
    if (!path)
        return false;
    void (*tell)(void *user, const char *path) =
        message->kind == PAIL_MESSAGE_FILE_READ ? reader->observer->file_read : reader->observer->file_named;
    if (tell)
        tell(reader->user, *path);
    return true;
}

static bool receive_hit(PailRemoteRender *render, PailMessage *message)
{
    const PailRemoteHit *hit = pail_message_unpack(message, &pail_remote_hit_layout);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&render->mutex);
    if (!hit || hit->ray < 0 || hit->ray >= render->probe.ray_count)
        return false;
    render->probe.hit(render->probe.user, hit->ray, hit->distance, &hit->object);
    return true;
}

static bool receive_reply(PailRemoteRender *render, PailMessage *message)
{
    const PailRemoteReply *reply = pail_message_unpack(message, &pail_remote_reply_layout);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&render->mutex);
    if (!reply || render->replies[lane_of(reply->kind)].body)
        return false;
    if (reply->kind == PAIL_CALL_PROBE)
        render->probe.ray_count = 0;
    else
        render->reader.channel_count = 0; /* a frame may have broken off */
    render->replies[lane_of(reply->kind)] = *message;
    *message = (PailMessage){0};
    g_cond_broadcast(&render->changed);
    return true;
}

static bool receive(PailRemoteRender *render, PailMessage *message)
{
    switch (message->kind) {
    case PAIL_MESSAGE_FRAME_BEGIN:
        return receive_frame_begin(render, message);
    case PAIL_MESSAGE_DIAGNOSTIC:
        return receive_diagnostic(&render->reader, message);
    case PAIL_MESSAGE_FILE_READ:
    case PAIL_MESSAGE_FILE_NAMED:
        return receive_path(&render->reader, message);
    case PAIL_MESSAGE_PROBE_HIT:
        return receive_hit(render, message);
    case PAIL_MESSAGE_REPLY:
        return receive_reply(render, message);
    default:
        return pail_stream_pass_on(&render->reader, message);
    }
}

/* False if the process spoke nonsense, and so may still be running. */
static bool receive_all(PailRemoteRender *render)
{
    g_autoptr(GInputStream) input = g_buffered_input_stream_new_sized(
        g_io_stream_get_input_stream(G_IO_STREAM(render->connection)), READ_BUFFER_BYTES);
    g_autoptr(GError) error = NULL;
    for (;;) {
        g_auto(PailMessage) message = {0};
        if (!pail_message_read(&message, input, NULL, &error))
            return !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
        if (!receive(render, &message))
            return false;
    }
}

static char *describe_end(GSubprocess *process, bool made_sense)
{
    if (!made_sense)
        return g_strdup(_("The renderer sent something that the viewer cannot read"));
    if (g_subprocess_get_if_exited(process))
        return g_strdup(g_subprocess_get_exit_status(process) == PAIL_REMOTE_EXIT_OUT_OF_MEMORY
                            ? _("The renderer ran out of memory")
                            : _("The renderer stopped unexpectedly"));
    if (g_subprocess_get_term_sig(process) == SIGKILL)
        return g_strdup(_("The renderer was killed, most likely because memory ran out"));
    return g_strdup_printf(_("The renderer crashed (%s)"), g_strsignal(g_subprocess_get_term_sig(process)));
}

static void *read_socket(void *data)
{
    PailRemoteRender *render = data;
    bool made_sense = receive_all(render);
    if (!made_sense)
        g_subprocess_force_exit(render->process);
    g_subprocess_wait(render->process, NULL, NULL);
    if (pail_remote_render_is_alive(render)) {
        g_autofree char *reason = describe_end(render->process, made_sense);
        render->crashed(render->reader.user, reason);
    }
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&render->mutex);
    render->has_ended = true;
    g_cond_broadcast(&render->changed);
    return NULL;
}

/* ---- Calls */

/* Under the mutex. A process that is stopped, or stuck outside the renderer, cannot end by itself. */
static void wait_for_change(PailRemoteRender *render)
{
    if (render->hung_up && g_get_monotonic_time() < render->deadline) {
        g_cond_wait_until(&render->changed, &render->mutex, render->deadline);
        return;
    }
    if (render->hung_up)
        g_subprocess_force_exit(render->process);
    g_cond_wait(&render->changed, &render->mutex);
}

/* The reply lasts until the next call in its lane. It is all zero if the process has ended. */
static const PailRemoteReply *call(PailRemoteRender *render, PailRemoteCall request)
{
    static const PailRemoteReply none;
    PailMessage *reply = &render->replies[lane_of(request.kind)];
    g_mutex_lock(&render->mutex);
    pail_message_clear(reply);
    g_mutex_unlock(&render->mutex);

    send_message(render, PAIL_MESSAGE_CALL, &pail_remote_call_layout, &request);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&render->mutex);
    while (!reply->body && !render->has_ended)
        wait_for_change(render);
    return reply->body ? reply->body : &none;
}

void pail_remote_render_run(PailRemoteRender *render)
{
    call(render, (PailRemoteCall){.kind = PAIL_CALL_RUN});
}

void pail_remote_render_cancel(PailRemoteRender *render)
{
    send_message(render, PAIL_MESSAGE_CANCEL, &pail_bool_layout, &(bool){true});
}

void pail_remote_render_resume(PailRemoteRender *render)
{
    send_message(render, PAIL_MESSAGE_CANCEL, &pail_bool_layout, &(bool){false});
}

void pail_remote_render_revise(PailRemoteRender *render, const char *name, const char *text)
{
    call(render, (PailRemoteCall){PAIL_CALL_REVISE, .name = name, .text = text});
}

void pail_remote_render_deliver(PailRemoteRender *render, const char *name, bool draft)
{
    call(render, (PailRemoteCall){PAIL_CALL_EDIT, .name = name, .draft = draft});
}

const PailLightInfo *pail_remote_render_list_lights(PailRemoteRender *render, int *count)
{
    const PailRemoteReply *reply = call(render, (PailRemoteCall){.kind = PAIL_CALL_LIST_LIGHTS});
    *count = reply->light_count;
    return reply->lights;
}

const PailShotInfo *pail_remote_render_describe_shot(PailRemoteRender *render)
{
    return call(render, (PailRemoteCall){.kind = PAIL_CALL_DESCRIBE_SHOT})->shot;
}

const PailObjectInfo *const *pail_remote_render_list_objects(PailRemoteRender *render, int *count)
{
    const PailRemoteReply *reply = call(render, (PailRemoteCall){.kind = PAIL_CALL_LIST_OBJECTS});
    *count = reply->object_count;
    return reply->objects;
}

const PailInspection *pail_remote_render_inspect(PailRemoteRender *render, PailRect rect)
{
    return call(render, (PailRemoteCall){PAIL_CALL_INSPECT, .rect = rect})->inspection;
}

const PailPixelDetail *pail_remote_render_inspect_pixel(PailRemoteRender *render, int x, int y)
{
    return call(render, (PailRemoteCall){PAIL_CALL_INSPECT_PIXEL, .rect = {x, y, x + 1, y + 1}})->pixel;
}

bool pail_remote_render_probe(PailRemoteRender *render, const PailProbeRay *rays, int count, PailProbeHit hit,
                              void *user)
{
    g_mutex_lock(&render->mutex);
    render->probe.ray_count = count;
    render->probe.hit = hit;
    render->probe.user = user;
    g_mutex_unlock(&render->mutex);
    return call(render, (PailRemoteCall){PAIL_CALL_PROBE, .rays = rays, .ray_count = count})->succeeded;
}

/* ---- Life cycle */

const PailRendererTraits *pail_remote_render_traits(const PailRemoteRender *render)
{
    return &render->traits;
}

bool pail_remote_render_is_alive(PailRemoteRender *render)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&render->mutex);
    return !render->hung_up && !render->has_ended;
}

void pail_remote_render_hang_up(PailRemoteRender *render)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&render->mutex);
    if (!render->hung_up)
        render->deadline = g_get_monotonic_time() + (gint64)PAIL_REMOTE_GRACE_SECONDS * G_USEC_PER_SEC;
    render->hung_up = true;
    g_cond_broadcast(&render->changed);
    shutdown(g_socket_get_fd(g_socket_connection_get_socket(render->connection)), SHUT_WR);
}

/* It is installed among the plugins. */
static char *find_program(const PailHost *host, GError **error)
{
    for (const char *const *folder = pail_host_folders(host); *folder; folder++) {
        g_autofree char *path = g_build_filename(*folder, PAIL_REMOTE_PROGRAM, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&path);
    }
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, _("%s is not installed"), PAIL_REMOTE_PROGRAM);
    return NULL;
}

/* NULL after an error. `input_fd` may be -1. */
static GSubprocess *spawn(const char *program, int input_fd, GSocketConnection **connection, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(errno), g_strerror(errno));
        return NULL;
    }
    setsockopt(ends[1], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BUFFER_BYTES}, sizeof(int));
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_NONE);
    g_subprocess_launcher_take_fd(launcher, ends[1], PAIL_REMOTE_SOCKET_FD);
    if (input_fd >= 0) {
        lseek(input_fd, 0, SEEK_SET);
        g_subprocess_launcher_take_stdin_fd(launcher, fcntl(input_fd, F_DUPFD_CLOEXEC, 0));
    }
    g_autoptr(GSocket) socket = g_socket_new_from_fd(ends[0], error);
    GSubprocess *process = socket ? g_subprocess_launcher_spawn(launcher, error, program, NULL) : NULL;
    if (process)
        *connection = g_socket_connection_factory_create_connection(socket);
    return process;
}

static bool open_session(PailRemoteRender *render, const PailRemoteOptions *options, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(options->scene);
    PailJob job = options->job;
    job.directory = directory;
    /* If this fails, the displays say so when they are written. */
    g_mkdir_with_parents(job.output_folder, 0700);
    const char *file = options->input_fd < 0 ? options->scene : "-";
    const PailRemoteReply *reply = call(render, (PailRemoteCall){PAIL_CALL_OPEN, .name = file, .job = &job});
    render->traits = reply->renderer;
    render->traits.name = g_intern_string(reply->renderer.name);
    if (!reply->succeeded)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            reply->fault ? reply->fault : _("The renderer could not start"));
    return reply->succeeded;
}

PailRemoteRender *pail_remote_render_new(PailHost *host, const PailRemoteOptions *options, GError **error)
{
    g_autofree char *program = find_program(host, error);
    GSocketConnection *connection = NULL;
    GSubprocess *process = program ? spawn(program, options->input_fd, &connection, error) : NULL;
    if (!process)
        return NULL;
    g_autoptr(PailRemoteRender) render = g_new0(PailRemoteRender, 1);
    render->process = process;
    render->connection = connection;
    render->crashed = options->crashed;
    render->reader = (PailStreamReader){.observer = options->observer, .user = options->user};
    render->writer.output = g_io_stream_get_output_stream(G_IO_STREAM(connection));
    g_mutex_init(&render->writing);
    g_mutex_init(&render->mutex);
    g_cond_init(&render->changed);
    render->reading = g_thread_new("pail-remote", read_socket, render);
    return open_session(render, options, error) ? g_steal_pointer(&render) : NULL;
}

void pail_remote_render_free(PailRemoteRender *render)
{
    pail_remote_render_hang_up(render);
    g_mutex_lock(&render->mutex);
    while (!render->has_ended)
        wait_for_change(render);
    g_mutex_unlock(&render->mutex);
    g_thread_join(render->reading);
    for (int lane = 0; lane < LANE_COUNT; lane++)
        pail_message_clear(&render->replies[lane]);
    g_object_unref(render->connection);
    g_object_unref(render->process);
    g_mutex_clear(&render->writing);
    g_mutex_clear(&render->mutex);
    g_cond_clear(&render->changed);
    g_free(render);
}
