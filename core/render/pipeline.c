#include "render/pipeline.h"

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
        .bucket_size = settings->bucket_size ? settings->bucket_size
                       : job->bucket_size    ? job->bucket_size
                                             : frame->options.bucket_size,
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
    });
}

static void lane_join(PailLane *lane, const PailPipeline *pipeline)
{
    const PailStudio *studio = pipeline->studio;
    lane->rays =
        pail_ray_service_new(studio->ray_scene, &pipeline->frame->camera, &lane->worker.meter.tally.rays);
    lane->worker.shading = pail_shading_worker_new(studio->shading, lane->rays);
}

static void lane_leave(PailLane *lane)
{
    pail_shading_worker_free(lane->worker.shading);
    pail_ray_service_free(lane->rays);
}

static PailLane *lane_new(PailPipeline *pipeline)
{
    PailLane *lane = g_new0(PailLane, 1);
    lane_join(lane, pipeline);
    lane->worker.scratch = pail_arena_new();
    lane->hider = (PailHider){
        .frame = pipeline->frame,
        .worker = &lane->worker,
        .cancelled = pipeline->context->cancelled,
        .diagnostics = pipeline->context->diagnostics,
        .tile = pail_sample_tile_new(&pipeline->view, pipeline->patterns),
    };
    pail_hider_init(&lane->hider);
    return lane;
}

static void lane_free(PailLane *lane)
{
    pail_hider_clear(&lane->hider);
    pail_film_clear(&lane->film);
    pail_arena_free(lane->worker.scratch);
    lane_leave(lane);
    g_free(lane);
}

static void plant_tree(PailPipeline *pipeline, size_t budget, bool keep_grids)
{
    PailDicerSettings dicing = {
        .camera = &pipeline->frame->camera,
        .rate_scale = 1,
        .threads = pipeline->lane_count,
        .plugin_folders = pipeline->context->job->plugin_folders,
        .diagnostics = pipeline->context->diagnostics,
        .shapes = pipeline->context->shapes,
        .culler = &pipeline->culler.base,
    };
    PailTreeSettings settings = {pipeline->frame, &pipeline->view, pipeline->tiling,       &dicing,
                                 budget,          keep_grids,      pipeline->studio->frame};
    g_autofree PailWorker **workers = g_new(PailWorker *, pipeline->lane_count);
    for (int i = 0; i < pipeline->lane_count; i++)
        workers[i] = &pipeline->lanes[i]->worker;
    pipeline->tree = pail_tree_new(&settings, workers, pipeline->lane_count);
    for (int i = 0; i < pipeline->lane_count; i++)
        pipeline->lanes[i]->hider.tree = pipeline->tree;
}

PailPipeline *pail_pipeline_new(const PailStudio *studio, const PailFrame *frame,
                                const PailPipelineSettings *settings)
{
    PailPipeline *pipeline = g_new0(PailPipeline, 1);
    pipeline->context = studio->context;
    pipeline->studio = studio;
    pipeline->frame = frame;
    pipeline->view = pail_view_new(&frame->camera, frame->options.x_samples, frame->options.y_samples);
    pipeline->filter = pail_filter_new(&frame->options);
    pipeline->patterns = patterns_new(frame);
    pipeline->culler = pail_sample_culler_new(&pipeline->view, pipeline->patterns);
    pipeline->tiling = tiling_new(pipeline, settings);

    pipeline->lane_count = CLAMP(settings->threads, 1, MAX(pipeline->tiling->count, 1));
    pipeline->lanes = g_new(PailLane *, pipeline->lane_count);
    for (int i = 0; i < pipeline->lane_count; i++)
        pipeline->lanes[i] = lane_new(pipeline);
    plant_tree(pipeline, studio->geometry_budget, settings->keep_grids);
    return pipeline;
}

void pail_pipeline_free(PailPipeline *pipeline)
{
    pail_tree_free(pipeline->tree);
    for (int i = 0; i < pipeline->lane_count; i++)
        lane_free(pipeline->lanes[i]);
    g_free(pipeline->lanes);
    pail_tiling_free(pipeline->tiling);
    pail_patterns_free(pipeline->patterns);
    pail_filter_free(pipeline->filter);
    g_free(pipeline);
}

void pail_pipeline_move(PailPipeline *pipeline, const PailStudio *studio)
{
    pipeline->studio = studio;
    for (int i = 0; i < pipeline->lane_count; i++) {
        lane_leave(pipeline->lanes[i]);
        lane_join(pipeline->lanes[i], pipeline);
    }
}

PailFilmFormat pail_pipeline_film_format(const PailPipeline *pipeline)
{
    const PailOptions *options = &pipeline->frame->options;
    return (PailFilmFormat){options->depth_only ? 0 : 1 + options->output_count, options->has_depth};
}
