#include "scene/shader_values.h"

#include "base/strings.h"
#include "scene/values.h"

const PailValue *pail_shader_instance_value(const PailShaderInstance *instance, const char *name)
{
    name = pail_intern_static(name);
    const PailValue *value = pail_values_find(instance->arguments, name);
    int count;
    const PailShaderParameter *parameters = pail_shader_parameters(instance->shader, &count);
    for (int i = 0; i < count && !value; i++)
        if (parameters[i].value.name == name)
            value = &parameters[i].value;
    return value && value->count > 0 ? value : NULL;
}

const char *pail_light_group_name(const PailLight *light)
{
    const PailValue *name =
        light->instance.shader ? pail_shader_instance_value(&light->instance, "lightgroup") : NULL;
    return name && name->type == PAIL_TYPE_STRING ? name->strings[0] : NULL;
}
