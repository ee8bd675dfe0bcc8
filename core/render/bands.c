#include "render/bands.h"

#include "base/float4.h"
#include "base/pool.h"
#include "render/backdrop.h"
#include "render/record.h"

enum { BAND_ROWS = 8 };

/* A table of the exposure has this many entries to an octave, for the floats from 2^-32 to 2^16. */
enum { OCTAVE_BITS = 7, MANTISSA_BITS = 23, FIRST_OCTAVE = 127 - 32, CURVE_LENGTH = 48 << OCTAVE_BITS };

typedef struct {
    const PailRenderScene *scene;
    PailBandPainter painter;
    float *curve; /* NULL for a gamma of 1 */
    int count;
    atomic_int next;
} Bands;

static int band_count(const PailRenderScene *scene)
{
    return (pail_rect_height(scene->frame->options.crop) + BAND_ROWS - 1) / BAND_ROWS;
}

/* A power for each channel of each pixel would take as long as the whole draft. */
static float *curve_new(float gamma)
{
    float *curve = g_new0(float, CURVE_LENGTH);
    for (int i = 1; i < CURVE_LENGTH; i++) {
        uint32_t bits = (2 * (i + (FIRST_OCTAVE << OCTAVE_BITS)) + 1U) << (MANTISSA_BITS - OCTAVE_BITS - 1);
        float value;
        memcpy(&value, &bits, sizeof value);
        curve[i] = powf(value, 1 / gamma);
    }
    return curve;
}

static void expose(const Bands *bands, size_t count, float *pixels)
{
    const PailOptions *options = &bands->scene->frame->options;
    const PailFloat4 gain = {options->gain, options->gain, options->gain, 1};
    const int step = options->channel_count;
    for (float *pixel = pixels; pixel < pixels + count * step; pixel += step) {
        PailFloat4 colour = pail_float4_load(pixel) * gain;
        PailInt4 entries =
            ((PailInt4)colour >> (MANTISSA_BITS - OCTAVE_BITS)) - (FIRST_OCTAVE << OCTAVE_BITS);
        pail_float4_store(pixel, colour);
        for (int i = 0; i < 3 && bands->curve; i++)
            pixel[i] = bands->curve[CLAMP(entries[i], 0, CURVE_LENGTH - 1)];
    }
}

static void send_bands(void *user, G_GNUC_UNUSED int index, G_GNUC_UNUSED int thread)
{
    Bands *bands = user;
    const PailRenderContext *context = bands->scene->context;
    const PailOptions *options = &bands->scene->frame->options;
    g_autofree float *pixels =
        g_new0(float, ((size_t)pail_rect_width(options->crop) * BAND_ROWS * options->channel_count));
    PailShadingWorker *worker = pail_shading_worker_new(bands->scene->shading, NULL);
    for (int band; (band = atomic_fetch_add(&bands->next, 1)) < bands->count;) {
        PailRect rect = options->crop;
        rect.y0 += band * BAND_ROWS;
        rect.y1 = MIN(rect.y0 + BAND_ROWS, rect.y1);
        bands->painter.paint(bands->painter.user, rect, pixels);
        if (bands->painter.is_linear) {
            pail_backdrop_draw(worker, bands->scene->lit, &bands->scene->frame->camera, rect, pixels);
            expose(bands, pail_rect_area(rect), pixels);
        }
        if (bands->painter.is_linear && options->imager)
            pail_shade_imager(worker, rect, options->channel_count, pixels);
        PailBucketRecord record = {.size = sizeof record, .rect = rect, .rough = true};
        context->observer->bucket_done(context->user, &record, pixels);
    }
    pail_shading_worker_free(worker);
}

void pail_bands_send(const PailRenderScene *scene, PailBandPainter painter)
{
    float gamma = scene->frame->options.gamma;
    g_autofree float *curve = painter.is_linear && gamma != 1 ? curve_new(gamma) : NULL;
    Bands bands = {.scene = scene, .painter = painter, .curve = curve, .count = band_count(scene)};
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
