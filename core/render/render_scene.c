#include "render/render_scene.h"

#include "render/outputs.h"

PailRenderScene *pail_render_scene_new(const PailRenderContext *context, PailFrame *frame)
{
    PailRenderScene *scene = g_new0(PailRenderScene, 1);
    scene->context = context;
    scene->frame = pail_frame_ref(frame);
    scene->lit = pail_frame_ref(frame);
    scene->shading = pail_shading_new(&(PailShadingSettings){
        .frame = frame,
        .textures = context->textures,
        .volumes = context->volumes,
        .diagnostics = context->diagnostics,
        .cancelled = context->cancelled,
        .cache = context->shaders,
        .editable = context->job->interactive,
    });
    scene->ray_scene = pail_ray_scene_new(context->ray_cache, frame, context->cancelled);
    scene->transport = pail_transport_new(frame, context->diagnostics);
    pail_outputs_warn(frame, context->diagnostics);
    return scene;
}

void pail_render_scene_relight(PailRenderScene *scene, PailFrame *lit)
{
    pail_shading_relight(scene->shading, pail_frame_ref(lit));
    pail_ray_scene_relight(scene->ray_scene);
    pail_transport_relight(scene->transport, lit);
    pail_frame_unref(scene->lit);
    scene->lit = lit;
}

void pail_render_scene_free(PailRenderScene *scene)
{
    pail_transport_free(scene->transport);
    pail_ray_scene_free(scene->ray_scene);
    pail_shading_free(scene->shading);
    pail_frame_unref(scene->lit);
    pail_frame_unref(scene->frame);
    g_free(scene);
}
