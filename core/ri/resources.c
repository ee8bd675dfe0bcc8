/* Resource: graphics states that are saved under a name, and restored whole or in part. */
#include "base/strings.h"
#include "ri/parameters.h"

#include <string.h>

enum { SHADING = 1, TRANSFORM = 2, MODIFICATION = 4, DEFINITION = 8, HIDING = 16, ALL = 31 };

static const char *text_of(PailValues values, const char *name, const char *otherwise)
{
    const PailValue *value = pail_values_find(values, pail_intern_static(name));
    return value && value->type == PAIL_TYPE_STRING ? value->strings[0] : otherwise;
}

static int read_subsets(const PailCall *call, const char *list)
{
    static const char *const names[] = {
        "shading", "transform", "geometrymodification", "geometrydefinition", "hiding", "all", NULL};
    static const int subsets[] = {SHADING, TRANSFORM, MODIFICATION, DEFINITION, HIDING, ALL};
    g_auto(GStrv) words = g_strsplit_set(list, ", ", -1);
    int chosen = 0;
    for (char **word = words; *word; word++) {
        int index = **word ? pail_call_choice(call, names, *word) : -1;
        chosen |= index < 0 ? 0 : subsets[index];
    }
    return chosen;
}

static void copy_modification(PailState *to, const PailState *from)
{
    to->orientation = from->orientation;
    to->attributes.sides = from->attributes.sides;
    to->trim = from->trim;
    to->trim_outside = from->trim_outside;
    to->detail = from->detail;
}

/* Shading is whatever belongs to no other subset. */
static void restore(PailState *state, const PailState *saved, int subsets)
{
    const PailState now = *state;
    *state = subsets & SHADING ? *saved : now;
    state->revision = now.revision;
    state->origin = now.origin;
    state->assembly = now.assembly;
    state->transform = subsets & TRANSFORM ? saved->transform : now.transform;
    copy_modification(state, subsets & MODIFICATION ? saved : &now);
    memcpy(state->bases, subsets & DEFINITION ? saved->bases : now.bases, sizeof now.bases);
    pail_state_change(state)->matte = (subsets & HIDING ? saved : &now)->attributes.matte;
}

static void resource(PailState *state, const PailCall *call)
{
    static const char *const types[] = {"attributes", NULL};
    static const char *const operations[] = {"save", "restore", NULL};
    if (pail_call_choice(call, types, call->strings[1]) < 0)
        return;
    const char *name = call->strings[0];
    PailValues values = pail_call_values(call, NULL);
    int operation = pail_call_choice(call, operations, text_of(values, "operation", ""));
    const PailState *saved = pail_names_find(&call->dictionary->names, PAIL_NAMES_RESOURCE, name);
    if (operation == 0)
        pail_names_define(&call->dictionary->names, PAIL_NAMES_RESOURCE, name,
                          pail_store_keep(call->geometry, *state));
    else if (operation == 1 && saved)
        restore(state, saved, read_subsets(call, text_of(values, "subset", "all")));
    else if (operation == 1)
        pail_call_error(call, "there is no resource \"%s\"", name);
}

static void unscoped(const PailCall *call)
{
    pail_call_warning_once(call, "it has no effect: a resource lasts until its frame or world ends");
}

const PailRule pail_resource_rules[] = {
    {"Resource", "ssp", PAIL_RULE_RECORDED, .attribute = resource},
    {"ResourceBegin", "", 0, .act = unscoped},
    {"ResourceEnd", "", 0, .act = unscoped},
    {0},
};
