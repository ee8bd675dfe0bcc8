#include "geometry/cluster.h"

#include "base/assert.h"
#include "geometry/dicer.h"

/* Up to this many items are bounded one by one, which is tighter than their node's box once it is turned. */
enum { MOST_BOUNDED_SINGLY = 32 };

static const PailClusterClass *class_of(const PailCluster *cluster)
{
    return (const PailClusterClass *)cluster->piece.class;
}

static PailItems items_of(const PailCluster *cluster)
{
    const PailClusterClass *class = class_of(cluster);
    return (PailItems){cluster->items, cluster->count, class->item_size, class->item_box, cluster->instance};
}

static PailBound find_bound(const PailCluster *cluster)
{
    PailBox box = PAIL_BOX_EMPTY;
    if (cluster->tree && cluster->count > MOST_BOUNDED_SINGLY) {
        for (int i = 0; i < cluster->nodes.count; i++)
            box = pail_box_union(
                box, class_of(cluster)->place_box(cluster->instance, cluster->nodes.first[i].box));
    } else {
        const PailItems items = items_of(cluster);
        for (int i = 0; i < items.count; i++)
            box = pail_box_union(box, pail_items_box(&items, i));
    }
    return pail_box_bound(box);
}

PailPiece *pail_cluster_new_root(const PailClusterClass *class, const PailPrimitive *primitive,
                                 PailClusterTree *tree, const void *instance, size_t instance_size)
{
    pail_assert(class->item_size == sizeof(int));
    PailCluster *root =
        pail_piece_alloc(sizeof *root + instance_size, &class->piece, primitive, primitive->key);
    *root = (PailCluster){.piece = root->piece,
                          .instance = memcpy(root + 1, instance, instance_size),
                          .items = tree->root.indices,
                          .count = tree->root.count};
    if (pail_primitive_is_rigid(primitive)) {
        root->tree = tree;
        root->nodes = (PailClusterNodes){&tree->root, 1};
    }
    root->piece.bound = find_bound(root);
    return &root->piece;
}

void *pail_cluster_own_instance(PailPiece *piece)
{
    PailCluster *cluster = (PailCluster *)piece;
    return cluster->instance == cluster + 1 ? cluster + 1 : NULL;
}

/* With `item_bytes` of room behind it. */
static PailCluster *add_child(const PailCluster *parent, int count, size_t item_bytes, PailRefinement *result)
{
    pail_assert(result->child_count < PAIL_PIECE_MAX_CHILDREN);
    PailCluster *child =
        pail_piece_alloc(sizeof *child + item_bytes, parent->piece.class, parent->piece.primitive,
                         pail_hash_child(parent->piece.key, result->child_count));
    *child = (PailCluster){
        .piece = child->piece, .instance = parent->instance, .items = child + 1, .count = count};
    result->children[result->child_count++] = &child->piece;
    return child;
}

void pail_cluster_add_child(const PailCluster *cluster, const void *items, int count, PailRefinement *result)
{
    size_t bytes = class_of(cluster)->item_size * count;
    PailCluster *child = add_child(cluster, count, bytes, result);
    memcpy(child + 1, items, bytes);
    child->piece.bound = find_bound(child);
}

static void add_bins(const PailCluster *cluster, const PailBinning *binning, PailRefinement *result)
{
    const PailItems items = items_of(cluster);
    char *ends[PAIL_PIECE_MAX_CHILDREN];
    for (int bin = 0; bin < PAIL_PIECE_MAX_CHILDREN; bin++) {
        if (binning->counts[bin] == 0)
            continue;
        PailCluster *child =
            add_child(cluster, binning->counts[bin], items.size * binning->counts[bin], result);
        child->piece.bound = pail_box_bound(binning->boxes[bin]);
        ends[bin] = (char *)(child + 1);
    }
    pail_items_scatter(&items, binning, ends);
}

/* Halves `nodes` until each child is a single node or has at most `most_items`. */
static void add_halves(const PailCluster *cluster, PailClusterNodes nodes, float most_items,
                       PailRefinement *result)
{
    PailClusterNodes halves[2];
    pail_cluster_nodes_halve(nodes, halves);
    for (int i = 0; i < 2; i++) {
        int count = pail_cluster_nodes_item_count(halves[i]);
        if (halves[i].count > 1 && (float)count > most_items) {
            add_halves(cluster, halves[i], most_items, result);
            continue;
        }
        PailCluster *child = add_child(cluster, count, 0, result);
        child->items = halves[i].first->indices;
        child->tree = cluster->tree;
        child->nodes = halves[i];
        child->piece.bound = find_bound(child);
    }
}

void pail_cluster_split(const PailDicer *dicer, const PailCluster *cluster, float points, PailArena *scratch,
                        PailRefinement *result)
{
    int threads = dicer->settings.threads;
    if (cluster->tree && cluster->count > PAIL_CLUSTER_LEAF_SIZE) {
        PailClusterNodes nodes = cluster->nodes;
        if (nodes.count == 1)
            nodes = pail_cluster_tree_children(cluster->tree, nodes.first, threads, scratch);
        add_halves(cluster, nodes, (float)cluster->count * PAIL_CLUSTER_MOST_POINTS / points, result);
        return;
    }
    const PailItems items = items_of(cluster);
    int bin_count = (int)pail_clamp(points / PAIL_CLUSTER_USUAL_POINTS + 0.5f, 2, PAIL_PIECE_MAX_CHILDREN);
    PailBinning binning = pail_items_partition(&items, bin_count, threads, scratch);
    add_bins(cluster, &binning, result);
}

bool pail_cluster_can_cull(const PailDicer *dicer, const PailCluster *cluster)
{
    const PailPrimitive *primitive = cluster->piece.primitive;
    return dicer->settings.culler && cluster->tree && !primitive->attributes->displacement &&
           !(primitive->displacement_radius > 0);
}

static bool is_uniform_string(const PailValue *primvar)
{
    return primvar->type == PAIL_TYPE_STRING && primvar->storage == PAIL_CLASS_UNIFORM && primvar->count > 1;
}

static bool have_same_strings(PailValues primvars, int a, int b)
{
    for (int i = 0; i < primvars.count; i++) {
        const PailValue *primvar = &primvars.items[i];
        size_t width = pail_value_width(primvar);
        if (is_uniform_string(primvar) &&
            memcmp(primvar->strings + a * width, primvar->strings + b * width, sizeof(char *) * width) != 0)
            return false;
    }
    return true;
}

bool pail_cluster_split_by_strings(const PailCluster *cluster, PailArena *scratch, PailRefinement *result)
{
    PailValues primvars = cluster->piece.primitive->poses[0].shape->primvars;
    bool has_strings = false;
    for (int i = 0; i < primvars.count; i++)
        has_strings |= is_uniform_string(&primvars.items[i]);
    if (!has_strings)
        return false;

    /* The last bin takes all that the others do not, and is split again. */
    int examples[PAIL_PIECE_MAX_CHILDREN], example_count = 0;
    const PailItems items = items_of(cluster);
    PailBinning binning = pail_binning_new(items.count, scratch);
    for (int i = 0; i < items.count; i++) {
        int index = class_of(cluster)->uniform_index(cluster->instance, pail_items_at(&items, i));
        int bin = 0;
        while (bin < example_count && !have_same_strings(primvars, examples[bin], index))
            bin++;
        if (bin == example_count && example_count < PAIL_PIECE_MAX_CHILDREN - 1)
            examples[example_count++] = index;
        pail_binning_assign(&binning, i, pail_items_box(&items, i), bin);
    }
    if (example_count > 1)
        add_bins(cluster, &binning, result);
    return example_count > 1;
}
