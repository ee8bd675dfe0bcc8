/* A few planes are chosen from a sample of the items, and then one pass sorts all the items by them and
 * bounds the bins. */
#include "geometry/cluster_tree.h"

#include "base/assert.h"
#include "base/hash.h"
#include "base/pages.h"

enum { MOST_SAMPLES = 256, BLOCK = 64, TASK_SIZE = 256 * BLOCK };

/* A binary tree in an array: node n has the children 2n and 2n + 1, and the leaves are the bins. */
typedef struct {
    int axes[PAIL_PIECE_MAX_CHILDREN];
    float places[PAIL_PIECE_MAX_CHILDREN];
    int depth;
} Planes;

/* ---- Choosing the planes */

static PailFloat4 centre_of(PailBox box)
{
    return (box.low + box.high) * 0.5f;
}

static int longest_axis(const PailFloat4 *centres, int count)
{
    PailBox box = PAIL_BOX_EMPTY;
    for (int i = 0; i < count; i++)
        box = pail_box_add(box, centres[i]);
    PailVec3 size = pail_box_vector(box.high - box.low);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

/* Moves the centres below `plane` to the front, without a branch to mispredict, and counts them. */
static int gather_below(PailFloat4 *centres, int count, int axis, float plane)
{
    int below = 0;
    for (int i = 0; i < count; i++) {
        PailFloat4 centre = centres[i];
        int is_below = centres[i][axis] < plane;
        centres[i] = centres[below];
        centres[below] = centre;
        below += is_below;
    }
    return below;
}

/* Cuts at the mean, and gives each side its share of the bins. */
static void choose_planes(Planes *planes, int node, PailFloat4 *centres, int count, int bins)
{
    if (bins < 2 || count < 2)
        return;
    int axis = longest_axis(centres, count);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += centres[i][axis];
    float plane = (float)(sum / count);
    int below = gather_below(centres, count, axis, plane);
    planes->axes[node] = axis;
    planes->places[node] = plane;
    planes->depth = MAX(planes->depth, (int)g_bit_storage(node));
    if (2 * node >= PAIL_PIECE_MAX_CHILDREN)
        return;
    int bins_below = CLAMP((bins * below + count / 2) / count, 1, bins - 1);
    choose_planes(planes, 2 * node, centres, below, bins_below);
    choose_planes(planes, 2 * node + 1, centres + below, count - below, bins - bins_below);
}

static Planes sample_planes(const PailItems *items, int bin_count)
{
    PailFloat4 centres[MOST_SAMPLES];
    int wanted = CLAMP(items->count / 8, 4 * bin_count, bin_count * (MOST_SAMPLES / PAIL_PIECE_MAX_CHILDREN));
    int count = MIN(items->count, wanted);
    /* The jitter keeps the sample from falling in step with the rows of a regular mesh. */
    for (int i = 0; i < count; i++) {
        int64_t start = (int64_t)items->count * i / count, end = (int64_t)items->count * (i + 1) / count;
        centres[i] = centre_of(pail_items_box(items, (int)(start + pail_hash(i) % (uint32_t)(end - start))));
    }
    Planes planes = {0};
    for (int node = 0; node < PAIL_PIECE_MAX_CHILDREN; node++)
        planes.places[node] = INFINITY;
    choose_planes(&planes, 1, centres, count, bin_count);
    return planes;
}

/* ---- Binning */

PailBinning pail_binning_new(int item_count, PailArena *scratch)
{
    PailBinning binning = {.bins = pail_arena_array(scratch, uint8_t, item_count)};
    for (int bin = 0; bin < PAIL_PIECE_MAX_CHILDREN; bin++)
        binning.boxes[bin] = PAIL_BOX_EMPTY;
    return binning;
}

/* A block of items goes down the tree a level at a time, so that no step waits for the one before. */
static void bin_block(PailItems items, const Planes *planes, int first, PailBinning *binning)
{
    int count = MIN(items.count - first, BLOCK);
    PailBox boxes[BLOCK];
    float centres[BLOCK][4];
    unsigned nodes[BLOCK];
    for (int i = 0; i < count; i++) {
        boxes[i] = pail_items_box(&items, first + i);
        pail_float4_store(centres[i], centre_of(boxes[i]));
        nodes[i] = 1;
    }
    for (int level = 0; level < planes->depth; level++)
        for (int i = 0; i < count; i++)
            nodes[i] = 2 * nodes[i] + (centres[i][planes->axes[nodes[i]]] >= planes->places[nodes[i]]);
    for (int i = 0; i < count; i++)
        pail_binning_assign(binning, first + i, boxes[i], (int)nodes[i] - (1 << planes->depth));
}

/* All other threads wait for the first split of a large mesh, so they help with it. */
typedef struct {
    const PailItems *items;
    Planes planes;
    PailBinning *results; /* one for each task, all with the same `bins` */
} BinningLoop;

static void bin_task(void *user, int task, G_GNUC_UNUSED int thread)
{
    const BinningLoop *loop = user;
    PailBinning binning = loop->results[task];
    for (int first = task * TASK_SIZE; first < MIN((task + 1) * TASK_SIZE, loop->items->count);
         first += BLOCK)
        bin_block(*loop->items, &loop->planes, first, &binning);
    loop->results[task] = binning;
}

PailBinning pail_items_partition(const PailItems *items, int bin_count, int threads, PailArena *scratch)
{
    pail_assert(items->count >= 2 && bin_count >= 2 && bin_count <= PAIL_PIECE_MAX_CHILDREN);
    PailBinning binning = pail_binning_new(items->count, scratch);
    int task_count = (items->count + TASK_SIZE - 1) / TASK_SIZE;
    BinningLoop loop = {items, sample_planes(items, bin_count),
                        pail_arena_array(scratch, PailBinning, task_count)};
    for (int task = 0; task < task_count; task++)
        loop.results[task] = binning;
    if (task_count == 1)
        bin_task(&loop, 0, 0);
    else
        pail_pool_run(MIN(threads, task_count / 4), task_count, bin_task, &loop);
    for (const PailBinning *result = loop.results; result < loop.results + task_count; result++) {
        for (int bin = 0; bin < PAIL_PIECE_MAX_CHILDREN; bin++) {
            binning.counts[bin] += result->counts[bin];
            binning.boxes[bin] = pail_box_union(binning.boxes[bin], result->boxes[bin]);
        }
    }
    if (binning.counts[binning.bins[0]] < items->count)
        return binning;

    /* No plane parts items that lie on top of each other, so they go by their order. */
    binning = pail_binning_new(items->count, scratch);
    for (int i = 0; i < items->count; i++)
        pail_binning_assign(&binning, i, pail_items_box(items, i),
                            (int)((int64_t)i * bin_count / items->count));
    return binning;
}

void pail_items_scatter(const PailItems *items, const PailBinning *binning, char *ends[])
{
    const size_t size = items->size;
    const char *item = items->data;
    for (const uint8_t *bin = binning->bins, *last = bin + items->count; bin < last; bin++, item += size) {
        char **end = &ends[*bin];
        /* Most items are indices, and a copy of known size is no call. */
        if (size == sizeof(int))
            memcpy(*end, item, sizeof(int));
        else
            memcpy(*end, item, size);
        *end += size;
    }
}

/* ---- The tree */

void pail_cluster_tree_init(PailClusterTree *tree, int count, PailBox box)
{
    int *indices = pail_new_large(int, count);
    for (int i = 0; i < count; i++)
        indices[i] = i;
    tree->root = (PailClusterNode){.box = box, .indices = indices, .count = count};
    pail_cached_shape_add_bytes(tree->entry, sizeof(int) * count);
}

static void free_children(PailClusterNode *node)
{
    for (int i = 0; i < node->child_count; i++)
        free_children(&node->children[i]);
    g_free(node->children);
}

void pail_cluster_tree_clear(PailClusterTree *tree)
{
    free_children(&tree->root);
    g_free(tree->root.indices);
}

/* The children take a copy of the indices, as other threads may be dicing the node whole. */
static void split_node(const PailClusterTree *tree, PailClusterNode *node, int threads, PailArena *scratch)
{
    PailArenaMark mark = pail_arena_mark(scratch);
    const PailItems items = {node->indices, node->count, sizeof(int), tree->box, tree->owner};
    int bin_count = CLAMP(node->count / (PAIL_CLUSTER_LEAF_SIZE / 2), 2, PAIL_PIECE_MAX_CHILDREN);
    PailBinning binning = pail_items_partition(&items, bin_count, threads, scratch);
    for (int bin = 0; bin < PAIL_PIECE_MAX_CHILDREN; bin++)
        node->child_count += binning.counts[bin] > 0;

    size_t bytes = sizeof *node * node->child_count + sizeof(int) * node->count;
    PailClusterNode *child = node->children = pail_prefer_huge_pages(g_malloc(bytes), bytes);
    int *indices = (int *)(child + node->child_count);
    char *ends[PAIL_PIECE_MAX_CHILDREN];
    for (int bin = 0; bin < PAIL_PIECE_MAX_CHILDREN; indices += binning.counts[bin++]) {
        ends[bin] = (char *)indices;
        if (binning.counts[bin] > 0)
            *child++ = (PailClusterNode){binning.boxes[bin], indices, binning.counts[bin], .bin = bin};
    }
    pail_items_scatter(&items, &binning, ends);
    pail_cached_shape_add_bytes(tree->entry, bytes);
    pail_arena_rewind(scratch, mark);
}

PailClusterNodes pail_cluster_tree_children(const PailClusterTree *tree, PailClusterNode *node, int threads,
                                            PailArena *scratch)
{
    pail_assert(node->count > PAIL_CLUSTER_LEAF_SIZE);
    PailOnceScope scope;
    if (!pail_once_is_built(&node->split) && pail_once_begin(&node->split, &scope)) {
        split_node(tree, node, threads, scratch);
        pail_once_end(&scope, true);
    }
    return (PailClusterNodes){node->children, node->child_count};
}

void pail_cluster_nodes_halve(PailClusterNodes nodes, PailClusterNodes halves[2])
{
    pail_assert(nodes.count >= 2);
    int plane_bit = 1 << (g_bit_storage(nodes.first->bin ^ nodes.first[nodes.count - 1].bin) - 1);
    int below = 1;
    while (!(nodes.first[below].bin & plane_bit))
        below++;
    halves[0] = (PailClusterNodes){nodes.first, below};
    halves[1] = (PailClusterNodes){nodes.first + below, nodes.count - below};
}
