/* Takes rays through a hierarchy, eight boxes or eight triangles at a time. */
#include "base/float4.h"
#include "base/wide3.h"
#include "trace/bvh.h"

/* Rounding must never make a ray miss the box of a triangle that it hits. */
#define BOX_SLACK (1 + 0x1p-20f)

/* In sizes of a triangle. Nearer than this its edges have no slack, which would stick out over the next face
 * and stop the rays that start there. */
#define SLACK_DISTANCE 0x1p-7f

#define NO_TRIANGLE INT32_MAX

enum { OCTANT_COUNT = 8, STACK_SIZE = PAIL_BVH_MAX_DEPTH * PAIL_LANES };

/* ---- Boxes */

/* The rows of a node's bounds through which rays of one octant go in and out. */
typedef struct {
    int entry[3], exit[3];
} Slabs;

/* The last lane means nothing. */
PAIL_INLINE PailFloat4 inverse_direction(const PailRay *ray)
{
    const PailFloat4 least = pail_float4(1e-30f);
    PailFloat4 direction;
    memcpy(&direction, (const char *)ray + offsetof(PailRay, direction), sizeof direction);
    PailInt4 tiny = pail_float4_max(direction, -direction) < least;
    return 1 / (PailFloat4)((tiny & (PailInt4)least) | (~tiny & (PailInt4)direction));
}

PAIL_INLINE int octant_of(PailFloat4 inverse)
{
    return (int)pail_mask_bits(
               (PailMask)__builtin_shufflevector(inverse < 0, inverse < 0, 0, 1, 2, 3, 0, 1, 2, 3)) &
           7;
}

PAIL_INLINE Slabs slabs_of(int octant)
{
    Slabs slabs;
    for (int axis = 0; axis < 3; axis++) {
        int backward = octant >> axis & 1;
        slabs.entry[axis] = axis + 3 * backward;
        slabs.exit[axis] = axis + 3 - 3 * backward;
    }
    return slabs;
}

PAIL_INLINE PailWide3 slab_distances(const PailBvhNode *node, const int rows[3], const PailRay *ray,
                                     const PailFloat4 *inverse)
{
    return (PailWide3){(pail_wide_load(node->bounds[rows[0]]) - ray->origin.x) * (*inverse)[0],
                       (pail_wide_load(node->bounds[rows[1]]) - ray->origin.y) * (*inverse)[1],
                       (pail_wide_load(node->bounds[rows[2]]) - ray->origin.z) * (*inverse)[2]};
}

/* Which children the ray enters, and where. */
PAIL_INLINE PailMask enter_boxes(const PailBvhNode *node, Slabs slabs, const PailRay *ray,
                                 const PailFloat4 *inverse, PailWide *entry)
{
    PailWide3 in = slab_distances(node, slabs.entry, ray, inverse);
    PailWide3 out = slab_distances(node, slabs.exit, ray, inverse);
    *entry = pail_wide_max(pail_wide_max(in.x, in.y), pail_wide_max(in.z, pail_wide(ray->near)));
    PailWide exit = pail_wide_min(pail_wide_min(out.x, out.y), pail_wide_min(out.z, pail_wide(ray->far)));
    return pail_wide_less_equal(*entry, exit * BOX_SLACK);
}

typedef struct {
    int child, item_count;
    float distance;
    uint32_t members; /* a bit for each ray of a bundle */
} Visit;

/* Inserts a visit among those from `first` to `top`, so that the nearest is on top. */
PAIL_INLINE void push_in_order(Visit *first, Visit *top, Visit visit)
{
    for (; top > first && top[-1].distance < visit.distance; top--)
        top[0] = top[-1];
    *top = visit;
}

/* ---- Triangles */

/* Relative to the ray's origin. `blend` leads to the next step. */
PAIL_INLINE PailWide3 load_corner(const PailTrianglePacket *packet, int corner, float blend,
                                  const PailRay *ray)
{
    PailWide3 point = pail_wide3_load(packet[0].corners[corner], PAIL_LANES, 0);
    if (blend > 0) {
        PailWide3 next = pail_wide3_load(packet[1].corners[corner], PAIL_LANES, 0);
        point = pail_wide3_add(point, pail_wide3_scale(pail_wide3_sub(next, point), pail_wide(blend)));
    }
    return pail_wide3_sub(point, pail_wide3(ray->origin));
}

/* On which side the ray passes an edge. Swapping the ends negates it exactly, so no ray slips between two
 * triangles. */
PAIL_INLINE PailWide edge_side(PailWide3 from, PailWide3 to, const PailRay *ray)
{
    return pail_wide3_dot(pail_wide3_cross(pail_wide3_sub(to, from), pail_wide3_add(to, from)),
                          pail_wide3(ray->direction));
}

PAIL_INLINE void test_packet(const PailTrianglePacket *packet, float blend, PailRay *ray)
{
    const PailWide zero = pail_wide(0);
    PailWide3 a = load_corner(packet, 0, blend, ray), b = load_corner(packet, 1, blend, ray),
              c = load_corner(packet, 2, blend, ray);
    PailWide at_a = edge_side(b, c, ray), at_b = edge_side(c, a, ray), at_c = edge_side(a, b, ray);
    PailWide total = at_a + at_b + at_c, slack = pail_wide_abs(total) * PAIL_BVH_EDGE_SLACK;
    PailWide least = pail_wide_min(pail_wide_min(at_a, at_b), at_c),
             most = pail_wide_max(pail_wide_max(at_a, at_b), at_c);
    PailMask inside = pail_wide_less_equal(-slack, least) | pail_wide_less_equal(most, slack);
    if (!pail_mask_any(inside))
        return;
    PailWide3 first = pail_wide3_sub(b, a), second = pail_wide3_sub(c, a),
              normal = pail_wide3_cross(first, second);
    PailWide distance = pail_wide3_dot(normal, a) / pail_wide3_dot(normal, pail_wide3(ray->direction));
    inside &= pail_wide_less(pail_wide(ray->near), distance) & pail_wide_less(distance, pail_wide(INFINITY)) &
              ~pail_wide_equal(total, zero);
    PailMask only_by_slack = inside & pail_wide_less(least, zero) & pail_wide_less(zero, most);
    if (pail_mask_any(only_by_slack)) {
        PailWide size = pail_wide3_dot(first, first) + pail_wide3_dot(second, second);
        PailWide way = distance * distance * pail_vec3_dot(ray->direction, ray->direction);
        inside &= ~only_by_slack | pail_wide_less(size * (SLACK_DISTANCE * SLACK_DISTANCE), way);
    }
    for (unsigned lanes = pail_mask_bits(inside); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        if (distance[lane] < ray->far ||
            (distance[lane] == ray->far && packet->numbers[lane] < ray->triangle)) {
            ray->far = distance[lane];
            ray->triangle = packet->numbers[lane];
            ray->u = at_b[lane] / total[lane];
            ray->v = at_c[lane] / total[lane];
        }
    }
}

PAIL_INLINE void test_leaf(const PailBvh *bvh, Visit leaf, PailRay *ray, PailTestCounts *counts)
{
    const PailTrianglePacket *packet = bvh->packets + leaf.child;
    float blend = 0;
    if (bvh->step_count > 1)
        packet += pail_step_at_time(bvh->step_count, ray->time, &blend);
    counts->primitive_tests += leaf.item_count;
    for (int done = 0; done < leaf.item_count; done += PAIL_LANES, packet += bvh->step_count)
        test_packet(packet, blend, ray);
}

/* ---- The closest triangle, ray by ray: the nearer child first, and no box beyond what has been found. */

PAIL_INLINE void find_closest(const PailBvh *bvh, PailRay *ray, PailTestCounts *counts)
{
    Visit stack[STACK_SIZE];
    Visit *top = stack;
    PailFloat4 inverse = inverse_direction(ray);
    Slabs slabs = slabs_of(octant_of(inverse));
    *top++ = (Visit){.item_count = bvh->root_item_count};
    while (top > stack) {
        Visit visit = *--top;
        if (visit.distance > ray->far * BOX_SLACK)
            continue;
        if (visit.item_count > 0) {
            test_leaf(bvh, visit, ray, counts);
            continue;
        }
        const PailBvhNode *node = &bvh->nodes[visit.child];
        PailWide entry;
        Visit *first = top;
        counts->box_tests += PAIL_LANES;
        unsigned lanes = pail_mask_bits(enter_boxes(node, slabs, ray, &inverse, &entry));
        for (; lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            push_in_order(first, top++,
                          (Visit){node->children[lane], node->item_counts[lane], entry[lane], 0});
        }
    }
}

static void intersect(const PailBvh *bvh, PailRay *rays, int count, PailTestCounts *counts)
{
    for (int i = 0; i < count; i++) {
        PailRay ray = rays[i];
        ray.triangle = NO_TRIANGLE;
        find_closest(bvh, &ray, counts);
        if (ray.triangle != NO_TRIANGLE)
            rays[i] = ray;
    }
}

/* ---- Bundles: rays whose directions have the same signs share one walk, and with it the cost of each
 * branch.
 */

typedef struct {
    PailFloat4 inverses[PAIL_BUNDLE_SIZE];
    PailRay *rays[PAIL_BUNDLE_SIZE];
    int count;
} Bundle;

typedef enum { OCCLUDE_TRIANGLES, VISIT_BOXES, VISIT_BOXES_IN_ORDER } Job;

typedef struct {
    const PailBvh *bvh;
    PailRay *rays;
    const PailBvhVisitor *visitor;
    PailTestCounts *counts;
} Walk;

PAIL_INLINE Visit *push_children(const PailBvhNode *node, const Bundle *bundle, Slabs slabs, uint32_t members,
                                 bool in_order, Visit *top)
{
    PailWideBits entering = {0};
    PailWide nearest = pail_wide(INFINITY);
    for (; members; members &= members - 1) {
        int member = __builtin_ctz(members);
        PailWide entry;
        PailMask enters = enter_boxes(node, slabs, bundle->rays[member], &bundle->inverses[member], &entry);
        entering |= (PailWideBits)enters & (members & -members);
        if (in_order)
            nearest = pail_wide_select(enters, pail_wide_min(entry, nearest), nearest);
    }
    Visit *first = top;
    for (unsigned lanes = pail_mask_bits(entering != 0); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        push_in_order(in_order ? first : top, top,
                      (Visit){node->children[lane], node->item_counts[lane], nearest[lane], entering[lane]});
        top++;
    }
    return top;
}

/* These two return the members that are now blocked. */

PAIL_INLINE uint32_t occlude_in_leaf(const Walk *walk, const Bundle *bundle, Visit leaf)
{
    uint32_t blocked = 0;
    for (uint32_t members = leaf.members; members; members &= members - 1) {
        PailRay *ray = bundle->rays[__builtin_ctz(members)];
        ray->triangle = NO_TRIANGLE;
        test_leaf(walk->bvh, leaf, ray, walk->counts);
        if (ray->triangle != NO_TRIANGLE) {
            ray->far = PAIL_RAY_BLOCKED;
            blocked |= members & -members;
        }
    }
    return blocked;
}

PAIL_INLINE uint32_t visit_box(const Walk *walk, const Bundle *bundle, Visit leaf, bool in_order)
{
    int indices[PAIL_BUNDLE_SIZE], count = 0;
    for (uint32_t members = leaf.members; members; members &= members - 1) {
        const PailRay *ray = bundle->rays[__builtin_ctz(members)];
        indices[count] = (int)(ray - walk->rays);
        count += !in_order || leaf.distance <= ray->far * BOX_SLACK;
    }
    if (count > 0)
        walk->visitor->visit(walk->visitor->user, leaf.child, indices, count);
    uint32_t blocked = 0;
    for (uint32_t members = leaf.members; members && !in_order; members &= members - 1)
        blocked |= bundle->rays[__builtin_ctz(members)]->far < 0 ? members & -members : 0;
    return blocked;
}

PAIL_INLINE void walk_bundle(const Walk *walk, const Bundle *bundle, int octant, Job job)
{
    Visit stack[STACK_SIZE];
    Visit *top = stack;
    Slabs slabs = slabs_of(octant);
    uint32_t open = UINT32_MAX >> (PAIL_BUNDLE_SIZE - bundle->count);
    *top++ = (Visit){.item_count = walk->bvh->root_item_count, .members = open};
    while (top > stack) {
        Visit visit = *--top;
        visit.members &= open;
        if (!visit.members)
            continue;
        if (visit.item_count == 0) {
            walk->counts->box_tests += PAIL_LANES * __builtin_popcount(visit.members);
            top = push_children(&walk->bvh->nodes[visit.child], bundle, slabs, visit.members,
                                job == VISIT_BOXES_IN_ORDER, top);
        } else if (job == OCCLUDE_TRIANGLES) {
            open &= ~occlude_in_leaf(walk, bundle, visit);
        } else {
            open &= ~visit_box(walk, bundle, visit, job == VISIT_BOXES_IN_ORDER);
        }
    }
}

/* Without `indices`, the rays are the first `count`. */
PAIL_INLINE void walk_in_bundles(const Walk *walk, const int *indices, int count, Job job)
{
    Bundle bundles[OCTANT_COUNT];
    unsigned started = 0;
    for (int next = 0; next < count || started;) {
        int octant = -1;
        while (next < count && (octant < 0 || bundles[octant].count < PAIL_BUNDLE_SIZE)) {
            PailRay *ray = &walk->rays[indices ? indices[next] : next];
            PailFloat4 inverse = inverse_direction(ray);
            octant = octant_of(inverse);
            Bundle *bundle = &bundles[octant];
            int member = started >> octant & 1 ? bundle->count : 0;
            bundle->inverses[member] = inverse;
            bundle->rays[member] = ray;
            bundle->count = member + 1;
            started |= 1U << octant;
            next++;
        }
        octant = octant < 0 ? __builtin_ctz(started) : octant;
        walk_bundle(walk, &bundles[octant], octant, job);
        started &= ~(1U << octant);
    }
}

static void occlude(const PailBvh *bvh, PailRay *rays, int count, PailTestCounts *counts)
{
    walk_in_bundles(&(Walk){bvh, rays, NULL, counts}, NULL, count, OCCLUDE_TRIANGLES);
}

static void walk_boxes(const PailBvh *bvh, PailRay *rays, const int *indices, int count,
                       const PailBvhVisitor *visitor, PailTestCounts *counts)
{
    Walk walk = {bvh, rays, visitor, counts};
    if (visitor->in_order)
        walk_in_bundles(&walk, indices, count, VISIT_BOXES_IN_ORDER);
    else
        walk_in_bundles(&walk, indices, count, VISIT_BOXES);
}

const PailBvhKernels PAIL_KERNEL(pail_bvh_kernels) = {intersect, occlude, walk_boxes};
