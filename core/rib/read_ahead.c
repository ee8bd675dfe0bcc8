/* Parses a large file on a thread of its own, which hands copies of the requests to the caller in batches.
 *
 * Before anything that must keep its place among the requests, the parser waits until the caller has taken
 * them all: before a message, before it overwrites a request that is too large to copy, and before it reads
 * past the end of a world. So the caller cannot tell this from parsing for itself. */
#include "rib/lexer.h"

#include <sys/stat.h>

enum {
    SMALLEST_FILE = 128 << 10,
    BATCH_COUNT = 8,
    BATCH_LENGTH = 512,
    MOST_BATCH_BYTES = 1 << 20,
    MOST_COPIED_NUMBERS = 1 << 16,
};

typedef struct {
    PailArena *arena;
    PailArenaMark empty;
    int count;
    bool is_last;
    PailRequest requests[BATCH_LENGTH];
} Batch;

typedef struct {
    PailRibParser *parser;
    PailRibListener listener; /* the caller's */
    GAsyncQueue *filled, *taken;
    Batch *filling;
    atomic_bool stopped; /* the caller wants no more */
} ReadAhead;

/* ---- The parser's thread */

static void hand_over(void *user)
{
    ReadAhead *ahead = user;
    if (ahead->filling->count == 0)
        return;
    g_async_queue_push(ahead->filled, ahead->filling);
    ahead->filling = g_async_queue_pop(ahead->taken);
}

/* Returns when the caller is waiting for more. False if it has stopped. */
static bool wait_for_caller(ReadAhead *ahead)
{
    hand_over(ahead);
    Batch *others[BATCH_COUNT - 1];
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        others[i] = g_async_queue_pop(ahead->taken);
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        g_async_queue_push(ahead->taken, others[i]);
    return !atomic_load(&ahead->stopped);
}

static void pass_diagnostic(void *user, const PailDiagnostic *diagnostic)
{
    ReadAhead *ahead = user;
    if (wait_for_caller(ahead))
        pail_report(ahead->listener.diagnostics, diagnostic->severity,
                    (PailLocation){diagnostic->file, diagnostic->line}, "%s", diagnostic->message);
}

static void pass_escaped(void *user, const char *text, const char *spelling)
{
    ReadAhead *ahead = user;
    if (ahead->listener.escaped && wait_for_caller(ahead))
        ahead->listener.escaped(ahead->listener.user, text, spelling);
}

static void add_request(ReadAhead *ahead, const PailRequest *request)
{
    Batch *batch = ahead->filling;
    PailRequest *added = &batch->requests[batch->count++];
    if (pail_rib_parser_lexer(ahead->parser)->number_count > MOST_COPIED_NUMBERS ||
        pail_rib_ends_picture(request->name)) {
        *added = *request;
        wait_for_caller(ahead);
        return;
    }
    *added = pail_request_copy(request, batch->arena);
    added->lasting = false;
    if (batch->count == BATCH_LENGTH || pail_arena_size(batch->arena) > MOST_BATCH_BYTES)
        hand_over(ahead);
}

static void *parse(void *user)
{
    ReadAhead *ahead = user;
    PailLexer *lexer = pail_rib_parser_lexer(ahead->parser);
    g_autoptr(PailDiagnostics) diagnostics = pail_diagnostics_new(pass_diagnostic, ahead);
    lexer->listener.diagnostics = diagnostics;
    lexer->listener.escaped = pass_escaped;
    lexer->listener.user = ahead;
    lexer->before_long_array = hand_over;
    for (const PailRequest *request;
         !atomic_load(&ahead->stopped) && (request = pail_rib_parser_next(ahead->parser));)
        add_request(ahead, request);
    lexer->listener = ahead->listener;
    lexer->before_long_array = NULL;
    ahead->filling->is_last = true;
    g_async_queue_push(ahead->filled, ahead->filling);
    return NULL;
}

/* ---- The caller's thread */

static void batch_empty(Batch *batch)
{
    if (batch->arena && pail_arena_size(batch->arena) > MOST_BATCH_BYTES)
        g_clear_pointer(&batch->arena, pail_arena_free);
    if (!batch->arena) {
        batch->arena = pail_arena_new();
        batch->empty = pail_arena_mark(batch->arena);
    }
    pail_arena_rewind(batch->arena, batch->empty);
    batch->count = 0;
    batch->is_last = false;
}

static Batch *batch_new(void)
{
    Batch *batch = g_new(Batch, 1);
    batch->arena = NULL;
    batch_empty(batch);
    return batch;
}

static void batch_free(void *batch)
{
    pail_arena_free(((Batch *)batch)->arena);
    g_free(batch);
}

static void take_batches(ReadAhead *ahead, PailRequestSink take, void *user)
{
    for (bool is_last = false, goes_on = true; !is_last;) {
        Batch *batch = g_async_queue_pop(ahead->filled);
        for (int i = 0; i < batch->count && goes_on; i++)
            goes_on = take(user, &batch->requests[i]);
        atomic_store(&ahead->stopped, !goes_on);
        is_last = batch->is_last;
        batch_empty(batch);
        g_async_queue_push(ahead->taken, batch);
    }
}

/* False, with nothing read, if the system grants no thread. */
static bool read_ahead(PailRibParser *parser, PailRequestSink take, void *user)
{
    g_autoptr(GAsyncQueue) filled = g_async_queue_new();
    g_autoptr(GAsyncQueue) taken = g_async_queue_new_full(batch_free);
    for (int i = 0; i < BATCH_COUNT - 1; i++)
        g_async_queue_push(taken, batch_new());
    ReadAhead ahead = {parser, pail_rib_parser_lexer(parser)->listener, filled, taken,
                       .filling = batch_new()};
    GThread *thread = g_thread_try_new("pail-parser", parse, &ahead, NULL);
    if (!thread) {
        batch_free(ahead.filling);
        return false;
    }
    take_batches(&ahead, take, user);
    g_thread_join(thread);
    return true;
}

/* A pipe's next request may be long in coming, and would hold back those before it. */
static bool is_large_file(PailRibSource source)
{
    struct stat status;
    return source.fd >= 0 && fstat(source.fd, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size >= SMALLEST_FILE;
}

void pail_rib_parser_run(PailRibParser *parser, PailRequestSink take, void *user)
{
    const PailLexer *lexer = pail_rib_parser_lexer(parser);
    if (lexer->listener.threads > 1 && is_large_file(lexer->input.source) && read_ahead(parser, take, user))
        return;
    for (const PailRequest *request; (request = pail_rib_parser_next(parser)) && take(user, request);)
        continue;
}
