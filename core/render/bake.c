#include "render/bake.h"

#include "base/strings.h"
#include "pointcloud/join.h"
#include "render/pipeline.h"
#include "render/record.h"
#include "scene/search.h"
#include "shading/bake.h"
#include "shading/displacement_bound.h"

/* A point is a disc, so a micropolygon may be at most twice as long as it is wide. */
#define LEAST_SLANT 0.5f

/* Of the levels of detail that fade into each other, the stronger is baked. */
#define BAKED_DETAIL 0.5f

/* A filter may reach this many pixels past the picture. */
enum { MARGIN = 4 };

typedef struct {
    const PailPipeline *pipeline;
    PailBake *bake;
    PailView view;
    PailDicer *dicers[2]; /* by Attribute "dice" "rasterorient" */
    PailDicer *trial_dicer;
} Sweep;

/* The sweep of one primitive. */
typedef struct {
    const Sweep *sweep;
    const PailPrimitive *primitive;
    const PailDicer *dicer;
    float reach; /* of its displacement */
    bool culls_backs;
} Walk;

static PailHiderWorker *worker_of(const Sweep *sweep, int thread)
{
    pail_assert(thread < sweep->pipeline->thread_count);
    return &sweep->pipeline->threads[thread]->worker;
}

static bool is_stopped(const Sweep *sweep)
{
    return atomic_load(sweep->pipeline->context->cancelled) || pail_bake_is_full(sweep->bake);
}

static bool is_in_view(const Sweep *sweep, PailBound bound)
{
    const PailCamera *camera = &sweep->pipeline->frame->camera;
    PailRect picture = {-MARGIN, -MARGIN, camera->width + MARGIN, camera->height + MARGIN};
    return !pail_rect_is_empty(pail_rect_intersect(pail_view_extent(&sweep->view, bound).cells, picture));
}

/* ---- Pieces */

typedef struct {
    const Walk *walk;
    PailPiece *const *pieces;
} Pieces;

static void sweep_piece(void *user, int index, int thread)
{
    const Walk *walk = ((const Pieces *)user)->walk;
    g_autoptr(PailPiece) piece = ((const Pieces *)user)->pieces[index];
    if (!piece || is_stopped(walk->sweep) ||
        !is_in_view(walk->sweep, pail_bound_pad(pail_piece_bound(piece), walk->reach)) ||
        (walk->culls_backs && pail_piece_faces_away(walk->dicer, piece)))
        return;
    PailHiderWorker *worker = worker_of(walk->sweep, thread);
    PailRefinement parts = {0};
    pail_meter_restart(&worker->meter);
    pail_piece_refine(walk->dicer, piece, worker->scratch, &parts);
    pail_meter_lap(&worker->meter, parts.grid ? PAIL_STAGE_DICE : PAIL_STAGE_SPLIT, NULL);
    if (!parts.grid) {
        pail_pool_for(parts.child_count, sweep_piece, &(Pieces){walk, parts.children});
        return;
    }
    pail_bake_grid(walk->sweep->bake, worker->shading, parts.grid);
    pail_meter_lap(&worker->meter, PAIL_STAGE_SHADE, NULL);
    pail_grid_free(parts.grid);
}

/* ---- Primitives */

typedef struct {
    const Sweep *sweep;
    const PailPrimitive *const *primitives;
} Primitives;

static void sweep_primitive(void *user, int index, int thread);

static bool is_switched_on(const PailAttributes *attributes, const char *name)
{
    const PailValue *value = pail_values_find(attributes->others, pail_intern_static(name));
    return !value || value->type == PAIL_TYPE_STRING || value->count == 0 || value->floats[0] != 0;
}

static void sweep_procedural(const Sweep *sweep, const PailPrimitive *primitive, PailBound bound)
{
    float detail = (float)pail_rect_area(pail_view_extent(&sweep->view, bound).cells);
    PailExpansion *expansion = pail_procedural_expand(sweep->pipeline->scene->frame, primitive, detail);
    pail_pool_for(expansion->primitive_count, sweep_primitive, &(Primitives){sweep, expansion->primitives});
    pail_expansion_free(expansion);
}

static void sweep_primitive(void *user, int index, int thread)
{
    const Sweep *sweep = ((const Primitives *)user)->sweep;
    const PailPrimitive *primitive = ((const Primitives *)user)->primitives[index];
    const PailAttributes *attributes = primitive->attributes;
    PailHiderWorker *worker = worker_of(sweep, thread);
    bool is_procedural = primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL;
    if (is_stopped(sweep) || !attributes->seen_by.camera || primitive->detail_range[0] > BAKED_DETAIL ||
        primitive->detail_range[1] <= BAKED_DETAIL ||
        !(is_procedural || pail_bake_expect(sweep->bake, worker->shading, primitive)))
        return;
    PailBound bound = pail_primitive_bound(NULL, primitive);
    Walk walk = {
        sweep, primitive, sweep->dicers[is_switched_on(attributes, "dice:rasterorient")],
        .reach = pail_displacement_bound(worker->shading, sweep->trial_dicer, primitive, worker->scratch)};
    if (!is_in_view(sweep, pail_bound_pad(bound, walk.reach)))
        return;
    if (is_procedural) {
        sweep_procedural(sweep, primitive, bound);
        return;
    }
    if (primitive->solid)
        pail_warning(sweep->pipeline->context->diagnostics, attributes->surface->where,
                     "bake3d takes the parts of a solid whole, with what its operations cut away");
    walk.culls_backs = attributes->sides == 1 && !primitive->solid && walk.reach == 0 &&
                       is_switched_on(attributes, "cull:backfacing");
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    PailPiece *piece = pail_piece_new(walk.dicer, primitive, worker->scratch);
    pail_arena_rewind(worker->scratch, mark);
    sweep_piece(&(Pieces){&walk, &piece}, 0, thread);
}

static void sweep_frame(const PailPipeline *pipeline, PailBake *bake)
{
    const PailFrame *frame = pipeline->scene->frame;
    /* Without the shape cache, nothing of a procedural outlives its expansion. */
    PailDicerSettings dicing = {
        .camera = &frame->camera,
        .rate_scale = 1,
        .threads = pipeline->thread_count,
        .plugin_folders = pipeline->context->job->plugin_folders,
        .diagnostics = pipeline->context->diagnostics,
    };
    Sweep sweep = {pipeline, bake, pail_view_new(&frame->camera, 1, 1),
                   .trial_dicer = pail_trial_dicer_new(&dicing)};
    for (int oriented = 0; oriented < 2; oriented++) {
        dicing.least_slant = oriented ? LEAST_SLANT : 1;
        sweep.dicers[oriented] = pail_dicer_new(&dicing);
    }
    pail_pool_run(pipeline->thread_count, frame->primitive_count, sweep_primitive,
                  &(Primitives){&sweep, frame->primitives});
    pail_dicer_free(sweep.dicers[0]);
    pail_dicer_free(sweep.dicers[1]);
    pail_dicer_free(sweep.trial_dicer);
}

/* ---- Files */

static void write_cloud(const PailRenderScene *scene, const PailBakedFile *file)
{
    const PailRenderContext *context = scene->context;
    g_autoptr(GError) error = NULL;
    g_autoptr(PailPointCloud) cloud = pail_point_cloud_join(file->parts, &error);
    bool moved = false;
    g_autofree char *path = pail_search_paths_output(scene->frame->options.search_paths, file->name, &moved);
    if (moved)
        pail_warning(context->diagnostics, file->where,
                     "there is no such Windows drive or share here, so the point cloud is \"%s\"", path);
    PailTextureTarget target = {path, file->where.file, file->where.line};
    const char *working_path = cloud ? context->observer->texture_begin(context->user, &target) : NULL;
    if (working_path)
        context->observer->texture_end(context->user, pail_point_cloud_write(cloud, working_path, &error) &&
                                                          !atomic_load(context->cancelled));
    if (error)
        pail_error(context->diagnostics, file->where, "cannot bake \"%s\": %s", file->name, error->message);
}

bool pail_bake_point_clouds(const PailRenderScene *scene, PailWorkerStats *work)
{
    const PailRenderContext *context = scene->context;
    if (atomic_load(context->cancelled) || !pail_frame_may_bake(scene->frame, context->shaders))
        return false;
    /* Only its threads are wanted. The ray hider's pipeline builds no tree, and needs a bucket for each. */
    PailFrame frame = *scene->frame;
    pail_options_use_camera_rays(&frame.options, 1);
    int threads = pail_context_threads(context);
    g_autoptr(PailPipeline) pipeline = pail_pipeline_new(
        scene, &frame,
        &(PailPipelineSettings){.crop = {0, 0, threads, 1}, .bucket_size = 1, .threads = threads});
    g_autoptr(PailBake) bake = pail_bake_new();
    sweep_frame(pipeline, bake);
    for (int thread = 0; thread < pipeline->thread_count; thread++)
        pail_tally_transfer(work, &pipeline->threads[thread]->worker.meter.stats);
    g_autoptr(GList) files = pail_bake_files(bake);
    for (const GList *link = files; link && !atomic_load(context->cancelled) && !pail_bake_is_full(bake);
         link = link->next)
        write_cloud(scene, link->data);
    return files != NULL;
}
