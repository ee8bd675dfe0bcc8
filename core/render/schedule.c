#include "render/schedule.h"

#include "base/assert.h"
#include "base/blocks.h"
#include "base/pool.h"
#include "hider/overlap.h"
#include "hider/resolve.h"
#include "render/bake.h"
#include "render/bucket_queue.h"
#include "render/cache_fill.h"
#include "render/checkpoint.h"
#include "render/delivery.h"
#include "render/outputs.h"
#include "render/record.h"

/* The cells that a progressive frame keeps between rounds may take one part in this many of the budget. */
enum { KEPT_SUMS_SHARE = 4 };

/* A round takes every bucket once. Only a progressive frame has more than one, and all but its last are
 * rough. */
typedef struct {
    PailPipeline *pipeline;
    const PailPass *pass;
    PailDelivery *delivery;
    int *sample_counts;       /* of the ray hider's pixels, if a channel shows them; or NULL */
    PailWorkerStats *totals;  /* for each thread */
    PailWorkerStats *earlier; /* for each bucket, the work of the rough rounds; or NULL */
    PailCellSums *sums; /* for each bucket, the samples of those rounds; or NULL if each round starts anew */
    PailOverlapUsage strips;
    double denoise_seconds;

    /* Of the present round. */
    int samples; /* that each pixel of the ray hider has by its end */
    bool rough;
    double progress; /* the share of the frame's work that is done by its end */
    PailOverlapCache *overlap;
    PailTileRecord **records; /* of the buckets whose tiles are done and which are not yet filtered */
    PailBucketQueue *queue;
    PailFrameCheckpoint *checkpoint; /* or NULL */
} Schedule;

/* One thread's part in a frame. */
typedef struct {
    Schedule *schedule;
    PailRenderThread *thread;
    int number;
    GArray *ready, *strips;
} BucketWorker;

/* ---- Counts of samples. A bucket's pixels lie in several tiles. */

static int *sample_count_at(const Schedule *schedule, int x, int y)
{
    PailRect crop = schedule->pipeline->tiling->settings.crop;
    return &schedule->sample_counts[(size_t)(y - crop.y0) * pail_rect_width(crop) + (x - crop.x0)];
}

static void keep_sample_counts(const Schedule *schedule, int bucket, const PailCellSums *sums)
{
    PailRect rect = pail_tiling_tile_pixels(schedule->pipeline->tiling, bucket);
    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++)
            *sample_count_at(schedule, x, y) = pail_cell_sums_samples_at(sums, x, y);
}

static void write_sample_counts(const Schedule *schedule, PailRect rect, float *pixels)
{
    const PailOptions *options = &schedule->pipeline->frame->options;
    for (int y = rect.y0; y < rect.y1; y++)
        for (int x = rect.x0; x < rect.x1; x++, pixels += options->channel_count)
            pixels[options->sample_count_channel] =
                (float)(schedule->sample_counts ? *sample_count_at(schedule, x, y)
                                                : options->x_samples * options->y_samples);
}

/* ---- Buckets */

/* With those of the denoiser's box filter. */
static int filtered_pixel_floats(const Schedule *schedule)
{
    return schedule->pipeline->frame->options.channel_count *
           (pail_delivery_box_filter(schedule->delivery) ? 2 : 1);
}

static void filter_bucket(const BucketWorker *worker, int bucket, float *pixels)
{
    const PailPipeline *pipeline = worker->schedule->pipeline;
    const PailPass *pass = worker->schedule->pass;
    const PailOptions *options = &pipeline->frame->options;
    PailRenderThread *thread = worker->thread;
    PailRect rect = pail_tiling_bucket(pipeline->tiling, bucket);
    pail_filter_apply(pipeline->filter, &thread->film, rect, thread->worker.scratch, pixels);
    if (pass->keep)
        pail_replay_keep_depths(pass->keep, bucket, pixels);
    if (pass->play)
        pail_replay_restore_depths(pass->play, bucket, pixels);
    if (options->sample_count_channel)
        write_sample_counts(worker->schedule, rect, pixels);
    const PailFilter *box = pail_delivery_box_filter(worker->schedule->delivery);
    if (box && !worker->schedule->rough)
        pail_filter_apply(box, &thread->film, rect, thread->worker.scratch,
                          pixels + pail_rect_area(rect) * options->channel_count);
}

static float *finish_pixels(const BucketWorker *worker, int bucket)
{
    const Schedule *schedule = worker->schedule;
    size_t area = pail_rect_area(pail_tiling_bucket(schedule->pipeline->tiling, bucket));
    float *pixels =
        pail_arena_array(worker->thread->worker.scratch, float, (area * filtered_pixel_floats(schedule)));
    if (!schedule->checkpoint ||
        !pail_frame_checkpoint_restore_bucket(schedule->checkpoint, bucket, pixels)) {
        filter_bucket(worker, bucket, pixels);
        if (schedule->checkpoint)
            pail_frame_checkpoint_keep_bucket(schedule->checkpoint, bucket, pixels);
    }
    pail_delivery_develop(schedule->delivery, worker->thread, bucket, schedule->rough, pixels);
    return pixels;
}

static void deliver(BucketWorker *worker, int bucket)
{
    Schedule *schedule = worker->schedule;
    PailMeter *meter = &worker->thread->worker.meter;
    g_autofree PailTileRecord *record = g_steal_pointer(&schedule->records[bucket]);
    g_array_set_size(worker->strips, 0);
    pail_overlap_cache_gather(schedule->overlap, bucket, &worker->thread->film, worker->strips);
    const float *pixels = finish_pixels(worker, bucket);
    meter->stats.filter_seconds += pail_meter_lap(meter, PAIL_STAGE_FILTER, NULL);

    record->bucket.strips_taken = (const PailStrip *)(void *)worker->strips->data;
    record->bucket.strips_taken_count = (int)worker->strips->len;
    for (int i = 0; i < record->bucket.strips_taken_count; i++)
        record->tally.counts[PAIL_COUNT_STRIP_BYTES] += record->bucket.strips_taken[i].bytes;
    pail_tally_transfer(&record->tally, &meter->stats);
    if (schedule->earlier)
        pail_tally_transfer(&record->tally, &schedule->earlier[bucket]);
    PailWorkerStats work = record->tally;
    pail_tally_transfer(schedule->rough && schedule->earlier ? &schedule->earlier[bucket]
                                                             : &schedule->totals[worker->number],
                        &work);
    if (schedule->pass->play)
        pail_tile_record_inherit(record, pail_replay_record(schedule->pass->play, bucket));
    PailCounter counters[PAIL_TALLY_COUNTERS];
    pail_tally_describe(&record->tally, record->bucket.stage_seconds, counters);
    record->bucket.counters = counters;
    record->bucket.counter_count = PAIL_TALLY_COUNTERS;
    record->bucket.rough = schedule->rough;
    pail_delivery_send(schedule->delivery, bucket, record->bucket, schedule->rough ? schedule->progress : 1,
                       pixels);
    if (schedule->pass->keep)
        pail_replay_keep_record(schedule->pass->keep, bucket, g_steal_pointer(&record));
    pail_meter_restart(meter);
}

/* These two leave the tile's samples in the thread's film. False if the render was cancelled meanwhile. */
static bool trace_tile(BucketWorker *worker, int bucket)
{
    const Schedule *schedule = worker->schedule;
    const PailPipeline *pipeline = schedule->pipeline;
    const PailOptions *options = &pipeline->frame->options;
    PailRenderThread *thread = worker->thread;
    PailFilmFormat format = pail_pipeline_film_format(pipeline);
    PailRect footprint = pail_tiling_footprint(pipeline->tiling, bucket);
    PailRect tile = pail_tiling_tile(pipeline->tiling, bucket);
    PailCellSums *sums = schedule->sums ? &schedule->sums[bucket] : &thread->sums;
    if (!schedule->sums || sums->samples == 0)
        pail_cell_sums_reset(sums, options, format,
                             pail_rect_blocks(tile, options->x_samples, options->y_samples),
                             &thread->ray_hider.adaptive);
    thread->ray_hider.pixel_sums = schedule->pass->pixel_sums;
    thread->ray_hider.own_pixels = pail_rect_blocks(tile, options->x_samples, options->y_samples);
    thread->ray_hider.omits_bounce = schedule->pass->omits_bounce;
    uint64_t *counts = thread->worker.meter.stats.counts, before = counts[PAIL_COUNT_SAMPLES_TAKEN];
    if (!pail_ray_hider_sample(&thread->ray_hider, sums, schedule->samples))
        return false;
    counts[PAIL_COUNT_SAMPLES_IF_WIDENED] +=
        (counts[PAIL_COUNT_SAMPLES_TAKEN] - before) * pail_rect_area(footprint) / pail_rect_area(tile);
    pail_film_place(&thread->film, format, footprint);
    pail_cell_sums_resolve(sums, options, tile, &thread->film);
    if (schedule->sample_counts)
        keep_sample_counts(schedule, bucket, sums);
    if (schedule->sums && !schedule->rough)
        pail_cell_sums_clear(sums);
    return true;
}

static bool hide_tile(BucketWorker *worker, int bucket)
{
    const PailPipeline *pipeline = worker->schedule->pipeline;
    const PailPass *pass = worker->schedule->pass;
    PailRenderThread *thread = worker->thread;
    PailVisibility visibility =
        pass->play ? *pail_replay_tile(pass->play, bucket)
                   : pail_hider_see(&thread->hider, pail_tiling_tile(pipeline->tiling, bucket));
    pail_hider_shade(&thread->hider, &visibility);
    thread->worker.meter.stats.counts[PAIL_COUNT_SAMPLES_IF_WIDENED] +=
        pail_rect_area(pail_tiling_footprint(pipeline->tiling, bucket));
    bool whole = !atomic_load(pipeline->context->cancelled);
    if (whole) {
        PailFilmFormat format = pail_pipeline_film_format(pipeline);
        format.has_depth = format.has_depth && !pass->play;
        pail_film_place(&thread->film, format, pail_tiling_footprint(pipeline->tiling, bucket));
        pail_pipeline_resolve(pipeline, thread, &visibility);
        if (pipeline->profile)
            pail_profile_tag_tile(pipeline->profile, thread->worker.meter.profiler, &visibility);
        if (pass->keep)
            pail_replay_keep_tile(pass->keep, thread, bucket, &visibility);
        pail_meter_lap(&thread->worker.meter, PAIL_STAGE_FILTER, NULL);
    }
    if (!pass->play)
        pail_hider_finish_tile(&thread->hider, bucket);
    return whole;
}

static bool sample_tile(BucketWorker *worker, int bucket)
{
    const Schedule *schedule = worker->schedule;
    const PailPipeline *pipeline = schedule->pipeline;
    PailFilm *film = &worker->thread->film;
    if (!(pipeline->ray_camera ? trace_tile : hide_tile)(worker, bucket))
        return false;
    pail_outputs_to_world(pipeline->frame, film, pail_tiling_tile(pipeline->tiling, bucket));
    if (schedule->checkpoint)
        pail_frame_checkpoint_keep_tile(schedule->checkpoint, bucket, film);
    return true;
}

static bool restore_tile(BucketWorker *worker, int bucket)
{
    PailFrameCheckpoint *checkpoint = worker->schedule->checkpoint;
    if (!checkpoint || !pail_frame_checkpoint_restore_tile(checkpoint, bucket, &worker->thread->film))
        return false;
    if (!worker->schedule->pipeline->ray_camera)
        pail_hider_finish_tile(&worker->thread->hider, bucket);
    return true;
}

static void render_bucket(BucketWorker *worker, int bucket)
{
    Schedule *schedule = worker->schedule;
    const PailPipeline *pipeline = schedule->pipeline;
    const PailRenderContext *context = pipeline->context;
    PailRenderThread *thread = worker->thread;
    pail_delivery_begin(schedule->delivery, bucket, worker->number);
    pail_meter_restart(&thread->worker.meter);
    double start = thread->worker.meter.lap_start;
    bool restored = restore_tile(worker, bucket);
    if (!restored && !sample_tile(worker, bucket))
        return;
    if (pipeline->profile)
        pail_profile_end_tile(pipeline->profile, thread->worker.meter.profiler, bucket);
    pail_meter_lap(&thread->worker.meter, PAIL_STAGE_FILTER, NULL);

    bool has_occlusion =
        context->job->record_overlays && !schedule->pass->play && !pipeline->ray_camera && !restored;
    PailTileRecord *record =
        pail_tile_record_new(pipeline->tiling, bucket, has_occlusion ? &thread->hider : NULL);
    record->bucket.thread = worker->number;
    record->bucket.start = start - schedule->pass->start;
    record->bucket.end = thread->worker.meter.lap_start - schedule->pass->start;
    pail_tally_transfer(&record->tally, &thread->worker.meter.stats);
    schedule->records[bucket] = record;

    g_array_set_size(worker->ready, 0);
    pail_overlap_cache_put(schedule->overlap, bucket, &thread->film, worker->ready);
    for (guint i = 0; i < worker->ready->len; i++)
        deliver(worker, g_array_index(worker->ready, int, i));
}

static void work(void *user, G_GNUC_UNUSED int index, int number)
{
    Schedule *schedule = user;
    const PailPipeline *pipeline = schedule->pipeline;
    pail_assert(number < pipeline->thread_count);
    g_autoptr(GArray) ready = g_array_new(false, false, sizeof(int));
    g_autoptr(GArray) strips = g_array_new(false, false, sizeof(PailStrip));
    BucketWorker worker = {schedule, pipeline->threads[number], number, ready, strips};
    PailArena *scratch = worker.thread->worker.scratch;
    for (int rank; !atomic_load(pipeline->context->cancelled) &&
                   (rank = pail_bucket_queue_pop(schedule->queue, number)) >= 0;) {
        PailArenaMark mark = pail_arena_mark(scratch);
        render_bucket(&worker, pipeline->tiling->order[rank]);
        pail_arena_rewind(scratch, mark);
    }
    pail_blocks_release();
}

static void summarise(Schedule *schedule)
{
    const PailRenderContext *context = schedule->pipeline->context;
    for (int thread = 1; thread < schedule->pipeline->thread_count; thread++)
        pail_tally_transfer(&schedule->totals[0], &schedule->totals[thread]);
    PailOverlapUsage strips = schedule->strips;
    PailTree *tree = schedule->pipeline->tree;
    PailReplay *replay = schedule->pass->play ? schedule->pass->play : schedule->pass->keep;
    PailCounter counters[] = {
        [PAIL_TALLY_COUNTERS] = {"strips_left", strips.strips},
        {"peak_strip_bytes", (double)strips.peak_bytes},
        {"peak_geometry_bytes", tree ? (double)pail_tree_peak_bytes(tree) : 0},
        {"relight_cache_bytes", replay ? (double)pail_replay_bytes(replay) : 0},
        {"rays.cache_bytes", (double)pail_ray_cache_bytes(context->ray_cache)},
        {"denoise_seconds", schedule->denoise_seconds},
        {"shaders.compiled", atomic_exchange(context->shaders_compiled, 0)},
        {"shaders.specialised", pail_shader_cache_take_count(context->shaders)},
    };
    PailFrameSummary summary = {
        .size = sizeof summary,
        .cancelled = atomic_load(context->cancelled),
        .parse_seconds = schedule->pass->parse_seconds,
        .render_seconds = pail_clock_seconds() - schedule->pass->start,
        .counters = counters,
        .counter_count = G_N_ELEMENTS(counters),
    };
    pail_tally_describe(&schedule->totals[0], summary.stage_seconds, counters);
    g_autoptr(PailArena) arena = pail_arena_new();
    if (schedule->pipeline->profile)
        summary.costs =
            pail_pipeline_costs(schedule->pipeline, summary.cancelled ? NULL : &schedule->totals[0], arena);
    context->observer->frame_end(context->user, &summary);
}

/* ---- Rounds */

static void run_round(Schedule *schedule, int samples, bool rough)
{
    const PailPipeline *pipeline = schedule->pipeline;
    const PailRenderContext *context = pipeline->context;
    const PailTiling *tiling = pipeline->tiling;
    /* A strip names its bucket, so the observer must know them all. */
    bool tells_strips = context->job->record_overlays && !schedule->pass->collect &&
                        pail_delivery_bucket_count(schedule->delivery) == tiling->count;
    PailStripListener listener = tells_strips ? context->observer->strip_changed : NULL;
    if (pipeline->ray_camera && pipeline->frame->options.sample_count_channel)
        schedule->sample_counts = g_new(int, pail_rect_area(tiling->settings.crop));
    schedule->samples = samples;
    schedule->rough = rough;
    schedule->overlap = pail_overlap_cache_new(tiling, listener, context->user);
    schedule->records = g_new0(PailTileRecord *, tiling->count);
    schedule->queue = pail_bucket_queue_new(tiling->columns, tiling->rows, pipeline->thread_count);
    if (context->job->checkpoint && !schedule->pass->collect && !pipeline->frame->options.depth_only)
        schedule->checkpoint =
            pail_frame_checkpoint_new(pipeline, filtered_pixel_floats(schedule), schedule->sample_counts);
    pail_pool_run(pipeline->thread_count, pipeline->thread_count, work, schedule);
    g_clear_pointer(&schedule->checkpoint, pail_frame_checkpoint_finish);
    schedule->strips = pail_overlap_cache_usage(schedule->overlap);
    for (int bucket = 0; bucket < tiling->count; bucket++)
        g_free(schedule->records[bucket]);
    g_clear_pointer(&schedule->records, g_free);
    g_clear_pointer(&schedule->sample_counts, g_free);
    g_clear_pointer(&schedule->queue, pail_bucket_queue_free);
    g_clear_pointer(&schedule->overlap, pail_overlap_cache_free);
}

static void between_rounds(const PailPass *pass, const PailRenderContext *context, int samples)
{
    if (pass->between_rounds && !atomic_load(context->cancelled))
        pass->between_rounds(pass->user, samples);
}

/* Rounds that double the samples, and then add 64 each, up to `most`, of a frame that has `total`. */
static void run_rough_rounds(Schedule *schedule, int most, int total)
{
    const PailRenderContext *context = schedule->pipeline->context;
    for (int samples = 1; samples <= most && !atomic_load(context->cancelled); samples += MIN(samples, 64)) {
        schedule->progress = (double)samples / total;
        run_round(schedule, samples, true);
        between_rounds(schedule->pass, context, samples);
    }
}

/* Rounds whose samples do not count toward the picture stop at a sixteenth of its own. */
static int most_discarded_samples(const PailFrame *frame)
{
    return MIN(frame->options.integrator.samples / 16, 16);
}

static void refine(Schedule *schedule)
{
    const PailPipeline *pipeline = schedule->pipeline;
    int samples = pipeline->frame->options.integrator.samples, count = pipeline->tiling->count;
    size_t bytes = pail_cell_sums_bytes(pail_pipeline_film_format(pipeline), pipeline->tiling->cells);
    if (pail_adaptive_is_on(&pipeline->frame->options))
        bytes += pail_rect_area(pipeline->tiling->settings.crop) * sizeof(PailPixelNoise);
    bool fits = bytes <= pail_context_budget(pipeline->context) / KEPT_SUMS_SHARE;
    schedule->earlier = g_new0(PailWorkerStats, count);
    schedule->sums = fits ? g_new0(PailCellSums, count) : NULL;
    run_rough_rounds(schedule, fits ? samples - 1 : most_discarded_samples(pipeline->frame), samples);
    run_round(schedule, samples, false);
    for (int bucket = 0; fits && bucket < count; bucket++)
        pail_cell_sums_clear(&schedule->sums[bucket]);
    g_clear_pointer(&schedule->sums, g_free);
    g_clear_pointer(&schedule->earlier, g_free);
}

/* REYES takes all the paths of a grid at once, so its rough rounds are the ray hider's, over the same
 * buckets. */
static void run_ray_rounds(const PailPipeline *pipeline, const PailPass *pass)
{
    int most = most_discarded_samples(pipeline->frame);
    if (most == 0)
        return;
    PailFrame frame = *pipeline->frame;
    pail_options_use_camera_rays(&frame.options, 1);
    PailPipelineSettings settings = {.crop = pipeline->tiling->settings.crop,
                                     .bucket_size = pipeline->tiling->settings.bucket_size,
                                     .threads = pipeline->thread_count};
    g_autoptr(PailPipeline) rays = pail_pipeline_new(pipeline->scene, &frame, &settings);
    g_autofree PailWorkerStats *totals = g_new0(PailWorkerStats, rays->thread_count);
    PailPass rough_pass = *pass;
    rough_pass.keep = rough_pass.play = NULL;
    g_autoptr(PailDelivery) delivery = pail_delivery_new(rays, &rough_pass);
    Schedule schedule = {.pipeline = rays, .pass = &rough_pass, .delivery = delivery, .totals = totals};
    run_rough_rounds(&schedule, most, pipeline->frame->options.integrator.samples);
}

bool pail_schedule_frame(PailPipeline *pipeline, const PailPass *pass)
{
    const PailRenderContext *context = pipeline->context;
    const PailOptions *options = &pipeline->frame->options;
    g_autoptr(PailDelivery) delivery = pail_delivery_new(pipeline, pass);
    if (!pass->collect) {
        g_autoptr(PailArena) arena = pail_arena_new();
        PailFrameInfo info = pail_frame_describe(pipeline->frame);
        info.displays = pail_outputs_describe_displays(pipeline->frame, arena);
        info.bucket_count = pail_delivery_bucket_count(delivery);
        info.thread_count = pipeline->thread_count;
        if (!context->observer->frame_begin(context->user, &info))
            return false;
    }

    g_autofree PailWorkerStats *totals = g_new0(PailWorkerStats, pipeline->thread_count);
    Schedule schedule = {.pipeline = pipeline, .pass = pass, .delivery = delivery, .totals = totals};
    bool progressive = context->job->progressive && !pass->collect && pail_options_have_rounds(options);
    between_rounds(pass, context, 0);
    /* That work belongs to no bucket. */
    if (!pass->is_draft)
        totals[0] = pail_cache_fill(pipeline->scene, pipeline->profile);
    if (progressive && !pipeline->ray_camera)
        run_ray_rounds(pipeline, pass);
    if (progressive && pipeline->ray_camera)
        refine(&schedule);
    else
        run_round(&schedule, options->integrator.samples, false);
    schedule.denoise_seconds = pail_delivery_finish(delivery);
    if (pass->preview && !atomic_load(context->cancelled))
        pail_preview_mark_final(pass->preview, pipeline->ray_camera ? options->integrator.samples : 0);
    if (pass->baked)
        *pass->baked = pail_bake_point_clouds(pipeline->scene, &totals[0]);
    if (!pass->collect)
        summarise(&schedule);
    return !atomic_load(context->cancelled);
}
