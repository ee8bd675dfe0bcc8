#include "render/draft.h"

#include "render/bands.h"
#include "render/path_draft.h"
#include "render/reduced.h"

/* A draft has as many pixels as can be shaded again in the first time, or hidden anew in the second. */
#define REPLAY_SECONDS 0.035
#define FRESH_SECONDS 0.05

struct PailDraft {
    PailDraftTiming *timing;
    PailPathDraft *paths; /* or NULL until it is needed */
    PailReduced reduced;
    PailViewport viewport;
    bool prepared; /* for a drag of lights */
};

static bool traces_paths(const PailDraftTiming *timing, const PailOptions *options)
{
    return !options->depth_only && (timing->traces_paths || pail_options_have_rounds(options));
}

/* NULL if it traces none. */
static PailPathDraft *paths_of(PailDraft *draft)
{
    const PailRenderScene *scene = draft->viewport.scene;
    if (!draft->paths && traces_paths(draft->timing, &scene->frame->options))
        draft->paths = pail_path_draft_new(scene, &draft->timing->seconds_per_pixel);
    return draft->paths;
}

static void set_size(PailDraft *draft, double pixels)
{
    const PailFrame *whole = draft->viewport.scene->frame;
    pail_viewport_clear(&draft->viewport);
    pail_reduced_set(&draft->reduced, whole, pail_reduced_factor(whole, pixels));
}

void pail_draft_timing_update(PailDraftTiming *timing, const PailViewport *viewport)
{
    const PailOptions *options = &viewport->frame->options;
    timing->seconds_per_pixel = viewport->seconds / (double)pail_rect_area(options->crop);
    timing->traces_paths |= pail_transport_is_used(viewport->scene->transport);
    if (traces_paths(timing, options))
        timing->seconds_per_pixel *= (double)PAIL_DRAFT_PATHS / options->integrator.samples;
}

PailDraft *pail_draft_new(const PailRenderScene *scene, PailDraftTiming *timing)
{
    PailDraft *draft = g_new0(PailDraft, 1);
    draft->timing = timing;
    draft->viewport = (PailViewport){.scene = scene, .frame = &draft->reduced.frame, .keeps = true};
    return draft;
}

void pail_draft_free(PailDraft *draft)
{
    g_clear_pointer(&draft->paths, pail_path_draft_free);
    pail_viewport_clear(&draft->viewport);
    pail_reduced_clear(&draft->reduced);
    g_free(draft);
}

static bool render(PailDraft *draft)
{
    return pail_viewport_deliver(&draft->viewport, pail_reduced_pass(&draft->reduced));
}

/* The seconds that the dearest change of lights would take, or 0 if there is no telling. */
static double time_relight(PailDraft *draft)
{
    if (!render(draft) || !draft->viewport.replay)
        return 0;
    pail_replay_forget_lights(draft->viewport.replay);
    return render(draft) ? draft->viewport.seconds : 0;
}

void pail_draft_prepare(PailDraft *draft)
{
    const PailRenderScene *scene = draft->viewport.scene;
    if (paths_of(draft)) {
        pail_path_draft_prepare(draft->paths);
        return;
    }
    if (draft->prepared || !draft->viewport.keeps)
        return;
    int coarsest = pail_reduced_factor(scene->frame, 0);
    set_size(draft, INFINITY);
    for (double seconds;
         (seconds = time_relight(draft)) > REPLAY_SECONDS && draft->reduced.factor < coarsest;) {
        int factor = MIN((int)ceil(draft->reduced.factor * sqrt(seconds / REPLAY_SECONDS)), coarsest);
        pail_viewport_clear(&draft->viewport);
        pail_reduced_set(&draft->reduced, scene->frame, factor);
    }
    draft->prepared = !atomic_load(scene->context->cancelled);
}

void pail_draft_deliver(PailDraft *draft)
{
    if (paths_of(draft)) {
        pail_path_draft_deliver(draft->paths);
        return;
    }
    double start = pail_clock_seconds(), seconds_per_pixel = draft->timing->seconds_per_pixel;
    bool is_fresh = !draft->viewport.replay;
    if (is_fresh)
        set_size(draft, pail_reduced_pixels_within(FRESH_SECONDS, seconds_per_pixel));
    if (!render(draft))
        return;
    if (is_fresh)
        pail_draft_timing_update(draft->timing, &draft->viewport);
    pail_bands_send_frame(draft->viewport.scene,
                          (PailBandPainter){pail_reduced_enlarge, &draft->reduced, false}, start);
}

void pail_draft_attach_preview(PailDraft *draft, PailPass *pass)
{
    const PailRenderScene *scene = draft->viewport.scene;
    if (scene->context->job->progressive && pail_options_have_rounds(&scene->frame->options))
        pail_path_draft_attach_preview(paths_of(draft), pass);
}
