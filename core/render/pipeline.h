/* All that is set up to render one frame, or a part of it: the shared stages, and what each thread has.
 */
#pragma once

#include "hider/face_cull.h"
#include "hider/filter.h"
#include "hider/hider.h"
#include "render/render_scene.h"

typedef struct {
    PailWorker worker;
    PailHider hider;
    PailRayService *rays;
    PailFilm film;
} PailRenderThread;

typedef struct {
    const PailRenderContext *context;
    const PailRenderScene *scene;
    const PailFrame *frame; /* the scene's, or one that views it more coarsely */
    PailView view;
    PailFilter *filter;
    PailPatterns *patterns;
    PailSampleCuller culler;
    PailTiling *tiling;
    PailTree *tree;
    PailRenderThread **threads;
    int thread_count;
} PailPipeline;

typedef struct {
    PailRect crop;
    int bucket_size; /* 0 for that of the job, the scene or the default */
    int threads;
    bool keep_grids;
} PailPipelineSettings;

PailPipeline *pail_pipeline_new(const PailRenderScene *scene, const PailFrame *frame,
                                const PailPipelineSettings *settings);
void pail_pipeline_free(PailPipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailPipeline, pail_pipeline_free)

/* From now on `scene` shades. The pipeline's frame must still outlive it. */
void pail_pipeline_move(PailPipeline *pipeline, const PailRenderScene *scene);

PailFilmFormat pail_pipeline_film_format(const PailPipeline *pipeline);
