#include "shading/hit_grid.h"

#include "base/hash.h"

enum { MAX_HITS = 256 };

/* In u and v: short beside a texel of most maps, and still long enough to give a slope. */
#define SHARP_STEP 0x1p-9f

/* A path's ray with this spread has bounced off something rough. */
#define ROUGH_SPREAD 0.02f

/* A shader may scale s and t, so a lookup spans only this share of a ray's cone, and at most so much of its
 * map. */
#define CONE_SHARE 0.25f
#define WIDEST_CONE (1.0f / 128)

/* ---- The grid's source */

static PailVec3 tangent_at(const PailSurfacePoint *point, int axis)
{
    float tangent[3];
    pail_surface_point_variable(point, axis ? PAIL_GRID_DPDV : PAIL_GRID_DPDU, tangent, 1);
    return pail_vec3_load(tangent);
}

/* The change of u or v that spans a ray's width. */
static float step_across(const PailHitGrid *hits, int hit, int axis)
{
    if (hits->sharp)
        return SHARP_STEP;
    float step = hits->width[hit] / pail_vec3_length(tangent_at(&hits->points[hit], axis));
    return step > 0 && step < INFINITY ? step : 1;
}

/* Gives the neighbours and the padding of one channel the values of their hits. */
static void copy_from_hits(const PailHitGrid *hits, float *channel)
{
    for (int i = hits->hit_count; i < hits->grid.count; i++)
        channel[i] = channel[i - hits->hit_count];
    pail_grid_pad(&hits->grid, channel, 1);
}

const float *pail_hit_grid_normals(const PailHitGrid *hits)
{
    if (!*hits->has_normal) {
        for (int i = 0; i < hits->grid.count; i++)
            pail_surface_point_variable(&hits->points[i], PAIL_GRID_N, hits->normal + i, hits->grid.stride);
        pail_grid_pad(&hits->grid, hits->normal, 3);
        *hits->has_normal = true;
    }
    return hits->normal;
}

static float change_of(PailGridVariable which, const PailSurfacePoint *from, const PailSurfacePoint *to)
{
    float values[2];
    pail_surface_point_variable(from, which, &values[0], 1);
    pail_surface_point_variable(to, which, &values[1], 1);
    return fabsf(values[1] - values[0]);
}

const float *pail_hit_grid_footprints(const PailHitGrid *hits)
{
    for (int i = 0; i < hits->hit_count && !*hits->has_footprint; i++) {
        const PailSurfacePoint *point = &hits->points[i];
        PailVec3 along = pail_vec3_normalize(tangent_at(point, 0));
        PailSurfacePoint moved =
            pail_surface_point_move(point, pail_vec3_scale(along, CONE_SHARE * hits->width[i]));
        hits->footprint[i] = pail_clamp(
            change_of(PAIL_GRID_S, point, &moved) + change_of(PAIL_GRID_T, point, &moved), 0, WIDEST_CONE);
    }
    copy_from_hits(hits, hits->footprint);
    *hits->has_footprint = true;
    return hits->footprint;
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    const PailHitGrid *hits = pail_grid_as_hits(grid);
    if (which == PAIL_GRID_N) {
        memcpy(channels, pail_hit_grid_normals(hits), 3 * sizeof(float) * grid->stride);
        return;
    }
    if (which == PAIL_GRID_DU || which == PAIL_GRID_DV) {
        int axis = which == PAIL_GRID_DV;
        for (int i = 0; i < hits->hit_count; i++)
            channels[i] = hits->steps[axis] ? hits->steps[axis][i] : step_across(hits, i, axis);
        copy_from_hits(hits, channels);
        return;
    }
    for (int i = 0; i < grid->count; i++) {
        /* Where polygons share a point, their grid has the normal of only one of them. */
        if (which == PAIL_GRID_NG && hits->points[i].instance->has_normals && !hits->displaced &&
            hits->points[i].instance->primitive->poses[0].shape->kind == PAIL_SHAPE_POLYGONS)
            pail_vec3_set(channels, grid->stride, i,
                          pail_vec3_get(hits->face_normal, grid->stride, i % hits->hit_count));
        else
            pail_surface_point_variable(&hits->points[i], which, channels + i, grid->stride);
    }
    pail_grid_pad(grid, channels, pail_grid_variable_width(which));
}

/* The shapes of one material declare the same primvars in the same order. */
static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    const PailHitGrid *hits = pail_grid_as_hits(grid);
    ptrdiff_t index =
        primvar - grid->primitive->poses[0].shape->primvars.items - hits->varying_argument_count;
    for (int i = 0; i < grid->count; i++) {
        const PailPrimitive *primitive = hits->points[i].instance->primitive;
        if (index < 0) {
            const float *colour =
                pail_values_find(primitive->attributes->surface->arguments, primvar->name)->floats;
            pail_vec3_set(channels, grid->stride, i, pail_vec3_load(colour));
            continue;
        }
        PailValues own = primitive->poses[0].shape->primvars;
        pail_assert(index < own.count && own.items[index].name == primvar->name);
        pail_surface_point_primvar(&hits->points[i], &own.items[index], channels + i, grid->stride);
    }
    pail_grid_pad(grid, channels, pail_value_width(primvar));
}

static void find_derivative(const PailGrid *grid, int axis, const float *channel, float *out)
{
    const PailHitGrid *hits = pail_grid_as_hits(grid);
    if (!hits->steps[axis]) {
        *hits->lacked_neighbours |= !hits->sharp;
        memset(out, 0, sizeof(float) * grid->stride);
        return;
    }
    const float *neighbours = channel + (axis + 1) * hits->hit_count;
    for (int i = 0; i < hits->hit_count; i++)
        out[i] = (neighbours[i] - channel[i]) / hits->steps[axis][i];
    copy_from_hits(hits, out);
}

static const PailGridSource source = {
    .variable = find_variable, .primvar = find_primvar, .derivative = find_derivative};

/* ---- Making grids */

static void add_neighbour(PailHitGrid *hits, int hit, int axis)
{
    int stride = hits->grid.stride, index = (axis + 1) * hits->hit_count + hit;
    const PailSurfacePoint *point = &hits->points[hit];
    PailVec3 tangent = tangent_at(point, axis);
    float step = hits->steps[axis][hit] = step_across(hits, hit, axis);
    PailVec3 offset = pail_vec3_scale(tangent, step);
    hits->points[index] = pail_surface_point_move(point, offset);
    pail_vec3_set(hits->grid.P, stride, index,
                  pail_vec3_add(pail_vec3_get(hits->grid.P, stride, hit), offset));
    if (hits->displaced)
        offset = pail_vec3_add(offset, pail_vec3_sub(pail_surface_point_displacement(&hits->points[index]),
                                                     pail_surface_point_displacement(point)));
    pail_vec3_set(hits->surface, stride, index,
                  pail_vec3_add(pail_vec3_get(hits->surface, stride, hit), offset));
    pail_vec3_set(hits->incident, stride, index,
                  pail_vec3_add(pail_vec3_get(hits->incident, stride, hit), offset));
}

static void add_hit(PailHitGrid *hits, const PailHitShading *shading, int hit, int ray,
                    PailLastTriangle *last)
{
    const PailRayBatch *batch = shading->batch;
    const PailRayHit *found = &shading->hits[ray];
    int stride = hits->grid.stride, caster = ray < shading->span ? ray : ray % shading->span;
    PailHitGeometry geometry = pail_hit_geometry_after(last, batch, ray, found);
    hits->points[hit] = geometry.point;
    pail_vec3_set(hits->incident, stride, hit,
                  pail_vec3_scale(pail_vec3_get(batch->direction, batch->stride, ray), found->distance));
    pail_vec3_set(hits->surface, stride, hit, geometry.position);
    if (hits->displaced)
        geometry.position =
            pail_vec3_sub(geometry.position, pail_surface_point_displacement(&geometry.point));
    pail_vec3_set(hits->grid.P, stride, hit, geometry.position);
    pail_vec3_set(hits->face_normal, stride, hit, geometry.normal);
    pail_vec3_set(hits->motion, stride, hit, geometry.motion);
    pail_vec3_set(hits->moved_normal, stride, hit, geometry.moved_normal);
    hits->moves |= found->instance->moves;
    hits->error[hit] = geometry.error;
    hits->width[hit] = shading->width[caster] + shading->spread[caster] * found->distance;
    hits->time[hit] = batch->time[ray];
    hits->detail[hit] = batch->detail[ray];
}

static bool colours_differ(const PailHitGrid *hits)
{
    PailValues first = hits->grid.primitive->attributes->surface->arguments;
    for (int hit = 1; hit < hits->hit_count; hit++) {
        PailValues own = hits->points[hit].instance->primitive->attributes->surface->arguments;
        pail_assert(own.count == first.count);
        for (int i = 0; i < own.count && own.items != first.items; i++)
            for (int channel = 0; channel < 3 && pail_hits_may_vary(&own.items[i]); channel++)
                if (own.items[i].floats[channel] != first.items[i].floats[channel])
                    return true;
    }
    return false;
}

/* Gives the grid a copy of its primitive, on which the surface's colour arguments are primvars. */
static void vary_colours(PailHitGrid *hits, PailArena *scratch)
{
    PailPrimitive *primitive = pail_arena_copy(scratch, hits->grid.primitive, sizeof *primitive);
    PailPose *pose = pail_arena_copy(scratch, primitive->poses, sizeof *pose);
    PailShape *shape = pail_arena_copy(scratch, pose->shape, sizeof *shape);
    PailAttributes *attributes = pail_arena_copy(scratch, primitive->attributes, sizeof *attributes);
    PailShaderInstance *surface = pail_arena_copy(scratch, attributes->surface, sizeof *surface);
    PailValues arguments = surface->arguments;
    PailValue *primvars = pail_arena_array(scratch, PailValue, arguments.count + shape->primvars.count);
    PailValue *others = pail_arena_array(scratch, PailValue, arguments.count);
    int count = 0, other_count = 0;
    for (const PailValue *argument = arguments.items; argument < arguments.items + arguments.count;
         argument++) {
        if (pail_hits_may_vary(argument))
            primvars[count++] =
                (PailValue){argument->name, PAIL_CLASS_VARYING, PAIL_TYPE_COLOR, .count = hits->hit_count};
        else
            others[other_count++] = *argument;
    }
    surface->arguments = (PailValues){others, other_count};
    attributes->surface = surface;
    primitive->attributes = attributes;
    hits->varying_argument_count = count;
    for (int i = 0; i < shape->primvars.count; i++)
        primvars[count++] = shape->primvars.items[i];
    shape->primvars = (PailValues){primvars, count};
    pose->shape = shape;
    primitive->poses = pose;
    primitive->pose_count = 1;
    hits->grid.primitive = primitive;
}

/* Some rays of the batch, whose hits are of one material. */
typedef struct {
    int rays[MAX_HITS];
    int count;
    bool is_coned;
} Group;

/* Takes the next `count` channels of a block. */
static float *take_channels(float **block, int count, int stride)
{
    *block += count * stride;
    return *block - count * stride;
}

/* Neighbours have the keys of their hits. */
static uint32_t *gather_keys(PailArena *scratch, const PailHitShading *shading, const Group *group,
                             int stride)
{
    uint32_t *keys = pail_arena_array(scratch, uint32_t, stride);
    for (int i = 0; i < stride; i++)
        keys[i] = i < group->count ? shading->keys[group->rays[i]] : keys[i - group->count];
    return keys;
}

/* As zeros. Only a grid with neighbours has steps. */
static void allocate_channels(PailHitGrid *hits, PailArena *scratch, bool with_neighbours)
{
    float **triples[] = {&hits->grid.P, &hits->incident,     &hits->surface, &hits->face_normal,
                         &hits->motion, &hits->moved_normal, &hits->normal};
    float **singles[] = {&hits->error,     &hits->width,    &hits->time,    &hits->detail,
                         &hits->footprint, &hits->steps[0], &hits->steps[1]};
    const int stride = hits->grid.stride;
    float *block =
        pail_arena_array0(scratch, float, ((3 * G_N_ELEMENTS(triples) + G_N_ELEMENTS(singles)) * stride));
    for (size_t i = 0; i < G_N_ELEMENTS(triples); i++)
        *triples[i] = take_channels(&block, 3, stride);
    for (size_t i = 0; i < G_N_ELEMENTS(singles) - (with_neighbours ? 0 : 2); i++)
        *singles[i] = take_channels(&block, 1, stride);
}

static PailHitGrid *hit_grid_new(PailArena *scratch, const PailHitShading *shading, const Group *group,
                                 bool with_neighbours)
{
    const PailRayInstance *instance = shading->hits[group->rays[0]].instance;
    int count = with_neighbours ? 3 * group->count : group->count, stride = pail_wide_pad(count);
    PailHitGrid *hits = pail_arena_array(scratch, PailHitGrid, 1);
    *hits = (PailHitGrid){
        .grid = {.source = &source,
                 .primitive = instance->primitive,
                 .key = shading->keys ? shading->key : pail_hash_child(shading->key, group->rays[0]),
                 .count = count,
                 .stride = stride,
                 .vertex_count = count,
                 .arrival = &hits->arrival},
        .arrival = shading->arrival,
        .hit_count = group->count,
        .displaced = instance->traits.displaced,
        .sharp = shading->cuts_out && instance->cut_out,
        .lacked_neighbours = pail_arena_array0(scratch, bool, 1),
        .is_coned = group->is_coned && !(shading->cuts_out && instance->cut_out),
        .has_footprint = pail_arena_array0(scratch, bool, 1),
        .has_normal = pail_arena_array0(scratch, bool, 1),
        .points = pail_arena_array(scratch, PailSurfacePoint, count),
        .rays = group->rays,
    };
    allocate_channels(hits, scratch, with_neighbours);
    hits->arrival.incident = hits->incident;
    hits->arrival.keys = shading->keys ? gather_keys(scratch, shading, group, stride) : NULL;
    PailLastTriangle last = {0};
    for (int hit = 0; hit < group->count; hit++) {
        add_hit(hits, shading, hit, group->rays[hit], &last);
        for (int axis = 0; axis < 2 && with_neighbours; axis++)
            add_neighbour(hits, hit, axis);
    }
    pail_grid_pad(&hits->grid, hits->grid.P, 3);
    pail_grid_pad(&hits->grid, hits->incident, 3);
    pail_grid_pad(&hits->grid, hits->surface, 3);
    if (colours_differ(hits))
        vary_colours(hits, scratch);
    hits->grid.uniform_index = pail_ray_mesh_uniform_index(hits->points[0].mesh, hits->points[0].triangle);
    return hits;
}

/* ---- Shading */

/* The shader gives the normals and messages; the point stays on the triangle that was hit. */
static PailDisplaced *displace(PailRayService *service, PailHitGrid *hits)
{
    if (!hits->displaced)
        return NULL;
    service->mute++;
    PailDisplaced *displaced = pail_shade_displacement(service->worker, &hits->grid);
    service->mute--;
    hits->grid.P = hits->surface;
    return displaced;
}

static void find_opacity(PailRayService *service, const PailHitShading *shading, const Group *group,
                         const PailHitGrid *hits, const PailDisplaced *displaced, PailShadedChannels result)
{
    PailShadedLobes shaded =
        pail_shade_opacity(service->worker, &hits->grid, displaced, result, service->scratch);
    int stride = hits->grid.stride;
    for (int i = 0;
         i < group->count && shaded.interior_ior && shading->last_glass && !*hits->lacked_neighbours; i++) {
        if (!(shaded.interior_ior[i] > 0))
            continue;
        int ray = group->rays[i];
        float length = shading->hits[ray].distance - shading->last_glass[ray];
        shading->last_glass[ray] = shading->hits[ray].distance;
        bool leaves = pail_vec3_dot(pail_vec3_get(hits->incident, stride, i),
                                    pail_vec3_get(hits->moved_normal, stride, i)) > 0;
        for (int at = i; at < 3 * stride && leaves; at += stride)
            if (shaded.absorption[at] > 0)
                result.Oi[at] = 1 - (1 - result.Oi[at]) * expf(-shaded.absorption[at] * length);
    }
}

static void run_shaders(PailRayService *service, const PailHitShading *shading, const Group *group,
                        PailHitGrid *hits, PailShadedChannels result)
{
    PailGrid *grid = &hits->grid;
    bool opacity_only = shading->wanted == PAIL_FIND_OPACITY;
    if (opacity_only && grid->primitive->attributes->shadow_opacity == PAIL_SHADOW_OS) {
        find_variable(grid, PAIL_GRID_OS, result.Oi);
        return;
    }
    g_autofree PailDisplaced *displaced = displace(service, hits);
    /* Shadows of shadows would multiply without end, and seldom change an opacity. */
    service->mute += opacity_only;
    if (opacity_only)
        find_opacity(service, shading, group, hits, displaced, result);
    else if (shading->wanted == PAIL_FIND_COLOUR)
        pail_shade_surface(service->worker, grid, displaced, result);
    service->mute -= opacity_only;
    if (shading->visit)
        shading->visit(shading->user, &(PailRayHitGroup){grid, displaced, group->rays, group->count});
}

static void find_colours(PailRayService *service, const PailHitShading *shading, const Group *group,
                         PailHitGrid *hits)
{
    int stride = hits->grid.stride, batch_stride = shading->batch->stride;
    PailShadedChannels result = pail_shaded_channels_new(service->scratch, &service->frame->options, stride);
    memset(result.Ci, 0, 3 * sizeof(float) * stride);
    memset(result.Oi, 0, 3 * sizeof(float) * stride);
    run_shaders(service, shading, group, hits, result);
    for (int i = 0; i < group->count && !*hits->lacked_neighbours; i++) {
        pail_vec3_set(shading->colour, batch_stride, group->rays[i], pail_vec3_get(result.Ci, stride, i));
        pail_vec3_set(shading->opacity, batch_stride, group->rays[i], pail_vec3_get(result.Oi, stride, i));
    }
}

static void find_lobes(PailRayService *service, const PailHitShading *shading, const Group *group,
                       PailHitGrid *hits)
{
    g_autofree PailDisplaced *displaced = displace(service, hits);
    PailShadedLobes lobes = pail_shade_lobes(service->worker, &hits->grid, displaced, service->scratch);
    if (!*hits->lacked_neighbours)
        shading->scatter(shading->user, hits, &lobes, group->rays);
}

/* Hits that are shaded together share the expense evenly. */
static void charge_hits(PailProfiler *profiler, PailProfileScope scope, const PailHitShading *shading,
                        const Group *group)
{
    PailExpense each =
        pail_expense_add((PailExpense){.points = 1}, pail_profiler_end(profiler, scope), 1.0 / group->count);
    for (int first = 0, end = 0; first < group->count; first = end) {
        const PailRayInstance *instance = shading->hits[group->rays[first]].instance;
        while (end < group->count && shading->hits[group->rays[end]].instance == instance)
            end++;
        PailExpense *spent = &pail_profiler_object(profiler, instance->primitive)->spent[PAIL_SPENT_HITS];
        *spent = pail_expense_add(*spent, each, end - first);
    }
}

/* False, with nothing written, when the shaders turn out to need neighbours. */
static bool try_shading(PailRayService *service, const PailHitShading *shading, const Group *group,
                        bool with_neighbours)
{
    PailArenaMark mark = pail_arena_mark(service->scratch);
    PailRayCounts *counts = service->counts, before = *counts;
    PailProfileScope scope = pail_profiler_begin(service->profiler);
    PailHitGrid *hits = hit_grid_new(service->scratch, shading, group, with_neighbours);
    (shading->wanted == PAIL_FIND_LOBES ? find_lobes : find_colours)(service, shading, group, hits);
    bool shaded = !*hits->lacked_neighbours;
    if (!shaded) {
        /* Which thread meets a shader first must not show in the statistics. */
        counts->count = before.count;
        counts->hits = before.hits;
        counts->box_tests = before.box_tests;
        counts->primitive_tests = before.primitive_tests;
    } else if (service->profiler) {
        charge_hits(service->profiler, scope, shading, group);
    }
    pail_arena_rewind(service->scratch, mark);
    return shaded;
}

static void shade_group(PailRayService *service, const PailHitShading *shading, const Group *group)
{
    const PailRayInstance *instance = shading->hits[group->rays[0]].instance;
    uint64_t material = instance->traits.material_key;
    void *key = GSIZE_TO_POINTER((material ? material : (uintptr_t)instance->primitive->attributes) ^
                                 group->is_coned);
    if (shading->cuts_out && instance->cut_out) {
        try_shading(service, shading, group, instance->traits.needs_slopes);
        return;
    }
    if (!g_hash_table_contains(service->needs_derivatives, key) &&
        try_shading(service, shading, group, false))
        return;
    g_hash_table_add(service->needs_derivatives, key);
    try_shading(service, shading, group, true);
}

/* ---- Sorting hits by material */

/* The rays that hit one material, as a linked list. */
typedef struct {
    uint64_t material;
    const PailPrimitive *primitive; /* NULL if the material is all that matters */
    int uniform_index;
    bool is_coned;
    int first_ray, last_ray;
} Queue;

/* Queues come in the order of their first rays, whatever their keys. */
typedef struct {
    Queue *queues;
    int count;
    Queue **slots; /* a hash table */
    unsigned slot_mask;
    int *next_rays; /* -1 ends a list */
    bool shares;    /* whether primitives may share a queue */
} Sorter;

static bool has_uniform_string(const PailPrimitive *primitive)
{
    PailValues primvars = primitive->poses[0].shape->primvars;
    for (int i = 0; i < primvars.count; i++)
        if (primvars.items[i].type == PAIL_TYPE_STRING && primvars.items[i].storage != PAIL_CLASS_CONSTANT)
            return true;
    return false;
}

static void enqueue(Sorter *sorter, const PailRayHit *hit, int ray, bool is_coned)
{
    Queue wanted = {sorter->shares ? hit->instance->traits.material_key : 0, .is_coned = is_coned,
                    .first_ray = ray, .last_ray = ray};
    uint32_t hash = (uint32_t)(wanted.material >> 32);
    if (!wanted.material) {
        wanted.primitive = hit->instance->primitive;
        if (has_uniform_string(wanted.primitive))
            wanted.uniform_index = pail_ray_mesh_uniform_index(hit->mesh, hit->triangle);
        hash = pail_hash((uint32_t)(uintptr_t)wanted.primitive + wanted.uniform_index);
    }
    sorter->next_rays[ray] = -1;
    for (;; hash++) {
        Queue **slot = &sorter->slots[hash & sorter->slot_mask], *queue = *slot;
        if (!queue) {
            *slot = &sorter->queues[sorter->count++];
            **slot = wanted;
            return;
        }
        if (queue->material == wanted.material && queue->primitive == wanted.primitive &&
            queue->uniform_index == wanted.uniform_index && queue->is_coned == is_coned) {
            sorter->next_rays[queue->last_ray] = ray;
            queue->last_ray = ray;
            return;
        }
    }
}

static bool needs_shading(const PailHitShading *shading, const PailRayInstance *instance)
{
    if (shading->wanted == PAIL_FIND_OPACITY)
        return !instance->traits.opaque;
    return shading->wanted != PAIL_FIND_DISTANCE || shading->visit;
}

void pail_shade_hits(PailRayService *service, const PailHitShading *shading)
{
    PailArena *scratch = service->scratch;
    int stride = shading->batch->stride;
    unsigned slot_count = 1U << g_bit_storage(stride);
    bool has_cones = shading->wanted == PAIL_FIND_LOBES && shading->arrival.depth > 0 &&
                     service->frame->options.integrator.bounces_diffuse;
    PailArenaMark mark = pail_arena_mark(scratch);
    Sorter sorter = {.queues = pail_arena_array(scratch, Queue, stride),
                     .slots = pail_arena_array0(scratch, Queue *, slot_count),
                     .slot_mask = slot_count - 1,
                     .next_rays = pail_arena_array(scratch, int, stride),
                     .shares = !pail_lights_read_primitive(service)};
    for (int ray = 0; ray < stride; ray++) {
        const PailRayHit *hit = &shading->hits[ray];
        if (hit->instance && needs_shading(shading, hit->instance)) {
            enqueue(&sorter, hit, ray, has_cones && shading->spread[ray] >= ROUGH_SPREAD);
        } else if (hit->instance) {
            pail_vec3_set(shading->colour, stride, ray, pail_vec3(0, 0, 0));
            pail_vec3_set(shading->opacity, stride, ray, pail_vec3(1, 1, 1));
        }
    }
    for (const Queue *queue = sorter.queues; queue < sorter.queues + sorter.count; queue++) {
        for (int ray = queue->first_ray; ray >= 0;) {
            Group group;
            group.is_coned = queue->is_coned;
            for (group.count = 0; ray >= 0 && group.count < MAX_HITS; ray = sorter.next_rays[ray])
                group.rays[group.count++] = ray;
            shade_group(service, shading, &group);
        }
    }
    pail_arena_rewind(scratch, mark);
}
