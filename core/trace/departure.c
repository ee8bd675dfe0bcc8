/* The automatic bias. A camera grid's points lie on the true surface, which the rays' triangles follow to
 * within a known part of their ideal side. Hits lie on the triangles themselves, as do the points of a flat
 * grid, so these need to clear only rounding. */
#include "trace/departure.h"

#include "geometry/dicer.h"
#include "geometry/primvars.h"
#include "trace/hit_grid.h"

/* In sides of the rays' triangles. The first covers the dicer's chord tolerance along both axes. */
#define CURVED_LIFT 0.15f
#define DISPLACED_LIFT 0.5f

/* Of the way to the middle of each face. */
#define INSET 0.05f

/* In widths: the diagonal of the square that stands for a small disc. */
#define CROSSING_REACH 1.3f

/* Of the point's own coordinates, and of the largest of its primitive's. */
#define POINT_ROUNDING 1e-5f
#define PRIMITIVE_ROUNDING 5e-7f

static float largest_coordinate(PailVec3 point)
{
    return pail_max(pail_max(fabsf(point.x), fabsf(point.y)), fabsf(point.z));
}

static float magnitude_of(PailService *service, const PailPrimitive *primitive)
{
    struct Magnitude {
        uint64_t number;
        float magnitude;
    } *known = g_hash_table_lookup(service->magnitudes, &primitive->number);
    if (!known) {
        PailBound bound = pail_primitive_bound(NULL, primitive);
        known = g_new(struct Magnitude, 1);
        *known = (struct Magnitude){primitive->number,
                                    pail_max(largest_coordinate(bound.min), largest_coordinate(bound.max))};
        g_hash_table_add(service->magnitudes, known);
    }
    return known->magnitude;
}

static float *new_variable(PailArena *scratch, const PailGrid *grid, PailGridVariable which)
{
    float *planes = pail_arena_array(scratch, float, 3 * grid->stride);
    grid->source->variable(grid, which, planes);
    return planes;
}

static const float *displaced_normals(PailArena *scratch, const PailGrid *grid)
{
    int stride = grid->stride;
    float *along = pail_arena_array(scratch, float, 6 * stride);
    for (int plane = 0; plane < 6; plane++)
        grid->source->derivative(grid, plane / 3, grid->P + plane % 3 * stride, along + plane * stride);
    for (int i = 0; i < stride; i++)
        pail_vec3_set(
            along, stride, i,
            pail_vec3_cross(pail_vec3_get(along, stride, i), pail_vec3_get(along + 3 * stride, stride, i)));
    return along;
}

static bool is_flat(const PailGrid *grid, const float *normals)
{
    PailVec3 first = pail_vec3_normalize(pail_vec3_get(normals, grid->stride, 0));
    for (int i = 1; i < grid->count; i++) {
        PailVec3 normal = pail_vec3_get(normals, grid->stride, i), turn = pail_vec3_cross(first, normal);
        if (pail_vec3_dot(turn, turn) > 1e-10f * pail_vec3_dot(normal, normal))
            return false;
    }
    /* A finely diced sphere is flat by that measure, and the rays' copy of it is not. */
    PailShapeKind kind = grid->primitive->poses[0].shape->kind;
    return kind == PAIL_SHAPE_POLYGONS || kind == PAIL_SHAPE_PATCHES || kind == PAIL_SHAPE_DISK;
}

/* A point on a grid's border may lie right in the plane of the next wall, and rounding would decide on which
 * side. So each point is drawn toward the faces round it, which for inner points cancels out. */
static const float *find_insets(PailArena *arena, const PailGrid *grid)
{
    float *insets = pail_arena_array0(arena, float, 3 * grid->stride);
    for (int axis = 0; axis < 3 && !grid->vertex_points; axis++) {
        const float *P = grid->P + axis * grid->stride;
        float *inset = insets + axis * grid->stride;
        for (const PailFace *face = grid->faces; face < grid->faces + grid->face_count; face++) {
            const uint16_t *corners = face->corners;
            float centre = ((P[corners[0]] + P[corners[1]]) + (P[corners[2]] + P[corners[3]])) / 4;
            for (int i = 0; i < 4; i++)
                inset[corners[i]] += INSET * (centre - P[corners[i]]);
        }
    }
    return insets;
}

static void leave_camera_grid(PailService *service, PailArena *arena, const PailGrid *grid,
                              PailDeparture *departure)
{
    const PailPrimitive *primitive = grid->primitive;
    bool displaced = pail_shading_traits(service->worker, primitive).moves_points;
    const PailDicer *dicer = pail_service_dicer(service, primitive);
    PailFanSurface *surface = &departure->surface;
    surface->face_normal =
        displaced ? displaced_normals(arena, grid) : new_variable(arena, grid, PAIL_GRID_NG);
    surface->smooth_normal = displaced ? surface->face_normal : new_variable(arena, grid, PAIL_GRID_N);
    surface->inset = find_insets(arena, grid);
    float sides = displaced ? DISPLACED_LIFT : is_flat(grid, surface->face_normal) ? 0 : CURVED_LIFT;
    float lift_pixels = sides / pail_dicer_rate(dicer, primitive).steps_per_pixel;
    float width_pixels = sqrtf(primitive->attributes->shading_rate);
    for (int i = 0; i < grid->stride; i++) {
        float pixel =
            service->pixel_size / pail_dicer_project(dicer, pail_vec3_get(grid->P, grid->stride, i)).scale;
        surface->lift[i] = lift_pixels * pixel;
        departure->width[i] = width_pixels * pixel;
    }
}

static void leave_hit_grid(PailArena *arena, const PailHitGrid *hits, PailDeparture *departure)
{
    PailFanSurface *surface = &departure->surface;
    surface->face_normal = hits->face_normal;
    surface->smooth_normal =
        pail_hit_grid_is_displaced(hits) ? hits->face_normal : new_variable(arena, &hits->grid, PAIL_GRID_N);
    surface->inset = pail_arena_array0(arena, float, 3 * hits->grid.stride);
    memcpy(departure->width, hits->width, sizeof(float) * hits->grid.stride);
}

/* Rays see a particle as crossed discs and a strand as crossed ribbons, which must not shade each other. */
static void clear_own_width(PailArena *scratch, const PailGrid *grid, float *clearance)
{
    const PailShape *shape = grid->primitive->poses[0].shape;
    if (shape->kind != PAIL_SHAPE_POINTS &&
        (shape->kind != PAIL_SHAPE_CURVES || pail_shape_primvar(shape, "N", 3)))
        return;
    const float *across = new_variable(scratch, grid, PAIL_GRID_DPDU);
    for (int i = 0; i < grid->stride; i++)
        clearance[i] = CROSSING_REACH * pail_vec3_length(pail_vec3_get(across, grid->stride, i));
}

static PailDeparture survey(PailService *service, PailArena *arena, const PailGrid *grid)
{
    float *lift = pail_arena_array0(arena, float, 3 * grid->stride);
    float *width = lift + grid->stride, *clearance = width + grid->stride;
    PailDeparture departure = {{.point = grid->P, .lift = lift, .clearance = clearance}, .width = width};
    clear_own_width(arena, grid, clearance);
    if (grid->arrival)
        leave_hit_grid(arena, pail_grid_as_hits(grid), &departure);
    else
        leave_camera_grid(service, arena, grid, &departure);
    float rounding = PRIMITIVE_ROUNDING * magnitude_of(service, grid->primitive);
    for (int i = 0; i < grid->stride; i++)
        lift[i] += rounding + POINT_ROUNDING * largest_coordinate(pail_vec3_get(grid->P, grid->stride, i));
    return departure;
}

/* A grid's shaders may cast hundreds of queries, so the survey of the last camera grid is kept. */
struct PailLastSurvey {
    PailArena *arena;
    PailArenaMark start;
    uint64_t key;
    int count;
    float P[3 * PAIL_GRID_MAX_POINTS]; /* displacement changes them */
    PailDeparture departure;
};

PailLastSurvey *pail_last_survey_new(void)
{
    PailLastSurvey *last = g_new0(PailLastSurvey, 1);
    last->arena = pail_arena_new();
    last->start = pail_arena_mark(last->arena);
    return last;
}

void pail_last_survey_free(PailLastSurvey *last)
{
    pail_arena_free(last->arena);
    g_free(last);
}

static PailDeparture survey_camera_grid(PailService *service, const PailGrid *grid)
{
    PailLastSurvey *last = service->last_survey;
    size_t size = 3 * sizeof(float) * grid->stride;
    if (last->key != grid->key || last->count != grid->count || memcmp(last->P, grid->P, size) != 0) {
        last->key = grid->key;
        last->count = grid->count;
        memcpy(last->P, grid->P, size);
        pail_arena_rewind(last->arena, last->start);
        last->departure = survey(service, last->arena, grid);
        last->departure.surface.point = last->P;
    }
    return last->departure;
}

PailDeparture pail_departure_find(PailService *service, const PailRayQuery *query, int sample_count)
{
    const PailGrid *grid = query->grid;
    PailDeparture departure =
        grid->arrival ? survey(service, service->scratch, grid) : survey_camera_grid(service, grid);

    /* A ray widens as a camera ray does, and by its share of the cone. */
    float pixel_angle = service->tracer->settings.frame->camera.perspective
                            ? service->pixel_size / service->tracer->smooth_dicer->focal_length
                            : 0;
    float least_spread = pixel_angle * sqrtf(grid->primitive->attributes->shading_rate),
          share = 1 / sqrtf((float)sample_count);
    departure.spread = pail_arena_array(service->scratch, float, grid->stride);
    for (int i = 0; i < grid->stride; i++)
        departure.spread[i] = least_spread + (query->cone ? pail_clamp(query->cone[i], 0, 1) * share : 0);
    return departure;
}
