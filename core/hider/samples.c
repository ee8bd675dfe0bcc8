#include "hider/samples.h"

#include "base/assert.h"
#include "hider/sampling.h"

enum { CHANNEL_COUNT = 14 };

/* In cells. Up to these, scanning a micropolygon's swept bound is cheapest; and then sifting it is cheaper
 * than a visit to every stratum. */
#define SHORT_BLUR 2.5f
#define MODERATE_BLUR 64.0f

PailSampleTile *pail_sample_tile_new(const PailView *view, const PailPatterns *patterns)
{
    PailSampleTile *tile = g_new0(PailSampleTile, 1);
    tile->view = view;
    tile->patterns = patterns;
    tile->grids = g_ptr_array_new();
    for (int mask = 0; mask < (int)G_N_ELEMENTS(tile->packing); mask++)
        for (int lane = 0, count = 0; lane < PAIL_LANES; lane++)
            if (mask >> lane & 1)
                tile->packing[mask][count++] = lane;
    return tile;
}

void pail_sample_tile_free(PailSampleTile *tile)
{
    pail_occlusion_tree_clear(&tile->occlusion);
    g_ptr_array_unref(tile->grids);
    g_free(tile->list.sample);
    g_free(tile->list.depth);
    g_free(tile->list.triangle);
    g_free(tile->list.weights);
    g_free(tile->layers);
    g_free(tile->sorted);
    g_free(tile->by_stratum);
    g_aligned_free(tile->channels);
    g_free(tile);
}

/* Pixels that straddle the tile's sides, and whole vectors, spill into a margin around each row. */
static void lay_out_channels(PailSampleTile *tile)
{
    int margin = pail_wide_pad(tile->patterns->x_samples);
    tile->stride = pail_wide_pad(pail_rect_width(tile->cells)) + 2 * margin + PAIL_LANES;
    /* An odd number of cache lines keeps the channels' elements out of each other's cache sets. */
    size_t size =
        ((size_t)tile->stride * pail_wide_pad(pail_rect_height(tile->cells)) + margin + 15) / 16 * 16 | 16;
    if (size > tile->channel_size) {
        g_aligned_free(tile->channels);
        tile->channels = g_aligned_alloc0(CHANNEL_COUNT * size, sizeof(float), 64);
        tile->channel_size = size;
    }
    float *channel = tile->channels + margin;
    tile->x = channel;
    tile->y = channel + tile->channel_size;
    tile->depth = channel + 2 * tile->channel_size;
    tile->triangle = (int32_t *)channel + 3 * tile->channel_size;
    tile->weights = (int32_t *)channel + 4 * tile->channel_size;
    tile->moment = (int32_t *)channel + 5 * tile->channel_size;
    tile->lens = (int32_t *)channel + 6 * tile->channel_size;
    tile->nearest = channel + 7 * tile->channel_size;
    tile->first_layer = (int32_t *)channel + 8 * tile->channel_size;
    tile->transmittances = (PailTransmittance *)(tile->channels + 9 * tile->channel_size);
    int16_t *coarse = (int16_t *)(tile->channels + 11 * tile->channel_size);
    size = tile->channel_size;
    tile->coarse = (PailCoarseSamples){
        {coarse, coarse + size}, coarse + 2 * size, {coarse + 3 * size, coarse + 4 * size}};
}

void pail_sample_tile_reset(PailSampleTile *tile, PailRect cells)
{
    const bool is_clear = tile->is_clear && pail_rect_width(cells) == pail_rect_width(tile->cells) &&
                          pail_rect_height(cells) == pail_rect_height(tile->cells);
    tile->cells = cells;
    lay_out_channels(tile);
    if (!is_clear)
        PAIL_KERNEL_CHOOSE(pail_tile_kernels)->clear(tile);
    pail_occlusion_tree_reset(&tile->occlusion, pail_rect_width(cells), pail_rect_height(cells),
                              tile->view->far);
    tile->list.count = tile->layer_count = 0;
    tile->is_clear = true;
    tile->is_placed = tile->has_blur = tile->has_coarse = tile->has_strata = false;
    g_ptr_array_set_size(tile->grids, 1);
}

void pail_sample_tile_place(PailSampleTile *tile)
{
    if (!tile->is_placed)
        PAIL_KERNEL_CHOOSE(pail_tile_kernels)->place(tile);
    tile->is_placed = true;
}

/* Blocks that straddle the tile's sides spill into its margin. */
void pail_sample_tile_prepare_blur(PailSampleTile *tile)
{
    if (tile->has_blur)
        return;
    tile->has_blur = true;
    pail_sample_tile_place(tile);
    const PailRect cells = tile->cells;
    tile->blocks = pail_rect_blocks(cells, PAIL_BLOCK_SIDE, PAIL_BLOCK_SIDE);
    for (int block_y = tile->blocks.y0; block_y < tile->blocks.y1; block_y++) {
        const int top = block_y * PAIL_BLOCK_SIDE;
        for (int block_x = tile->blocks.x0; block_x < tile->blocks.x1; block_x++) {
            const PailBlockPattern *pattern = pail_patterns_block(tile->patterns, block_x, block_y);
            for (int y = MAX(top, cells.y0); y < MIN(top + PAIL_BLOCK_SIDE, cells.y1); y++) {
                const int from = (y - top) * PAIL_BLOCK_SIDE;
                const int to = (y - cells.y0) * tile->stride + block_x * PAIL_BLOCK_SIDE - cells.x0;
                memcpy(tile->moment + to, pattern->moment + from, PAIL_BLOCK_SIDE * sizeof(int32_t));
                memcpy(tile->lens + to, pattern->lens + from, PAIL_BLOCK_SIDE * sizeof(int32_t));
            }
        }
    }
}

static void prepare_block(PailSampleTile *tile, int block_x, int block_y, PailStratumSample *by_stratum)
{
    const size_t block_count = pail_rect_area(tile->blocks);
    const PailRect block = {block_x * PAIL_BLOCK_SIDE, block_y * PAIL_BLOCK_SIDE,
                            (block_x + 1) * PAIL_BLOCK_SIDE, (block_y + 1) * PAIL_BLOCK_SIDE};
    const PailRect cells = pail_rect_intersect(block, tile->cells);
    for (int stratum = 0; pail_rect_area(cells) < PAIL_STRATUM_COUNT && stratum < PAIL_STRATUM_COUNT;
         stratum++)
        by_stratum[stratum * block_count] = (PailStratumSample){.x = NAN};
    for (int y = cells.y0; y < cells.y1; y++) {
        int sample = (y - tile->cells.y0) * tile->stride + cells.x0 - tile->cells.x0;
        for (int x = cells.x0; x < cells.x1; x++, sample++) {
            const int32_t moment = tile->moment[sample];
            const int32_t lens = tile->lens[sample];
            int32_t rest =
                ((y & 1) << 1 | (x & 1)) << PAIL_TICK_BITS | (moment & ((1 << PAIL_TICK_BITS) - 1));
            by_stratum[pail_moment_stratum(moment) * block_count] = (PailStratumSample){
                tile->x[sample], tile->y[sample], lens, pail_stratum_sample_pack(tile->depth[sample], rest)};
        }
    }
}

void pail_sample_tile_prepare_strata(PailSampleTile *tile)
{
    pail_assert(tile->has_blur);
    if (tile->has_strata)
        return;
    tile->has_strata = true;
    size_t size = PAIL_STRATUM_COUNT * pail_rect_area(tile->blocks);
    if (size > tile->by_stratum_size) {
        tile->by_stratum = g_renew(PailStratumSample, tile->by_stratum, size);
        tile->by_stratum_size = size;
    }
    PailStratumSample *by_stratum = tile->by_stratum;
    for (int y = tile->blocks.y0; y < tile->blocks.y1; y++)
        for (int x = tile->blocks.x0; x < tile->blocks.x1; x++)
            prepare_block(tile, x, y, by_stratum++);
}

void pail_hit_buffer_grow(PailHitBuffer *list, size_t count)
{
    list->capacity = 2 * (list->count + count + PAIL_LANES);
    list->sample = g_renew(int32_t, list->sample, list->capacity);
    list->depth = g_renew(float, list->depth, list->capacity);
    list->triangle = g_renew(int32_t, list->triangle, list->capacity);
    list->weights = g_renew(int32_t, list->weights, list->capacity);
}

static int sample_pass(const PailSamplingPass *pass)
{
    const PailRasterGrid *grid = pass->grid;
    int pose_count = grid->primitive->pose_count;
    bool sharp = pose_count == 1 && !grid->defocused;
    if (!sharp || grid->paths)
        pail_sample_tile_prepare_blur(pass->tile);
    const bool is_long = !sharp && !(grid->blur < MODERATE_BLUR && pose_count <= 2);
    if (is_long || grid->paths)
        pail_sample_tile_prepare_strata(pass->tile);
    int tested = grid->paths ? PAIL_KERNEL_CHOOSE(pail_stratum_kernels)->homogeneous(pass) : 0;
    if (sharp)
        return tested + PAIL_KERNEL_CHOOSE(pail_scan_kernels)->sharp(pass);
    if (is_long)
        return tested + PAIL_KERNEL_CHOOSE(pail_stratum_kernels)->long_blur(pass);
    if (grid->blur < SHORT_BLUR)
        return tested + PAIL_KERNEL_CHOOSE(pail_scan_kernels)->short_blur(pass);
    return tested + PAIL_KERNEL_CHOOSE(pail_sieve_kernels)->moderate_blur(pass);
}

static int sample_moving(PailSamplingPass pass)
{
    const PailRasterGrid *grid = pass.grid;
    const PailPrimitive *primitive = grid->primitive;
    int tested = 0;
    for (int pose = 0; pose + 1 < primitive->pose_count; pose++) {
        pass.start = grid->vertices + pose * grid->vertex_count;
        pass.end = pass.start + grid->vertex_count;
        pass.paths = grid->paths ? grid->paths->paths + pose * grid->vertex_count : NULL;
        pass.start_time = primitive->poses[pose].time;
        pass.end_time = primitive->poses[pose + 1].time;
        if (pass.end_time > pass.start_time)
            tested += sample_pass(&pass);
    }
    return tested;
}

static PailRect cells_under(const PailSampleTile *tile, const PailRasterGrid *grid)
{
    return pail_rect_within(pail_rect_intersect(grid->extent.cells, tile->cells), tile->cells);
}

void pail_sample_tile_note_depths(PailSampleTile *tile, const PailRasterGrid *grid)
{
    pail_occlusion_tree_update(&tile->occlusion, cells_under(tile, grid), tile->depth, tile->stride);
}

int pail_sample_tile_add_grid(PailSampleTile *tile, PailRasterGrid *grid, bool opaque)
{
    pail_assert(tile->grids->len < PAIL_MAX_TILE_GRIDS && !pail_rect_is_empty(cells_under(tile, grid)));
    PailSamplingPass pass = {
        .tile = tile,
        .grid = grid,
        .number = (int)tile->grids->len,
        .cells = cells_under(tile, grid),
        .opaque = opaque,
        .start = grid->vertices,
        .end = grid->vertices,
        .end_time = 1,
        .paths = grid->paths ? grid->paths->paths : NULL,
    };
    pail_sample_tile_place(tile);
    tile->is_clear = false;
    g_ptr_array_add(tile->grids, grid);
    int tested = grid->primitive->pose_count > 1 ? sample_moving(pass) : sample_pass(&pass);
    if (opaque && tested > 0)
        pail_sample_tile_note_depths(tile, grid);
    return tested;
}

bool pail_sample_tile_last_grid_is_seen(const PailSampleTile *tile)
{
    int number = (int)tile->grids->len - 1;
    PailRect cells = cells_under(tile, tile->grids->pdata[number]);
    for (int row = cells.y0; row < cells.y1; row++)
        for (int column = cells.x0; column < cells.x1; column++)
            if (pail_triangle_grid(tile->triangle[row * tile->stride + column]) == number)
                return true;
    return false;
}

bool *pail_sample_tile_find_opaque_grids(const PailSampleTile *tile, PailArena *scratch)
{
    bool *seen = pail_arena_array0(scratch, bool, tile->grids->len);
    if (tile->grids->len > 1)
        PAIL_KERNEL_CHOOSE(pail_tile_kernels)->find_grids(tile, seen);
    return seen;
}

bool *pail_sample_tile_find_hit_grids(const PailSampleTile *tile, PailArena *scratch)
{
    bool *is_hit = pail_sample_tile_find_opaque_grids(tile, scratch);
    for (size_t i = 1; i <= tile->layer_count; i++)
        is_hit[pail_triangle_grid(tile->layers[i].hit.triangle)] = true;
    return is_hit;
}
