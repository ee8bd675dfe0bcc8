/* The rules of types: which convert to which, and what the operators give. They are as loose as those of
 * the compilers that real shaders were written for, so any triple serves as any other. */
#include "sl/parser.h"

const char *pail_sl_base_name(PailSlBase base)
{
    static const char *const names[PAIL_SL_BASE_COUNT] = {
        [PAIL_SL_FLOAT] = "float",   [PAIL_SL_POINT] = "point", [PAIL_SL_VECTOR] = "vector",
        [PAIL_SL_NORMAL] = "normal", [PAIL_SL_COLOR] = "color", [PAIL_SL_MATRIX] = "matrix",
        [PAIL_SL_STRING] = "string", [PAIL_SL_VOID] = "void",   [PAIL_SL_BOOLEAN] = "boolean",
        [PAIL_SL_NUMBER] = "number", [PAIL_SL_LIKE] = "like",   [PAIL_SL_ANY] = "any"};
    return names[base];
}

const char *pail_sl_type_name(PailSlParser *parser, PailSlType type)
{
    char name[32];
    if (type.length == 0)
        return pail_sl_base_name(type.base);
    g_snprintf(name, sizeof name, "%s[%.0d]", pail_sl_base_name(type.base), MAX(type.length, 0));
    return pail_arena_strdup(parser->arena, name);
}

static bool is_scalar(PailSlType type)
{
    return type.length == 0 && (type.base == PAIL_SL_FLOAT || type.base == PAIL_SL_BOOLEAN);
}

static bool is_number(PailSlType type)
{
    return is_scalar(type) || (type.length == 0 && pail_sl_is_triple(type.base));
}

static int triple_cost(PailSlBase from, PailSlBase to)
{
    if (from == to)
        return 0;
    if (!pail_sl_is_triple(from) || !pail_sl_is_triple(to))
        return PAIL_SL_NO_FIT;
    return from == PAIL_SL_COLOR || to == PAIL_SL_COLOR ? 4 : 1;
}

int pail_sl_conversion_cost(const PailSlNode *node, PailSlType type)
{
    PailSlType from = node->type;
    if (type.base == PAIL_SL_ANY)
        return from.base == PAIL_SL_VOID ? PAIL_SL_NO_FIT : 0;
    if (from.length != 0 || type.length != 0) {
        bool open = from.length == PAIL_SL_UNSIZED || type.length == PAIL_SL_UNSIZED;
        bool fits = from.length != 0 && type.length != 0 && (open || from.length == type.length);
        return fits ? triple_cost(from.base, type.base) : PAIL_SL_NO_FIT;
    }
    if (type.base == PAIL_SL_NUMBER || type.base == PAIL_SL_LIKE)
        return !is_number(from) ? PAIL_SL_NO_FIT : from.base != PAIL_SL_FLOAT;
    if (from.base == type.base || !is_scalar(from))
        return triple_cost(from.base, type.base);
    if (is_scalar(type))
        return 1;
    if (pail_sl_is_triple(type.base))
        return node->flexible ? 2 : 8;
    return type.base == PAIL_SL_MATRIX ? 16 : PAIL_SL_NO_FIT;
}

PailSlNode *pail_sl_convert(PailSlParser *parser, PailSlNode *node, PailSlType type)
{
    pail_sl_resolve_type(parser, node, type.base);
    if (pail_sl_conversion_cost(node, type) >= PAIL_SL_NO_FIT)
        pail_sl_fail(parser, node->where, "a %s cannot be used as a %s",
                     pail_sl_type_name(parser, node->type), pail_sl_type_name(parser, type));
    if (node->type.base == type.base || type.length != 0 || type.base > PAIL_SL_BOOLEAN)
        return node;
    return pail_sl_node(parser, PAIL_NODE_CONVERT, type.base, PAIL_NODES(node));
}

PailSlNode *pail_sl_convert_to(PailSlParser *parser, PailSlNode *node, PailSlBase base)
{
    return pail_sl_convert(parser, node, (PailSlType){base, 0});
}

/* The type that holds both: a colour before a point before a direction before a float. */
static PailSlBase wider(PailSlBase a, PailSlBase b)
{
    if (a == PAIL_SL_FLOAT || b == PAIL_SL_FLOAT)
        return a == PAIL_SL_FLOAT ? b : a;
    return a == PAIL_SL_COLOR || b == PAIL_SL_COLOR ? PAIL_SL_COLOR : MIN(a, b);
}

static void type_from_children(PailSlNode *node)
{
    int first = node->kind == PAIL_NODE_CHOICE;
    node->type.base = node->children[first]->type.base;
    for (int i = first; i < node->child_count; i++) {
        node->type.base = wider(node->type.base, node->children[i]->type.base);
        node->flexible |= node->children[i]->flexible;
    }
    if (node->kind == PAIL_NODE_COMPONENTS && node->opcode == PAIL_OP_SUBTRACT &&
        node->children[0]->type.base == PAIL_SL_POINT && node->children[1]->type.base == PAIL_SL_POINT)
        node->type.base = PAIL_SL_VECTOR;
}

void pail_sl_resolve_type(PailSlParser *parser, PailSlNode *node, PailSlBase wanted)
{
    if (!node->flexible)
        return;
    node->flexible = false;
    if (node->kind == PAIL_NODE_CALL) {
        pail_sl_resolve_call(node, wanted);
    } else if (node->kind == PAIL_NODE_TUPLE) {
        node->type.base = pail_sl_is_triple(wanted) ? wanted : node->type.base;
    } else {
        for (int i = 0; i < node->child_count; i++)
            pail_sl_resolve_type(parser, node->children[i], wanted);
        type_from_children(node);
    }
}

static PailSlNode *boolean_to_float(PailSlParser *parser, PailSlNode *node)
{
    return node->type.base == PAIL_SL_BOOLEAN ? pail_sl_convert_to(parser, node, PAIL_SL_FLOAT) : node;
}

PailSlNode *pail_sl_components(PailSlParser *parser, PailOpcode opcode, PailSlNode **operands, int count)
{
    for (int i = 0; i < count && opcode != PAIL_OP_NOT; i++)
        operands[i] = boolean_to_float(parser, operands[i]);
    PailSlNode *node = pail_sl_node(parser, PAIL_NODE_COMPONENTS, PAIL_SL_VOID, operands, count);
    node->opcode = opcode;
    node->guarded |= (pail_operations[opcode].flags & PAIL_OP_COSTLY) != 0;
    type_from_children(node);
    return node;
}

/* Gives both sides one type, except that a float may stay beside a triple. */
static bool unify(PailSlParser *parser, PailSlNode **left, PailSlNode **right)
{
    PailSlType a = (*left)->type, b = (*right)->type;
    if (a.length != 0 || b.length != 0 || a.base == PAIL_SL_VOID)
        return false;
    if (a.base == b.base)
        return true;
    *left = boolean_to_float(parser, *left);
    *right = boolean_to_float(parser, *right);
    if (a.base == PAIL_SL_MATRIX && is_scalar(b))
        *right = pail_sl_convert(parser, *right, a);
    else if (b.base == PAIL_SL_MATRIX && is_scalar(a))
        *left = pail_sl_convert(parser, *left, b);
    else
        return is_number(a) && is_number(b);
    return true;
}

PailSlNode *pail_sl_choice(PailSlParser *parser, PailSlNode *condition, PailSlNode *yes, PailSlNode *no)
{
    condition = pail_sl_convert_to(parser, condition, PAIL_SL_BOOLEAN);
    if (!unify(parser, &yes, &no))
        pail_sl_fail(parser, no->where, "the two sides of ?: are a %s and a %s",
                     pail_sl_type_name(parser, yes->type), pail_sl_type_name(parser, no->type));
    PailSlNode *node = pail_sl_node(parser, PAIL_NODE_CHOICE, PAIL_SL_VOID, PAIL_NODES(condition, yes, no));
    type_from_children(node);
    return node;
}

static PailSlNode *logical(PailSlParser *parser, bool both, PailSlNode *left, PailSlNode *right)
{
    PailSlNode *short_circuit = pail_sl_convert_to(parser, pail_sl_number(parser, !both), PAIL_SL_BOOLEAN);
    right = pail_sl_convert_to(parser, right, PAIL_SL_BOOLEAN);
    return pail_sl_choice(parser, left, both ? right : short_circuit, both ? short_circuit : right);
}

static PailSlNode *equality(PailSlParser *parser, bool equal, PailSlNode *left, PailSlNode *right)
{
    left = boolean_to_float(parser, left);
    right = boolean_to_float(parser, right);
    if (!unify(parser, &left, &right))
        return NULL;
    pail_sl_resolve_type(parser, left, right->type.base);
    pail_sl_resolve_type(parser, right, left->type.base);
    PailSlNode *node = pail_sl_node(parser, PAIL_NODE_EQUAL, PAIL_SL_BOOLEAN, PAIL_NODES(left, right));
    return equal ? node : pail_sl_components(parser, PAIL_OP_NOT, &node, 1);
}

static PailSlNode *ordering(PailSlParser *parser, const char *symbol, PailSlNode *left, PailSlNode *right)
{
    if (!is_scalar(left->type) || !is_scalar(right->type))
        return NULL;
    PailSlNode *operands[2];
    operands[symbol[0] == '>'] = pail_sl_convert_to(parser, left, PAIL_SL_FLOAT);
    operands[symbol[0] == '<'] = pail_sl_convert_to(parser, right, PAIL_SL_FLOAT);
    PailSlNode *node = pail_sl_components(parser, symbol[1] ? PAIL_OP_LESS_EQUAL : PAIL_OP_LESS, operands, 2);
    node->type.base = PAIL_SL_BOOLEAN;
    return node;
}

/* In arithmetic, noise() and its like are floats on the left and take the left's type on the right, as in
 * Aqsis: `P += noise(P) * N` moves along the normal. Lookups wait for the type of the whole expression. */
static void resolve_operand(PailSlParser *parser, PailSlNode *operand, PailSlBase wanted)
{
    if (operand->kind == PAIL_NODE_CALL &&
        (operand->function->body || operand->function->opcode == PAIL_OP_RANDOM))
        pail_sl_resolve_type(parser, operand, wanted);
}

static PailSlNode *arithmetic(PailSlParser *parser, char symbol, PailSlNode *left, PailSlNode *right)
{
    if (symbol != '.' && symbol != '^') {
        resolve_operand(parser, left, PAIL_SL_FLOAT);
        resolve_operand(parser, right, left->type.base);
    }
    PailSlNode *operands[] = {left, right};
    if (!unify(parser, &operands[0], &operands[1]) || left->type.base == PAIL_SL_STRING)
        return NULL;
    if (operands[0]->type.base == PAIL_SL_MATRIX && (symbol == '*' || symbol == '/'))
        return pail_sl_call(parser, symbol == '*' ? "__product" : "__quotient", operands, 2);
    if (symbol == '.' || symbol == '^')
        return pail_sl_call(parser, symbol == '.' ? "__dot" : "__cross", operands, 2);
    PailOpcode opcode = symbol == '+'   ? PAIL_OP_ADD
                        : symbol == '-' ? PAIL_OP_SUBTRACT
                        : symbol == '*' ? PAIL_OP_MULTIPLY
                                        : PAIL_OP_DIVIDE;
    return pail_sl_components(parser, opcode, operands, 2);
}

PailSlNode *pail_sl_binary(PailSlParser *parser, const char *symbol, PailSlNode *left, PailSlNode *right)
{
    PailSlNode *node = NULL;
    if (symbol[0] == '&' || symbol[0] == '|')
        node = logical(parser, symbol[0] == '&', left, right);
    else if (symbol[0] == '=' || symbol[0] == '!')
        node = equality(parser, symbol[0] == '=', left, right);
    else if (symbol[0] == '<' || symbol[0] == '>')
        node = ordering(parser, symbol, left, right);
    else
        node = arithmetic(parser, symbol[0], left, right);
    if (!node)
        pail_sl_fail(parser, right->where, "'%s' does not apply to a %s and a %s", symbol,
                     pail_sl_type_name(parser, left->type), pail_sl_type_name(parser, right->type));
    return node;
}

bool pail_sl_mark_written(PailSlNode *node)
{
    while (node->kind == PAIL_NODE_ELEMENT ||
           (node->kind == PAIL_NODE_CONVERT && pail_sl_is_triple(node->children[0]->type.base)))
        node = node->children[0];
    if (node->kind != PAIL_NODE_VARIABLE)
        return false;
    /* The globals are shared by all shaders, so they are never changed. */
    if (node->variable->number >= PAIL_GLOBAL_COUNT)
        node->variable->written = true;
    return true;
}

PailSlNode *pail_sl_assign(PailSlParser *parser, PailSlNode *target, PailSlNode *value)
{
    if (!pail_sl_mark_written(target))
        pail_sl_fail(parser, target->where, "only a variable can be assigned to");
    value = pail_sl_convert(parser, value, target->type);
    PailSlNode *node = pail_sl_node(parser, PAIL_NODE_ASSIGN, PAIL_SL_VOID, PAIL_NODES(target, value));
    node->type = target->type;
    return node;
}
