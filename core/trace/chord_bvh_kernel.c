/* Takes rays through a hierarchy of chords, eight boxes or eight chords at a time.
 *
 * In hair a ray takes dozens of steps, each of which waits for the last and ends in branches that cannot be
 * predicted. So a few dozen rays take turns, a step each, and a step has no branch unless it finds a hit. */
#include "base/wide3.h"
#include "trace/bvh.h"
#include "trace/chord_bvh.h"

/* Rounding must never make a ray miss the box of a chord that it hits. */
#define BOX_SLACK (1 + 0x1p-19f)

#define NO_CHORD INT32_MAX

enum { RAYS_IN_TURN = 32, STACK_SIZE = (PAIL_CHORD_BVH_MAX_DEPTH + 1) * PAIL_LANES };

/* One ray's. */
typedef struct {
    PailWide keys; /* of the node that it is in; see enter_children() */
    PailFloat4 origin, direction;
    PailFloat4 rotated_origin, inverse; /* along that node's axes */
    int entered;
    PailRay ray;
    int index;          /* of the ray in the call */
    PailVec3 across[2]; /* unit vectors square to the ray and to each other */
    PailVec3 along;     /* its product with a point gives the distance on the ray */
    int step;
    float blend; /* toward the next step */
    int child;   /* that it visits next, or -1 at its end */
    /* The children that it has yet to visit, and where it enters them. The lowest is its end. */
    int depth;
    int32_t children[STACK_SIZE];
    float entries[STACK_SIZE];
} Walk;

typedef struct {
    const PailChordBvh *bvh;
    const PailHitTest *test;
    bool any_hit;
    PailTestCounts *counts;
} Query;

G_STATIC_ASSERT(sizeof(PailChordNode) == sizeof(PailChordLeaf));

PAIL_INLINE const void *memory_of(const PailChordBvh *bvh, const Walk *walk, bool moves)
{
    return bvh->children + (moves ? (ptrdiff_t)walk->child * bvh->step_count + walk->step : walk->child);
}

PAIL_INLINE PailWide load_at_time(const Walk *walk, const float *values, bool moves)
{
    PailWide now = pail_wide_load(values);
    return moves ? pail_wide_lerp(now, pail_wide_load(values + sizeof(PailChordChild) / sizeof(float)),
                                  pail_wide(walk->blend))
                 : now;
}

/* ---- Nodes */

/* Compares each lane with another. Those of `takes_less`, as bits, get the lesser of the two. */
#define EXCHANGE(x, takes_less, ...)                                                                         \
    exchange((x), __builtin_shufflevector((x), (x), __VA_ARGS__), (takes_less))

PAIL_INLINE PailWide exchange(PailWide own, PailWide other, int takes_less)
{
    return pail_wide_select(-(takes_less >> PAIL_LANE_NUMBERS & 1), pail_wide_min(own, other),
                            pail_wide_max(own, other));
}

/* Batcher's bitonic network. */
PAIL_INLINE PailWide sort_downward(PailWide x)
{
    x = EXCHANGE(x, 0xaa, 1, 0, 3, 2, 5, 4, 7, 6);
    x = EXCHANGE(x, 0xcc, 3, 2, 1, 0, 7, 6, 5, 4);
    x = EXCHANGE(x, 0xaa, 1, 0, 3, 2, 5, 4, 7, 6);
    x = EXCHANGE(x, 0xf0, 7, 6, 5, 4, 3, 2, 1, 0);
    x = EXCHANGE(x, 0xcc, 2, 3, 0, 1, 6, 7, 4, 5);
    return EXCHANGE(x, 0xaa, 1, 0, 3, 2, 5, 4, 7, 6);
}

PAIL_INLINE void rotate_to_node(Walk *walk, const PailChordNode *node)
{
    walk->rotated_origin = pail_chord_rotate(node->to_axes, walk->origin);
    walk->inverse = 1 / (pail_chord_rotate(node->to_axes, walk->direction) + 1e-30f);
}

/* A child's key is where the ray enters it, with its lane in the last bits; or 0. */
PAIL_INLINE void enter_children(Walk *walk, const PailChordNode *node, bool moves)
{
    const PailFloat4 *origin = &walk->rotated_origin, *inverse = &walk->inverse;
    PailWide in = pail_wide(pail_max(walk->ray.near, 1e-30f)), out = pail_wide(walk->ray.far);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        int backward = 3 * (int)((uint32_t)((PailInt4)*inverse)[axis] >> 31);
        PailWide first = load_at_time(walk, node->bounds[axis + backward], moves);
        PailWide last = load_at_time(walk, node->bounds[axis + 3 - backward], moves);
        in = pail_wide_max((first - (*origin)[axis]) * (*inverse)[axis], in);
        out = pail_wide_min((last - (*origin)[axis]) * (*inverse)[axis], out);
    }
    PailMask enters = pail_wide_less_equal(in, out * BOX_SLACK);
    walk->keys = pail_wide_keep(enters, (PailWide)(((PailWideInt)in & -PAIL_LANES) | PAIL_LANE_NUMBERS));
    walk->entered = __builtin_popcount(pail_mask_bits(enters));
}

/* With the nearest on top. */
PAIL_INLINE void stack_children(Walk *walk, const PailChordNode *node)
{
    PailWide keys = sort_downward(walk->keys);
    pail_wide_store(walk->entries + walk->depth, keys);
    pail_wide_store_int(walk->children + walk->depth,
                        ((PailWideInt)keys & (PAIL_LANES - 1)) + node->first_child);
    walk->depth += walk->entered;
}

/* ---- Leaves */

static void take_hits(const Query *query, Walk *walk, unsigned lanes, const PailWide *places,
                      const PailWide *distances)
{
    const PailChordBvh *bvh = query->bvh;
    const int32_t *numbers = bvh->numbers + (size_t)(walk->child - bvh->node_count) * PAIL_LANES;
    PailRay *ray = &walk->ray;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        PailCandidateHit hit = {walk->index, numbers[lane], (*places)[lane], 0, (*distances)[lane]};
        bool is_nearer =
            hit.distance < ray->far || (hit.distance == ray->far && hit.triangle < ray->triangle);
        bool repeats = lane > 0 && numbers[lane - 1] == hit.triangle;
        if (!is_nearer || repeats || !bvh->mesh->keeps(bvh->mesh, ray, &hit) ||
            (query->test && !query->test->keeps(query->test->user, &hit)))
            continue;
        ray->far = query->any_hit ? PAIL_RAY_BLOCKED : hit.distance;
        ray->triangle = hit.triangle;
        ray->u = hit.u;
        ray->v = 0;
    }
    /* What lies beyond the hit leaves the stack. */
    int kept = 1;
    for (int i = 1; i < walk->depth; i++) {
        walk->entries[kept] = walk->entries[i];
        walk->children[kept] = walk->children[i];
        kept += walk->entries[i] <= ray->far * (BOX_SLACK * BOX_SLACK);
    }
    walk->depth = kept;
}

/* From the ray's origin. */
PAIL_INLINE PailWide3 load_end(const Walk *walk, const float *fields, bool moves, PailWide *radius)
{
    *radius = load_at_time(walk, fields + 3 * PAIL_LANES, moves);
    return (PailWide3){load_at_time(walk, fields, moves) - walk->origin[0],
                       load_at_time(walk, fields + PAIL_LANES, moves) - walk->origin[1],
                       load_at_time(walk, fields + 2 * PAIL_LANES, moves) - walk->origin[2]};
}

/* Seen along the ray, each chord is a line in a plane, and the ray is that plane's origin. */
PAIL_INLINE void visit_leaf(const Query *query, Walk *walk, const PailChordLeaf *leaf, bool moves)
{
    PailWide radii[2];
    PailWide3 from = load_end(walk, leaf->ends[0], moves, &radii[0]);
    PailWide3 way = pail_wide3_sub(load_end(walk, leaf->ends[1], moves, &radii[1]), from);
    const PailWide3 right = pail_wide3(walk->across[0]), up = pail_wide3(walk->across[1]);
    PailWide x = pail_wide3_dot(from, right), y = pail_wide3_dot(from, up);
    PailWide dx = pail_wide3_dot(way, right), dy = pail_wide3_dot(way, up);
    PailWide place = pail_wide_clamp(-(x * dx + y * dy) / (dx * dx + dy * dy), pail_wide(0), pail_wide(1));
    PailWide radius = pail_wide_lerp(radii[0], radii[1], place);
    x += dx * place;
    y += dy * place;
    PailWide distance =
        pail_wide3_dot(pail_wide3_add(from, pail_wide3_scale(way, place)), pail_wide3(walk->along));
    unsigned lanes = pail_mask_bits(pail_wide_less(x * x + y * y, radius * radius) &
                                    pail_wide_less(pail_wide(walk->ray.near), distance) &
                                    pail_wide_less_equal(distance, pail_wide(walk->ray.far)));
    if (G_UNLIKELY(lanes))
        take_hits(query, walk, lanes, &place, &distance);
}

/* ---- Taking turns */

/* The walks whose next child is a node, and those whose next is a leaf. */
typedef struct {
    Walk *at_nodes[RAYS_IN_TURN + 1], *at_leaves[RAYS_IN_TURN + 1];
    int node_count, leaf_count;
} Round;

PAIL_INLINE void advance(const PailChordBvh *bvh, Walk *walk, bool moves, Round *next)
{
    int child = walk->child = walk->children[--walk->depth];
    next->at_nodes[next->node_count] = next->at_leaves[next->leaf_count] = walk;
    next->node_count += (unsigned)child < (unsigned)bvh->node_count;
    next->leaf_count += child >= bvh->node_count;
    if (child < 0)
        return;
    const char *memory = memory_of(bvh, walk, moves);
#pragma GCC unroll 4
    for (size_t offset = 0; offset < sizeof(PailChordChild); offset += 64)
        __builtin_prefetch(memory + offset);
}

PAIL_INLINE void interleave_rays(const Query *query, Walk *walks, int count, bool moves)
{
    const PailChordBvh bvh = *query->bvh;
    Round rounds[2], *now = rounds, *next = rounds + 1;
    now->node_count = count;
    now->leaf_count = 0;
    for (int i = 0; i < count; i++)
        now->at_nodes[i] = &walks[i];
    while (now->node_count + now->leaf_count > 0) {
        next->node_count = next->leaf_count = 0;
        for (int i = 0; i < now->node_count; i++)
            rotate_to_node(now->at_nodes[i], memory_of(&bvh, now->at_nodes[i], moves));
        for (int i = 0; i < now->node_count; i++)
            enter_children(now->at_nodes[i], memory_of(&bvh, now->at_nodes[i], moves), moves);
        for (int i = 0; i < now->node_count; i++)
            stack_children(now->at_nodes[i], memory_of(&bvh, now->at_nodes[i], moves));
        for (int i = 0; i < now->leaf_count; i++)
            visit_leaf(query, now->at_leaves[i], memory_of(&bvh, now->at_leaves[i], moves), moves);
        for (int i = 0; i < now->node_count; i++)
            advance(&bvh, now->at_nodes[i], moves, next);
        for (int i = 0; i < now->leaf_count; i++)
            advance(&bvh, now->at_leaves[i], moves, next);
        query->counts->box_tests += PAIL_LANES * now->node_count;
        query->counts->primitive_tests += PAIL_LANES * now->leaf_count;
        Round *done = now;
        now = next;
        next = done;
    }
}

/* Field by field, since its stack is too large to clear. */
static void start_walk(const PailChordBvh *bvh, const PailRay *ray, int index, Walk *walk)
{
    PailVec3 way = ray->direction;
    float speed = pail_vec3_length(way);
    PailVec3 unit = pail_vec3_scale(way, 1 / speed);
    walk->origin = (PailFloat4){ray->origin.x, ray->origin.y, ray->origin.z, 0};
    walk->direction = (PailFloat4){way.x, way.y, way.z, 0};
    walk->ray = *ray;
    walk->ray.triangle = NO_CHORD;
    walk->index = index;
    walk->across[0] = pail_vec3_perpendicular(unit);
    walk->across[1] = pail_vec3_cross(unit, walk->across[0]);
    walk->along = pail_vec3_scale(unit, 1 / speed);
    if (bvh->step_count > 1)
        walk->step = pail_step_at_time(bvh->step_count, ray->time, &walk->blend);
    walk->child = 0;
    walk->children[0] = -1;
    walk->depth = 1;
}

static void walk_rays(const Query *query, PailRay *rays, int count)
{
    Walk walks[RAYS_IN_TURN];
    for (int first = 0; first < count; first += RAYS_IN_TURN) {
        int size = MIN(count - first, RAYS_IN_TURN);
        for (int i = 0; i < size; i++)
            start_walk(query->bvh, &rays[first + i], first + i, &walks[i]);
        if (query->bvh->step_count > 1)
            interleave_rays(query, walks, size, true);
        else
            interleave_rays(query, walks, size, false);
        for (int i = 0; i < size; i++)
            if (walks[i].ray.triangle != NO_CHORD)
                rays[first + i] = walks[i].ray;
    }
}

static void intersect(void *bvh, PailRay *rays, int count, const PailHitTest *test, PailTestCounts *counts)
{
    walk_rays(&(Query){bvh, test, false, counts}, rays, count);
}

static void occlude(void *bvh, PailRay *rays, int count, const PailHitTest *test, PailTestCounts *counts)
{
    walk_rays(&(Query){bvh, test, true, counts}, rays, count);
}

const PailAccelerator PAIL_KERNEL(pail_chord_accelerator) = {.version = PAIL_ACCELERATOR_VERSION,
                                                             .counts_tests = true,
                                                             .free = pail_chord_bvh_free,
                                                             .intersect = intersect,
                                                             .occlude = occlude};
