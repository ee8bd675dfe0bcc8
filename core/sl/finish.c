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
    int place;               /* its register; or for a uniform its number, counted from 1 */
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
} Finish;

typedef void (*ResultVisitor)(Finish *finish, int *value);

static void visit_results(Finish *finish, ResultVisitor visit)
{
    const PailProgram *program = finish->program;
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        for (int i = 0; program->globals[global] && i < pail_global_width(global); i++)
            visit(finish, &program->globals[global][i]);
    for (int index = 0; index < program->export_count; index++)
        for (int i = 0; i < pail_sl_width(program->exports[index].type); i++)
            visit(finish, &program->exports[index].registers[i]);
}

/* ---- What is needed */

static void need(Finish *finish, int index)
{
    if (index < 0 || finish->infos[index].live)
        return;
    finish->infos[index].live = true;
    g_array_append_val(finish->pending, index);
}

static void need_value(Finish *finish, int *value)
{
    if (pail_builder_is_uniform(finish->builder, *value))
        return;
    finish->ranges[*value].reads++;
    need(finish, pail_builder_producer(finish->builder, *value));
}

static bool can_be_recalled(const Finish *finish, int index)
{
    const PailInstruction *instruction = pail_builder_at(finish->builder, index);
    return finish->dependences[index].after_costly && !finish->dependences[index].after_lights &&
           instruction->result_count > 0 && instruction->opcode != PAIL_OP_IF &&
           instruction->opcode != PAIL_OP_COPY;
}

/* With `recalls`, the search ends at each value that a memo can give, and marks it as remembered. */
static void find_needed(Finish *finish, bool recalls)
{
    memset(finish->infos, 0, (finish->count + 1) * sizeof(InstructionInfo));
    memset(finish->ranges, 0, finish->builder->producers->len * sizeof(LiveRange));
    g_array_set_size(finish->pending, 0);
    for (int index = 0; index < finish->count; index++) {
        const PailInstruction *instruction = pail_builder_at(finish->builder, index);
        if (instruction->opcode == PAIL_OP_END_IF || instruction->opcode == PAIL_OP_REPEAT)
            finish->infos[instruction->parent].end = index;
        if (instruction->opcode == PAIL_OP_CARRY)
            finish->infos[pail_builder_producer(finish->builder, instruction->operands[0])].carry = index;
        if (pail_operations[instruction->opcode].flags & PAIL_OP_EFFECT)
            need(finish, index);
    }
    visit_results(finish, need_value);
    for (guint done = 0; done < finish->pending->len; done++) {
        int index = g_array_index(finish->pending, int, done);
        PailInstruction *instruction = pail_builder_at(finish->builder, index);
        const InstructionInfo *info = &finish->infos[index];
        need(finish, instruction->parent);
        need(finish, info->end ? info->end : -1);
        need(finish, info->carry ? info->carry : -1);
        need(finish, instruction->opcode == PAIL_OP_LOOP ? index + 1 : -1);
        bool recalled = recalls && can_be_recalled(finish, index);
        instruction->remembered |= recalled;
        for (int i = 0; i < instruction->operand_count && !recalled; i++)
            need_value(finish, &instruction->operands[i]);
    }
}

/* An ELSE is needed when something follows it. */
static void find_needed_elses(Finish *finish)
{
    int next_live = -1;
    for (int index = finish->count - 1; index >= 0; index--) {
        const PailInstruction *instruction = pail_builder_at(finish->builder, index);
        if (instruction->opcode == PAIL_OP_ELSE && finish->infos[instruction->parent].live)
            finish->infos[index].live = next_live != finish->infos[instruction->parent].end;
        if (finish->infos[index].live)
            next_live = index;
    }
}

/* One pass over the grid instead of two. The product is still rounded, so the bits are the same. */
static void fuse_multiply_add(Finish *finish, PailInstruction *sum)
{
    for (int side = 0; side < 2 && sum->opcode == PAIL_OP_ADD; side++) {
        int value = sum->operands[side];
        if (pail_is_constant(value) || finish->ranges[value].reads != 1)
            continue;
        int index = pail_builder_producer(finish->builder, value);
        const PailInstruction *product = pail_builder_at(finish->builder, index);
        if (product->opcode != PAIL_OP_MULTIPLY || product->parent != sum->parent || product->remembered)
            continue;
        int operands[] = {product->operands[0], product->operands[1], sum->operands[!side]};
        sum->opcode = PAIL_OP_MULTIPLY_ADD;
        sum->operands = pail_arena_copy(finish->builder->arena, operands, sizeof operands);
        sum->operand_count = 3;
        finish->infos[index].live = false;
    }
}

static int operands_read_everywhere(const PailInstruction *instruction)
{
    unsigned flags = pail_operations[instruction->opcode].flags;
    if (!(flags & PAIL_OP_NEIGHBOURS))
        return flags & PAIL_OP_LIGHTS ? 3 : 0;
    return instruction->operand_count;
}

static bool is_uniform_branch(const Finish *finish, const PailInstruction *instruction)
{
    return instruction->opcode == PAIL_OP_IF &&
           pail_builder_is_uniform(finish->builder, instruction->operands[0]);
}

/* If a derivative reads what was computed under a condition, all points must compute it. */
static void widen_for_neighbours(Finish *finish, const PailInstruction *instruction)
{
    for (int i = 0; i < operands_read_everywhere(instruction); i++) {
        if (pail_is_constant(instruction->operands[i]))
            continue;
        PailInstruction *at = pail_builder_at(
            finish->builder, pail_builder_producer(finish->builder, instruction->operands[i]));
        PailInstruction *outermost = NULL;
        while (at->parent >= 0) {
            at = pail_builder_at(finish->builder, at->parent);
            outermost = is_uniform_branch(finish, at) ? outermost : at;
        }
        if (outermost)
            outermost->whole = true;
    }
}

/* Notes what the whole shader does, which holds for each of its slices too. */
static void find_traits(Finish *finish)
{
    PailProgram *program = finish->program;
    for (int index = 0; index < finish->count; index++) {
        if (finish->infos[index].live) {
            widen_for_neighbours(finish, pail_builder_at(finish->builder, index));
            program->sees_lights |= finish->dependences[index].sees_lights;
            program->costly |= finish->dependences[index].costly;
        }
    }
    const int *opacity = program->globals[PAIL_GLOBAL_OI];
    for (int i = 0; opacity && i < 3; i++)
        if (!pail_is_constant(opacity[i]))
            program->lit_opacity |=
                finish->dependences[pail_builder_producer(finish->builder, opacity[i])].after_lights;
}

static void take_slice(Finish *finish, PailSlice slice)
{
    if (slice != PAIL_SLICE_WHOLE)
        find_needed(finish, true);
    if (slice == PAIL_SLICE_RECORDING)
        find_needed(finish, false);
    for (int index = 0; index < finish->count && slice == PAIL_SLICE_LIT; index++) {
        PailInstruction *instruction = pail_builder_at(finish->builder, index);
        if (instruction->remembered) {
            instruction->opcode = PAIL_OP_RECALL;
            instruction->guard = pail_builder_truth(finish->builder, true);
            instruction->operand_count = instruction->argument_count = 0;
            instruction->remembered = false;
        }
    }
}

/* ---- Registers */

static void read_until(Finish *finish, int value, int index)
{
    if (!pail_builder_is_uniform(finish->builder, value))
        finish->ranges[value].last_read = MAX(finish->ranges[value].last_read, index);
    else if (pail_is_constant(value) && !finish->constant_registers[~value])
        finish->constant_registers[~value] = ++finish->program->constant_count;
    else if (!pail_is_constant(value) && !finish->ranges[value].place)
        finish->ranges[value].place = (int)g_array_append_val(finish->uniforms, value)->len;
}

static void read_to_the_end(Finish *finish, int *value)
{
    read_until(finish, *value, finish->count);
}

/* What a loop reads from outside it ranges until the loop ends. */
static void note_reads(Finish *finish, int index)
{
    const PailInstruction *instruction = pail_builder_at(finish->builder, index);
    for (int i = 0; i < instruction->operand_count; i++) {
        int value = instruction->operands[i], last = index;
        int made = pail_is_constant(value) ? index : pail_builder_producer(finish->builder, value);
        for (int outer = instruction->parent; outer > made;
             outer = pail_builder_at(finish->builder, outer)->parent)
            if (pail_builder_at(finish->builder, outer)->opcode == PAIL_OP_LOOP)
                last = finish->infos[outer].end;
        read_until(finish, value, last);
    }
    for (int i = 0; i < instruction->result_count; i++)
        read_until(finish, instruction->results[i], index);
}

static void to_register(Finish *finish, int *value)
{
    if (pail_is_constant(*value))
        *value = finish->constant_registers[~*value] - 1;
    else if (pail_builder_is_uniform(finish->builder, *value))
        *value = finish->program->constant_count + finish->ranges[*value].place - 1;
    else
        *value = finish->ranges[*value].place;
}

static PailCondition to_condition(Finish *finish, int value)
{
    pail_assert(pail_builder_is_uniform(finish->builder, value));
    if (pail_is_constant(value))
        return value == pail_builder_truth(finish->builder, false) ? PAIL_NEVER : PAIL_ALWAYS;
    if (!finish->ranges[value].condition)
        finish->ranges[value].condition = (int)g_array_append_val(finish->conditions, value)->len - 1;
    return finish->ranges[value].condition;
}

/* A result never shares a register with an operand. The last freed is used first, as it is in the cache. */
static void allocate_registers(Finish *finish, int index, GArray *free_registers)
{
    PailInstruction *instruction = pail_builder_at(finish->builder, index);
    for (int i = 0; i < instruction->operand_count; i++) {
        int value = instruction->operands[i];
        if (i < 3 && !pail_builder_is_uniform(finish->builder, value) &&
            finish->ranges[value].last_read == index)
            instruction->last_reads |= 1U << i;
        to_register(finish, &instruction->operands[i]);
    }
    for (int i = 0; i < instruction->result_count; i++) {
        LiveRange *range = &finish->ranges[instruction->results[i]];
        range->place = free_registers->len ? g_array_index(free_registers, int, free_registers->len - 1)
                                           : finish->program->register_count++;
        g_array_set_size(free_registers, MAX(free_registers->len, 1) - 1);
        range->next_free = finish->infos[range->last_read].first_free;
        finish->infos[range->last_read].first_free = instruction->results[i] + 1;
        instruction->results[i] = range->place;
    }
    for (int at = finish->infos[index].first_free; at; at = finish->ranges[at - 1].next_free)
        g_array_append_val(free_registers, finish->ranges[at - 1].place);
}

static void store_constants(Finish *finish)
{
    PailProgram *program = finish->program;
    float *constants = pail_arena_array(program->arena, float, (program->constant_count * PAIL_LANES));
    for (int i = 0; i < (int)finish->builder->constants->len; i++)
        if (finish->constant_registers[i])
            pail_wide_store(constants + (finish->constant_registers[i] - 1) * PAIL_LANES,
                            pail_wide(pail_builder_number(finish->builder, ~i)));
    program->constants = constants;
    program->register_count = program->constant_count + (int)finish->uniforms->len;
}

/* ---- The list */

/* Roughly its time, in additions. */
static int weight_of(PailOpcode opcode)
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
                code[index].weight += weight_of(code[inner].opcode);
        }
        if (opcode == PAIL_OP_IF || opcode == PAIL_OP_ELSE || opcode == PAIL_OP_WHILE)
            g_array_append_val(open, index);
        program->nesting = MAX(program->nesting, (int)open->len);
    }
    pail_assert(open->len == 0);
}

static void list_instructions(Finish *finish)
{
    PailProgram *program = finish->program;
    PailInstruction *code = pail_arena_array(program->arena, PailInstruction, program->instruction_count);
    PailInstruction *next = code;
    g_autoptr(GArray) free_registers = g_array_new(FALSE, FALSE, sizeof(int));
    for (int index = 0; index < finish->count; index++) {
        if (!finish->infos[index].live)
            continue;
        allocate_registers(finish, index, free_registers);
        const PailInstruction *built = pail_builder_at(finish->builder, index);
        *next = *built;
        next->guard = to_condition(finish, built->guard);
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

static void finish_preshader(Finish *finish)
{
    PailProgram *program = finish->program;
    program->opaque = to_condition(finish, program->opaque);
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        program->sets[global] = to_condition(finish, program->sets[global]);
    program->preshader.uniform_count = (int)finish->uniforms->len;
    program->preshader.condition_count = (int)finish->conditions->len;
    GArray *outputs =
        g_array_append_vals(finish->uniforms, finish->conditions->data, finish->conditions->len);
    pail_builder_extract_preshader(finish->builder, &g_array_index(outputs, int, 0), program);
}

bool pail_builder_finish(PailBuilder *builder, PailProgram *program, PailSlice slice)
{
    pail_assert(builder->parent == -1);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) uniforms = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GArray) conditions = g_array_new(FALSE, FALSE, sizeof(int));
    const int truths[] = {
        [PAIL_ALWAYS] = pail_builder_truth(builder, true), [PAIL_NEVER] = pail_builder_truth(builder, false)};
    Finish finish = {.builder = builder,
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
    find_needed(&finish, false);
    find_traits(&finish);
    take_slice(&finish, slice);
    for (int index = 0; index < finish.count; index++)
        if (finish.infos[index].live)
            fuse_multiply_add(&finish, pail_builder_at(builder, index));
    find_needed_elses(&finish);
    for (int index = 0; index < finish.count; index++) {
        if (finish.infos[index].live) {
            note_reads(&finish, index);
            program->instruction_count++;
        }
    }
    visit_results(&finish, read_to_the_end);
    store_constants(&finish);
    list_instructions(&finish);
    visit_results(&finish, to_register);
    finish_preshader(&finish);
    return program->register_count - pail_program_fixed_registers(program) <= PAIL_SL_MAX_REGISTERS;
}
