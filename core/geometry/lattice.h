/* The grid of a region: rows of points, u running fastest, whose border is snapped to the region's sides. */
#pragma once

#include "geometry/surface.h"

/* NULL when every face is trimmed away. */
PailGrid *pail_lattice_new(const PailDicer *dicer, const PailRegion *region, const int steps[2]);
