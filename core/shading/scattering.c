/* Runs light transport for a surface's lobes, and a light shader for light transport. */
#include "shading/hit_grid.h"
#include "shading/lights.h"

/* ---- Calls that the compiler has not made lobes */

void pail_op_bsdf(PailRun *run, const PailInstruction *instruction)
{
    pail_warning(
        pail_run_diagnostics(run), instruction->where,
        "bsdf() gives black here: its result may only be scaled, added and mixed into a surface's Ci, "
        "outside loops of unknown length");
    pail_run_set_defaults(run, instruction);
}

void pail_op_emission(PailRun *run, const PailInstruction *instruction)
{
    for (int i = 0; i < 3; i++)
        pail_run_set_number(run, instruction, i, 1);
}

void pail_warn_of_colour(PailDiagnostics *diagnostics, const PailShaderInstance *surface)
{
    pail_warning(
        diagnostics, surface->where,
        "the shader \"%s\" gives a negative or boundless colour at some points, which lights nothing else",
        surface->name);
}

static float *expand_triple(PailArena *arena, const PailChannel *triple, int stride)
{
    float *channels = pail_arena_array(arena, float, 3 * stride);
    for (int i = 0; i < 3; i++)
        pail_channel_expand(triple[i], stride, channels + i * stride);
    return channels;
}

void pail_points_integrate(PailPoints *points, float *Ci, float *outputs)
{
    PailShadingWorker *worker = points->worker;
    PailLobeQuery query = {.worker = worker, .grid = points->grid, .shaded = &points->lobes};
    if (!worker->integrator.integrate)
        return;
    if (points->grid->arrival)
        pail_shading_note_lit_colour(worker->shading);
    const PailChannel *I = pail_points_global(points, PAIL_GLOBAL_I);
    const PailChannel *Ng = pail_points_global(points, PAIL_GLOBAL_NG);
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    query.geometric_normal = expand_triple(worker->scratch, Ng, points->grid->stride);
    query.incident = expand_triple(worker->scratch, I, points->grid->stride);
    worker->integrator.integrate(worker->integrator.user, &query, Ci, outputs);
    pail_arena_rewind(worker->scratch, mark);
}

/* ---- Light shaders. Their points are a grid of hits that has positions and normals, and nothing more. */

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    size_t bytes = sizeof(float) * pail_grid_variable_width(which) * grid->stride;
    if (which == PAIL_GRID_N || which == PAIL_GRID_NG)
        memcpy(channels, pail_grid_as_hits(grid)->face_normal, bytes);
    else
        memset(channels, 0, bytes);
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    memset(channels, 0, sizeof(float) * pail_value_width(primvar) * grid->stride);
}

static void find_derivative(const PailGrid *grid, G_GNUC_UNUSED int axis, G_GNUC_UNUSED const float *channel,
                            float *out)
{
    memset(out, 0, sizeof(float) * grid->stride);
}

static const PailGridSource source = {
    .variable = find_variable, .primvar = find_primvar, .derivative = find_derivative};

/* The light's rays take their settings from the grid's primitive, and must not tell which one stands for all.
 */
static const PailPrimitive *without_ray_settings(const PailPrimitive *primitive, PailArena *arena)
{
    PailPrimitive *copy = pail_arena_copy(arena, primitive, sizeof *copy);
    PailAttributes *attributes = pail_arena_copy(arena, primitive->attributes, sizeof *attributes);
    PailAttributes defaults = pail_attributes_default();
    attributes->shading_rate = defaults.shading_rate;
    attributes->trace_bias = defaults.trace_bias;
    attributes->max_diffuse_depth = defaults.max_diffuse_depth;
    attributes->max_specular_depth = defaults.max_specular_depth;
    copy->attributes = attributes;
    return copy;
}

/* Many paths share a pixel, so a light is told that a ray sees the points, and casts its fewer samples. */
void pail_hit_grid_of_points(PailHitGrid *hits, const PailLightPoints *points, PailArena *arena)
{
    size_t bytes = sizeof(float) * points->stride;
    float *zeros = pail_arena_alloc0(arena, bytes);
    *hits = (PailHitGrid){
        .grid = {.source = &source,
                 .primitive = without_ray_settings(points->primitive, arena),
                 .key = (uint64_t)points->arrival.depth,
                 .count = points->count,
                 .stride = points->stride,
                 .vertex_count = points->count,
                 .P = pail_arena_copy(arena, points->position, 3 * bytes),
                 .arrival = &hits->arrival},
        .arrival = points->arrival,
        .hit_count = points->count,
        .lacked_neighbours = pail_arena_array0(arena, bool, 1),
        .face_normal = pail_arena_copy(arena, points->normal, 3 * bytes),
        .error = zeros,
        .width = zeros,
        .time = pail_arena_copy(arena, points->time, bytes),
        .detail = pail_arena_copy(arena, points->detail, bytes),
    };
    hits->arrival.depth = MAX(hits->arrival.depth, 1);
    hits->arrival.label = "";
}

static float share_of(const PailChannel *withheld, int point)
{
    return withheld ? pail_clamp(1 - pail_channel_at(*withheld, point), 0, 1) : 1;
}

/* False if some light was faulty. */
static bool store_light(const PailLightOutput *sample, int count, float least, PailShadedLight shaded)
{
    bool faulty = false;
    for (int point = 0; point < count; point++) {
        float L[3], Cl[3];
        for (int i = 0; i < 3; i++) {
            L[i] = pail_channel_at(sample->L[i], point);
            float given = pail_channel_at(sample->Cl[i], point);
            bool sound = given >= least && given < PAIL_OVERFLOWED;
            faulty |= !sound;
            Cl[i] = sound ? given : 0;
        }
        float distance = pail_vec3_length(pail_vec3_load(L));
        if (!(distance > 0 && distance < INFINITY))
            continue;
        pail_vec3_set(shaded.direction, shaded.stride, point,
                      pail_vec3_scale(pail_vec3_load(L), 1 / distance));
        pail_vec3_set(shaded.Cl, shaded.stride, point, pail_vec3_load(Cl));
        shaded.distance[point] = pail_channel_at(sample->distant, point) != 0 ? INFINITY : distance;
        shaded.diffuse[point] = share_of(sample->nondiffuse, point);
        shaded.specular[point] = share_of(sample->nonspecular, point);
    }
    return !faulty;
}

static PailShadedLight shaded_light_new(const PailLight *light, int stride, PailArena *arena)
{
    return (PailShadedLight){
        .light = light,
        .stride = stride,
        .direction = pail_arena_array0(arena, float, 3 * stride),
        .distance = pail_arena_array0(arena, float, stride),
        .Cl = pail_arena_array0(arena, float, 3 * stride),
        .diffuse = pail_arena_array0(arena, float, stride),
        .specular = pail_arena_array0(arena, float, stride),
    };
}

/* `sample` may be NULL. */
static void keep_light(const PailPoints *points, const PailLightOutput *sample, PailShadedLight shaded)
{
    const PailShadingSettings *settings = &points->worker->shading->settings;
    float least = settings->frame->options.integrator.bounces_diffuse ? 0 : -PAIL_OVERFLOWED;
    if (sample && !store_light(sample, pail_grid_own_point_count(points->grid), least, shaded))
        pail_warning(settings->diagnostics, shaded.light->instance.where,
                     "the light \"%s\" (%s) gives negative light or overflows at some points, which "
                     "counts as none",
                     shaded.light->name, shaded.light->instance.name);
}

PailShadedLight pail_shade_light(PailShadingWorker *worker, const PailLight *light,
                                 const PailLightPoints *points, PailArena *arena)
{
    pail_assert(light->instance.shader && light->instance.shader->has_direction);
    PailShadedLight shaded = shaded_light_new(light, points->stride, arena);
    PailArenaMark mark = pail_arena_mark(worker->grid_memory);
    PailHitGrid hits;
    pail_hit_grid_of_points(&hits, points, worker->grid_memory);
    PailPoints lit;
    pail_points_begin(&lit, worker, &hits.grid);
    keep_light(&lit, pail_points_run_one_light(&lit, light), shaded);
    pail_points_end(&lit);
    pail_arena_rewind(worker->grid_memory, mark);
    return shaded;
}

void pail_points_light_lobes(PailPoints *points)
{
    PailShadingWorker *worker = points->worker;
    if (!points->lobes.sets || !worker->integrator.lights_to_run || worker->rays->mute > 0)
        return;
    const bool *wanted = worker->integrator.lights_to_run(worker->integrator.user);
    if (!wanted)
        return;
    const PailLightCache *cache = pail_points_lights(points);
    PailShadedLight *lights = pail_arena_array(points->lobe_memory, PailShadedLight, cache->count);
    points->lobes.lights = lights;
    for (int i = 0; i < cache->count; i++) {
        int index = cache->indices[i];
        const PailLightOutput *sample =
            index < 0 || wanted[index] ? pail_points_light_output(points, i, false) : NULL;
        if (!sample)
            continue;
        *lights =
            shaded_light_new(pail_points_light_at(points, index), points->grid->stride, points->lobe_memory);
        keep_light(points, sample, *lights++);
        points->lobes.light_count++;
    }
}
