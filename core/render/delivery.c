#include "render/delivery.h"

#include "base/assert.h"
#include "base/pool.h"
#include "render/denoise.h"
#include "render/exposure.h"
#include "render/outputs.h"
#include "render/record.h"

/* The share of a denoised frame's progress that stands for its sampling. */
#define SAMPLING_SHARE 0.95

struct PailDelivery {
    const PailPipeline *pipeline;
    const PailPass *pass;
    const PailOptions *options;
    int *indices; /* of each bucket among those that touch the crop, in the order of work; or -1 */
    int count;

    /* Of a frame that is denoised. */
    float *held; /* the filter's pixels for the pipeline's crop; or NULL */
    PailDenoising *denoising;
    PailBucketRecord *records;
    PailArena *arena; /* behind those */
    GMutex lock;      /* of the arena */
};

PailRect pail_delivery_region(const PailFrame *frame, const PailPass *pass)
{
    PailRect region =
        frame->options.denoise && !pass->is_draft ? pail_denoising_region(frame) : frame->options.crop;
    /* Otherwise neighbouring tiles would share blocks, and each would sample them. */
    if (pail_adaptive_is_on(&frame->options)) {
        region.x0 -= region.x0 % PAIL_ADAPTIVE_BLOCK;
        region.y0 -= region.y0 % PAIL_ADAPTIVE_BLOCK;
    }
    return region;
}

static PailRect shown_part(const PailDelivery *delivery, int bucket)
{
    return pail_rect_intersect(pail_tiling_bucket(delivery->pipeline->tiling, bucket),
                               delivery->options->crop);
}

PailDelivery *pail_delivery_new(const PailPipeline *pipeline, const PailPass *pass)
{
    const PailTiling *tiling = pipeline->tiling;
    PailDelivery *delivery = g_new(PailDelivery, 1);
    *delivery =
        (PailDelivery){pipeline, pass, &pipeline->frame->options, .indices = g_new(int, tiling->count)};
    for (int rank = 0; rank < tiling->count; rank++) {
        int bucket = tiling->order[rank];
        delivery->indices[bucket] = pail_rect_is_empty(shown_part(delivery, bucket)) ? -1 : delivery->count++;
    }
    g_mutex_init(&delivery->lock);
    if (delivery->options->denoise) {
        delivery->held =
            g_new(float, pail_rect_area(tiling->settings.crop) * delivery->options->channel_count);
        delivery->records = g_new0(PailBucketRecord, tiling->count);
        delivery->denoising = pail_denoising_new(pipeline, pass->is_draft);
        delivery->arena = pail_arena_new();
    }
    return delivery;
}

void pail_delivery_free(PailDelivery *delivery)
{
    g_clear_pointer(&delivery->arena, pail_arena_free);
    g_clear_pointer(&delivery->denoising, pail_denoising_free);
    g_mutex_clear(&delivery->lock);
    g_free(delivery->records);
    g_free(delivery->held);
    g_free(delivery->indices);
    g_free(delivery);
}

int pail_delivery_bucket_count(const PailDelivery *delivery)
{
    return delivery->count;
}

const PailFilter *pail_delivery_box_filter(const PailDelivery *delivery)
{
    return delivery->denoising ? pail_denoising_box_filter(delivery->denoising) : NULL;
}

void pail_delivery_begin(const PailDelivery *delivery, int bucket, int thread)
{
    const PailRenderContext *context = delivery->pipeline->context;
    if (!delivery->pass->collect && delivery->indices[bucket] >= 0)
        context->observer->bucket_begin(context->user, delivery->indices[bucket],
                                        shown_part(delivery, bucket), thread);
}

/* ---- Pixels */

/* Rows of the frame's channels, with no gap. */
typedef struct {
    float *values;
    PailRect rect;
} Pixels;

static float *pixel_at(Pixels pixels, int channel_count, int x, int y)
{
    return pixels.values +
           ((size_t)(y - pixels.rect.y0) * pail_rect_width(pixels.rect) + (x - pixels.rect.x0)) *
               channel_count;
}

/* Those that both cover. A part may be copied to the start of its whole. */
static void copy_pixels(Pixels to, Pixels from, int channel_count)
{
    PailRect rect = pail_rect_intersect(to.rect, from.rect);
    for (int y = rect.y0; y < rect.y1; y++)
        memmove(pixel_at(to, channel_count, rect.x0, y), pixel_at(from, channel_count, rect.x0, y),
                sizeof(float) * channel_count * pail_rect_width(rect));
}

static Pixels held_pixels(const PailDelivery *delivery)
{
    return (Pixels){delivery->held, delivery->pipeline->tiling->settings.crop};
}

static void expose(const PailDelivery *delivery, PailRenderThread *thread, Pixels pixels)
{
    const PailPipeline *pipeline = delivery->pipeline;
    pail_exposure_apply(&(PailExposure){pipeline->scene, pipeline->frame, thread->worker.shading, NULL},
                        pixels.rect, pixels.values);
}

/* As linear light, like every output. */
static void copy_to_noisy(const PailOptions *options, Pixels to, Pixels from)
{
    for (int y = from.rect.y0; y < from.rect.y1; y++) {
        for (int x = from.rect.x0; x < from.rect.x1; x++) {
            const float *colour = pixel_at(from, options->channel_count, x, y);
            float *noisy = pixel_at(to, options->channel_count, x, y) + options->noisy_channel;
            for (int i = 0; i < 3; i++)
                noisy[i] = options->gamma == 1 ? colour[i]
                                               : copysignf(powf(fabsf(colour[i]), options->gamma), colour[i]);
        }
    }
}

void pail_delivery_develop(PailDelivery *delivery, PailRenderThread *thread, int bucket, bool rough,
                           float *pixels)
{
    const PailOptions *options = delivery->options;
    const Pixels filtered = {pixels, pail_tiling_bucket(delivery->pipeline->tiling, bucket)};
    const Pixels shown = {pixels, shown_part(delivery, bucket)};
    const bool holds = delivery->held && !rough;
    pail_outputs_finish(options, pail_rect_area(filtered.rect), pixels);
    if (holds) {
        copy_pixels(held_pixels(delivery), filtered, options->channel_count);
        pail_denoising_add_bucket(delivery->denoising, filtered.rect,
                                  pixels + pail_rect_area(filtered.rect) * options->channel_count);
    }
    if (pail_rect_is_empty(shown.rect))
        return;
    if (pail_rect_area(shown.rect) < pail_rect_area(filtered.rect))
        copy_pixels(shown, filtered, options->channel_count);
    PailPreview *preview = delivery->pass->preview;
    if (preview && !rough && !holds)
        pail_preview_keep_colours(preview, shown.rect, pixels);
    expose(delivery, thread, shown);
    if (options->noisy_channel)
        copy_to_noisy(options, shown, shown);
    if (holds)
        copy_to_noisy(options, held_pixels(delivery), shown);
    if (preview)
        pail_preview_keep_outputs(preview, shown.rect, pixels);
    if (preview && (rough || holds)) {
        pail_preview_paint_colours(preview, shown.rect, pixels);
        expose(delivery, thread, shown);
    }
}

/* ---- Records */

static void tell(const PailDelivery *delivery, const PailBucketRecord *record, const float *pixels)
{
    const PailRenderContext *context = delivery->pipeline->context;
    if (delivery->pass->collect)
        delivery->pass->collect(delivery->pass->user, record, pixels);
    else if (!atomic_load(context->cancelled))
        context->observer->bucket_done(context->user, record, pixels);
}

static void tell_rough(const PailDelivery *delivery, PailBucketRecord record, double progress,
                       const float *pixels)
{
    pail_assert(record.counter_count == PAIL_TALLY_COUNTERS);
    PailCounter counters[] = {[PAIL_TALLY_COUNTERS] = {"progress", progress}};
    memcpy(counters, record.counters, sizeof(PailCounter) * PAIL_TALLY_COUNTERS);
    record.counters = counters;
    record.counter_count++;
    record.rough = true;
    tell(delivery, &record, pixels);
}

void pail_delivery_send(PailDelivery *delivery, int bucket, PailBucketRecord record, double progress,
                        const float *pixels)
{
    record.index = delivery->indices[bucket];
    record.rect = shown_part(delivery, bucket);
    if (record.index < 0)
        return;
    if (delivery->held && !record.rough) {
        g_mutex_lock(&delivery->lock);
        delivery->records[bucket] = pail_bucket_record_copy(&record, delivery->arena);
        g_mutex_unlock(&delivery->lock);
    }
    if (delivery->held || record.rough)
        tell_rough(delivery, record, delivery->held ? SAMPLING_SHARE * progress : progress, pixels);
    else
        tell(delivery, &record, pixels);
}

/* ---- Denoising */

static void send_denoised(void *user, int rank, int thread_number)
{
    const PailDelivery *delivery = user;
    const PailOptions *options = delivery->options;
    const int bucket = delivery->pipeline->tiling->order[rank];
    if (delivery->indices[bucket] < 0 || atomic_load(delivery->pipeline->context->cancelled))
        return;
    PailRenderThread *thread = delivery->pipeline->threads[thread_number];
    const PailBucketRecord *record = &delivery->records[bucket];
    g_autofree float *values = g_new(float, pail_rect_area(record->rect) * options->channel_count);
    const Pixels pixels = {values, record->rect};
    copy_pixels(pixels, held_pixels(delivery), options->channel_count);
    if (delivery->pass->preview)
        pail_preview_keep_colours(delivery->pass->preview, pixels.rect, values);
    expose(delivery, thread, pixels);
    tell(delivery, record, values);
}

double pail_delivery_finish(PailDelivery *delivery)
{
    const PailPipeline *pipeline = delivery->pipeline;
    if (!delivery->held || atomic_load(pipeline->context->cancelled))
        return 0;
    double start = pail_clock_seconds();
    pail_denoising_run(delivery->denoising, delivery->held);
    double seconds = pail_clock_seconds() - start;
    pail_pool_run(pipeline->thread_count, pipeline->tiling->count, send_denoised, delivery);
    return seconds;
}
