/* Turns the arguments of parameter lists into typed values. */
#include "ri/parameters.h"

#include "base/ranges.h"
#include "base/strings.h"
#include "scene/values.h"

#include <string.h>

bool pail_call_parameter(const PailCall *call, int index, PailListEntry *entry)
{
    const PailArgument *pair = call->parameters + 2 * index;
    if (!pail_declaration_find(call, pair[0].strings[0], entry))
        return false;
    entry->data = &pair[1];
    return true;
}

int pail_element_size(const PailCall *call, const PailValue *declaration)
{
    int width = pail_value_width(declaration);
    return declaration->type == PAIL_TYPE_COLOR ? width / 3 * call->settings->color_samples : width;
}

void pail_color_to_rgb(const PailCall *call, const float *samples, float rgb[3])
{
    const float *matrix = call->settings->samples_to_rgb;
    for (int channel = 0; channel < 3; channel++) {
        rgb[channel] = matrix ? 0 : samples[channel];
        for (int i = 0; matrix && i < call->settings->color_samples; i++)
            rgb[channel] += samples[i] * matrix[3 * i + channel];
    }
}

typedef struct {
    const float *from;
    float *to;
} NumberCopy;

static void copy_range(void *user, int first, int end)
{
    const NumberCopy *copy = user;
    memcpy(copy->to + first, copy->from + first, sizeof(float) * (end - first));
}

static const float *copy_numbers(const PailCall *call, const float *numbers, int count, PailArena *arena)
{
    NumberCopy copy = {numbers, pail_arena_array(arena, float, count)};
    pail_ranges_run(call->reader->sink.threads, count, copy_range, &copy);
    return copy.to;
}

const float *pail_keep_numbers(const PailCall *call, const PailArgument *array)
{
    return copy_numbers(call, array->numbers, array->count, call->geometry->arena);
}

PailValue pail_entry_value(const PailCall *call, const PailListEntry *entry, int count, PailArena *arena)
{
    PailValue value = entry->declaration;
    value.count = count;
    int total = count * pail_value_width(&value);
    if (value.type == PAIL_TYPE_STRING) {
        const char **strings = pail_arena_array(arena, const char *, total);
        for (int i = 0; i < total; i++)
            strings[i] = pail_intern(entry->data->strings[i]);
        value.strings = strings;
    } else if (value.type == PAIL_TYPE_COLOR && call->settings->samples_to_rgb) {
        float *colors = pail_arena_array(arena, float, total);
        for (int i = 0; i < total / 3; i++)
            pail_color_to_rgb(call, entry->data->numbers + i * call->settings->color_samples, colors + 3 * i);
        value.floats = colors;
    } else {
        value.floats = copy_numbers(call, entry->data->numbers, total, arena);
    }
    return value;
}

bool pail_to_integer(const PailCall *call, float number, int least, const char *what, int *integer)
{
    *integer = (int)pail_clamp(number, (float)least, PAIL_MAX_INTEGER - 1);
    return (float)*integer == number ||
           pail_call_error(call, "%s must be a whole number from %d to %d, not %.9g", what, least,
                           PAIL_MAX_INTEGER - 1, number);
}

typedef struct {
    const float *numbers;
    int *integers;
    int least;
    atomic_bool has_fault;
} IntegerConversion;

static void convert_range(void *user, int first, int end)
{
    IntegerConversion *conversion = user;
    const float *numbers = conversion->numbers, least = (float)conversion->least;
    int *integers = conversion->integers, faults = 0;
    for (int i = first; i < end; i++) {
        integers[i] = (int)pail_clamp(numbers[i], least, PAIL_MAX_INTEGER - 1);
        faults += (float)integers[i] != numbers[i];
    }
    if (faults > 0)
        atomic_store(&conversion->has_fault, true);
}

const int *pail_keep_integers(const PailCall *call, const PailArgument *array, int least, const char *what)
{
    int *integers = pail_arena_array(call->geometry->arena, int, array->count);
    IntegerConversion conversion = {array->numbers, integers, least, false};
    pail_ranges_run(call->reader->sink.threads, array->count, convert_range, &conversion);
    for (int i = 0; atomic_load(&conversion.has_fault) && i < array->count; i++)
        if (!pail_to_integer(call, array->numbers[i], least, what, &integers[i]))
            return NULL;
    return integers;
}

/* ---- Options and attributes */

static const char *grouped_name(const char *group, const char *name)
{
    g_autofree char *both = g_strconcat(group, ":", name, NULL);
    return pail_intern(both);
}

PailValues pail_call_values(const PailCall *call, const char *group)
{
    PailValue *items = pail_arena_array(call->store->arena, PailValue, call->parameter_count);
    int count = 0;
    for (int i = 0; i < call->parameter_count; i++) {
        PailListEntry entry;
        if (!pail_call_parameter(call, i, &entry))
            continue;
        PailValue *declaration = &entry.declaration;
        const PailArgument *data = entry.data;
        if (data->count == 0) {
            pail_call_warning_once(call, "\"%s\" is empty, and has no effect", declaration->name);
            continue;
        }
        if (!entry.declared || data->is_text != (declaration->type == PAIL_TYPE_STRING) ||
            data->count != pail_element_size(call, declaration)) {
            declaration->type = data->is_text ? PAIL_TYPE_STRING : PAIL_TYPE_FLOAT;
            declaration->array_length = data->count > 1 ? data->count : 0;
        }
        declaration->storage = PAIL_CLASS_CONSTANT;
        if (group)
            declaration->name = grouped_name(group, declaration->name);
        items[count++] = pail_entry_value(call, &entry, 1, call->store->arena);
    }
    return (PailValues){items, count};
}

PailValues pail_call_merge(const PailCall *call, PailValues values, PailValues added)
{
    PailValues merged = pail_values_merge(values, added, call->store->arena);
    if (merged.count > PAIL_MAX_NAMED_VALUES)
        pail_call_refuse(call, "past the limit of %d different names", PAIL_MAX_NAMED_VALUES);
    return merged;
}

/* NULL, after a message, if none takes the value. */
static const PailSetter *setter_for(const PailCall *call, const PailValue *value, const PailSetter *setter)
{
    while (setter->name && g_ascii_strcasecmp(setter->name, value->name) != 0)
        setter++;
    bool is_text = value->type == PAIL_TYPE_STRING;
    if (setter->name && strchr(setter->takes, is_text ? 's' : 'n'))
        return setter;
    if (setter->name)
        pail_call_error(call, "\"%s\" takes a %s", value->name, is_text ? "number" : "string");
    else if (!g_str_has_prefix(value->name, "user:"))
        pail_call_warning_once(call, "\"%s\" has no effect in Pail", value->name);
    return NULL;
}

void pail_call_set_options(const PailCall *call, PailValues values, const PailSetter *setters,
                           PailSettings *settings)
{
    for (int i = 0; i < values.count; i++) {
        const PailSetter *setter = setter_for(call, &values.items[i], setters);
        if (setter)
            setter->option(settings, (PailSetterArgument){call, &values.items[i]});
    }
}

void pail_call_set_attributes(const PailCall *call, PailValues values, const PailSetter *setters,
                              PailState *state)
{
    for (int i = 0; i < values.count; i++) {
        const PailSetter *setter = setter_for(call, &values.items[i], setters);
        if (setter)
            setter->attribute(state, (PailSetterArgument){call, &values.items[i]});
    }
}

bool pail_value_is_on(const PailValue *value)
{
    static const char *const words[] = {"on", "true", "yes", "1", NULL};
    return value->type == PAIL_TYPE_STRING ? pail_word_index(words, value->strings[0]) >= 0
                                           : value->floats[0] != 0;
}
