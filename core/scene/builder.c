/* Each record is made whole in a store of its own before it goes into the world. */
#include "scene/builder.h"

#include "base/strings.h"
#include "scene/categories.h"
#include "scene/channels.h"
#include "scene/fault.h"
#include "scene/search.h"

#include <string.h>

struct PailSceneBuilder {
    PailShaderLibrary *shaders;
    PailVolumeCache *volumes;
    PailStringSet *cached_strings;
    const PailLightSet *lights;
    PailWorld *first;  /* as it was before any change, for the options and the camera to go back to */
    GHashTable *users; /* from each handle that the host has to the number of its instances */
    PailHandle plain;  /* the material of instances that name none; 0 until it is needed */
};

/* One change on its way in. */
typedef struct {
    PailSceneBuilder *builder;
    PailWorld *world;
    PailStore *store;
    GError **error;
} Build;

static const char *const kind_names[] = {"shape", "material", "instance", "light", "camera"};

/* ---- Checks */

bool pail_check_array(const char *field, const void *items, int count, int limit, GError **error)
{
    if (count < 0 || count > limit)
        return pail_scene_fault(error, "the count of %s is %d, and must be from 0 to %d", field, count,
                                limit);
    return items || count == 0 || pail_scene_fault(error, "%s is NULL", field);
}

bool pail_check_finite(const char *field, const float *numbers, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return pail_scene_fault(error, "%s[%zu] is %g", field, i, numbers[i]);
    return true;
}

bool pail_check_range(const char *field, double value, double least, double most, GError **error)
{
    return value == 0 || (value >= least && value <= most) ||
           pail_scene_fault(error, "%s is %g, and must be from %g to %g", field, value, least, most);
}

static bool is_known(const PailSceneBuilder *builder, PailHandle handle, GError **error)
{
    return g_hash_table_contains(builder->users, GSIZE_TO_POINTER(handle)) ||
           pail_scene_fault(error, "the handle %" G_GUINT64_FORMAT " is not of this scene, or was removed",
                            handle);
}

static bool check_handle(const Build *build, PailHandle handle, PailRecordKind kind)
{
    return is_known(build->builder, handle, build->error) &&
           (pail_handle_kind(handle) == kind ||
            pail_scene_fault(build->error,
                             "the handle %" G_GUINT64_FORMAT " is of the kind \"%s\", not \"%s\"", handle,
                             kind_names[pail_handle_kind(handle)], kind_names[kind]));
}

/* ---- Values and transformations */

bool pail_value_from_parameter(PailValue *value, const PailParameter *given, PailArena *arena, GError **error)
{
    bool is_text = value->type == PAIL_TYPE_STRING;
    int64_t length = (int64_t)value->count * pail_value_width(value);
    if (given->count != length || !(is_text ? (const void *)given->strings : given->floats))
        return pail_scene_fault(error, "\"%s\" needs %" G_GINT64_FORMAT " %s, and has %d", value->name,
                                length, is_text ? "strings" : "floats",
                                (is_text ? (const void *)given->strings : given->floats) ? given->count : 0);
    if (!is_text) {
        value->floats = pail_arena_copy(arena, given->floats, sizeof(float) * length);
        return pail_check_finite(value->name, value->floats, length, error);
    }
    const char **strings = pail_arena_array(arena, const char *, length);
    for (int i = 0; i < length; i++)
        strings[i] = pail_intern(given->strings[i] ? given->strings[i] : "");
    value->strings = strings;
    return true;
}

const float *pail_key_times(int count, PailArena *arena)
{
    float *times = pail_arena_array(arena, float, count);
    for (int i = 0; i < count; i++)
        times[i] = i == 0 ? 0 : (float)i / (float)(count - 1);
    return times;
}

/* `transform` is at first the identity of its space. */
static bool read_transform(const Build *build, const char *field, const float *matrices, int key_count,
                           PailTransform *transform)
{
    if (!matrices && key_count == 0)
        return true;
    int count = MAX(key_count, 1);
    if (!pail_check_array(field, matrices, key_count, PAIL_MAX_MOTION_TIMES, build->error) ||
        !pail_check_finite(field, matrices, 16 * (size_t)count, build->error))
        return false;
    PailMotionKey keys[PAIL_MAX_MOTION_TIMES];
    for (int i = 0; i < count; i++) {
        keys[i] = (PailMotionKey){.kind = PAIL_KEY_GENERAL};
        memcpy(&keys[i].matrix, matrices + 16 * i, sizeof(PailMatrix));
    }
    PailArena *arena = build->store->arena;
    if (count == 1)
        transform->matrix = keys[0].matrix;
    else
        *transform = pail_transform_moving(transform, keys, pail_key_times(count, arena), count, arena);
    return true;
}

/* ---- Materials and lights */

static const PailSearchPaths *search_paths(const Build *build)
{
    return pail_world_options(build->world)->options.search_paths;
}

static bool read_argument(const Build *build, const PailShaderInstance *instance, const PailParameter *given,
                          PailValue *argument)
{
    const char *name = pail_intern(given->name ? given->name : "");
    const PailValue *parameter = pail_shader_find_parameter(instance->shader, name);
    if (!parameter)
        return pail_scene_fault(build->error, "the shader \"%s\" has no parameter \"%s\"", instance->name,
                                name);
    if ((given->type == PAIL_TYPE_STRING) != (parameter->type == PAIL_TYPE_STRING))
        return pail_scene_fault(build->error, "\"%s\" is a %s", name, pail_type_name(parameter->type));
    *argument = (PailValue){name, PAIL_CLASS_UNIFORM, parameter->type, parameter->array_length, .count = 1};
    if (!pail_value_from_parameter(argument, given, build->store->arena, build->error))
        return false;
    for (int i = 0; argument->strings && i < given->count; i++)
        pail_search_paths_announce(search_paths(build), PAIL_SEARCH_TEXTURE, argument->strings[i]);
    return true;
}

/* Leaves `*result` alone if the definition names no shader. */
static bool read_shader(const Build *build, const PailShaderDef *def, PailShaderKind kind,
                        const PailShaderInstance **result)
{
    if (!def->name)
        return def->argument_count == 0 ||
               pail_scene_fault(build->error, "a shader has arguments, but no name");
    PailShaderInstance instance = {pail_intern(def->name), .transform = pail_world_space};
    instance.shader = pail_shader_library_find(build->builder->shaders, search_paths(build), instance.name,
                                               PAIL_NOWHERE, build->store);
    if (!instance.shader)
        return pail_scene_fault(build->error, "the shader \"%s\" is missing, or does not compile", def->name);
    if (pail_shader_kind(instance.shader) != kind)
        return pail_scene_fault(build->error, "\"%s\" is no %s shader", def->name,
                                pail_shader_kind_name(kind));
    if (!pail_check_array("arguments", def->arguments, def->argument_count, PAIL_MAX_NAMED_VALUES,
                          build->error))
        return false;
    PailValue *arguments = pail_arena_array(build->store->arena, PailValue, def->argument_count);
    for (int i = 0; i < def->argument_count; i++)
        if (!read_argument(build, &instance, &def->arguments[i], &arguments[i]))
            return false;
    instance.arguments = (PailValues){arguments, def->argument_count};
    *result = pail_store_keep(build->store, instance);
    return true;
}

static bool read_color(const Build *build, const char *field, const float *given, float color[3])
{
    if (given)
        memcpy(color, given, sizeof(float[3]));
    return pail_check_finite(field, color, 3, build->error);
}

static bool read_medium(const Build *build, const PailShaderDef *def, const PailShaderInstance **result)
{
    return read_shader(build, def, PAIL_SHADER_VOLUME, result) &&
           (!def->name || pail_shader_is_medium((*result)->shader) ||
            pail_scene_fault(build->error, "the shader \"%s\" does not call medium()", def->name));
}

static const PailMaterial *build_material(const Build *build, const PailMaterialDef *def)
{
    PailMaterial material = pail_attributes_default();
    material.surface = (def->interior.name ? pail_shader_library_boundary
                                           : pail_shader_library_default)(build->builder->shaders);
    material.displacement_bound = def->displacement_bound;
    material.shading_rate = def->shading_rate > 0 ? def->shading_rate : 1;
    material.sides = def->one_sided ? 1 : 2;
    material.matte = def->matte;
    bool valid =
        read_shader(build, &def->surface, PAIL_SHADER_SURFACE, &material.surface) &&
        read_shader(build, &def->displacement, PAIL_SHADER_DISPLACEMENT, &material.displacement) &&
        read_medium(build, &def->interior, &material.medium) &&
        read_color(build, "color", def->color, material.color) &&
        read_color(build, "opacity", def->opacity, material.opacity) &&
        pail_check_range("displacement_bound", def->displacement_bound, 0, G_MAXFLOAT, build->error) &&
        pail_check_range("shading_rate", def->shading_rate, PAIL_MIN_SHADING_RATE, G_MAXFLOAT, build->error);
    return valid ? pail_store_keep(build->store, material) : NULL;
}

static bool light_fits(const Build *build, const char *name, int slot)
{
    int others = 0;
    for (int i = 0; i < pail_world_slot_count(build->world, PAIL_RECORD_LIGHT); i++) {
        const PailLight *light = i == slot ? NULL : pail_world_slot(build->world, PAIL_RECORD_LIGHT, i)->data;
        if (light && light->handle == name)
            return pail_scene_fault(build->error, "another light is named \"%s\"", name);
        others += light != NULL;
    }
    return others < PAIL_MAX_LIGHTS || pail_scene_fault(build->error, "past the limit of %d lights", others);
}

static const PailLight *build_light(const Build *build, const PailLightDef *def, int slot)
{
    const PailShaderInstance *shader = NULL;
    g_autofree char *numbered = g_strdup_printf("#%d", slot + 1);
    const char *name = pail_intern(def->name && *def->name ? def->name : numbered);
    PailLight light = {.handle = name,
                       .name = name,
                       .declared = pail_world_space,
                       .placement = PAIL_MATRIX_IDENTITY,
                       .traced_shadows = def->traced_shadows,
                       .everywhere = true};
    if (!light_fits(build, name, slot) || !read_shader(build, &def->shader, PAIL_SHADER_LIGHT, &shader) ||
        (!shader && !pail_scene_fault(build->error, "it names no shader")) ||
        !read_transform(build, "transform", def->transform, 0, &light.declared))
        return NULL;
    light.instance = *shader;
    light.instance.transform = light.declared;
    return pail_store_keep(build->store, light);
}

/* ---- Instances */

static const PailShapeKeys *build_shape(const Build *build, const PailShapeDef *def)
{
    PailVolumeSearch volumes = {build->builder->volumes, search_paths(build), build->world->diagnostics,
                                PAIL_NOWHERE};
    return pail_shape_keys_from_def(def, &volumes, build->store->arena, build->error);
}

static PailHandle plain_material(const Build *build)
{
    PailSceneBuilder *builder = build->builder;
    if (!builder->plain) {
        PailRecord record = {build_material(build, &(PailMaterialDef){0}), .store = build->store};
        builder->plain = pail_world_add(build->world, PAIL_RECORD_MATERIAL, record);
    }
    return builder->plain;
}

static int compare_indices(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static const PailLightSet *read_light_links(const Build *build, const PailInstanceDef *def)
{
    PailLightSet set = *build->builder->lights;
    if (!pail_check_array("unlinked_lights", def->unlinked_lights, def->unlinked_light_count, PAIL_MAX_LIGHTS,
                          build->error))
        return NULL;
    int *unlinked = pail_arena_array(build->store->arena, int, def->unlinked_light_count);
    for (int i = 0; i < def->unlinked_light_count; i++) {
        if (!check_handle(build, def->unlinked_lights[i], PAIL_RECORD_LIGHT))
            return NULL;
        unlinked[i] = pail_handle_index(def->unlinked_lights[i]);
    }
    qsort(unlinked, def->unlinked_light_count, sizeof *unlinked, compare_indices);
    for (int i = 0; i < def->unlinked_light_count; i++)
        if (i == 0 || unlinked[i] != unlinked[set.unlinked_count - 1])
            unlinked[set.unlinked_count++] = unlinked[i];
    set.unlinked = unlinked;
    return set.unlinked_count > 0 ? pail_store_keep(build->store, set) : build->builder->lights;
}

static const PailInstance *build_instance(const Build *build, const PailInstanceDef *def)
{
    unsigned hidden = def->hidden_from;
    PailInstance instance = {
        .shape = def->shape,
        .transform = pail_world_space,
        .name = pail_arena_strdup(build->store->arena, def->name ? def->name : ""),
        .seen_by = {!(hidden & PAIL_HIDDEN_FROM_CAMERA), !(hidden & PAIL_HIDDEN_FROM_DIFFUSE),
                    !(hidden & PAIL_HIDDEN_FROM_SPECULAR), !(hidden & PAIL_HIDDEN_FROM_SHADOWS)},
        .groups = def->groups ? pail_categories_change(NULL, def->groups) : NULL,
        .orientation = {.inside_out = def->inside_out}};
    if (!check_handle(build, def->shape, PAIL_RECORD_SHAPE) ||
        (def->material && !check_handle(build, def->material, PAIL_RECORD_MATERIAL)) ||
        !pail_check_range("hidden_from", hidden, 0, 2 * PAIL_HIDDEN_FROM_SHADOWS - 1, build->error) ||
        !read_transform(build, "transforms", def->transforms, def->key_count, &instance.transform))
        return NULL;
    instance.lights = read_light_links(build, def);
    if (!instance.lights)
        return NULL;
    instance.material = def->material ? def->material : plain_material(build);
    return pail_store_keep(build->store, instance);
}

static int user_count(const PailSceneBuilder *builder, PailHandle handle)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(builder->users, GSIZE_TO_POINTER(handle)));
}

static void count_user(PailSceneBuilder *builder, const PailInstance *instance, int change)
{
    const PailHandle used[] = {instance->shape, instance->material};
    for (size_t i = 0; i < G_N_ELEMENTS(used); i++)
        if (used[i] != builder->plain)
            g_hash_table_insert(builder->users, GSIZE_TO_POINTER(used[i]),
                                GINT_TO_POINTER(user_count(builder, used[i]) + change));
}

/* ---- Cameras and options */

static bool read_lens(const PailCameraDef *def, PailCamera *camera, GError **error)
{
    if (def->f_stop == 0 && def->focal_length == 0 && def->focal_distance == 0)
        return true;
    if (!(def->f_stop > 0 && def->focal_length > 0 && def->focal_distance > 0 &&
          isfinite(def->focal_distance) && isfinite(def->focal_length / def->f_stop)))
        return pail_scene_fault(error,
                                "f_stop, focal_length and focal_distance must all be positive, or all 0");
    camera->f_stop = def->f_stop;
    camera->focal_length = def->focal_length;
    camera->focal_distance = def->focal_distance;
    camera->lens_radius = def->focal_length / def->f_stop / 2;
    return true;
}

static bool read_screen_window(const float *window, PailCameraSettings *settings, GError **error)
{
    settings->has_screen_window = window != NULL;
    if (!window)
        return true;
    memcpy(settings->given.screen_window, window, sizeof settings->given.screen_window);
    return (isnormal(window[1] - window[0]) && isnormal(window[3] - window[2])) ||
           pail_scene_fault(error, "screen_window has no area");
}

static const PailCameraSettings *build_camera(const Build *build, const PailCameraDef *def)
{
    GError **error = build->error;
    PailCameraSettings settings = pail_camera_settings_default();
    PailCamera *camera = &settings.given;
    camera->width = def->width ? def->width : camera->width;
    camera->height = def->height ? def->height : camera->height;
    camera->perspective = !def->orthographic;
    camera->field_of_view = def->field_of_view > 0 ? def->field_of_view : camera->field_of_view;
    camera->near_clip = pail_max(def->near_clip, camera->near_clip);
    camera->far_clip = def->far_clip > 0 ? def->far_clip : camera->far_clip;
    camera->shutter_open = def->shutter_open;
    camera->shutter_close = def->shutter_close;
    bool valid =
        pail_check_range("width", def->width, 1, PAIL_MAX_RESOLUTION, error) &&
        pail_check_range("height", def->height, 1, PAIL_MAX_RESOLUTION, error) &&
        pail_resolution_check(camera->width, camera->height, error) &&
        pail_check_range("field_of_view", def->field_of_view, 1e-6, 179.999, error) &&
        pail_check_range("near_clip", def->near_clip, 0, 1e37, error) &&
        pail_check_range("far_clip", def->far_clip, nextafterf(camera->near_clip, INFINITY), 1e38f, error) &&
        pail_check_range("shutter_open", def->shutter_open, -1e30, 1e30, error) &&
        pail_check_range("shutter_close less shutter_open", def->shutter_close - def->shutter_open, 0, 1e30,
                         error) &&
        read_lens(def, camera, error) && read_screen_window(def->screen_window, &settings, error) &&
        read_transform(build, "world_to_camera", def->world_to_camera, def->key_count, &camera->transform) &&
        pail_camera_resolve(&settings, pail_world_sizing_job(build->world), build->store->arena,
                            &(PailCamera){0}, &(PailRect){0}, error);
    return valid ? pail_store_keep(build->store, settings) : NULL;
}

static PailHandle options_handle(const PailWorld *world)
{
    return pail_world_handle(world, PAIL_RECORD_OPTIONS, 0);
}

static void use_camera(PailWorld *world, PailHandle camera)
{
    g_autoptr(PailStore) store = pail_store_new(pail_world_record(world, options_handle(world))->store);
    PailWorldOptions *options = pail_store_keep(store, *pail_world_options(world));
    options->camera = camera;
    pail_world_set(world, options_handle(world), (PailRecord){options, .store = store});
}

static bool read_filter(const PailOptionsDef *def, PailOptions *options, GError **error)
{
    if (def->filter_width > 0)
        options->filter_width = options->filter_height = def->filter_width;
    for (int kind = 0; def->filter && pail_filter_names[kind]; kind++) {
        if (strcmp(def->filter, pail_filter_names[kind]) == 0) {
            options->filter = kind;
            return true;
        }
    }
    return !def->filter || pail_scene_fault(error, "there is no filter \"%s\"", def->filter);
}

static bool read_integrator(const PailOptionsDef *def, PailOptions *options, GError **error)
{
    if (!pail_check_range("path_samples", def->path_samples, 1, PAIL_MAX_PATH_SAMPLES, error) ||
        !pail_check_range("bounces", def->bounces, 0, PAIL_MAX_BOUNCES, error) ||
        !pail_check_range("volume_bounces", def->volume_bounces, 0, PAIL_MAX_BOUNCES, error))
        return false;
    if (def->path_samples > 0) {
        pail_options_use_camera_rays(options, def->path_samples);
        options->integrator.bounces_diffuse = options->integrator.samples_chosen = true;
    }
    if (def->has_bounces)
        options->integrator.bounces = def->bounces;
    if (def->has_volume_bounces)
        options->integrator.volume_bounces = def->volume_bounces;
    options->denoise |= def->denoise;
    return true;
}

static bool read_outputs(const Build *build, unsigned outputs, PailOptions *options)
{
    if (outputs & PAIL_WITH_NORMAL)
        pail_channels_add_normal(options, build->store->arena);
    if (outputs & PAIL_WITH_OBJECT_IDS)
        pail_channels_add_object_ids(options, build->store->arena);
    return pail_check_range("outputs", outputs, 0, 2 * PAIL_WITH_OBJECT_IDS - 1, build->error) &&
           (options->channel_count <= PAIL_MAX_CHANNELS ||
            pail_scene_fault(build->error, "past the limit of %d channels", PAIL_MAX_CHANNELS));
}

static bool set_options(const Build *build, const PailOptionsDef *def)
{
    GError **error = build->error;
    PailWorldOptions changed = *pail_world_options(build->builder->first);
    PailOptions *options = &changed.options;
    if ((def->camera && !check_handle(build, def->camera, PAIL_RECORD_CAMERA)) ||
        !pail_check_range("x_samples", def->x_samples, 1, PAIL_MAX_PIXEL_SAMPLES, error) ||
        !pail_check_range("y_samples", def->y_samples, 1, PAIL_MAX_PIXEL_SAMPLES, error) ||
        !pail_check_range("filter_width", def->filter_width, 0, PAIL_MAX_FILTER_WIDTH, error) ||
        !pail_check_range("shading_rate", def->shading_rate, PAIL_MIN_SHADING_RATE, G_MAXFLOAT, error) ||
        !pail_check_range("gain", def->gain, 0, G_MAXFLOAT, error) ||
        !pail_check_range("gamma", def->gamma, 0, G_MAXFLOAT, error) ||
        !pail_check_range("max_ray_depth", def->max_ray_depth, 1, PAIL_MAX_RAY_DEPTH, error) ||
        !read_filter(def, options, error) || !read_integrator(def, options, error) ||
        !read_shader(build, &def->imager, PAIL_SHADER_IMAGER, &options->imager) ||
        !read_medium(build, &def->atmosphere, &options->medium) ||
        !read_outputs(build, def->outputs, options))
        return false;
    changed.camera = def->camera ? def->camera : pail_world_options(build->world)->camera;
    changed.shading_rate = def->shading_rate > 0 ? def->shading_rate : changed.shading_rate;
    options->x_samples = def->x_samples ? def->x_samples : options->x_samples;
    options->y_samples = def->y_samples ? def->y_samples : options->y_samples;
    options->gain = def->gain > 0 ? def->gain : options->gain;
    options->gamma = def->gamma > 0 ? def->gamma : options->gamma;
    options->max_ray_depth = def->max_ray_depth ? def->max_ray_depth : options->max_ray_depth;
    pail_world_set(build->world, options_handle(build->world),
                   (PailRecord){pail_store_keep(build->store, changed), .store = build->store});
    return true;
}

/* ---- Changes */

static const void *build_record(const Build *build, PailRecordKind kind, const void *def, int slot)
{
    switch (kind) {
    case PAIL_RECORD_SHAPE:
        return build_shape(build, def);
    case PAIL_RECORD_MATERIAL:
        return build_material(build, def);
    case PAIL_RECORD_INSTANCE:
        return build_instance(build, def);
    case PAIL_RECORD_LIGHT:
        return build_light(build, def, slot);
    default:
        return build_camera(build, def);
    }
}

static bool has_room(const Build *build, PailRecordKind kind)
{
    return pail_world_slot_count(build->world, kind) < PAIL_MAX_PRIMITIVES ||
           pail_scene_fault(build->error, "past the limit of %d in one scene, with those removed",
                            PAIL_MAX_PRIMITIVES);
}

static bool put_record(const Build *build, PailRecordKind kind, PailSceneChange *change)
{
    PailSceneBuilder *builder = build->builder;
    PailWorld *world = build->world;
    bool adds = change->action == PAIL_SCENE_ADD;
    if (!(adds ? has_room(build, kind) : check_handle(build, change->handle, kind)))
        return false;
    int slot = adds ? pail_world_slot_count(world, kind) : pail_handle_index(change->handle);
    PailRecord record = {build_record(build, kind, change->definition, slot), .store = build->store};
    if (!record.data)
        return false;
    if (kind == PAIL_RECORD_INSTANCE)
        count_user(builder, record.data, 1);
    if (!adds) {
        if (kind == PAIL_RECORD_INSTANCE)
            count_user(builder, pail_world_record(world, change->handle)->data, -1);
        pail_world_set(world, change->handle, record);
        return true;
    }
    change->handle = pail_world_add(world, kind, record);
    g_hash_table_insert(builder->users, GSIZE_TO_POINTER(change->handle), NULL);
    if (kind == PAIL_RECORD_CAMERA &&
        pail_world_options(world)->camera == pail_world_options(builder->first)->camera)
        use_camera(world, change->handle);
    return true;
}

static bool remove_record(PailSceneBuilder *builder, PailWorld *world, PailHandle handle, GError **error)
{
    if (!is_known(builder, handle, error))
        return false;
    if (user_count(builder, handle) > 0)
        return pail_scene_fault(error, "the %s %" G_GUINT64_FORMAT " still has %d instances",
                                kind_names[pail_handle_kind(handle)], handle, user_count(builder, handle));
    if (pail_handle_kind(handle) == PAIL_RECORD_INSTANCE)
        count_user(builder, pail_world_record(world, handle)->data, -1);
    if (handle == pail_world_options(world)->camera)
        use_camera(world, pail_world_options(builder->first)->camera);
    g_hash_table_remove(builder->users, GSIZE_TO_POINTER(handle));
    pail_world_remove(world, handle);
    return true;
}

bool pail_scene_builder_apply(PailSceneBuilder *builder, PailWorld *world, PailSceneChange *change,
                              GError **error)
{
    if (change->action == PAIL_SCENE_REMOVE)
        return remove_record(builder, world, change->handle, error);
    g_autoptr(PailStore) store = pail_store_new(NULL);
    PAIL_HOLD_STRINGS_IN(pail_store_own_strings(store, builder->cached_strings));
    Build build = {builder, world, store, error};
    return change->kind == PAIL_RECORD_OPTIONS ? set_options(&build, change->definition)
                                               : put_record(&build, change->kind, change);
}

/* ---- Life cycle */

PailWorld *pail_world_new_empty(const PailJob *job, PailDiagnostics *diagnostics,
                                const PailSearchPaths *paths)
{
    static const char *const channel_names[] = {"r", "g", "b", "a", "z"};
    static const int channels[] = {0, 1, 2, 3};
    g_autoptr(PailStore) store = pail_store_new(NULL);
    g_autofree char *name = pail_search_paths_output(paths, "scene.tif", &(bool){false});
    PailDisplay display = {pail_arena_strdup(store->arena, name), "framebuffer", channels,
                           G_N_ELEMENTS(channels), .quantize = {0, 255, 0, 255, 0.5f}};
    PailWorld *world = pail_world_new(job, diagnostics, store);
    PailCameraSettings camera = pail_camera_settings_default();
    PailWorldOptions options = {
        .frame_number = 1,
        .options = pail_options_default(paths),
        .camera = pail_world_add(world, PAIL_RECORD_CAMERA,
                                 (PailRecord){pail_store_keep(store, camera), .store = store})};
    options.options.has_depth = job->interactive;
    options.options.channel_names = channel_names;
    options.options.channel_count = G_N_ELEMENTS(channels) + job->interactive;
    options.options.displays = pail_store_keep(store, display);
    options.options.display_count = 1;
    pail_world_add(world, PAIL_RECORD_OPTIONS, (PailRecord){pail_store_keep(store, options), .store = store});
    return world;
}

PailSceneBuilder *pail_scene_builder_new(const PailWorld *world, PailShaderLibrary *shaders,
                                         PailVolumeCache *volumes, PailStringSet *cached_strings,
                                         const PailLightSet *lights)
{
    PailSceneBuilder builder = {shaders,
                                volumes,
                                cached_strings,
                                lights,
                                pail_world_copy(world),
                                .users = g_hash_table_new(NULL, NULL)};
    return g_memdup2(&builder, sizeof builder);
}

void pail_scene_builder_free(PailSceneBuilder *builder)
{
    pail_world_free(builder->first);
    g_hash_table_unref(builder->users);
    g_free(builder);
}
