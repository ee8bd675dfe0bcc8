/* Hands the C binding's calls to an interpreter, in batches of requests. */
#include "host/ri/outlet.h"

#include <math.h>
#include <pail/host.h>
#include <pail/ri.h>
#include <string.h>

/* The program runs ahead of the renderer by no more than this. */
enum { BATCH_BYTES = 64 << 10, BATCH_COUNT = 4 };

/* ---- Batches */

typedef struct {
    PailArena *arena;
    GArray *requests;
    bool is_last;
} Batch;

static Batch *batch_new(void)
{
    Batch batch = {pail_arena_new(), .requests = g_array_new(FALSE, FALSE, sizeof(PailRequest))};
    return g_memdup2(&batch, sizeof batch);
}

static void batch_free(Batch *batch)
{
    pail_arena_free(batch->arena);
    g_array_unref(batch->requests);
    g_free(batch);
}

static double number_at(const PailRiArgument *given, int index)
{
    if (given->kind == PAIL_RI_INTEGERS)
        return ((const RtInt *)given->items)[index];
    float number = ((const RtFloat *)given->items)[index];
    return isinf(number) ? copysignf(RI_INFINITY, number) : number;
}

static PailArgument argument_from(const PailRiArgument *given, PailArena *arena)
{
    PailArgument argument = {given->kind == PAIL_RI_STRINGS && given->length > 0, given->is_array,
                             .count = given->length};
    if (argument.is_text) {
        const char *const *items = given->items;
        const char **strings = pail_arena_array(arena, const char *, given->length);
        for (int i = 0; i < given->length; i++)
            strings[i] = pail_arena_strdup(arena, items[i] ? items[i] : "");
        argument.strings = strings;
        return argument;
    }
    float *numbers = pail_arena_array(arena, float, given->length);
    for (int i = 0; i < given->length; i++)
        numbers[i] = (float)number_at(given, i);
    argument.numbers = numbers;
    argument.exact = given->is_array ? 0 : number_at(given, 0);
    return argument;
}

static void batch_add(Batch *batch, const PailRiCall *call)
{
    PailArgument *arguments = pail_arena_array(batch->arena, PailArgument, call->argument_count);
    for (int i = 0; i < call->argument_count; i++)
        arguments[i] = argument_from(&call->arguments[i], batch->arena);
    PailRequest request = {call->name, .arguments = arguments, .argument_count = call->argument_count};
    g_array_append_val(batch->requests, request);
}

/* ---- What both outlets share */

typedef struct {
    PailRiOutlet outlet;
    Batch *batch;
    GString *text; /* pieces of RIB in a row, which may make a request only together */
} RequestOutlet;

static void end_text(RequestOutlet *self)
{
    if (self->text->len > 0)
        batch_add(self->batch,
                  &(PailRiCall){NULL, &(PailRiArgument){PAIL_RI_STRINGS, false, 1, &self->text->str}, 1});
    g_string_truncate(self->text, 0);
}

static void put_text(PailRiOutlet *outlet, const char *rib)
{
    g_string_append(((RequestOutlet *)outlet)->text, rib);
}

static void put_call(PailRiOutlet *outlet, const PailRiCall *call)
{
    RequestOutlet *self = (RequestOutlet *)outlet;
    end_text(self);
    batch_add(self->batch, call);
    if (pail_arena_size(self->batch->arena) + sizeof(PailRequest) * self->batch->requests->len >= BATCH_BYTES)
        outlet->flush(outlet);
}

static RequestOutlet request_outlet(void (*flush)(PailRiOutlet *outlet), void (*close)(PailRiOutlet *outlet))
{
    return (RequestOutlet){{put_call, put_text, flush, close}, batch_new(), g_string_new(NULL)};
}

static Batch *take_batch(RequestOutlet *self)
{
    end_text(self);
    Batch *batch = self->batch;
    self->batch = batch_new();
    return batch;
}

static void request_outlet_clear(RequestOutlet *self)
{
    batch_free(self->batch);
    g_string_free(self->text, TRUE);
}

/* ---- To a listener on this thread */

typedef struct {
    RequestOutlet base;
    PailRequestListener listener;
    void *user;
} ListenerOutlet;

static void flush_to_listener(PailRiOutlet *outlet)
{
    ListenerOutlet *self = (ListenerOutlet *)outlet;
    Batch *batch = take_batch(&self->base);
    for (guint i = 0; i < batch->requests->len; i++)
        self->listener(self->user, &g_array_index(batch->requests, PailRequest, i));
    batch_free(batch);
}

static void close_listener(PailRiOutlet *outlet)
{
    flush_to_listener(outlet);
    request_outlet_clear((RequestOutlet *)outlet);
    g_free(outlet);
}

PailRiOutlet *pail_ri_outlet_to_listener(PailRequestListener listener, void *user)
{
    ListenerOutlet self = {request_outlet(flush_to_listener, close_listener), listener, user};
    return g_memdup2(&self, sizeof self);
}

/* ---- To a renderer on another thread */

typedef struct {
    PailSeverity severity;
    char *text;
} Message;

/* The renderer's end. */
typedef struct {
    PailRequestStream stream;
    GAsyncQueue *batches;
    GAsyncQueue *room; /* a token for each batch that may still be sent */
    Batch *batch;      /* being read, or NULL */
    guint next;
} Inlet;

typedef struct {
    RequestOutlet base;
    PailRiListener listener;
    Inlet inlet;
    GAsyncQueue *messages;
    PailHost *host;
    PailRender *render;
    GThread *thread;
} RendererOutlet;

static const PailRequest *next_request(PailRequestStream *stream)
{
    Inlet *inlet = (Inlet *)stream;
    while (!inlet->batch || inlet->next == inlet->batch->requests->len) {
        if (inlet->batch && inlet->batch->is_last)
            return NULL;
        g_clear_pointer(&inlet->batch, batch_free);
        inlet->batch = g_async_queue_pop(inlet->batches);
        inlet->next = 0;
        g_async_queue_push(inlet->room, inlet);
    }
    return &g_array_index(inlet->batch->requests, PailRequest, inlet->next++);
}

static void *render_calls(void *user)
{
    RendererOutlet *self = user;
    pail_render_run(self->render);
    /* A renderer that stops early has said why. The program must not wait for it. */
    while (next_request(&self->inlet.stream))
        continue;
    return NULL;
}

static void hear_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    Message message = {diagnostic->severity, diagnostic->file
                                                 ? g_strdup_printf("%s:%d: %s", diagnostic->file,
                                                                   diagnostic->line, diagnostic->message)
                                                 : g_strdup(diagnostic->message)};
    g_async_queue_push(((RendererOutlet *)user)->messages, g_memdup2(&message, sizeof message));
}

static void tell_messages(RendererOutlet *self)
{
    for (Message *message; (message = g_async_queue_try_pop(self->messages)); g_free(message)) {
        self->listener(message->severity, message->text);
        g_free(message->text);
    }
}

static void send_batch(RendererOutlet *self, bool is_last)
{
    Batch *batch = take_batch(&self->base);
    batch->is_last = is_last;
    g_async_queue_pop(self->inlet.room);
    g_async_queue_push(self->inlet.batches, batch);
}

static void flush_to_renderer(PailRiOutlet *outlet)
{
    send_batch((RendererOutlet *)outlet, false);
    tell_messages((RendererOutlet *)outlet);
}

static void close_renderer(PailRiOutlet *outlet)
{
    RendererOutlet *self = (RendererOutlet *)outlet;
    if (self->thread) {
        send_batch(self, true);
        g_thread_join(self->thread);
    }
    g_clear_pointer(&self->render, pail_render_free);
    tell_messages(self);
    pail_host_free(self->host);
    g_clear_pointer(&self->inlet.batch, batch_free);
    g_async_queue_unref(self->inlet.batches);
    g_async_queue_unref(self->inlet.room);
    g_async_queue_unref(self->messages);
    request_outlet_clear(&self->base);
    g_free(self);
}

PailRiOutlet *pail_ri_outlet_to_renderer(bool allow_programs, PailRiListener listener, GError **error)
{
    RendererOutlet *self = g_new(RendererOutlet, 1);
    *self = (RendererOutlet){
        request_outlet(flush_to_renderer, close_renderer), listener,
        .inlet = {{next_request}, .batches = g_async_queue_new(), .room = g_async_queue_new()},
        .messages = g_async_queue_new(), .host = pail_host_new()};
    for (int i = 0; i < BATCH_COUNT; i++)
        g_async_queue_push(self->inlet.room, self);
    PailJob job = {.size = sizeof job, .allow_programs = allow_programs, .calls = &self->inlet.stream};
    PailRouting routing = {.size = sizeof routing};
    PailObserver observer = {.size = sizeof observer, .diagnostic = hear_diagnostic};
    self->render = pail_render_new(self->host, &job, &routing, &observer, self, error);
    if (!self->render) {
        close_renderer(&self->base.outlet);
        return NULL;
    }
    self->thread = g_thread_new("pail-ri", render_calls, self);
    return &self->base.outlet;
}
