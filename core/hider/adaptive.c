#include "hider/adaptive.h"

#include "base/assert.h"

/* By then each cell of a pixel has a sample. */
enum { FEWEST_SAMPLES = 16 };

/* The threshold is for the noisiest pixels of a block. Once filtered, they have about this many times the
 * block's mean square. */
#define WORST_TO_MEAN 3.0f
/* One pixel with this many times the tolerance keeps its block going, however quiet the others are. */
#define OUTLIER 8.0f

/* About twice the square root of the samples, unless the scene says. */
static int first_check(const PailIntegratorOptions *integrator)
{
    int least = integrator->min_samples ? integrator->min_samples : (int)sqrt(4.0 * integrator->samples);
    return 1 << g_bit_storage(MAX(least, FEWEST_SAMPLES) - 1);
}

bool pail_adaptive_is_on(const PailOptions *options)
{
    const PailIntegratorOptions *integrator = &options->integrator;
    return options->hider == PAIL_HIDER_RAYTRACE && integrator->noise_threshold > 0 &&
           first_check(integrator) < integrator->samples;
}

PailAdaptiveRule pail_adaptive_rule_new(const PailFrame *frame, int x_apron, int y_apron)
{
    const PailOptions *options = &frame->options;
    if (!pail_adaptive_is_on(options))
        return (PailAdaptiveRule){0};
    const float threshold = options->integrator.noise_threshold;
    return (PailAdaptiveRule){.first_check = first_check(&options->integrator),
                              .tolerance = threshold * threshold / WORST_TO_MEAN,
                              .gain = fabsf(options->gain),
                              .x_apron = x_apron,
                              .y_apron = y_apron,
                              .width = frame->camera.width,
                              .height = frame->camera.height};
}

/* ---- Blocks. The first along each axis includes the apron, as the first tile does. */

static int block_start(int pixel, int apron)
{
    int block = MAX(pixel - apron, 0) / PAIL_ADAPTIVE_BLOCK;
    return block == 0 ? -apron : apron + block * PAIL_ADAPTIVE_BLOCK;
}

static int block_end(int pixel, int apron, int size)
{
    return apron + MIN((MAX(pixel - apron, 0) / PAIL_ADAPTIVE_BLOCK + 1) * PAIL_ADAPTIVE_BLOCK, size);
}

PailRect pail_adaptive_rule_widen(const PailAdaptiveRule *rule, PailRect pixels)
{
    if (rule->first_check == 0)
        return pixels;
    return (PailRect){block_start(pixels.x0, rule->x_apron), block_start(pixels.y0, rule->y_apron),
                      block_end(pixels.x1 - 1, rule->x_apron, rule->width),
                      block_end(pixels.y1 - 1, rule->y_apron, rule->height)};
}

/* ---- Judging */

int pail_adaptive_next_check(const PailAdaptiveRule *rule, int samples)
{
    return samples < rule->first_check ? rule->first_check : 1 << g_bit_storage(samples);
}

/* The squared error of the colour over its brightness, since the eye forgives more noise in more light, and
 * the squared error of alpha. A pixel that has found no light has learnt nothing of how rare it is. */
static float squared_noise(const PailAdaptiveRule *rule, const PailPixelNoise *pixel, int samples)
{
    PailFloat4 mean = (pixel->halves[0] + pixel->halves[1]) / (float)samples;
    PailFloat4 error = (pixel->halves[0] - pixel->halves[1]) / (float)samples;
    error *= error;
    float brightness = mean[0] + mean[1] + mean[2];
    return brightness > 0 ? rule->gain * (error[0] + error[1] + error[2]) / brightness + error[3] : INFINITY;
}

static void check_block(const PailAdaptiveRule *rule, PailRect block, int stride, int samples,
                        PailPixelNoise *noise)
{
    float sum = 0, worst = 0;
    for (int y = block.y0; y < block.y1; y++) {
        for (int x = block.x0; x < block.x1; x++) {
            float squared = squared_noise(rule, &noise[y * stride + x], samples);
            sum += squared;
            worst = pail_max(squared, worst);
        }
    }
    bool has_converged =
        sum < rule->tolerance * (float)pail_rect_area(block) && worst < OUTLIER * rule->tolerance;
    for (int y = block.y0; y < block.y1; y++) {
        for (int x = block.x0; x < block.x1; x++) {
            PailPixelNoise *pixel = &noise[y * stride + x];
            *pixel = (PailPixelNoise){{pixel->halves[0] + pixel->halves[1]}, has_converged ? samples : 0};
        }
    }
}

void pail_adaptive_check(const PailAdaptiveRule *rule, PailRect pixels, int samples, PailPixelNoise *noise)
{
    const int stride = pail_rect_width(pixels);
    for (int y = pixels.y0; y < pixels.y1; y = block_end(y, rule->y_apron, rule->height)) {
        for (int x = pixels.x0; x < pixels.x1; x = block_end(x, rule->x_apron, rule->width)) {
            PailRect block =
                pail_rect_within(pail_adaptive_rule_widen(rule, (PailRect){x, y, x + 1, y + 1}), pixels);
            pail_assert(block.x0 >= 0 && block.y0 >= 0 && block.x1 <= stride &&
                        block.y1 <= pail_rect_height(pixels));
            if (!noise[block.y0 * stride + block.x0].stopped_at)
                check_block(rule, block, stride, samples, noise);
        }
    }
}
