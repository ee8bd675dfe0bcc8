/* How a surface looks, and what lights it. Nothing here depends on the camera. Names are interned. */
#pragma once

#include "base/diagnostics.h"
#include "scene/motion.h"
#include "sl/shader.h"

/* A shader with its arguments. */
typedef struct {
    const char *name;
    const PailShader *shader;
    PailValues arguments;    /* checked against the shader's parameters; points are still in shader space */
    PailTransform transform; /* from shader space */
    PailLocation where;
} PailShaderInstance;

typedef struct {
    const char *handle; /* by which edits know it */
    bool handle_is_number;
    const char *name;
    PailShaderInstance instance; /* it has no shader if the light was removed */
    PailTransform declared;      /* the shader space that the scene gave it */
    PailMatrix placement;        /* how an edit has moved it within that space */
    bool traced_shadows;
    bool has_area;   /* AreaLightSource declared it */
    bool muted;      /* it shines on nothing, whatever the light sets say */
    bool everywhere; /* it is in no light set, and shines after those of every set */
    int slot;        /* in a frame: the world's, which is its index too unless it shines everywhere */
} PailLight;

static inline const char *pail_light_name(const PailLight *light)
{
    return light->name && light->name[0] ? light->name : light->handle ? light->handle : "";
}

/* The lights that shine on a surface, as indices into the frame's lights. */
typedef struct {
    const int *indices; /* ascending */
    int count;
    /* Lights that procedurals declare are not the frame's: they shine on what follows them there. */
    int local_count;
    const PailLight *const *local;
    const int *unlinked; /* the slots of lights that shine everywhere else; ascending */
    int unlinked_count;
} PailLightSet;

/* What is seen by which rays. */
typedef struct {
    bool camera, diffuse, specular, transmission;
} PailSeenBy;

static inline bool pail_seen_by_equal(PailSeenBy a, PailSeenBy b)
{
    return a.camera == b.camera && a.diffuse == b.diffuse && a.specular == b.specular &&
           a.transmission == b.transmission;
}

typedef struct {
    float color[3], opacity[3];
    float texture_corners[8];
    const PailShaderInstance *surface; /* never NULL */
    const PailShaderInstance *displacement, *atmosphere, *interior, *exterior;
    const PailShaderInstance *medium; /* an Interior that calls medium(), in place of `interior`; or NULL */
    const PailLightSet *lights;
    int area_light; /* the index, plus 1, of the AreaLightSource whose geometry this is; or 0 */
    enum { PAIL_EMITTER_AUTOMATIC, PAIL_EMITTER_NEVER, PAIL_EMITTER_ALWAYS } emitter; /* sampled as a light */
    const char *light_group; /* of what it emits; or NULL */
    float shading_rate;
    bool smooth_shading;
    bool matte;
    int sides;
    float displacement_bound; /* as declared; see the primitive's `displacement_radius` */
    const char *displacement_space;
    const char *name; /* or ""; not interned */
    PailSeenBy seen_by;
    const char *groups; /* by which a ray's subset chooses it, as in categories.h; or NULL */
    enum { PAIL_SHADOW_SHADER, PAIL_SHADOW_OS, PAIL_SHADOW_OPAQUE } shadow_opacity;
    float trace_bias; /* negative for automatic */
    int max_diffuse_depth, max_specular_depth;
    PailValues others; /* every Attribute but the name, as "group:name", for attribute() */
} PailAttributes;

/* These lack a surface shader. */
PailAttributes pail_attributes_default(void);

/* Whether they differ in no more than colours, lights, and the shaders that give colour. */
bool pail_attributes_dice_alike(const PailAttributes *a, const PailAttributes *b);

/* With its arguments. NULL stays NULL. */
const PailShaderInstance *pail_shader_instance_copy(const PailShaderInstance *shader, PailArena *arena);

/* Either may be NULL. */
bool pail_shader_instances_equal(const PailShaderInstance *a, const PailShaderInstance *b);

/* The set with the frame's light `index` on or off. It points to `old`, and to `arena` if it differs. */
PailLightSet pail_light_set_switch(const PailLightSet *old, int index, bool everywhere, bool on,
                                   PailArena *arena);

static inline bool pail_light_set_unlinks(const PailLightSet *set, const PailLight *light)
{
    for (int i = 0; i < set->unlinked_count; i++)
        if (set->unlinked[i] == light->slot)
            return true;
    return false;
}
