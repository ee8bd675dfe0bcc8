/* The Declare request and inline declarations. */
#include "base/strings.h"
#include "ri/parameters.h"

#include <string.h>

void pail_declare_standard(PailNames *names, PailStore *store)
{
    for (const char *const *text = pail_standard_declarations; *text; text++) {
        PailValue declaration = {0};
        pail_declaration_parse(*text, &declaration, pail_intern);
        pail_names_define(names, PAIL_NAMES_DECLARATION, declaration.name,
                          pail_store_keep(store, declaration));
    }
}

static bool not_a_declaration(const PailCall *call, const char *text)
{
    return pail_call_error(call, "\"%s\" is no declaration: expected a class, a type and a length up to [%d]",
                           text, PAIL_MAX_ARRAY_LENGTH);
}

static const PailValue *inline_declaration(const PailCall *call, const char *token)
{
    if (!call->dictionary->inline_declarations)
        call->dictionary->inline_declarations =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    PailValue *known = g_hash_table_lookup(call->dictionary->inline_declarations, token);
    if (known)
        return known;
    PailValue declaration = {0};
    if (!pail_declaration_parse(token, &declaration, pail_intern))
        return NULL;
    known = g_memdup2(&declaration, sizeof declaration);
    g_hash_table_insert(call->dictionary->inline_declarations, g_strdup(token), known);
    return known;
}

bool pail_declaration_find(const PailCall *call, const char *token, PailListEntry *entry)
{
    g_autofree char *trimmed = NULL;
    if (token[0] && (g_ascii_isspace(token[0]) || g_ascii_isspace(token[strlen(token) - 1])))
        token = trimmed = g_strstrip(g_strdup(token));
    bool is_inline = strpbrk(token, " \t\n[") != NULL;
    const PailValue *declaration =
        is_inline ? inline_declaration(call, token)
                  : pail_names_find(&call->dictionary->names, PAIL_NAMES_DECLARATION, token);
    if (is_inline && !declaration)
        return not_a_declaration(call, token);
    *entry = (PailListEntry){declaration ? *declaration : (PailValue){.name = pail_intern(token)},
                             .declared = declaration != NULL};
    return true;
}

static void declare(const PailCall *call)
{
    PailValue declaration = {.name = pail_intern(call->strings[0])};
    if (!pail_declaration_parse(call->strings[1], &declaration, pail_intern)) {
        not_a_declaration(call, call->strings[1]);
        return;
    }
    /* Exporters declare again before every use. */
    const PailValue *old =
        pail_names_find(&call->dictionary->names, PAIL_NAMES_DECLARATION, declaration.name);
    if (!old || old->storage != declaration.storage || old->type != declaration.type ||
        old->array_length != declaration.array_length)
        pail_names_define(&call->dictionary->names, PAIL_NAMES_DECLARATION, declaration.name,
                          pail_store_keep(call->dictionary->store, declaration));
}

const PailRule pail_declaration_rules[] = {
    {"Declare", "ss", PAIL_RULE_ALWAYS | PAIL_RULE_MOVES, .act = declare},
    {0},
};
