#include "render/studio.h"

/* One part in this many of the budget goes to textures. */
enum { TEXTURE_SHARE = 4 };

static PailTextureCache **textures_new(const PailRenderContext *context, const PailFrame *frame,
                                       size_t budget)
{
    bool scene_decides = frame->options.texture_memory && !context->job->memory_budget;
    PailTextureCache **box = g_rc_box_new(PailTextureCache *);
    *box = pail_texture_cache_new(scene_decides ? frame->options.texture_memory : budget,
                                  context->job->plugin_folders, context->diagnostics);
    return box;
}

static void textures_clear(void *box)
{
    pail_texture_cache_free(*(PailTextureCache **)box);
}

PailStudio *pail_studio_new(const PailRenderContext *context, PailFrame *frame, const PailStudio *earlier)
{
    size_t budget = pail_context_budget(context);
    PailStudio *studio = g_new0(PailStudio, 1);
    studio->context = context;
    studio->frame = pail_frame_ref(frame);
    studio->lit = pail_frame_ref(frame);
    studio->geometry_budget = budget - budget / TEXTURE_SHARE;
    studio->textures =
        earlier ? g_rc_box_acquire(earlier->textures) : textures_new(context, frame, budget / TEXTURE_SHARE);
    studio->shading = pail_shading_new(&(PailShadingSettings){
        .frame = frame,
        .textures = *studio->textures,
        .diagnostics = context->diagnostics,
        .cancelled = context->cancelled,
        .cache = context->shaders,
        .editable = context->job->interactive,
    });
    studio->ray_scene = pail_ray_scene_new(context->ray_cache, frame, context->cancelled);
    return studio;
}

void pail_studio_relight(PailStudio *studio, PailFrame *lit)
{
    pail_shading_relight(studio->shading, pail_frame_ref(lit));
    pail_ray_scene_relight(studio->ray_scene);
    pail_frame_unref(studio->lit);
    studio->lit = lit;
}

void pail_studio_free(PailStudio *studio)
{
    pail_ray_scene_free(studio->ray_scene);
    pail_shading_free(studio->shading);
    g_rc_box_release_full(studio->textures, textures_clear);
    pail_frame_unref(studio->lit);
    pail_frame_unref(studio->frame);
    g_free(studio);
}
