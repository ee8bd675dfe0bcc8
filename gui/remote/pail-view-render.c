/* pail-view-render: one session of a renderer for the viewer, which outlives it. The main thread only reads
 * the socket, so that a cancel is heard while other threads carry out calls. */
#include <fcntl.h>
#include <locale.h>
#include <pail/host.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "remote/protocol.h"
#include "tools/out_of_memory.h"

enum { EXIT_USAGE = 2, NICENESS = 5 };

typedef struct {
    PailHost *host;
    PailRender *render;
    GThreadPool *calls, *probes; /* of one thread each */

    GMutex writing; /* guards `writer` */
    PailStreamWriter writer;

    GMutex mutex; /* guards the rest */
    GCond answered;
    bool has_answer, wants_frame, has_ended;
} Server;

static void send_message(Server *server, uint32_t kind, const PailLayout *layout, const void *value)
{
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&server->writing);
    pail_stream_send(&server->writer, kind, layout, value);
}

/* ---- The observer */

#define FORWARD(user, callback, ...)                                                                         \
    do {                                                                                                     \
        Server *forwarder = (user);                                                                          \
        g_mutex_lock(&forwarder->writing);                                                                   \
        pail_stream_writer_observer.callback(&forwarder->writer, __VA_ARGS__);                               \
        g_mutex_unlock(&forwarder->writing);                                                                 \
    } while (false)

static void on_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    send_message(user, PAIL_MESSAGE_DIAGNOSTIC, &pail_diagnostic_layout, diagnostic);
}

static void on_file_read(void *user, const char *path)
{
    send_message(user, PAIL_MESSAGE_FILE_READ, &pail_text_layout, &path);
}

static void on_file_named(void *user, const char *path)
{
    send_message(user, PAIL_MESSAGE_FILE_NAMED, &pail_text_layout, &path);
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    Server *server = user;
    FORWARD(server, frame_begin, frame);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&server->mutex);
    while (!server->has_answer && !server->has_ended)
        g_cond_wait(&server->answered, &server->mutex);
    server->has_answer = false;
    return server->wants_frame && !server->has_ended;
}

static void on_bucket_begin(void *user, int index, PailRect rect, int thread)
{
    FORWARD(user, bucket_begin, index, rect, thread);
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    FORWARD(user, bucket_done, record, pixels);
}

static void on_strip_changed(void *user, const PailStrip *strip)
{
    FORWARD(user, strip_changed, strip);
}

static void on_frame_end(void *user, const PailFrameSummary *summary)
{
    FORWARD(user, frame_end, summary);
}

static const PailObserver observer = {
    .size = sizeof observer,
    .diagnostic = on_diagnostic,
    .file_read = on_file_read,
    .frame_begin = on_frame_begin,
    .bucket_begin = on_bucket_begin,
    .bucket_done = on_bucket_done,
    .strip_changed = on_strip_changed,
    .frame_end = on_frame_end,
    .file_named = on_file_named,
};

static void on_probe_hit(void *user, int ray, float distance, const PailObjectInfo *object)
{
    PailRemoteHit hit = {ray, distance, ray == 0 ? *object : (PailObjectInfo){.name = object->name}};
    send_message(user, PAIL_MESSAGE_PROBE_HIT, &pail_remote_hit_layout, &hit);
}

/* ---- Calls */

static void open_session(Server *server, const PailRemoteCall *call)
{
    PailJob job = *call->job;
    job.files = (const char *const[]){call->name, NULL};
    job.input_fd = STDIN_FILENO;
    job.interactive = true;
    PailRouting routing = {
        .size = sizeof routing, .skip_framebuffers = true, .skip_displays = true, .skip_statistics = true};
    g_autoptr(GError) error = NULL;
    server->render = pail_render_new(server->host, &job, &routing, &observer, server, &error);

    PailRemoteReply reply = {PAIL_CALL_OPEN, .succeeded = !error, .fault = error ? error->message : NULL};
    if (server->render) {
        const PailRenderer *renderer = pail_render_renderer(server->render);
        reply.renderer = (PailRendererTraits){renderer->name, renderer->features, renderer->revise != NULL,
                                              renderer->inspect != NULL, renderer->probe != NULL};
    }
    send_message(server, PAIL_MESSAGE_REPLY, &pail_remote_reply_layout, &reply);
}

static void carry_out(void *data, void *user)
{
    g_autofree PailRemoteCall *call = data;
    Server *server = user;
    PailRender *render = server->render;
    PailRemoteReply reply = {.kind = call->kind};
    switch (call->kind) {
    case PAIL_CALL_OPEN:
        g_assert_not_reached();
    case PAIL_CALL_RUN:
        pail_render_run(render);
        break;
    case PAIL_CALL_REVISE:
        pail_render_revise(render, call->name, call->text);
        break;
    case PAIL_CALL_EDIT:
        pail_render_edit(render, call->name, call->text, call->draft);
        break;
    case PAIL_CALL_LIST_LIGHTS:
        reply.lights = pail_render_list_lights(render, &reply.light_count);
        break;
    case PAIL_CALL_DESCRIBE_SHOT:
        reply.shot = pail_render_describe_shot(render);
        break;
    case PAIL_CALL_LIST_OBJECTS:
        reply.objects = pail_render_list_objects(render, &reply.object_count);
        break;
    case PAIL_CALL_INSPECT:
        reply.inspection = pail_render_inspect(render, call->rect);
        break;
    case PAIL_CALL_INSPECT_PIXEL:
        reply.pixel = pail_render_inspect_pixel(render, call->rect.x0, call->rect.y0);
        break;
    case PAIL_CALL_PROBE:
        reply.succeeded = pail_render_probe(render, call->rays, call->ray_count, on_probe_hit, server);
        break;
    }
    send_message(server, PAIL_MESSAGE_REPLY, &pail_remote_reply_layout, &reply);
}

static void obey(Server *server, PailMessage *message)
{
    bool is_call = message->kind == PAIL_MESSAGE_CALL;
    void *value = pail_message_unpack(message, is_call ? &pail_remote_call_layout : &pail_bool_layout);
    g_assert(value);
    const PailRemoteCall *call = value;
    if (is_call && call->kind == PAIL_CALL_OPEN) {
        open_session(server, call);
    } else if (is_call) {
        GThreadPool *thread = call->kind == PAIL_CALL_PROBE ? server->probes : server->calls;
        g_thread_pool_push(thread, g_steal_pointer(&message->body), NULL);
    } else if (message->kind == PAIL_MESSAGE_CANCEL) {
        (*(bool *)value ? pail_render_cancel : pail_render_resume)(server->render);
    } else {
        g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&server->mutex);
        server->has_answer = true;
        server->wants_frame = *(bool *)value;
        g_cond_signal(&server->answered);
    }
}

/* ---- Life cycle */

/* When processor time or memory runs short, the window goes before the render. */
static void give_way(void)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

/* Closing the session removes its scratch files. */
static void finish(Server *server)
{
    alarm(PAIL_REMOTE_GRACE_SECONDS);
    g_mutex_lock(&server->mutex);
    server->has_ended = true;
    g_cond_signal(&server->answered);
    g_mutex_unlock(&server->mutex);
    if (server->render)
        pail_render_cancel(server->render);
    g_thread_pool_free(server->calls, FALSE, TRUE);
    g_thread_pool_free(server->probes, FALSE, TRUE);
    pail_render_free(server->render);
    pail_host_free(server->host);
}

int main(void)
{
    setlocale(LC_CTYPE, "");
    pail_exit_when_out_of_memory(PAIL_REMOTE_PROGRAM);
    pail_set_out_of_memory_status(PAIL_REMOTE_EXIT_OUT_OF_MEMORY);
    give_way();
    /* A scene's programs must not keep it open after a crash. */
    fcntl(PAIL_REMOTE_SOCKET_FD, F_SETFD, FD_CLOEXEC);
    g_autoptr(GSocket) socket = g_socket_new_from_fd(PAIL_REMOTE_SOCKET_FD, NULL);
    if (!socket) {
        fputs(PAIL_REMOTE_PROGRAM " is a part of pail-view, and has no use alone\n", stderr);
        return EXIT_USAGE;
    }
    g_autoptr(GIOStream) connection = G_IO_STREAM(g_socket_connection_factory_create_connection(socket));
    Server server = {.host = pail_host_new(), .writer.output = g_io_stream_get_output_stream(connection)};
    server.calls = g_thread_pool_new(carry_out, &server, 1, TRUE, NULL);
    server.probes = g_thread_pool_new(carry_out, &server, 1, TRUE, NULL);

    PailMessage message = {0};
    while (pail_message_read(&message, g_io_stream_get_input_stream(connection), NULL, NULL)) {
        obey(&server, &message);
        pail_message_clear(&message);
    }
    pail_message_clear(&message);
    finish(&server);
    return EXIT_SUCCESS;
}
