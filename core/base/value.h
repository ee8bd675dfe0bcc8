/* Named, typed arrays: the parameter lists of requests, primitive variables and shader arguments. */
#pragma once

#include <pail/renderer.h>
#include <stddef.h>

enum { PAIL_MAX_ARRAY_LENGTH = 1 << 16 };

typedef struct {
    const char *name; /* interned with pail_intern(), so names compare as pointers */
    PailClass storage;
    PailType type;
    int array_length;           /* 0 unless declared with [n] */
    int count;                  /* elements, each of pail_value_width() floats or strings */
    const float *floats;        /* integers too */
    const char *const *strings; /* interned */
} PailValue;

typedef struct {
    const PailValue *items;
    int count;
} PailValues;

static inline int pail_value_width(const PailValue *value)
{
    return pail_type_width(value->type) * (value->array_length ? value->array_length : 1);
}

/* The last value with the interned `name`, or NULL. */
static inline const PailValue *pail_values_find(PailValues values, const char *name)
{
    for (int i = values.count - 1; i >= 0; i--)
        if (values.items[i].name == name)
            return &values.items[i];
    return NULL;
}

static inline const char *pail_class_name(PailClass storage)
{
    static const char *const names[] = {"constant", "uniform",     "varying",
                                        "vertex",   "facevarying", "facevertex"};
    return names[storage];
}
