#include "render/cache_fill.h"

#include "base/hash.h"
#include "base/pool.h"
#include "render/record.h"
#include "shading/ray_service.h"

enum { BATCH_PATHS = 1024, MOST_BATCHES_IN_ROUND = 64, PROBED_TOGETHER = 64 };

/* The cache takes at least one path for this many of the picture's, so that its error falls with their noise.
 * Once it has ample paths, it grows more slowly. */
enum { PICTURE_PATHS_PER_PATH = 16, PICTURE_PATHS_PER_AMPLE_PATH = 256 };
enum { FEWEST_PATHS = 1 << 13, AMPLE_PATHS = 1 << 19, MOST_PATHS = 1 << 22 };

/* The standard error of all the cached light together, which is how much a move would flicker. Paths are
 * added until it is the first. A cache that cannot afford the second is given up. */
#define GOOD_ERROR 0.005
#define WORST_ERROR 0.01

/* The share of the picture's paths that the cache can afford, for each that it would end. */
#define AFFORDABLE_SHARE 0.3

typedef struct {
    const PailPipeline *pipeline;
    PailRadianceCache *cache;
    int round, batch_count; /* the second in each round */
    PailCacheVisits visits[MOST_BATCHES_IN_ROUND];
    int first_new_cell;
    /* Of the paths' first visits with a cell: their share in the last round, and the light of all. */
    double cached_share, light, light_squares;
} Fill;

static double picture_paths(const PailFrame *frame)
{
    return (double)frame->camera.width * frame->camera.height * frame->options.integrator.samples;
}

static int least_paths(const PailFrame *frame)
{
    double paths = picture_paths(frame);
    double ample = CLAMP(paths / PICTURE_PATHS_PER_AMPLE_PATH, AMPLE_PATHS, MOST_PATHS);
    return (int)fmin(paths / PICTURE_PATHS_PER_PATH, ample);
}

bool pail_cache_is_due(const PailRenderScene *scene)
{
    const PailFrame *frame = scene->frame;
    const PailIntegratorOptions *options = &frame->options.integrator;
    return options->bounces_diffuse && !options->unbiased && !frame->options.depth_only &&
           MIN(options->bounces, options->diffuse_bounces) > 0 && least_paths(frame) >= FEWEST_PATHS &&
           !pail_transport_cache_is_settled(scene->transport);
}

/* A round's paths lie along the rows of the whole picture. All have one key, so they are stratified together.
 */
static PailCameraRays aim_batch(const Fill *fill, int batch, PailArena *arena)
{
    const PailCamera *camera = fill->pipeline->ray_camera->camera;
    PailCameraSamples samples = pail_camera_samples_new(arena, BATCH_PATHS);
    double pixel_count = (double)camera->width * camera->height;
    double step = pixel_count / (fill->batch_count * BATCH_PATHS);
    for (int i = 0; i < BATCH_PATHS; i++) {
        int path = batch * BATCH_PATHS + i;
        samples.index[i] = fill->round * fill->batch_count * BATCH_PATHS + path;
        double place = path + (double)pail_hash_to_unit(pail_hash(samples.index[i]));
        int64_t pixel = (int64_t)fmin(place * step, pixel_count - 1);
        samples.x[i] = (int32_t)(pixel % camera->width);
        samples.y[i] = (int32_t)(pixel / camera->width);
    }
    PAIL_KERNEL_CHOOSE(pail_camera_kernels)->aim(fill->pipeline->ray_camera, &samples);
    for (int i = 0; i < BATCH_PATHS; i++)
        samples.key[i] = pail_hash_pair(fill->pipeline->ray_camera->seed, 1);
    return pail_camera_samples_rays(&samples, BATCH_PATHS);
}

static void trace_batch(void *user, int batch, int number)
{
    Fill *fill = user;
    PailRenderThread *thread = fill->pipeline->threads[number];
    PailArena *scratch = thread->worker.scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    pail_meter_restart(&thread->worker.meter);
    PailCameraRays rays = aim_batch(fill, batch, scratch);
    rays.visits = &fill->visits[batch];
    g_array_set_size(rays.visits->visits, 0);
    g_array_set_size(rays.visits->groups, 0);
    PailCameraResults results = pail_camera_results_new(scratch, BATCH_PATHS);
    pail_integrator_trace_camera(thread->integrator, &rays, &results);
    pail_radiance_cache_place(fill->cache, rays.visits);
    pail_meter_lap(&thread->worker.meter, PAIL_STAGE_SHADE, NULL);
    pail_arena_rewind(scratch, mark);
}

static void probe_cells(void *user, int index, int number)
{
    const Fill *fill = user;
    int first = fill->first_new_cell + index * PROBED_TOGETHER;
    pail_radiance_cache_probe(fill->cache, fill->pipeline->threads[number]->rays->tracer, first,
                              MIN(first + PROBED_TOGETHER, pail_radiance_cache_cell_count(fill->cache)));
}

static void place_batch(void *user, int batch, G_GNUC_UNUSED int number)
{
    Fill *fill = user;
    pail_radiance_cache_place(fill->cache, &fill->visits[batch]);
}

static void weigh_visits(Fill *fill, const GArray *visits)
{
    for (guint i = 0; i < visits->len; i++) {
        const PailCacheVisit *visit = &g_array_index(visits, PailCacheVisit, i);
        if (visit->cell < 0 ||
            (visit->previous >= 0 && g_array_index(visits, PailCacheVisit, visit->previous).cell >= 0))
            continue;
        double light = (double)visit->light.x + visit->light.y + visit->light.z;
        fill->cached_share += 1.0 / (fill->batch_count * BATCH_PATHS);
        fill->light += light;
        fill->light_squares += light * light;
    }
}

static void run_round(Fill *fill)
{
    int threads = fill->pipeline->thread_count;
    pail_pool_run(threads, fill->batch_count, trace_batch, fill);
    fill->first_new_cell = pail_radiance_cache_cell_count(fill->cache);
    for (int batch = 0; batch < fill->batch_count; batch++)
        pail_radiance_cache_plant(fill->cache, &fill->visits[batch]);
    int planted = pail_radiance_cache_cell_count(fill->cache) - fill->first_new_cell;
    pail_pool_run(threads, (planted + PROBED_TOGETHER - 1) / PROBED_TOGETHER, probe_cells, fill);
    pail_pool_run(threads, fill->batch_count, place_batch, fill);
    fill->cached_share = 0;
    for (int batch = 0; batch < fill->batch_count; batch++) {
        pail_radiance_cache_add(fill->cache, &fill->visits[batch]);
        weigh_visits(fill, fill->visits[batch].visits);
    }
    fill->round++;
}

/* False if the cache is not worth having, as among foliage, or where the bounce comes from a few specks. */
static bool run_rounds(Fill *fill)
{
    const PailFrame *frame = fill->pipeline->scene->frame;
    for (int least = least_paths(frame); !atomic_load(fill->pipeline->context->cancelled);) {
        run_round(fill);
        double paths = (double)fill->round * fill->batch_count * BATCH_PATHS;
        if (paths < least / 4.0)
            continue;
        double most = fmin(AFFORDABLE_SHARE * fill->cached_share * picture_paths(frame), MOST_PATHS);
        double error = fill->light > 0 ? sqrt(fill->light_squares) / fill->light : 0;
        if (most < least / 2.0 || !(error * sqrt(paths / fmax(most, paths)) <= WORST_ERROR))
            return false;
        if (paths >= most || (paths >= least && error <= GOOD_ERROR))
            return true;
    }
    return false;
}

/* A task, so that its thread treats denormals as the others do. */
static void fill_cache(void *user, G_GNUC_UNUSED int index, int number)
{
    const PailPipeline *pipeline = user;
    const PailFrame *frame = pipeline->scene->frame;
    bool keeps_groups = pipeline->context->job->interactive ||
                        pail_outputs_find(&frame->options, PAIL_OUTPUT_LIGHT_GROUP) >= 0;
    int group_count = keeps_groups ? pail_integrator_group_count(pipeline->threads[number]->integrator) : 0;
    Fill fill = {.pipeline = pipeline,
                 .cache = pail_radiance_cache_new(&frame->camera, group_count),
                 .batch_count = MIN(least_paths(frame) / FEWEST_PATHS, MOST_BATCHES_IN_ROUND)};
    for (int batch = 0; batch < fill.batch_count; batch++)
        fill.visits[batch] = pail_cache_visits_new(group_count);
    if (run_rounds(&fill))
        pail_radiance_cache_finish(fill.cache);
    else
        g_clear_pointer(&fill.cache, pail_radiance_cache_free);
    for (int batch = 0; batch < fill.batch_count; batch++)
        pail_cache_visits_clear(&fill.visits[batch]);
    if (atomic_load(pipeline->context->cancelled))
        pail_radiance_cache_free(fill.cache);
    else
        pail_transport_settle_cache(pipeline->scene->transport, fill.cache);
}

PailWorkerStats pail_cache_fill(const PailRenderScene *scene, PailProfile *profile)
{
    PailWorkerStats work = {0};
    if (!pail_cache_is_due(scene))
        return work;
    PailFrame frame = *scene->frame;
    pail_options_use_camera_rays(&frame.options, 1);
    /* It renders no bucket, but a pipeline needs one for each thread. */
    int threads = pail_context_threads(scene->context);
    PailPipelineSettings settings = {
        .crop = {0, 0, threads, 1}, .bucket_size = 1, .threads = threads, .profiles = profile != NULL};
    g_autoptr(PailPipeline) pipeline = pail_pipeline_new(scene, &frame, &settings);
    pail_pool_run(pipeline->thread_count, 1, fill_cache, pipeline);
    for (int thread = 0; thread < pipeline->thread_count; thread++) {
        PailMeter *meter = &pipeline->threads[thread]->worker.meter;
        pail_tally_transfer(&work, &meter->stats);
        if (profile)
            pail_profile_gather(profile, meter->profiler);
    }
    return work;
}
