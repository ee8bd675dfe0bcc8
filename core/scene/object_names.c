#include "scene/object_names.h"

#include "scene/values.h"

#include "base/strings.h"
#include "scene/frame.h"

#include <string.h>

static void name_place(PailObjectNamer *namer, PailLocation where)
{
    const char *slash = strrchr(where.file, '/');
    g_snprintf(namer->place, sizeof namer->place, "%s:%d", slash ? slash + 1 : where.file, where.line);
}

const char *pail_object_name(const char *given, PailLocation where)
{
    if (given[0] || !where.file)
        return given;
    PailObjectNamer namer;
    name_place(&namer, where);
    return pail_intern(namer.place);
}

static bool continues(const PailInstance *earlier, const PailInstance *instance)
{
    return earlier && !*earlier->name && earlier->material == instance->material &&
           earlier->where.file == instance->where.file &&
           pail_transforms_equal(&earlier->transform, &instance->transform);
}

const char *pail_object_namer_next(PailObjectNamer *namer, const PailInstance *instance)
{
    const PailInstance *earlier = namer->last;
    namer->last = instance;
    if (*instance->name || !instance->where.file)
        return instance->name;
    if (!continues(earlier, instance))
        name_place(namer, instance->where);
    return namer->place;
}

const char *pail_object_namer_seek(PailObjectNamer *namer, const PailWorld *world, int slot)
{
    const PailInstance *first = pail_world_slot(world, PAIL_RECORD_INSTANCE, slot)->data;
    while (!*first->name && slot-- > 0) {
        const PailInstance *earlier = pail_world_slot(world, PAIL_RECORD_INSTANCE, slot)->data;
        if (earlier && !continues(earlier, first))
            break;
        first = earlier ? earlier : first;
    }
    namer->last = NULL;
    return pail_object_namer_next(namer, first);
}

const char *pail_material_name(const PailMaterial *material)
{
    const PailValue *name = pail_values_find(material->others, pail_intern_static("identifier:material"));
    return name && name->strings ? name->strings[0] : NULL;
}

char *pail_material_override_name(const char *material_name)
{
    return g_strconcat("\xff", material_name, NULL);
}
