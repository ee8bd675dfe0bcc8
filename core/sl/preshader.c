/* Extracts a program's preshader from its builder, and runs it on an instance's arguments. */
#include "base/assert.h"
#include "sl/builder.h"

#include <string.h>

/* ---- Extraction */

typedef struct {
    const PailBuilder *builder;
    int *constant_slots, *value_slots; /* counted from 1 */
    GArray *initial;
} Slots;

static int slot_of(Slots *slots, int value)
{
    pail_assert(pail_builder_is_uniform(slots->builder, value));
    int *slot = pail_is_constant(value) ? &slots->constant_slots[~value] : &slots->value_slots[value];
    if (!*slot) {
        float number = pail_is_constant(value) ? pail_builder_number(slots->builder, value) : 0;
        *slot = (int)g_array_append_val(slots->initial, number)->len;
    }
    return *slot - 1;
}

static int *slots_of(Slots *slots, PailArena *arena, const int *values, int count)
{
    int *list = pail_arena_array(arena, int, count);
    for (int i = 0; i < count; i++)
        list[i] = slot_of(slots, values[i]);
    return list;
}

/* Going backward, a value has a slot just when something needs it. */
static bool is_needed(const Slots *slots, const PailInstruction *instruction)
{
    for (int i = 0; i < instruction->result_count; i++)
        if (slots->value_slots[instruction->results[i]])
            return true;
    return false;
}

void pail_builder_extract_preshader(const PailBuilder *builder, const int *outputs, PailProgram *program)
{
    PailPreshader *preshader = &program->preshader;
    g_autoptr(GArray) initial = g_array_new(FALSE, FALSE, sizeof(float));
    Slots slots = {builder, pail_arena_array0(builder->arena, int, builder->constants->len),
                   pail_arena_array0(builder->arena, int, builder->producers->len), initial};
    preshader->outputs = slots_of(&slots, program->arena, outputs, pail_preshader_output_count(preshader));
    PailPreshaderStep *end = pail_arena_array(builder->arena, PailPreshaderStep, builder->instructions->len) +
                             builder->instructions->len,
                      *first = end;
    for (int index = (int)builder->instructions->len - 1; index >= 0; index--) {
        const PailInstruction *built = pail_builder_at(builder, index);
        if (built->hoisted && is_needed(&slots, built))
            *--first =
                (PailPreshaderStep){built->opcode, built->immediate,
                                    slots_of(&slots, program->arena, built->operands, built->operand_count),
                                    slots_of(&slots, program->arena, built->results, built->result_count)};
    }
    preshader->step_count = (int)(end - first);
    preshader->steps = pail_arena_copy(program->arena, first, preshader->step_count * sizeof *first);
    preshader->slot_count = (int)initial->len;
    preshader->initial = pail_arena_copy(program->arena, initial->data, initial->len * sizeof(float));
}

/* ---- Running */

const PailValue *pail_values_for_parameter(PailValues values, const PailSlVariable *parameter)
{
    const PailValue *value = pail_values_find(values, parameter->name);
    if (!value || (value->type == PAIL_TYPE_STRING) != (parameter->type.base == PAIL_SL_STRING))
        return NULL;
    return pail_value_width(value) == pail_sl_width(parameter->type) ? value : NULL;
}

/* Where there is no argument, the slots stay zero, which is false. */
static void load_argument(const PailValue *argument, const int *results, float *slots)
{
    if (!argument)
        return;
    memset(&slots[results[0]], 0xff, sizeof(float));
    for (int i = 0; i < pail_value_width(argument); i++)
        slots[results[1 + i]] = argument->floats[i];
}

void pail_preshader_run(const PailProgram *program, PailValues arguments, PailArena *scratch, float *outputs)
{
    const PailPreshader *preshader = &program->preshader;
    PailArenaMark mark = pail_arena_mark(scratch);
    float *slots = pail_arena_copy(scratch, preshader->initial, preshader->slot_count * sizeof(float));
    for (const PailPreshaderStep *step = preshader->steps; step < preshader->steps + preshader->step_count;
         step++) {
        if (step->opcode == PAIL_OP_PARAMETER) {
            load_argument(pail_values_for_parameter(arguments, program->shader->variables[step->parameter]),
                          step->results, slots);
            continue;
        }
        float operands[PAIL_MAX_LANE_OPERANDS];
        for (int i = 0; i < pail_operations[step->opcode].lane_operands; i++)
            operands[i] = slots[step->operands[i]];
        slots[step->results[0]] = pail_operation_fold(step->opcode, operands);
    }
    for (int i = 0; i < pail_preshader_output_count(preshader); i++)
        outputs[i] = slots[preshader->outputs[i]];
    pail_arena_rewind(scratch, mark);
}
