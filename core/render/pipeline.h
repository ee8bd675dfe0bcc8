/* All that is set up to render one frame, or a part of it: the shared stages, and what each thread has.
 */
#pragma once

#include "hider/face_cull.h"
#include "hider/filter.h"
#include "hider/hider.h"
#include "hider/ray_hider.h"
#include "render/profile.h"
#include "render/render_scene.h"

typedef struct {
    PailHiderWorker worker;
    PailHider hider;
    PailRayHider ray_hider;
    PailCellSums sums; /* of the tile that the ray hider is at */
    PailRayService *rays;
    PailIntegrator *integrator;
    PailFilm film;
    PailProfile *profile; /* the pipeline's */
} PailRenderThread;

typedef struct {
    const PailRenderContext *context;
    const PailRenderScene *scene;
    const PailFrame *frame; /* the scene's, or one that views it more coarsely */
    PailFilter *filter;
    PailTiling *tiling;
    PailRayCamera *ray_camera; /* for the ray hider; or NULL, and then REYES has the next five */
    PailView view;
    PailPatterns *patterns;
    PailSampleCuller culler;
    PailTree *tree;
    PailMemoBudget memos;
    PailRenderThread **threads;
    int thread_count;
    PailProfile *profile; /* or NULL */
} PailPipeline;

typedef struct {
    PailRect crop;
    int bucket_size; /* 0 for that of the job, the scene or the default */
    int threads;
    bool keep_grids;
    bool profiles;
} PailPipelineSettings;

PailPipeline *pail_pipeline_new(const PailRenderScene *scene, const PailFrame *frame,
                                const PailPipelineSettings *settings);
void pail_pipeline_free(PailPipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailPipeline, pail_pipeline_free)

/* From now on `scene` shades. The pipeline's frame must still outlive it. */
void pail_pipeline_move(PailPipeline *pipeline, const PailRenderScene *scene);

/* Of a pipeline that profiles, after a pass whose work is in `tally`; NULL for both if it was cancelled. */
const PailFrameCosts *pail_pipeline_costs(PailPipeline *pipeline, const PailWorkerStats *tally,
                                          PailArena *arena);

/* Fills the thread's film, which is in place, from what REYES has seen and shaded, and the media before it.
 */
void pail_pipeline_resolve(const PailPipeline *pipeline, PailRenderThread *thread,
                           const PailVisibility *visibility);

PailFilmFormat pail_pipeline_film_format(const PailPipeline *pipeline);
