/* What shading keeps for a frame, and for each thread. */
#pragma once

#include "shading/scattering.h"
#include "shading/sky.h"
#include "shading/surface_facts.h"
#include "sl/program.h"

#include "base/once_table.h"
#include "base/wide.h"

/* A program, shared by all instances that give its shader the same strings and primvars. */
typedef struct {
    PailProgram *program; /* NULL after an error */
    bool self_contained;  /* it reads nothing of a grid, unless it names object space */
    bool is_pointwise;    /* it gives a point the same bits among any of the grid's others; see memo.h */
    atomic_bool prepared_for_edits;
    struct {
        atomic_int version; /* of the shading in which one of its loops last passed the limit */
        const PailValue *_Atomic arguments; /* with which it did */
        atomic_bool with_others;            /* and it has with other arguments too */
    } runaway;
} PailVariant;

struct PailShaderCache {
    PailOnceTable *variants, *skies, *point_clouds;
    atomic_bool has_baking_shader;
    atomic_uint specialised;
    atomic_int last_version; /* of any shading that has used it */
};

/* A primitive's own shaders. */
typedef enum { PAIL_ROLE_SURFACE, PAIL_ROLE_DISPLACEMENT, PAIL_ROLE_ATMOSPHERE, PAIL_ROLE_COUNT } PailRole;

/* The programs that run them. */
typedef struct {
    const PailPrimitive *primitive;
    uint64_t number;
    PailVariant *variants[PAIL_ROLE_COUNT]; /* NULL where there is no shader */
    PailVariant *opacity;                   /* the surface without its colour, once a shadow ray has asked */
    PailVariant *bounce;                    /* and without the frame's outputs, once a path has */
    PailVariant *displacing_surface;        /* or NULL */
    PailShadingTraits traits;
    PailSpecialisation surface; /* from which its slices are made */
} PailBoundShaders;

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
} PailStandardSpace;

struct PailShading {
    PailShadingSettings settings;
    float spaces[PAIL_SPACE_COUNT]; /* as programs hold strings */
    struct {
        const char *Cs, *Os, *N, *category, *nondiffuse, *nonspecular;
    } names;                   /* interned */
    const char **output_names; /* of those of the frame's outputs that are variables of shaders */
    int output_name_count;
    bool has_transport_outputs; /* there are others */
    bool lights_ask_surface;
    bool has_ambient_lights;    /* among the frame's own */
    GArray *lights_everywhere;  /* indices */
    GArray *light_versions;     /* for each light, the version in which it last changed */
    int first_version, version; /* each relighting takes the cache's next */
    atomic_bool has_lit_colours;

    GMutex lock; /* for the rest */
    GHashTable *texture_paths;
};

/* It reads first, so that threads do not take the cache line from each other. */
static inline void pail_shading_note_lit_colour(PailShading *shading)
{
    if (!atomic_load(&shading->has_lit_colours))
        atomic_store(&shading->has_lit_colours, true);
}

typedef struct {
    uint64_t key;
    PailSurfaceFacts facts;
} PailCachedFacts;

enum { PAIL_CACHED_BINDINGS = 256, PAIL_CACHED_FACTS = 256, PAIL_CACHED_INVERSES = 16 };

/* The grid whose calls of bake3d() count, and where they go; see shading/bake.h. */
typedef struct {
    struct PailBake *bake;
    const PailGrid *grid;
} PailBaking;

struct PailShadingWorker {
    PailShading *shading;
    PailRayService *rays;
    PailLobeIntegrator integrator;
    PailTextureReader *textures;
    const struct PailMachineKernels *kernels;
    PailBaking baking;
    struct PailVoxelProbe *voxel_probe; /* or NULL */

    /* Three stacks: for a run or an operation, for one grid, and for the lights at one position. */
    PailArena *scratch, *grid_memory, *light_memory;
    PailArena *lasting;

    /* What was taken from the frame's tables, so that no lock is needed again. */
    GHashTable *variants, *texture_exists, *skies, *strings;
    GHashTable *texture_by_name, *grid_by_name;
    GHashTable *uniforms; /* what preshaders have given, by program and arguments */
    PailArena *uniform_memory;
    PailBoundShaders bound[PAIL_CACHED_BINDINGS];
    PailCachedFacts facts[PAIL_CACHED_FACTS];
    int version;                   /* of the lights that `bound`, `lights` and `lasting` are for */
    struct PailLightState *lights; /* one for each light of the frame */
    struct {
        PailMatrix matrix, inverse;
    } inverses[PAIL_CACHED_INVERSES];

    /* Ones and then a vector of zeros: the mask of all points of a grid starts somewhere in it. */
    int32_t masks[PAIL_GRID_MAX_POINTS + PAIL_LANES];
};

/* ---- variants.c */

void pail_worker_init_variants(PailShadingWorker *worker);
void pail_worker_clear_variants(PailShadingWorker *worker);

/* `shape` is NULL for a shader that primvars do not reach. `specialisation` lacks only its bindings. */
PailVariant *pail_worker_variant(PailShadingWorker *worker, const PailShaderInstance *instance,
                                 const PailShape *shape, PailSpecialisation specialisation);

/* The outputs of the program's preshader for `instance`. They last until the next call. */
const float *pail_worker_uniforms(PailShadingWorker *worker, const PailProgram *program,
                                  const PailShaderInstance *instance);

/* ---- binding.c */

PailBoundShaders pail_worker_bind(PailShadingWorker *worker, const PailPrimitive *primitive);
PailVariant *pail_worker_slice(PailShadingWorker *worker, const PailBoundShaders *bound, PailSlice slice);
PailVariant *pail_worker_opacity_variant(PailShadingWorker *worker, const PailPrimitive *primitive);
PailVariant *pail_worker_bounce_variant(PailShadingWorker *worker, const PailPrimitive *primitive);
const PailShaderInstance *pail_role_instance(const PailPrimitive *primitive, PailRole role);

/* ---- shading.c */

/* Runs each shader of a grid once, only for its effects. Without `needs_colour`, lights and the atmosphere
 * run only if those need them. */
void pail_shade_effects(PailShadingWorker *worker, const PailGrid *grid, const PailDisplaced *displaced,
                        bool needs_colour);

/* ---- worker.c */

/* Forgets what it knew of the lights before the last relighting. */
void pail_worker_catch_up(PailShadingWorker *worker);

/* NULL, after one message, if it cannot be read. `name` and that of the colour space are interned. */
const PailTexture *pail_worker_texture(PailShadingWorker *worker, const char *name,
                                       PailTexelConversion conversion, PailLocation where);

typedef struct {
    const PailVoxelGrid *grid; /* NULL after one message, or if it is missing */
    bool is_missing;           /* the file lacks it, or is named "" */
} PailNamedGrid;

/* `file` and `name` are interned. A grid that the file lacks is an error unless it `may_be_missing`. */
PailNamedGrid pail_worker_grid(PailShadingWorker *worker, const char *file, const char *name,
                               bool may_be_missing, PailLocation where);

/* An environment map prepared for lighting; NULL for NULL. */
const PailSky *pail_worker_sky(PailShadingWorker *worker, const PailTexture *map);

/* Whether there is such a file; says nothing if not. */
bool pail_worker_has_texture(PailShadingWorker *worker, const char *name);

/* `text` as programs hold strings. Past the limit for new strings it is empty, after an error. */
float pail_worker_string(PailShadingWorker *worker, const char *text, PailLocation where);

const PailMatrix *pail_worker_inverse(PailShadingWorker *worker, const PailMatrix *matrix);
