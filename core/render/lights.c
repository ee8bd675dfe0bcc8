#include "render/lights.h"

#include "base/strings.h"

#include <string.h>

/* The argument, or else the default, which has no elements unless it is a constant. */
static const PailValue *parameter_value(const PailShaderInstance *instance,
                                        const PailShaderParameter *parameter)
{
    const PailValue *argument = pail_values_find(instance->arguments, parameter->value.name);
    return argument ? argument : &parameter->value;
}

static bool names_a_file(const PailValue *value)
{
    return value->type == PAIL_TYPE_STRING && value->count > 0 && value->strings[0][0] &&
           strcmp(value->strings[0], "raytrace") != 0 && !g_str_has_prefix(value->name, "__");
}

static bool has_other_use(const char *parameter)
{
    return g_str_equal(parameter, "lightgroup") || g_str_equal(parameter, "profile") ||
           g_str_has_prefix(parameter, "__");
}

/* The first file that a light which calls shadow() is given, or NULL. */
static const char *shadow_map(const PailLight *light)
{
    int count;
    const PailShaderParameter *parameters = pail_shader_parameters(light->instance.shader, &count);
    for (int i = 0; i < count && pail_shader_calls(light->instance.shader, "shadow"); i++)
        if (!has_other_use(parameters[i].value.name) &&
            names_a_file(parameter_value(&light->instance, &parameters[i])))
            return parameter_value(&light->instance, &parameters[i])->strings[0];
    return NULL;
}

static bool is_spatial(PailType type)
{
    return type == PAIL_TYPE_POINT || type == PAIL_TYPE_VECTOR || type == PAIL_TYPE_NORMAL;
}

bool pail_default_is_listed(const PailShaderParameter *parameter)
{
    return !parameter->output && parameter->value.count > 0 &&
           (!is_spatial(parameter->value.type) || g_strcmp0(parameter->space, "shader") == 0);
}

static PailMatrix light_to_world(const PailCamera *camera, const PailTransform *transform)
{
    if (transform->anchor == PAIL_ANCHOR_WORLD)
        return pail_transform_at(transform, camera->shutter_open);
    PailMatrix to_camera = pail_camera_view(camera, transform);
    return pail_matrix_multiply(&to_camera, &camera->camera_to_world);
}

static PailLightInfo describe(const PailFrame *frame, const PailLight *light, PailArena *arena)
{
    const PailShaderInstance *instance = &light->instance;
    int count;
    const PailShaderParameter *declared = pail_shader_parameters(instance->shader, &count);
    PailParameter *parameters = pail_arena_array(arena, PailParameter, count);
    bool illuminates = pail_shader_calls(instance->shader, "__illuminate");
    bool distant = !illuminates && pail_shader_calls(instance->shader, "__solar") &&
                   !pail_shader_calls(instance->shader, "occlusion");
    PailLightInfo info = {
        .handle = light->handle,
        .handle_is_number = light->handle_is_number,
        .name = pail_light_name(light),
        .shader = instance->name,
        .parameters = parameters,
        .traced_shadows = light->traced_shadows,
        .uses_shadow_map = shadow_map(light) != NULL,
        .muted = light->muted,
        .has_source = illuminates || distant,
        .distant = distant,
    };
    for (int i = 0; i < count; i++) {
        const PailValue *value = parameter_value(instance, &declared[i]);
        if (value == &declared[i].value ? pail_default_is_listed(&declared[i]) : !declared[i].output)
            parameters[info.parameter_count++] = pail_value_describe(value);
    }
    PailMatrix to_world = light_to_world(&frame->camera, &instance->transform);
    memcpy(info.light_to_world, &to_world, sizeof info.light_to_world);
    memcpy(info.placement, &light->placement, sizeof info.placement);
    return info;
}

PailLightInfo *pail_lights_describe(const PailFrame *frame, PailArena *arena, int *count)
{
    PailLightInfo *lights = pail_arena_array(arena, PailLightInfo, frame->light_count);
    *count = 0;
    for (int i = 0; i < frame->light_count; i++)
        if (frame->lights[i].instance.shader)
            lights[(*count)++] = describe(frame, &frame->lights[i], arena);
    return lights;
}

static bool same_floats(const float *a, const float *b, int count)
{
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static bool has_moved(const PailShaderInstance *before, const PailShaderInstance *after)
{
    int count;
    const PailShaderParameter *parameters = pail_shader_parameters(after->shader, &count);
    for (int i = 0; i < count; i++) {
        const PailValue *was = parameter_value(before, &parameters[i]);
        const PailValue *is = parameter_value(after, &parameters[i]);
        if (is_spatial(is->type) && was->count > 0 && is->count > 0 &&
            !same_floats(was->floats, is->floats, pail_value_width(is)))
            return true;
    }
    return !pail_transforms_equal(&before->transform, &after->transform);
}

static const PailLight *light_at(const PailWorld *world, int index)
{
    const PailLight *light = pail_world_slot(world, PAIL_RECORD_LIGHT, index)->data;
    return light && light->instance.shader ? light : NULL;
}

/* Only their surfaces and lights may differ. */
static bool same_shadow_casters(const PailWorld *before, const PailWorld *after)
{
    static const PailOverride none = {0};
    int earlier_count = pail_world_slot_count(before, PAIL_RECORD_OVERRIDE);
    for (int i = 0; i < pail_world_slot_count(after, PAIL_RECORD_OVERRIDE); i++) {
        const PailOverride *is = pail_world_slot(after, PAIL_RECORD_OVERRIDE, i)->data;
        const PailOverride *was =
            i < earlier_count ? pail_world_slot(before, PAIL_RECORD_OVERRIDE, i)->data : NULL;
        is = is ? is : &none;
        was = was ? was : &none;
        if (is->hidden != was->hidden || is->removed != was->removed ||
            !pail_matrix_equal(is->placement ? is->placement : &pail_world_space.matrix,
                               was->placement ? was->placement : &pail_world_space.matrix))
            return false;
    }
    return pail_worlds_share_table(before, after, PAIL_RECORD_INSTANCE) &&
           pail_worlds_share_table(before, after, PAIL_RECORD_SHAPE);
}

void pail_warn_of_stale_maps(const PailWorld *before, const PailWorld *after, const char *edits)
{
    PailLocation in_edits = {pail_intern(edits), 0};
    bool objects_changed = !same_shadow_casters(before, after);
    int count = MIN(pail_world_slot_count(before, PAIL_RECORD_LIGHT),
                    pail_world_slot_count(after, PAIL_RECORD_LIGHT));
    for (int i = 0; i < count; i++) {
        const PailLight *was = light_at(before, i), *is = light_at(after, i);
        const char *map = was && is && !is->muted ? shadow_map(is) : NULL;
        if (!map || was->instance.shader != is->instance.shader || map != shadow_map(was))
            continue;
        bool moved = has_moved(&was->instance, &is->instance);
        if (moved || objects_changed)
            pail_warning(after->diagnostics, moved ? is->instance.where : in_edits,
                         moved ? "light %s has moved, so its shadow map \"%s\" is stale; %s"
                               : "objects have changed, so light %s has a stale shadow map, \"%s\"; %s",
                         is->handle, map, "give \"raytrace\" as the map for traced shadows");
    }
}
