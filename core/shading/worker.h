/* What shading keeps for a frame, and for each thread. */
#pragma once

#include "shading/shading.h"
#include "shading/sky.h"
#include "sl/program.h"

#include "base/wide.h"

/* A program, shared by all instances that give its shader the same constants. */
typedef struct {
    PailProgram *program; /* NULL after an error */
    bool self_contained;  /* it reads nothing of a grid, unless it names object space */
    atomic_bool runs_away;
} PailVariant;

/* A primitive's own shaders. */
typedef enum { PAIL_ROLE_SURFACE, PAIL_ROLE_DISPLACEMENT, PAIL_ROLE_ATMOSPHERE, PAIL_ROLE_COUNT } PailRole;

typedef struct {
    const PailPrimitive *primitive;
    uint64_t number;
    PailVariant *variants[PAIL_ROLE_COUNT]; /* NULL where there is no shader */
    PailVariant *opacity;                   /* the surface without its colour, once a shadow ray has asked */
    PailVariant *displacing_surface;        /* or NULL */
    PailShadingTraits traits;
    PailSpecialisation surface; /* from which its slices are made */
} PailRoles;

/* Interned names and the strings of spaces, looked up once. */
typedef enum {
    PAIL_SPACE_CURRENT,
    PAIL_SPACE_CAMERA,
    PAIL_SPACE_EYE,
    PAIL_SPACE_WORLD,
    PAIL_SPACE_OBJECT,
    PAIL_SPACE_SHADER,
    PAIL_SPACE_SCREEN,
    PAIL_SPACE_NDC,
    PAIL_SPACE_RASTER,
    PAIL_SPACE_COUNT,
} PailSpace;

struct PailShading {
    PailShadingSettings settings;
    float spaces[PAIL_SPACE_COUNT]; /* as programs hold strings */
    struct {
        const char *Cs, *Os, *N, *category, *nondiffuse, *nonspecular;
    } names;                   /* interned */
    const char **output_names; /* of the frame's outputs */
    bool lights_ask_surface;
    GArray *lights_everywhere; /* indices */
    GArray *light_versions;    /* for each light, the version in which it last changed */
    int version;               /* counts the relightings */
    GHashTable *folded;        /* for each shader, the sets of arguments that it is specialised for */

    GMutex lock; /* for the rest */
    GHashTable *variants, *texture_paths, *skies;
};

enum { PAIL_CACHED_ROLES = 256, PAIL_CACHED_INVERSES = 16 };

struct PailShadingWorker {
    PailShading *shading;
    PailRayService *rays;
    PailTextureReader *textures;
    const struct PailMachineKernels *kernels;

    /* Three stacks: for a run or an operation, for one grid, and for the lights at one position. */
    PailArena *scratch, *grid_memory, *light_memory;
    PailArena *lasting;

    /* What was taken from the frame's tables, so that no lock is needed again. */
    GHashTable *variants, *texture_exists, *strings;
    GHashTable *texture_by_name[PAIL_TEXEL_CONVERSION_COUNT];
    PailRoles roles[PAIL_CACHED_ROLES];
    int version;                   /* of the lights that `roles`, `lights` and `lasting` are for */
    struct PailLightState *lights; /* one for each light of the frame */
    struct {
        PailMatrix matrix, inverse;
    } inverses[PAIL_CACHED_INVERSES];

    /* Ones and then a vector of zeros: the mask of all points of a grid starts somewhere in it. */
    int32_t masks[PAIL_GRID_MAX_POINTS + PAIL_LANES];
};

/* ---- variants.c */

void pail_variants_init(PailShading *shading);
GHashTable *pail_variants_new_table(bool owns);

/* `shape` is NULL for a shader that primvars do not reach. `specialisation` lacks only its bindings. */
PailVariant *pail_worker_variant(PailShadingWorker *worker, const PailShaderInstance *instance,
                                 const PailShape *shape, PailSpecialisation specialisation);

PailRoles pail_worker_roles(PailShadingWorker *worker, const PailPrimitive *primitive);
PailVariant *pail_worker_opacity_variant(PailShadingWorker *worker, const PailPrimitive *primitive);
const PailShaderInstance *pail_role_instance(const PailPrimitive *primitive, PailRole role);

/* The last of `values` that can stand for a shader's parameter, or NULL. */
const PailValue *pail_values_for_parameter(PailValues values, const PailSlVariable *parameter);

/* ---- worker.c */

/* Forgets what it knew of the lights before the last relighting. */
void pail_worker_catch_up(PailShadingWorker *worker);

/* NULL, after one message, if it cannot be read. `name` is interned. */
const PailTexture *pail_worker_texture(PailShadingWorker *worker, const char *name,
                                       PailTexelConversion conversion, PailLocation where);

/* The same for an environment map that lights the scene. */
const PailSky *pail_worker_sky(PailShadingWorker *worker, const char *name, PailLocation where);

/* Whether there is such a file; says nothing if not. */
bool pail_worker_has_texture(PailShadingWorker *worker, const char *name);

/* `text` as programs hold strings. Past the limit for new strings it is empty, after an error. */
float pail_worker_string(PailShadingWorker *worker, const char *text, PailLocation where);

const PailMatrix *pail_worker_inverse(PailShadingWorker *worker, const PailMatrix *matrix);
