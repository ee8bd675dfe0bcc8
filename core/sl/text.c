/* format(), concat() and match(), for the compiler and the machine alike. */
#include "sl/text.h"

#include "sl/language_limits.h"

#include <math.h>
#include <string.h>

enum { MAX_FIELD = 99 };

typedef struct {
    bool left, zeros, plus;
    int width, precision; /* the precision is -1 if not given */
    char letter;
} Conversion;

static const char *read_count(const char *at, int *count)
{
    for (*count = 0; g_ascii_isdigit(*at); at++)
        *count = MIN(10 * *count + *at - '0', MAX_FIELD);
    return at;
}

static const char *read_conversion(const char *at, Conversion *conversion)
{
    *conversion = (Conversion){.precision = -1};
    for (; *at && strchr("-+ #0", *at); at++) {
        conversion->left |= *at == '-';
        conversion->zeros |= *at == '0';
        conversion->plus |= *at == '+';
    }
    at = read_count(at, &conversion->width);
    if (*at == '.')
        at = read_count(at + 1, &conversion->precision);
    at += *at == 'l';
    conversion->letter = *at;
    return at + (*at != '\0');
}

static void append_number(GString *text, const Conversion *conversion, float number)
{
    char pattern[16], digits[2 * MAX_FIELD + 64];
    bool whole = conversion->letter == 'd' || conversion->letter == 'i';
    int precision = whole ? 0 : conversion->precision < 0 ? 6 : conversion->precision;
    g_snprintf(pattern, sizeof pattern, "%%%s%s%s%.0d.%d%c", conversion->left ? "-" : "",
               conversion->plus ? "+" : "", conversion->zeros ? "0" : "", conversion->width, precision,
               strchr("eEgG", conversion->letter) ? conversion->letter : 'f');
    g_string_append(text,
                    g_ascii_formatd(digits, sizeof digits, pattern, whole ? truncf(number) + 0.0f : number));
}

static void append_argument(GString *text, const Conversion *conversion, const PailCallArgument *argument,
                            const float *operands)
{
    for (int i = 0; i < pail_sl_width(argument->type) && text->len < PAIL_SL_MAX_STRING_BYTES; i++) {
        float value = operands[argument->first + i];
        if (i > 0)
            g_string_append_c(text, ' ');
        if (argument->type.base == PAIL_SL_STRING)
            g_string_append_printf(text, "%*.*s", conversion->left ? -conversion->width : conversion->width,
                                   conversion->precision, pail_sl_string_text(value));
        else
            append_number(text, conversion, value);
    }
}

void pail_sl_format(GString *text, const PailInstruction *instruction, const float *operands)
{
    int used = 1;
    for (const char *at = pail_sl_string_text(operands[0]); *at;) {
        Conversion conversion = {0};
        const char *end = *at == '%' ? read_conversion(at + 1, &conversion) : at + 1;
        if (conversion.letter == '%')
            g_string_append_c(text, '%');
        else if (conversion.letter && strchr("fdieEgGpvncms", conversion.letter) &&
                 used < instruction->argument_count)
            append_argument(text, &conversion, &instruction->arguments[used++], operands);
        else
            g_string_append_len(text, at, end - at);
        at = end;
    }
}

char *pail_sl_make_string(const PailInstruction *instruction, const float *operands)
{
    GString *text = g_string_new(NULL);
    if (instruction->opcode == PAIL_OP_FORMAT) {
        pail_sl_format(text, instruction, operands);
    } else {
        g_string_append(text, pail_sl_string_text(operands[0]));
        g_string_append(text, pail_sl_string_text(operands[1]));
    }
    return g_string_free(g_string_truncate(text, PAIL_SL_MAX_STRING_BYTES), FALSE);
}

int pail_sl_match(const char *pattern, const char *subject)
{
    /* Some patterns take exponential time, and a match cannot be cancelled. */
    g_autofree char *limited = g_strconcat("(*LIMIT_MATCH=50000)", pattern, NULL);
    g_autoptr(GRegex) regex = g_regex_new(limited, G_REGEX_RAW, 0, NULL);
    g_autoptr(GError) error = NULL;
    bool found = regex && g_regex_match_full(regex, subject, -1, 0, 0, NULL, &error);
    return regex && !error ? found : -1;
}
