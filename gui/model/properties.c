/* A user touches few things, so searches are linear. */
#include "model/properties.h"

#include <string.h>

#include "model/rig.h"

static bool matches(const PailProperty *property, PailPropertyKind kind, const char *subject,
                    const char *name)
{
    return property->kind == kind && (!subject || g_str_equal(property->subject, subject)) &&
           (!name || g_str_equal(property->name, name));
}

static PailProperty *find(const GArray *properties, PailPropertyKind kind, const char *subject,
                          const char *name)
{
    for (guint i = 0; i < properties->len; i++)
        if (matches(&g_array_index(properties, PailProperty, i), kind, subject, name))
            return &g_array_index(properties, PailProperty, i);
    return NULL;
}

const PailProperty *pail_properties_find(const GArray *properties, PailPropertyKind kind, const char *subject,
                                         const char *name)
{
    return find(properties, kind, subject, name);
}

void pail_properties_put(GArray *properties, PailProperty property)
{
    pail_assert(property.subject && property.name && property.count <= (int)G_N_ELEMENTS(property.floats));
    property.subject = g_intern_string(property.subject);
    property.name = g_intern_string(property.name);
    property.text = g_intern_string(property.text);
    property.type = property.text ? PAIL_TYPE_STRING : property.type;
    PailProperty *old = find(properties, property.kind, property.subject, property.name);
    if (old)
        *old = property;
    else
        g_array_append_val(properties, property);
}

void pail_properties_remove(GArray *properties, PailPropertyKind kind, const char *subject, const char *name)
{
    for (guint i = properties->len; i-- > 0;)
        if (matches(&g_array_index(properties, PailProperty, i), kind, subject, name))
            g_array_remove_index(properties, i);
}

bool pail_property_equal(const PailProperty *a, const PailProperty *b)
{
    if (!a || !b)
        return a == b;
    return a->count == b->count && g_strcmp0(a->text, b->text) == 0 &&
           pail_floats_equal(a->floats, b->floats, a->count);
}

bool pail_property_take_value(PailProperty *property, const PailParameter *parameter)
{
    if (parameter->count != pail_type_width(parameter->type))
        return false;
    bool is_text = parameter->type == PAIL_TYPE_STRING;
    property->type = parameter->type;
    property->text = is_text ? parameter->strings[0] : NULL;
    property->count = is_text ? 0 : parameter->count;
    if (!is_text)
        memcpy(property->floats, parameter->floats, sizeof(float) * parameter->count);
    return true;
}

PailParameter pail_property_as_parameter(const PailProperty *property)
{
    if (property->text)
        return (PailParameter){property->name, PAIL_TYPE_STRING, 1, NULL, &property->text};
    return (PailParameter){property->name, property->type, property->count, property->floats, NULL};
}

bool pail_property_shader_of(const PailProperty *argument, PailProperty *shader)
{
    if (argument->kind == PAIL_PROPERTY_ARGUMENT)
        *shader = (PailProperty){PAIL_PROPERTY_SURFACE, argument->subject, .name = "Surface"};
    else if (argument->kind == PAIL_PROPERTY_MEDIUM && *argument->subject)
        *shader = (PailProperty){PAIL_PROPERTY_SURFACE, argument->subject, .name = "Interior"};
    else if (argument->kind == PAIL_PROPERTY_MEDIUM)
        *shader = (PailProperty){PAIL_PROPERTY_ATMOSPHERE, "", .name = "Atmosphere"};
    else
        return false;
    return true;
}
