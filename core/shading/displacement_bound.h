/* How far a primitive's shaders move its points, for padding its bounds. */
#pragma once

#include "geometry/piece.h"
#include "shading/shading.h"

/* A dicer for trials, given how the frame is diced. */
PailDicer *pail_trial_dicer_new(const PailDicerSettings *dicing);

/* As declared; or if it moves points and declares nothing, what a coarse trial shows, with a margin. */
float pail_displacement_bound(PailShadingWorker *worker, const PailDicer *trial_dicer,
                              const PailPrimitive *primitive, PailArena *scratch);

/* pail_shade_displacement(). Sets `distance` to the farthest that a point moved, less what rounding its
 * position may account for. */
PailDisplaced *pail_measure_displacement(PailShadingWorker *worker, PailGrid *grid, PailArena *scratch,
                                         float *distance);
