#include "hider/samples.h"

#include "base/assert.h"
#include "hider/sampling.h"

enum { CHANNEL_COUNT = 11 };

/* In cells. Up to here, scanning a micropolygon's swept bound is cheaper than a visit to every stratum. */
#define SHORT_BLUR 12.0f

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
}

void pail_sample_tile_reset(PailSampleTile *tile, PailRect cells)
{
    tile->cells = cells;
    lay_out_channels(tile);
    PAIL_KERNEL_CHOOSE(pail_tile_kernels)->reset(tile);
    pail_occlusion_tree_reset(&tile->occlusion, pail_rect_width(cells), pail_rect_height(cells),
                              tile->view->far);
    tile->list.count = tile->layer_count = 0;
    tile->has_blur = false;
    g_ptr_array_set_size(tile->grids, 1);
}

static void prepare_block(PailSampleTile *tile, int block_x, int block_y, PailStratumSample *by_stratum)
{
    const PailBlockPattern *pattern = pail_patterns_block(tile->patterns, block_x, block_y);
    const size_t block_count = pail_rect_area(tile->blocks);
    const PailRect block = {block_x * PAIL_BLOCK_SIDE, block_y * PAIL_BLOCK_SIDE,
                            (block_x + 1) * PAIL_BLOCK_SIDE, (block_y + 1) * PAIL_BLOCK_SIDE};
    const PailRect cells = pail_rect_intersect(block, tile->cells);
    for (int stratum = 0; pail_rect_area(cells) < PAIL_STRATUM_COUNT && stratum < PAIL_STRATUM_COUNT;
         stratum++)
        by_stratum[stratum * block_count] = (PailStratumSample){.x = NAN};
    for (int y = cells.y0; y < cells.y1; y++) {
        int cell = (y - block.y0) * PAIL_BLOCK_SIDE + cells.x0 - block.x0;
        int sample = (y - tile->cells.y0) * tile->stride + cells.x0 - tile->cells.x0;
        for (int x = cells.x0; x < cells.x1; x++, cell++, sample++) {
            const int32_t moment = tile->moment[sample] = pattern->moment[cell];
            const int32_t lens = tile->lens[sample] = pattern->lens[cell];
            int32_t rest =
                ((y & 1) << 1 | (x & 1)) << PAIL_TICK_BITS | (moment & ((1 << PAIL_TICK_BITS) - 1));
            by_stratum[pail_moment_stratum(moment) * block_count] = (PailStratumSample){
                tile->x[sample], tile->y[sample], lens, pail_stratum_sample_pack(tile->depth[sample], rest)};
        }
    }
}

void pail_sample_tile_prepare_blur(PailSampleTile *tile)
{
    if (tile->has_blur)
        return;
    tile->has_blur = true;
    tile->blocks = pail_rect_blocks(tile->cells, PAIL_BLOCK_SIDE, PAIL_BLOCK_SIDE);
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
    int tested = grid->paths ? PAIL_KERNEL_CHOOSE(pail_stratum_kernels)->homogeneous(pass) : 0;
    if (sharp)
        return tested + PAIL_KERNEL_CHOOSE(pail_scan_kernels)->sharp(pass);
    if (grid->blur < SHORT_BLUR && pose_count <= 2)
        return tested + PAIL_KERNEL_CHOOSE(pail_scan_kernels)->short_blur(pass);
    return tested + PAIL_KERNEL_CHOOSE(pail_stratum_kernels)->long_blur(pass);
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
    int width = pail_rect_width(tile->cells);
    for (int row = 0; row < pail_rect_height(tile->cells) && tile->grids->len > 1; row++) {
        const int32_t *triangles = tile->triangle + row * tile->stride;
        /* Samples mostly see the grid that their neighbours see. Grid 0 stands for none. */
        for (int column = 0, last = 0; column < width; column += PAIL_LANES) {
            PailInt4 low, high;
            memcpy(&low, triangles + column, sizeof low);
            memcpy(&high, triangles + column + 4, sizeof high);
            PailInt4 same = (low >> PAIL_TRIANGLE_BITS == last) & (high >> PAIL_TRIANGLE_BITS == last);
            uint64_t halves[2];
            memcpy(halves, &same, sizeof halves);
            if ((halves[0] & halves[1]) == UINT64_MAX)
                continue;
            for (int lane = 0; lane < PAIL_LANES; lane++)
                seen[last = pail_triangle_grid(triangles[column + lane])] = true;
        }
    }
    return seen;
}

bool *pail_sample_tile_find_hit_grids(const PailSampleTile *tile, PailArena *scratch)
{
    bool *is_hit = pail_sample_tile_find_opaque_grids(tile, scratch);
    for (size_t i = 1; i <= tile->layer_count; i++)
        is_hit[pail_triangle_grid(tile->layers[i].hit.triangle)] = true;
    return is_hit;
}
