/* Finds which instructions a change of lights can reach, and which are too costly to repeat for one. */
#include "sl/builder.h"
#include "sl/text.h"

#include <string.h>

static bool may_be_traced(const PailBuilder *builder, int name)
{
    return !pail_is_constant(name) ||
           strcmp(pail_sl_string_text(pail_builder_number(builder, name)), "raytrace") == 0;
}

static bool sees_lights(const PailBuilder *builder, const PailInstruction *instruction, PailShaderKind kind)
{
    switch (instruction->opcode) {
    case PAIL_OP_NEXT_LIGHT:
    case PAIL_OP_LOBE:
    case PAIL_OP_TRACE:
    case PAIL_OP_INDIRECT_DIFFUSE:
    case PAIL_OP_GATHER:
        return true;
    case PAIL_OP_ENVIRONMENT:
        return may_be_traced(builder, instruction->operands[0]);
    case PAIL_OP_GLOBAL:
        return instruction->immediate == PAIL_GLOBAL_CI;
    case PAIL_OP_SURFACE_MESSAGE:
        return kind != PAIL_SHADER_DISPLACEMENT;
    default:
        return (pail_operations[instruction->opcode].flags & PAIL_OP_LIGHTS) != 0;
    }
}

/* A grid's variables count, since they are evaluated from the surface. */
static bool is_costly(const PailInstruction *instruction)
{
    PailOpcode opcode = instruction->opcode;
    if (opcode == PAIL_OP_GLOBAL)
        return instruction->immediate < PAIL_GLOBAL_P;
    return opcode == PAIL_OP_DISPLACEMENT_MESSAGE ||
           (pail_operations[opcode].flags & (PAIL_OP_PATTERN | PAIL_OP_NAMED | PAIL_OP_NEIGHBOURS)) != 0;
}

/* True if that changed `to`. */
static bool merge_into(PailDependence from, PailDependence *to)
{
    bool changes = (from.after_lights && !to->after_lights) || (from.after_costly && !to->after_costly);
    to->after_lights |= from.after_lights;
    to->after_costly |= from.after_costly;
    return changes;
}

/* True if something earlier changed, as it may in a loop. */
static bool propagate(const PailBuilder *builder, PailDependence *dependences)
{
    bool again = false;
    for (int index = 0; index < (int)builder->instructions->len; index++) {
        const PailInstruction *instruction = pail_builder_at(builder, index);
        PailDependence *own = &dependences[index];
        for (int i = 0; i < instruction->operand_count; i++)
            if (!pail_is_constant(instruction->operands[i]))
                merge_into(dependences[pail_builder_producer(builder, instruction->operands[i])], own);
        if (instruction->parent >= 0)
            own->after_lights |= dependences[instruction->parent].after_lights;
        if (instruction->opcode == PAIL_OP_WHILE)
            again |= merge_into(*own, &dependences[instruction->parent]);
        if (instruction->opcode == PAIL_OP_CARRY)
            again |= merge_into(*own, &dependences[pail_builder_producer(builder, instruction->operands[0])]);
    }
    return again;
}

const PailDependence *pail_builder_find_dependences(const PailBuilder *builder, PailShaderKind kind)
{
    enum { MAX_PASSES = 32 };
    int count = (int)builder->instructions->len;
    PailDependence *dependences = pail_arena_array(builder->arena, PailDependence, count);
    for (int index = 0; index < count; index++) {
        const PailInstruction *instruction = pail_builder_at(builder, index);
        bool sees = sees_lights(builder, instruction, kind), costly = is_costly(instruction);
        dependences[index] = (PailDependence){
            .sees_lights = sees, .costly = costly, .after_lights = sees, .after_costly = costly};
    }
    for (int pass = 0; pass < MAX_PASSES; pass++)
        if (!propagate(builder, dependences))
            return dependences;
    /* It is always safe to count more as lit. */
    for (int index = 0; index < count; index++)
        dependences[index].after_lights = true;
    return dependences;
}
