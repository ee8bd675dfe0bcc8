/* What hit.h gives of a hit on a strand. As on a camera's grid, u runs across the strand and v along it. */
#pragma once

#include "trace/hit.h"

PailHitGeometry pail_strand_hit_geometry(const PailRayBatch *batch, int ray, const PailRayHit *hit);

void pail_strand_point_variable(const PailSurfacePoint *point, PailGridVariable which, float *values,
                                int stride);
void pail_strand_point_primvar(const PailSurfacePoint *point, const PailValue *primvar, float *values,
                               int stride);
PailVec3 pail_strand_point_displacement(const PailSurfacePoint *point);
PailSurfacePoint pail_strand_point_move(const PailSurfacePoint *point, PailVec3 offset);
