/* One lookup or one ray at a time, against eight boxes or eight surfels. */
#include "base/wide3.h"
#include "pointcloud/surfel_tree.h"

/* A point whose normal is turned further than this from a lookup's lies on another face, and gets no weight.
 */
#define LEAST_COSINE 0.25f

/* A disc is part of the surface that a ray leaves unless its centre is this many radii above it. */
#define LEAST_HEIGHT 0.25f
#define SAME_FACE_COSINE 0.9f

enum { STACK_SIZE = PAIL_LANES * PAIL_BVH_MAX_DEPTH };

/* A node's index, or the complement of a packet's. */
PAIL_INLINE int32_t child_of(const PailBvhNode *node, int lane)
{
    return node->item_counts[lane] ? ~node->children[lane] : node->children[lane];
}

PAIL_INLINE PailWide3 offsets_from(const PailSurfelDiscs *discs, PailVec3 origin)
{
    return pail_wide3_sub(pail_wide3_load(discs->centres, PAIL_LANES, 0), pail_wide3(origin));
}

/* ---- Lookups */

PAIL_INLINE unsigned boxes_near(const PailBvhNode *node, PailVec3 position, float reach)
{
    PailMask near = pail_wide_int(-1);
    for (int axis = 0; axis < 3; axis++) {
        float x = pail_vec3_axis(position, axis);
        near &= pail_wide_less_equal(pail_wide_load(node->bounds[axis]), pail_wide(x + reach)) &
                pail_wide_less_equal(pail_wide(x - reach), pail_wide_load(node->bounds[3 + axis]));
    }
    return pail_mask_bits(near);
}

/* A cone over each point, of a volume in proportion to its area. On a lattice, cones that end at the next
 * point pass through the values, and are linear between two. */
PAIL_INLINE PailWide weigh(const PailSurfelDiscs *discs, const PailSurfelLookup *lookup)
{
    const PailWide zero = pail_wide(0);
    PailWide3 offset = offsets_from(discs, lookup->position);
    PailWide3 normal = pail_wide3_load(discs->normals, PAIL_LANES, 0);
    PailWide radius = pail_wide_load(discs->radii);
    PailWide inverse = 1 / pail_wide_max(radius, pail_wide(pail_max(lookup->radius, 1e-18f)));
    PailWide cone = 1 - pail_wide_sqrt(pail_wide3_dot(offset, offset)) * inverse * (1 / PAIL_SURFEL_REACH);
    PailWide cosine = pail_wide3_dot(normal, pail_wide3(lookup->normal));
    PailMask both_face =
        pail_wide_less(zero, pail_wide3_dot(normal, normal) * pail_vec3_dot(lookup->normal, lookup->normal));
    PailWide facing = pail_wide_select(both_face, pail_wide_max(cosine - LEAST_COSINE, zero), pail_wide(1));
    PailWide share = radius * inverse;
    return pail_wide_max(cone, zero) * facing * facing * share * share;
}

static bool filter(const PailSurfelTree *tree, const PailSurfelLookup *lookup, float *values)
{
    double sums[PAIL_CLOUD_MAX_VALUES], total = 0;
    pail_assert(lookup->count <= PAIL_CLOUD_MAX_VALUES);
    memset(sums, 0, sizeof(double) * lookup->count);
    int32_t stack[STACK_SIZE];
    stack[0] = 0;
    for (int top = 1; top > 0;) {
        int32_t next = stack[--top];
        if (next >= 0) {
            const PailBvhNode *node = &tree->bvh->nodes[next];
            unsigned lanes = boxes_near(node, lookup->position, PAIL_SURFEL_REACH * lookup->radius);
            for (; lanes; lanes &= lanes - 1)
                stack[top++] = child_of(node, __builtin_ctz(lanes));
            continue;
        }
        const PailSurfelPacket *packet = &tree->packets[~next];
        PailWide weights = weigh(&packet->discs, lookup);
        for (unsigned lanes = pail_mask_bits(pail_wide_less(pail_wide(0), weights)); lanes;
             lanes &= lanes - 1) {
            int lane = __builtin_ctz(lanes);
            const float *record = pail_point_cloud_record(tree->cloud, packet->points[lane]);
            total += weights[lane];
            for (int i = 0; i < lookup->count; i++)
                sums[i] += (double)weights[lane] * record[lookup->offsets[i]];
        }
    }
    for (int i = 0; total > 0 && i < lookup->count; i++)
        values[i] = (float)(sums[i] / total);
    return total > 0;
}

/* ---- Rays */

typedef struct {
    PailWide origin[3], inverse[3];
    int near_side[3]; /* which of a node's bounds the ray meets first */
} Slabs;

PAIL_INLINE Slabs slabs_of(const PailSurfelRay *ray)
{
    Slabs slabs;
    for (int axis = 0; axis < 3; axis++) {
        float step = pail_vec3_axis(ray->direction, axis);
        slabs.origin[axis] = pail_wide(pail_vec3_axis(ray->origin, axis));
        slabs.inverse[axis] = pail_wide(1 / (fabsf(step) > 1e-20f ? step : copysignf(1e-20f, step)));
        slabs.near_side[axis] = signbit(step) ? 3 : 0;
    }
    return slabs;
}

PAIL_INLINE unsigned intersect_boxes(const PailBvhNode *node, const Slabs *slabs, float near, float far,
                                     PailWide *entry)
{
    PailWide enters = pail_wide(near), leaves = pail_wide(far);
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        PailWide first = pail_wide_load(node->bounds[axis + slabs->near_side[axis]]);
        PailWide last = pail_wide_load(node->bounds[axis + 3 - slabs->near_side[axis]]);
        enters = pail_wide_max((first - slabs->origin[axis]) * slabs->inverse[axis], enters);
        leaves = pail_wide_min((last - slabs->origin[axis]) * slabs->inverse[axis], leaves);
    }
    *entry = enters;
    return pail_mask_bits(pail_wide_less_equal(enters, leaves));
}

/* A ray, and the nearest hit so far. */
typedef struct {
    const PailSurfelRay *ray;
    PailVec3 up; /* the surface's normal, on the ray's side */
    float far;
    bool sees_front;
    int point; /* or -1 for a proxy */
    const float *proxy_radiosity;
} Traversal;

/* Discs overlap, stand out from a curved surface and hang over its edges, so a bias would have to be as large
 * as they are. Instead a disc counts only if its centre is above the ray's horizon (a), and not if it is on
 * the surface (c) or round a corner (e). One on an edge counts if those that face as it does lie above (b),
 * and not below (d).
 *
 *       a|         ^ up
 *       b|--c--c-- . --c--|d
 *                         |e
 */
static bool rises_above(const PailSurfelDiscs *discs, int lane, PailWide heights, PailVec3 up)
{
    float least = LEAST_HEIGHT * discs->radii[lane], total = 0;
    PailVec3 normal = pail_vec3_get(discs->normals, PAIL_LANES, lane);
    if (fabsf(heights[lane]) > least || fabsf(pail_vec3_dot(normal, up)) > SAME_FACE_COSINE)
        return heights[lane] > least;
    for (int other = 0; other < PAIL_LANES; other++)
        if (pail_vec3_dot(normal, pail_vec3_get(discs->normals, PAIL_LANES, other)) > SAME_FACE_COSINE)
            total += heights[other];
    return total > least;
}

/* Returns the lane of a nearer hit, or -1. */
PAIL_INLINE int intersect_discs(const PailSurfelDiscs *discs, unsigned lanes, Traversal *traversal)
{
    const PailSurfelRay *ray = traversal->ray;
    PailWide3 offset = offsets_from(discs, ray->origin), direction = pail_wide3(ray->direction);
    PailWide3 normal = pail_wide3_load(discs->normals, PAIL_LANES, 0);
    PailWide radius = pail_wide_load(discs->radii);
    PailWide approach = pail_wide3_dot(normal, direction);
    PailWide distance = pail_wide3_dot(normal, offset) / approach;
    PailWide3 miss = pail_wide3_sub(pail_wide3_scale(direction, distance), offset);
    lanes &= pail_mask_bits(pail_wide_less(pail_wide3_dot(miss, miss), radius * radius) &
                            pail_wide_less(pail_wide(ray->near), distance));
    PailWide heights = pail_wide3_dot(offset, pail_wide3(traversal->up));
    int nearest = -1;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        if (distance[lane] < traversal->far && rises_above(discs, lane, heights, traversal->up)) {
            traversal->far = distance[lane];
            traversal->sees_front = approach[lane] < 0;
            nearest = lane;
        }
    }
    return nearest;
}

typedef struct {
    int32_t child;
    float entry;
} Pending;

/* Intersects the node's proxies that are small enough, and returns the children that are left to visit. */
PAIL_INLINE unsigned intersect_proxies(const PailSurfelProxies *proxies, unsigned lanes, PailWide entry,
                                       Traversal *traversal)
{
    PailWide radius = pail_wide_load(proxies->discs.radii);
    unsigned small = lanes & pail_mask_bits(pail_wide_less(pail_wide(0), radius) &
                                            pail_wide_less(radius, entry * traversal->ray->spread));
    int lane = small ? intersect_discs(&proxies->discs, small, traversal) : -1;
    if (lane >= 0) {
        traversal->point = -1;
        traversal->proxy_radiosity = proxies->radiosities + lane;
    }
    return lanes & ~small;
}

static PailSurfelHit trace(const PailSurfelTree *tree, const PailSurfelRay *ray)
{
    const Slabs slabs = slabs_of(ray);
    float rise = pail_vec3_dot(ray->surface_normal, ray->direction);
    Traversal traversal = {.ray = ray, .far = ray->far};
    traversal.up = rise == 0 ? pail_vec3_normalize(ray->direction)
                             : pail_vec3_scale(ray->surface_normal, copysignf(1, rise));
    Pending stack[STACK_SIZE];
    stack[0] = (Pending){0, ray->near};
    for (int top = 1; top > 0 && !(ray->any_hit && traversal.far < ray->far);) {
        Pending next = stack[--top];
        while (next.child >= 0 && next.entry < traversal.far) {
            const PailBvhNode *node = &tree->bvh->nodes[next.child];
            PailWide entry;
            unsigned lanes = intersect_boxes(node, &slabs, ray->near, traversal.far, &entry);
            lanes = lanes ? intersect_proxies(&tree->proxies[next.child], lanes, entry, &traversal) : 0;
            /* The nearest box comes next, and the others wait. */
            for (next.entry = INFINITY; lanes; lanes &= lanes - 1) {
                Pending other = {child_of(node, __builtin_ctz(lanes)), entry[__builtin_ctz(lanes)]};
                bool is_nearer = other.entry < next.entry;
                stack[top] = is_nearer ? next : other;
                top += next.entry < INFINITY;
                next = is_nearer ? other : next;
            }
        }
        int lane = next.entry < traversal.far
                       ? intersect_discs(&tree->packets[~next.child].discs, ~0U, &traversal)
                       : -1;
        if (lane >= 0)
            traversal.point = tree->packets[~next.child].points[lane];
    }
    PailSurfelHit hit = {traversal.far < ray->far ? traversal.far : INFINITY, {0, 0, 0}};
    if (traversal.sees_front && !ray->any_hit)
        hit.radiosity = traversal.point < 0 ? pail_vec3_get(traversal.proxy_radiosity, PAIL_LANES, 0)
                                            : pail_surfel_radiosity(tree, traversal.point);
    return hit;
}

const PailSurfelKernels PAIL_KERNEL(pail_surfel_kernels) = {filter, trace};
