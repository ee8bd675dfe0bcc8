/* Strings that are not known until a shader runs, and printf(). */
#include "shading/machine.h"

typedef float TextFunction(PailRun *run, const PailInstruction *instruction, const float *operands);

/* Calls `function` at each running point, or once if its operands are uniform. With `shares`, points that
 * follow one another with the same operands share a call. */
static void each_point(PailRun *run, const PailInstruction *instruction, TextFunction *function, bool shares)
{
    int count = instruction->operand_count;
    float *operands = pail_arena_array0(run->points->worker->scratch, float, count);
    float *results = memset(pail_run_scratch(run, 1), 0, run->stride * sizeof(float));
    size_t varying = PAIL_UNIFORM;
    for (int i = 0; i < count; i++)
        varying |= pail_run_operand(run, instruction, i).varying;
    float result = 0;
    bool first = true;
    for (int point = run->running->start; point < run->running->stop && (varying || first); point++) {
        if (!pail_run_is_running(run, point))
            continue;
        bool same = shares && !first;
        for (int i = 0; i < count; i++) {
            float value = pail_channel_at(pail_run_operand(run, instruction, i), point);
            same &= value == operands[i];
            operands[i] = value;
        }
        results[point] = result = same ? result : function(run, instruction, operands);
        first = false;
    }
    if (instruction->result_count > 0 && varying)
        pail_run_set_channels(run, instruction, 0, 1, results);
    else if (instruction->result_count > 0)
        pail_run_set_number(run, instruction, 0, result);
}

/* Work on text is slow, so it counts for many operations in a loop. */
static void charge(PailRun *run, size_t length)
{
    run->loop_work += 16 + length / 8;
}

static float make_string(PailRun *run, const PailInstruction *instruction, const float *operands)
{
    g_autofree char *text = pail_sl_make_string(instruction, operands);
    charge(run, strlen(text));
    return pail_worker_string(run->points->worker, text, instruction->where);
}

static float match(PailRun *run, const PailInstruction *instruction, const float *operands)
{
    const char *pattern = pail_sl_string_text(operands[0]);
    charge(run, 256 + strlen(pattern));
    int found = pail_sl_match(pattern, pail_sl_string_text(operands[1]));
    if (found < 0) {
        charge(run, 1 << 16);
        pail_warning(pail_run_diagnostics(run), instruction->where,
                     "\"%s\" is not a regular expression, or passes the limit on the steps of one", pattern);
    }
    return found > 0;
}

static float report(PailRun *run, const PailInstruction *instruction, const float *operands)
{
    g_autoptr(GString) text = g_string_new(NULL);
    pail_sl_format(text, instruction, operands);
    charge(run, text->len);
    PailSeverity severity =
        instruction->opcode == PAIL_OP_PRINT ? PAIL_SEVERITY_OUTPUT : PAIL_SEVERITY_WARNING;
    pail_report(pail_run_diagnostics(run), severity, instruction->where, "%s", text->str);
    return 0;
}

void pail_op_concat(PailRun *run, const PailInstruction *instruction)
{
    each_point(run, instruction, make_string, true);
}

void pail_op_format(PailRun *run, const PailInstruction *instruction)
{
    each_point(run, instruction, make_string, true);
}

void pail_op_match(PailRun *run, const PailInstruction *instruction)
{
    each_point(run, instruction, match, true);
}

void pail_op_print(PailRun *run, const PailInstruction *instruction)
{
    each_point(run, instruction, report, false);
}

void pail_op_warn(PailRun *run, const PailInstruction *instruction)
{
    each_point(run, instruction, report, true);
}
