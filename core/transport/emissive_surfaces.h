/* The surfaces that shine, and their triangles as emitters.
 *
 * The triangles are the tracer's own, so a shadow ray ends exactly where a hit would be. A surface that has
 * none here still shines on the rays that hit it, only with more noise: one that moves, is trimmed, belongs
 * to a solid or a level of detail, comes from a procedural, or is past the limit. */
#pragma once

#include "trace/tracer.h"
#include "transport/emitter.h"

enum { PAIL_MAX_EMISSIVE_TRIANGLES = 500000 };

typedef struct {
    int first, count;     /* its emitters */
    uint64_t *keys;       /* of their triangles, ascending */
    bool is_left_to_rays; /* it may shine, and has no emitters */
    int group;
    /* Of its AreaLightSource: the index, or -1; what it adds; and whether only toward Ng. */
    int light;
    PailVec3 radiance;
    bool one_sided;
} PailEmissiveSurface;

typedef struct {
    const PailFrame *frame;
    PailTracer *tracer;
    PailRayService *service;
    PailShadingWorker *probe_worker; /* see emission_probe.h */
    PailDiagnostics *diagnostics;
    int (*group_number)(void *user, const char *name, PailLocation where);
    void *user;
    const int *light_groups; /* for each of the frame's lights */
    GArray *emitters;        /* gains the triangles */
    float *light_areas;      /* for each of the frame's lights, gains the area of its geometry */
} PailSurfaceSearch;

/* PailEmissiveSurfaces by their primitives. */
GHashTable *pail_emissive_surfaces_find(const PailSurfaceSearch *search);

/* Whether the frame's procedurals make any surface that may shine. It expands them, as a ray would, up to a
 * limit. */
bool pail_emissive_surfaces_in_procedurals(const PailSurfaceSearch *search);

/* The emitter of the triangle that was hit, or -1. */
int pail_emissive_surface_emitter(const PailEmissiveSurface *surface, const PailRayHit *hit);

/* Not of unit length, and on the side of Ng. */
PailVec3 pail_emissive_surface_normal(const PailRayHit *hit);
