/* The binary tokens of RIB. Codes are in octal, as in the specification, and numbers are big-endian. */
#include "rib/lexer.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    FIXED_POINT = 0200,  /* + 4 * bytes after the point + bytes - 1 */
    SHORT_STRING = 0220, /* + length */
    LONG_STRING = 0240,  /* + bytes of the length - 1 */
    FLOAT = 0244,
    DOUBLE = 0245,
    REQUEST = 0246,
    NO_BREAK_SPACE = 0302, /* its first byte in UTF-8 */
    FLOAT_ARRAY = 0310,    /* + bytes of the length - 1 */
    DEFINE_REQUEST = 0314,
    DEFINE_STRING = 0315, /* + bytes of the code - 1 */
    USE_STRING = 0317,    /* + bytes of the code - 1 */
    PUNCTUATION = 0342,   /* the first byte of curved quotes and long dashes in UTF-8 */
    UTF8_MARK = 0357,
    END_OF_ANSWER = 0377,
    REQUEST_CODES = 1 << 16, /* where they start among the definitions */
};

static bool take_unsigned(PailLexer *lexer, int bytes, uint64_t *value)
{
    *value = 0;
    for (int i = 0; i < bytes; i++) {
        int byte = pail_rib_input_take(&lexer->input);
        if (byte < 0) {
            pail_lexer_fault(lexer, "the input ends inside a binary value");
            return false;
        }
        *value = *value << 8 | byte;
    }
    return true;
}

static PailToken fixed_point(PailLexer *lexer, int bytes, int fraction_bytes)
{
    uint64_t bits;
    if (!take_unsigned(lexer, bytes, &bits))
        return PAIL_TOKEN_FAULT;
    /* Only the four-byte form has a sign: writers put 255 in one byte, and -1 in four. */
    lexer->number = ldexp((int32_t)(uint32_t)bits, -8 * fraction_bytes);
    return PAIL_TOKEN_NUMBER;
}

static PailToken floating_point(PailLexer *lexer, int bytes)
{
    union {
        uint64_t bits;
        double value;
    } wide;
    if (!take_unsigned(lexer, bytes, &wide.bits))
        return PAIL_TOKEN_FAULT;
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)wide.bits};
    double value = bytes == sizeof(float) ? narrow.value : wide.value;
    if (!isfinite(value))
        return pail_lexer_fault(lexer, "a binary value is not a finite number");
    lexer->number = CLAMP(value, -FLT_MAX, FLT_MAX);
    return PAIL_TOKEN_NUMBER;
}

/* Memory grows with the data that comes, not with the length that the file claims. */
static PailToken float_array(PailLexer *lexer, int length_bytes)
{
    uint64_t count;
    if (!take_unsigned(lexer, length_bytes, &count))
        return PAIL_TOKEN_FAULT;
    if (count > PAIL_RIB_MAX_NUMBERS)
        return pail_lexer_stop(lexer, "an array passes the limit of %d numbers", PAIL_RIB_MAX_NUMBERS);
    PailToken token = PAIL_TOKEN_FLOATS;
    for (uint64_t i = 0; i < count; i++) {
        if (floating_point(lexer, sizeof(float)) != PAIL_TOKEN_NUMBER)
            token = PAIL_TOKEN_FAULT;
        if (lexer->input.ended || !pail_lexer_reserve(lexer, 1))
            return PAIL_TOKEN_FAULT;
        lexer->numbers[lexer->number_count++] = (float)lexer->number;
    }
    return token;
}

static PailToken string(PailLexer *lexer, int code)
{
    uint64_t length = code - SHORT_STRING;
    if (code >= LONG_STRING && !take_unsigned(lexer, code - LONG_STRING + 1, &length))
        return PAIL_TOKEN_FAULT;
    if (length > PAIL_RIB_MAX_STRING)
        return pail_lexer_stop(lexer, "a string passes the limit of %d bytes", PAIL_RIB_MAX_STRING);
    g_string_truncate(lexer->text, 0);
    for (uint64_t i = 0, byte; i < length; i++) {
        if (!take_unsigned(lexer, 1, &byte))
            return PAIL_TOKEN_FAULT;
        g_string_append_c(lexer->text, (char)byte);
    }
    return PAIL_TOKEN_STRING;
}

static PailToken define(PailLexer *lexer, int code_bytes, int first_code)
{
    uint64_t code;
    if (!take_unsigned(lexer, code_bytes, &code))
        return PAIL_TOKEN_FAULT;
    /* Looking first keeps a run of definitions from recursing. */
    int next;
    while ((next = pail_rib_input_peek(&lexer->input)) == ' ')
        lexer->input.cursor++;
    bool string_follows = next == '"' || (next >= SHORT_STRING && next < FLOAT);
    if (!string_follows || pail_lexer_next(lexer) != PAIL_TOKEN_STRING)
        return pail_lexer_fault(lexer, "a binary definition has no string");
    if (!lexer->definitions)
        lexer->definitions = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_hash_table_insert(lexer->definitions, GINT_TO_POINTER(first_code + code), g_strdup(lexer->text->str));
    return PAIL_TOKEN_NONE;
}

static PailToken use_definition(PailLexer *lexer, int code_bytes, int first_code)
{
    uint64_t code;
    if (!take_unsigned(lexer, code_bytes, &code))
        return PAIL_TOKEN_FAULT;
    const char *text = lexer->definitions
                           ? g_hash_table_lookup(lexer->definitions, GINT_TO_POINTER(first_code + code))
                           : NULL;
    if (!text)
        return pail_lexer_fault(lexer, "binary code %d is used before it is defined", (int)code);
    g_string_assign(lexer->text, text);
    return first_code == REQUEST_CODES ? PAIL_TOKEN_REQUEST : PAIL_TOKEN_STRING;
}

/* Editors start a file with a byte-order mark, and text from a web page has no-break spaces. Their bytes are
 * no binary codes. */
static PailToken other_code(PailLexer *lexer, int code)
{
    PailRibInput *input = &lexer->input;
    if (code == END_OF_ANSWER && lexer->listener.reads_answers)
        return PAIL_TOKEN_END;
    if (code == UTF8_MARK && pail_rib_input_take(input) == 0273 && pail_rib_input_take(input) == 0277)
        return PAIL_TOKEN_NONE;
    if (code == NO_BREAK_SPACE && pail_rib_input_peek(input) == 0240) {
        input->cursor++;
        return PAIL_TOKEN_NONE;
    }
    if (code == END_OF_ANSWER)
        return PAIL_TOKEN_NONE;
    if (code == PUNCTUATION)
        return pail_lexer_fault(lexer, "a typographic quote, dash or space stands here; type a plain one");
    return pail_lexer_fault(lexer, "byte %d has no meaning in RIB outside a string or a comment", code);
}

PailToken pail_lexer_binary(PailLexer *lexer, int code)
{
    if (code < SHORT_STRING)
        return fixed_point(lexer, (code - FIXED_POINT) % 4 + 1, (code - FIXED_POINT) / 4);
    if (code < FLOAT)
        return string(lexer, code);
    if (code <= DOUBLE)
        return floating_point(lexer, code == FLOAT ? sizeof(float) : sizeof(double));
    if (code == REQUEST)
        return use_definition(lexer, 1, REQUEST_CODES);
    if (code < FLOAT_ARRAY || code > USE_STRING + 1)
        return other_code(lexer, code);
    if (code < DEFINE_REQUEST)
        return float_array(lexer, code - FLOAT_ARRAY + 1);
    if (code == DEFINE_REQUEST)
        return define(lexer, 1, REQUEST_CODES);
    if (code < USE_STRING)
        return define(lexer, code - DEFINE_STRING + 1, 0);
    return use_definition(lexer, code - USE_STRING + 1, 0);
}
