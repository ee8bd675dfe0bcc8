/* The grid of a region: rows of points, u running fastest, whose border is snapped to the region's sides. */
#pragma once

#include "geometry/surface.h"

/* The faces in each row of a lattice that has them all; 0 for any other grid. */
int pail_lattice_row_length(const PailGrid *grid);

/* Whether the grid's faces are a list that its dicer keeps for all lattices of that size. */
bool pail_lattice_shares_faces(const PailGrid *grid);

/* NULL when every face is trimmed away. */
PailGrid *pail_lattice_new(const PailDicer *dicer, const PailRegion *region, const int steps[2]);
