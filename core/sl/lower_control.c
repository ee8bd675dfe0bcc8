/* Lowers statements. A break, continue or return is no instruction: it sets the jump slot, and what
 * follows runs only where that is still zero. */
#include "sl/lower.h"

/* A loop whose condition is constant is unrolled while it stays within these. */
enum { MAX_UNROLLED_INSTRUCTIONS = 600, MAX_UNROLLED_STEPS = 1000000 };

static void add_control(PailLowering *lowering, PailOpcode opcode, int *operands, int count)
{
    pail_builder_add(&lowering->builder,
                     &(PailInstruction){.opcode = opcode, .operands = operands, .operand_count = count});
}

static PailOperands read_all(PailLowering *lowering, int count)
{
    return pail_lower_read(lowering, (PailSlots){0, count});
}

static void write_all(PailLowering *lowering, PailOperands values)
{
    g_array_set_size(lowering->slots, values.count);
    pail_lower_write(lowering, (PailSlots){0, values.count}, values);
}

static int number(PailLowering *lowering, int whole)
{
    return pail_builder_constant(&lowering->builder, (float)whole);
}

static int *jump_slot(const PailLowering *lowering)
{
    return pail_lower_slot(lowering, PAIL_JUMP_SLOT);
}

/* ---- Conditions */

PailBranch pail_lower_if(PailLowering *lowering, int condition)
{
    return (PailBranch){.taken = pail_compute(&lowering->builder, PAIL_OP_IF, condition),
                        .before = read_all(lowering, (int)lowering->slots->len)};
}

void pail_lower_else(PailLowering *lowering, PailBranch *branch)
{
    branch->after_then = read_all(lowering, branch->before.count);
    write_all(lowering, branch->before);
    add_control(lowering, PAIL_OP_ELSE, &branch->taken, 1);
}

void pail_lower_end_if(PailLowering *lowering, const PailBranch *branch)
{
    add_control(lowering, PAIL_OP_END_IF, NULL, 0);
    g_array_set_size(lowering->slots, branch->before.count);
    for (int i = 0; i < branch->before.count; i++) {
        int *slot = pail_lower_slot(lowering, i);
        if (*slot != branch->after_then.items[i])
            *slot = pail_compute(&lowering->builder, PAIL_OP_MERGE, branch->taken,
                                 branch->after_then.items[i], *slot);
    }
}

static void lower_branches(PailLowering *lowering, const PailSlNode *node)
{
    int condition = pail_lower_expression(lowering, node->children[0]).items[0];
    if (pail_is_constant(condition)) {
        pail_lower_statement(lowering, node->children[condition == number(lowering, 0) ? 2 : 1]);
        return;
    }
    PailBranch branch = pail_lower_if(lowering, condition);
    pail_lower_statement(lowering, node->children[1]);
    pail_lower_else(lowering, &branch);
    pail_lower_statement(lowering, node->children[2]);
    pail_lower_end_if(lowering, &branch);
}

/* Opens a branch for the points that have not jumped. */
static PailBranch unless_jumped(PailLowering *lowering)
{
    PailBranch branch = pail_lower_if(
        lowering, pail_compute(&lowering->builder, PAIL_OP_EQUAL, *jump_slot(lowering), number(lowering, 0)));
    *jump_slot(lowering) = number(lowering, 0);
    return branch;
}

static void close_branch(PailLowering *lowering, PailBranch *branch)
{
    pail_lower_else(lowering, branch);
    pail_lower_end_if(lowering, branch);
}

static void lower_sequence(PailLowering *lowering, PailSlNode *const *statements, int count)
{
    int done = 0;
    while (done < count && *jump_slot(lowering) == number(lowering, 0))
        pail_lower_statement(lowering, statements[done++]);
    if (done == count || pail_is_constant(*jump_slot(lowering)))
        return;
    PailBranch branch = unless_jumped(lowering);
    lowering->depth++;
    lower_sequence(lowering, statements + done, count - done);
    lowering->depth--;
    close_branch(lowering, &branch);
}

/* ---- Loops. The slot `continuing` says whether a point makes another iteration. */

static void test_again(PailLowering *lowering, const PailSlNode *loop, PailSlots continuing)
{
    pail_lower_statement(lowering, loop->children[2]);
    pail_lower_write(lowering, continuing, pail_lower_expression(lowering, loop->children[0]));
}

static void lower_iteration(PailLowering *lowering, const PailSlNode *loop, PailSlots continuing)
{
    PailBuilder *builder = &lowering->builder;
    PailArenaMark mark = pail_arena_mark(lowering->scratch);
    int zero = number(lowering, 0);
    *jump_slot(lowering) = zero;
    pail_lower_statement(lowering, loop->children[1]);
    int jump = *jump_slot(lowering);
    int continues = pail_compute(builder, PAIL_OP_EQUAL, jump, number(lowering, PAIL_JUMP_CONTINUE));
    jump = loop->jump <= PAIL_JUMP_CONTINUE ? zero
                                            : pail_compute(builder, PAIL_OP_SELECT, continues, zero, jump);
    *jump_slot(lowering) = jump;
    *pail_lower_slot(lowering, continuing.first) = pail_builder_truth(builder, false);
    if (jump == zero) {
        test_again(lowering, loop, continuing);
    } else if (!pail_is_constant(jump)) {
        PailBranch branch = unless_jumped(lowering);
        test_again(lowering, loop, continuing);
        close_branch(lowering, &branch);
    }
    pail_arena_rewind(lowering->scratch, mark);
}

/* Ends an iteration by giving each carried value its next one. One that another CARRY replaces is copied
 * first. */
static void carry_values(PailLowering *lowering, PailOperands entry, const bool *carried, int first_copy,
                         int loop_start)
{
    PailBuilder *builder = &lowering->builder;
    for (int i = 0; i < entry.count; i++) {
        int *next = pail_lower_slot(lowering, i);
        int made = pail_is_constant(*next) ? -1 : pail_builder_producer(builder, *next);
        if (carried[i] && *next != entry.items[i] && made >= first_copy && made < loop_start)
            *next = pail_compute(builder, PAIL_OP_COPY, *next);
    }
    for (int i = 0; i < entry.count; i++)
        if (carried[i] && *pail_lower_slot(lowering, i) != entry.items[i])
            add_control(lowering, PAIL_OP_CARRY, (int[]){entry.items[i], *pail_lower_slot(lowering, i)}, 2);
}

/* Lowers the loop as if only the `carried` slots changed in it. If others do, marks them and says false. */
static bool try_loop(PailLowering *lowering, const PailSlNode *loop, PailSlots continuing, bool *carried)
{
    PailBuilder *builder = &lowering->builder;
    int count = (int)lowering->slots->len, first_copy = (int)builder->instructions->len;
    for (int i = 0; i < count; i++)
        if (carried[i])
            *pail_lower_slot(lowering, i) =
                pail_compute(builder, PAIL_OP_COPY, *pail_lower_slot(lowering, i));
    PailOperands entry = read_all(lowering, count);
    int loop_start = (int)builder->instructions->len;
    add_control(lowering, PAIL_OP_LOOP, NULL, 0);
    add_control(lowering, PAIL_OP_WHILE, &entry.items[continuing.first], 1);
    lower_iteration(lowering, loop, continuing);
    carry_values(lowering, entry, carried, first_copy, loop_start);
    if (lowering->library_depth == 0)
        builder->where = loop->where;
    add_control(lowering, PAIL_OP_REPEAT, NULL, 0);
    bool complete = true;
    for (int i = 0; i < count; i++) {
        bool changed = *pail_lower_slot(lowering, i) != entry.items[i];
        complete &= carried[i] || !changed;
        carried[i] |= changed;
    }
    write_all(lowering, entry);
    return complete;
}

static void lower_rolled_loop(PailLowering *lowering, const PailSlNode *loop, PailSlots continuing)
{
    PailOperands before = read_all(lowering, (int)lowering->slots->len);
    bool *carried = pail_arena_array0(lowering->scratch, bool, before.count);
    int start = (int)lowering->builder.instructions->len;
    carried[continuing.first] = true;
    while (!try_loop(lowering, loop, continuing, carried)) {
        pail_builder_rewind(&lowering->builder, start);
        write_all(lowering, before);
    }
}

static void lower_loop(PailLowering *lowering, const PailSlNode *loop)
{
    PailBuilder *builder = &lowering->builder;
    PailSlots continuing = pail_lower_push(lowering, 1);
    pail_lower_write(lowering, continuing, pail_lower_expression(lowering, loop->children[0]));
    guint last_instruction = builder->instructions->len + MAX_UNROLLED_INSTRUCTIONS;
    size_t last_step = lowering->steps + MAX_UNROLLED_STEPS;
    while (*pail_lower_slot(lowering, continuing.first) == pail_builder_truth(builder, true) &&
           builder->instructions->len < last_instruction && lowering->steps < last_step)
        lower_iteration(lowering, loop, continuing);
    if (*pail_lower_slot(lowering, continuing.first) != pail_builder_truth(builder, false))
        lower_rolled_loop(lowering, loop, continuing);
    int zero = number(lowering, 0);
    int farther =
        pail_compute(builder, PAIL_OP_SUBTRACT, *jump_slot(lowering), number(lowering, PAIL_JUMP_BREAK));
    *jump_slot(lowering) =
        loop->jump <= PAIL_JUMP_BREAK ? zero : pail_compute(builder, PAIL_OP_MAX, farther, zero);
    g_array_set_size(lowering->slots, continuing.first);
}

/* ---- Statements */

static void lower_declaration(PailLowering *lowering, const PailSlNode *node)
{
    PailOperands values = node->child_count
                              ? pail_lower_value_for(lowering, node->variable, node->children[0])
                              : (PailOperands){0};
    PailSlots storage = pail_lower_push(lowering, pail_sl_width(node->variable->type));
    pail_lower_write(lowering, storage, values);
    lowering->storage[node->variable->number] = storage;
}

void pail_lower_statement(PailLowering *lowering, const PailSlNode *node)
{
    PailArenaMark mark = pail_arena_mark(lowering->scratch);
    guint slot_count = lowering->slots->len;
    lowering->depth++;
    pail_lower_count_steps(lowering, 1);
    switch (node->kind) {
    case PAIL_NODE_BLOCK:
        lower_sequence(lowering, node->children, node->child_count);
        g_array_set_size(lowering->slots, slot_count);
        break;
    case PAIL_NODE_DECLARE:
        lower_declaration(lowering, node);
        break;
    case PAIL_NODE_IF:
        lower_branches(lowering, node);
        break;
    case PAIL_NODE_LOOP:
        lower_loop(lowering, node);
        break;
    case PAIL_NODE_JUMP:
        if (node->child_count > 0) {
            PailOperands values = pail_lower_expression(lowering, node->children[0]);
            pail_lower_write(lowering, lowering->result, values);
        }
        *jump_slot(lowering) = number(lowering, node->jump);
        break;
    default:
        pail_lower_expression(lowering, node);
    }
    lowering->depth--;
    pail_arena_rewind(lowering->scratch, mark);
}
