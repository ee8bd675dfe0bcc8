#include "hider/tree.h"

#include "base/assert.h"
#include "base/blocks.h"
#include "base/pool.h"
#include "hider/displacement.h"

#include <malloc.h>

/* A displaced piece's extent is rounded out to this many pixels, which forgives a bound that is a little
 * small. */
enum { DISPLACEMENT_LATTICE = 4 };

enum { BOUNDING_BATCH = 256 };

/* Shared nodes get one part in this many of the budget. What is made for one tile needs room too, and how
 * much is not known until the tile is done. */
enum { SHARED_PART = 3 };

struct PailTree {
    PailTreeSettings settings;
    PailShapeCache *shapes;
    PailDicer *dicer;
    PailDisplacer *displacer;
    PailNode root;
    atomic_bool keeping;
    atomic_size_t bytes;
    /* For each rank, the open nodes whose last tile it is. Children come before their parents, both within a
     * list and from one list to the next, so this is the order in which to free them. */
    _Atomic(PailNode *) *expiring;
    GMutex lock; /* over the rest */
    bool *done;
    int first_undone;
    bool freeing;
    size_t peak_bytes;
    size_t churn; /* bytes of transient nodes since the heap was last trimmed */
};

static PailExtent padded_extent(const PailTree *tree, PailBound bound, float reach)
{
    const PailView *view = tree->settings.view;
    PailExtent extent = pail_view_extent(view, pail_bound_pad(bound, reach));
    if (reach > 0 && !pail_rect_is_empty(extent.cells)) {
        int width = DISPLACEMENT_LATTICE * view->x_samples;
        int height = DISPLACEMENT_LATTICE * view->y_samples;
        PailRect blocks = pail_rect_blocks(extent.cells, width, height);
        extent.cells =
            (PailRect){blocks.x0 * width, blocks.y0 * height, blocks.x1 * width, blocks.y1 * height};
    }
    return extent;
}

static void add_child(PailNode *node, PailExtent extent, PailPrimitiveGroup group, PailPiece *piece)
{
    node->children[node->child_count++] = (PailNode){.extent = extent,
                                                     .group = group,
                                                     .piece = piece,
                                                     .transient = node->transient,
                                                     .parent = node->transient ? node : NULL};
    node->bytes += sizeof *node + pail_piece_bytes(piece);
}

static void split_group(PailNode *node, PailPrimitiveGroup group)
{
    PailPrimitiveGroup parts[PAIL_PRIMITIVE_GROUP_MAX_PARTS];
    int count = pail_primitive_group_split(group, parts);
    node->children = pail_block_alloc(count * sizeof(PailNode));
    for (int i = 0; i < count; i++)
        add_child(node, pail_primitive_group_extent(parts[i]), parts[i], NULL);
}

/* Primitives being bounded, a batch to a task. Those that cannot be seen get an empty extent. */
typedef struct {
    const PailTree *tree;
    PailHiderWorker *const *workers;
    int worker_count;
    const PailPrimitive *const *primitives;
    int count;
    PailExtent limit;
    PailBoundedPrimitive *members;
} BoundingLoop;

static void bound_batch(void *user, int batch, int thread)
{
    const BoundingLoop *loop = user;
    for (int i = batch * BOUNDING_BATCH; i < MIN((batch + 1) * BOUNDING_BATCH, loop->count); i++) {
        const PailPrimitive *primitive = loop->primitives[i];
        loop->members[i] = (PailBoundedPrimitive){0};
        if (!primitive->attributes->seen_by.camera)
            continue;
        PailBound bound = pail_primitive_bound(loop->tree->shapes, primitive);
        float reach = pail_displacer_reach(loop->tree->displacer, loop->workers[thread], primitive);
        PailExtent extent = pail_extent_intersect(padded_extent(loop->tree, bound, reach), loop->limit);
        loop->members[i] = (PailBoundedPrimitive){primitive, reach, pail_bound_centre(bound), extent};
    }
}

static void add_primitives(PailNode *node, BoundingLoop loop)
{
    loop.limit = node->extent;
    node->members = loop.members = g_new(PailBoundedPrimitive, loop.count);
    node->bytes += loop.count * sizeof(PailBoundedPrimitive);
    int batch_count = (loop.count + BOUNDING_BATCH - 1) / BOUNDING_BATCH;
    /* A procedural is expanded with only its own thread's worker at hand. */
    if (loop.worker_count > 1)
        pail_pool_run(loop.worker_count, batch_count, bound_batch, &loop);
    else
        for (int batch = 0; batch < batch_count; batch++)
            bound_batch(&loop, batch, 0);
    PailPrimitiveGroup group = {node->members, 0};
    for (int i = 0; i < loop.count; i++)
        if (!pail_rect_is_empty(node->members[i].extent.cells))
            group.members[group.count++] = node->members[i];
    split_group(node, group);
}

static bool is_procedural(const PailNode *node)
{
    return node->group.count == 1 &&
           node->group.members->primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL;
}

static void expand(PailTree *tree, PailNode *node, PailHiderWorker *worker)
{
    const PailView *view = tree->settings.view;
    const PailPrimitive *primitive = node->group.members->primitive;
    /* The node's own extent is cut to the crop, which must not change the detail. */
    float detail =
        (float)pail_rect_area(pail_view_extent(view, pail_primitive_bound(tree->shapes, primitive)).cells) /
        (float)(view->x_samples * view->y_samples);
    node->expansion = pail_procedural_expand(tree->settings.scene, primitive, detail);
    node->bytes += node->expansion->bytes;
    add_primitives(node, (BoundingLoop){.tree = tree,
                                        .workers = &worker,
                                        .worker_count = 1,
                                        .primitives = node->expansion->primitives,
                                        .count = node->expansion->primitive_count});
}

static void add_pieces(PailTree *tree, PailNode *node, const PailRefinement *parts)
{
    const PailBoundedPrimitive *member = node->group.members;
    const PailPrimitive *primitive = member->primitive;
    bool one_sided = primitive->attributes->sides == 1 && !primitive->solid && member->reach == 0;
    node->children = pail_block_alloc(parts->child_count * sizeof(PailNode));
    for (int i = 0; i < parts->child_count; i++) {
        PailPiece *piece = parts->children[i];
        PailExtent extent =
            pail_extent_intersect(padded_extent(tree, pail_piece_bound(piece), member->reach), node->extent);
        if (pail_rect_is_empty(extent.cells) || (one_sided && pail_piece_faces_away(tree->dicer, piece)))
            pail_piece_free(piece);
        else
            add_child(node, extent, node->group, piece);
    }
}

static void add_grid(PailTree *tree, PailNode *node, PailHiderWorker *worker, PailGrid *grid)
{
    const PailPrimitive *primitive = grid->primitive;
    const int points = grid->count;
    worker->meter.stats.counts[PAIL_COUNT_GRIDS_DICED]++;
    worker->meter.stats.counts[PAIL_COUNT_POINTS_DICED] += points;
    PailShadingTraits traits = pail_shading_traits(worker->shading, primitive);
    PailDisplaced *displaced = NULL;
    if (traits.moves_points) {
        pail_meter_lap(&worker->meter, PAIL_STAGE_DICE, primitive);
        displaced = pail_displacer_run(tree->displacer, worker, grid);
        pail_meter_lap(&worker->meter, PAIL_STAGE_SHADE, primitive);
    }
    size_t bytes = grid->bytes + (displaced ? 3 * sizeof(float) * grid->stride : 0);
    node->grid = pail_raster_grid_new(tree->settings.view, grid, displaced, node->extent, worker->scratch);
    if (node->grid) {
        node->grid->traits = traits;
        node->grid->relightable = atomic_load(&tree->keeping);
        node->bytes += bytes + pail_raster_grid_bytes(node->grid);
    }
    pail_meter_lap_points(&worker->meter, PAIL_STAGE_DICE, primitive, points);
}

static void refine(PailTree *tree, PailNode *node, PailHiderWorker *worker)
{
    const PailPrimitive *primitive = node->group.members->primitive;
    if (!node->piece) {
        node->piece = pail_piece_new(tree->dicer, primitive, worker->scratch);
        node->bytes += pail_piece_bytes(node->piece);
    }
    PailRefinement parts = {0};
    if (node->piece)
        pail_piece_refine(tree->dicer, node->piece, worker->scratch, &parts);
    if (parts.grid) {
        add_grid(tree, node, worker, parts.grid);
    } else {
        add_pieces(tree, node, &parts);
        worker->meter.stats.counts[PAIL_COUNT_PIECES_SPLIT]++;
        pail_meter_lap(&worker->meter, PAIL_STAGE_SPLIT, primitive);
    }
}

static void fill(PailTree *tree, PailNode *node, PailHiderWorker *worker)
{
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    if (node->group.count > 1) {
        split_group(node, node->group);
    } else if (is_procedural(node)) {
        expand(tree, node, worker);
        pail_meter_lap(&worker->meter, PAIL_STAGE_SPLIT, node->group.members->primitive);
    } else {
        refine(tree, node, worker);
    }
    pail_arena_rewind(worker->scratch, mark);
}

/* Shapes that are older than the procedural belong to objects, which outlive its expansion. */
static void forget_shapes(const PailTree *tree, const PailNode *node)
{
    uint64_t procedural_id = node->group.members->primitive->poses->shape->id;
    for (int i = 0; i < node->expansion->primitive_count; i++) {
        const PailShape *shape = node->expansion->primitives[i]->poses->shape;
        if (shape->id > procedural_id)
            pail_shape_cache_forget(tree->shapes, shape);
    }
}

/* Its children have been emptied. */
static void empty(const PailTree *tree, PailNode *node)
{
    for (int i = 0; i < node->child_count; i++)
        g_clear_pointer(&node->children[i].piece, pail_piece_free);
    g_clear_pointer(&node->children, pail_block_free);
    g_clear_pointer(&node->grid, pail_raster_grid_free);
    g_clear_pointer(&node->piece, pail_piece_free);
    if (node->expansion)
        forget_shapes(tree, node);
    g_clear_pointer(&node->members, g_free);
    g_clear_pointer(&node->expansion, pail_expansion_free);
    node->child_count = 0;
}

static void publish(PailTree *tree, PailNode *node)
{
    pail_assert(!node->transient);
    atomic_fetch_add_explicit(&tree->bytes, node->bytes, memory_order_relaxed);
    _Atomic(PailNode *) *list =
        &tree->expiring[pail_tiling_last_rank(tree->settings.tiling, node->extent.cells)];
    node->next = atomic_load(list);
    while (!atomic_compare_exchange_weak(list, &node->next, node))
        continue;
}

static PailNode *add_transient(PailNode *node, PailNode **transient)
{
    node->opened = (PailOnce){PAIL_ONCE_BUILT};
    if (!node->parent) {
        node->next = *transient;
        *transient = node;
    }
    return node;
}

/* It lives in the worker's scratch, which lasts until the tile is finished. */
static PailNode *stand_in_new(const PailNode *node, PailHiderWorker *worker)
{
    PailNode *stand_in = pail_arena_array(worker->scratch, PailNode, 1);
    *stand_in = (PailNode){.extent = node->extent, .group = node->group, .transient = true};
    return stand_in;
}

static bool lies_within(PailRect inner, PailRect outer)
{
    return inner.x0 >= outer.x0 && inner.y0 >= outer.y0 && inner.x1 <= outer.x1 && inner.y1 <= outer.y1;
}

/* A part of one primitive that so few tiles touch that each can split it for itself. */
static bool is_small_part(const PailTree *tree, const PailNode *node)
{
    const PailTilingSettings *tiling = &tree->settings.tiling->settings;
    return node->group.count == 1 &&
           pail_rect_width(node->extent.cells) <= tiling->bucket_size * tiling->x_samples &&
           pail_rect_height(node->extent.cells) <= tiling->bucket_size * tiling->y_samples;
}

PailNode *pail_tree_open(PailTree *tree, PailNode *node, PailRect tile, PailHiderWorker *worker,
                         PailNode **transient)
{
    if (pail_once_is_built(&node->opened))
        return node;
    if (!atomic_load(&tree->keeping) && lies_within(node->extent.cells, tile))
        node->transient = true;
    bool over_budget = pail_tree_bytes(tree) + pail_shape_cache_bytes(tree->shapes) >
                       tree->settings.budget / (atomic_load(&tree->keeping) ? 1 : SHARED_PART);
    if (!node->transient && over_budget && is_procedural(node))
        node = stand_in_new(node, worker);
    if (node->transient) {
        fill(tree, node, worker);
        return add_transient(node, transient);
    }

    PailOnceScope scope;
    if (!pail_once_try_begin(&node->opened, &scope))
        return pail_once_is_built(&node->opened) ? node : NULL;
    if (over_budget && node->piece && is_small_part(tree, node)) {
        PailNode *stand_in = stand_in_new(node, worker);
        stand_in->piece = node->piece;
        pail_once_end(&scope, false);
        fill(tree, stand_in, worker);
        stand_in->piece = NULL; /* it is the shared node's */
        return add_transient(stand_in, transient);
    }
    fill(tree, node, worker);
    if (!over_budget || !node->grid) {
        publish(tree, node);
        pail_once_end(&scope, true);
        return node;
    }
    PailNode *stand_in = stand_in_new(node, worker);
    stand_in->grid = g_steal_pointer(&node->grid);
    stand_in->bytes = node->bytes;
    node->bytes = 0;
    pail_once_end(&scope, false);
    return add_transient(stand_in, transient);
}

void pail_tree_drop(const PailTree *tree, PailNode *node)
{
    do {
        pail_assert(node->transient && node->pending_count == 0);
        PailNode *parent = node->parent;
        /* A piece that a split made counts among its parent's bytes. */
        if (parent && parent->group.count == 1 && !parent->expansion)
            parent->bytes -= pail_piece_bytes(node->piece);
        empty(tree, node);
        node->bytes = 0;
        node = parent;
    } while (node && --node->pending_count == 0);
}

/* This and the next return the bytes that were held. A transient node takes its children with it. */
static size_t empty_whole(const PailTree *tree, PailNode *node)
{
    size_t bytes = node->bytes;
    for (int i = 0; node->transient && i < node->child_count; i++)
        bytes += empty_whole(tree, &node->children[i]);
    empty(tree, node);
    return bytes;
}

static size_t empty_list(const PailTree *tree, PailNode *node)
{
    size_t bytes = 0;
    for (; node; node = node->next)
        bytes += empty_whole(tree, node);
    return bytes;
}

/* Called with the lock held, which it lets go of while it frees. Lists must go in order, so one thread at a
 * time does this, and it also takes the tiles that others finish meanwhile. */
static void free_expired(PailTree *tree)
{
    if (tree->freeing)
        return;
    tree->freeing = true;
    while (!atomic_load(&tree->keeping) && tree->first_undone < tree->settings.tiling->count &&
           tree->done[tree->first_undone]) {
        PailNode *list = atomic_load(&tree->expiring[tree->first_undone++]);
        g_mutex_unlock(&tree->lock);
        atomic_fetch_sub_explicit(&tree->bytes, empty_list(tree, list), memory_order_relaxed);
        g_mutex_lock(&tree->lock);
    }
    tree->freeing = false;
}

void pail_tree_finish_tile(PailTree *tree, int bucket, PailHiderWorker *worker, PailNode *transient)
{
    worker->meter.stats.counts[PAIL_COUNT_SHAPES_PREPARED] += pail_shape_cache_take_count(tree->shapes);
    size_t transient_bytes = empty_list(tree, transient);
    g_mutex_lock(&tree->lock);
    tree->peak_bytes = MAX(tree->peak_bytes, pail_tree_bytes(tree) + transient_bytes);
    pail_assert(!tree->done[tree->settings.tiling->rank[bucket]]);
    tree->done[tree->settings.tiling->rank[bucket]] = true;
    free_expired(tree);
    tree->churn += transient_bytes;
    bool trims = tree->churn > tree->settings.budget;
    if (trims)
        tree->churn = 0;
    g_mutex_unlock(&tree->lock);
    /* Each thread's heap would otherwise stay as large as it has ever been. */
    if (trims)
        malloc_trim(0);
}

PailTree *pail_tree_new(const PailTreeSettings *settings, PailHiderWorker *const *workers, int worker_count)
{
    PailTree *tree = g_new0(PailTree, 1);
    tree->settings = *settings;
    tree->keeping = settings->keep_grids;
    tree->shapes = settings->dicing->shapes;
    tree->dicer = pail_dicer_new(settings->dicing);
    tree->displacer = pail_displacer_new(settings->dicing);
    tree->expiring = g_malloc0_n(settings->tiling->count, sizeof *tree->expiring);
    tree->done = g_new0(bool, settings->tiling->count);
    g_mutex_init(&tree->lock);
    tree->root.extent = (PailExtent){settings->tiling->cells, -INFINITY};
    add_primitives(&tree->root, (BoundingLoop){.tree = tree,
                                               .workers = workers,
                                               .worker_count = worker_count,
                                               .primitives = settings->frame->primitives,
                                               .count = settings->frame->primitive_count});
    publish(tree, &tree->root);
    tree->root.opened = (PailOnce){PAIL_ONCE_BUILT};
    return tree;
}

void pail_tree_free(PailTree *tree)
{
    for (int rank = tree->first_undone; rank < tree->settings.tiling->count; rank++)
        empty_list(tree, atomic_load(&tree->expiring[rank]));
    pail_displacer_free(tree->displacer);
    pail_dicer_free(tree->dicer);
    g_mutex_clear(&tree->lock);
    g_free(tree->expiring);
    g_free(tree->done);
    g_free(tree);
}

void pail_tree_stop_keeping(PailTree *tree)
{
    atomic_store(&tree->keeping, false);
}

void pail_tree_drop_unshaded(PailTree *tree)
{
    for (int rank = tree->first_undone; rank < tree->settings.tiling->count; rank++) {
        for (PailNode *node = atomic_load(&tree->expiring[rank]); node; node = node->next) {
            if (node->grid && !pail_raster_grid_is_shaded(node->grid)) {
                g_clear_pointer(&node->grid, pail_raster_grid_free);
                atomic_fetch_sub(&tree->bytes, node->bytes);
                node->bytes = 0;
            }
        }
    }
}

PailNode *pail_tree_root(PailTree *tree)
{
    return &tree->root;
}

size_t pail_tree_bytes(PailTree *tree)
{
    return atomic_load_explicit(&tree->bytes, memory_order_relaxed);
}

size_t pail_tree_peak_bytes(PailTree *tree)
{
    return tree->peak_bytes;
}
