/* A grid made of many small facets of a polygon mesh.
 *
 * Each of its points is a corner of a facet, or lies on a line between two earlier points: an edge, or a
 * rung across a facet. So any value is known everywhere once it is known at the corners. */
#pragma once

#include "geometry/dicer.h"
#include "geometry/mesh.h"

/* A facet, and the steps along the edge that leaves each corner. A triangle's last is 0. */
typedef struct {
    const PailFacet *facet;
    uint8_t steps[4];
    bool turns_toward_eye;
} PailMeasuredFacet;

/* The facets as one grid, or NULL if they are too many for one. A single facet always fits. */
PailGrid *pail_mesh_dice(const PailDicer *dicer, const PailPiece *piece, const PailMesh *mesh,
                         const PailMeasuredFacet *facets, int count, PailArena *scratch);
