/* The bounce light of a draft while a light is dragged, after Hašan and others, "Direct-to-Indirect Transfer"
 * (2006).
 *
 * Paths from each pixel are traced once, as far as a radiance cache would end them. Those ends are grouped by
 * place and normal, and one ray of each group is kept as its probe. New lights then need only a path for each
 * probe, and every pixel shares in thousands of them. */
#pragma once

#include "hider/pixel_sums.h"
#include "render/pipeline.h"

typedef struct PailBounceLinks PailBounceLinks;

/* For the crop of a pipeline that has camera rays. NULL if the render is cancelled. */
PailBounceLinks *pail_bounce_links_new(const PailPipeline *pipeline);
void pail_bounce_links_free(PailBounceLinks *links);

/* Sets the `colour` of each pixel of that crop to what paths that omit their bounce leave out, under the
 * scene's present lights. */
void pail_bounce_links_light(PailBounceLinks *links, const PailPixelSums *sums);
