/* Ear clipping. Each hole is first joined to the outline by a bridge, which leaves one loop.
 *
 * The neighbours of a clipped ear wait behind all other corners, so a round outline is pared in ever
 * larger steps. Slivers that remain are flipped away, since each costs shading points along its length. */
#include "geometry/triangulate.h"

#include <stdbool.h>
#include <stdlib.h>

/* A corner of the loop, in the polygon's plane, where the inside lies to the left. */
typedef struct Corner {
    double x, y;
    int index;
    int turn; /* its latest place in the queue, or -1 once it is clipped */
    struct Corner *previous, *next;
} Corner;

typedef struct {
    Corner *corners;
    int count;
    Corner **dents; /* the corners that are not convex, by x: only they can spoil an ear */
    int dent_count;
    Corner **queue;
    int queue_length;
} Clipper;

PailVec3 pail_outline_normal(PailOutline outline)
{
    const PailVec3 *points = outline.points;
    PailVec3 normal = {0};
    for (int i = 2; i < outline.counts[0]; i++)
        normal = pail_vec3_add(normal, pail_vec3_cross(pail_vec3_sub(points[i - 1], points[0]),
                                                       pail_vec3_sub(points[i], points[0])));
    return normal;
}

/* Positive when a, b, c turn left. */
static double area(const Corner *a, const Corner *b, const Corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static double corner_area(const Corner *corner)
{
    return area(corner->previous, corner, corner->next);
}

/* For a triangle that turns left. Its edges count as inside. */
static bool contains(const Corner *a, const Corner *b, const Corner *c, const Corner *point)
{
    return area(a, b, point) >= 0 && area(b, c, point) >= 0 && area(c, a, point) >= 0;
}

static bool coincide(const Corner *a, const Corner *b)
{
    return a->x == b->x && a->y == b->y;
}

static void join(Corner *from, Corner *to)
{
    from->next = to;
    to->previous = from;
}

static int compare_x(const void *a, const void *b)
{
    const Corner *first = *(Corner *const *)a, *second = *(Corner *const *)b;
    return first->x != second->x ? (first->x > second->x) - (first->x < second->x)
                                 : (first > second) - (first < second);
}

/* Drops the axis that the normal is nearest to. */
static void project(const PailVec3 *points, int count, PailVec3 normal, Corner *corners)
{
    PailVec3 size = {fabsf(normal.x), fabsf(normal.y), fabsf(normal.z)};
    int axis = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    double mirror = pail_vec3_axis(normal, axis) < 0 ? -1 : 1;
    for (int i = 0; i < count; i++)
        corners[i] = (Corner){.x = pail_vec3_axis(points[i], (axis + 1) % 3) * mirror,
                              .y = pail_vec3_axis(points[i], (axis + 2) % 3),
                              .index = i,
                              .turn = -1};
}

/* Links a loop so that a hole turns right, leaving out repeated points. Returns its rightmost corner. */
static Corner *link_loop(Corner *corners, int count, bool is_hole)
{
    double total = 0;
    for (int i = 2; i < count; i++)
        total += area(&corners[0], &corners[i - 1], &corners[i]);
    bool reversed = is_hole && total > 0;
    while (count > 1 && coincide(&corners[count - 1], corners))
        count--;
    Corner *last = corners, *rightmost = corners;
    for (int i = 1; i < count; i++) {
        Corner *corner = &corners[reversed ? count - i : i];
        if (coincide(corner, last))
            continue;
        join(last, corner);
        last = corner;
        if (corner->x > rightmost->x)
            rightmost = corner;
    }
    join(last, corners);
    return rightmost;
}

/* Whether the way from `corner` to `target` starts inside the polygon. */
static bool opens_toward(const Corner *corner, const Corner *target)
{
    bool left_of_arrival = area(corner->previous, corner, target) >= 0;
    bool left_of_departure = area(corner, corner->next, target) >= 0;
    return corner_area(corner) > 0 ? left_of_arrival && left_of_departure
                                   : left_of_arrival || left_of_departure;
}

/* The right end of the first edge that a ray to the right meets, at `hit`. NULL outside the polygon. */
static Corner *cast_ray(Corner *loop, const Corner *from, Corner *hit)
{
    Corner *end = NULL, *a = loop;
    *hit = (Corner){.x = INFINITY, .y = from->y};
    do {
        Corner *b = a->next;
        if (a->y <= from->y && from->y <= b->y && a->y < b->y) {
            double x = a->x + (from->y - a->y) / (b->y - a->y) * (b->x - a->x);
            if (x >= from->x && x < hit->x) {
                hit->x = x;
                end = a->y == from->y || (b->y != from->y && a->x > b->x) ? a : b;
            }
        }
        a = b;
    } while (a != loop);
    return end;
}

/* A corner of `loop` that `from` can see: of those between the ray and the end of the edge that it meets,
 * the one closest to the ray in angle. */
static Corner *find_bridge(Corner *loop, const Corner *from)
{
    Corner hit;
    Corner *end = cast_ray(loop, from, &hit);
    if (!end)
        return NULL;
    Corner *best = end, *corner = loop;
    double best_slope = INFINITY;
    do {
        bool in_the_way =
            corner->x >= from->x && corner->x <= fmax(end->x, hit.x) &&
            (end->y > from->y ? contains(from, &hit, end, corner) : contains(from, end, &hit, corner));
        if (in_the_way && opens_toward(corner, from)) {
            double slope = coincide(corner, from) ? 0 : fabs(corner->y - from->y) / (corner->x - from->x);
            if (slope < best_slope || (slope == best_slope && corner->x < best->x)) {
                best = corner;
                best_slope = slope;
            }
        }
        corner = corner->next;
    } while (corner != loop);
    return best;
}

static void join_hole(Clipper *clipper, Corner *loop, Corner *hole)
{
    Corner *shore = find_bridge(loop, hole);
    if (!shore)
        return;
    Corner *hole_again = &clipper->corners[clipper->count++];
    Corner *shore_again = &clipper->corners[clipper->count++];
    *hole_again = *hole;
    *shore_again = *shore;
    join(hole->previous, hole_again);
    join(hole_again, shore_again);
    join(shore_again, shore->next);
    join(shore, hole);
}

/* Holes are joined from right to left, so that no bridge crosses one that is yet to come. */
static Corner *make_one_loop(Clipper *clipper, PailOutline outline, PailArena *scratch)
{
    Corner **holes = pail_arena_array(scratch, Corner *, outline.loop_count);
    int hole_count = 0;
    Corner *corners = clipper->corners;
    Corner *loop = link_loop(corners, outline.counts[0], false);
    for (int i = 1; i < outline.loop_count; i++) {
        corners += outline.counts[i - 1];
        if (outline.counts[i] >= 3)
            holes[hole_count++] = link_loop(corners, outline.counts[i], true);
    }
    qsort(holes, hole_count, sizeof *holes, compare_x);
    while (hole_count-- > 0)
        join_hole(clipper, loop, holes[hole_count]);
    return loop;
}

static int first_reflex_from(const Clipper *clipper, double x)
{
    int low = 0, high = clipper->dent_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (clipper->dents[middle]->x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_ear(const Clipper *clipper, const Corner *tip)
{
    const Corner *a = tip->previous, *b = tip->next;
    /* Where the loop doubles back on itself, the spike goes at once, and leaves no triangle. */
    if (corner_area(tip) == 0)
        return (a->x - tip->x) * (b->x - tip->x) + (a->y - tip->y) * (b->y - tip->y) >= 0;
    if (corner_area(tip) < 0)
        return false;
    double right = MAX(tip->x, MAX(a->x, b->x));
    int i = first_reflex_from(clipper, MIN(tip->x, MIN(a->x, b->x)));
    for (; i < clipper->dent_count && clipper->dents[i]->x <= right; i++) {
        const Corner *dent = clipper->dents[i];
        if (dent->turn >= 0 && contains(a, tip, b, dent) && !coincide(dent, a) && !coincide(dent, tip) &&
            !coincide(dent, b))
            return false;
    }
    return true;
}

static void enqueue(Clipper *clipper, Corner *corner)
{
    corner->turn = clipper->queue_length;
    clipper->queue[clipper->queue_length++] = corner;
}

/* Where there is no ear the loop is degenerate or crosses itself, and a flat corner does the least harm. */
static Corner *flattest_nearby(Corner *loop)
{
    Corner *flattest = loop, *corner = loop->next;
    for (int looked = 0; corner != loop && looked < 1024; corner = corner->next, looked++)
        if (fabs(corner_area(corner)) < fabs(corner_area(flattest)))
            flattest = corner;
    return flattest;
}

static int clip_ears(Clipper *clipper, Corner *loop, PailTriangle *triangles)
{
    int count = 0, turn = 0;
    for (int remaining = clipper->queue_length; remaining >= 3; remaining--) {
        Corner *tip = NULL;
        for (; !tip && turn < clipper->queue_length; turn++)
            if (clipper->queue[turn]->turn == turn && is_ear(clipper, clipper->queue[turn]))
                tip = clipper->queue[turn];
        if (!tip)
            tip = flattest_nearby(loop);
        if (corner_area(tip) > 0)
            triangles[count++] = (PailTriangle){{tip->previous->index, tip->index, tip->next->index}};
        tip->turn = -1;
        loop = tip->next;
        join(tip->previous, tip->next);
        enqueue(clipper, tip->previous);
        enqueue(clipper, tip->next);
    }
    return count;
}

/* Side 3 t + i of the triangles runs from corner i of triangle t to the next. */
static int *corner_at(PailTriangle *triangles, int side)
{
    return &triangles[side / 3].corners[side % 3];
}

static int later_side(int side, int steps)
{
    return side - side % 3 + (side + steps) % 3;
}

typedef struct {
    int low, high, side;
} Edge;

static int compare_edges(const void *a, const void *b)
{
    const Edge *first = a, *second = b;
    if (first->low != second->low)
        return first->low - second->low;
    return first->high != second->high ? first->high - second->high : first->side - second->side;
}

/* For each side the one that runs the other way, or -1 on the outline. */
static int *find_twins(PailTriangle *triangles, int side_count, PailArena *scratch)
{
    int *twins = pail_arena_array(scratch, int, side_count);
    Edge *edges = pail_arena_array(scratch, Edge, side_count);
    for (int side = 0; side < side_count; side++) {
        int from = *corner_at(triangles, side), to = *corner_at(triangles, later_side(side, 1));
        edges[side] = (Edge){MIN(from, to), MAX(from, to), side};
        twins[side] = -1;
    }
    qsort(edges, side_count, sizeof *edges, compare_edges);
    for (int i = 0; i + 1 < side_count; i++) {
        int side = edges[i].side, other = edges[i + 1].side;
        if (twins[side] < 0 && *corner_at(triangles, side) == *corner_at(triangles, later_side(other, 1)) &&
            *corner_at(triangles, later_side(side, 1)) == *corner_at(triangles, other)) {
            twins[side] = other;
            twins[other] = side;
        }
    }
    return twins;
}

static double distance_squared(const Corner *a, const Corner *b)
{
    return (a->x - b->x) * (a->x - b->x) + (a->y - b->y) * (a->y - b->y);
}

/* Delaunay's test for the diagonal a-b between the triangles a b c and b a d: whether the angles at c and d
 * add up to more than a half turn. */
static bool should_flip(const Corner *a, const Corner *b, const Corner *c, const Corner *d)
{
    double diagonal = distance_squared(a, b);
    double at_c = distance_squared(a, c) + distance_squared(b, c) - diagonal;
    double at_d = distance_squared(a, d) + distance_squared(b, d) - diagonal;
    return at_c * area(b, a, d) + at_d * area(a, b, c) < -1e-6 * diagonal * (area(b, a, d) + area(a, b, c)) &&
           area(d, b, c) > 0 && area(c, a, d) > 0;
}

static void pair_up(int *twins, int side, int twin)
{
    twins[side] = twin;
    if (twin >= 0)
        twins[twin] = side;
}

/* The budget keeps the time in proportion to the size. */
static void flip_slivers(const Corner *corners, PailTriangle *triangles, int count, PailArena *scratch)
{
    int *twins = find_twins(triangles, 3 * count, scratch);
    int *stack = pail_arena_array(scratch, int, 3 * count), height = 3 * count;
    bool *is_stacked = pail_arena_array(scratch, bool, 3 * count);
    for (int side = 0; side < 3 * count; side++) {
        stack[side] = side;
        is_stacked[side] = true;
    }
    for (int64_t budget = 100 * (int64_t)count; height > 0 && budget > 0;) {
        int side = stack[--height], twin = twins[side];
        is_stacked[side] = false;
        if (twin < 0)
            continue;
        int *a = corner_at(triangles, side), *b = corner_at(triangles, twin);
        int from_c = later_side(side, 2), from_d = later_side(twin, 2);
        int c = *corner_at(triangles, from_c), d = *corner_at(triangles, from_d);
        if (!should_flip(&corners[*a], &corners[*b], &corners[c], &corners[d]))
            continue;

        /* The triangles become d b c and c a d, and their outer sides are looked at again. */
        *a = d;
        *b = c;
        pair_up(twins, side, twins[from_d]);
        pair_up(twins, twin, twins[from_c]);
        pair_up(twins, from_c, from_d);
        const int outer[4] = {side, later_side(side, 1), twin, later_side(twin, 1)};
        for (int i = 0; i < 4; i++)
            if (!is_stacked[outer[i]]) {
                is_stacked[outer[i]] = true;
                stack[height++] = outer[i];
            }
        budget--;
    }
}

int pail_triangulate(PailOutline outline, PailArena *scratch, PailTriangle *triangles)
{
    if (outline.counts[0] < 3)
        return 0;
    PailArenaMark mark = pail_arena_mark(scratch);
    Clipper clipper = {0};
    for (int i = 0; i < outline.loop_count; i++)
        clipper.count += outline.counts[i];
    size_t capacity = (size_t)clipper.count + 2 * (size_t)outline.loop_count;
    clipper.corners = pail_arena_array(scratch, Corner, capacity);
    clipper.dents = pail_arena_array(scratch, Corner *, capacity);
    clipper.queue = pail_arena_array(scratch, Corner *, 3 * capacity);
    project(outline.points, clipper.count, pail_outline_normal(outline), clipper.corners);

    Corner *loop = make_one_loop(&clipper, outline, scratch), *corner = loop;
    do {
        enqueue(&clipper, corner);
        if (corner_area(corner) <= 0)
            clipper.dents[clipper.dent_count++] = corner;
        corner = corner->next;
    } while (corner != loop);
    qsort(clipper.dents, clipper.dent_count, sizeof *clipper.dents, compare_x);

    int count = clip_ears(&clipper, loop, triangles);
    if (count > 4)
        flip_slivers(clipper.corners, triangles, count, scratch);
    pail_arena_rewind(scratch, mark);
    return count;
}
