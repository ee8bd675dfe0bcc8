/* What shades a frame: its textures, programs and ray tracer. The final picture, its drafts and its
 * inspections all share one, so nothing in it is loaded or built twice. */
#pragma once

#include "render/context.h"
#include "shading/rays.h"

typedef struct {
    const PailRenderContext *context;
    PailFrame *frame; /* as it was read */
    PailFrame *lit;   /* the same with the latest lights */
    size_t geometry_budget;
    PailTextureCache **textures; /* a GLib reference-counted box */
    PailShading *shading;
    PailRayScene *ray_scene;
} PailStudio;

/* `earlier` is NULL, or the studio of a frame that this one is an edit of; its textures are then shared. */
PailStudio *pail_studio_new(const PailRenderContext *context, PailFrame *frame, const PailStudio *earlier);
void pail_studio_free(PailStudio *studio);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailStudio, pail_studio_free)

/* `lit` differs from the studio's frame only in its lights. No worker may be shading. */
void pail_studio_relight(PailStudio *studio, PailFrame *lit);
