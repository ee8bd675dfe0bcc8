#include "render/schedule.h"

#include "base/assert.h"
#include "base/pool.h"
#include "hider/overlap.h"
#include "hider/resolve.h"
#include "render/bucket_queue.h"
#include "render/record.h"

typedef struct {
    PailPipeline *pipeline;
    const PailPass *pass;
    PailOverlapCache *overlap;
    PailTileRecord **records; /* of the buckets whose tiles are done and which are not yet filtered */
    PailTally *totals;        /* for each thread */
    PailBucketQueue *queue;
} Schedule;

/* One thread's part in a frame. */
typedef struct {
    Schedule *schedule;
    PailRenderThread *thread;
    int number;
    GArray *ready, *strips;
} BucketWorker;

/* Values below zero keep their sign, so that a linear file can have them back. An imager would add to them in
 * their magnified form, so it gets zeros. */
static float apply_gamma(const PailOptions *options, float value)
{
    float exponent = 1 / options->gamma;
    return value < 0 && !options->imager ? -powf(-value, exponent) : powf(pail_max(0, value), exponent);
}

static void expose(const PailOptions *options, size_t count, float *pixels)
{
    if (options->gain == 1 && options->gamma == 1)
        return;
    for (size_t pixel = 0; pixel < count; pixel++, pixels += options->channel_count)
        for (int channel = 0; channel < 3; channel++)
            pixels[channel] = options->gamma == 1 ? pixels[channel] * options->gain
                                                  : apply_gamma(options, pixels[channel] * options->gain);
}

static float *filter_bucket(const BucketWorker *worker, int bucket)
{
    const PailPipeline *pipeline = worker->schedule->pipeline;
    const PailPass *pass = worker->schedule->pass;
    const PailOptions *options = &pipeline->frame->options;
    PailRenderThread *thread = worker->thread;
    PailRect rect = pail_tiling_bucket(pipeline->tiling, bucket);
    float *pixels =
        pail_arena_array(thread->worker.scratch, float, pail_rect_area(rect) * options->channel_count);
    pail_filter_apply(pipeline->filter, &thread->film, rect, thread->worker.scratch, pixels);
    if (pass->keep)
        pail_replay_keep_depths(pass->keep, bucket, pixels);
    if (pass->play)
        pail_replay_restore_depths(pass->play, bucket, pixels);
    expose(options, pail_rect_area(rect), pixels);
    if (options->imager && !options->depth_only)
        pail_shade_imager(thread->worker.shading, rect, options->channel_count, pixels);
    return pixels;
}

static void deliver(BucketWorker *worker, int bucket)
{
    Schedule *schedule = worker->schedule;
    const PailRenderContext *context = schedule->pipeline->context;
    PailMeter *meter = &worker->thread->worker.meter;
    g_autofree PailTileRecord *record = g_steal_pointer(&schedule->records[bucket]);
    g_array_set_size(worker->strips, 0);
    pail_overlap_cache_gather(schedule->overlap, bucket, &worker->thread->film, worker->strips);
    const float *pixels = filter_bucket(worker, bucket);
    pail_meter_lap(meter, PAIL_STAGE_FILTER, NULL);

    record->bucket.strips_taken = (const PailStrip *)(void *)worker->strips->data;
    record->bucket.strips_taken_count = (int)worker->strips->len;
    for (int i = 0; i < record->bucket.strips_taken_count; i++)
        record->tally.counts[PAIL_COUNT_STRIP_BYTES] += record->bucket.strips_taken[i].bytes;
    PailCounter counters[PAIL_TALLY_COUNTERS];
    pail_tally_transfer(&record->tally, &meter->tally);
    PailTally work = record->tally;
    pail_tally_transfer(&schedule->totals[worker->number], &work);
    if (schedule->pass->play)
        pail_tile_record_inherit(record, pail_replay_record(schedule->pass->play, bucket));
    pail_tally_describe(&record->tally, record->bucket.stage_seconds, counters);
    record->bucket.counters = counters;
    record->bucket.counter_count = PAIL_TALLY_COUNTERS;
    if (schedule->pass->collect)
        schedule->pass->collect(schedule->pass->user, &record->bucket, pixels);
    else if (!atomic_load(context->cancelled))
        context->observer->bucket_done(context->user, &record->bucket, pixels);
    if (schedule->pass->keep)
        pail_replay_keep_record(schedule->pass->keep, bucket, g_steal_pointer(&record));
    pail_meter_restart(meter);
}

/* Leaves the tile's samples in the thread's film. False if the render was cancelled meanwhile. */
static bool render_tile(BucketWorker *worker, int bucket)
{
    const PailPipeline *pipeline = worker->schedule->pipeline;
    const PailPass *pass = worker->schedule->pass;
    PailRenderThread *thread = worker->thread;
    PailVisibility visibility =
        pass->play ? *pail_replay_tile(pass->play, bucket)
                   : pail_hider_see(&thread->hider, pail_tiling_tile(pipeline->tiling, bucket));
    pail_hider_shade(&thread->hider, &visibility);
    bool whole = !atomic_load(pipeline->context->cancelled);
    if (whole) {
        PailFilmFormat format = pail_pipeline_film_format(pipeline);
        format.has_depth = format.has_depth && !pass->play;
        pail_film_place(&thread->film, format, pail_tiling_footprint(pipeline->tiling, bucket));
        pail_resolve(&visibility, pipeline->frame, pipeline->patterns, thread->worker.scratch, &thread->film);
        if (pass->keep)
            pail_replay_keep_tile(pass->keep, thread, bucket, &visibility);
        pail_meter_lap(&thread->worker.meter, PAIL_STAGE_FILTER, NULL);
    }
    if (!pass->play)
        pail_hider_finish_tile(&thread->hider, bucket);
    return whole;
}

static void render_bucket(BucketWorker *worker, int bucket)
{
    Schedule *schedule = worker->schedule;
    const PailPipeline *pipeline = schedule->pipeline;
    const PailRenderContext *context = pipeline->context;
    PailRenderThread *thread = worker->thread;
    if (!schedule->pass->collect)
        context->observer->bucket_begin(context->user, pipeline->tiling->rank[bucket],
                                        pail_tiling_bucket(pipeline->tiling, bucket), worker->number);
    pail_meter_restart(&thread->worker.meter);
    double start = thread->worker.meter.lap_start;
    if (!render_tile(worker, bucket))
        return;

    PailTileRecord *record = pail_tile_record_new(pipeline->tiling, bucket, &thread->hider,
                                                  context->job->record_overlays && !schedule->pass->play);
    record->bucket.thread = worker->number;
    record->bucket.start = start - schedule->pass->start;
    record->bucket.end = thread->worker.meter.lap_start - schedule->pass->start;
    pail_tally_transfer(&record->tally, &thread->worker.meter.tally);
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
}

static void summarise(Schedule *schedule)
{
    const PailRenderContext *context = schedule->pipeline->context;
    for (int thread = 1; thread < schedule->pipeline->thread_count; thread++)
        pail_tally_transfer(&schedule->totals[0], &schedule->totals[thread]);
    PailOverlapUsage strips = pail_overlap_cache_usage(schedule->overlap);
    PailReplay *replay = schedule->pass->play ? schedule->pass->play : schedule->pass->keep;
    PailCounter counters[] = {
        [PAIL_TALLY_COUNTERS] = {"strips_left", strips.strips},
        {"peak_strip_bytes", (double)strips.peak_bytes},
        {"peak_geometry_bytes", (double)pail_tree_peak_bytes(schedule->pipeline->tree)},
        {"relight_cache_bytes", replay ? (double)pail_replay_bytes(replay) : 0},
        {"rays.cache_bytes", (double)pail_ray_cache_bytes(context->ray_cache)},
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
    context->observer->frame_end(context->user, &summary);
}

bool pail_schedule_frame(PailPipeline *pipeline, const PailPass *pass)
{
    const PailRenderContext *context = pipeline->context;
    PailFrameInfo info = pail_frame_describe(pipeline->frame);
    info.bucket_count = pipeline->tiling->count;
    info.thread_count = pipeline->thread_count;
    if (!pass->collect && !context->observer->frame_begin(context->user, &info))
        return false;

    PailStripListener listener =
        context->job->record_overlays && !pass->collect ? context->observer->strip_changed : NULL;
    g_autoptr(PailOverlapCache) overlap = pail_overlap_cache_new(pipeline->tiling, listener, context->user);
    g_autofree PailTileRecord **records = g_new0(PailTileRecord *, pipeline->tiling->count);
    g_autofree PailTally *totals = g_new0(PailTally, pipeline->thread_count);
    g_autoptr(PailBucketQueue) queue =
        pail_bucket_queue_new(pipeline->tiling->columns, pipeline->tiling->rows, pipeline->thread_count);
    Schedule schedule = {.pipeline = pipeline,
                         .pass = pass,
                         .overlap = overlap,
                         .records = records,
                         .totals = totals,
                         .queue = queue};
    pail_pool_run(pipeline->thread_count, pipeline->thread_count, work, &schedule);
    for (int bucket = 0; bucket < pipeline->tiling->count; bucket++)
        g_free(records[bucket]);
    if (!pass->collect)
        summarise(&schedule);
    return !atomic_load(context->cancelled);
}
