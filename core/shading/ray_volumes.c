/* Runs a surface's Interior and Exterior shaders on what its rays bring back. */
#include "shading/ray_query.h"

typedef struct {
    const PailRun *run;
    const int32_t *running;
    const PailChannel *Ng;
    PailRaySums sums;
} Volumes;

/* The shader runs on the grid that cast the rays, with P, E and I moved to each ray's hit, origin and path.
 */
static void run_volume(const PailRun *caller, const PailShaderInstance *volume, const PailRayResults *results,
                       const int32_t *crosses, PailRaySums seen)
{
    PailShadingWorker *worker = caller->points->worker;
    int stride = caller->stride;
    PailPoints points;
    pail_points_begin(&points, worker, caller->points->grid);
    float *path = pail_run_scratch(caller, 3), *hit = pail_run_scratch(caller, 3);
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
    for (int component = 0; finished && component < 3; component++) {
        PailChannel Ci = pail_run_global(&run, PAIL_GLOBAL_CI, component),
                    Oi = pail_run_global(&run, PAIL_GLOBAL_OI, component);
        for (int i = 0; i < stride; i++) {
            if (crosses[i]) {
                seen.colour[component * stride + i] = pail_channel_at(Ci, i);
                seen.opacity[component * stride + i] = pail_channel_at(Oi, i);
            }
        }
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
    PailRaySums seen = {pail_run_scratch(run, 3), pail_run_scratch(run, 3)};
    int32_t *crosses = (int32_t *)pail_run_scratch(run, 1);
    memcpy(seen.colour, results->colour, sizeof(float) * 3 * stride);
    memcpy(seen.opacity, results->opacity, sizeof(float) * 3 * stride);
    for (int inward = 0; inward < 2; inward++) {
        const PailShaderInstance *volume = inward ? attributes->interior : attributes->exterior;
        int count = 0;
        for (int i = 0; volume && i < stride; i++)
            count += crosses[i] = volumes->running[i] && results->distance[i] < INFINITY &&
                                  goes_inward(volumes, results, i) == inward;
        if (count > 0)
            run_volume(run, volume, results, crosses, seen);
    }
    pail_ray_sums_add(volumes->sums, seen.colour, seen.opacity, stride);
    pail_arena_rewind(run->points->worker->scratch, mark);
}

/* Only a surface's own rays count: those of a volume or its lights would enter the volume again, for ever. */
PailRaySums pail_ray_query_through_volumes(const PailRun *run, PailRayQuery query)
{
    const PailPrimitive *primitive = run->points->grid->primitive;
    if (run->instance->shader->kind != PAIL_SHADER_SURFACE ||
        (!primitive->attributes->interior && !primitive->attributes->exterior))
        return pail_ray_query_average(run, query);
    Volumes volumes = {run, query.running, pail_points_global(run->points, PAIL_GLOBAL_NG),
                       pail_ray_sums_new(run)};
    query.receive = add_sample;
    query.user = &volumes;
    pail_ray_query_cast_into(&query, volumes.sums);
    return volumes.sums;
}
