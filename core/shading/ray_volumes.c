/* Runs a surface's Interior and Exterior shaders on what its rays bring back. */
#include "shading/ray_query.h"

typedef struct {
    const PailRun *run;
    const int32_t *running;
    const PailChannel *Ng;
    float *sums;
} Volumes;

/* The shader runs on the grid that cast the rays, with P, E and I moved to each ray's hit, origin and path.
 */
static void run_volume(const PailRun *caller, const PailShaderInstance *volume, const PailRayResults *results,
                       const int32_t *crosses, float *seen)
{
    PailShadingWorker *worker = caller->points->worker;
    int stride = caller->stride;
    PailPoints points;
    pail_points_begin(&points, worker, caller->points->grid);
    float *path = pail_run_scratch(caller, 6), *hit = path + 3 * stride;
    for (int i = 0; i < 3 * stride; i++) {
        path[i] = crosses[i % stride] ? results->direction[i] * results->distance[i % stride] : 0;
        hit[i] = results->origin[i] + path[i];
    }
    pail_points_set_global(&points, PAIL_GLOBAL_P, hit);
    pail_points_set_global(&points, PAIL_GLOBAL_E, results->origin);
    pail_points_set_global(&points, PAIL_GLOBAL_I, path);
    pail_points_set_global(&points, PAIL_GLOBAL_CI, results->colour);
    pail_points_set_global(&points, PAIL_GLOBAL_OI, results->opacity);
    const PailShape *shape = points.grid->primitive->poses[0].shape;
    PailRun run = {.points = &points,
                   .instance = volume,
                   .variant = pail_worker_variant(worker, volume, shape, (PailSpecialisation){0})};
    bool finished = pail_run(&run);
    for (int plane = 0; finished && plane < 6; plane++) {
        const int *registers = run.variant->program->globals[plane < 3 ? PAIL_GLOBAL_CI : PAIL_GLOBAL_OI];
        PailChannel value = run.registers[registers[plane % 3]].value;
        for (int i = 0; i < stride; i++)
            if (crosses[i])
                seen[plane * stride + i] = pail_channel_at(value, i);
    }
    pail_points_end(&points);
}

static bool goes_inward(const Volumes *volumes, const PailRayResults *results, int point)
{
    float along = 0;
    for (int axis = 0; axis < 3; axis++)
        along += pail_channel_at(volumes->Ng[axis], point) *
                 results->direction[axis * volumes->run->stride + point];
    return along < 0;
}

static void add_sample(void *user, const PailRayResults *results)
{
    const Volumes *volumes = user;
    const PailRun *run = volumes->run;
    const PailAttributes *attributes = run->points->grid->primitive->attributes;
    int stride = run->stride;
    PailArenaMark mark = pail_arena_mark(run->points->worker->scratch);
    float *seen = pail_run_scratch(run, 6);
    int32_t *crosses = (int32_t *)pail_run_scratch(run, 1);
    memcpy(seen, results->colour, sizeof(float) * 3 * stride);
    memcpy(seen + 3 * stride, results->opacity, sizeof(float) * 3 * stride);
    for (int inward = 0; inward < 2; inward++) {
        const PailShaderInstance *volume = inward ? attributes->interior : attributes->exterior;
        int count = 0;
        for (int i = 0; volume && i < stride; i++)
            count += crosses[i] = volumes->running[i] && results->distance[i] < INFINITY &&
                                  goes_inward(volumes, results, i) == inward;
        if (count > 0)
            run_volume(run, volume, results, crosses, seen);
    }
    pail_planes_add(volumes->sums, seen, 6 * stride);
    pail_arena_rewind(run->points->worker->scratch, mark);
}

/* Only a surface's own rays count: those of a volume or its lights would enter the volume again, for ever. */
float *pail_ray_query_through_volumes(const PailRun *run, PailRayQuery query)
{
    const PailPrimitive *primitive = run->points->grid->primitive;
    if (run->instance->shader->kind != PAIL_SHADER_SURFACE ||
        (!primitive->attributes->interior && !primitive->attributes->exterior))
        return pail_ray_query_average(run, query);
    Volumes volumes = {run, query.running, pail_points_global(run->points, PAIL_GLOBAL_NG),
                       pail_arena_array0(query.worker->scratch, float, 6 * run->stride)};
    query.receive = add_sample;
    query.user = &volumes;
    pail_planes_scale(volumes.sums, 6 * run->stride, 1.0f / (float)pail_ray_query_cast(&query));
    return volumes.sums;
}
