/* Finds a frame's media, the solids that they fill, and the glass round the eye. */
#include "transport/media.h"

#include "base/const.h"
#include "base/hash.h"
#include "shading/surface_facts.h"
#include "shading/worker.h"
#include "trace/objects.h"
#include "transport/majorant_grid.h"
#include "transport/media_spans.h"

/* As for the procedurals in which emitters are sought. */
enum { MOST_NESTED_PROCEDURALS = 8 };

/* Of a solid's distance from the eye. A ray that starts on a face may miss it, and seem to start outside. */
#define BOUND_MARGIN 1e-4f

struct PailMedia {
    PailRayScene *scene;
    PailArena *arena;
    GPtrArray *expansions, *majorant_grids;
    PailMediumSolids solids;
    PailMedium *world; /* or NULL */
    PailGlassStack glass_at_eye;
    bool may_glow;
};

/* ---- Solids */

typedef struct {
    PailMedia *media;
    const PailFrame *frame;
    PailRayService *service;
} MediaFinder;

static PailMediumSolids solids_new(void)
{
    return (PailMediumSolids){.by_key = g_hash_table_new(NULL, NULL), .boundaries = g_ptr_array_new()};
}

static void solids_clear(PailMediumSolids *solids, PailRayScene *scene)
{
    if (solids->group)
        pail_ray_group_free(scene, solids->group);
    g_hash_table_unref(solids->by_key);
    g_ptr_array_unref(solids->boundaries);
}

/* False if the render is cancelled. */
static bool solids_finish(PailMediumSolids *solids, PailRayService *service)
{
    if (solids->boundaries->len > 0)
        solids->group = pail_ray_group_new(&service->tracer->builder,
                                           (const PailPrimitive *const *)solids->boundaries->pdata,
                                           (int)solids->boundaries->len);
    return !pail_ray_service_is_cancelled(service);
}

/* Returns its solid, which has no `primitive` if it is new. */
static PailMediumSolid *add_boundary(const MediaFinder *finder, PailMediumSolids *solids,
                                     const PailPrimitive *primitive, uint64_t key)
{
    PailArena *arena = finder->media->arena;
    const PailSolid *whole = primitive->solid ? pail_whole_solid(primitive->solid) : NULL;
    key = pail_hash_child(pail_hash_child(key, g_str_hash(primitive->attributes->name)), (uintptr_t)whole);
    PailMediumSolid *solid = g_hash_table_lookup(solids->by_key, GSIZE_TO_POINTER(key));
    if (!solid) {
        solid = pail_arena_array(arena, PailMediumSolid, 1);
        *solid = (PailMediumSolid){.medium.bound = PAIL_BOUND_EMPTY,
                                   .aligned_bound = PAIL_BOUND_EMPTY,
                                   .is_constructive = whole && whole != primitive->solid};
        g_hash_table_insert(solids->by_key, GSIZE_TO_POINTER(key), solid);
    }
    PailAttributes *attributes = pail_arena_copy(arena, primitive->attributes, sizeof *attributes);
    attributes->seen_by = pail_attributes_default().seen_by;
    PailMediumBoundary *boundary =
        pail_arena_copy(arena, &(PailMediumBoundary){*primitive, solid}, sizeof *boundary);
    boundary->primitive.attributes = attributes;
    g_ptr_array_add(solids->boundaries, boundary);
    PailRayBounds bounds = pail_ray_primitive_bounds(&finder->service->tracer->builder, primitive);
    solid->medium.bound = pail_bound_union(solid->medium.bound, bounds.of_rays);
    float reach = pail_max(pail_vec3_length(bounds.aligned.min), pail_vec3_length(bounds.aligned.max));
    solid->aligned_bound =
        pail_bound_union(solid->aligned_bound, pail_bound_pad(bounds.aligned, BOUND_MARGIN * reach));
    return solid;
}

/* ---- Media */

static void init_medium(const MediaFinder *finder, PailMedium *medium, const PailPrimitive *primitive,
                        PailSeenBy seen_by)
{
    static const float origin[3 * PAIL_LANES];
    PailShadingWorker *worker = finder->service->worker;
    medium->primitive = primitive;
    medium->varies = pail_medium_varies(worker, primitive);
    if (!medium->varies)
        pail_shade_medium(worker, primitive, &(PailMediumPoints){1, PAIL_LANES, origin, .time = origin},
                          &medium->value);
    medium->seen_by[PAIL_RAY_SPECULAR] = seen_by.specular;
    medium->seen_by[PAIL_RAY_DIFFUSE] = seen_by.diffuse;
    medium->seen_by[PAIL_RAY_TRANSMISSION] = seen_by.transmission;
    medium->seen_by[PAIL_RAY_CAMERA] = seen_by.camera;
    finder->media->may_glow |= medium->varies || pail_vec3_length(medium->value.emission) > 0;
}

static void add_filled_primitive(const MediaFinder *finder, const PailPrimitive *primitive)
{
    const PailPrimitive *filled = pail_medium_primitive(primitive, finder->media->arena);
    PailSeenBy seen_by = primitive->instance->seen_by;
    uint64_t key = pail_hash_child(pail_medium_key(finder->service->worker, filled),
                                   seen_by.camera | seen_by.diffuse << 1 | seen_by.specular << 2 |
                                       seen_by.transmission << 3);
    PailMediumSolid *solid = add_boundary(finder, &finder->media->solids, primitive, key);
    if (!solid->medium.primitive)
        init_medium(finder, &solid->medium, filled, seen_by);
    if (primitive->attributes->matte && seen_by.camera && !primitive->attributes->seen_by.camera)
        pail_warning(finder->service->worker->shading->settings.diagnostics,
                     primitive->attributes->medium->where,
                     "Matte holds out only surfaces, so this medium shows");
}

static void warn_of_no_medium(const MediaFinder *finder, const PailPrimitive *primitive, const char *warning)
{
    const PailShaderInstance *medium = primitive->attributes->medium;
    pail_warning(finder->service->worker->shading->settings.diagnostics,
                 medium ? medium->where : primitive->where, "%s", warning);
}

/* A procedural is opened only if it is known to have media. */
static void add_filled_primitives(const MediaFinder *finder, const PailPrimitive *const *primitives,
                                  int count, int depth)
{
    for (int i = 0; i < count && !pail_ray_scene_is_cancelled(finder->media->scene); i++) {
        const PailPrimitive *primitive = primitives[i];
        if (!pail_primitive_has_media(primitive))
            continue;
        if (pail_primitive_has_width(primitive)) {
            warn_of_no_medium(finder, primitive, "curves and points enclose nothing, so they hold no medium");
        } else if (primitive->poses[0].shape->kind != PAIL_SHAPE_PROCEDURAL) {
            add_filled_primitive(finder, primitive);
        } else if (depth == MOST_NESTED_PROCEDURALS) {
            warn_of_no_medium(finder, primitive,
                              "the media of procedurals that are nested this deep are left out");
        } else {
            PailExpansion *expansion = pail_procedural_expand(
                finder->frame, primitive, pail_ray_scene_detail(finder->media->scene, primitive));
            g_ptr_array_add(finder->media->expansions, expansion);
            add_filled_primitives(finder, expansion->primitives, expansion->primitive_count, depth + 1);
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
static void init_world_medium(const MediaFinder *finder)
{
    static const PailShape no_shape = {0};
    static const PailInstance no_instance = {.name = ""};
    const PailFrame *frame = finder->frame;
    PailArena *arena = finder->media->arena;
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
    finder->media->world =
        pail_arena_copy(arena, &(PailMedium){.bound = PAIL_BOUND_EMPTY}, sizeof(PailMedium));
    init_medium(finder, finder->media->world, pail_arena_copy(arena, &stand_in, sizeof stand_in),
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
        add_majorants(media, &((PailMediumSolid *)solid)->medium, ((PailMediumSolid *)solid)->aligned_bound);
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
static float exit_distance(PailMediumSpans spans, const PailMedium *glass)
{
    for (int i = 0; i < spans.count; i++)
        if (spans.items[i].medium == glass && spans.items[i].start == 0)
            return spans.items[i].end;
    return 0;
}

/* The eye is in the solids that it is within in all of eight directions. The first that a ray leaves is the
 * innermost. */
static void stack_glass(const MediaFinder *finder, const PailMediumSolids *solids)
{
    static const int32_t all[PAIL_LANES] = {-1, -1, -1, -1, -1, -1, -1, -1};
    PailMediaRays rays = {finder->service, pail_ray_batch_new(finder->service->scratch, PAIL_LANES),
                          .active = all};
    for (int i = 0; i < PAIL_LANES; i++) {
        PailVec3 askew = {i & 1 ? 0.61f : -0.53f, i & 2 ? 0.47f : -0.67f, i & 4 ? 0.59f : -0.43f};
        pail_vec3_set(rays.batch.origin, PAIL_LANES, i, pail_vec3(0, 0, 0));
        pail_vec3_set(rays.batch.direction, PAIL_LANES, i, pail_vec3_normalize(askew));
        rays.batch.near[i] = 0;
        rays.batch.far[i] = PAIL_RAY_FARTHEST;
    }
    pail_medium_solids_find_spans(solids, NULL, &rays);
    for (float beyond = INFINITY;;) {
        const PailMediumSpan *outermost = NULL;
        for (int i = 0; i < rays.spans[0].count; i++) {
            const PailMediumSpan *span = &rays.spans[0].items[i];
            bool holds = span->end < beyond && (!outermost || span->end > outermost->end);
            for (int ray = 0; ray < PAIL_LANES; ray++)
                holds = holds && exit_distance(rays.spans[ray], span->medium) > 0;
            outermost = holds && span->start == 0 ? span : outermost;
        }
        if (!outermost)
            return;
        const PailMediumSolid *solid = (const PailMediumSolid *)outermost->medium;
        pail_glass_stack_enter(&finder->media->glass_at_eye,
                               (PailGlass){solid->ior, solid->medium.value.absorption});
        beyond = outermost->end;
    }
}

static void find_glass_at_eye(const MediaFinder *finder, const GPtrArray *tinted)
{
    PailMediumSolids solids = solids_new();
    bool may_hold = false;
    for (guint i = 0; i < tinted->len; i++) {
        PailSurfaceFacts facts = pail_surface_facts(finder->service->worker, tinted->pdata[i]);
        const float numbers[] = {facts.tinted_ior, facts.absorption.x, facts.absorption.y,
                                 facts.absorption.z};
        PailMediumSolid *solid =
            add_boundary(finder, &solids, tinted->pdata[i], pail_hash_floats(0, numbers, 4));
        solid->ior = facts.tinted_ior;
        solid->medium.value.absorption = facts.absorption;
        solid->medium.seen_by[PAIL_RAY_TRANSMISSION] =
            ((const PailPrimitive *)tinted->pdata[i])->attributes->seen_by.camera;
        may_hold |= pail_bound_contains(solid->aligned_bound, pail_vec3(0, 0, 0));
    }
    if (may_hold && solids_finish(&solids, finder->service))
        stack_glass(finder, &solids);
    solids_clear(&solids, finder->media->scene);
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
    MediaFinder finder = {media, frame, service};
    find_glass_at_eye(&finder, tinted);
    add_filled_primitives(&finder, frame->primitives, frame->primitive_count, 0);
    if (frame->options.medium)
        init_world_medium(&finder);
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

bool pail_media_find_spans(const PailMedia *media, PailMediaRays *rays)
{
    return pail_medium_solids_find_spans(&media->solids, media->world, rays);
}

const PailGlassStack *pail_media_glass_at_eye(const PailMedia *media)
{
    return &media->glass_at_eye;
}

bool pail_media_may_glow(const PailMedia *media)
{
    return media->may_glow;
}
