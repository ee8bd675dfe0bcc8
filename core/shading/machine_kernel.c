/* The machine's loop, and the loops of the lane operations. */
#include "shading/memo.h"
#include "shading/point_classes.h"
#include "shading/span.h"
#include "sl/lanes.h"

typedef PailWide LaneFunction(const PailWide *operands);

/* A loop in which the compiler knows that just the operands in the bits of `which` vary. */
PAIL_INLINE void run_known(PailPointSpan span, const PailChannel *channels, int count, unsigned which,
                           LaneFunction function, float *result)
{
    PailWide values[PAIL_MAX_LANE_OPERANDS];
    pail_channels_load(channels, count, span.start, values);
#pragma GCC unroll 2
    PAIL_EACH_VECTOR (point, span) {
#pragma GCC unroll 6
        for (int i = 0; i < count; i++)
            if (which >> i & 1)
                values[i] = pail_wide_load(channels[i].data + point);
        pail_wide_store(result + point, function(values));
    }
}

PAIL_INLINE void run_lanes(PailRun *run, const PailInstruction *instruction, int count, bool costly,
                           LaneFunction function)
{
    PailChannel channels[PAIL_MAX_LANE_OPERANDS];
    PailPointSpan span = pail_run_read(run, instruction, 0, count, channels);
    float *result = pail_run_result(run, instruction, 0, span.varying);
    unsigned which = 0, all = (1U << count) - 1;
    for (int i = 0; i < count; i++)
        which |= channels[i].varying & 1U << i;
    /* The cheap operations are bound by their loads, so their common cases get loops of their own. */
    unsigned first = count == 6 ? 07 : 1,
             second = count == 6 ? 070 : 2; /* an operand, or a dot product's vector */
    if (!which) {
        PailWide values[PAIL_MAX_LANE_OPERANDS];
        pail_channels_load(channels, count, 0, values);
        pail_wide_store(result, function(values));
    } else if (!costly && which == all) {
        run_known(span, channels, count, all, function, result);
    } else if (!costly && count > 1 && which == all - first) {
        run_known(span, channels, count, all - first, function, result);
    } else if (!costly && count > 1 && which == all - second) {
        run_known(span, channels, count, all - second, function, result);
    } else if (!costly && count == 3 && which == 1) {
        run_known(span, channels, count, 1, function, result);
    } else {
        span.mask = costly ? span.mask : NULL;
        PAIL_EACH_RUNNING_VECTOR (point, span) {
            PailWide values[PAIL_MAX_LANE_OPERANDS];
            pail_channels_load(channels, count, point, values);
            pail_wide_store(result + point, function(values));
        }
    }
}

/* False unless the exponent is uniform, small and whole. */
static bool run_whole_power(PailRun *run, const PailInstruction *instruction)
{
    PailChannel channels[2];
    PailPointSpan span = pail_run_read(run, instruction, 0, 2, channels);
    if (channels[1].varying || !pail_is_small_whole(channels[1].data[0]))
        return false;
    unsigned exponent = (unsigned)channels[1].data[0];
    float *result = pail_run_result(run, instruction, 0, span.varying);
    PAIL_EACH_VECTOR (point, span)
        pail_wide_store(result + point,
                        pail_wide_whole_power(pail_channel_load(channels[0], point), exponent));
    return true;
}

/* False unless the weight is uniform, and 0 or 1. */
static bool run_mix_at_an_end(PailRun *run, const PailInstruction *instruction)
{
    PailChannel weight = pail_run_operand(run, instruction, 2);
    if (weight.varying || (weight.data[0] != 0 && weight.data[0] != 1))
        return false;
    pail_run_move(run, instruction, weight.data[0] == 1, instruction->results[0]);
    return true;
}

/* A shortcut gives the bits of the lane operation, since an operand may be uniform only by chance. */
PAIL_INLINE bool run_shortcut(PailRun *run, const PailInstruction *instruction, PailOpcode opcode)
{
    return opcode == PAIL_OP_POW ? run_whole_power(run, instruction)
                                 : opcode == PAIL_OP_MIX && run_mix_at_an_end(run, instruction);
}

#define DEFINE_LANES(ID, name, flags, prototypes, count)                                                     \
    static void run_##name(PailRun *run, const PailInstruction *instruction)                                 \
    {                                                                                                        \
        if (!run_shortcut(run, instruction, PAIL_OP_##ID))                                                   \
            run_lanes(run, instruction, (count), ((flags)&PAIL_OP_COSTLY) != 0, pail_lane_##name);           \
    }
PAIL_LANE_OPERATIONS(DEFINE_LANES)

#define LANE_ROW(ID, name, ...) run_##name,
#define KERNEL_ROW(ID, name, ...) PAIL_KERNEL(pail_op_##name),
#define PLAIN_ROW(ID, name, ...) pail_op_##name,

PAIL_INLINE void skip(PailRun *run, const PailInstruction *instruction)
{
    static const PailWide zeros;
    for (int i = 0; i < instruction->result_count; i++)
        run->registers[instruction->results[i]].value = (PailChannel){(const float *)&zeros, PAIL_UNIFORM};
}

static void execute(PailRun *run)
{
    static PailOperationFunction *const functions[PAIL_OPCODE_COUNT] = {
        PAIL_LANE_OPERATIONS(LANE_ROW) PAIL_KERNEL_OPERATIONS(KERNEL_ROW) PAIL_PLAIN_OPERATIONS(PLAIN_ROW)};
    PailArena *scratch = run->points->worker->scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    while (run->next < run->end) {
        const PailInstruction *instruction = run->next++;
        if (instruction->guard != PAIL_ALWAYS && run->conditions[instruction->guard] == 0)
            skip(run, instruction);
        else if (pail_setting_operands[instruction->opcode])
            pail_run_by_settings(run, instruction, functions[instruction->opcode]);
        else
            functions[instruction->opcode](run, instruction);
        if (instruction->remembered)
            pail_run_remember(run, instruction);
        if (instruction->opcode >= PAIL_FIRST_PLAIN_OPERATION)
            pail_arena_rewind(scratch, mark);
    }
}

PAIL_INLINE PailMask is_finite(PailWide x)
{
    return pail_wide_less(pail_wide_abs(x), pail_wide(INFINITY));
}

static bool store(PailChannel value, int stride, float *to)
{
    PailMask all_finite = pail_wide_int(-1);
    for (int point = 0; point < stride; point += PAIL_LANES) {
        PailWide x = pail_channel_load(value, point);
        PailMask finite = is_finite(x);
        pail_wide_store(to + point, pail_wide_keep(finite, x));
        all_finite &= finite;
    }
    return !pail_mask_any(~all_finite);
}

/* x - x has no bit set unless x is NaN or infinite. */
PAIL_INLINE PailWideInt self_difference(const float *data)
{
    PailWide x = pail_wide_load(data);
    return (PailWideInt)(x - x); /* NOLINT(misc-redundant-expression) */
}

static bool are_finite(const PailChannel *channels, int count, int stride)
{
    PailWideInt differences = pail_wide_int(0);
    for (int i = 0; i < count; i++) {
        const float *data = channels[i].data;
        differences |= self_difference(data);
        if (!channels[i].varying)
            continue;
#pragma GCC unroll 4
        for (int point = PAIL_LANES; point < stride; point += PAIL_LANES)
            differences |= self_difference(data + point);
    }
    return !pail_mask_any(differences != 0);
}

const PailMachineKernels PAIL_KERNEL(pail_machine_kernels) = {execute, store, are_finite};
