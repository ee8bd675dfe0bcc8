/* The grids of many small surfaces as one, since the hider and the shaders cost much for each grid however
 * small. Every point has the values that it has in its own grid, so a bundle meets any neighbour without a
 * crack or a seam. */
#pragma once

#include "geometry/piece.h"

/* Dices the untrimmed surfaces `parts` of `piece`, and takes them over. False if one grid cannot hold them;
 * otherwise `result` has the grid, unless there is nothing to draw. */
bool pail_bundle_dice(const PailDicer *dicer, const PailPiece *piece, PailPiece *const *parts, int count,
                      PailArena *scratch, PailRefinement *result);
