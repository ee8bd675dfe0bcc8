/* One thing that shines, in the rays' space: a built-in light, or a triangle of an emissive surface. */
#pragma once

#include "scene/frame.h"
#include "scene/shader_values.h"
#include "shading/shading.h"

typedef enum {
    PAIL_EMITTER_SPHERE,
    PAIL_EMITTER_RECTANGLE,
    PAIL_EMITTER_DISC,
    PAIL_EMITTER_TRIANGLE,
    PAIL_EMITTER_SUN,
    PAIL_EMITTER_DOME,
} PailEmitterShape;

enum {
    PAIL_EMITTER_SHADOWED = 1 << 0,
    PAIL_EMITTER_TWO_SIDED = 1 << 1,   /* a triangle */
    PAIL_EMITTER_VARIES = 1 << 2,      /* a triangle whose shader must run; `radiance` comes on top */
    PAIL_EMITTER_UNSEEN = 1 << 3,      /* a triangle that rays pass through */
    PAIL_EMITTER_SHAPED = 1 << 4,      /* a sphere with a cone, a range or a profile */
    PAIL_EMITTER_RUNS_SHADER = 1 << 5, /* a point that stands for a light shader; its radiance is a guess */
    PAIL_EMITTER_SOFT_EDGE = 1 << 6,   /* each point of a sphere has its own cone */
    PAIL_EMITTER_FALLS_OFF = 1 << 7,   /* a light that does not fade with the square of the distance */
    PAIL_EMITTER_MAPPED = 1 << 8,      /* a panel with a map */
    PAIL_EMITTER_LINKED = 1 << 9,      /* only some objects shadow it, so rays leave it to light samples */
    /* From here on, a bit for each PailScatterKind that gets none of its light, and one for media. */
    PAIL_EMITTER_HIDDEN_SHIFT = 10,
};

enum { PAIL_HIDDEN_FROM_MEDIA = 3 };

/* Kernels gather these fields by their offsets, so all but the pointers are four bytes wide. */
typedef struct {
    int32_t shape, flags, group;
    int32_t light;    /* its index in the frame; -1 for a surface that is no area light */
    PailVec3 origin;  /* the centre, a triangle's first corner, or the direction to a sun */
    PailVec3 axes[2]; /* a triangle's edges; otherwise x and y of the shape or its map, of unit length */
    PailVec3 normal;  /* the way that it shines, which is z of its map */
    /* Of a sphere, the irradiance at a distance of 1, and of a sun the irradiance: both may have no size. */
    PailVec3 radiance;
    /* With PAIL_EMITTER_FALLS_OFF, it is scaled by d^power * d^2 / (smooth + d^2) at a distance d. */
    struct {
        float power, smooth;
    } falloff;
    union {
        struct {
            float radius;
            float cone_cosine, fade_rate; /* the fade starts at the cone, and rises with the cosine */
            float exponent;               /* of the cosine */
            float inverse_range;
        } sphere;
        struct {
            float half_width, half_height;
            float spread_tangent; /* of half the spread; 0 for a light that shines like a matte surface */
            float spread_scale;   /* keeps its power */
        } panel;
        struct {
            float area;
            float guess; /* with PAIL_EMITTER_VARIES, the brightness to expect of the shader */
        } triangle;
        struct {
            float versine; /* 1 less the cosine of its angular radius */
        } sun;
    };
    union {
        const PailTexture *map;       /* a dome's or a panel's, or a sphere's profile; or NULL */
        const PailPrimitive *surface; /* of a triangle */
    };
} PailEmitter;

/* Its parameter "samples", as a count of paths; 0 if it has none. */
int pail_shader_instance_samples(const PailShaderInstance *instance);

/* Whether it is `principled` with "reflections" 0. */
bool pail_surface_hides_reflections(const PailShaderInstance *surface);

/* The product of a shader's colour and its number of these names, each 1 where it has none. `number` may be
 * NULL. What is negative or not finite becomes 0, with a warning. */
PailVec3 pail_shader_instance_power(const PailShaderInstance *instance, const char *colour,
                                    const char *number, PailDiagnostics *diagnostics);

/* The groups of objects that shadow a built-in light; NULL for all objects. */
const char *pail_light_shadow_subset(const PailLight *light);

/* False unless an emitter stands for this built-in shader. Where diffuse light does not bounce, a negative
 * light is left to its shader, and darkens. It sets neither `light` nor `group`. */
bool pail_emitter_from_light(PailShadingWorker *worker, const PailFrame *frame, const PailLight *light,
                             PailEmitter *emitter);
