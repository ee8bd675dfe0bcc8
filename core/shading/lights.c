/* Runs lights, and steps an illuminance loop through them. There a light's number counts from 1. */
#include "shading/lights.h"

#include "shading/memo.h"
#include "shading/ray_operations.h"

static void add_light(PailLighting *lighting, const PailFrame *frame, int index)
{
    if (!frame->lights[index].muted && frame->lights[index].instance.shader)
        lighting->indices[lighting->count++] = index;
}

static PailLighting *lighting_of(PailPoints *points)
{
    if (points->lighting)
        return points->lighting;
    const PailShading *shading = points->worker->shading;
    const PailLightSet *set = points->grid->primitive->attributes->lights;
    PailArena *arena = points->worker->grid_memory;
    int in_set = set ? set->count : 0, room = in_set + (int)shading->lights_everywhere->len;
    PailLighting *lighting = points->lighting = pail_arena_array0(arena, PailLighting, 1);
    int local_count = set ? set->local_count : 0;
    lighting->indices = pail_arena_array(arena, int, room + local_count);
    lighting->shines = pail_arena_array(arena, const PailShine *, room + local_count);
    for (int i = 0; i < room; i++)
        add_light(lighting, shading->settings.frame,
                  i < in_set ? set->indices[i] : g_array_index(shading->lights_everywhere, int, i - in_set));
    for (int i = 0; i < local_count; i++)
        lighting->indices[lighting->count++] = -1 - i;
    return lighting;
}

static const PailLight *light_at(const PailPoints *points, int index)
{
    return index < 0 ? points->grid->primitive->attributes->lights->local[-1 - index]
                     : &points->worker->shading->settings.frame->lights[index];
}

static bool same_plane(PailPlane a, PailPlane b, int stride)
{
    return a.data && a.spread == b.spread &&
           (a.data == b.data || memcmp(a.data, b.data, (a.spread ? stride : 1) * sizeof(float)) == 0);
}

PailLighting *pail_run_lighting(PailRun *run, const PailInstruction *instruction)
{
    PailPoints *points = run->points;
    PailLighting *lighting = lighting_of(points);
    if (!lighting->busy)
        lighting->asker = run;
    bool same = true;
    for (int i = 0; i < 3 && same; i++)
        same = same_plane(lighting->position[i], pail_run_operand(run, instruction, i), run->stride);
    if (same || lighting->busy)
        return lighting;
    PailArena *arena = points->worker->light_memory;
    pail_arena_rewind(arena, points->marks[2]);
    for (int i = 0; i < 3; i++) {
        PailPlane plane = pail_run_operand(run, instruction, i);
        bool lasts = plane.data == points->grid->P + i * run->stride;
        lighting->position[i] = lasts ? plane : pail_plane_copy(arena, plane, run->stride);
    }
    for (int i = 0; i < lighting->count; i++)
        lighting->shines[i] = NULL;
    return lighting;
}

static const PailPlane *float_message(PailMessages messages, const char *name)
{
    const PailMessage *message = pail_messages_find(messages, name);
    bool counts = message && message->type.base == PAIL_SL_FLOAT &&
                  (message->planes->spread || message->planes->data[0] != 0);
    return counts ? message->planes : NULL;
}

/* Points that are not running may hold anything, and a position that is not finite is the asker's fault. */
static bool is_light_at_fault(const PailLighting *lighting, PailPlane value, int point)
{
    bool at_fault = !isfinite(pail_plane_at(value, point)) && pail_run_is_running(lighting->asker, point);
    for (int i = 0; i < 3; i++)
        at_fault = at_fault && isfinite(pail_plane_at(lighting->position[i], point));
    return at_fault;
}

/* One light's NaN would spread through the sum of all lights. */
static void zero_non_finite(const PailRun *run, const PailLight *light, PailArena *arena, PailPlane *planes,
                            int count)
{
    const PailShadingWorker *worker = run->points->worker;
    if (worker->kernels->are_finite(planes, count, run->stride))
        return;
    bool at_fault = false;
    for (int i = 0; i < count; i++) {
        for (int point = 0; point < run->points->grid->count && !at_fault; point++)
            at_fault = is_light_at_fault(run->points->lighting, planes[i], point);
        float *finite = pail_arena_array(arena, float, run->stride);
        worker->kernels->store(planes[i], run->stride, finite);
        planes[i].data = finite;
    }
    if (at_fault)
        pail_warning(worker->shading->settings.diagnostics, light->instance.where,
                     "the light \"%s\" (%s) gives NaN or infinity at some points, which get no light from it",
                     light->name, light->instance.name);
}

static PailShine *keep_shine(const PailRun *run, const PailLight *light, PailArena *arena)
{
    const PailShading *shading = run->points->worker->shading;
    PailShine *shine = pail_arena_array(arena, PailShine, 1);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_L, shine->L);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_CL, shine->Cl);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_OL, shine->Ol);
    pail_run_keep_global(run, arena, PAIL_GLOBAL_LIT, &shine->lit);
    shine->messages = pail_run_keep_exports(run, arena);
    zero_non_finite(run, light, arena, shine->L, 3);
    zero_non_finite(run, light, arena, shine->Cl, 3);
    zero_non_finite(run, light, arena, shine->Ol, 3);
    for (int i = 0; i < shine->messages.count; i++) {
        const PailMessage *message = &shine->messages.items[i];
        zero_non_finite(run, light, arena, message->planes, pail_sl_width(message->type));
    }
    shine->nondiffuse = float_message(shine->messages, shading->names.nondiffuse);
    shine->nonspecular = float_message(shine->messages, shading->names.nonspecular);
    return shine;
}

static const PailShine *run_light(PailPoints *points, int index)
{
    PailShadingWorker *worker = points->worker;
    PailLamp local = {0};
    PailLamp *lamp = index < 0 ? &local : &worker->lamps[index];
    const PailLight *light = light_at(points, index);
    if (!lamp->variant)
        lamp->variant =
            pail_worker_variant(worker, &light->instance, NULL, (PailSpecialisation){.exports_all = true});
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    PailRun run = {.points = points,
                   .variant = lamp->variant,
                   .instance = &light->instance,
                   .position = points->lighting->position,
                   .seed = light->handle ? g_str_hash(light->handle) : 0};
    PailShine *shine = NULL;
    points->lighting->busy = true;
    if (pail_run(&run)) {
        bool traced = light->traced_shadows && light->instance.shader->has_direction;
        bool lasts = index >= 0 && lamp->variant->self_contained && !run.saw_object && !traced;
        shine = keep_shine(&run, light, lasts ? worker->lasting : worker->light_memory);
        lamp->everywhere = lasts ? shine : NULL;
        if (traced)
            pail_shine_add_shadows(shine, &run, worker->light_memory);
    }
    points->lighting->busy = false;
    pail_arena_rewind(worker->scratch, mark);
    return shine;
}

/* A memo holds a light only for the grid's own points, and only if no other light can change it. */
static const PailShine *find_shine(PailPoints *points, int index)
{
    if (index < 0)
        return run_light(points, index);
    const PailLamp *lamp = &points->worker->lamps[index];
    if (lamp->everywhere)
        return lamp->everywhere;
    bool keeps = points->memo != NULL;
    for (int i = 0; i < 3; i++)
        keeps &= points->lighting->position[i].data == points->grid->P + i * points->grid->stride;
    const PailShine *shine = keeps ? pail_memo_find_shine(points, index) : NULL;
    if (shine)
        return shine;
    shine = run_light(points, index);
    const PailProgram *program = lamp->variant->program;
    if (keeps && shine && !program->sees_lights && !program->shader->asks_surface &&
        (program->costly || light_at(points, index)->traced_shadows))
        pail_memo_keep_shine(points, index, shine);
    return shine;
}

static const PailShaderInstance *instance_of(const PailPoints *points, int number)
{
    return &light_at(points, points->lighting->indices[number])->instance;
}

const PailShine *pail_lighting_shine(PailPoints *points, int number, bool ambient)
{
    PailLighting *lighting = points->lighting;
    if (lighting->busy || number < 0 || number >= lighting->count ||
        instance_of(points, number)->shader->has_direction == ambient)
        return NULL;
    if (!lighting->shines[number])
        lighting->shines[number] = find_shine(points, lighting->indices[number]);
    return lighting->shines[number];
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

static bool lists(const char *list, const char *word, size_t length)
{
    for (list += strspn(list, ", "); *list; list += strspn(list, ", ")) {
        size_t item = strcspn(list, ", ");
        if ((item == length && strncmp(list, word, length) == 0) || (length == 1 && *word == '*'))
            return true;
        list += item;
    }
    return false;
}

/* `wanted` is a name, or -name for the lights without it; & joins these, and | or a comma joins those. */
static bool in_category(const char *wanted, const char *categories)
{
    bool holds = true;
    for (; *wanted; wanted += *wanted != '\0') {
        wanted += strspn(wanted, " ");
        bool negated = *wanted == '-';
        wanted += negated;
        size_t length = strcspn(wanted, "&|, ");
        holds &= length == 0 || lists(categories, wanted, length) != negated;
        wanted += length + strspn(wanted + length, " ");
        if (*wanted == '|' || *wanted == ',') {
            if (holds)
                return true;
            holds = true;
        }
    }
    return holds;
}

void pail_op_next_light(PailRun *run, const PailInstruction *instruction)
{
    const PailLighting *lighting = lighting_of(run->points);
    const char *wanted = pail_run_text(run, instruction, 0);
    const char *name = run->points->worker->shading->names.category;
    int number = (int)pail_clamp(pail_run_number(run, instruction, 1), 0, (float)lighting->count);
    for (; number < lighting->count; number++) {
        const PailShaderInstance *light = instance_of(run->points, number);
        if (light->shader->has_direction && (!*wanted || in_category(wanted, category_of(light, name))))
            break;
    }
    pail_run_set_number(run, instruction, 0, number < lighting->count ? (float)number + 1 : 0);
}

/* The light whose number follows the position. */
static const PailShine *named_shine(PailRun *run, const PailInstruction *instruction)
{
    float number = pail_clamp(pail_run_number(run, instruction, 3), 0, (float)G_MAXINT16 * 256);
    if (number < 1)
        return NULL;
    pail_run_lighting(run, instruction);
    return pail_lighting_shine(run->points, (int)number - 1, false);
}

void pail_op_light(PailRun *run, const PailInstruction *instruction)
{
    const PailShine *shine = named_shine(run, instruction);
    if (!shine) {
        pail_run_set_defaults(run, instruction);
        return;
    }
    pail_run_set(run, instruction, 0, shine->lit);
    for (int i = 0; i < 3; i++) {
        pail_run_set(run, instruction, 1 + i, shine->L[i]);
        pail_run_set(run, instruction, 4 + i, shine->Cl[i]);
        pail_run_set(run, instruction, 7 + i, shine->Ol[i]);
    }
}

void pail_op_light_message(PailRun *run, const PailInstruction *instruction)
{
    const PailShine *shine = named_shine(run, instruction);
    const PailMessage *message =
        shine ? pail_messages_find(shine->messages, pail_run_text(run, instruction, 4)) : NULL;
    pail_run_answer(run, instruction, message ? message->type : (PailSlType){0},
                    message ? message->planes : NULL);
}
