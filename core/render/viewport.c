#include "render/viewport.h"

#include "render/delivery.h"
#include "render/stopwatch.h"

void pail_viewport_clear(PailViewport *viewport)
{
    g_clear_pointer(&viewport->replay, pail_replay_free);
    g_clear_pointer(&viewport->pipeline, pail_pipeline_free);
    g_clear_pointer(&viewport->source, pail_frame_unref);
}

static bool replay_or_render(PailViewport *viewport, PailPass pass)
{
    if (viewport->replay) {
        pail_replay_rewind(viewport->replay);
        pass.play = viewport->replay;
        return pail_schedule_frame(viewport->pipeline, &pass);
    }

    const PailOptions *options = &viewport->frame->options;
    /* A frame that goes on from a checkpoint does not see all its tiles. */
    bool keeps = viewport->keeps && !options->depth_only && options->hider == PAIL_HIDER_REYES &&
                 !viewport->scene->context->job->checkpoint;
    PailPipelineSettings settings = {.crop = pail_delivery_region(viewport->frame, &pass),
                                     .threads = pail_context_threads(viewport->scene->context),
                                     .keep_grids = keeps,
                                     .profiles =
                                         viewport->scene->context->job->record_costs && !pass.collect};
    viewport->source = pail_frame_ref(viewport->scene->frame);
    viewport->pipeline = pail_pipeline_new(viewport->scene, viewport->frame, &settings);
    viewport->replay = pass.keep = keeps ? pail_replay_new(viewport->pipeline) : NULL;
    bool complete = pail_schedule_frame(viewport->pipeline, &pass);
    if (complete && keeps)
        viewport->keeps = pail_replay_finish(viewport->replay);
    if (!complete || !keeps || !viewport->keeps)
        pail_viewport_clear(viewport);
    return complete;
}

bool pail_viewport_deliver(PailViewport *viewport, PailPass pass)
{
    PailStopwatch stopwatch = pail_stopwatch_start();
    bool complete = replay_or_render(viewport, pass);
    if (complete)
        viewport->seconds = pail_stopwatch_read(stopwatch);
    return complete;
}
