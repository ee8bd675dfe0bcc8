/* Runs a program over a grid: one call for each instruction, which loops over the points.
 *
 * To add an operation, give it a row in sl/operations.h and define the function that the row names. The
 * function reads its operands and must set every result, with the helpers below. */
#pragma once

#include "base/assert.h"
#include "base/cpu.h"
#include "base/wide.h"
#include "shading/points.h"
#include "sl/text.h"

typedef struct {
    PailChannel value; /* in `own`, or in memory that outlasts the run */
    float *own;
} PailRegister;

/* The points that are running: those whose mask is set, within one range of whole vectors. */
typedef struct {
    int start, stop;
    const int32_t *mask; /* holds anything outside the range */
    bool partial;        /* some of the grid's points are not running */
    bool whole;          /* the range stays the whole grid, for the sake of derivatives */
    bool diverged;       /* in a loop: some points have left it */
    uint32_t iteration;  /* a hash of the iteration numbers of the loops around */
    int32_t *own;
} PailRunningState;

typedef struct PailRun {
    PailPoints *points;
    PailVariant *variant;
    const PailShaderInstance *instance;
    const PailChannel *position; /* in a light: Ps */
    PailRegister *registers;
    const float *conditions;   /* the preshader's: not 0 where they hold */
    PailRunningState *running; /* the top of a stack */
    const PailInstruction *next, *end;
    int stride;
    uint32_t seed;      /* tells apart the shaders that run on one grid */
    uint32_t loop_work; /* the weights of the iterations so far */
    bool saw_object;    /* it used the primitive's coordinate system */
    bool stopped;       /* cancelled, or past the limit for loops; then no result is set */
} PailRun;

typedef void PailOperationFunction(PailRun *run, const PailInstruction *instruction);

#define PAIL_DECLARE_PLAIN(ID, name, ...) PailOperationFunction pail_op_##name;
#define PAIL_DECLARE_KERNEL(ID, name, ...) PAIL_KERNEL_DECLARE(PailOperationFunction, pail_op_##name);
PAIL_PLAIN_OPERATIONS(PAIL_DECLARE_PLAIN)
PAIL_KERNEL_OPERATIONS(PAIL_DECLARE_KERNEL)

typedef struct PailMachineKernels {
    void (*execute)(PailRun *run);
    /* Writes a whole channel. What is not finite becomes 0, or a filter would spread it; the result is then
     * false. */
    bool (*store)(PailChannel value, int stride, float *to);
    bool (*are_finite)(const PailChannel *channels, int count, int stride);
} PailMachineKernels;
PAIL_KERNEL_DECLARE(const PailMachineKernels, pail_machine_kernels);

/* Runs `run->variant`, given its `points`, `instance` and for a light `position` and `seed`. The registers
 * lie in the worker's scratch arena, which the caller rewinds. False if there are no results. */
bool pail_run(PailRun *run);

static inline PailDiagnostics *pail_run_diagnostics(const PailRun *run)
{
    return run->points->worker->shading->settings.diagnostics;
}

/* Whether the run gave `global` a value; if so, it is in the registers that the program names. */
static inline bool pail_run_has_set(const PailRun *run, PailGlobal global)
{
    return run->conditions[run->variant->program->sets[global]] != 0;
}

static inline PailChannel pail_run_global(const PailRun *run, PailGlobal global, int component)
{
    pail_assert(pail_run_has_set(run, global) && component < pail_global_width(global));
    return run->registers[run->variant->program->globals[global][component]].value;
}

/* A loop past the limit stops its instance for the rest of the frame, or every grid would take as long. A
 * second such instance stops all that share the program. */
void pail_run_mark_runaway(const PailRun *run);

static inline bool pail_run_is_runaway(const PailRun *run)
{
    const PailVariant *variant = run->variant;
    return variant->runaway.version == run->points->worker->shading->version &&
           (variant->runaway.with_others || variant->runaway.arguments == run->instance->arguments.items);
}

/* Warns, naming the shader, if `value` is not finite at a point of the grid. `what` names the value. */
void pail_run_warn_unless_finite(const PailRun *run, PailChannel value, const char *what);

/* ---- For any operation */

static inline PailChannel pail_run_operand(const PailRun *run, const PailInstruction *instruction, int index)
{
    pail_assert(index >= 0 && index < instruction->operand_count);
    return run->registers[instruction->operands[index]].value;
}

/* Where to write a result: one vector of equal lanes if `varying` is PAIL_UNIFORM, else a channel. */
static inline float *pail_run_result(PailRun *run, const PailInstruction *instruction, int index,
                                     size_t varying)
{
    pail_assert(index >= 0 && index < instruction->result_count);
    pail_assert(varying == PAIL_UNIFORM || varying == PAIL_VARYING);
    PailRegister *result = &run->registers[instruction->results[index]];
    result->value = (PailChannel){result->own, varying};
    return result->own;
}

static inline void pail_run_set_number(PailRun *run, const PailInstruction *instruction, int index,
                                       float number)
{
    pail_wide_store(pail_run_result(run, instruction, index, PAIL_UNIFORM), pail_wide(number));
}

static inline void pail_run_set_truth(PailRun *run, const PailInstruction *instruction, int index, bool truth)
{
    pail_wide_store(pail_run_result(run, instruction, index, PAIL_UNIFORM), (PailWide)pail_wide_int(-truth));
}

/* Copies the running range of `value`. */
void pail_run_set(PailRun *run, const PailInstruction *instruction, int index, PailChannel value);

/* Copies `count` consecutive channels to the results from `first` on. */
void pail_run_set_channels(PailRun *run, const PailInstruction *instruction, int first, int count,
                           const float *channels);

/* Sets the call's own result to zero, and each output argument to what it was before. */
void pail_run_set_defaults(PailRun *run, const PailInstruction *instruction);

bool pail_run_is_running(const PailRun *run, int point);

/* An operand at the first point that is running. */
float pail_run_number(const PailRun *run, const PailInstruction *instruction, int index);
const char *pail_run_text(const PailRun *run, const PailInstruction *instruction, int index);

/* The last argument that was passed as "name", value and has `width` floats; or NULL. */
const PailCallArgument *pail_instruction_find(const PailInstruction *instruction, const char *name,
                                              int width);

/* Stable for this execution of this instruction on this grid. */
uint32_t pail_run_seed(const PailRun *run, const PailInstruction *instruction);

/* The matrix between two named spaces, which are strings as programs hold them. */
PailMatrix pail_run_space(PailRun *run, const PailInstruction *instruction, float from, float to);

/* ---- For plain operations: this memory lasts until the operation returns */

float *pail_run_scratch(const PailRun *run, int channel_count);

/* `count` operands as consecutive channels, zero outside the running range. */
float *pail_run_channels(const PailRun *run, const PailInstruction *instruction, int first, int count);

/* All ones at each running point of the grid, and zero at the others and in the padding. */
int32_t *pail_run_mask(const PailRun *run);

/* Answers a query, whose last argument is its output, with values of `type`: the result is 1, or 0 if
 * `values` is NULL or does not fit the output. */
void pail_run_answer(PailRun *run, const PailInstruction *instruction, PailSlType type,
                     const PailChannel *values);
