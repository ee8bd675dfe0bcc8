/* Turns a builder's instructions into a program: drops the dead ones, joins multiplications to additions,
 * gives values registers, and links the jumps. */
#include "base/wide.h"
#include "sl/builder.h"
#include "sl/language_limits.h"

typedef struct {
    bool live;
    int end;        /* IF, LOOP: its END_IF or REPEAT */
    int carry;      /* a loop's COPY: its CARRY, or 0 */
    int first_free; /* the first value that is last read here, counted from 1 */
} Note;

typedef struct {
    int reads, last_read;
    int next_free; /* as Note.first_free */
    int home;      /* its register */
} Life;

typedef struct {
    PailBuilder *builder;
    PailProgram *program;
    int count;
    Note *notes;         /* for each instruction */
    Life *lives;         /* for each value */
    int *constant_homes; /* counted from 1 */
    GArray *pending;
    const PailDependence *dependences;
} Finish;

typedef void (*ResultVisitor)(Finish *finish, int *value);

static void visit_results(Finish *finish, ResultVisitor visit)
{
    const PailProgram *program = finish->program;
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        for (int i = 0;
             program->globals[global] && i < pail_sl_width(pail_sl_library()->globals[global]->type); i++)
            visit(finish, &program->globals[global][i]);
    for (int index = 0; index < program->export_count; index++)
        for (int i = 0; i < pail_sl_width(program->exports[index].type); i++)
            visit(finish, &program->exports[index].registers[i]);
}

/* ---- What is needed */

static void need(Finish *finish, int index)
{
    if (index < 0 || finish->notes[index].live)
        return;
    finish->notes[index].live = true;
    g_array_append_val(finish->pending, index);
}

static void need_value(Finish *finish, int *value)
{
    if (pail_is_constant(*value))
        return;
    finish->lives[*value].reads++;
    need(finish, pail_builder_producer(finish->builder, *value));
}

static bool can_be_recalled(const Finish *finish, int index)
{
    const PailInstruction *instruction = pail_builder_at(finish->builder, index);
    return finish->dependences[index].dear && !finish->dependences[index].lit &&
           instruction->result_count > 0 && instruction->opcode != PAIL_OP_IF &&
           instruction->opcode != PAIL_OP_COPY;
}

/* With `recalls`, the search ends at each value that a memo can give, and marks it as remembered. */
static void find_needed(Finish *finish, bool recalls)
{
    memset(finish->notes, 0, (finish->count + 1) * sizeof(Note));
    memset(finish->lives, 0, finish->builder->producers->len * sizeof(Life));
    g_array_set_size(finish->pending, 0);
    for (int index = 0; index < finish->count; index++) {
        const PailInstruction *instruction = pail_builder_at(finish->builder, index);
        if (instruction->opcode == PAIL_OP_END_IF || instruction->opcode == PAIL_OP_REPEAT)
            finish->notes[instruction->parent].end = index;
        if (instruction->opcode == PAIL_OP_CARRY)
            finish->notes[pail_builder_producer(finish->builder, instruction->operands[0])].carry = index;
        if (pail_operations[instruction->opcode].flags & PAIL_OP_EFFECT)
            need(finish, index);
    }
    visit_results(finish, need_value);
    for (guint done = 0; done < finish->pending->len; done++) {
        int index = g_array_index(finish->pending, int, done);
        PailInstruction *instruction = pail_builder_at(finish->builder, index);
        const Note *note = &finish->notes[index];
        need(finish, instruction->parent);
        need(finish, note->end ? note->end : -1);
        need(finish, note->carry ? note->carry : -1);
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
        if (instruction->opcode == PAIL_OP_ELSE && finish->notes[instruction->parent].live)
            finish->notes[index].live = next_live != finish->notes[instruction->parent].end;
        if (finish->notes[index].live)
            next_live = index;
    }
}

/* One pass over the grid instead of two. The product is still rounded, so the bits are the same. */
static void join_multiplication(Finish *finish, PailInstruction *sum)
{
    for (int side = 0; side < 2 && sum->opcode == PAIL_OP_ADD; side++) {
        int value = sum->operands[side];
        if (pail_is_constant(value) || finish->lives[value].reads != 1)
            continue;
        int index = pail_builder_producer(finish->builder, value);
        const PailInstruction *product = pail_builder_at(finish->builder, index);
        if (product->opcode != PAIL_OP_MULTIPLY || product->parent != sum->parent || product->remembered)
            continue;
        int operands[] = {product->operands[0], product->operands[1], sum->operands[!side]};
        sum->opcode = PAIL_OP_MULTIPLY_ADD;
        sum->operands = pail_arena_copy(finish->builder->arena, operands, sizeof operands);
        sum->operand_count = 3;
        finish->notes[index].live = false;
    }
}

static int operands_read_everywhere(const PailInstruction *instruction)
{
    unsigned flags = pail_operations[instruction->opcode].flags;
    if (!(flags & PAIL_OP_NEIGHBOURS))
        return flags & PAIL_OP_LIGHTS ? 3 : 0;
    return instruction->operand_count;
}

/* If a derivative reads what was computed under a condition, all points must compute it. */
static void widen_for_neighbours(Finish *finish, const PailInstruction *instruction)
{
    for (int i = 0; i < operands_read_everywhere(instruction); i++) {
        if (pail_is_constant(instruction->operands[i]))
            continue;
        PailInstruction *outer = pail_builder_at(
            finish->builder, pail_builder_producer(finish->builder, instruction->operands[i]));
        if (outer->parent < 0)
            continue;
        while (outer->parent >= 0)
            outer = pail_builder_at(finish->builder, outer->parent);
        outer->whole = true;
    }
}

/* Notes what the whole shader does, which holds for each of its slices too. */
static void survey(Finish *finish)
{
    PailProgram *program = finish->program;
    for (int index = 0; index < finish->count; index++) {
        if (finish->notes[index].live) {
            widen_for_neighbours(finish, pail_builder_at(finish->builder, index));
            program->sees_lights |= finish->dependences[index].sees_lights;
            program->costly |= finish->dependences[index].costly;
        }
    }
    const int *opacity = program->globals[PAIL_GLOBAL_OI];
    for (int i = 0; opacity && i < 3; i++)
        if (!pail_is_constant(opacity[i]))
            program->lit_opacity |=
                finish->dependences[pail_builder_producer(finish->builder, opacity[i])].lit;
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
            instruction->operand_count = instruction->argument_count = 0;
            instruction->remembered = false;
        }
    }
}

/* ---- Registers */

static void read_until(Finish *finish, int value, int index)
{
    if (!pail_is_constant(value))
        finish->lives[value].last_read = MAX(finish->lives[value].last_read, index);
    else if (!finish->constant_homes[~value])
        finish->constant_homes[~value] = ++finish->program->constant_count;
}

static void read_to_the_end(Finish *finish, int *value)
{
    read_until(finish, *value, finish->count);
}

/* What a loop reads from outside it lives until the loop ends. */
static void note_reads(Finish *finish, int index)
{
    const PailInstruction *instruction = pail_builder_at(finish->builder, index);
    for (int i = 0; i < instruction->operand_count; i++) {
        int value = instruction->operands[i], last = index;
        int made = pail_is_constant(value) ? index : pail_builder_producer(finish->builder, value);
        for (int outer = instruction->parent; outer > made;
             outer = pail_builder_at(finish->builder, outer)->parent)
            if (pail_builder_at(finish->builder, outer)->opcode == PAIL_OP_LOOP)
                last = finish->notes[outer].end;
        read_until(finish, value, last);
    }
    for (int i = 0; i < instruction->result_count; i++)
        read_until(finish, instruction->results[i], index);
}

static void move_home(Finish *finish, int *value)
{
    *value = pail_is_constant(*value) ? finish->constant_homes[~*value] - 1 : finish->lives[*value].home;
}

/* A result never shares a register with an operand. The last freed is used first, as it is in the cache. */
static void give_registers(Finish *finish, int index, GArray *spare)
{
    PailInstruction *instruction = pail_builder_at(finish->builder, index);
    for (int i = 0; i < instruction->operand_count; i++) {
        int value = instruction->operands[i];
        if (i < 3 && !pail_is_constant(value) && finish->lives[value].last_read == index)
            instruction->last_reads |= 1U << i;
        move_home(finish, &instruction->operands[i]);
    }
    for (int i = 0; i < instruction->result_count; i++) {
        Life *life = &finish->lives[instruction->results[i]];
        life->home =
            spare->len ? g_array_index(spare, int, spare->len - 1) : finish->program->register_count++;
        g_array_set_size(spare, MAX(spare->len, 1) - 1);
        life->next_free = finish->notes[life->last_read].first_free;
        finish->notes[life->last_read].first_free = instruction->results[i] + 1;
        instruction->results[i] = life->home;
    }
    for (int at = finish->notes[index].first_free; at; at = finish->lives[at - 1].next_free)
        g_array_append_val(spare, finish->lives[at - 1].home);
}

static void store_constants(Finish *finish)
{
    PailProgram *program = finish->program;
    float *constants = pail_arena_array(program->arena, float, (program->constant_count * PAIL_LANES));
    for (int i = 0; i < (int)finish->builder->constants->len; i++)
        if (finish->constant_homes[i])
            pail_wide_store(constants + (finish->constant_homes[i] - 1) * PAIL_LANES,
                            pail_wide(pail_builder_number(finish->builder, ~i)));
    program->constants = constants;
    program->register_count = program->constant_count;
}

/* ---- The list */

/* Roughly its time, in additions. */
static int weight_of(PailOpcode opcode)
{
    unsigned flags = pail_operations[opcode].flags;
    if (flags & PAIL_OP_NAMED)
        return 400;
    if (opcode == PAIL_OP_NOISE || opcode == PAIL_OP_PERIODIC_NOISE)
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
}

static void list_instructions(Finish *finish)
{
    PailProgram *program = finish->program;
    PailInstruction *code = pail_arena_array(program->arena, PailInstruction, program->instruction_count);
    PailInstruction *next = code;
    g_autoptr(GArray) spare = g_array_new(FALSE, FALSE, sizeof(int));
    for (int index = 0; index < finish->count; index++) {
        if (!finish->notes[index].live)
            continue;
        give_registers(finish, index, spare);
        const PailInstruction *built = pail_builder_at(finish->builder, index);
        *next = *built;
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
    link_jumps(program, code);
    program->instructions = code;
}

bool pail_builder_finish(PailBuilder *builder, PailProgram *program, PailSlice slice)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(int));
    Finish finish = {.builder = builder,
                     .program = program,
                     .count = (int)builder->instructions->len,
                     .notes = pail_arena_array0(builder->arena, Note, builder->instructions->len + 1),
                     .lives = pail_arena_array0(builder->arena, Life, builder->producers->len),
                     .constant_homes = pail_arena_array0(builder->arena, int, builder->constants->len),
                     .pending = pending,
                     .dependences = pail_builder_find_dependences(builder, program->shader->kind)};
    find_needed(&finish, false);
    survey(&finish);
    take_slice(&finish, slice);
    for (int index = 0; index < finish.count; index++)
        if (finish.notes[index].live)
            join_multiplication(&finish, pail_builder_at(builder, index));
    find_needed_elses(&finish);
    for (int index = 0; index < finish.count; index++) {
        if (finish.notes[index].live) {

            note_reads(&finish, index);
            program->instruction_count++;
        }
    }
    visit_results(&finish, read_to_the_end);
    store_constants(&finish);
    list_instructions(&finish);
    visit_results(&finish, move_home);
    return program->register_count - program->constant_count <= PAIL_SL_MAX_REGISTERS;
}
