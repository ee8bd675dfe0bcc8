/* The automatic bias. A ray's offset from its surface covers two things.
 *
 * Tessellation: a camera grid's points lie on the true surface, which the rays' triangles follow to within a
 * known part of their ideal side. Hits lie on the triangles themselves, as do the points of a flat grid.
 *
 * Rounding: of the origin itself, and of the primitive's control points on their way to the camera. The
 * second grows with the primitive, not with the part that is seen. Where it would show, each point is first
 * put on to the rays' own triangles, by a short ray along its normal. */
#include "shading/ray_origins.h"

#include "base/hash.h"
#include "geometry/dicer.h"
#include "geometry/primvars.h"
#include "shading/hit_grid.h"
#include "trace/motion.h"

/* In sides of the rays' triangles. The first covers the dicer's chord tolerance along both axes. */
#define CURVED_OFFSET 0.15f
#define DISPLACED_OFFSET 0.5f

/* Of the way to the middle of each face. */
#define INSET 0.05f

/* In widths: the diagonal of the square that stands for a small disc; and how near the axis of a strand is
 * when it overlaps another. */
#define CROSSING_REACH 1.3f
#define OVERLAPPING_REACH 1.0f

/* In pixels. */
#define VISIBLE_ROUNDING 0.25f

/* A moving point is rounded in two poses, and so is the matrix of its instance. */
#define MOVING_ROUNDING 3.0f

static PailFanSurface surface_new(PailArena *arena, const PailGrid *grid)
{
    return (PailFanSurface){.point = grid->P,
                            .tolerance = pail_arena_array0(arena, float, grid->stride),
                            .shift = pail_arena_array0(arena, float, 3 * grid->stride),
                            .offset = pail_arena_array0(arena, float, grid->stride),
                            .min_distance = pail_arena_array0(arena, float, grid->stride)};
}

static float *new_variable(PailArena *arena, const PailGrid *grid, PailGridVariable which)
{
    float *channels = pail_arena_array(arena, float, 3 * grid->stride);
    grid->source->variable(grid, which, channels);
    return channels;
}

/* Rays see a particle as crossed discs, which must not shade each other. Nor must strands that overlap. */
static bool has_own_width(const PailGrid *grid)
{
    const PailShape *shape = grid->primitive->poses[0].shape;
    return shape->kind == PAIL_SHAPE_POINTS || pail_shape_has_strands(shape);
}

static void set_min_distance(PailArena *arena, const PailGrid *grid, float *min_distance)
{
    const float *across = new_variable(arena, grid, PAIL_GRID_DPDU);
    float reach =
        grid->primitive->poses[0].shape->kind == PAIL_SHAPE_POINTS ? CROSSING_REACH : OVERLAPPING_REACH;
    for (int i = 0; i < grid->stride; i++)
        min_distance[i] = reach * pail_vec3_length(pail_vec3_get(across, grid->stride, i));
}

const float *pail_ray_origins_min_distance(PailArena *arena, const PailGrid *grid)
{
    if (!has_own_width(grid))
        return NULL;
    float *min_distance = pail_arena_array(arena, float, grid->stride);
    set_min_distance(arena, grid, min_distance);
    return min_distance;
}

/* ---- Grids of hits */

static PailRayOrigins origins_on_hits(PailArena *arena, const PailHitGrid *hits)
{
    const PailGrid *grid = &hits->grid;
    PailRayOrigins origins = {surface_new(arena, grid), hits->width, .step_count = hits->moves,
                              .motion = hits->motion, .moved_normal = hits->moved_normal};
    PailFanSurface *surface = &origins.surface;
    surface->face_normal = hits->face_normal;
    surface->smooth_normal = hits->displaced ? hits->face_normal : new_variable(arena, grid, PAIL_GRID_N);
    for (int i = 0; i < hits->hit_count; i++)
        surface->tolerance[i] = surface->offset[i] =
            hits->error[i] + pail_origin_error(pail_vec3_get(grid->P, grid->stride, i));
    if (has_own_width(grid))
        set_min_distance(arena, grid, surface->min_distance);
    return origins;
}

/* ---- Camera grids */

/* Of any length. */
static float *normals_of_points(PailArena *arena, const PailGrid *grid, const float *points)
{
    int stride = grid->stride;
    float *along_u = pail_arena_array(arena, float, 3 * stride),
          *along_v = pail_arena_array(arena, float, 3 * stride);
    for (int axis = 0; axis < 3; axis++) {
        grid->source->derivative(grid, 0, points + axis * stride, along_u + axis * stride);
        grid->source->derivative(grid, 1, points + axis * stride, along_v + axis * stride);
    }
    for (int i = 0; i < stride; i++)
        pail_vec3_set(along_u, stride, i,
                      pail_vec3_cross(pail_vec3_get(along_u, stride, i), pail_vec3_get(along_v, stride, i)));
    return along_u;
}

static bool is_flat(const PailGrid *grid, const float *normals)
{
    /* A finely diced sphere is flat by the measure below, and the rays' copy of it is not. */
    PailShapeKind kind = grid->primitive->poses[0].shape->kind;
    if (kind != PAIL_SHAPE_POLYGONS && kind != PAIL_SHAPE_PATCHES && kind != PAIL_SHAPE_DISK)
        return false;
    PailVec3 first = pail_vec3_normalize(pail_vec3_get(normals, grid->stride, 0));
    for (int i = 1; i < grid->count; i++) {
        PailVec3 normal = pail_vec3_get(normals, grid->stride, i), turn = pail_vec3_cross(first, normal);
        if (pail_vec3_dot(turn, turn) > 1e-10f * pail_vec3_dot(normal, normal))
            return false;
    }
    return true;
}

/* A point on a grid's border may lie right in the plane of the next wall, and rounding would decide on which
 * side. So each point is drawn toward the faces round it, which for inner points cancels out. */
static void add_insets(const PailGrid *grid, const float *points, float *shift)
{
    for (int axis = 0; axis < 3 && !grid->vertex_points; axis++) {
        const float *P = points + axis * grid->stride;
        float *inset = shift + axis * grid->stride;
        for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
            const uint16_t *corners = face->corners;
            float centre = ((P[corners[0]] + P[corners[1]]) + (P[corners[2]] + P[corners[3]])) / 4;
            for (int i = 0; i < 4; i++)
                inset[corners[i]] += INSET * (centre - P[corners[i]]);
        }
    }
}

/* Puts the `chosen` points on to their primitive's triangles, coming from the side that the camera sees. */
static void snap_to_triangles(PailRayService *service, const PailGrid *grid, const PailFanSurface *surface,
                              const int32_t *chosen)
{
    int stride = grid->stride;
    PailRayBatch probes = pail_ray_batch_new(service->scratch, stride);
    PailRayHit *hits = pail_arena_array(service->scratch, PailRayHit, stride);
    for (int i = 0; i < stride; i++) {
        PailVec3 point = pail_vec3_get(grid->P, stride, i);
        PailVec3 normal = pail_vec3_normalize(pail_vec3_get(surface->face_normal, stride, i));
        float away = service->frame->camera.perspective ? pail_vec3_dot(normal, point) : normal.z;
        PailVec3 inward = pail_vec3_scale(normal, away < 0 ? -1 : 1);
        PailVec3 start = pail_vec3_add(point, pail_vec3_get(surface->shift, stride, i));
        pail_vec3_set(probes.origin, stride, i,
                      pail_vec3_sub(start, pail_vec3_scale(inward, surface->offset[i])));
        pail_vec3_set(probes.direction, stride, i, inward);
        probes.near[i] = 0;
        probes.far[i] = 2 * surface->offset[i];
    }
    pail_tracer_intersect(service->tracer, &probes, chosen,
                          (PailRayFilter){PAIL_MEET_PRIMITIVE, .number = grid->primitive->number}, hits);
    for (int i = 0; i < stride; i++) {
        if (!hits[i].instance)
            continue;
        PailHitGeometry hit = pail_hit_geometry(&probes, i, &hits[i]);
        pail_vec3_set(surface->shift, stride, i,
                      pail_vec3_sub(hit.position, pail_vec3_get(grid->P, stride, i)));
        surface->offset[i] = hit.error + 2 * pail_origin_error(hit.position);
    }
}

/* Sets the offsets and the widths. */
static void find_offsets(PailRayService *service, const PailGrid *grid, bool displaced,
                         const PailFanSurface *surface, float *width)
{
    const PailPrimitive *primitive = grid->primitive;
    const PailTessellator *tessellator = &service->tracer->builder.scene->tessellator;
    const PailDicer *dicer = displaced ? tessellator->view->displaced : tessellator->view->smooth;
    float sides = displaced ? DISPLACED_OFFSET : is_flat(grid, surface->face_normal) ? 0 : CURVED_OFFSET;
    /* A strand lets out the rays that start within it. */
    sides = pail_shape_has_strands(primitive->poses[0].shape) && !displaced ? 0 : sides;
    float offset_pixels = sides / pail_dicer_rate(dicer, primitive).steps_per_pixel;
    float width_pixels = sqrtf(primitive->attributes->shading_rate);
    float rounding_scale = pail_motion_step_count(primitive) > 1 ? MOVING_ROUNDING : 1;
    PailVec3 rounding =
        pail_primitive_rounding(tessellator->cache, primitive, &primitive->poses[0].object_to_camera);
    PailArenaMark mark = pail_arena_mark(service->scratch);
    int32_t *snaps = pail_arena_array(service->scratch, int32_t, grid->stride), any_snaps = 0;
    bool may_snap = !has_own_width(grid);
    for (int i = 0; i < grid->stride; i++) {
        PailVec3 point = pail_vec3_get(grid->P, grid->stride, i);
        PailVec3 normal = pail_vec3_normalize(pail_vec3_get(surface->face_normal, grid->stride, i));
        float pixel = service->pixel_size / pail_dicer_project(dicer, point).scale;
        float error =
            fabsf(normal.x) * rounding.x + fabsf(normal.y) * rounding.y + fabsf(normal.z) * rounding.z;
        float own_error = pail_origin_error(point);
        surface->tolerance[i] = surface->offset[i] =
            offset_pixels * pixel + rounding_scale * (error + own_error);
        width[i] = width_pixels * pixel;
        any_snaps |= snaps[i] =
            may_snap && error > VISIBLE_ROUNDING * pixel + own_error && surface->offset[i] < PAIL_RAY_FARTHEST
                ? -1
                : 0;
    }
    if (any_snaps)
        snap_to_triangles(service, grid, surface, snaps);
    pail_arena_rewind(service->scratch, mark);
}

/* Normals turn with the matrix. Those of a surface that deforms come from its points. */
static void find_moved_normals(PailRayService *service, const PailGrid *grid, const float *open_normals,
                               float time, const float *points, float *normals)
{
    int stride = grid->stride;
    PailMatrix to_object, to_rays = pail_motion_matrix(&service->frame->camera, grid->primitive, time);
    bool rigid = pail_matrix_invert(&grid->primitive->poses[0].object_to_camera, &to_object) &&
                 !grid->primitive->deforms;
    PailMatrix motion = pail_matrix_multiply(&to_object, &to_rays), turn = pail_matrix_for_normals(&motion);
    const float *before = rigid ? NULL : normals_of_points(service->scratch, grid, grid->P);
    const float *after = rigid ? NULL : normals_of_points(service->scratch, grid, points);
    for (int i = 0; i < stride; i++) {
        PailVec3 open = pail_vec3_get(open_normals, stride, i), moved = pail_matrix_vector(&turn, open);
        if (!rigid) {
            float side = pail_vec3_dot(open, pail_vec3_get(before, stride, i));
            moved = side != 0 ? pail_vec3_scale(pail_vec3_get(after, stride, i), side < 0 ? -1 : 1) : open;
        }
        pail_vec3_set(normals, stride, i, pail_vec3_normalize(moved));
    }
}

static void find_motion(PailRayService *service, PailArena *arena, const PailGrid *grid,
                        PailRayOrigins *origins)
{
    size_t size = 3 * (size_t)grid->stride;
    int step_count = origins->step_count = pail_motion_step_count(grid->primitive);
    float *motion = pail_arena_array(arena, float, size *step_count);
    float *normals = pail_arena_array(arena, float, size *step_count);
    float *open_insets = pail_arena_array0(arena, float, size);
    add_insets(grid, grid->P, open_insets);
    origins->motion = motion;
    origins->moved_normal = normals;
    for (int step = 0; step < step_count; step++, motion += size, normals += size) {
        PailArenaMark mark = pail_arena_mark(service->scratch);
        float time = pail_motion_step_time(step, step_count);
        pail_motion_points(&service->frame->camera, grid, time, service->scratch, motion);
        find_moved_normals(service, grid, origins->surface.face_normal, time, motion, normals);
        /* The insets must stay in the surface as it turns. */
        float *insets = pail_arena_array0(service->scratch, float, size);
        add_insets(grid, motion, insets);
        for (size_t i = 0; i < size; i++)
            motion[i] = (motion[i] - grid->P[i]) + (insets[i] - open_insets[i]);
        pail_arena_rewind(service->scratch, mark);
    }
}

static PailRayOrigins origins_on_camera_grid(PailRayService *service, PailArena *arena, const PailGrid *grid)
{
    bool displaced = pail_shading_traits(service->worker, grid->primitive).moves_points;
    float *width = pail_arena_array(arena, float, grid->stride);
    PailRayOrigins origins = {surface_new(arena, grid), .width = width};
    PailFanSurface *surface = &origins.surface;
    surface->face_normal =
        displaced ? normals_of_points(arena, grid, grid->P) : new_variable(arena, grid, PAIL_GRID_NG);
    surface->smooth_normal = displaced ? surface->face_normal : new_variable(arena, grid, PAIL_GRID_N);
    add_insets(grid, grid->P, surface->shift);
    find_offsets(service, grid, displaced, surface, width);
    if (has_own_width(grid))
        set_min_distance(arena, grid, surface->min_distance);
    if (pail_motion_step_count(grid->primitive) > 1)
        find_motion(service, arena, grid, &origins);
    return origins;
}

/* A grid's shaders may cast hundreds of queries, so the origins of the last camera grid are kept. */
struct PailOriginCache {
    PailArena *arena;
    PailArenaMark start;
    uint64_t key;
    int count;                         /* 0 while it holds nothing */
    float P[3 * PAIL_GRID_MAX_POINTS]; /* displacement changes them */
    PailRayOrigins origins;
};

PailOriginCache *pail_origin_cache_new(void)
{
    PailOriginCache *cache = g_new0(PailOriginCache, 1);
    cache->arena = pail_arena_new();
    cache->start = pail_arena_mark(cache->arena);
    return cache;
}

void pail_origin_cache_free(PailOriginCache *cache)
{
    pail_arena_free(cache->arena);
    g_free(cache);
}

static PailRayOrigins cached_origins(PailRayService *service, const PailGrid *grid)
{
    PailOriginCache *cache = service->origin_cache;
    size_t size = 3 * sizeof(float) * grid->stride;
    pail_assert(size <= sizeof cache->P);
    if (cache->key != grid->key || cache->count != grid->count || memcmp(cache->P, grid->P, size) != 0) {
        cache->key = grid->key;
        memcpy(cache->P, grid->P, size);
        pail_arena_rewind(cache->arena, cache->start);
        cache->origins = origins_on_camera_grid(service, cache->arena, grid);
        cache->origins.surface.point = cache->P;
        /* Cancelling may have left points unsnapped. */
        cache->count = pail_ray_service_is_cancelled(service) ? 0 : grid->count;
    }
    return cache->origins;
}

/* ---- Both */

PailRayOrigins pail_ray_origins_find(PailRayService *service, const PailRayQuery *query, int sample_count)
{
    const PailGrid *grid = query->grid;
    PailRayOrigins origins = grid->arrival ? origins_on_hits(service->scratch, pail_grid_as_hits(grid))
                                           : cached_origins(service, grid);

    /* A ray widens as a camera ray does, and by its share of the cone. */
    const PailDicer *dicer = service->tracer->builder.scene->tessellator.view->smooth;
    float pixel_angle = service->frame->camera.perspective ? service->pixel_size / dicer->focal_length : 0;
    float least_spread = pixel_angle * sqrtf(grid->primitive->attributes->shading_rate),
          share = 1 / sqrtf((float)sample_count);
    float *spread = pail_arena_array(service->scratch, float, grid->stride);
    for (int i = 0; i < grid->stride; i++)
        spread[i] = least_spread + (query->cone ? pail_clamp(query->cone[i], 0, 1) * share : 0);
    origins.spread = spread;
    return origins;
}

float pail_ray_origin_detail(const PailGrid *grid, int point)
{
    if (grid->arrival)
        return pail_grid_as_hits(grid)->detail[point];
    const float *range = grid->primitive->detail_range;
    return pail_lerp(range[0], range[1], 0.999f * pail_hash_to_unit(pail_hash((uint32_t)grid->key + point)));
}

static PailVec3 at_time(const PailRayOrigins *origins, const float *steps, int stride, int point, float time)
{
    if (origins->step_count == 1)
        return pail_vec3_get(steps, stride, point);
    float blend;
    steps += 3 * (size_t)stride * pail_step_at_time(origins->step_count, time, &blend);
    return pail_vec3_lerp(pail_vec3_get(steps, stride, point),
                          pail_vec3_get(steps + 3 * stride, stride, point), blend);
}

PailMovedOrigin pail_ray_origin_at(const PailRayOrigins *origins, int stride, int point, float time)
{
    pail_assert(origins->step_count > 0);
    return (PailMovedOrigin){
        at_time(origins, origins->motion, stride, point, time),
        pail_vec3_normalize(at_time(origins, origins->moved_normal, stride, point, time))};
}

/* A ray keeps its direction in the world, or its target. The shader chose those for the surface at shutter
 * open, so a ray that the surface would by then have turned against is traced at shutter open instead. */
void pail_ray_origins_follow(const PailRayOrigins *origins, const PailRayQuery *query,
                             const PailRayBatch *rays, const int32_t *active, int count)
{
    int stride = query->grid->stride;
    for (int i = 0; i < count; i++) {
        if (!active[i])
            continue;
        PailVec3 origin = pail_vec3_get(rays->origin, rays->stride, i);
        PailVec3 direction = pail_vec3_get(rays->direction, rays->stride, i);
        PailVec3 open = pail_vec3_normalize(pail_vec3_get(origins->surface.face_normal, stride, i));
        PailMovedOrigin moved = pail_ray_origin_at(origins, stride, i, rays->time[i]);
        PailVec3 normal = moved.face_normal;
        float rise = pail_vec3_dot(direction, open), far = rays->far[i];
        PailVec3 step =
            pail_vec3_add(moved.motion, pail_vec3_scale(pail_vec3_sub(normal, open),
                                                        copysignf(origins->surface.offset[i], rise)));
        if (!query->axis && far < PAIL_RAY_FARTHEST) {
            PailVec3 way = pail_vec3_sub(pail_vec3_scale(direction, far), step);
            far = pail_vec3_length(way);
            direction = pail_vec3_scale(way, 1 / far);
        }
        if (!(rise * pail_vec3_dot(direction, normal) >= 0 && pail_vec3_length(step) < PAIL_RAY_FARTHEST)) {
            rays->time[i] = 0;
            continue;
        }
        pail_vec3_set(rays->origin, rays->stride, i, pail_vec3_add(origin, step));
        pail_vec3_set(rays->direction, rays->stride, i, direction);
        rays->far[i] = far;
    }
}
