/* The grammar of statements. Those for lighting and gathering become plain loops and conditions around
 * functions of sl/library.sl. */
#include "sl/language_limits.h"
#include "sl/parser.h"

typedef struct PailSlLoop {
    struct PailSlLoop *outer;
    int farthest_jump;
} PailSlLoop;

static PailSlNode *parse_statement(PailSlParser *parser);

static PailSlNode *statement(PailSlParser *parser, PailSlNodeKind kind, PailSlNode **children, int count)
{
    return pail_sl_node(parser, kind, PAIL_SL_VOID, children, count);
}

static PailSlNode *nothing(PailSlParser *parser)
{
    return statement(parser, PAIL_NODE_BLOCK, NULL, 0);
}

static PailSlNode *block_of(PailSlParser *parser, PailSlList statements)
{
    return statement(parser, PAIL_NODE_BLOCK, (PailSlNode **)statements.items, statements.count);
}

PailSlNode *pail_sl_parse_block(PailSlParser *parser)
{
    PailSlList statements = {0};
    guint scope = pail_sl_open_scope(parser);
    pail_sl_expect(parser, "{");
    while (!pail_sl_accept(parser, "}")) {
        if (parser->next->kind == PAIL_SL_TOKEN_END)
            pail_sl_fail_expecting(parser, "'}'");
        if (!pail_sl_at_declaration(parser)) {
            pail_sl_list_add(parser, &statements, parse_statement(parser));
            continue;
        }
        const PailSlNode *declarations = pail_sl_parse_declaration(parser);
        for (int i = 0; i < declarations->child_count; i++)
            pail_sl_list_add(parser, &statements, declarations->children[i]);
    }
    pail_sl_close_scope(parser, scope);
    return block_of(parser, statements);
}

static PailSlNode *parse_condition(PailSlParser *parser)
{
    return pail_sl_convert_to(parser, pail_sl_parse_expression(parser), PAIL_SL_BOOLEAN);
}

static PailSlNode *parse_bracketed_condition(PailSlParser *parser)
{
    pail_sl_expect(parser, "(");
    PailSlNode *condition = parse_condition(parser);
    pail_sl_expect(parser, ")");
    return condition;
}

static PailSlNode *parse_branches(PailSlParser *parser, PailSlNode *condition, bool may_have_else)
{
    PailSlNode *then = parse_statement(parser);
    bool has_else = may_have_else && pail_sl_accept(parser, "else");
    /* A long chain of else-if is not deep nesting; the tree's own limit holds for it. */
    bool chain = has_else && pail_sl_token_is(parser->next, "if") && parser->chained < PAIL_SL_MAX_DEPTH;
    parser->nesting -= chain;
    parser->chained += chain;
    PailSlNode *otherwise = has_else ? parse_statement(parser) : nothing(parser);
    parser->nesting += chain;
    parser->chained -= chain;
    return statement(parser, PAIL_NODE_IF, PAIL_NODES(condition, then, otherwise));
}

static PailSlNode *parse_if(PailSlParser *parser)
{
    return parse_branches(parser, parse_bracketed_condition(parser), true);
}

/* ---- Loops */

typedef struct {
    PailSlNode *condition, *step;
    PailSlNode *filter; /* the body runs only where this holds; or NULL */
    bool may_have_else;
} LoopHead;

static PailSlNode *parse_loop_body(PailSlParser *parser, LoopHead head)
{
    PailSlLoop loop = {.outer = parser->loop};
    parser->loop = &loop;
    PailSlNode *body =
        head.filter ? parse_branches(parser, head.filter, head.may_have_else) : parse_statement(parser);
    parser->loop = loop.outer;
    PailSlNode *node = statement(parser, PAIL_NODE_LOOP, PAIL_NODES(head.condition, body, head.step));
    node->where = head.condition->where;
    node->jump = loop.farthest_jump;
    return node;
}

static PailSlNode *parse_while(PailSlParser *parser)
{
    PailSlNode *condition = parse_bracketed_condition(parser);
    return parse_loop_body(parser, (LoopHead){.condition = condition, .step = nothing(parser)});
}

static bool is_doubled_sign(const PailSlToken *token)
{
    return (pail_sl_token_is(token, "+") || pail_sl_token_is(token, "-")) &&
           pail_sl_token_is(token + 1, token->text);
}

/* Also `i++` and `--i`, which count only where they stand alone, since `a--b` is a sum. */
static PailSlNode *parse_effect(PailSlParser *parser, const char *end)
{
    const PailSlToken *first = parser->next;
    bool prefix = is_doubled_sign(first) && first[2].kind == PAIL_SL_TOKEN_NAME;
    bool postfix = first->kind == PAIL_SL_TOKEN_NAME && is_doubled_sign(first + 1);
    PailSlVariable *variable =
        prefix || postfix ? pail_sl_find_variable(parser, first[prefix ? 2 : 0].text) : NULL;
    if (!variable || !(pail_sl_token_is(first + 3, end) || pail_sl_token_is(first + 3, ",")))
        return pail_sl_parse_expression(parser);
    parser->next += 3;
    PailSlNode *target = pail_sl_variable_node(parser, variable);
    return pail_sl_assign(parser, target,
                          pail_sl_binary(parser, first[1].text, target, pail_sl_number(parser, 1)));
}

/* Expressions with commas between them, up to and including `end`. */
static PailSlNode *parse_expressions(PailSlParser *parser, const char *end)
{
    PailSlList expressions = {0};
    if (!pail_sl_token_is(parser->next, end)) {
        do
            pail_sl_list_add(parser, &expressions, parse_effect(parser, end));
        while (pail_sl_accept(parser, ","));
    }
    pail_sl_expect(parser, end);
    return block_of(parser, expressions);
}

static PailSlNode *parse_for(PailSlParser *parser)
{
    guint scope = pail_sl_open_scope(parser);
    pail_sl_expect(parser, "(");
    PailSlNode *start =
        pail_sl_at_declaration(parser) ? pail_sl_parse_declaration(parser) : parse_expressions(parser, ";");
    PailSlNode *condition = pail_sl_token_is(parser->next, ";")
                                ? pail_sl_convert_to(parser, pail_sl_number(parser, 1), PAIL_SL_BOOLEAN)
                                : parse_condition(parser);
    pail_sl_expect(parser, ";");
    PailSlNode *step = parse_expressions(parser, ")");
    PailSlNode *loop = parse_loop_body(parser, (LoopHead){.condition = condition, .step = step});
    pail_sl_close_scope(parser, scope);
    PailSlList statements = {0};
    for (int i = 0; i < start->child_count; i++)
        pail_sl_list_add(parser, &statements, start->children[i]);
    pail_sl_list_add(parser, &statements, loop);
    return block_of(parser, statements);
}

static PailSlNode *parse_loop_jump(PailSlParser *parser)
{
    const PailSlToken *keyword = parser->next - 1;
    double levels =
        parser->next->kind == PAIL_SL_TOKEN_NUMBER ? g_ascii_strtod(parser->next++->text, NULL) : 1;
    int loops = 0;
    for (const PailSlLoop *loop = parser->loop; loop; loop = loop->outer)
        loops++;
    if (!(levels >= 1 && levels <= loops))
        pail_sl_fail(parser, keyword->where, "this %s is inside %d loops, not %g", keyword->text, loops,
                     levels);
    pail_sl_expect(parser, ";");
    PailSlNode *node = statement(parser, PAIL_NODE_JUMP, NULL, 0);
    node->jump = PAIL_JUMP_BREAK * (int)levels - pail_sl_token_is(keyword, "continue");
    return node;
}

static PailSlNode *parse_return(PailSlParser *parser)
{
    PailSlNode *value = pail_sl_token_is(parser->next, ";") ? NULL : pail_sl_parse_expression(parser);
    PailSlType type = parser->function ? parser->function->result : (PailSlType){PAIL_SL_VOID, 0};
    if (value)
        value = type.base == PAIL_SL_VOID ? value : pail_sl_convert(parser, value, type);
    else if (type.base != PAIL_SL_VOID)
        pail_sl_fail(parser, parser->next->where, "this return needs a %s", pail_sl_type_name(parser, type));
    pail_sl_expect(parser, ";");
    PailSlNode *node = statement(parser, PAIL_NODE_JUMP, &value, value != NULL);
    node->jump = PAIL_JUMP_RETURN;
    return node;
}

static void note_jump(PailSlParser *parser, int jump)
{
    for (PailSlLoop *loop = parser->loop; loop; loop = loop->outer, jump -= PAIL_JUMP_BREAK)
        loop->farthest_jump = MAX(loop->farthest_jump, jump);
}

/* ---- Lighting and gathering */

/* Adds a nameless variable that holds `value` to `statements`, and gives a node that reads it. */
static PailSlNode *declare_temporary(PailSlParser *parser, PailSlList *statements, PailSlNode *value,
                                     PailSlBase base)
{
    value = pail_sl_convert_to(parser, value, base);
    PailSlNode *declaration = statement(parser, PAIL_NODE_DECLARE, &value, 1);
    declaration->variable = pail_sl_new_variable(parser, "", value->type);
    pail_sl_list_add(parser, statements, declaration);
    return pail_sl_variable_node(parser, declaration->variable);
}

static PailSlNode *parse_emission(PailSlParser *parser)
{
    const char *function = pail_sl_token_is(parser->next - 1, "solar") ? "__solar" : "__illuminate";
    PailSlList arguments = pail_sl_parse_arguments(parser);
    if (parser->shader)
        parser->shader->has_direction = true;
    return parse_branches(
        parser, pail_sl_call(parser, function, (PailSlNode **)arguments.items, arguments.count), false);
}

static PailSlNode *parse_illuminance(PailSlParser *parser)
{
    PailSlList list = pail_sl_parse_arguments(parser), statements = {0};
    PailSlNode **arguments = (PailSlNode **)list.items;
    int first = list.count > 0 && arguments[0]->type.base == PAIL_SL_STRING, count = 0;
    while (first + count < list.count && arguments[first + count]->type.base != PAIL_SL_STRING)
        count++;
    if (count != 1 && count != 3)
        pail_sl_fail(parser, parser->next[-1].where,
                     "illuminance takes a position, or one with an axis and an angle");
    if (first + count < list.count)
        pail_warning(parser->diagnostics, parser->next[-1].where,
                     "the named arguments of illuminance have no effect");
    PailSlNode *category = declare_temporary(
        parser, &statements, first ? arguments[0] : pail_sl_string(parser, ""), PAIL_SL_STRING);
    PailSlNode *light = declare_temporary(parser, &statements, pail_sl_number(parser, 0), PAIL_SL_FLOAT);
    PailSlNode *cone[] = {light, declare_temporary(parser, &statements, arguments[first], PAIL_SL_POINT),
                          NULL, NULL};
    if (count == 3) {
        cone[2] = declare_temporary(parser, &statements, arguments[first + 1], PAIL_SL_VECTOR);
        cone[3] = declare_temporary(parser, &statements, arguments[first + 2], PAIL_SL_FLOAT);
    }
    PailSlNode *next =
        pail_sl_assign(parser, light, pail_sl_call(parser, "__next_light", PAIL_NODES(category, light)));
    LoopHead head = {.condition = pail_sl_binary(parser, ">", next, pail_sl_number(parser, 0)),
                     .step = nothing(parser),
                     .filter = pail_sl_call(parser, "__receive", cone, 1 + count)};
    pail_sl_list_add(parser, &statements, parse_loop_body(parser, head));
    return block_of(parser, statements);
}

static PailSlNode *parse_gather(PailSlParser *parser)
{
    static const PailSlBase types[] = {PAIL_SL_STRING, PAIL_SL_POINT, PAIL_SL_VECTOR, PAIL_SL_FLOAT,
                                       PAIL_SL_FLOAT};
    const int fixed = G_N_ELEMENTS(types);
    PailSlList written = pail_sl_parse_arguments(parser), statements = {0}, arguments = {0};
    if (written.count < fixed)
        pail_sl_fail(parser, parser->next[-1].where,
                     "gather takes a category, an origin, an axis, an angle and a number of samples");
    for (int i = 0; i < fixed; i++)
        pail_sl_list_add(parser, &arguments,
                         declare_temporary(parser, &statements, written.items[i], types[i]));
    PailSlNode *sample = declare_temporary(parser, &statements, pail_sl_number(parser, 0), PAIL_SL_FLOAT);
    pail_sl_list_add(parser, &arguments, sample);
    for (int i = fixed; i < written.count; i++) {
        pail_sl_mark_written(written.items[i]);
        pail_sl_list_add(parser, &arguments, written.items[i]);
    }
    PailSlNode *next = pail_sl_binary(parser, "+", sample, pail_sl_number(parser, 1));
    LoopHead head = {.condition = pail_sl_binary(parser, "<", sample, arguments.items[fixed - 1]),
                     .step = pail_sl_assign(parser, sample, next),
                     .filter =
                         pail_sl_call(parser, "__gather", (PailSlNode **)arguments.items, arguments.count),
                     .may_have_else = true};
    pail_sl_list_add(parser, &statements, parse_loop_body(parser, head));
    return block_of(parser, statements);
}

static PailSlNode *parse_any_statement(PailSlParser *parser)
{
    static const struct {
        const char *keyword;
        PailSlNode *(*parse)(PailSlParser *parser);
        bool needs_bracket; /* otherwise the word is a variable's name */
    } forms[] = {
        {"if", parse_if, false},
        {"while", parse_while, false},
        {"for", parse_for, false},
        {"break", parse_loop_jump, false},
        {"continue", parse_loop_jump, false},
        {"return", parse_return, false},
        {"illuminance", parse_illuminance, true},
        {"illuminate", parse_emission, true},
        {"solar", parse_emission, true},
        {"gather", parse_gather, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (pail_sl_token_is(parser->next, forms[i].keyword) &&
            (!forms[i].needs_bracket || pail_sl_token_is(parser->next + 1, "("))) {
            parser->next++;
            return forms[i].parse(parser);
        }
    }
    if (pail_sl_token_is(parser->next, "{"))
        return pail_sl_parse_block(parser);
    if (!pail_sl_at_declaration(parser))
        return parse_expressions(parser, ";");
    guint scope = pail_sl_open_scope(parser);
    PailSlNode *declarations = pail_sl_parse_declaration(parser);
    pail_sl_close_scope(parser, scope);
    return declarations;
}

static PailSlNode *parse_statement(PailSlParser *parser)
{
    pail_sl_descend(parser);
    PailSlNode *node = parse_any_statement(parser);
    if (node->kind == PAIL_NODE_JUMP)
        note_jump(parser, node->jump);
    pail_sl_ascend(parser);
    return node;
}
