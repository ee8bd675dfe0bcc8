/* See medium.h. */
#include "shading/medium.h"

#include "base/hash.h"
#include "scene/library.h"
#include "shading/hit_grid.h"
#include "shading/machine.h"

/* Times the length of any ray, a sum of these is still finite. */
#define DENSEST 1e15f

/* A density that falls to 0 at a face may dip so far below it there. */
#define ROUNDING 1e-3f

/* Nearer to 1, floats cannot resolve a lobe. */
#define SHARPEST_LOBE 0.99f

static bool reaches_medium(const PailShaderInstance *medium, const PailValue *primvar)
{
    return primvar->storage == PAIL_CLASS_CONSTANT &&
           (primvar->type == PAIL_TYPE_FLOAT || primvar->type == PAIL_TYPE_COLOR ||
            primvar->type == PAIL_TYPE_STRING) &&
           pail_shader_find_parameter(medium->shader, primvar->name);
}

const PailPrimitive *pail_medium_primitive(const PailPrimitive *primitive, PailArena *arena)
{
    PailPrimitive *copy = pail_arena_copy(arena, primitive, sizeof *copy);
    PailPose *poses = pail_arena_copy(arena, primitive->poses, primitive->pose_count * sizeof *poses);
    PailShape *shape = pail_arena_copy(arena, poses->shape, sizeof *shape);
    PailValue *constants = pail_arena_array(arena, PailValue, shape->primvars.count);
    int count = 0;
    for (int i = 0; i < shape->primvars.count; i++)
        if (reaches_medium(primitive->attributes->medium, &shape->primvars.items[i]))
            constants[count++] = shape->primvars.items[i];
    shape->primvars = (PailValues){constants, count};
    poses->shape = shape;
    copy->poses = poses;
    return copy;
}

static PailVariant *variant_of(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    return pail_worker_variant(worker, primitive->attributes->medium, primitive->poses[0].shape,
                               (PailSpecialisation){0});
}

static bool differs_by_point(const PailInstruction *instruction)
{
    if (instruction->opcode != PAIL_OP_GLOBAL)
        return instruction->opcode == PAIL_OP_RANDOM;
    PailGlobal global = instruction->immediate;
    return global == PAIL_GLOBAL_P || global == PAIL_GLOBAL_I || global == PAIL_GLOBAL_E;
}

bool pail_medium_varies(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    const PailProgram *program = variant_of(worker, primitive)->program;
    if (!program)
        return false;
    const float *conditions = pail_worker_uniforms(worker, program, primitive->attributes->medium) +
                              program->preshader.uniform_count;
    for (int i = 0; i < program->instruction_count; i++)
        if (conditions[program->instructions[i].guard] != 0 && differs_by_point(&program->instructions[i]))
            return true;
    return false;
}

uint64_t pail_medium_key(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    const PailAttributes *attributes = primitive->attributes;
    uint64_t key =
        pail_hash_shader(pail_hash_floats(0, attributes->color, 3), worker->shading, attributes->medium);
    key = pail_hash_values(key, primitive->poses[0].shape->primvars);
    if (pail_shader_reads_primitive(worker->shading, attributes->medium) &&
        pail_medium_varies(worker, primitive))
        key = pail_hash_matrix(key, &primitive->poses[0].object_to_camera);
    return key;
}

/* ---- Running */

/* Sets `faulty` if it has to change the number. */
static float read_coefficient(const PailRun *run, PailGlobal global, int component, int point, bool *faulty)
{
    float given = pail_channel_at(pail_run_global(run, global, component), point);
    bool sound = given >= 0 && given < INFINITY;
    *faulty |= !sound && !(given < 0 && given > -ROUNDING);
    return sound ? pail_min(given, DENSEST) : 0;
}

static PailVec3 read_colour(const PailRun *run, PailGlobal global, int point, bool *faulty)
{
    float channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = read_coefficient(run, global, i, point, faulty);
    return pail_vec3_load(channels);
}

static float ratio_below(float part, float whole, float most)
{
    return whole > 0 ? pail_min(part / whole, most) : 0;
}

/* medium() has summed the moments of both lobes, and the weight of the backward one. */
static PailMediumValue read_value(const PailRun *run, int point, bool *faulty)
{
    PailMediumValue value = {.scattering = read_colour(run, PAIL_GLOBAL_SCATTERING, point, faulty),
                             .absorption = read_colour(run, PAIL_GLOBAL_ABSORPTION, point, faulty),
                             .emission = read_colour(run, PAIL_GLOBAL_GLOW, point, faulty)};
    PailVec3 sums = read_colour(run, PAIL_GLOBAL_PHASE, point, faulty);
    float weight = value.scattering.x + value.scattering.y + value.scattering.z;
    value.phase = (PailPhase){ratio_below(sums.x, weight - sums.z, SHARPEST_LOBE),
                              ratio_below(sums.y, sums.z, SHARPEST_LOBE), ratio_below(sums.z, weight, 1)};
    return value;
}

static void run_medium(PailPoints *points, PailMediumValue *values)
{
    const PailGrid *grid = points->grid;
    PailShadingWorker *worker = points->worker;
    for (int i = 0; i < 3; i++)
        points->globals[PAIL_GLOBAL_CS][i] =
            pail_channel_uniform(worker->grid_memory, grid->primitive->attributes->color[i]);
    PailRun run = {.points = points,
                   .instance = grid->primitive->attributes->medium,
                   .variant = variant_of(worker, grid->primitive)};
    bool finished = pail_run(&run), faulty = false;
    for (int point = 0; point < grid->count; point++)
        values[point] = finished ? read_value(&run, point, &faulty) : (PailMediumValue){0};
    /* Probes for majorants also land outside the solid, where a shader may give anything. */
    if (faulty && !worker->voxel_probe)
        pail_warning(
            worker->shading->settings.diagnostics, run.instance->where,
            "the shader \"%s\" gives NaN, infinity or a negative number to medium(), which counts as 0",
            run.instance->name);
}

void pail_shade_medium(PailShadingWorker *worker, const PailPrimitive *primitive,
                       const PailMediumPoints *points, PailMediumValue *values)
{
    PailArenaMark mark = pail_arena_mark(worker->grid_memory);
    const float *zeros = pail_arena_array0(worker->grid_memory, float, (3 * points->stride));
    PailLightPoints loose = {points->count,    points->stride, primitive,    {.incident = points->position},
                             points->position, zeros,          points->time, zeros};
    PailHitGrid hits;
    pail_hit_grid_of_points(&hits, &loose, worker->grid_memory);
    PailPoints shaded;
    pail_points_begin(&shaded, worker, &hits.grid);
    worker->rays->mute++;
    run_medium(&shaded, values);
    worker->rays->mute--;
    pail_points_end(&shaded);
    pail_arena_rewind(worker->grid_memory, mark);
}
