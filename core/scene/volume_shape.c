#include "scene/volume_shape.h"

#include "base/assert.h"
#include "base/strings.h"

#include <string.h>

enum { CORNERS = 8, FACES = 6 };

static PailBound find_bound(const PailVolumeSearch *search, const char *name)
{
    g_autofree char *path = pail_search_paths_find(search->paths, PAIL_SEARCH_TEXTURE, name);
    if (path)
        return pail_volume_cache_bound(search->cache, path, search->where);
    pail_error(search->diagnostics, search->where, "cannot find the volume \"%s\"", name);
    return PAIL_BOUND_EMPTY;
}

PailShape *pail_volume_shape_new(const PailVolumeSearch *search, PailValues primvars, PailArena *arena)
{
    static const int vertex_counts[FACES] = {4, 4, 4, 4, 4, 4};
    static const int indices[4 * FACES] = {0, 4, 6, 2, 1, 3, 7, 5, 0, 1, 5, 4,
                                           2, 6, 7, 3, 0, 2, 3, 1, 4, 5, 7, 6};
    const PailValue *file = pail_values_find(primvars, pail_intern_static("file"));
    if (!file || file->type != PAIL_TYPE_STRING || !*file->strings[0])
        return NULL;
    PailBound bound = find_bound(search, file->strings[0]);
    if (pail_bound_is_empty(bound))
        bound = (PailBound){0};
    PailVec3 *corners = pail_arena_array(arena, PailVec3, CORNERS);
    for (int i = 0; i < CORNERS; i++)
        corners[i] = pail_bound_corner(bound, i);
    PailValue *items = pail_arena_array(arena, PailValue, primvars.count + 1);
    items[0] = (PailValue){pail_intern_static("P"), PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, .count = CORNERS,
                           .floats = (const float *)corners};
    memcpy(items + 1, primvars.items, sizeof *items * primvars.count);
    PailShape *shape = pail_shape_new(arena, PAIL_SHAPE_POLYGONS);
    shape->polygons = (PailPolygons){.face_count = FACES,
                                     .loop_count = FACES,
                                     .vertex_counts = vertex_counts,
                                     .index_count = 4 * FACES,
                                     .indices = indices};
    shape->is_volume = true;
    shape->primvars = (PailValues){items, primvars.count + 1};
    shape->position = items;
    return shape;
}

PailBound pail_volume_shape_bound(const PailShape *shape)
{
    pail_assert(shape->is_volume);
    return (PailBound){pail_vec3_load(shape->position->floats),
                       pail_vec3_load(shape->position->floats + 3 * (CORNERS - 1))};
}
