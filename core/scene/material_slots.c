#include "scene/material_slots.h"

#include "scene/object_names.h"

#include <string.h>

static unsigned color_code(const float color[3])
{
    unsigned code = 0;
    for (int i = 0; i < 3; i++)
        code = code << 8 | (unsigned)lrintf(255 * fminf(fmaxf(color[i], 0), 1));
    return code;
}

char *pail_material_slot_name(const PailWorld *world, const PailInstance *instance)
{
    const PailMaterial *material = pail_world_record(world, instance->material)->data;
    const char *given = pail_material_name(material);
    if (given)
        return g_strconcat(instance->name, PAIL_SLOT_SEPARATOR, given, NULL);
    return g_strdup_printf("%s" PAIL_SLOT_SEPARATOR "%s #%06x", instance->name, material->surface->name,
                           color_code(material->color));
}

bool pail_material_slot_has(const char *slot_name, const PailWorld *world, const PailInstance *instance)
{
    if (!*instance->name || !g_str_has_prefix(slot_name, instance->name) ||
        !g_str_has_prefix(slot_name + strlen(instance->name), PAIL_SLOT_SEPARATOR))
        return false;
    g_autofree char *own = pail_material_slot_name(world, instance);
    return g_str_equal(own, slot_name);
}

bool pail_material_slot_exists(const char *slot_name, const PailWorld *world)
{
    if (!strstr(slot_name, PAIL_SLOT_SEPARATOR))
        return false;
    for (int i = 0; i < pail_world_slot_count(world, PAIL_RECORD_INSTANCE); i++) {
        const PailInstance *instance = pail_world_slot(world, PAIL_RECORD_INSTANCE, i)->data;
        if (instance && pail_material_slot_has(slot_name, world, instance))
            return true;
    }
    return false;
}
