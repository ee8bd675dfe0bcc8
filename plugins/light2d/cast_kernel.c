/* Intersects rays with solids analytically: each primitive gives its spans, and each combination merges the
 * lists of its operands. A list is built where the caller asks, and the space after it is scratch. */
#include "cast.h"

#include "base/assert.h"

typedef struct {
    const Light2dSurface *surfaces;
    const Light2dShape *shapes;
    const int *operands;
    const Light2dBvhNode *nodes;
    const Rays *rays;
    Hits *hits;
    Vectors inverse; /* of the direction */
    PailWide origin_error;
    bool backward[2]; /* the way that one of the rays runs along each axis; its neighbours mostly agree */
} Cast;

static int shape_spans(const Cast *cast, int index, Span *list);

/* ---- Traversing a BVH, near side first */

typedef struct {
    int count;
    int stack[LIGHT2D_BVH_MAX_DEPTH];
} Traversal;

PAIL_INLINE void traversal_start(Traversal *traversal, int root)
{
    traversal->count = 1;
    traversal->stack[0] = root;
}

PAIL_INLINE bool hits_bound(const Cast *cast, const Light2dBound *bound, PailWide max_distance)
{
    cast->hits->box_tests++;
    Vectors origin = cast->rays->origin;
    PailWide x0 = (bound->low[0] - origin.x) * cast->inverse.x,
             x1 = (bound->high[0] - origin.x) * cast->inverse.x;
    PailWide y0 = (bound->low[1] - origin.y) * cast->inverse.y,
             y1 = (bound->high[1] - origin.y) * cast->inverse.y;
    PailWide enter = pail_wide_max(pail_wide_max(pail_wide_min(x0, x1), pail_wide_min(y0, y1)), pail_wide(0));
    PailWide exit = pail_wide_min(pail_wide_min(pail_wide_max(x0, x1), pail_wide_max(y0, y1)), max_distance);
    return pail_mask_any(cast->rays->active & ~pail_wide_less(exit, enter));
}

/* The next item that a ray may meet within `max_distance`, or -1. */
PAIL_INLINE int traversal_next(Traversal *traversal, const Cast *cast, PailWide max_distance)
{
    while (traversal->count > 0) {
        const Light2dBvhNode *node = &cast->nodes[traversal->stack[--traversal->count]];
        while (hits_bound(cast, &node->bound, max_distance)) {
            if (node->item >= 0)
                return node->item;
            bool backward = cast->backward[node->axis];
            pail_assert(traversal->count < LIGHT2D_BVH_MAX_DEPTH);
            traversal->stack[traversal->count++] = node->children + !backward;
            node = &cast->nodes[node->children + backward];
        }
    }
    return -1;
}

/* ---- Primitives */

/* The ray's distance from the centre decides, since the textbook discriminant cancels when it grazes. */
PAIL_INLINE int disc_spans(const Cast *cast, const Light2dShape *shape, Span *list)
{
    const Light2dSurface *circle = &cast->surfaces[shape->first];
    const Rays *rays = cast->rays;
    Vectors to_center = {circle->x - rays->origin.x, circle->y - rays->origin.y};
    PailWide aside = to_center.x * rays->direction.y - to_center.y * rays->direction.x;
    PailWide half_chord_squared = (circle->radius - aside) * (circle->radius + aside);
    PailWide half_chord = pail_wide_sqrt(pail_wide_max(half_chord_squared, pail_wide(0)));
    PailWide middle = dot(to_center, rays->direction);
    Span span = {{middle - half_chord, pail_wide_int(shape->first)},
                 {middle + half_chord, pail_wide_int(shape->first)}};
    return spans_add(list, 0,
                     span_masked(rays->active & pail_wide_less(pail_wide(0), half_chord_squared), span));
}

static int convex_spans(const Cast *cast, const Light2dShape *shape, Span *list)
{
    const Rays *rays = cast->rays;
    Span span = {{.distance = pail_wide(-LIGHT2D_FAR)}, {.distance = pail_wide(LIGHT2D_FAR)}};
    for (int i = shape->first; i < shape->first + shape->count; i++) {
        const Light2dSurface *side = &cast->surfaces[i];
        Vectors normal = {pail_wide(side->normal_x), pail_wide(side->normal_y)};
        PailWide slope = dot(normal, rays->direction);
        PailMask entering = pail_wide_less(slope, pail_wide(0));
        /* A parallel ray leaves infinitely far ahead if it is inside, and as far behind if it is not. */
        slope = pail_wide_select(entering, slope, pail_wide_max(slope, pail_wide(1e-30f)));
        Crossing crossing = {(side->offset - dot(normal, rays->origin)) / slope, pail_wide_int(i)};
        span.enter = crossing_choose(entering & pail_wide_less(span.enter.distance, crossing.distance),
                                     crossing, span.enter);
        span.exit = crossing_choose(~entering & pail_wide_less(crossing.distance, span.exit.distance),
                                    crossing, span.exit);
    }
    return spans_add(
        list, 0, span_masked(rays->active & pail_wide_less(span.enter.distance, span.exit.distance), span));
}

/* A corner in the frame of each ray: x ahead, y to one side. */
PAIL_INLINE Vectors corner_in_ray_space(const Rays *rays, const Light2dSurface *edge)
{
    Vectors offset = {edge->x - rays->origin.x, edge->y - rays->origin.y};
    return (Vectors){dot(offset, rays->direction),
                     offset.x * rays->direction.y - offset.y * rays->direction.x};
}

/* Keeps each lane's crossings in order, as entry, exit, entry and so on, with LIGHT2D_FAR in spare places. */
PAIL_INLINE int insert_crossing(Span *list, int count, Crossing crossing)
{
    for (int i = 0; i < count; i++) {
        Span old = list[i];
        Crossing later = crossing_farther(old.enter, crossing);
        list[i] = (Span){crossing_nearer(crossing, old.enter), crossing_nearer(later, old.exit)};
        crossing = crossing_farther(old.exit, later);
    }
    if (pail_mask_any(pail_wide_less(crossing.distance, pail_wide(LIGHT2D_FAR))))
        list[count++] = (Span){crossing, {.distance = pail_wide(LIGHT2D_FAR)}};
    return count;
}

/* Each corner is put on one side of a ray once for both its edges, so a ray through a corner still crosses
 * the outline an even number of times. */
static int polygon_spans(const Cast *cast, const Light2dShape *shape, Span *list)
{
    int count = 0, end = shape->first + shape->count;
    Vectors to = corner_in_ray_space(cast->rays, &cast->surfaces[shape->first]);
    for (int i = end - 1; i >= shape->first; i--) {
        Vectors from = corner_in_ray_space(cast->rays, &cast->surfaces[i]);
        PailMask crosses =
            cast->rays->active & (pail_wide_less(from.y, pail_wide(0)) ^ pail_wide_less(to.y, pail_wide(0)));
        if (pail_mask_any(crosses)) {
            PailWide distance = from.x + (to.x - from.x) * (from.y / (from.y - to.y));
            count = insert_crossing(
                list, count,
                (Crossing){pail_wide_select(crosses, distance, pail_wide(LIGHT2D_FAR)), pail_wide_int(i)});
        }
        to = from;
    }
    for (int i = 0; i < count; i++)
        list[i] = span_masked(pail_wide_less(list[i].enter.distance, list[i].exit.distance), list[i]);
    return count;
}

/* ---- Combinations */

/* An operand's spans lie right after the list, which grows by at most one for each that is used up. */
static int add_or_subtract(const Cast *cast, const Light2dShape *shape, Span *list, int count)
{
    Traversal traversal;
    traversal_start(&traversal, shape->bvh);
    for (int operand; (operand = traversal_next(&traversal, cast, pail_wide(LIGHT2D_FAR))) >= 0;) {
        const Span *other = list + count;
        int other_count = shape_spans(cast, operand, list + count);
        for (int i = 0; i < other_count; i++)
            count = shape->kind == LIGHT2D_UNION ? spans_unite(list, count, other[i])
                                                 : spans_subtract(list, count, other[i], cast->origin_error);
    }
    return count;
}

static int intersection_spans(const Cast *cast, const Light2dShape *shape, Span *list)
{
    const int *operands = &cast->operands[shape->first];
    int count = shape_spans(cast, operands[0], list);
    for (int i = 1; i < shape->count && count > 0; i++)
        count =
            spans_intersect(list, count, shape_spans(cast, operands[i], list + count), cast->origin_error);
    return count;
}

static int difference_spans(const Cast *cast, const Light2dShape *shape, Span *list)
{
    int count = shape_spans(cast, cast->operands[shape->first], list);
    return count > 0 ? add_or_subtract(cast, shape, list, count) : 0;
}

static inline int shape_spans(const Cast *cast, int index, Span *list)
{
    const Light2dShape *shape = &cast->shapes[index];
    cast->hits->primitive_tests += shape->depth == 0;
    switch (shape->kind) {
    case LIGHT2D_DISC:
        return disc_spans(cast, shape, list);
    case LIGHT2D_CONVEX:
        return convex_spans(cast, shape, list);
    case LIGHT2D_POLYGON:
        return polygon_spans(cast, shape, list);
    case LIGHT2D_UNION:
        return add_or_subtract(cast, shape, list, 0);
    case LIGHT2D_INTERSECTION:
        return intersection_spans(cast, shape, list);
    default:
        return difference_spans(cast, shape, list);
    }
}

/* ---- The scene */

/* Of two boundaries in one place, that of the later solid counts. */
PAIL_INLINE void record_span(Hits *hits, Span span, PailWideInt solid)
{
    PailMask exists = span_exists(span), entering = pail_wide_less(pail_wide(0), span.enter.distance);
    hits->medium = pail_wide_select_int(exists & ~entering & pail_wide_less_int(hits->medium, solid), solid,
                                        hits->medium);

    Crossing crossing = crossing_choose(entering, span.enter, span.exit);
    PailWide tie_break = pail_wide_select(pail_wide_less_int(hits->solid, solid), pail_wide(1 + ROUNDING),
                                          pail_wide(1 - ROUNDING));
    PailMask nearer = exists & pail_wide_less(crossing.distance, hits->crossing.distance * tie_break);
    hits->crossing = crossing_choose(nearer, crossing, hits->crossing);
    hits->solid = pail_wide_select_int(nearer, solid, hits->solid);
    hits->entering = pail_wide_select_int(nearer, entering, hits->entering);
}

PAIL_INLINE PailWide safe_inverse(PailWide x)
{
    return 1 / pail_wide_select(pail_wide_less(pail_wide_abs(x), pail_wide(1e-18f)), pail_wide(1e-18f), x);
}

void light2d_cast(const Light2dScene *scene, const Rays *rays, float max_distance, Span *scratch, Hits *hits)
{
    unsigned active = pail_mask_bits(rays->active), leader = active & -active;
    Cast cast = {
        .surfaces = (const void *)scene->geometry.surfaces->data,
        .shapes = (const void *)scene->geometry.shapes->data,
        .operands = (const void *)scene->geometry.operands->data,
        .nodes = (const void *)scene->geometry.bvh_nodes->data,
        .rays = rays,
        .hits = hits,
        .inverse = {safe_inverse(rays->direction.x), safe_inverse(rays->direction.y)},
        .origin_error = (pail_wide_abs(rays->origin.x) + pail_wide_abs(rays->origin.y)) * ROUNDING,
        .backward = {pail_mask_bits(pail_wide_less(rays->direction.x, pail_wide(0))) & leader,
                     pail_mask_bits(pail_wide_less(rays->direction.y, pail_wide(0))) & leader},
    };
    hits->medium = hits->solid = pail_wide_int(LIGHT2D_AIR);
    hits->crossing = (Crossing){pail_wide(max_distance), pail_wide_int(0)};
    hits->entering = pail_wide_int(0);
    hits->box_tests = hits->primitive_tests = 0;
    Traversal traversal;
    traversal_start(&traversal, scene->bvh);
    for (int solid; (solid = traversal_next(&traversal, &cast, hits->crossing.distance)) >= 0;) {
        int count = shape_spans(&cast, g_array_index(scene->solids, Light2dSolid, solid).shape, scratch);
        pail_assert(count <= scene->span_capacity);
        for (int i = 0; i < count; i++)
            record_span(hits, scratch[i], pail_wide_int(solid));
    }
}

Normals light2d_hit_normals(const Light2dScene *scene, const Rays *rays, const Hits *hits)
{
    Vectors point = along(rays->origin, rays->direction, hits->crossing.distance), normal = {0};
    PailWide magnitude = {0};
    for (PailMask waiting = rays->active; pail_mask_any(waiting);) {
        int index = hits->crossing.surface[pail_mask_first_lane(waiting)];
        const Light2dSurface *surface = &g_array_index(scene->geometry.surfaces, Light2dSurface, index);
        PailMask here = pail_wide_equal_int(hits->crossing.surface, pail_wide_int(index));
        bool is_circle = surface->radius > 0;
        normal.x =
            pail_wide_select(here, is_circle ? point.x - surface->x : pail_wide(surface->normal_x), normal.x);
        normal.y =
            pail_wide_select(here, is_circle ? point.y - surface->y : pail_wide(surface->normal_y), normal.y);
        magnitude = pail_wide_select(here, pail_wide(surface->magnitude), magnitude);
        waiting &= ~here;
    }
    normal = normalize(normal);
    /* Outward is against a ray that enters and with one that leaves, whichever way the primitive faces. */
    PailWide sign =
        pail_wide_select(pail_wide_less(dot(normal, rays->direction), pail_wide(0)) ^ hits->entering,
                         pail_wide(-1), pail_wide(1));
    magnitude += pail_wide_abs(rays->origin.x) + pail_wide_abs(rays->origin.y) + hits->crossing.distance;
    return (Normals){{normal.x * sign, normal.y * sign}, magnitude * ROUNDING};
}
