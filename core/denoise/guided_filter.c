#include "denoise/guided_filter.h"

#include "base/assert.h"
#include "base/pool.h"
#include "base/vector.h"
#include "base/wide.h"

enum { LEVELS = 5, MARGIN = 1 << (LEVELS - 1), BAND_ROWS = 16 };

/* The guides, and two copies of the light. */
enum { GUIDE_CHANNELS = 8, LIGHT_CHANNELS = 4, CHANNEL_COUNT = GUIDE_CHANNELS + 2 * LIGHT_CHANNELS };

/* The levels reach 31 pixels, and the estimate of the variance 3 more. */
G_STATIC_ASSERT((1 << LEVELS) - 1 + 3 <= PAIL_GUIDED_FILTER_REACH);

/* Its square must stay finite. */
#define BRIGHTEST 1e12f
/* The nearness of the margins: so unlike any other that they get no weight. */
#define OUTSIDE (-1e30f)

typedef struct Filter {
    const PailNoisyPicture *picture;
    const PailGuidedFilterKernels *kernels;
    PailGuideChannels guides;
    PailLightChannels light, spare;
    float *channels[CHANNEL_COUNT];
    int step;
    void (*do_row)(const struct Filter *filter, int y);
} Filter;

static float bounded(float value)
{
    return fabsf(value) < BRIGHTEST ? value : 0;
}

/* The margins repeat the light of the edge, so that the edge does not look like noise. */
static void fill_margins(const Filter *filter, size_t row)
{
    const PailGuideChannels *guides = &filter->guides;
    const size_t right_margin = guides->pitch - MARGIN - guides->width;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        memset(filter->channels[channel] + row - MARGIN, 0, sizeof(float) * MARGIN);
        memset(filter->channels[channel] + row + guides->width, 0, sizeof(float) * right_margin);
    }
    float *nearness = guides->nearness + row;
    for (int x = -MARGIN; x < 0; x++)
        nearness[x] = OUTSIDE;
    for (int x = guides->width; x < guides->pitch - MARGIN; x++)
        nearness[x] = OUTSIDE;
    for (int i = 0; i < 3; i++) {
        float *light = filter->light.rgb[i] + row;
        light[-1] = light[0];
        light[guides->width] = light[guides->width - 1];
    }
}

static void load_row(const Filter *filter, int y)
{
    const PailNoisyPicture *picture = filter->picture;
    const PailGuideChannels *guides = &filter->guides;
    const size_t row = (size_t)y * guides->pitch;
    size_t pixel = (size_t)y * picture->width * picture->stride;
    for (size_t at = row; at < row + picture->width; at++, pixel += picture->stride) {
        for (int i = 0; i < 3; i++) {
            float albedo = pail_max(bounded(picture->albedo[pixel + i]), PAIL_LEAST_ALBEDO);
            guides->albedo[i][at] = albedo;
            guides->normal[i][at] = bounded(picture->normal[pixel + i]);
            filter->light.rgb[i][at] = bounded(picture->colour[pixel + i]) / albedo;
        }
        guides->nearness[at] = picture->depth ? bounded(1 / fabsf(picture->depth[pixel])) : 1;
    }
    fill_margins(filter, row);
}

static void measure_row(const Filter *filter, int y)
{
    filter->kernels->measure(&filter->guides, &filter->light, y);
}

static void pool_row(const Filter *filter, int y)
{
    filter->kernels->pool_variance(&filter->guides, filter->light.variance, filter->spare.variance, y);
}

static void smooth_row(const Filter *filter, int y)
{
    filter->kernels->smooth(&filter->guides, &filter->light, &filter->spare, filter->step, y);
}

static void store_row(const Filter *filter, int y)
{
    const PailNoisyPicture *picture = filter->picture;
    const size_t row = (size_t)y * filter->guides.pitch;
    float *colour = picture->colour + (size_t)y * picture->width * picture->stride;
    float *const *normal = filter->guides.normal;
    for (size_t at = row; at < row + picture->width; at++, colour += picture->stride) {
        bool has_surface = normal[0][at] != 0 || normal[1][at] != 0 || normal[2][at] != 0;
        for (int i = 0; has_surface && i < 3; i++)
            colour[i] = filter->light.rgb[i][at] * filter->guides.albedo[i][at];
    }
}

static void run_band(void *user, int band, G_GNUC_UNUSED int thread)
{
    const Filter *filter = user;
    for (int y = band * BAND_ROWS; y < MIN((band + 1) * BAND_ROWS, filter->guides.height); y++)
        filter->do_row(filter, y);
}

static void run_pass(Filter *filter, int threads, void (*do_row)(const Filter *filter, int y))
{
    filter->do_row = do_row;
    pail_pool_run(threads, (filter->guides.height + BAND_ROWS - 1) / BAND_ROWS, run_band, filter);
}

static PailLightChannels light_channels(float *const channels[LIGHT_CHANNELS])
{
    return (PailLightChannels){{channels[0], channels[1], channels[2]}, channels[3]};
}

void pail_guided_filter(const PailNoisyPicture *picture, float noise_tolerance, int threads)
{
    pail_assert(picture->colour && picture->albedo && picture->normal && picture->stride >= 3);
    const int pitch = pail_wide_pad(picture->width) + 2 * MARGIN;
    /* The odd cache line keeps the channels from all falling into the same sets. */
    const size_t channel_size = (size_t)pitch * picture->height + 16;
    g_autofree float *memory = g_new(float, CHANNEL_COUNT *channel_size);
    Filter filter = {picture, .kernels = PAIL_KERNEL_CHOOSE(pail_guided_filter_kernels)};
    float **channels = filter.channels;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        channels[channel] = memory + channel * channel_size + MARGIN;
    filter.guides = (PailGuideChannels){.width = picture->width,
                                        .height = picture->height,
                                        .pitch = pitch,
                                        .albedo = {channels[0], channels[1], channels[2]},
                                        .normal = {channels[3], channels[4], channels[5]},
                                        .nearness = channels[6],
                                        .slope = channels[7],
                                        .noise_tolerance = noise_tolerance};
    filter.light = light_channels(channels + GUIDE_CHANNELS);
    filter.spare = light_channels(channels + GUIDE_CHANNELS + LIGHT_CHANNELS);

    run_pass(&filter, threads, load_row);
    run_pass(&filter, threads, measure_row);
    run_pass(&filter, threads, pool_row);
    float *pooled = filter.spare.variance;
    filter.spare.variance = filter.light.variance;
    filter.light.variance = pooled;
    for (filter.step = 1; filter.step <= MARGIN; filter.step *= 2) {
        run_pass(&filter, threads, smooth_row);
        PailLightChannels smoothed = filter.spare;
        filter.spare = filter.light;
        filter.light = smoothed;
    }
    run_pass(&filter, threads, store_row);
}
