#include "render/pipeline.h"

#include "hider/eye_media.h"
#include "hider/resolve.h"
#include "render/costs.h"
#include "shading/ray_service.h"
#include "transport/grid_lighting.h"

/* A bucket of paths takes long, so small ones keep all threads busy to the end. */
enum { RAY_BUCKET_SIZE = 16 };

/* 0 leaves it to the tiling. */
static int choose_bucket_size(const PailPipeline *pipeline, int given)
{
    const PailOptions *options = &pipeline->frame->options;
    int of_job = pipeline->context->job->bucket_size;
    int size = given ? given : of_job ? of_job : options->bucket_size;
    if (size == 0 && options->hider == PAIL_HIDER_RAYTRACE)
        return RAY_BUCKET_SIZE;
    /* Otherwise tiles would share blocks, and each would sample them whole. */
    int block = pail_adaptive_is_on(options) ? PAIL_ADAPTIVE_BLOCK : 1;
    return (size + block - 1) / block * block;
}

static PailTiling *tiling_new(const PailPipeline *pipeline, const PailPipelineSettings *settings)
{
    const PailJob *job = pipeline->context->job;
    const PailFrame *frame = pipeline->frame;
    PailTilingSettings tiling = {
        .crop = settings->crop,
        .x_samples = frame->options.x_samples,
        .y_samples = frame->options.y_samples,
        .x_apron = pipeline->filter->x.apron,
        .y_apron = pipeline->filter->y.apron,
        .bucket_size = choose_bucket_size(pipeline, settings->bucket_size),
        .order = job->bucket_order,
        .focus_x = (float)(settings->crop.x0 + settings->crop.x1) / 2,
        .focus_y = (float)(settings->crop.y0 + settings->crop.y1) / 2,
    };
    if (job->focus.x1 > 0 || job->focus.y1 > 0) {
        tiling.focus_x = (job->focus.x0 + job->focus.x1) / 2 * frame->camera.width;
        tiling.focus_y = (job->focus.y0 + job->focus.y1) / 2 * frame->camera.height;
    }
    return pail_tiling_new(&tiling);
}

static PailPatterns *patterns_new(const PailFrame *frame)
{
    return pail_patterns_new(&(PailPatternSettings){
        .x_samples = frame->options.x_samples,
        .y_samples = frame->options.y_samples,
        .jitter = frame->options.jitter,
        .shutter = frame->camera.shutter_close != frame->camera.shutter_open,
        .lens = frame->camera.lens_radius > 0,
        .seed = frame->options.integrator.seed,
    });
}

static void thread_join(PailRenderThread *thread, const PailPipeline *pipeline)
{
    const PailRenderScene *scene = pipeline->scene;
    thread->rays =
        pail_ray_service_new(scene->ray_scene, &pipeline->frame->camera, &thread->worker.meter.stats.rays);
    thread->rays->profiler = thread->worker.meter.profiler;
    thread->worker.shading = pail_shading_worker_new(scene->shading, thread->rays);
    thread->integrator = pail_integrator_new(scene->transport, thread->rays, thread->worker.shading);
    pail_shading_worker_set_integrator(thread->worker.shading, pail_grid_lighting(thread->integrator));
}

static void thread_leave(PailRenderThread *thread)
{
    pail_integrator_free(thread->integrator);
    pail_shading_worker_free(thread->worker.shading);
    pail_ray_service_free(thread->rays);
}

static void tag_batch(void *user, const PailSampleBatch *batch)
{
    const PailRenderThread *thread = user;
    pail_profile_tag_batch(thread->profile, thread->worker.meter.profiler, batch);
}

static PailRenderThread *thread_new(PailPipeline *pipeline)
{
    PailRenderThread *thread = g_new0(PailRenderThread, 1);
    thread->profile = pipeline->profile;
    if (pipeline->profile)
        thread->worker.meter.profiler = pail_profiler_new(&thread->worker.meter.stats.rays);
    thread_join(thread, pipeline);
    thread->worker.scratch = pail_arena_new();
    if (pipeline->ray_camera) {
        thread->ray_hider = (PailRayHider){
            .frame = pipeline->frame,
            .camera = pipeline->ray_camera,
            .adaptive = pail_adaptive_rule_new(pipeline->frame,
                                               pipeline->filter->x.apron / pipeline->filter->x.samples,
                                               pipeline->filter->y.apron / pipeline->filter->y.samples),
            .worker = &thread->worker,
            .integrator = thread->integrator,
            .tracer = thread->rays->tracer,
            .cancelled = pipeline->context->cancelled,
            .listener = pipeline->profile ? tag_batch : NULL,
            .user = thread,
        };
        return thread;
    }
    thread->hider = (PailHider){
        .frame = pipeline->frame,
        .worker = &thread->worker,
        .cancelled = pipeline->context->cancelled,
        .diagnostics = pipeline->context->diagnostics,
        .memos = &pipeline->memos,
        .tile = pail_sample_tile_new(&pipeline->view, pipeline->patterns),
    };
    pail_hider_init(&thread->hider);
    return thread;
}

static void thread_free(PailRenderThread *thread)
{
    if (thread->hider.tile)
        pail_hider_clear(&thread->hider);
    pail_cell_sums_clear(&thread->sums);
    pail_film_clear(&thread->film);
    pail_arena_free(thread->worker.scratch);
    thread_leave(thread);
    g_clear_pointer(&thread->worker.meter.profiler, pail_profiler_free);
    g_free(thread);
}

static void plant_tree(PailPipeline *pipeline, size_t budget, bool keep_grids)
{
    PailDicerSettings dicing = {
        .camera = &pipeline->frame->camera,
        .rate_scale = 1,
        .path_traced = pipeline->frame->options.integrator.bounces_diffuse,
        .threads = pipeline->thread_count,
        .plugin_folders = pipeline->context->job->plugin_folders,
        .diagnostics = pipeline->context->diagnostics,
        .shapes = pipeline->context->shapes,
        .culler = &pipeline->culler.base,
    };
    PailTreeSettings settings = {pipeline->frame, &pipeline->view, pipeline->tiling,      &dicing,
                                 budget,          keep_grids,      pipeline->scene->frame};
    g_autofree PailHiderWorker **workers = g_new(PailHiderWorker *, pipeline->thread_count);
    for (int i = 0; i < pipeline->thread_count; i++)
        workers[i] = &pipeline->threads[i]->worker;
    pipeline->tree = pail_tree_new(&settings, workers, pipeline->thread_count);
    for (int i = 0; i < pipeline->thread_count; i++)
        pipeline->threads[i]->hider.tree = pipeline->tree;
}

PailPipeline *pail_pipeline_new(const PailRenderScene *scene, const PailFrame *frame,
                                const PailPipelineSettings *settings)
{
    PailPipeline *pipeline = g_new0(PailPipeline, 1);
    pipeline->context = scene->context;
    pipeline->scene = scene;
    pipeline->frame = frame;
    pipeline->filter = pail_filter_new(&frame->options);
    pipeline->tiling = tiling_new(pipeline, settings);
    if (settings->profiles)
        pipeline->profile = pail_profile_new(pipeline->tiling, scene->context->job->record_overlays);
    if (frame->options.hider == PAIL_HIDER_RAYTRACE) {
        pipeline->ray_camera = g_new(PailRayCamera, 1);
        pail_ray_camera_init(pipeline->ray_camera, frame);
    } else {
        pipeline->view = pail_view_new(&frame->camera, frame->options.x_samples, frame->options.y_samples);
        pipeline->patterns = patterns_new(frame);
        pipeline->culler = pail_sample_culler_new(&pipeline->view, pipeline->patterns);
    }

    pipeline->thread_count = CLAMP(settings->threads, 1, MAX(pipeline->tiling->count, 1));
    pipeline->threads = g_new(PailRenderThread *, pipeline->thread_count);
    for (int i = 0; i < pipeline->thread_count; i++)
        pipeline->threads[i] = thread_new(pipeline);
    if (!pipeline->ray_camera)
        plant_tree(pipeline, pail_context_geometry_budget(scene->context), settings->keep_grids);
    return pipeline;
}

void pail_pipeline_free(PailPipeline *pipeline)
{
    g_clear_pointer(&pipeline->tree, pail_tree_free);
    for (int i = 0; i < pipeline->thread_count; i++)
        thread_free(pipeline->threads[i]);
    g_free(pipeline->threads);
    g_clear_pointer(&pipeline->profile, pail_profile_free);
    pail_tiling_free(pipeline->tiling);
    g_clear_pointer(&pipeline->patterns, pail_patterns_free);
    g_free(pipeline->ray_camera);
    pail_filter_free(pipeline->filter);
    g_free(pipeline);
}

void pail_pipeline_move(PailPipeline *pipeline, const PailRenderScene *scene)
{
    pipeline->scene = scene;
    if (pipeline->profile)
        pail_profile_resurface(pipeline->profile);
    for (int i = 0; i < pipeline->thread_count; i++) {
        thread_leave(pipeline->threads[i]);
        thread_join(pipeline->threads[i], pipeline);
    }
}

const PailFrameCosts *pail_pipeline_costs(PailPipeline *pipeline, const PailWorkerStats *tally,
                                          PailArena *arena)
{
    for (int i = 0; i < pipeline->thread_count; i++)
        pail_profile_gather(pipeline->profile, pipeline->threads[i]->worker.meter.profiler);
    pail_profile_end_pass(pipeline->profile, pipeline->scene->lit, tally);
    return tally ? pail_costs_describe(pipeline->profile, &pipeline->frame->options, arena) : NULL;
}

void pail_pipeline_resolve(const PailPipeline *pipeline, PailRenderThread *thread,
                           const PailVisibility *visibility)
{
    pail_resolve(visibility, pipeline->frame, pipeline->patterns, thread->worker.scratch, &thread->film);
    PailEyeMedia eye = {pipeline->frame, pipeline->patterns, thread->integrator, thread->rays};
    if (pail_eye_media_composite(&eye, visibility, &thread->film))
        pail_meter_lap(&thread->worker.meter, PAIL_STAGE_SHADE, NULL);
}

PailFilmFormat pail_pipeline_film_format(const PailPipeline *pipeline)
{
    const PailOptions *options = &pipeline->frame->options;
    return (PailFilmFormat){options->depth_only ? 0 : 1 + options->output_count, options->has_depth};
}
