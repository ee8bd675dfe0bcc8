/* Chooses among the functions of one name, by the arguments' types and then by the wanted result. */
#include "base/const.h"
#include "base/strings.h"
#include "sl/parser.h"

typedef struct {
    PailSlNode **items;
    int count;
} Arguments;

static unsigned flags_of(const PailSlFunction *function)
{
    return function->body ? 0 : pail_operations[function->opcode].flags;
}

/* A built-in whose last parameter is an array, such as spline(), also takes the elements one by one. */
static bool packs(const PailSlFunction *function, Arguments arguments)
{
    int last = function->parameter_count - 1;
    return function->built_in && last >= 0 && function->parameters[last]->type.length != 0 &&
           arguments.count > last && arguments.items[last]->type.length == 0;
}

static int cost_of_rest(const PailSlFunction *function, Arguments arguments, int first)
{
    int cost = 0;
    for (int i = first; i < arguments.count && cost < PAIL_SL_NO_FIT; i++) {
        PailSlType type = {PAIL_SL_ANY, 0};
        if (packs(function, arguments) || flags_of(function) & PAIL_OP_CHAINS)
            type.base = function->parameters[function->parameter_count - 1]->type.base;
        else if (!function->variadic ||
                 (flags_of(function) & PAIL_OP_NAMED && (arguments.count - first) % 2 != 0))
            return PAIL_SL_NO_FIT;
        else if (flags_of(function) & PAIL_OP_NAMED && (i - first) % 2 == 0)
            type.base = PAIL_SL_STRING;
        cost += pail_sl_conversion_cost(arguments.items[i], type);
    }
    return cost;
}

static int cost_of_call(const PailSlFunction *function, Arguments arguments)
{
    int cost = 0, used = 0;
    for (int i = 0; i < function->parameter_count - packs(function, arguments) && cost < PAIL_SL_NO_FIT;
         i++) {
        const PailSlVariable *parameter = function->parameters[i];
        if (parameter->implicit)
            continue;
        if (used == arguments.count)
            return PAIL_SL_NO_FIT;
        const PailSlNode *argument = arguments.items[used++];
        if (parameter->output && parameter->type.base != PAIL_SL_ANY &&
            pail_sl_base_width(parameter->type.base) != pail_sl_base_width(argument->type.base))
            return PAIL_SL_NO_FIT;
        cost += pail_sl_conversion_cost(argument, parameter->type);
    }
    return cost + cost_of_rest(function, arguments, used);
}

static bool same_parameters(const PailSlFunction *a, const PailSlFunction *b)
{
    bool same = a->parameter_count == b->parameter_count && a->built_in == b->built_in;
    for (int i = 0; same && i < a->parameter_count; i++)
        same = a->parameters[i]->type.base == b->parameters[i]->type.base &&
               a->parameters[i]->type.length == b->parameters[i]->type.length &&
               a->parameters[i]->implicit == b->parameters[i]->implicit;
    return same;
}

/* In a tie the user's latest function wins, and among built-ins the first one declared. */
static const PailSlFunction *best_overload(const PailSlFunction *overloads, Arguments arguments)
{
    const PailSlFunction *best = NULL;
    int lowest = PAIL_SL_NO_FIT;
    for (const PailSlFunction *function = overloads; function; function = function->earlier) {
        int cost = cost_of_call(function, arguments);
        bool breaks_tie = best && (best->built_in ||
                                   (same_parameters(best, function) && best->result.base != PAIL_SL_FLOAT &&
                                    function->result.base == PAIL_SL_FLOAT));
        if (cost < lowest || (cost == lowest && breaks_tie)) {
            best = function;
            lowest = cost;
        }
    }
    return best;
}

static int result_cost(PailSlBase result, PailSlBase wanted)
{
    PailSlNode value = {.type = {result, 0}};
    return pail_sl_conversion_cost(&value, (PailSlType){wanted, 0});
}

void pail_sl_resolve_call(PailSlNode *call, PailSlBase wanted)
{
    if (wanted > PAIL_SL_VOID)
        wanted = PAIL_SL_FLOAT;
    for (const PailSlFunction *other = call->overloads; other; other = other->earlier)
        if (same_parameters(other, call->function) &&
            result_cost(other->result.base, wanted) < result_cost(call->function->result.base, wanted))
            call->function = other;
    call->type = call->function->result;
}

G_NORETURN static void refuse(PailSlParser *parser, const char *name, Arguments arguments)
{
    char types[256] = "";
    for (int i = 0; i < arguments.count; i++) {
        g_strlcat(types, i > 0 ? ", " : "", sizeof types);
        g_strlcat(types, pail_sl_type_name(parser, arguments.items[i]->type), sizeof types);
    }
    pail_sl_fail(parser, parser->next[-1].where, "no form of %s takes (%s)", name + strspn(name, "_"), types);
}

static PailSlNode *pack(PailSlParser *parser, PailSlNode **elements, int count, PailSlBase base)
{
    for (int i = 0; i < count; i++)
        elements[i] = pail_sl_convert_to(parser, elements[i], base);
    PailSlNode *array = pail_sl_node(parser, PAIL_NODE_TUPLE, base, elements, count);
    array->type.length = count;
    return array;
}

static PailSlNode *pass(PailSlParser *parser, const PailSlFunction *function, const PailSlVariable *parameter,
                        PailSlNode *argument)
{
    if (parameter->type.base != PAIL_SL_LIKE)
        argument = pail_sl_convert(parser, argument, parameter->type);
    if ((parameter->output || parameter->written) && !pail_sl_mark_written(argument) && parameter->output &&
        function->built_in)
        pail_sl_fail(parser, argument->where, "%s needs a variable to write to", function->name);
    return argument;
}

/* The arguments in the parameters' types, with the implicit ones among them. */
static PailSlList pass_all(PailSlParser *parser, const PailSlFunction *function, Arguments arguments)
{
    PailSlList passed = {0};
    int used = 0;
    for (int i = 0; i < function->parameter_count; i++) {
        const PailSlVariable *parameter = function->parameters[i];
        PailSlNode *argument = NULL;
        if (parameter->implicit) {
            argument = pail_sl_variable_node(parser, parser->library->globals[parameter->number]);
        } else if (i == function->parameter_count - 1 && packs(function, arguments)) {
            argument = pack(parser, arguments.items + used, arguments.count - used, parameter->type.base);
            used = arguments.count;
        } else {
            argument = pass(parser, function, parameter, arguments.items[used++]);
        }
        pail_sl_list_add(parser, &passed, argument);
    }
    for (; used < arguments.count; used++) {
        PailSlNode *argument = arguments.items[used];
        PailSlBase base = argument->type.base == PAIL_SL_BOOLEAN ? PAIL_SL_FLOAT : PAIL_SL_ANY;
        /* Any of its values may be a channel to read. */
        if (!function->body && function->opcode == PAIL_OP_TEXTURE3D && argument->type.base != PAIL_SL_STRING)
            pail_sl_mark_written(argument);
        pail_sl_list_add(parser, &passed, pail_sl_convert_to(parser, argument, base));
    }
    return passed;
}

static PailSlNode *call_function(PailSlParser *parser, const PailSlFunction *function, Arguments arguments)
{
    PailSlList passed = pass_all(parser, function, arguments);
    if (function->result.base == PAIL_SL_NUMBER)
        return pail_sl_components(parser, function->opcode, (PailSlNode **)passed.items, passed.count);
    PailSlNode *call = pail_sl_node(parser, PAIL_NODE_CALL, function->result.base,
                                    (PailSlNode **)passed.items, passed.count);
    call->function = function;
    call->overloads = pail_sl_find_function(parser, function->name);
    for (const PailSlFunction *other = call->overloads; other; other = other->earlier) {
        if (!same_parameters(other, function))
            continue;
        call->flexible |= other->result.base != function->result.base;
        call->depth = MAX(call->depth, other->body ? other->body->depth + 1 : 0);
    }
    return call;
}

static void note_use(PailSlParser *parser, const PailSlFunction *built_in)
{
    g_hash_table_add(parser->shader->built_ins, pail_unconst(built_in->name));
    if (!built_in->body && built_in->opcode == PAIL_OP_NO_EFFECT)
        pail_warning(parser->diagnostics, parser->next[-1].where,
                     "%s() with a file is not supported: it has no effect, and gives 0", built_in->name);
}

/* Aqsis names a file of depth maps or points before the usual arguments. */
static bool names_ambient_map(const char *name, PailSlNode **arguments, int count)
{
    return (strcmp(name, "occlusion") == 0 || strcmp(name, "indirectdiffuse") == 0) && count > 0 &&
           arguments[0]->type.base == PAIL_SL_STRING;
}

PailSlNode *pail_sl_call(PailSlParser *parser, const char *name, PailSlNode **arguments, int count)
{
    const PailSlFunction *overloads = pail_sl_find_function(parser, pail_intern(name));
    if (!overloads && strcmp(name, "arraylength") == 0 && count == 1 && arguments[0]->type.length != 0)
        return pail_sl_node(parser, PAIL_NODE_LENGTH, PAIL_SL_FLOAT, arguments, 1);
    const PailSlFunction *function = best_overload(overloads, (Arguments){arguments, count});
    if (!function && names_ambient_map(name, arguments, count)) {
        pail_warning(parser->diagnostics, parser->next[-1].where,
                     "%s() reads no file, and traces rays instead", name);
        function = best_overload(overloads, (Arguments){++arguments, --count});
        /* Such calls stand in lights, and Aqsis gives a light the normal that faces the eye. */
        if (function)
            arguments[1] = pail_sl_call(parser, "__toward_eye", arguments + 1, 1);
    }
    if (!function)
        refuse(parser, name, (Arguments){arguments, count});
    if (parser->shader && function->built_in)
        note_use(parser, function);
    if (!(flags_of(function) & PAIL_OP_CHAINS))
        return call_function(parser, function, (Arguments){arguments, count});
    PailSlNode *result = arguments[0];
    for (int i = 1; i < count; i++)
        result = call_function(parser, function, (Arguments){PAIL_NODES(result, arguments[i])});
    return result;
}
