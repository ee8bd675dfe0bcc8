/* The parser's tools: tokens, errors, scopes and new nodes. */
#include "sl/parser.h"

#include "base/const.h"
#include "base/strings.h"
#include "sl/language_limits.h"

typedef struct {
    GHashTable *table;
    const char *name;
    void *meaning;
} Shadowed;

void pail_sl_parser_init(PailSlParser *parser, const PailSlLibrary *library, PailArena *arena,
                         PailDiagnostics *diagnostics)
{
    *parser = (PailSlParser){.arena = arena,
                             .diagnostics = diagnostics,
                             .library = library,
                             .variables = g_hash_table_new(NULL, NULL),
                             .functions = g_hash_table_new(NULL, NULL),
                             .shadowed = g_array_new(FALSE, FALSE, sizeof(Shadowed)),
                             .variable_count = library->variable_count};
}

void pail_sl_parser_clear(PailSlParser *parser)
{
    g_hash_table_unref(parser->variables);
    g_hash_table_unref(parser->functions);
    g_array_unref(parser->shadowed);
}

void pail_sl_fail(PailSlParser *parser, PailLocation where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    pail_error(parser->diagnostics, where, "%s", message);
    g_free(message);
    longjmp(parser->on_error, 1);
}

void pail_sl_fail_expecting(PailSlParser *parser, const char *wanted)
{
    const PailSlToken *found = parser->next;
    if (found->kind == PAIL_SL_TOKEN_END)
        pail_sl_fail(parser, found->where, "expected %s, but the file ends", wanted);
    if (found->kind == PAIL_SL_TOKEN_STRAY && found->text[0] == '"')
        pail_sl_fail(parser, found->where, "this string has no closing quote");
    /* In UTF-8 these all start with one byte. */
    if (found->text[0] == '\xe2')
        pail_sl_fail(parser, found->where,
                     "a typographic quote, dash or space stands here; type a plain one");
    if (!g_ascii_isprint(found->text[0]))
        pail_sl_fail(parser, found->where, "expected %s, but found the byte 0x%02x, which is not ASCII text",
                     wanted, (unsigned char)found->text[0]);
    pail_sl_fail(parser, found->where, "expected %s before '%.60s'", wanted, found->text);
}

bool pail_sl_accept(PailSlParser *parser, const char *text)
{
    bool found = pail_sl_token_is(parser->next, text);
    parser->next += found;
    return found;
}

void pail_sl_expect(PailSlParser *parser, const char *text)
{
    if (pail_sl_accept(parser, text))
        return;
    char quoted[16];
    g_snprintf(quoted, sizeof quoted, "'%s'", text);
    pail_sl_fail_expecting(parser, quoted);
}

const char *pail_sl_expect_name(PailSlParser *parser)
{
    if (parser->next->kind != PAIL_SL_TOKEN_NAME)
        pail_sl_fail_expecting(parser, "a name");
    return parser->next++->text;
}

void pail_sl_descend(PailSlParser *parser)
{
    if (++parser->nesting > PAIL_SL_MAX_NESTING)
        pail_sl_fail(parser, parser->next->where, "the nesting is deeper than the limit of %d",
                     PAIL_SL_MAX_NESTING);
}

void pail_sl_ascend(PailSlParser *parser)
{
    parser->nesting--;
}

void pail_sl_list_add(PailSlParser *parser, PailSlList *list, void *item)
{
    if (list->count == list->capacity) {
        list->capacity = MAX(4, 2 * list->capacity);
        void **items = pail_arena_array(parser->arena, void *, list->capacity);
        for (int i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = item;
}

/* ---- Scopes */

guint pail_sl_open_scope(const PailSlParser *parser)
{
    return parser->shadowed->len;
}

void pail_sl_close_scope(PailSlParser *parser, guint scope)
{
    for (guint i = parser->shadowed->len; i > scope; i--) {
        const Shadowed *shadowed = &g_array_index(parser->shadowed, Shadowed, i - 1);
        g_hash_table_insert(shadowed->table, pail_unconst(shadowed->name), shadowed->meaning);
    }
    g_array_set_size(parser->shadowed, scope);
}

static void declare(PailSlParser *parser, GHashTable *table, const char *name, void *meaning)
{
    Shadowed shadowed = {table, name, g_hash_table_lookup(table, name)};
    g_array_append_val(parser->shadowed, shadowed);
    g_hash_table_insert(table, pail_unconst(name), meaning);
}

PailSlVariable *pail_sl_new_variable(PailSlParser *parser, const char *name, PailSlType type)
{
    PailSlVariable variable = {.name = name, .type = type, .number = parser->variable_count++};
    return pail_arena_copy(parser->arena, &variable, sizeof variable);
}

void pail_sl_declare_variable(PailSlParser *parser, PailSlVariable *variable)
{
    declare(parser, parser->variables, variable->name, variable);
}

void pail_sl_declare_function(PailSlParser *parser, PailSlFunction *function)
{
    function->earlier = pail_sl_find_function(parser, function->name);
    function->overload_count = function->earlier ? function->earlier->overload_count + 1 : 1;
    if (function->overload_count > PAIL_SL_MAX_OVERLOADS)
        pail_sl_fail(parser, parser->next[-1].where, "more than the limit of %d functions are called %s",
                     PAIL_SL_MAX_OVERLOADS, function->name);
    declare(parser, parser->functions, function->name, function);
}

PailSlVariable *pail_sl_find_variable(const PailSlParser *parser, const char *name)
{
    PailSlVariable *variable = g_hash_table_lookup(parser->variables, name);
    return variable ? variable : g_hash_table_lookup(parser->library->variables, name);
}

const PailSlFunction *pail_sl_find_function(const PailSlParser *parser, const char *name)
{
    const PailSlFunction *function = g_hash_table_lookup(parser->functions, name);
    return function ? function : g_hash_table_lookup(parser->library->functions, name);
}

/* ---- Nodes */

PailSlNode *pail_sl_node(PailSlParser *parser, PailSlNodeKind kind, PailSlBase base, PailSlNode **children,
                         int count)
{
    PailSlNode *node = pail_arena_alloc(parser->arena, sizeof *node);
    *node = (PailSlNode){
        .kind = kind,
        .type = {base, 0},
        .where = parser->next[-1].where,
        .children = pail_arena_array(parser->arena, PailSlNode *, count),
        .child_count = count,
        .guarded = kind == PAIL_NODE_CALL || kind == PAIL_NODE_ASSIGN || kind == PAIL_NODE_ELEMENT,
    };
    for (int i = 0; i < count; i++) {
        node->children[i] = children[i];
        node->depth = MAX(node->depth, children[i]->depth + 1);
        node->guarded |= children[i]->guarded;
    }
    if (node->depth > PAIL_SL_MAX_DEPTH)
        pail_sl_fail(parser, node->where, "expressions and calls nest deeper than the limit of %d",
                     PAIL_SL_MAX_DEPTH);
    return node;
}

PailSlNode *pail_sl_number(PailSlParser *parser, float number)
{
    PailSlNode *node = pail_sl_node(parser, PAIL_NODE_NUMBER, PAIL_SL_FLOAT, NULL, 0);
    node->number = number;
    return node;
}

PailSlNode *pail_sl_string(PailSlParser *parser, const char *text)
{
    PailSlNode *node = pail_sl_node(parser, PAIL_NODE_STRING, PAIL_SL_STRING, NULL, 0);
    node->text = pail_intern(text);
    if (parser->shader)
        g_hash_table_add(parser->shader->strings, pail_unconst(node->text));
    return node;
}

PailSlNode *pail_sl_variable_node(PailSlParser *parser, PailSlVariable *variable)
{
    PailSlNode *node = pail_sl_node(parser, PAIL_NODE_VARIABLE, PAIL_SL_VOID, NULL, 0);
    node->type = variable->type;
    node->variable = variable;
    return node;
}
