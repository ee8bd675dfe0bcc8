/* Compiles source into a shader. */
#include "base/strings.h"
#include "shaders/embedded.h"
#include "sl/lower.h"
#include "sl/tokens.h"

#include <stdatomic.h>

static PailShader *compile(const char *file, const char *text, size_t length,
                           const PailCompileOptions *options)
{
    g_autoptr(GArray) tokens = pail_sl_preprocess(pail_intern(file), text, length, options);
    if (!tokens)
        return NULL;
    g_autoptr(PailShader) shader = g_new0(PailShader, 1);
    static atomic_uint_fast64_t shaders_made;
    shader->serial = atomic_fetch_add(&shaders_made, 1);
    shader->arena = pail_arena_new();
    shader->built_ins = g_hash_table_new(g_str_hash, g_str_equal);
    shader->strings = g_hash_table_new(NULL, NULL);
    if (!pail_sl_parse_shader(shader, tokens, options->diagnostics) ||
        !pail_lower_describe_parameters(shader, options->diagnostics))
        return NULL;
    static const char *const measures[] = {"area", "calculatenormal", "Du", "Dv", "Deriv", "filterstep"};
    for (size_t i = 0; i < G_N_ELEMENTS(measures); i++)
        shader->measures_surface |= pail_shader_calls(shader, measures[i]);
    shader->asks_surface = pail_shader_calls(shader, "surface");
    shader->bakes = pail_shader_calls(shader, "bake3d") || pail_shader_calls(shader, "bake");
    return g_steal_pointer(&shader);
}

PailShader *pail_shader_compile_file(const char *path, const PailCompileOptions *options)
{
    size_t length = 0;
    g_autofree char *text = pail_sl_read_source(path, &length, PAIL_NOWHERE, options->diagnostics);
    return text ? compile(path, text, length, options) : NULL;
}

PailShader *pail_shader_compile_text(const char *name, const char *text, const PailCompileOptions *options)
{
    return compile(name, text, strlen(text), options);
}

PailShader *pail_shader_compile_standard(const char *name, const PailCompileOptions *options)
{
    g_autofree char *file = g_strconcat(name, ".sl", NULL);
    const char *text = strchr(name, '/') ? NULL : pail_embedded_source(file);
    PailShader *shader = text ? pail_shader_compile_text(file, text, options) : NULL;
    if (shader)
        shader->is_standard = true;
    return shader;
}

bool pail_shader_is_standard(const PailShader *shader)
{
    return shader->is_standard;
}

void pail_shader_free(PailShader *shader)
{
    if (!shader)
        return;
    pail_arena_free(shader->arena);
    g_hash_table_unref(shader->built_ins);
    g_hash_table_unref(shader->strings);
    g_free(shader);
}

const char *pail_shader_name(const PailShader *shader)
{
    return shader->name;
}

PailShaderKind pail_shader_kind(const PailShader *shader)
{
    return shader->kind;
}

bool pail_shader_calls(const PailShader *shader, const char *built_in)
{
    return g_hash_table_contains(shader->built_ins, built_in);
}

GList *pail_shader_strings(const PailShader *shader)
{
    return g_hash_table_get_keys(shader->strings);
}

bool pail_shader_measures_surface(const PailShader *shader)
{
    return shader->measures_surface;
}

const char *pail_shader_kind_name(PailShaderKind kind)
{
    static const char *const names[] = {"surface", "displacement", "light", "volume", "imager"};
    return names[kind];
}

const PailShaderParameter *pail_shader_parameters(const PailShader *shader, int *count)
{
    *count = shader->parameter_count;
    return shader->parameters;
}
