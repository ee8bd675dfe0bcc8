/* The requests that name shaders, and the lights. */
#include "scene/parameters.h"

#include <string.h>

/* ---- Instances */

const PailValue *pail_shader_find_parameter(const PailShader *shader, const char *name)
{
    int count;
    const PailShaderParameter *parameters = pail_shader_parameters(shader, &count);
    for (int i = 0; i < count; i++)
        if (parameters[i].value.name == name)
            return &parameters[i].value;
    return NULL;
}

/* The shader's own type wins over any declaration, since scenes declare one name for several shaders. */
static bool argument_from(PailInterpreter *in, const PailShaderInstance *instance, PailListEntry entry,
                          PailValue *argument)
{
    const char *name = entry.declaration.name;
    const PailValue *parameter = pail_shader_find_parameter(instance->shader, name);
    if (!parameter) {
        pail_request_warning_once(in, "the shader \"%s\" has no parameter \"%s\"", instance->name, name);
        return false;
    }
    entry.declaration =
        (PailValue){name, PAIL_CLASS_UNIFORM, parameter->type, .array_length = parameter->array_length};
    PailArgument data = *entry.data;
    if (data.is_text != (parameter->type == PAIL_TYPE_STRING) && data.count > 0)
        return pail_request_error(in, "\"%s\" of the shader \"%s\" is a %s, but is given a %s", name,
                                  instance->name, pail_type_name(parameter->type),
                                  data.is_text ? "string" : "number");

    int size = pail_element_size(in, &entry.declaration);
    float repeated[3];
    if (data.count == 1 && size == 3 && !data.is_text && parameter->array_length == 0) {
        repeated[0] = repeated[1] = repeated[2] = data.numbers[0];
        data = (PailArgument){.count = 3, .numbers = repeated};
    }
    if (data.count < size)
        return pail_request_error(in, "\"%s\" of the shader \"%s\": expected %d values, found %d", name,
                                  instance->name, size, data.count);
    if (data.count > size)
        pail_request_warning_once(
            in, "\"%s\" of the shader \"%s\": expected %d values, found %d; the rest are ignored", name,
            instance->name, size, data.count);
    entry.data = &data;
    *argument = pail_entry_value(in, &entry, 1, in->store->arena);
    for (int i = 0; data.is_text && i < size; i++)
        pail_search_paths_announce(in->settings.options.search_paths, PAIL_SEARCH_TEXTURE, data.strings[i]);
    return true;
}

PailValues pail_shader_arguments(PailInterpreter *in, const PailCall *call,
                                 const PailShaderInstance *instance)
{
    PailValue *items = pail_arena_array(in->store->arena, PailValue, call->parameter_count);
    int count = 0;
    for (int i = 0; i < call->parameter_count; i++) {
        PailListEntry entry;
        count +=
            pail_call_parameter(in, call, i, &entry) && argument_from(in, instance, entry, &items[count]);
    }
    return (PailValues){items, count};
}

const PailShaderInstance *pail_shader_instance_new(PailInterpreter *in, const PailCall *call,
                                                   PailShaderKind kind)
{
    static const char *const kind_names[] = {"a surface", "a displacement", "a light", "a volume",
                                             "an imager"};
    const char *name = call->strings[0];
    if (!*name || strcmp(name, "null") == 0)
        return NULL;
    PailShaderInstance instance = {.name = g_intern_string(name), .where = in->where};
    instance.shader = pail_shader_library_find(in->reader->shaders, in->settings.options.search_paths,
                                               instance.name, in->where);
    if (!instance.shader)
        return NULL;
    if (pail_shader_kind(instance.shader) != kind) {
        pail_request_error(in, "\"%s\" is %s shader, not %s shader", name,
                           kind_names[pail_shader_kind(instance.shader)], kind_names[kind]);
        return NULL;
    }
    instance.arguments = pail_shader_arguments(in, call, &instance);
    instance.shader_to_camera = pail_current_to_camera(in);
    return pail_store_keep(in->store, instance);
}

static void surface(PailInterpreter *in, const PailCall *call)
{
    pail_change_attributes(in)->surface = pail_shader_instance_new(in, call, PAIL_SHADER_SURFACE);
}

static void displacement(PailInterpreter *in, const PailCall *call)
{
    pail_change_attributes(in)->displacement = pail_shader_instance_new(in, call, PAIL_SHADER_DISPLACEMENT);
}

static void atmosphere(PailInterpreter *in, const PailCall *call)
{
    pail_change_attributes(in)->atmosphere = pail_shader_instance_new(in, call, PAIL_SHADER_VOLUME);
}

static void interior(PailInterpreter *in, const PailCall *call)
{
    pail_change_attributes(in)->interior = pail_shader_instance_new(in, call, PAIL_SHADER_VOLUME);
}

static void exterior(PailInterpreter *in, const PailCall *call)
{
    pail_change_attributes(in)->exterior = pail_shader_instance_new(in, call, PAIL_SHADER_VOLUME);
}

/* Aqsis chains shaders, of which the last gives the result. */
static void shader_layer(PailInterpreter *in, const PailCall *call)
{
    static const char *const kinds[] = {"surface", "displacement", NULL};
    int kind = pail_request_choice(in, kinds, call->strings[0]);
    PailCall layer = *call;
    layer.strings[0] = call->strings[1];
    pail_request_warning_once(in, "only the last layer runs");
    if (kind >= 0)
        (kind == 0 ? surface : displacement)(in, &layer);
}

static void imager(PailInterpreter *in, const PailCall *call)
{
    if (in->procedural)
        pail_request_warning_once(in, "it has no effect in a procedural");
    else
        in->settings.options.imager = pail_shader_instance_new(in, call, PAIL_SHADER_IMAGER);
}

/* ---- Lights */

static guint light_set_hash(const void *key)
{
    const PailLightSet *set = key;
    guint hash = 0;
    for (int i = 0; i < set->count; i++)
        hash = hash * 31 + set->indices[i] + 1;
    return hash;
}

static gboolean light_set_equal(const void *first, const void *second)
{
    const PailLightSet *a = first, *b = second;
    return a->count == b->count && a->local == b->local &&
           memcmp(a->indices, b->indices, sizeof(int) * a->count) == 0;
}

static void switch_light(PailInterpreter *in, int index, bool on)
{
    const PailLightSet *old = in->state.attributes.lights;
    g_autofree int *indices = g_new(int, old->count + 1);
    PailLightSet set = {indices, 0, old->local_count, old->local};
    int next = 0;
    while (next < old->count && old->indices[next] < index)
        indices[set.count++] = old->indices[next++];
    if (on)
        indices[set.count++] = index;
    for (; next < old->count; next++)
        if (old->indices[next] != index)
            indices[set.count++] = old->indices[next];
    if (set.count == old->count)
        return;

    if (!in->light_sets)
        in->light_sets = g_hash_table_new(light_set_hash, light_set_equal);
    PailLightSet *shared = g_hash_table_lookup(in->light_sets, &set);
    if (!shared) {
        set.indices = pail_arena_copy(in->store->arena, indices, sizeof(int) * set.count);
        shared = pail_store_keep(in->store, set);
        g_hash_table_add(in->light_sets, shared);
    }
    pail_change_attributes(in)->lights = shared;
}

static void switch_local_light(PailInterpreter *in, const PailLight *light, bool on)
{
    PailLightSet set = *in->state.attributes.lights;
    const PailLight **local = pail_arena_array(in->store->arena, const PailLight *, set.local_count + 1);
    int count = 0;
    for (int i = 0; i < set.local_count; i++)
        if (set.local[i] != light)
            local[count++] = set.local[i];
    if (on)
        local[count++] = light;
    set.local = local;
    set.local_count = count;
    pail_change_attributes(in)->lights = pail_store_keep(in->store, set);
}

static void switch_handle(PailInterpreter *in, const PailLightHandle *handle, bool on)
{
    if (handle->local)
        switch_local_light(in, handle->local, on);
    else if (handle->index >= 0)
        switch_light(in, handle->index, on);
}

static void trace_automatic_shadows(PailInterpreter *in, PailValues *arguments)
{
    static const char *const traced[] = {"raytrace"};
    const PailValue *map =
        pail_values_find(in->state.attributes.others, g_intern_static_string("autoshadows:shadowmapname"));
    if (!map || map->type != PAIL_TYPE_STRING || !*map->strings[0])
        return;
    PailValue *items = pail_arena_copy(in->store->arena, arguments->items, sizeof *items * arguments->count);
    for (PailValue *item = items; item < items + arguments->count; item++)
        if (item->type == PAIL_TYPE_STRING && item->array_length == 0 &&
            g_str_equal(item->strings[0], map->strings[0]))
            item->strings = traced;
    arguments->items = items;
}

/* Scenes use a handle again, but edits need one for each light: the second light 3 is "3#2". */
static void name_light(PailInterpreter *in, const PailCall *call, const PailLightHandle *earlier,
                       PailLight *light)
{
    const char *handle = call->strings[1];
    g_autofree char *numbered = earlier ? g_strdup_printf("%s#%d", handle, earlier->uses + 1) : NULL;
    light->handle = g_intern_string(earlier ? numbered : handle);
    light->handle_is_number = call->handle_is_number && !earlier;
    light->name = *in->state.attributes.name ? g_intern_string(in->state.attributes.name) : light->handle;
}

static void light_source(PailInterpreter *in, const PailCall *call)
{
    if (in->lights->len == PAIL_MAX_LIGHTS) {
        pail_request_refuse(in, "past the limit of %d lights", PAIL_MAX_LIGHTS);
        return;
    }
    const PailShaderInstance *instance = pail_shader_instance_new(in, call, PAIL_SHADER_LIGHT);
    const PailLightHandle *earlier = pail_names_find(&in->names, PAIL_NAMES_LIGHT, call->strings[1]);
    PailLightHandle handle = {.index = -1, .uses = earlier ? earlier->uses + 1 : 1};
    if (instance) {
        PailLight light = {.instance = *instance, .traced_shadows = in->state.light_shadows};
        trace_automatic_shadows(in, &light.instance.arguments);
        name_light(in, call, earlier, &light);
        if (in->procedural)
            handle.local = pail_store_keep(in->store, light);
        else
            handle.index = (int)in->lights->len;
        g_array_append_val(in->lights, light);
    }
    pail_names_define(&in->names, PAIL_NAMES_LIGHT, call->strings[1], pail_store_keep(in->geometry, handle));
    switch_handle(in, &handle, true);
}

static void area_light_source(PailInterpreter *in, const PailCall *call)
{
    if (call->string_count > 1 && *call->strings[0] && strcmp(call->strings[0], "null") != 0) {
        pail_request_warning_once(
            in, "the shader runs as a plain light; the geometry that follows emits nothing");
        light_source(in, call);
    }
}

static void illuminate(PailInterpreter *in, const PailCall *call)
{
    const PailLightHandle *handle = pail_names_find(&in->names, PAIL_NAMES_LIGHT, call->strings[0]);
    if (!handle)
        pail_request_error(in, "there is no light %s", call->strings[0]);
    else
        switch_handle(in, handle, call->numbers[0] != 0);
}

const PailRule pail_shader_rules[] = {
    {"Surface", "sp", surface, PAIL_RULE_RECORDED | PAIL_RULE_SHAPING},
    {"Displacement", "sp", displacement, PAIL_RULE_RECORDED | PAIL_RULE_SHAPING},
    {"Atmosphere", "sp", atmosphere, PAIL_RULE_RECORDED},
    {"Interior", "sp", interior, PAIL_RULE_RECORDED},
    {"Exterior", "sp", exterior, PAIL_RULE_RECORDED},
    {"ShaderLayer", "sssp", shader_layer, PAIL_RULE_RECORDED | PAIL_RULE_SHAPING},
    {"Imager", "sp", imager, 0},
    {"LightSource", "shp", light_source, PAIL_RULE_RECORDED},
    {"AreaLightSource", "s|hp", area_light_source, PAIL_RULE_RECORDED},
    {"Illuminate", "h1", illuminate, PAIL_RULE_RECORDED},
    {0},
};
