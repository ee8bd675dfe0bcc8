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

/* Of eight points. Sets `faulty` where it has to change a number. */
PAIL_INLINE PailWide3 read_colour(const PailChannel channels[3], int first, PailMask *faulty)
{
    PailWide sound[3];
    for (int i = 0; i < 3; i++) {
        PailWide given = pail_channel_load(channels[i], first);
        PailMask is_finite = pail_wide_less(given, pail_wide(INFINITY));
        *faulty |= ~(is_finite & pail_wide_less(pail_wide(-ROUNDING), given));
        sound[i] = pail_wide_keep(is_finite, pail_wide_clamp(given, pail_wide(0), pail_wide(DENSEST)));
    }
    return (PailWide3){sound[0], sound[1], sound[2]};
}

PAIL_INLINE PailWide ratio_below(PailWide part, PailWide whole, float most)
{
    return pail_wide_keep(pail_wide_less(pail_wide(0), whole), pail_wide_min(part / whole, pail_wide(most)));
}

/* medium() has summed the moments of both lobes, and the weight of the backward one. */
PAIL_INLINE PailWide3 phase_of(PailWide3 sums, PailWide3 scattering)
{
    PailWide weight = scattering.x + scattering.y + scattering.z;
    return (PailWide3){ratio_below(sums.x, weight - sums.z, SHARPEST_LOBE),
                       ratio_below(sums.y, sums.z, SHARPEST_LOBE), ratio_below(sums.z, weight, 1)};
}

/* False if it has had to change a number. */
static bool read_values(const PailRun *run, bool only_attenuates, PailMediumValue *values)
{
    static const PailGlobal globals[] = {PAIL_GLOBAL_SCATTERING, PAIL_GLOBAL_ABSORPTION, PAIL_GLOBAL_GLOW,
                                         PAIL_GLOBAL_PHASE};
    PailChannel channels[G_N_ELEMENTS(globals)][3];
    for (size_t i = 0; i < 3 * G_N_ELEMENTS(globals); i++)
        channels[i / 3][i % 3] = pail_run_global(run, globals[i / 3], (int)(i % 3));
    bool is_sound = true;
    for (int first = 0, count = run->points->grid->count; first < count; first += PAIL_LANES) {
        PailMask faulty = {0};
        PailWide3 scattering = read_colour(channels[0], first, &faulty),
                  absorption = read_colour(channels[1], first, &faulty);
        int lanes = MIN(count - first, PAIL_LANES);
        for (int lane = 0; lane < lanes; lane++)
            values[first + lane] = (PailMediumValue){.scattering = pail_wide3_lane(&scattering, lane),
                                                     .absorption = pail_wide3_lane(&absorption, lane)};
        if (!only_attenuates) {
            PailWide3 glow = read_colour(channels[2], first, &faulty);
            PailWide3 phase = phase_of(read_colour(channels[3], first, &faulty), scattering);
            for (int lane = 0; lane < lanes; lane++) {
                values[first + lane].emission = pail_wide3_lane(&glow, lane);
                values[first + lane].phase = (PailPhase){phase.x[lane], phase.y[lane], phase.z[lane]};
            }
        }
        is_sound &= (pail_mask_bits(faulty) & ((1U << lanes) - 1)) == 0;
    }
    return is_sound;
}

static void run_medium(PailPoints *points, bool only_attenuates, PailMediumValue *values)
{
    const PailGrid *grid = points->grid;
    PailShadingWorker *worker = points->worker;
    for (int i = 0; i < 3; i++)
        points->globals[PAIL_GLOBAL_CS][i] =
            pail_channel_uniform(worker->grid_memory, grid->primitive->attributes->color[i]);
    PailRun run = {.points = points,
                   .instance = grid->primitive->attributes->medium,
                   .variant = variant_of(worker, grid->primitive)};
    bool faulty = false;
    if (pail_run(&run))
        faulty = !read_values(&run, only_attenuates, values);
    else
        memset(values, 0, grid->count * sizeof *values);
    /* Probes for majorants also land outside the solid, where a shader may give anything. */
    if (faulty && !worker->voxel_probe)
        pail_warning(
            worker->shading->settings.diagnostics, run.instance->where,
            "the shader \"%s\" gives NaN, infinity or a negative number to medium(), which counts as 0",
            run.instance->name);
}

/* Which points share a grid depends on the buckets, so random() goes by their places. */
static const uint32_t *keys_of(const PailMediumPoints *points, PailArena *arena)
{
    int32_t *keys = pail_arena_array(arena, int32_t, points->stride);
    for (int first = 0; first < points->stride; first += PAIL_LANES) {
        PailWide3 place = pail_wide3_load(points->position, points->stride, first);
        PailWideBits key = (PailWideBits)place.x * 0x9e3779b9U + (PailWideBits)place.y;
        pail_wide_store_int(keys + first, (PailWideInt)(key * 0x85ebca6bU + (PailWideBits)place.z));
    }
    return (const uint32_t *)keys;
}

void pail_shade_medium(PailShadingWorker *worker, const PailPrimitive *primitive,
                       const PailMediumPoints *points, PailMediumValue *values)
{
    PailArenaMark mark = pail_arena_mark(worker->grid_memory);
    const float *zeros = pail_arena_array0(worker->grid_memory, float, (3 * points->stride));
    PailLightPoints loose = {points->count,    points->stride, primitive,    {.incident = points->position},
                             points->position, zeros,          points->time, zeros};
    loose.arrival.keys = keys_of(points, worker->grid_memory);
    PailHitGrid hits;
    pail_hit_grid_of_points(&hits, &loose, worker->grid_memory);
    PailPoints shaded;
    pail_points_begin(&shaded, worker, &hits.grid);
    worker->rays->mute++;
    run_medium(&shaded, points->only_attenuates, values);
    worker->rays->mute--;
    pail_points_end(&shaded);
    pail_arena_rewind(worker->grid_memory, mark);
}
