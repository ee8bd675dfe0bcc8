#include "render/denoise.h"

#include "base/module.h"
#include "denoise/guided_filter.h"
#include "scene/channels.h"

/* Alpha is there three times, so that it can be denoised as a grey picture. */
typedef struct {
    float colour[3], alpha[3], albedo[3], normal[3];
} PixelMean;

struct PailDenoising {
    const PailPipeline *pipeline;
    PailRect region;
    int albedo, normal; /* their first channels */
    PailFilter *box;    /* these two are NULL if the guided filter was chosen */
    PixelMean *means;
};

PailRect pail_denoising_region(const PailFrame *frame)
{
    const PailOptions *options = &frame->options;
    int reach = PAIL_GUIDED_FILTER_REACH;
    if (options->denoiser == PAIL_DENOISER_OIDN)
        reach = MAX(reach, PAIL_DENOISER_REACH +
                               pail_filter_reach(pail_max(options->filter_width, options->filter_height)));
    const int side = PAIL_DENOISER_ALIGNMENT;
    const PailRect crop = options->crop;
    PailRect blocks = pail_rect_blocks(
        (PailRect){crop.x0 - reach, crop.y0 - reach, crop.x1 + reach, crop.y1 + reach}, side, side);
    return pail_rect_intersect(
        (PailRect){blocks.x0 * side, blocks.y0 * side, blocks.x1 * side, blocks.y1 * side},
        (PailRect){0, 0, frame->camera.width, frame->camera.height});
}

PailDenoising *pail_denoising_new(const PailPipeline *pipeline, bool is_draft)
{
    const PailOptions *options = &pipeline->frame->options;
    PailDenoising denoising = {
        .pipeline = pipeline,
        .region = pipeline->tiling->settings.crop,
        .albedo = pail_channels_of_output(options, pail_outputs_find(options, PAIL_OUTPUT_ALBEDO)),
        .normal = pail_channels_of_output(options, pail_outputs_find(options, PAIL_OUTPUT_NORMAL)),
    };
    if (!is_draft && options->denoiser == PAIL_DENOISER_OIDN) {
        denoising.box = pail_filter_new_box(pipeline->filter);
        denoising.means = g_new(PixelMean, pail_rect_area(denoising.region));
    }
    return g_memdup2(&denoising, sizeof denoising);
}

void pail_denoising_free(PailDenoising *denoising)
{
    g_clear_pointer(&denoising->box, pail_filter_free);
    g_free(denoising->means);
    g_free(denoising);
}

/* Counted from the region's corner. Past its edge, the nearest within. */
static PixelMean *mean_at(const PailDenoising *denoising, int x, int y)
{
    const int width = pail_rect_width(denoising->region), height = pail_rect_height(denoising->region);
    return &denoising->means[(size_t)CLAMP(y, 0, height - 1) * width + CLAMP(x, 0, width - 1)];
}

const PailFilter *pail_denoising_box_filter(const PailDenoising *denoising)
{
    return denoising->box;
}

void pail_denoising_add_bucket(PailDenoising *denoising, PailRect bucket, const float *means)
{
    if (!denoising->means)
        return;
    const int channel_count = denoising->pipeline->frame->options.channel_count;
    const float *pixel = means;
    const PailRect rect = pail_rect_within(bucket, denoising->region);
    for (int y = rect.y0; y < rect.y1; y++) {
        for (int x = rect.x0; x < rect.x1; x++, pixel += channel_count) {
            PixelMean *mean = mean_at(denoising, x, y);
            for (int i = 0; i < 3; i++) {
                mean->colour[i] = pixel[i];
                mean->alpha[i] = pixel[3];
                mean->albedo[i] = pixel[denoising->albedo + i];
                mean->normal[i] = pixel[denoising->normal + i];
            }
        }
    }
}

/* ---- Open Image Denoise */

/* What is known of a pixel before denoising, and must stay so. */
typedef enum { PIXEL_EDGE, PIXEL_OPAQUE, PIXEL_CLEAR, PIXEL_EMPTY } Coverage;

/* In a blurred picture, a pixel may be clear or opaque by chance, so its neighbours must be so too. */
static Coverage coverage_at(const PailDenoising *denoising, int x, int y, int reach)
{
    const PixelMean *middle = mean_at(denoising, x, y);
    const float alpha = middle->alpha[0];
    bool is_even = alpha == 0 || alpha == 1;
    for (int down = -reach; down <= reach; down++)
        for (int across = -reach; across <= reach; across++)
            is_even &= mean_at(denoising, x + across, y + down)->alpha[0] == alpha;
    bool is_black = middle->colour[0] == 0 && middle->colour[1] == 0 && middle->colour[2] == 0;
    return !is_even ? PIXEL_EDGE : alpha == 1 ? PIXEL_OPAQUE : is_black ? PIXEL_EMPTY : PIXEL_CLEAR;
}

static void restore_coverage(PixelMean *mean, Coverage coverage)
{
    if (coverage == PIXEL_EMPTY)
        memset(mean->colour, 0, sizeof mean->colour);
    mean->alpha[0] = coverage == PIXEL_EDGE ? pail_min(mean->alpha[0], 1) : (float)(coverage == PIXEL_OPAQUE);
}

/* Only blur leaves enough noise in alpha to be worth a second run. */
static bool denoise_means(const PailDenoising *denoising, const PailDenoiserPlugin *plugin, GError **error)
{
    const PailFrame *frame = denoising->pipeline->frame;
    const PailRenderContext *context = denoising->pipeline->context;
    const bool blurs =
        frame->camera.lens_radius > 0 || frame->camera.shutter_close != frame->camera.shutter_open;
    const int width = pail_rect_width(denoising->region), height = pail_rect_height(denoising->region);
    g_autofree uint8_t *coverages = g_new(uint8_t, pail_rect_area(denoising->region));
    bool has_edges = false;
    for (int y = 0; y < height; y++) {
        uint8_t *row = coverages + (size_t)y * width;
        for (int x = 0; x < width; x++) {
            row[x] = coverage_at(denoising, x, y, blurs);
            has_edges |= row[x] == PIXEL_EDGE;
        }
    }

    PixelMean *means = denoising->means;
    PailNoisyPicture picture = {width,
                                height,
                                sizeof(PixelMean) / sizeof(float),
                                means->colour,
                                .albedo = means->albedo,
                                .normal = means->normal};
    const float gain = fabsf(frame->options.gain);
    PailDenoiserSettings settings = {pail_context_threads(context), gain > 0 ? gain : 1, context->cancelled};
    if (!plugin->denoise(&picture, &settings, error))
        return false;
    picture.colour = means->alpha;
    settings.exposure = 1;
    if (blurs && has_edges && !plugin->denoise(&picture, &settings, error))
        return false;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            restore_coverage(mean_at(denoising, x, y), coverages[(size_t)y * width + x]);
    return true;
}

static void filter_means(const PailDenoising *denoising, float *pixels)
{
    const PailOptions *options = &denoising->pipeline->frame->options;
    const int x_reach = pail_filter_reach(options->filter_width),
              y_reach = pail_filter_reach(options->filter_height);
    g_autofree float *across = pail_filter_pixel_weights(options->filter, options->filter_width);
    g_autofree float *down = pail_filter_pixel_weights(options->filter, options->filter_height);
    for (int y = 0; y < pail_rect_height(denoising->region); y++) {
        for (int x = 0; x < pail_rect_width(denoising->region); x++, pixels += options->channel_count) {
            PailFloat4 sum = {0};
            float total = 0;
            for (int row = -y_reach; row <= y_reach; row++) {
                for (int column = -x_reach; column <= x_reach; column++) {
                    const PixelMean *mean = mean_at(denoising, x + column, y + row);
                    float weight = across[abs(column)] * down[abs(row)];
                    sum += (PailFloat4){mean->colour[0], mean->colour[1], mean->colour[2], mean->alpha[0]} *
                           weight;
                    total += weight;
                }
            }
            pail_float4_store(pixels, sum / total);
        }
    }
}

/* False if the guided filter has to stand in. */
static bool run_plugin(const PailDenoising *denoising, float *pixels)
{
    const PailRenderContext *context = denoising->pipeline->context;
    g_autoptr(GError) error = NULL;
    const PailDenoiserPlugin *plugin = pail_module_symbol(
        context->job->plugin_folders, PAIL_DENOISER_PLUGIN_FILE, PAIL_DENOISER_PLUGIN_SYMBOL, &error);
    if (plugin && denoise_means(denoising, plugin, &error))
        filter_means(denoising, pixels);
    if (error)
        pail_report(context->diagnostics, plugin ? PAIL_SEVERITY_WARNING : PAIL_SEVERITY_NOTE, PAIL_NOWHERE,
                    "Pail's guided filter stands in for Open Image Denoise%s: %s",
                    plugin ? "" : ", which \"./run add denoise\" adds", error->message);
    return !error;
}

void pail_denoising_run(PailDenoising *denoising, float *pixels)
{
    if (denoising->means && run_plugin(denoising, pixels))
        return;
    const PailNoisyPicture picture = {.width = pail_rect_width(denoising->region),
                                      .height = pail_rect_height(denoising->region),
                                      .stride = denoising->pipeline->frame->options.channel_count,
                                      .colour = pixels,
                                      .albedo = pixels + denoising->albedo,
                                      .normal = pixels + denoising->normal,
                                      .depth = pixels + 4};
    pail_guided_filter(&picture, PAIL_TOLERANCE_AFTER_PIXEL_FILTER,
                       pail_context_threads(denoising->pipeline->context));
}
