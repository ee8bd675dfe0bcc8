/* The requests for parametric surfaces: quadrics, patches and NURBS. */
#include "base/strings.h"
#include "ri/primvars.h"
#include "scene/volume_shape.h"

#include <string.h>

/* ---- Quadrics */

static const PailShape *quadric(const PailCall *call)
{
    static const char *const names[] = {"Sphere",     "Cone", "Cylinder", "Hyperboloid",
                                        "Paraboloid", "Disk", "Torus"};
    int kind = PAIL_SHAPE_SPHERE;
    while (strcmp(names[kind - PAIL_SHAPE_SPHERE], call->request->name) != 0)
        kind++;
    PailShape *shape = pail_shape_new(call->geometry->arena, kind);
    memcpy(shape->quadric, call->numbers, sizeof shape->quadric);
    return pail_read_primvars(call, (PailPrimvarCounts){1, 4, 4, .position = PAIL_POSITION_NONE}, shape)
               ? shape
               : NULL;
}

/* ---- Patches */

/* The x or y of control point `index` that makes a height field's x or y equal its u or v. */
static float height_field_place(const PailPatches *patches, int axis, int segments, int index)
{
    if (!patches->cubic)
        return (float)index / (float)segments;
    const PailBasis *basis = &patches->bases[axis];
    int segment = MIN(index / basis->step, segments - 1), row = MIN(index - segment * basis->step, 3);
    PailMatrix inverse;
    pail_matrix_invert(&basis->matrix, &inverse);
    return (inverse.m[row][2] + inverse.m[row][3] * (float)segment) / (float)segments;
}

static void widen_heights(const PailCall *call, const PailPatches *patches, const int segments[2],
                          PailValue *position)
{
    g_autofree float *xs = g_new(float, patches->counts[0]);
    for (int u = 0; u < patches->counts[0]; u++)
        xs[u] = height_field_place(patches, 0, segments[0], u);
    float *points = pail_arena_array(call->geometry->arena, float, 3 * (size_t)position->count);
    for (int v = 0, i = 0; v < patches->counts[1]; v++) {
        float y = height_field_place(patches, 1, segments[1], v);
        for (int u = 0; u < patches->counts[0]; u++, i++)
            pail_vec3_set(points + 3 * (size_t)i, 1, 0, pail_vec3(xs[u], y, position->floats[i]));
    }
    position->name = pail_intern_static("P");
    position->type = PAIL_TYPE_POINT;
    position->floats = points;
}

static const PailShape *patches_of(const PailCall *call, PailPatches patches)
{
    PailPrimvarCounts counts = {1, 1, 1, .position = PAIL_POSITION_OR_HEIGHT};
    int segments[2];
    for (int axis = 0; axis < 2; axis++) {
        patches.bases[axis] = *call->state->bases[axis];
        segments[axis] = pail_count_segments(
            call, patches.counts[axis], patches.cubic ? &patches.bases[axis] : NULL, patches.periodic[axis]);
        if (segments[axis] == 0)
            return NULL;
        counts.uniform *= segments[axis];
        counts.varying *= segments[axis] + !patches.periodic[axis];
        counts.vertex *= patches.counts[axis];
    }
    PailShape *shape = pail_shape_new(call->geometry->arena, PAIL_SHAPE_PATCHES);
    shape->patches = patches;
    PailValue *primvars = pail_read_primvars(call, counts, shape);
    if (!primvars)
        return NULL;
    if (shape->position->type == PAIL_TYPE_FLOAT)
        widen_heights(call, &patches, segments, &primvars[shape->position - primvars]);
    return shape;
}

static const char *const patch_kinds[] = {"bilinear", "bicubic", NULL};

static const PailShape *patch(const PailCall *call)
{
    int kind = pail_call_choice(call, patch_kinds, call->strings[0]);
    int count = kind == 1 ? 4 : 2;
    return kind >= 0 ? patches_of(call, (PailPatches){.cubic = kind == 1, .counts = {count, count}}) : NULL;
}

static const PailShape *patch_mesh(const PailCall *call)
{
    int kind = pail_call_choice(call, patch_kinds, call->strings[0]);
    PailPatches patches = {.cubic = kind == 1};
    for (int axis = 0; axis < 2; axis++)
        if (!pail_read_wrap(call, call->strings[1 + axis], &patches.periodic[axis]) ||
            !pail_to_integer(call, call->numbers[axis], 1, "a count", &patches.counts[axis]))
            return NULL;
    return kind >= 0 ? patches_of(call, patches) : NULL;
}

/* Its parameters need no declaration, and reach the medium's shader. */
static const PailShape *volume(const PailCall *call)
{
    PailVolumeSearch search = {call->reader->volumes, call->settings->options.search_paths,
                               call->reader->sink.diagnostics, call->reporter->where};
    const PailShape *shape =
        pail_volume_shape_new(&search, pail_call_values(call, NULL), call->geometry->arena);
    if (!shape)
        pail_call_error(call, "the volume names no \"file\"");
    return shape;
}

int pail_read_geometry(const PailCall *call, const PailShape *shapes[PAIL_TEAPOT_PATCH_COUNT])
{
    if (strcmp(call->strings[0], "volume") == 0)
        return (shapes[0] = volume(call)) != NULL;
    if (strcmp(call->strings[0], "teapot") != 0)
        return pail_call_error(call, "there is no geometry \"%s\"; Pail has only \"teapot\" and \"volume\"",
                               call->strings[0]);
    PailShape shared = {0};
    if (!pail_read_primvars(call, (PailPrimvarCounts){1, 4, 16, .position = PAIL_POSITION_NONE}, &shared))
        return 0;
    PailArena *arena = call->geometry->arena;
    PailVec3(*points)[16] = pail_arena_alloc(arena, sizeof *points * PAIL_TEAPOT_PATCH_COUNT);
    pail_teapot_patches(points);
    PailBasis bezier = pail_standard_bases[PAIL_BASIS_BEZIER];
    for (int i = 0; i < PAIL_TEAPOT_PATCH_COUNT; i++) {
        PailValue *primvars = pail_arena_array(arena, PailValue, shared.primvars.count + 1);
        primvars[0] = (PailValue){pail_intern_static("P"), PAIL_CLASS_VERTEX, PAIL_TYPE_POINT, .count = 16,
                                  .floats = (const float *)points[i]};
        memcpy(primvars + 1, shared.primvars.items, sizeof *primvars * shared.primvars.count);
        PailShape *shape = pail_shape_new(call->geometry->arena, PAIL_SHAPE_PATCHES);
        shape->patches = (PailPatches){.cubic = true, .counts = {4, 4}, .bases = {bezier, bezier}};
        shape->primvars = (PailValues){primvars, shared.primvars.count + 1};
        shape->position = primvars;
        shapes[i] = shape;
    }
    return PAIL_TEAPOT_PATCH_COUNT;
}

/* ---- NURBS */

/* Checks what the request gave, and narrows the range to the part where the curve is defined. */
static bool settle_knots(const PailCall *call, PailKnots *knots)
{
    if (knots->order > PAIL_MAX_NURBS_ORDER)
        return pail_call_error(call, "the order %d passes the limit of %d", knots->order,
                               PAIL_MAX_NURBS_ORDER);
    if (knots->count < knots->order)
        return pail_call_error(call, "expected at least %d control points for that order, found %d",
                               knots->order, knots->count);
    for (int i = 1; i < knots->order + knots->count; i++)
        if (knots->knots[i] < knots->knots[i - 1])
            return pail_call_error(call, "the knots must not descend");
    float first = knots->knots[knots->order - 1], last = knots->knots[knots->count];
    float low = pail_min(knots->min, knots->max), high = pail_max(knots->min, knots->max);
    knots->min = pail_clamp(low, first, last);
    knots->max = pail_clamp(high, first, last);
    return true;
}

static bool read_patch_knots(const PailCall *call, const float given[4], const PailArgument *array,
                             PailKnots *knots)
{
    if (!pail_to_integer(call, given[0], 1, "a count", &knots->count) ||
        !pail_to_integer(call, given[1], 1, "an order", &knots->order) ||
        !pail_expect_length(call, array, (int64_t)knots->count + knots->order, "knots"))
        return false;
    knots->knots = pail_keep_numbers(call, array);
    knots->min = given[2];
    knots->max = given[3];
    return settle_knots(call, knots);
}

static const PailShape *nu_patch(const PailCall *call)
{
    PailShape *shape = pail_shape_new(call->geometry->arena, PAIL_SHAPE_NURBS);
    PailNurbs *nurbs = &shape->nurbs;
    PailPrimvarCounts counts = {1, 1, 1, .position = PAIL_POSITION_NEEDED};
    for (int axis = 0; axis < 2; axis++) {
        PailKnots *knots = &nurbs->knots[axis];
        if (!read_patch_knots(call, call->numbers + 4 * axis, call->arrays[axis], knots))
            return NULL;
        if (knots->min == knots->max) {
            pail_call_warning(call, "its range holds none of the surface");
            return NULL;
        }
        counts.uniform *= knots->count - knots->order + 1;
        counts.varying *= knots->count - knots->order + 2;
        counts.vertex *= knots->count;
    }
    const PailTrim *trim = call->state->trim;
    if (trim) {
        nurbs->loop_count = trim->loop_count;
        nurbs->curve_counts = trim->curve_counts;
        nurbs->curves = trim->curves;
        nurbs->keep_outside = call->state->trim_outside;
    }
    return pail_read_primvars(call, counts, shape) ? shape : NULL;
}

enum { LOOPS, ORDERS, KNOTS, MINIMA, MAXIMA, COUNTS, US, VS, WS };

static const PailTrimCurve *read_trim_curves(const PailCall *call, const PailArgument *const *arrays)
{
    int count = arrays[ORDERS]->count;
    const int *orders = pail_keep_integers(call, arrays[ORDERS], 1, "an order");
    const int *counts = pail_keep_integers(call, arrays[COUNTS], 1, "a count");
    if (!orders || !counts || !pail_expect_length(call, arrays[COUNTS], count, "counts") ||
        !pail_expect_length(call, arrays[MINIMA], count, "minima") ||
        !pail_expect_length(call, arrays[MAXIMA], count, "maxima"))
        return NULL;
    int64_t points = pail_sum(counts, count);
    if (!pail_expect_length(call, arrays[KNOTS], points + pail_sum(orders, count), "knots") ||
        !pail_expect_length(call, arrays[US], points, "values of u") ||
        !pail_expect_length(call, arrays[VS], points, "values of v") ||
        !pail_expect_length(call, arrays[WS], points, "values of w"))
        return NULL;

    const float *knots = pail_keep_numbers(call, arrays[KNOTS]), *u = pail_keep_numbers(call, arrays[US]),
                *v = pail_keep_numbers(call, arrays[VS]), *w = pail_keep_numbers(call, arrays[WS]);
    PailTrimCurve *curves = pail_arena_array(call->geometry->arena, PailTrimCurve, count);
    for (int i = 0, first = 0; i < count; first += counts[i++]) {
        curves[i] = (PailTrimCurve){
            {orders[i], counts[i], knots, arrays[MINIMA]->numbers[i], arrays[MAXIMA]->numbers[i]},
            u + first,
            v + first,
            w + first};
        if (!settle_knots(call, &curves[i].knots))
            return NULL;
        knots += orders[i] + counts[i];
    }
    return curves;
}

static void trim_curve(PailState *state, const PailCall *call)
{
    state->trim = NULL;
    if (call->array_count == 0 || call->arrays[ORDERS]->count == 0)
        return;
    PailTrim trim = {call->arrays[LOOPS]->count,
                     pail_keep_integers(call, call->arrays[LOOPS], 1, "a loop's count"), NULL};
    if (!trim.curve_counts || !pail_expect_length(call, call->arrays[ORDERS],
                                                  pail_sum(trim.curve_counts, trim.loop_count), "orders"))
        return;
    trim.curves = read_trim_curves(call, call->arrays);
    if (trim.curves)
        state->trim = pail_store_keep(call->geometry, trim);
}

const PailRule pail_surface_rules[] = {
    {"Sphere", "4p", PAIL_RULE_SHAPE, .shape = quadric},
    {"Cone", "3p", PAIL_RULE_SHAPE, .shape = quadric},
    {"Cylinder", "4p", PAIL_RULE_SHAPE, .shape = quadric},
    {"Hyperboloid", "7p", PAIL_RULE_SHAPE, .shape = quadric},
    {"Paraboloid", "4p", PAIL_RULE_SHAPE, .shape = quadric},
    {"Disk", "3p", PAIL_RULE_SHAPE, .shape = quadric},
    {"Torus", "5p", PAIL_RULE_SHAPE, .shape = quadric},
    {"Patch", "sp", PAIL_RULE_SHAPE, .shape = patch},
    {"PatchMesh", "s1s1sp", PAIL_RULE_SHAPE, .shape = patch_mesh},
    {"NuPatch", "2N4N2p", PAIL_RULE_SHAPE, .shape = nu_patch},
    {"TrimCurve", "|NNNNNNNNN", 0, .attribute = trim_curve},
    {0},
};
