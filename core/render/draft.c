#include "render/draft.h"

#include "render/record.h"

enum { MOST_PIXELS = 60000, FEWEST_PIXELS = 2000, PIXELS_WITHOUT_PACE = 8000 };
enum { DRAFT_SAMPLES = 2, DRAFT_PATHS = 4, BAND_ROWS = 16 };

/* A draft has as many pixels as can be shaded again in the first time, or hidden anew in the second. */
#define REPLAY_SECONDS 0.035
#define FRESH_SECONDS 0.05

struct PailDraft {
    PailFrame frame; /* a shallow copy of the scene's */
    int factor;
    bool prepared; /* for a drag of lights */
    PailDraftPace *pace;
    PailViewport viewport;
    float *pixels; /* of the small frame's crop */
};

/* Paths cannot be replayed, and REYES takes all of a grid's at once, so their drafts are the ray hider's. */
static bool traces_paths(const PailDraftPace *pace, const PailOptions *options)
{
    return !options->depth_only && (pace->traces_paths || options->hider == PAIL_HIDER_RAYTRACE ||
                                    options->integrator.bounces_diffuse);
}

static void shrink(PailFrame *frame, int factor, bool by_rays)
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
    if (by_rays) {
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
    bool by_rays = traces_paths(draft->pace, &draft->frame.options);
    shrink(&draft->frame, factor, by_rays);
    draft->viewport.keeps &= !by_rays;
}

void pail_draft_pace_learn(PailDraftPace *pace, const PailViewport *viewport)
{
    const PailOptions *options = &viewport->frame->options;
    pace->seconds_per_pixel = viewport->seconds / (double)pail_rect_area(options->crop);
    pace->traces_paths |= pail_transport_is_used(viewport->scene->transport);
    if (traces_paths(pace, options))
        pace->seconds_per_pixel *= (double)DRAFT_PATHS / options->integrator.samples;
}

PailDraft *pail_draft_new(const PailRenderScene *scene, PailDraftPace *pace)
{
    PailDraft *draft = g_new0(PailDraft, 1);
    draft->pace = pace;
    draft->viewport = (PailViewport){.scene = scene, .frame = &draft->frame, .keeps = true};
    set_factor(draft, factor_for(scene, MOST_PIXELS));
    /* Rounding may make a coarser crop a pixel wider or taller. */
    PailRect crop = draft->frame.options.crop;
    size_t room = (size_t)(pail_rect_width(crop) + 1) * (pail_rect_height(crop) + 1);
    draft->pixels = g_new0(float, room * scene->frame->options.channel_count);
    return draft;
}

void pail_draft_free(PailDraft *draft)
{
    pail_viewport_clear(&draft->viewport);
    g_free(draft->pixels);
    g_free(draft);
}

/* Counted from the crop's corner. */
static float *pixel_at(const PailDraft *draft, int x, int y)
{
    const PailOptions *options = &draft->frame.options;
    return draft->pixels + ((size_t)y * pail_rect_width(options->crop) + x) * options->channel_count;
}

static void collect(void *user, const PailBucketRecord *record, const float *pixels)
{
    PailDraft *draft = user;
    const PailOptions *options = &draft->frame.options;
    PailRect rect = pail_rect_within(record->rect, options->crop);
    size_t row_length = (size_t)pail_rect_width(rect) * options->channel_count;
    for (int y = rect.y0; y < rect.y1; y++, pixels += row_length)
        memcpy(pixel_at(draft, rect.x0, y), pixels, row_length * sizeof(float));
}

static bool render_small(PailDraft *draft)
{
    return pail_viewport_deliver(
        &draft->viewport,
        (PailPass){.start = pail_clock_seconds(), .is_draft = true, .collect = collect, .user = draft});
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

/* Only colour and alpha are blended: a blend of depths or of Cryptomatte's hashes means nothing. */
static void enlarge_row(const PailDraft *draft, const Between *columns, int count, int y, float *pixels)
{
    const PailOptions *options = &draft->frame.options;
    const int channel_count = options->channel_count;
    Between row = locate(y, draft->factor, options->crop.y0, options->crop.y1);
    const float *upper = pixel_at(draft, 0, row.first), *lower = pixel_at(draft, 0, row.second);
    for (const Between *column = columns; column < columns + count; column++, pixels += channel_count) {
        int first = column->first * channel_count, second = column->second * channel_count;
        PailFloat4 left = pail_float4_load(upper + first), right = pail_float4_load(upper + second);
        left += (pail_float4_load(lower + first) - left) * row.blend;
        right += (pail_float4_load(lower + second) - right) * row.blend;
        pail_float4_store(pixels, left + (right - left) * column->blend);
        const float *nearest = (row.blend < 0.5f ? upper : lower) + (column->blend < 0.5f ? first : second);
        for (int channel = 4; channel < channel_count; channel++)
            pixels[channel] = nearest[channel];
    }
}

/* In bands across the picture. */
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
    if (is_fresh) {
        double pace = draft->pace->seconds_per_pixel;
        double pixels = pace > 0 ? FRESH_SECONDS / pace : PIXELS_WITHOUT_PACE;
        set_factor(draft, factor_for(draft->viewport.scene, CLAMP(pixels, FEWEST_PIXELS, MOST_PIXELS)));
    }
    if (!render_small(draft))
        return;
    if (is_fresh)
        pail_draft_pace_learn(draft->pace, &draft->viewport);
    deliver_enlarged(draft, start);
}
