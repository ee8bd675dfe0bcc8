/* The tokens of RIB, in either of its encodings, which may alternate freely. Private to this folder. */
#pragma once

#include "rib/parser.h"

enum {
    PAIL_RIB_MAX_NUMBERS = 1 << 28, /* in one request */
    PAIL_RIB_MAX_STRING = 16 << 20,
};

typedef enum {
    PAIL_TOKEN_END,
    PAIL_TOKEN_REQUEST, /* in `text` */
    PAIL_TOKEN_STRING,  /* in `text` */
    PAIL_TOKEN_NUMBER,  /* in `number` */
    PAIL_TOKEN_OPEN,
    PAIL_TOKEN_CLOSE,
    PAIL_TOKEN_FLOATS, /* a binary array, added to `numbers` */
    PAIL_TOKEN_FAULT,  /* reported already */
    PAIL_TOKEN_NONE,   /* a binary definition */
} PailToken;

static inline bool pail_rib_is_blank(int byte)
{
    const int end_of_dos_file = 0x1a;
    return byte == ' ' || (byte >= '\t' && byte <= '\r') || byte == end_of_dos_file;
}

typedef struct {
    PailRibInput input;
    PailRibListener listener;
    PailLocation where;
    int token_line;
    int previous_lines[2]; /* where the token before starts and ends */
    GString *text;
    GString *spelling; /* of a string with escapes */
    double number;
    float *numbers; /* of the request so far */
    int number_count, number_capacity;
    GHashTable *definitions; /* binary codes of requests and strings */
    bool quiet;              /* a request has had its one message */
    int fault_count;
    bool stopped;
    bool has_odd_arrays; /* long ones with more than plain numbers, which threads would read in vain */
    void (*before_long_array)(void *user); /* or NULL; it gets the listener's `user` */
} PailLexer;

PailLexer *pail_rib_parser_lexer(PailRibParser *parser);

/* After such a request a program at the other end of a pipe may wait for its picture, so nothing is read
 * ahead. */
bool pail_rib_ends_picture(const char *request_name);

void pail_lexer_init(PailLexer *lexer, PailRibSource source, const char *name,
                     const PailRibListener *listener);
void pail_lexer_clear(PailLexer *lexer);

PailToken pail_lexer_next(PailLexer *lexer);

/* Adds to `numbers` the plain ASCII numbers that come next, if any. This is the fast way through arrays. */
void pail_lexer_take_numbers(PailLexer *lexer);

/* Makes room for `count` more numbers, or reports that there is none and stops the lexer. */
bool pail_lexer_reserve(PailLexer *lexer, int count);

/* Both report at the line where the token starts, and return PAIL_TOKEN_FAULT. */
PailToken pail_lexer_fault(PailLexer *lexer, const char *format, ...) G_GNUC_PRINTF(2, 3);
PailToken pail_lexer_stop(PailLexer *lexer, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The token that starts with `code`, a byte above 127 that has been taken. */
PailToken pail_lexer_binary(PailLexer *lexer, int code);
