/* Builds from the top down. A node splits its costliest cluster until it has eight. */
#include "transport/light_tree.h"

#include "base/angles.h"
#include "base/assert.h"
#include "base/pool.h"

enum {
    BIN_COUNT = 12,
    /* From this depth, clusters are halved. Eight to the power of the levels that are left is a limit that no
     * scene reaches. */
    BALANCED_DEPTH = PAIL_LIGHT_TREE_MAX_DEPTH - 8,
    /* Threads share the children of a node with this many emitters. */
    LEAST_SHARED = 512,
};

/* A cone that is wider than this says too little to be kept. */
#define WIDEST_CONE (0.8f * PAIL_PI)

typedef struct {
    PailBound bound;
    PailVec3 axis;
    float angle; /* from the axis, within which all its light leaves */
    float flux;
    bool two_sided;
    int emitter;
} Item;

typedef struct {
    Item *items;
    int count;
    PailBound bound;
    float flux;
} Cluster;

typedef struct {
    const PailEmitter *emitters;
    const PailMatrix *to_aligned;
    PailLightTree *tree;
    atomic_int node_count; /* threads number nodes in any order, so no choice may depend on a number */
    int node_room;
    atomic_bool has_cones;
} Builder;

/* ---- Emitters */

/* A profile's mean is not known here. */
static float sphere_solid_angle(const PailEmitter *emitter)
{
    float cosine = pail_max(emitter->sphere.cone_cosine, -1);
    float lit = pail_max(1 - cosine - 0.5f / emitter->sphere.fade_rate * (cosine > -1), (1 - cosine) / 2);
    if (emitter->sphere.exponent > 0)
        lit = pail_min(lit, 1 / (emitter->sphere.exponent + 1));
    return 2 * PAIL_PI * lit * (emitter->map ? 0.25f : 1);
}

/* The tree takes every light to fade with the square of the distance. One that does not is weighed as it is
 * at the camera. */
static float falloff_gain(const PailEmitter *emitter)
{
    return emitter->flags & PAIL_EMITTER_FALLS_OFF
               ? powf(pail_max(pail_vec3_length(emitter->origin), 1), emitter->falloff.power)
               : 1;
}

float pail_emitter_flux(const PailEmitter *emitter)
{
    float brightness = pail_vec3_average(emitter->radiance) * falloff_gain(emitter);
    switch (emitter->shape) {
    case PAIL_EMITTER_SPHERE:
        return brightness * sphere_solid_angle(emitter);
    case PAIL_EMITTER_TRIANGLE:
        return (brightness + emitter->triangle.guess) * PAIL_PI * emitter->triangle.area *
               (emitter->flags & PAIL_EMITTER_TWO_SIDED ? 2.0f : 1);
    default:
        return brightness * PAIL_PI * emitter->panel.half_width * emitter->panel.half_height *
               (emitter->shape == PAIL_EMITTER_DISC ? PAIL_PI : 4);
    }
}

/* Points in the tree's space whose hull, grown by `radius`, holds the emitter. Returns their number. */
static int find_hull(const Builder *builder, const PailEmitter *emitter, PailVec3 points[4], float *radius)
{
    int count = emitter->shape == PAIL_EMITTER_SPHERE ? 1 : emitter->shape == PAIL_EMITTER_TRIANGLE ? 3 : 4;
    *radius = count == 1 ? emitter->sphere.radius : 0;
    for (int i = 0; i < count; i++) {
        float x = (float)(i & 1), y = (float)(i >> 1);
        if (count == 4) {
            x = (2 * x - 1) * emitter->panel.half_width;
            y = (2 * y - 1) * emitter->panel.half_height;
        }
        PailVec3 step =
            pail_vec3_add(pail_vec3_scale(emitter->axes[0], x), pail_vec3_scale(emitter->axes[1], y));
        points[i] = pail_matrix_vector(builder->to_aligned, pail_vec3_add(emitter->origin, step));
    }
    return count;
}

/* The guess fades toward the edge of the cone sooner than a beam does, so a beam's cone is widened. */
static float emission_angle(const PailEmitter *emitter)
{
    if (emitter->shape == PAIL_EMITTER_SPHERE)
        return 1.5f * pail_acos(pail_max(emitter->sphere.cone_cosine, -1)) + 0.01f;
    if (emitter->shape != PAIL_EMITTER_TRIANGLE && emitter->panel.spread_tangent > 0)
        return pail_min(pail_atan(emitter->panel.spread_tangent) * 1.2f + 0.01f, PAIL_PI / 2);
    return PAIL_PI / 2;
}

static Item item_of(const Builder *builder, int index)
{
    const PailEmitter *emitter = &builder->emitters[index];
    Item item = {PAIL_BOUND_EMPTY,
                 pail_matrix_vector(builder->to_aligned, emitter->normal),
                 emission_angle(emitter),
                 pail_clamp(pail_emitter_flux(emitter), 1e-30f, 1e30f),
                 emitter->flags & PAIL_EMITTER_TWO_SIDED,
                 index};
    PailVec3 points[4];
    float radius;
    for (int i = find_hull(builder, emitter, points, &radius) - 1; i >= 0; i--)
        item.bound = pail_bound_add(item.bound, points[i]);
    item.bound = pail_bound_pad(item.bound, radius + 1e-6f * pail_vec3_length(points[0]));
    return item;
}

/* ---- Splitting */

static Cluster cluster_of(Item *items, int count)
{
    Cluster cluster = {items, count, PAIL_BOUND_EMPTY, 0};
    double flux = 0;
    for (int i = 0; i < count; i++) {
        cluster.bound = pail_bound_union(cluster.bound, items[i].bound);
        flux += items[i].flux;
    }
    cluster.flux = (float)flux;
    return cluster;
}

/* How much is lost by treating a cluster as one light. */
static double cost_of(const Cluster *cluster)
{
    PailVec3 size = pail_bound_size(cluster->bound);
    return cluster->count == 0 ? 0 : (double)cluster->flux * pail_vec3_dot(size, size);
}

static Cluster merge(Cluster a, const Cluster *b)
{
    return (Cluster){NULL, a.count + b->count, pail_bound_union(a.bound, b->bound), a.flux + b->flux};
}

static int bin_of(const Item *item, const PailBound *centres, int axis)
{
    float low = pail_vec3_axis(centres->min, axis), high = pail_vec3_axis(centres->max, axis);
    float place = (pail_vec3_axis(pail_bound_centre(item->bound), axis) - low) / (high - low);
    return (int)pail_clamp(place * BIN_COUNT, 0, BIN_COUNT - 1);
}

typedef struct {
    double cost;
    int axis, first_high_bin;
} Split;

static void try_axis(const Cluster *cluster, const PailBound *centres, int axis, Split *best)
{
    const Cluster empty = {.bound = PAIL_BOUND_EMPTY};
    Cluster bins[BIN_COUNT], above[BIN_COUNT + 1], below = empty;
    for (int bin = 0; bin < BIN_COUNT; bin++)
        bins[bin] = empty;
    for (const Item *item = cluster->items; item < cluster->items + cluster->count; item++) {
        Cluster *bin = &bins[bin_of(item, centres, axis)];
        *bin = merge(*bin, &(Cluster){NULL, 1, item->bound, item->flux});
    }
    above[BIN_COUNT] = empty;
    for (int bin = BIN_COUNT - 1; bin > 0; bin--)
        above[bin] = merge(above[bin + 1], &bins[bin]);
    for (int bin = 1; bin < BIN_COUNT; bin++) {
        below = merge(below, &bins[bin - 1]);
        double cost = cost_of(&below) + cost_of(&above[bin]);
        if (below.count > 0 && above[bin].count > 0 && cost < best->cost)
            *best = (Split){cost, axis, bin};
    }
}

/* Moves the items of the lower part to the front, and returns their number. */
static int partition(const Cluster *cluster)
{
    PailBound centres = PAIL_BOUND_EMPTY;
    for (int i = 0; i < cluster->count; i++)
        centres = pail_bound_add(centres, pail_bound_centre(cluster->items[i].bound));
    Split best = {.cost = INFINITY, .axis = -1};
    for (int axis = 0; axis < 3; axis++)
        try_axis(cluster, &centres, axis, &best);
    if (best.axis < 0)
        return cluster->count / 2;
    int low_count = 0;
    for (int i = 0; i < cluster->count; i++) {
        Item item = cluster->items[i];
        if (bin_of(&item, &centres, best.axis) < best.first_high_bin) {
            cluster->items[i] = cluster->items[low_count];
            cluster->items[low_count++] = item;
        }
    }
    return low_count;
}

/* Returns the number of `parts`. Neighbours stay side by side. */
static int divide(Cluster whole, bool balanced, Cluster parts[PAIL_LANES])
{
    if (whole.count <= PAIL_LANES) {
        for (int i = 0; i < whole.count; i++)
            parts[i] = cluster_of(whole.items + i, 1);
        return whole.count;
    }
    int count = 1;
    parts[0] = whole;
    for (; count < PAIL_LANES; count++) {
        int worst = -1;
        for (int i = 0; i < count; i++)
            if (parts[i].count > 1 && (worst < 0 || (balanced ? parts[i].count > parts[worst].count
                                                              : cost_of(&parts[i]) > cost_of(&parts[worst]))))
                worst = i;
        pail_assert(worst >= 0);
        Cluster split = parts[worst];
        int low_count = balanced ? split.count / 2 : partition(&split);
        pail_assert(low_count > 0 && low_count < split.count);
        memmove(&parts[worst + 1], &parts[worst], (size_t)(count - worst) * sizeof *parts);
        parts[worst] = cluster_of(split.items, low_count);
        parts[worst + 1] = cluster_of(split.items + low_count, split.count - low_count);
    }
    return count;
}

/* ---- Bounds */

typedef struct {
    PailVec3 axis;
    float angle;
    bool two_sided;
} DirectionCone;

static DirectionCone find_cone(const Cluster *cluster)
{
    const Item *items = cluster->items;
    DirectionCone cone = {0};
    for (int i = 0; i < cluster->count; i++)
        cone.two_sided |= items[i].two_sided;
    for (int i = 0; i < cluster->count; i++) {
        float sign = cone.two_sided && pail_vec3_dot(items[i].axis, cone.axis) < 0 ? -1 : 1;
        cone.axis =
            pail_vec3_add(cone.axis, pail_vec3_scale(items[i].axis, sign * items[i].flux / cluster->flux));
    }
    if (pail_vec3_length(cone.axis) < 1e-3f)
        return (DirectionCone){.angle = PAIL_PI};
    cone.axis = pail_vec3_normalize(cone.axis);
    for (int i = 0; i < cluster->count && cone.angle <= WIDEST_CONE; i++) {
        float cosine = pail_vec3_dot(items[i].axis, cone.axis);
        float sine = pail_vec3_length(pail_vec3_cross(items[i].axis, cone.axis));
        cone.angle =
            pail_max(pail_atan2(sine, cone.two_sided ? fabsf(cosine) : cosine) + items[i].angle, cone.angle);
    }
    return cone;
}

/* How far the cones of the cluster's emitters may stick out of the one at its centre. */
static float find_overhang(const Builder *builder, const Cluster *cluster, const DirectionCone *cone)
{
    PailVec3 centre = pail_bound_centre(cluster->bound);
    float sine = sinf(cone->angle), cosine = fabsf(cosf(cone->angle)), overhang = 0;
    for (int i = 0; i < cluster->count; i++) {
        PailVec3 points[4];
        float radius;
        int count = find_hull(builder, &builder->emitters[cluster->items[i].emitter], points, &radius);
        for (int point = 0; point < count; point++) {
            PailVec3 offset = pail_vec3_sub(points[point], centre);
            float height = pail_vec3_dot(offset, cone->axis);
            float reach = pail_vec3_length(pail_vec3_cross(offset, cone->axis));
            overhang = pail_max((cone->two_sided ? fabsf(height) : -height) * sine + reach * cosine + radius,
                                overhang);
        }
    }
    return overhang;
}

static void set_bounds(Builder *builder, const Cluster *cluster, PailLightBounds *bounds, int lane)
{
    PailVec3 extent = pail_vec3_scale(pail_bound_size(cluster->bound), 0.5f);
    pail_wide3_set_lane(&bounds->centre, lane, pail_bound_centre(cluster->bound));
    pail_wide3_set_lane(&bounds->extent, lane, extent);
    bounds->nearest[lane] = 0.75f * pail_vec3_dot(extent, extent);
    DirectionCone cone = find_cone(cluster);
    if (cone.angle > WIDEST_CONE) {
        bounds->intensity[lane] = cluster->flux / (4 * PAIL_PI);
        bounds->offset[lane] = INFINITY;
        return;
    }
    atomic_store_explicit(&builder->has_cones, true, memory_order_relaxed);
    /* The guess at an angle from the axis is the sine of what is left of the cone's, scaled to reach 1. */
    double angle = cone.angle, gain = angle < G_PI / 2 ? 1 / sin(angle) : 1;
    double solid_angle = G_PI * (sin(angle) - angle * cos(angle)) * gain * (cone.two_sided ? 2 : 1);
    bounds->intensity[lane] = (float)(cluster->flux / fmin(solid_angle, 4 * G_PI));
    pail_wide3_set_lane(&bounds->axis, lane, cone.axis);
    bounds->along[lane] = (float)(sin(angle) * gain);
    bounds->across[lane] = (float)(-cos(angle) * gain);
    bounds->offset[lane] = (float)(find_overhang(builder, cluster, &cone) * gain);
    bounds->back[lane] = cone.two_sided ? -1 : 1;
}

/* ---- Nodes */

static int add_node(Builder *builder, int place)
{
    int node = atomic_fetch_add(&builder->node_count, 1);
    pail_assert(node < builder->node_room);
    memset(&builder->tree->nodes[node], 0, sizeof(PailLightNode));
    builder->tree->node_places[node] = place;
    return node;
}

typedef struct {
    Builder *builder;
    int node, depth;
    Cluster parts[PAIL_LANES];
} Filling;

static int fill_node(Builder *builder, int node, const Cluster *cluster, int depth);

static void fill_child(void *user, int lane, G_GNUC_UNUSED int thread)
{
    const Filling *filling = user;
    const Cluster *part = &filling->parts[lane];
    PailLightTree *tree = filling->builder->tree;
    int place = filling->node * PAIL_LANES + lane;
    int child = part->count == 1 ? ~part->items->emitter : add_node(filling->builder, place);
    tree->nodes[filling->node].children[lane] = child;
    set_bounds(filling->builder, part, &tree->nodes[filling->node].bounds, lane);
    if (child < 0)
        tree->emitter_places[~child - tree->first_emitter] = place;
    else
        fill_node(filling->builder, child, part, filling->depth + 1);
}

/* Returns the number of its children. */
static int fill_node(Builder *builder, int node, const Cluster *cluster, int depth)
{
    pail_assert(depth < PAIL_LIGHT_TREE_MAX_DEPTH);
    Filling filling = {.builder = builder, .node = node, .depth = depth};
    int count = divide(*cluster, depth >= BALANCED_DEPTH, filling.parts);
    if (cluster->count >= LEAST_SHARED)
        pail_pool_for(count, fill_child, &filling);
    else
        for (int lane = 0; lane < count; lane++)
            fill_child(&filling, lane, 0);
    return count;
}

/* A node with fewer than eight children has only emitters, and at least two unless it is the root. */
static int most_nodes(int emitter_count)
{
    int lowest = emitter_count / 2;
    return lowest + (lowest + 1) / (PAIL_LANES - 1) + 2;
}

PailLightTree pail_light_tree_new(const PailEmitter *emitters, int first, int count,
                                  const PailMatrix *to_aligned)
{
    const int room = most_nodes(count);
    PailLightTree tree = {.nodes = g_aligned_alloc(room, sizeof(PailLightNode), sizeof(PailWide)),
                          .node_places = g_new(int, room),
                          .emitter_places = g_new(int, count),
                          .first_emitter = first};
    Builder builder = {.emitters = emitters, .to_aligned = to_aligned, .tree = &tree, .node_room = room};
    g_autofree Item *items = g_new(Item, count);
    for (int i = 0; i < count; i++)
        items[i] = item_of(&builder, first + i);
    Cluster all = cluster_of(items, count);
    tree.entry_count = fill_node(&builder, add_node(&builder, -1), &all, 0);
    tree.has_cones = builder.has_cones;
    return tree;
}

void pail_light_tree_clear(PailLightTree *tree)
{
    g_aligned_free(tree->nodes);
    g_free(tree->node_places);
    g_free(tree->emitter_places);
}
