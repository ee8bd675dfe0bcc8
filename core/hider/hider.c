#include "hider/hider.h"

#include "base/assert.h"
#include "base/pages.h"
#include "hider/hit_filter.h"
#include "hider/layers.h"
#include "shading/memo.h"

typedef struct {
    float near;
    PailNode *node;
} Visit;

typedef struct {
    PailNode *node;
    int number; /* in the tile */
} TransientGrid;

/* A tile of distant, finely modelled objects samples far more grids than it has samples. */
#define FIRST_SWEEP ((size_t)8 << 20)

/* With more grids than this, a tile is likely to be such a one, and numbers only those that get a hit. */
enum { MANY_GRIDS = 1 << 10 };

void pail_hider_init(PailHider *hider)
{
    hider->queue = g_array_new(false, false, sizeof(Visit));
    hider->waiting = g_ptr_array_new();
    hider->transient_grids = g_array_new(false, false, sizeof(TransientGrid));
}

void pail_hider_clear(PailHider *hider)
{
    g_array_unref(hider->queue);
    g_ptr_array_unref(hider->waiting);
    g_array_unref(hider->transient_grids);
    pail_sample_tile_free(hider->tile);
}

/* ---- Shading */

/* Where the grid's rays met motion, it has colours for each slice of the shutter. A memo would hold those of
 * the first, so none is kept. */
static void shade_later_slices(PailHider *hider, PailRasterGrid *raster, bool varies,
                               PailShadedChannels shaded)
{
    PailShadingWorker *worker = hider->worker->shading;
    const PailOptions *options = &hider->frame->options;
    g_clear_pointer(&raster->later_colors, g_free);
    for (int slice = 1; slice < raster->slice_count && varies; slice++) {
        pail_shading_worker_set_slice(worker, (PailTimeSlice){slice, raster->slice_count});
        pail_shade_surface(worker, raster->grid, raster->displaced, shaded);
        pail_raster_grid_set_later_colors(raster, options, slice, shaded);
        hider->worker->meter.stats.counts[PAIL_COUNT_POINTS_SHADED] += raster->grid->count;
    }
    pail_shading_worker_set_slice(worker, PAIL_WHOLE_SHUTTER);
    if (varies)
        g_clear_pointer(&raster->memo, pail_shading_memo_free);
}

/* An excerpt only saves a part of an edit's time, so the last eighth of the budget is left to new lights. */
static bool has_room_for_excerpts(PailMemoBudget *memos)
{
    return atomic_load_explicit(&memos->bytes, memory_order_relaxed) < memos->limit - memos->limit / 8;
}

/* These two return how many points they have shaded. */
static int shade_seen_points(PailHider *hider, PailRasterGrid *raster, PailShadedChannels shaded)
{
    if (!raster->seen || !raster->memo || !raster->traits.opaque || raster->primitive->attributes->matte ||
        !(pail_memo_has_excerpt(raster->memo) || has_room_for_excerpts(hider->memos)))
        return 0;
    PailPointList list = pail_reshade_seen_points(hider->worker->shading, raster->grid, raster->displaced,
                                                  raster->memo, raster->seen, shaded);
    pail_raster_grid_set_some_colors(raster, list, shaded.Ci);
    return list.count;
}

static int shade_all_points(PailHider *hider, PailRasterGrid *raster, PailShadedChannels shaded)
{
    PailShadingWorker *worker = hider->worker->shading;
    if (raster->relightable)
        pail_reshade_surface(worker, raster->grid, raster->displaced, &raster->memo, shaded);
    else
        pail_shade_surface(worker, raster->grid, raster->displaced, shaded);
    pail_raster_grid_set_colors(raster, &hider->frame->options, shaded);
    return raster->grid->count;
}

/* Only a grid whose vertices are its points is ever shaded in part. */
static void prepare_relighting(PailRasterGrid *raster)
{
    /* A kept grid is far from any cache. Its faces arrive while it is shaded, in time for the resolve. */
    pail_prefetch(raster->faces, sizeof(PailFace) * raster->face_count);
    if (!raster->seen && !raster->colors && !raster->grid->vertex_points)
        raster->seen = g_malloc0_n(raster->vertex_count, sizeof *raster->seen);
}

static size_t relighting_bytes(const PailHider *hider, const PailRasterGrid *raster)
{
    if (!raster->relightable)
        return 0;
    return pail_shading_memo_bytes(raster->memo) +
           pail_raster_grid_later_bytes(raster, &hider->frame->options) +
           (raster->seen ? raster->vertex_count * sizeof *raster->seen : 0);
}

/* `before` is what the grid kept until it was shaded. Without its memo, it runs its shaders whole. */
static void charge_memo_budget(PailHider *hider, PailRasterGrid *raster, size_t before)
{
    size_t after = relighting_bytes(hider, raster);
    if (after == before)
        return;
    size_t total = atomic_fetch_add(&hider->memos->bytes, after - before) + after - before;
    if (after > before && total > hider->memos->limit) {
        atomic_fetch_sub(&hider->memos->bytes, pail_shading_memo_bytes(raster->memo));
        g_clear_pointer(&raster->memo, pail_shading_memo_free);
    }
}

static void shade(PailHider *hider, PailRasterGrid *raster)
{
    PailHiderWorker *worker = hider->worker;
    PailArenaMark mark = pail_arena_mark(worker->scratch);
    PailShadedChannels shaded =
        pail_shaded_channels_new(worker->scratch, &hider->frame->options, raster->grid->stride);
    pail_shading_worker_set_slice(worker->shading, (PailTimeSlice){0, raster->slice_count});
    size_t kept = relighting_bytes(hider, raster);
    if (raster->relightable)
        prepare_relighting(raster);
    int points = shade_seen_points(hider, raster, shaded);
    if (points == 0)
        points = shade_all_points(hider, raster, shaded);
    bool varies =
        pail_shading_worker_set_slice(worker->shading, PAIL_WHOLE_SHUTTER) && raster->slice_count > 1;
    if (varies || raster->later_colors)
        shade_later_slices(hider, raster, varies, shaded);
    charge_memo_budget(hider, raster, kept);
    pail_arena_rewind(worker->scratch, mark);

    worker->meter.stats.counts[PAIL_COUNT_GRIDS_SHADED]++;
    worker->meter.stats.counts[PAIL_COUNT_POINTS_SHADED] += points;
    if (!raster->relightable && !raster->trimmed) {
        g_clear_pointer(&raster->grid, pail_grid_free);
        g_clear_pointer(&raster->displaced, g_free);
    }
    pail_meter_lap_points(&worker->meter, PAIL_STAGE_SHADE, raster->primitive, points);
}

/* False while another thread shades it. */
static bool try_to_shade(PailHider *hider, PailRasterGrid *raster)
{
    if (pail_raster_grid_is_shaded(raster))
        return true;
    PailOnceScope scope;
    if (!pail_once_try_begin(&raster->shaded, &scope))
        return pail_raster_grid_is_shaded(raster);
    shade(hider, raster);
    pail_once_end(&scope, true);
    return true;
}

static void shade_or_wait(PailHider *hider, PailRasterGrid *raster)
{
    while (!try_to_shade(hider, raster))
        pail_hider_worker_wait(hider->worker, &raster->shaded, PAIL_STAGE_SHADE);
}

void pail_hider_shade(PailHider *hider, const PailVisibility *visibility)
{
    for (int i = 0; i < visibility->grid_count && !atomic_load(hider->cancelled); i++) {
        PailRasterGrid *raster = visibility->grids[i];
        if (i + 1 < visibility->grid_count && visibility->grids[i + 1])
            pail_prefetch(visibility->grids[i + 1], sizeof *raster);
        if (raster && !(hider->frame->options.depth_only && raster->traits.opaque) &&
            !try_to_shade(hider, raster))
            g_ptr_array_add(hider->waiting, raster);
    }
    for (guint i = 0; i < hider->waiting->len; i++)
        shade_or_wait(hider, hider->waiting->pdata[i]);
    g_ptr_array_set_size(hider->waiting, 0);
}

/* ---- Sampling */

static float samples_under(const PailHider *hider, const PailRasterGrid *raster)
{
    PailRect cells = pail_rect_intersect(raster->extent.cells, hider->tile->cells);
    return pail_rect_is_empty(cells) ? 0 : (float)pail_rect_area(cells);
}

/* Counting the samples that a grid covers would slow the kernels, so a few faces stand for the `tested`. */
static void profile_coverage(PailHider *hider, const PailRasterGrid *raster, int tested)
{
    enum { MEASURED_FACES = 5 };
    float area = 0;
    for (int i = 0; i < MEASURED_FACES; i++) {
        const uint16_t *corners =
            raster->faces[(2 * i + 1) * raster->face_count / (2 * MEASURED_FACES)].corners;
        PailFloat4 first = raster->vertices[corners[2]] - raster->vertices[corners[0]];
        PailFloat4 second = raster->vertices[corners[3]] - raster->vertices[corners[1]];
        area += fabsf(first[0] * second[1] - first[1] * second[0]) / (2 * MEASURED_FACES);
    }
    float covered = fminf(area * (float)tested, samples_under(hider, raster));
    PailMeter *meter = &hider->worker->meter;
    meter->stats.counts[PAIL_COUNT_SAMPLES_COVERED] += lrintf(covered);
    if (pail_raster_grid_is_shaded(raster) && raster->opacity_class != PAIL_OPAQUE_EVERYWHERE)
        pail_profiler_see_through(meter->profiler, raster->primitive, covered);
}

/* False if the tile has no more use for the grid. */
static bool sample(PailHider *hider, PailRasterGrid *raster)
{
    PailSampleTile *tile = hider->tile;
    PailMeter *meter = &hider->worker->meter;
    pail_meter_lap(meter, PAIL_STAGE_SPLIT, NULL);
    bool opaque = raster->traits.opaque ||
                  (pail_raster_grid_is_shaded(raster) && raster->opacity_class == PAIL_OPAQUE_EVERYWHERE);
    int tested =
        pail_sample_tile_add_grid(tile, raster, opaque && !pail_hit_filter_is_needed(hider->frame, raster));
    meter->stats.counts[PAIL_COUNT_MICROPOLYGONS] += tested;
    if (tile->list.count > 0)
        pail_hit_filter_cut(tile, hider->frame);
    if (tile->list.count > 0) {
        /* Only its shaders can tell whether it hides what is still to come. */
        if (!opaque) {
            pail_meter_lap(meter, PAIL_STAGE_SAMPLE, raster->primitive);
            shade_or_wait(hider, raster);
        }
        pail_hit_filter_opaque(tile, hider->frame);
    }
    if (meter->profiler && tested > 0)
        profile_coverage(hider, raster, tested);
    /* A replay must learn of a grid that other lights might bring into view. */
    bool is_used = tile->grids->len <= MANY_GRIDS || tile->list.count > 0 || raster->traits.lit_visibility ||
                   pail_sample_tile_last_grid_is_seen(tile);
    /* Depth is that of the first surface which is opaque enough by itself, however many lie before it. */
    pail_layers_add_listed(tile, !hider->frame->options.has_depth);
    if (!is_used)
        g_ptr_array_remove_index_fast(tile->grids, tile->grids->len - 1);
    pail_meter_lap(meter, PAIL_STAGE_SAMPLE, raster->primitive);
    return is_used;
}

/* Frees the transient grids that have no hit left. */
static void sweep_grids(PailHider *hider)
{
    PailArenaMark mark = pail_arena_mark(hider->worker->scratch);
    const bool *is_hit = pail_sample_tile_find_hit_grids(hider->tile, hider->worker->scratch);
    for (guint i = hider->transient_grids->len; i-- > 0;) {
        TransientGrid grid = g_array_index(hider->transient_grids, TransientGrid, i);
        if (is_hit[grid.number])
            continue;
        hider->transient_bytes -= grid.node->bytes;
        hider->tile->grids->pdata[grid.number] = NULL;
        pail_tree_drop(hider->tree, grid.node);
        g_array_remove_index_fast(hider->transient_grids, i);
    }
    hider->next_sweep = hider->transient_bytes + MAX(hider->transient_bytes / 2, FIRST_SWEEP);
    pail_arena_rewind(hider->worker->scratch, mark);
}

/* Its grid is the last that was sampled. */
static void add_transient_grid(PailHider *hider, PailNode *node)
{
    g_array_append_vals(hider->transient_grids, &(TransientGrid){node, (int)hider->tile->grids->len - 1}, 1);
    hider->transient_bytes += node->bytes;
    if (hider->transient_bytes > hider->next_sweep)
        sweep_grids(hider);
}

/* ---- The walk */

static void enqueue(PailHider *hider, PailNode *node)
{
    Visit visit = {node->extent.near, node};
    guint place = hider->queue->len;
    g_array_append_val(hider->queue, visit);
    Visit *heap = &g_array_index(hider->queue, Visit, 0);
    for (; place > 0 && visit.near < heap[(place - 1) / 2].near; place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = visit;
}

static PailNode *dequeue(PailHider *hider)
{
    pail_assert(hider->queue->len > 0);
    Visit *heap = &g_array_index(hider->queue, Visit, 0);
    PailNode *nearest = heap[0].node;
    guint count = hider->queue->len - 1;
    Visit last = heap[count];
    guint place = 0;
    for (guint child = 1; child < count; child = 2 * place + 1) {
        child += child + 1 < count && heap[child + 1].near < heap[child].near;
        if (last.near <= heap[child].near)
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
    g_array_set_size(hider->queue, count);
    return nearest;
}

static bool may_show(PailHider *hider, PailExtent extent)
{
    PailSampleTile *tile = hider->tile;
    PailRect cells = pail_rect_intersect(extent.cells, tile->cells);
    if (pail_rect_is_empty(cells))
        return false;
    if (!pail_occlusion_tree_hides(&tile->occlusion, pail_rect_within(cells, tile->cells), extent.near))
        return true;
    hider->worker->meter.stats.counts[PAIL_COUNT_PIECES_CULLED]++;
    if (hider->culled_count < PAIL_CULLED_KEPT)
        hider->culled[hider->culled_count++] = cells;
    return false;
}

/* Few of them touch the tile, and which is erratic, so they are chosen without a branch. */
static void enqueue_children(PailHider *hider, const PailNode *node)
{
    enum { BATCH = 64 };
    const PailRect tile = hider->tile->cells;
    for (int first = 0; first < node->child_count; first += BATCH) {
        PailNode *children = node->children + first;
        uint64_t touching = 0;
        for (int i = MIN(node->child_count - first, BATCH) - 1; i >= 0; i--) {
            const PailRect cells = children[i].extent.cells;
            touching = 2 * touching + ((cells.x0 < tile.x1) & (tile.x0 < cells.x1) & (cells.y0 < tile.y1) &
                                       (tile.y0 < cells.y1));
        }
        for (; touching; touching &= touching - 1)
            enqueue(hider, &children[__builtin_ctzll(touching)]);
    }
}

static void visit(PailHider *hider, PailNode *node)
{
    if (!may_show(hider, node->extent)) {
        if (node->transient)
            pail_tree_drop(hider->tree, node);
        return;
    }
    PailNode *open = pail_tree_open(hider->tree, node, hider->tile->cells, hider->worker, &hider->transient);
    if (!open) {
        g_ptr_array_add(hider->waiting, node);
        return;
    }
    hider->procedural_count += open->expansion != NULL;
    guint queued = hider->queue->len;
    enqueue_children(hider, open);
    if (hider->worker->meter.profiler && open->grid && open->grid->traits.moves_points)
        pail_profiler_meet_displaced(hider->worker->meter.profiler, open->grid->primitive,
                                     samples_under(hider, open->grid));
    bool is_used = open->grid && may_show(hider, open->grid->extent) && sample(hider, open->grid);
    if (!open->transient)
        return;
    open->pending_count = (int)(hider->queue->len - queued);
    if (is_used)
        add_transient_grid(hider, open);
    else if (open->pending_count == 0)
        pail_tree_drop(hider->tree, open);
}

static bool has_room(const PailHider *hider)
{
    /* Procedurals that each hold a few more would otherwise fill any memory. */
    enum { MAX_PROCEDURALS = 100000 };
    if (hider->tile->grids->len < PAIL_MAX_TILE_GRIDS && hider->procedural_count <= MAX_PROCEDURALS)
        return true;
    pail_error(
        hider->diagnostics, PAIL_NOWHERE,
        "a bucket passes the limit of %d grids or %d procedurals, so its farthest are left out; smaller "
        "buckets may help",
        PAIL_MAX_TILE_GRIDS - 1, MAX_PROCEDURALS);
    return false;
}

/* A busy node is tried again after the next piece of other work, before much that it may hide is diced. */
static void walk(PailHider *hider)
{
    hider->procedural_count = 0;
    g_array_set_size(hider->transient_grids, 0);
    hider->transient_bytes = 0;
    hider->next_sweep = FIRST_SWEEP;
    enqueue(hider, pail_tree_root(hider->tree));
    while (hider->queue->len > 0 && has_room(hider) &&
           !atomic_load_explicit(hider->cancelled, memory_order_relaxed)) {
        guint waiting = hider->waiting->len;
        visit(hider, dequeue(hider));
        bool progressed = hider->waiting->len == waiting;
        if (!progressed && hider->queue->len > 0)
            continue;
        if (!progressed)
            pail_hider_worker_wait(hider->worker, &((PailNode *)hider->waiting->pdata[0])->opened,
                                   PAIL_STAGE_DICE);
        while (hider->waiting->len > 0)
            enqueue(hider, g_ptr_array_steal_index_fast(hider->waiting, hider->waiting->len - 1));
    }
    g_array_set_size(hider->queue, 0);
    g_ptr_array_set_size(hider->waiting, 0);
}

PailVisibility pail_hider_see(PailHider *hider, PailRect cells)
{
    PailMeter *meter = &hider->worker->meter;
    pail_sample_tile_reset(hider->tile, cells);
    if (hider->frame->options.depth_filter == PAIL_DEPTH_MIDPOINT)
        pail_hit_filter_start_midpoint(hider->tile);
    hider->culled_count = 0;
    meter->stats.counts[PAIL_COUNT_SAMPLES_TAKEN] += pail_rect_area(cells);
    pail_meter_lap(meter, PAIL_STAGE_SAMPLE, NULL);

    walk(hider);
    pail_meter_lap(meter, PAIL_STAGE_SPLIT, NULL);

    meter->stats.counts[PAIL_COUNT_HITS_SORTED] += hider->tile->layer_count;
    PailVisibility visibility = pail_visibility_from_tile(hider->tile, hider->worker->scratch);
    pail_meter_lap(meter, PAIL_STAGE_SAMPLE, NULL);
    return visibility;
}

void pail_hider_finish_tile(PailHider *hider, int bucket)
{
    pail_tree_finish_tile(hider->tree, bucket, hider->worker, g_steal_pointer(&hider->transient));
    pail_meter_lap(&hider->worker->meter, PAIL_STAGE_SPLIT, NULL);
}
