/* All that is set up to render one frame, or a part of it: the shared stages, and a lane for each thread. */
#pragma once

#include "hider/face_cull.h"
#include "hider/filter.h"
#include "hider/hider.h"
#include "render/studio.h"

typedef struct {
    PailWorker worker;
    PailHider hider;
    PailRayService *rays;
    PailFilm film;
} PailLane;

typedef struct {
    const PailRenderContext *context;
    const PailStudio *studio;
    const PailFrame *frame; /* the studio's, or one that views it more coarsely */
    PailView view;
    PailFilter *filter;
    PailPatterns *patterns;
    PailSampleCuller culler;
    PailTiling *tiling;
    PailTree *tree;
    PailLane **lanes;
    int lane_count;
} PailPipeline;

typedef struct {
    PailRect crop;
    int bucket_size; /* 0 for that of the job, the scene or the default */
    int threads;
    bool keep_grids;
} PailPipelineSettings;

PailPipeline *pail_pipeline_new(const PailStudio *studio, const PailFrame *frame,
                                const PailPipelineSettings *settings);
void pail_pipeline_free(PailPipeline *pipeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailPipeline, pail_pipeline_free)

/* From now on `studio` shades. The pipeline's frame must still outlive it. */
void pail_pipeline_move(PailPipeline *pipeline, const PailStudio *studio);

PailFilmFormat pail_pipeline_film_format(const PailPipeline *pipeline);
