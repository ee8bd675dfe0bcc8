/* Tells tracing what shaders do to a primitive: whether it is opaque, how it is displaced, and which other
 * primitives shade alike. Keys are hashes of content, so an edited frame and a fresh one agree. */
#include "base/hash.h"
#include "geometry/primvars.h"
#include "shading/displacement_bound.h"
#include "shading/ray_service.h"
#include "shading/worker.h"
#include "sl/text.h"

/* With fewer primitives, hits on each are many, and merging their colours is not worth another program. */
enum { MANY_PRIMITIVES = 256 };

/* ---- Hashes */

static uint64_t hash_value(uint64_t hash, const PailValue *value)
{
    int count = value->count * pail_value_width(value);
    hash = pail_hash_child(pail_hash_child(hash, (uintptr_t)value->name), value->type);
    if (value->type != PAIL_TYPE_STRING)
        return pail_hash_floats(hash, value->floats, count);
    for (int i = 0; i < count; i++)
        hash = pail_hash_child(hash, (uintptr_t)value->strings[i]);
    return hash;
}

uint64_t pail_hash_values(uint64_t hash, PailValues values)
{
    for (int i = 0; i < values.count; i++)
        hash = hash_value(hash, &values.items[i]);
    return pail_hash_child(hash, values.count);
}

static bool names_space(const PailShaderInstance *instance, const char *space)
{
    for (int i = 0; i < instance->arguments.count; i++) {
        const PailValue *value = &instance->arguments.items[i];
        for (int j = 0; value->type == PAIL_TYPE_STRING && j < pail_value_width(value); j++)
            if (value->strings[j] == space)
                return true;
    }
    return g_hash_table_contains(instance->shader->strings, space);
}

static bool uses_shader_space(const PailShading *shading, const PailShaderInstance *instance)
{
    for (int i = 0; i < instance->arguments.count; i++) {
        PailType type = instance->arguments.items[i].type;
        if (type != PAIL_TYPE_STRING && type != PAIL_TYPE_COLOR && pail_type_width(type) > 1)
            return true;
    }
    return names_space(instance, pail_sl_string_text(shading->spaces[PAIL_SPACE_SHADER]));
}

bool pail_shader_reads_primitive(const PailShading *shading, const PailShaderInstance *instance)
{
    return instance && instance->shader &&
           (names_space(instance, pail_sl_string_text(shading->spaces[PAIL_SPACE_OBJECT])) ||
            pail_shader_calls(instance->shader, "attribute") ||
            pail_shader_calls(instance->shader, "voxels"));
}

static uint64_t hash_space(uint64_t hash, const PailCamera *camera, const PailTransform *transform)
{
    PailMatrix to_camera = pail_camera_view(camera, transform);
    return pail_hash_matrix(hash, &to_camera);
}

static uint64_t hash_shader_space(uint64_t hash, const PailShading *shading,
                                  const PailShaderInstance *instance)
{
    return uses_shader_space(shading, instance)
               ? hash_space(hash, &shading->settings.frame->camera, &instance->transform)
               : hash;
}

uint64_t pail_hash_shader(uint64_t hash, const PailShading *shading, const PailShaderInstance *instance)
{
    if (!instance || !instance->shader)
        return pail_hash_child(hash, 0);
    hash = pail_hash_values(pail_hash_child(hash, (uintptr_t)instance->shader), instance->arguments);
    return hash_shader_space(hash, shading, instance);
}

static uint64_t hash_light_set(uint64_t hash, const PailShading *shading, const PailLightSet *set)
{
    for (int i = 0; set && i < set->count; i++)
        hash = pail_hash_child(hash, set->indices[i]);
    for (int i = 0; set && i < set->unlinked_count; i++)
        hash = pail_hash_child(hash, -1 - set->unlinked[i]);
    for (int i = 0; set && i < set->local_count; i++)
        hash = pail_hash_shader(hash, shading, &set->local[i]->instance);
    return hash;
}

/* ---- Materials */

/* Leaves out the values of the arguments that a grid of hits can vary. */
static uint64_t hash_without_colours(uint64_t hash, const PailShading *shading,
                                     const PailShaderInstance *instance)
{
    PailShaderInstance bare = *instance;
    bare.arguments.count = 0;
    hash = pail_hash_shader(hash, shading, &bare);
    for (int i = 0; i < instance->arguments.count; i++) {
        PailValue argument = instance->arguments.items[i];
        argument.count = pail_hits_may_vary(&argument) ? 0 : argument.count;
        hash = hash_value(hash, &argument);
    }
    return hash_shader_space(hash, shading, instance);
}

/* A grid of hits takes from its first primitive whatever is hashed here, and the rest from each hit's own. */
static uint64_t material_key(const PailShading *shading, const PailPrimitive *primitive)
{
    const PailAttributes *attributes = primitive->attributes;
    const PailShape *shape = primitive->poses[0].shape;
    const PailShaderInstance *shaders[] = {attributes->surface, attributes->displacement,
                                           attributes->atmosphere, attributes->interior,
                                           attributes->exterior};
    bool has_width = shape->kind == PAIL_SHAPE_POINTS || shape->kind == PAIL_SHAPE_CURVES;
    if (attributes->lights && attributes->lights->local_count > 0)
        return 0;
    uint64_t hash = hash_light_set(has_width ? shape->kind : 0, shading, attributes->lights);
    /* Any other shader would take the colours for its own parameters of the same names. */
    bool varies_colours = shading->settings.frame->primitive_count >= MANY_PRIMITIVES;
    for (size_t i = 1; i < G_N_ELEMENTS(shaders); i++)
        varies_colours &= !shaders[i];
    for (size_t i = 0; i < G_N_ELEMENTS(shaders); i++) {
        if (pail_shader_reads_primitive(shading, shaders[i]))
            return 0;
        hash = i == 0 && varies_colours ? hash_without_colours(hash, shading, shaders[i])
                                        : pail_hash_shader(hash, shading, shaders[i]);
    }
    for (int i = 0; i < shape->primvars.count; i++) {
        const PailValue *primvar = &shape->primvars.items[i];
        if (primvar->type == PAIL_TYPE_STRING)
            return 0;
        bool is_colour = primvar->name == shading->names.Cs || primvar->name == shading->names.Os;
        PailValue declaration = *primvar;
        declaration.count = !is_colour && primvar->count == 1;
        hash = pail_hash_child(hash_value(hash, &declaration), primvar->array_length);
    }
    const float numbers[] = {attributes->shading_rate,
                             attributes->trace_bias,
                             (float)attributes->max_diffuse_depth,
                             (float)attributes->max_specular_depth,
                             (float)attributes->shadow_opacity,
                             (float)attributes->sides,
                             primitive->flip_normals};
    return pail_hash_floats(pail_hash_floats(hash, numbers, G_N_ELEMENTS(numbers)), attributes->opacity, 3) |
           1;
}

bool pail_lights_read_primitive(PailRayService *service)
{
    const PailShading *shading = service->worker->shading;
    const PailFrame *frame = shading->settings.frame;
    if (service->lights_version != shading->version) {
        service->lights_version = shading->version;
        service->lights_read_primitive = false;
        for (int i = 0; i < frame->light_count; i++)
            service->lights_read_primitive |=
                !frame->lights[i].muted && pail_shader_reads_primitive(shading, &frame->lights[i].instance);
    }
    return service->lights_read_primitive;
}

/* ---- Displacement */

static bool reads_colour(const PailProgram *program)
{
    for (const PailInstruction *instruction = program->instructions;
         instruction < program->instructions + program->instruction_count; instruction++)
        if (instruction->opcode == PAIL_OP_GLOBAL &&
            (instruction->immediate == PAIL_GLOBAL_CS || instruction->immediate == PAIL_GLOBAL_OS))
            return true;
    return false;
}

/* What any shader may ask of its frame. */
static uint64_t hash_frame(uint64_t hash, const PailFrame *frame)
{
    const PailCamera *camera = &frame->camera;
    const float numbers[] = {camera->shutter_open, camera->shutter_close, camera->far_clip,
                             camera->f_stop,       camera->focal_length,  camera->focal_distance,
                             (float)frame->number};
    hash = pail_hash_matrix(pail_hash_matrix(hash, &camera->world_to_camera), &camera->camera_to_screen);
    for (int i = 0; i < frame->coordinate_system_count; i++)
        hash = hash_space(pail_hash_child(hash, (uintptr_t)frame->coordinate_systems[i].name), &frame->camera,
                          &frame->coordinate_systems[i].transform);
    return pail_hash_values(pail_hash_floats(hash, numbers, G_N_ELEMENTS(numbers)), frame->options.others);
}

static uint64_t displacement_key(PailShadingWorker *worker, const PailPrimitive *primitive)
{
    const PailShading *shading = worker->shading;
    const PailFrame *frame = shading->settings.frame;
    const PailAttributes *attributes = primitive->attributes;
    PailBoundShaders bound = pail_worker_bind(worker, primitive);
    const PailProgram *program =
        (bound.displacing_surface ? bound.displacing_surface : bound.variants[PAIL_ROLE_DISPLACEMENT])
            ->program;
    uint64_t hash = pail_hash_shader(hash_frame(0, frame), shading, attributes->displacement);
    hash = pail_hash_floats(hash, &primitive->displacement_radius, 1);
    if (bound.displacing_surface || program->shader->asks_surface || program->sees_lights)
        hash = pail_hash_shader(hash, shading, attributes->surface);
    if (reads_colour(program))
        hash = pail_hash_floats(pail_hash_floats(hash, attributes->color, 3), attributes->opacity, 3);
    if (pail_shader_calls(program->shader, "attribute"))
        hash = pail_hash_values(pail_hash_child(hash, g_str_hash(attributes->name)), attributes->others);
    for (int i = 0; program->sees_lights && i < frame->light_count; i++)
        hash = pail_hash_shader(hash, shading, frame->lights[i].muted ? NULL : &frame->lights[i].instance);
    return program->sees_lights ? hash_light_set(hash, shading, attributes->lights) : hash;
}

/* With a worker of its own, which has no rays: one from this shader would wait for the build that runs it. */
static void displace(void *user, PailGrid *const *grids, int count)
{
    const PailRayService *service = user;
    PailShadingWorker *worker = pail_shading_worker_new(service->worker->shading, NULL);
    for (int i = 0; i < count; i++)
        g_free(pail_shade_displacement(worker, grids[i]));
    pail_shading_worker_free(worker);
}

static float displacement_bound(void *user, const PailPrimitive *primitive)
{
    PailRayService *service = user;
    if (!service->trial_dicer) {
        const PailRayCacheSettings *settings =
            pail_ray_cache_settings(service->tracer->builder.scene->tessellator.cache);
        service->trial_dicer =
            pail_trial_dicer_new(&(PailDicerSettings){.camera = &service->frame->camera,
                                                      .plugin_folders = settings->plugin_folders,
                                                      .diagnostics = settings->diagnostics,
                                                      .shapes = settings->shapes});
    }
    service->mute++;
    float bound = pail_displacement_bound(service->worker, service->trial_dicer, primitive, service->scratch);
    service->mute--;
    return bound;
}

/* ---- The whole */

static bool is_opaque_to_shadows(const PailPrimitive *primitive, PailShadingTraits traits)
{
    const PailAttributes *attributes = primitive->attributes;
    if (attributes->shadow_opacity != PAIL_SHADOW_OS)
        return attributes->shadow_opacity == PAIL_SHADOW_OPAQUE || traits.opaque;
    return !pail_shape_primvar(primitive->poses[0].shape, "Os", 3) && attributes->opacity[0] >= 1 &&
           attributes->opacity[1] >= 1 && attributes->opacity[2] >= 1;
}

static PailRayTraits find_traits(PailShadingWorker *worker, const PailPrimitive *primitive, uint64_t material)
{
    PailShadingTraits traits = pail_shading_traits(worker, primitive);
    PailSurfaceFacts facts = pail_surface_facts(worker, primitive);
    return (PailRayTraits){
        .may_emit = facts.may_emit || primitive->attributes->area_light,
        .needs_slopes = facts.cut_out.needs_slopes,
        .cut_out_key = facts.cut_out.key,
        .opaque = is_opaque_to_shadows(primitive, traits),
        .displaced = traits.moves_points,
        .displacement_key = traits.moves_points ? displacement_key(worker, primitive) : 0,
        .material_key = traits.moves_points ? 0 : material,
    };
}

/* Instances share a material by the thousand, and binding their shaders would take most of a draft's time. */
static PailRayTraits classify(void *user, const PailPrimitive *primitive)
{
    PailRayService *service = user;
    const PailShading *shading = service->worker->shading;
    uint64_t material = material_key(shading, primitive);
    if (!material || primitive->attributes->area_light || primitive->solid)
        return find_traits(service->worker, primitive, material);
    uint64_t key = pail_hash_shader(material, shading, primitive->attributes->surface);
    key = pail_hash_floats(key, primitive->attributes->color, 3) | 1;
    PailKnownTraits *known = &service->known_traits[(key >> 32) % G_N_ELEMENTS(service->known_traits)];
    if (known->key == key)
        return known->traits;
    PailRayTraits traits = find_traits(service->worker, primitive, material);
    if (!traits.displaced)
        *known = (PailKnownTraits){key, traits};
    return traits;
}

static void charge_mesh(void *user, const PailPrimitive *primitive, double seconds)
{
    const PailRayService *service = user;
    pail_profiler_add_mesh(service->profiler, primitive, seconds);
}

PailRayShaders pail_ray_service_shaders(PailRayService *service)
{
    return (PailRayShaders){classify, displacement_bound, pail_bake_cut_out, displace, service, charge_mesh};
}
