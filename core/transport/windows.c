/* See windows.h. */
#include "transport/windows.h"

#include "trace/hit.h"

enum {
    SIDE = 32, /* camera rays */
    POINT_COUNT = SIDE * SIDE,
    ROUNDS = 12,         /* rays from each point */
    WALLS_PER_ROUND = 8, /* hits that are tried as walls */
    LEAST_RAYS = 8,      /* through a window */
};

/* Where more of the rays escape, the BSDF finds the sky well enough. */
#define OUTDOOR_SHARE 0.25f
/* Of the rays that head for a window, those that must escape. */
#define LEAST_OPENNESS 0.2f

typedef struct {
    PailVec3 origin, direction;
    float distance; /* infinite if it escapes */
    bool has_window;
} Probe;

/* A rectangle in a plane. Coordinates are x and y in the plane, and z toward the inside. */
typedef struct {
    PailVec3 origin, axes[3];
    PailBound extent;
} Wall;

typedef struct {
    PailTracer *tracer;
    PailRayBatch batch;
    int32_t active[POINT_COUNT];
    PailRayHit hits[POINT_COUNT];
    PailVec3 normals[POINT_COUNT];
    Probe probes[POINT_COUNT * ROUNDS];
    int probe_count, escape_count;
    Wall walls[WALLS_PER_ROUND * ROUNDS];
    int wall_count;
} Survey;

/* ---- Rays */

static void trace(Survey *survey, PailRayKind kind)
{
    for (int i = 0; i < POINT_COUNT; i++) {
        survey->batch.near[i] = 0;
        survey->batch.far[i] = PAIL_RAY_FARTHEST;
    }
    pail_tracer_intersect(survey->tracer, &survey->batch, survey->active,
                          (PailRayFilter){PAIL_MEET_VISIBLE, .kind = kind}, survey->hits);
}

/* A little off the surface, on the ray's side. */
static PailVec3 hit_point(const Survey *survey, int ray, PailVec3 *normal)
{
    PailHitGeometry hit = pail_hit_geometry(&survey->batch, ray, &survey->hits[ray]);
    float along = pail_vec3_dot(hit.normal, pail_vec3_get(survey->batch.direction, POINT_COUNT, ray));
    *normal = pail_vec3_scale(hit.normal, along > 0 ? -1 : 1);
    return pail_vec3_add(hit.position,
                         pail_vec3_scale(*normal, 2 * (hit.error + pail_origin_error(hit.position))));
}

/* Leaves the points in the batch's origins. */
static void find_points(Survey *survey, const PailCamera *camera)
{
    PailMatrix from_ndc;
    bool invertible = pail_matrix_invert(&camera->camera_to_ndc, &from_ndc);
    for (int i = 0; i < POINT_COUNT; i++) {
        int column = i % SIDE, row = i / SIDE;
        PailVec3 near = pail_matrix_point(
            &from_ndc, pail_vec3(((float)column + 0.5f) / SIDE, ((float)row + 0.5f) / SIDE, 0));
        survey->active[i] = -(invertible && isfinite(pail_vec3_dot(near, near)));
        pail_vec3_set(survey->batch.origin, POINT_COUNT, i, near);
        pail_vec3_set(survey->batch.direction, POINT_COUNT, i,
                      camera->perspective ? pail_vec3_normalize(near) : pail_vec3(0, 0, 1));
    }
    trace(survey, PAIL_RAY_DIFFUSE);
    for (int i = 0; i < POINT_COUNT; i++) {
        survey->active[i] = -(survey->hits[i].instance != NULL);
        if (survey->active[i])
            pail_vec3_set(survey->batch.origin, POINT_COUNT, i, hit_point(survey, i, &survey->normals[i]));
    }
}

/* A normal plus a point on the unit sphere is distributed by the cosine. */
static PailVec3 scatter(PailVec3 normal, uint32_t index)
{
    float z = 1 - 2 * pail_hash_to_unit(index * 0xc13fa9a9U), ring = sqrtf(1 - z * z);
    float angle = 2 * PAIL_PI * pail_hash_to_unit(index * 0x91e10da5U);
    return pail_vec3_normalize(
        pail_vec3_add(pail_vec3_scale(normal, 1.001f), pail_vec3(ring * cosf(angle), ring * sinf(angle), z)));
}

/* Its sides lie along the world's axes as far as they can. */
static void add_wall(Survey *survey, int ray)
{
    Wall wall = {.extent = PAIL_BOUND_EMPTY};
    wall.origin = hit_point(survey, ray, &wall.axes[2]);
    for (const Wall *known = survey->walls; known < survey->walls + survey->wall_count; known++) {
        float gap = pail_vec3_dot(pail_vec3_sub(wall.origin, known->origin), known->axes[2]);
        if (pail_vec3_dot(wall.axes[2], known->axes[2]) > 0.9999f &&
            fabsf(gap) < 1e-3f * survey->hits[ray].distance)
            return;
    }
    const PailMatrix *to_aligned = &survey->tracer->builder.scene->to_aligned;
    for (int axis = 0; axis < 3; axis++) {
        PailVec3 side = pail_vec3_cross(
            wall.axes[2], pail_vec3(to_aligned->m[0][axis], to_aligned->m[1][axis], to_aligned->m[2][axis]));
        if (pail_vec3_length(side) > pail_vec3_length(wall.axes[0]))
            wall.axes[0] = side;
    }
    wall.axes[0] = pail_vec3_normalize(wall.axes[0]);
    wall.axes[1] = pail_vec3_cross(wall.axes[2], wall.axes[0]);
    survey->walls[survey->wall_count++] = wall;
}

/* What lets some light through, such as a pane, counts as open. */
static void cast_round(Survey *survey, int round)
{
    for (int i = 0; i < POINT_COUNT; i++)
        pail_vec3_set(survey->batch.direction, POINT_COUNT, i,
                      scatter(survey->normals[i], round * POINT_COUNT + i));
    trace(survey, PAIL_RAY_TRANSMISSION);
    for (int i = 0; i < POINT_COUNT; i++) {
        if (!survey->active[i])
            continue;
        bool escapes = !survey->hits[i].instance || !survey->hits[i].instance->traits.opaque;
        survey->escape_count += escapes;
        survey->probes[survey->probe_count++] =
            (Probe){.origin = pail_vec3_get(survey->batch.origin, POINT_COUNT, i),
                    .direction = pail_vec3_get(survey->batch.direction, POINT_COUNT, i),
                    .distance = escapes ? INFINITY : survey->hits[i].distance};
    }
    for (int i = 0; i < WALLS_PER_ROUND; i++) {
        int ray = (int)(pail_hash_pair(round, i) % POINT_COUNT);
        if (survey->hits[ray].instance)
            add_wall(survey, ray);
    }
}

/* ---- Fitting */

static PailVec3 along_wall(const Wall *wall, PailVec3 v)
{
    return pail_vec3(pail_vec3_dot(v, wall->axes[0]), pail_vec3_dot(v, wall->axes[1]),
                     pail_vec3_dot(v, wall->axes[2]));
}

/* How far the probe's line goes to the wall's plane, or 0 if it does not head there from the inside. */
static float meet_plane(const Wall *wall, const Probe *probe, PailVec3 *place)
{
    PailVec3 origin = along_wall(wall, pail_vec3_sub(probe->origin, wall->origin));
    PailVec3 direction = along_wall(wall, probe->direction);
    float distance = origin.z > 0 && direction.z < 0 ? -origin.z / direction.z : 0;
    *place = pail_vec3(origin.x + distance * direction.x, origin.y + distance * direction.y, 0);
    return distance;
}

static bool crosses(const Wall *wall, const Probe *probe, PailVec3 *place)
{
    return meet_plane(wall, probe, place) > 0 && place->x >= wall->extent.min.x &&
           place->x <= wall->extent.max.x && place->y >= wall->extent.min.y && place->y <= wall->extent.max.y;
}

static PailBound grow(PailBound extent, float share)
{
    PailVec3 margin = pail_vec3_scale(pail_bound_size(extent), share);
    return (PailBound){pail_vec3_sub(extent.min, margin), pail_vec3_add(extent.max, margin)};
}

/* A wall reaches as far as rays hit it. Beyond that, its plane is crossed by rays that have left by other
 * ways. */
static void measure_wall(const Survey *survey, Wall *wall)
{
    for (const Probe *probe = survey->probes; probe < survey->probes + survey->probe_count; probe++) {
        PailVec3 place;
        float distance = meet_plane(wall, probe, &place);
        if (fabsf(distance - probe->distance) < 1e-3f * distance)
            wall->extent = pail_bound_add(wall->extent, place);
    }
}

/* Returns what the window is worth: its rays that had none yet, times the share of it that is open. */
static float fit_window(const Survey *survey, const Wall *wall, Wall *window)
{
    const Probe *end = survey->probes + survey->probe_count;
    PailVec3 place;
    int escapes = 0, tries = 0;
    *window = *wall;
    window->extent = PAIL_BOUND_EMPTY;
    for (const Probe *probe = survey->probes; probe < end; probe++) {
        if (isinf(probe->distance) && !probe->has_window && crosses(wall, probe, &place)) {
            window->extent = pail_bound_add(window->extent, place);
            escapes++;
        }
    }
    if (escapes < MAX(LEAST_RAYS, survey->escape_count / 20))
        return 0;
    /* So few rays fall short of the edges. */
    window->extent = grow(window->extent, 0.01f + 2 / (float)escapes);
    for (const Probe *probe = survey->probes; probe < end; probe++)
        tries += crosses(window, probe, &place);
    float openness = (float)escapes / (float)tries;
    return openness >= LEAST_OPENNESS ? (float)escapes * openness : 0;
}

static PailEmitter rectangle_of(const Wall *window)
{
    PailVec3 centre = pail_bound_centre(window->extent), size = pail_bound_size(window->extent);
    PailVec3 offset =
        pail_vec3_add(pail_vec3_scale(window->axes[0], centre.x), pail_vec3_scale(window->axes[1], centre.y));
    return (PailEmitter){.shape = PAIL_EMITTER_RECTANGLE,
                         .origin = pail_vec3_add(window->origin, offset),
                         .axes = {window->axes[0], window->axes[1]},
                         .normal = window->axes[2],
                         .radiance = {1, 1, 1},
                         .panel = {.half_width = size.x / 2, .half_height = size.y / 2}};
}

static bool add_best_window(Survey *survey, PailWindows *windows)
{
    Wall best, window;
    float best_worth = 0;
    for (int i = 0; i < survey->wall_count; i++) {
        float worth = fit_window(survey, &survey->walls[i], &window);
        if (worth > best_worth) {
            best = window;
            best_worth = worth;
        }
    }
    if (best_worth == 0)
        return false;
    int strays = 0;
    for (Probe *probe = survey->probes; probe < survey->probes + survey->probe_count; probe++) {
        PailVec3 place;
        probe->has_window |= crosses(&best, probe, &place);
        strays += isinf(probe->distance) && !probe->has_window;
    }
    windows->rectangles[windows->count++] = rectangle_of(&best);
    windows->stray_share = (float)strays / (float)survey->escape_count;
    return true;
}

PailWindows pail_windows_find(const PailCamera *camera, PailTracer *tracer)
{
    PailWindows windows = {.stray_share = 1};
    PailArenaMark mark = pail_arena_mark(tracer->scratch);
    g_autofree Survey *survey = g_new0(Survey, 1);
    survey->tracer = tracer;
    survey->batch = pail_ray_batch_new(tracer->scratch, POINT_COUNT);
    find_points(survey, camera);
    bool indoors = true;
    for (int round = 0; round < ROUNDS && indoors; round++) {
        cast_round(survey, round);
        indoors = (float)survey->escape_count < OUTDOOR_SHARE * (float)survey->probe_count;
    }
    pail_arena_rewind(tracer->scratch, mark);
    if (!indoors || survey->escape_count < LEAST_RAYS)
        return windows;
    for (int i = 0; i < survey->wall_count; i++)
        measure_wall(survey, &survey->walls[i]);
    while (windows.count < PAIL_MAX_WINDOWS && add_best_window(survey, &windows))
        continue;
    return windows;
}
