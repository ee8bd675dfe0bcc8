#include "ri/shaders.h"

#include "base/strings.h"
#include "ri/interpreter.h"
#include "ri/parameters.h"

#include <string.h>

/* The shader's own type wins over any declaration, since scenes declare one name for several shaders. */
static bool argument_from(const PailCall *call, const PailShaderInstance *instance, PailListEntry entry,
                          PailValue *argument)
{
    const char *name = entry.declaration.name;
    const PailValue *parameter = pail_shader_find_parameter(instance->shader, name);
    if (!parameter) {
        pail_call_warning_once(call, "the shader \"%s\" has no parameter \"%s\"", instance->name, name);
        return false;
    }
    entry.declaration =
        (PailValue){name, PAIL_CLASS_UNIFORM, parameter->type, .array_length = parameter->array_length};
    PailArgument data = *entry.data;
    if (data.is_text != (parameter->type == PAIL_TYPE_STRING) && data.count > 0)
        return pail_call_error(call, "\"%s\" of the shader \"%s\" is a %s, but is given a %s", name,
                               instance->name, pail_type_name(parameter->type),
                               data.is_text ? "string" : "number");

    int size = pail_element_size(call, &entry.declaration);
    float repeated[3];
    if (data.count == 1 && size == 3 && !data.is_text && parameter->array_length == 0) {
        repeated[0] = repeated[1] = repeated[2] = data.numbers[0];
        data = (PailArgument){.count = 3, .numbers = repeated};
    }
    if (data.count < size)
        return pail_call_error(call, "\"%s\" of the shader \"%s\": expected %d values, found %d", name,
                               instance->name, size, data.count);
    if (data.count > size)
        pail_call_warning_once(
            call, "\"%s\" of the shader \"%s\": expected %d values, found %d; the rest are ignored", name,
            instance->name, size, data.count);
    entry.data = &data;
    *argument = pail_entry_value(call, &entry, 1, call->store->arena);
    for (int i = 0; data.is_text && i < size; i++)
        pail_search_paths_announce(call->settings->options.search_paths, PAIL_SEARCH_TEXTURE,
                                   data.strings[i]);
    return true;
}

PailValues pail_call_arguments(const PailCall *call, const PailShaderInstance *instance)
{
    PailValue *items = pail_arena_array(call->store->arena, PailValue, call->parameter_count);
    int count = 0;
    for (int i = 0; i < call->parameter_count; i++) {
        PailListEntry entry;
        count += pail_call_parameter(call, i, &entry) && argument_from(call, instance, entry, &items[count]);
    }
    return (PailValues){items, count};
}

const PailShaderInstance *pail_call_shader(const PailCall *call, PailShaderKind kind)
{
    static const char *const kind_names[] = {"a surface", "a displacement", "a light", "a volume",
                                             "an imager"};
    const char *name = call->strings[0];
    if (!*name || strcmp(name, "null") == 0)
        return NULL;
    PailShaderInstance instance = {.name = pail_intern(name), .where = call->reporter->where};
    instance.shader = pail_shader_library_find(call->reader->shaders, call->settings->options.search_paths,
                                               instance.name, call->reporter->where, call->store);
    if (!instance.shader)
        return NULL;
    if (pail_shader_kind(instance.shader) != kind) {
        pail_call_error(call, "\"%s\" is %s shader, not %s shader", name,
                        kind_names[pail_shader_kind(instance.shader)], kind_names[kind]);
        return NULL;
    }
    if (kind != PAIL_SHADER_VOLUME && pail_shader_calls(instance.shader, "medium"))
        pail_call_warning_once(call, "medium() has no effect in \"%s\", which is no volume shader", name);
    instance.arguments = pail_call_arguments(call, &instance);
    instance.transform = call->state->transform;
    return pail_store_keep(call->store, instance);
}

static void surface(PailState *state, const PailCall *call)
{
    pail_state_change(state)->surface = pail_call_shader(call, PAIL_SHADER_SURFACE);
}

static void displacement(PailState *state, const PailCall *call)
{
    pail_state_change(state)->displacement = pail_call_shader(call, PAIL_SHADER_DISPLACEMENT);
}

/* A medium is not the attribute of any surface: it fills the world. Returns any other shader. */
static const PailShaderInstance *fill_world(PailInterpreter *in, const PailCall *call)
{
    const PailShaderInstance *shader = pail_call_shader(call, PAIL_SHADER_VOLUME);
    if (!shader || !pail_shader_is_medium(shader->shader))
        return shader;
    if (in->nesting > 0)
        pail_call_warning_once(call, "a medium cannot fill the world from a procedural or a geometry edit");
    else
        in->settings.options.medium = shader;
    return NULL;
}

static void atmosphere(PailInterpreter *in, const PailCall *call)
{
    const PailShaderInstance *classic = fill_world(in, call);
    pail_state_change(&in->state)->atmosphere = classic;
}

static void interior(PailState *state, const PailCall *call)
{
    const PailShaderInstance *shader = pail_call_shader(call, PAIL_SHADER_VOLUME);
    bool is_medium = shader && pail_shader_is_medium(shader->shader);
    PailAttributes *attributes = pail_state_change(state);
    attributes->interior = is_medium ? NULL : shader;
    attributes->medium = is_medium ? shader : NULL;
}

static void exterior(PailInterpreter *in, const PailCall *call)
{
    const PailShaderInstance *classic = fill_world(in, call);
    pail_state_change(&in->state)->exterior = classic;
}

/* Aqsis chains shaders, of which the last gives the result. */
static void shader_layer(PailState *state, const PailCall *call)
{
    static const char *const kinds[] = {"surface", "displacement", NULL};
    int kind = pail_call_choice(call, kinds, call->strings[0]);
    PailCall layer = *call;
    layer.strings[0] = call->strings[1];
    pail_call_warning_once(call, "only the last layer runs");
    if (kind >= 0)
        (kind == 0 ? surface : displacement)(state, &layer);
}

static void imager(PailSettings *settings, const PailCall *call)
{
    settings->options.imager = pail_call_shader(call, PAIL_SHADER_IMAGER);
}

const PailRule pail_shader_rules[] = {
    {"Surface", "sp", PAIL_RULE_RECORDED | PAIL_RULE_SHAPING, .attribute = surface},
    {"Displacement", "sp", PAIL_RULE_RECORDED | PAIL_RULE_SHAPING, .attribute = displacement},
    {"Atmosphere", "sp", PAIL_RULE_RECORDED, .control = atmosphere},
    {"Interior", "sp", PAIL_RULE_RECORDED, .attribute = interior},
    {"Exterior", "sp", PAIL_RULE_RECORDED, .control = exterior},
    {"ShaderLayer", "sssp", PAIL_RULE_RECORDED | PAIL_RULE_SHAPING, .attribute = shader_layer},
    {"Imager", "sp", PAIL_RULE_OUTERMOST, .option = imager},
    {0},
};
