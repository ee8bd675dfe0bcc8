#include "hider/hit_filter.h"

#include "base/assert.h"

static bool dissolves(const PailPrimitive *primitive)
{
    return primitive->detail_range[0] > 0 || primitive->detail_range[1] < 1;
}

static bool is_cut(const PailFrame *frame, const PailRasterGrid *grid)
{
    return grid->trimmed || frame->camera.clipping_plane_count > 0 || dissolves(grid->primitive);
}

static bool wants_midpoint(const PailFrame *frame)
{
    return frame->options.has_depth && frame->options.depth_filter == PAIL_DEPTH_MIDPOINT;
}

bool pail_hit_filter_is_needed(const PailFrame *frame, const PailRasterGrid *grid)
{
    return is_cut(frame, grid) || grid->primitive->solid || wants_midpoint(frame);
}

static PailRasterGrid *last_grid(const PailSampleTile *tile)
{
    return tile->grids->pdata[tile->grids->len - 1];
}

static bool shows_detail(const PailSampleTile *tile, int sample, const PailPrimitive *primitive)
{
    uint32_t x = (uint32_t)(tile->cells.x0 + sample % tile->stride);
    uint32_t y = (uint32_t)(tile->cells.y0 + sample / tile->stride);
    float detail = pail_hash_to_unit(pail_hash_pair(x, y));
    return detail >= primitive->detail_range[0] && detail < primitive->detail_range[1];
}

/* The point on the sample's ray, through the lens, at the hit's depth. */
static PailVec3 hit_position(const PailSampleTile *tile, int sample, float depth)
{
    const PailView *view = tile->view;
    float x = tile->x[sample];
    float y = tile->y[sample];
    if (view->lens_cells > 0) {
        PailWideInt lens = pail_wide_int(tile->lens[sample]);
        x -= pail_view_defocus(view, depth) * pail_lens_u(lens)[0];
        y -= pail_view_defocus(view, depth) * pail_lens_v(lens)[0] * view->lens_aspect;
    }
    return pail_view_unproject(view, x, y, depth);
}

static bool is_clipped(const PailCamera *camera, PailVec3 point)
{
    for (int i = 0; i < camera->clipping_plane_count; i++)
        if (pail_vec3_dot(pail_vec3_load(camera->clipping_planes[i]), point) + camera->clipping_planes[i][3] >
            0)
            return true;
    return false;
}

static bool is_trimmed(const PailRasterGrid *grid, PailHit hit)
{
    uint16_t vertices[3];
    pail_triangle_vertices(grid->faces, hit.triangle, vertices);
    float second = (float)(hit.weights & 0xffff) / PAIL_WEIGHT_ONE;
    float third = (float)((uint32_t)hit.weights >> 16) / PAIL_WEIGHT_ONE;
    return !grid->grid->source->keeps(grid->grid, vertices, (float[3]){1 - second - third, second, third});
}

void pail_hit_filter_cut(PailSampleTile *tile, const PailFrame *frame)
{
    const PailRasterGrid *grid = last_grid(tile);
    if (!is_cut(frame, grid))
        return;
    size_t end = tile->list.count;
    tile->list.count = 0;
    for (size_t i = 0; i < end; i++) {
        int sample = tile->list.sample[i];
        PailHit hit = pail_hit_buffer_get(&tile->list, i);
        bool cut = (dissolves(grid->primitive) && !shows_detail(tile, sample, grid->primitive)) ||
                   (frame->camera.clipping_plane_count > 0 &&
                    is_clipped(&frame->camera, hit_position(tile, sample, hit.depth))) ||
                   (grid->trimmed && is_trimmed(grid, hit));
        if (!cut)
            pail_hit_buffer_append(&tile->list, sample, hit);
    }
}

static bool is_opaque(const PailRasterGrid *grid, PailHit hit)
{
    pail_assert(grid->traits.opaque || pail_raster_grid_is_shaded(grid));
    if (grid->traits.opaque || grid->opacity_class == PAIL_OPAQUE_EVERYWHERE)
        return true;
    uint16_t vertices[3];
    pail_triangle_vertices(grid->faces, hit.triangle, vertices);
    return pail_raster_grid_is_opaque_at(grid, vertices[0]) &&
           pail_raster_grid_is_opaque_at(grid, vertices[1]) &&
           pail_raster_grid_is_opaque_at(grid, vertices[2]);
}

void pail_hit_filter_start_midpoint(PailSampleTile *tile)
{
    memcpy(tile->nearest, tile->depth, sizeof(float) * tile->stride * pail_rect_height(tile->cells));
}

/* Only the second opaque hit hides, and both stay in the list. */
static void track_two_nearest(PailSampleTile *tile, int sample, float depth)
{
    tile->depth[sample] = pail_min(tile->depth[sample], pail_max(tile->nearest[sample], depth));
    tile->nearest[sample] = pail_min(tile->nearest[sample], depth);
}

void pail_hit_filter_opaque(PailSampleTile *tile, const PailFrame *frame)
{
    const PailRasterGrid *grid = last_grid(tile);
    if (grid->primitive->solid || (!grid->traits.opaque && grid->opacity_class == PAIL_OPAQUE_NOWHERE))
        return;
    bool midpoint = wants_midpoint(frame);
    size_t end = tile->list.count;
    tile->list.count = 0;
    for (size_t i = 0; i < end; i++) {
        int sample = tile->list.sample[i];
        PailHit hit = pail_hit_buffer_get(&tile->list, i);
        bool opaque = is_opaque(grid, hit);
        if (opaque && midpoint)
            track_two_nearest(tile, sample, hit.depth);
        if (opaque && !midpoint)
            pail_sample_tile_offer_opaque(tile, sample, hit);
        else
            pail_hit_buffer_append(&tile->list, sample, hit);
    }
    pail_sample_tile_note_depths(tile, grid);
}
