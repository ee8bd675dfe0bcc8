/* Takes rays through a hierarchy, eight boxes or eight triangles at a time. */
#include "base/float4.h"
#include "base/wide_matrix.h"
#include "trace/bvh.h"
#include "trace/mesh_approach.h"
#include "trace/ray_records.h"

/* Rounding must never make a ray miss the box of a triangle that it hits. */
#define BOX_SLACK (1 + 0x1p-20f)

/* In sizes of a triangle. Nearer than this its edges have no slack, which would stick out over the next face
 * and stop the rays that start there. */
#define SLACK_DISTANCE 0x1p-7f

/* A direction's components are taken to be at least this far from zero. */
#define LEAST_DIRECTION 1e-20f

#define NO_TRIANGLE INT32_MAX

enum { BUNDLE_SIZE = 32, OCTANT_COUNT = 8, STACK_SIZE = PAIL_BVH_MAX_DEPTH * PAIL_LANES };

/* ---- Boxes */

/* The rows of a node's bounds through which rays of one octant go in and out. */
typedef struct {
    int entry[3], exit[3];
} Slabs;

/* The last lane means nothing. */
PAIL_INLINE PailFloat4 inverse_direction(const PailRay *ray)
{
    const PailFloat4 least = pail_float4(LEAST_DIRECTION);
    PailFloat4 direction = load_field(ray, offsetof(PailRay, direction));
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

/* A ray's view of the triangles: space is sheared so that the ray runs along the axis on which it is fastest,
 * which leaves a test in the plane of the other two (Woop, Benthin and Wald, 2013). */
typedef struct {
    int axes[3]; /* the fastest is the last */
    float origin[3];
    float slopes[2];
    float blend; /* leads to the next step of the shutter */
    int step;
} Shear;

PAIL_INLINE Shear shear_of(const PailBvh *bvh, const PailRay *ray, const PailFloat4 *inverse)
{
    static const int axes[3][3] = {{1, 2, 0}, {2, 0, 1}, {0, 1, 2}};
    const float *origin = (const float *)((const char *)ray + offsetof(PailRay, origin));
    const float *direction = (const float *)((const char *)ray + offsetof(PailRay, direction));
    float x = fabsf(direction[0]), y = fabsf(direction[1]), z = fabsf(direction[2]);
    int fastest = MAX(y > x, 2 * (z > pail_max(x, y)));
    const int *own = axes[fastest];
    Shear shear = {{own[0], own[1], fastest},
                   {origin[own[0]], origin[own[1]], origin[fastest]},
                   {direction[own[0]] * (*inverse)[fastest], direction[own[1]] * (*inverse)[fastest]},
                   .blend = 0};
    if (bvh->step_count > 1)
        shear.step = pail_step_at_time(bvh->step_count, ray->time, &shear.blend);
    return shear;
}

PAIL_INLINE PailWide load_coordinate(const PailTrianglePacket *packet, int corner, int axis, float blend)
{
    PailWide now = pail_wide_load(packet[0].corners[corner] + axis * PAIL_LANES);
    return blend > 0 ? now + (pail_wide_load(packet[1].corners[corner] + axis * PAIL_LANES) - now) * blend
                     : now;
}

/* Relative to the ray's origin. */
PAIL_INLINE PailWide3 load_corner(const PailTrianglePacket *packet, int corner, float blend,
                                  const PailRay *ray)
{
    return (PailWide3){load_coordinate(packet, corner, 0, blend) - ray->origin.x,
                       load_coordinate(packet, corner, 1, blend) - ray->origin.y,
                       load_coordinate(packet, corner, 2, blend) - ray->origin.z};
}

/* In the plane, where the ray is at the origin. */
typedef struct {
    PailWide x, y;
} Projected;

PAIL_INLINE Projected project_corner(const PailTrianglePacket *packet, int corner, float blend,
                                     const Shear *shear)
{
    PailWide x = load_coordinate(packet, corner, shear->axes[0], blend) - shear->origin[0];
    PailWide y = load_coordinate(packet, corner, shear->axes[1], blend) - shear->origin[1];
    PailWide z = load_coordinate(packet, corner, shear->axes[2], blend) - shear->origin[2];
    return (Projected){x - z * shear->slopes[0], y - z * shear->slopes[1]};
}

/* On which side the ray passes an edge. Swapping the ends negates it exactly, so no ray slips between two
 * triangles. */
PAIL_INLINE PailWide edge_side(Projected from, Projected to)
{
    return from.x * to.y - from.y * to.x;
}

/* What the hits of one ray must pass. */
typedef struct {
    const PailHitTest *test; /* or NULL */
    int ray;
} RayTest;

PAIL_INLINE void test_packet(const PailTrianglePacket *packet, float blend, const Shear *shear, PailRay *ray,
                             RayTest check)
{
    const PailWide zero = pail_wide(0);
    Projected seen[3] = {project_corner(packet, 0, blend, shear), project_corner(packet, 1, blend, shear),
                         project_corner(packet, 2, blend, shear)};
    PailWide at_a = edge_side(seen[1], seen[2]), at_b = edge_side(seen[2], seen[0]),
             at_c = edge_side(seen[0], seen[1]);
    PailWide total = at_a + at_b + at_c, slack = pail_wide_abs(total) * PAIL_BVH_EDGE_SLACK;
    PailWide least = pail_wide_min(pail_wide_min(at_a, at_b), at_c),
             most = pail_wide_max(pail_wide_max(at_a, at_b), at_c);
    PailMask inside = pail_wide_less_equal(-slack, least) | pail_wide_less_equal(most, slack);
    if (!pail_mask_any(inside))
        return;
    PailWide3 a = load_corner(packet, 0, blend, ray), b = load_corner(packet, 1, blend, ray),
              c = load_corner(packet, 2, blend, ray);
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
            float u = at_b[lane] / total[lane], v = at_c[lane] / total[lane];
            if (G_UNLIKELY(check.test) &&
                !check.test->keeps(check.test->user, &(PailCandidateHit){check.ray, packet->numbers[lane], u,
                                                                         v, distance[lane]}))
                continue;
            ray->far = distance[lane];
            ray->triangle = packet->numbers[lane];
            ray->u = u;
            ray->v = v;
        }
    }
}

PAIL_INLINE void test_leaf(const PailBvh *bvh, Visit leaf, const Shear *shear, PailRay *ray, RayTest check)
{
    const PailTrianglePacket *packet = bvh->packets + leaf.child + shear->step;
    for (int done = 0; done < leaf.item_count; done += PAIL_LANES, packet += bvh->step_count) {
        /* With a constant, what stands still has no branch for each coordinate. */
        if (G_LIKELY(shear->blend == 0))
            test_packet(packet, 0, shear, ray, check);
        else
            test_packet(packet, shear->blend, shear, ray, check);
    }
}

/* ---- The closest triangle, ray by ray: the nearer child first, and no box beyond what has been found. */

PAIL_INLINE Visit visit_of(const PailBvhNode *node, int lane, const PailWide *entry)
{
    return (Visit){node->children[lane], node->item_counts[lane], (*entry)[lane], 0};
}

/* Returns the nearest of the children in `lanes`, and pushes the others. Most often there is no other. */
PAIL_INLINE Visit take_nearest(const PailBvhNode *node, unsigned lanes, const PailWide *entry, Visit **top)
{
    Visit nearest = visit_of(node, __builtin_ctz(lanes), entry), *first = *top;
    for (lanes &= lanes - 1; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        if ((*entry)[lane] < nearest.distance) {
            *(*top)++ = nearest;
            nearest = visit_of(node, lane, entry);
        } else {
            push_in_order(first, (*top)++, visit_of(node, lane, entry));
        }
    }
    return nearest;
}

PAIL_INLINE void find_closest(const PailBvh *bvh, PailRay *ray, RayTest check, PailTestCounts *counts)
{
    Visit stack[STACK_SIZE];
    Visit *top = stack, visit = {.item_count = bvh->root_item_count};
    const PailFloat4 inverse = inverse_direction(ray);
    const Slabs slabs = slabs_of(octant_of(inverse));
    const Shear shear = shear_of(bvh, ray, &inverse);
    for (;;) {
        if (visit.item_count > 0) {
            counts->primitive_tests += visit.item_count;
            test_leaf(bvh, visit, &shear, ray, check);
        } else {
            const PailBvhNode *node = &bvh->nodes[visit.child];
            PailWide entry;
            counts->box_tests += PAIL_LANES;
            unsigned lanes = pail_mask_bits(enter_boxes(node, slabs, ray, &inverse, &entry));
            if (lanes) {
                visit = take_nearest(node, lanes, &entry, &top);
                continue;
            }
        }
        do {
            if (top == stack)
                return;
            visit = *--top;
        } while (visit.distance > ray->far * BOX_SLACK);
    }
}

static void intersect(const PailBvh *bvh, PailRay *rays, int count, const PailHitTest *test,
                      PailTestCounts *counts)
{
    PailTestCounts tests = *counts;
    for (int i = 0; i < count; i++) {
        PailRay *ray = &rays[i];
        const int32_t before = ray->triangle;
        ray->triangle = NO_TRIANGLE;
        find_closest(bvh, ray, (RayTest){test, i}, &tests);
        ray->triangle = ray->triangle == NO_TRIANGLE ? before : ray->triangle;
    }
    *counts = tests;
}

/* ---- Bundles: rays whose directions have the same signs share one walk, and with it the cost of each
 * branch.
 */

typedef struct {
    PailFloat4 inverses[BUNDLE_SIZE];
    PailRay *rays[BUNDLE_SIZE];
    int count;
} Bundle;

typedef enum { OCCLUDE_TRIANGLES, VISIT_BOXES, VISIT_BOXES_IN_ORDER } Job;

typedef struct {
    const PailBvh *bvh;
    PailRay *rays;
    const PailBvhVisitor *visitor;
    PailTestCounts *counts;
    const PailHitTest *test;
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
        const Shear shear = shear_of(walk->bvh, ray, &bundle->inverses[__builtin_ctz(members)]);
        walk->counts->primitive_tests += leaf.item_count;
        test_leaf(walk->bvh, leaf, &shear, ray, (RayTest){walk->test, (int)(ray - walk->rays)});
        if (ray->triangle != NO_TRIANGLE) {
            ray->far = PAIL_RAY_BLOCKED;
            blocked |= members & -members;
        }
    }
    return blocked;
}

PAIL_INLINE uint32_t visit_box(const Walk *walk, const Bundle *bundle, Visit leaf, bool in_order)
{
    int indices[BUNDLE_SIZE], count = 0;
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
    uint32_t open = UINT32_MAX >> (BUNDLE_SIZE - bundle->count);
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
        while (next < count && (octant < 0 || bundles[octant].count < BUNDLE_SIZE)) {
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

static void occlude(const PailBvh *bvh, PailRay *rays, int count, const PailHitTest *test,
                    PailTestCounts *counts)
{
    walk_in_bundles(&(Walk){bvh, rays, NULL, counts, test}, NULL, count, OCCLUDE_TRIANGLES);
}

static void walk_boxes(const PailBvh *bvh, PailRay *rays, const int *indices, int count,
                       const PailBvhVisitor *visitor, PailTestCounts *counts)
{
    Walk walk = {bvh, rays, visitor, counts, NULL};
    if (visitor->in_order)
        walk_in_bundles(&walk, indices, count, VISIT_BOXES_IN_ORDER);
    else
        walk_in_bundles(&walk, indices, count, VISIT_BOXES);
}

/* ---- Batches. A grid's rays mostly start together and go alike, so one beam that holds them all meets few
 * boxes, and eight rays at a time are tested against just those. Any other batch goes in bundles. */

enum { FEWEST_BEAM_RAYS = 32, MOST_CANDIDATES = 40 };

/* Eight rays in the hierarchy's space. Those that do not count have no length. */
typedef struct {
    PailWide3 origin, direction, inverse;
    PailWide near, far;
    unsigned active; /* a bit for each */
    bool is_stored;  /* as PailRay */
} Packet;

/* Holds every ray whose origin, direction and length lie within these. */
typedef struct {
    PailBound origins, directions;
    float far;
} Beam;

typedef struct {
    const PailBvhNode *node;
    int lane;
    float distance;
} Candidate;

PAIL_INLINE PailWide3 load_turned(const float *channels, const PailBatchTraversal *walk, int first,
                                  PailMask active)
{
    PailWide3 v = pail_wide3_load(channels, walk->batch->stride, first);
    return pail_matrix_vectors(walk->turn, pail_wide3_select(active, v, (PailWide3){0}));
}

PAIL_INLINE PailWide safe_inverse(PailWide x)
{
    const PailWide least = pail_wide(LEAST_DIRECTION);
    return 1 / pail_wide_select(pail_wide_less(pail_wide_abs(x), least), least, x);
}

typedef struct {
    PailWide3 low, high;
} WideBound;

PAIL_INLINE void widen(WideBound *bound, PailWide3 v, PailMask active)
{
    /* All ones is a NaN, which leaves the bound as it is. */
    v = (PailWide3){(PailWide)((PailMask)v.x | ~active), (PailWide)((PailMask)v.y | ~active),
                    (PailWide)((PailMask)v.z | ~active)};
    bound->low = (PailWide3){pail_wide_min(v.x, bound->low.x), pail_wide_min(v.y, bound->low.y),
                             pail_wide_min(v.z, bound->low.z)};
    bound->high = (PailWide3){pail_wide_max(v.x, bound->high.x), pail_wide_max(v.y, bound->high.y),
                              pail_wide_max(v.z, bound->high.z)};
}

PAIL_INLINE PailBound narrow(const WideBound *bound)
{
    return (PailBound){{pail_wide_smallest(bound->low.x), pail_wide_smallest(bound->low.y),
                        pail_wide_smallest(bound->low.z)},
                       {pail_wide_largest(bound->high.x), pail_wide_largest(bound->high.y),
                        pail_wide_largest(bound->high.z)}};
}

PAIL_INLINE Beam load_packets(const PailBatchTraversal *walk, Packet *packets)
{
    const PailRayBatch *batch = walk->batch;
    WideBound origins = {pail_wide3(PAIL_BOUND_EMPTY.min), pail_wide3(PAIL_BOUND_EMPTY.max)},
              directions = origins;
    PailWide far = pail_wide(PAIL_RAY_BLOCKED);
    for (int first = 0; first < batch->stride; first += PAIL_LANES) {
        Packet *packet = &packets[first / PAIL_LANES];
        PailMask active = pail_wide_load_int(walk->active + first);
        packet->active = pail_mask_bits(active);
        packet->is_stored = false;
        if (!packet->active)
            continue;
        packet->origin = load_turned(batch->origin, walk, first, active);
        packet->direction = load_turned(batch->direction, walk, first, active);
        packet->near = pail_wide_select(active, pail_wide_load(batch->near + first), pail_wide(0));
        packet->far =
            pail_wide_select(active, pail_wide_load(batch->far + first), pail_wide(PAIL_RAY_BLOCKED));
        packet->inverse = (PailWide3){safe_inverse(packet->direction.x), safe_inverse(packet->direction.y),
                                      safe_inverse(packet->direction.z)};
        widen(&origins, packet->origin, active);
        widen(&directions, packet->direction, active);
        far = pail_wide_max(packet->far, far);
    }
    return (Beam){narrow(&origins), narrow(&directions), pail_wide_largest(far)};
}

/* Adds the rays in `lanes` to `indices`, and returns their count. */
PAIL_INLINE int list_rays(const PailBatchTraversal *walk, Packet *packet, int first, unsigned lanes,
                          int *indices)
{
    if (!packet->is_stored) {
        packet->is_stored = true;
        PailFloat4 origins[PAIL_LANES], directions[PAIL_LANES];
        transpose(packet->origin, packet->near, origins);
        transpose(packet->direction, packet->far, directions);
        PailRay *rays = walk->rays + first;
        const float *times = walk->batch->time + first;
#pragma GCC unroll 8
        for (int i = 0; i < PAIL_LANES; i++)
            store_ray(&rays[i], origins[i], directions[i], times[i]);
    }
    int count = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        indices[count] = first + lane;
        count += (int)(lanes >> lane & 1);
    }
    return count;
}

/* On each axis the beam's low side must stay below the box's high one, and its high side above the low one.
 */
PAIL_INLINE PailMask beam_enters(const Beam *beam, const PailBvhNode *node, PailWide *entry)
{
    PailWide exit = pail_wide(beam->far);
    *entry = pail_wide(0);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        float slowest = pail_vec3_axis(beam->directions.min, axis) - LEAST_DIRECTION;
        float fastest = pail_vec3_axis(beam->directions.max, axis) + LEAST_DIRECTION;
        PailWide low_side =
            (pail_wide_load(node->bounds[3 + axis]) - pail_vec3_axis(beam->origins.min, axis)) / slowest;
        PailWide high_side =
            (pail_wide_load(node->bounds[axis]) - pail_vec3_axis(beam->origins.max, axis)) / fastest;
        if (slowest >= 0)
            exit = pail_wide_min(low_side, exit);
        else
            *entry = pail_wide_max(low_side, *entry);
        if (fastest >= 0)
            *entry = pail_wide_max(high_side, *entry);
        else
            exit = pail_wide_min(high_side, exit);
    }
    return pail_wide_less_equal(*entry, exit * (BOX_SLACK * BOX_SLACK));
}

/* The boxes that the beam enters, nearest first. Returns their count, or -1 if there may be too many. */
PAIL_INLINE int find_candidates(const PailBvh *bvh, const Beam *beam, Candidate candidates[MOST_CANDIDATES],
                                PailTestCounts *counts)
{
    int queue[MOST_CANDIDATES] = {0}, queued = 1, count = 0;
    for (int next = 0; next < queued; next++) {
        const PailBvhNode *node = &bvh->nodes[queue[next]];
        PailWide entry;
        counts->box_tests += PAIL_LANES;
        for (unsigned lanes = pail_mask_bits(beam_enters(beam, node, &entry)); lanes; lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes), place = count;
            if (MAX(count, queued) == MOST_CANDIDATES)
                return -1;
            if (node->item_counts[lane] == 0) {
                queue[queued++] = node->children[lane];
                continue;
            }
            for (count++; place > 0 && candidates[place - 1].distance > entry[lane]; place--)
                candidates[place] = candidates[place - 1];
            candidates[place] = (Candidate){node, lane, entry[lane]};
        }
    }
    return count;
}

PAIL_INLINE unsigned packet_enters(const Packet *packet, PailWide3 low, PailWide3 high)
{
    PailWide3 a = pail_wide3_sub(low, packet->origin), b = pail_wide3_sub(high, packet->origin);
    a = (PailWide3){a.x * packet->inverse.x, a.y * packet->inverse.y, a.z * packet->inverse.z};
    b = (PailWide3){b.x * packet->inverse.x, b.y * packet->inverse.y, b.z * packet->inverse.z};
    PailWide entry = pail_wide_max(pail_wide_max(pail_wide_min(a.x, b.x), pail_wide_min(a.y, b.y)),
                                   pail_wide_max(pail_wide_min(a.z, b.z), packet->near));
    PailWide exit = pail_wide_min(pail_wide_min(pail_wide_max(a.x, b.x), pail_wide_max(a.y, b.y)),
                                  pail_wide_min(pail_wide_max(a.z, b.z), packet->far));
    return pail_mask_bits(pail_wide_less_equal(entry, exit * BOX_SLACK));
}

PAIL_INLINE void visit_candidate(const PailBatchTraversal *walk, Packet *packets, Candidate candidate,
                                 int *indices, const PailBvhVisitor *visitor, PailTestCounts *counts)
{
    const float(*bounds)[PAIL_LANES] = candidate.node->bounds;
    int lane = candidate.lane, count = 0;
    PailWide3 low = pail_wide3(pail_vec3(bounds[0][lane], bounds[1][lane], bounds[2][lane]));
    PailWide3 high = pail_wide3(pail_vec3(bounds[3][lane], bounds[4][lane], bounds[5][lane]));
    Packet *packet = packets;
    for (int first = 0; first < walk->batch->stride; first += PAIL_LANES, packet++) {
        unsigned lanes = packet->active ? packet_enters(packet, low, high) : 0;
        if (lanes)
            count += list_rays(walk, packet, first, lanes, indices + count);
    }
    counts->box_tests += walk->batch->stride;
    if (count == 0)
        return;
    visitor->visit(visitor->user, candidate.node->children[lane], indices, count);
    for (int i = 0; i < count; i++)
        packets[(unsigned)indices[i] / PAIL_LANES].far[(unsigned)indices[i] % PAIL_LANES] =
            walk->rays[indices[i]].far;
}

static void walk_batch(const PailBvh *bvh, const PailBatchTraversal *walk, const PailBvhVisitor *visitor,
                       PailTestCounts *counts)
{
    int stride = walk->batch->stride;
    Packet *packets = pail_arena_array(walk->scratch, Packet, stride / PAIL_LANES);
    int *indices = pail_arena_array(walk->scratch, int, stride + 1);
    Beam beam = load_packets(walk, packets);
    if (beam.far < 0)
        return;
    Candidate candidates[MOST_CANDIDATES];
    int candidate_count = stride < FEWEST_BEAM_RAYS ? -1 : find_candidates(bvh, &beam, candidates, counts),
        count = 0;
    for (int i = 0; i < candidate_count; i++)
        visit_candidate(walk, packets, candidates[i], indices, visitor, counts);
    if (candidate_count >= 0)
        return;
    for (int first = 0; first < stride; first += PAIL_LANES) {
        Packet *packet = &packets[first / PAIL_LANES];
        if (packet->active)
            count += list_rays(walk, packet, first, packet->active, indices + count);
    }
    walk_boxes(bvh, walk->rays, indices, count, visitor, counts);
}

const PailBvhKernels PAIL_KERNEL(pail_bvh_kernels) = {intersect, occlude, walk_boxes, walk_batch, enter};
