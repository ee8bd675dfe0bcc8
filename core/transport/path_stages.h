/* The stages of a path, which call each other within one instruction set:
 *
 *     path_start_kernel.c --> path_hit_kernel.c --> path_scatter_kernel.c --> path_light_kernel.c
 *                         \-> path_media_kernel.c                        |-> path_branch_kernel.c
 *                                                                        \-> path_subsurface_kernel.c */
#pragma once

#include "transport/path_lanes.h"

#define pail_paths_hit_surfaces PAIL_KERNEL(pail_paths_hit_surfaces)
#define pail_paths_pass PAIL_KERNEL(pail_paths_pass)
#define pail_paths_scatter PAIL_KERNEL(pail_paths_scatter)
#define pail_paths_sample_lobes PAIL_KERNEL(pail_paths_sample_lobes)
#define pail_paths_branch PAIL_KERNEL(pail_paths_branch)
#define pail_paths_sample_lights PAIL_KERNEL(pail_paths_sample_lights)
#define pail_paths_choose_lights PAIL_KERNEL(pail_paths_choose_lights)
#define pail_paths_cross_media PAIL_KERNEL(pail_paths_cross_media)
#define pail_paths_intersect_lights PAIL_KERNEL(pail_paths_intersect_lights)
#define pail_paths_add_samples PAIL_KERNEL(pail_paths_add_samples)
#define pail_paths_offer_walks PAIL_KERNEL(pail_paths_offer_walks)
#define pail_paths_enter_subsurface PAIL_KERNEL(pail_paths_enter_subsurface)
#define pail_paths_walk PAIL_KERNEL(pail_paths_walk)

/* The spread of a ray's cone after a diffuse bounce. */
#define PAIL_DIFFUSE_SPREAD 0.125f

/* Eight paths at the vertices where they scatter. */
typedef struct {
    PailQueuedRays ray; /* what their next rays have in common */
    PailLightReceivers receivers;
    PailWide3 far_origin; /* for rays that go through the surface */
    PailBsdf bsdf;
    PailPaths *paths;
    const PailPathVertices *vertices;
    PailMask caustic; /* the lanes that widen their lights; see caustics.h */
} ScatteringVertices;

/* Without diffuse bounces, shadow rays pass glass. A path that heads into it finds the lights at its far
 * face, so a light sample in that direction would count them twice. */
PAIL_INLINE PailMask heads_into_glass(const PailWavefront *wave, const ScatteringVertices *at,
                                      PailWide3 direction)
{
    if (wave->options->bounces_diffuse)
        return (PailMask){0};
    return positive(at->vertices->interior_ior) &
           positive(-pail_wide3_dot(direction, at->vertices->face_normal));
}

/* Each path's width is that at its vertex. */
void pail_paths_scatter(PailWavefront *wave, PailPaths *paths, const PailPathVertices *vertices);

/* Queues their next rays. */
void pail_paths_sample_lobes(PailWavefront *wave, const ScatteringVertices *at);

/* Takes the place of both samples where the lights have quotas. */
void pail_paths_branch(PailWavefront *wave, ScatteringVertices *at);

/* Takes a light sample for each receiver; false if none is valid. `shares` are what the lights leave of their
 * diffuse and their other light. */
bool pail_paths_choose_lights(const PailWavefront *wave, const ScatteringVertices *at,
                              PailLightSamples *samples, PailWide shares[2]);

/* Queues the shadow rays. `bounce` is where the paths will go on. */
void pail_paths_sample_lights(PailWavefront *wave, ScatteringVertices *at, const PailBsdfSample *bounce);

/* Sets up the `subsurface` of their BSDF's view. */
void pail_paths_offer_walks(const PailWavefront *wave, const ScatteringVertices *at,
                            PailSubsurface *subsurface);

/* Queues the walks of those that `choice` sends under the surface, and returns their lanes. */
PailMask pail_paths_enter_subsurface(PailWavefront *wave, const ScatteringVertices *at, PailWide choice);

/* As in PailPathKernels. */
void pail_paths_walk(PailWavefront *wave);
void pail_paths_hit_surfaces(void *user, const PailHitGrid *grid, const PailShadedLobes *shaded,
                             const int *rays);
void pail_paths_pass(PailWavefront *wave, const int *rays, int count);
void pail_paths_cross_media(PailWavefront *wave, const PailMediaRound *round, const int *rays);
void pail_paths_intersect_lights(PailWavefront *wave);
void pail_paths_add_samples(PailWavefront *wave, const int32_t *active);
