/* gather(), which casts one sample for each trip of its loop. */
#include "base/hash.h"
#include "shading/ray_query.h"

enum { GATHER_ORIGIN = 1, GATHER_AXIS = 4, GATHER_CONE = 7, GATHER_SAMPLES, GATHER_SAMPLE };

typedef struct {
    PailRun *run;
    const PailInstruction *instruction;
    float *results; /* a channel for each of the instruction's results, starting as the outputs were */
} Gathering;

static bool is_numeric_output(const PailCallArgument *argument)
{
    int width = pail_sl_width(argument->type);
    return argument->result >= 0 && argument->type.base != PAIL_SL_STRING && (width == 1 || width == 3);
}

static bool is_composited(const PailCallArgument *argument)
{
    return g_str_equal(argument->name, "surface:Ci") || g_str_equal(argument->name, "surface:Oi");
}

/* The name of the shader variable or primvar that an output asks of the first hit; or NULL. */
static const char *variable_of_hit(const PailCallArgument *argument)
{
    static const char *const owners[] = {"surface:", "displacement:", "primitive:"};
    for (size_t i = 0; i < G_N_ELEMENTS(owners) && is_numeric_output(argument) && !is_composited(argument);
         i++)
        if (g_str_has_prefix(argument->name, owners[i]))
            return argument->name + strlen(owners[i]);
    return NULL;
}

static void visit_hits(void *user, const PailRayHitGroup *hits)
{
    const Gathering *gathering = user;
    PailShadingWorker *worker = gathering->run->points->worker;
    int stride = gathering->run->stride;
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    float *channels = pail_arena_array(worker->scratch, float, 3 * hits->grid->stride);
    for (int i = 0; i < gathering->instruction->argument_count; i++) {
        const PailCallArgument *argument = &gathering->instruction->arguments[i];
        const char *name = variable_of_hit(argument);
        if (!name)
            continue;
        int width = pail_sl_width(argument->type);
        PailOutput output = {
            .name = pail_sl_string_text(pail_worker_string(worker, name, gathering->instruction->where)),
            .type = width == 1 ? PAIL_TYPE_FLOAT : PAIL_TYPE_COLOR};
        pail_shade_output(worker, hits->grid, hits->displaced, &output, channels);
        for (int channel = 0; channel < width; channel++)
            for (int hit = 0; hit < hits->count; hit++)
                gathering->results[(argument->result + channel) * stride + hits->origins[hit]] =
                    channels[channel * hits->grid->stride + hit];
    }
    pail_arena_rewind(worker->scratch, mark);
}

/* Where in the results of a ray an output comes from, or NULL. */
static const float *channels_of_ray(const PailCallArgument *argument, const PailRayResults *results)
{
    if (pail_sl_width(argument->type) == 1)
        return g_str_equal(argument->name, "ray:length") ? results->distance : NULL;
    return g_str_equal(argument->name, "ray:origin")      ? results->origin
           : g_str_equal(argument->name, "ray:direction") ? results->direction
           : g_str_equal(argument->name, "surface:Ci")    ? results->colour
           : g_str_equal(argument->name, "surface:Oi")    ? results->opacity
                                                          : NULL;
}

static void receive_sample(void *user, const PailRayResults *results)
{
    const Gathering *gathering = user;
    const PailInstruction *instruction = gathering->instruction;
    int stride = gathering->run->stride;
    for (int first = 0; first < stride; first += PAIL_LANES)
        pail_wide_store(
            gathering->results + first,
            (PailWide)pail_wide_less(pail_wide_load(results->distance + first), pail_wide(INFINITY)));
    for (int i = 0; i < instruction->argument_count; i++) {
        const PailCallArgument *argument = &instruction->arguments[i];
        const float *from = is_numeric_output(argument) ? channels_of_ray(argument, results) : NULL;
        if (!from && argument->result >= 0 && !variable_of_hit(argument))
            pail_warning(gathering->run->points->worker->shading->settings.diagnostics, instruction->where,
                         "gather cannot fetch \"%s\"", argument->name);
        /* A ray that escapes has only an origin and a direction. */
        bool always = from == results->origin || from == results->direction;
        for (int channel = 0; from && channel < pail_sl_width(argument->type); channel++)
            for (int point = 0; point < stride; point++)
                if (always || results->distance[point] < INFINITY)
                    gathering->results[(argument->result + channel) * stride + point] =
                        from[channel * stride + point];
    }
}

/* As in other renderers, a wide cone counts as diffuse. */
static bool is_wide(float cone)
{
    return cone > pail_radians(30);
}

static uint64_t classify(const PailRun *run, const PailInstruction *instruction, int point)
{
    return 2 * pail_ray_sample_count_at(run, instruction, GATHER_SAMPLES, point) +
           is_wide(pail_channel_at(pail_run_operand(run, instruction, GATHER_CONE), point));
}

static void gather(PailRun *run, const PailInstruction *instruction)
{
    bool wide = is_wide(pail_run_number(run, instruction, GATHER_CONE));
    PailRayQuery query = pail_ray_query_begin(run, instruction, wide ? PAIL_RAY_DIFFUSE : PAIL_RAY_SPECULAR,
                                              (const char *const[]){NULL});
    Gathering gathering = {run, instruction, pail_run_scratch(run, instruction->result_count)};
    query.wanted = PAIL_FIND_DISTANCE;
    for (int i = 0; i < instruction->argument_count; i++) {
        const PailCallArgument *argument = &instruction->arguments[i];
        if (argument->result < 0)
            continue;
        int width = pail_sl_width(argument->type);
        memcpy(gathering.results + argument->result * run->stride,
               pail_run_channels(run, instruction, argument->first, width),
               sizeof(float) * width * run->stride);
        query.wanted = is_composited(argument) ? PAIL_FIND_COLOUR : query.wanted;
        query.visit = variable_of_hit(argument) ? visit_hits : query.visit;
    }
    query.cosine_weighted =
        g_str_equal(pail_sl_string_text(pail_ray_named_string(run, instruction, "distribution")), "cosine");
    query.origin = pail_run_channels(run, instruction, GATHER_ORIGIN, 3);
    query.axis = pail_run_channels(run, instruction, GATHER_AXIS, 3);
    query.cone = pail_run_channels(run, instruction, GATHER_CONE, 1);
    query.only_aims = g_str_equal(pail_run_text(run, instruction, 0), "samplepattern");
    query.sample_count = pail_ray_sample_count(run, instruction, GATHER_SAMPLES);
    query.only_sample =
        (int)pail_clamp(pail_run_number(run, instruction, GATHER_SAMPLE), 0, PAIL_MAX_RAY_SAMPLES);
    /* The samples are strata of one pattern, so the seed must not change with the trips of gather's own loop.
     */
    query.seed = pail_hash_pair(run->seed, instruction->immediate);
    query.receive = receive_sample;
    query.user = &gathering;
    pail_ray_query_cast(&query);
    pail_run_set_channels(run, instruction, 0, instruction->result_count, gathering.results);
}

void pail_op_gather(PailRun *run, const PailInstruction *instruction)
{
    pail_ray_run_by_class(run, instruction, classify, gather);
}
