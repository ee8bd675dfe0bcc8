/* Fetches a grid's globals and parameters when a shader first reads them, and passes messages. */
#include "shading/hit_grid.h"
#include "shading/machine.h"

PailChannel pail_channel_uniform(PailArena *arena, float number)
{
    float *data = pail_arena_array(arena, float, PAIL_LANES);
    pail_wide_store(data, pail_wide(number));
    return (PailChannel){data, PAIL_UNIFORM};
}

PailChannel pail_channel_copy(PailArena *arena, PailChannel channel, int stride)
{
    if (!channel.varying)
        return (PailChannel){
            memcpy(pail_arena_alloc(arena, sizeof(PailWide)), channel.data, sizeof(PailWide)), PAIL_UNIFORM};
    channel.data = pail_arena_copy(arena, channel.data, stride * sizeof(float));
    return channel;
}

void pail_channel_expand(PailChannel channel, int stride, float *to)
{
    for (int i = 0; i < stride; i += PAIL_LANES)
        pail_wide_store(to + i, pail_channel_load(channel, i));
}

void pail_points_begin(PailPoints *points, PailShadingWorker *worker, const PailGrid *grid)
{
    pail_assert(grid->count > 0 && grid->count <= PAIL_GRID_MAX_POINTS);
    pail_assert(grid->stride >= grid->count && grid->stride % PAIL_LANES == 0);
    points->worker = worker;
    points->grid = grid;
    points->keys = pail_grid_point_keys(grid);
    points->moving = points->moved = false;
    points->lights = NULL;
    points->ran_lights = false;
    points->sky = NULL;
    points->bump = NULL;
    points->memo = NULL;
    points->published = NULL;
    points->lobes = (PailShadedLobes){0};
    points->lobe_memory = worker->grid_memory;
    for (int global = 0; global < PAIL_GLOBAL_COUNT; global++)
        points->globals[global][0].data = NULL;
    for (int role = 0; role < PAIL_ROLE_COUNT; role++)
        points->messages[role] = points->parameters[role] = (PailMessageList){0};
    points->scratch_mark = pail_arena_mark(worker->scratch);
    points->grid_mark = pail_arena_mark(worker->grid_memory);
    points->light_mark = pail_arena_mark(worker->light_memory);
}

void pail_points_end(PailPoints *points)
{
    pail_arena_rewind(points->worker->scratch, points->scratch_mark);
    pail_arena_rewind(points->worker->grid_memory, points->grid_mark);
    pail_arena_rewind(points->worker->light_memory, points->light_mark);
}

PailLobeSet *pail_points_lobe_set(PailPoints *points, int point)
{
    if (!points->lobes.sets) {
        int count = pail_wide_pad(pail_grid_own_point_count(points->grid)) / PAIL_LANES;
        points->lobes.sets = pail_arena_array(points->lobe_memory, PailLobeSet, count);
        PailLobe *room = pail_arena_array(points->lobe_memory, PailLobe, (count * PAIL_FEW_LOBES));
        for (int i = 0; i < count; i++)
            points->lobes.sets[i] = (PailLobeSet){.lobes = room + i * PAIL_FEW_LOBES};
    }
    return &points->lobes.sets[point / PAIL_LANES];
}

/* ---- Globals */

void pail_points_set_global(PailPoints *points, PailGlobal global, const float *channels)
{
    for (int i = 0; i < pail_global_width(global); i++)
        points->globals[global][i] = (PailChannel){channels + i * points->grid->stride, PAIL_VARYING};
}

static void set_uniform(PailPoints *points, PailGlobal global, const float *numbers)
{
    for (int i = 0; i < pail_global_width(global); i++)
        points->globals[global][i] = pail_channel_uniform(points->worker->grid_memory, numbers[i]);
}

bool pail_points_have_normals(const PailPoints *points)
{
    return pail_values_find(points->grid->primitive->poses[0].shape->primvars,
                            points->worker->shading->names.N) != NULL;
}

static void turn_toward_normals(PailPoints *points, float *restrict Ng)
{
    const PailGrid *grid = points->grid;
    int stride = grid->stride;
    if (!points->globals[PAIL_GLOBAL_N][0].data) {
        float *given = pail_arena_array(points->worker->grid_memory, float, (3 * stride));
        grid->source->variable(grid, PAIL_GRID_N, given);
        pail_points_set_global(points, PAIL_GLOBAL_N, given);
    }
    const PailChannel *N = points->globals[PAIL_GLOBAL_N];
    for (int point = 0; point < stride; point += PAIL_LANES) {
        PailWide along = pail_wide(0);
        for (int i = 0; i < 3; i++)
            along += pail_channel_load(N[i], point) * pail_wide_load(Ng + i * stride + point);
        PailWide side = pail_wide_select(pail_wide_less(along, pail_wide(0)), pail_wide(-1), pail_wide(1));
        for (float *at = Ng + point; at < Ng + 3 * stride; at += stride)
            pail_wide_store(at, pail_wide_load(at) * side);
    }
}

static void fetch_from_grid(PailPoints *points, PailGlobal global)
{
    const PailGrid *grid = points->grid;
    float *channels =
        pail_arena_array(points->worker->grid_memory, float, (pail_global_width(global) * grid->stride));
    if (points->moved && (global == PAIL_GLOBAL_DPDU || global == PAIL_GLOBAL_DPDV)) {
        for (int i = 0; i < 3; i++)
            grid->source->derivative(grid, global == PAIL_GLOBAL_DPDV, grid->P + i * grid->stride,
                                     channels + i * grid->stride);
    } else {
        grid->source->variable(grid, (PailGridVariable)global, channels);
    }
    if (global == PAIL_GLOBAL_N && points->moving && grid->source->weld && !pail_points_have_normals(points))
        grid->source->weld(grid, channels);
    if (global == PAIL_GLOBAL_NG && pail_points_have_normals(points))
        turn_toward_normals(points, channels);
    pail_points_set_global(points, global, channels);
}

static void fetch_colour(PailPoints *points, PailGlobal global, const char *name, const float *attribute)
{
    /* A grid of hits may lie on primitives of several colours. */
    if (pail_values_find(points->grid->primitive->poses[0].shape->primvars, name) ||
        (points->grid->arrival && global == PAIL_GLOBAL_CS))
        fetch_from_grid(points, global);
    else
        set_uniform(points, global, attribute);
}

/* A ray's hit is seen from where the ray began. */
static void fetch_ray_view(PailPoints *points)
{
    const PailGrid *grid = points->grid;
    float *eye = pail_arena_array(points->worker->grid_memory, float, (3 * grid->stride));
    for (int i = 0; i < 3 * grid->stride; i++)
        eye[i] = grid->P[i] - grid->arrival->incident[i];
    pail_points_set_global(points, PAIL_GLOBAL_E, eye);
    pail_points_set_global(points, PAIL_GLOBAL_I, grid->arrival->incident);
}

/* The eye is at the origin, and an orthographic camera looks along z. */
static void fetch_view(PailPoints *points)
{
    set_uniform(points, PAIL_GLOBAL_E, (const float[3]){0});
    pail_points_set_global(points, PAIL_GLOBAL_I, points->grid->P);
    if (!points->worker->shading->settings.frame->camera.perspective)
        points->globals[PAIL_GLOBAL_I][0] = points->globals[PAIL_GLOBAL_I][1] =
            points->globals[PAIL_GLOBAL_E][0];
}

static void fetch(PailPoints *points, PailGlobal global)
{
    const PailShading *shading = points->worker->shading;
    const PailCamera *camera = &shading->settings.frame->camera;
    if (global == PAIL_GLOBAL_CS)
        fetch_colour(points, global, shading->names.Cs, points->grid->primitive->attributes->color);
    else if (global == PAIL_GLOBAL_OS)
        fetch_colour(points, global, shading->names.Os, points->grid->primitive->attributes->opacity);
    else if (global < PAIL_GLOBAL_P)
        fetch_from_grid(points, global);
    else if (global == PAIL_GLOBAL_P)
        pail_points_set_global(points, global, points->grid->P);
    else if (global == PAIL_GLOBAL_I || global == PAIL_GLOBAL_E)
        (points->grid->arrival ? fetch_ray_view : fetch_view)(points);
    else if (global == PAIL_GLOBAL_TIME)
        set_uniform(points, global, (const float[3]){camera->shutter_open});
    else if (global == PAIL_GLOBAL_DTIME)
        set_uniform(points, global, (const float[3]){camera->shutter_close - camera->shutter_open});
    else
        set_uniform(points, global, (const float[3]){0});
}

void pail_points_bump(PailPoints *points)
{
    PailRun run = {.points = points,
                   .variant = g_steal_pointer(&points->bump),
                   .instance = points->grid->primitive->attributes->displacement};
    PailArena *arena = points->worker->grid_memory;
    PailArenaMark mark = pail_arena_mark(points->worker->scratch);
    /* Ng goes by the normals as they are before the bump. */
    if (run.variant && pail_points_have_normals(points))
        pail_points_global(points, PAIL_GLOBAL_NG);
    if (run.variant && pail_run(&run)) {
        if (pail_run_has_set(&run, PAIL_GLOBAL_N))
            pail_run_keep_global(&run, arena, PAIL_GLOBAL_N, points->globals[PAIL_GLOBAL_N]);
        points->messages[PAIL_ROLE_DISPLACEMENT] = pail_run_keep_exports(&run, arena);
    }
    pail_arena_rewind(points->worker->scratch, mark);
}

const PailChannel *pail_points_global(PailPoints *points, PailGlobal global)
{
    if (global == PAIL_GLOBAL_N && points->bump)
        pail_points_bump(points);
    G_STATIC_ASSERT((int)PAIL_GLOBAL_P == (int)PAIL_GRID_VARIABLE_COUNT);
    if (!points->globals[global][0].data)
        fetch(points, global);
    pail_assert(points->globals[global][0].data);
    return points->globals[global];
}

void pail_op_global(PailRun *run, const PailInstruction *instruction)
{
    PailGlobal global = instruction->immediate;
    const PailChannel *channels =
        global == PAIL_GLOBAL_PS ? run->position : pail_points_global(run->points, global);
    for (int i = 0; i < instruction->result_count; i++)
        run->registers[instruction->results[i]].value = channels[i];
}

/* ---- Primvars */

void pail_op_parameter(PailRun *run, const PailInstruction *instruction)
{
    const PailGrid *grid = run->points->grid;
    const PailValue *primvar = pail_values_for_parameter(
        grid->primitive->poses[0].shape->primvars, run->instance->shader->variables[instruction->immediate]);
    pail_assert(primvar);
    int width = instruction->result_count;
    bool is_constant = primvar->storage == PAIL_CLASS_CONSTANT || primvar->count == 1;
    if (primvar->type == PAIL_TYPE_STRING) {
        const char *const *strings =
            primvar->strings + (is_constant ? 0 : MIN(grid->uniform_index, primvar->count - 1) * width);
        for (int i = 0; i < width; i++)
            pail_run_set_number(run, instruction, i,
                                pail_worker_string(run->points->worker, strings[i], instruction->where));
    } else if (is_constant && (primvar->type == PAIL_TYPE_FLOAT || primvar->type == PAIL_TYPE_COLOR)) {
        for (int i = 0; i < width; i++)
            pail_run_set_number(run, instruction, i, primvar->floats[i]);
    } else {
        float *channels = pail_run_scratch(run, width);
        grid->source->primvar(grid, primvar, channels);
        pail_run_set_channels(run, instruction, 0, width, channels);
    }
}

/* ---- Messages */

static void keep_registers(const PailRun *run, PailArena *arena, const int *registers, int count,
                           PailChannel *channels)
{
    for (int i = 0; i < count; i++) {
        PailChannel value = run->registers[registers[i]].value;
        channels[i] = registers[i] < run->variant->program->constant_count
                          ? value
                          : pail_channel_copy(arena, value, run->stride);
    }
}

void pail_run_keep_global(const PailRun *run, PailArena *arena, PailGlobal global, PailChannel *channels)
{
    keep_registers(run, arena, run->variant->program->globals[global], pail_global_width(global), channels);
}

PailMessageList pail_run_keep_exports(const PailRun *run, PailArena *arena)
{
    const PailProgram *program = run->variant->program;
    PailMessageList messages = {pail_arena_array(arena, PailMessage, program->export_count),
                                program->export_count};
    PailChannel *channels = pail_arena_array(arena, PailChannel, program->export_width);
    for (int i = 0; i < messages.count; i++) {
        const PailExport *export = &program->exports[i];
        int width = pail_sl_width(export->type);
        messages.items[i] = (PailMessage){export->name, export->type, channels};
        keep_registers(run, arena, export->registers, width, channels);
        channels += width;
    }
    return messages;
}

const PailMessage *pail_messages_find(PailMessageList messages, const char *name)
{
    for (int i = 0; i < messages.count; i++)
        if (messages.items[i].name == name)
            return &messages.items[i];
    return NULL;
}

static void find_parameters(PailPoints *points, PailRole role, const PailShaderInstance *instance)
{
    PailShadingWorker *worker = points->worker;
    PailSpecialisation parameters = {.exports_all = true, .skips_body = true};
    PailRun run = {.points = points,
                   .instance = instance,
                   .variant = pail_worker_variant(worker, instance, points->grid->primitive->poses[0].shape,
                                                  parameters)};
    /* A default that asks for a parameter of its own shader finds none. */
    points->parameters[role].items = pail_arena_array(worker->grid_memory, PailMessage, 1);
    if (pail_run(&run))
        points->parameters[role] = pail_run_keep_exports(&run, worker->grid_memory);
}

/* What a shader of the primitive has left in `name`, or else the parameter's first value; or NULL. */
static const PailMessage *find_message(PailPoints *points, PailRole role, const char *name)
{
    if (role == PAIL_ROLE_DISPLACEMENT)
        pail_points_bump(points);
    const PailShaderInstance *instance = pail_role_instance(points->grid->primitive, role);
    const PailMessage *message = pail_messages_find(points->messages[role], name);
    if (message || !instance)
        return message;
    if (!points->parameters[role].items)
        find_parameters(points, role, instance);
    return pail_messages_find(points->parameters[role], name);
}

/* The channels are kept from one time to the next, so that a loop does not fill the arena. */
void pail_op_publish(PailRun *run, const PailInstruction *instruction)
{
    const PailShader *shader = run->instance->shader;
    const PailSlVariable *parameter = shader->variables[instruction->immediate];
    PailPoints *points = run->points;
    PailMessageList *messages = &points->messages[PAIL_ROLE_SURFACE];
    PailArena *arena = points->worker->grid_memory;
    if (!points->published) {
        points->published = pail_arena_array0(arena, float *, shader->parameter_count);
        *messages = (PailMessageList){pail_arena_array(arena, PailMessage, shader->parameter_count), 0};
    }
    float **published = &points->published[instruction->immediate];
    if (!*published) {
        *published = pail_arena_array(arena, float, (instruction->operand_count * run->stride));
        PailChannel *channels = pail_arena_array(arena, PailChannel, instruction->operand_count);
        for (int i = 0; i < instruction->operand_count; i++)
            channels[i] = (PailChannel){*published + i * run->stride, PAIL_VARYING};
        messages->items[messages->count++] = (PailMessage){parameter->name, parameter->type, channels};
    }
    for (int i = 0; i < instruction->operand_count; i++)
        pail_channel_expand(pail_run_operand(run, instruction, i), run->stride, *published + i * run->stride);
}

static void answer_from(PailRun *run, const PailInstruction *instruction, PailRole role)
{
    const PailMessage *message = find_message(run->points, role, pail_run_text(run, instruction, 0));
    pail_run_answer(run, instruction, message ? message->type : (PailSlType){0},
                    message ? message->channels : NULL);
}

void pail_op_surface_message(PailRun *run, const PailInstruction *instruction)
{
    answer_from(run, instruction, PAIL_ROLE_SURFACE);
}

void pail_op_displacement_message(PailRun *run, const PailInstruction *instruction)
{
    answer_from(run, instruction, PAIL_ROLE_DISPLACEMENT);
}

void pail_op_atmosphere_message(PailRun *run, const PailInstruction *instruction)
{
    answer_from(run, instruction, PAIL_ROLE_ATMOSPHERE);
}

static void answer_from_volume(PailRun *run, const PailInstruction *instruction,
                               const PailShaderInstance *volume)
{
    const PailMessage *message = NULL;
    if (volume && run->instance->shader->kind != PAIL_SHADER_VOLUME) {
        PailShadingWorker *worker = run->points->worker;
        PailSpecialisation parameters = {.exports_all = true, .skips_body = true};
        const PailShape *shape = run->points->grid->primitive->poses[0].shape;
        PailRun inner = {.points = run->points,
                         .instance = volume,
                         .variant = pail_worker_variant(worker, volume, shape, parameters)};
        if (pail_run(&inner))
            message = pail_messages_find(pail_run_keep_exports(&inner, worker->scratch),
                                         pail_run_text(run, instruction, 0));
    }
    pail_run_answer(run, instruction, message ? message->type : (PailSlType){0},
                    message ? message->channels : NULL);
}

void pail_op_incident_message(PailRun *run, const PailInstruction *instruction)
{
    answer_from_volume(run, instruction, run->points->grid->primitive->attributes->exterior);
}

void pail_op_opposite_message(PailRun *run, const PailInstruction *instruction)
{
    answer_from_volume(run, instruction, run->points->grid->primitive->attributes->interior);
}
