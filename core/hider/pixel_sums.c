#include "hider/pixel_sums.h"

#include "denoise/guided_filter.h"

#include <float.h>

size_t pail_pixel_sums_bytes(PailRect rect, int light_count)
{
    return pail_rect_area(rect) * (sizeof(PailPixelSum) + sizeof(int) + light_count * sizeof(PailVec3));
}

PailPixelSums pail_pixel_sums_new(PailRect rect, int light_count)
{
    size_t area = pail_rect_area(rect);
    return (PailPixelSums){rect, g_new0(PailPixelSum, area), g_new0(int, area), light_count,
                           g_new0(PailVec3, (area * light_count))};
}

void pail_pixel_sums_clear(PailPixelSums *sums)
{
    g_free(sums->pixels);
    g_free(sums->counts);
    g_free(sums->lights);
    *sums = (PailPixelSums){0};
}

static void add_guides(PailPixelSum *pixel, const PailCameraSamples *samples,
                       const PailCameraResults *results, int i)
{
    const int stride = samples->rays.stride;
    float share = 1 / (float)++pixel->guide_samples;
    float depth = pail_min(results->distance[i] * samples->depth_scale[i], FLT_MAX);
    for (int axis = 0; axis < 3; axis++) {
        pixel->albedo[axis] += (results->albedo[axis * stride + i] - pixel->albedo[axis]) * share;
        pixel->normal[axis] += (results->normal[axis * stride + i] - pixel->normal[axis]) * share;
    }
    pixel->coverage += (results->alpha[i] - pixel->coverage) * share;
    pixel->depth = pixel->guide_samples == 1 ? depth : pail_min(depth, pixel->depth);
}

void pail_pixel_sums_add(const PailPixelSums *sums, PailRect own, const PailCameraSamples *samples,
                         const PailCameraResults *results, int count)
{
    const int stride = samples->rays.stride;
    const float *colour = results->colour;
    own = pail_rect_intersect(own, sums->rect);
    for (int i = 0; i < count; i++) {
        int x = samples->x[i], y = samples->y[i], index = samples->index[i];
        if (x < own.x0 || x >= own.x1 || y < own.y0 || y >= own.y1)
            continue;
        size_t at = pail_pixel_sums_index(sums, x, y);
        PailPixelSum *pixel = &sums->pixels[at];
        PailFloat4 sample = {colour[i], colour[stride + i], colour[2 * stride + i], results->alpha[i]};
        pixel->sum = index == 0 ? sample : pixel->sum + sample;
        sums->counts[at] = index + 1;
        if (index == pixel->guide_samples && index < PAIL_GUIDE_SAMPLES)
            add_guides(pixel, samples, results, i);
        for (int light = 0; light < sums->light_count; light++) {
            PailVec3 *sum = &sums->lights[at * sums->light_count + light];
            PailVec3 part = pail_vec3_get(results->lights + 3 * light * stride, stride, i);
            *sum = index == 0 ? part : pail_vec3_add(*sum, part);
        }
    }
}

void pail_pixel_sums_average(const PailPixelSums *sums)
{
    for (size_t at = 0; at < pail_rect_area(sums->rect); at++) {
        PailFloat4 mean = sums->pixels[at].sum / (float)MAX(sums->counts[at], 1);
        memcpy(sums->pixels[at].colour, &mean, sizeof sums->pixels[at].colour);
    }
}

void pail_pixel_sums_smooth(const PailPixelSums *sums, int threads)
{
    PailPixelSum *first = sums->pixels;
    pail_guided_filter(&(PailNoisyPicture){pail_rect_width(sums->rect), pail_rect_height(sums->rect),
                                           sizeof *first / sizeof(float), first->colour, first->albedo,
                                           first->normal, &first->depth},
                       PAIL_TOLERANCE_OF_MEANS, threads);
}
