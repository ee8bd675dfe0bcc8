/* The grammar of expressions. */
#include "base/vector.h"
#include "sl/language_limits.h"
#include "sl/parser.h"

enum { DOT_PRECEDENCE = 8 };

static PailSlNode *parse_unary(PailSlParser *parser);
static PailSlNode *parse_binary(PailSlParser *parser, int precedence);

int pail_sl_type_keyword(const PailSlParser *parser, const PailSlToken *token)
{
    int count = parser->shader ? PAIL_SL_BOOLEAN : PAIL_SL_BASE_COUNT;
    for (int base = 0; base < count; base++)
        if (pail_sl_base_name(base) && pail_sl_token_is(token, pail_sl_base_name(base)))
            return base;
    return -1;
}

static PailSlNode *parse_number(PailSlParser *parser)
{
    const PailSlToken *token = parser->next++;
    char *end = NULL;
    double number = g_ascii_strtod(token->text, &end);
    if (*end && g_ascii_strcasecmp(end, "f") != 0)
        pail_sl_fail(parser, token->where, "%.60s is not a number", token->text);
    return pail_sl_number(parser, (float)MIN(number, G_MAXFLOAT));
}

/* An unknown escape keeps its backslash, as patterns and Windows paths need. */
static void append_unescaped(GString *text, const char *from, const char *end)
{
    static const char letters[] = "ntrbf\\\"'", meanings[] = "\n\t\r\b\f\\\"'";
    while (from < end) {
        char c = *from++;
        if (c == '\\' && strchr(letters, *from)) {
            c = meanings[strchr(letters, *from++) - letters];
        } else if (c == '\\' && *from >= '0' && *from <= '7') {
            int code = 0;
            for (int digits = 0; digits < 3 && *from >= '0' && *from <= '7'; digits++)
                code = 8 * code + *from++ - '0';
            c = (char)code;
        }
        g_string_append_c(text, c);
    }
}

static PailSlNode *parse_string(PailSlParser *parser)
{
    GString *text = g_string_new(NULL);
    for (; parser->next->kind == PAIL_SL_TOKEN_STRING && text->len <= PAIL_SL_MAX_STRING_BYTES;
         parser->next++)
        append_unescaped(text, parser->next->text + 1, strrchr(parser->next->text, '"'));
    PailSlNode *node = text->len <= PAIL_SL_MAX_STRING_BYTES ? pail_sl_string(parser, text->str) : NULL;
    g_string_free(text, TRUE);
    if (!node)
        pail_sl_fail(parser, parser->next[-1].where, "a string is longer than the limit of %d bytes",
                     PAIL_SL_MAX_STRING_BYTES);
    return node;
}

static PailSlList parse_rest_of_list(PailSlParser *parser, PailSlList list)
{
    while (!pail_sl_accept(parser, ")")) {
        if (list.count > 0 && !pail_sl_accept(parser, ","))
            pail_sl_fail_expecting(parser, "',' or ')'");
        if (list.count >= PAIL_SL_MAX_ARRAY_LENGTH)
            pail_sl_fail(parser, parser->next->where, "more than the limit of %d arguments",
                         PAIL_SL_MAX_ARRAY_LENGTH);
        pail_sl_list_add(parser, &list, pail_sl_parse_expression(parser));
    }
    return list;
}

PailSlList pail_sl_parse_arguments(PailSlParser *parser)
{
    pail_sl_expect(parser, "(");
    return parse_rest_of_list(parser, (PailSlList){0});
}

static PailSlNode *parse_bracketed(PailSlParser *parser)
{
    PailSlList list = pail_sl_parse_arguments(parser);
    PailSlNode **items = (PailSlNode **)list.items;
    if (list.count == 1)
        return items[0];
    if (list.count != 3 && list.count != 16)
        pail_sl_fail(parser, parser->next[-1].where, "a triple has 3 components and a matrix 16, not %d",
                     list.count);
    for (int i = 0; i < list.count; i++)
        items[i] = pail_sl_convert_to(parser, items[i], PAIL_SL_FLOAT);
    PailSlBase base = list.count == 3 ? PAIL_SL_POINT : PAIL_SL_MATRIX;
    PailSlNode *tuple = pail_sl_node(parser, PAIL_NODE_TUPLE, base, items, list.count);
    tuple->flexible = list.count == 3;
    return tuple;
}

static PailSlNode *parse_index(PailSlParser *parser)
{
    PailSlNode *index = pail_sl_convert_to(parser, pail_sl_parse_expression(parser), PAIL_SL_FLOAT);
    pail_sl_expect(parser, "]");
    return index;
}

static PailSlNode *parse_call(PailSlParser *parser, const PailSlToken *name)
{
    const PailSlFunction *function = pail_sl_find_function(parser, name->text);
    if (!function && parser->function && parser->function->name == name->text)
        pail_sl_fail(parser, name->where, "%s calls itself, which the language does not allow", name->text);
    if (!function && !pail_sl_token_is(name, "arraylength"))
        pail_sl_fail(parser, name->where, "there is no function called %s", name->text);
    PailSlList arguments = {0};
    pail_sl_expect(parser, "(");
    if (function && !function->body && pail_operations[function->opcode].flags & PAIL_OP_CHANNEL) {
        pail_sl_list_add(parser, &arguments, pail_sl_parse_expression(parser));
        bool has_channel = pail_sl_accept(parser, "[");
        pail_sl_list_add(parser, &arguments, has_channel ? parse_index(parser) : pail_sl_number(parser, 0));
    }
    arguments = parse_rest_of_list(parser, arguments);
    PailSlNode *call = pail_sl_call(parser, name->text, (PailSlNode **)arguments.items, arguments.count);
    call->where = name->where;
    return call;
}

static PailSlNode *parse_name(PailSlParser *parser)
{
    const PailSlToken *name = parser->next++;
    if (pail_sl_token_is(parser->next, "("))
        return parse_call(parser, name);
    PailSlVariable *variable = pail_sl_find_variable(parser, name->text);
    if (variable)
        return pail_sl_variable_node(parser, variable);
    if (pail_sl_token_is(name, "PI"))
        return pail_sl_number(parser, PAIL_PI);
    if (pail_sl_token_is(name, "ncomps"))
        return pail_sl_number(parser, 3);
    pail_sl_fail(parser, name->where, "%s is not declared", name->text);
}

static PailSlNode *parse_primary(PailSlParser *parser)
{
    switch (parser->next->kind) {
    case PAIL_SL_TOKEN_NUMBER:
        return parse_number(parser);
    case PAIL_SL_TOKEN_STRING:
        return parse_string(parser);
    case PAIL_SL_TOKEN_NAME:
        return parse_name(parser);
    default:
        if (!pail_sl_token_is(parser->next, "("))
            pail_sl_fail_expecting(parser, "an expression");
        return parse_bracketed(parser);
    }
}

/* Brackets after a string are a texture's channel, which parse_call() reads. */
static PailSlNode *parse_indexed(PailSlParser *parser)
{
    PailSlNode *node = parse_primary(parser);
    while ((node->type.length != 0 || pail_sl_width(node->type) > 1) && pail_sl_accept(parser, "[")) {
        pail_sl_resolve_type(parser, node, node->type.base);
        PailSlBase base = node->type.length != 0 ? node->type.base : PAIL_SL_FLOAT;
        PailSlNode *index = parse_index(parser);
        node = pail_sl_node(parser, PAIL_NODE_ELEMENT, base, PAIL_NODES(node, index));
    }
    return node;
}

/* The name of a space is a string, or a string variable that is not the start of the operand. */
static PailSlNode *parse_space(PailSlParser *parser, PailSlBase base)
{
    if (pail_sl_base_width(base) == 1)
        return NULL;
    if (parser->next->kind == PAIL_SL_TOKEN_STRING)
        return parse_string(parser);
    PailSlVariable *variable = pail_sl_find_variable(parser, parser->next->text);
    if (!variable || variable->type.base != PAIL_SL_STRING || variable->type.length != 0 ||
        pail_sl_find_function(parser, variable->name))
        return NULL;
    parser->next++;
    return pail_sl_variable_node(parser, variable);
}

static PailSlNode *parse_cast(PailSlParser *parser, PailSlBase base)
{
    static const char *const from_space[] = {[PAIL_SL_POINT] = "__point_in",
                                             [PAIL_SL_VECTOR] = "__vector_in",
                                             [PAIL_SL_NORMAL] = "__normal_in",
                                             [PAIL_SL_COLOR] = "__color_in",
                                             [PAIL_SL_MATRIX] = "__matrix_in"};
    parser->next++;
    PailSlNode *space = parse_space(parser, base);
    PailSlNode *value = base == PAIL_SL_FLOAT ? parse_binary(parser, DOT_PRECEDENCE) : parse_unary(parser);
    value = pail_sl_convert_to(parser, value, base);
    if (!space)
        return value;
    PailSlNode *call = pail_sl_call(parser, from_space[base], PAIL_NODES(space, value));
    call->text = space->text;
    return call;
}

static PailSlNode *parse_unary(PailSlParser *parser)
{
    pail_sl_descend(parser);
    PailSlNode *node = NULL;
    int base = pail_sl_type_keyword(parser, parser->next);
    if (base >= 0 && base != PAIL_SL_VOID) {
        node = parse_cast(parser, base);
    } else if (pail_sl_accept(parser, "-")) {
        node = parse_unary(parser);
        if (pail_sl_conversion_cost(node, (PailSlType){PAIL_SL_NUMBER, 0}) >= PAIL_SL_NO_FIT)
            node = pail_sl_convert_to(parser, node, PAIL_SL_MATRIX);
        node = pail_sl_components(parser, PAIL_OP_NEGATE, &node, 1);
    } else if (pail_sl_accept(parser, "!")) {
        node = pail_sl_convert_to(parser, parse_unary(parser), PAIL_SL_BOOLEAN);
        node = pail_sl_components(parser, PAIL_OP_NOT, &node, 1);
    } else if (pail_sl_accept(parser, "+")) {
        node = parse_unary(parser);
    } else {
        node = parse_indexed(parser);
    }
    pail_sl_ascend(parser);
    return node;
}

/* 0 for a token that is no binary operator. */
static int precedence_of(const PailSlToken *token)
{
    static const struct {
        const char *symbol;
        int precedence;
    } operators[] = {{"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<", 4}, {">", 4}, {"<=", 4},
                     {">=", 4}, {"+", 5},  {"-", 5},  {"^", 6},  {"*", 7}, {"/", 7}, {".", DOT_PRECEDENCE}};
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++)
        if (pail_sl_token_is(token, operators[i].symbol))
            return operators[i].precedence;
    return 0;
}

static PailSlNode *parse_binary(PailSlParser *parser, int precedence)
{
    PailSlNode *left = parse_unary(parser);
    while (precedence_of(parser->next) >= precedence) {
        const PailSlToken *symbol = parser->next++;
        PailSlNode *right = parse_binary(parser, precedence_of(symbol) + 1);
        left = pail_sl_binary(parser, symbol->text, left, right);
    }
    return left;
}

static PailSlNode *parse_assignment(PailSlParser *parser, PailSlNode *target)
{
    const char symbol[] = {parser->next++->text[0], '\0'};
    PailSlNode *value = pail_sl_parse_expression(parser);
    if (symbol[0] != '=')
        value = pail_sl_binary(parser, symbol, target, value);
    return pail_sl_assign(parser, target, value);
}

PailSlNode *pail_sl_parse_expression(PailSlParser *parser)
{
    static const char *const assignments[] = {"=", "+=", "-=", "*=", "/=", NULL};
    PailSlNode *node = parse_binary(parser, 1);
    pail_sl_descend(parser);
    if (pail_sl_accept(parser, "?")) {
        PailSlNode *yes = pail_sl_parse_expression(parser);
        pail_sl_expect(parser, ":");
        node = pail_sl_choice(parser, node, yes, pail_sl_parse_expression(parser));
    } else if (g_strv_contains(assignments, parser->next->text)) {
        node = parse_assignment(parser, node);
    }
    pail_sl_ascend(parser);
    return node;
}
