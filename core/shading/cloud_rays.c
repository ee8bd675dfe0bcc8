#include "shading/cloud_rays.h"

#include "shading/point_clouds.h"
#include "shading/ray_fan.h"
#include "sl/maths.h"

#define DEFAULT_SOLID_ANGLE 0.03f

/* Rays for the inverse of "maxsolidangle", and for the square of "microbufres". */
#define RAYS_BY_STERADIAN 8.0f
#define RAYS_BY_PIXEL 2.0f

/* A point on a grid's border moves this share of the way to the middle of its faces. In a corner of a room
 * it would otherwise lie in the plane of the other wall, and half of its rays would leave. */
#define INSET 0.125f

/* A ray starts off its surface by this share of its distance from the origin, which is more than rounding
 * and so spares it the boxes of a flat surface. */
#define ORIGIN_OFFSET 2e-6f

/* One of n rays over a hemisphere stands for an angle of about 1.8 / sqrt(n). A proxy of this radius, over
 * the same root, adds no error that shows beside the noise. */
#define PROXY_SPREAD 1.5f

enum { SAMPLES_OPERAND = 6, LEAST_RAYS = 16 };

/* What one counts toward the limit for loops, as a ray into the scene does. */
enum { RAY_WEIGHT = 400 };

struct PailCloudRays {
    const PailRun *run;
    const PailInstruction *instruction;
    const PailSurfelTree *tree; /* NULL if it cannot be read */
    PailCloudSpace space;
    float *insets, *surface_normals; /* three channels each; the normals are in the cloud's space */
    const float *falloff;            /* or NULL */
    bool falls_to_max_distance;
};

static float named_number(const PailRun *run, const PailInstruction *instruction, const char *name,
                          float otherwise)
{
    const PailCallArgument *argument = pail_instruction_find(instruction, name, 1);
    return argument && argument->type.base == PAIL_SL_FLOAT
               ? pail_run_number(run, instruction, argument->first)
               : otherwise;
}

/* Aqsis needs no "pointbased". With a "filemode", the file is another renderer's cache of irradiance. */
static const char *cloud_name(const PailRun *run, const PailInstruction *instruction)
{
    const char *name = pail_sl_string_text(pail_ray_named_string(run, instruction, "filename"));
    bool implied = *name && !pail_instruction_find(instruction, "filemode", 1);
    if (named_number(run, instruction, "pointbased", implied) == 0)
        return NULL;
    if (!*name)
        pail_warning(pail_run_diagnostics(run), instruction->where,
                     "\"pointbased\" has no \"filename\", so the rays meet the scene");
    return *name ? name : NULL;
}

static PailVec3 global_at(const PailChannel *channels, int point)
{
    return pail_vec3(pail_channel_at(channels[0], point), pail_channel_at(channels[1], point),
                     pail_channel_at(channels[2], point));
}

static void find_surface(PailCloudRays *rays)
{
    PailPoints *points = rays->run->points;
    const PailGrid *grid = points->grid;
    const PailChannel *normals = pail_points_global(points, PAIL_GLOBAL_NG);
    int stride = grid->stride;
    rays->insets = pail_arena_array0(points->worker->scratch, float, 3 * stride);
    rays->surface_normals = pail_run_scratch(rays->run, 3);
    for (int i = 0; i < stride; i++)
        pail_vec3_set(rays->surface_normals, stride, i,
                      pail_vec3_normalize(pail_matrix_vector(&rays->space.normals, global_at(normals, i))));
    for (int i = 0; i < grid->face_count && !grid->vertex_points; i++) {
        PailVec3 centre = pail_face_disc(grid, grid->faces[i], grid->P, &rays->space).centre;
        for (int corner = 0; corner < pail_face_corner_count(grid->faces[i]); corner++) {
            int point = grid->faces[i].corners[corner];
            PailVec3 step =
                pail_vec3_scale(pail_vec3_sub(centre, pail_vec3_get(grid->P, stride, point)), INSET);
            pail_vec3_accumulate(rays->insets, stride, point, step);
        }
    }
}

PailCloudRays *pail_cloud_rays_begin(PailRun *run, const PailInstruction *instruction, bool wants_colour)
{
    const char *name = cloud_name(run, instruction);
    if (!name)
        return NULL;
    const PailSurfelTree *tree = pail_run_point_cloud(run, name, PAIL_SURFELS_FOR_RAYS);
    PailCloudRays *rays = pail_arena_array(run->points->worker->scratch, PailCloudRays, 1);
    *rays = (PailCloudRays){
        .run = run,
        .instruction = instruction,
        .tree = tree,
        .space = pail_run_cloud_space(run, instruction),
        .falloff = pail_ray_named_channel(run, instruction, "falloff"),
        .falls_to_max_distance = named_number(run, instruction, "falloffmode", 0) != 0,
    };
    if (tree && !tree->has_normals)
        pail_warning(pail_run_diagnostics(run), instruction->where,
                     "the point cloud \"%s\" has no normals, so it hides nothing", name);
    if (tree && wants_colour && !tree->radiosity)
        pail_warning(pail_run_diagnostics(run), instruction->where,
                     "the point cloud \"%s\" has no colour \"_radiosity\", so its points are black", name);
    find_surface(rays);
    return rays;
}

int pail_cloud_rays_sample_count(const PailCloudRays *rays)
{
    const PailRun *run = rays->run;
    const PailInstruction *instruction = rays->instruction;
    float resolution = named_number(run, instruction, "microbufres", 0);
    float solid_angle = named_number(run, instruction, "maxsolidangle", 0);
    float count = pail_max(RAYS_BY_STERADIAN / (solid_angle > 0 ? solid_angle : DEFAULT_SOLID_ANGLE),
                           RAYS_BY_PIXEL * resolution * resolution);
    /* A pixel averages many hits of rays, though not as evenly as one point spreads its own. */
    const PailRayArrival *arrival = run->points->grid->arrival;
    const PailOptions *options = &run->points->worker->shading->settings.frame->options;
    if (arrival)
        count /= sqrtf(arrival->fan_out > 0 ? arrival->fan_out : (float)options->integrator.samples);
    float asked =
        named_number(run, instruction, "samples", pail_run_number(run, instruction, SAMPLES_OPERAND));
    return (int)ceilf(pail_clamp(pail_max(asked, count), LEAST_RAYS, PAIL_MAX_RAY_SAMPLES));
}

/* ---- Casting */

static void open_fan(const PailCloudRays *rays, PailFan *fan)
{
    PailArena *scratch = rays->run->points->worker->scratch;
    float *zeros = pail_arena_array0(scratch, float, 3 * fan->span);
    PailFanSurface none = {zeros, zeros, zeros, zeros, zeros, zeros, zeros};
    PAIL_KERNEL_CHOOSE(pail_fan_kernels)->open(fan, &none, scratch);
}

static PailSurfelHit trace_ray(const PailCloudRays *rays, const PailRayQuery *query,
                               const PailRayBatch *batch, int point)
{
    float cone = query->cone ? pail_clamp(query->cone[point], 0, 1) : 0;
    int stride = batch->stride;
    PailVec3 origin = pail_vec3_add(pail_vec3_get(batch->origin, stride, point),
                                    pail_vec3_get(rays->insets, stride, point));
    PailSurfelRay ray = {
        .origin = pail_matrix_point(&rays->space.points, origin),
        .direction = pail_matrix_vector(&rays->space.points, pail_vec3_get(batch->direction, stride, point)),
        .surface_normal = pail_vec3_get(rays->surface_normals, stride, point),
        .near = batch->near[point],
        .far = batch->far[point],
        .spread = PROXY_SPREAD * cone * rays->space.scale / sqrtf((float)query->sample_count),
        .any_hit = query->wanted == PAIL_FIND_OPACITY && !rays->falloff,
    };
    float offset = ORIGIN_OFFSET * (fabsf(origin.x) + fabsf(origin.y) + fabsf(origin.z)) * rays->space.scale;
    ray.origin = pail_vec3_add(
        ray.origin, pail_vec3_scale(ray.surface_normal,
                                    copysignf(offset, pail_vec3_dot(ray.surface_normal, ray.direction))));
    if (!pail_is_within_cloud_range(ray.origin) || !pail_is_within_cloud_range(ray.direction))
        return (PailSurfelHit){.distance = INFINITY};
    return PAIL_KERNEL_CHOOSE(pail_surfel_kernels)->trace(rays->tree, &ray);
}

/* How much a hit counts: exp(-falloff distance), or (1 - distance / maxdist) ^ falloff. */
static float hit_weight(const PailCloudRays *rays, int point, float distance, float max_distance)
{
    float falloff = rays->falloff ? rays->falloff[point] : 0;
    if (!(falloff > 0))
        return 1;
    float power = rays->falls_to_max_distance
                      ? pail_wide_log2(pail_wide(pail_max(1 - distance / max_distance, 1e-30f)))[0]
                      : -distance / (float)G_LN2;
    return pail_wide_exp2(pail_wide(falloff * power))[0];
}

static void cast_sample(const PailCloudRays *rays, const PailFan *fan, int sample, const PailRayBatch *batch)
{
    const PailRayQuery *query = fan->query;
    int stride = batch->stride;
    PailRaySums found = pail_ray_sums_new(rays->run);
    float *distances = pail_run_scratch(rays->run, 1);
    PAIL_KERNEL_CHOOSE(pail_fan_kernels)->aim(fan, sample, batch, (int32_t *)pail_run_scratch(rays->run, 1));
    for (int point = 0; point < stride; point++) {
        PailSurfelHit hit = {.distance = INFINITY};
        if (fan->valid[point] && rays->tree)
            hit = trace_ray(rays, query, batch, point);
        distances[point] = hit.distance;
        if (hit.distance == INFINITY)
            continue;
        float weight = hit_weight(rays, point, hit.distance, batch->far[point]);
        pail_vec3_set(found.opacity, stride, point, pail_vec3(weight, weight, weight));
        pail_vec3_set(found.colour, stride, point, pail_vec3_scale(hit.radiosity, weight));
    }
    query->receive(query->user, &(PailRayResults){batch->origin, batch->direction, found.colour,
                                                  found.opacity, distances});
}

int pail_cloud_rays_cast(const PailCloudRays *rays, const PailRayQuery *query)
{
    const PailRun *run = rays->run;
    PailArena *scratch = query->worker->scratch;
    const atomic_bool *cancelled = query->worker->shading->settings.cancelled;
    if (query->only_sample < 0)
        *query->loop_work += RAY_WEIGHT * (query->sample_count - 1);
    PailArenaMark start = pail_arena_mark(scratch);
    PailFan fan = {.query = query, .span = run->stride, .sample_count = query->sample_count};
    open_fan(rays, &fan);
    PailRayBatch batch = {.stride = run->stride,
                          .origin = pail_run_scratch(run, 3),
                          .direction = pail_run_scratch(run, 3),
                          .near = pail_run_scratch(run, 1),
                          .far = pail_run_scratch(run, 1)};
    int first = MAX(query->only_sample, 0), count = query->only_sample < 0 ? query->sample_count : 1;
    PailArenaMark mark = pail_arena_mark(scratch);
    for (int sample = first; sample < first + count && !(cancelled && *cancelled); sample++) {
        cast_sample(rays, &fan, sample, &batch);
        pail_arena_rewind(scratch, mark);
    }
    pail_arena_rewind(scratch, start);
    return count;
}
