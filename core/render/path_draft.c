#include "render/path_draft.h"

#include "render/bounce_links.h"
#include "render/cache_fill.h"
#include "render/enlargement.h"
#include "render/preview.h"
#include "render/reduced.h"
#include "render/stopwatch.h"

/* A draft has as many pixels as can be traced in these times. Filters and delivery take some 20 ms more. */
#define WHOLE_SECONDS 0.04
#define LINKED_SECONDS 0.012

struct PailPathDraft {
    const PailRenderScene *scene;
    double *seconds_per_pixel;
    PailReduced reduced;
    PailPipeline *pipeline;
    PailPixelSums sums;
    bool prepared;
    bool holds_bounce;            /* in the colours of its sums, as the preview shows it */
    PailBounceLinks *links;       /* or NULL, and then its paths are whole */
    PailPreview *preview;         /* or NULL */
    PailEnlargement *enlargement; /* or NULL until the preview has guides */
    int guide_samples;            /* that the enlargement has of those */
};

PailPathDraft *pail_path_draft_new(const PailRenderScene *scene, double *seconds_per_pixel)
{
    PailPathDraft *draft = g_new(PailPathDraft, 1);
    *draft = (PailPathDraft){.scene = scene, .seconds_per_pixel = seconds_per_pixel};
    return draft;
}

static void forget_size(PailPathDraft *draft)
{
    g_clear_pointer(&draft->enlargement, pail_enlargement_free);
    g_clear_pointer(&draft->links, pail_bounce_links_free);
    g_clear_pointer(&draft->pipeline, pail_pipeline_free);
    pail_pixel_sums_clear(&draft->sums);
    pail_reduced_clear(&draft->reduced);
    draft->guide_samples = 0;
    draft->holds_bounce = false;
}

void pail_path_draft_free(PailPathDraft *draft)
{
    forget_size(draft);
    g_clear_pointer(&draft->preview, pail_preview_free);
    g_free(draft);
}

static int threads_of(const PailPathDraft *draft)
{
    return pail_context_threads(draft->scene->context);
}

/* Colours stay linear, and are exposed at full size. */
static void simplify(PailOptions *options)
{
    pail_options_use_camera_rays(options, PAIL_DRAFT_PATHS);
    options->integrator.noise_threshold = 0;
    options->denoise = false;
    options->gamma = 1;
    options->imager = NULL;
}

static void set_size(PailPathDraft *draft, double pixels)
{
    int factor = pail_reduced_factor(draft->scene->frame, pixels);
    if (draft->pipeline && factor == draft->reduced.factor)
        return;
    forget_size(draft);
    pail_reduced_set(&draft->reduced, draft->scene->frame, factor);
    PailOptions *options = &draft->reduced.frame.options;
    simplify(options);
    PailPipelineSettings settings = {.crop = options->crop, .threads = threads_of(draft)};
    draft->pipeline = pail_pipeline_new(draft->scene, &draft->reduced.frame, &settings);
    draft->sums = pail_pixel_sums_new(options->crop, 0);
}

static void set_size_by_cost(PailPathDraft *draft)
{
    set_size(draft, pail_reduced_pixels_within(WHOLE_SECONDS, *draft->seconds_per_pixel));
}

/* Returns the seconds for each pixel, or 0 if the render is cancelled. */
static double trace(PailPathDraft *draft, bool omits_bounce)
{
    PailPass pass = pail_reduced_pass(&draft->reduced);
    pass.pixel_sums = &draft->sums;
    pass.omits_bounce = omits_bounce;
    PailStopwatch stopwatch = pail_stopwatch_start();
    if (!pail_schedule_frame(draft->pipeline, &pass))
        return 0;
    return fmax(pail_stopwatch_read(stopwatch), 1e-6) / (double)pail_rect_area(draft->sums.rect);
}

/* Smooths the sums' colours, and gives them to the reduced frame's pixels. */
static void take_colours(const PailPathDraft *draft, bool adds)
{
    pail_pixel_sums_smooth(&draft->sums, threads_of(draft));
    float *pixel = draft->reduced.pixels;
    for (size_t at = 0; at < pail_rect_area(draft->sums.rect);
         at++, pixel += draft->reduced.frame.options.channel_count) {
        for (int i = 0; i < 3; i++)
            pixel[i] = (adds ? pixel[i] : 0) + draft->sums.pixels[at].colour[i];
        /* Before any backdrop. */
        pixel[3] = draft->sums.pixels[at].coverage;
    }
}

static void enlarge(void *user, PailRect band, float *pixels)
{
    PailPathDraft *draft = user;
    pail_reduced_enlarge(&draft->reduced, band, pixels);
    if (draft->enlargement)
        pail_enlargement_paint(draft->enlargement, band, pixels, draft->reduced.frame.options.channel_count);
}

static void paint(void *user, PailRect band, float *pixels)
{
    const PailPathDraft *draft = user;
    enlarge(user, band, pixels);
    if (draft->preview)
        pail_preview_keep_colours(draft->preview, band, pixels);
}

/* False if the render is cancelled. */
static bool render(PailPathDraft *draft, PailBandPainter *painter)
{
    draft->holds_bounce = false;
    if (draft->preview && pail_preview_mix(draft->preview, painter))
        return true;
    if (!draft->prepared)
        set_size_by_cost(draft);
    double seconds_per_pixel = trace(draft, draft->links != NULL);
    if (seconds_per_pixel == 0)
        return false;
    if (!draft->prepared)
        *draft->seconds_per_pixel = seconds_per_pixel;
    pail_pixel_sums_average(&draft->sums);
    take_colours(draft, false);
    /* Its noise would hide the edges of shadows from the filter. */
    if (draft->links) {
        pail_bounce_links_light(draft->links, &draft->sums);
        take_colours(draft, true);
    }
    if (atomic_load(draft->scene->context->cancelled))
        return false;
    if (draft->enlargement)
        pail_enlargement_load(draft->enlargement, draft->reduced.pixels,
                              draft->reduced.frame.options.channel_count);
    draft->holds_bounce = draft->links != NULL;
    if (draft->preview)
        pail_preview_mark_draft(draft->preview);
    *painter = (PailBandPainter){paint, draft, true};
    return true;
}

void pail_path_draft_deliver(PailPathDraft *draft)
{
    double start = pail_clock_seconds();
    PailBandPainter painter;
    if (render(draft, &painter) && !pail_bands_send_frame(draft->scene, painter, start) && draft->preview)
        pail_preview_forget(draft->preview);
}

void pail_path_draft_prepare(PailPathDraft *draft)
{
    if (draft->prepared)
        return;
    const bool bounces = draft->scene->frame->options.integrator.bounces_diffuse;
    set_size_by_cost(draft);
    /* The first trial pays for whatever is built or read when a ray first needs it. */
    double seconds_per_pixel = trace(draft, bounces) > 0 ? trace(draft, bounces) : 0;
    if (seconds_per_pixel == 0)
        return;
    set_size(draft, LINKED_SECONDS / seconds_per_pixel);
    if (trace(draft, bounces) > 0 && bounces)
        draft->links = pail_bounce_links_new(draft->pipeline);
    draft->prepared = !atomic_load(draft->scene->context->cancelled);
    if (!draft->prepared)
        forget_size(draft);
}

/* ---- Refining */

static void fit_enlargement(PailPathDraft *draft, int samples)
{
    samples = MIN(samples, PAIL_GUIDE_SAMPLES);
    if (!draft->prepared || samples < 4 * draft->guide_samples)
        return;
    g_clear_pointer(&draft->enlargement, pail_enlargement_free);
    draft->enlargement = pail_enlargement_new(pail_preview_sums(draft->preview), &draft->sums,
                                              draft->reduced.factor, threads_of(draft));
    draft->guide_samples = samples;
}

static void ignore_bucket(G_GNUC_UNUSED void *user, G_GNUC_UNUSED const PailBucketRecord *record,
                          G_GNUC_UNUSED const float *pixels)
{
}

/* The radiance cache takes a second or two, so the draft first gets its direct light at full size. Its sums
 * still hold its bounce. */
static void sharpen(PailPathDraft *draft)
{
    PailFrame frame = *draft->scene->frame;
    simplify(&frame.options);
    PailPipelineSettings settings = {.crop = frame.options.crop, .threads = threads_of(draft)};
    g_autoptr(PailPipeline) pipeline = pail_pipeline_new(draft->scene, &frame, &settings);
    PailPass pass = {.start = pail_clock_seconds(),
                     .is_draft = true,
                     .pixel_sums = pail_preview_sums(draft->preview),
                     .omits_bounce = true,
                     .collect = ignore_bucket};
    if (!pail_schedule_frame(pipeline, &pass))
        return;
    pail_enlargement_load(draft->enlargement, draft->sums.pixels->colour,
                          sizeof(PailPixelSum) / sizeof(float));
    pail_preview_sharpen(draft->preview, (PailBandPainter){enlarge, draft, true});
}

static void between_rounds(void *user, int samples)
{
    PailPathDraft *draft = user;
    PailBandPainter painter;
    if (samples == 0) {
        if (!(draft->preview && pail_preview_is_current(draft->preview)) && render(draft, &painter))
            pail_bands_send(draft->scene, painter);
        if (draft->holds_bounce && draft->enlargement && pail_preview_is_draft(draft->preview) &&
            pail_cache_is_due(draft->scene))
            sharpen(draft);
        return;
    }
    if (draft->preview)
        pail_preview_end_round(draft->preview, samples);
    if (draft->scene->context->job->interactive)
        pail_path_draft_prepare(draft);
    if (draft->preview)
        fit_enlargement(draft, samples);
}

void pail_path_draft_attach_preview(PailPathDraft *draft, PailPass *pass)
{
    if (draft->preview && pail_preview_lacks_lights(draft->preview)) {
        g_clear_pointer(&draft->enlargement, pail_enlargement_free);
        g_clear_pointer(&draft->preview, pail_preview_free);
        draft->guide_samples = 0;
    }
    if (!draft->preview)
        draft->preview = pail_preview_new(draft->scene);
    pass->preview = draft->preview;
    pass->pixel_sums = draft->preview ? pail_preview_sums(draft->preview) : NULL;
    pass->between_rounds = between_rounds;
    pass->user = draft;
}
