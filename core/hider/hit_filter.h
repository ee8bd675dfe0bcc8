/* What happens to the hits that a sampling kernel lists because it cannot judge them alone: those of surfaces
 * that are transparent, trimmed, clipped, dissolving or part of a solid, and all hits when depth is a
 * midpoint. */
#pragma once

#include "hider/samples.h"

/* Whether some of a grid's hits must be cut away, or kept though they are opaque. */
bool pail_hit_filter_is_needed(const PailFrame *frame, const PailRasterGrid *grid);

/* Of the listed hits, which belong to the tile's last grid, drops those that are cut away. */
void pail_hit_filter_cut(PailSampleTile *tile, const PailFrame *frame);

/* Gives the opaque ones to their samples, and updates the occlusion tree. The grid is shaded, or proven
 * opaque. */
void pail_hit_filter_opaque(PailSampleTile *tile, const PailFrame *frame);

/* Starts a tile of a frame whose depth is a midpoint. */
void pail_hit_filter_start_midpoint(PailSampleTile *tile);
