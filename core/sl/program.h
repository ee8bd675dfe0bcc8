/* A shader specialised for one use: a list of instructions over registers of one float per shading point.
 * Functions are inlined, constants and string arguments folded, and what no result needs is gone.
 *
 * Numeric arguments are never folded, so all instances of a shader share a program and editing one compiles
 * nothing. What follows from them alone is hoisted into a preshader, which runs once for a set of arguments.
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

/* Whether something holds for an instance: an index into the preshader's conditions. While a program is
 * built it is a value of the builder. */
typedef int PailCondition;
enum { PAIL_ALWAYS, PAIL_NEVER };

typedef struct {
    PailOpcode opcode;
    PailCondition guard; /* unless it holds, the instruction is skipped and its results are zero */
    int operand_count, result_count;
    /* GLOBAL: which. PARAMETER, PUBLISH: its index. A jump: the instruction to go to. Otherwise a number
     * that is unique in the program, and the same in each of its slices. */
    int immediate;
    int *operands, *results;
    unsigned last_reads; /* bit n: nothing reads operand n after this */
    bool remembered;     /* its results go to the grid's memo */
    bool whole;          /* IF, LOOP: a derivative inside needs every point computed */
    bool hoisted;        /* it belongs to the preshader; only while the program is built */
    int parent;          /* the IF or LOOP around it, or -1; likewise */
    int weight;          /* REPEAT: what one iteration counts toward the limit for loops */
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

/* A lane operation on single floats; or PARAMETER, which gives whether there is an argument, and then its
 * floats. */
typedef struct {
    PailOpcode opcode;
    int parameter;
    const int *operands, *results; /* slots */
} PailPreshaderStep;

typedef struct {
    const PailPreshaderStep *steps;
    int step_count;
    const float *initial; /* of the slots */
    int slot_count;
    /* The slots of the uniforms, whose registers follow the constants', and then those of the conditions. */
    const int *outputs;
    int uniform_count, condition_count;
} PailPreshader;

static inline int pail_preshader_output_count(const PailPreshader *preshader)
{
    return preshader->uniform_count + preshader->condition_count;
}

typedef struct {
    PailArena *arena;
    PailPreshader preshader;
    const PailShader *shader;
    const PailInstruction *instructions;
    int instruction_count;
    const float *constants; /* the first registers; each is repeated to fill a vector */
    int constant_count, register_count;
    int nesting;
    /* NULL for those that the shader's kind does not give, or for P, N and alpha if it leaves them alone. */
    int *globals[PAIL_GLOBAL_COUNT];
    PailCondition
        sets[PAIL_GLOBAL_COUNT]; /* whether those registers count: arguments may leave them alone too */
    PailExport *exports;
    int export_count, export_width; /* the second in floats */
    PailCondition opaque;           /* Oi ends as 1 */
    bool sees_lights;               /* it reads lights, or the colour of what a ray hits */
    bool lit_opacity;               /* and Oi may depend on that */
    bool costly;                    /* it has work that costs more than keeping its result */
} PailProgram;

/* The constants and the uniforms, which no instruction writes. */
static inline int pail_program_fixed_registers(const PailProgram *program)
{
    return program->constant_count + program->preshader.uniform_count;
}

/* Where a parameter gets its value. With neither, a number is a uniform and a string keeps its default. */
typedef struct {
    bool from_primvar;
    const char *const *strings; /* folded into the program; or NULL */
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
    bool classic_lobes;        /* diffuse() and specular() are lobes, where Ci is linear in them */
    bool displaces;            /* a surface gives only what it does to P */
    const char *const *wanted; /* interned names of further parameters or globals to export */
    int wanted_count;
} PailSpecialisation;

/* NULL after reporting that the shader passes a limit. */
PailProgram *pail_program_new(const PailShader *shader, const PailSpecialisation *specialisation,
                              PailDiagnostics *diagnostics);
void pail_program_free(PailProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailProgram, pail_program_free)

/* The last of `values` that can stand for a shader's parameter, or NULL. */
const PailValue *pail_values_for_parameter(PailValues values, const PailSlVariable *parameter);

/* Writes the uniforms, and then the conditions, of which those that hold are not 0. */
void pail_preshader_run(const PailProgram *program, PailValues arguments, PailArena *scratch, float *outputs);
