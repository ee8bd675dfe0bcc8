#include "hider/filter.h"

#include "base/filter_shapes.h"
#include "hider/cryptomatte.h"

#include <float.h>

/* `x` is the distance from the pixel's centre. Catmull-Rom and sinc keep their shape and are cut off at the
 * filter's width; the others stretch to fill it. */
static double profile(PailFilterKind kind, double x, double width)
{
    double part = 2 * x / width;
    switch (kind) {
    case PAIL_FILTER_TRIANGLE:
        return pail_filter_triangle(part);
    case PAIL_FILTER_CATMULL_ROM:
        return pail_filter_cubic(0, x);
    case PAIL_FILTER_GAUSSIAN:
        return pail_filter_gaussian(part);
    case PAIL_FILTER_SINC:
        return pail_filter_sinc(x);
    case PAIL_FILTER_MITCHELL:
        return pail_filter_mitchell(part);
    case PAIL_FILTER_BLACKMAN_HARRIS:
        return pail_filter_blackman_harris(part);
    default:
        return 1;
    }
}

/* The part of one cell that lies under the filter. */
typedef struct {
    double distance; /* of its middle from the pixel's centre */
    double share;
} Tap;

static Tap tap_at(const PailFilterAxis *axis, double width, int tap)
{
    double start = (double)(tap - axis->apron) / axis->samples - 0.5;
    double low = fmax(start, -width / 2);
    double high = fmin(start + 1.0 / axis->samples, width / 2);
    return high > low ? (Tap){fabs(low + high) / 2, (high - low) * axis->samples} : (Tap){0, 0};
}

static PailFilterAxis axis_new(const PailOptions *options, int samples, double width)
{
    /* Depth is never filtered across pixels, so a depth pass needs no apron. */
    if (options->depth_only)
        width = 1;
    PailFilterAxis axis = {.samples = samples, .apron = (int)fmax(0, ceil((width - 1) / 2 * samples - 1e-4))};
    /* Camera rays are drawn for whole pixels. */
    if (options->hider == PAIL_HIDER_RAYTRACE)
        axis.apron = (axis.apron + samples - 1) / samples * samples;
    axis.taps = samples + 2 * axis.apron;
    axis.weights = g_new(float, axis.taps);
    for (int i = 0; i < axis.taps; i++) {
        Tap tap = tap_at(&axis, width, i);
        axis.weights[i] = (float)(tap.share * profile(options->filter, tap.distance, width));
    }
    return axis;
}

static float *radial_table_new(const PailFilter *filter)
{
    const PailOptions *options = filter->options;
    float *table = g_new(float, filter->x.taps * filter->y.taps);
    for (int row = 0; row < filter->y.taps; row++) {
        for (int column = 0; column < filter->x.taps; column++) {
            Tap x = tap_at(&filter->x, options->filter_width, column);
            Tap y = tap_at(&filter->y, options->filter_height, row);
            table[row * filter->x.taps + column] =
                (float)(x.share * y.share *
                        profile(options->filter, hypot(x.distance, y.distance), options->filter_width));
        }
    }
    return table;
}

/* Filters white through the kernel itself, so that full coverage divides to an alpha of exactly 1. */
static float measure_total(PailFilter *filter)
{
    int stride = pail_wide_pad(filter->x.taps);
    g_autoptr(PailArena) arena = pail_arena_new();
    PailFloat4 *white = pail_arena_array(arena, PailFloat4, stride * filter->y.taps);
    for (int i = 0; i < stride * filter->y.taps; i++)
        white[i] = pail_float4(1);
    PailWide pixels[PAIL_LANES];
    filter->total = 1;
    PAIL_KERNEL_CHOOSE(pail_filter_kernels)
        ->rows(filter,
               &(PailFilterRows){white, stride, 1, false, pail_arena_array(arena, PailWide, stride), pixels});
    return pixels[0][0];
}

PailFilter *pail_filter_new(const PailOptions *options)
{
    PailFilter *filter = g_new0(PailFilter, 1);
    filter->options = options;
    filter->x = axis_new(options, options->x_samples, options->filter_width);
    filter->y = axis_new(options, options->y_samples, options->filter_height);
    if (options->filter == PAIL_FILTER_CATMULL_ROM)
        filter->table = radial_table_new(filter);
    filter->total = measure_total(filter);
    return filter;
}

static PailFilterAxis box_axis_new(PailFilterAxis axis)
{
    axis.weights = g_new(float, axis.taps);
    for (int i = 0; i < axis.taps; i++)
        axis.weights[i] = (float)(i >= axis.apron && i < axis.apron + axis.samples);
    return axis;
}

PailFilter *pail_filter_new_box(const PailFilter *like)
{
    PailFilter box = {.options = like->options, .x = box_axis_new(like->x), .y = box_axis_new(like->y)};
    box.total = measure_total(&box);
    return g_memdup2(&box, sizeof box);
}

int pail_filter_reach(float width)
{
    return (int)ceilf((width - 1) / 2);
}

/* A mean has been through a box already, so the profile is taken at points and not integrated. */
float *pail_filter_pixel_weights(PailFilterKind kind, float width)
{
    float *weights = g_new(float, pail_filter_reach(width) + 1);
    for (int i = 0; i <= pail_filter_reach(width); i++)
        weights[i] = (float)(fmin(width / 2 + 0.5 - i, 1) * profile(kind, fmin(i, width / 2), width));
    return weights;
}

void pail_filter_free(PailFilter *filter)
{
    g_free(filter->x.weights);
    g_free(filter->y.weights);
    g_free(filter->table);
    g_free(filter);
}

/* Over the pixel's own samples. The average leaves out those that hit nothing. */
static float filter_depth(const PailOptions *options, const PailFilm *film, int x, int y)
{
    float nearest = FLT_MAX;
    float farthest = 0;
    double sum = 0;
    int covered = 0;
    for (int row = 0; row < options->y_samples; row++) {
        const float *depths = pail_film_depths(film, x * options->x_samples, y * options->y_samples + row);
        for (int column = 0; column < options->x_samples; column++) {
            nearest = pail_min(depths[column], nearest);
            farthest = pail_max(depths[column], farthest);
            if (options->depth_filter == PAIL_DEPTH_AVERAGE && depths[column] < FLT_MAX) {
                sum += depths[column];
                covered++;
            }
        }
    }
    if (options->depth_filter == PAIL_DEPTH_MAX)
        return farthest;
    return covered ? (float)(sum / covered) : nearest;
}

/* `values` are every other of four floats. */
static void scatter_channels(const PailFloat4 *values, int count, int width, int channel_count, float *pixels)
{
    for (int pixel = 0; pixel < count; pixel++) {
        if (width == 4)
            pail_float4_store(pixels + pixel * channel_count, values[2 * pixel]);
        else
            memcpy(pixels + pixel * channel_count, values + 2 * pixel, width * sizeof(float));
    }
}

/* `pixels` starts at the layer's first channel. */
static void filter_layer(const PailFilter *filter, const PailFilm *film, int layer, int width,
                         PailRect bucket, PailArena *scratch, float *pixels)
{
    const int channel_count = filter->options->channel_count;
    PailArenaMark mark = pail_arena_mark(scratch);
    PailFilterRows rows = {.stride = pail_rect_width(film->cells), .count = pail_rect_width(bucket)};
    rows.sums = pail_arena_array(scratch, PailWide, pail_wide_pad(rows.stride));
    rows.pixels = pail_arena_array(scratch, PailWide, pail_wide_pad(rows.count));
    for (int y = bucket.y0; y < bucket.y1; y += 2) {
        rows.cells = pail_film_colors(film, layer, film->cells.x0, y * filter->y.samples - filter->y.apron);
        rows.has_second = y + 1 < bucket.y1;
        PAIL_KERNEL_CHOOSE(pail_filter_kernels)->rows(filter, &rows);
        for (int row = 0; row <= rows.has_second; row++, pixels += rows.count * channel_count)
            scatter_channels((const PailFloat4 *)rows.pixels + row, rows.count, width, channel_count, pixels);
    }
    pail_arena_rewind(scratch, mark);
}

void pail_filter_apply(const PailFilter *filter, const PailFilm *film, PailRect bucket, PailArena *scratch,
                       float *pixels)
{
    const PailOptions *options = filter->options;
    if (film->format.color_layers == 0 || film->is_blank)
        memset(pixels, 0, pail_rect_area(bucket) * options->channel_count * sizeof(float));
    for (int layer = 0, channel = 0; layer < film->format.color_layers && !film->is_blank; layer++) {
        if (layer > 0 && pail_output_is_cryptomatte(&options->outputs[layer - 1])) {
            float *pixel = pixels + channel;
            for (int y = bucket.y0; y < bucket.y1; y++)
                for (int x = bucket.x0; x < bucket.x1; x++, pixel += options->channel_count)
                    pail_cryptomatte_filter(filter, film, layer, x, y, pixel);
            layer += PAIL_CRYPTO_LAYERS - 1;
            channel += 4 * PAIL_CRYPTO_LAYERS;
            continue;
        }
        int width = layer == 0 ? 4 : pail_type_width(options->outputs[layer - 1].type);
        filter_layer(filter, film, layer, width, bucket, scratch, pixels + channel);
        channel += width + (layer == 0 && options->has_depth);
    }
    for (int y = bucket.y0; y < bucket.y1 && film->format.has_depth; y++)
        for (int x = bucket.x0; x < bucket.x1; x++, pixels += options->channel_count)
            pixels[4] = filter_depth(options, film, x, y);
}
