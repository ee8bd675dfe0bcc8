/* The part of the samples overlay that shows how many samples each pixel took. A picture without the channel
 * "samplecount" has none of it. */
#pragma once

#include "paint/overlay_private.h"

bool pail_sample_counts_are_known(const PailViewPicture *picture);
void pail_sample_counts_draw(const PailPen *pen);
void pail_sample_counts_add_to_legend(const PailViewPicture *picture, PailLegend *legend);
