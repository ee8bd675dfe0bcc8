/* Finds the faces of a cluster that cover a sample, before they are diced.
 *
 * The samples under the cluster are pushed down its shape's tree, and each node keeps those that its box may
 * cover. They are the samples of the uncropped image, whatever is in front of them, so the answer depends on
 * no tile. A polygon is tested by its corners, and a face of a subdivision mesh by its box. It errs only
 * toward keeping a face, and so changes no sample's hit. */
#pragma once

#include "base/cpu.h"
#include "geometry/piece.h"
#include "hider/patterns.h"
#include "hider/view.h"

typedef struct {
    PailFaceCuller base;
    const PailView *view;
    const PailPatterns *patterns;
} PailSampleCuller;

typedef struct {
    PailCullFaces cull;
} PailFaceCullKernels;

PAIL_KERNEL_DECLARE(const PailFaceCullKernels, pail_face_cull_kernels);

static inline PailSampleCuller pail_sample_culler_new(const PailView *view, const PailPatterns *patterns)
{
    PailFaceCuller base = {(float)(view->x_samples * view->y_samples),
                           PAIL_KERNEL_CHOOSE(pail_face_cull_kernels)->cull};
    return (PailSampleCuller){base, view, patterns};
}
