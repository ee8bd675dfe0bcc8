/* A host's shapes. Geometry indexes their arrays blindly, so every count and index is checked here. */
#include "base/strings.h"
#include "scene/builder.h"
#include "scene/fault.h"

#include <string.h>

enum { MAX_COUNT = PAIL_MAX_INTEGER - 1, CLASS_COUNT = PAIL_CLASS_FACEVERTEX + 1 };

/* A shape, and the elements that its primvars need in each class; 0 where it has no such class. */
typedef struct {
    PailShape *shape;
    int elements[CLASS_COUNT];
} Draft;

static bool check_vertex_counts(const PailShapeDef *def, int total, const char *of_what, GError **error)
{
    if (!pail_check_array("vertex_counts", def->vertex_counts, def->vertex_count_count, MAX_COUNT, error))
        return false;
    int64_t sum = pail_sum(def->vertex_counts, def->vertex_count_count);
    if (def->vertex_count_count == 0 || sum != total)
        return pail_scene_fault(error, "vertex_counts add up to %" G_GINT64_FORMAT ", but there are %d %s",
                                sum, total, of_what);
    return true;
}

/* ---- Meshes */

static bool read_faces(const PailShapeDef *def, PailArena *arena, PailPolygons *faces, GError **error)
{
    int count = def->vertex_count_count;
    if (!pail_check_array("indices", def->indices, def->index_count, G_MAXINT / 16, error) ||
        !check_vertex_counts(def, def->index_count, "indices", error))
        return false;
    for (int i = 0; i < count; i++)
        if (def->vertex_counts[i] < 3)
            return pail_scene_fault(error, "vertex_counts[%d] is %d, but a face needs 3", i,
                                    def->vertex_counts[i]);
    for (int i = 0; i < def->index_count; i++)
        if (def->indices[i] < 0 || def->indices[i] >= def->point_count)
            return pail_scene_fault(error, "indices[%d] is %d, but there are %d points", i, def->indices[i],
                                    def->point_count);
    *faces = (PailPolygons){.face_count = count,
                            .loop_count = count,
                            .vertex_counts = pail_arena_copy(arena, def->vertex_counts, sizeof(int) * count),
                            .index_count = def->index_count,
                            .indices = pail_arena_copy(arena, def->indices, sizeof(int) * def->index_count)};
    return true;
}

static void allow_concave_faces(PailPolygons *faces, PailArena *arena)
{
    bool has_large_face = false;
    for (int i = 0; i < faces->face_count; i++)
        has_large_face |= faces->vertex_counts[i] > 4;
    if (!has_large_face)
        return;
    int *loop_counts = pail_arena_array(arena, int, faces->face_count);
    for (int i = 0; i < faces->face_count; i++)
        loop_counts[i] = 1;
    faces->loop_counts = loop_counts;
}

/* A crease or a corner. False if it is at no point of the mesh, or its sharpness is negative. */
static bool add_sharp_tag(const PailShapeDef *def, const char *name, const int *points, int count,
                          float sharpness, PailArena *arena, PailSubdivisionTag **next)
{
    if (MIN(points[0], points[count - 1]) < 0 || MAX(points[0], points[count - 1]) >= def->point_count ||
        !(sharpness >= 0))
        return false;
    sharpness = pail_min(sharpness, 1e38f);
    *(*next)++ =
        (PailSubdivisionTag){pail_intern_static(name), pail_arena_copy(arena, points, sizeof(int) * count),
                             count, pail_arena_copy(arena, &sharpness, sizeof sharpness), 1};
    return true;
}

static bool check_holes(const PailShapeDef *def, GError **error)
{
    if (!pail_check_array("holes", def->holes, def->hole_count, MAX_COUNT, error))
        return false;
    for (int i = 0; i < def->hole_count; i++)
        if (def->holes[i] < 0 || def->holes[i] >= def->vertex_count_count)
            return pail_scene_fault(error, "holes[%d] is %d, but there are %d faces", i, def->holes[i],
                                    def->vertex_count_count);
    return true;
}

static bool read_tags(const PailShapeDef *def, PailArena *arena, PailSubdivision *mesh, GError **error)
{
    static const int boundary_rules[] = {
        [PAIL_SHARP_EDGES_AND_CORNERS] = 1, [PAIL_SHARP_EDGES] = 2, [PAIL_SHARP_NOTHING] = 0};
    if (!pail_check_array("creases", def->creases, def->crease_count, MAX_COUNT, error) ||
        !pail_check_array("corners", def->corners, def->corner_count, MAX_COUNT, error) ||
        !pail_check_range("boundary", def->boundary, 0, PAIL_SHARP_NOTHING, error) ||
        !check_holes(def, error))
        return false;
    PailSubdivisionTag *tags =
        pail_arena_array(arena, PailSubdivisionTag, def->crease_count + def->corner_count + 2);
    PailSubdivisionTag *next = tags;
    *next++ = (PailSubdivisionTag){pail_intern_static("interpolateboundary"), &boundary_rules[def->boundary],
                                   .integer_count = 1};
    for (int i = 0; i < def->crease_count; i++) {
        PailCrease crease = def->creases[i];
        if (!add_sharp_tag(def, "crease", (int[]){crease.from, crease.to}, 2, crease.sharpness, arena, &next))
            return pail_scene_fault(
                error, "creases[%d] must join two of the %d points, with a sharpness of 0 or more", i,
                def->point_count);
    }
    for (int i = 0; i < def->corner_count; i++)
        if (!add_sharp_tag(def, "corner", &def->corners[i].point, 1, def->corners[i].sharpness, arena, &next))
            return pail_scene_fault(error,
                                    "corners[%d] must be one of the %d points, with a sharpness of 0 or more",
                                    i, def->point_count);
    if (def->hole_count > 0)
        *next++ = (PailSubdivisionTag){pail_intern_static("hole"),
                                       pail_arena_copy(arena, def->holes, sizeof(int) * def->hole_count),
                                       .integer_count = def->hole_count};
    mesh->scheme = pail_intern_static("catmull-clark");
    mesh->tags = tags;
    mesh->tag_count = (int)(next - tags);
    return true;
}

static bool draft_mesh(const PailShapeDef *def, PailArena *arena, Draft *draft, GError **error)
{
    bool subdivides = def->type == PAIL_SUBDIVISION_MESH;
    PailShape *shape = pail_shape_new(arena, subdivides ? PAIL_SHAPE_SUBDIVISION : PAIL_SHAPE_POLYGONS);
    if (!read_faces(def, arena, subdivides ? &shape->subdivision.faces : &shape->polygons, error))
        return false;
    *draft = (Draft){
        shape,
        {1, def->vertex_count_count, def->point_count, def->point_count, def->index_count, def->index_count}};
    if (!subdivides)
        allow_concave_faces(&shape->polygons, arena);
    return !subdivides || read_tags(def, arena, &shape->subdivision, error);
}

/* ---- Curves, points and spheres */

static bool draft_curves(const PailShapeDef *def, PailArena *arena, Draft *draft, GError **error)
{
    if (!check_vertex_counts(def, def->point_count, "points", error))
        return false;
    PailShape *shape = pail_shape_new(arena, PAIL_SHAPE_CURVES);
    PailCurves *curves = &shape->curves;
    *curves = (PailCurves){
        .cubic = def->type != PAIL_LINEAR_CURVES,
        .periodic = def->periodic,
        .curve_count = def->vertex_count_count,
        .vertex_counts = pail_arena_copy(arena, def->vertex_counts, sizeof(int) * def->vertex_count_count),
        .basis = pail_standard_bases[def->type == PAIL_B_SPLINE_CURVES      ? PAIL_BASIS_B_SPLINE
                                     : def->type == PAIL_CATMULL_ROM_CURVES ? PAIL_BASIS_CATMULL_ROM
                                                                            : PAIL_BASIS_BEZIER]};
    *draft = (Draft){shape, {1, curves->curve_count, 0, def->point_count}};
    for (int i = 0; i < curves->curve_count; i++) {
        int count = curves->vertex_counts[i];
        int segments =
            count > 0 ? pail_segment_count(count, curves->cubic ? &curves->basis : NULL, def->periodic) : 0;
        if (segments == 0)
            return pail_scene_fault(error, "vertex_counts[%d] is %d, which makes no whole number of segments",
                                    i, count);
        draft->elements[PAIL_CLASS_VARYING] += segments + !def->periodic;
    }
    return true;
}

static bool draft_sphere(const PailShapeDef *def, PailArena *arena, Draft *draft, GError **error)
{
    if (!(def->radius >= 0 && isfinite(def->radius)))
        return pail_scene_fault(error, "radius is %g", def->radius);
    float radius = def->radius > 0 ? def->radius : 1;
    *draft = (Draft){pail_shape_new(arena, PAIL_SHAPE_SPHERE), {1, 1, 4, 4}};
    memcpy(draft->shape->quadric, (float[]){radius, -radius, radius, 360}, sizeof(float[4]));
    return true;
}

static bool draft_shape(const PailShapeDef *def, PailArena *arena, Draft *draft, GError **error)
{
    if ((unsigned)def->type > PAIL_VOLUME)
        return pail_scene_fault(error, "type is %d, which is no PailShapeType", def->type);
    if (def->type == PAIL_SPHERE)
        return draft_sphere(def, arena, draft, error);
    if (def->type == PAIL_VOLUME) {
        *draft = (Draft){pail_shape_new(arena, PAIL_SHAPE_POLYGONS), {[PAIL_CLASS_CONSTANT] = 1}};
        return true;
    }
    if (!pail_check_array("points", def->points, def->point_count, MAX_COUNT, error))
        return false;
    if (def->point_count == 0)
        return pail_scene_fault(error, "point_count is 0");
    if (def->type != PAIL_POINTS)
        return (def->type <= PAIL_SUBDIVISION_MESH ? draft_mesh : draft_curves)(def, arena, draft, error);
    *draft = (Draft){pail_shape_new(arena, PAIL_SHAPE_POINTS), {1, 1, def->point_count, def->point_count}};
    return true;
}

/* ---- Primitive variables */

static bool read_primvar(const PailPrimvar *given, const Draft *draft, PailArena *arena, PailValue *value,
                         GError **error)
{
    const char *name = given->value.name;
    if (!name || (unsigned)given->value.type > PAIL_TYPE_INTEGER || (unsigned)given->storage >= CLASS_COUNT ||
        given->array_length < 0 || given->array_length > PAIL_MAX_ARRAY_LENGTH)
        return pail_scene_fault(error, "the primvar \"%s\" has no name, or a bad type, class or array length",
                                name ? name : "");
    const PailValue *standard = pail_standard_primvar(name);
    if (standard && standard->storage == PAIL_CLASS_VERTEX)
        return pail_scene_fault(error, "\"%s\" cannot be a primvar: positions go in points", name);
    if (standard && (standard->type != given->value.type || standard->array_length != given->array_length))
        return pail_scene_fault(error, "\"%s\" must be a %s with an array length of %d", name,
                                pail_type_name(standard->type), standard->array_length);
    if (draft->elements[given->storage] == 0 ||
        (given->value.type == PAIL_TYPE_STRING && given->storage > PAIL_CLASS_UNIFORM))
        return pail_scene_fault(error, "\"%s\" cannot be %s", name, pail_class_name(given->storage));
    *value = (PailValue){pail_intern(name), given->storage, given->value.type, given->array_length,
                         .count = draft->elements[given->storage]};
    return pail_value_from_parameter(value, &given->value, arena, error);
}

/* A copy of the draft, with the points of one key before the other primvars. */
static const PailShape *shape_at_key(const PailShapeDef *def, const PailShape *draft, int key,
                                     PailArena *arena)
{
    PailShape *shape = pail_shape_new(arena, draft->kind);
    uint64_t id = shape->id;
    *shape = *draft;
    shape->id = id;
    if (def->type == PAIL_SPHERE)
        return shape;
    size_t floats = 3 * (size_t)def->point_count;
    PailValue position = {
        pail_intern_static("P"), PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, .count = def->point_count,
        .floats = pail_arena_copy(arena, def->points + floats * key, sizeof(float) * floats)};
    PailValue *items = pail_arena_array(arena, PailValue, draft->primvars.count + 1);
    items[0] = position;
    memcpy(items + 1, draft->primvars.items, sizeof *items * draft->primvars.count);
    shape->primvars = (PailValues){items, draft->primvars.count + 1};
    shape->position = items;
    return shape;
}

const PailShapeKeys *pail_shape_keys_from_def(const PailShapeDef *def, const PailVolumeSearch *volumes,
                                              PailArena *arena, GError **error)
{
    Draft draft = {0};
    bool has_points = def->type != PAIL_SPHERE && def->type != PAIL_VOLUME;
    int key_count = has_points ? MAX(def->key_count, 1) : 1;
    size_t floats = has_points ? 3 * (size_t)def->point_count * key_count : 0;
    if (!draft_shape(def, arena, &draft, error) ||
        !pail_check_range("key_count", def->key_count, 1, PAIL_MAX_MOTION_TIMES, error) ||
        !pail_check_finite("points", def->points, floats, error) ||
        !pail_check_array("primvars", def->primvars, def->primvar_count, PAIL_MAX_NAMED_VALUES, error))
        return NULL;
    PailValue *primvars = pail_arena_array(arena, PailValue, def->primvar_count);
    for (int i = 0; i < def->primvar_count; i++) {
        if (!read_primvar(&def->primvars[i], &draft, arena, &primvars[i], error) ||
            (pail_values_find((PailValues){primvars, i}, primvars[i].name) &&
             !pail_scene_fault(error, "two primvars are named \"%s\"", primvars[i].name)))
            return NULL;
    }
    draft.shape->primvars = (PailValues){primvars, def->primvar_count};

    const PailShape **shapes = pail_arena_array(arena, const PailShape *, key_count);
    for (int key = 0; key < key_count; key++)
        shapes[key] = def->type == PAIL_VOLUME ? pail_volume_shape_new(volumes, draft.shape->primvars, arena)
                                               : shape_at_key(def, draft.shape, key, arena);
    if (!shapes[0] && !pail_scene_fault(error, "a volume needs the string primvar \"file\""))
        return NULL;
    PailShapeKeys keys = {shapes, pail_key_times(key_count, arena), key_count};
    return pail_arena_copy(arena, &keys, sizeof keys);
}
