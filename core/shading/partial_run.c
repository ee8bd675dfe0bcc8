/* See partial_run.h. Both sides of a branch are run, and MERGE chooses. What a loop carries is unknown. */
#include "shading/partial_run.h"

#include "geometry/primvars.h"

#define UNKNOWN ((PailPartialValue){0})

static PailPartialValue constant(float number)
{
    return (PailPartialValue){true, number, 0, 0};
}

bool pail_partial_all_are(const PailPartialValue *values, int count, float number)
{
    bool are = true;
    for (int i = 0; i < count; i++)
        are = are && pail_partial_is_constant(values[i]) && values[i].base == number;
    return are;
}

/* ---- Lane operations. False is 0, and true is a NaN. */

static bool is_zero(PailPartialValue value)
{
    return pail_partial_all_are(&value, 1, 0);
}

static PailPartialValue add(PailPartialValue a, PailPartialValue b)
{
    return (PailPartialValue){a.known && b.known, a.base + b.base, a.by_s + b.by_s, a.by_t + b.by_t};
}

static PailPartialValue scale(PailPartialValue a, float factor)
{
    return factor == 0 ? constant(0)
                       : (PailPartialValue){a.known, a.base * factor, a.by_s * factor, a.by_t * factor};
}

static PailPartialValue multiply(PailPartialValue a, PailPartialValue b)
{
    return pail_partial_is_constant(b)   ? scale(a, b.base)
           : pail_partial_is_constant(a) ? scale(b, a.base)
                                         : UNKNOWN;
}

static PailPartialValue choose(PailPartialValue condition, PailPartialValue yes, PailPartialValue no)
{
    if (pail_partial_is_constant(condition))
        return is_zero(condition) ? no : yes;
    return pail_partial_is_constant(no) && pail_partial_all_are(&yes, 1, no.base) ? no : UNKNOWN;
}

static PailPartialValue compute(PailOpcode opcode, const PailPartialValue *x)
{
    float numbers[PAIL_MAX_LANE_OPERANDS];
    int count = 0;
    for (; count < pail_operations[opcode].lane_operands && pail_partial_is_constant(x[count]); count++)
        numbers[count] = x[count].base;
    if (count > 0 && count == pail_operations[opcode].lane_operands)
        return constant(pail_operation_fold(opcode, numbers));
    switch (opcode) {
    case PAIL_OP_ADD:
        return add(x[0], x[1]);
    case PAIL_OP_SUBTRACT:
        return add(x[0], scale(x[1], -1));
    case PAIL_OP_NEGATE:
        return scale(x[0], -1);
    case PAIL_OP_MULTIPLY:
        return multiply(x[0], x[1]);
    case PAIL_OP_DIVIDE:
        return pail_partial_is_constant(x[1]) && !is_zero(x[1]) ? scale(x[0], 1 / x[1].base) : UNKNOWN;
    case PAIL_OP_MULTIPLY_ADD:
        return add(multiply(x[0], x[1]), x[2]);
    case PAIL_OP_DOT:
        return add(add(multiply(x[0], x[3]), multiply(x[1], x[4])), multiply(x[2], x[5]));
    case PAIL_OP_MIX:
        return add(multiply(x[0], add(constant(1), scale(x[2], -1))), multiply(x[1], x[2]));
    case PAIL_OP_AND:
        return is_zero(x[0]) || is_zero(x[1]) ? constant(0) : UNKNOWN;
    case PAIL_OP_SELECT:
    case PAIL_OP_MERGE:
        return choose(x[0], x[1], x[2]);
    case PAIL_OP_IF:
        return x[0];
    case PAIL_OP_DU:
    case PAIL_OP_DV:
        return pail_partial_is_constant(x[0]) ? constant(0) : UNKNOWN;
    default:
        return UNKNOWN;
    }
}

/* ---- Plain operations */

static PailChannel channel_of(PailPoints *points, PailPartialValue value)
{
    pail_assert(value.known);
    if (pail_partial_is_constant(value))
        return pail_channel_uniform(points->worker->scratch, value.base);
    const PailChannel *s = pail_points_global(points, PAIL_GLOBAL_S),
                      *t = pail_points_global(points, PAIL_GLOBAL_T);
    float *channel = pail_arena_array(points->worker->scratch, float, points->grid->stride);
    for (int i = 0; i < points->grid->stride; i++)
        channel[i] = value.base + value.by_s * pail_channel_at(*s, i) + value.by_t * pail_channel_at(*t, i);
    return (PailChannel){channel, PAIL_VARYING};
}

void pail_run_operation_alone(const PailPartialRun *partial, PailOperationFunction *operation,
                              const PailInstruction *instruction, const PailPartialValue *operands,
                              const PailGrid *grid, float *results)
{
    PailShadingWorker *worker = partial->worker;
    PailPoints points;
    pail_points_begin(&points, worker, grid);
    PailRun run = {.points = &points,
                   .variant = partial->variant,
                   .instance = partial->primitive->attributes->surface,
                   .registers = pail_arena_array(worker->scratch, PailRegister,
                                                 partial->variant->program->register_count),
                   .running = &(PailRunningState){.stop = grid->stride,
                                                  .mask = worker->masks + PAIL_GRID_MAX_POINTS - grid->count},
                   .stride = grid->stride};
    for (int i = 0; i < instruction->operand_count; i++)
        run.registers[instruction->operands[i]].value = channel_of(&points, operands[i]);
    for (int i = 0; i < instruction->result_count; i++)
        run.registers[instruction->results[i]].own = pail_run_scratch(&run, 1);
    operation(&run, instruction);
    for (int i = 0; i < instruction->result_count; i++)
        pail_channel_expand(run.registers[instruction->results[i]].value, grid->stride,
                            results + i * grid->stride);
    pail_points_end(&points);
}

/* ---- The walk */

typedef struct {
    const PailPartialRun *partial;
    PailPartialValue *registers;
    PailPartialResults results;
} Walk;

static void set_results(Walk *walk, const PailInstruction *instruction, PailPartialValue value)
{
    for (int i = 0; i < instruction->result_count; i++)
        walk->registers[instruction->results[i]] = value;
}

static void read_global(Walk *walk, const PailInstruction *instruction)
{
    const PailPrimitive *primitive = walk->partial->primitive;
    PailGlobal global = instruction->immediate;
    bool is_s = global == PAIL_GLOBAL_S, is_t = global == PAIL_GLOBAL_T;
    set_results(walk, instruction, (PailPartialValue){is_s || is_t, 0, is_s, is_t});
    if (global == PAIL_GLOBAL_OS && !pail_shape_primvar(primitive->poses[0].shape, "Os", 3))
        for (int i = 0; i < 3; i++)
            walk->registers[instruction->results[i]] = constant(primitive->attributes->opacity[i]);
}

/* A shader may ask a map where its alpha is. */
static void ask_texture(Walk *walk, const PailInstruction *instruction, const PailPartialValue *operands)
{
    for (int i = 0; i < instruction->operand_count; i++)
        if (!pail_partial_is_constant(operands[i]))
            return;
    float *answers =
        pail_arena_array(walk->partial->worker->scratch, float, (instruction->result_count * PAIL_LANES));
    PailGrid one_point = {.primitive = walk->partial->primitive, .count = 1, .stride = PAIL_LANES};
    pail_run_operation_alone(walk->partial, pail_op_texture_info, instruction, operands, &one_point, answers);
    for (int i = 0; i < instruction->result_count; i++)
        walk->registers[instruction->results[i]] = constant(answers[i * PAIL_LANES]);
}

static void assume_lookup(Walk *walk, const PailInstruction *instruction, const PailPartialValue *operands)
{
    for (int i = 0; i < instruction->operand_count; i++)
        if (!operands[i].known)
            return;
    walk->results.lookup_operands = pail_arena_copy(walk->partial->worker->scratch, operands,
                                                    instruction->operand_count * sizeof *operands);
    set_results(walk, instruction, constant(walk->partial->texel));
}

static void step(Walk *walk, const PailInstruction *instruction, const PailPartialValue *operands)
{
    PailPartialResults *results = &walk->results;
    PailOpcode opcode = instruction->opcode;
    PailPartialValue value = compute(opcode, operands);
    set_results(walk, instruction, value);
    if (opcode == PAIL_OP_GLOBAL)
        read_global(walk, instruction);
    else if (opcode == PAIL_OP_TEXTURE_INFO)
        ask_texture(walk, instruction, operands);
    else if (instruction == walk->partial->lookup)
        assume_lookup(walk, instruction, operands);
    else if (opcode == PAIL_OP_LOBE)
        results->scatters |= !pail_partial_all_are(operands, 3, 0);
    else if (opcode == PAIL_OP_DU || opcode == PAIL_OP_DV || opcode == PAIL_OP_CALCULATE_NORMAL)
        results->takes_derivatives |= !value.known;
    for (int i = 0; i < 3 && opcode == PAIL_OP_EMIT; i++)
        results->emission[i] = add(results->emission[i], operands[i]);
}

/* Returns the conditions. */
static const float *load_fixed_registers(Walk *walk)
{
    const PailPartialRun *partial = walk->partial;
    const PailProgram *program = partial->variant->program;
    const float *uniforms =
        pail_worker_uniforms(partial->worker, program, partial->primitive->attributes->surface);
    for (int i = 0; i < program->constant_count; i++)
        walk->registers[i] = constant(program->constants[i * PAIL_LANES]);
    for (int i = 0; i < program->preshader.uniform_count; i++)
        walk->registers[program->constant_count + i] = constant(uniforms[i]);
    return uniforms + program->preshader.uniform_count;
}

PailPartialResults pail_run_partially(const PailPartialRun *partial)
{
    const PailProgram *program = partial->variant->program;
    PailArena *scratch = partial->worker->scratch;
    Walk walk = {partial,
                 pail_arena_array(scratch, PailPartialValue, program->register_count),
                 {.emission = {constant(0), constant(0), constant(0)}, .interior_ior = constant(0)}};
    const float *conditions = load_fixed_registers(&walk);
    const PailInstruction *end = program->instructions + program->instruction_count;
    int most_operands = PAIL_MAX_LANE_OPERANDS;
    for (const PailInstruction *instruction = program->instructions; instruction < end; instruction++)
        most_operands = MAX(most_operands, instruction->operand_count);
    PailPartialValue *operands = pail_arena_array0(scratch, PailPartialValue, most_operands);

    for (const PailInstruction *instruction = program->instructions; instruction < end; instruction++) {
        if (conditions[instruction->guard] == 0) {
            set_results(&walk, instruction, constant(0));
            continue;
        }
        for (int i = 0; i < instruction->operand_count; i++)
            operands[i] = walk.registers[instruction->operands[i]];
        step(&walk, instruction, operands);
    }
    for (int i = 0; i < 3; i++) {
        walk.results.Ci[i] = walk.registers[program->globals[PAIL_GLOBAL_CI][i]];
        walk.results.Oi[i] = walk.registers[program->globals[PAIL_GLOBAL_OI][i]];
    }
    if (program->globals[PAIL_GLOBAL_INTERIOR_IOR])
        walk.results.interior_ior = walk.registers[program->globals[PAIL_GLOBAL_INTERIOR_IOR][0]];
    for (int i = 0; i < 3 && program->globals[PAIL_GLOBAL_ABSORPTION]; i++)
        walk.results.absorption[i] = walk.registers[program->globals[PAIL_GLOBAL_ABSORPTION][i]];
    return walk.results;
}
