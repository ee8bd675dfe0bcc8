/* Turns a builder's instructions into a program: drops the dead ones, joins multiplications to additions,
 * gives values registers, links the jumps, and sets the preshader apart. */
#include "base/assert.h"
#include "base/wide.h"
#include "sl/builder.h"
#include "sl/language_limits.h"

typedef struct {
    bool live;
    int end;        /* IF, LOOP: its END_IF or REPEAT */
    int carry;      /* a loop's COPY: its CARRY, or 0 */
    int first_free; /* the first value that is last read here, counted from 1 */
} InstructionInfo;

typedef struct {
    int reads, last_read;
    int next_free;           /* as InstructionInfo.first_free */
    int location;            /* its register; or for a uniform its number, counted from 1 */
    PailCondition condition; /* if it serves as one */
} LiveRange;

typedef struct {
    PailBuilder *builder;
    PailProgram *program;
    int count;
    InstructionInfo *infos;        /* for each instruction */
    LiveRange *ranges;             /* for each value */
    int *constant_registers;       /* counted from 1 */
    GArray *uniforms, *conditions; /* the values that the preshader gives */
    GArray *pending;
    const PailDependence *dependences;
} Backend;

typedef void (*ResultVisitor)(Backend *backend, int *value);

static void visit_results(Backend *backend, ResultVisitor visit)
{
    const PailProgram *program = backend->program;
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        for (int i = 0; program->globals[global] && i < pail_global_width(global); i++)
            visit(backend, &program->globals[global][i]);
    for (int index = 0; index < program->export_count; index++)
        for (int i = 0; i < pail_sl_width(program->exports[index].type); i++)
            visit(backend, &program->exports[index].registers[i]);
}

/* ---- Dead code elimination */

static void mark_live(Backend *backend, int index)
{
    if (index < 0 || backend->infos[index].live)
        return;
    backend->infos[index].live = true;
    g_array_append_val(backend->pending, index);
}

static void mark_value_live(Backend *backend, int *value)
{
    if (pail_builder_is_uniform(backend->builder, *value))
        return;
    backend->ranges[*value].reads++;
    mark_live(backend, pail_builder_producer(backend->builder, *value));
}

static bool can_be_recalled(const Backend *backend, int index)
{
    const PailInstruction *instruction = pail_builder_at(backend->builder, index);
    return backend->dependences[index].after_costly && !backend->dependences[index].after_lights &&
           instruction->result_count > 0 && instruction->opcode != PAIL_OP_IF &&
           instruction->opcode != PAIL_OP_COPY;
}

/* With `recalls`, the search ends at each value that a memo can give, and marks it as remembered. */
static void find_live(Backend *backend, bool recalls)
{
    memset(backend->infos, 0, (backend->count + 1) * sizeof(InstructionInfo));
    memset(backend->ranges, 0, backend->builder->producers->len * sizeof(LiveRange));
    g_array_set_size(backend->pending, 0);
    for (int index = 0; index < backend->count; index++) {
        const PailInstruction *instruction = pail_builder_at(backend->builder, index);
        if (instruction->opcode == PAIL_OP_END_IF || instruction->opcode == PAIL_OP_REPEAT)
            backend->infos[instruction->parent].end = index;
        if (instruction->opcode == PAIL_OP_CARRY)
            backend->infos[pail_builder_producer(backend->builder, instruction->operands[0])].carry = index;
        if (pail_operations[instruction->opcode].flags & PAIL_OP_EFFECT)
            mark_live(backend, index);
    }
    visit_results(backend, mark_value_live);
    for (guint done = 0; done < backend->pending->len; done++) {
        int index = g_array_index(backend->pending, int, done);
        PailInstruction *instruction = pail_builder_at(backend->builder, index);
        const InstructionInfo *info = &backend->infos[index];
        mark_live(backend, instruction->parent);
        mark_live(backend, info->end ? info->end : -1);
        mark_live(backend, info->carry ? info->carry : -1);
        mark_live(backend, instruction->opcode == PAIL_OP_LOOP ? index + 1 : -1);
        bool recalled = recalls && can_be_recalled(backend, index);
        instruction->remembered |= recalled;
        for (int i = 0; i < instruction->operand_count && !recalled; i++)
            mark_value_live(backend, &instruction->operands[i]);
    }
}

/* An ELSE is live if its branch has a live instruction. */
static void find_live_elses(Backend *backend)
{
    int next_live = -1;
    for (int index = backend->count - 1; index >= 0; index--) {
        const PailInstruction *instruction = pail_builder_at(backend->builder, index);
        if (instruction->opcode == PAIL_OP_ELSE && backend->infos[instruction->parent].live)
            backend->infos[index].live = next_live != backend->infos[instruction->parent].end;
        if (backend->infos[index].live)
            next_live = index;
    }
}

/* One pass over the grid instead of two. The product is still rounded, so the bits are the same. */
static void fuse_multiply_add(Backend *backend, PailInstruction *sum)
{
    for (int side = 0; side < 2 && sum->opcode == PAIL_OP_ADD; side++) {
        int value = sum->operands[side];
        if (pail_is_constant(value) || backend->ranges[value].reads != 1)
            continue;
        int index = pail_builder_producer(backend->builder, value);
        const PailInstruction *product = pail_builder_at(backend->builder, index);
        if (product->opcode != PAIL_OP_MULTIPLY || product->parent != sum->parent || product->remembered)
            continue;
        int operands[] = {product->operands[0], product->operands[1], sum->operands[!side]};
        sum->opcode = PAIL_OP_MULTIPLY_ADD;
        sum->operands = pail_arena_copy(backend->builder->arena, operands, sizeof operands);
        sum->operand_count = 3;
        backend->infos[index].live = false;
    }
}

static int operands_read_everywhere(const PailInstruction *instruction)
{
    unsigned flags = pail_operations[instruction->opcode].flags;
    if (!(flags & PAIL_OP_NEIGHBOURS))
        return flags & PAIL_OP_LIGHTS ? 3 : 0;
    return instruction->operand_count;
}

static bool is_uniform_branch(const Backend *backend, const PailInstruction *instruction)
{
    return instruction->opcode == PAIL_OP_IF &&
           pail_builder_is_uniform(backend->builder, instruction->operands[0]);
}

/* If a derivative reads what was computed under a condition, all points must compute it. */
static void widen_for_neighbours(Backend *backend, const PailInstruction *instruction)
{
    for (int i = 0; i < operands_read_everywhere(instruction); i++) {
        if (pail_is_constant(instruction->operands[i]))
            continue;
        PailInstruction *at = pail_builder_at(
            backend->builder, pail_builder_producer(backend->builder, instruction->operands[i]));
        PailInstruction *outermost = NULL;
        while (at->parent >= 0) {
            at = pail_builder_at(backend->builder, at->parent);
            outermost = is_uniform_branch(backend, at) ? outermost : at;
        }
        if (outermost)
            outermost->whole = true;
    }
}

/* Notes what the whole shader does, which holds for each of its slices too. */
static void find_traits(Backend *backend)
{
    PailProgram *program = backend->program;
    for (int index = 0; index < backend->count; index++) {
        if (backend->infos[index].live) {
            widen_for_neighbours(backend, pail_builder_at(backend->builder, index));
            program->sees_lights |= backend->dependences[index].sees_lights;
            program->costly |= backend->dependences[index].costly;
        }
    }
    const int *opacity = program->globals[PAIL_GLOBAL_OI];
    for (int i = 0; opacity && i < 3; i++)
        if (!pail_is_constant(opacity[i]))
            program->lit_opacity |=
                backend->dependences[pail_builder_producer(backend->builder, opacity[i])].after_lights;
}

static void take_slice(Backend *backend, PailSlice slice)
{
    if (slice != PAIL_SLICE_WHOLE)
        find_live(backend, true);
    if (slice == PAIL_SLICE_RECORDING)
        find_live(backend, false);
    for (int index = 0; index < backend->count && slice == PAIL_SLICE_LIT; index++) {
        PailInstruction *instruction = pail_builder_at(backend->builder, index);
        if (instruction->remembered) {
            instruction->opcode = PAIL_OP_RECALL;
            instruction->guard = pail_builder_truth(backend->builder, true);
            instruction->operand_count = instruction->argument_count = 0;
            instruction->remembered = false;
        }
    }
}

/* ---- Registers */

static void extend_live_range(Backend *backend, int value, int index)
{
    if (!pail_builder_is_uniform(backend->builder, value))
        backend->ranges[value].last_read = MAX(backend->ranges[value].last_read, index);
    else if (pail_is_constant(value) && !backend->constant_registers[~value])
        backend->constant_registers[~value] = ++backend->program->constant_count;
    else if (!pail_is_constant(value) && !backend->ranges[value].location)
        backend->ranges[value].location = (int)g_array_append_val(backend->uniforms, value)->len;
}

static void keep_live_to_end(Backend *backend, int *value)
{
    extend_live_range(backend, *value, backend->count);
}

/* A value that a loop reads from outside stays live until the loop ends. */
static void extend_live_ranges(Backend *backend, int index)
{
    const PailInstruction *instruction = pail_builder_at(backend->builder, index);
    for (int i = 0; i < instruction->operand_count; i++) {
        int value = instruction->operands[i], last = index;
        int made = pail_is_constant(value) ? index : pail_builder_producer(backend->builder, value);
        for (int outer = instruction->parent; outer > made;
             outer = pail_builder_at(backend->builder, outer)->parent)
            if (pail_builder_at(backend->builder, outer)->opcode == PAIL_OP_LOOP)
                last = backend->infos[outer].end;
        extend_live_range(backend, value, last);
    }
    for (int i = 0; i < instruction->result_count; i++)
        extend_live_range(backend, instruction->results[i], index);
}

static void to_register(Backend *backend, int *value)
{
    if (pail_is_constant(*value))
        *value = backend->constant_registers[~*value] - 1;
    else if (pail_builder_is_uniform(backend->builder, *value))
        *value = backend->program->constant_count + backend->ranges[*value].location - 1;
    else
        *value = backend->ranges[*value].location;
}

static PailCondition to_condition(Backend *backend, int value)
{
    pail_assert(pail_builder_is_uniform(backend->builder, value));
    if (pail_is_constant(value))
        return value == pail_builder_truth(backend->builder, false) ? PAIL_NEVER : PAIL_ALWAYS;
    if (!backend->ranges[value].condition)
        backend->ranges[value].condition = (int)g_array_append_val(backend->conditions, value)->len - 1;
    return backend->ranges[value].condition;
}

/* A result never shares a register with an operand. The last freed is used first, as it is in the cache. */
static void allocate_registers(Backend *backend, int index, GArray *free_registers)
{
    PailInstruction *instruction = pail_builder_at(backend->builder, index);
    for (int i = 0; i < instruction->operand_count; i++) {
        int value = instruction->operands[i];
        if (i < 3 && !pail_builder_is_uniform(backend->builder, value) &&
            backend->ranges[value].last_read == index)
            instruction->last_reads |= 1U << i;
        to_register(backend, &instruction->operands[i]);
    }
    for (int i = 0; i < instruction->result_count; i++) {
        LiveRange *range = &backend->ranges[instruction->results[i]];
        range->location = free_registers->len ? g_array_index(free_registers, int, free_registers->len - 1)
                                              : backend->program->register_count++;
        g_array_set_size(free_registers, MAX(free_registers->len, 1) - 1);
        range->next_free = backend->infos[range->last_read].first_free;
        backend->infos[range->last_read].first_free = instruction->results[i] + 1;
        instruction->results[i] = range->location;
    }
    for (int at = backend->infos[index].first_free; at; at = backend->ranges[at - 1].next_free)
        g_array_append_val(free_registers, backend->ranges[at - 1].location);
}

static void store_constants(Backend *backend)
{
    PailProgram *program = backend->program;
    float *constants = pail_arena_array(program->arena, float, (program->constant_count * PAIL_LANES));
    for (int i = 0; i < (int)backend->builder->constants->len; i++)
        if (backend->constant_registers[i])
            pail_wide_store(constants + (backend->constant_registers[i] - 1) * PAIL_LANES,
                            pail_wide(pail_builder_number(backend->builder, ~i)));
    program->constants = constants;
    program->register_count = program->constant_count + (int)backend->uniforms->len;
}

/* ---- Emitting the instructions */

/* Roughly its time, in additions. */
static int cost_of(PailOpcode opcode)
{
    unsigned flags = pail_operations[opcode].flags;
    if (flags & PAIL_OP_NAMED)
        return 400;
    if (flags & PAIL_OP_PATTERN)
        return 30;
    return flags & (PAIL_OP_COSTLY | PAIL_OP_LIGHTS | PAIL_OP_NEIGHBOURS) ? 10 : 1;
}

/* IF goes to its ELSE or END_IF, ELSE to its END_IF, WHILE past its REPEAT, and REPEAT to its WHILE. */
static void link_jumps(PailProgram *program, PailInstruction *code)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int));
    for (int index = 0; index < program->instruction_count; index++) {
        PailOpcode opcode = code[index].opcode;

        if (opcode == PAIL_OP_ELSE || opcode == PAIL_OP_END_IF || opcode == PAIL_OP_REPEAT) {
            pail_assert(open->len > 0);
            int opener = g_array_index(open, int, open->len - 1);
            g_array_set_size(open, open->len - 1);
            code[opener].immediate = index + (opcode == PAIL_OP_REPEAT);
            code[index].immediate = opener;
            for (int inner = opener; opcode == PAIL_OP_REPEAT && inner <= index; inner++)
                code[index].weight += cost_of(code[inner].opcode);
        }
        if (opcode == PAIL_OP_IF || opcode == PAIL_OP_ELSE || opcode == PAIL_OP_WHILE)
            g_array_append_val(open, index);
        program->nesting = MAX(program->nesting, (int)open->len);
    }
    pail_assert(open->len == 0);
}

static void list_instructions(Backend *backend)
{
    PailProgram *program = backend->program;
    PailInstruction *code = pail_arena_array(program->arena, PailInstruction, program->instruction_count);
    PailInstruction *next = code;
    g_autoptr(GArray) free_registers = g_array_new(FALSE, FALSE, sizeof(int));
    for (int index = 0; index < backend->count; index++) {
        if (!backend->infos[index].live)
            continue;
        allocate_registers(backend, index, free_registers);
        const PailInstruction *built = pail_builder_at(backend->builder, index);
        *next = *built;
        next->guard = to_condition(backend, built->guard);
        if (built->opcode != PAIL_OP_GLOBAL && built->opcode != PAIL_OP_PARAMETER &&
            built->opcode != PAIL_OP_PUBLISH)
            next->immediate = index;
        next->operands = pail_arena_array(program->arena, int, built->operand_count + built->result_count);
        next->results = next->operands + built->operand_count;
        memcpy(next->operands, built->operands, built->operand_count * sizeof(int));
        memcpy(next->results, built->results, built->result_count * sizeof(int));
        if (built->argument_count > 0)
            next->arguments = pail_arena_copy(program->arena, built->arguments,
                                              built->argument_count * sizeof(PailCallArgument));
        next++;
    }
    pail_assert(next == code + program->instruction_count);
    link_jumps(program, code);
    program->instructions = code;
}

static void finish_preshader(Backend *backend)
{
    PailProgram *program = backend->program;
    program->opaque = to_condition(backend, program->opaque);
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        program->sets[global] = to_condition(backend, program->sets[global]);
    program->preshader.uniform_count = (int)backend->uniforms->len;
    program->preshader.condition_count = (int)backend->conditions->len;
    GArray *outputs =
        g_array_append_vals(backend->uniforms, backend->conditions->data, backend->conditions->len);
    pail_builder_extract_preshader(backend->builder, &g_array_index(outputs, int, 0), program);
}

bool pail_builder_finish(PailBuilder *builder, PailProgram *program, PailSlice slice)
{
    pail_assert(builder->parent == -1);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) uniforms = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) conditions = g_array_new(FALSE, FALSE, sizeof(int));
    const int truths[] = {
        [PAIL_ALWAYS] = pail_builder_truth(builder, true), [PAIL_NEVER] = pail_builder_truth(builder, false)};
    Backend backend = {.builder = builder,
                       .program = program,
                       .count = (int)builder->instructions->len,
                       .infos =
                           pail_arena_array0(builder->arena, InstructionInfo, builder->instructions->len + 1),
                       .ranges = pail_arena_array0(builder->arena, LiveRange, builder->producers->len),
                       .constant_registers = pail_arena_array0(builder->arena, int, builder->constants->len),
                       .uniforms = uniforms,
                       .conditions = g_array_append_vals(conditions, truths, G_N_ELEMENTS(truths)),
                       .pending = pending,
                       .dependences = pail_builder_find_dependences(builder, program->shader->kind)};
    find_live(&backend, false);
    find_traits(&backend);
    take_slice(&backend, slice);
    for (int index = 0; index < backend.count; index++)
        if (backend.infos[index].live)
            fuse_multiply_add(&backend, pail_builder_at(builder, index));
    find_live_elses(&backend);
    for (int index = 0; index < backend.count; index++) {
        if (backend.infos[index].live) {
            extend_live_ranges(&backend, index);
            program->instruction_count++;
        }
    }
    visit_results(&backend, keep_live_to_end);
    store_constants(&backend);
    list_instructions(&backend);
    visit_results(&backend, to_register);
    finish_preshader(&backend);
    return program->register_count - pail_program_fixed_registers(program) <= PAIL_SL_MAX_REGISTERS;
}
