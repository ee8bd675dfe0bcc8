/* The inside of a ray service, which the files that answer a query share. */
#pragma once

#include "shading/profiler.h"
#include "shading/ray_fan.h"

/* In widths of a ray. One that leaves a mesh through an edge meets both of the faces there. */
#define PAIL_EXIT_MARGIN 0.1f

typedef struct PailOriginCache PailOriginCache;

typedef struct {
    uint64_t key; /* of all that they follow from, or 0 */
    PailRayTraits traits;
} PailKnownTraits;

struct PailRayService {
    PailTracer *tracer;
    const PailFrame *frame;
    float pixel_size; /* of the grids that cast rays, in the frame's pixels */
    PailRayCounts *counts;
    PailProfiler *profiler; /* or NULL */
    const PailFanKernels *kernels;
    PailShadingWorker *worker; /* the one that was made with it */
    PailArena *scratch;        /* the tracer's */
    PailTimeSlice slice;
    bool met_motion; /* in this slice */
    PailOriginCache *origin_cache;
    PailDicer *trial_dicer;        /* made when first needed */
    int mute;                      /* while positive, every ray escapes */
    GHashTable *needs_derivatives; /* the materials whose shaders took one at a hit */
    int lights_version;            /* for which the next is known; -1 at first */
    bool lights_read_primitive;
    PailKnownTraits known_traits[32];
};

static inline bool pail_ray_service_is_cancelled(const PailRayService *service)
{
    return pail_ray_scene_is_cancelled(service->tracer->builder.scene);
}

/* ---- ray_traits.c */

/* What tracing asks of the shaders, answered with the service's worker. */
PailRayShaders pail_ray_service_shaders(PailRayService *service);

/* Whether primitives of one material may differ in this argument of their surface shader. */
static inline bool pail_hits_may_vary(const PailValue *argument)
{
    return argument->type == PAIL_TYPE_COLOR && argument->array_length == 0;
}

/* These follow a hash with content. That of a shader has its space only if it uses that. */
uint64_t pail_hash_values(uint64_t hash, PailValues values);
uint64_t pail_hash_shader(uint64_t hash, const PailShading *shading, const PailShaderInstance *instance);

/* Whether it names object space, or calls attribute(). */
bool pail_shader_reads_primitive(const PailShading *shading, const PailShaderInstance *instance);

/* Whether a light would notice hits on several primitives in one grid. */
bool pail_lights_read_primitive(PailRayService *service);

/* ---- cut_outs.c */

/* As in PailRayShaders; `user` is the service. */
void pail_bake_cut_out(void *user, const PailPrimitive *primitive, PailCutOut *cut_out);
