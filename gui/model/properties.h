/* The edits that are each one value: of the shot, of objects, and the labels of lights. They are kept in a
 * GArray, in which a kind, a subject and a name come at most once. */
#pragma once

#include <glib.h>
#include <pail/renderer.h>

/* With the subject of each, and its names. */
typedef enum {
    PAIL_PROPERTY_SHOT,       /* ""           those of shot.h */
    PAIL_PROPERTY_ATMOSPHERE, /* ""           "Atmosphere", a shader or "null" */
    PAIL_PROPERTY_LABEL,      /* a light      "name", "group" */
    PAIL_PROPERTY_SURFACE,    /* an object    "Surface", "Interior", "Color", "Opacity" */
    PAIL_PROPERTY_ARGUMENT,   /* an object    the parameters of its "Surface" */
    PAIL_PROPERTY_MEDIUM,     /* an object    the parameters of its "Interior"; for "", of the "Atmosphere" */
    PAIL_PROPERTY_OBJECT,     /* an object    "placement", "hidden" */
    PAIL_PROPERTY_LINK,       /* an object    the handles of lights */
    PAIL_PROPERTY_SNAPSHOT,   /* its name     "rig", the RIB of the other edits */
} PailPropertyKind;

/* Plain data; in an array its strings are interned. */
typedef struct {
    PailPropertyKind kind;
    const char *subject, *name;
    PailType type;
    int count; /* of floats; 0 with a text */
    float floats[16];
    const char *text;
} PailProperty;

/* For a shader's argument, the property that names the shader, without its value. False for any other. */
bool pail_property_shader_of(const PailProperty *argument, PailProperty *shader);

static inline PailPropertyKind pail_request_argument_kind(const char *request)
{
    return g_str_equal(request, "Surface") ? PAIL_PROPERTY_ARGUMENT : PAIL_PROPERTY_MEDIUM;
}

/* The one after `property`, or the first if that is NULL; NULL at the end. */
static inline const PailProperty *pail_properties_next(const GArray *properties, const PailProperty *property)
{
    const PailProperty *first = (const PailProperty *)(void *)properties->data;
    size_t index = property ? (size_t)(property - first) + 1 : 0;
    return index < properties->len ? first + index : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `property` is a name that it declares */
#define PAIL_FOR_EACH_PROPERTY(property, properties)                                                         \
    for (const PailProperty *property = NULL; (property = pail_properties_next(properties, property));)
/* NOLINTEND(bugprone-macro-parentheses) */

/* NULL if there is none. Valid until the array changes. */
const PailProperty *pail_properties_find(const GArray *properties, PailPropertyKind kind, const char *subject,
                                         const char *name);
void pail_properties_put(GArray *properties, PailProperty property);
/* A NULL subject or name stands for any. */
void pail_properties_remove(GArray *properties, PailPropertyKind kind, const char *subject, const char *name);

/* Of their values. Either may be NULL. */
bool pail_property_equal(const PailProperty *a, const PailProperty *b);

/* False if it holds more than a property can. */
bool pail_property_take_value(PailProperty *property, const PailParameter *parameter);
/* It points into `property`. */
PailParameter pail_property_as_parameter(const PailProperty *property);
