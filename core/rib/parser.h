/* Turns bytes into requests. A request with a syntax error is reported and left out. */
#pragma once

#include "rib/input.h"
#include "rib/request.h"

typedef struct PailRibParser PailRibParser;

typedef struct {
    PailDiagnostics *diagnostics;
    const atomic_bool *cancelled; /* or NULL */
    /* Told of each string with escapes, whose `spelling` may really be a Windows path. May be NULL. */
    void (*escaped)(void *user, const char *text, const char *spelling);
    void *user;
    bool reads_answers; /* of a RunProgram procedural, each of which ends with byte 255 */
    int threads;        /* that may share the reading */
} PailRibListener;

/* `name` is the file of every location. */
PailRibParser *pail_rib_parser_new(PailRibSource source, const char *name, const PailRibListener *listener);
void pail_rib_parser_free(PailRibParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailRibParser, pail_rib_parser_free)

/* Valid until the next call. NULL at the end of the input or of an answer. */
const PailRequest *pail_rib_parser_next(PailRibParser *parser);

/* Gives `take` each of those in turn, until it returns false; nothing more can be read then. With threads, a
 * large file is parsed meanwhile. The listener may then be called on another thread, but still between two
 * requests. */
typedef bool (*PailRequestSink)(void *user, const PailRequest *request);
void pail_rib_parser_run(PailRibParser *parser, PailRequestSink take, void *user);

/* True once nothing more can be read. */
bool pail_rib_parser_has_ended(const PailRibParser *parser);

/* True if the rest of the input is left unread, as past a limit. Input that is merely cut short is not. */
bool pail_rib_parser_gave_up(const PailRibParser *parser);
