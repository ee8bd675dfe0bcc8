/* What light transport asks of shaders: the lobes of a surface, and what one light shader gives.
 *
 * To a shader a lobe is a call that gives the light which it scatters, and Ci is a weighted sum of such
 * calls:
 *
 *     Ci = Oi * (base * bsdf("diffuse", N) + glow * emission());
 *
 * The compiler finds each call's weight (sl/weights.c), so the shader itself lights nothing. Where diffuse
 * light bounces, diffuse() and specular() are lobes too, wherever Ci is linear in them.
 *
 * Values are channels of the grid's stride, three for a colour or a vector. All but the lobes are
 * finite, and emission and absorption are not negative, after a warning that names the shader. */
#pragma once

#include "shading/lobes.h"
#include "shading/rays.h"

/* What a light's shader gives some points. */
typedef struct {
    const PailLight *light;
    int stride;
    float *direction;          /* of unit length, toward the light; zero where it has none */
    float *distance;           /* infinite for a solar light */
    float *Cl;                 /* negative only where diffuse light does not bounce */
    float *diffuse, *specular; /* one channel each: 1 less __nondiffuse, and less __nonspecular */
} PailShadedLight;

/* The part of a surface's `colour` that is in one light group. */
typedef struct {
    const char *group; /* "" for the default one */
    float *colour;
} PailGroupColour;

/* Weights, emission and colour are multiplied by the opacity, as Ci is. */
typedef struct {
    /* One set for each eight points, not counting the neighbours of hits; NULL if no point has a lobe. Lobes
     * are in the order of their calls, less those without weight at any of the eight. */
    PailLobeSet *sets;
    float *emission; /* the weight of emission(), or NULL */
    /* The rest of Ci, or NULL: constants, ambient(), trace() and illuminance loops. No light is sampled for
     * it, so a path takes it at full weight. */
    float *colour;
    /* They sum to `colour`. There are none if all of it goes to the default group's output. */
    PailGroupColour *groups;
    int group_count;
    float *opacity; /* NULL if it is 1 everywhere */
    /* What interior() has said, or NULL; 0 at points that did not call it. Absorption is for each unit of
     * length. */
    float *interior_ior, *absorption;
    float *outputs; /* the frame's, as in PailShadedChannels; NULL unless the camera sees the grid */
    /* The lights that the integrator leaves to their shaders, with all their shadows. */
    const PailShadedLight *lights;
    int light_count;
} PailShadedLobes;

/* Runs the surface of a grid, and leaves the results in `arena`. `displaced` may be NULL. A surface that
 * calls only lobes casts no ray; any other may enter the worker's ray service. The camera sees a grid that
 * has no arrival, or one of depth 0. */
PailShadedLobes pail_shade_lobes(PailShadingWorker *worker, const PailGrid *grid,
                                 const PailDisplaced *displaced, PailArena *arena);

/* For shadow rays: runs only as much of the surface as gives Oi, and what fills the object, which is left in
 * `arena`. Ci gets the same as Oi, and the outputs nothing. */
PailShadedLobes pail_shade_opacity(PailShadingWorker *worker, const PailGrid *grid,
                                   const PailDisplaced *displaced, PailShadedChannels shaded,
                                   PailArena *arena);

/* exp() and pow() stop short of infinity, so as much light as this counts as infinite. */
#define PAIL_OVERFLOWED 1e30f

/* How far below zero a sharp texture filter may take a colour. */
#define PAIL_UNDERSHOOT 0.05f

/* Says that a surface gives a colour which is more negative than that, or has overflowed. */
void pail_warn_of_colour(PailDiagnostics *diagnostics, const PailShaderInstance *surface);

/* ---- Light shaders */

/* Up to PAIL_GRID_MAX_POINTS points that one light is to shine on. */
typedef struct {
    int count, stride;
    /* That of any of them; that of all, if the light reads its primitive or asks its surface. */
    const PailPrimitive *primitive;
    PailRayArrival arrival;     /* with `incident` for Is, and with keys */
    const float *position;      /* clear of the surface, so that a shadow ray may start there */
    const float *normal;        /* Ns */
    const float *time, *detail; /* of their rays */
} PailLightPoints;

/* Runs a light that has a direction, with the shadows that its shader casts. Those of `traced_shadows` are
 * the caller's to trace. The results are in `arena`. */
PailShadedLight pail_shade_light(PailShadingWorker *worker, const PailLight *light,
                                 const PailLightPoints *points, PailArena *arena);

/* ---- The way back: lobes that pail_shade_surface() meets, on a camera grid or under trace() */

typedef struct {
    PailShadingWorker *worker;
    const PailGrid *grid; /* with an arrival if rays hit it, and then a PailHitGrid */
    const PailShadedLobes *shaded;
    const float *incident, *geometric_normal; /* I and Ng, of any length */
} PailLobeQuery;

/* A part of each of a shader's own rays, from `near` to `far`. */
typedef struct {
    PailRayService *service;
    PailRayBatch batch;
    const int32_t *active;
    const PailRayArrival *arrival; /* at what they hit */
    /* As in PailHitShading. */
    int span;
    const float *width, *spread;
    uint64_t key;
    const uint32_t *keys;
    const char *const *subsets; /* as in PailRayFilter */
} PailMediaQuery;

typedef struct {
    /* Called for a grid that has lobes, or that the camera sees while the frame has outputs of light
     * transport. Adds to `Ci` the light that the lobes scatter; emission and colour are there already.
     * `outputs` is NULL, or the frame's as in PailShadedChannels, in which it sets its own. It may be entered
     * again meanwhile. */
    void (*integrate)(void *user, const PailLobeQuery *query, float *Ci, float *outputs);
    void *user;
    /* May be NULL, or give NULL. Otherwise it says for each of the frame's lights whether to run it on a grid
     * that has lobes; those that procedurals make are run then too. */
    const bool *(*lights_to_run)(void *user);
    bool (*has_media)(void *user); /* may be NULL */
    /* If so, writes three channels each of the light that they
     * send along the rays, and of the share that they let through. `colour` is NULL for shadow rays. */
    void (*cross_media)(void *user, const PailMediaQuery *query, float *colour, float *clear);
} PailLobeIntegrator;

/* Until it has one, a worker leaves lobes black. */
void pail_shading_worker_set_integrator(PailShadingWorker *worker, PailLobeIntegrator integrator);
