/* A separable filter: down the columns first, which runs over whole rows and so vectorises, then along the
 * one row that is left. */
#include "texture/pyramid.h"

#include "base/assert.h"
#include "base/filter_shapes.h"
#include "base/pool.h"

#include <string.h>

enum { MAX_FILTER_WIDTH = 16, BAND_TEXELS = 1 << 16, GROUP = 4 };

typedef float ChannelGroup __attribute__((vector_size(GROUP * sizeof(float))));

typedef struct {
    const char *name;
    /* Of the distance from the centre as a fraction of the radius; NULL for 1. */
    double (*stretched)(double x);
    /* Another factor, of that distance in texels; likewise. */
    double (*fixed)(double x);
} Filter;

static double catmull_rom(double x)
{
    return pail_filter_cubic(0, x);
}

static double cosine_window(double x)
{
    return cos(G_PI / 2 * x);
}

/* The first is the default. */
static const Filter filters[] = {
    {"box", NULL, NULL},
    {"triangle", pail_filter_triangle, NULL},
    {"gaussian", pail_filter_gaussian, NULL},
    {"catmull-rom", NULL, catmull_rom},
    {"mitchell", pail_filter_mitchell, NULL},
    {"sinc", cosine_window, pail_filter_sinc},
    {"blackman-harris", pail_filter_blackman_harris, NULL},
};

static const Filter *find_filter(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++)
        if (!name || strcmp(name, filters[i].name) == 0)
            return &filters[i];
    return NULL;
}

static float filter_weight(const Filter *filter, double x, double radius)
{
    return (float)((filter->stretched ? filter->stretched(x / radius) : 1) *
                   (filter->fixed ? filter->fixed(x) : 1));
}

typedef struct {
    int source;
    float weight;
} Tap;

/* For each texel along one axis of the smaller level, `count` taps of the larger. */
typedef struct {
    Tap *taps;
    int count;
} Taps;

static int wrap_index(int index, int size, PailWrap wrap)
{
    return wrap == PAIL_WRAP_PERIODIC ? (index % size + size) % size : CLAMP(index, 0, size - 1);
}

/* One axis of the step from a level of `from` texels to the next, of `to`. */
typedef struct {
    int from, to;
    const Filter *shape;
    float radius; /* in texels of the smaller level */
    PailWrap wrap;
} Reduction;

static Reduction box_reduction(int from)
{
    return (Reduction){from, pail_pyramid_next_side(from), find_filter("box"), 0.5f, PAIL_WRAP_CLAMP};
}

static int tap_count(const Reduction *axis)
{
    double reach = axis->radius * ((double)axis->from / axis->to);
    bool aligned = axis->from == 2 * axis->to && reach == floor(reach);
    return (int)ceil(2 * reach) + !aligned;
}

static int first_tap(const Reduction *axis, int texel)
{
    double scale = (double)axis->from / axis->to;
    return (int)floor((texel + 0.5) * scale - axis->radius * scale);
}

/* For `count` texels from `first` on. The sources count from `origin`. */
static Taps make_taps(const Reduction *axis, int first, int count, int origin)
{
    double scale = (double)axis->from / axis->to, reach = axis->radius * scale;
    Taps result = {.count = tap_count(axis)};
    result.taps = g_new(Tap, (size_t)count * result.count);
    for (int i = 0; i < count; i++) {
        Tap *taps = result.taps + (size_t)i * result.count;
        double centre = (first + i + 0.5) * scale;
        float total = 0;
        for (int k = 0, source = first_tap(axis, first + i); k < result.count; k++, source++) {
            /* A texel counts by as much of it as lies under the filter. */
            double low = MAX(source, centre - reach), high = MIN(source + 1, centre + reach);
            float distance = (float)(fabs((low + high) / 2 - centre) / scale);
            taps[k] = (Tap){
                wrap_index(source, axis->from, axis->wrap) - origin,
                high > low ? (float)(high - low) * filter_weight(axis->shape, distance, axis->radius) : 0};
            pail_assert(taps[k].source >= 0);
            total += taps[k].weight;
        }
        for (int k = 0; k < result.count; k++)
            taps[k].weight /= total;
    }
    return result;
}

static void add_row(const uint8_t *restrict row, PailTexelType type, size_t count, float weight,
                    float *restrict sums)
{
    if (type == PAIL_TEXEL_UINT8)
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * row[i];
    else if (type == PAIL_TEXEL_UINT16)
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * ((const uint16_t *)row)[i];
    else
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * ((const float *)row)[i];
}

static void store_row(const float *restrict values, PailTexelType type, size_t count, uint8_t *restrict row)
{
    if (type == PAIL_TEXEL_UINT8)
        for (size_t i = 0; i < count; i++)
            row[i] = (uint8_t)MIN(MAX((int)(values[i] + 0.5f), 0), UINT8_MAX);
    else if (type == PAIL_TEXEL_UINT16)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)row)[i] = (uint16_t)MIN(MAX((int)(values[i] + 0.5f), 0), UINT16_MAX);
    else
        memcpy(row, values, count * sizeof(float));
}

/* A group may run past its texel's channels. The next texel overwrites that, and the rows are padded. */
static void downsample_row(const float *from, const Taps *across, int width, int channel_count, float *to)
{
    const Tap *taps = across->taps;
    for (int x = 0; x < width; x++, taps += across->count) {
        for (int channel = 0; channel < channel_count; channel += GROUP) {
            ChannelGroup sum = {0}, values;
            for (int k = 0; k < across->count; k++) {
                memcpy(&values, from + taps[k].source * channel_count + channel, sizeof values);
                sum += values * taps[k].weight;
            }
            memcpy(to + x * channel_count + channel, &sum, sizeof sum);
        }
    }
}

/* Fills the top left `width` by `height` texels of `to`. */
typedef struct {
    const PailImage *from;
    PailImage *to;
    Taps across, down;
    int width, height, band_rows;
} Downsampling;

static void downsample_band(void *user, int index, G_GNUC_UNUSED int thread)
{
    const Downsampling *job = user;
    const PailTextureInfo *info = &job->to->info;
    size_t long_count = (size_t)job->from->info.width * info->channel_count;
    size_t short_count = (size_t)job->width * info->channel_count;
    g_autofree float *long_row = g_new0(float, long_count + GROUP);
    g_autofree float *short_row = g_new(float, short_count + GROUP);
    for (int y = index * job->band_rows; y < MIN((index + 1) * job->band_rows, job->height); y++) {
        const Tap *taps = job->down.taps + (size_t)y * job->down.count;
        memset(long_row, 0, long_count * sizeof(float));
        for (int k = 0; k < job->down.count; k++)
            add_row(pail_image_texel(job->from, 0, taps[k].source), info->type, long_count, taps[k].weight,
                    long_row);
        downsample_row(long_row, &job->across, job->width, info->channel_count, short_row);
        store_row(short_row, info->type, short_count, pail_image_texel(job->to, 0, y));
    }
}

PailTexelRegion pail_pyramid_source_region(int width, int height, PailTexelRegion region)
{
    Reduction across = box_reduction(width), down = box_reduction(height);
    int left = first_tap(&across, region.x), top = first_tap(&down, region.y);
    int right = first_tap(&across, region.x + region.width - 1) + tap_count(&across);
    int bottom = first_tap(&down, region.y + region.height - 1) + tap_count(&down);
    return (PailTexelRegion){left, top, MIN(right, width) - left, MIN(bottom, height) - top};
}

void pail_pyramid_downsample_region(int width, int height, PailTexelRegion region, const PailImage *from,
                                    PailImage *to)
{
    PailTexelRegion source = pail_pyramid_source_region(width, height, region);
    pail_assert(from->info.width == source.width && from->info.height == source.height);
    Reduction across = box_reduction(width), down = box_reduction(height);
    Downsampling job = {from,
                        to,
                        make_taps(&across, region.x, region.width, source.x),
                        make_taps(&down, region.y, region.height, source.y),
                        region.width,
                        region.height,
                        region.height};
    downsample_band(&job, 0, 0);
    g_free(job.across.taps);
    g_free(job.down.taps);
}

static PailImage *downsample(const PailImage *from, const Filter *shape, const PailPyramidFilter *filter,
                             GError **error)
{
    PailTextureInfo info = from->info;
    info.width = pail_pyramid_next_side(info.width);
    info.height = pail_pyramid_next_side(info.height);
    PailImage *to = pail_image_new(&info, error);
    if (!to)
        return NULL;
    Reduction across = {from->info.width, info.width, shape,
                        pail_clamp(filter->width[0], 1, MAX_FILTER_WIDTH) / 2, info.wrap[0]};
    Reduction down = {from->info.height, info.height, shape,
                      pail_clamp(filter->width[1], 1, MAX_FILTER_WIDTH) / 2, info.wrap[1]};
    Downsampling job = {
        from,       to,          make_taps(&across, 0, info.width, 0), make_taps(&down, 0, info.height, 0),
        info.width, info.height, BAND_TEXELS / info.width + 1};
    pail_pool_run(filter->threads, (info.height + job.band_rows - 1) / job.band_rows, downsample_band, &job);
    g_free(job.across.taps);
    g_free(job.down.taps);
    return to;
}

typedef struct {
    const PailImage *level;
    const Filter *shape;
    const PailPyramidFilter *filter;
    PailLevelSink take;
    void *user;
    PailImage *next;
    GError **error;
} LevelStep;

static void hand_over_or_downsample(void *user, int task, G_GNUC_UNUSED int thread)
{
    LevelStep *step = user;
    if (task == 0)
        step->take(step->user, step->level);
    else
        step->next = downsample(step->level, step->shape, step->filter, step->error);
}

bool pail_pyramid_build(PailImage *image, const PailPyramidFilter *filter, PailLevelSink take, void *user,
                        GError **error)
{
    g_autoptr(PailImage) level = image;
    const Filter *shape = find_filter(filter->name);
    if (!shape)
        return pail_fail(error, "there is no filter \"%s\"", filter->name);
    while (level->info.kind != PAIL_TEXTURE_SHADOW && (level->info.width > 1 || level->info.height > 1)) {
        LevelStep step = {level, shape, filter, take, user, NULL, error};
        pail_pool_run(filter->threads, 2, hand_over_or_downsample, &step);
        pail_image_free(level);
        if (!(level = step.next))
            return false;
    }
    take(user, level);
    return true;
}
