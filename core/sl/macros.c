/* Defines and expands macros. An expansion is pushed back on the input and read again, followed by a
 * mark that says where its macro may be used once more. */
#include "sl/macros.h"

#include "base/const.h"
#include "base/strings.h"
#include "sl/language_limits.h"

typedef struct {
    GPtrArray *parameters; /* NULL for a macro without brackets */
    bool variadic;
    bool expanding;
    GArray *body;
} Macro;

struct PailMacros {
    GHashTable *by_name;
    PailDiagnostics *diagnostics;
    size_t work; /* tokens moved so far */
    int depth;
};

static void macro_free(void *data)
{
    Macro *macro = data;
    g_clear_pointer(&macro->parameters, g_ptr_array_unref);
    g_array_unref(macro->body);
    g_free(macro);
}

PailMacros *pail_macros_new(PailDiagnostics *diagnostics)
{
    PailMacros *macros = g_new0(PailMacros, 1);
    macros->by_name = g_hash_table_new_full(NULL, NULL, NULL, macro_free);
    macros->diagnostics = diagnostics;
    return macros;
}

void pail_macros_free(PailMacros *macros)
{
    g_hash_table_unref(macros->by_name);
    g_free(macros);
}

bool pail_macros_has(const PailMacros *macros, const char *name)
{
    return g_hash_table_contains(macros->by_name, name);
}

void pail_macros_remove(PailMacros *macros, const char *name)
{
    g_hash_table_remove(macros->by_name, name);
}

/* The index of the token after the closing bracket, or 0 if the list is malformed. */
static int read_parameters(Macro *macro, const PailSlToken *tokens, int count)
{
    macro->parameters = g_ptr_array_new();
    if (count > 2 && pail_sl_token_is(&tokens[2], ")"))
        return 3;
    for (int i = 2; i + 1 < count && macro->parameters->len < PAIL_SL_MAX_NESTING; i += 2) {
        macro->variadic = pail_sl_token_is(&tokens[i], "...");
        if (tokens[i].kind != PAIL_SL_TOKEN_NAME && !macro->variadic)
            return 0;
        const char *name = macro->variadic ? pail_intern("__VA_ARGS__") : tokens[i].text;
        g_ptr_array_add(macro->parameters, pail_unconst(name));
        if (pail_sl_token_is(&tokens[i + 1], ")"))
            return i + 2;
        if (macro->variadic || !pail_sl_token_is(&tokens[i + 1], ","))
            return 0;
    }
    return 0;
}

bool pail_macros_define(PailMacros *macros, const PailSlToken *tokens, int count)
{
    Macro *macro = g_new0(Macro, 1);
    macro->body = pail_sl_tokens_new();
    g_hash_table_replace(macros->by_name, pail_unconst(tokens[0].text), macro);
    bool bracket = count > 1 && pail_sl_token_is(&tokens[1], "(") && !tokens[1].follows_space;
    int start = bracket ? read_parameters(macro, tokens, count) : 1;
    if (start == 0) {
        pail_error(macros->diagnostics, tokens[0].where, "the parameter list of macro %s is malformed",
                   tokens[0].text);
        return false;
    }
    g_array_append_vals(macro->body, tokens + start, count - start);
    return true;
}

static PailSlToken *token_at(const GArray *tokens, guint index)
{
    return &g_array_index(tokens, PailSlToken, index);
}

static bool count_tokens(PailMacros *macros, size_t tokens, PailLocation where)
{
    macros->work += tokens;
    if (macros->work > PAIL_SL_MAX_TOKENS)
        pail_error(macros->diagnostics, where, "macro expansion passes the limit of %d tokens",
                   PAIL_SL_MAX_TOKENS);
    return macros->work <= PAIL_SL_MAX_TOKENS;
}

/* The input is a stack, whose last token is the next to read. */
static void push_input(GArray *input, const GArray *tokens)
{
    for (guint i = tokens->len; i > 0; i--)
        g_array_append_vals(input, token_at(tokens, i - 1), 1);
}

static const PailSlToken *peek_input(PailMacros *macros, GArray *input)
{
    for (; input->len > 0; g_array_set_size(input, input->len - 1)) {
        const PailSlToken *token = token_at(input, input->len - 1);
        if (token->kind != PAIL_SL_TOKEN_MACRO_END)
            return token;
        Macro *ended = g_hash_table_lookup(macros->by_name, token->text);
        ended->expanding = false;
    }
    return NULL;
}

static bool pop_input(PailMacros *macros, GArray *input, PailSlToken *token)
{
    const PailSlToken *next = peek_input(macros, input);
    if (!next)
        return false;
    *token = *next;
    g_array_set_size(input, input->len - 1);
    return true;
}

static bool check_argument_count(PailMacros *macros, const Macro *macro, const PailSlToken *name,
                                 GPtrArray *arguments)
{
    guint wanted = macro->parameters->len;
    if (macro->variadic && arguments->len + 1 == wanted)
        g_ptr_array_add(arguments, pail_sl_tokens_new());
    if (arguments->len == wanted || (wanted == 0 && ((GArray *)arguments->pdata[0])->len == 0))
        return true;
    pail_error(macros->diagnostics, name->where, "macro %s takes %u arguments, not %u", name->text, wanted,
               arguments->len);
    return false;
}

static bool read_arguments(PailMacros *macros, const Macro *macro, const PailSlToken *name, GArray *input,
                           GPtrArray *arguments)
{
    PailSlToken token;
    pop_input(macros, input, &token);
    g_ptr_array_add(arguments, pail_sl_tokens_new());
    for (int open = 1; pop_input(macros, input, &token);) {
        if (!count_tokens(macros, 1, name->where))
            return false;
        open += pail_sl_token_is(&token, "(") - pail_sl_token_is(&token, ")");
        if (open == 0)
            return check_argument_count(macros, macro, name, arguments);
        bool separates = open == 1 && pail_sl_token_is(&token, ",");
        bool takes_the_rest = arguments->len == macro->parameters->len;
        if (separates && takes_the_rest && !macro->variadic)
            pail_warning(macros->diagnostics, name->where,
                         "macro %s takes %u arguments; the rest join the last", name->text, arguments->len);
        if (separates && !takes_the_rest)
            g_ptr_array_add(arguments, pail_sl_tokens_new());
        else
            g_array_append_val((GArray *)arguments->pdata[arguments->len - 1], token);
    }
    pail_error(macros->diagnostics, name->where, "the call of macro %s has no closing bracket", name->text);
    return false;
}

static PailSlToken stringify(const GArray *tokens, PailLocation where)
{
    g_autoptr(GString) text = g_string_new("\"");
    for (guint i = 0; i < tokens->len && text->len <= PAIL_SL_MAX_STRING_BYTES; i++) {
        if (i > 0 && token_at(tokens, i)->follows_space)
            g_string_append_c(text, ' ');
        for (const char *c = token_at(tokens, i)->text; *c; c++) {
            if (*c == '"' || *c == '\\')
                g_string_append_c(text, '\\');
            g_string_append_c(text, *c);
        }
    }
    g_string_append_c(text, '"');
    return (PailSlToken){.kind = PAIL_SL_TOKEN_STRING, .text = pail_intern(text->str), .where = where};
}

/* Joins the token at `index` to the one before it, if the two spell one token. */
static void paste(GArray *tokens, guint index)
{
    PailSlToken *left = token_at(tokens, index - 1);
    g_autofree char *text = g_strconcat(left->text, token_at(tokens, index)->text, NULL);
    if (strlen(text) > PAIL_SL_MAX_STRING_BYTES)
        return;
    g_autoptr(GArray) joined = pail_sl_tokenize(left->where.file, text, strlen(text));
    if (joined->len != 2)
        return;
    left->kind = token_at(joined, 0)->kind;
    left->text = token_at(joined, 0)->text;
    left->never_expands = false;
    g_array_remove_index(tokens, index);
}

static const GArray *argument_for(const Macro *macro, const GPtrArray *arguments, guint body_index)
{
    guint index = 0;
    if (!macro->parameters || body_index >= macro->body->len ||
        !g_ptr_array_find(macro->parameters, token_at(macro->body, body_index)->text, &index))
        return NULL;
    return arguments->pdata[index];
}

static bool body_has(const Macro *macro, guint index, const char *text)
{
    return index < macro->body->len && pail_sl_token_is(token_at(macro->body, index), text);
}

static bool substitute(PailMacros *macros, const Macro *macro, const GPtrArray *arguments, PailLocation where,
                       GArray *output)
{
    guint operand_start = 0; /* of the left side of a ## */
    for (guint i = 0; i < macro->body->len; i++) {
        bool pastes = body_has(macro, i, "##") && i + 1 < macro->body->len;
        i += pastes;
        guint start = output->len;
        const GArray *argument = argument_for(macro, arguments, i);
        PailSlToken token = *token_at(macro->body, i);
        token.where = where;
        if (body_has(macro, i, "#") && argument_for(macro, arguments, i + 1))
            token = stringify(argument_for(macro, arguments, ++i), where);
        if (!argument)
            g_array_append_val(output, token);
        else if (pastes || body_has(macro, i + 1, "##"))
            g_array_append_vals(output, argument->data, argument->len);
        else if (!pail_macros_expand(macros, argument, output))
            return false;
        if (argument && output->len > start)
            token_at(output, start)->follows_space = token.follows_space;
        size_t spelling = output->len > start ? strlen(token_at(output, start)->text) / 8 : 0;
        if (!count_tokens(macros, output->len - start + 1 + spelling, where))
            return false;
        if (!pastes)
            operand_start = start;
        else if (start > operand_start && output->len > start)
            paste(output, start);
    }
    return true;
}

static bool push_expansion(PailMacros *macros, Macro *macro, const PailSlToken *name, GArray *input)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) expansion = pail_sl_tokens_new();
    if (macro->parameters && !read_arguments(macros, macro, name, input, arguments))
        return false;
    if (!substitute(macros, macro, arguments, name->where, expansion))
        return false;
    if (expansion->len > 0)
        token_at(expansion, 0)->follows_space = name->follows_space;
    PailSlToken end = {.kind = PAIL_SL_TOKEN_MACRO_END, .text = name->text};
    g_array_append_val(input, end);
    push_input(input, expansion);
    macro->expanding = true;
    return true;
}

static void replace_position_name(PailSlToken *token)
{
    g_autofree char *text = NULL;
    if (pail_sl_token_is(token, "__LINE__")) {
        text = g_strdup_printf("%d", token->where.line);
        token->kind = PAIL_SL_TOKEN_NUMBER;
    } else if (pail_sl_token_is(token, "__FILE__")) {
        g_autofree char *escaped = g_strescape(token->where.file, NULL);
        text = g_strdup_printf("\"%s\"", escaped);
        token->kind = PAIL_SL_TOKEN_STRING;
    }
    if (text)
        token->text = pail_intern(text);
}

/* The macro that `token` calls here, or NULL. */
static Macro *called_macro(PailMacros *macros, PailSlToken *token, GArray *input)
{
    if (token->kind != PAIL_SL_TOKEN_NAME || token->never_expands)
        return NULL;
    Macro *macro = g_hash_table_lookup(macros->by_name, token->text);
    token->never_expands = macro && macro->expanding;
    if (!macro || macro->expanding)
        return NULL;
    if (!macro->parameters)
        return macro;
    const PailSlToken *next = peek_input(macros, input);
    return next && pail_sl_token_is(next, "(") ? macro : NULL;
}

bool pail_macros_expand(PailMacros *macros, const GArray *tokens, GArray *output)
{
    if (tokens->len > 0 && macros->depth >= PAIL_SL_MAX_NESTING) {
        pail_error(macros->diagnostics, token_at(tokens, 0)->where,
                   "macro calls nest deeper than the limit of %d", PAIL_SL_MAX_NESTING);
        return false;
    }
    g_autoptr(GArray) input = pail_sl_tokens_new();
    push_input(input, tokens);
    macros->depth++;
    bool ok = true;
    for (PailSlToken token; ok && pop_input(macros, input, &token);) {
        Macro *macro = called_macro(macros, &token, input);
        if (macro) {
            ok = push_expansion(macros, macro, &token, input);
        } else {
            replace_position_name(&token);
            g_array_append_val(output, token);
        }
    }
    macros->depth--;
    return ok;
}
