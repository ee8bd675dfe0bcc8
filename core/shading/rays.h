/* How shaders reach the ray tracer.
 *
 * A query is one ray for each running point of a grid, drawn anew for each sample. Values are channels of the
 * grid's stride. The service shades what the rays hit by entering the calling worker again. */
#pragma once

#include "shading/shading.h"
#include "trace/ray_scene.h"

enum { PAIL_MAX_RAY_SAMPLES = 65536 };

typedef enum { PAIL_FIND_OPACITY, PAIL_FIND_DISTANCE, PAIL_FIND_COLOUR, PAIL_FIND_LOBES } PailRayGoal;

/* The ways in which a path may have bounced last, as bits. */
enum {
    PAIL_LAST_DIFFUSE = 1,
    PAIL_LAST_GLOSSY = 2,
    PAIL_LAST_SINGULAR = 4,
    PAIL_LAST_REFLECTED = 8,
    PAIL_LAST_TRANSMITTED = 16,
    PAIL_LAST_VOLUME = 32
};

/* What lies behind each ray of a batch of paths. The channels are NULL for other rays. */
typedef struct {
    const uint32_t *last_bounces;
    const uint32_t *counts; /* a byte each for diffuse, glossy and transmitted bounces, from the lowest */
    int layers;             /* passed since the last bounce */
} PailPathHistory;

/* How rays came to a grid of hits. */
typedef struct PailRayArrival {
    PailRayKind kind;
    const char *label;
    int depth;                       /* 1 for the hits of a camera grid's rays */
    int depths[PAIL_RAY_KIND_COUNT]; /* the share of that depth for each kind */
    const float *incident;           /* I: from each ray's origin to its hit */
    /* How many such rays a point of a camera grid has led to; 0 if a path came before them. */
    float fan_out;
    /* NULL, or a channel of what each point's random numbers follow from. With these, and a grid's key that
     * is the same for all grids, a point is shaded alike whatever others share its grid. */
    const uint32_t *keys;
    PailPathHistory history;
} PailRayArrival;

static inline const uint32_t *pail_grid_point_keys(const PailGrid *grid)
{
    return grid->arrival ? grid->arrival->keys : NULL;
}

/* Tells a point from the others that have its grid's key. */
static inline uint32_t pail_grid_point_key(const PailGrid *grid, int point)
{
    const uint32_t *keys = pail_grid_point_keys(grid);
    return keys ? keys[point] : (uint32_t)point;
}

/* Whether the camera sees the points themselves: through REYES, or by its own rays, which have a depth of 0.
 */
static inline bool pail_grid_is_seen_by_camera(const PailGrid *grid)
{
    return !grid->arrival || grid->arrival->depth == 0;
}

/* What one sample's rays found. Only running points hold values. */
typedef struct {
    const float *origin, *direction; /* the direction has unit length */
    const float *colour, *opacity;   /* composited front to back; zero where a ray escapes */
    const float *distance;           /* to the first hit, or infinity; not for PAIL_FIND_OPACITY */
} PailRayResults;

/* The first hits of some of a sample's rays, all of one material. */
typedef struct {
    const PailGrid *grid;
    const PailDisplaced *displaced;
    const int *origins; /* for each of the grid's first `count` points, the point that cast its ray */
    int count;
} PailRayHitGroup;

typedef struct {
    const PailGrid *grid;
    PailShadingWorker *worker;
    PailRayKind kind;
    const char *label;
    const char *subset; /* the groups that they meet; NULL for all */
    PailRayGoal wanted; /* not lobes */
    const int32_t *running;
    const float *origin;
    const float *axis;         /* of any length; or NULL, and then... */
    const float *target;       /* ...the rays end here */
    const float *cone;         /* the half angle about the axis, or NULL */
    const float *max_distance; /* or NULL for no limit */
    const float *bias;         /* or NULL; where negative, the primitive's */
    bool cosine_weighted;      /* else uniform over the cone */
    bool only_aims;            /* every ray escapes */
    int sample_count;
    int only_sample; /* or -1 for all. Casting all takes more than `sample_count` where motion needs it. */
    uint32_t seed;   /* stable for this call on this grid */
    uint32_t *loop_work; /* of the shader that asks, or NULL */

    void (*receive)(void *user, const PailRayResults *results);
    /* May be NULL. It may be called again for the same hits, and the last call counts. */
    void (*visit)(void *user, const PailRayHitGroup *hits);
    void *user;
} PailRayQuery;

/* One thread's service, for its shading worker. It adds what it does to `counts`. `camera` is the one that
 * the grids are diced for; a draft's has fewer pixels than the frame's. */
PailRayService *pail_ray_service_new(PailRayScene *scene, const PailCamera *camera, PailRayCounts *counts);
void pail_ray_service_free(PailRayService *service);

/* Calls `receive` for each sample, and returns how often. Rays that would pass a depth limit escape. */
int pail_ray_service_cast(PailRayService *service, const PailRayQuery *query);
