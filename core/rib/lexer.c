/* The ASCII tokens of RIB. */
#include "rib/lexer.h"

#include "base/pages.h"
#include "base/strings.h"
#include "rib/number.h"

#include <float.h>

enum { MAX_WORD = 400, MAX_FAULTS = 200 };

void pail_lexer_init(PailLexer *lexer, PailRibSource source, const char *name,
                     const PailRibListener *listener)
{
    *lexer = (PailLexer){.listener = *listener, .where = {pail_intern(name), 1}, .token_line = 1};
    pail_rib_input_init(&lexer->input, source, listener->cancelled);
    lexer->text = g_string_new(NULL);
    lexer->spelling = g_string_new(NULL);
    pail_lexer_reserve(lexer, 1);
}

void pail_lexer_clear(PailLexer *lexer)
{
    pail_rib_input_clear(&lexer->input);
    g_string_free(lexer->text, TRUE);
    g_string_free(lexer->spelling, TRUE);
    g_clear_pointer(&lexer->definitions, g_hash_table_unref);
    g_free(lexer->numbers);
}

/* ---- Faults */

static void report(PailLexer *lexer, const char *format, va_list arguments)
{
    const atomic_bool *cancelled = lexer->listener.cancelled;
    if (lexer->stopped || (cancelled && atomic_load(cancelled)))
        return;
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    pail_error(lexer->listener.diagnostics, ((PailLocation){lexer->where.file, lexer->token_line}), "%s",
               message);
}

PailToken pail_lexer_stop(PailLexer *lexer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(lexer, format, arguments);
    va_end(arguments);
    lexer->stopped = true;
    return PAIL_TOKEN_FAULT;
}

PailToken pail_lexer_fault(PailLexer *lexer, const char *format, ...)
{
    if (lexer->quiet)
        return PAIL_TOKEN_FAULT;
    lexer->quiet = true;
    if (++lexer->fault_count > MAX_FAULTS)
        return pail_lexer_stop(lexer, "more than %d syntax errors; the rest of the file is not read",
                               MAX_FAULTS);
    va_list arguments;
    va_start(arguments, format);
    report(lexer, format, arguments);
    va_end(arguments);
    return PAIL_TOKEN_FAULT;
}

/* ---- Numbers and words */

bool pail_lexer_reserve(PailLexer *lexer, int count)
{
    if (count <= lexer->number_capacity - lexer->number_count)
        return true;
    if (count > PAIL_RIB_MAX_NUMBERS - lexer->number_count) {
        pail_lexer_stop(lexer, "a request passes the limit of %d numbers", PAIL_RIB_MAX_NUMBERS);
        return false;
    }
    int capacity = CLAMP(2 * (lexer->number_count + count), 1024, PAIL_RIB_MAX_NUMBERS);
    float *numbers = g_try_renew(float, lexer->numbers, capacity);
    if (!numbers) {
        pail_lexer_stop(lexer, "out of memory for an array of %d numbers", lexer->number_count + count);
        return false;
    }
    lexer->numbers = pail_prefer_huge_pages(numbers, capacity * sizeof(float));
    lexer->number_capacity = capacity;
    return true;
}

static bool ends_word(int byte)
{
    return byte <= ' ' || byte >= 0x7f || byte == '"' || byte == '[' || byte == ']' || byte == '#';
}

/* Takes the bytes up to the next delimiter into `text`. */
static void take_word(PailLexer *lexer)
{
    PailRibInput *input = &lexer->input;
    size_t length = 0;
    do {
        /* Windows prints what is not a number as 1.#IND, which starts no comment. */
        while (!ends_word(input->cursor[length]) ||
               (input->cursor[length] == '#' && length >= 2 && length <= 3 &&
                memcmp(input->cursor + length - 2, "1.", 2) == 0 &&
                g_ascii_isupper(input->cursor[length + 1])))
            length++;
    } while (input->cursor + length == input->end && length <= MAX_WORD && pail_rib_input_refill(input));
    g_string_append_len(g_string_truncate(lexer->text, 0), (const char *)input->cursor, (gssize)length);
    input->cursor += length;
}

static PailToken number_token(PailLexer *lexer)
{
    const uint8_t *after = pail_scan_number(lexer->input.cursor, &lexer->number);
    if (after && (pail_rib_is_blank(*after) || *after == ']')) {
        lexer->input.cursor = after;
        return PAIL_TOKEN_NUMBER;
    }
    take_word(lexer);
    const char *word = lexer->text->str;
    char *end;
    double value = g_ascii_strtod(word, &end);
    /* A request may follow with no space. The word is still in the window. */
    bool glued = end > word && g_ascii_isupper(end[0]) && g_ascii_islower(end[1]);
    if ((*end && !glued) || word + strspn(word, "0123456789+-.eE") < end)
        return pail_lexer_fault(lexer, "\"%.40s\" is not a finite number%s", word,
                                strchr(word, ',') ? "; RIB has no commas, and its decimal mark is a point"
                                                  : "");
    lexer->input.cursor -= strlen(end);
    lexer->number = CLAMP(value, -FLT_MAX, FLT_MAX);
    return PAIL_TOKEN_NUMBER;
}

static PailToken word_token(PailLexer *lexer)
{
    take_word(lexer);
    const char *word = lexer->text->str;
    char first = g_ascii_tolower(word[0]);
    if ((first == 'n' || first == 'i') &&
        (g_ascii_strncasecmp(word, "nan", 3) == 0 || g_ascii_strcasecmp(word, "inf") == 0 ||
         g_ascii_strcasecmp(word, "infinity") == 0))
        return pail_lexer_fault(lexer, "\"%.40s\" is not a finite number", word);
    const int *previous = lexer->previous_lines;
    bool starts_line = lexer->token_line > previous[1] && g_ascii_isalpha(word[0]);
    if (!starts_line && previous[0] < previous[1] && !g_ascii_isupper(word[0])) {
        lexer->token_line = previous[0];
        return pail_lexer_fault(lexer, "the string that starts here seems to lack its closing quote");
    }
    if (!starts_line && !g_ascii_isupper(word[0]) && strcmp(word, "version") != 0)
        return pail_lexer_fault(lexer, "\"%.40s\" is not a request, a number or a quoted string", word);
    /* And a number may follow a request with no space. Only Pixie's MakeTexture3D has a digit of its own. */
    size_t length = strcspn(word, "0123456789+-.");
    if (length < lexer->text->len && !g_str_has_suffix(word, "3D")) {
        lexer->input.cursor -= lexer->text->len - length;
        g_string_truncate(lexer->text, length);
    }
    return PAIL_TOKEN_REQUEST;
}

/* ---- Strings */

/* Counts the line that `byte` ends, if it does, and takes the LF of a CR LF. */
static bool ends_line(PailLexer *lexer, int byte)
{
    if (byte == '\r' && pail_rib_input_peek(&lexer->input) == '\n')
        lexer->input.cursor++;
    bool ends = byte == '\r' || byte == '\n';
    lexer->where.line += ends && lexer->where.line < G_MAXINT / 2;
    return ends;
}

static void take_escape(PailLexer *lexer)
{
    static const char letters[] = "nrtbf", controls[] = "\n\r\t\b\f";
    int byte = pail_rib_input_take(&lexer->input);
    if (byte <= 0 || ends_line(lexer, byte))
        return;
    g_string_append_c(lexer->spelling, '\\');
    g_string_append_c(lexer->spelling, (char)byte);
    const char *letter = strchr(letters, byte);
    if (letter) {
        byte = (uint8_t)controls[letter - letters];
    } else if (byte >= '0' && byte <= '7') {
        byte -= '0';
        for (int i = 1; i < 3 && (pail_rib_input_peek(&lexer->input) & ~7) == '0'; i++) {
            g_string_append_c(lexer->spelling, (char)*lexer->input.cursor);
            byte = byte * 8 + *lexer->input.cursor++ - '0';
        }
    }
    if ((uint8_t)byte != 0)
        g_string_append_c(lexer->text, (char)byte);
}

static PailToken string_token(PailLexer *lexer)
{
    g_string_truncate(lexer->text, 0);
    g_string_truncate(lexer->spelling, 0);
    for (int byte; (byte = pail_rib_input_take(&lexer->input)) != '"';) {
        if (byte < 0)
            return pail_lexer_fault(lexer, "the string that starts here has no closing quote");
        if (lexer->spelling->len > PAIL_RIB_MAX_STRING)
            return pail_lexer_stop(lexer, "a string passes the limit of %d bytes", PAIL_RIB_MAX_STRING);
        if (byte == '\\') {
            take_escape(lexer);
            continue;
        }
        if (byte <= '\r' && ends_line(lexer, byte))
            byte = '\n';
        g_string_append_c(lexer->text, (char)byte);
        g_string_append_c(lexer->spelling, (char)byte);
    }
    if (lexer->spelling->len != lexer->text->len && lexer->listener.escaped)
        lexer->listener.escaped(lexer->listener.user, lexer->text->str, lexer->spelling->str);
    return PAIL_TOKEN_STRING;
}

/* ---- Tokens */

static void skip_comment(PailRibInput *input)
{
    for (int byte; (byte = pail_rib_input_peek(input)) >= 0 && byte != '\n' && byte != '\r';)
        input->cursor++;
}

static PailToken end_token(PailLexer *lexer)
{
    const GError *error = lexer->input.error;
    if (error)
        return pail_lexer_stop(lexer, "%s%s",
                               error->domain == G_CONVERT_ERROR ? "" : "cannot read on: ", error->message);
    return PAIL_TOKEN_END;
}

static PailToken token_from(PailLexer *lexer, int byte)
{
    if (!ends_word(byte))
        return g_ascii_isdigit(byte) || byte == '-' || byte == '+' || byte == '.' ? number_token(lexer)
                                                                                  : word_token(lexer);
    lexer->input.cursor++;
    switch (byte) {
    case '"':
        return string_token(lexer);
    case '[':
        return PAIL_TOKEN_OPEN;
    case ']':
        return PAIL_TOKEN_CLOSE;
    case '#':
        skip_comment(&lexer->input);
        return PAIL_TOKEN_NONE;
    default:
        if (byte >= 0x80)
            return pail_lexer_binary(lexer, byte);
        if (ends_line(lexer, byte) || pail_rib_is_blank(byte))
            return PAIL_TOKEN_NONE;
        return pail_lexer_fault(lexer, "byte %d has no meaning in RIB", byte);
    }
}

PailToken pail_lexer_next(PailLexer *lexer)
{
    PailToken token = PAIL_TOKEN_NONE;
    lexer->previous_lines[0] = lexer->token_line;
    lexer->previous_lines[1] = lexer->where.line;
    while (token == PAIL_TOKEN_NONE) {
        if (lexer->stopped)
            return PAIL_TOKEN_END;
        while (*lexer->input.cursor == ' ')
            lexer->input.cursor++;
        lexer->token_line = lexer->where.line;
        int byte = pail_rib_input_peek(&lexer->input);
        token = byte < 0 ? end_token(lexer) : token_from(lexer, byte);
    }
    return token;
}
