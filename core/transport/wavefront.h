/* A batch of paths in flight, which the files of the integrator share.
 *
 *     paths --intersect--> lights, media --shade by material--+--> passed    (again, at this depth)
 *                          on the way                         +--> scattered (the next depth's paths)
 *                                                             +--> shadows   (when all have scattered)
 *
 * Paths that have gone under a surface then walk, and scatter where they come out, still at this depth.
 *
 * Light reaches a path's result in that order, so its sum does not depend on the other paths. */
#pragma once

#include "shading/hit_grid.h"
#include "transport/bsdf.h"
#include "transport/emitter.h"
#include "transport/integrator.h"
#include "transport/light_guides.h"
#include "transport/lights.h"
#include "transport/media.h"
#include "transport/path_queue.h"
#include "transport/path_recorder.h"
#include "transport/random_walk.h"

/* The most surfaces that one ray looks through. */
enum { PAIL_MAX_PATH_LAYERS = 1024 };

/* A ray that transparent surfaces leave with less than this of its light ends there. */
#define PAIL_LEAST_TRANSMITTANCE 0x1p-12f

/* No sample is brighter, so that sums stay finite. A shader that gives as much has overflowed. */
#define PAIL_BRIGHTEST_SAMPLE 1e30f

/* What a path keeps in its slot, since it is no number or is seldom read. */
typedef struct {
    const PailLightSet *lights;   /* of its last vertex */
    const PailPrimitive *emitter; /* that its shadow ray has to shade */
    const PailPrimitive *own;     /* that a shadow ray from below its face has to leave */
    PailVec3 own_normal;          /* of that face */
    float own_offset;             /* of the ray from it */
    PailVec3 absorption;          /* of the medium in which its shadow ray starts */
    float uncovered;              /* what a camera ray has left to give to alpha */
    int last_visit;               /* its place among the wavefront's visits, counted from 1 */
} PailPathRecord;

/* The same, in a frame that has media. */
typedef struct {
    PailVec3 stopped; /* the share of the light behind them that they keep from a camera ray */
    PailVec3 albedo;  /* of those */
    int bounces;      /* within them */
} PailPathInMedia;

static inline float pail_path_in_media_clear(const PailPathInMedia *path)
{
    return 1 - (path->stopped.x + path->stopped.y + path->stopped.z) / 3;
}

/* How the light that comes to a path's first vertex divides among the kinds of scattering. */
typedef struct {
    PailVec3 kinds[PAIL_SCATTER_KINDS];
} PailScatterShares;

/* Channels of the results' stride; NULL where the frame has no such output. */
typedef struct {
    const PailOptions *options;
    float *all;
    int stride;
    float *by_source[PAIL_OUTPUT_LIGHT_GROUP];
    float *groups[PAIL_MAX_LIGHT_GROUPS];
    PailScatterShares *sampled, *bounced; /* by slot: of its light sample, and of its ray */
    bool starts_in_medium;                /* the first vertices are on no surface */
} PailPathOutputs;

/* The paths that are under a surface. Each has the same place in `paths` and `items`. */
typedef struct {
    PailRayQueue paths, walkers;
    PailRandomWalk *items;
    bool are_leaving;
} PailRandomWalks;

typedef struct PailWavefront {
    PailRayService *service;
    const PailLights *lights;
    const PailRadianceCache *cache; /* or NULL */
    PailCacheVisits *visits;        /* the camera's, or NULL */
    const PailLightQuotas *quotas;  /* theirs, or NULL */
    const PailBsdfKernels *bsdf;
    const PailIntegratorOptions *options;
    PailDiagnostics *diagnostics;
    const PailCameraRays *camera; /* NULL for paths that start at points */
    PailRayArrival arrival;       /* of those points */
    int branches;                 /* as in PailPointPaths */
    float quota_share;            /* likewise; 0 for camera rays, which take one sample of each light */

    int depth; /* how often the paths have scattered */
    int layer; /* and how many surfaces they have passed since */
    PailRayQueue paths, passed, scattered, shadows;
    PailRayHit *hits; /* of `paths` */
    PailPathRecord *records;
    PailRandomWalks walks;
    PailGlassStack *glass; /* by slot */
    bool has_glass;        /* until then they are not initialised */

    const PailMedia *media; /* NULL if the frame has none, and then so are the next two */
    const PailLightGuides *guides;
    PailPathInMedia *in_media; /* by slot */
    PailMediaRays media_rays;  /* `paths` as far as their hits; without spans if none is in a medium */

    int stride;
    PailCameraResults results;  /* only the colour, for paths that start at points */
    PailPathOutputs *outputs;   /* or NULL */
    PailPathRecorder *recorder; /* or NULL */
} PailWavefront;

static inline void pail_wavefront_add_to_light(const PailWavefront *wave, int slot, int group, PailVec3 light)
{
    int separate = pail_lights_separate_light(group);
    if (separate < 0 || separate >= wave->results.light_count)
        return;
    float *part = wave->results.lights + 3 * separate * wave->stride;
    pail_vec3_accumulate(part, wave->stride, slot, light);
}

typedef struct PailMediaRound PailMediaRound;

typedef struct {
    /* These two fill `paths`, or `scattered` and `shadows`. */
    void (*start_at_camera)(PailWavefront *wave);
    void (*start_at_points)(PailWavefront *wave, const PailPathStarts *starts, int count);
    /* Adds the lights that `paths` meet before their hits. */
    void (*intersect_lights)(PailWavefront *wave);
    /* Takes some of `paths` over one stretch each; see path_media.h. */
    void (*cross_media)(PailWavefront *wave, const PailMediaRound *round, const int *rays);
    /* As in PailHitShading. */
    void (*scatter)(void *wave, const PailHitGrid *hits, const PailShadedLobes *lobes, const int *rays);
    /* Sends some of `paths` on through their hits, unshaded. */
    void (*pass)(PailWavefront *wave, const int *rays, int count);
    /* Adds the light of the `shadows` that are still `active`. */
    void (*add_samples)(PailWavefront *wave, const int32_t *active);
    /* Empties `walks`, and scatters the paths that come out. */
    void (*walk)(PailWavefront *wave);
} PailPathKernels;

PAIL_KERNEL_DECLARE(const PailPathKernels, pail_path_kernels);

/* ---- integrator.c */

/* Gives it empty queues and records for its stride, in the service's scratch. */
void pail_wavefront_allocate(PailWavefront *wave);

/* Takes `paths` and `scattered` to their ends. */
void pail_wavefront_follow(PailWavefront *wave);

/* All ones for the items of a queue, in the service's scratch. */
int32_t *pail_wavefront_activate(const PailWavefront *wave, const PailRayQueue *queue);

/* Traces `shadows`, adds their light, and empties the queue. */
void pail_wavefront_light_vertices(PailWavefront *wave);

/* How to shade the `hits` of a queue's rays, but for what is wanted. Its arrays are in the service's scratch.
 */
PailHitShading pail_wavefront_shading(const PailWavefront *wave, const PailRayQueue *queue,
                                      const PailRayBatch *batch, const PailRayHit *hits);

/* ---- shadow_rays.c */

/* Clears `active` for the shadow rays that are blocked, and sets the others' weight and radiance. */
void pail_wavefront_trace_shadows(PailWavefront *wave, int32_t *active);

/* ---- cached_paths.c */

/* Adds the cache's light to the `paths` whose hits it holds, and makes those misses. */
void pail_wavefront_end_in_cache(PailWavefront *wave);

/* Makes misses of all that a cache could hold. */
void pail_wavefront_omit_bounce(PailWavefront *wave);

/* Notes the hits of `paths` that a cache could hold. Each is credited with all the light that its path finds
 * later. */
void pail_wavefront_note_visits(PailWavefront *wave);
void pail_wavefront_credit_visits(const PailWavefront *wave, int slot, int group, PailVec3 light);

/* For a part of light that was credited with a negative group. */
void pail_wavefront_credit_group(const PailWavefront *wave, int slot, int group, PailVec3 light);

/* ---- path_outputs.c */

/* Warns of the outputs for groups that no light is in. */
void pail_path_outputs_check(const PailFrame *frame, const PailLights *lights, PailDiagnostics *diagnostics);

/* Clears `channels`. NULL if there are none. */
PailPathOutputs *pail_path_outputs_new(PailArena *arena, const PailOptions *options, const PailLights *lights,
                                       float *channels, int stride);

typedef enum {
    PAIL_LIGHT_SEEN,     /* by the camera */
    PAIL_LIGHT_SAMPLED,  /* at the first vertex */
    PAIL_LIGHT_MET,      /* by the ray from the first vertex */
    PAIL_LIGHT_INDIRECT, /* at any later one */
} PailLightRoute;

/* All light goes to both. */
void pail_path_outputs_add_kinds(const PailPathOutputs *outputs, int slot, PailLightRoute route,
                                 PailVec3 light);
void pail_path_outputs_add_group(const PailPathOutputs *outputs, int slot, int group, PailVec3 light);

void pail_path_outputs_set(const PailPathOutputs *outputs, int slot, PailOutputSource source, PailVec3 value);

/* The shaders' own outputs, from one point of a grid. Colours are composited like Ci, so each surface adds
 * its own, times the share of the sample that is `uncovered`. The rest are copied from the surface that
 * counts. */
void pail_path_outputs_composite(const PailPathOutputs *outputs, int slot, const float *shaded, int stride,
                                 int point, float uncovered);
void pail_path_outputs_copy(const PailPathOutputs *outputs, int slot, const float *shaded, int stride,
                            int point);
