/* Collects a program's instructions, folding constants and reusing results as they come. A value is a
 * number: from 0 up for the results of instructions, and negative for constants. */
#pragma once

#include "base/assert.h"
#include "sl/program.h"

typedef struct {
    PailArena *arena;
    GArray *instructions; /* of PailInstruction */
    GArray *producers;    /* for each value, the index of its instruction */
    GArray *constants;    /* of float */
    PailLocation where;   /* for the next instruction */
    int parent;
    struct PailValueNumbering *numbering;
    GHashTable *proofs; /* of equality; NULL before the first */
} PailBuilder;

void pail_builder_init(PailBuilder *builder, PailArena *arena);
void pail_builder_clear(PailBuilder *builder);

int pail_builder_constant(PailBuilder *builder, float number);
int pail_builder_truth(PailBuilder *builder, bool truth);

static inline bool pail_is_constant(int value)
{
    return value < 0;
}

static inline float pail_builder_number(const PailBuilder *builder, int constant)
{
    pail_assert(pail_is_constant(constant) && ~constant < (int)builder->constants->len);
    return g_array_index(builder->constants, float, ~constant);
}

/* Valid until the next instruction is added. */
static inline PailInstruction *pail_builder_at(const PailBuilder *builder, int index)
{
    pail_assert(index >= 0 && index < (int)builder->instructions->len);
    return &g_array_index(builder->instructions, PailInstruction, index);
}

static inline int pail_builder_producer(const PailBuilder *builder, int value)
{
    pail_assert(value >= 0 && value < (int)builder->producers->len);
    return g_array_index(builder->producers, int, value);
}

/* A constant, or the result of a hoisted instruction. */
static inline bool pail_builder_is_uniform(const PailBuilder *builder, int value)
{
    return pail_is_constant(value) ||
           pail_builder_at(builder, pail_builder_producer(builder, value))->hoisted;
}

/* The instruction that gives `value`, if it has this opcode; otherwise NULL. */
const PailInstruction *pail_builder_made_by(const PailBuilder *builder, int value, PailOpcode opcode);

/* Adds a copy of `instruction`, unless an earlier one serves. Its results are the returned value and
 * those that follow. */
int pail_builder_add(PailBuilder *builder, const PailInstruction *instruction);

/* Adds an instruction of one result, or gives a value that equals it. */
int pail_builder_compute(PailBuilder *builder, PailOpcode opcode, int *operands, int count);
#define pail_compute(builder, opcode, ...)                                                                   \
    pail_builder_compute((builder), (opcode), (int[]){__VA_ARGS__},                                          \
                         sizeof((int[]){__VA_ARGS__}) / sizeof(int))

/* Takes back the instructions from `count` on. Every IF and LOOP among them has been closed. */
void pail_builder_rewind(PailBuilder *builder, int count);

/* ---- weights.c */

/* Makes lobes of the calls of bsdf() and emission() in which the program's Ci is linear, and leaves the rest
 * in Ci. With `classic_too`, also of diffuse() and specular(). */
void pail_builder_extract_lobes(PailBuilder *builder, PailProgram *program, bool classic_too);

/* ---- guards.c, once nothing more will be rewound */

/* A uniform condition under which each of `values` surely equals the same element of `others`. */
int pail_builder_equal_if(PailBuilder *builder, const int *values, const int *others, int count);

void pail_builder_add_guards(PailBuilder *builder, const PailProgram *program);

/* ---- preshader.c */

/* Fills the program's preshader, which has its counts, with what gives the uniform values `outputs`. */
void pail_builder_extract_preshader(const PailBuilder *builder, const int *outputs, PailProgram *program);

/* ---- finish.c */

/* Drops what the program's globals and exports do not need, and turns values into registers. False if
 * that takes too many. */
bool pail_builder_finish(PailBuilder *builder, PailProgram *program, PailSlice slice);

/* ---- dependence.c */

/* What an instruction depends on, through its operands or the conditions around it. */
typedef struct {
    bool sees_lights, costly;        /* itself */
    bool after_lights, after_costly; /* itself, or something that it depends on */
} PailDependence;

/* One for each instruction, in the builder's arena. */
const PailDependence *pail_builder_find_dependences(const PailBuilder *builder, PailShaderKind kind);
