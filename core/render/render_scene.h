/* What shades a frame: its bound shaders and what its rays meet. The final picture, its drafts and its
 * inspections all share one, so nothing in it is loaded or built twice. */
#pragma once

#include "render/context.h"
#include "transport/integrator.h"

typedef struct {
    const PailRenderContext *context;
    PailFrame *frame; /* that its geometry is of */
    PailFrame *lit;   /* the same with the latest lights */
    PailShading *shading;
    PailRayScene *ray_scene;
    PailTransport *transport;
} PailRenderScene;

PailRenderScene *pail_render_scene_new(const PailRenderContext *context, PailFrame *frame);
void pail_render_scene_free(PailRenderScene *scene);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailRenderScene, pail_render_scene_free)

/* `lit` differs from the scene's frame only in its lights. No worker may be shading. */
void pail_render_scene_relight(PailRenderScene *scene, PailFrame *lit);
