/* Builds a hierarchy from the top. The children of a large root are built side by side. */
#include "trace/bvh.h"

#include "base/assert.h"

enum { BIN_COUNT = 16, PARALLEL_ITEMS = 2048 };

/* ---- Splitting. Each way reorders two or more items, and gives the size of the first group, which is
 * neither none nor all. */

static PailBound bound_items(const PailBvhItem *items, int count)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < count; i++)
        bound = pail_bound_union(bound, items[i].bound);
    return bound;
}

static PailBound bound_centres(const PailBvhItem *items, int count)
{
    PailBound bound = PAIL_BOUND_EMPTY;
    for (int i = 0; i < count; i++)
        bound = pail_bound_add(bound, pail_bound_centre(items[i].bound));
    return bound;
}

static float centre_on(const PailBvhItem *item, int axis)
{
    return pail_vec3_axis(pail_bound_centre(item->bound), axis);
}

static void swap(PailBvhItem *a, PailBvhItem *b)
{
    PailBvhItem kept = *a;
    *a = *b;
    *b = kept;
}

int pail_bvh_split_at(PailBvhItem *items, int count, int middle)
{
    PailVec3 spread = pail_bound_size(bound_centres(items, count));
    int axis = spread.x >= spread.y && spread.x >= spread.z ? 0 : spread.y >= spread.z ? 1 : 2;
    pail_assert(middle > 0 && middle < count);
    /* Hoare's selection. */
    for (int low = 0, high = count - 1; low < high;) {
        float pivot = centre_on(&items[middle], axis);
        int up = low, down = high;
        while (up <= down) {
            while (centre_on(&items[up], axis) < pivot)
                up++;
            while (centre_on(&items[down], axis) > pivot)
                down--;
            if (up <= down)
                swap(&items[up++], &items[down--]);
        }
        low = down < middle ? up : low;
        high = up > middle ? down : high;
    }
    return middle;
}

int pail_bvh_split_at_median(PailBvhItem *items, int count)
{
    return pail_bvh_split_at(items, count, count / 2);
}

typedef struct {
    PailBound bound;
    int count;
} Bin;

typedef struct {
    int axis;
    float start, scale;
    int first_upper_bin;
    float cost;
} Plane;

static int bin_of(const PailBvhItem *item, const Plane *plane)
{
    return (int)pail_clamp((centre_on(item, plane->axis) - plane->start) * plane->scale, 0, BIN_COUNT - 1);
}

static Bin merge(Bin a, Bin b)
{
    return (Bin){pail_bound_union(a.bound, b.bound), a.count + b.count};
}

/* A leaf tests `together` items for the price of one, so a split that leaves its vectors full is cheaper. */
static float cost_of(Bin bin, int together)
{
    return pail_bound_half_area(bin.bound) * (float)((bin.count + together - 1) & -together);
}

static Plane best_plane_on(const PailBvhItem *items, int count, int together, PailBound centres, int axis)
{
    Plane plane = {axis, pail_vec3_axis(centres.min, axis),
                   BIN_COUNT / pail_vec3_axis(pail_bound_size(centres), axis), 0, INFINITY};
    Bin bins[BIN_COUNT], upper[BIN_COUNT];
    for (int i = 0; i < BIN_COUNT; i++)
        bins[i] = (Bin){PAIL_BOUND_EMPTY, 0};
    for (int i = 0; i < count; i++) {
        Bin *bin = &bins[bin_of(&items[i], &plane)];
        *bin = merge(*bin, (Bin){items[i].bound, 1});
    }
    upper[BIN_COUNT - 1] = bins[BIN_COUNT - 1];
    for (int i = BIN_COUNT - 2; i > 0; i--)
        upper[i] = merge(bins[i], upper[i + 1]);
    Bin lower = bins[0];
    for (int i = 1; i < BIN_COUNT; i++) {
        float cost = cost_of(lower, together) + cost_of(upper[i], together);
        if (lower.count > 0 && upper[i].count > 0 && cost < plane.cost) {
            plane.cost = cost;
            plane.first_upper_bin = i;
        }
        lower = merge(lower, bins[i]);
    }
    return plane;
}

/* Where the surface area heuristic is least, of the planes between evenly spaced bins on each axis. */
static int split_by_area(PailBvhItem *items, int count, int together)
{
    PailBound centres = bound_centres(items, count);
    Plane best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        Plane plane = best_plane_on(items, count, together, centres, axis);
        if (plane.cost < best.cost)
            best = plane;
    }
    if (best.first_upper_bin == 0)
        return pail_bvh_split_at_median(items, count);
    int lower_count = 0;
    for (int i = 0; i < count; i++)
        if (bin_of(&items[i], &best) < best.first_upper_bin)
            swap(&items[i], &items[lower_count++]);
    return lower_count;
}

/* ---- Nodes */

typedef struct {
    PailBvhItem *items;
    PailBvhSplit split;
    int leaf_size;
} Builder;

/* A run of the builder's items. */
typedef struct {
    int first, count;
    PailBound bound;
} Group;

static Group group_of(const Builder *builder, int first, int count)
{
    return (Group){first, count, bound_items(builder->items + first, count)};
}

/* Splits the largest part until there are eight, or all are leaves. Returns how many there are. */
static int divide(const Builder *builder, Group whole, int depth, Group parts[PAIL_LANES])
{
    if (builder->leaf_size == 1 && whole.count <= PAIL_LANES) {
        for (int i = 0; i < whole.count; i++)
            parts[i] = group_of(builder, whole.first + i, 1);
        return whole.count;
    }
    bool by_area = builder->split == PAIL_SPLIT_SAH && depth < PAIL_BVH_MAX_SAH_DEPTH;
    int count = 1;
    for (parts[0] = whole; count < PAIL_LANES; count++) {
        Group *largest = NULL;
        for (Group *part = parts; part < parts + count; part++)
            if (part->count > builder->leaf_size &&
                (!largest || pail_bound_half_area(part->bound) > pail_bound_half_area(largest->bound)))
                largest = part;
        if (!largest)
            break;
        PailBvhItem *items = builder->items + largest->first;
        int lower = by_area ? split_by_area(items, largest->count, builder->leaf_size == 1 ? 1 : PAIL_LANES)
                            : pail_bvh_split_at_median(items, largest->count);
        pail_assert(lower > 0 && lower < largest->count);
        parts[count] = group_of(builder, largest->first + lower, largest->count - lower);
        *largest = group_of(builder, largest->first, lower);
    }
    return count;
}

/* A leaf names its first item. The caller sets the children that are nodes. */
static int add_node(const Builder *builder, const Group *parts, int count, GArray *nodes)
{
    PailBvhNode node = {0};
    for (int i = 0; i < PAIL_LANES; i++) {
        PailBound bound = i < count ? parts[i].bound : PAIL_BOUND_EMPTY;
        for (int axis = 0; axis < 3; axis++) {
            node.bounds[axis][i] = pail_vec3_axis(bound.min, axis);
            node.bounds[3 + axis][i] = pail_vec3_axis(bound.max, axis);
        }
        if (i < count && parts[i].count <= builder->leaf_size) {
            node.children[i] = parts[i].first;
            node.item_counts[i] = parts[i].count;
        }
    }
    g_array_append_val(nodes, node);
    return (int)nodes->len - 1;
}

static int add_subtree(const Builder *builder, Group group, int depth, GArray *nodes)
{
    pail_assert(depth < PAIL_BVH_MAX_DEPTH);
    Group parts[PAIL_LANES];
    int count = divide(builder, group, depth, parts), index = add_node(builder, parts, count, nodes);
    for (int i = 0; i < count; i++) {
        if (parts[i].count > builder->leaf_size) {
            int child = add_subtree(builder, parts[i], depth + 1, nodes);
            g_array_index(nodes, PailBvhNode, index).children[i] = child;
        }
    }
    return index;
}

typedef struct {
    const Builder *builder;
    Group parts[PAIL_LANES];
    GArray *subtrees[PAIL_LANES];
} Root;

static void build_child_of_root(void *user, int index, G_GNUC_UNUSED int thread)
{
    Root *root = user;
    root->subtrees[index] = g_array_new(FALSE, FALSE, sizeof(PailBvhNode));
    if (root->parts[index].count > root->builder->leaf_size)
        add_subtree(root->builder, root->parts[index], 1, root->subtrees[index]);
}

static void add_tree_in_parallel(const Builder *builder, Group all, GArray *nodes)
{
    Root root = {.builder = builder};
    int count = divide(builder, all, 0, root.parts);
    add_node(builder, root.parts, count, nodes);
    pail_pool_for(count, build_child_of_root, &root);
    for (int i = 0; i < count; i++) {
        g_autoptr(GArray) subtree = root.subtrees[i];
        int offset = (int)nodes->len;
        if (subtree->len > 0)
            g_array_index(nodes, PailBvhNode, 0).children[i] = offset;
        for (guint j = 0; j < subtree->len; j++) {
            PailBvhNode node = g_array_index(subtree, PailBvhNode, j);
            for (int lane = 0; lane < PAIL_LANES; lane++)
                node.children[lane] += node.item_counts[lane] == 0 ? offset : 0;
            g_array_append_val(nodes, node);
        }
    }
}

static PailBvh *bvh_new(void)
{
    PailBvh *bvh = g_new0(PailBvh, 1);
    bvh->kernels = PAIL_KERNEL_CHOOSE(pail_bvh_kernels);
    bvh->bytes = sizeof *bvh;
    return bvh;
}

static void build_nodes(PailBvh *bvh, const Builder *builder, int count)
{
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(PailBvhNode));
    if (count < PARALLEL_ITEMS)
        add_subtree(builder, group_of(builder, 0, count), 0, nodes);
    else
        add_tree_in_parallel(builder, group_of(builder, 0, count), nodes);
    size_t bytes = sizeof(PailBvhNode) * nodes->len;
    bvh->nodes = memcpy(g_aligned_alloc(nodes->len, sizeof(PailBvhNode), 64), nodes->data, bytes);
    bvh->node_count = (int)nodes->len;
    bvh->bytes += bytes;
}

PailBvh *pail_bvh_new_for_boxes(PailBvhItem *items, int count)
{
    pail_assert(count > 0);
    PailBvh *bvh = bvh_new();
    build_nodes(bvh, &(Builder){items, PAIL_SPLIT_SAH, 1}, count);
    for (PailBvhNode *node = bvh->nodes; node < bvh->nodes + bvh->node_count; node++)
        for (int i = 0; i < PAIL_LANES; i++)
            if (node->item_counts[i] > 0)
                node->children[i] = items[node->children[i]].number;
    return bvh;
}

/* ---- Triangles */

static PailVec3 corner_at(const PailTriangleMesh *mesh, int triangle, int corner, int step)
{
    return mesh->vertices[(size_t)step * mesh->vertex_count + mesh->triangles[triangle][corner]];
}

static PailBvhItem *bound_triangles(const PailTriangleMesh *mesh)
{
    PailBvhItem *items = g_new(PailBvhItem, mesh->triangle_count);
    for (int i = 0; i < mesh->triangle_count; i++) {
        PailBound bound = PAIL_BOUND_EMPTY;
        for (int step = 0; step < mesh->step_count; step++)
            for (int corner = 0; corner < 3; corner++)
                bound = pail_bound_add(bound, corner_at(mesh, i, corner, step));
        PailVec3 margin = pail_vec3_scale(pail_bound_size(bound), 4 * PAIL_BVH_EDGE_SLACK);
        items[i] = (PailBvhItem){{pail_vec3_sub(bound.min, margin), pail_vec3_add(bound.max, margin)}, i};
    }
    return items;
}

static int packets_for(const PailTriangleMesh *mesh, int triangle_count)
{
    return pail_wide_pad(triangle_count) / PAIL_LANES * mesh->step_count;
}

static void pack_leaf(const PailTriangleMesh *mesh, const PailBvhItem *items, int count,
                      PailTrianglePacket *packets)
{
    for (int i = 0; i < pail_wide_pad(count); i++) {
        int triangle = items[MIN(i, count - 1)].number, lane = i % PAIL_LANES;
        for (int step = 0; step < mesh->step_count; step++) {
            PailTrianglePacket *packet = &packets[i / PAIL_LANES * mesh->step_count + step];
            packet->numbers[lane] = triangle;
            for (int corner = 0; corner < 3; corner++)
                pail_vec3_set(packet->corners[corner], PAIL_LANES, lane,
                              corner_at(mesh, triangle, corner, step));
        }
    }
}

static void allocate_packets(PailBvh *bvh, size_t count)
{
    bvh->packets = g_aligned_alloc(count, sizeof *bvh->packets, sizeof(PailWide));
    bvh->bytes += count * sizeof *bvh->packets;
}

/* Makes each leaf name its first packet. */
static void pack_leaves(PailBvh *bvh, const PailTriangleMesh *mesh, const PailBvhItem *items)
{
    size_t total = 0;
    for (const PailBvhNode *node = bvh->nodes; node < bvh->nodes + bvh->node_count; node++)
        for (int i = 0; i < PAIL_LANES; i++)
            total += packets_for(mesh, node->item_counts[i]);
    allocate_packets(bvh, total);
    int next = 0;
    for (PailBvhNode *node = bvh->nodes; node < bvh->nodes + bvh->node_count; node++) {
        for (int i = 0; i < PAIL_LANES; i++) {
            if (node->item_counts[i] == 0)
                continue;
            pack_leaf(mesh, items + node->children[i], node->item_counts[i], bvh->packets + next);
            node->children[i] = next;
            next += packets_for(mesh, node->item_counts[i]);
        }
    }
}

PailBvh *pail_bvh_new_for_triangles(const PailTriangleMesh *mesh, PailBvhSplit split, int leaf_size)
{
    pail_assert(mesh->triangle_count > 0);
    g_autofree PailBvhItem *items = bound_triangles(mesh);
    PailBvh *bvh = bvh_new();
    bvh->step_count = mesh->step_count;
    if (mesh->triangle_count > leaf_size) {
        build_nodes(bvh, &(Builder){items, split, leaf_size}, mesh->triangle_count);
        pack_leaves(bvh, mesh, items);
    } else {
        bvh->root_item_count = mesh->triangle_count;
        allocate_packets(bvh, packets_for(mesh, mesh->triangle_count));
        pack_leaf(mesh, items, mesh->triangle_count, bvh->packets);
    }
    return bvh;
}

void pail_bvh_free(PailBvh *bvh)
{
    g_aligned_free(bvh->nodes);
    g_aligned_free(bvh->packets);
    g_free(bvh);
}
