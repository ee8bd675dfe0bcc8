/* Cryptomatte 1.2: for each pixel, the names that cover most of it, as hashes with their coverage.
 *
 * One kind of name takes PAIL_CRYPTO_LAYERS layers of the film in a row. A cell's layers list the names that
 * its samples see, two to a layer, in no order; a pixel's are ranked by coverage. */
#pragma once

#include "base/cryptomatte_id.h"
#include "hider/filter.h"

static inline bool pail_output_is_cryptomatte(const PailOutput *output)
{
    return output->source >= PAIL_OUTPUT_CRYPTO_OBJECT && output->source <= PAIL_OUTPUT_CRYPTO_ASSET;
}

/* The name by which a primitive goes in one of the three kinds of output. */
const char *pail_cryptomatte_name(const PailPrimitive *primitive, PailOutputSource source);

/* Adds to a name's coverage of the cell whose first layer is at `cell`. A full cell takes no new name. */
void pail_cryptomatte_add(const PailFilm *film, PailFloat4 *cell, float id, float coverage);

/* Filters the layers from `layer` on for one pixel, into the four channels of each. */
void pail_cryptomatte_filter(const PailFilter *filter, const PailFilm *film, int layer, int x, int y,
                             float *channels);
