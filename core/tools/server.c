/* One thread listens to requests, so that a new one can cancel the picture that the main thread renders. */
#include "tools/server.h"

#include "tools/console.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADER_PREFIX "exrheader_"

typedef struct {
    char *edits; /* NULL where there is no request */
    int number;
    bool draft;
} Request;

typedef struct {
    PailConsole console; /* first, so that its observer can take the server for it */
    PailRender *render;
    FILE *events;
    bool skips_frames; /* while a scene that waits for requests is read */

    int picture_file;
    float *picture;
    size_t picture_bytes;
    PailRect crop;
    GArray *channels; /* those of the main display, among the frame's */
    int frame_channel_count;
    bool is_whole;

    GMutex lock; /* for the rest */
    GCond asked;
    Request waiting;
    bool renders_final, has_ended;
    GError *fault;
} Server;

static bool fail_with_errno(GError **error, const char *what)
{
    int number = errno;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(number), "%s: %s", what, g_strerror(number));
    return false;
}

/* ---- Pictures */

G_GNUC_PRINTF(2, 3) static void send_event(const Server *server, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(server->events, "%s\n", line);
}

/* The file never shrinks, since the client may still be reading a larger picture. */
static bool make_room(Server *server, size_t bytes)
{
    if (bytes <= server->picture_bytes)
        return true;
    errno = posix_fallocate(server->picture_file, 0, (off_t)bytes);
    void *picture = errno ? MAP_FAILED : mmap(NULL, bytes, PROT_WRITE, MAP_SHARED, server->picture_file, 0);
    if (picture == MAP_FAILED) {
        fprintf(stderr, "pail: error: there is no room for the picture: %s\n", g_strerror(errno));
        return false;
    }
    if (server->picture)
        munmap(server->picture, server->picture_bytes);
    server->picture = picture;
    server->picture_bytes = bytes;
    return true;
}

static void send_headers(const Server *server, const PailDisplay *display)
{
    for (const PailParameter *each = display->parameters;
         each < display->parameters + display->parameter_count; each++) {
        if (each->type != PAIL_TYPE_STRING || !g_str_has_prefix(each->name, HEADER_PREFIX))
            continue;
        g_autofree char *name = g_uri_escape_string(each->name + strlen(HEADER_PREFIX), NULL, false);
        g_autofree char *value = g_uri_escape_string(each->strings[0], NULL, false);
        send_event(server, "header %s %s", name, value);
    }
}

static bool on_frame_begin(void *user, const PailFrameInfo *frame)
{
    Server *server = user;
    g_array_set_size(server->channels, 0);
    if (frame->depth_only)
        return true;
    static const int rgba[] = {0, 1, 2, 3};
    const PailDisplay *display =
        frame->display_count ? frame->displays : &(PailDisplay){.channels = rgba, .channel_count = 4};
    int width = frame->crop.x1 - frame->crop.x0, height = frame->crop.y1 - frame->crop.y0;
    if (server->skips_frames || !make_room(server, sizeof(float) * width * height * display->channel_count))
        return false;
    server->crop = frame->crop;
    server->frame_channel_count = frame->channel_count;
    g_array_append_vals(server->channels, display->channels, display->channel_count);

    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < display->channel_count; i++) {
        g_string_append_c(names, ' ');
        g_string_append_uri_escaped(names, frame->channel_names[display->channels[i]], NULL, false);
    }
    send_event(server, "frame %d %d%s", width, height, names->str);
    send_headers(server, display);
    return true;
}

static void on_bucket_done(void *user, const PailBucketRecord *record, const float *pixels)
{
    const Server *server = user;
    const guint count = server->channels->len;
    if (count == 0)
        return;
    const PailRect rect = record->rect, crop = server->crop;
    for (int y = rect.y0; y < rect.y1; y++) {
        float *pixel =
            server->picture + ((size_t)(y - crop.y0) * (crop.x1 - crop.x0) + rect.x0 - crop.x0) * count;
        for (int x = rect.x0; x < rect.x1; x++, pixels += server->frame_channel_count)
            for (guint i = 0; i < count; i++)
                *pixel++ = pixels[g_array_index(server->channels, int, i)];
    }
    send_event(server, "%s %d %d %d %d %.4f", record->rough ? "rough" : "final", rect.x0 - crop.x0,
               rect.y0 - crop.y0, rect.x1 - rect.x0, rect.y1 - rect.y0, pail_console_round_end(record));
}

static void on_frame_end(void *user, const PailFrameSummary *summary)
{
    Server *server = user;
    server->is_whole = !summary->cancelled && server->channels->len > 0;
}

static void send_end(Server *server, int number)
{
    send_event(server, "end %d %s", number, server->is_whole ? "whole" : "partial");
    server->is_whole = false;
}

/* ---- Requests */

/* False at the end of the input, and with an error if that is no request. Blank lines are skipped. */
static bool read_request(Request *request, GError **error)
{
    char line[64] = "";
    while (!*g_strstrip(line))
        if (!fgets(line, sizeof line, stdin))
            return false;
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    guint64 size = 0;
    if (g_strv_length(words) == 2 &&
        g_strv_contains((const char *const[]){"draft", "final", NULL}, words[0]) &&
        g_ascii_string_to_unsigned(words[1], 10, 0, PAIL_MAX_EDIT_BYTES, &size, NULL)) {
        g_autofree char *edits = g_malloc0(size + 1);
        if (fread(edits, 1, size, stdin) == size && strlen(edits) == size) {
            *request =
                (Request){g_steal_pointer(&edits), request->number + 1, g_str_equal(words[0], "draft")};
            return true;
        }
    }
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                "request %d is not a line \"draft N\" or \"final N\", and then N bytes of text",
                request->number + 1);
    return false;
}

/* A draft is left to finish, or a steady drag would show none. */
static void *listen_to_requests(void *user)
{
    Server *server = user;
    Request request = {0};
    for (bool more = true; more;) {
        GError *fault = NULL;
        more = read_request(&request, &fault);
        G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
        g_clear_pointer(&server->waiting.edits, g_free);
        if (more)
            server->waiting = request;
        server->has_ended = !more;
        server->fault = fault;
        if (server->renders_final || !more)
            pail_render_cancel(server->render);
        g_cond_signal(&server->asked);
    }
    return NULL;
}

/* Waits for the newest. False once the input has ended. */
static bool take_request(Server *server, Request *request)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
    server->renders_final = false;
    while (!server->waiting.edits && !server->has_ended)
        g_cond_wait(&server->asked, &server->lock);
    if (server->has_ended)
        return false;
    *request = server->waiting;
    server->waiting.edits = NULL;
    server->renders_final = !request->draft;
    pail_render_resume(server->render);
    return true;
}

static bool answer_requests(Server *server, GError **error)
{
    GThread *listener = g_thread_new("requests", listen_to_requests, server);
    server->skips_frames = true;
    bool fine = pail_render_run(server->render);
    server->skips_frames = false;
    g_autofree char *applied = g_strdup("");
    for (Request request; take_request(server, &request);) {
        send_event(server, "begin %d", request.number);
        if (!g_str_equal(request.edits, applied))
            fine &= pail_render_revise(server->render, "edits", request.edits);
        g_free(applied);
        applied = request.edits;
        fine &= pail_render_edit(server->render, "edits", "", request.draft);
        send_end(server, request.number);
    }
    g_thread_join(listener);
    if (server->fault)
        g_propagate_error(error, server->fault);
    return fine && !server->fault;
}

/* ---- The server */

/* It must be empty, so that a slip of the hand costs no file. */
static bool open_picture(Server *server, const char *path, GError **error)
{
    struct stat status;
    server->picture_file = open(path, O_RDWR | O_CLOEXEC);
    if (server->picture_file < 0 || fstat(server->picture_file, &status) != 0)
        return fail_with_errno(error, path);
    if (S_ISREG(status.st_mode) && status.st_size == 0)
        return true;
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "--serve needs an empty file, and \"%s\" is none",
                path);
    return false;
}

/* What shaders print goes with the diagnostics, and so cannot pass for an event. */
static bool open_events(Server *server, GError **error)
{
    server->events = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (!server->events || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return fail_with_errno(error, "standard output");
    setvbuf(server->events, NULL, _IOLBF, 0);
    return true;
}

static bool open_render(Server *server, PailHost *host, const PailCommandLine *options, GError **error)
{
    PailJob job = options->job;
    job.interactive = options->serve != PAIL_SERVE_STILL;
    job.progressive = options->serve == PAIL_SERVE_PROGRESSIVE;
    PailRouting routing = {.size = sizeof routing,
                           .skip_framebuffers = true,
                           .skip_displays = true,
                           .skip_statistics = true,
                           .overwrite = options->routing.overwrite};
    PailObserver observer = {.size = sizeof observer,
                             .diagnostic = pail_console_observer.diagnostic,
                             .frame_begin = on_frame_begin,
                             .bucket_done = on_bucket_done,
                             .frame_end = on_frame_end};
    server->render = pail_render_new(host, &job, &routing, &observer, server, error);
    return server->render != NULL;
}

static bool render_still(Server *server)
{
    send_event(server, "begin 0");
    bool fine = pail_render_run(server->render);
    send_end(server, 0);
    return fine;
}

bool pail_serve(PailHost *host, const PailCommandLine *options, GError **error)
{
    Server server = {.picture_file = -1, .channels = g_array_new(false, false, sizeof(int))};
    pail_console_init(&server.console, NULL);
    bool fine =
        open_picture(&server, options->routing.output, error) && open_events(&server, error) &&
        open_render(&server, host, options, error) &&
        (options->serve == PAIL_SERVE_STILL ? render_still(&server) : answer_requests(&server, error));
    pail_render_free(server.render);
    if (server.picture)
        munmap(server.picture, server.picture_bytes);
    if (server.events)
        fclose(server.events);
    if (server.picture_file >= 0)
        close(server.picture_file);
    g_array_unref(server.channels);
    return fine;
}
