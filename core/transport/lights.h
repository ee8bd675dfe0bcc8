/* A frame's lights, as light transport sees them: choosing one and a direction to it, the density of having
 * done so, and what a ray meets of them. All is in the rays' space, for eight receivers at a time.
 *
 *   built-in light shaders    sampled here; rays hit them unless they are points or have no angle
 *   other light shaders       chosen here, and run by the caller; no ray hits them
 *   emissive surfaces         sampled here as the tracer's triangles, and hit by the tracer
 *
 * Lights neither block rays nor show to the camera. Sampling leaves most of a dome's dim part to the BSDF, so
 * a path always traces its BSDF's ray, at its last hit too. Any thread may use the lights. */
#pragma once

#include "base/wide3.h"
#include "shading/shading.h"
#include "trace/tracer.h"

enum {
    PAIL_MAX_NAMED_GROUPS = 16,
    PAIL_SEPARATE_LIGHTS = 8,
    PAIL_MAX_LIGHT_GROUPS = PAIL_MAX_NAMED_GROUPS + PAIL_SEPARATE_LIGHTS
};

typedef struct PailLights PailLights;

/* `tracer` has begun, and is that of `worker`'s ray service. Both are the calling thread's, and serve only
 * during the call. The frame outlives the lights. */
PailLights *pail_lights_new(const PailFrame *frame, PailTracer *tracer, PailShadingWorker *worker);
void pail_lights_free(PailLights *lights);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PailLights, pail_lights_free)

/* Group 0 is "default", and has all that names no group. Then the frame's first lights have a group each, so
 * that a preview can mix them; several groups may thus have one name. The rest follow in the order of the
 * scene. */
static inline int pail_lights_separate_count(const PailFrame *frame)
{
    return MIN(frame->light_count, PAIL_SEPARATE_LIGHTS);
}

/* The light that has a group to itself, if that is below the count above. */
static inline int pail_lights_separate_light(int group)
{
    return group - 1;
}

int pail_lights_group_count(const PailLights *lights);
const char *pail_lights_group_name(const PailLights *lights, int group);

/* 0 if there is none of that name. */
int pail_lights_group_named(const PailLights *lights, const char *name);

/* What a sample or a hit is of: a light, or else an emissive surface. Both are NULL for a procedural's light.
 */
typedef struct {
    const PailLight *light;
    const PailPrimitive *surface;
} PailLightSource;

PailLightSource pail_lights_source(const PailLights *lights, int source);

/* For the samples of `count` sources, the groups that shadow each, as in PailRayFilter. The rest of `stride`
 * is NULL. */
const char *const *pail_lights_shadow_subsets(const PailLights *lights, const int32_t *sources, int count,
                                              int stride, PailArena *arena);

/* The highlight of a receiver, which steers the choice of a light. All 0 where it has none. */
typedef struct {
    PailWide3 mirror; /* the direction of its peak */
    PailWide alpha;   /* as of GGX */
    PailWide share;   /* of the light that the receiver scatters */
} PailLightGloss;

/* The points that are lit. A path keeps its last one, to weigh the lights that its next ray finds. */
typedef struct {
    PailMask active;
    PailWide3 position; /* clear of the surface, where their rays start */
    PailWide3 normal;   /* of unit length, on the side that takes light; zero if both sides do */
    PailLightGloss gloss;
    /* Those of the surfaces' attributes. With NULL no light shines but emissive surfaces, which suits the
     * bounce light of a surface that runs its own illuminance loops. */
    const PailLightSet *sets[PAIL_LANES];
} PailLightReceivers;

/* An estimate of a receiver's light is BSDF * cosine * radiance / pdf. */
typedef struct {
    PailMask valid;      /* other lanes have no light, and finite values */
    PailMask hittable;   /* a ray could have found it: weigh it against the BSDF's pdf */
    PailMask has_size;   /* a sharp ray could have */
    PailMask shadowed;   /* it needs a shadow ray */
    PailWide3 direction; /* of unit length, toward the light */
    PailWide distance;   /* to end a shadow ray at: just short of the light, or infinity */
    PailWide3 radiance;  /* from a light without size, the irradiance of a surface that faces it */
    PailWide pdf;        /* by solid angle, times the chance of the light; that chance alone without size */
    PailWideInt group, source;
    PailWideInt hidden_from; /* a bit for each PailScatterKind that gets none of this light */

    /* In these lanes, run `shaders` for the direction, and for a radiance of pi * Cl. They cast their own
     * shadows, unless `shadowed`. */
    PailMask runs_shader;
    const PailLight *shaders[PAIL_LANES];
    /* In these lanes the emission varies over the surface. Find the hit on `surfaces` from `distance` on,
     * shade it, and add its emission to `radiance`. */
    PailMask shades_surface;
    const PailPrimitive *surfaces[PAIL_LANES];
} PailLightSamples;

/* `random` is in [0, 1): x and y, which should be stratified together, choose a light and a point on it, and
 * z stands in for x when the choice among many has used up its bits. `worker` is the calling thread's, for
 * the maps of domes. */
void pail_lights_sample(const PailLights *lights, PailShadingWorker *worker,
                        const PailLightReceivers *receivers, const PailWide3 *random,
                        PailLightSamples *samples);

/* ---- Quotas
 *
 * A classic scene has REYES, a few lights and no Integrator. There a vertex samples every light, as often as
 * its parameter "samples" says, and the densities that rays are told count that quota in place of a choice.
 */

typedef struct {
    int emitter; /* or -1, for all emissive surfaces together */
    int samples;
    /* The pdf of its samples counts this many times against that of the BSDF. At 0, rays alone find its
     * highlights. */
    float weight;
} PailLightQuota;

typedef struct {
    const PailLightQuota *items;
    int count;
    int dome_samples;      /* the sum over domes */
    bool has_shapes;       /* whether rays can meet any light */
    const bool *by_shader; /* for each of the frame's lights, whether it is left to its shader instead */
} PailLightQuotas;

/* NULL unless the frame has them. */
const PailLightQuotas *pail_lights_quotas(const PailLights *lights);

enum { PAIL_MAX_QUOTA_SAMPLES = 32 };

/* Samples of one light, which lie on a lattice. */
typedef struct {
    int count;
    PailWide3 shift; /* of the lattice, in [0, 1) */
    PailWide3
        diffuse_scale; /* a result: corrects their sum to the irradiance that the light is known to give */
    PailLightSamples items[PAIL_MAX_QUOTA_SAMPLES];
} PailQuotaSamples;

void pail_lights_sample_quota(const PailLights *lights, PailShadingWorker *worker,
                              const PailLightReceivers *receivers, const PailLightQuota *quota,
                              PailQuotaSamples *samples);

/* Sets the group and the source of a light that is left to its shader. */
void pail_lights_name_shader(const PailLights *lights, const PailLight *light, PailLightSamples *samples);

/* ---- Intersection */

/* Rays that start at the receivers. */
typedef struct {
    PailWide3 direction; /* of unit length */
    /* The stretch to search. It ends at the surface that the ray hit, or at infinity. It starts at 0, unless
     * the ray goes on through a surface without scattering. */
    PailWide start, end;
    PailMask sharp;   /* from a mirror or smooth glass, where no light was sampled: these get a pdf of 0 */
    PailWideInt kind; /* the bit of the PailScatterKind that sent them, from which a light may be hidden */
} PailLightRays;

/* At most one light for each ray. */
typedef struct {
    PailMask found; /* the radiance of other lanes is 0 */
    PailWide3 radiance;
    PailWide pdf;    /* that pail_lights_sample() has for this light and direction */
    PailWide length; /* of the stretch before it; 0 for one that is distant, or that nothing shadows */
    PailWideInt group, source;
    PailMask is_beyond; /* it is distant, and whatever is on the ray shadows it */
} PailLightHits;

/* Calls `visit` as often as it takes to give all the shapes, suns and domes that the rays meet, in an order
 * that for each ray does not depend on the other rays. */
void pail_lights_intersect(const PailLights *lights, PailShadingWorker *worker,
                           const PailLightReceivers *receivers, const PailLightRays *rays,
                           void (*visit)(void *user, const PailLightHits *hits), void *user);

/* False for nearly every primitive, and quick. The emission of those has full weight. */
bool pail_lights_know_surface(const PailLights *lights, const PailPrimitive *primitive);

typedef struct {
    float pdf;         /* that pail_lights_sample() has for the direction; 0 if it never gives it */
    int group;         /* of all that the surface emits */
    PailVec3 radiance; /* from an AreaLightSource: add it to the emission of the surface's shader */
} PailSurfaceLight;

/* For the ray from receiver `lane` that hit a known surface. `receivers` is NULL for a camera
 * ray, which gets a pdf of 0. */
PailSurfaceLight pail_lights_weigh_surface(const PailLights *lights, const PailLightReceivers *receivers,
                                           int lane, const PailRayHit *hit, PailVec3 direction);
