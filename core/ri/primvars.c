/* Checks each primitive variable against its primitive, so that geometry may index them blindly. */
#include "ri/primvars.h"

#include "base/strings.h"

#include <string.h>

int pail_count_segments(const PailCall *call, int count, const PailBasis *basis, bool periodic)
{
    int span = basis ? 4 : 2, step = basis ? basis->step : 1;
    int segments = pail_segment_count(count, basis, periodic);
    if (segments > 0)
        return segments;
    if (periodic)
        pail_call_error(call, "expected a multiple of %d control points, and at least 2, found %d", step,
                        count);
    else
        pail_call_error(call, "expected %d control points plus a multiple of %d, found %d", span, step,
                        count);
    return 0;
}

bool pail_expect_length(const PailCall *call, const PailArgument *array, int64_t length, const char *what)
{
    return array->count == length ||
           pail_call_error(call, "expected %" G_GINT64_FORMAT " %s, found %d", length, what, array->count);
}

bool pail_read_wrap(const PailCall *call, const char *word, bool *periodic)
{
    static const char *const wraps[] = {"nonperiodic", "periodic", "nowrap", "wrap", NULL};
    int wrap = pail_call_choice(call, wraps, word);
    *periodic = wrap % 2 == 1;
    return wrap >= 0;
}

/* 3 for "P", 4 for "Pw", 1 for "Pz", and otherwise 0. */
static int position_width(const char *name)
{
    if (name[0] != 'P')
        return 0;
    return !name[1] ? 3 : strcmp(name, "Pw") == 0 ? 4 : strcmp(name, "Pz") == 0 ? 1 : 0;
}

bool pail_count_points(const PailCall *call, int *count)
{
    for (int i = 0; i < call->parameter_count; i++) {
        PailListEntry entry;
        if (!pail_call_parameter(call, i, &entry))
            return false;
        int width = position_width(entry.declaration.name);
        if (width < 3)
            continue;
        *count = entry.data->count / width;
        return entry.data->count % width == 0 ||
               pail_call_error(call, "\"%s\": expected a multiple of %d numbers, found %d",
                               entry.declaration.name, width, entry.data->count);
    }
    return pail_call_error(call, "\"P\" is missing");
}

/* The variables that the renderer itself reads keep their types, however a scene declares them. */
static void enforce_standard_type(PailValue *declaration)
{
    const PailValue *standard = pail_standard_primvar(declaration->name);
    if (!standard)
        return;
    declaration->type = standard->type;
    declaration->array_length = standard->array_length;
    if (standard->storage == PAIL_CLASS_VERTEX)
        declaration->storage = PAIL_CLASS_VERTEX;
    if (strcmp(declaration->name, "Np") == 0)
        declaration->name = pail_intern_static("N");
}

static int64_t elements_for(const PailPrimvarCounts *counts, PailClass storage)
{
    const int64_t elements[] = {
        1, counts->uniform, counts->varying, counts->vertex, counts->face_varying, counts->face_varying};
    return elements[storage];
}

/* An undeclared variable takes its type from a shader that reads it, and its class from its length. */
static bool infer_declaration(const PailCall *call, const PailPrimvarCounts *counts, PailListEntry *entry)
{
    const PailShaderInstance *readers[] = {call->state->attributes.surface,
                                           call->state->attributes.displacement};
    PailValue *declaration = &entry->declaration;
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++) {
        const PailValue *parameter =
            readers[i] ? pail_shader_find_parameter(readers[i]->shader, declaration->name) : NULL;
        if (!parameter)
            continue;
        declaration->type = parameter->type;
        declaration->array_length = parameter->array_length;
        for (int storage = PAIL_CLASS_CONSTANT; storage <= PAIL_CLASS_FACEVARYING; storage++) {
            declaration->storage = storage;
            if (entry->data->count > 0 &&
                entry->data->count == elements_for(counts, storage) * pail_element_size(call, declaration))
                return true;
        }
    }
    pail_call_warning_once(call, "\"%s\" is not declared, and is ignored", declaration->name);
    return false;
}

static void settle_class(const PailPrimvarCounts *counts, int found_elements, PailValue *declaration)
{
    if (counts->face_varying == 0 && declaration->storage >= PAIL_CLASS_FACEVARYING)
        declaration->storage =
            declaration->storage == PAIL_CLASS_FACEVARYING ? PAIL_CLASS_VARYING : PAIL_CLASS_VERTEX;
    /* Before there was a constant class, uniform meant one value for a whole mesh. */
    if (declaration->storage == PAIL_CLASS_UNIFORM && found_elements == 1 && counts->uniform > 1)
        declaration->storage = PAIL_CLASS_CONSTANT;
}

static bool check_length(const PailCall *call, const PailPrimvarCounts *counts, const PailListEntry *entry)
{
    const PailValue *declaration = &entry->declaration;
    bool is_text = declaration->type == PAIL_TYPE_STRING;
    if (entry->data->count > 0 && entry->data->is_text != is_text)
        return pail_call_error(call, "\"%s\" takes %s", declaration->name, is_text ? "strings" : "numbers");
    if (is_text && declaration->storage > PAIL_CLASS_UNIFORM)
        return pail_call_error(call, "the string \"%s\" must be constant or uniform", declaration->name);

    int size = pail_element_size(call, declaration), found = entry->data->count;
    int64_t elements = elements_for(counts, declaration->storage);
    bool per_point = declaration->storage == PAIL_CLASS_VARYING || declaration->storage == PAIL_CLASS_VERTEX;
    bool spare_points = counts->indexed && per_point && found % size == 0 &&
                        (position_width(declaration->name) || found / size != counts->face_varying);
    if (elements <= found / size && (found == elements * size || spare_points))
        return true;
    g_autofree char *mismatch = g_strdup_printf(
        "\"%s\": expected %" G_GINT64_FORMAT " %s values (%.0f numbers), found %d (%d numbers)",
        declaration->name, elements, pail_class_name(declaration->storage), (double)elements * size,
        found / size, found);
    if (elements > found / size)
        return pail_call_error(call, "%s%s", mismatch,
                               counts->indexed && per_point ? "; the highest index sets the count" : "");
    pail_call_warning(call, "%s; the rest are ignored", mismatch);
    return true;
}

static bool wants(const PailCall *call, const PailPrimvarCounts *counts, const PailShape *shape,
                  const char *name)
{
    int width = position_width(name);
    if (width == 0 || (!shape->position && counts->position != PAIL_POSITION_NONE &&
                       (width > 1 || counts->position == PAIL_POSITION_OR_HEIGHT)))
        return true;
    pail_call_warning_once(call, "\"%s\" has no effect here", name);
    return false;
}

/* All readings of an inline archive share its arrays. */
static PailValue primvar_value(const PailCall *call, const PailListEntry *entry, int count)
{
    PailValue value = entry->declaration;
    if (!call->request->lasting || !call->archive || value.type == PAIL_TYPE_STRING ||
        call->settings->samples_to_rgb)
        return pail_entry_value(call, entry, count, call->geometry->arena);
    pail_store_hold(call->geometry, call->archive);
    value.count = count;
    value.floats = entry->data->numbers;
    return value;
}

PailValue *pail_read_primvars(const PailCall *call, PailPrimvarCounts counts, PailShape *shape)
{
    PailValue *items = pail_arena_array(call->geometry->arena, PailValue, call->parameter_count);
    shape->primvars.items = items;
    for (int i = 0; i < call->parameter_count; i++) {
        PailListEntry entry;
        PailValue *declaration = &entry.declaration;
        if (!pail_call_parameter(call, i, &entry))
            return NULL;
        if ((!entry.declared && !infer_declaration(call, &counts, &entry)) ||
            !wants(call, &counts, shape, declaration->name))
            continue;
        enforce_standard_type(declaration);
        settle_class(&counts, entry.data->count / pail_element_size(call, declaration), declaration);
        if (!check_length(call, &counts, &entry))
            return NULL;
        PailValue *value = &items[shape->primvars.count++];
        *value = primvar_value(call, &entry, (int)elements_for(&counts, declaration->storage));
        if (position_width(value->name))
            shape->position = value;
    }
    if (shape->position || counts.position == PAIL_POSITION_NONE)
        return items;
    pail_call_error(call, "\"P\" is missing");
    return NULL;
}
