#include "hider/layers.h"

#include "base/pages.h"
#include "hider/sampling.h"

#include <float.h>

static void make_room(PailSampleTile *tile, size_t count)
{
    if (tile->layer_count + count >= tile->layer_capacity) {
        tile->layer_capacity = 2 * (tile->layer_count + count);
        tile->layers = pail_prefer_huge_pages(g_renew(PailLayer, tile->layers, tile->layer_capacity),
                                              sizeof(PailLayer) * tile->layer_capacity);
    }
    if (tile->layer_count > 0)
        return;
    tile->layers[0] = (PailLayer){.hit.depth = NAN};
    tile->nearest_layer = FLT_MAX;
    const int sample_count = tile->stride * pail_rect_height(tile->cells);
    memset(tile->first_layer, 0, sizeof *tile->first_layer * sample_count);
    PailTransmittance *transmittances = tile->transmittances;
    for (int sample = 0; sample < sample_count; sample++)
        transmittances[sample] = PAIL_CLEAR_SAMPLE;
}

void pail_layers_add_listed(PailSampleTile *tile, bool attenuates)
{
    if (tile->list.count == 0)
        return;
    const PailRasterGrid *grid = tile->grids->pdata[tile->grids->len - 1];
    make_room(tile, tile->list.count + PAIL_LANES);
    tile->nearest_layer = pail_clamp(grid->extent.near, tile->view->near, tile->nearest_layer);
    attenuates = attenuates && !grid->primitive->solid && !grid->traits.opaque;
    bool closed =
        PAIL_KERNEL_CHOOSE(pail_tile_kernels)->link(tile, attenuates ? grid->face_transmittance : NULL);
    tile->layer_count += tile->list.count;
    tile->list.count = 0;
    if (closed)
        pail_sample_tile_note_depths(tile, grid);
}
