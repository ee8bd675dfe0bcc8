#include "render/draft.h"

#include "render/record.h"

enum { MOST_PIXELS = 60000, FEWEST_PIXELS = 2000, DRAFT_SAMPLES = 2, DRAFT_PATHS = 4, BAND_ROWS = 16 };

/* A draft has as many pixels as can be shaded again in the first time, or hidden anew in the second. */
#define REPLAY_SECONDS 0.035
#define FRESH_SECONDS 0.05

struct PailDraft {
    PailFrame frame; /* a shallow copy of the scene's */
    int factor;
    bool prepared; /* for a drag of lights */
    PailDraftPace *pace;
    PailViewport viewport;
    PailFloat4 *colors; /* over the small frame's crop */
    float *depths;
};

/* Paths cannot be replayed, and REYES takes all of a grid's at once, so their drafts are the ray hider's. */
static bool traces_paths(const PailOptions *options)
{
    return !options->depth_only &&
           (options->hider == PAIL_HIDER_RAYTRACE || options->integrator.bounces_diffuse);
}

static void shrink(PailFrame *frame, int factor)
{
    PailCamera *camera = &frame->camera;
    PailOptions *options = &frame->options;
    PailMatrix scaling = pail_matrix_scaling(pail_vec3(1.0f / factor, 1.0f / factor, 1));
    camera->camera_to_raster = pail_matrix_multiply(&camera->camera_to_raster, &scaling);
    camera->width = (camera->width + factor - 1) / factor;
    camera->height = (camera->height + factor - 1) / factor;
    options->crop = pail_rect_blocks(options->crop, factor, factor);
    options->x_samples = options->y_samples = DRAFT_SAMPLES;
    options->filter = PAIL_FILTER_BOX;
    options->filter_width = options->filter_height = 1;
    options->bucket_size = 0;
    if (traces_paths(options)) {
        pail_options_use_camera_rays(options, DRAFT_PATHS);
        options->filter = PAIL_FILTER_GAUSSIAN;
        options->filter_width = options->filter_height = 2;
    }
}

static int factor_for(const PailRenderScene *scene, double pixels)
{
    return (int)ceil(sqrt((double)pail_rect_area(scene->frame->options.crop) / pixels));
}

static void set_factor(PailDraft *draft, int factor)
{
    pail_viewport_clear(&draft->viewport);
    draft->frame = *draft->viewport.scene->frame;
    draft->factor = factor;
    shrink(&draft->frame, factor);
}

void pail_draft_pace_learn(PailDraftPace *pace, const PailViewport *viewport)
{
    const PailOptions *options = &viewport->frame->options;
    pace->seconds_per_pixel = viewport->seconds / (double)pail_rect_area(options->crop);
    if (traces_paths(options))
        pace->seconds_per_pixel *= (double)DRAFT_PATHS / options->integrator.samples;
}

PailDraft *pail_draft_new(const PailRenderScene *scene, PailDraftPace *pace)
{
    PailDraft *draft = g_new0(PailDraft, 1);
    draft->pace = pace;
    draft->viewport = (PailViewport){
        .scene = scene, .frame = &draft->frame, .keeps = !traces_paths(&scene->frame->options)};
    set_factor(draft, factor_for(scene, MOST_PIXELS));
    /* Rounding may make a coarser crop a pixel wider or taller. */
    PailRect crop = draft->frame.options.crop;
    size_t room = (size_t)(pail_rect_width(crop) + 1) * (pail_rect_height(crop) + 1);
    draft->colors = g_new(PailFloat4, room);
    draft->depths = g_new0(float, room);
    return draft;
}

void pail_draft_free(PailDraft *draft)
{
    pail_viewport_clear(&draft->viewport);
    g_free(draft->colors);
    g_free(draft->depths);
    g_free(draft);
}

static void collect(void *user, const PailBucketRecord *record, const float *pixels)
{
    PailDraft *draft = user;
    const PailOptions *options = &draft->frame.options;
    PailRect rect = pail_rect_within(record->rect, options->crop);
    for (int y = rect.y0; y < rect.y1; y++) {
        for (int x = rect.x0; x < rect.x1; x++, pixels += options->channel_count) {
            int index = y * pail_rect_width(options->crop) + x;
            draft->colors[index] = pail_float4_load(pixels);
            if (options->has_depth)
                draft->depths[index] = pixels[4];
        }
    }
}

static bool render_small(PailDraft *draft)
{
    return pail_viewport_deliver(
        &draft->viewport, (PailPass){.start = pail_clock_seconds(), .collect = collect, .user = draft});
}

/* Where a pixel of the picture falls among those of the draft, along one axis. */
typedef struct {
    int first, second;
    float blend;
} Between;

static Between locate(int pixel, int factor, int start, int end)
{
    float position = pail_clamp((pixel + 0.5f) / factor - 0.5f, start, end - 1) - start;
    int first = (int)position;
    return (Between){first, MIN(first + 1, end - start - 1), position - first};
}

static void enlarge_row(const PailDraft *draft, const Between *columns, int count, int y, float *pixels)
{
    const PailOptions *options = &draft->frame.options;
    int width = pail_rect_width(options->crop);
    Between row = locate(y, draft->factor, options->crop.y0, options->crop.y1);
    const PailFloat4 *upper = draft->colors + row.first * width;
    const PailFloat4 *lower = draft->colors + row.second * width;
    for (const Between *column = columns; column < columns + count;
         column++, pixels += options->channel_count) {
        PailFloat4 left = upper[column->first] + (lower[column->first] - upper[column->first]) * row.blend;
        PailFloat4 right =
            upper[column->second] + (lower[column->second] - upper[column->second]) * row.blend;
        pail_float4_store(pixels, left + (right - left) * column->blend);
        if (options->has_depth)
            pixels[4] = draft->depths[row.first * width + column->first];
    }
}

/* In bands across the picture. Shader outputs stay 0. */
static void deliver_enlarged(const PailDraft *draft, double start)
{
    const PailRenderContext *context = draft->viewport.scene->context;
    const PailRect small = draft->frame.options.crop;
    PailFrameInfo info = pail_frame_describe(draft->viewport.scene->frame);
    int width = pail_rect_width(info.crop);
    info.bucket_count = (pail_rect_height(info.crop) + BAND_ROWS - 1) / BAND_ROWS;
    info.thread_count = 1;
    if (!context->observer->frame_begin(context->user, &info))
        return;

    g_autofree Between *columns = g_new(Between, width);
    g_autofree float *pixels = g_new0(float, (size_t)width *BAND_ROWS *info.channel_count);
    for (int column = 0; column < width; column++)
        columns[column] = locate(info.crop.x0 + column, draft->factor, small.x0, small.x1);
    for (int band = 0; band < info.bucket_count; band++) {
        int top = info.crop.y0 + band * BAND_ROWS;
        PailRect rect = {info.crop.x0, top, info.crop.x1, MIN(top + BAND_ROWS, info.crop.y1)};
        for (int y = rect.y0; y < rect.y1; y++)
            enlarge_row(draft, columns, width, y, pixels + (size_t)(y - top) * width * info.channel_count);
        context->observer->bucket_done(
            context->user,
            &(PailBucketRecord){.size = sizeof(PailBucketRecord), .index = band, .rect = rect, .rough = true},
            pixels);
    }
    context->observer->frame_end(context->user,
                                 &(PailFrameSummary){.size = sizeof(PailFrameSummary),
                                                     .render_seconds = pail_clock_seconds() - start});
}

/* The seconds that the dearest change of lights would take, or 0 if there is no telling. */
static double rehearse(PailDraft *draft)
{
    if (!render_small(draft) || !draft->viewport.replay)
        return 0;
    pail_replay_forget_lights(draft->viewport.replay);
    return render_small(draft) ? draft->viewport.seconds : 0;
}

void pail_draft_prepare(PailDraft *draft)
{
    const PailRenderScene *scene = draft->viewport.scene;
    if (draft->prepared || !draft->viewport.keeps)
        return;
    int coarsest = factor_for(scene, FEWEST_PIXELS);
    set_factor(draft, factor_for(scene, MOST_PIXELS));
    for (double seconds; (seconds = rehearse(draft)) > REPLAY_SECONDS && draft->factor < coarsest;)
        set_factor(draft, MIN((int)ceil(draft->factor * sqrt(seconds / REPLAY_SECONDS)), coarsest));
    draft->prepared = !atomic_load(scene->context->cancelled);
}

void pail_draft_deliver(PailDraft *draft)
{
    double start = pail_clock_seconds();
    bool is_fresh = !draft->viewport.replay;
    if (is_fresh && draft->pace->seconds_per_pixel > 0) {
        double pixels = FRESH_SECONDS / draft->pace->seconds_per_pixel;
        set_factor(draft, factor_for(draft->viewport.scene, CLAMP(pixels, FEWEST_PIXELS, MOST_PIXELS)));
    }
    if (!render_small(draft))
        return;
    if (is_fresh)
        pail_draft_pace_learn(draft->pace, &draft->viewport);
    deliver_enlarged(draft, start);
}
