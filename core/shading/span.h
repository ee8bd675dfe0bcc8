/* How a kernel walks over the running points. */
#pragma once

#include "shading/machine.h"
#include "sl/maths.h"

#define PAIL_KERNEL_OPERATION(name)                                                                          \
    void PAIL_KERNEL(pail_op_##name)(PailRun * run, const PailInstruction *instruction)

/* The vectors to compute: the running range, or a single one if every operand is uniform. */
typedef struct {
    size_t start, stop;
    size_t varying;
    const int32_t *mask; /* NULL unless there may be idle vectors to skip */
} PailPointSpan;

PAIL_INLINE PailPointSpan pail_run_span(const PailRun *run, size_t varying)
{
    const PailRunningState *running = run->running;
    if (!varying)
        return (PailPointSpan){0, PAIL_LANES, varying, NULL};
    return (PailPointSpan){running->start, running->stop, varying,
                           running->partial && !running->whole ? running->mask : NULL};
}

/* Reads `count` operands from `first` on, and gives their span. */
PAIL_INLINE PailPointSpan pail_run_read(const PailRun *run, const PailInstruction *instruction, int first,
                                        int count, PailChannel *channels)
{
    size_t varying = PAIL_UNIFORM;
#pragma GCC unroll 9
    for (int i = 0; i < count; i++) {
        channels[i] = pail_run_operand(run, instruction, first + i);
        varying |= channels[i].varying;
    }
    return pail_run_span(run, varying);
}

PAIL_INLINE void pail_channels_load(const PailChannel *channels, int count, size_t point, PailWide *values)
{
#pragma GCC unroll 9
    for (int i = 0; i < count; i++)
        values[i] = pail_channel_load(channels[i], point);
}

PAIL_INLINE void pail_run_triple(PailRun *run, const PailInstruction *instruction, size_t varying,
                                 float **results)
{
    for (int i = 0; i < 3; i++)
        results[i] = pail_run_result(run, instruction, i, varying);
}

PAIL_INLINE bool pail_span_skips(PailPointSpan span, size_t point)
{
    return span.mask && !pail_mask_any(pail_wide_load_int(span.mask + point));
}

#define PAIL_EACH_VECTOR(point, span)                                                                        \
    for (size_t point = (span).start; (point) < (span).stop; (point) += PAIL_LANES)

/* For work that costs more than a look at the mask. */
#define PAIL_EACH_RUNNING_VECTOR(point, span)                                                                \
    PAIL_EACH_VECTOR (point, span)                                                                           \
        if (!pail_span_skips(span, point))

/* Gives register `to` the value of an operand. A channel that nothing reads again changes hands. */
PAIL_INLINE void pail_run_move(PailRun *run, const PailInstruction *instruction, int operand, int to)
{
    PailRegister *source = &run->registers[instruction->operands[operand]], *target = &run->registers[to];
    PailChannel value = source->value;
    if (value.data != source->own) {
        target->value = value;
    } else if (instruction->last_reads >> operand & 1) {
        float *spare = target->own;
        *target = *source;
        source->own = spare;
    } else {
        float *own = target->own;
        PailPointSpan span = pail_run_span(run, value.varying);
        PAIL_EACH_VECTOR (point, span)
            pail_wide_store(own + point, pail_wide_load(value.data + point));
        target->value = (PailChannel){own, value.varying};
    }
}
