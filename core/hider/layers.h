/* The hits that a sample may see through, kept in no order until the tile is done. */
#pragma once

#include "hider/samples.h"

/* Empties the tile's list, which is of its last grid, into the samples' layers.
 *
 * With `attenuates`, deep layers cull as an opaque surface does. The resolve lets no light through once less
 * than PAIL_LEAST_TRANSMITTANCE would pass. Hits come in no exact order, so a sample keeps an upper bound on
 * what passes its layers so far, and the depth of the farthest. When that bound is low enough, nothing
 * farther can change a bit of the sample's colour. */
void pail_layers_add_listed(PailSampleTile *tile, bool attenuates);
