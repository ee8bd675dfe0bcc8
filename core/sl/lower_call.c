/* Lowers calls: a function is inlined, and an operation becomes an instruction. */
#include "sl/lower.h"
#include "sl/text.h"

#include <string.h>

/* ---- Functions */

PailOperands pail_lower_body(PailLowering *lowering, const PailSlFunction *function)
{
    PailSlots outer = lowering->result;
    lowering->result = pail_lower_push(lowering, pail_sl_width(function->result));
    lowering->library_depth += function->built_in;
    pail_lower_statement(lowering, function->body);
    lowering->library_depth -= function->built_in;
    *pail_lower_slot(lowering, PAIL_JUMP_SLOT) = pail_builder_constant(&lowering->builder, 0);
    PailOperands result = pail_lower_read(lowering, lowering->result);
    g_array_set_size(lowering->slots, lowering->result.first);
    lowering->result = outer;
    return result;
}

/* The variable that a parameter stands for, or NULL if a copy serves. */
static const PailSlVariable *referent(const PailSlVariable *parameter, const PailSlNode *argument)
{
    while (argument->kind == PAIL_NODE_CONVERT && pail_sl_is_triple(argument->children[0]->type.base))
        argument = argument->children[0];
    bool shares = parameter->output || parameter->written || parameter->type.length != 0;
    return shares && argument->kind == PAIL_NODE_VARIABLE ? argument->variable : NULL;
}

/* Arguments are passed by reference, as the specification says, so even a parameter that is not `output`
 * changes the caller's variable. */
static PailOperands inline_function(PailLowering *lowering, const PailSlNode *call)
{
    const PailSlFunction *function = call->function;
    guint slot_count = lowering->slots->len;
    PailSlots *storage = pail_arena_array(lowering->scratch, PailSlots, call->child_count);
    for (int i = 0; i < call->child_count; i++) {
        const PailSlVariable *variable = referent(function->parameters[i], call->children[i]);
        PailOperands values =
            variable ? (PailOperands){0} : pail_lower_expression(lowering, call->children[i]);
        storage[i] = variable ? lowering->storage[variable->number] : pail_lower_push(lowering, values.count);
        pail_lower_write(lowering, storage[i], values);
    }
    for (int i = 0; i < call->child_count; i++)
        lowering->storage[function->parameters[i]->number] = storage[i];
    if (lowering->library_depth == 0)
        lowering->builder.where = call->where;
    PailOperands result = pail_lower_body(lowering, function);
    for (int i = 0; i < call->child_count; i++) {
        const PailSlVariable *parameter = function->parameters[i];
        if ((parameter->output || parameter->written) && !referent(parameter, call->children[i]))
            pail_lower_store(lowering, call->children[i], pail_lower_read(lowering, storage[i]));
    }
    g_array_set_size(lowering->slots, slot_count);
    return result;
}

/* ---- Operations */

static const char *constant_text(const PailLowering *lowering, int value)
{
    return pail_is_constant(value) ? pail_sl_string_text(pail_builder_number(&lowering->builder, value))
                                   : NULL;
}

static bool fold_text(PailLowering *lowering, const PailInstruction *instruction, int *result)
{
    float *numbers = pail_arena_array(lowering->scratch, float, instruction->operand_count);
    for (int i = 0; i < instruction->operand_count; i++) {
        if (!pail_is_constant(instruction->operands[i]))
            return false;
        numbers[i] = pail_builder_number(&lowering->builder, instruction->operands[i]);
    }
    pail_lower_count_steps(lowering, 2000);
    if (instruction->opcode == PAIL_OP_MATCH) {
        int found = pail_sl_match(pail_sl_string_text(numbers[0]), pail_sl_string_text(numbers[1]));
        *result = pail_builder_constant(&lowering->builder, (float)found);
        return found >= 0;
    }
    g_autofree char *text = pail_sl_make_string(instruction, numbers);
    *result = pail_builder_constant(&lowering->builder, pail_sl_string_id(text));
    return true;
}

static bool is_camera_space(const char *name)
{
    return name && (strcmp(name, "current") == 0 || strcmp(name, "camera") == 0);
}

static bool fold(PailLowering *lowering, const PailInstruction *instruction, PailOperands results)
{
    const int *x = instruction->operands;
    switch (instruction->opcode) {
    case PAIL_OP_CONCAT:
    case PAIL_OP_FORMAT:
    case PAIL_OP_MATCH:
        return fold_text(lowering, instruction, results.items);
    case PAIL_OP_TRANSFORM:
    case PAIL_OP_TRANSFORM_VECTOR:
    case PAIL_OP_TRANSFORM_NORMAL:
        memcpy(results.items, x + 2, 3 * sizeof(int));
        return x[0] == x[1] || (is_camera_space(constant_text(lowering, x[0])) &&
                                is_camera_space(constant_text(lowering, x[1])));
    case PAIL_OP_DOT:
        results.items[0] = pail_builder_compute(&lowering->builder, PAIL_OP_DOT, instruction->operands,
                                                instruction->operand_count);
        return true;
    default:
        return false;
    }
}

PailOperands pail_lower_instruction(PailLowering *lowering, const PailInstruction *instruction)
{
    PailOperands results = pail_lower_new_operands(lowering, instruction->result_count);
    if (fold(lowering, instruction, results))
        return results;
    int first = pail_builder_add(&lowering->builder, instruction);
    for (int i = 0; i < results.count; i++)
        results.items[i] = first + i;
    return results;
}

/* Lets the lights that are about to run read what the surface has left in its parameters. */
static void publish_outputs(PailLowering *lowering)
{
    for (int i = 0; i < lowering->shader->parameter_count; i++) {
        const PailSlVariable *parameter = lowering->shader->variables[i];
        if (!parameter->written || lowering->storage[parameter->number].count == 0)
            continue;
        PailOperands values = pail_lower_read(lowering, lowering->storage[parameter->number]);
        PailInstruction instruction = {.opcode = PAIL_OP_PUBLISH,
                                       .immediate = i,
                                       .operands = values.items,
                                       .operand_count = values.count};
        pail_builder_add(&lowering->builder, &instruction);
    }
}

static bool names_an_output(PailOpcode opcode, const char *name)
{
    static const char *const outputs[] = {"environmentdir", "environmentcolor", "occlusion", NULL};
    static const char *const cloud_settings[] = {"coordsystem", "filterradius", "filterscale", "radius",
                                                 "radiusscale", "lerp",         "maxdepth",    NULL};
    if (opcode == PAIL_OP_TEXTURE3D || opcode == PAIL_OP_BAKE3D)
        return opcode == PAIL_OP_TEXTURE3D && !g_strv_contains(cloud_settings, name);
    if (opcode == PAIL_OP_GATHER)
        return strchr(name, ':') && !g_str_has_prefix(name, "send:");
    return g_strv_contains(outputs, name);
}

static bool names_a_lookup_setting(const char *name)
{
    static const char *const settings[] = {"blur",       "sblur",   "tblur",  "width",      "swidth",
                                           "twidth",     "filter",  "fill",   "samples",    "bias",
                                           "samplecone", "maxdist", "label",  "colorspace", "alpha",
                                           "swrap",      "twrap",   "subset", NULL};
    return g_strv_contains(settings, name);
}

/* An operation's arguments as they are collected. */
typedef struct {
    PailInstruction instruction;
    PailCallArgument *arguments;
    PailOperands *values;
    const PailSlNode **nodes;
} Call;

static void add_argument(PailLowering *lowering, Call *call, const PailSlNode *node, const char *name,
                         bool output)
{
    PailInstruction *instruction = &call->instruction;
    PailOperands values = pail_lower_expression(lowering, node);
    PailSlType type = {node->type.base,
                       node->type.length ? values.count / pail_sl_base_width(node->type.base) : 0};
    int index = instruction->argument_count++;
    call->arguments[index] =
        (PailCallArgument){name, type, instruction->operand_count, output ? instruction->result_count : -1};
    call->values[index] = values;
    call->nodes[index] = node;
    instruction->operand_count += values.count;
    instruction->result_count += output ? values.count : 0;
}

static void add_arguments(PailLowering *lowering, Call *call, const PailSlNode *node)
{
    const PailSlFunction *function = node->function;
    for (int i = 0; i < node->child_count; i++) {
        if (i < function->parameter_count || !(pail_operations[function->opcode].flags & PAIL_OP_NAMED)) {
            bool output = i < function->parameter_count && function->parameters[i]->output;
            add_argument(lowering, call, node->children[i], NULL, output);
            continue;
        }
        const char *name =
            constant_text(lowering, pail_lower_expression(lowering, node->children[i++]).items[0]);
        if (name && pail_operations[function->opcode].flags & PAIL_OP_CHANNEL &&
            !names_a_lookup_setting(name))
            pail_warning(lowering->diagnostics, node->where, "the argument \"%s\" of %s has no effect", name,
                         function->name);
        else if (name)
            add_argument(lowering, call, node->children[i], name, names_an_output(function->opcode, name));
        else
            pail_warning(lowering->diagnostics, node->where,
                         "an argument of %s whose name is not constant has no effect", function->name);
    }
}

static PailOperands call_operation(PailLowering *lowering, const PailSlNode *node)
{
    PailOpcode opcode = node->function->opcode;
    if (opcode == PAIL_OP_RANDOM && lowering->wants_uniform)
        opcode = PAIL_OP_UNIFORM_RANDOM;
    Call call = {.instruction = {.opcode = opcode, .result_count = pail_sl_width(node->type)},
                 .arguments = pail_arena_array(lowering->scratch, PailCallArgument, node->child_count),
                 .values = pail_arena_array(lowering->scratch, PailOperands, node->child_count),
                 .nodes = pail_arena_array(lowering->scratch, const PailSlNode *, node->child_count)};
    add_arguments(lowering, &call, node);
    call.instruction.arguments = call.arguments;
    call.instruction.operands = pail_lower_new_operands(lowering, call.instruction.operand_count).items;
    for (int i = 0; i < call.instruction.argument_count; i++)
        memcpy(call.instruction.operands + call.arguments[i].first, call.values[i].items,
               call.values[i].count * sizeof(int));
    if (lowering->library_depth == 0)
        lowering->builder.where = node->where;
    if (pail_operations[opcode].flags & PAIL_OP_LIGHTS && lowering->specialisation->publishes)
        publish_outputs(lowering);
    PailOperands results = pail_lower_instruction(lowering, &call.instruction);
    for (int i = 0; i < call.instruction.argument_count; i++)
        if (call.arguments[i].result >= 0)
            pail_lower_store(lowering, call.nodes[i],
                             (PailOperands){results.items + call.arguments[i].result, call.values[i].count});
    return (PailOperands){results.items, pail_sl_width(node->type)};
}

PailOperands pail_lower_call(PailLowering *lowering, const PailSlNode *call)
{
    return call->function->body ? inline_function(lowering, call) : call_operation(lowering, call);
}
