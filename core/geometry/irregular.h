/* Evaluates the limit surface where it is no single polynomial.
 *
 * The subdivider takes dozens of times as long over a point as a net does. But away from extraordinary
 * vertices and creases the surface is still bicubic, subpatch by subpatch, so a face that looks large is
 * fitted with nets first. Only the subpatches that no net fits exactly are left to the subdivider. */
#pragma once

#include "geometry/net.h"
#include "geometry/subdivider.h"

typedef struct PailSubpatch PailSubpatch;

typedef struct {
    PailNetEvaluator evaluator;
    const PailSubdivider *subdivider;
    const PailIrregularFace *face;
    int corner;
    const PailDouble4 *fitted_points; /* those of the one net that the subpatches stand for, or NULL */
    PailSubpatch *subpatches;
    const PailDouble4 *probed_points; /* those of the one net that has probes, or NULL */
    float *probes;
} PailIrregular;

PailIrregular pail_irregular_make(const PailSubdivider *subdivider, const PailIrregularFace *face,
                                  int corner);
void pail_irregular_fit(PailIrregular *irregular, const PailDouble4 *points);
/* Keeps the probes of the whole net, which are asked for to bound it and again to measure it. */
void pail_irregular_probe(PailIrregular *irregular, const PailNet *net);
void pail_irregular_clear(PailIrregular *irregular);
