/* A separable filter: down the columns first, which runs over whole rows and so vectorises, then along the
 * one row that is left. */
#include "texture/pyramid.h"

#include "base/pool.h"

#include <string.h>

enum { MAX_FILTER_WIDTH = 16, BAND_TEXELS = 1 << 16, GROUP = 4 };

typedef float ChannelGroup __attribute__((vector_size(GROUP * sizeof(float))));

/* The weight at `x` texels from the centre of a filter that reaches to `radius`. */
typedef float (*Shape)(float x, float radius);

static float box(G_GNUC_UNUSED float x, G_GNUC_UNUSED float radius)
{
    return 1;
}

static float triangle(float x, float radius)
{
    return 1 - x / radius;
}

static float gaussian(float x, float radius)
{
    return expf(-2 * x * x / (radius * radius));
}

static float catmull_rom(float x, G_GNUC_UNUSED float radius)
{
    return x < 1 ? (3 * x - 5) * x * x + 2 : x < 2 ? ((5 - x) * x - 8) * x + 4 : 0;
}

static float mitchell(float x, float radius)
{
    x *= 2 / radius;
    return x < 1 ? (21 * x - 36) * x * x + 16 : ((36 - 7 * x) * x - 60) * x + 32;
}

static float sinc(float x, float radius)
{
    return x < 1e-4f ? 1 : sinf(PAIL_PI * x) / (PAIL_PI * x) * cosf(PAIL_PI / 2 * x / radius);
}

static float blackman_harris(float x, float radius)
{
    float angle = PAIL_PI * x / radius;
    return 0.35875f + 0.48829f * cosf(angle) + 0.14128f * cosf(2 * angle) + 0.01168f * cosf(3 * angle);
}

static Shape find_shape(const char *name)
{
    static const struct {
        const char *name;
        Shape shape;
    } shapes[] = {{"box", box},
                  {"triangle", triangle},
                  {"gaussian", gaussian},
                  {"catmull-rom", catmull_rom},
                  {"mitchell", mitchell},
                  {"sinc", sinc},
                  {"blackman-harris", blackman_harris}};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++)
        if (strcmp(name ? name : "box", shapes[i].name) == 0)
            return shapes[i].shape;
    return NULL;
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

static Taps make_taps(int from, int to, Shape shape, float width, PailWrap wrap)
{
    double scale = (double)from / to;
    float radius = pail_clamp(width, 1, MAX_FILTER_WIDTH) / 2;
    double reach = radius * scale;
    bool aligned = from == 2 * to && reach == floor(reach);
    Taps result = {.count = (int)ceil(2 * reach) + !aligned};
    result.taps = g_new(Tap, (size_t)to * result.count);
    for (int i = 0; i < to; i++) {
        Tap *taps = result.taps + (size_t)i * result.count;
        double centre = (i + 0.5) * scale;
        float total = 0;
        for (int k = 0; k < result.count; k++) {
            /* A texel counts by as much of it as lies under the filter. */
            int source = (int)floor(centre - reach) + k;
            double low = MAX(source, centre - reach), high = MIN(source + 1, centre + reach);
            float distance = (float)(fabs((low + high) / 2 - centre) / scale);
            taps[k] = (Tap){wrap_index(source, from, wrap),
                            high > low ? (float)(high - low) * shape(distance, radius) : 0};
            total += taps[k].weight;
        }
        for (int k = 0; k < result.count; k++)
            taps[k].weight /= total;
    }
    return result;
}

static void add_row(const uint8_t *restrict row, PailTexelDepth depth, size_t count, float weight,
                    float *restrict sums)
{
    if (depth == PAIL_DEPTH_BYTE)
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * row[i];
    else if (depth == PAIL_DEPTH_SHORT)
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * ((const uint16_t *)row)[i];
    else
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * ((const float *)row)[i];
}

static void store_row(const float *restrict values, PailTexelDepth depth, size_t count, uint8_t *restrict row)
{
    if (depth == PAIL_DEPTH_BYTE)
        for (size_t i = 0; i < count; i++)
            row[i] = (uint8_t)MIN(MAX((int)(values[i] + 0.5f), 0), UINT8_MAX);
    else if (depth == PAIL_DEPTH_SHORT)
        for (size_t i = 0; i < count; i++)
            ((uint16_t *)row)[i] = (uint16_t)MIN(MAX((int)(values[i] + 0.5f), 0), UINT16_MAX);
    else
        memcpy(row, values, count * sizeof(float));
}

/* A group may run past its texel's channels. The next texel overwrites that, and the rows are padded. */
static void shrink_row(const float *from, const Taps *across, int width, int channel_count, float *to)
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

typedef struct {
    const PailImage *from;
    PailImage *to;
    Taps across, down;
    int band_rows;
} Shrinking;

static void shrink_band(void *user, int index, G_GNUC_UNUSED int thread)
{
    const Shrinking *job = user;
    const PailTextureInfo *info = &job->to->info;
    size_t long_count = (size_t)job->from->info.width * info->channel_count;
    size_t short_count = (size_t)info->width * info->channel_count;
    g_autofree float *long_row = g_new0(float, long_count + GROUP);
    g_autofree float *short_row = g_new(float, short_count + GROUP);
    for (int y = index * job->band_rows; y < MIN((index + 1) * job->band_rows, info->height); y++) {
        const Tap *taps = job->down.taps + (size_t)y * job->down.count;
        memset(long_row, 0, long_count * sizeof(float));
        for (int k = 0; k < job->down.count; k++)
            add_row(pail_image_texel(job->from, 0, taps[k].source), info->depth, long_count, taps[k].weight,
                    long_row);
        shrink_row(long_row, &job->across, info->width, info->channel_count, short_row);
        store_row(short_row, info->depth, short_count, pail_image_texel(job->to, 0, y));
    }
}

static PailImage *shrink(const PailImage *from, Shape shape, const PailPyramidFilter *filter, GError **error)
{
    PailTextureInfo info = from->info;
    info.width = (info.width + 1) / 2;
    info.height = (info.height + 1) / 2;
    PailImage *to = pail_image_new(&info, error);
    if (!to)
        return NULL;
    Taps across = make_taps(from->info.width, info.width, shape, filter->width[0], info.wrap[0]);
    Taps down = make_taps(from->info.height, info.height, shape, filter->width[1], info.wrap[1]);
    Shrinking job = {from, to, across, down, BAND_TEXELS / info.width + 1};
    pail_pool_run(filter->threads, (info.height + job.band_rows - 1) / job.band_rows, shrink_band, &job);
    g_free(across.taps);
    g_free(down.taps);
    return to;
}

GPtrArray *pail_pyramid_new(PailImage *image, const PailPyramidFilter *filter, GError **error)
{
    g_autoptr(GPtrArray) levels = g_ptr_array_new_with_free_func((GDestroyNotify)pail_image_free);
    g_ptr_array_add(levels, image);
    Shape shape = find_shape(filter->name);
    if (!shape) {
        (void)pail_texture_fail(error, "there is no filter \"%s\"", filter->name);
        return NULL;
    }
    while (image->info.kind != PAIL_TEXTURE_SHADOW && (image->info.width > 1 || image->info.height > 1)) {
        if (!(image = shrink(image, shape, filter, error)))
            return NULL;
        g_ptr_array_add(levels, image);
    }
    return g_steal_pointer(&levels);
}
