/* Conditions, loops and array indices: the operations that care which points are running. */
#include "base/hash.h"
#include "shading/span.h"
#include "sl/language_limits.h"

typedef enum { NONE_RUNNING, SOME_RUNNING, ALL_RUNNING } Outcome;

static void jump(PailRun *run, const PailInstruction *instruction)
{
    pail_assert(instruction->immediate >= 0 &&
                instruction->immediate <= run->variant->program->instruction_count);
    run->next = run->variant->program->instructions + instruction->immediate;
}

static bool holds(PailChannel uniform)
{
    return pail_wide_load_int((const int32_t *)uniform.data)[0] != 0;
}

/* Makes the top of the stack the same as what lies under it. */
static void inherit(PailRunningState *inner, bool whole)
{
    int32_t *own = inner->own;
    pail_assert(own);
    *inner = inner[-1];
    inner->own = own;
    inner->whole = whole;
    inner->diverged = false;
}

/* Stops the points at which `condition` is not `wanted`, unless that is all of them. */
static Outcome narrow(PailRunningState *running, PailChannel condition, bool wanted)
{
    if (!condition.varying)
        return holds(condition) == wanted ? ALL_RUNNING : NONE_RUNNING;
    PailMask flip = pail_wide_int(wanted ? 0 : -1), continuing = {0}, stopping = {0};
    const int32_t *mask = running->mask;
    int32_t *own = running->own;
    int start = running->start, stop = running->stop;
    for (int point = start; point < stop; point += PAIL_LANES) {
        PailMask before = pail_wide_load_int(mask + point);
        PailMask after = before & ((PailMask)pail_wide_load(condition.data + point) ^ flip);
        pail_wide_store_int(own + point, after);
        continuing |= after;
        stopping |= before ^ after;
    }
    if (!pail_mask_any(continuing) || !pail_mask_any(stopping))
        return pail_mask_any(continuing) ? ALL_RUNNING : NONE_RUNNING;
    running->mask = own;
    running->partial = running->diverged = true;
    while (!running->whole && !pail_mask_any(pail_wide_load_int(own + running->start)))
        running->start += PAIL_LANES;
    while (!running->whole && !pail_mask_any(pail_wide_load_int(own + running->stop - PAIL_LANES)))
        running->stop -= PAIL_LANES;
    pail_assert(running->start < running->stop);
    return SOME_RUNNING;
}

/* ---- Conditions. The result of IF is uniform when the running points agree. */

PAIL_KERNEL_OPERATION(if)
{
    PailRunningState *inner = run->running + 1;
    inherit(inner, run->running->whole || instruction->whole);
    Outcome outcome = narrow(inner, pail_run_operand(run, instruction, 0), true);
    if (outcome == SOME_RUNNING)
        pail_run_move(run, instruction, 0, instruction->results[0]);
    else
        pail_run_set_truth(run, instruction, 0, outcome == ALL_RUNNING);
    run->running = inner;
    if (outcome == NONE_RUNNING)
        jump(run, instruction);
}

PAIL_KERNEL_OPERATION(else)
{
    inherit(run->running, run->running->whole);
    if (narrow(run->running, pail_run_operand(run, instruction, 0), false) == NONE_RUNNING)
        jump(run, instruction);
}

PAIL_KERNEL_OPERATION(end_if)
{
    (void)instruction;
    run->running--;
}

PAIL_KERNEL_OPERATION(merge)
{
    PailChannel taken = pail_run_operand(run, instruction, 0), channels[3];
    if (!taken.varying) {
        pail_run_move(run, instruction, holds(taken) ? 1 : 2, instruction->results[0]);
        return;
    }
    PailPointSpan span = pail_run_read(run, instruction, 0, 3, channels);
    float *result = pail_run_result(run, instruction, 0, PAIL_VARYING);
    PAIL_EACH_VECTOR (point, span)
        pail_wide_store(result + point, pail_wide_select((PailMask)pail_wide_load(channels[0].data + point),
                                                         pail_channel_load(channels[1], point),
                                                         pail_channel_load(channels[2], point)));
}

/* ---- Loops */

PAIL_KERNEL_OPERATION(copy)
{
    pail_run_move(run, instruction, 0, instruction->results[0]);
}

PAIL_KERNEL_OPERATION(loop)
{
    run->running++;
    inherit(run->running, run->running[-1].whole || instruction->whole);
    run->running->iteration = pail_hash(run->running->iteration + 1);
}

PAIL_KERNEL_OPERATION(while)
{
    if (narrow(run->running, pail_run_operand(run, instruction, 0), true) == NONE_RUNNING) {
        run->running--;
        jump(run, instruction);
    }
}

/* Points that have left the loop keep their value. */
PAIL_KERNEL_OPERATION(carry)
{
    if (!run->running->diverged) {
        pail_run_move(run, instruction, 1, instruction->operands[0]);
        return;
    }
    PailRegister *target = &run->registers[instruction->operands[0]];
    float *own = target->own;
    pail_assert(own);
    if (target->value.data != own || !target->value.varying)
        pail_channel_expand(target->value, run->stride, own);
    target->value = (PailChannel){own, PAIL_VARYING};
    PailChannel next = pail_run_operand(run, instruction, 1);
    PailPointSpan span = pail_run_span(run, PAIL_VARYING);
    const int32_t *mask = run->running->mask;
    PAIL_EACH_VECTOR (point, span)
        pail_wide_store(own + point,
                        pail_wide_select(pail_wide_load_int(mask + point), pail_channel_load(next, point),
                                         pail_wide_load(own + point)));
}

PAIL_KERNEL_OPERATION(repeat)
{
    const PailShadingSettings *settings = &run->points->worker->shading->settings;
    jump(run, instruction);
    run->running->iteration++;
    run->loop_work += instruction->weight;
    if (run->loop_work > PAIL_SL_MAX_LOOP_OPERATIONS) {
        pail_error(settings->diagnostics, instruction->where,
                   "the loops of %s pass the limit of %d operations for one grid; does this one end?",
                   run->instance->shader->name, PAIL_SL_MAX_LOOP_OPERATIONS);
        pail_run_mark_runaway(run);
    }
    if (run->loop_work > PAIL_SL_MAX_LOOP_OPERATIONS || pail_run_is_runaway(run) ||
        (settings->cancelled && atomic_load_explicit(settings->cancelled, memory_order_relaxed))) {
        run->stopped = true;
        run->next = run->end;
    }
}

/* ---- Arrays */

/* Rounds an index down, and brings it into range after an error. */
PAIL_KERNEL_OPERATION(check_index)
{
    PailChannel channels[2];
    PailPointSpan span = pail_run_read(run, instruction, 0, 2, channels);
    float length = channels[1].data[0];
    float *result = pail_run_result(run, instruction, 0, span.varying);
    PailMask outside = {0};
    PAIL_EACH_VECTOR (point, span) {
        PailWide index = pail_wide_floor(pail_channel_load(channels[0], point));
        PailWide inside = pail_wide_clamp(index, pail_wide(0), pail_wide(length - 1));
        outside |= ~pail_wide_equal(index, inside) &
                   (span.varying ? pail_wide_load_int(run->running->mask + point) : pail_wide_int(-1));
        pail_wide_store(result + point, inside);
    }
    if (pail_mask_any(outside))
        pail_warning(pail_run_diagnostics(run), instruction->where,
                     "an index lies outside 0 to %d; the nearest element is used", (int)length - 1);
}

PAIL_KERNEL_OPERATION(pick)
{
    PailChannel index = pail_run_operand(run, instruction, 0);
    if (!index.varying) {
        pail_assert(index.data[0] >= 0 && index.data[0] < (float)instruction->operand_count - 1);
        pail_run_set(run, instruction, 0, pail_run_operand(run, instruction, 1 + (int)index.data[0]));
        return;
    }
    PailPointSpan span = pail_run_span(run, PAIL_VARYING);
    float *result = pail_run_result(run, instruction, 0, PAIL_VARYING);
    PAIL_EACH_VECTOR (point, span) {
        PailWide indices = pail_wide_load(index.data + point), picked = {0};
        for (unsigned left = 0xff; left;) {
            float one = index.data[point + __builtin_ctz(left)];
            PailMask same = pail_wide_equal(indices, pail_wide(one));
            picked = pail_wide_select(
                same, pail_channel_load(pail_run_operand(run, instruction, 1 + (int)one), point), picked);
            left &= ~pail_mask_bits(same);
        }
        pail_wide_store(result + point, picked);
    }
}
