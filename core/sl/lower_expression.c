/* Lowers expressions. */
#include "base/assert.h"
#include "sl/language_limits.h"
#include "sl/lower.h"
#include "sl/text.h"

#include <string.h>

void pail_lower_count_steps(PailLowering *lowering, size_t steps)
{
    lowering->steps += steps;
    PailLocation where = lowering->builder.where;
    if (lowering->depth > 2 * PAIL_SL_MAX_DEPTH)
        pail_error(lowering->diagnostics, where, "the statements of %s nest deeper than the limit of %d",
                   lowering->shader->name, 2 * PAIL_SL_MAX_DEPTH);
    else if (lowering->steps > PAIL_SL_MAX_LOWERING_STEPS ||
             lowering->builder.instructions->len > PAIL_SL_MAX_INSTRUCTIONS)
        pail_error(lowering->diagnostics, where,
                   "inlining the functions and loops of %s passes the limit of %d instructions or %d steps",
                   lowering->shader->name, PAIL_SL_MAX_INSTRUCTIONS, PAIL_SL_MAX_LOWERING_STEPS);
    else
        return;
    longjmp(lowering->on_error, 1);
}

PailOperands pail_lower_new_operands(PailLowering *lowering, int count)
{
    pail_lower_count_steps(lowering, 1 + count / 2);
    return (PailOperands){pail_arena_array(lowering->scratch, int, count), count};
}

static PailOperands single(PailLowering *lowering, int value)
{
    PailOperands operands = pail_lower_new_operands(lowering, 1);
    operands.items[0] = value;
    return operands;
}

PailOperands pail_lower_read(PailLowering *lowering, PailSlots slots)
{
    pail_assert(slots.first >= 0 && slots.first + slots.count <= (int)lowering->slots->len);
    PailOperands values = pail_lower_new_operands(lowering, slots.count);
    memcpy(values.items, pail_lower_slot(lowering, slots.first), slots.count * sizeof(int));
    return values;
}

void pail_lower_write(PailLowering *lowering, PailSlots slots, PailOperands values)
{
    pail_assert(slots.first >= 0 && slots.first + slots.count <= (int)lowering->slots->len);
    for (int i = 0; i < slots.count && values.count > 0; i++)
        *pail_lower_slot(lowering, slots.first + i) = values.items[i % values.count];
}

PailSlots pail_lower_push(PailLowering *lowering, int count)
{
    PailSlots slots = {(int)lowering->slots->len, count};
    pail_lower_count_steps(lowering, count);
    g_array_set_size(lowering->slots, slots.first + count);
    pail_lower_write(lowering, slots, single(lowering, pail_builder_constant(&lowering->builder, 0)));
    return slots;
}

/* ---- Elements */

typedef struct {
    int width, count;
    int index;    /* a value, which is whole and in range */
    int constant; /* the same as a number, or -1 */
} Subscript;

static int width_of(const PailLowering *lowering, const PailSlNode *node)
{
    while (node->kind == PAIL_NODE_ASSIGN)
        node = node->children[0];
    return node->kind == PAIL_NODE_VARIABLE ? lowering->storage[node->variable->number].count
                                            : pail_sl_width(node->type);
}

static Subscript lower_subscript(PailLowering *lowering, const PailSlNode *element)
{
    PailBuilder *builder = &lowering->builder;
    int width = pail_sl_width(element->type);
    Subscript subscript = {width, width_of(lowering, element->children[0]) / width,
                           pail_lower_expression(lowering, element->children[1]).items[0], -1};
    float number = pail_is_constant(subscript.index) ? pail_builder_number(builder, subscript.index) : -1;
    if (number >= 0 && number < (float)subscript.count)
        subscript.constant = (int)number;
    else
        subscript.index = pail_compute(builder, PAIL_OP_CHECK_INDEX, subscript.index,
                                       pail_builder_constant(builder, (float)subscript.count));
    return subscript;
}

/* The slots of an element that is known now, without a copy of the whole array. */
static bool find_slots(const PailLowering *lowering, const PailSlNode *element, Subscript subscript,
                       PailSlots *slots)
{
    const PailSlNode *array = element->children[0];
    if (subscript.constant < 0 || array->kind != PAIL_NODE_VARIABLE)
        return false;
    *slots =
        (PailSlots){lowering->storage[array->variable->number].first + subscript.constant * subscript.width,
                    subscript.width};
    return true;
}

static PailOperands lower_element(PailLowering *lowering, const PailSlNode *node)
{
    Subscript subscript = lower_subscript(lowering, node);
    PailSlots slots;
    if (find_slots(lowering, node, subscript, &slots))
        return pail_lower_read(lowering, slots);
    PailOperands array = pail_lower_expression(lowering, node->children[0]);
    if (subscript.constant >= 0)
        return (PailOperands){array.items + subscript.constant * subscript.width, subscript.width};
    PailOperands element = pail_lower_new_operands(lowering, subscript.width);
    PailOperands operands = pail_lower_new_operands(lowering, 1 + subscript.count);
    operands.items[0] = subscript.index;
    for (int component = 0; component < subscript.width; component++) {
        for (int i = 0; i < subscript.count; i++)
            operands.items[1 + i] = array.items[i * subscript.width + component];
        element.items[component] =
            pail_builder_compute(&lowering->builder, PAIL_OP_PICK, operands.items, operands.count);
    }
    return element;
}

static void store_element(PailLowering *lowering, const PailSlNode *target, PailOperands values)
{
    PailBuilder *builder = &lowering->builder;
    Subscript subscript = lower_subscript(lowering, target);
    PailSlots slots;
    if (find_slots(lowering, target, subscript, &slots)) {
        pail_lower_write(lowering, slots, values);
        return;
    }
    PailOperands array = pail_lower_expression(lowering, target->children[0]);
    for (int i = 0; i < subscript.count; i++) {
        int chosen = subscript.constant >= 0 ? pail_builder_truth(builder, i == subscript.constant)
                                             : pail_compute(builder, PAIL_OP_EQUAL, subscript.index,
                                                            pail_builder_constant(builder, (float)i));
        int *element = array.items + i * subscript.width;
        for (int component = 0; component < subscript.width; component++)
            element[component] =
                pail_compute(builder, PAIL_OP_SELECT, chosen, values.items[component], element[component]);
    }
    pail_lower_count_steps(lowering, 8 * (size_t)array.count);
    pail_lower_store(lowering, target->children[0], array);
}

void pail_lower_store(PailLowering *lowering, const PailSlNode *target, PailOperands values)
{
    if (target->kind == PAIL_NODE_VARIABLE)
        pail_lower_write(lowering, lowering->storage[target->variable->number], values);
    else if (target->kind == PAIL_NODE_ELEMENT)
        store_element(lowering, target, values);
    else if (target->kind == PAIL_NODE_CONVERT && pail_sl_is_triple(target->children[0]->type.base))
        pail_lower_store(lowering, target->children[0], values);
}

/* ---- The rest */

static PailOperands lower_conversion(PailLowering *lowering, const PailSlNode *node)
{
    PailBuilder *builder = &lowering->builder;
    PailOperands from = pail_lower_expression(lowering, node->children[0]);
    if (from.count > 1)
        return from;
    int value = from.items[0], zero = pail_builder_constant(builder, 0);
    if (node->type.base == PAIL_SL_BOOLEAN)
        value = pail_compute(builder, PAIL_OP_NOT, pail_compute(builder, PAIL_OP_EQUAL, value, zero));
    if (node->children[0]->type.base == PAIL_SL_BOOLEAN)
        value = pail_compute(builder, PAIL_OP_SELECT, value, pail_builder_constant(builder, 1), zero);
    PailOperands to = pail_lower_new_operands(lowering, pail_sl_width(node->type));
    for (int i = 0; i < to.count; i++)
        to.items[i] = node->type.base == PAIL_SL_MATRIX && i % 5 != 0 ? zero : value;
    return to;
}

static PailOperands lower_tuple(PailLowering *lowering, const PailSlNode *node)
{
    PailOperands tuple = pail_lower_new_operands(lowering, pail_sl_width(node->type));
    int filled = 0;
    for (int i = 0; i < node->child_count; i++) {
        PailOperands part = pail_lower_expression(lowering, node->children[i]);
        memcpy(tuple.items + filled, part.items, part.count * sizeof(int));
        filled += part.count;
    }
    while (filled < tuple.count)
        tuple.items[filled++] = pail_builder_constant(&lowering->builder, 0);
    return tuple;
}

/* A single float serves for each component. */
static PailOperands by_component(PailLowering *lowering, PailOpcode opcode, const PailOperands *arguments,
                                 int count)
{
    pail_assert(count <= PAIL_MAX_LANE_OPERANDS);
    int width = 1;
    for (int i = 0; i < count; i++)
        width = MAX(width, arguments[i].count);
    PailOperands result = pail_lower_new_operands(lowering, width);
    for (int component = 0; component < width; component++) {
        int operands[PAIL_MAX_LANE_OPERANDS];
        for (int i = 0; i < count; i++)
            operands[i] = arguments[i].items[component % arguments[i].count];
        result.items[component] = pail_builder_compute(&lowering->builder, opcode, operands, count);
    }
    pail_lower_count_steps(lowering, 2 * (size_t)width);
    return result;
}

static PailOperands lower_components(PailLowering *lowering, const PailSlNode *node, PailOpcode opcode)
{
    PailOperands arguments[3];
    for (int i = 0; i < node->child_count; i++)
        arguments[i] = pail_lower_expression(lowering, node->children[i]);
    return by_component(lowering, opcode, arguments, node->child_count);
}

static PailOperands lower_equal(PailLowering *lowering, const PailSlNode *node)
{
    PailOperands equal = lower_components(lowering, node, PAIL_OP_EQUAL);
    for (int i = 1; i < equal.count; i++)
        equal.items[0] = pail_compute(&lowering->builder, PAIL_OP_AND, equal.items[0], equal.items[i]);
    return (PailOperands){equal.items, 1};
}

/* Cheap sides are both computed, which costs less than narrowing to the points of each. */
static PailOperands lower_choice(PailLowering *lowering, const PailSlNode *node)
{
    const PailSlNode *yes = node->children[1], *no = node->children[2];
    PailOperands condition = pail_lower_expression(lowering, node->children[0]);
    if (!pail_is_constant(condition.items[0]) && !yes->guarded && !no->guarded) {
        PailOperands arguments[3] = {condition};
        arguments[1] = pail_lower_expression(lowering, yes);
        arguments[2] = pail_lower_expression(lowering, no);
        return by_component(lowering, PAIL_OP_SELECT, arguments, 3);
    }
    PailSlots slots = pail_lower_push(lowering, pail_sl_width(node->type));
    if (pail_is_constant(condition.items[0])) {
        bool holds = condition.items[0] != pail_builder_truth(&lowering->builder, false);
        pail_lower_write(lowering, slots, pail_lower_expression(lowering, holds ? yes : no));
    } else {
        PailBranch branch = pail_lower_if(lowering, condition.items[0]);
        pail_lower_write(lowering, slots, pail_lower_expression(lowering, yes));
        pail_lower_else(lowering, &branch);
        pail_lower_write(lowering, slots, pail_lower_expression(lowering, no));
        pail_lower_end_if(lowering, &branch);
    }
    PailOperands result = pail_lower_read(lowering, slots);
    g_array_set_size(lowering->slots, slots.first);
    return result;
}

PailOperands pail_lower_value_for(PailLowering *lowering, const PailSlVariable *variable,
                                  const PailSlNode *node)
{
    bool outer = lowering->wants_uniform;
    lowering->wants_uniform = variable && variable->declared_uniform;
    PailOperands values = pail_lower_expression(lowering, node);
    lowering->wants_uniform = outer;
    return values;
}

static PailOperands lower_assignment(PailLowering *lowering, const PailSlNode *node)
{
    PailOperands values = pail_lower_value_for(lowering, node->children[0]->variable, node->children[1]);
    pail_lower_store(lowering, node->children[0], values);
    return node->type.length != 0 ? pail_lower_expression(lowering, node->children[0]) : values;
}

static PailOperands lower_length(PailLowering *lowering, const PailSlNode *array)
{
    int length = width_of(lowering, array) / pail_sl_base_width(array->type.base);
    return single(lowering, pail_builder_constant(&lowering->builder, (float)length));
}

PailOperands pail_lower_expression(PailLowering *lowering, const PailSlNode *node)
{
    if (lowering->library_depth == 0)
        lowering->builder.where = node->where;
    switch (node->kind) {
    case PAIL_NODE_NUMBER:
        return single(lowering, pail_builder_constant(&lowering->builder, node->number));
    case PAIL_NODE_STRING:
        return single(lowering, pail_builder_constant(&lowering->builder, pail_sl_string_id(node->text)));
    case PAIL_NODE_VARIABLE:
        return pail_lower_read(lowering, lowering->storage[node->variable->number]);
    case PAIL_NODE_ELEMENT:
        return lower_element(lowering, node);
    case PAIL_NODE_LENGTH:
        return lower_length(lowering, node->children[0]);
    case PAIL_NODE_CONVERT:
        return lower_conversion(lowering, node);
    case PAIL_NODE_TUPLE:
        return lower_tuple(lowering, node);
    case PAIL_NODE_COMPONENTS:
        return lower_components(lowering, node, node->opcode);
    case PAIL_NODE_EQUAL:
        return lower_equal(lowering, node);
    case PAIL_NODE_CHOICE:
        return lower_choice(lowering, node);
    case PAIL_NODE_ASSIGN:
        return lower_assignment(lowering, node);
    default:
        return pail_lower_call(lowering, node);
    }
}
