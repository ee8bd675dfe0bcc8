/* What PailLights holds, for the code that builds it and the kernels that read it.
 *
 * A sample starts with one choice among: the entries of the tree of positional lights, those of the
 * triangles' tree, and the parts of the distant lights. The light shaders of which nothing is known take half
 * of all samples. */
#pragma once

#include "base/cpu.h"
#include "shading/sky.h"
#include "transport/light_tree.h"
#include "transport/lights.h"
#include "transport/windows.h"

/* A sun has one choice. A dome has one for the bright part of its map, one for the dim part, and one for each
 * window. */
enum { PAIL_DOME_BRIGHT, PAIL_DOME_DIM, PAIL_DOME_WINDOWS };

typedef struct {
    int emitter;
    int choice, choice_count;
    int window_count;   /* 0 if it casts no shadows */
    const PailSky *sky; /* or NULL */
    /* The sun or the bright part lies about `direction`, within an angle of this sine. Its irradiance is
     * about `constant_term` plus `cosine_term` times the receiver's cosine, and at least `least`. */
    PailVec3 direction;
    float sine, constant_term, cosine_term, least;
    float dim; /* the mean radiance of the dim part */
} PailDistantLight;

typedef struct {
    void (*sample)(const PailLights *lights, PailShadingWorker *worker, const PailLightReceivers *receivers,
                   const PailWide3 *random, PailLightSamples *samples);
    void (*sample_quota)(const PailLights *lights, PailShadingWorker *worker,
                         const PailLightReceivers *receivers, const PailLightQuota *quota,
                         PailQuotaSamples *samples);
    void (*intersect)(const PailLights *lights, PailShadingWorker *worker,
                      const PailLightReceivers *receivers, const PailLightRays *rays,
                      void (*visit)(void *user, const PailLightHits *hits), void *user);
    float (*triangle_pdf)(const PailLights *lights, const PailLightReceivers *receivers, int lane,
                          int emitter, PailVec3 direction);
} PailLightKernels;

PAIL_KERNEL_DECLARE(const PailLightKernels, pail_light_kernels);

/* Distant lights beyond these are sampled as light shaders. */
enum { PAIL_MAX_DISTANT_LIGHTS = 64 };

struct PailLights {
    const PailFrame *frame;
    const PailLightKernels *kernels;
    PailDiagnostics *diagnostics;
    PailMatrix to_aligned;
    PailEmitter *emitters;
    PailLightTree positional, triangles; /* positional lights are the built-in lights that have a place */
    PailLightTree windows;
    float stray_weight; /* of distant light that comes indoors by no window */
    bool has_positional_shapes, has_unshadowed_shapes;
    PailDistantLight distant[PAIL_MAX_DISTANT_LIGHTS];
    int distant_count;
    int choice_count;
    int *shaders; /* the frame's lights that only their shaders know */
    int shader_count;
    int *light_groups;       /* for each of the frame's lights */
    const char **subsets;    /* likewise, the groups that shadow it; NULL unless some light is linked */
    int listed_count;        /* the frame's lights that a set may list */
    PailLightQuotas *quotas; /* or NULL */
    float *quota_weights;    /* with those, for each of the frame's lights, and then for the surfaces */
    GHashTable *surfaces;
    const char *groups[PAIL_MAX_LIGHT_GROUPS];
    int group_count;
};

static inline bool pail_lights_all_linked(const PailLights *lights, const PailLightSet *set)
{
    return set && set->count == lights->listed_count && set->unlinked_count == 0;
}

bool pail_light_set_lists(const PailLightSet *set, int light);

/* Whether one of the frame's lights shines on a receiver. */
static inline bool pail_lights_link(const PailLights *lights, const PailLightSet *set, int light)
{
    if (!set || pail_lights_all_linked(lights, set))
        return set != NULL;
    return lights->frame->lights[light].everywhere
               ? !pail_light_set_unlinks(set, &lights->frame->lights[light])
               : pail_light_set_lists(set, light);
}

/* A source is an emitter's index, or for a light shader this. */
static inline int pail_lights_shader_source(const PailLights *lights, const PailLight *light)
{
    size_t index = ((uintptr_t)light - (uintptr_t)lights->frame->lights) / sizeof *light;
    return ~(int)MIN(index, (size_t)lights->frame->light_count);
}

/* The number of light shaders that shine on a receiver, and one of them. */
int pail_lights_count_shaders(const PailLights *lights, const PailLightSet *set);
const PailLight *pail_lights_shader(const PailLights *lights, const PailLightSet *set, int number,
                                    int *group);
