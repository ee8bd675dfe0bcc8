/* Declarations, and the parameter lists that they give types to. */
#pragma once

#include "ri/call.h"
#include "rib/declaration.h"

/* A name and a value of a parameter list. */
typedef struct {
    PailValue declaration; /* holds no data; unless `declared`, only its name is known */
    bool declared;
    const PailArgument *data;
} PailListEntry;

void pail_declare_standard(PailNames *names, PailStore *store);

/* Looks up a name, or reads a declaration such as "varying float[2] st". False after an error. */
bool pail_declaration_find(const PailCall *call, const char *token, PailListEntry *entry);
bool pail_call_parameter(const PailCall *call, int index, PailListEntry *entry);

/* The numbers or strings that the scene gives for one element. It counts colours as ColorSamples says. */
int pail_element_size(const PailCall *call, const PailValue *declaration);
void pail_color_to_rgb(const PailCall *call, const float *samples, float rgb[3]);

/* The first `count` elements of the entry, which must have them, copied to `arena`. */
PailValue pail_entry_value(const PailCall *call, const PailListEntry *entry, int count, PailArena *arena);

/* For options, attributes and the like, which scenes seldom declare: each parameter as one element, of its
 * declared type if the data fits that. With a `group`, names are "group:name". */
PailValues pail_call_values(const PailCall *call, const char *group);

/* `added` in place of the values of the same names. */
PailValues pail_call_merge(const PailCall *call, PailValues values, PailValues added);

/* A value of Option, Attribute or the like, and the call that gives it. */
typedef struct {
    const PailCall *call;
    const PailValue *value;
} PailSetterArgument;

/* One name that such a request knows. */
typedef struct {
    const char *name;
    const char *takes; /* 'n' for numbers and 's' for strings */
    union {
        void (*option)(PailSettings *settings, PailSetterArgument argument);
        void (*attribute)(PailState *state, PailSetterArgument argument);
    };
} PailSetter;

/* These give each value to its setter, from a list that ends with an empty one, and warn of the rest. */
void pail_call_set_options(const PailCall *call, PailValues values, const PailSetter *setters,
                           PailSettings *settings);
void pail_call_set_attributes(const PailCall *call, PailValues values, const PailSetter *setters,
                              PailState *state);

/* A number other than 0, or a word such as "on". */
bool pail_value_is_on(const PailValue *value);

/* Arrays for shapes. The integers are NULL, after an error, unless each is whole and in range. */
const float *pail_keep_numbers(const PailCall *call, const PailArgument *array);
const int *pail_keep_integers(const PailCall *call, const PailArgument *array, int least, const char *what);
bool pail_to_integer(const PailCall *call, float number, int least, const char *what, int *integer);
