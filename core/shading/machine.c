/* Starts a run, and gives operations their operands. */
#include "shading/machine.h"

#include "base/hash.h"

/* The uniforms are copied, since shading the hits of a ray may take them from the worker's table. */
static void load_fixed_registers(PailRun *run)
{
    PailShadingWorker *worker = run->points->worker;
    const PailProgram *program = run->variant->program;
    const PailPreshader *preshader = &program->preshader;
    PailRegister *next = run->registers;
    for (int i = 0; i < program->constant_count; i++)
        *next++ = (PailRegister){{program->constants + i * PAIL_LANES, PAIL_UNIFORM}, NULL};
    const float *outputs = pail_worker_uniforms(worker, program, run->instance);
    float *vector = pail_arena_array(worker->scratch, float, (preshader->uniform_count * PAIL_LANES));
    for (int i = 0; i < preshader->uniform_count; i++, vector += PAIL_LANES) {
        for (int lane = 0; lane < PAIL_LANES; lane++)
            vector[lane] = outputs[i];
        *next++ = (PailRegister){{vector, PAIL_UNIFORM}, NULL};
    }
    run->conditions = pail_arena_copy(worker->scratch, outputs + preshader->uniform_count,
                                      preshader->condition_count * sizeof(float));
}

bool pail_run(PailRun *run)
{
    PailShadingWorker *worker = run->points->worker;
    const PailProgram *program = run->variant->program;
    if (!program || pail_run_is_runaway(run))
        return false;
    pail_assert(program->shader == run->instance->shader);
    int stride = run->stride = run->points->grid->stride;
    /* The extra vector keeps channels from falling on the same lines of the cache. */
    size_t pitch = stride + PAIL_LANES;
    int fixed_count = pail_program_fixed_registers(program),
        own_count = program->register_count - fixed_count;
    float *channel = pail_arena_array(worker->scratch, float, (pitch * (own_count + program->nesting)));
    run->registers = pail_arena_array(worker->scratch, PailRegister, program->register_count);
    load_fixed_registers(run);
    for (int i = fixed_count; i < program->register_count; i++, channel += pitch)
        run->registers[i] = (PailRegister){{channel, PAIL_UNIFORM}, channel};
    run->running = pail_arena_array(worker->scratch, PailRunningState, program->nesting + 1);
    run->running[0] = (PailRunningState){
        .stop = stride, .mask = worker->masks + PAIL_GRID_MAX_POINTS - run->points->grid->count};
    for (int i = 1; i <= program->nesting; i++, channel += pitch)
        run->running[i].own = (int32_t *)channel;
    run->next = program->instructions;
    run->end = run->next + program->instruction_count;
    run->seed = pail_hash_pair(run->seed, program->shader->kind);
    const PailRunningState *outermost = run->running;
    worker->kernels->execute(run);
    pail_assert(run->stopped || run->running == outermost);
    return !run->stopped;
}

void pail_run_mark_runaway(const PailRun *run)
{
    PailVariant *variant = run->variant;
    int version = run->points->worker->shading->version;
    variant->runaway.with_others =
        variant->runaway.version == version && (variant->runaway.with_others || !pail_run_is_runaway(run));
    variant->runaway.arguments = run->instance->arguments.items;
    variant->runaway.version = version;
}

void pail_run_warn_unless_finite(const PailRun *run, PailChannel value, const char *what)
{
    for (int point = 0; point < run->points->grid->count; point++) {
        if (!isfinite(pail_channel_at(value, point))) {
            pail_warning(pail_run_diagnostics(run), run->instance->where,
                         "the shader \"%s\" gives NaN or infinity for %s at some points, where it is ignored",
                         run->instance->name, what);
            return;
        }
    }
}

void pail_run_set(PailRun *run, const PailInstruction *instruction, int index, PailChannel value)
{
    float *result = pail_run_result(run, instruction, index, value.varying);
    int start = run->running->start;
    if (value.varying)
        memcpy(result + start, value.data + start, (run->running->stop - start) * sizeof(float));
    else
        memcpy(result, value.data, sizeof(PailWide));
}

void pail_run_set_channels(PailRun *run, const PailInstruction *instruction, int first, int count,
                           const float *channels)
{
    pail_assert(first + count <= instruction->result_count);
    for (int i = 0; i < count; i++)
        pail_run_set(run, instruction, first + i, (PailChannel){channels + i * run->stride, PAIL_VARYING});
}

void pail_run_set_defaults(PailRun *run, const PailInstruction *instruction)
{
    for (int i = 0; i < instruction->result_count; i++)
        pail_run_set_number(run, instruction, i, 0);
    for (int i = 0; i < instruction->argument_count; i++) {
        const PailCallArgument *argument = &instruction->arguments[i];
        for (int j = 0; argument->result >= 0 && j < pail_sl_width(argument->type); j++)
            pail_run_set(run, instruction, argument->result + j,
                         pail_run_operand(run, instruction, argument->first + j));
    }
}

bool pail_run_is_running(const PailRun *run, int point)
{
    return point >= run->running->start && point < run->running->stop && run->running->mask[point];
}

float pail_run_number(const PailRun *run, const PailInstruction *instruction, int index)
{
    PailChannel value = pail_run_operand(run, instruction, index);
    int point = run->running->start;
    while (value.varying && point < run->running->stop - 1 && !run->running->mask[point])
        point++;
    return pail_channel_at(value, point);
}

const char *pail_run_text(const PailRun *run, const PailInstruction *instruction, int index)
{
    return pail_sl_string_text(pail_run_number(run, instruction, index));
}

const PailCallArgument *pail_instruction_find(const PailInstruction *instruction, const char *name, int width)
{
    for (int i = instruction->argument_count - 1; i >= 0 && instruction->arguments[i].name; i--) {
        const PailCallArgument *argument = &instruction->arguments[i];
        if (*argument->name == *name && strcmp(argument->name, name) == 0 &&
            pail_sl_width(argument->type) == width)
            return argument;
    }
    return NULL;
}

uint32_t pail_run_seed(const PailRun *run, const PailInstruction *instruction)
{
    uint64_t call = (uint64_t)run->running->iteration << 32 | (uint32_t)instruction->immediate;
    return (uint32_t)pail_hash_child(pail_hash_child(run->points->grid->key, run->seed), call);
}

float *pail_run_scratch(const PailRun *run, int channel_count)
{
    return pail_arena_array(run->points->worker->scratch, float, ((size_t)channel_count * run->stride));
}

static void copy_running_range(const PailRun *run, const void *from, void *to)
{
    size_t start = run->running->start * sizeof(float), stop = run->running->stop * sizeof(float);
    memset(to, 0, start);
    memcpy((char *)to + start, (const char *)from + start, stop - start);
    memset((char *)to + stop, 0, run->stride * sizeof(float) - stop);
}

float *pail_run_channels(const PailRun *run, const PailInstruction *instruction, int first, int count)
{
    float *channels = pail_run_scratch(run, count);
    for (int i = 0; i < count; i++) {
        PailChannel value = pail_run_operand(run, instruction, first + i);
        if (value.varying)
            copy_running_range(run, value.data, channels + i * run->stride);
        else
            pail_channel_expand(value, run->stride, channels + i * run->stride);
    }
    return channels;
}

int32_t *pail_run_mask(const PailRun *run)
{
    int32_t *mask = pail_arena_array(run->points->worker->scratch, int32_t, run->stride);
    copy_running_range(run, run->running->mask, mask);
    return mask;
}

/* Triples serve for one another, and a float for a triple. */
void pail_run_answer(PailRun *run, const PailInstruction *instruction, PailSlType type,
                     const PailChannel *values)
{
    const PailCallArgument *output = &instruction->arguments[instruction->argument_count - 1];
    int width = pail_sl_width(type), wanted = pail_sl_width(output->type);
    bool promotes = width == 1 && output->type.length == 0 && wanted == 3;
    if (!values || (width != wanted && !promotes) ||
        (type.base == PAIL_SL_STRING) != (output->type.base == PAIL_SL_STRING)) {
        pail_run_set_defaults(run, instruction);
        return;
    }
    pail_run_set_number(run, instruction, 0, 1);
    for (int i = 0; i < wanted; i++)
        pail_run_set(run, instruction, output->result + i, values[i % width]);
}
