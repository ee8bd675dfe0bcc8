#include "render/bands.h"

#include "base/pool.h"
#include "render/exposure.h"
#include "render/record.h"

enum { BAND_ROWS = 8 };

typedef struct {
    const PailRenderScene *scene;
    PailBandPainter painter;
    float *gamma_table; /* or NULL */
    int count;
    atomic_int next;
} Bands;

static int band_count(const PailRenderScene *scene)
{
    return (pail_rect_height(scene->frame->options.crop) + BAND_ROWS - 1) / BAND_ROWS;
}

static void send_bands(void *user, G_GNUC_UNUSED int index, G_GNUC_UNUSED int thread)
{
    Bands *bands = user;
    const PailRenderContext *context = bands->scene->context;
    const PailOptions *options = &bands->scene->frame->options;
    g_autofree float *pixels =
        g_new0(float, ((size_t)pail_rect_width(options->crop) * BAND_ROWS * options->channel_count));
    PailShadingWorker *worker = pail_shading_worker_new(bands->scene->shading, NULL);
    const PailExposure exposure = {bands->scene, bands->scene->frame, worker, bands->gamma_table};
    for (int band; (band = atomic_fetch_add(&bands->next, 1)) < bands->count;) {
        PailRect rect = options->crop;
        rect.y0 += band * BAND_ROWS;
        rect.y1 = MIN(rect.y0 + BAND_ROWS, rect.y1);
        bands->painter.paint(bands->painter.user, rect, pixels);
        if (bands->painter.is_linear)
            pail_exposure_apply(&exposure, rect, pixels);
        PailBucketRecord record = {.size = sizeof record, .rect = rect, .rough = true};
        context->observer->bucket_done(context->user, &record, pixels);
    }
    pail_shading_worker_free(worker);
}

void pail_bands_send(const PailRenderScene *scene, PailBandPainter painter)
{
    g_autofree float *table = painter.is_linear ? pail_gamma_table_new(scene->frame->options.gamma) : NULL;
    Bands bands = {.scene = scene, .painter = painter, .gamma_table = table, .count = band_count(scene)};
    int threads = MIN(pail_context_threads(scene->context), bands.count);
    pail_pool_run(threads, threads, send_bands, &bands);
}

bool pail_bands_send_frame(const PailRenderScene *scene, PailBandPainter painter, double start)
{
    const PailRenderContext *context = scene->context;
    PailFrameInfo info = pail_frame_describe(scene->frame);
    info.bucket_count = band_count(scene);
    info.thread_count = 1;
    if (!context->observer->frame_begin(context->user, &info))
        return false;
    pail_bands_send(scene, painter);
    PailFrameSummary summary = {.size = sizeof summary, .render_seconds = pail_clock_seconds() - start};
    context->observer->frame_end(context->user, &summary);
    return true;
}
