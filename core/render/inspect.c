#include "render/inspect.h"

#include "hider/cryptomatte.h"
#include "hider/resolve.h"
#include "render/pipeline.h"

enum { MOST_SAMPLES = 1 << 22 };

typedef struct {
    PailInspection result;
    GArray *samples, *micropolygons, *costs;
    PailArena *hits;
    PailPipeline *pipeline; /* only while it is being made */
    double batch_start;     /* of camera rays */
} Inspection;

static void add_cost(void *user, const PailPrimitive *primitive, double seconds)
{
    GArray *costs = user;
    PailCost cost = {pail_primitive_name(primitive), primitive->attributes->surface->name, seconds};
    for (guint i = costs->len; i-- > 0;) {
        PailCost *known = &g_array_index(costs, PailCost, i);
        if (known->object == cost.object && known->shader == cost.shader) {
            known->seconds += seconds;
            return;
        }
    }
    g_array_append_val(costs, cost);
}

static int compare_costs(const void *a, const void *b)
{
    double difference = ((const PailCost *)b)->seconds - ((const PailCost *)a)->seconds;
    return (difference > 0) - (difference < 0);
}

/* ---- REYES */

/* One tile, finished but not yet forgotten. */
typedef struct {
    Inspection *inspection;
    const PailRenderThread *thread;
    const PailVisibility *visibility;
    const char **names; /* for each grid */
    GHashTable *faces;  /* that are listed */
} Scene;

static void add_micropolygon(const Scene *scene, int32_t triangle)
{
    if (!g_hash_table_add(scene->faces, GINT_TO_POINTER(triangle >> 1)))
        return;
    const PailView *view = &scene->inspection->pipeline->view;
    const PailRasterGrid *grid = scene->visibility->grids[pail_triangle_grid(triangle)];
    PailMicropolygon micropolygon;
    for (int corner = 0; corner < 4; corner++) {
        PailFloat4 vertex = grid->vertices[grid->faces[pail_triangle_face(triangle)].corners[corner]];
        /* It has no outline if it reaches behind the eye at shutter open. */
        if (isnan(vertex[0]))
            return;
        micropolygon.x[corner] = vertex[0] / view->x_samples;
        micropolygon.y[corner] = vertex[1] / view->y_samples;
    }
    g_array_append_val(scene->inspection->micropolygons, micropolygon);
}

static void add_hits(const Scene *scene, const PailHit *hits, int count, int time, PailSampleDetail *sample)
{
    PailHitDetail *details = pail_arena_array(scene->inspection->hits, PailHitDetail, count);
    sample->hits = details;
    sample->hit_count = count;
    for (int i = 0; i < count; i++) {
        int number = pail_triangle_grid(hits[i].triangle);
        const PailRasterGrid *grid = scene->visibility->grids[number];
        PailInterpolant interpolant = pail_interpolant_for_slice(
            grid, &scene->inspection->pipeline->frame->options, 0, pail_raster_grid_slice_at(grid, time));
        PailFloat4 color =
            pail_interpolant_blend(&interpolant, interpolant.values,
                                   pail_raster_grid_is_shaded(grid) ? hits[i].triangle : 0, hits[i].weights);
        PailFloat4 opacity = pail_interpolant_opacity(&interpolant, hits[i]);
        details[i] = (PailHitDetail){hits[i].depth,
                                     {color[0], color[1], color[2]},
                                     {opacity[0], opacity[1], opacity[2]},
                                     scene->names[number],
                                     grid->primitive->attributes->surface->name};
        add_micropolygon(scene, hits[i].triangle);
    }
}

static PailSampleDetail describe_sample(const Scene *scene, int x, int y, int index)
{
    const PailCamera *camera = &scene->inspection->pipeline->frame->camera;
    const PailSampleTile *tile = scene->thread->hider.tile;
    PailSampleDetail sample = {.x = tile->x[index] / tile->view->x_samples,
                               .y = tile->y[index] / tile->view->y_samples,
                               .time = camera->shutter_open};
    if (tile->has_blur)
        sample.time = pail_lerp(camera->shutter_open, camera->shutter_close,
                                pail_moment_time(pail_wide_int(tile->moment[index]))[0]);
    if (camera->lens_radius > 0) {
        sample.lens_u = pail_lens_u(pail_wide_int(tile->lens[index]))[0];
        sample.lens_v = pail_lens_v(pail_wide_int(tile->lens[index]))[0];
    }
    pail_float4_store(sample.color, *pail_film_colors(&scene->thread->film, 0, x, y));
    return sample;
}

static void add_samples(const Scene *scene)
{
    const PailVisibility *visibility = scene->visibility;
    const PailSampleTile *tile = scene->thread->hider.tile;
    PailRect pixels = scene->inspection->result.rect;
    PailRect wanted = {pixels.x0 * tile->view->x_samples, pixels.y0 * tile->view->y_samples,
                       pixels.x1 * tile->view->x_samples, pixels.y1 * tile->view->y_samples};
    wanted = pail_rect_intersect(wanted, tile->cells);
    int stack = 0;
    for (int y = wanted.y0; y < wanted.y1; y++) {
        for (int x = wanted.x0; x < wanted.x1; x++) {
            int index = (y - tile->cells.y0) * tile->stride + x - tile->cells.x0;
            PailSampleDetail sample = describe_sample(scene, x, y, index);
            while (stack < visibility->stack_count && visibility->stacks[stack].sample < index)
                stack++;
            PailHit opaque = pail_sample_tile_opaque_hit(tile, index);
            int time = pail_patterns_time(tile->patterns, x, y);
            if (stack < visibility->stack_count && visibility->stacks[stack].sample == index)
                add_hits(scene, visibility->hits + visibility->stacks[stack].first,
                         visibility->stacks[stack].count, time, &sample);
            else if (opaque.triangle != PAIL_NO_TRIANGLE)
                add_hits(scene, &opaque, 1, time, &sample);
            g_array_append_val(scene->inspection->samples, sample);
        }
    }
}

static void inspect_tile(Inspection *inspection, PailRenderThread *thread, const PailVisibility *visibility)
{
    const PailPipeline *pipeline = inspection->pipeline;
    pail_film_place(&thread->film, (PailFilmFormat){.color_layers = 1}, visibility->cells);
    if (pipeline->frame->options.depth_only)
        memset(thread->film.values, 0, thread->film.bytes);
    else
        pail_resolve(visibility, pipeline->frame, pipeline->patterns, thread->worker.scratch, &thread->film);
    if (pipeline->patterns->block_count > 1)
        pail_sample_tile_prepare_blur(thread->hider.tile);

    g_autoptr(GHashTable) faces = g_hash_table_new(NULL, NULL);
    const char **names = pail_arena_array(thread->worker.scratch, const char *, visibility->grid_count);
    for (int grid = 0; grid < visibility->grid_count; grid++)
        names[grid] =
            visibility->grids[grid] ? pail_primitive_name(visibility->grids[grid]->primitive) : NULL;
    add_samples(&(Scene){inspection, thread, visibility, names, faces});
}

static void inspect_tiles(PailRenderThread *thread, Inspection *inspection)
{
    const PailPipeline *pipeline = inspection->pipeline;
    thread->worker.meter.listener = add_cost;
    thread->worker.meter.user = inspection->costs;
    for (int rank = 0; rank < pipeline->tiling->count && !atomic_load(pipeline->context->cancelled); rank++) {
        int bucket = pipeline->tiling->order[rank];
        PailArenaMark mark = pail_arena_mark(thread->worker.scratch);
        pail_meter_restart(&thread->worker.meter);
        PailVisibility visibility =
            pail_hider_see(&thread->hider, pail_tiling_tile(pipeline->tiling, bucket));
        pail_hider_shade(&thread->hider, &visibility);
        if (!atomic_load(pipeline->context->cancelled))
            inspect_tile(inspection, thread, &visibility);
        pail_hider_finish_tile(&thread->hider, bucket);
        pail_arena_rewind(thread->worker.scratch, mark);
    }
}

/* ---- Camera rays */

/* A sample shows the surface where its path began to scatter, with all that the path brought. Paths are
 * traced together, so the time of a batch is shared evenly among them. */
static void add_paths(void *user, const PailSampleBatch *batch)
{
    Inspection *inspection = user;
    const PailCamera *camera = &inspection->pipeline->frame->camera;
    const PailCameraSamples *samples = &batch->samples;
    const int stride = samples->rays.stride;
    double seconds = (pail_clock_seconds() - inspection->batch_start) / batch->count;
    for (int i = 0; i < batch->count; i++) {
        const float *colour = batch->results.colour + i;
        float alpha = batch->results.alpha[i];
        PailSampleDetail sample = {
            .x = (float)samples->x[i] + samples->within[i],
            .y = (float)samples->y[i] + samples->within[stride + i],
            .time = pail_lerp(camera->shutter_open, camera->shutter_close, samples->rays.time[i]),
            .lens_u = samples->lens[i],
            .lens_v = samples->lens[stride + i],
            .color = {colour[0], colour[stride], colour[2 * stride], alpha},
        };
        const PailPrimitive *primitive = batch->results.primitives[i];
        if (primitive) {
            PailHitDetail hit = {pail_sample_batch_depth(batch, i),
                                 {colour[0], colour[stride], colour[2 * stride]},
                                 {alpha, alpha, alpha},
                                 pail_primitive_name(primitive),
                                 primitive->attributes->surface->name};
            sample.hits = pail_arena_copy(inspection->hits, &hit, sizeof hit);
            sample.hit_count = 1;
            add_cost(inspection->costs, primitive, seconds);
        }
        g_array_append_val(inspection->samples, sample);
    }
    inspection->batch_start = pail_clock_seconds();
}

/* Pixel by pixel, so that a batch seldom spans objects of different cost. */
static void inspect_paths(PailRenderThread *thread, Inspection *inspection)
{
    const PailOptions *options = &inspection->pipeline->frame->options;
    const PailRect rect = inspection->result.rect;
    const int side = options->x_samples;
    thread->ray_hider.listener = add_paths;
    thread->ray_hider.user = inspection;
    inspection->batch_start = pail_clock_seconds();
    for (int y = rect.y0; y < rect.y1; y++) {
        for (int x = rect.x0; x < rect.x1; x++) {
            pail_cell_sums_reset(&thread->sums, options, pail_pipeline_film_format(inspection->pipeline),
                                 (PailRect){x * side, y * side, (x + 1) * side, (y + 1) * side});
            if (!pail_ray_hider_sample(&thread->ray_hider, &thread->sums, options->integrator.samples))
                return;
        }
    }
}

/* ---- The whole */

PailInspection *pail_inspection_new(const PailRenderScene *scene, PailRect rect)
{
    const PailFrame *frame = scene->frame;
    rect = pail_rect_intersect(rect, (PailRect){0, 0, frame->camera.width, frame->camera.height});
    const PailOptions *options = &frame->options;
    bool traces = options->hider == PAIL_HIDER_RAYTRACE;
    int samples = traces ? options->integrator.samples : options->x_samples * options->y_samples;
    if (pail_rect_is_empty(rect) || pail_rect_area(rect) * samples > MOST_SAMPLES)
        return NULL;
    PailPipelineSettings settings = {
        .crop = rect, .bucket_size = MAX(pail_rect_width(rect), pail_rect_height(rect)), .threads = 1};
    Inspection *inspection = g_new0(Inspection, 1);
    inspection->result.rect = rect;
    inspection->samples = g_array_new(false, false, sizeof(PailSampleDetail));
    inspection->micropolygons = g_array_new(false, false, sizeof(PailMicropolygon));
    inspection->costs = g_array_new(false, false, sizeof(PailCost));
    inspection->hits = pail_arena_new();
    inspection->pipeline = pail_pipeline_new(scene, frame, &settings);
    unsigned mode = pail_cpu_flush_denormals();
    (traces ? inspect_paths : inspect_tiles)(inspection->pipeline->threads[0], inspection);
    pail_cpu_restore_mode(mode);
    g_clear_pointer(&inspection->pipeline, pail_pipeline_free);

    g_array_sort(inspection->costs, compare_costs);
    PailInspection *result = &inspection->result;
    result->samples = (void *)inspection->samples->data;
    result->sample_count = (int)inspection->samples->len;
    result->micropolygons = (void *)inspection->micropolygons->data;
    result->micropolygon_count = (int)inspection->micropolygons->len;
    result->costs = (void *)inspection->costs->data;
    result->cost_count = (int)inspection->costs->len;
    if (atomic_load(scene->context->cancelled))
        g_clear_pointer(&result, pail_inspection_free);
    return result;
}

void pail_inspection_free(PailInspection *inspection)
{
    Inspection *whole = (Inspection *)inspection;
    g_array_unref(whole->samples);
    g_array_unref(whole->micropolygons);
    g_array_unref(whole->costs);
    pail_arena_free(whole->hits);
    g_free(whole);
}
