#include "hider/ray_hider.h"

#include "base/assert.h"
#include "hider/cryptomatte.h"

#include <float.h>

float pail_sample_batch_depth(const PailSampleBatch *batch, int sample)
{
    return pail_min(batch->results.distance[sample] * batch->samples.depth_scale[sample], FLT_MAX);
}

/* ---- Adding a batch to the cells */

typedef struct {
    const PailSampleBatch *batch;
    const int32_t *cells; /* each sample's, as an index into a layer */
    PailFilm *film;
} Deposit;

static PailFloat4 *first_cell(const PailFilm *film, int layer)
{
    return pail_film_colors(film, layer, film->cells.x0, film->cells.y0);
}

/* One channel serves for all three. */
static void add_channels(const Deposit *deposit, int layer, const float *channels, int width)
{
    const int step = width == 3 ? deposit->batch->samples.rays.stride : 0;
    const float *alpha = deposit->batch->results.alpha;
    PailFloat4 *cells = first_cell(deposit->film, layer);
    for (int i = 0; i < deposit->batch->count; i++)
        cells[deposit->cells[i]] +=
            (PailFloat4){channels[i], channels[step + i], channels[2 * step + i], alpha[i]};
}

/* Where a surface stops the ray, alpha says all: the backdrop shows only through a matte. */
static void add_tints(const Deposit *deposit, int layer)
{
    const PailCameraResults *results = &deposit->batch->results;
    PailFloat4 *cells = first_cell(deposit->film, layer);
    for (int i = 0; i < deposit->batch->count; i++) {
        PailVec3 clear = pail_vec3_get(results->transmittance, deposit->batch->samples.rays.stride, i);
        float left = 1 - results->alpha[i];
        if (clear.x + clear.y + clear.z > 0)
            cells[deposit->cells[i]] += (PailFloat4){clear.x - left, clear.y - left, clear.z - left, 0};
    }
}

static void add_names(const Deposit *deposit, int layer, PailOutputSource source)
{
    const PailPrimitive *named = NULL;
    float id = 0;
    for (int i = 0; i < deposit->batch->count; i++) {
        const PailRayCoverage *coverage = &deposit->batch->results.coverage[i];
        for (int surface = 0; surface < PAIL_COVERING_SURFACES && coverage->primitives[surface]; surface++) {
            if (coverage->primitives[surface] != named) {
                named = coverage->primitives[surface];
                id = pail_cryptomatte_id(pail_cryptomatte_name(named, source));
            }
            pail_cryptomatte_add(deposit->film, first_cell(deposit->film, layer) + deposit->cells[i], id,
                                 coverage->shares[surface]);
        }
    }
}

static void add_depths(const Deposit *deposit, bool keeps_farthest)
{
    float *depths = pail_film_depths(deposit->film, deposit->film->cells.x0, deposit->film->cells.y0);
    for (int i = 0; i < deposit->batch->count; i++) {
        float depth = pail_sample_batch_depth(deposit->batch, i), *kept = &depths[deposit->cells[i]];
        *kept = keeps_farthest ? pail_max(depth, *kept) : pail_min(depth, *kept);
    }
}

static void add_to_halves(const PailRayHider *hider, const PailSampleBatch *batch, PailCellSums *sums)
{
    const PailCameraSamples *samples = &batch->samples;
    const int stride = samples->rays.stride,
              half = pail_adaptive_next_check(&hider->adaptive, sums->samples) / 2;
    const float *colour = batch->results.colour;
    for (int i = 0; i < batch->count; i++)
        pail_cell_sums_noise_at(sums, samples->x[i], samples->y[i])->halves[samples->index[i] >= half] +=
            (PailFloat4){colour[i], colour[stride + i], colour[2 * stride + i], batch->results.alpha[i]};
}

static void add_batch(const PailRayHider *hider, const PailSampleBatch *batch, PailCellSums *sums)
{
    const PailOptions *options = &hider->frame->options;
    const PailCameraSamples *samples = &batch->samples;
    const int stride = samples->rays.stride, side = hider->camera->cells;
    int32_t *cells = pail_arena_array(hider->worker->scratch, int32_t, batch->count);
    for (int i = 0; i < batch->count; i++) {
        cells[i] = (int32_t)pail_film_index(
            &sums->film, samples->x[i] * side + (int)(samples->within[i] * (float)side),
            samples->y[i] * side + (int)(samples->within[stride + i] * (float)side));
        sums->counts[cells[i]]++;
    }
    Deposit deposit = {batch, cells, &sums->film};
    add_channels(&deposit, 0, batch->results.colour, 3);
    for (int i = 0, channel = 0; i < options->output_count; i++) {
        const PailOutput *output = &options->outputs[i];
        if (output->source == PAIL_OUTPUT_BACKDROP_TINT)
            add_tints(&deposit, 1 + i);
        else if (!pail_output_is_cryptomatte(output))
            add_channels(&deposit, 1 + i, batch->results.outputs + channel * stride,
                         pail_type_width(output->type));
        else if (i == 0 || output[-1].source != output->source)
            add_names(&deposit, 1 + i, output->source);
        channel += pail_type_width(output->type);
    }
    if (sums->film.format.has_depth)
        add_depths(&deposit, options->depth_filter == PAIL_DEPTH_MAX);
    if (sums->noise)
        add_to_halves(hider, batch, sums);
}

/* ---- Tracing */

static PailSampleBatch batch_new(PailArena *arena, int count)
{
    int stride = pail_wide_pad(count);
    return (PailSampleBatch){count, pail_camera_samples_new(arena, stride),
                             pail_camera_results_new(arena, stride)};
}

/* Once its pixels and indices are set. The padding repeats the last sample. */
static PailCameraRays aim_batch(const PailRayHider *hider, const PailSampleBatch *batch)
{
    const PailCameraSamples *samples = &batch->samples;
    for (int i = batch->count; i < samples->rays.stride; i++) {
        samples->x[i] = samples->x[i - 1];
        samples->y[i] = samples->y[i - 1];
        samples->index[i] = samples->index[i - 1];
    }
    PAIL_KERNEL_CHOOSE(pail_camera_kernels)->aim(hider->camera, samples);
    return pail_camera_samples_rays(samples, batch->count);
}

/* Traces the samples that met a matte again, for the light on it: as the scene leaves it, and with nothing in
 * the way. */
static void catch_shadows(const PailRayHider *hider, const PailSampleBatch *batch, float *channels)
{
    PailArena *scratch = hider->worker->scratch;
    int *chosen = pail_arena_array(scratch, int, batch->count), count = 0;
    for (int i = 0; i < batch->count; i++)
        if (batch->results.primitives[i] && batch->results.primitives[i]->attributes->matte)
            chosen[count++] = i;
    if (count == 0)
        return;
    PailSampleBatch mattes = batch_new(scratch, count);
    for (int i = 0; i < count; i++) {
        mattes.samples.x[i] = batch->samples.x[chosen[i]];
        mattes.samples.y[i] = batch->samples.y[chosen[i]];
        mattes.samples.index[i] = batch->samples.index[chosen[i]];
    }
    PailCameraRays rays = aim_batch(hider, &mattes);
    rays.shades_mattes = true;
    for (int layer = 0; layer < 2; layer++) {
        rays.unobstructed = layer == 1;
        pail_integrator_trace_camera(hider->integrator, &rays, &mattes.results);
        for (int channel = 0; channel < 3; channel++, channels += batch->samples.rays.stride)
            for (int i = 0; i < count; i++)
                channels[chosen[i]] = mattes.results.colour[channel * rays.batch.stride + i];
    }
}

static void trace_batch(const PailRayHider *hider, const PailCameraRays *rays, PailSampleBatch *batch)
{
    const PailOptions *options = &hider->frame->options;
    const int stride = rays->batch.stride;
    const bool has_tint = pail_outputs_find(options, PAIL_OUTPUT_BACKDROP_TINT) >= 0;
    if (has_tint)
        batch->results.transmittance = pail_arena_array0(hider->worker->scratch, float, (3 * stride));
    if (options->output_count > (has_tint ? 1 : 0))
        batch->results.outputs = pail_arena_array(
            hider->worker->scratch, float, (pail_outputs_width(options, options->output_count) * stride));
    for (int i = 0; i < options->output_count && !batch->results.coverage; i++)
        if (pail_output_is_cryptomatte(&options->outputs[i]))
            batch->results.coverage = pail_arena_array(hider->worker->scratch, PailRayCoverage, stride);
    if (hider->pixel_sums)
        pail_camera_results_add_guides(&batch->results, hider->worker->scratch, stride,
                                       hider->pixel_sums->light_count);
    pail_integrator_trace_camera(hider->integrator, rays, &batch->results);
    int catcher = pail_outputs_find(options, PAIL_OUTPUT_SHADOW_CATCHER);
    if (catcher >= 0)
        catch_shadows(hider, batch, batch->results.outputs + pail_outputs_width(options, catcher) * stride);
}

/* ---- Batches */

/* Goes through the samples of each pixel in turn, so that neighbouring rays start alike. */
typedef struct {
    const PailCellSums *sums;
    int end_index;
    int x, y, index; /* the next */
} Cursor;

static void next_pixel(Cursor *cursor)
{
    cursor->index = cursor->sums->samples;
    if (++cursor->x == cursor->sums->pixels.x1) {
        cursor->x = cursor->sums->pixels.x0;
        cursor->y++;
    }
}

static void take_samples(Cursor *cursor, const PailCameraSamples *samples, int count)
{
    for (int i = 0; i < count;) {
        while (pail_cell_sums_has_stopped(cursor->sums, cursor->x, cursor->y))
            next_pixel(cursor);
        for (; i < count && cursor->index < cursor->end_index; i++) {
            samples->x[i] = cursor->x;
            samples->y[i] = cursor->y;
            samples->index[i] = cursor->index++;
        }
        if (cursor->index == cursor->end_index)
            next_pixel(cursor);
    }
}

static void sample_batch(const PailRayHider *hider, Cursor *cursor, int count, PailCellSums *sums)
{
    PailArena *scratch = hider->worker->scratch;
    PailMeter *meter = &hider->worker->meter;
    PailArenaMark mark = pail_arena_mark(scratch);
    PailSampleBatch batch = batch_new(scratch, count);
    take_samples(cursor, &batch.samples, count);
    PailCameraRays rays = aim_batch(hider, &batch);
    rays.omits_bounce = hider->omits_bounce;
    pail_meter_lap(meter, PAIL_STAGE_SAMPLE, NULL);

    trace_batch(hider, &rays, &batch);
    pail_meter_lap(meter, PAIL_STAGE_SHADE, NULL);

    add_batch(hider, &batch, sums);
    if (hider->pixel_sums)
        pail_pixel_sums_add(hider->pixel_sums, hider->own_pixels, &batch.samples, &batch.results, count);
    if (hider->listener)
        hider->listener(hider->user, &batch);
    meter->stats.counts[PAIL_COUNT_SAMPLES_TAKEN] += count;
    pail_meter_lap(meter, PAIL_STAGE_SAMPLE, NULL);
    pail_arena_rewind(scratch, mark);
}

static size_t count_sampling_pixels(const PailCellSums *sums)
{
    size_t count = pail_rect_area(sums->pixels);
    for (size_t pixel = 0; sums->noise && pixel < pail_rect_area(sums->pixels); pixel++)
        count -= sums->noise[pixel].stopped_at > 0;
    return count;
}

/* Brings the pixels that have not stopped up to `samples`. */
static bool sample_up_to(const PailRayHider *hider, PailCellSums *sums, int samples)
{
    Cursor cursor = {sums, samples, sums->pixels.x0, sums->pixels.y0, sums->samples};
    size_t left = count_sampling_pixels(sums) * (size_t)(samples - sums->samples);
    /* Batches of one size, so that the last is not left with a few paths. */
    size_t batches = MAX((left + PAIL_PATH_BATCH - 1) / PAIL_PATH_BATCH, 1);
    size_t size = (size_t)pail_wide_pad((int)((left + batches - 1) / batches));
    while (left > 0) {
        /* Between these two, what procedurals have made stays in memory. */
        if (atomic_load(hider->cancelled) || !pail_tracer_begin(hider->tracer))
            return false;
        int count = (int)MIN(size, left);
        sample_batch(hider, &cursor, count, sums);
        pail_tracer_end(hider->tracer);
        left -= count;
    }
    sums->samples = samples;
    return !atomic_load(hider->cancelled);
}

bool pail_ray_hider_sample(const PailRayHider *hider, PailCellSums *sums, int samples)
{
    pail_assert(samples > sums->samples);
    while (sums->samples < samples) {
        int check = sums->noise ? pail_adaptive_next_check(&hider->adaptive, sums->samples) : INT_MAX;
        if (!sample_up_to(hider, sums, MIN(samples, check)))
            return false;
        if (sums->samples == check)
            pail_adaptive_check(&hider->adaptive, sums->pixels, check, sums->noise);
    }
    return true;
}
