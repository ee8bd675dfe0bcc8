/* Runs lights, and steps an illuminance loop through them. There a light's number counts from 1. */
#include "shading/lights.h"

#include "scene/categories.h"
#include "shading/bounce_probe.h"
#include "shading/memo.h"
#include "shading/ray_operations.h"
#include "shading/ray_service.h"

static void add_light(PailLightCache *cache, const PailFrame *frame, int index)
{
    if (!frame->lights[index].muted && frame->lights[index].instance.shader)
        cache->indices[cache->count++] = index;
}

static PailLightCache *light_cache_of(PailPoints *points)
{
    if (points->lights)
        return points->lights;
    const PailShading *shading = points->worker->shading;
    const PailLightSet *set = points->grid->primitive->attributes->lights;
    PailArena *arena = points->worker->grid_memory;
    int in_set = set ? set->count : 0, room = in_set + (int)shading->lights_everywhere->len;
    PailLightCache *cache = points->lights = pail_arena_array0(arena, PailLightCache, 1);
    int local_count = set ? set->local_count : 0;
    cache->indices = pail_arena_array(arena, int, room + local_count);
    cache->samples = pail_arena_array(arena, const PailLightOutput *, room + local_count);
    for (int i = 0; i < in_set; i++)
        add_light(cache, shading->settings.frame, set->indices[i]);
    for (guint i = 0; i < shading->lights_everywhere->len; i++) {
        int index = g_array_index(shading->lights_everywhere, int, i);
        if (!set || !pail_light_set_unlinks(set, &shading->settings.frame->lights[index]))
            add_light(cache, shading->settings.frame, index);
    }
    for (int i = 0; i < local_count; i++)
        cache->indices[cache->count++] = -1 - i;
    return cache;
}

const PailLight *pail_points_light_at(const PailPoints *points, int index)
{
    return index < 0 ? points->grid->primitive->attributes->lights->local[-1 - index]
                     : &points->worker->shading->settings.frame->lights[index];
}

static bool same_channel(PailChannel a, PailChannel b, int stride)
{
    return a.data && a.varying == b.varying &&
           (a.data == b.data || memcmp(a.data, b.data, (a.varying ? stride : 1) * sizeof(float)) == 0);
}

static PailLightCache *lights_at(PailPoints *points, const PailChannel position[3], const PailRun *asker)
{
    PailLightCache *cache = light_cache_of(points);
    int stride = points->grid->stride;
    if (!cache->busy)
        cache->asker = asker;
    bool same = true;
    for (int i = 0; i < 3 && same; i++)
        same = same_channel(cache->position[i], position[i], stride);
    if (same || cache->busy)
        return cache;
    PailArena *arena = points->worker->light_memory;
    pail_arena_rewind(arena, points->light_mark);
    for (int i = 0; i < 3; i++) {
        bool lasts = position[i].data == points->grid->P + i * stride;
        cache->position[i] = lasts ? position[i] : pail_channel_copy(arena, position[i], stride);
    }
    for (int i = 0; i < cache->count; i++)
        cache->samples[i] = NULL;
    return cache;
}

PailLightCache *pail_run_lights(PailRun *run, const PailInstruction *instruction)
{
    PailChannel position[3];
    for (int i = 0; i < 3; i++)
        position[i] = pail_run_operand(run, instruction, i);
    return lights_at(run->points, position, run);
}

PailLightCache *pail_points_lights(PailPoints *points)
{
    return lights_at(points, pail_points_global(points, PAIL_GLOBAL_P), NULL);
}

static const PailChannel *float_message(PailMessageList messages, const char *name)
{
    const PailMessage *message = pail_messages_find(messages, name);
    bool counts = message && message->type.base == PAIL_SL_FLOAT &&
                  (message->channels->varying || message->channels->data[0] != 0);
    return counts ? message->channels : NULL;
}

/* Points that are not running may hold anything, and a position that is not finite is the asker's fault. */
static bool is_light_at_fault(const PailLightCache *cache, PailChannel value, int point)
{
    bool at_fault = !isfinite(pail_channel_at(value, point)) &&
                    (!cache->asker || pail_run_is_running(cache->asker, point));
    for (int i = 0; i < 3; i++)
        at_fault = at_fault && isfinite(pail_channel_at(cache->position[i], point));
    return at_fault;
}

/* One light's NaN would spread through the sum of all lights. */
static void zero_non_finite(const PailRun *run, const PailLight *light, PailArena *arena,
                            PailChannel *channels, int count)
{
    const PailShadingWorker *worker = run->points->worker;
    if (worker->kernels->are_finite(channels, count, run->stride))
        return;
    bool at_fault = false;
    for (int i = 0; i < count; i++) {
        for (int point = 0; point < run->points->grid->count && !at_fault; point++)
            at_fault = is_light_at_fault(run->points->lights, channels[i], point);
        float *finite = pail_arena_array(arena, float, run->stride);
        worker->kernels->store(channels[i], run->stride, finite);
        channels[i].data = finite;
    }
    if (at_fault)
        pail_warning(worker->shading->settings.diagnostics, light->instance.where,
                     "the light \"%s\" (%s) gives NaN or infinity at some points, which get no light from it",
                     light->name, light->instance.name);
}

static PailLightOutput *keep_output(const PailRun *run, const PailLight *light, PailArena *arena)
{
    const PailShading *shading = run->points->worker->shading;
    PailLightOutput *output = pail_arena_array(arena, PailLightOutput, 1);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_L, output->L);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_CL, output->Cl);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_OL, output->Ol);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_LIT, &output->lit);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_DISTANT, &output->distant);
    output->messages = pail_run_keep_exports(run, arena);
    zero_non_finite(run, light, arena, output->L, 3);
    zero_non_finite(run, light, arena, output->Cl, 3);
    zero_non_finite(run, light, arena, output->Ol, 3);
    if (output->messages.count > 0)
        zero_non_finite(run, light, arena, output->messages.items->channels,
                        run->variant->program->export_width);
    output->nondiffuse = float_message(output->messages, shading->names.nondiffuse);
    output->nonspecular = float_message(output->messages, shading->names.nonspecular);
    return output;
}

static PailVariant *light_variant(PailShadingWorker *worker, const PailLight *light)
{
    return pail_worker_variant(worker, &light->instance, NULL, (PailSpecialisation){.exports_all = true});
}

static PailRun light_run(PailPoints *points, const PailLight *light, PailVariant *variant)
{
    return (PailRun){.points = points,
                     .variant = variant,
                     .instance = &light->instance,
                     .position = points->lights->position,
                     .seed = light->handle ? g_str_hash(light->handle) : 0};
}

static PailProfiler *profiler_of(const PailShadingWorker *worker)
{
    return worker->rays ? worker->rays->profiler : NULL;
}

const PailLightOutput *pail_points_run_one_light(PailPoints *points, const PailLight *light)
{
    PailShadingWorker *worker = points->worker;
    points->lights = pail_arena_array0(worker->grid_memory, PailLightCache, 1);
    points->lights->busy = true;
    memcpy(points->lights->position, pail_points_global(points, PAIL_GLOBAL_P),
           sizeof points->lights->position);
    PailRun run = light_run(points, light, light_variant(worker, light));
    PailProfileScope scope = pail_profiler_begin(profiler_of(worker));
    const PailLightOutput *output = pail_run(&run) ? keep_output(&run, light, worker->light_memory) : NULL;
    pail_profiler_end_light(profiler_of(worker), scope, light, PAIL_SPENT_SHADING, points->grid->count);
    return output;
}

static const PailLightOutput *run_light(PailPoints *points, int index)
{
    PailShadingWorker *worker = points->worker;
    PailLightState local = {0};
    PailLightState *state = index < 0 ? &local : &worker->lights[index];
    const PailLight *light = pail_points_light_at(points, index);
    if (!state->variant) {
        state->variant = light_variant(worker, light);
        if (index >= 0 && light->has_area &&
            worker->shading->settings.frame->options.integrator.bounces_diffuse)
            pail_warning(worker->shading->settings.diagnostics, light->instance.where,
                         "a surface that runs the lights itself, as in an illuminance loop, gets this area "
                         "light's shader as a plain light");
    }
    if (points->memo && (!state->variant->is_pointwise || light->traced_shadows) &&
        !pail_memo_ask_for_whole_grid(points->memo))
        return NULL;
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    PailRun run = light_run(points, light, state->variant);
    PailLightOutput *output = NULL;
    pail_assert(!points->lights->busy);
    points->lights->busy = true;
    PailProfileScope scope = pail_profiler_begin(profiler_of(worker));
    if (pail_run(&run)) {
        bool traced = light->traced_shadows && light->instance.shader->has_direction;
        bool lasts = index >= 0 && state->variant->self_contained && !run.saw_object && !traced;
        output = keep_output(&run, light, lasts ? worker->lasting : worker->light_memory);
        state->everywhere = lasts ? output : NULL;
        if (traced)
            pail_light_output_add_shadows(output, &run, worker->light_memory);
    }
    pail_profiler_end_light(profiler_of(worker), scope, light, PAIL_SPENT_SHADING, points->grid->count);
    points->lights->busy = false;
    pail_arena_rewind(worker->scratch, mark);
    return output;
}

/* A memo holds a light only for the grid's own points, and only if no other light can change it. */
static const PailLightOutput *find_output(PailPoints *points, int index)
{
    if (index < 0)
        return run_light(points, index);
    const PailLightState *state = &points->worker->lights[index];
    if (state->everywhere)
        return state->everywhere;
    bool keeps = points->memo != NULL;
    for (int i = 0; i < 3; i++)
        keeps &= points->lights->position[i].data == points->grid->P + i * points->grid->stride;
    const PailLightOutput *output = keeps ? pail_memo_find_light(points, index) : NULL;
    if (output)
        return output;
    output = run_light(points, index);
    const PailProgram *program = state->variant->program;
    if (keeps && output && !program->sees_lights && !program->shader->asks_surface &&
        (program->costly || pail_points_light_at(points, index)->traced_shadows))
        pail_memo_keep_light(points, index, output);
    return output;
}

static const PailShaderInstance *instance_of(const PailPoints *points, int number)
{
    return &pail_points_light_at(points, points->lights->indices[number])->instance;
}

const PailLightOutput *pail_points_light_output(PailPoints *points, int number, bool ambient)
{
    PailLightCache *cache = points->lights;
    if (cache->busy || number < 0 || number >= cache->count || (cache->withheld && cache->withheld[number]) ||
        instance_of(points, number)->shader->has_direction == ambient)
        return NULL;
    if (!ambient)
        pail_shading_note_lit_colour(points->worker->shading);
    if (!cache->samples[number])
        cache->samples[number] = find_output(points, cache->indices[number]);
    return cache->samples[number];
}

bool pail_points_rerun_surface(PailPoints *points, PailVariant *surface, float *Ci)
{
    PailShadingWorker *worker = points->worker;
    PailShadedLobes lobes = points->lobes;
    PailShadingMemo *memo = g_steal_pointer(&points->memo);
    PailRun run = {
        .points = points, .variant = surface, .instance = points->grid->primitive->attributes->surface};
    points->lobes = (PailShadedLobes){0};
    bool finished = pail_run(&run);
    for (int i = 0; finished && i < 3; i++)
        worker->kernels->store(pail_run_global(&run, PAIL_GLOBAL_CI, i), run.stride, Ci + i * run.stride);
    pail_arena_rewind(worker->scratch, points->scratch_mark);
    points->memo = memo;
    points->lobes = lobes;
    return finished;
}

/* ---- Categories */

static const char *category_of(const PailShaderInstance *light, const char *name)
{
    const PailValue *value = pail_values_find(light->arguments, name);
    for (int i = 0; !value && i < light->shader->parameter_count; i++)
        if (light->shader->parameters[i].value.name == name)
            value = &light->shader->parameters[i].value;
    return value && value->type == PAIL_TYPE_STRING && value->count > 0 ? value->strings[0] : "";
}

void pail_op_next_light(PailRun *run, const PailInstruction *instruction)
{
    const PailLightCache *cache = light_cache_of(run->points);
    const PailShading *shading = run->points->worker->shading;
    const PailProbeSky *sky = run->points->sky;
    run->points->ran_lights = true;
    const char *wanted = pail_run_text(run, instruction, 0);
    const char *name = shading->names.category;
    int count =
        cache->count + (sky && !cache->busy && pail_categories_match(wanted, "") ? sky->light_count : 0);
    int number = (int)pail_clamp(pail_run_number(run, instruction, 1), 0, (float)count);
    for (; number < cache->count; number++) {
        const PailShaderInstance *light = instance_of(run->points, number);
        if (light->shader->has_direction &&
            (!*wanted || pail_categories_match(wanted, category_of(light, name))))
            break;
    }
    pail_run_set_number(run, instruction, 0, number < count ? (float)number + 1 : 0);
}

/* The light whose number follows the position. */
static const PailLightOutput *named_output(PailRun *run, const PailInstruction *instruction)
{
    float number = pail_clamp(pail_run_number(run, instruction, 3), 0, (float)G_MAXINT16 * 256);
    if (number < 1)
        return NULL;
    const PailProbeSky *sky = run->points->sky;
    int of_sky = (int)number - 1 - pail_run_lights(run, instruction)->count;
    if (sky && of_sky >= 0 && of_sky < sky->light_count)
        return &sky->lights[of_sky];
    return pail_points_light_output(run->points, (int)number - 1, false);
}

/* The first result of each value that pail_op_light() gives. */
enum {
    RESULT_LIT = 0,
    RESULT_L = 1,
    RESULT_CL = RESULT_L + 3,
    RESULT_OL = RESULT_CL + 3,
    RESULT_DISTANT = RESULT_OL + 3
};

void pail_op_light(PailRun *run, const PailInstruction *instruction)
{
    const PailLightOutput *output = named_output(run, instruction);
    if (!output) {
        pail_run_set_defaults(run, instruction);
        return;
    }
    pail_run_set(run, instruction, RESULT_LIT, output->lit);
    pail_run_set(run, instruction, RESULT_DISTANT, output->distant);
    for (int i = 0; i < 3; i++) {
        pail_run_set(run, instruction, RESULT_L + i, output->L[i]);
        pail_run_set(run, instruction, RESULT_CL + i, output->Cl[i]);
        pail_run_set(run, instruction, RESULT_OL + i, output->Ol[i]);
    }
}

void pail_op_light_message(PailRun *run, const PailInstruction *instruction)
{
    const PailLightOutput *output = named_output(run, instruction);
    const PailMessage *message =
        output ? pail_messages_find(output->messages, pail_run_text(run, instruction, 4)) : NULL;
    pail_run_answer(run, instruction, message ? message->type : (PailSlType){0},
                    message ? message->channels : NULL);
}
