#include "hider/eye_media.h"

#include "hider/camera_rays.h"
#include "hider/resolve.h"
#include "transport/media.h"

/* The samples that are worked on together. */
enum { CHUNK = 256 };

/* A part of a sample's ray, which ends at a hit or at the far clipping plane. */
typedef struct {
    int sample;  /* in the chunk */
    int ordinal; /* among the sample's */
    float near, far;
    PailHit hit;        /* or one without a triangle */
    PailFloat4 clear;   /* what the surfaces before it let through */
    PailFloat4 opacity; /* of the hit */
    int path_count;     /* 0 if it meets no medium */
} Segment;

typedef struct {
    const PailEyeMedia *eye;
    const PailMedia *media;
    const PailVisibility *visibility;
    PailFilm *film;
    PailArena *scratch;
    PailRayCamera camera;
    int paths_per_sample;
    int output_count, output_width; /* of the outputs that the film has layers for: all or none */

    /* Of one chunk. */
    int first, count;
    PailCameraSamples samples;
    GArray *segments;
    /* For each segment, the means over its paths of the transmittance, the colour and the outputs. */
    float *means;
} Pass;

/* Where each part of a segment's means starts. */
enum { TRANSMITTANCE = 0, COLOUR = 3, OUTPUTS = 6 };

static Segment *segment_at(const Pass *pass, guint index)
{
    return &g_array_index(pass->segments, Segment, index);
}

static float *means_of(const Pass *pass, guint index)
{
    return pass->means + (size_t)index * (OUTPUTS + pass->output_width);
}

static int cell_x(const Pass *pass, int sample)
{
    return pass->visibility->cells.x0 + (pass->first + sample) % pail_rect_width(pass->visibility->cells);
}

static int cell_y(const Pass *pass, int sample)
{
    return pass->visibility->cells.y0 + (pass->first + sample) / pail_rect_width(pass->visibility->cells);
}

/* ---- Segments */

/* The very rays along which the hits were found. The padding repeats the last. */
static void aim_samples(Pass *pass)
{
    const PailPatterns *patterns = pass->eye->patterns;
    const int stride = pail_wide_pad(pass->count);
    PailCameraSamples *samples = &pass->samples;
    *samples = pail_camera_samples_new(pass->scratch, stride);
    samples->is_placed = true;
    for (int i = 0; i < stride; i++) {
        int x = cell_x(pass, MIN(i, pass->count - 1)), y = cell_y(pass, MIN(i, pass->count - 1));
        PailRect pixel =
            pail_rect_blocks((PailRect){x, y, x + 1, y + 1}, patterns->x_samples, patterns->y_samples);
        int column = x - pixel.x0 * patterns->x_samples, row = y - pixel.y0 * patterns->y_samples;
        int place =
            (pail_pattern_at(pixel.x0, pixel.y0) * patterns->y_samples + row) * patterns->row_stride + column;
        const PailBlockPattern *block =
            pail_patterns_block(patterns, x >> PAIL_BLOCK_SHIFT, y >> PAIL_BLOCK_SHIFT);
        PailWideInt lens = pail_wide_int(
            block->lens[(y & (PAIL_BLOCK_SIDE - 1)) * PAIL_BLOCK_SIDE + (x & (PAIL_BLOCK_SIDE - 1))]);
        samples->x[i] = pixel.x0;
        samples->y[i] = pixel.y0;
        samples->index[i] = (row * patterns->x_samples + column) * pass->paths_per_sample;
        samples->within[i] = patterns->x[place] / (float)patterns->x_samples;
        samples->within[stride + i] = patterns->y[place] / (float)patterns->y_samples;
        samples->lens[i] = pail_lens_u(lens)[0];
        samples->lens[stride + i] = -pail_lens_v(lens)[0]; /* the raster runs downward */
        samples->rays.time[i] = (float)pail_patterns_time(patterns, x, y) * 0x1p-16f;
    }
    PAIL_KERNEL_CHOOSE(pail_camera_kernels)->aim(&pass->camera, samples);
}

static float mean_of(PailFloat4 colour)
{
    return (colour[0] + colour[1] + colour[2]) / 3;
}

static void add_segments(const Pass *pass, int sample)
{
    const PailVisibility *visibility = pass->visibility;
    const PailRayBatch *rays = &pass->samples.rays;
    int index = (cell_y(pass, sample) - visibility->cells.y0) * visibility->stride + cell_x(pass, sample) -
                visibility->cells.x0;
    const PailHitStack *stack = pail_visibility_find_stack(visibility, index);
    PailHit opaque = {visibility->depth[index], visibility->triangle[index], visibility->weights[index]};
    const PailHit *hits = stack ? visibility->hits + stack->first : &opaque;
    int count = stack ? stack->count : opaque.triangle != PAIL_NO_TRIANGLE;
    Segment segment = {.sample = sample, .far = rays->near[sample], .clear = pail_float4(1)};
    for (; segment.ordinal <= count && mean_of(segment.clear) >= PAIL_LEAST_TRANSMITTANCE;
         segment.ordinal++) {
        segment.near = segment.far;
        segment.far = rays->far[sample];
        segment.hit = (PailHit){.triangle = PAIL_NO_TRIANGLE};
        segment.opacity = pail_float4(0);
        if (segment.ordinal < count) {
            segment.hit = hits[segment.ordinal];
            segment.far =
                pail_clamp(segment.hit.depth / pass->samples.depth_scale[sample], segment.near, segment.far);
            PailInterpolant interpolant =
                pail_interpolant_new(visibility->grids[pail_triangle_grid(segment.hit.triangle)], 0);
            segment.opacity = pail_interpolant_opacity(&interpolant, segment.hit);
        }
        g_array_append_val(pass->segments, segment);
        segment.clear -= segment.clear * segment.opacity;
    }
}

/* Makes `ray` the path of a segment that has this number. */
static void set_path(const Pass *pass, const Segment *segment, int number, const PailCameraSamples *paths,
                     int ray)
{
    const PailCameraSamples *samples = &pass->samples;
    const PailRayBatch *from = &samples->rays, *to = &paths->rays;
    int sample = segment->sample;
    pail_vec3_set(to->origin, to->stride, ray, pail_vec3_get(from->origin, from->stride, sample));
    pail_vec3_set(to->direction, to->stride, ray, pail_vec3_get(from->direction, from->stride, sample));
    to->near[ray] = segment->near;
    to->far[ray] = segment->far;
    to->time[ray] = from->time[sample];
    to->detail[ray] = from->detail[sample];
    paths->width[ray] = samples->width[sample];
    paths->spread[ray] = samples->spread[sample];
    paths->key[ray] = pail_hash_pair(samples->key[sample], segment->ordinal);
    paths->index[ray] = samples->index[sample] + number;
}

static bool needs_many_paths(PailMediumSpans spans)
{
    for (int i = 0; i < spans.count; i++)
        if (spans.items[i].medium->varies || pail_vec3_length(spans.items[i].medium->value.scattering) > 0)
            return true;
    return false;
}

/* Returns their sum. */
static int count_paths(const Pass *pass)
{
    PailArenaMark mark = pail_arena_mark(pass->scratch);
    const int count = (int)pass->segments->len, stride = pail_wide_pad(count);
    PailCameraSamples probes = pail_camera_samples_new(pass->scratch, stride);
    int32_t *active = pail_arena_array(pass->scratch, int32_t, stride);
    int32_t *kinds = pail_arena_array(pass->scratch, int32_t, stride);
    for (int i = 0; i < stride; i++) {
        set_path(pass, segment_at(pass, MIN(i, count - 1)), 0, &probes, i);
        active[i] = -(i < count && probes.rays.near[i] < probes.rays.far[i]);
        kinds[i] = PAIL_RAY_CAMERA;
    }
    PailMediaRays rays = {pass->eye->service, probes.rays, active, .kinds = kinds};
    pail_media_find_spans(pass->media, &rays);
    int total = 0;
    for (int i = 0; i < count; i++) {
        Segment *segment = segment_at(pass, i);
        segment->path_count = rays.spans[i].count > 0 || pail_media_glass_at_eye(pass->media)->count > 0;
        if (needs_many_paths(rays.spans[i]))
            segment->path_count =
                (int)ceilf((float)pass->paths_per_sample * pail_min(mean_of(segment->clear), 1));
        total += segment->path_count;
    }
    pail_arena_rewind(pass->scratch, mark);
    return total;
}

/* ---- Paths */

/* The next path of a chunk. */
typedef struct {
    guint segment;
    int number;
} Cursor;

static void add_means(float *means, const float *channels, int width, int stride, float share)
{
    for (int i = 0; i < width; i++)
        means[i] += channels[i * stride] * share;
}

static void trace_batch(const Pass *pass, Cursor *cursor, int count)
{
    PailArenaMark mark = pail_arena_mark(pass->scratch);
    const int stride = pail_wide_pad(count);
    PailCameraSamples paths = pail_camera_samples_new(pass->scratch, stride);
    guint *owners = pail_arena_array(pass->scratch, guint, count);
    for (int ray = 0; ray < count; ray++) {
        while (cursor->number == segment_at(pass, cursor->segment)->path_count)
            *cursor = (Cursor){.segment = cursor->segment + 1};
        owners[ray] = cursor->segment;
        set_path(pass, segment_at(pass, cursor->segment), cursor->number++, &paths, ray);
    }
    for (int ray = count; ray < stride; ray++)
        set_path(pass, segment_at(pass, cursor->segment), 0, &paths, ray);
    PailCameraRays rays = pail_camera_samples_rays(&paths, count);
    rays.only_media = true;
    PailCameraResults results = pail_camera_results_new(pass->scratch, stride);
    results.transmittance = pail_arena_array(pass->scratch, float, (3 * stride));
    if (pass->output_width > 0)
        results.outputs = pail_arena_array(pass->scratch, float, (pass->output_width * stride));
    pail_integrator_trace_camera(pass->eye->integrator, &rays, &results);
    for (int ray = 0; ray < count; ray++) {
        float *means = means_of(pass, owners[ray]),
              share = 1 / (float)segment_at(pass, owners[ray])->path_count;
        add_means(means + TRANSMITTANCE, results.transmittance + ray, 3, stride, share);
        add_means(means + COLOUR, results.colour + ray, 3, stride, share);
        if (results.outputs)
            add_means(means + OUTPUTS, results.outputs + ray, pass->output_width, stride, share);
    }
    pail_arena_rewind(pass->scratch, mark);
}

/* ---- Compositing */

static PailFloat4 colour_at(const float *means)
{
    return (PailFloat4){means[0], means[1], means[2], 0};
}

/* Writes one layer of the sample whose segments are those from `first` to `end`. The media's light for it is
 * at `channel` of the means. Returns what the sample covers of each colour. */
static PailFloat4 composite_layer(const Pass *pass, guint first, guint end, int layer, int channel)
{
    const int sample = segment_at(pass, first)->sample, x = cell_x(pass, sample), y = cell_y(pass, sample);
    PailFloat4 colour = {0}, covered = {0}, transmittance = pail_float4(1);
    for (guint i = first; i < end; i++) {
        const Segment *segment = segment_at(pass, i);
        if (segment->path_count > 0) {
            PailFloat4 before = segment->clear * transmittance,
                       left = colour_at(means_of(pass, i) + TRANSMITTANCE);
            colour += before * colour_at(means_of(pass, i) + channel);
            covered += before * (1 - left);
            transmittance *= left;
        }
        if (segment->hit.triangle == PAIL_NO_TRIANGLE)
            continue;
        const PailRasterGrid *grid = pass->visibility->grids[pail_triangle_grid(segment->hit.triangle)];
        PailInterpolant interpolant = pail_interpolant_for_slice(
            grid, &pass->eye->frame->options, layer,
            pail_raster_grid_slice_at(grid, pail_patterns_time(pass->eye->patterns, x, y)));
        colour += segment->clear * transmittance *
                  pail_interpolant_blend(&interpolant, interpolant.values, segment->hit.triangle,
                                         segment->hit.weights);
        if (!interpolant.is_matte)
            covered += segment->clear * transmittance * segment->opacity;
    }
    colour[3] = pail_max(mean_of(covered), 0);
    *pail_film_colors(pass->film, layer, x, y) = colour;
    return covered;
}

static void composite(const Pass *pass)
{
    const PailOptions *options = &pass->eye->frame->options;
    for (guint first = 0, end = 0; first < pass->segments->len; first = end) {
        bool meets_media = false;
        for (; end < pass->segments->len && segment_at(pass, end)->sample == segment_at(pass, first)->sample;
             end++)
            meets_media |= segment_at(pass, end)->path_count > 0;
        if (!meets_media)
            continue;
        PailFloat4 covered = composite_layer(pass, first, end, 0, COLOUR);
        int sample = segment_at(pass, first)->sample;
        for (int i = 0, channel = OUTPUTS; i < pass->output_count; i++) {
            const PailOutput *output = &options->outputs[i];
            if (output->source == PAIL_OUTPUT_BACKDROP_TINT)
                *pail_film_colors(pass->film, 1 + i, cell_x(pass, sample), cell_y(pass, sample)) =
                    pail_film_tint(1 - covered);
            else if (pail_output_is_light(output) || output->source == PAIL_OUTPUT_ALBEDO)
                composite_layer(pass, first, end, 1 + i, channel);
            channel += pail_type_width(output->type);
        }
    }
}

/* ---- The whole */

static void run_chunk(Pass *pass)
{
    PailArenaMark mark = pail_arena_mark(pass->scratch);
    aim_samples(pass);
    g_array_set_size(pass->segments, 0);
    for (int sample = 0; sample < pass->count; sample++)
        add_segments(pass, sample);
    pass->means =
        pail_arena_array0(pass->scratch, float, (pass->segments->len * (OUTPUTS + pass->output_width)));
    const PailRayScene *scene = pass->eye->service->tracer->builder.scene;
    Cursor cursor = {0};
    for (int left = count_paths(pass); left > 0 && !pail_ray_scene_is_cancelled(scene);
         left -= PAIL_PATH_BATCH)
        trace_batch(pass, &cursor, MIN(left, PAIL_PATH_BATCH));
    composite(pass);
    pail_arena_rewind(pass->scratch, mark);
}

bool pail_eye_media_composite(const PailEyeMedia *eye, const PailVisibility *visibility, PailFilm *film)
{
    const PailOptions *options = &eye->frame->options;
    const PailMedia *media = options->depth_only ? NULL : pail_integrator_media(eye->integrator);
    if (!media)
        return false;
    const int output_count = film->format.color_layers - 1;
    pail_assert(visibility->depth);
    pail_assert(output_count == 0 || output_count == options->output_count);
    pail_film_write_blank(film);
    g_autoptr(GArray) segments = g_array_new(false, false, sizeof(Segment));
    Pass pass = {eye,
                 media,
                 visibility,
                 film,
                 eye->service->scratch,
                 .paths_per_sample =
                     (options->integrator.samples - 1) / (options->x_samples * options->y_samples) + 1,
                 .output_count = output_count,
                 .output_width = pail_outputs_width(options, output_count),
                 .segments = segments};
    pail_ray_camera_init(&pass.camera, eye->frame);
    const int total = (int)pail_rect_area(visibility->cells);
    for (; pass.first < total && pail_tracer_begin(eye->service->tracer); pass.first += CHUNK) {
        pass.count = MIN(total - pass.first, CHUNK);
        run_chunk(&pass);
        pail_tracer_end(eye->service->tracer);
    }
    return true;
}
