/* Runs a primitive's shaders in their order: displacement, surface, atmosphere. */
#include "base/pages.h"
#include "shading/bounce_probe.h"
#include "shading/hit_grid.h"
#include "shading/light_groups.h"
#include "shading/memo.h"

/* One block: this, the messages, their PailChannels, and the floats. */
struct PailDisplaced {
    PailChannel N[3], Ng[3]; /* N has no data if the shader left it alone */
    PailMessageList messages;
    const float *rest; /* if the surface shader moved the points, where they were, so that it can again */
};

static PailRun role_run(PailPoints *points, const PailBoundShaders *bound, PailRole role)
{
    return (PailRun){.points = points,
                     .variant = bound->variants[role],
                     .instance = pail_role_instance(points->grid->primitive, role)};
}

/* ---- Displacement */

static void pack(const PailRun *run, const int *registers, int count, PailChannel *channels, float **floats)
{
    for (int i = 0; i < count; i++, *floats += run->stride) {
        PailChannel value = run->registers[registers[i]].value;
        pail_channel_expand(value, run->stride, *floats);
        channels[i] = (PailChannel){*floats, value.varying};
    }
}

static PailDisplaced *pack_displaced(const PailRun *run)
{
    const PailProgram *program = run->variant->program;
    const int *N = pail_run_has_set(run, PAIL_GLOBAL_N) ? program->globals[PAIL_GLOBAL_N] : NULL;
    const int *Ng = program->globals[PAIL_GLOBAL_NG];
    bool own_normal = N && memcmp(N, Ng, 3 * sizeof(int)) != 0;
    size_t message_channels = program->export_width;
    size_t head = sizeof(PailDisplaced) + program->export_count * sizeof(PailMessage) +
                  message_channels * sizeof(PailChannel);
    PailDisplaced *displaced =
        g_malloc(head + (message_channels + (own_normal ? 6 : 3)) * run->stride * sizeof(float));
    *displaced = (PailDisplaced){.messages = {(PailMessage *)(displaced + 1), program->export_count}};
    PailChannel *channels = (PailChannel *)(displaced->messages.items + program->export_count);
    float *floats = (float *)(channels + message_channels);
    pack(run, Ng, 3, displaced->Ng, &floats);
    if (own_normal)
        pack(run, N, 3, displaced->N, &floats);
    else if (N)
        memcpy(displaced->N, displaced->Ng, sizeof displaced->N);
    for (int i = 0; i < program->export_count; i++) {
        const PailExport *export = &program->exports[i];
        displaced->messages.items[i] = (PailMessage){export->name, export->type, channels};
        pack(run, export->registers, pail_sl_width(export->type), channels, &floats);
        channels += pail_sl_width(export->type);
    }
    return displaced;
}

static PailDisplaced *pack_rest(const PailGrid *grid)
{
    size_t bytes = 3 * sizeof(float) * grid->stride;
    PailDisplaced *displaced = g_malloc(sizeof *displaced + bytes);
    *displaced = (PailDisplaced){.rest = memcpy(displaced + 1, grid->P, bytes)};
    return displaced;
}

/* A coordinate that is not finite stays where it was. */
static void move_points(const PailRun *run, PailGrid *grid)
{
    float *moved = pail_run_scratch(run, 3);
    for (int axis = 0; axis < 3; axis++) {
        PailChannel coordinate = pail_run_global(run, PAIL_GLOBAL_P, axis);
        if (!run->points->worker->kernels->are_finite(&coordinate, 1, grid->stride))
            pail_run_warn_unless_finite(run, coordinate, "P");
        pail_channel_expand(coordinate, grid->stride, moved + axis * grid->stride);
    }
    for (int i = 0, count = 3 * grid->stride; i < count; i++) {
        float before = grid->P[i];
        grid->P[i] = fabsf(moved[i]) <= G_MAXFLOAT ? moved[i] : before;
    }
    pail_grid_pad(grid, grid->P, 3);
}

PailDisplaced *pail_shade_displacement(PailShadingWorker *worker, PailGrid *grid)
{
    PailBoundShaders bound = pail_worker_bind(worker, grid->primitive);
    PailDisplaced *displaced = NULL;
    PailPoints points;
    pail_points_begin(&points, worker, grid);
    points.moving = true;
    PailRun run = role_run(&points, &bound, PAIL_ROLE_DISPLACEMENT);
    if (bound.displacing_surface) {
        run.variant = bound.displacing_surface;
        run.instance = grid->primitive->attributes->surface;
    }
    if (bound.traits.moves_points && pail_run(&run)) {
        displaced = bound.displacing_surface ? pack_rest(grid) : pack_displaced(&run);
        move_points(&run, grid);
    }
    pail_points_end(&points);
    return displaced;
}

static void take_displaced(PailPoints *points, const PailDisplaced *displaced)
{
    if (displaced->rest) {
        pail_points_set_global(points, PAIL_GLOBAL_P, displaced->rest);
        return;
    }
    points->moved = true;
    points->messages[PAIL_ROLE_DISPLACEMENT] = displaced->messages;
    memcpy(points->globals[PAIL_GLOBAL_N], displaced->N, sizeof displaced->N);
    memcpy(points->globals[PAIL_GLOBAL_NG], displaced->Ng, sizeof displaced->Ng);
}

/* A bump waits until its normal is read, unless the order of the shaders could show. */
static void prepare_bump(PailPoints *points, const PailBoundShaders *bound)
{
    points->bump = bound->variants[PAIL_ROLE_DISPLACEMENT];
    const PailProgram *program = points->bump ? points->bump->program : NULL;
    if (program && (program->sees_lights || program->shader->asks_surface || program->export_count > 0)) {
        pail_points_bump(points);
        points->lights = NULL;
    }
}

/* ---- Colour */

PailShadedChannels pail_shaded_channels_new(PailArena *arena, const PailOptions *options, int stride)
{
    const int output_width = pail_outputs_width(options, options->output_count);
    PailShadedChannels shaded;
    shaded.Ci = pail_arena_array(arena, float, (3 * stride));
    shaded.Oi = pail_arena_array(arena, float, (3 * stride));
    shaded.outputs = pail_arena_array(arena, float, (output_width * stride));
    return shaded;
}

static void begin_surface(PailPoints *points, PailShadingWorker *worker, const PailGrid *grid,
                          const PailDisplaced *displaced, const PailBoundShaders *bound)
{
    pail_points_begin(points, worker, grid);
    if (displaced)
        take_displaced(points, displaced);
    else
        prepare_bump(points, bound);
}

static void store_colour(const PailRun *run, const PailChannel *colour, const char *name, float *channels)
{
    for (int i = 0; i < 3; i++)
        if (!run->points->worker->kernels->store(colour[i], run->stride, channels + i * run->stride))
            pail_run_warn_unless_finite(run, colour[i], name);
}

/* NaNs too, with a warning that calls the channels `name`. */
static void zero_negative_or_infinite(const PailRun *run, float *channels, int channel_count,
                                      const char *name)
{
    bool faulty = false;
    for (float *channel = channels; channel < channels + channel_count * run->stride;
         channel += run->stride) {
        for (int i = 0; i < run->points->grid->count; i++)
            faulty |= !(channel[i] >= 0 && channel[i] < INFINITY);
        for (int i = 0; i < run->stride; i++)
            channel[i] = channel[i] >= 0 && channel[i] < INFINITY ? channel[i] : 0;
    }
    if (faulty)
        pail_warning(
            pail_run_diagnostics(run), run->instance->where,
            "the shader \"%s\" gives NaN, infinity or a negative number for %s at some points, where it "
            "is ignored",
            run->instance->name, name);
}

static float *keep_interior(const PailRun *run, PailGlobal global)
{
    int width = pail_global_width(global);
    float *channels = pail_arena_array(run->points->lobe_memory, float, (width * run->stride));
    for (int i = 0; i < width; i++)
        pail_channel_expand(pail_run_global(run, global, i), run->stride, channels + i * run->stride);
    zero_negative_or_infinite(run, channels, width, "interior()");
    return channels;
}

static bool is_everywhere(const PailChannel *channels, int count, float number)
{
    bool is = true;
    for (int i = 0; i < count; i++)
        is = is && !channels[i].varying && channels[i].data[0] == number;
    return is;
}

/* Such a surface has Cs for its albedo, even where a batch of hits happens to take only a black branch. */
static bool may_light_itself(const PailRun *run)
{
    const PailProgram *program = run->variant->program;
    if (!run->points->grid->arrival || run->points->lobes.sets || run->points->lobes.emission)
        return false;
    bool is_computed = false, branches = false;
    for (int i = 0; i < 3; i++)
        is_computed |= program->globals[PAIL_GLOBAL_CI][i] >= pail_program_fixed_registers(program);
    for (int i = 0; i < program->instruction_count; i++)
        branches |=
            program->instructions[i].opcode == PAIL_OP_IF || program->instructions[i].opcode == PAIL_OP_WHILE;
    return is_computed && branches;
}

/* Completes what a surface has handed over. */
static void finish_lobes(const PailRun *run, const PailChannel *Ci, const PailChannel *Oi,
                         PailShadedChannels shaded)
{
    PailShadedLobes *lobes = &run->points->lobes;
    lobes->colour = is_everywhere(Ci, 3, 0) && !may_light_itself(run) ? NULL : shaded.Ci;
    lobes->opacity = is_everywhere(Oi, 3, 1) ? NULL : shaded.Oi;
    if (lobes->emission)
        zero_negative_or_infinite(run, lobes->emission, 3, "emission()");
    if (!pail_run_has_set(run, PAIL_GLOBAL_INTERIOR_IOR))
        return;
    PailChannel ior = pail_run_global(run, PAIL_GLOBAL_INTERIOR_IOR, 0);
    if (!is_everywhere(&ior, 1, 0)) {
        lobes->interior_ior = keep_interior(run, PAIL_GLOBAL_INTERIOR_IOR);
        lobes->absorption = keep_interior(run, PAIL_GLOBAL_ABSORPTION);
    }
}

/* The atmosphere reads the channels that it replaces, so all of its results are taken before any is stored.
 */
static bool run_colour_role(PailPoints *points, const PailBoundShaders *bound, PailRole role,
                            PailShadedChannels shaded)
{
    PailShadingWorker *worker = points->worker;
    PailRun run = role_run(points, bound, role);
    bool finished = pail_run(&run);
    if (finished) {
        points->messages[role] = pail_run_keep_exports(&run, worker->grid_memory);
        PailChannel Ci[3], Oi[3];
        for (int i = 0; i < 3; i++) {
            Ci[i] = pail_run_global(&run, PAIL_GLOBAL_CI, i);
            Oi[i] = pail_run_global(&run, PAIL_GLOBAL_OI, i);
        }
        if (role == PAIL_ROLE_ATMOSPHERE) {
            pail_run_keep_global(&run, worker->scratch, PAIL_GLOBAL_CI, Ci);
            pail_run_keep_global(&run, worker->scratch, PAIL_GLOBAL_OI, Oi);
        }
        store_colour(&run, Ci, "Ci", shaded.Ci);
        store_colour(&run, Oi, "Oi", shaded.Oi);
        if (role == PAIL_ROLE_SURFACE)
            finish_lobes(&run, Ci, Oi, shaded);
    } else if (role == PAIL_ROLE_SURFACE) {
        points->lobes = (PailShadedLobes){0};
        for (int i = 0; i < 3 * points->grid->stride; i++) {
            shaded.Ci[i] = 0;
            shaded.Oi[i] = 1;
        }
    }
    pail_arena_rewind(worker->scratch, points->scratch_mark);
    return finished;
}

/* Where a shader has no such variable, a primvar of that name serves. False if there is neither. */
static bool write_output(PailPoints *points, const PailOutput *output, float *channels)
{
    const PailGrid *grid = points->grid;
    int width = pail_type_width(output->type);
    const PailMessage *message = NULL;
    PailRun writer = {.points = points};
    for (int role = 0; role < PAIL_ROLE_COUNT && !message; role++) {
        message = pail_messages_find(points->messages[role], output->name);
        writer.instance = pail_role_instance(grid->primitive, role);
    }
    const PailValue *primvar = pail_values_find(grid->primitive->poses[0].shape->primvars, output->name);
    if (message && message->type.base != PAIL_SL_STRING) {
        for (int i = 0; i < width; i++) {
            PailChannel value = message->channels[i % pail_sl_width(message->type)];
            if (!points->worker->kernels->store(value, grid->stride, channels + i * grid->stride))
                pail_run_warn_unless_finite(&writer, value, output->name);
        }
    } else if (primvar && primvar->type != PAIL_TYPE_STRING && pail_value_width(primvar) == width) {
        grid->source->primvar(grid, primvar, channels);
    } else {
        return false;
    }
    return true;
}

static void clear_outputs(const PailPoints *points, float *channels)
{
    const PailOptions *options = &points->worker->shading->settings.frame->options;
    for (int i = 0; i < options->output_count; i++) {
        size_t count = (size_t)pail_type_width(options->outputs[i].type) * points->grid->stride;
        channels = (float *)memset(channels, 0, count * sizeof(float)) + count;
    }
}

static void write_outputs(PailPoints *points, float *channels)
{
    const PailOptions *options = &points->worker->shading->settings.frame->options;
    for (int i = 0; i < options->output_count; i++) {
        if (options->outputs[i].source == PAIL_OUTPUT_SHADER)
            write_output(points, &options->outputs[i], channels);
        channels += pail_type_width(options->outputs[i].type) * points->grid->stride;
    }
}

static void run_atmosphere(PailPoints *points, const PailBoundShaders *bound, PailShadedChannels shaded)
{
    pail_points_set_global(points, PAIL_GLOBAL_CI, shaded.Ci);
    pail_points_set_global(points, PAIL_GLOBAL_OI, shaded.Oi);
    run_colour_role(points, bound, PAIL_ROLE_ATMOSPHERE, shaded);
}

/* Runs the atmosphere, and returns the share of a surface's light that it passes. It is taken to be linear,
 * as fog is: what it leaves of a unit more of Ci is what it leaves of any light. */
static const float *measure_atmosphere(PailPoints *points, const PailBoundShaders *bound,
                                       PailShadedChannels shaded)
{
    PailArena *arena = points->worker->grid_memory;
    int count = 3 * points->grid->stride;
    PailShadedChannels brighter = {.Ci = pail_arena_array(arena, float, count),
                                   .Oi = pail_arena_copy(arena, shaded.Oi, count * sizeof(float))};
    for (int i = 0; i < count; i++)
        brighter.Ci[i] = shaded.Ci[i] + 1;
    run_atmosphere(points, bound, brighter);
    run_atmosphere(points, bound, shaded);
    for (int i = 0; i < count; i++)
        brighter.Ci[i] = pail_max(brighter.Ci[i] - shaded.Ci[i], 0);
    return brighter.Ci;
}

/* Runs the atmosphere so that the outputs of light still sum to Ci. What it adds counts as emission. */
static void run_atmosphere_on_outputs(PailPoints *points, const PailBoundShaders *bound,
                                      PailShadedChannels shaded)
{
    const PailOptions *options = &points->worker->shading->settings.frame->options;
    int stride = points->grid->stride;
    const float *before = pail_arena_copy(points->worker->grid_memory, shaded.Ci, 3 * sizeof(float) * stride);
    const float *passed = measure_atmosphere(points, bound, shaded);
    float *channels = shaded.outputs;
    for (const PailOutput *output = options->outputs; output < options->outputs + options->output_count;
         output++) {
        bool is_light = pail_output_is_light(output);
        bool takes_rest = output->source == PAIL_OUTPUT_EMISSION ||
                          (output->source == PAIL_OUTPUT_LIGHT_GROUP && !*output->light_group);
        for (int i = 0; is_light && i < 3 * stride; i++)
            channels[i] = channels[i] * passed[i] + (takes_rest ? shaded.Ci[i] - before[i] * passed[i] : 0);
        channels += pail_type_width(output->type) * stride;
    }
}

/* Adds to Ci what the surface has handed over. The integrator still sees `colour` as it was. */
static void light_lobes(PailPoints *points, PailShadedChannels shaded)
{
    const PailShadedLobes *lobes = &points->lobes;
    int stride = points->grid->stride;
    if (lobes->colour)
        points->lobes.colour =
            pail_arena_copy(points->worker->grid_memory, shaded.Ci, 3 * sizeof(float) * stride);
    for (int i = 0; lobes->emission && i < 3 * stride; i++)
        shaded.Ci[i] += lobes->emission[i];
    pail_points_light_lobes(points);
    pail_points_integrate(points, shaded.Ci,
                          pail_grid_is_seen_by_camera(points->grid) ? shaded.outputs : NULL);
}

/* Paths warn of the same at their hits, but none may ever hit these points. */
static void check_colour(const PailPoints *points)
{
    const PailShadingSettings *settings = &points->worker->shading->settings;
    const PailGrid *grid = points->grid;
    if (!points->lobes.colour || !settings->frame->options.integrator.bounces_diffuse)
        return;
    bool faulty = false;
    for (int channel = 0; channel < 3; channel++) {
        const float *values = points->lobes.colour + channel * grid->stride;
        for (int i = 0; i < pail_grid_own_point_count(grid); i++)
            faulty |= values[i] < -PAIL_UNDERSHOOT || values[i] >= PAIL_OVERFLOWED;
    }
    if (faulty)
        pail_warn_of_colour(settings->diagnostics, grid->primitive->attributes->surface);
}

static void shade(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                  PailShadingMemo *memo, PailShadedChannels shaded)
{
    PailBoundShaders bound = pail_worker_bind(worker, grid->primitive);
    PailPoints points;
    begin_surface(&points, worker, grid, displaced, &bound);
    PailVariant *whole = bound.variants[PAIL_ROLE_SURFACE];
    points.memo = bound.traits.lit_visibility ? NULL : memo;
    if (points.memo)
        bound.variants[PAIL_ROLE_SURFACE] = pail_memo_begin(&points, &bound);
    bool finished = run_colour_role(&points, &bound, PAIL_ROLE_SURFACE, shaded);
    if (points.memo)
        pail_memo_end(&points, finished);
    check_colour(&points);
    bool has_outputs = worker->shading->has_transport_outputs && pail_grid_is_seen_by_camera(grid);
    if (finished && has_outputs)
        pail_points_split_groups(&points, whole);
    if (finished)
        pail_points_probe_bounce(&points, whole);
    clear_outputs(&points, shaded.outputs);
    if (points.lobes.sets || points.lobes.emission || has_outputs)
        light_lobes(&points, shaded);
    if (bound.variants[PAIL_ROLE_ATMOSPHERE])
        (has_outputs ? run_atmosphere_on_outputs : run_atmosphere)(&points, &bound, shaded);
    write_outputs(&points, shaded.outputs);
    pail_points_end(&points);
}

void pail_shade_surface(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                        PailShadedChannels shaded)
{
    shade(worker, grid, displaced, NULL, shaded);
}

PailShadedLobes pail_shade_opacity(PailShadingWorker *worker, const PailGrid *grid,
                                   const PailDisplaced *displaced, PailShadedChannels shaded,
                                   PailArena *arena)
{
    PailBoundShaders bound = pail_worker_bind(worker, grid->primitive);
    bound.variants[PAIL_ROLE_SURFACE] = pail_worker_opacity_variant(worker, grid->primitive);
    PailPoints points;
    begin_surface(&points, worker, grid, displaced, &bound);
    points.lobe_memory = arena;
    run_colour_role(&points, &bound, PAIL_ROLE_SURFACE, shaded);
    pail_points_end(&points);
    return points.lobes;
}

void pail_shade_effects(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                        bool needs_colour)
{
    PailBoundShaders bound = pail_worker_bind(worker, grid->primitive);
    if (!needs_colour)
        bound.variants[PAIL_ROLE_SURFACE] = pail_worker_opacity_variant(worker, grid->primitive);
    PailPoints points;
    begin_surface(&points, worker, grid, displaced, &bound);
    pail_points_bump(&points);
    PailShadedChannels shaded = pail_shaded_channels_new(
        worker->grid_memory, &worker->shading->settings.frame->options, grid->stride);
    run_colour_role(&points, &bound, PAIL_ROLE_SURFACE, shaded);
    if (needs_colour)
        pail_points_light_lobes(&points);
    if (needs_colour && bound.variants[PAIL_ROLE_ATMOSPHERE])
        run_atmosphere(&points, &bound, shaded);
    pail_points_end(&points);
}

void pail_shade_output(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                       const PailOutput *output, float *channels)
{
    const PailPrimitive *primitive = grid->primitive;
    PailBoundShaders bound = pail_worker_bind(worker, primitive);
    bound.surface.wanted = &output->name;
    bound.surface.wanted_count = 1;
    bound.variants[PAIL_ROLE_SURFACE] =
        pail_worker_variant(worker, primitive->attributes->surface, primitive->poses[0].shape, bound.surface);
    PailPoints points;
    begin_surface(&points, worker, grid, displaced, &bound);
    run_colour_role(&points, &bound, PAIL_ROLE_SURFACE,
                    pail_shaded_channels_new(worker->grid_memory, &worker->shading->settings.frame->options,
                                             grid->stride));
    if (!write_output(&points, output, channels))
        memset(channels, 0, sizeof(float) * pail_type_width(output->type) * grid->stride);
    pail_points_end(&points);
}

void pail_reshade_surface(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                          PailShadingMemo **memo, PailShadedChannels shaded)
{
    if (!*memo)
        *memo = pail_memo_new();
    pail_prefetch(grid->P, 3 * sizeof(float) * grid->stride);
    shade(worker, grid, displaced, *memo, shaded);
}

PailPointList pail_reshade_seen_points(PailShadingWorker *worker, const PailGrid *grid,
                                       const PailDisplaced *displaced, PailShadingMemo *memo,
                                       const atomic_bool *seen, PailShadedChannels shaded)
{
    const PailOptions *options = &worker->shading->settings.frame->options;
    if (options->output_count > 0 || options->integrator.bounces_diffuse || (displaced && displaced->rest))
        return (PailPointList){0};
    pail_memo_prefetch_excerpt(memo);
    PailBoundShaders bound = pail_worker_bind(worker, grid->primitive);
    const PailVariant *atmosphere = bound.variants[PAIL_ROLE_ATMOSPHERE];
    const PailExcerpt *excerpt = atmosphere && !atmosphere->is_pointwise
                                     ? NULL
                                     : pail_memo_excerpt(memo, worker->shading, &bound, grid, seen);
    if (!excerpt)
        return (PailPointList){0};
    PailPoints points;
    pail_points_begin(&points, worker, &excerpt->grid);
    points.memo = excerpt->memo;
    bound.variants[PAIL_ROLE_SURFACE] = excerpt->lit;
    run_colour_role(&points, &bound, PAIL_ROLE_SURFACE, shaded);
    if (atmosphere)
        run_atmosphere(&points, &bound, shaded);
    pail_points_end(&points);
    return (PailPointList){excerpt->points,
                           pail_memo_needs_whole_grid(excerpt->memo) ? 0 : excerpt->grid.count};
}

/* ---- Lobes for light transport */

static void attenuate_lobes(PailShadedLobes *lobes, const float *factor, const PailGrid *grid)
{
    for (int i = 0; lobes->emission && i < 3 * grid->stride; i++)
        lobes->emission[i] *= factor[i];
    for (int point = 0; lobes->sets && point < pail_grid_own_point_count(grid); point += PAIL_LANES) {
        PailLobeSet *set = &lobes->sets[point / PAIL_LANES];
        PailWide3 by = pail_wide3_load(factor, grid->stride, point);
        for (PailLobe *lobe = set->lobes; lobe < set->lobes + set->count; lobe++)
            lobe->weight = (PailWide3){lobe->weight.x * by.x, lobe->weight.y * by.y, lobe->weight.z * by.z};
    }
}

/* The default group takes what an atmosphere has added to Ci. */
static void attenuate_groups(PailShadedLobes *lobes, const float *factor, const float *Ci, int stride)
{
    for (int i = 0; lobes->groups && i < 3 * stride; i++) {
        float rest = Ci[i];
        for (int group = 1; group < lobes->group_count; group++) {
            lobes->groups[group].colour[i] *= factor[i];
            rest -= lobes->groups[group].colour[i];
        }
        lobes->groups[0].colour[i] = rest;
    }
}

/* The lobes' light is not known yet, so their weights are dimmed in its place. */
static void look_through_atmosphere(PailPoints *points, const PailBoundShaders *bound,
                                    PailShadedChannels shaded)
{
    PailShadedLobes *lobes = &points->lobes;
    if (lobes->sets || lobes->emission || lobes->groups) {
        const float *passed = measure_atmosphere(points, bound, shaded);
        attenuate_lobes(lobes, passed, points->grid);
        attenuate_groups(lobes, passed, shaded.Ci, points->grid->stride);
    } else {
        run_atmosphere(points, bound, shaded);
    }
    lobes->colour = shaded.Ci;
    lobes->opacity = bound->traits.opaque ? NULL : shaded.Oi;
}

PailShadedLobes pail_shade_lobes(PailShadingWorker *worker, const PailGrid *grid,
                                 const PailDisplaced *displaced, PailArena *arena)
{
    const PailOptions *options = &worker->shading->settings.frame->options;
    bool has_outputs = options->output_count > 0 && pail_grid_is_seen_by_camera(grid);
    PailBoundShaders bound = pail_worker_bind(worker, grid->primitive);
    if (bound.surface.wanted_count > 0 && !has_outputs)
        bound.variants[PAIL_ROLE_SURFACE] = pail_worker_bounce_variant(worker, grid->primitive);
    PailShadedChannels shaded = pail_shaded_channels_new(arena, options, grid->stride);
    PailPoints points;
    begin_surface(&points, worker, grid, displaced, &bound);
    points.lobe_memory = arena;
    if (run_colour_role(&points, &bound, PAIL_ROLE_SURFACE, shaded)) {
        pail_points_split_groups(&points, bound.variants[PAIL_ROLE_SURFACE]);
        pail_points_probe_bounce(&points, bound.variants[PAIL_ROLE_SURFACE]);
    }
    pail_points_light_lobes(&points);
    if (bound.variants[PAIL_ROLE_ATMOSPHERE])
        look_through_atmosphere(&points, &bound, shaded);
    if (has_outputs) {
        points.lobes.outputs = shaded.outputs;
        clear_outputs(&points, shaded.outputs);
        write_outputs(&points, shaded.outputs);
    }
    pail_points_end(&points);
    return points.lobes;
}
