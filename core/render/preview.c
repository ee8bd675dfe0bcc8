#include "render/preview.h"

#include "render/light_mix.h"

/* A preview may take one part in this many of the budget. */
enum { BUDGET_SHARE = 6 };

/* What the guided filter and a draft's enlargement hold for each pixel. */
enum { WORKING_BYTES = 88 };

/* The samples that a draft counts for, coarse and sharpened; and the fewest that divide a pixel among the
 * lights without much noise. */
enum { DRAFT_WORTH = 4, SHARPENED_WORTH = 8, FEWEST_TO_MIX = 16 };

struct PailPreview {
    const PailRenderScene *scene;
    PailPixelSums sums;
    PailFloat4 *colours;
    float *outputs; /* the frame's other channels */
    int output_width;
    PailFrame *lit;    /* whose lights the colours have, or NULL */
    float worth;       /* of the colours, in samples */
    PailLightMix *mix; /* or NULL */
    int mix_samples;
    int separate_lights; /* that the scene had at first */
};

PailPreview *pail_preview_new(const PailRenderScene *scene)
{
    const PailOptions *options = &scene->frame->options;
    const PailRect crop = options->crop;
    const size_t area = pail_rect_area(crop), room = pail_context_budget(scene->context) / BUDGET_SHARE;
    const size_t fixed = area * (WORKING_BYTES + options->channel_count * sizeof(float));
    int lights = scene->context->job->interactive ? pail_lights_separate_count(scene->lit) : 0;
    while (fixed + pail_pixel_sums_bytes(crop, lights) + pail_light_mix_bytes(crop, lights) > room)
        if (--lights < 0)
            return NULL;
    PailPreview *preview = g_new(PailPreview, 1);
    *preview = (PailPreview){.scene = scene,
                             .sums = pail_pixel_sums_new(crop, lights),
                             .colours = g_new0(PailFloat4, area),
                             .outputs = g_new0(float, (area * (options->channel_count - 4))),
                             .output_width = options->channel_count - 4,
                             .separate_lights = pail_lights_separate_count(scene->lit)};
    preview->mix = lights > 0 ? pail_light_mix_new(&preview->sums) : NULL;
    return preview;
}

void pail_preview_free(PailPreview *preview)
{
    g_clear_pointer(&preview->mix, pail_light_mix_free);
    g_clear_pointer(&preview->lit, pail_frame_unref);
    pail_pixel_sums_clear(&preview->sums);
    g_free(preview->colours);
    g_free(preview->outputs);
    g_free(preview);
}

const PailPixelSums *pail_preview_sums(const PailPreview *preview)
{
    return &preview->sums;
}

bool pail_preview_is_current(const PailPreview *preview)
{
    return preview->lit == preview->scene->lit;
}

void pail_preview_forget(PailPreview *preview)
{
    g_clear_pointer(&preview->lit, pail_frame_unref);
}

bool pail_preview_lacks_lights(const PailPreview *preview)
{
    return pail_lights_separate_count(preview->scene->lit) > preview->separate_lights;
}

/* ---- Pixels */

void pail_preview_keep_colours(PailPreview *preview, PailRect rect, const float *pixels)
{
    for (int y = rect.y0; y < rect.y1; y++) {
        PailFloat4 *colours = preview->colours + pail_pixel_sums_index(&preview->sums, rect.x0, y);
        for (int x = rect.x0; x < rect.x1; x++, pixels += 4 + preview->output_width)
            *colours++ = pail_float4_load(pixels);
    }
}

void pail_preview_keep_outputs(PailPreview *preview, PailRect rect, const float *pixels)
{
    const int width = preview->output_width;
    for (int y = rect.y0; y < rect.y1 && width > 0; y++) {
        float *outputs = preview->outputs + pail_pixel_sums_index(&preview->sums, rect.x0, y) * width;
        for (int x = rect.x0; x < rect.x1; x++, pixels += 4 + width, outputs += width)
            memcpy(outputs, pixels + 4, width * sizeof(float));
    }
}

void pail_preview_paint_colours(const PailPreview *preview, PailRect rect, float *pixels)
{
    for (int y = rect.y0; y < rect.y1; y++) {
        const PailFloat4 *colours = preview->colours + pail_pixel_sums_index(&preview->sums, rect.x0, y);
        for (int x = rect.x0; x < rect.x1; x++, pixels += 4 + preview->output_width)
            pail_float4_store(pixels, *colours++);
    }
}

static void paint(void *user, PailRect band, float *pixels)
{
    const PailPreview *preview = user;
    const int width = preview->output_width;
    const size_t first = pail_pixel_sums_index(&preview->sums, band.x0, band.y0);
    for (size_t at = first; at < first + pail_rect_area(band); at++, pixels += 4 + width) {
        pail_float4_store(pixels, preview->colours[at]);
        for (int i = 0; i < width; i++)
            pixels[4 + i] = preview->outputs[at * width + i];
    }
}

/* ---- Steps */

static void settle(PailPreview *preview, float worth)
{
    pail_preview_forget(preview);
    preview->lit = pail_frame_ref(preview->scene->lit);
    preview->worth = worth;
}

void pail_preview_mark_draft(PailPreview *preview)
{
    settle(preview, DRAFT_WORTH);
}

bool pail_preview_is_draft(const PailPreview *preview)
{
    return pail_preview_is_current(preview) && preview->worth == DRAFT_WORTH;
}

static void smooth_sums(const PailPreview *preview)
{
    pail_pixel_sums_average(&preview->sums);
    pail_pixel_sums_smooth(&preview->sums, pail_context_threads(preview->scene->context));
}

typedef struct {
    PailPreview *preview;
    PailBandPainter bounce;
} Sharpening;

static void paint_sharpened(void *user, PailRect band, float *pixels)
{
    const Sharpening *sharpening = user;
    PailPreview *preview = sharpening->preview;
    const PailPixelSum *direct =
        &preview->sums.pixels[pail_pixel_sums_index(&preview->sums, band.x0, band.y0)];
    sharpening->bounce.paint(sharpening->bounce.user, band, pixels);
    for (size_t at = 0; at < pail_rect_area(band); at++)
        for (int i = 0; i < 3; i++)
            pixels[at * (4 + preview->output_width) + i] += direct[at].colour[i];
    pail_preview_keep_colours(preview, band, pixels);
}

void pail_preview_sharpen(PailPreview *preview, PailBandPainter bounce)
{
    smooth_sums(preview);
    pail_bands_send(preview->scene, (PailBandPainter){paint_sharpened, &(Sharpening){preview, bounce}, true});
    preview->worth = SHARPENED_WORTH;
}

static void keep_mix(PailPreview *preview, int samples)
{
    if (!preview->mix || pail_shading_has_lit_colours(preview->scene->shading) ||
        samples < MIN(FEWEST_TO_MIX, preview->scene->frame->options.integrator.samples))
        return;
    pail_light_mix_keep(preview->mix, preview->scene->lit, preview->colours,
                        pail_context_threads(preview->scene->context));
    preview->mix_samples = samples;
}

void pail_preview_end_round(PailPreview *preview, int samples)
{
    const PailPixelSums *sums = &preview->sums;
    smooth_sums(preview);
    float kept = preview->worth / (preview->worth + (float)samples);
    for (size_t at = 0; at < pail_rect_area(sums->rect); at++) {
        const PailPixelSum *pixel = &sums->pixels[at];
        PailFloat4 smooth = {pixel->colour[0], pixel->colour[1], pixel->colour[2],
                             pixel->sum[3] / (float)sums->counts[at]};
        preview->colours[at] = smooth + (preview->colours[at] - smooth) * kept;
    }
    preview->worth *= kept;
    pail_bands_send(preview->scene, (PailBandPainter){paint, preview, true});
    keep_mix(preview, samples);
}

void pail_preview_mark_final(PailPreview *preview, int samples)
{
    settle(preview, (float)preview->scene->frame->options.integrator.samples);
    keep_mix(preview, samples);
}

static void paint_mix(void *user, PailRect band, float *pixels)
{
    const PailPreview *preview = user;
    size_t first = pail_pixel_sums_index(&preview->sums, band.x0, band.y0);
    pail_light_mix_paint(preview->mix, first, pail_rect_area(band), preview->colours + first);
    paint(user, band, pixels);
}

bool pail_preview_mix(PailPreview *preview, PailBandPainter *painter)
{
    if (!preview->mix || !pail_light_mix_follow(preview->mix, preview->scene->lit))
        return false;
    settle(preview, (float)preview->mix_samples);
    *painter = (PailBandPainter){paint_mix, preview, true};
    return true;
}
