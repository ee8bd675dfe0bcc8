/* What one thread spends on each object and each light. Only a job that records costs has profilers, and
 * render/profile.h adds them up.
 *
 * Shaders cast rays whose hits run more shaders, so work is timed in scopes that nest. A scope is charged its
 * own time and rays: all that passed, less what the scopes within it have claimed. */
#pragma once

#include "trace/ray_scene.h"

#include <time.h>

static inline double pail_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

typedef struct {
    double seconds, rays, points;
} PailExpense;

static inline PailExpense pail_expense_add(PailExpense sum, PailExpense part, double scale)
{
    return (PailExpense){sum.seconds + scale * part.seconds, sum.rays + scale * part.rays,
                         sum.points + scale * part.points};
}

/* Those before PAIL_SPENT_SHADING are not done again when a picture is relit. */
typedef enum {
    PAIL_SPENT_HIDING,     /* splitting, dicing and sampling; the points are those diced */
    PAIL_SPENT_DISPLACING, /* of the camera's grids */
    PAIL_SPENT_BUILDING,   /* meshes for rays */
    PAIL_SPENT_SHADING,    /* the surface shader on the camera's grids, or a light's shader anywhere */
    PAIL_SPENT_HITS,       /* the surface shader on the hits of rays, or the paths' samples of a light */
    PAIL_SPENT_ON_OTHERS,  /* what shading its grids has cost in lights and on the hits of rays */
    PAIL_SPENT_COUNT,
} PailSpending;

/* A light, or the primitives of one name and surface shader. What has no name is known by its place. */
typedef struct {
    bool is_light;
    const char *name; /* or "" */
    PailLocation where;
    const char *shader; /* interned */
} PailProfileKey;

guint pail_profile_key_hash(const void *key);
gboolean pail_profile_keys_equal(const void *a, const void *b);

/* What the scene says of it that bears on its cost. Names are interned. */
typedef struct {
    PailCounter samples;   /* its shader's largest parameter for a number of samples; or no name */
    bool is_standard;      /* that shader is built in */
    float shading_rate;    /* the finest */
    const char *displacer; /* the shader that moves its points, once it has */
    float bound;           /* on that, as declared */
    float bound_used;      /* the largest share of the bound by which a point has moved */
} PailProfileSettings;

typedef struct PailProfileEntry {
    PailProfileKey key;
    uint32_t tag; /* the key's hash, and never 0 */
    PailProfileSettings settings;
    PailExpense spent[PAIL_SPENT_COUNT];
    double samples_seen_through; /* that its transparent grids cover */
    /* Since the last tile ended. */
    struct {
        double seconds;
        double samples_seen_through;
        double samples_displaced; /* within the bounds of its displaced grids, seen or not */
        bool listed;
        struct PailProfileEntry *next;
    } tile;
} PailProfileEntry;

enum { PAIL_PROFILER_CACHE_SIZE = 2048 };

typedef struct PailProfiler {
    const PailRayCounts *counts;
    PailExpense claimed;
    PailExpense claimed_by_lap; /* when the last lap ended */
    double claimed_apart;       /* the seconds claimed since then that are no part of shading */
    uint64_t rays_by_lap;

    GHashTable *entries; /* a set, by key */
    GStringChunk *names;
    PailProfileEntry *tile_entries; /* a list of those whose `tile` is not zero */
    struct {
        const void *owner;
        uint64_t number; /* tells a primitive from an earlier one at its address */
        PailProfileEntry *entry;
    } cache[PAIL_PROFILER_CACHE_SIZE];
} PailProfiler;

/* `counts` are those of the thread's rays. */
PailProfiler *pail_profiler_new(const PailRayCounts *counts);
void pail_profiler_free(PailProfiler *profiler);
/* Forgets all entries. */
void pail_profiler_clear(PailProfiler *profiler);

PailProfileEntry *pail_profiler_object(PailProfiler *profiler, const PailPrimitive *primitive);
PailProfileEntry *pail_profiler_light(PailProfiler *profiler, const PailLight *light);
/* A primitive as the light that its emission makes it. */
PailProfileEntry *pail_profiler_emitter(PailProfiler *profiler, const PailPrimitive *primitive);

PailProfileKey pail_profile_key_of_light(const PailLight *light);

void pail_profiler_charge(PailProfiler *profiler, PailProfileEntry *entry, PailSpending kind,
                          PailExpense expense);

/* ---- Scopes. These take a NULL profiler, and then do nothing. */

typedef struct {
    double start;
    uint64_t rays;
    PailExpense claimed;
} PailProfileScope;

static inline PailProfileScope pail_profiler_begin(const PailProfiler *profiler)
{
    return profiler ? (PailProfileScope){pail_clock_seconds(), profiler->counts->count, profiler->claimed}
                    : (PailProfileScope){0};
}

/* Returns the scope's own time and rays, for the caller to charge. */
PailExpense pail_profiler_end(PailProfiler *profiler, PailProfileScope scope);

void pail_profiler_end_light(PailProfiler *profiler, PailProfileScope scope, const PailLight *light,
                             PailSpending kind, int points);

/* The grid's points have moved by up to `distance`. */
void pail_profiler_end_displacement(PailProfiler *profiler, PailProfileScope scope,
                                    const PailPrimitive *primitive, float distance);

void pail_profiler_add_mesh(PailProfiler *profiler, const PailPrimitive *primitive, double seconds);

/* ---- The hider's work, which is timed in laps */

/* Nothing so far counts toward the next lap. */
void pail_profiler_restart(PailProfiler *profiler);

/* `lap` has the time of a whole lap, and the points that it diced or shaded. `primitive` may be NULL. */
void pail_profiler_lap(PailProfiler *profiler, PailStage stage, const PailPrimitive *primitive,
                       PailExpense lap);

/* A transparent or a displaced grid lies over so many of the tile's samples. */
void pail_profiler_see_through(PailProfiler *profiler, const PailPrimitive *primitive, double samples);
void pail_profiler_meet_displaced(PailProfiler *profiler, const PailPrimitive *primitive, double samples);
