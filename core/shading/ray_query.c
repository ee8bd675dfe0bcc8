#include "shading/ray_query.h"

const float *pail_ray_named_channel(const PailRun *run, const PailInstruction *instruction, const char *name)
{
    const PailCallArgument *argument = pail_instruction_find(instruction, name, 1);
    return argument && argument->type.base == PAIL_SL_FLOAT
               ? pail_run_channels(run, instruction, argument->first, 1)
               : NULL;
}

float pail_ray_named_string(const PailRun *run, const PailInstruction *instruction, const char *name)
{
    const PailCallArgument *argument = pail_instruction_find(instruction, name, 1);
    return argument && argument->type.base == PAIL_SL_STRING
               ? pail_run_number(run, instruction, argument->first)
               : 0;
}

static int round_sample_count(float count)
{
    return (int)ceilf(pail_clamp(count, 1, PAIL_MAX_RAY_SAMPLES));
}

int pail_ray_sample_count(const PailRun *run, const PailInstruction *instruction, int operand)
{
    return round_sample_count(pail_run_number(run, instruction, operand));
}

int pail_ray_sample_count_at(const PailRun *run, const PailInstruction *instruction, int operand, int point)
{
    return round_sample_count(pail_channel_at(pail_run_operand(run, instruction, operand), point));
}

void pail_ray_run_by_class(PailRun *run, const PailInstruction *instruction, PailPointClassifier *classify,
                           PailOperationFunction *operation)
{
    if (pail_grid_point_keys(run->points->grid))
        pail_run_by_class(run, instruction, classify, operation);
    else
        operation(run, instruction);
}

PailRayQuery pail_ray_query_begin(PailRun *run, const PailInstruction *instruction, PailRayKind kind,
                                  const char *const *others)
{
    static const char *const common[] = {"bias", "maxdist", "label", "distribution", "subset", NULL};
    PailShadingWorker *worker = run->points->worker;
    for (int i = 0; i < instruction->argument_count; i++) {
        const PailCallArgument *argument = &instruction->arguments[i];
        if (argument->name && argument->result < 0 && !g_strv_contains(common, argument->name) &&
            !g_strv_contains(others, argument->name))
            pail_warning(worker->shading->settings.diagnostics, instruction->where,
                         "\"%s\" has no effect on rays", argument->name);
    }
    if (run->instance->shader->kind == PAIL_SHADER_IMAGER)
        pail_warning(worker->shading->settings.diagnostics, instruction->where,
                     "the rays of an imager hit nothing");
    const char *distribution = pail_sl_string_text(pail_ray_named_string(run, instruction, "distribution"));
    const char *subset = pail_sl_string_text(pail_ray_named_string(run, instruction, "subset"));
    return (PailRayQuery){
        .grid = run->points->grid,
        .worker = worker,
        .kind = kind,
        .label = pail_sl_string_text(pail_ray_named_string(run, instruction, "label")),
        .subset = *subset ? subset : NULL,
        .running = pail_run_mask(run),
        .max_distance = pail_ray_named_channel(run, instruction, "maxdist"),
        .bias = pail_ray_named_channel(run, instruction, "bias"),
        .cosine_weighted = *distribution ? g_str_equal(distribution, "cosine") : kind == PAIL_RAY_DIFFUSE,
        .sample_count = 1,
        .only_sample = -1,
        .seed = pail_run_seed(run, instruction),
        .loop_work = &run->loop_work,
    };
}

int pail_ray_query_cast(const PailRayQuery *query)
{
    enum { SAMPLE_WEIGHT = 400 };
    if (query->loop_work && query->only_sample < 0)
        *query->loop_work += SAMPLE_WEIGHT * (query->sample_count - 1);
    PailShadingWorker *worker = query->worker;
    /* An imager's pixels are on no surface that a ray could leave. */
    if (worker->rays && query->grid->primitive->attributes->surface)
        return pail_ray_service_cast(worker->rays, query);
    int stride = query->grid->stride;
    const float *zeros = pail_arena_array0(worker->scratch, float, 3 * stride);
    float *distance = pail_arena_array(worker->scratch, float, stride);
    for (int i = 0; i < stride; i++)
        distance[i] = INFINITY;
    query->receive(query->user, &(PailRayResults){query->origin, query->axis ? query->axis : zeros, zeros,
                                                  zeros, distance});
    return 1;
}

void pail_channels_add(float *restrict sums, const float *restrict values, int count)
{
    for (int i = 0; i < count; i++)
        sums[i] += values[i];
}

void pail_channels_scale(float *channels, int count, float factor)
{
    for (int i = 0; i < count; i++)
        channels[i] *= factor;
}

void pail_channels_to_grey(float *channels, int stride)
{
    for (int i = 0; i < stride; i++)
        channels[i] = (channels[i] + channels[stride + i] + channels[2 * stride + i]) / 3;
}

PailRaySums pail_ray_sums_new(const PailRun *run)
{
    PailArena *scratch = run->points->worker->scratch;
    PailRaySums sums;
    sums.colour = pail_arena_array0(scratch, float, 3 * run->stride);
    sums.opacity = pail_arena_array0(scratch, float, 3 * run->stride);
    return sums;
}

void pail_ray_sums_add(PailRaySums sums, const float *colour, const float *opacity, int stride)
{
    pail_channels_add(sums.colour, colour, 3 * stride);
    pail_channels_add(sums.opacity, opacity, 3 * stride);
}

float pail_ray_query_cast_into(const PailRayQuery *query, PailRaySums sums)
{
    float share = 1.0f / (float)pail_ray_query_cast(query);
    pail_channels_scale(sums.colour, 3 * query->grid->stride, share);
    pail_channels_scale(sums.opacity, 3 * query->grid->stride, share);
    return share;
}

typedef struct {
    PailRaySums sums;
    int stride;
} Average;

static void add_sample(void *user, const PailRayResults *results)
{
    const Average *average = user;
    pail_ray_sums_add(average->sums, results->colour, results->opacity, average->stride);
}

PailRaySums pail_ray_query_average(const PailRun *run, PailRayQuery query)
{
    Average average = {pail_ray_sums_new(run), run->stride};
    query.receive = add_sample;
    query.user = &average;
    pail_ray_query_cast_into(&query, average.sums);
    return average.sums;
}

void pail_ray_set_output(PailRun *run, const PailInstruction *instruction, const char *name, int width,
                         const float *channels)
{
    const PailCallArgument *argument = pail_instruction_find(instruction, name, width);
    if (argument && argument->result >= 0 && argument->type.base != PAIL_SL_STRING)
        pail_run_set_channels(run, instruction, argument->result, width, channels);
}
