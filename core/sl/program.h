/* A shader specialised for one set of arguments: a list of instructions over registers of one float per
 * shading point. Functions are inlined, constants folded, and what no result needs is gone.
 *
 * Each value is written by one instruction. Control is structured:
 *
 *     taken = IF condition            x = COPY initial
 *       ...                           LOOP
 *     ELSE taken                      WHILE condition
 *       ...                             ...
 *     END_IF                            CARRY x, next
 *     x = MERGE taken, yes, no        REPEAT
 *
 * So only MERGE and CARRY look at which points are running, and any other instruction may compute what it
 * likes for the rest. Nothing says whether a value is uniform: the machine sees that as it runs. */
#pragma once

#include "sl/syntax.h"

/* An argument of a call, as a run of the instruction's operands. */
typedef struct {
    const char *name; /* interned; NULL unless it was passed as "name", value */
    PailSlType type;
    int first;
    int result; /* for an output, the first of the results that replace it; otherwise -1 */
} PailCallArgument;

typedef struct {
    PailOpcode opcode;
    int operand_count, result_count;
    /* GLOBAL: which. PARAMETER, PUBLISH: its index. A jump: the instruction to go to. Otherwise a number
     * that is unique in the program, and the same in each of its slices. */
    int immediate;
    int *operands, *results;
    unsigned last_reads; /* bit n: nothing reads operand n after this */
    bool remembered;     /* its results go to the grid's memo */
    bool whole;          /* IF, LOOP: a derivative inside needs every point computed */
    int parent;          /* the IF or LOOP around it, or -1; only while the program is built */
    int weight;          /* REPEAT: what one trip counts toward the limit for loops */
    int argument_count;
    const PailCallArgument *arguments;
    PailLocation where;
} PailInstruction;

/* A variable whose last value the program leaves in registers. */
typedef struct {
    const char *name; /* interned */
    PailSlType type;
    int *registers;
} PailExport;

typedef struct {
    PailArena *arena;
    const PailShader *shader;
    const PailInstruction *instructions;
    int instruction_count;
    const float *constants; /* the first registers; each is repeated to fill a vector */
    int constant_count, register_count;
    int nesting;
    /* NULL for those that the shader's kind does not give, or for P, N and alpha if it leaves them alone. */
    int *globals[PAIL_GLOBAL_COUNT];
    PailExport *exports;
    int export_count;
    bool opaque;      /* Oi ends as 1 */
    bool sees_lights; /* it reads lights, or the colour of what a ray hits */
    bool lit_opacity; /* and Oi may depend on that */
    bool costly;      /* it has work that is dearer than to keep the result */
} PailProgram;

typedef struct {
    const PailValue *value; /* folded into the program; or NULL */
    bool supplied;          /* read by a PARAMETER instruction; with neither, the default holds */
} PailBinding;

/* For relighting, a surface is split where costly values that no light can change meet the lighting. */
typedef enum {
    PAIL_SLICE_WHOLE,
    PAIL_SLICE_RECORDING, /* the whole, with those values `remembered` */
    PAIL_SLICE_LIT,       /* only what follows from them, with a RECALL for each, in the same order */
} PailSlice;

typedef struct {
    PailSlice slice;
    const PailBinding *bindings; /* for each parameter, or NULL for none */
    bool opaque_input;           /* Os is 1, or for a volume Oi */
    bool exports_written;        /* export each parameter that the shader may change */
    bool exports_all;            /* or every parameter */
    bool publishes;              /* show the changed ones to the lights */
    bool skips_body;
    bool skips_colour;         /* Ci repeats Oi, so all that only Ci needs falls away */
    bool displaces;            /* a surface gives only what it does to P */
    const char *const *wanted; /* interned names of further parameters or globals to export */
    int wanted_count;
} PailSpecialisation;

/* NULL after reporting that the shader passes a limit. */
PailProgram *pail_program_new(const PailShader *shader, const PailSpecialisation *specialisation,
                              PailDiagnostics *diagnostics);
void pail_program_free(PailProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailProgram, pail_program_free)
