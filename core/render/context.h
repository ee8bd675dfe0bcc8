/* What every frame of a session is rendered with. */
#pragma once

#include "base/diagnostics.h"
#include "geometry/shape_cache.h"
#include "shading/shading.h"
#include "trace/cache.h"

#include <stdatomic.h>

typedef struct {
    const PailJob *job;
    const PailObserver *observer;
    void *user;
    PailDiagnostics *diagnostics;
    const atomic_bool *cancelled;
    PailShapeCache *shapes;
    PailRayCache *ray_cache;
    PailShaderCache *shaders;      /* of the frame and its edits */
    atomic_uint *shaders_compiled; /* since the last summary */
    PailTextureCache *textures;
    PailVolumeCache *volumes; /* the reader's */
} PailRenderContext;

static inline size_t pail_context_budget(const PailRenderContext *context)
{
    return pail_job_memory_budget(context->job);
}

static inline size_t pail_context_texture_budget(const PailRenderContext *context)
{
    return pail_context_budget(context) / 4;
}

static inline size_t pail_context_geometry_budget(const PailRenderContext *context)
{
    return pail_context_budget(context) - pail_context_texture_budget(context);
}

static inline int pail_context_threads(const PailRenderContext *context)
{
    return context->job->threads > 0 ? context->job->threads : (int)g_get_num_processors();
}
