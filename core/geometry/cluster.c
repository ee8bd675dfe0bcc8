/* Splits clusters. A few planes are chosen from a sample of the items, and then one pass sorts all the
 * items by them and bounds the parts. */
#include "geometry/cluster.h"

#include "base/pool.h"
#include "geometry/dicer.h"

enum { MOST_SAMPLES = 256, BLOCK = 64, SHARE = 256 * BLOCK };

/* A binary tree in an array: node n has the children 2n and 2n + 1, and the leaves are the parts. */
typedef struct {
    int axes[PAIL_PIECE_MAX_CHILDREN];
    float planes[PAIL_PIECE_MAX_CHILDREN];
    int depth;
} Partition;

/* Which part each item goes to. */
typedef struct {
    uint8_t *parts;
    int counts[PAIL_PIECE_MAX_CHILDREN];
    PailBox boxes[PAIL_PIECE_MAX_CHILDREN];
} Sorting;

static const PailClusterClass *class_of(const PailCluster *cluster)
{
    return (const PailClusterClass *)cluster->piece.class;
}

static const void *item_at(const PailCluster *cluster, int index)
{
    return (const char *)cluster->items + class_of(cluster)->item_size * index;
}

static PailBox item_box(const PailCluster *cluster, int index)
{
    return class_of(cluster)->item_box(cluster->whole, item_at(cluster, index));
}

static PailFloat4 centre_of(PailBox box)
{
    return (box.low + box.high) * 0.5f;
}

PailCluster *pail_cluster_new_root(const PailClusterClass *class, const PailPrimitive *primitive, int count,
                                   const void *whole, size_t whole_size)
{
    size_t size = sizeof(PailCluster) + whole_size + class->item_size * count;
    PailCluster *cluster = pail_piece_alloc(size, &class->piece, primitive, pail_primitive_key(primitive));
    cluster->whole = memcpy(cluster + 1, whole, whole_size);
    cluster->items = (char *)(cluster + 1) + whole_size;
    cluster->count = count;
    return cluster;
}

void *pail_cluster_own_whole(PailPiece *piece)
{
    PailCluster *cluster = (PailCluster *)piece;
    return cluster->whole == cluster + 1 ? cluster + 1 : NULL;
}

static PailCluster *add_empty_child(const PailCluster *parent, int capacity, PailRefinement *result)
{
    PailCluster *child =
        pail_piece_alloc(sizeof *child + class_of(parent)->item_size * capacity, parent->piece.class,
                         parent->piece.primitive, pail_hash_child(parent->piece.key, result->child_count));
    child->whole = parent->whole;
    child->items = child + 1;
    child->count = 0;
    result->children[result->child_count++] = &child->piece;
    return child;
}

void pail_cluster_add_child(const PailCluster *cluster, const void *items, int count, PailRefinement *result)
{
    PailCluster *child = add_empty_child(cluster, count, result);
    memcpy(child->items, items, class_of(cluster)->item_size * count);
    child->count = count;
    PailBox box = PAIL_BOX_EMPTY;
    for (int i = 0; i < count; i++)
        box = pail_box_union(box, item_box(child, i));
    child->piece.bound = pail_box_bound(box);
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

/* Cuts at the mean, and gives each side its share of the parts. */
static void choose_planes(Partition *partition, int node, PailFloat4 *centres, int count, int parts)
{
    if (parts < 2 || count < 2)
        return;
    int axis = longest_axis(centres, count);
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += centres[i][axis];
    float plane = (float)(sum / count);
    int below = gather_below(centres, count, axis, plane);
    partition->axes[node] = axis;
    partition->planes[node] = plane;
    partition->depth = MAX(partition->depth, (int)g_bit_storage(node));
    if (2 * node >= PAIL_PIECE_MAX_CHILDREN)
        return;
    int parts_below = CLAMP((parts * below + count / 2) / count, 1, parts - 1);
    choose_planes(partition, 2 * node, centres, below, parts_below);
    choose_planes(partition, 2 * node + 1, centres + below, count - below, parts - parts_below);
}

static Partition choose_partition(const PailCluster *cluster, int parts)
{
    PailFloat4 centres[MOST_SAMPLES];
    int count = MIN(cluster->count, parts * (MOST_SAMPLES / PAIL_PIECE_MAX_CHILDREN));
    /* The jitter keeps the sample from falling in step with the rows of a regular mesh. */
    for (int i = 0; i < count; i++) {
        int64_t start = (int64_t)cluster->count * i / count, end = (int64_t)cluster->count * (i + 1) / count;
        centres[i] = centre_of(item_box(cluster, (int)(start + pail_hash(i) % (uint32_t)(end - start))));
    }
    Partition partition = {0};
    for (int node = 0; node < PAIL_PIECE_MAX_CHILDREN; node++)
        partition.planes[node] = INFINITY;
    choose_planes(&partition, 1, centres, count, parts);
    return partition;
}

static void begin_sorting(Sorting *sorting, const PailCluster *cluster, PailArena *scratch)
{
    sorting->parts = pail_arena_array(scratch, uint8_t, cluster->count);
    for (int part = 0; part < PAIL_PIECE_MAX_CHILDREN; part++) {
        sorting->counts[part] = 0;
        sorting->boxes[part] = PAIL_BOX_EMPTY;
    }
}

static inline void assign(Sorting *sorting, int index, PailBox box, int part)
{
    sorting->parts[index] = (uint8_t)part;
    sorting->counts[part]++;
    sorting->boxes[part] = pail_box_union(sorting->boxes[part], box);
}

/* A block of items goes down the tree a level at a time, so that no step waits for the one before. */
static void sort_block(const PailCluster *cluster, const Partition *partition, int first, Sorting *sorting)
{
    int count = MIN(cluster->count - first, BLOCK);
    PailBox boxes[BLOCK];
    float centres[BLOCK][4];
    unsigned nodes[BLOCK];
    for (int i = 0; i < count; i++) {
        boxes[i] = item_box(cluster, first + i);
        pail_float4_store(centres[i], centre_of(boxes[i]));
        nodes[i] = 1;
    }
    for (int level = 0; level < partition->depth; level++)
        for (int i = 0; i < count; i++)
            nodes[i] = 2 * nodes[i] + (centres[i][partition->axes[nodes[i]]] >= partition->planes[nodes[i]]);
    for (int i = 0; i < count; i++)
        assign(sorting, first + i, boxes[i], (int)nodes[i] - (1 << partition->depth));
}

/* All other threads wait for the first split of a large mesh, so its items are sorted in shares. */
typedef struct {
    const PailCluster *cluster;
    const Partition *partition;
    Sorting *shares;
} SharedSorting;

static void sort_share(void *user, int share, G_GNUC_UNUSED int thread)
{
    const SharedSorting *shared = user;
    Sorting sorting = shared->shares[share];
    for (int first = share * SHARE; first < MIN((share + 1) * SHARE, shared->cluster->count); first += BLOCK)
        sort_block(shared->cluster, shared->partition, first, &sorting);
    shared->shares[share] = sorting;
}

static void sort_items(const PailDicer *dicer, SharedSorting shared, PailArena *scratch, Sorting *sorting)
{
    int count = (shared.cluster->count + SHARE - 1) / SHARE;
    shared.shares = pail_arena_array(scratch, Sorting, count);
    for (int share = 0; share < count; share++)
        shared.shares[share] = *sorting;
    pail_pool_run(MIN(dicer->settings.threads, count / 4), count, sort_share, &shared);
    for (const Sorting *share = shared.shares; share < shared.shares + count; share++) {
        for (int part = 0; part < PAIL_PIECE_MAX_CHILDREN; part++) {
            sorting->counts[part] += share->counts[part];
            sorting->boxes[part] = pail_box_union(sorting->boxes[part], share->boxes[part]);
        }
    }
}

static void make_children(const PailCluster *cluster, const Sorting *sorting, PailRefinement *result)
{
    char *ends[PAIL_PIECE_MAX_CHILDREN];
    for (int part = 0; part < PAIL_PIECE_MAX_CHILDREN; part++) {
        if (sorting->counts[part] == 0)
            continue;
        PailCluster *child = add_empty_child(cluster, sorting->counts[part], result);
        child->count = sorting->counts[part];
        child->piece.bound = pail_box_bound(sorting->boxes[part]);
        ends[part] = child->items;
    }
    size_t size = class_of(cluster)->item_size;
    const char *item = cluster->items;
    for (int i = 0; i < cluster->count; i++, item += size) {
        char **end = &ends[sorting->parts[i]];
        /* Most items are indices, and a copy of known size is no call. */
        if (size == sizeof(int))
            memcpy(*end, item, sizeof(int));
        else
            memcpy(*end, item, size);
        *end += size;
    }
}

void pail_cluster_split(const PailDicer *dicer, const PailCluster *cluster, float points, PailArena *scratch,
                        PailRefinement *result)
{
    int parts = (int)pail_clamp(points / PAIL_CLUSTER_USUAL_POINTS + 0.5f, 2, PAIL_PIECE_MAX_CHILDREN);
    Partition partition = choose_partition(cluster, parts);
    Sorting sorting;
    begin_sorting(&sorting, cluster, scratch);
    sort_items(dicer, (SharedSorting){cluster, &partition, NULL}, scratch, &sorting);

    /* No plane parts items that lie on top of each other, so they go by their order. */
    if (sorting.counts[sorting.parts[0]] == cluster->count) {
        begin_sorting(&sorting, cluster, scratch);
        for (int i = 0; i < cluster->count; i++)
            assign(&sorting, i, item_box(cluster, i), (int)((int64_t)i * parts / cluster->count));
    }
    make_children(cluster, &sorting, result);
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

    /* The last part takes all that the others do not, and is split again. */
    int examples[PAIL_PIECE_MAX_CHILDREN], example_count = 0;
    Sorting sorting;
    begin_sorting(&sorting, cluster, scratch);
    for (int i = 0; i < cluster->count; i++) {
        int index = class_of(cluster)->uniform_index(cluster->whole, item_at(cluster, i));
        int part = 0;
        while (part < example_count && !have_same_strings(primvars, examples[part], index))
            part++;
        if (part == example_count && example_count < PAIL_PIECE_MAX_CHILDREN - 1)
            examples[example_count++] = index;
        assign(&sorting, i, item_box(cluster, i), part);
    }
    if (example_count > 1)
        make_children(cluster, &sorting, result);
    return example_count > 1;
}
