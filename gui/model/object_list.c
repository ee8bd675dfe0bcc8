/* Objects that share an array in the renderer's list share its copy. */
#include "model/object_list.h"

#include <string.h>

#include "base/const.h"

static const PailParameter *copy_parameters(PailMemoryPool *pool, const PailParameter *parameters, int count)
{
    PailParameter *copies = pail_memory_pool_copy(pool, parameters, count * sizeof *copies);
    for (int i = 0; i < count; i++)
        copies[i] = pail_parameter_copy(pool, &parameters[i]);
    return copies;
}

static const PailShaderInfo *copy_shader(PailObjectList *list, const PailShaderInfo *shader)
{
    const PailShaderInfo *known = pail_object_list_shader(list, shader->name);
    if (known)
        return known;
    PailShaderInfo *copy = pail_memory_pool_copy(&list->pool, shader, sizeof *shader);
    copy->name = g_intern_string(shader->name);
    copy->defaults = copy_parameters(&list->pool, shader->defaults, shader->default_count);
    g_hash_table_insert(list->shaders, pail_unconst(copy->name), copy);
    return copy;
}

static const char *const *copy_handles(PailMemoryPool *pool, const char *const *handles, int count)
{
    const char **copies = pail_memory_pool_copy(pool, handles, count * sizeof *copies);
    for (int i = 0; i < count; i++)
        copies[i] = g_intern_string(handles[i]);
    return copies;
}

const char *pail_object_slot_material(const PailObjectInfo *object)
{
    if (!object || !object->assembly || object->lowest[0] <= object->highest[0] ||
        !g_str_has_prefix(object->name, object->assembly))
        return NULL;
    const char *rest = object->name + strlen(object->assembly);
    return g_str_has_prefix(rest, "::") ? rest + strlen("::") : NULL;
}

static GPtrArray *slots_of(PailObjectList *list, const char *name)
{
    GPtrArray *slots = g_hash_table_lookup(list->slots, name);
    if (!slots)
        g_hash_table_insert(list->slots, pail_unconst(name), slots = g_ptr_array_new());
    return slots;
}

PailObjectList *pail_object_list_new(const PailObjectInfo *const *objects, int count)
{
    PailObjectList *list = g_atomic_rc_box_new0(PailObjectList);
    list->objects = g_ptr_array_sized_new(count);
    list->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    list->shaders = g_hash_table_new(g_str_hash, g_str_equal);
    list->slots = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    const PailObjectInfo *copy_before = NULL;
    for (int i = 0; i < count; i++) {
        const PailObjectInfo *object = objects[i], *before = i > 0 ? objects[i - 1] : NULL;
        PailObjectInfo *copy = pail_memory_pool_copy(&list->pool, object, sizeof *object);
        copy->name = g_intern_string(object->name);
        copy->assembly = g_intern_string(object->assembly);
        copy->surface = object->surface ? copy_shader(list, object->surface) : NULL;
        copy->arguments = before && before->arguments == object->arguments &&
                                  before->argument_count == object->argument_count
                              ? copy_before->arguments
                              : copy_parameters(&list->pool, object->arguments, object->argument_count);
        if (object->medium) {
            copy->medium = copy_shader(list, object->medium);
            copy->medium_arguments =
                copy_parameters(&list->pool, object->medium_arguments, object->medium_argument_count);
        }
        copy->unlinked_lights =
            before && before->unlinked_lights == object->unlinked_lights &&
                    before->unlinked_light_count == object->unlinked_light_count
                ? copy_before->unlinked_lights
                : copy_handles(&list->pool, object->unlinked_lights, object->unlinked_light_count);
        if (*copy->name)
            g_ptr_array_add(pail_object_slot_material(copy) ? slots_of(list, copy->assembly) : list->objects,
                            copy);
        copy_before = copy;
        g_hash_table_insert(list->by_name, pail_unconst(copy->name), copy);
    }
    return list;
}

static void clear_list(void *data)
{
    PailObjectList *list = data;
    g_ptr_array_unref(list->objects);
    g_hash_table_unref(list->by_name);
    g_hash_table_unref(list->slots);
    g_hash_table_unref(list->shaders);
    pail_memory_pool_clear(&list->pool);
}

void pail_object_list_unref(PailObjectList *list)
{
    g_atomic_rc_box_release_full(list, clear_list);
}

const PailObjectInfo *pail_object_list_find(const PailObjectList *list, const char *name)
{
    return list && name ? g_hash_table_lookup(list->by_name, name) : NULL;
}

const GPtrArray *pail_object_list_slots(const PailObjectList *list, const char *name)
{
    return list && name ? g_hash_table_lookup(list->slots, name) : NULL;
}

const PailShaderInfo *pail_object_list_shader(const PailObjectList *list, const char *name)
{
    return list ? g_hash_table_lookup(list->shaders, name) : NULL;
}

/* ---- Properties */

static bool take(PailProperty *property, PailType type, const float *floats)
{
    return pail_property_take_value(property,
                                    &(PailParameter){NULL, type, pail_type_width(type), floats, NULL});
}

static bool read_parameter(const PailParameter *parameters, int count, PailProperty *property)
{
    for (int i = 0; i < count; i++)
        if (g_str_equal(parameters[i].name, property->name))
            return pail_property_take_value(property, &parameters[i]);
    return false;
}

static bool is_linked(const PailObjectInfo *object, const char *handle)
{
    for (int i = 0; i < object->unlinked_light_count; i++)
        if (g_str_equal(object->unlinked_lights[i], handle))
            return false;
    return true;
}

static bool read_medium(const PailObjectInfo *object, PailProperty *property)
{
    const PailShaderInfo *medium = object->medium;
    if (property->kind != PAIL_PROPERTY_MEDIUM)
        return pail_property_take_value(property,
                                        &(PailParameter){NULL, PAIL_TYPE_STRING, 1, NULL, &medium->name});
    return read_parameter(object->medium_arguments, object->medium_argument_count, property) ||
           read_parameter(medium->defaults, medium->default_count, property);
}

bool pail_object_read(const PailObjectInfo *object, PailProperty *property)
{
    const PailShaderInfo *surface = object->surface;
    if (property->kind == PAIL_PROPERTY_LINK)
        return take(property, PAIL_TYPE_FLOAT, &(float){is_linked(object, property->name)});
    if (property->kind == PAIL_PROPERTY_OBJECT)
        return g_str_equal(property->name, "hidden")
                   ? take(property, PAIL_TYPE_FLOAT, &(float){object->hidden})
                   : take(property, PAIL_TYPE_MATRIX, object->placement);
    if (property->kind == PAIL_PROPERTY_MEDIUM || property->kind == PAIL_PROPERTY_ATMOSPHERE ||
        (property->kind == PAIL_PROPERTY_SURFACE && g_str_equal(property->name, "Interior")))
        return object->medium && read_medium(object, property);
    if (!surface)
        return false;
    if (property->kind == PAIL_PROPERTY_ARGUMENT)
        return read_parameter(object->arguments, object->argument_count, property) ||
               read_parameter(surface->defaults, surface->default_count, property);
    if (g_str_equal(property->name, "Surface"))
        return pail_property_take_value(property,
                                        &(PailParameter){NULL, PAIL_TYPE_STRING, 1, NULL, &surface->name});
    return take(property, PAIL_TYPE_COLOR,
                g_str_equal(property->name, "Color") ? object->color : object->opacity);
}
