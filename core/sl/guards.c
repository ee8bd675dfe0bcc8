/* Finds what an instance's arguments decide, as conditions for the preshader to evaluate.
 *
 * A program never knows its arguments, so it cannot drop `Kr * trace(P, R)` because Kr is 0. Instead each
 * instruction gets a guard: the condition under which some result needs it. Here that of trace() is Kr != 0,
 * and the machine skips it otherwise. A skipped instruction gives zeros, so the product is 0 whatever the
 * call would have given.
 *
 * All conditions are conservative. They are values of the builder: constant, or hoisted. */
#include "base/assert.h"
#include "base/hash.h"
#include "sl/builder.h"

/* How far back a proof of equality looks. */
enum { MAX_PROOF_DEPTH = 64 };

static int both(PailBuilder *builder, int a, int b)
{
    return a == b ? a : pail_compute(builder, PAIL_OP_AND, a, b);
}

static bool implies(const PailBuilder *builder, int condition, int consequence)
{
    const PailInstruction *conjunction = pail_builder_made_by(builder, condition, PAIL_OP_AND);
    return condition == consequence || (conjunction && (conjunction->operands[0] == consequence ||
                                                        conjunction->operands[1] == consequence));
}

static int either(PailBuilder *builder, int a, int b)
{
    return implies(builder, a, b) ? b : implies(builder, b, a) ? a : pail_compute(builder, PAIL_OP_OR, a, b);
}

/* ---- Proofs of equality. False and 0 are one constant. */

typedef struct {
    int value, other, condition;
} Proof;

static guint proof_hash(const void *key)
{
    const Proof *proof = key;
    return pail_hash_pair(proof->value, proof->other);
}

static gboolean proof_equal(const void *first, const void *second)
{
    const Proof *a = first, *b = second;
    return a->value == b->value && a->other == b->other;
}

static int equal_if(PailBuilder *builder, int value, int other, int depth);

/* For an operation that gives its first operand when its second is `identity`. */
static int passes_through_if(PailBuilder *builder, int first, int second, int identity, int other, int depth)
{
    return both(builder, equal_if(builder, first, other, depth), equal_if(builder, second, identity, depth));
}

/* For a commutative one. With `absorbs`, it gives `other` when either operand is that, as a product does 0.
 */
static int combines_to_if(PailBuilder *builder, const int *x, int identity, bool absorbs, int other,
                          int depth)
{
    if (absorbs)
        return either(builder, equal_if(builder, x[0], other, depth), equal_if(builder, x[1], other, depth));
    return either(builder, passes_through_if(builder, x[0], x[1], identity, other, depth),
                  passes_through_if(builder, x[1], x[0], identity, other, depth));
}

static int result_equal_if(PailBuilder *builder, PailOpcode opcode, const int *x, int other, int depth)
{
    int zero = pail_builder_constant(builder, 0), one = pail_builder_constant(builder, 1);
    int truth = pail_builder_truth(builder, true);
    switch (opcode) {
    case PAIL_OP_ADD:
        return combines_to_if(builder, x, zero, false, other, depth);
    case PAIL_OP_MULTIPLY:
        return combines_to_if(builder, x, one, other == zero, other, depth);
    case PAIL_OP_AND:
        return combines_to_if(builder, x, truth, other == zero, other, depth);
    case PAIL_OP_OR:
        return combines_to_if(builder, x, zero, other == truth, other, depth);
    case PAIL_OP_SUBTRACT:
        return passes_through_if(builder, x[0], x[1], zero, other, depth);
    case PAIL_OP_DIVIDE:
    case PAIL_OP_POW:
        return passes_through_if(builder, x[0], x[1], one, other, depth);
    case PAIL_OP_MIX:
        return either(builder, passes_through_if(builder, x[0], x[2], zero, other, depth),
                      passes_through_if(builder, x[1], x[2], one, other, depth));
    case PAIL_OP_NOT:
        return other == zero || other == truth ? equal_if(builder, x[0], other == zero ? truth : zero, depth)
                                               : zero;
    case PAIL_OP_IF:
        return equal_if(builder, x[0], other, depth);
    case PAIL_OP_SELECT:
    case PAIL_OP_MERGE:
        return both(
            builder,
            either(builder, equal_if(builder, x[1], other, depth), equal_if(builder, x[0], zero, depth)),
            either(builder, equal_if(builder, x[2], other, depth), equal_if(builder, x[0], truth, depth)));
    default:
        return zero;
    }
}

static int equal_if(PailBuilder *builder, int value, int other, int depth)
{
    if (value == other)
        return pail_builder_truth(builder, true);
    if (pail_builder_is_uniform(builder, value) && pail_builder_is_uniform(builder, other))
        return other == pail_builder_truth(builder, true)
                   ? value
                   : pail_compute(builder, PAIL_OP_EQUAL, value, other);
    if (pail_builder_is_uniform(builder, value) || depth == MAX_PROOF_DEPTH)
        return pail_builder_truth(builder, false);
    Proof proof = {value, other, 0};
    const Proof *known = g_hash_table_lookup(builder->proofs, &proof);
    if (known)
        return known->condition;
    const PailInstruction *producer = pail_builder_at(builder, pail_builder_producer(builder, value));
    proof.condition = result_equal_if(builder, producer->opcode, producer->operands, other, depth + 1);
    g_hash_table_add(builder->proofs, pail_arena_copy(builder->arena, &proof, sizeof proof));
    return proof.condition;
}

int pail_builder_equal_if(PailBuilder *builder, const int *values, const int *others, int count)
{
    if (!builder->proofs)
        builder->proofs = g_hash_table_new(proof_hash, proof_equal);
    int condition = pail_builder_truth(builder, true);
    for (int i = 0; i < count; i++)
        condition = both(builder, condition, equal_if(builder, values[i], others[i], 0));
    pail_assert(pail_builder_is_uniform(builder, condition));
    return condition;
}

/* ---- Guards: liveness analysis, with a condition where there would be a bit */

typedef struct {
    PailBuilder *builder;
    int *needed_if; /* for each instruction that there was at the start */
} Liveness;

static void need_value(Liveness *liveness, int value, int condition)
{
    if (pail_builder_is_uniform(liveness->builder, value))
        return;
    int *needed_if = &liveness->needed_if[pail_builder_producer(liveness->builder, value)];
    *needed_if = either(liveness->builder, *needed_if, condition);
}

static void need_results(Liveness *liveness, const PailProgram *program)
{
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        for (int i = 0; program->globals[global] && i < pail_global_width(global); i++)
            need_value(liveness, program->globals[global][i], program->sets[global]);
    int always = pail_builder_truth(liveness->builder, true);
    for (int index = 0; index < program->export_count; index++)
        for (int i = 0; i < pail_sl_width(program->exports[index].type); i++)
            need_value(liveness, program->exports[index].registers[i], always);
}

static void need_effects(Liveness *liveness, int count)
{
    PailBuilder *builder = liveness->builder;
    int always = pail_builder_truth(builder, true), zero = pail_builder_constant(builder, 0);
    for (int index = 0; index < count; index++) {
        PailInstruction instruction = *pail_builder_at(builder, index);
        if (instruction.opcode == PAIL_OP_LOBE || instruction.opcode == PAIL_OP_EMIT) {
            int weightless =
                pail_builder_equal_if(builder, instruction.operands, (const int[]){zero, zero, zero}, 3);
            liveness->needed_if[index] = pail_compute(builder, PAIL_OP_NOT, weightless);
        } else if (pail_operations[instruction.opcode].flags & PAIL_OP_EFFECT) {
            for (int at = index; at >= 0; at = pail_builder_at(builder, at)->parent)
                liveness->needed_if[at] = always;
        }
    }
}

/* A loop is needed as a whole, if anything after it needs a value that it carries. */
static void need_loop(Liveness *liveness, int repeat)
{
    PailBuilder *builder = liveness->builder;
    pail_assert(pail_builder_at(builder, pail_builder_at(builder, repeat)->parent)->opcode == PAIL_OP_LOOP);
    int *loop = &liveness->needed_if[pail_builder_at(builder, repeat)->parent];
    for (int carry = repeat - 1; pail_builder_at(builder, carry)->opcode == PAIL_OP_CARRY; carry--) {
        int copy = pail_builder_producer(builder, pail_builder_at(builder, carry)->operands[0]);
        *loop = either(builder, *loop, liveness->needed_if[copy]);
    }
}

/* The condition under which operand `index` makes no difference to the result. */
static int ignored_if(PailBuilder *builder, PailOpcode opcode, const int *x, int index)
{
    int zero = pail_builder_constant(builder, 0);
    if (opcode == PAIL_OP_MULTIPLY)
        return pail_builder_equal_if(builder, &x[!index], &zero, 1);
    if (opcode == PAIL_OP_MIX && index < 2)
        return pail_builder_equal_if(builder, &x[2], &(int){pail_builder_constant(builder, index == 0)}, 1);
    if ((opcode == PAIL_OP_SELECT || opcode == PAIL_OP_MERGE) && index > 0)
        return pail_builder_equal_if(builder, &x[0], &(int){pail_builder_truth(builder, index == 2)}, 1);
    return zero;
}

static bool is_control(PailOpcode opcode)
{
    return opcode >= PAIL_OP_IF && opcode <= PAIL_OP_REPEAT && opcode != PAIL_OP_MERGE;
}

static void guard_instruction(Liveness *liveness, int index)
{
    PailBuilder *builder = liveness->builder;
    PailInstruction instruction = *pail_builder_at(builder, index);
    if (instruction.opcode == PAIL_OP_REPEAT)
        need_loop(liveness, index);
    bool is_of_loop = instruction.opcode == PAIL_OP_WHILE || instruction.opcode == PAIL_OP_CARRY;
    int needed_if = liveness->needed_if[is_of_loop ? instruction.parent : index];
    pail_builder_at(builder, index)->guard =
        is_control(instruction.opcode) ? pail_builder_truth(builder, true) : needed_if;
    for (int i = 0; i < instruction.operand_count && needed_if != pail_builder_truth(builder, false); i++) {
        if (pail_builder_is_uniform(builder, instruction.operands[i]))
            continue;
        int ignored = ignored_if(builder, instruction.opcode, instruction.operands, i);
        need_value(liveness, instruction.operands[i],
                   both(builder, needed_if, pail_compute(builder, PAIL_OP_NOT, ignored)));
    }
}

void pail_builder_add_guards(PailBuilder *builder, const PailProgram *program)
{
    int count = (int)builder->instructions->len;
    Liveness liveness = {builder, pail_arena_array(builder->arena, int, count)};
    for (int index = 0; index < count; index++)
        liveness.needed_if[index] = pail_builder_truth(builder, false);
    need_effects(&liveness, count);
    need_results(&liveness, program);
    for (int index = count - 1; index >= 0; index--)
        guard_instruction(&liveness, index);
}
