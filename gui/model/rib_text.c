#include "model/rib_text.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

/* ---- Writing */

void pail_text_write_matrix(GString *text, const char *indent, const float matrix[16])
{
    for (int row = 0; row < 4; row++) {
        g_string_append_printf(text, "%s%s", indent, row == 0 ? "ConcatTransform [" : "                 ");
        pail_rib_write_floats(text, matrix + 4 * row, 4);
        g_string_append(text, row == 3 ? "]\n" : "\n");
    }
}

void pail_text_write_parameter(GString *text, const PailParameter *parameter)
{
    g_autoptr(GString) words = g_string_new(NULL);
    pail_rib_write_parameter(words, parameter);
    const char *line = strrchr(text->str, '\n');
    bool fits = (line ? strlen(line) : text->len) + words->len <= LINE_WIDTH;
    g_string_append_printf(text, "%s%s", fits ? " " : "\n      ", words->str);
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
