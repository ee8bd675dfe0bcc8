/* Cuts a frame into buckets and renders them on the thread pool. A progressive frame is two passes. */
#include "frame.h"

#include <math.h>

#include "base/assert.h"
#include "base/bucket_order.h"
#include "base/pool.h"
#include "base/rect.h"
#include "tracer.h"

/* ---- Buckets */

/* Buckets grow beyond the size asked for if there would be more than MAX_BUCKETS. */
enum { DEFAULT_SIZE = 32, MAX_BUCKETS = 1 << 20 };

typedef struct {
    double rank;
    PailRect rect;
} RankedBucket;

/* A float such as 0.1 lies a little above what was typed, which must not cost a pixel. */
static int crop_edge(int pixels, float share)
{
    return (int)ceil((CLAMP(share, 0.0f, 1.0f) - 1e-7) * pixels);
}

static PailArea area_or_whole(PailArea area)
{
    bool is_unset = area.x0 == 0 && area.y0 == 0 && area.x1 == 0 && area.y1 == 0;
    return is_unset ? (PailArea){0, 0, 1, 1} : area;
}

/* Rounded as RenderMan rounds it. There may be no pixels in it. */
static PailRect crop_rect(const PailJob *job, int width, int height)
{
    PailArea crop = area_or_whole(job->crop);
    return (PailRect){crop_edge(width, crop.x0), crop_edge(height, crop.y0), crop_edge(width, crop.x1),
                      crop_edge(height, crop.y1)};
}

static int compare_ranks(const void *a, const void *b)
{
    double first = ((const RankedBucket *)a)->rank, second = ((const RankedBucket *)b)->rank;
    return (first > second) - (first < second);
}

static int bucket_size(const PailJob *job, int width, int height)
{
    int size = job->bucket_size > 0 ? MIN(job->bucket_size, MAX(width, height)) : DEFAULT_SIZE;
    return MAX(size, (int)ceil(sqrt((double)width * height / MAX_BUCKETS)));
}

/* PailRects that cover the crop exactly, each ranked along the path that the job asks for. */
static GArray *buckets_new(const PailJob *job, const PailFrameInfo *frame)
{
    PailRect crop = frame->crop;
    int size = bucket_size(job, pail_rect_width(crop), pail_rect_height(crop));
    int side = (MAX(pail_rect_width(crop), pail_rect_height(crop)) + size - 1) / size;
    PailArea focus = area_or_whole(job->focus);
    int focus_column = (crop_edge(frame->width, (focus.x0 + focus.x1) / 2) - crop.x0) / size;
    int focus_row = (crop_edge(frame->height, (focus.y0 + focus.y1) / 2) - crop.y0) / size;

    g_autoptr(GArray) ranked = g_array_new(false, false, sizeof(RankedBucket));
    for (int row = 0, y = crop.y0; y < crop.y1; row++, y += size) {
        for (int column = 0, x = crop.x0; x < crop.x1; column++, x += size) {
            RankedBucket bucket = {ranked->len, {x, y, MIN(x + size, crop.x1), MIN(y + size, crop.y1)}};
            if (job->bucket_order == PAIL_ORDER_SPIRAL)
                bucket.rank = pail_spiral_key(column - focus_column, row - focus_row);
            else if (job->bucket_order == PAIL_ORDER_HILBERT)
                bucket.rank = pail_hilbert_key(side, column, row);
            g_array_append_val(ranked, bucket);
        }
    }
    g_array_sort(ranked, compare_ranks);
    GArray *buckets = g_array_sized_new(false, false, sizeof(PailRect), ranked->len);
    for (guint i = 0; i < ranked->len; i++)
        g_array_append_val(buckets, g_array_index(ranked, RankedBucket, i).rect);
    return buckets;
}

/* ---- Passes */

enum { MAX_THREADS = 256, COUNTERS = 4 };

typedef struct {
    Light2dTracer *tracer; /* NULL until the thread takes a bucket */
    double seconds;
    Light2dCounts counts;
} Worker;

typedef struct {
    const Light2dFrame *frame;
    const PailFrameInfo *info;
    const GArray *buckets;
    gint64 start;
    bool rough;
    Light2dView *view;
    Worker *workers; /* by thread */
    atomic_bool out_of_memory;
} Pass;

double light2d_seconds_since(gint64 monotonic_time)
{
    return (double)(g_get_monotonic_time() - monotonic_time) / G_USEC_PER_SEC;
}

static void add_counts(Light2dCounts *total, Light2dCounts part)
{
    total->rays += part.rays;
    total->hits += part.hits;
    total->box_tests += part.box_tests;
    total->primitive_tests += part.primitive_tests;
}

static void name_counters(Light2dCounts counts, PailCounter counters[COUNTERS])
{
    counters[0] = (PailCounter){"rays.count", (double)counts.rays};
    counters[1] = (PailCounter){"rays.hits", (double)counts.hits};
    counters[2] = (PailCounter){"rays.box_tests", (double)counts.box_tests};
    counters[3] = (PailCounter){"rays.primitive_tests", (double)counts.primitive_tests};
}

static bool has_stopped(const Pass *pass)
{
    return *pass->frame->cancelled || pass->out_of_memory;
}

static void render_bucket(void *user, int index, int thread)
{
    Pass *pass = user;
    pail_assert(thread < pass->info->thread_count);
    if (has_stopped(pass))
        return;
    Worker *worker = &pass->workers[thread];
    if (!worker->tracer)
        worker->tracer = light2d_tracer_new(pass->view, pass->frame->cancelled);
    Light2dTracer *tracer = worker->tracer;
    const Light2dLog *log = pass->frame->log;
    PailRect rect = g_array_index(pass->buckets, PailRect, index);
    g_autofree float *pixels = g_try_new(float, 4 * pail_rect_area(rect));
    if (!pixels) {
        pass->out_of_memory = true;
        return;
    }
    log->observer->bucket_begin(log->user, index, rect, thread);
    double start = light2d_seconds_since(pass->start);
    tracer->counts = (Light2dCounts){0};
    light2d_tracer_fill(tracer, rect, pixels);
    double end = light2d_seconds_since(pass->start);
    if (*pass->frame->cancelled)
        return;

    PailCounter counters[COUNTERS];
    name_counters(tracer->counts, counters);
    PailBucketRecord record = {
        .size = sizeof record,
        .index = index,
        .rect = rect,
        .thread = thread,
        .start = start,
        .end = end,
        .stage_seconds[PAIL_STAGE_TRACE] = end - start,
        .counters = counters,
        .counter_count = COUNTERS,
        .rough = pass->rough,
        .sampled = {rect.x0, rect.y0, rect.x1, rect.y1},
    };
    log->observer->bucket_done(log->user, &record, pixels);
    worker->seconds += end - start;
    add_counts(&worker->counts, tracer->counts);
}

static void run_pass(Pass *pass, bool rough)
{
    const PailFrameInfo *info = pass->info;
    g_autoptr(Light2dView) view = light2d_view_new(pass->frame->scene, info->width, info->height, rough);
    pass->view = view;
    pass->rough = rough;
    for (int i = 0; i < info->thread_count; i++)
        pass->workers[i] = (Worker){0};
    pail_pool_run(info->thread_count, info->bucket_count, render_bucket, pass);
    for (int i = 0; i < info->thread_count; i++)
        g_clear_pointer(&pass->workers[i].tracer, light2d_tracer_free);
}

static void render_buckets(const Light2dFrame *frame, const PailFrameInfo *info, const GArray *buckets)
{
    g_autofree Worker *workers = g_new(Worker, info->thread_count);
    Pass pass = {.frame = frame,
                 .info = info,
                 .buckets = buckets,
                 .start = g_get_monotonic_time(),
                 .workers = workers};
    if (frame->job->progressive)
        run_pass(&pass, true);
    run_pass(&pass, false);
    if (pass.out_of_memory)
        light2d_error(frame->log, 0, "there is no memory for buckets of this size");

    Light2dCounts total = {0};
    PailCounter counters[COUNTERS];
    PailFrameSummary summary = {
        .size = sizeof summary,
        .cancelled = has_stopped(&pass),
        .parse_seconds = frame->parse_seconds,
        .render_seconds = light2d_seconds_since(pass.start),
        .counters = counters,
        .counter_count = COUNTERS,
    };
    for (int i = 0; i < info->thread_count; i++) {
        summary.stage_seconds[PAIL_STAGE_TRACE] += workers[i].seconds;
        add_counts(&total, workers[i].counts);
    }
    name_counters(total, counters);
    frame->log->observer->frame_end(frame->log->user, &summary);
}

/* ---- The frame */

static PailFrameInfo describe(const Light2dFrame *frame, const PailDisplay *display)
{
    static const char *const channel_names[] = {"r", "g", "b", "a"};
    const Light2dScene *scene = frame->scene;
    const PailJob *job = frame->job;
    int width = job->width > 0 ? job->width : scene->width;
    int height = job->height > 0 ? job->height : scene->height;
    return (PailFrameInfo){
        .size = sizeof(PailFrameInfo),
        .number = frame->number,
        .width = width,
        .height = height,
        .pixel_aspect = fabs(scene->window_width * height / (scene->window_height * width)),
        .crop = crop_rect(job, width, height),
        .thread_count = MIN(job->threads > 0 ? job->threads : (int)g_get_num_processors(), MAX_THREADS),
        .channel_names = channel_names,
        .channel_count = G_N_ELEMENTS(channel_names),
        .displays = display,
        .display_count = 1,
        .gamma = 1,
        .far_clip = 1,
        .world_to_camera = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
        .world_to_screen =
            {[0] = 2 / scene->window_width, [5] = -2 / scene->window_height, [10] = 1, [15] = 1},
        .x_samples = scene->samples,
        .y_samples = 1,
        .filter_width = 1,
        .filter_height = 1,
    };
}

void light2d_frame_render(const Light2dFrame *frame)
{
    static const int rgba[] = {0, 1, 2, 3};
    const PailParameter view = {"view", PAIL_TYPE_STRING, 1, .strings = (const char *[]){"srgb"}};
    Light2dLog *log = frame->log;
    PailDisplay display = {.name = frame->output,
                           .type = "file",
                           .channels = rgba,
                           .channel_count = G_N_ELEMENTS(rgba),
                           .quantize = {.one = 255, .max = 255, .dither = 0.5f},
                           .parameters = &view,
                           .parameter_count = 1,
                           .file = log->file};
    PailFrameInfo info = describe(frame, &display);
    if (MAX(info.width, info.height) > LIGHT2D_MAX_RESOLUTION) {
        light2d_error(log, 0, "the resolution is past the limit of %d", LIGHT2D_MAX_RESOLUTION);
        return;
    }
    if (pail_rect_is_empty(info.crop)) {
        light2d_error(log, 0, "the crop window holds no pixels");
        return;
    }
    g_autoptr(GArray) buckets = buckets_new(frame->job, &info);
    info.bucket_count = (int)buckets->len;
    if (log->observer->frame_begin(log->user, &info))
        render_buckets(frame, &info, buckets);
}
