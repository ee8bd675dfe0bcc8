/* Copies, finds and compares lights. */
#include "model/rig.h"

const float pail_identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

PailRig *pail_rig_new(const PailLightInfo *lights, int count)
{
    PailRig *rig = g_atomic_rc_box_new0(PailRig);
    rig->lights = g_array_new(FALSE, FALSE, sizeof(PailLightInfo));
    for (int i = 0; i < count; i++)
        pail_rig_add(rig, &lights[i]);
    return rig;
}

static void clear_rig(void *data)
{
    PailRig *rig = data;
    g_array_unref(rig->lights);
    pail_memory_pool_clear(&rig->pool);
}

void pail_rig_unref(PailRig *rig)
{
    g_atomic_rc_box_release_full(rig, clear_rig);
}

PailLightInfo *pail_rig_find(const PailRig *rig, const char *handle)
{
    handle = g_intern_string(handle);
    for (int i = 0; i < pail_rig_count(rig); i++)
        if (pail_rig_light(rig, i)->handle == handle)
            return pail_rig_light(rig, i);
    return NULL;
}

PailParameter pail_parameter_copy(PailMemoryPool *pool, const PailParameter *parameter)
{
    size_t count = parameter->count;
    const char **strings = pail_memory_pool_copy(pool, parameter->strings, count * sizeof *strings);
    for (size_t i = 0; strings && i < count; i++)
        strings[i] = g_intern_string(strings[i]);
    return (PailParameter){g_intern_string(parameter->name), parameter->type, parameter->count,
                           pail_memory_pool_copy(pool, parameter->floats, count * sizeof(float)), strings};
}

PailLightInfo *pail_rig_add(PailRig *rig, const PailLightInfo *light)
{
    PailLightInfo copy = *light;
    PailParameter *parameters =
        pail_memory_pool_copy(&rig->pool, light->parameters, light->parameter_count * sizeof *parameters);
    for (int i = 0; i < light->parameter_count; i++)
        parameters[i] = pail_parameter_copy(&rig->pool, &parameters[i]);
    copy.handle = g_intern_string(light->handle);
    copy.name = g_intern_string(light->name);
    copy.shader = g_intern_string(light->shader);
    copy.parameters = parameters;
    g_array_append_val(rig->lights, copy);
    return pail_rig_light(rig, pail_rig_count(rig) - 1);
}

void pail_rig_set_parameter(PailRig *rig, PailLightInfo *light, const PailParameter *parameter)
{
    pail_assert(pail_rig_find(rig, light->handle) == light);
    PailParameter copy = pail_parameter_copy(&rig->pool, parameter);
    int index = 0;
    while (index < light->parameter_count && light->parameters[index].name != copy.name)
        index++;
    int count = MAX(light->parameter_count, index + 1);
    g_autofree PailParameter *parameters = g_new(PailParameter, count);
    for (int i = 0; i < count; i++)
        parameters[i] = i == index ? copy : light->parameters[i];
    light->parameters = pail_memory_pool_copy(&rig->pool, parameters, count * sizeof *parameters);
    light->parameter_count = count;
}

const PailParameter *pail_light_parameter(const PailLightInfo *light, const char *name, PailType type)
{
    for (int i = 0; i < light->parameter_count; i++)
        if (light->parameters[i].type == type && g_str_equal(light->parameters[i].name, name))
            return &light->parameters[i];
    return NULL;
}

bool pail_floats_equal(const float *a, const float *b, int count)
{
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

bool pail_parameter_equal(const PailParameter *a, const PailParameter *b)
{
    if (!a || !b || a->type != b->type || a->count != b->count)
        return false;
    if (a->type != PAIL_TYPE_STRING)
        return pail_floats_equal(a->floats, b->floats, a->count);
    for (int i = 0; i < a->count; i++)
        if (!g_str_equal(a->strings[i], b->strings[i]))
            return false;
    return true;
}
