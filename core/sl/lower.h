/* Turns a shader's tree into instructions in static single assignment form, by running it symbolically. A
 * variable is a run of slots, each of which holds the value that one of its floats has at this point of the
 * program. */
#pragma once

#include "sl/builder.h"

#include <setjmp.h>

/* The floats of an expression's result. They last until the end of its statement. */
typedef struct {
    int *items;
    int count;
} PailOperands;

typedef struct {
    int first, count;
} PailSlots;

/* Holds the jump that a point has taken and not yet finished, or 0. */
enum { PAIL_JUMP_SLOT = 0 };

typedef struct {
    const PailShader *shader;
    const PailSpecialisation *specialisation;
    PailBuilder builder;
    PailArena *scratch;
    GArray *slots;
    PailSlots *storage; /* for each variable */
    PailSlots result;   /* of the function being inlined */
    int library_depth;  /* inside the library, instructions keep the place of the user's call */
    bool wants_uniform; /* in a value for a variable that is declared so */
    int depth;
    size_t steps;
    PailDiagnostics *diagnostics;
    jmp_buf on_error;
} PailLowering;

static inline int *pail_lower_slot(const PailLowering *lowering, int slot)
{
    return &g_array_index(lowering->slots, int, slot);
}

/* ---- lower_expression.c */

/* Counts work, and gives up past the limits. */
void pail_lower_count_steps(PailLowering *lowering, size_t steps);

PailOperands pail_lower_new_operands(PailLowering *lowering, int count);
PailOperands pail_lower_read(PailLowering *lowering, PailSlots slots);

/* `values` is repeated until the slots are full. */
void pail_lower_write(PailLowering *lowering, PailSlots slots, PailOperands values);

/* New slots that hold zero. */
PailSlots pail_lower_push(PailLowering *lowering, int count);

PailOperands pail_lower_expression(PailLowering *lowering, const PailSlNode *node);

/* The same for a value that `variable`, which may be NULL, is about to take. */
PailOperands pail_lower_value_for(PailLowering *lowering, const PailSlVariable *variable,
                                  const PailSlNode *node);

/* Does nothing if `target` is not a variable or a part of one. */
void pail_lower_store(PailLowering *lowering, const PailSlNode *target, PailOperands values);

/* ---- lower_call.c */

PailOperands pail_lower_call(PailLowering *lowering, const PailSlNode *call);

/* Adds an instruction, whose results it gives. */
PailOperands pail_lower_instruction(PailLowering *lowering, const PailInstruction *instruction);

/* Inlines a function whose parameters have their storage. */
PailOperands pail_lower_body(PailLowering *lowering, const PailSlFunction *function);

/* ---- lower_control.c */

typedef struct {
    int taken;
    PailOperands before, after_then;
} PailBranch;

/* Around the two sides of a condition that is not constant. */
PailBranch pail_lower_if(PailLowering *lowering, int condition);
void pail_lower_else(PailLowering *lowering, PailBranch *branch);
void pail_lower_end_if(PailLowering *lowering, const PailBranch *branch);

void pail_lower_statement(PailLowering *lowering, const PailSlNode *node);

/* ---- specialise.c */

/* Fills the shader's `parameters`. False after reporting an error. */
bool pail_lower_describe_parameters(PailShader *shader, PailDiagnostics *diagnostics);
