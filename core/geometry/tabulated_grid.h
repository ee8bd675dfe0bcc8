/* A grid that is a table of another's values, and needs none of the surfaces that they come from. A tiny face
 * takes a fifth of the memory in this way. It has no derivatives, so it serves only rays, and only where
 * nothing displaces it. */
#pragma once

#include "geometry/piece.h"

/* `original` is made of untrimmed lattices of `piece`, and may then be freed. */
PailGrid *pail_grid_tabulate(const PailGrid *original, const PailPiece *piece);
