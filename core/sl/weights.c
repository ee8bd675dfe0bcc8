/* Turns the calls that give scattered or emitted light into weighted lobes.
 *
 * Where Ci is linear in a call, Ci = weight * call + rest. The weight is the derivative of Ci by the call,
 * which one forward pass builds at the end of the program, and a LOBE or EMIT instruction hands it over. The
 * call then becomes zero, which leaves the rest:
 *
 *     d = DIFFUSE P, N                 Ci = glow
 *     Ci = d * Cs + glow        =>     LOBE Cs, N
 *
 * Those instructions may read values from inside a branch. Where it was not taken these hold anything, and a
 * MERGE has made the weight zero. A call that is used in any other way stays as it is. */
#include "base/strings.h"
#include "sl/builder.h"
#include "sl/language_limits.h"
#include "sl/text.h"

#include <limits.h>

enum { INDEPENDENT = -1, NOT_LINEAR = -2, KEPT = INT_MIN };

/* How a value depends on one call. */
typedef struct {
    int channel; /* the one of the call's three in which it is linear; or INDEPENDENT, or NOT_LINEAR */
    int slope;   /* a value */
} Derivative;

typedef struct {
    PailBuilder *builder;
    PailProgram *program;
    int zero;
    int shader_length;   /* the instructions from here on are for earlier calls' weights */
    GArray *derivatives; /* for each value */
} Pass;

/* ---- Derivatives */

static Derivative derivative_of(const Pass *pass, int value)
{
    return pail_is_constant(value) ? (Derivative){INDEPENDENT, pass->zero}
                                   : g_array_index(pass->derivatives, Derivative, value);
}

/* The operands in which an operation is linear while the others are fixed, as bits. */
static unsigned linear_operands(const Pass *pass, const PailInstruction *instruction)
{
    switch (instruction->opcode) {
    case PAIL_OP_ADD:
    case PAIL_OP_SUBTRACT:
    case PAIL_OP_MIX:
        return 1 | 2;
    case PAIL_OP_SELECT:
    case PAIL_OP_MERGE:
        return 2 | 4;
    case PAIL_OP_NEGATE:
    case PAIL_OP_DIVIDE:
    case PAIL_OP_COPY:
        return 1;
    case PAIL_OP_MULTIPLY:
        return derivative_of(pass, instruction->operands[0]).channel == INDEPENDENT ? 2 : 1;
    default:
        return 0;
    }
}

static Derivative differentiate(const Pass *pass, const PailInstruction *instruction, unsigned linear)
{
    int channel = INDEPENDENT;
    for (int i = 0; i < instruction->operand_count; i++) {
        int own = derivative_of(pass, instruction->operands[i]).channel;
        if (own == INDEPENDENT)
            continue;
        if (own == NOT_LINEAR || i > 2 || !(linear >> i & 1) || (channel != INDEPENDENT && channel != own))
            return (Derivative){NOT_LINEAR, pass->zero};
        channel = own;
    }
    if (channel == INDEPENDENT)
        return (Derivative){INDEPENDENT, pass->zero};
    int operands[3] = {0};
    for (int i = 0; i < instruction->operand_count; i++)
        operands[i] =
            linear >> i & 1 ? derivative_of(pass, instruction->operands[i]).slope : instruction->operands[i];
    if (instruction->opcode == PAIL_OP_COPY)
        return (Derivative){channel, operands[0]};
    return (Derivative){channel, pail_builder_compute(pass->builder, instruction->opcode, operands,
                                                      instruction->operand_count)};
}

/* A loop may add to a sum that holds the call, but no more than that. */
static bool prevents_lobe(const Pass *pass, const PailInstruction *instruction, Derivative derivative)
{
    if (instruction->opcode == PAIL_OP_CARRY) {
        Derivative before = derivative_of(pass, instruction->operands[0]);
        Derivative after = derivative_of(pass, instruction->operands[1]);
        return before.channel != after.channel || before.slope != after.slope;
    }
    return derivative.channel != INDEPENDENT && (instruction->opcode == PAIL_OP_WHILE ||
                                                 pail_operations[instruction->opcode].flags & PAIL_OP_EFFECT);
}

static bool find_derivatives(Pass *pass, int call)
{
    PailBuilder *builder = pass->builder;
    g_array_set_size(pass->derivatives, builder->producers->len);
    for (int index = 0, count = (int)builder->instructions->len; index < count; index++) {
        PailInstruction instruction = *pail_builder_at(builder, index);
        Derivative derivative = differentiate(
            pass, &instruction, index < pass->shader_length ? linear_operands(pass, &instruction) : 0);
        if (prevents_lobe(pass, &instruction, derivative))
            return false;
        for (int i = 0; i < instruction.result_count; i++)
            g_array_index(pass->derivatives, Derivative, instruction.results[i]) =
                index == call ? (Derivative){i, pail_builder_constant(builder, 1)} : derivative;
    }
    return true;
}

static bool are_independent(const Pass *pass, const int *values, int count)
{
    for (int i = 0; values && i < count; i++)
        if (derivative_of(pass, values[i]).channel != INDEPENDENT)
            return false;
    return true;
}

/* False unless each channel of Ci is linear in the call's own, and no other result needs the call. */
static bool find_weight(Pass *pass, int call, int weight[3])
{
    const PailProgram *program = pass->program;
    bool found = find_derivatives(pass, call);
    for (int global = 0; global < PAIL_GLOBAL_COUNT && found; global++)
        found = global == PAIL_GLOBAL_CI ||
                are_independent(pass, program->globals[global], pail_global_width(global));
    for (int i = 0; i < program->export_count && found; i++)
        found = are_independent(pass, program->exports[i].registers, pail_sl_width(program->exports[i].type));
    for (int i = 0; i < 3 && found; i++) {
        Derivative derivative = derivative_of(pass, program->globals[PAIL_GLOBAL_CI][i]);
        found = derivative.channel == i || derivative.channel == INDEPENDENT;
        weight[i] = derivative.slope;
    }
    return found;
}

/* ---- Handing over */

/* A LOBE has the weight, and then the operands of bsdf(): the kind, the normal and the named values. */
static void add_lobe(PailBuilder *builder, const PailInstruction *call, const int weight[3])
{
    enum { POSITION_WIDTH = 3, SPECULAR_ROUGHNESS = 9 };
    int *operands = pail_arena_array(builder->arena, int, 3 + call->operand_count);
    PailCallArgument *arguments = pail_arena_array(builder->arena, PailCallArgument, call->argument_count);
    PailInstruction lobe = {.opcode = call->opcode == PAIL_OP_EMISSION ? PAIL_OP_EMIT : PAIL_OP_LOBE,
                            .operands = memcpy(operands, weight, 3 * sizeof(int)),
                            .operand_count = 3,
                            .arguments = arguments};
    if (call->opcode == PAIL_OP_BSDF) {
        for (int i = 0; i < call->operand_count; i++)
            operands[lobe.operand_count++] = call->operands[i];
        for (int i = 0; i < call->argument_count; i++) {
            arguments[lobe.argument_count] = call->arguments[i];
            arguments[lobe.argument_count].first += 3;
            lobe.argument_count += call->arguments[i].name != NULL;
        }
    } else if (call->opcode != PAIL_OP_EMISSION) {
        const char *kind = call->opcode == PAIL_OP_DIFFUSE ? PAIL_CLASSIC_DIFFUSE : "specular";
        operands[lobe.operand_count++] = pail_builder_constant(builder, pail_sl_string_id(kind));
        for (int i = 0; i < 3; i++)
            operands[lobe.operand_count++] = call->operands[POSITION_WIDTH + i];
    }
    if (call->opcode == PAIL_OP_SPECULAR) {
        arguments[lobe.argument_count++] =
            (PailCallArgument){pail_intern("roughness"), {PAIL_SL_FLOAT, 0}, lobe.operand_count, -1};
        operands[lobe.operand_count++] = call->operands[SPECULAR_ROUGHNESS];
    }
    pail_builder_add(builder, &lobe);
}

/* What a linear instruction comes to now that operands may be zero, or KEPT. */
static int without_zeros(const PailInstruction *instruction, int zero)
{
    const int *x = instruction->operands;
    switch (instruction->opcode) {
    case PAIL_OP_ADD:
        return x[0] == zero ? x[1] : x[1] == zero ? x[0] : KEPT;
    case PAIL_OP_MULTIPLY:
        return x[0] == zero || x[1] == zero ? zero : KEPT;
    case PAIL_OP_NEGATE:
    case PAIL_OP_DIVIDE:
        return x[0] == zero ? zero : KEPT;
    case PAIL_OP_SUBTRACT:
    case PAIL_OP_MIX:
        return x[0] == zero && x[1] == zero ? zero : KEPT;
    case PAIL_OP_SELECT:
    case PAIL_OP_MERGE:
        return x[1] == zero && x[2] == zero ? zero : KEPT;
    default:
        return KEPT;
    }
}

static void replace(const int *replacements, int *values, int count)
{
    for (int i = 0; i < count; i++)
        if (!pail_is_constant(values[i]) && replacements[values[i]] != KEPT)
            values[i] = replacements[values[i]];
}

static void remove_call(const Pass *pass, int call)
{
    g_autofree int *replacements = g_new(int, pass->derivatives->len);
    for (int index = 0; index < pass->shader_length; index++) {
        PailInstruction *instruction = pail_builder_at(pass->builder, index);
        replace(replacements, instruction->operands, instruction->operand_count);
        for (int i = 0; i < instruction->result_count; i++) {
            int result = instruction->results[i];
            replacements[result] = index == call ? pass->zero
                                   : derivative_of(pass, result).channel >= 0
                                       ? without_zeros(instruction, pass->zero)
                                       : KEPT;
        }
    }
    replace(replacements, pass->program->globals[PAIL_GLOBAL_CI], 3);
}

static bool may_be_lobe(PailOpcode opcode, bool classic_too)
{
    return opcode == PAIL_OP_BSDF || opcode == PAIL_OP_EMISSION ||
           (classic_too && (opcode == PAIL_OP_DIFFUSE || opcode == PAIL_OP_SPECULAR));
}

void pail_builder_extract_lobes(PailBuilder *builder, PailProgram *program, bool classic_too)
{
    pail_assert(builder->parent == -1);
    g_autoptr(GArray) derivatives = g_array_new(FALSE, FALSE, sizeof(Derivative));
    int zero = pail_builder_constant(builder, 0);
    Pass pass = {builder, program, zero, (int)builder->instructions->len, derivatives};
    for (int index = 0, calls = 0; index < pass.shader_length && calls < PAIL_SL_MAX_LOBE_CALLS; index++) {
        PailInstruction call = *pail_builder_at(builder, index);
        if (!may_be_lobe(call.opcode, classic_too) || builder->instructions->len > PAIL_SL_MAX_INSTRUCTIONS)
            continue;
        calls++;
        builder->where = call.where;
        int weight[3];
        if (!find_weight(&pass, index, weight))
            continue;
        if (weight[0] != zero || weight[1] != zero || weight[2] != zero)
            add_lobe(builder, &call, weight);
        remove_call(&pass, index);
    }
}
