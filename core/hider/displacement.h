/* Keeps displacement shaders and their declared bounds honest with each other. */
#pragma once

#include "geometry/piece.h"
#include "hider/worker.h"

typedef struct PailDisplacer PailDisplacer;

/* `dicing` is how the frame is diced. */
PailDisplacer *pail_displacer_new(const PailDicerSettings *dicing);

/* Warns of each shader that went past its bound, with the displacement that was measured. */
void pail_displacer_free(PailDisplacer *displacer);

/* How far to pad the primitive's bounds: as declared, or if it moves points and declares nothing, by what
 * a coarse trial shows. */
float pail_displacer_reach(PailDisplacer *displacer, PailHiderWorker *worker, const PailPrimitive *primitive);

/* pail_shade_displacement(), measured. */
PailDisplaced *pail_displacer_run(PailDisplacer *displacer, PailHiderWorker *worker, PailGrid *grid);
