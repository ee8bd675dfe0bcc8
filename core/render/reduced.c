#include "render/reduced.h"

#include "base/float4.h"

enum { MOST_PIXELS = 60000, FEWEST_PIXELS = 2000, PIXELS_BEFORE_TIMING = 8000, SAMPLES_ACROSS = 2 };

int pail_reduced_factor(const PailFrame *whole, double pixels)
{
    return (int)ceil(
        sqrt((double)pail_rect_area(whole->options.crop) / CLAMP(pixels, FEWEST_PIXELS, MOST_PIXELS)));
}

double pail_reduced_pixels_within(double seconds, double seconds_per_pixel)
{
    return seconds_per_pixel > 0 ? seconds / seconds_per_pixel : PIXELS_BEFORE_TIMING;
}

void pail_reduced_set(PailReduced *reduced, const PailFrame *whole, int factor)
{
    pail_reduced_clear(reduced);
    reduced->frame = *whole;
    reduced->factor = factor;
    PailCamera *camera = &reduced->frame.camera;
    PailOptions *options = &reduced->frame.options;
    PailMatrix scaling = pail_matrix_scaling(pail_vec3(1.0f / factor, 1.0f / factor, 1));
    camera->camera_to_raster = pail_matrix_multiply(&camera->camera_to_raster, &scaling);
    camera->width = (camera->width + factor - 1) / factor;
    camera->height = (camera->height + factor - 1) / factor;
    options->crop = pail_rect_blocks(options->crop, factor, factor);
    options->x_samples = options->y_samples = SAMPLES_ACROSS;
    options->filter = PAIL_FILTER_BOX;
    options->filter_width = options->filter_height = 1;
    options->bucket_size = 0;
    reduced->pixels = g_new0(float, pail_rect_area(options->crop) * options->channel_count);
}

void pail_reduced_clear(PailReduced *reduced)
{
    g_clear_pointer(&reduced->pixels, g_free);
}

/* Counted from the crop's corner. */
static float *pixel_at(const PailReduced *reduced, int x, int y)
{
    const PailOptions *options = &reduced->frame.options;
    return reduced->pixels + ((size_t)y * pail_rect_width(options->crop) + x) * options->channel_count;
}

static void collect(void *user, const PailBucketRecord *record, const float *pixels)
{
    const PailReduced *reduced = user;
    const PailOptions *options = &reduced->frame.options;
    PailRect rect = pail_rect_within(record->rect, options->crop);
    size_t row_length = (size_t)pail_rect_width(rect) * options->channel_count;
    for (int y = rect.y0; y < rect.y1; y++, pixels += row_length)
        memcpy(pixel_at(reduced, rect.x0, y), pixels, row_length * sizeof(float));
}

PailPass pail_reduced_pass(PailReduced *reduced)
{
    return (PailPass){.start = pail_clock_seconds(), .is_draft = true, .collect = collect, .user = reduced};
}

/* Only colour and alpha are blended: a blend of depths or of Cryptomatte's hashes means nothing. */
static void enlarge_row(const PailReduced *reduced, const PailLinearTaps *columns, int count, int y,
                        float *pixels)
{
    const PailOptions *options = &reduced->frame.options;
    const int channel_count = options->channel_count;
    PailLinearTaps row = pail_reduced_locate(y, reduced->factor, options->crop.y0, options->crop.y1);
    const float *upper = pixel_at(reduced, 0, row.first), *lower = pixel_at(reduced, 0, row.second);
    for (const PailLinearTaps *column = columns; column < columns + count;
         column++, pixels += channel_count) {
        int first = column->first * channel_count, second = column->second * channel_count;
        const float *nearest = (row.blend < 0.5f ? upper : lower) + (column->blend < 0.5f ? first : second);
        /* In fours, from the last channel back; what spills into the colour is replaced. */
        for (int end = channel_count; end > 4; end -= 4)
            pail_float4_store(pixels + end - 4, pail_float4_load(nearest + end - 4));
        PailFloat4 left = pail_float4_load(upper + first), right = pail_float4_load(upper + second);
        left += (pail_float4_load(lower + first) - left) * row.blend;
        right += (pail_float4_load(lower + second) - right) * row.blend;
        pail_float4_store(pixels, left + (right - left) * column->blend);
    }
}

void pail_reduced_enlarge(void *reduced, PailRect band, float *pixels)
{
    const PailReduced *small = reduced;
    const PailOptions *options = &small->frame.options;
    int width = pail_rect_width(band);
    g_autofree PailLinearTaps *columns = g_new(PailLinearTaps, width);
    for (int column = 0; column < width; column++)
        columns[column] =
            pail_reduced_locate(band.x0 + column, small->factor, options->crop.x0, options->crop.x1);
    for (int y = band.y0; y < band.y1; y++, pixels += (size_t)width * options->channel_count)
        enlarge_row(small, columns, width, y, pixels);
}
