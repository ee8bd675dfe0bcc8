/* Runs light transport for a surface's lobes, and a light shader for light transport. */
#include "shading/hit_grid.h"
#include "shading/lights.h"
#include "shading/ray_operations.h"

/* ---- Calls that the compiler has not made lobes */

void pail_op_bsdf(PailRun *run, const PailInstruction *instruction)
{
    pail_warning(
        run->points->worker->shading->settings.diagnostics, instruction->where,
        "bsdf() gives black here: its result may only be scaled, added and mixed into a surface's Ci, "
        "outside loops of unknown length");
    pail_run_set_defaults(run, instruction);
}

void pail_op_emission(PailRun *run, const PailInstruction *instruction)
{
    for (int i = 0; i < 3; i++)
        pail_run_set_number(run, instruction, i, 1);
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
static void light_grid_init(PailHitGrid *hits, const PailLightPoints *points, PailArena *arena)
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

/* exp() and pow() stop short of infinity, so as much light as this counts as infinite. */
#define OVERFLOWED 1e30f

static float share_of(const PailChannel *withheld, int point)
{
    return withheld ? pail_clamp(1 - pail_channel_at(*withheld, point), 0, 1) : 1;
}

/* False if some light was faulty. */
static bool store_light(const PailLight *light, const PailLightSample *sample, const PailLightPoints *points,
                        PailShadedLight shaded)
{
    bool solar = pail_light_is_distant(light->instance.shader, sample->L);
    bool faulty = false;
    for (int point = 0; point < points->count; point++) {
        float L[3], Cl[3];
        for (int i = 0; i < 3; i++) {
            L[i] = pail_channel_at(sample->L[i], point);
            float given = pail_channel_at(sample->Cl[i], point);
            bool sound = given >= 0 && given < OVERFLOWED;
            faulty |= !sound;
            Cl[i] = sound ? given : 0;
        }
        float distance = pail_vec3_length(pail_vec3_load(L));
        if (!(distance > 0 && distance < INFINITY && Cl[0] + Cl[1] + Cl[2] > 0))
            continue;
        pail_vec3_set(shaded.direction, points->stride, point,
                      pail_vec3_scale(pail_vec3_load(L), 1 / distance));
        pail_vec3_set(shaded.Cl, points->stride, point, pail_vec3_load(Cl));
        shaded.distance[point] = solar ? INFINITY : distance;
        shaded.diffuse[point] = share_of(sample->nondiffuse, point);
        shaded.specular[point] = share_of(sample->nonspecular, point);
    }
    return !faulty;
}

PailShadedLight pail_shade_light(PailShadingWorker *worker, const PailLight *light,
                                 const PailLightPoints *points, PailArena *arena)
{
    pail_assert(light->instance.shader && light->instance.shader->has_direction);
    int stride = points->stride;
    PailShadedLight shaded = {
        .direction = pail_arena_array0(arena, float, 3 * stride),
        .distance = pail_arena_array0(arena, float, stride),
        .Cl = pail_arena_array0(arena, float, 3 * stride),
        .diffuse = pail_arena_array0(arena, float, stride),
        .specular = pail_arena_array0(arena, float, stride),
    };
    PailArenaMark mark = pail_arena_mark(worker->grid_memory);
    PailHitGrid hits;
    light_grid_init(&hits, points, worker->grid_memory);
    PailPoints lit;
    pail_points_begin(&lit, worker, &hits.grid);
    const PailLightSample *sample = pail_points_run_one_light(&lit, light);
    if (sample && !store_light(light, sample, points, shaded))
        pail_warning(worker->shading->settings.diagnostics, light->instance.where,
                     "the light \"%s\" (%s) gives negative light or overflows at some points, which "
                     "counts as none",
                     light->name, light->instance.name);
    pail_points_end(&lit);
    pail_arena_rewind(worker->grid_memory, mark);
    return shaded;
}
