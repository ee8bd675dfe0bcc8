#include "scene/values.h"

#include <string.h>

static size_t data_size(const PailValue *value)
{
    return (size_t)value->count * pail_value_width(value) * (value->strings ? sizeof(char *) : sizeof(float));
}

static const void *data_of(const PailValue *value)
{
    return value->strings ? (const void *)value->strings : value->floats;
}

PailValues pail_values_merge(PailValues values, PailValues added, PailArena *arena)
{
    if (values.count == 0)
        return added;
    PailValue *items = pail_arena_array(arena, PailValue, values.count + added.count);
    int count = 0;
    for (int i = 0; i < values.count; i++)
        if (!pail_values_find(added, values.items[i].name))
            items[count++] = values.items[i];
    for (int i = 0; i < added.count; i++)
        items[count++] = added.items[i];
    return (PailValues){items, count};
}

PailValues pail_values_copy(PailValues values, PailArena *arena)
{
    PailValue *items = pail_arena_array(arena, PailValue, values.count);
    for (int i = 0; i < values.count; i++) {
        items[i] = values.items[i];
        void *data = pail_arena_copy(arena, data_of(&items[i]), data_size(&items[i]));
        if (items[i].strings)
            items[i].strings = data;
        else
            items[i].floats = data;
    }
    return (PailValues){items, values.count};
}

bool pail_values_equal(PailValues a, PailValues b)
{
    if (a.count != b.count)
        return false;
    for (int i = 0; i < a.count && a.items != b.items; i++) {
        const PailValue *x = &a.items[i], *y = &b.items[i];
        if (x->name != y->name || x->type != y->type || data_size(x) != data_size(y) ||
            memcmp(data_of(x), data_of(y), data_size(x)) != 0)
            return false;
    }
    return true;
}
