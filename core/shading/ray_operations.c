/* The calls that cast about one ray for each point: trace(), transmission(), traced shadows; and rayinfo().
 */
#include "shading/ray_operations.h"
#include "shading/hit_grid.h"

#include "shading/ray_query.h"

/* shadow() and environment() start with a name and a channel. */
enum { FIRST_COORDINATE = 2 };

/* What a ray that escapes gives as its length. */
#define ESCAPED 1e38f

/* The names that lookups have for maps as well as for rays. */
static const char *const LOOKUP_NAMES[] = {"samples", "samplecone", "blur", "width", "swidth",
                                           "twidth",  "filter",     "fill", NULL};
static const char *const CONE_NAMES[] = {"samples", "samplecone", NULL};

static const PailCallArgument *find_cone(const PailInstruction *instruction)
{
    const PailCallArgument *cone = pail_instruction_find(instruction, "samplecone", 1);
    return cone ? cone : pail_instruction_find(instruction, "blur", 1);
}

/* The count of samples, or 0 for a cone of no width. */
static uint64_t classify_cone(const PailRun *run, const PailInstruction *instruction, int point)
{
    const PailCallArgument *samples = pail_instruction_find(instruction, "samples", 1);
    if (!(pail_channel_at(pail_run_operand(run, instruction, find_cone(instruction)->first), point) > 0))
        return 0;
    return samples ? pail_ray_sample_count_at(run, instruction, samples->first, point) : 1;
}

static void run_by_cone(PailRun *run, const PailInstruction *instruction, PailOperationFunction *operation)
{
    if (find_cone(instruction))
        pail_ray_run_by_class(run, instruction, classify_cone, operation);
    else
        operation(run, instruction);
}

/* A cone of no width needs one sample, however many the call asks for. */
static void take_cone(PailRun *run, const PailInstruction *instruction, PailRayQuery *query)
{
    const PailCallArgument *cone = find_cone(instruction);
    const PailCallArgument *samples = pail_instruction_find(instruction, "samples", 1);
    if (!cone)
        return;
    bool is_one_class =
        !pail_run_operand(run, instruction, cone->first).varying || pail_grid_point_keys(run->points->grid);
    if (is_one_class && !(pail_run_number(run, instruction, cone->first) > 0))
        return;
    query->cone = pail_run_channels(run, instruction, cone->first, 1);
    query->sample_count = samples ? pail_ray_sample_count(run, instruction, samples->first) : 1;
}

/* The call's own result is a colour or a float, and outputs follow it. */
static int result_width(const PailInstruction *instruction)
{
    for (int i = 0; i < instruction->argument_count; i++)
        if (instruction->arguments[i].result >= 0)
            return instruction->arguments[i].result;
    return instruction->result_count;
}

static void set_colour_or_grey(PailRun *run, const PailInstruction *instruction, float *channels)
{
    if (result_width(instruction) == 1)
        pail_channels_to_grey(channels, run->stride);
    pail_run_set_channels(run, instruction, 0, result_width(instruction), channels);
}

static void find_colour(PailRun *run, const PailInstruction *instruction, PailRayQuery query)
{
    query.wanted = PAIL_FIND_COLOUR;
    take_cone(run, instruction, &query);
    PailRaySums seen = pail_ray_query_through_volumes(run, query);
    pail_run_set_defaults(run, instruction);
    set_colour_or_grey(run, instruction, seen.colour);
    pail_channels_to_grey(seen.opacity, run->stride);
    pail_ray_set_output(run, instruction, "occlusion", 1, seen.opacity);
}

typedef struct {
    float *channel;
    int stride;
} Distances;

static void keep_distance(void *user, const PailRayResults *results)
{
    const Distances *distances = user;
    for (int i = 0; i < distances->stride; i++)
        distances->channel[i] = pail_min(results->distance[i], ESCAPED);
}

static void trace(PailRun *run, const PailInstruction *instruction)
{
    PailRayQuery query = pail_ray_query_begin(run, instruction, PAIL_RAY_SPECULAR, CONE_NAMES);
    query.origin = pail_run_channels(run, instruction, 0, 3);
    query.axis = pail_run_channels(run, instruction, 3, 3);
    if (result_width(instruction) == 3) {
        find_colour(run, instruction, query);
        return;
    }
    float *distance = pail_run_scratch(run, 1);
    query.wanted = PAIL_FIND_DISTANCE;
    query.only_sample = 0;
    query.receive = keep_distance;
    query.user = &(Distances){distance, run->stride};
    pail_ray_query_cast(&query);
    pail_run_set_defaults(run, instruction);
    pail_run_set_channels(run, instruction, 0, 1, distance);
}

void pail_op_trace(PailRun *run, const PailInstruction *instruction)
{
    run_by_cone(run, instruction, trace);
}

static void transmit(PailRun *run, const PailInstruction *instruction)
{
    PailRayQuery query = pail_ray_query_begin(run, instruction, PAIL_RAY_TRANSMISSION, CONE_NAMES);
    query.origin = pail_run_channels(run, instruction, 0, 3);
    query.target = pail_run_channels(run, instruction, 3, 3);
    take_cone(run, instruction, &query);
    float *through = pail_ray_query_average(run, query).opacity;
    for (int i = 0; i < 3 * run->stride; i++)
        through[i] = 1 - through[i];
    pail_run_set_defaults(run, instruction);
    pail_run_set_channels(run, instruction, 0, 3, through);
}

void pail_op_transmission(PailRun *run, const PailInstruction *instruction)
{
    run_by_cone(run, instruction, transmit);
}

/* The operand of the P or L that follows a lookup's coordinates. In shadow(), __distant comes next. */
static int global_operand(const PailInstruction *instruction)
{
    int unnamed = 0;
    while (unnamed < instruction->argument_count && !instruction->arguments[unnamed].name)
        unnamed++;
    return instruction->arguments[unnamed - (instruction->opcode == PAIL_OP_SHADOW ? 2 : 1)].first;
}

/* The mean of a lookup's one or four coordinates. */
static float *lookup_coordinates(PailRun *run, const PailInstruction *instruction)
{
    int last = global_operand(instruction);
    float *mean = pail_run_channels(run, instruction, FIRST_COORDINATE, 3);
    for (int first = FIRST_COORDINATE + 3; first < last; first += 3)
        pail_channels_add(mean, pail_run_channels(run, instruction, first, 3), 3 * run->stride);
    pail_channels_scale(mean, 3 * run->stride, 3.0f / (float)(last - FIRST_COORDINATE));
    return mean;
}

static void trace_environment(PailRun *run, const PailInstruction *instruction)
{
    PailRayQuery query = pail_ray_query_begin(run, instruction, PAIL_RAY_SPECULAR, LOOKUP_NAMES);
    query.axis = lookup_coordinates(run, instruction);
    query.origin = pail_run_channels(run, instruction, global_operand(instruction), 3);
    find_colour(run, instruction, query);
}

void pail_trace_environment(PailRun *run, const PailInstruction *instruction)
{
    run_by_cone(run, instruction, trace_environment);
}

/* `L` times `sign` leads from the origin to the light. */
static void aim_at_light(const PailRun *run, const PailChannel L[3], float sign, bool distant,
                         PailRayQuery *query)
{
    float *direction = pail_run_scratch(run, 3);
    for (int i = 0; i < 3; i++)
        pail_channel_expand(L[i], run->stride, direction + i * run->stride);
    pail_channels_scale(direction, 3 * run->stride, sign);
    if (distant) {
        query->axis = direction;
        return;
    }
    pail_channels_add(direction, query->origin, 3 * run->stride);
    query->target = direction;
}

static void trace_shadow(PailRun *run, const PailInstruction *instruction)
{
    int first = global_operand(instruction);
    PailRayQuery query = pail_ray_query_begin(run, instruction, PAIL_RAY_TRANSMISSION, LOOKUP_NAMES);
    query.origin = lookup_coordinates(run, instruction);
    PailChannel L[3];
    for (int i = 0; i < 3; i++)
        L[i] = pail_run_operand(run, instruction, first + i);
    aim_at_light(run, L, run->position ? -1 : 1, pail_run_number(run, instruction, first + 3) != 0, &query);
    take_cone(run, instruction, &query);
    float *opacity = pail_ray_query_average(run, query).opacity;
    pail_run_set_defaults(run, instruction);
    set_colour_or_grey(run, instruction, opacity);
}

static void trace_shadow_by_cone(PailRun *run, const PailInstruction *instruction)
{
    run_by_cone(run, instruction, trace_shadow);
}

static PailChannel distant_of(const PailRun *run, const PailInstruction *instruction)
{
    return pail_run_operand(run, instruction, global_operand(instruction) + 3);
}

static uint64_t classify_distant(const PailRun *run, const PailInstruction *instruction, int point)
{
    return pail_channel_at(distant_of(run, instruction), point) != 0;
}

void pail_trace_shadow(PailRun *run, const PailInstruction *instruction)
{
    if (distant_of(run, instruction).varying)
        pail_run_by_class(run, instruction, classify_distant, trace_shadow_by_cone);
    else
        trace_shadow_by_cone(run, instruction);
}

void pail_light_output_add_shadows(PailLightOutput *sample, const PailRun *run, PailArena *arena)
{
    int stride = run->stride;
    float *origin = pail_run_scratch(run, 3), *light = pail_arena_array(arena, float, 3 * stride);
    int32_t *lit = (int32_t *)pail_run_scratch(run, 1);
    for (int i = 0; i < 3; i++) {
        pail_channel_expand(run->position[i], stride, origin + i * stride);
        pail_channel_expand(sample->Cl[i], stride, light + i * stride);
        sample->Cl[i] = (PailChannel){light + i * stride, PAIL_VARYING};
    }
    for (int distant = 0; distant < 2; distant++) {
        if (!sample->distant.varying && (sample->distant.data[0] != 0) != distant)
            continue;
        for (int i = 0; i < stride; i++) {
            bool has_light = light[i] != 0 || light[stride + i] != 0 || light[2 * stride + i] != 0;
            lit[i] = has_light && (pail_channel_at(sample->distant, i) != 0) == distant ? -1 : 0;
        }
        PailRayQuery query = {.grid = run->points->grid,
                              .worker = run->points->worker,
                              .kind = PAIL_RAY_TRANSMISSION,
                              .running = lit,
                              .origin = origin,
                              .sample_count = 1,
                              .only_sample = -1,
                              .seed = run->seed};
        aim_at_light(run, sample->L, 1, distant, &query);
        const float *opacity = pail_ray_query_average(run, query).opacity;
        for (int channel = 0; channel < 3 * stride; channel += stride)
            for (int i = 0; i < stride; i++)
                light[channel + i] *= lit[i] ? 1 - opacity[channel + i] : 1;
    }
}

/* ---- rayinfo() */

static void answer_uniform(PailRun *run, const PailInstruction *instruction, PailSlBase base, float value)
{
    PailChannel channel = pail_channel_uniform(run->points->worker->scratch, value);
    pail_run_answer(run, instruction, (PailSlType){base, 0}, &channel);
}

static void answer_text(PailRun *run, const PailInstruction *instruction, const char *text)
{
    answer_uniform(run, instruction, PAIL_SL_STRING,
                   pail_worker_string(run->points->worker, text, instruction->where));
}

static void answer_geometry(PailRun *run, const PailInstruction *instruction, const char *name)
{
    const PailChannel *I = pail_points_global(run->points, PAIL_GLOBAL_I);
    int stride = run->stride;
    float *channels = pail_run_scratch(run, 4);
    for (int i = 0; i < stride; i++) {
        PailVec3 incident = {pail_channel_at(I[0], i), pail_channel_at(I[1], i), pail_channel_at(I[2], i)};
        pail_vec3_set(channels, stride, i, pail_vec3_normalize(incident));
        channels[3 * stride + i] = pail_vec3_length(incident);
    }
    PailChannel values[4];
    for (int i = 0; i < 4; i++)
        values[i] = (PailChannel){channels + i * stride, PAIL_VARYING};
    if (g_str_equal(name, "length"))
        pail_run_answer(run, instruction, (PailSlType){PAIL_SL_FLOAT, 0}, values + 3);
    else
        pail_run_answer(run, instruction, (PailSlType){PAIL_SL_VECTOR, 0}, values);
}

static void answer_history(PailRun *run, const PailInstruction *instruction, const char *name)
{
    static const struct {
        const char *name;
        uint32_t bounce;
        int count_shift; /* if it asks for no kind of bounce */
    } facts[] = {{"diffuse", PAIL_LAST_DIFFUSE, 0},
                 {"glossy", PAIL_LAST_GLOSSY, 0},
                 {"singular", PAIL_LAST_SINGULAR, 0},
                 {"reflected", PAIL_LAST_REFLECTED, 0},
                 {"transmitted", PAIL_LAST_TRANSMITTED, 0},
                 {"volume", PAIL_LAST_VOLUME, 0},
                 {"diffusedepth", 0, 0},
                 {"glossydepth", 0, 8},
                 {"transmissiondepth", 0, 16}};
    const PailHitGrid *hits = pail_grid_as_hits(run->points->grid);
    PailPathHistory history = hits && hits->rays ? hits->arrival.history : (PailPathHistory){0};
    size_t fact = 0;
    while (fact < G_N_ELEMENTS(facts) && !g_str_equal(name, facts[fact].name))
        fact++;
    if (g_str_equal(name, "layers")) {
        answer_uniform(run, instruction, PAIL_SL_FLOAT, (float)history.layers);
    } else if (fact == G_N_ELEMENTS(facts)) {
        pail_run_set_defaults(run, instruction);
    } else if (!history.counts) {
        answer_uniform(run, instruction, PAIL_SL_FLOAT, 0);
    } else {
        float *channel = pail_run_scratch(run, 1);
        for (int i = 0; i < run->stride; i++) {
            int ray = hits->rays[i % hits->hit_count];
            channel[i] = facts[fact].bounce ? (float)((history.last_bounces[ray] & facts[fact].bounce) != 0)
                                            : (float)(history.counts[ray] >> facts[fact].count_shift & 0xff);
        }
        pail_run_answer(run, instruction, (PailSlType){PAIL_SL_FLOAT, 0},
                        &(PailChannel){channel, PAIL_VARYING});
    }
}

void pail_op_ray_info(PailRun *run, const PailInstruction *instruction)
{
    static const char *const types[PAIL_RAY_CAMERA] = {"specular", "diffuse", "transmission"};
    static const char *const depths[PAIL_RAY_CAMERA] = {"speculardepth", "diffusedepth", "shadowdepth"};
    const PailRayArrival *arrival = run->points->grid->arrival;
    const char *name = pail_run_text(run, instruction, 0);
    int kind = 0;
    while (kind < PAIL_RAY_CAMERA && !g_str_equal(name, depths[kind]))
        kind++;
    if (kind < PAIL_RAY_CAMERA)
        answer_uniform(run, instruction, PAIL_SL_FLOAT, arrival ? arrival->depths[kind] : 0);
    else if (g_str_equal(name, "depth"))
        answer_uniform(run, instruction, PAIL_SL_FLOAT, arrival ? arrival->depth : 0);
    else if (g_str_equal(name, "type"))
        answer_text(run, instruction,
                    pail_grid_is_seen_by_camera(run->points->grid) ? "camera" : types[arrival->kind]);
    else if (g_str_equal(name, "label"))
        answer_text(run, instruction, arrival ? arrival->label : "");
    else if (g_str_equal(name, "origin"))
        pail_run_answer(run, instruction, (PailSlType){PAIL_SL_POINT, 0},
                        pail_points_global(run->points, PAIL_GLOBAL_E));
    else if (g_str_equal(name, "direction") || g_str_equal(name, "length"))
        answer_geometry(run, instruction, name);
    else if (g_str_has_prefix(name, "path:"))
        answer_history(run, instruction, name + strlen("path:"));
    else
        pail_run_set_defaults(run, instruction);
}
