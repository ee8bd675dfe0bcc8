/* Adds instructions, after the simplifications that need no more than their operands. */
#include "sl/builder.h"

#include "base/assert.h"
#include "base/hash.h"

#include <limits.h>
#include <string.h>

enum { BUCKET_COUNT = 4096, NOT_SIMPLER = INT_MIN };

typedef struct {
    int bucket, next_in_bucket;
    int scope; /* the IF, ELSE or LOOP that opens its part of the program, or -1 */
    bool closed;
} NumberingEntry;

/* Finds an equal instruction whose results can still be read. Indices in buckets count from 1. */
typedef struct PailValueNumbering {
    int buckets[BUCKET_COUNT];
    GArray *entries; /* one for each instruction */
    GHashTable *constants;
    int scope;
} PailValueNumbering;

void pail_builder_init(PailBuilder *builder, PailArena *arena)
{
    *builder = (PailBuilder){.arena = arena,
                             .instructions = g_array_new(FALSE, FALSE, sizeof(PailInstruction)),
                             .producers = g_array_new(FALSE, FALSE, sizeof(int)),
                             .constants = g_array_new(FALSE, FALSE, sizeof(float)),
                             .parent = -1,
                             .numbering = g_new0(PailValueNumbering, 1)};
    builder->numbering->entries = g_array_new(FALSE, FALSE, sizeof(NumberingEntry));
    builder->numbering->constants = g_hash_table_new(NULL, NULL);
    builder->numbering->scope = -1;
}

void pail_builder_clear(PailBuilder *builder)
{
    g_array_unref(builder->instructions);
    g_array_unref(builder->producers);
    g_array_unref(builder->constants);
    g_array_unref(builder->numbering->entries);
    g_hash_table_unref(builder->numbering->constants);
    g_free(builder->numbering);
    g_clear_pointer(&builder->proofs, g_hash_table_unref);
}

static int constant_of_bits(PailBuilder *builder, uint32_t bits)
{
    int value = GPOINTER_TO_INT(g_hash_table_lookup(builder->numbering->constants, GUINT_TO_POINTER(bits)));
    if (value == 0) {
        value = ~(int)builder->constants->len;
        g_array_append_val(builder->constants, bits);
        g_hash_table_insert(builder->numbering->constants, GUINT_TO_POINTER(bits), GINT_TO_POINTER(value));
    }
    return value;
}

int pail_builder_constant(PailBuilder *builder, float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return constant_of_bits(builder, bits);
}

int pail_builder_truth(PailBuilder *builder, bool truth)
{
    return constant_of_bits(builder, truth ? UINT32_MAX : 0);
}

/* ---- Value numbering, which eliminates common subexpressions */

static NumberingEntry *entry_at(const PailBuilder *builder, int index)
{
    return &g_array_index(builder->numbering->entries, NumberingEntry, index);
}

static int bucket_of(const PailInstruction *instruction)
{
    uint32_t hash = instruction->opcode;
    for (int i = 0; i < instruction->operand_count; i++)
        hash = pail_hash_pair(hash, instruction->operands[i]);
    return (int)(hash % BUCKET_COUNT);
}

static bool is_same_expression(const PailInstruction *a, const PailInstruction *b)
{
    bool same = a->opcode == b->opcode && a->operand_count == b->operand_count &&
                a->result_count == b->result_count && a->argument_count == b->argument_count &&
                (a->opcode != PAIL_OP_GLOBAL || a->immediate == b->immediate);
    for (int i = 0; same && i < a->operand_count; i++)
        same = a->operands[i] == b->operands[i];
    for (int i = 0; same && i < a->argument_count; i++)
        same = a->arguments[i].name == b->arguments[i].name &&
               a->arguments[i].type.base == b->arguments[i].type.base;
    return same;
}

static const PailInstruction *find_equal(const PailBuilder *builder, const PailInstruction *instruction,
                                         int bucket)
{
    if (pail_operations[instruction->opcode].flags & (PAIL_OP_UNIQUE | PAIL_OP_EFFECT))
        return NULL;
    int tries = 16; /* keeps huge programs from taking quadratic time */
    for (int at = builder->numbering->buckets[bucket]; at && tries--;
         at = entry_at(builder, at - 1)->next_in_bucket) {
        int scope = entry_at(builder, at - 1)->scope;
        if ((scope < 0 || !entry_at(builder, scope)->closed) &&
            is_same_expression(pail_builder_at(builder, at - 1), instruction))
            return pail_builder_at(builder, at - 1);
    }
    return NULL;
}

/* Follows the nesting after the instruction at `index`, which belongs to the construct that it closes. */
static void update_scope(PailBuilder *builder, int index)
{
    PailValueNumbering *numbering = builder->numbering;
    PailOpcode opcode = pail_builder_at(builder, index)->opcode;
    if (opcode == PAIL_OP_ELSE || opcode == PAIL_OP_END_IF || opcode == PAIL_OP_REPEAT)
        entry_at(builder, numbering->scope)->closed = true;
    if (opcode == PAIL_OP_IF || opcode == PAIL_OP_LOOP) {
        numbering->scope = builder->parent = index;
    } else if (opcode == PAIL_OP_ELSE) {
        numbering->scope = index;
    } else if (opcode == PAIL_OP_END_IF || opcode == PAIL_OP_REPEAT) {
        numbering->scope = entry_at(builder, builder->parent)->scope;
        builder->parent = pail_builder_at(builder, builder->parent)->parent;
    }
}

/* A lane operation has no effect, so it may be computed whether or not control reaches it. */
static bool can_be_hoisted(const PailBuilder *builder, const PailInstruction *instruction)
{
    bool uniform = pail_operations[instruction->opcode].lane_operands > 0;
    for (int i = 0; i < instruction->operand_count && uniform; i++)
        uniform = pail_builder_is_uniform(builder, instruction->operands[i]);
    return uniform;
}

int pail_builder_add(PailBuilder *builder, const PailInstruction *instruction)
{
    int bucket = bucket_of(instruction), index = (int)builder->instructions->len;
    const PailInstruction *equal = find_equal(builder, instruction, bucket);
    if (equal)
        return equal->results[0];
    int first = (int)builder->producers->len;
    PailInstruction copy = *instruction;
    copy.where = builder->where;
    copy.hoisted |= can_be_hoisted(builder, instruction);
    copy.parent = copy.hoisted ? -1 : builder->parent;
    copy.operands = pail_arena_array(builder->arena, int, copy.operand_count + copy.result_count);
    copy.results = copy.operands + copy.operand_count;
    for (int i = 0; i < copy.operand_count; i++)
        copy.operands[i] = instruction->operands[i];
    for (int i = 0; i < copy.result_count; i++) {
        copy.results[i] = first + i;
        g_array_append_val(builder->producers, index);
    }
    if (copy.argument_count > 0)
        copy.arguments =
            pail_arena_copy(builder->arena, copy.arguments, copy.argument_count * sizeof *copy.arguments);
    NumberingEntry entry = {bucket, builder->numbering->buckets[bucket],
                            copy.hoisted ? -1 : builder->numbering->scope, false};
    builder->numbering->buckets[bucket] = index + 1;
    g_array_append_val(builder->numbering->entries, entry);
    g_array_append_val(builder->instructions, copy);
    update_scope(builder, index);
    return first;
}

void pail_builder_rewind(PailBuilder *builder, int count)
{
    pail_assert(!builder->proofs);
    guint value_count = builder->producers->len;
    for (int index = (int)builder->instructions->len - 1; index >= count; index--) {
        builder->numbering->buckets[entry_at(builder, index)->bucket] =
            entry_at(builder, index)->next_in_bucket;
        value_count -= pail_builder_at(builder, index)->result_count;
    }
    g_array_set_size(builder->instructions, count);
    g_array_set_size(builder->numbering->entries, count);
    g_array_set_size(builder->producers, value_count);
}

/* ---- Simplification. As in any shading language, 0 * x is 0 whatever x may be. */

static bool is(const PailBuilder *builder, int value, float number)
{
    return pail_is_constant(value) && pail_builder_number(builder, value) == number;
}

const PailInstruction *pail_builder_made_by(const PailBuilder *builder, int value, PailOpcode opcode)
{
    if (pail_is_constant(value))
        return NULL;
    const PailInstruction *instruction = pail_builder_at(builder, pail_builder_producer(builder, value));
    return instruction->opcode == opcode ? instruction : NULL;
}

static int simplify_choice(PailBuilder *builder, PailOpcode opcode, const int *x)
{
    if (pail_is_constant(x[0]) || x[1] == x[2])
        return is(builder, x[0], 0) ? x[2] : x[1];
    const PailInstruction *branch = pail_builder_made_by(builder, x[0], PAIL_OP_IF);
    if (branch && pail_builder_is_uniform(builder, branch->operands[0]) &&
        pail_builder_is_uniform(builder, x[1]) && pail_builder_is_uniform(builder, x[2]))
        return pail_compute(builder, PAIL_OP_SELECT, branch->operands[0], x[1], x[2]);
    int yes = pail_builder_truth(builder, true), no = pail_builder_truth(builder, false);
    if (x[1] == yes && x[2] == no)
        return x[0];
    if (x[1] == no && x[2] == yes)
        return pail_compute(builder, PAIL_OP_NOT, x[0]);
    if (opcode == PAIL_OP_SELECT && x[2] == no)
        return pail_compute(builder, PAIL_OP_AND, x[0], x[1]);
    return opcode == PAIL_OP_SELECT && x[1] == yes ? pail_compute(builder, PAIL_OP_OR, x[0], x[2])
                                                   : NOT_SIMPLER;
}

/* (c ? a : b) == k, for constants a, b and k, reduces to c, !c or a constant. Tests of the jump slot have
 * this form. */
static int simplify_equal(PailBuilder *builder, const int *x)
{
    const PailInstruction *merge = pail_builder_made_by(builder, x[0], PAIL_OP_MERGE);
    if (!merge || !pail_is_constant(x[1]))
        return NOT_SIMPLER;
    const int *y = merge->operands;
    if (!pail_is_constant(y[1]) || !pail_is_constant(y[2]))
        return NOT_SIMPLER;
    return pail_compute(builder, PAIL_OP_SELECT, y[0], pail_compute(builder, PAIL_OP_EQUAL, y[1], x[1]),
                        pail_compute(builder, PAIL_OP_EQUAL, y[2], x[1]));
}

/* A dot product with a zero component is cheaper as separate products. */
static int simplify_dot(PailBuilder *builder, const int *x)
{
    bool has_zero = false;
    for (int i = 0; i < 6; i++)
        has_zero |= is(builder, x[i], 0);
    if (!has_zero)
        return NOT_SIMPLER;
    int sum = pail_builder_constant(builder, 0);
    for (int i = 0; i < 3; i++)
        sum =
            pail_compute(builder, PAIL_OP_ADD, sum, pail_compute(builder, PAIL_OP_MULTIPLY, x[i], x[3 + i]));
    return sum;
}

/* For the commutative operations, a constant operand comes second. */
static int simplify(PailBuilder *builder, PailOpcode opcode, const int *x)
{
    switch (opcode) {
    case PAIL_OP_ADD:
    case PAIL_OP_SUBTRACT:
        return is(builder, x[1], 0) ? x[0] : NOT_SIMPLER;
    case PAIL_OP_MULTIPLY:
        return is(builder, x[1], 1) ? x[0] : is(builder, x[1], 0) ? x[1] : NOT_SIMPLER;
    case PAIL_OP_DIVIDE:
    case PAIL_OP_POW:
        return is(builder, x[1], 1) ? x[0] : NOT_SIMPLER;
    case PAIL_OP_AND:
    case PAIL_OP_OR:
        if (x[1] == pail_builder_truth(builder, opcode == PAIL_OP_AND))
            return x[0];
        return x[1] == pail_builder_truth(builder, opcode != PAIL_OP_AND) ? x[1] : NOT_SIMPLER;
    case PAIL_OP_NEGATE:
    case PAIL_OP_NOT: {
        const PailInstruction *inverse = pail_builder_made_by(builder, x[0], opcode);
        return inverse ? inverse->operands[0] : NOT_SIMPLER;
    }
    case PAIL_OP_MIX:
        return x[0] == x[1] || is(builder, x[2], 0) ? x[0] : is(builder, x[2], 1) ? x[1] : NOT_SIMPLER;
    case PAIL_OP_SELECT:
    case PAIL_OP_MERGE:
        return simplify_choice(builder, opcode, x);
    case PAIL_OP_EQUAL:
        return simplify_equal(builder, x);
    case PAIL_OP_DOT:
        return simplify_dot(builder, x);
    case PAIL_OP_DU:
    case PAIL_OP_DV:
        return pail_builder_is_uniform(builder, x[0]) ? pail_builder_constant(builder, 0) : NOT_SIMPLER;
    default:
        return NOT_SIMPLER;
    }
}

static int fold(PailBuilder *builder, PailOpcode opcode, const int *operands, int count)
{
    float numbers[PAIL_MAX_LANE_OPERANDS];
    if (!pail_operations[opcode].lane_operands)
        return NOT_SIMPLER;
    for (int i = 0; i < count; i++) {
        if (!pail_is_constant(operands[i]))
            return NOT_SIMPLER;
        numbers[i] = pail_builder_number(builder, operands[i]);
    }
    return pail_builder_constant(builder, pail_operation_fold(opcode, numbers));
}

int pail_builder_compute(PailBuilder *builder, PailOpcode opcode, int *operands, int count)
{
    bool commutes = opcode == PAIL_OP_ADD || opcode == PAIL_OP_MULTIPLY || opcode == PAIL_OP_AND ||
                    opcode == PAIL_OP_OR || opcode == PAIL_OP_EQUAL;
    if (commutes && operands[0] < operands[1])
        return pail_compute(builder, opcode, operands[1], operands[0]);
    int value = fold(builder, opcode, operands, count);
    if (value == NOT_SIMPLER)
        value = simplify(builder, opcode, operands);
    if (value != NOT_SIMPLER)
        return value;
    PailInstruction instruction = {
        .opcode = opcode, .operands = operands, .operand_count = count, .result_count = 1};
    return pail_builder_add(builder, &instruction);
}
