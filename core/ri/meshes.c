/* The requests for polygons, subdivision meshes, points, curves and blobbies. */
#include "base/strings.h"
#include "ri/primvars.h"

#include <string.h>

/* ---- Polygons */

static const int *counting(const PailCall *call, int count)
{
    static const int few[] = {0, 1, 2, 3};
    if (count <= (int)G_N_ELEMENTS(few))
        return few;
    int *indices = pail_arena_array(call->geometry->arena, int, count);
    for (int i = 0; i < count; i++)
        indices[i] = i;
    return indices;
}

static PailPrimvarCounts counts_of(const PailPolygons *faces)
{
    int highest = -1;
    for (int i = 0; i < faces->index_count; i++)
        highest = MAX(highest, faces->indices[i]);
    return (PailPrimvarCounts){faces->face_count,  highest + 1,    highest + 1,
                               faces->index_count, !faces->single, PAIL_POSITION_NEEDED};
}

static int count_thin_loops(const PailPolygons *faces)
{
    int thin = 0;
    for (int i = 0; i < faces->loop_count; i++)
        thin += faces->vertex_counts[i] < 3;
    return thin;
}

static const PailShape *polygons_of(const PailCall *call, const PailPolygons *faces)
{
    int thin = count_thin_loops(faces);
    if (thin > 0)
        pail_call_warning(call, "too few vertices: %d of its %d loops have fewer than 3, and are left out",
                          thin, faces->loop_count);
    if (thin == faces->loop_count)
        return NULL;
    PailShape *shape = pail_shape_new(call->geometry->arena, PAIL_SHAPE_POLYGONS);
    shape->polygons = *faces;
    return pail_read_primvars(call, counts_of(faces), shape) ? shape : NULL;
}

static const PailShape *polygon(const PailCall *call)
{
    int count;
    if (!pail_count_points(call, &count))
        return NULL;
    return polygons_of(call, &(PailPolygons){1, NULL, 1, pail_store_keep(call->geometry, count), count,
                                             counting(call, count), true});
}

static const PailShape *general_polygon(const PailCall *call)
{
    int loop_count = call->arrays[0]->count, point_count;
    const int *vertex_counts = pail_keep_integers(call, call->arrays[0], 0, "a count");
    if (!vertex_counts || !pail_count_points(call, &point_count))
        return NULL;
    int64_t needed = pail_sum(vertex_counts, loop_count);
    if (needed > point_count) {
        pail_call_error(call, "\"P\": expected %" G_GINT64_FORMAT " points, found %d", needed, point_count);
        return NULL;
    }
    return polygons_of(call, &(PailPolygons){1, pail_store_keep(call->geometry, loop_count), loop_count,
                                             vertex_counts, (int)needed, counting(call, (int)needed), true});
}

/* `arrays` are the loops' vertex counts and the indices. */
static bool read_loops(const PailCall *call, const PailArgument *const *arrays, PailPolygons *faces)
{
    faces->face_count = faces->loop_count = arrays[0]->count;
    faces->vertex_counts = pail_keep_integers(call, arrays[0], 0, "a count");
    faces->index_count = arrays[1]->count;
    faces->indices = pail_keep_integers(call, arrays[1], 0, "an index");
    return faces->vertex_counts && faces->indices &&
           pail_expect_length(call, arrays[1], pail_sum(faces->vertex_counts, faces->loop_count), "indices");
}

static const PailShape *points_polygons(const PailCall *call)
{
    PailPolygons faces = {0};
    return read_loops(call, call->arrays, &faces) ? polygons_of(call, &faces) : NULL;
}

static const PailShape *points_general_polygons(const PailCall *call)
{
    PailPolygons faces = {.loop_counts = pail_keep_integers(call, call->arrays[0], 1, "a count of loops")};
    int face_count = call->arrays[0]->count;
    if (!faces.loop_counts ||
        !pail_expect_length(call, call->arrays[1], pail_sum(faces.loop_counts, face_count),
                            "vertex counts") ||
        !read_loops(call, call->arrays + 1, &faces))
        return NULL;
    faces.face_count = face_count;
    return polygons_of(call, &faces);
}

/* ---- Subdivision */

enum { TAG_NAMES, TAG_COUNTS, TAG_INTEGERS, TAG_FLOATS };

/* Each tag has a count of integers and of floats; later renderers add one of strings. */
static bool read_tags(const PailCall *call, const PailArgument *const *arrays, PailSubdivision *mesh)
{
    int count = arrays[TAG_NAMES]->count;
    int stride = count > 0 && arrays[TAG_COUNTS]->count == 3 * (int64_t)count ? 3 : 2;
    const int *counts = pail_keep_integers(call, arrays[TAG_COUNTS], 0, "a tag's count");
    const int *integers = pail_keep_integers(call, arrays[TAG_INTEGERS], -1, "a tag's integer");
    if (count == 0)
        return true;
    if (!counts || !integers ||
        !pail_expect_length(call, arrays[TAG_COUNTS], (int64_t)stride * count, "tag counts"))
        return false;
    int64_t integer_total = 0, float_total = 0;
    for (int i = 0; i < count; i++) {
        integer_total += counts[stride * i];
        float_total += counts[stride * i + 1];
    }
    if (!pail_expect_length(call, arrays[TAG_INTEGERS], integer_total, "tag integers") ||
        !pail_expect_length(call, arrays[TAG_FLOATS], float_total, "tag floats"))
        return false;

    const float *floats = pail_keep_numbers(call, arrays[TAG_FLOATS]);
    PailSubdivisionTag *tags = pail_arena_array(call->geometry->arena, PailSubdivisionTag, count);
    for (int i = 0; i < count; i++) {
        tags[i] = (PailSubdivisionTag){pail_intern(arrays[TAG_NAMES]->strings[i]), integers,
                                       counts[stride * i], floats, counts[stride * i + 1]};
        integers += tags[i].integer_count;
        floats += tags[i].float_count;
    }
    mesh->tags = tags;
    mesh->tag_count = count;
    return true;
}

static const PailShape *subdivision_mesh(const PailCall *call)
{
    PailShape *shape = pail_shape_new(call->geometry->arena, PAIL_SHAPE_SUBDIVISION);
    PailSubdivision *mesh = &shape->subdivision;
    mesh->scheme = pail_intern(call->strings[0]);
    if (!read_loops(call, call->arrays, &mesh->faces) ||
        (call->array_count > 2 && !read_tags(call, call->arrays + 2, mesh)))
        return NULL;
    if (count_thin_loops(&mesh->faces) > 0) {
        pail_call_error(call, "too few vertices: a face has fewer than 3");
        return NULL;
    }
    return mesh->faces.face_count > 0 && pail_read_primvars(call, counts_of(&mesh->faces), shape) ? shape
                                                                                                  : NULL;
}

/* The four arrays of tags may be left out. Two arrays of numbers in a row never start a parameter list. */
static const PailShape *subdivision_mesh_of_either_form(const PailCall *call)
{
    const PailRequest *request = call->request;
    const PailArgument *given = request->arguments;
    bool has_tags = request->argument_count >= 7 && !given[4].is_text && !given[5].is_text;
    /* Parameters come in pairs, so an odd argument out is the array of strings, under either name. */
    bool has_strings = strcmp(request->name, "HierarchicalSubdivisionMesh") == 0 ||
                       (has_tags && request->argument_count % 2 == 0 &&
                        (given[7].is_text ? given[7].is_array : given[7].count == 0));
    const char *signature = !has_tags ? "sNNp" : has_strings ? "sNNSNNNSp" : "sNNSNNNp";
    PailCall bound = *call;
    return pail_call_bind(&bound, signature) ? subdivision_mesh(&bound) : NULL;
}

/* ---- Points, curves and blobbies */

static const PailShape *points(const PailCall *call)
{
    int count;
    if (!pail_count_points(call, &count) || count == 0)
        return NULL;
    PailShape *shape = pail_shape_new(call->geometry->arena, PAIL_SHAPE_POINTS);
    return pail_read_primvars(call, (PailPrimvarCounts){1, count, count, .position = PAIL_POSITION_NEEDED},
                              shape)
               ? shape
               : NULL;
}

static const PailShape *curves(const PailCall *call)
{
    static const char *const kinds[] = {"linear", "cubic", NULL};
    int kind = pail_call_choice(call, kinds, call->strings[0]);
    PailCurves given = {.cubic = kind == 1,
                        .curve_count = call->arrays[0]->count,
                        .vertex_counts = pail_keep_integers(call, call->arrays[0], 0, "a count"),
                        .basis = *call->state->bases[1]};
    if (kind < 0 || !given.vertex_counts || !pail_read_wrap(call, call->strings[1], &given.periodic) ||
        given.curve_count == 0)
        return NULL;
    PailPrimvarCounts counts = {.uniform = given.curve_count};
    for (int i = 0; i < given.curve_count; i++) {
        int segments = pail_count_segments(call, given.vertex_counts[i], given.cubic ? &given.basis : NULL,
                                           given.periodic);
        if (segments == 0)
            return NULL;
        counts.varying += segments + !given.periodic;
        counts.vertex += given.vertex_counts[i];
    }
    PailShape *shape = pail_shape_new(call->geometry->arena, PAIL_SHAPE_CURVES);
    shape->curves = given;
    return pail_read_primvars(call, counts, shape) ? shape : NULL;
}

static bool is_read_as_point(const PailShaderInstance *reader, const char *name)
{
    const PailValue *parameter = reader ? pail_shader_find_parameter(reader->shader, name) : NULL;
    return parameter && parameter->type == PAIL_TYPE_POINT && parameter->array_length == 0;
}

/* An mpoint is a matrix in the scene and a point in a shader. */
static void find_mpoints(const PailCall *call, PailShape *shape, PailValue *primvars)
{
    PailValue *mpoints = pail_arena_array(call->geometry->arena, PailValue, shape->primvars.count);
    shape->blobby.mpoints.items = mpoints;
    for (PailValue *primvar = primvars; primvar < primvars + shape->primvars.count; primvar++)
        if (primvar->type == PAIL_TYPE_MATRIX && primvar->storage > PAIL_CLASS_UNIFORM &&
            !primvar->array_length &&
            (is_read_as_point(call->state->attributes.surface, primvar->name) ||
             is_read_as_point(call->state->attributes.displacement, primvar->name))) {
            mpoints[shape->blobby.mpoints.count++] = *primvar;
            primvar->type = PAIL_TYPE_POINT;
        }
}

static const PailShape *blobby(const PailCall *call)
{
    PailBlobby given = {.code = pail_keep_integers(call, call->arrays[0], 0, "a code"),
                        .code_count = call->arrays[0]->count,
                        .floats = pail_keep_numbers(call, call->arrays[1]),
                        .float_count = call->arrays[1]->count};
    if (!given.code ||
        !pail_to_integer(call, call->numbers[0], 0, "the number of leaves", &given.leaf_count) ||
        given.leaf_count == 0)
        return NULL;
    PailShape *shape = pail_shape_new(call->geometry->arena, PAIL_SHAPE_BLOBBY);
    shape->blobby = given;
    PailPrimvarCounts counts = {1, given.leaf_count, given.leaf_count, .position = PAIL_POSITION_NONE};
    PailValue *primvars = pail_read_primvars(call, counts, shape);
    if (!primvars)
        return NULL;
    find_mpoints(call, shape, primvars);
    return shape;
}

const PailRule pail_mesh_rules[] = {
    {"Polygon", "p", PAIL_RULE_SHAPE, .shape = polygon},
    {"GeneralPolygon", "Np", PAIL_RULE_SHAPE, .shape = general_polygon},
    {"PointsPolygons", "NNp", PAIL_RULE_SHAPE, .shape = points_polygons},
    {"PointsGeneralPolygons", "NNNp", PAIL_RULE_SHAPE, .shape = points_general_polygons},
    {"SubdivisionMesh", "*", PAIL_RULE_SHAPE, .shape = subdivision_mesh_of_either_form},
    {"HierarchicalSubdivisionMesh", "*", PAIL_RULE_SHAPE, .shape = subdivision_mesh_of_either_form},
    {"Points", "p", PAIL_RULE_SHAPE, .shape = points},
    {"Curves", "sNsp", PAIL_RULE_SHAPE, .shape = curves},
    {"Blobby", "1NNSp", PAIL_RULE_SHAPE, .shape = blobby},
    {0},
};
