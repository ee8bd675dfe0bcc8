/* See media.h. */
#include "transport/media.h"

#include "base/const.h"
#include "base/hash.h"
#include "shading/surface_facts.h"
#include "shading/worker.h"
#include "trace/hit.h"
#include "trace/objects.h"
#include "transport/majorant_grid.h"
#include "transport/optical_depth.h"
#include "transport/varying_media.h"

/* A ray first has room for so many crossings, and then for that many times more, up to the most. */
enum { FEW_CROSSINGS = 8, MOST_CROSSINGS = 512 };

/* As for the procedurals in which emitters are sought. */
enum { MOST_NESTED_PROCEDURALS = 8 };

/* Of a solid's distance from the eye. A ray that starts on a face may miss it, and seem to start outside. */
#define BOUND_MARGIN 1e-4f

typedef struct {
    PailMedium medium;
    PailBound aligned_bound; /* along the world's axes */
    bool is_constructive;    /* the normals of what is subtracted point inward */
    float ior;               /* of glass */
} Solid;

/* A copy that all rays see. */
typedef struct {
    PailPrimitive primitive;
    Solid *solid;
} Boundary;

/* Solids, with the hierarchy of their boundaries. */
typedef struct {
    GHashTable *by_key;
    GPtrArray *boundaries;
    PailRayGroup *group; /* NULL if there are none */
} Solids;

struct PailMedia {
    PailRayScene *scene;
    PailArena *arena;
    GPtrArray *expansions, *majorant_grids;
    Solids solids;
    PailMedium *world; /* or NULL */
    PailGlassStack glass_at_eye;
    bool may_glow;
};

/* ---- Spans */

/* One ray on its way to its spans. */
typedef struct {
    const PailMediaRays *rays;
    int ray;
    PailMediumSpan *spans;
    int count;
} Tally;

static const Solid *solid_of(const PailRayHit *hit)
{
    return ((const Boundary *)hit->instance->primitive)->solid;
}

static void add_span(Tally *tally, const PailMedium *medium, float start, float end)
{
    end = pail_min(end, tally->rays->batch.far[tally->ray]);
    if (start < end)
        tally->spans[tally->count++] = (PailMediumSpan){medium, start, end};
}

static bool bound_holds(PailBound bound, PailVec3 point)
{
    return point.x >= bound.min.x && point.y >= bound.min.y && point.z >= bound.min.z &&
           point.x <= bound.max.x && point.y <= bound.max.y && point.z <= bound.max.z;
}

static bool may_start_within(const Tally *tally, const Solid *solid)
{
    const PailRayBatch *batch = &tally->rays->batch;
    PailVec3 start = pail_vec3_add(
        pail_vec3_get(batch->origin, batch->stride, tally->ray),
        pail_vec3_scale(pail_vec3_get(batch->direction, batch->stride, tally->ray), batch->near[tally->ray]));
    return bound_holds(solid->aligned_bound,
                       pail_matrix_vector(&tally->rays->service->tracer->builder.scene->to_aligned, start));
}

/* 1 where the ray goes the way of the normal, and otherwise -1. */
static int side_of(const Tally *tally, const PailRayHit *hit)
{
    const PailRayBatch *batch = &tally->rays->batch;
    PailVec3 normal = pail_hit_geometry(batch, tally->ray, hit).moved_normal;
    return pail_vec3_dot(normal, pail_vec3_get(batch->direction, batch->stride, tally->ray)) > 0 ? 1 : -1;
}

/* A ray through an edge may hit the triangles on both sides of it. */
static bool repeats(const Tally *tally, const PailRayHit *earlier, const PailRayHit *hit)
{
    return hit->distance - earlier->distance <= PAIL_PASSING_STEP * hit->distance &&
           (hit->instance == earlier->instance || !solid_of(hit)->is_constructive) &&
           side_of(tally, earlier) == side_of(tally, hit);
}

/* Each crossing leads in or out in turn, whichever way the normals point. An entry that has no exit is a hole
 * in the surface, which holds nothing. */
static void span_by_parity(Tally *tally, const PailRayHit *hits, int count, bool may_be_inside)
{
    const PailMedium *medium = &solid_of(hits)->medium;
    int first = may_be_inside && count % 2 == 1;
    if (first)
        add_span(tally, medium, tally->rays->batch.near[tally->ray], hits[0].distance);
    for (int i = first; i + 1 < count; i += 2)
        add_span(tally, medium, hits[i].distance, hits[i + 1].distance);
}

/* By the normals, so that the parts of a solid may overlap. False if those contradict each other. */
static bool span_by_winding(Tally *tally, const PailRayHit *hits, int count, bool may_be_inside)
{
    PailArena *scratch = tally->rays->service->scratch;
    int *sides = pail_arena_array(scratch, int, count), winding = 0;
    for (int i = 0; i < count; i++)
        winding += sides[i] = side_of(tally, &hits[i]);
    if (winding != 0 && !may_be_inside)
        return false;
    float *entries = pail_arena_array(scratch, float, count);
    for (int level = 0; level < abs(winding); level++)
        entries[level] = tally->rays->batch.near[tally->ray];
    for (int i = 0; i < count; i++) {
        int before = abs(winding);
        winding -= sides[i];
        if (abs(winding) > before)
            entries[before] = hits[i].distance;
        else
            add_span(tally, &solid_of(hits)->medium, entries[before - 1], hits[i].distance);
    }
    return true;
}

static void span_solid(Tally *tally, const PailRayHit *hits, int count)
{
    const Solid *solid = solid_of(hits);
    bool may_be_inside = may_start_within(tally, solid);
    bool is_plain = count == 1 || (count == 2 && !may_be_inside);
    if (is_plain || solid->is_constructive || !span_by_winding(tally, hits, count, may_be_inside))
        span_by_parity(tally, hits, count, may_be_inside);
}

/* Takes the hits of one solid after another out of the list. */
static void span_solids(Tally *tally, PailNearestHits *crossings, PailRayKind kind)
{
    PailRayService *service = tally->rays->service;
    PailRayHit *own = pail_arena_array(service->scratch, PailRayHit, crossings->count);
    while (crossings->count > 0) {
        const Solid *solid = solid_of(crossings->hits);
        int count = 0, others = 0;
        for (int i = 0; i < crossings->count; i++) {
            PailRayHit hit = crossings->hits[i];
            if (solid_of(&hit) != solid)
                crossings->hits[others++] = hit;
            else if ((count == 0 || !repeats(tally, &own[count - 1], &hit)) &&
                     (!solid->is_constructive ||
                      pail_tracer_bounds_solid(service->tracer, &tally->rays->batch, tally->ray, hit)))
                own[count++] = hit;
        }
        crossings->count = others;
        if (count > 0 && solid->medium.seen_by[kind])
            span_solid(tally, own, count);
    }
}

/* For each ray, all its crossings to the end of the scene. */
static PailNearestHits *collect_crossings(const Solids *solids, const PailMediaRays *rays)
{
    PailArena *scratch = rays->service->scratch;
    PailRayBatch endless = rays->batch;
    int stride = endless.stride, wanting = 0;
    endless.far = pail_arena_array(scratch, float, stride);
    PailNearestHits *crossings = pail_arena_array0(scratch, PailNearestHits, stride);
    int32_t *wanted = pail_arena_copy(scratch, rays->active, stride * sizeof *wanted);
    for (int ray = 0; ray < stride; ray++) {
        endless.far[ray] = PAIL_RAY_FARTHEST;
        wanting += wanted[ray] != 0;
    }
    for (int room = FEW_CROSSINGS; wanting > 0 && room <= MOST_CROSSINGS; room *= FEW_CROSSINGS) {
        PailRayHit *hits = pail_arena_array(scratch, PailRayHit, (wanting * room));
        for (int ray = 0, taken = 0; ray < stride; ray++)
            if (wanted[ray])
                crossings[ray] = (PailNearestHits){.hits = hits + room * taken++, .capacity = room};
        pail_tracer_collect(
            rays->service->tracer, &endless, wanted,
            (PailRayFilter){PAIL_MEET_VISIBLE, .subsets = rays->subsets, .group = solids->group}, crossings);
        wanting = 0;
        for (int ray = 0; ray < stride; ray++)
            wanting -= wanted[ray] &= -(crossings[ray].count == room);
    }
    if (wanting > 0)
        pail_warning(
            rays->service->worker->shading->settings.diagnostics, rays->service->frame->where,
            "some rays cross the boundaries of media %d times or more, and the farther ones are left out",
            MOST_CROSSINGS);
    return crossings;
}

static bool find_spans(const Solids *solids, const PailMedium *world, PailMediaRays *rays)
{
    PailArena *scratch = rays->service->scratch;
    const PailRayBatch *batch = &rays->batch;
    PailNearestHits *crossings = solids->group ? collect_crossings(solids, rays) : NULL;
    PailMediumSpans *spans = pail_arena_array0(scratch, PailMediumSpans, batch->stride);
    int room = batch->stride;
    for (int ray = 0; crossings && ray < batch->stride; ray++)
        room += crossings[ray].count;
    Tally tally = {rays, .spans = pail_arena_array(scratch, PailMediumSpan, room)};
    for (; tally.ray < batch->stride; tally.ray++) {
        if (!rays->active[tally.ray])
            continue;
        int first = tally.count;
        if (world)
            add_span(&tally, world, batch->near[tally.ray], PAIL_RAY_FARTHEST);
        if (crossings && crossings[tally.ray].count > 0)
            span_solids(&tally, &crossings[tally.ray],
                        rays->kinds ? (PailRayKind)rays->kinds[tally.ray] : PAIL_RAY_TRANSMISSION);
        spans[tally.ray] = (PailMediumSpans){tally.spans + first, tally.count - first};
    }
    rays->spans = spans;
    return tally.count > 0;
}

bool pail_media_find_spans(const PailMedia *media, PailMediaRays *rays)
{
    return find_spans(&media->solids, media->world, rays);
}

void pail_media_transmit(const PailMediaRays *rays, float *light)
{
    const PailRayBatch *batch = &rays->batch;
    bool varies = false;
    for (int first = 0; first < batch->stride; first += PAIL_LANES) {
        PailWide3 depth = {0};
        PAIL_FOR_LANES (lane, pail_wide_load_int(rays->active + first)) {
            PailMediumSpans spans = rays->spans[first + lane];
            PailVec3 sum = {0};
            for (int i = 0; i < spans.count; i++) {
                const PailMediumSpan *span = &spans.items[i];
                float length = pail_max(pail_min(span->end, batch->far[first + lane]) - span->start, 0);
                sum =
                    pail_vec3_add(sum, pail_vec3_scale(pail_medium_extinction(&span->medium->value), length));
                varies |= span->medium->varies;
            }
            pail_wide3_set_lane(&depth, lane, sum);
        }
        pail_wide3_store(light, batch->stride, first,
                         product(pail_wide3_load(light, batch->stride, first), transmittance(depth)));
    }
    if (varies)
        pail_varying_transmit(rays, light);
}

/* ---- Solids */

typedef struct {
    PailMedia *media;
    const PailFrame *frame;
    PailRayService *service;
} Search;

static Solids solids_new(void)
{
    return (Solids){.by_key = g_hash_table_new(NULL, NULL), .boundaries = g_ptr_array_new()};
}

static void solids_clear(Solids *solids, PailRayScene *scene)
{
    if (solids->group)
        pail_ray_group_free(scene, solids->group);
    g_hash_table_unref(solids->by_key);
    g_ptr_array_unref(solids->boundaries);
}

/* False if the render is cancelled. */
static bool solids_finish(Solids *solids, PailRayService *service)
{
    if (solids->boundaries->len > 0)
        solids->group = pail_ray_group_new(&service->tracer->builder,
                                           (const PailPrimitive *const *)solids->boundaries->pdata,
                                           (int)solids->boundaries->len);
    return !pail_ray_service_is_cancelled(service);
}

/* Returns its solid, which has no `primitive` if it is new. */
static Solid *add_boundary(const Search *search, Solids *solids, const PailPrimitive *primitive, uint64_t key)
{
    PailArena *arena = search->media->arena;
    const PailSolid *whole = primitive->solid ? pail_whole_solid(primitive->solid) : NULL;
    key = pail_hash_child(pail_hash_child(key, g_str_hash(primitive->attributes->name)), (uintptr_t)whole);
    Solid *solid = g_hash_table_lookup(solids->by_key, GSIZE_TO_POINTER(key));
    if (!solid) {
        solid = pail_arena_array(arena, Solid, 1);
        *solid = (Solid){.medium.bound = PAIL_BOUND_EMPTY,
                         .aligned_bound = PAIL_BOUND_EMPTY,
                         .is_constructive = whole && whole != primitive->solid};
        g_hash_table_insert(solids->by_key, GSIZE_TO_POINTER(key), solid);
    }
    PailAttributes *attributes = pail_arena_copy(arena, primitive->attributes, sizeof *attributes);
    attributes->seen_by = pail_attributes_default().seen_by;
    Boundary *boundary = pail_arena_copy(arena, &(Boundary){*primitive, solid}, sizeof *boundary);
    boundary->primitive.attributes = attributes;
    g_ptr_array_add(solids->boundaries, boundary);
    PailRayBounds bounds = pail_ray_primitive_bounds(&search->service->tracer->builder, primitive);
    solid->medium.bound = pail_bound_union(solid->medium.bound, bounds.of_rays);
    float reach = pail_max(pail_vec3_length(bounds.aligned.min), pail_vec3_length(bounds.aligned.max));
    solid->aligned_bound =
        pail_bound_union(solid->aligned_bound, pail_bound_pad(bounds.aligned, BOUND_MARGIN * reach));
    return solid;
}

/* ---- Media */

static void fill(const Search *search, PailMedium *medium, const PailPrimitive *primitive, PailSeenBy seen_by)
{
    static const float origin[3 * PAIL_LANES];
    PailShadingWorker *worker = search->service->worker;
    medium->primitive = primitive;
    medium->varies = pail_medium_varies(worker, primitive);
    if (!medium->varies)
        pail_shade_medium(worker, primitive, &(PailMediumPoints){1, PAIL_LANES, origin, .time = origin},
                          &medium->value);
    medium->seen_by[PAIL_RAY_SPECULAR] = seen_by.specular;
    medium->seen_by[PAIL_RAY_DIFFUSE] = seen_by.diffuse;
    medium->seen_by[PAIL_RAY_TRANSMISSION] = seen_by.transmission;
    medium->seen_by[PAIL_RAY_CAMERA] = seen_by.camera;
    search->media->may_glow |= medium->varies || pail_vec3_length(medium->value.emission) > 0;
}

static void add_filled_primitive(const Search *search, const PailPrimitive *primitive)
{
    const PailPrimitive *filled = pail_medium_primitive(primitive, search->media->arena);
    PailSeenBy seen_by = primitive->instance->seen_by;
    uint64_t key = pail_hash_child(pail_medium_key(search->service->worker, filled),
                                   seen_by.camera | seen_by.diffuse << 1 | seen_by.specular << 2 |
                                       seen_by.transmission << 3);
    Solid *solid = add_boundary(search, &search->media->solids, primitive, key);
    if (!solid->medium.primitive)
        fill(search, &solid->medium, filled, seen_by);
    if (primitive->attributes->matte && seen_by.camera && !primitive->attributes->seen_by.camera)
        pail_warning(search->service->worker->shading->settings.diagnostics,
                     primitive->attributes->medium->where,
                     "Matte holds out only surfaces, so this medium shows");
}

static void leave_empty(const Search *search, const PailPrimitive *primitive, const char *warning)
{
    const PailShaderInstance *medium = primitive->attributes->medium;
    pail_warning(search->service->worker->shading->settings.diagnostics,
                 medium ? medium->where : primitive->where, "%s", warning);
}

/* A procedural is opened only if it is known to have media. */
static void add_filled_primitives(const Search *search, const PailPrimitive *const *primitives, int count,
                                  int depth)
{
    for (int i = 0; i < count && !pail_ray_scene_is_cancelled(search->media->scene); i++) {
        const PailPrimitive *primitive = primitives[i];
        if (!pail_primitive_has_media(primitive))
            continue;
        if (pail_primitive_has_width(primitive)) {
            leave_empty(search, primitive, "curves and points enclose nothing, so they hold no medium");
        } else if (primitive->poses[0].shape->kind != PAIL_SHAPE_PROCEDURAL) {
            add_filled_primitive(search, primitive);
        } else if (depth == MOST_NESTED_PROCEDURALS) {
            leave_empty(search, primitive, "the media of procedurals that are nested this deep are left out");
        } else {
            PailExpansion *expansion = pail_procedural_expand(
                search->frame, primitive, pail_ray_scene_detail(search->media->scene, primitive));
            g_ptr_array_add(search->media->expansions, expansion);
            add_filled_primitives(search, expansion->primitives, expansion->primitive_count, depth + 1);
        }
    }
}

/* The world's medium is lit by whatever is on at the end of the world, or shines on anything in it. */
static const PailLightSet *lights_in_use(const PailFrame *frame, PailArena *arena)
{
    g_autofree bool *is_used = g_new0(bool, frame->light_count + 1);
    const PailLightSet *last = NULL;
    for (int i = -1; i < frame->primitive_count; i++) {
        const PailLightSet *set =
            i < 0 ? frame->options.last_lights : frame->primitives[i]->attributes->lights;
        for (int j = 0; set && set != last && j < set->count; j++)
            is_used[set->indices[j]] = true;
        last = set;
    }
    int *indices = pail_arena_array(arena, int, frame->light_count), count = 0;
    for (int light = 0; light < frame->light_count; light++)
        if (is_used[light])
            indices[count++] = light;
    return pail_arena_copy(arena, &(PailLightSet){.indices = indices, .count = count}, sizeof(PailLightSet));
}

/* Its object space is the world's. */
static void fill_world(const Search *search)
{
    static const PailShape no_shape = {0};
    static const PailInstance no_instance = {.name = ""};
    const PailFrame *frame = search->frame;
    PailArena *arena = search->media->arena;
    PailAttributes attributes = pail_attributes_default();
    attributes.name = "world";
    attributes.surface = attributes.medium = frame->options.medium;
    attributes.lights = lights_in_use(frame, arena);
    PailPose pose = {.object_to_camera = frame->camera.world_to_camera,
                     .object_to_world = PAIL_MATRIX_IDENTITY,
                     .shape = &no_shape,
                     .next_shape = &no_shape};
    PailPrimitive stand_in = {.attributes = pail_arena_copy(arena, &attributes, sizeof attributes),
                              .poses = pail_arena_copy(arena, &pose, sizeof pose),
                              .pose_count = 1,
                              .instance = &no_instance,
                              .where = frame->options.medium->where};
    search->media->world =
        pail_arena_copy(arena, &(PailMedium){.bound = PAIL_BOUND_EMPTY}, sizeof(PailMedium));
    fill(search, search->media->world, pail_arena_copy(arena, &stand_in, sizeof stand_in),
         attributes.seen_by);
}

static void add_majorants(PailMedia *media, PailMedium *medium, PailBound aligned_bound)
{
    if (!medium->varies)
        return;
    medium->majorants = pail_majorant_grid_new(medium->primitive, aligned_bound, &media->scene->to_aligned);
    g_ptr_array_add(media->majorant_grids, medium->majorants);
}

/* Once their bounds are whole. */
static void add_all_majorants(PailMedia *media)
{
    GHashTableIter solids;
    g_hash_table_iter_init(&solids, media->solids.by_key);
    for (void *solid; g_hash_table_iter_next(&solids, NULL, &solid);)
        add_majorants(media, &((Solid *)solid)->medium, ((Solid *)solid)->aligned_bound);
    if (media->world)
        add_majorants(media, media->world, PAIL_BOUND_EMPTY);
}

/* ---- The glass round the eye */

/* The primitives whose surface says that an even, absorbing glass fills them. */
static GPtrArray *list_tinted_glass(const PailFrame *frame, PailShadingWorker *worker)
{
    GPtrArray *tinted = g_ptr_array_new();
    const PailShaderInstance *clear = NULL;
    for (int i = 0; i < frame->primitive_count && frame->camera.perspective; i++) {
        const PailPrimitive *primitive = frame->primitives[i];
        const PailShaderInstance *surface = primitive->attributes->surface;
        if (surface == clear || primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL)
            continue;
        if (surface->shader && pail_shader_calls(surface->shader, "interior") &&
            pail_surface_facts(worker, primitive).tinted_ior > 0)
            g_ptr_array_add(tinted, pail_unconst(primitive));
        else
            clear = surface;
    }
    return tinted;
}

/* Where the ray leaves the glass that it starts in, or 0. */
static float way_out(PailMediumSpans spans, const PailMedium *glass)
{
    for (int i = 0; i < spans.count; i++)
        if (spans.items[i].medium == glass && spans.items[i].start == 0)
            return spans.items[i].end;
    return 0;
}

/* The eye is in the solids that it is within in all of eight directions. The first that a ray leaves is the
 * innermost. */
static void stack_glass(const Search *search, const Solids *solids)
{
    static const int32_t all[PAIL_LANES] = {-1, -1, -1, -1, -1, -1, -1, -1};
    PailMediaRays rays = {search->service, pail_ray_batch_new(search->service->scratch, PAIL_LANES),
                          .active = all};
    for (int i = 0; i < PAIL_LANES; i++) {
        PailVec3 askew = {i & 1 ? 0.61f : -0.53f, i & 2 ? 0.47f : -0.67f, i & 4 ? 0.59f : -0.43f};
        pail_vec3_set(rays.batch.origin, PAIL_LANES, i, pail_vec3(0, 0, 0));
        pail_vec3_set(rays.batch.direction, PAIL_LANES, i, pail_vec3_normalize(askew));
        rays.batch.near[i] = 0;
        rays.batch.far[i] = PAIL_RAY_FARTHEST;
    }
    find_spans(solids, NULL, &rays);
    for (float beyond = INFINITY;;) {
        const PailMediumSpan *outermost = NULL;
        for (int i = 0; i < rays.spans[0].count; i++) {
            const PailMediumSpan *span = &rays.spans[0].items[i];
            bool holds = span->end < beyond && (!outermost || span->end > outermost->end);
            for (int ray = 0; ray < PAIL_LANES; ray++)
                holds = holds && way_out(rays.spans[ray], span->medium) > 0;
            outermost = holds && span->start == 0 ? span : outermost;
        }
        if (!outermost)
            return;
        const Solid *solid = (const Solid *)outermost->medium;
        pail_glass_stack_enter(&search->media->glass_at_eye,
                               (PailGlass){solid->ior, solid->medium.value.absorption});
        beyond = outermost->end;
    }
}

static void find_glass_at_eye(const Search *search, const GPtrArray *tinted)
{
    Solids solids = solids_new();
    bool may_hold = false;
    for (guint i = 0; i < tinted->len; i++) {
        PailSurfaceFacts facts = pail_surface_facts(search->service->worker, tinted->pdata[i]);
        const float numbers[] = {facts.tinted_ior, facts.absorption.x, facts.absorption.y,
                                 facts.absorption.z};
        Solid *solid = add_boundary(search, &solids, tinted->pdata[i], pail_hash_floats(0, numbers, 4));
        solid->ior = facts.tinted_ior;
        solid->medium.value.absorption = facts.absorption;
        solid->medium.seen_by[PAIL_RAY_TRANSMISSION] =
            ((const PailPrimitive *)tinted->pdata[i])->attributes->seen_by.camera;
        may_hold |= bound_holds(solid->aligned_bound, pail_vec3(0, 0, 0));
    }
    if (may_hold && solids_finish(&solids, search->service))
        stack_glass(search, &solids);
    solids_clear(&solids, search->media->scene);
}

/* ---- The whole */

bool pail_frame_has_media(const PailFrame *frame)
{
    bool has = frame->options.medium != NULL;
    for (int i = 0; i < frame->primitive_count && !has; i++)
        has = pail_primitive_has_media(frame->primitives[i]);
    return has;
}

PailMedia *pail_media_new(const PailFrame *frame, PailRayService *service)
{
    g_autoptr(GPtrArray) tinted = list_tinted_glass(frame, service->worker);
    if ((!pail_frame_has_media(frame) && tinted->len == 0) || !pail_tracer_begin(service->tracer))
        return NULL;
    PailArenaMark mark = pail_arena_mark(service->scratch);
    PailMedia *media = g_new(PailMedia, 1);
    *media =
        (PailMedia){.scene = service->tracer->builder.scene,
                    .arena = pail_arena_new(),
                    .expansions = g_ptr_array_new_with_free_func((GDestroyNotify)pail_expansion_free),
                    .majorant_grids = g_ptr_array_new_with_free_func((GDestroyNotify)pail_majorant_grid_free),
                    .solids = solids_new()};
    Search search = {media, frame, service};
    find_glass_at_eye(&search, tinted);
    add_filled_primitives(&search, frame->primitives, frame->primitive_count, 0);
    if (frame->options.medium)
        fill_world(&search);
    add_all_majorants(media);
    bool has_media = media->world || media->solids.boundaries->len > 0;
    if (!solids_finish(&media->solids, service) || (!has_media && media->glass_at_eye.count == 0))
        g_clear_pointer(&media, pail_media_free);
    pail_arena_rewind(service->scratch, mark);
    pail_tracer_end(service->tracer);
    return media;
}

void pail_media_free(PailMedia *media)
{
    if (!media)
        return;
    solids_clear(&media->solids, media->scene);
    g_ptr_array_unref(media->majorant_grids);
    g_ptr_array_unref(media->expansions);
    pail_arena_free(media->arena);
    g_free(media);
}

const PailGlassStack *pail_media_glass_at_eye(const PailMedia *media)
{
    return &media->glass_at_eye;
}

bool pail_media_may_glow(const PailMedia *media)
{
    return media->may_glow;
}
