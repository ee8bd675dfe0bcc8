#include "render/objects.h"

#include "base/const.h"
#include "base/cpu.h"
#include "render/lights.h"
#include "scene/material_slots.h"
#include "scene/object_names.h"
#include "shading/ray_service.h"

#include <string.h>

/* That a probe for shadows passes before it gives up. */
enum { MOST_CLEAR_LAYERS = 16 };
/* An object with more materials, such as a heap of beads, is described as one. */
enum { MOST_SLOTS = 32 };

PailShotInfo pail_shot_describe(const PailFrame *frame)
{
    const PailCamera *camera = &frame->camera;
    const PailOptions *options = &frame->options, *given = &pail_world_options(frame->world)->options;
    PailShotInfo shot = {
        .size = sizeof shot,
        .width = camera->width,
        .height = camera->height,
        .pixel_aspect = camera->pixel_aspect,
        .perspective = camera->perspective,
        .field_of_view = camera->field_of_view,
        .near_clip = camera->near_clip,
        .far_clip = camera->far_clip,
        .f_stop = camera->lens_radius > 0 ? camera->f_stop : 0,
        .focal_length = camera->focal_length,
        .focal_distance = camera->focal_distance,
        .x_samples = given->x_samples,
        .y_samples = given->y_samples,
        .path_samples = options->integrator.samples,
        .casts_camera_rays = options->hider == PAIL_HIDER_RAYTRACE,
        .bounces_diffuse = options->integrator.bounces_diffuse,
        .denoise = options->denoise,
    };
    memcpy(shot.world_to_camera, &camera->world_to_camera, sizeof shot.world_to_camera);
    memcpy(shot.screen_window, camera->screen_window, sizeof shot.screen_window);
    return shot;
}

/* ---- One object */

typedef struct {
    const PailRenderScene *scene;
    PailArena *arena;
    GHashTable *shaders; /* PailShaderInfo, by PailShader */
    /* Neighbours mostly share these two, and so their descriptions do. */
    const PailShaderInstance *last_surface;
    const PailLightSet *last_lights;
    PailObjectInfo last;
} Describer;

/* NULL if the name has none. */
static const PailOverride *find_override(const PailFrame *frame, const char *name)
{
    const PailRecord *record = frame->overrides ? g_hash_table_lookup(frame->overrides, name) : NULL;
    return record ? record->data : NULL;
}

static const PailShaderInfo *describe_shader(Describer *describer, const PailShaderInstance *instance)
{
    PailShaderInfo *info = g_hash_table_lookup(describer->shaders, instance->shader);
    if (info)
        return info;
    int count;
    const PailShaderParameter *declared = pail_shader_parameters(instance->shader, &count);
    PailParameter *defaults = pail_arena_array(describer->arena, PailParameter, count);
    info = pail_arena_copy(describer->arena, &(PailShaderInfo){instance->name, defaults, 0}, sizeof *info);
    for (int i = 0; i < count; i++)
        if (pail_default_is_listed(&declared[i]))
            defaults[info->default_count++] = pail_value_describe(&declared[i].value);
    g_hash_table_insert(describer->shaders, pail_unconst(instance->shader), info);
    return info;
}

static const PailParameter *describe_arguments(const Describer *describer, const PailShaderInstance *instance)
{
    PailParameter *arguments = pail_arena_array(describer->arena, PailParameter, instance->arguments.count);
    for (int i = 0; i < instance->arguments.count; i++)
        arguments[i] = pail_value_describe(&instance->arguments.items[i]);
    return arguments;
}

static void describe_surface(Describer *describer, const PailShaderInstance *surface)
{
    describer->last_surface = surface;
    describer->last.surface = describe_shader(describer, surface);
    describer->last.arguments = describe_arguments(describer, surface);
    describer->last.argument_count = surface->arguments.count;
}

static void describe_links(Describer *describer, const PailLightSet *set)
{
    const PailFrame *frame = describer->scene->lit;
    g_autoptr(GPtrArray) unlinked = g_ptr_array_new();
    for (int index = 0, next = 0; index < frame->light_count; index++) {
        const PailLight *light = &frame->lights[index];
        bool in_set = next < set->count && set->indices[next] == index;
        next += in_set;
        if (light->instance.shader && (light->everywhere ? pail_light_set_unlinks(set, light) : !in_set))
            g_ptr_array_add(unlinked, pail_unconst(light->handle));
    }
    describer->last_lights = set;
    describer->last.unlinked_lights =
        pail_arena_copy(describer->arena, unlinked->pdata, sizeof(char *) * unlinked->len);
    describer->last.unlinked_light_count = (int)unlinked->len;
}

static void describe_medium(Describer *describer, const PailShaderInstance *medium, PailObjectInfo *info)
{
    info->medium = describe_shader(describer, medium);
    info->medium_arguments = describe_arguments(describer, medium);
    info->medium_argument_count = medium->arguments.count;
}

/* With an empty bound. `assembly` is the innermost one around it, which may be of the same name, or NULL. */
static PailObjectInfo *describe(Describer *describer, const char *name, const PailAssembly *assembly,
                                const PailAttributes *attributes)
{
    if (attributes->surface != describer->last_surface)
        describe_surface(describer, attributes->surface);
    if (attributes->lights != describer->last_lights)
        describe_links(describer, attributes->lights);
    const PailOverride *override = find_override(describer->scene->frame, name);
    PailObjectInfo *info = pail_arena_copy(describer->arena, &describer->last, sizeof *info);
    if (assembly && strcmp(assembly->name, name) == 0)
        assembly = assembly->outer;
    if (attributes->medium)
        describe_medium(describer, attributes->medium, info);
    info->size = sizeof *info;
    info->name = pail_arena_strdup(describer->arena, name);
    info->assembly = assembly ? assembly->name : NULL;
    info->hidden = override && override->hidden;
    memcpy(info->placement, override && override->placement ? override->placement : &pail_world_space.matrix,
           sizeof info->placement);
    memcpy(info->color, attributes->color, sizeof info->color);
    memcpy(info->opacity, attributes->opacity, sizeof info->opacity);
    for (int axis = 0; axis < 3; axis++) {
        info->lowest[axis] = INFINITY;
        info->highest[axis] = -INFINITY;
    }
    return info;
}

static PailBound world_bound(const PailRenderScene *scene, const PailInstance *instance,
                             const PailShape *shape, const PailAttributes *attributes)
{
    const PailCamera *camera = &scene->frame->camera;
    PailMatrix to_camera = pail_camera_view(camera, &instance->transform);
    PailMatrix to_world = instance->transform.anchor == PAIL_ANCHOR_WORLD
                              ? pail_transform_at(&instance->transform, camera->shutter_open)
                              : pail_matrix_multiply(&to_camera, &camera->camera_to_world);
    PailPose pose = {0, to_world, to_world, shape, shape, 0};
    return pail_primitive_bound(scene->context->shapes,
                                &(PailPrimitive){.attributes = attributes, .poses = &pose, .pose_count = 1});
}

static void include(PailObjectInfo *info, PailBound bound)
{
    bound = pail_bound_union(bound, (PailBound){pail_vec3_load(info->lowest), pail_vec3_load(info->highest)});
    memcpy(info->lowest, &bound.min, sizeof info->lowest);
    memcpy(info->highest, &bound.max, sizeof info->highest);
}

/* As a frame does: first by the material's name, and then by the object's. */
static void restyle(Describer *describer, const char *name, PailAttributes *attributes)
{
    const PailFrame *frame = describer->scene->frame;
    const char *material = pail_material_name(attributes);
    g_autofree char *key = material ? pail_material_override_name(material) : NULL;
    const PailOverride *of_material = key ? find_override(frame, key) : NULL,
                       *own = find_override(frame, name);
    if (of_material)
        pail_attribute_changes_apply(&of_material->changes, attributes, describer->arena);
    if (own)
        pail_attribute_changes_apply(&own->changes, attributes, describer->arena);
}

/* ---- Material slots */

/* The first instance of each of an object's slots, up to one too many. */
typedef struct {
    int count;
    const PailInstance *firsts[MOST_SLOTS + 1];
    char *names[MOST_SLOTS + 1];
    PailHandle last_material;
} Slots;

static void slots_free(void *data)
{
    Slots *slots = data;
    for (int i = 0; i < slots->count; i++)
        g_free(slots->names[i]);
    g_free(slots);
}

static void slots_add(Slots *slots, const PailWorld *world, const PailInstance *instance)
{
    if (slots->count > MOST_SLOTS || instance->material == slots->last_material)
        return;
    slots->last_material = instance->material;
    g_autofree char *name = pail_material_slot_name(world, instance);
    for (int i = 0; i < slots->count; i++)
        if (g_str_equal(slots->names[i], name))
            return;
    slots->firsts[slots->count] = instance;
    slots->names[slots->count++] = g_steal_pointer(&name);
}

static bool slots_are_listed(const Slots *slots)
{
    return slots->count > 1 && slots->count <= MOST_SLOTS;
}

static PailObjectInfo *describe_slot(Describer *describer, const char *name, const PailInstance *instance)
{
    const PailFrame *frame = describer->scene->frame;
    PailAttributes attributes =
        pail_instance_attributes(instance, pail_world_record(frame->world, instance->material)->data);
    restyle(describer, instance->name, &attributes);
    const PailOverride *override = find_override(frame, name);
    if (override)
        pail_attribute_changes_apply(&override->changes, &attributes, describer->arena);
    PailObjectInfo *info = describe(describer, name, NULL, &attributes);
    info->assembly = instance->name;
    return info;
}

/* ---- The list, which is of the world, since a frame lacks what is hidden */

typedef struct {
    Describer describer;
    GPtrArray *objects;
    GHashTable *by_name;
    GHashTable *firsts; /* each name's first instance */
    GHashTable *slots;  /* of the names that have met a second material */
} Listing;

static bool is_removed(const PailFrame *frame, const char *name, const PailAssembly *assembly, int slot)
{
    const PailOverride *override = find_override(frame, name);
    return (override && slot < override->removed) ||
           (assembly && is_removed(frame, assembly->name, assembly->outer, slot));
}

/* Lists the assemblies from the outermost inward, and gives `attributes` their light links. */
static void list_assemblies(Listing *listing, const PailAssembly *assembly, const char *part,
                            PailAttributes *attributes, PailBound bound)
{
    if (!assembly)
        return;
    list_assemblies(listing, assembly->outer, part, attributes, bound);
    if (strcmp(assembly->name, part) == 0)
        return;
    const PailOverride *override = find_override(listing->describer.scene->frame, assembly->name);
    if (override)
        pail_attribute_changes_apply(&(PailAttributeChanges){.links = override->changes.links,
                                                             .link_count = override->changes.link_count},
                                     attributes, listing->describer.arena);
    PailObjectInfo *info = g_hash_table_lookup(listing->by_name, assembly->name);
    if (!info) {
        info = describe(&listing->describer, assembly->name, assembly->outer, attributes);
        info->surface = info->medium = NULL;
        info->argument_count = info->medium_argument_count = 0;
        g_ptr_array_add(listing->objects, info);
        g_hash_table_insert(listing->by_name, pail_unconst(info->name), info);
    }
    include(info, bound);
}

static void list_instance(Listing *listing, const PailInstance *instance, const char *name)
{
    const PailRenderScene *scene = listing->describer.scene;
    const PailWorld *world = scene->frame->world;
    const PailShapeKeys *keys = pail_world_record(world, instance->shape)->data;
    PailAttributes attributes =
        pail_instance_attributes(instance, pail_world_record(world, instance->material)->data);
    PailBound bound = world_bound(scene, instance, keys->shapes[0], &attributes);
    list_assemblies(listing, instance->assembly, name, &attributes, bound);

    PailObjectInfo *info = g_hash_table_lookup(listing->by_name, name);
    if (!info || !info->surface) {
        restyle(&listing->describer, name, &attributes);
        PailObjectInfo *own = describe(&listing->describer, name, instance->assembly, &attributes);
        if (info) {
            include(own, (PailBound){pail_vec3_load(info->lowest), pail_vec3_load(info->highest)});
            *info = *own;
        } else {
            g_ptr_array_add(listing->objects, info = own);
            g_hash_table_insert(listing->by_name, pail_unconst(info->name), info);
        }
    }
    include(info, bound);
}

static void note_material(Listing *listing, const PailInstance *instance)
{
    const PailWorld *world = listing->describer.scene->frame->world;
    const PailInstance *first = g_hash_table_lookup(listing->firsts, instance->name);
    if (!first)
        g_hash_table_insert(listing->firsts, pail_unconst(instance->name), pail_unconst(instance));
    if (!first || first->material == instance->material)
        return;
    Slots *slots = g_hash_table_lookup(listing->slots, instance->name);
    if (!slots) {
        g_hash_table_insert(listing->slots, pail_unconst(instance->name), slots = g_new0(Slots, 1));
        slots_add(slots, world, first);
    }
    slots_add(slots, world, instance);
}

static void list_slots(Listing *listing)
{
    for (guint i = 0, count = listing->objects->len; i < count; i++) {
        const PailObjectInfo *object = listing->objects->pdata[i];
        const Slots *slots = g_hash_table_lookup(listing->slots, object->name);
        for (int j = 0; slots && slots_are_listed(slots) && j < slots->count; j++)
            g_ptr_array_add(listing->objects,
                            describe_slot(&listing->describer, slots->names[j], slots->firsts[j]));
    }
}

static void list_atmosphere(Listing *listing)
{
    const PailShaderInstance *medium =
        pail_world_options(listing->describer.scene->frame->world)->options.medium;
    if (!medium)
        return;
    PailObjectInfo world = {.size = sizeof world,
                            .name = "",
                            .lowest = {INFINITY, INFINITY, INFINITY},
                            .highest = {-INFINITY, -INFINITY, -INFINITY}};
    describe_medium(&listing->describer, medium, &world);
    g_ptr_array_add(listing->objects, pail_arena_copy(listing->describer.arena, &world, sizeof world));
}

const PailObjectInfo *const *pail_objects_describe(const PailRenderScene *scene, PailArena *arena, int *count)
{
    const PailWorld *world = scene->frame->world;
    g_autoptr(GHashTable) shaders = g_hash_table_new(NULL, NULL),
                          by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal),
                          slots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, slots_free);
    Listing listing = {{scene, arena, .shaders = shaders}, objects, by_name, firsts, slots};
    PailObjectNamer namer = {0};
    for (int slot = 0; slot < pail_world_slot_count(world, PAIL_RECORD_INSTANCE); slot++) {
        const PailInstance *instance = pail_world_slot(world, PAIL_RECORD_INSTANCE, slot)->data;
        const char *name = instance ? pail_object_namer_next(&namer, instance) : "";
        if (!*name || is_removed(scene->frame, name, instance->assembly, slot))
            continue;
        list_instance(&listing, instance, name);
        if (*instance->name)
            note_material(&listing, instance);
    }
    list_slots(&listing);
    list_atmosphere(&listing);
    *count = (int)objects->len;
    return pail_arena_copy(arena, objects->pdata, sizeof(void *) * objects->len);
}

/* ---- Probing */

static PailRayHit cast(PailTracer *tracer, const PailCamera *camera, const PailProbeRay *ray, float *distance)
{
    PailRayBatch batch = pail_ray_batch_new(tracer->scratch, PAIL_LANES);
    PailVec3 origin = pail_matrix_point(&camera->world_to_camera, pail_vec3_load(ray->origin));
    PailVec3 direction = pail_matrix_vector(&camera->world_to_camera, pail_vec3_load(ray->direction));
    float scale = pail_vec3_length(direction);
    pail_wide3_store(batch.origin, PAIL_LANES, 0, pail_wide3(origin));
    pail_wide3_store(batch.direction, PAIL_LANES, 0, pail_wide3(pail_vec3_normalize(direction)));
    pail_wide_store(batch.near, pail_wide(0));
    pail_wide_store(batch.far, pail_wide(pail_min(ray->length * scale, PAIL_RAY_FARTHEST)));
    _Alignas(PailWide) int32_t active[PAIL_LANES] = {
        -(isfinite(pail_vec3_length(origin)) && isnormal(scale) && ray->length > 0)};
    PailRayFilter filter = {.kind = ray->is_shadow ? PAIL_RAY_TRANSMISSION : PAIL_RAY_CAMERA,
                            .culls_backs = !ray->is_shadow,
                            .cuts_out = true};
    for (int layer = 0; layer < MOST_CLEAR_LAYERS; layer++) {
        PailRayHit hits[PAIL_LANES];
        pail_tracer_intersect(tracer, &batch, active, filter, hits);
        if (!hits->instance)
            break;
        *distance = hits->distance / scale;
        if (!ray->is_shadow || hits->instance->traits.opaque)
            return hits[0];
        pail_ray_batch_pass(&batch, 0, hits->distance);
    }
    return (PailRayHit){0};
}

/* NULL unless the list has a slot for the primitive. It lacks what procedurals make. */
static const PailObjectInfo *describe_hit_slot(Describer *describer, const PailPrimitive *primitive)
{
    const PailFrame *frame = describer->scene->frame;
    const PailInstance *hit = primitive->instance;
    if (!*hit->name ||
        hit != pail_world_slot(frame->world, PAIL_RECORD_INSTANCE, pail_primitive_slot(primitive))->data)
        return NULL;
    Slots *slots = g_new0(Slots, 1);
    for (int i = 0; i < pail_world_slot_count(frame->world, PAIL_RECORD_INSTANCE); i++) {
        const PailInstance *instance = pail_world_slot(frame->world, PAIL_RECORD_INSTANCE, i)->data;
        if (instance && g_str_equal(instance->name, hit->name) &&
            !is_removed(frame, hit->name, instance->assembly, i))
            slots_add(slots, frame->world, instance);
    }
    bool is_listed = slots_are_listed(slots);
    slots_free(slots);
    g_autofree char *name = pail_material_slot_name(frame->world, hit);
    return is_listed ? describe_slot(describer, name, hit) : NULL;
}

typedef struct {
    int ray, slot;
    float distance;
    const PailPrimitive *primitive;
    const PailObjectInfo *object;
} Hit;

static int compare_rays(const void *a, const void *b)
{
    return ((const Hit *)a)->ray - ((const Hit *)b)->ray;
}

static int compare_slots(const void *a, const void *b)
{
    return ((const Hit *)a)->slot - ((const Hit *)b)->slot;
}

/* What a procedural has made without a name is a part of the procedural, which is `outermost`. */
static const PailObjectInfo *describe_hit(Describer *describer, const PailPrimitive *primitive,
                                          const char *outermost)
{
    const PailInstance *instance = primitive->instance;
    PailObjectInfo *info = describe(describer, *instance->name ? instance->name : outermost,
                                    instance->assembly, primitive->attributes);
    if (!info->assembly && strcmp(info->name, outermost) != 0)
        info->assembly = pail_arena_strdup(describer->arena, outermost);
    include(info, world_bound(describer->scene, instance, primitive->poses[0].shape, primitive->attributes));
    return info;
}

/* In the world's order, so that a long run of nameless polygons is walked once, and not once for each ray. */
static void describe_hits(const PailRenderScene *scene, const PailProbeRay *rays, GArray *hits,
                          PailArena *arena)
{
    const PailWorld *world = scene->frame->world;
    g_autoptr(GHashTable) shaders = g_hash_table_new(NULL, NULL);
    Describer describer = {scene, arena, .shaders = shaders};
    PailObjectNamer namer = {0};
    int named_slot = -1;
    const char *name = NULL; /* of that */
    g_array_sort(hits, compare_slots);
    for (guint i = 0; i < hits->len; i++) {
        Hit *hit = &g_array_index(hits, Hit, i);
        const PailInstance *outermost = pail_world_slot(world, PAIL_RECORD_INSTANCE, hit->slot)->data;
        if (!name || *outermost->name)
            name = pail_object_namer_seek(&namer, world, named_slot = hit->slot);
        while (named_slot < hit->slot) {
            const PailInstance *next = pail_world_slot(world, PAIL_RECORD_INSTANCE, ++named_slot)->data;
            name = next ? pail_object_namer_next(&namer, next) : name;
        }
        hit->object = rays[hit->ray].is_shadow ? NULL : describe_hit_slot(&describer, hit->primitive);
        if (!hit->object)
            hit->object = describe_hit(&describer, hit->primitive, name);
    }
    g_array_sort(hits, compare_rays);
}

bool pail_objects_probe(const PailRenderScene *scene, const PailProbeRay *rays, int count, PailProbeHit hit,
                        void *user)
{
    PailRayCounts counts = {0};
    PailRayService *service = pail_ray_service_new(scene->ray_scene, &scene->frame->camera, &counts);
    PailShadingWorker *worker = pail_shading_worker_new(scene->shading, service);
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(Hit));
    unsigned mode = pail_cpu_flush_denormals(); /* as a worker would for what it builds */
    bool began = pail_tracer_begin(service->tracer);
    for (int i = 0; began && i < count; i++) {
        PailArenaMark mark = pail_arena_mark(service->scratch);
        float distance = 0;
        PailRayHit found = cast(service->tracer, &scene->frame->camera, &rays[i], &distance);
        const PailPrimitive *primitive = found.instance ? found.instance->primitive : NULL;
        if (primitive)
            g_array_append_vals(hits, &(Hit){i, pail_primitive_slot(primitive), distance, primitive, NULL},
                                1);
        pail_arena_rewind(service->scratch, mark);
    }
    g_autoptr(PailArena) arena = pail_arena_new();
    describe_hits(scene, rays, hits, arena);
    for (guint i = 0; i < hits->len; i++) {
        const Hit *found = &g_array_index(hits, Hit, i);
        hit(user, found->ray, found->distance, found->object);
    }
    if (began)
        pail_tracer_end(service->tracer);
    pail_cpu_restore_mode(mode);
    pail_shading_worker_free(worker);
    pail_ray_service_free(service);
    return began && !pail_ray_scene_is_cancelled(scene->ray_scene);
}
