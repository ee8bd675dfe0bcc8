/* Gathers tokens into requests. RIB has no terminator: a request ends where the next begins. */
#include "rib/lexer.h"

#include <string.h>

enum { MAX_ARGUMENTS = 1 << 16, MAX_TEXT_BYTES = 1 << 30 };

struct PailRibParser {
    PailLexer lexer;
    PailToken pending; /* the token that ended the last request */
    PailRequest request;
    PailArena *texts;
    PailArenaMark no_texts;
    GPtrArray *strings;
    PailArgument *arguments;
    int argument_capacity;
};

PailRibParser *pail_rib_parser_new(PailRibSource source, const char *name, const PailRibListener *listener)
{
    PailRibParser *parser = g_new0(PailRibParser, 1);
    pail_lexer_init(&parser->lexer, source, name, listener);
    parser->pending = PAIL_TOKEN_NONE;
    parser->texts = pail_arena_new();
    parser->no_texts = pail_arena_mark(parser->texts);
    parser->strings = g_ptr_array_sized_new(16);
    return parser;
}

void pail_rib_parser_free(PailRibParser *parser)
{
    pail_lexer_clear(&parser->lexer);
    pail_arena_free(parser->texts);
    g_ptr_array_unref(parser->strings);
    g_free(parser->arguments);
    g_free(parser);
}

PailLexer *pail_rib_parser_lexer(PailRibParser *parser)
{
    return &parser->lexer;
}

bool pail_rib_parser_has_ended(const PailRibParser *parser)
{
    return parser->lexer.stopped || parser->lexer.input.ended;
}

bool pail_rib_parser_gave_up(const PailRibParser *parser)
{
    return parser->lexer.stopped &&
           !g_error_matches(parser->lexer.input.error, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT);
}

static char *keep_text(PailRibParser *parser)
{
    if (pail_arena_size(parser->texts) > MAX_TEXT_BYTES)
        pail_lexer_stop(&parser->lexer, "a request passes the limit of %d bytes of strings", MAX_TEXT_BYTES);
    return pail_arena_copy(parser->texts, parser->lexer.text->str, parser->lexer.text->len + 1);
}

static void keep_value(PailRibParser *parser, PailToken token)
{
    PailLexer *lexer = &parser->lexer;
    if (token == PAIL_TOKEN_STRING)
        g_ptr_array_add(parser->strings, keep_text(parser));
    else if (token == PAIL_TOKEN_NUMBER && pail_lexer_reserve(lexer, 1))
        lexer->numbers[lexer->number_count++] = (float)lexer->number;
}

/* Keeps the elements and returns the token after them, which is a bracket unless there is a fault. */
static PailToken read_array(PailRibParser *parser)
{
    PailLexer *lexer = &parser->lexer;
    int first_line = lexer->token_line;
    for (;;) {
        pail_lexer_take_numbers(lexer);
        PailToken token = pail_lexer_next(lexer);
        if (token == PAIL_TOKEN_CLOSE)
            return token;
        if (token == PAIL_TOKEN_END || token == PAIL_TOKEN_REQUEST || token == PAIL_TOKEN_OPEN) {
            int line = lexer->token_line;
            lexer->token_line = first_line;
            pail_lexer_fault(lexer, "%s: the array that starts here has no closing bracket",
                             parser->request.name);
            lexer->token_line = line;
            return token;
        }
        keep_value(parser, token);
    }
}

static void add_argument(PailRibParser *parser, bool is_text, bool is_array, int length)
{
    int count = parser->request.argument_count;
    if (count == MAX_ARGUMENTS) {
        pail_lexer_stop(&parser->lexer, "a request passes the limit of %d arguments", MAX_ARGUMENTS);
        return;
    }
    if (count == parser->argument_capacity) {
        parser->argument_capacity = MAX(32, 2 * count);
        parser->arguments = g_renew(PailArgument, parser->arguments, parser->argument_capacity);
    }
    parser->arguments[parser->request.argument_count++] =
        (PailArgument){is_text, is_array, length, .exact = parser->lexer.number};
}

/* Returns the token that ends the request. */
static PailToken read_arguments(PailRibParser *parser)
{
    PailLexer *lexer = &parser->lexer;
    for (;;) {
        int first_number = lexer->number_count;
        guint first_string = parser->strings->len;
        PailToken token = pail_lexer_next(lexer);
        bool is_array = token == PAIL_TOKEN_OPEN || token == PAIL_TOKEN_FLOATS;
        if (token == PAIL_TOKEN_CLOSE)
            pail_lexer_fault(lexer, "%s: a closing bracket has no opening one", parser->request.name);
        if (token == PAIL_TOKEN_OPEN)
            token = read_array(parser);
        if (token == PAIL_TOKEN_END || token == PAIL_TOKEN_REQUEST)
            return token;
        keep_value(parser, token);

        int numbers = lexer->number_count - first_number;
        int strings = (int)(parser->strings->len - first_string);
        if (numbers > 0 && strings > 0)
            pail_lexer_fault(lexer, "%s: an array mixes numbers and strings", parser->request.name);
        if (!lexer->quiet)
            add_argument(parser, strings > 0, is_array, numbers + strings);
    }
}

/* The stores of numbers and strings move as they grow, so arguments point into them only now. */
static void locate_arguments(PailRibParser *parser)
{
    const float *numbers = parser->lexer.numbers;
    const char *const *strings = (const char *const *)parser->strings->pdata;
    for (int i = 0; i < parser->request.argument_count; i++) {
        PailArgument *argument = &parser->arguments[i];
        argument->numbers = numbers;
        argument->strings = strings;
        if (argument->is_text)
            strings += argument->count;
        else
            numbers += argument->count;
    }
    parser->request.arguments = parser->arguments;
}

bool pail_rib_ends_picture(const char *request_name)
{
    return (request_name[0] == 'W' && strcmp(request_name, "WorldEnd") == 0) ||
           (request_name[0] == 'F' && strcmp(request_name, "FrameEnd") == 0);
}

/* Such a request is kept despite a fault after it, or its whole block would go wrong. */
static bool marks_block(const char *name)
{
    return g_str_has_suffix(name, "Begin") || g_str_has_suffix(name, "End");
}

static bool find_request(PailRibParser *parser)
{
    PailToken token = parser->pending;
    parser->pending = PAIL_TOKEN_NONE;
    while (token != PAIL_TOKEN_REQUEST && token != PAIL_TOKEN_END) {
        if (token != PAIL_TOKEN_NONE)
            pail_lexer_fault(&parser->lexer, "a value stands where a request should");
        token = pail_lexer_next(&parser->lexer);
    }
    return token == PAIL_TOKEN_REQUEST;
}

const PailRequest *pail_rib_parser_next(PailRibParser *parser)
{
    PailLexer *lexer = &parser->lexer;
    while (find_request(parser)) {
        pail_arena_rewind(parser->texts, parser->no_texts);
        if (parser->strings->len > 0)
            g_ptr_array_set_size(parser->strings, 0);
        lexer->number_count = 0;
        lexer->quiet = false;
        parser->request =
            (PailRequest){.name = keep_text(parser), .where = {lexer->where.file, lexer->token_line}};
        if (!pail_rib_ends_picture(parser->request.name))
            parser->pending = read_arguments(parser);
        if ((!lexer->quiet || marks_block(parser->request.name)) && !lexer->stopped) {
            locate_arguments(parser);
            return &parser->request;
        }
    }
    return NULL;
}
