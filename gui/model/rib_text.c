/* Numbers are written with the fewest digits that read back to the same bits. */
#include "model/rib_text.h"

#include <float.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

/* ---- Writing */

static void write_float(GString *text, float value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (int precision = FLT_DIG; precision <= FLT_DECIMAL_DIG; precision++) {
        g_autofree char *format = g_strdup_printf("%%.%dg", precision);
        if ((float)g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, format, value), NULL) == value)
            break;
    }
    g_string_append(text, digits);
}

void pail_text_write_floats(GString *text, const float *floats, int count)
{
    for (int i = 0; i < count; i++) {
        g_string_append(text, i > 0 ? " " : "");
        write_float(text, floats[i]);
    }
}

void pail_text_write_string(GString *text, const char *string)
{
    g_string_append_c(text, '"');
    for (const char *next = string; *next; next++) {
        if (g_ascii_iscntrl(*next))
            g_string_append_printf(text, "\\%03o", *next);
        else
            g_string_append_printf(text, *next == '"' || *next == '\\' ? "\\%c" : "%c", *next);
    }
    g_string_append_c(text, '"');
}

/* RIB makes no difference between a number and the string of its digits. */
void pail_text_write_handle(GString *text, const char *handle)
{
    size_t digits = strspn(handle, "0123456789");
    if (digits > 0 && digits <= FLT_DIG && !handle[digits] && (handle[0] != '0' || digits == 1))
        g_string_append(text, handle);
    else
        pail_text_write_string(text, handle);
}

void pail_text_write_matrix(GString *text, const char *indent, const float matrix[16])
{
    for (int row = 0; row < 4; row++) {
        g_string_append_printf(text, "%s%s", indent, row == 0 ? "ConcatTransform [" : "                 ");
        pail_text_write_floats(text, matrix + 4 * row, 4);
        g_string_append(text, row == 3 ? "]\n" : "\n");
    }
}

void pail_text_write_parameter(GString *text, const PailParameter *parameter)
{
    int length = parameter->count / pail_type_width(parameter->type);
    g_autoptr(GString) words = g_string_new(NULL);
    g_string_printf(words, "\"%s", pail_type_name(parameter->type));
    if (length > 1)
        g_string_append_printf(words, "[%d]", length);
    g_string_append_printf(words, " %s\" [", parameter->name);
    for (int i = 0; parameter->type == PAIL_TYPE_STRING && i < parameter->count; i++) {
        g_string_append(words, i > 0 ? " " : "");
        pail_text_write_string(words, parameter->strings[i]);
    }
    if (parameter->type != PAIL_TYPE_STRING)
        pail_text_write_floats(words, parameter->floats, parameter->count);
    bool fits = strlen(strrchr(text->str, '\n')) + words->len < LINE_WIDTH;
    g_string_append_printf(text, "%s%s]", fits ? " " : "\n      ", words->str);
}

/* ---- Reading */

PailTokens pail_text_split(const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(PAIL_STRING_PATTERN "|[][]|[^][\"\\s]+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *tokens = g_ptr_array_new_with_free_func(g_free);
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(tokens, g_match_info_fetch(match, 0));
    return (PailTokens){tokens, 0};
}

const char *pail_text_peek(const PailTokens *tokens)
{
    return tokens->next < tokens->list->len ? tokens->list->pdata[tokens->next] : "";
}

bool pail_text_accept(PailTokens *tokens, const char *token)
{
    bool matches = g_str_equal(pail_text_peek(tokens), token);
    tokens->next += matches;
    return matches;
}

const char *pail_text_token_value(const char *token)
{
    if (*token != '"')
        return g_intern_string(token);
    g_autofree char *quoted = g_strndup(token + 1, strlen(token) - 2), *value = g_strcompress(quoted);
    return g_intern_string(value);
}

const char *pail_text_read_value(PailTokens *tokens)
{
    const char *token = pail_text_peek(tokens);
    tokens->next++;
    return pail_text_token_value(token);
}

/* Of floats, or of interned strings. */
static GArray *read_array(PailTokens *tokens, bool of_strings)
{
    GArray *array = g_array_new(FALSE, TRUE, of_strings ? sizeof(char *) : sizeof(float));
    for (pail_text_accept(tokens, "["); *pail_text_peek(tokens) && !pail_text_accept(tokens, "]");
         tokens->next++) {
        if (of_strings)
            g_array_append_vals(array, &(const char *){pail_text_token_value(pail_text_peek(tokens))}, 1);
        else
            g_array_append_vals(array, &(float){(float)g_ascii_strtod(pail_text_peek(tokens), NULL)}, 1);
    }
    return array;
}

void pail_text_read_matrix(PailTokens *tokens, float matrix[16])
{
    g_autoptr(GArray) floats = g_array_set_size(read_array(tokens, false), 16);
    memcpy(matrix, floats->data, sizeof(float[16]));
}

GArray *pail_text_read_parameter(PailTokens *tokens, PailParameter *parameter)
{
    const char *declaration = pail_text_read_value(tokens), *name = strchr(declaration, ' ');
    *parameter = (PailParameter){.name = name ? name + 1 : ""};
    while (parameter->type < PAIL_TYPE_INTEGER &&
           !g_str_has_prefix(declaration, pail_type_name(parameter->type)))
        parameter->type++;
    GArray *values = read_array(tokens, parameter->type == PAIL_TYPE_STRING);
    parameter->count = (int)values->len;
    if (parameter->type == PAIL_TYPE_STRING)
        parameter->strings = (const char *const *)values->data;
    else
        parameter->floats = (const float *)values->data;
    return values;
}

int pail_text_read_numbers(PailTokens *tokens, float floats[16])
{
    int count = 0;
    while (count < 16 && (g_ascii_isdigit(*pail_text_peek(tokens)) || *pail_text_peek(tokens) == '-'))
        floats[count++] = (float)g_ascii_strtod(pail_text_read_value(tokens), NULL);
    return count;
}
