#include "render/inspect.h"

#include "hider/resolve.h"
#include "render/cache_fill.h"
#include "transport/path_recorder.h"

enum { MOST_SAMPLES = 1 << 22, MOST_PATHS = 256 };

typedef struct {
    PailInspection result;
    GArray *samples, *micropolygons, *costs;
    PailArena *hits;
    GStringChunk *names;
    PailPipeline *pipeline; /* only while it is being made */
    GArray *surfaces;       /* that the samples see; or NULL */
} Inspection;

static void add_surface(Inspection *inspection, const PailPrimitive *primitive, const PailHitDetail *hit)
{
    GArray *surfaces = inspection->surfaces;
    PailSurfaceDetail surface = {hit->object, hit->shader, primitive->attributes->shading_rate};
    for (guint i = 0; i < surfaces->len; i++) {
        const PailSurfaceDetail *known = &g_array_index(surfaces, PailSurfaceDetail, i);
        if (known->object == surface.object && known->shader == surface.shader)
            return;
    }
    g_array_append_val(surfaces, surface);
}

/* What a procedural has made may not last, nor may its name. */
static const char *keep_name(Inspection *inspection, const char *name)
{
    return g_string_chunk_insert_const(inspection->names, name);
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
        if (scene->inspection->surfaces)
            add_surface(scene->inspection, grid->primitive, &details[i]);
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
    for (int y = wanted.y0; y < wanted.y1; y++) {
        for (int x = wanted.x0; x < wanted.x1; x++) {
            int index = (y - tile->cells.y0) * tile->stride + x - tile->cells.x0;
            PailSampleDetail sample = describe_sample(scene, x, y, index);
            const PailHitStack *stack = pail_visibility_find_stack(visibility, index);
            PailHit opaque = pail_sample_tile_opaque_hit(tile, index);
            int time = pail_patterns_time(tile->patterns, x, y);
            if (stack)
                add_hits(scene, visibility->hits + stack->first, stack->count, time, &sample);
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
        thread->film.is_blank = true;
    else
        pail_pipeline_resolve(pipeline, thread, visibility);
    pail_film_write_blank(&thread->film);
    pail_sample_tile_place(thread->hider.tile);
    if (pipeline->patterns->block_count > 1)
        pail_sample_tile_prepare_blur(thread->hider.tile);

    g_autoptr(GHashTable) faces = g_hash_table_new(NULL, NULL);
    const char **names = pail_arena_array(thread->worker.scratch, const char *, visibility->grid_count);
    for (int grid = 0; grid < visibility->grid_count; grid++)
        if (visibility->grids[grid])
            names[grid] = keep_name(inspection, pail_primitive_name(visibility->grids[grid]->primitive));
    add_samples(&(Scene){inspection, thread, visibility, names, faces});
}

static void inspect_tiles(PailRenderThread *thread, Inspection *inspection)
{
    const PailPipeline *pipeline = inspection->pipeline;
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

/* A sample shows the surface where its path began to scatter, with all that the path brought. */
static void add_paths(void *user, const PailSampleBatch *batch)
{
    Inspection *inspection = user;
    const PailCamera *camera = &inspection->pipeline->frame->camera;
    const PailCameraSamples *samples = &batch->samples;
    const int stride = samples->rays.stride;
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
                                 keep_name(inspection, pail_primitive_name(primitive)),
                                 primitive->attributes->surface->name};
            sample.hits = pail_arena_copy(inspection->hits, &hit, sizeof hit);
            sample.hit_count = 1;
            if (inspection->surfaces)
                add_surface(inspection, primitive, &hit);
        }
        g_array_append_val(inspection->samples, sample);
    }
}

/* How many samples a pixel takes depends on its neighbours. A pipeline of its own finds that out, so that
 * their paths are neither recorded nor profiled. */
static void count_samples(const PailRenderScene *scene, PailRect rect, PailCellSums *sums)
{
    const PailOptions *options = &scene->frame->options;
    sums->samples = options->integrator.samples;
    if (!pail_adaptive_is_on(options))
        return;
    g_autoptr(PailPipeline) pipeline =
        pail_pipeline_new(scene, scene->frame, &(PailPipelineSettings){.crop = rect, .threads = 1});
    const PailRayHider *hider = &pipeline->threads[0]->ray_hider;
    pail_cell_sums_reset(sums, options, pail_pipeline_film_format(pipeline), rect, &hider->adaptive);
    pail_ray_hider_sample(hider, sums, options->integrator.samples);
}

static void inspect_paths(PailRenderThread *thread, Inspection *inspection)
{
    const PailPipeline *pipeline = inspection->pipeline;
    const PailRect rect = inspection->result.rect;
    PailCellSums counted = {0};
    count_samples(pipeline->scene, rect, &counted);
    thread->ray_hider.listener = add_paths;
    thread->ray_hider.user = inspection;
    pail_meter_restart(&thread->worker.meter);
    for (int y = rect.y0; y < rect.y1; y++) {
        for (int x = rect.x0; x < rect.x1 && !atomic_load(pipeline->context->cancelled); x++) {
            pail_cell_sums_reset(&thread->sums, &pipeline->frame->options,
                                 pail_pipeline_film_format(pipeline), (PailRect){x, y, x + 1, y + 1},
                                 &(PailAdaptiveRule){0});
            pail_ray_hider_sample(&thread->ray_hider, &thread->sums,
                                  pail_cell_sums_samples_at(&counted, x, y));
        }
    }
    pail_cell_sums_clear(&counted);
}

/* ---- The whole */

static void add_costs(Inspection *inspection)
{
    PailPipeline *pipeline = inspection->pipeline;
    const PailFrameCosts *costs =
        pail_pipeline_costs(pipeline, &pipeline->threads[0]->worker.meter.stats, inspection->hits);
    for (const PailFrameCost *cost = costs->items; cost < costs->items + costs->count; cost++) {
        PailCost own = {keep_name(inspection, cost->name), cost->shader, cost->seconds};
        if (cost->kind == PAIL_COST_OBJECT)
            g_array_append_val(inspection->costs, own);
    }
}

static Inspection *inspection_new(PailRect rect)
{
    Inspection inspection = {.result.rect = rect,
                             .samples = g_array_new(false, false, sizeof(PailSampleDetail)),
                             .micropolygons = g_array_new(false, false, sizeof(PailMicropolygon)),
                             .costs = g_array_new(false, false, sizeof(PailCost)),
                             .hits = pail_arena_new(),
                             .names = g_string_chunk_new(1024)};
    return g_memdup2(&inspection, sizeof inspection);
}

/* `recorder` may be NULL. False if the render is cancelled. */
static bool inspect(Inspection *inspection, const PailRenderScene *scene, PailPathRecorder *recorder)
{
    PailInspection *result = &inspection->result;
    PailPipelineSettings settings = {.crop = result->rect,
                                     .bucket_size =
                                         MAX(pail_rect_width(result->rect), pail_rect_height(result->rect)),
                                     .threads = 1,
                                     .profiles = true};
    pail_cache_fill(scene, NULL);
    g_autoptr(PailPipeline) pipeline = pail_pipeline_new(scene, scene->frame, &settings);
    inspection->pipeline = pipeline;
    pail_integrator_record(pipeline->threads[0]->integrator, recorder);
    unsigned mode = pail_cpu_flush_denormals();
    (pipeline->ray_camera ? inspect_paths : inspect_tiles)(pipeline->threads[0], inspection);
    pail_cpu_restore_mode(mode);
    add_costs(inspection);
    inspection->pipeline = NULL;

    result->samples = (void *)inspection->samples->data;
    result->sample_count = (int)inspection->samples->len;
    result->micropolygons = (void *)inspection->micropolygons->data;
    result->micropolygon_count = (int)inspection->micropolygons->len;
    result->costs = (void *)inspection->costs->data;
    result->cost_count = (int)inspection->costs->len;
    return !atomic_load(scene->context->cancelled);
}

PailInspection *pail_inspection_new(const PailRenderScene *scene, PailRect rect)
{
    const PailFrame *frame = scene->frame;
    rect = pail_rect_intersect(rect, (PailRect){0, 0, frame->camera.width, frame->camera.height});
    const PailOptions *options = &frame->options;
    bool traces = options->hider == PAIL_HIDER_RAYTRACE;
    int samples = traces ? options->integrator.samples : options->x_samples * options->y_samples;
    if (pail_rect_is_empty(rect) || pail_rect_area(rect) * samples > MOST_SAMPLES)
        return NULL;
    Inspection *inspection = inspection_new(rect);
    if (inspect(inspection, scene, NULL))
        return &inspection->result;
    pail_inspection_free(&inspection->result);
    return NULL;
}

void pail_inspection_free(PailInspection *inspection)
{
    Inspection *whole = (Inspection *)inspection;
    g_array_unref(whole->samples);
    g_array_unref(whole->micropolygons);
    g_array_unref(whole->costs);
    g_clear_pointer(&whole->surfaces, g_array_unref);
    pail_arena_free(whole->hits);
    g_string_chunk_free(whole->names);
    g_free(whole);
}

/* ---- One pixel's paths */

typedef struct {
    PailPixelDetail result;
    Inspection *inspection;
    PailPathRecorder *recorder;
    const PailCamera *camera;
    PailArea starts; /* of the paths from grids that count */
} PixelDetail;

/* A sample of REYES blends the colours of its micropolygon's corners, so the pixel's paths start at those. */
static PailArea find_starts(const PailRenderScene *scene, PailRect pixel)
{
    const float margin = 0.05f;
    PailArea area = {(float)pixel.x0, (float)pixel.y0, (float)pixel.x1, (float)pixel.y1};
    PailInspection *seen = pail_inspection_new(scene, pixel);
    for (int i = 0; seen && i < seen->micropolygon_count; i++) {
        for (int corner = 0; corner < 4; corner++) {
            float x = seen->micropolygons[i].x[corner], y = seen->micropolygons[i].y[corner];
            area = (PailArea){fminf(area.x0, x - margin), fminf(area.y0, y - margin),
                              fmaxf(area.x1, x + margin), fmaxf(area.y1, y + margin)};
        }
    }
    g_clear_pointer(&seen, pail_inspection_free);
    return area;
}

static bool wants_start(void *user, PailVec3 start)
{
    const PixelDetail *detail = user;
    PailVec3 raster = pail_matrix_point(&detail->camera->camera_to_raster, start);
    return raster.x >= detail->starts.x0 && raster.x <= detail->starts.x1 && raster.y >= detail->starts.y0 &&
           raster.y <= detail->starts.y1;
}

static int compare_paths(const void *a, const void *b)
{
    const float *left = ((const PailPathDetail *)a)->color, *right = ((const PailPathDetail *)b)->color;
    float difference = (right[0] + right[1] + right[2]) - (left[0] + left[1] + left[2]);
    return (difference > 0) - (difference < 0);
}

static void list_paths(PailPixelDetail *result, GArray *paths)
{
    g_array_sort(paths, compare_paths);
    result->paths = (void *)paths->data;
    result->path_count = MIN((int)paths->len, MOST_PATHS);
    result->traced_count = (int)paths->len;
    for (int i = result->traced_count; i-- > 0;)
        for (int channel = 0; channel < 3; channel++)
            result->traced_color[channel] += result->paths[i].color[channel];
}

PailPixelDetail *pail_pixel_detail_new(const PailRenderScene *scene, int x, int y)
{
    const PailCamera *camera = &scene->frame->camera;
    if (x < 0 || y < 0 || x >= camera->width || y >= camera->height)
        return NULL;
    PailRect pixel = {x, y, x + 1, y + 1};
    PixelDetail *detail = g_new(PixelDetail, 1);
    *detail = (PixelDetail){{.x = x, .y = y},
                            inspection_new(pixel),
                            pail_path_recorder_new(camera, wants_start, detail),
                            .camera = camera};
    if (scene->frame->options.hider == PAIL_HIDER_REYES)
        detail->starts = find_starts(scene, pixel);
    GArray *surfaces = detail->inspection->surfaces = g_array_new(false, false, sizeof(PailSurfaceDetail));
    if (!inspect(detail->inspection, scene, detail->recorder)) {
        pail_pixel_detail_free(&detail->result);
        return NULL;
    }
    detail->result.surfaces = (void *)surfaces->data;
    detail->result.surface_count = (int)surfaces->len;
    list_paths(&detail->result, pail_path_recorder_paths(detail->recorder));
    return &detail->result;
}

void pail_pixel_detail_free(PailPixelDetail *detail)
{
    PixelDetail *whole = (PixelDetail *)detail;
    pail_inspection_free(&whole->inspection->result);
    pail_path_recorder_free(whole->recorder);
    g_free(whole);
}
