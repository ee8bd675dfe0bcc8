#include "scene/shape.h"

#include <stdatomic.h>
#include <string.h>

const PailBasis pail_standard_bases[] = {
    {{{{-1, 3, -3, 1}, {3, -6, 3, 0}, {-3, 3, 0, 0}, {1, 0, 0, 0}}}, 3},
    {{{{-1 / 6.0f, 0.5f, -0.5f, 1 / 6.0f},
       {0.5f, -1, 0.5f, 0},
       {-0.5f, 0, 0.5f, 0},
       {1 / 6.0f, 4 / 6.0f, 1 / 6.0f, 0}}},
     1},
    {{{{-0.5f, 1.5f, -1.5f, 0.5f}, {1, -2.5f, 2, -0.5f}, {-0.5f, 0, 0.5f, 0}, {0, 1, 0, 0}}}, 1},
    {{{{2, 1, -2, 1}, {-3, -2, 3, -1}, {0, 1, 0, 0}, {1, 0, 0, 0}}}, 2},
    {{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}}, 4},
};

PailShape *pail_shape_new(PailArena *arena, PailShapeKind kind)
{
    static atomic_uint_fast64_t last_id;
    PailShape *shape = pail_arena_array0(arena, PailShape, 1);
    shape->id = atomic_fetch_add_explicit(&last_id, 1, memory_order_relaxed) + 1;
    shape->kind = kind;
    return shape;
}

int pail_segment_count(int count, const PailBasis *basis, bool periodic)
{
    int span = basis ? 4 : 2, step = basis ? basis->step : 1;
    int steps = periodic ? count : count - span + step;
    return steps >= step && steps % step == 0 && count >= 2 ? steps / step : 0;
}

const PailValue *pail_standard_primvar(const char *name)
{
    static const PailValue standard[] = {
        {"P", PAIL_CLASS_VERTEX, .type = PAIL_TYPE_POINT},
        {"Pw", PAIL_CLASS_VERTEX, .type = PAIL_TYPE_HPOINT},
        {"Pz", PAIL_CLASS_VERTEX, .type = PAIL_TYPE_FLOAT},
        {"N", .type = PAIL_TYPE_NORMAL},
        {"Np", .type = PAIL_TYPE_NORMAL},
        {"Cs", .type = PAIL_TYPE_COLOR},
        {"Os", .type = PAIL_TYPE_COLOR},
        {"s", .type = PAIL_TYPE_FLOAT},
        {"t", .type = PAIL_TYPE_FLOAT},
        {"st", .type = PAIL_TYPE_FLOAT, .array_length = 2},
        {"width", .type = PAIL_TYPE_FLOAT},
        {"constantwidth", .type = PAIL_TYPE_FLOAT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(standard); i++)
        if (strcmp(standard[i].name, name) == 0)
            return &standard[i];
    return NULL;
}

/* ---- Topology */

static bool same_integers(const int *a, const int *b, int count)
{
    return a == b || (a && b && memcmp(a, b, sizeof *a * count) == 0);
}

static bool same_faces(const PailPolygons *a, const PailPolygons *b)
{
    return a->face_count == b->face_count && a->loop_count == b->loop_count &&
           a->index_count == b->index_count && same_integers(a->loop_counts, b->loop_counts, a->face_count) &&
           same_integers(a->vertex_counts, b->vertex_counts, a->loop_count) &&
           same_integers(a->indices, b->indices, a->index_count);
}

static bool same_patches(const PailPatches *a, const PailPatches *b)
{
    return a->cubic == b->cubic && same_integers(a->counts, b->counts, 2) &&
           a->periodic[0] == b->periodic[0] && a->periodic[1] == b->periodic[1];
}

static bool same_knot_counts(const PailKnots *a, const PailKnots *b)
{
    return a->order == b->order && a->count == b->count;
}

static bool same_curves(const PailCurves *a, const PailCurves *b)
{
    return a->cubic == b->cubic && a->periodic == b->periodic && a->curve_count == b->curve_count &&
           same_integers(a->vertex_counts, b->vertex_counts, a->curve_count);
}

static bool same_code(const PailBlobby *a, const PailBlobby *b)
{
    return a->leaf_count == b->leaf_count && a->code_count == b->code_count &&
           a->float_count == b->float_count && same_integers(a->code, b->code, a->code_count);
}

bool pail_shapes_match(const PailShape *a, const PailShape *b)
{
    if (a->kind != b->kind ||
        (a->position && (a->position->type != b->position->type || a->position->count != b->position->count)))
        return false;
    switch (a->kind) {
    case PAIL_SHAPE_POLYGONS:
        return same_faces(&a->polygons, &b->polygons);
    case PAIL_SHAPE_SUBDIVISION:
        return same_faces(&a->subdivision.faces, &b->subdivision.faces);
    case PAIL_SHAPE_PATCHES:
        return same_patches(&a->patches, &b->patches);
    case PAIL_SHAPE_NURBS:
        return same_knot_counts(&a->nurbs.knots[0], &b->nurbs.knots[0]) &&
               same_knot_counts(&a->nurbs.knots[1], &b->nurbs.knots[1]);
    case PAIL_SHAPE_CURVES:
        return same_curves(&a->curves, &b->curves);
    case PAIL_SHAPE_BLOBBY:
        return same_code(&a->blobby, &b->blobby);
    default:
        return true;
    }
}
